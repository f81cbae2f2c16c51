"""Which whole-chore programs may stand for a run, and which rows are the site's own. The model is scripted."""

import pytest
from scripted_models import call, program

pytestmark = pytest.mark.usefixtures("brisk_replay")


@pytest.fixture
def teach(page, site, model):
    """One turn does the chore. `whole` is given with it, and each of `mended` when the model is asked again."""

    async def teach(goal, lines, whole="", *mended):
        first = call("exec", code=f"{lines}\ndone()", **{"recipe": whole} if whole else {})
        model.script(first, *map(program, mended or [whole or lines]))
        result = await page.run(goal, url=site.url, crew=["recipe", "model"], model=model.name)
        assert result.status == "done", result.reason
        return result

    return teach


@pytest.fixture
def again(page, site):
    async def again(goal):
        before = len(site.posts())
        result = await page.run(goal, url=site.url, crew=["recipe"])
        assert result.status == "done", result.reason
        return site.posts()[before:]

    return again


ORDER = """<button onclick="f.reset(); d.showModal()">New order</button><ul id=extras></ul>
    <dialog id=d><form id=f onsubmit="return false">
    <p><label>Item <input name=item></label><p><label>Note <input name=note></label>
    <p><label>Extra <input name=extra></label> <button type=button onclick="extras.append(f.extra.value + ' ')">Include</button>
    <p><button type=button onclick="d.close()">Close</button>
    <button onclick="post('/order', {item: f.item.value, note: f.note.value, extras: extras.innerText}); d.close()">Send</button>
    </form></dialog>"""
GOAL = "order a lamp or a desk, fragile, with a bulb and a shade, for Ada"
"""No step comes to Ada, so the run's own turns are not kept, and all rests on the whole program."""
OPEN, SEND = "click('New order')", "click('Send')"
TRIED = f"""{OPEN}; fill('Item', 'lamp'); fill('Note', 'fragile'); click('Close')
{OPEN}; fill('Item', 'desk'); fill('Item', 'lamp'); {SEND}"""


async def test_what_was_typed_over_or_thrown_away_is_not_missed(teach, again, site):
    site.page("/", ORDER)
    result = await teach(GOAL, TRIED, f"{OPEN}\nfill_form({{'Item': 'lamp'}}, submit='Send')")
    assert result.learned, result.not_learned_because
    assert await again(GOAL) == [{"item": "lamp", "note": "", "extras": ""}]


@pytest.mark.parametrize(
    ("lines", "whole", "why"),
    [
        (TRIED, "fill('Item', 'desk')", "left out a step"),
        (TRIED, "fill('Item', 'lamp'); fill('Note', 'fragile')", "tried and did not send"),
        (
            f"{OPEN}; fill('Extra', 'bulb'); click('Include'); fill('Extra', 'shade'); click('Include'); {SEND}",
            "fill('Extra', 'shade'); click('Include')",
            'with "bulb"',
        ),
        (
            f"{OPEN}\ntry: fill_form({{'Note': 'fragile', '@e999': 'x'}})\nexcept Exception: fill('Item', 'lamp')\n{SEND}",
            "fill('Item', 'lamp')",
            'with "fragile"',
        ),
    ],
    ids=["typed over", "thrown away", "used in between", "set before a fault"],
)
async def test_a_program_that_would_send_something_else_is_refused(teach, site, lines, whole, why):
    site.page("/", ORDER)
    result = await teach(GOAL, lines, f"{OPEN}; {whole}; {SEND}")
    assert why in result.not_learned_because


async def test_all_faults_are_told_and_a_new_one_is_asked_about_once(teach, again, model, site):
    form = "<form method=post><label>Code <input name=code></label> <label>Bay <input name=bay></label><button>Send</button>"
    site.page("/", f"<dl><dt>Gate code<dd>4471<dt>Free bay<dd>12</dl>{form}")
    site.route("POST", "/", "<p>Saved.</p>")
    send = "fill_form({{'Code': {}, 'Bay': {}}}, submit='Send')".format
    half, whole = send("read('Gate code')", "'12'"), send("read('Gate code')", "read('Free bay')")
    result = await teach("check in", send("'4471'", "'12'"), "", half, whole)
    assert (result.learned, len(model.requests)) == (True, 3)
    assert '"4471"' in model.requests[1].last and '"12"' in model.requests[1].last
    site.page("/", f"<dl><dt>Gate code<dd>9023<dt>Free bay<dd>7</dl>{form}")
    assert await again("check in") == [{"code": "9023", "bay": "7"}]


def index(site, above="", beside=("", "")):
    row = "<tr><th><a href=/{0}/>{0}</a>{1}<td><a href=/{0}/add>Add</a>".format
    site.page("/", f"{above}<table>{row('Sales', beside[0])}{row('Support', beside[1])}</table>")
    person = "<tr><td>{0}<td>{1}<td><button onclick=\"post('/ring', {{who: '{0}'}})\">Ring</button>".format
    people = f"<table><tr><th>Name<th>Town<th>{person('Ada', 'Leeds')}{person('Bob', 'York')}</table>"
    for name in ("Sales", "Support"):
        site.page(f"/{name}/", people)


RING = "click('Sales')\nclick('Ring', row='Ada')"


async def test_a_link_of_an_index_is_no_record(teach, again, site, model):
    index(site)
    assert ((await teach("ring Ada", RING)).learned, len(model.requests)) == (True, 1)
    assert await again("ring Ada") == [{"who": "Ada"}]


async def test_a_link_that_the_page_tells_of_may_have_been_chosen_by_that(teach, site):
    index(site, above="<p>On duty: Sales</p>")
    result = await teach("ring Ada in the team on duty", RING, RING)
    assert '"Sales' in result.not_learned_because


async def test_a_link_is_not_followed_once_its_row_no_longer_says_what_the_goal_asks(teach, site, page):
    goal = "ring Ada in the team on duty"
    index(site, beside=("<td>on duty", "<td>quiet"))
    assert (await teach(goal, RING, RING)).learned
    index(site, beside=("<td>quiet", "<td>on duty"))
    result = await page.run(goal, url=site.url, crew=["recipe"])
    assert (result.status, len(site.posts())) == ("failed", 1)


async def test_a_line_of_a_form_is_no_record_but_a_lone_row_is(teach, site):
    fields = "<tr><th>Title<td><input name=title><tr><th>Owner<td><input name=owner>"
    last = "<tr><td><td><button>Submit</button> <a href=/copy>Duplicate</a>"
    site.page("/", f"<form method=post><table>{fields}{last}</table></form>")
    site.route("POST", "/", "<p>Saved.</p>")
    result = await teach("call it lamp", "fill('Title', 'lamp')\nclick('Submit')")
    assert result.learned, result.not_learned_because
    site.page("/", """<ul><li><a href=/bob>Bob</a> <button onclick="post('/approve')">Approve</button></ul>""")
    assert '"Bob"' in (await teach("let in whoever waits", "click('Approve')")).not_learned_because


async def test_a_control_is_recorded_as_it_stands_on_the_page_where_the_recipe_will_meet_it(teach, again, site):
    link = """<button onclick="location = '/{0}'">{0}</button>""".format
    menu = f"<nav>{link('Jobs')} {link('Firms')}</nav>"
    site.page("/", f"{menu}<main><h1>Feed</h1><p>Show: <button>Firms</button></main>")
    site.page("/Jobs", f"{menu}<h1>Jobs</h1>")
    site.page("/Firms", f"""{menu}<h1>Firms</h1><button onclick="post('/follow', 'all')">Follow all</button>""")
    result = await teach("follow all firms", "click('Jobs')\nclick('Firms')\nclick('Follow all')")
    assert result.learned, result.not_learned_because
    assert await again("follow all firms") == ["all"]


async def test_a_target_within_a_row_picks_no_record_though_a_cell_has_its_word(teach, site):
    row = "<tr><td>{0}<td><button onclick=post('/pin')>Pin</button> <button onclick=post('/like',{1})>Like</button>".format
    site.page("/", f"<table><tr><th>Post<th>{row('How do I pin a post?', 1)}{row('Hello', 2)}</table>")
    whole = "first, last = rows()\nclick('Like', row=first)\nclick('Pin', row=last)"
    result = await teach("like the top post and make the other stay up", whole, whole)
    assert result.learned, result.not_learned_because


@pytest.mark.parametrize("send", ["press('Enter')", "click('Look up')"])
async def test_what_is_typed_for_a_search_is_no_detour(teach, again, site, send):
    site.page(
        "/",
        """<form action=/found><label>Who <input name=who></label><label>Town <input name=town></label>
        <button>Look up</button></form>""",
    )
    site.page("/found", """<button onclick="post('/ring', location.search)">Ring</button>""")
    await teach("ring Ada of Leeds", f"fill('Who', 'Ada')\nfill('Town', 'Leeds')\n{send}\nclick('Ring')")
    assert await again("ring Ada of Leeds") == ["?who=Ada&town=Leeds"]


async def test_a_tables_head_is_no_record_and_an_option_may_be_the_goals_verb(teach, site, model):
    row = "<tr><td><input type=checkbox><td>{}<td>{}".format
    site.page(
        "/",
        f"""<table><tr><th><input type=checkbox aria-label=Everything><th>Order<th>Town{row(1, "Leeds")}{row(2, "York")}</table>
        <label>Status <select><option>Open<option>Cancelled</select></label><button onclick="post('/')">Save</button>""",
    )
    result = await teach("cancel the orders", "fill('Everything', True)\nfill('Status', 'Cancelled')\nclick('Save')")
    assert (result.learned, len(model.requests)) == (True, 1), result.not_learned_because
