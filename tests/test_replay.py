from sites import html

FORM = """<h1>New customer</h1><form method="post" action="/customers">
<p><label>Name <input name="name"></label></p><p><label>Country <select name="country">
<option>Spain<option>Sweden<option>Norway</select></label></p><button>Save</button></form>"""


async def test_a_goal_is_learned_once_and_replayed_with_other_values(page, site, tmp_path):
    url = site.page("/", html(FORM))
    first = await page.run("type Ada Brennan in Name, choose Sweden and click Save", url=url, save=tmp_path / "r.yaml")
    second = await page.run("type Bo Lind in Name, choose Norway and click Save", url=url)
    assert (first.status, second.status) == ("done", "done")
    assert {each.by for each in second.steps} == {"recipe"}
    assert site.posts() == [{"name": "Ada Brennan", "country": "Sweden"}, {"name": "Bo Lind", "country": "Norway"}]
