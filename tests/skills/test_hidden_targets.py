"""`perform` looks for a target that is out of sight or covered."""

from surefoot.skills.perform import perform

PAGE = """<style>nav ul ul{display:none} nav li:hover > ul{display:block}</style>
<nav><ul><li><a href=#s>Shop</a><ul><li><a href=#w>Women</a>
<ul><li><a href=# onclick="post('/boots')">Boots</a></ul></ul></ul></nav>
<table id=list><tr><th>Name<th>Size</table><button id=more onclick=grow()>Show more</button>
<button style="position:fixed;right:20px;bottom:20px" onclick="post('/save')">Save</button>
<script>let n = 0; function grow() {
  for (const end = n + 2; n < end; n++) list.innerHTML += `<tr><td><a href=# onclick="post('/file', {n: ${n}})">file-${n}</a><td>1`;
  if (n == 6) more.remove(); } grow()</script>"""
BUBBLE = """<div id=chat style="position:fixed;right:0;bottom:0;width:300px;height:200px;background:#eee">
<p>Chat with us</p><button onclick=chat.remove()>Close</button></div>"""


async def click(driver, target):
    return await perform(driver, "click", {"target": target})


async def test_a_target_is_found_on_hover_behind_show_more_and_under_a_bubble(show, driver, site):
    await show(PAGE + BUBBLE)
    for target in ("Boots", "file-5", "Save"):
        assert (outcome := await click(driver, target)).ok, outcome
    assert [each.path for each in site.seen if each.method == "POST"] == ["/boots", "/file", "/save"]
    assert site.posts("/file") == [{"n": 5}]


async def test_looking_gives_up_neither_a_form_nor_a_dialog(show, driver):
    await show("""<ul><li>Small <b>£1</b><li>Large <b>£2</b></ul><label>Name <input value=Ann></label>
        <button onclick="document.body.innerHTML = 'Step two'">Next</button>""")
    assert (await click(driver, "Gift wrap")).refusal == "not_found"
    assert "Small" in (await driver.look()).root.text
    await show("""<button>Export</button><dialog id=d><label>Note <input value=draft></label>
        <button onclick=d.close()>Cancel</button></dialog><script>d.showModal()</script>""")
    assert not (await click(driver, "Export")).ok and (await driver.look()).modal
