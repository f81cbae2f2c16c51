"""One small page for each general skill of the builtin navigator. What was posted is the judge."""

import pytest

SEND = "event.preventDefault(); post('/save', Object.fromEntries(new FormData(this)))"


STOCK = """<table><thead><tr><th>Name<th><button onclick="sort()">Stock</button><th></thead><tbody id="rows">
  <tr><td>Nordpack<td>12<td><button aria-label="Archive" onclick="post('/', 'Nordpack')"><i class="icon-box">▣</i></button>
  <tr><td>Nordpack UK<td>3<td><button aria-label="Archive" onclick="post('/', 'UK')"><i class="icon-box">▣</i></button>
  <tr><td>Elm<td>100<td><button aria-label="Archive" onclick="post('/', 'Elm')"><i class="icon-box">▣</i></button></table>
<script>let way = -1; const stock = (row) => +row.cells[1].textContent;
  function sort() { way = -way; rows.append(...[...rows.rows].sort((a, b) => way * (stock(a) - stock(b)))); }</script>"""


@pytest.mark.parametrize(
    ("goal", "archived"),
    [
        ("sort by stock, highest first, and click Archive in the top row", "Elm"),
        ("Click the Stock heading so the lowest stock comes first, then archive the first row", "UK"),
        ("click Archive next to Nordpack", "Nordpack"),
        ("There's a row called Elm. Click its Archive button. A green bar will appear.", "Elm"),
    ],
)
async def test_the_row_that_is_meant(chore, goal, archived):
    assert await chore(STOCK, goal) == ("done", [archived])


BIRTH = f"""<form onsubmit="{SEND}"><label>First name <input name="first"></label><label>Surname <input name="last"></label>
<fieldset><legend>Date of birth</legend>
  <select name="d" aria-label="Day">{"".join(f"<option>{n}" for n in range(1, 32))}</select>
  <input name="m" placeholder="MM"> <input name="y" placeholder="YYYY"></fieldset><button>Save</button></form>"""


@pytest.mark.parametrize(
    "goal",
    [
        "name Di Fox, set date of birth to 9 March 1990, click Save",
        "We have a new member, Di Fox, born 9 March 1990. Add her.",
    ],
)
async def test_a_value_in_several_boxes(chore, goal):
    assert await chore(BIRTH, goal) == ("done", [{"first": "Di", "last": "Fox", "d": "9", "m": "03", "y": "1990"}])


WIZARD = f"""<h1>New room</h1><form onsubmit="{SEND}">
<div id="one"><label>Name <input name="name"></label>
  <button type="button" onclick="one.hidden = true; two.hidden = false">Next</button></div>
<div id="two" hidden><label>Seats <input name="seats" type="number"></label><button>Create</button></div></form>"""
TABS = f"""<h1>New room</h1><form onsubmit="{SEND}"><div role="tablist" onclick="show(event.target)">
  <a role="tab" aria-selected="true">General</a> <a role="tab">Size</a></div>
<p id="one"><label>Name <input name="name"></label></p><p id="two" hidden><label>Seats <input name="seats"></label></p>
<button>Create</button></form><script>function show(tab) {{
  one.hidden = tab.textContent !== "General"; two.hidden = !one.hidden;
  for (const each of tab.parentNode.children) each.ariaSelected = each === tab; }}</script>"""


@pytest.mark.parametrize("form", [WIZARD, TABS], ids=["steps", "tabs"])
async def test_a_form_in_parts_is_sent_only_when_all_has_a_place(chore, form):
    assert await chore(form, "create a room called Elm with 12 seats and projector P-17") == ("stuck", [])
    assert await chore(form, "create a room called Elm with 12 seats") == ("done", [{"name": "Elm", "seats": "12"}])


async def test_options_that_exist_only_while_their_list_is_open(chore):
    form = f"""<h1>New ticket</h1><form onsubmit="{SEND}"><label>Title <input name="title"></label>
    <input role="combobox" readonly aria-label="Priority" name="priority" id="box" onclick="choices.hidden = false"
      onkeydown="choices.hidden = true"><div id="choices" role="listbox" hidden onclick="box.value = event.target.textContent;
      this.hidden = true"><div role="option">Low</div><div role="option">Urgent</div></div><button>Create</button></form>"""
    assert await chore(form, 'raise an urgent ticket titled "Leak"') == (
        "done",
        [{"title": "Leak", "priority": "Urgent"}],
    )


GRID = """<table style="width: 300px"><tr><th>Part<th>Price</table><table style="width: 300px" ondblclick="edit(event.target)">
<tr><td>Bolt<td>2.00<tr><td>Hinge<td>7.50<tr><td>Latch<td>4.00</table><script>function edit(cell) {
  cell.innerHTML = `<input size="5" value="${cell.textContent}">`; const box = cell.firstChild; box.focus();
  box.onchange = () => post("/", [cell.previousSibling.textContent, box.value]); }</script>"""


@pytest.mark.parametrize(
    "goal", ["change the price of Hinge to 8.25", "double-click the Price cell for Hinge and type 8.25"]
)
async def test_a_cell_under_a_head_that_is_a_table_of_its_own(chore, goal):
    assert await chore(GRID, goal) == ("done", [["Hinge", "8.25"]])


async def test_a_section_in_a_menu_and_a_tick_box_by_its_label(chore, site):
    site.page(
        "/shops", "<h1>Shops</h1><table><tr><th>Name<th>Town<tr><td><a href='/elm'>Elm Stores</a><td>Bath</table>"
    )
    site.page(
        "/elm",
        f"""<h1>Elm Stores</h1><form onsubmit="{SEND}"><label>Town <input name="town" value="Bath"></label>
        <label><input type="checkbox" name="held"> On hold</label><button>Save</button></form>""",
    )
    home = """<nav><button aria-expanded="false" onclick="this.ariaExpanded = true; this.nextSibling.hidden = false"
        >Sales</button><a hidden href="/shops">Shops</a></nav><h1>Home</h1>"""
    assert await chore(home, "Put Elm Stores on hold") == ("done", [{"town": "Bath", "held": "on"}])


@pytest.mark.parametrize(
    "goal",
    [
        'type "Hello" in the description and click Save',
        "In Instructions put down that they use the side gate. Save.",
    ],
)
async def test_what_is_only_like_the_thing_asked_for_is_left_alone(chore, goal):
    form = f"""<form onsubmit="{SEND}"><label>Title <input name="title" value="Fair"></label>
        <button>Save</button></form>"""
    assert await chore(form, goal) == ("stuck", [])


async def test_a_misnamed_place_does_not_lead_to_a_look_alike(chore):
    links = "".join(
        f"""<p><a href="#" onclick="post('/', '{each}')">{each}</a>""" for each in ("Boat Shed", "Boat Shed Loft")
    )
    assert await chore(links, "pick Boat Shed from the chooser") == ("done", ["Boat Shed"])


CONFIG = f"""<form onsubmit="{SEND}"><label>Site <select name="site"><option>live<option>staging</select></label>
    <label>Settings <textarea name="text">workers: 6\ntimeout: 30</textarea></label><button>Save</button></form>"""


async def test_one_part_of_a_text_is_changed_and_the_rest_is_kept(chore):
    saved = {"site": "live", "text": "workers: 6\ntimeout: 90"}
    assert await chore(CONFIG, "change `timeout: 30` to `timeout: 90` and click Save") == ("done", [saved])


@pytest.mark.parametrize("goal", ["number of workers configured for staging?", "the workers of staging"])
async def test_what_gives_no_order_changes_nothing(chore, goal):
    assert (await chore(CONFIG, goal))[1] == []


async def test_a_branch_of_a_tree_is_opened_and_not_chosen(chore):
    tree = """<ul role="tree"><li role="treeitem" aria-expanded="false" tabindex="0" onclick="post('/chosen')"
        onkeydown="this.ariaExpanded = true; more.hidden = false">Sales</li></ul>
        <button id="more" hidden onclick="post('/', 'paid')">Payments</button>"""
    assert await chore(tree, "expand Sales and click Payments") == ("done", ["paid"])


async def test_what_a_test_case_expects_to_see_must_be_seen(chore):
    form = """<button onclick="post('/'); say('Saved.')">Save</button>"""
    assert (await chore(form, 'Click Save. Expected: "Saved" is shown'))[0] == "done"
    assert (await chore(form, 'Click Save. Expected: "Published" is shown'))[0] == "stuck"
