"""`rows`, `find_record`, and `row=` and `confirm=` on other actions."""

from itertools import pairwise

import pytest

from surefoot.skills.lists import rows
from surefoot.skills.perform import perform
from surefoot.skills.records import find_record

# A single-page tracker: divs, three rows a page, tools on hover, and all of it drawn anew after each click.
TRACKER = """<style>.issue-row{display:flex;gap:20px;height:40px} .tools{display:none} .issue-row:hover .tools{display:block}
#menu{position:fixed;right:0;top:0;background:#fff}</style>
<nav><a href=#a>Board</a> <a href=#b>Bob</a></nav><h1>Issues</h1><div id=app></div><div id=menu></div><script>
let issues = ["Bobby", "Bob", "churn-old", "Leak in the roof of the shed", "Draught", "Damp", "Mice"]
  .map((title, n) => ({title, n, owner: n % 2 ? "Ann" : "Cy", starred: n == 1})), at = 0;
function draw() {
  at = Math.min(at, Math.max(0, Math.ceil(issues.length / 3) - 1));
  app.innerHTML = "<div>" + issues.slice(at * 3, at * 3 + 3).map((each) => `<div class=issue-row>
    <button aria-label=Star aria-pressed=${each.starred} onclick="star(${each.n})">*</button>
    <span class=issue-title onclick="post('/open', {n: ${each.n}})">${each.title}</span>
    <span class=issue-owner>${each.owner}</span><span class=issue-age>${Date.now() % 50} minutes ago</span>
    <span class=tools><button onclick="shut(${each.n})">Close</button><button onclick="more(${each.n})">⋮</button></span>
    </div>`).join("") + `</div><button ${at ? "" : "disabled"} onclick="at--;draw()">Previous</button>
    <button ${at * 3 + 3 < issues.length ? "" : "disabled"} onclick="at++;draw()">Next</button>`;
}
const star = (n) => { issues.find((each) => each.n == n).starred ^= true; issues.forEach((e) => e.starred = !!e.starred); draw(); };
const shut = (n) => { if (confirm("Sure?")) { post("/close", {n}); issues = issues.filter((each) => each.n != n); draw(); } };
const more = (n) => menu.innerHTML = `<button onclick="post('/pin', {n: ${n}}); menu.innerHTML = ''">Pin</button>`;
onkeydown = () => menu.innerHTML = "";
draw()</script>"""


@pytest.fixture
def do(driver):
    async def do(action, target, **params):
        return await perform(driver, action, {"target": target, **params})

    return do


def numbers(site, path):
    return [each["n"] for each in site.posts(path)]


async def test_a_loop_follows_its_rows_across_pages_while_the_list_shrinks(show, driver, site, do):
    await show(TRACKER)
    read = (await driver.do(rows, what="issues")).data
    assert [row["cells"]["name"] for row in read][::3] == ["Bobby", "Leak in the roof of the shed", "Mice"]
    assert "Bobby" in (await driver.look()).root.text
    for row in [read[3], read[6], *read[:3], read[5], read[4]]:
        assert (outcome := await do("click", "Star", row=row["cells"])).ok, outcome
        assert (outcome := await do("click", "Close", row=row["cells"], confirm=True)).ok, outcome
    assert numbers(site, "/close") == [3, 6, 0, 1, 2, 5, 4]


@pytest.mark.parametrize(
    ("language", "was", "now", "acts"),
    [
        ("en", "59 minutes ago", "1 hour ago", True),
        ("de", "Bezahlt vor 1 Minute", "Bezahlt vor 2 Minuten", True),
        ("ja", "5分前", "6分前", True),
        ("pl", "4 minuty temu", "5 minut temu", True),
        ("en", "Paid 2 minutes ago", "Refunded 1 minute ago", False),
        ("en", "£4.50", "£450.00", False),
        ("en", "30 days", "60 days", False),
        ("de", "Offen", "Bezahlt", False),
    ],
)
async def test_only_an_age_may_change_between_reading_a_row_and_acting(
    show, driver, site, do, language, was, now, acts
):
    await show(f"""<script>document.documentElement.lang = "{language}"</script><table><tr><th>Name<th>Info<th>
        <tr><td>Ada<td id=info>{was}<td><button onclick="post('/close', {{n: 1}})">Close</button>
        <tr><td>Bob<td>{was}<td><button>Close</button></table>""")
    [ada, _] = (await driver.do(rows)).data
    await driver.window.tab.evaluate(f"info.textContent = {now!r}")
    outcome = await do("click", "Close", row=ada["cells"])
    assert (outcome.refusal, numbers(site, "/close")) == ((None, [1]) if acts else ("stale", []))


async def test_a_row_is_known_by_a_whole_cell(show, driver, site, do):
    await show(TRACKER)
    assert (await do("click", "Bob", row="Bob")).ok and (await do("click", "Pin", row="Damp")).ok
    assert "whole of a cell" in (await do("click", "open", row="roof of the shed")).summary
    assert (await do("click", "open", row="leak in the roof of the shed")).ok
    assert (numbers(site, "/open"), numbers(site, "/pin")) == ([1, 3], [5])
    missing = await do("click", "Close", row="churn")
    assert missing.refusal == "absent" and '"churn-old"' in missing.summary
    other = await driver.do(find_record, record={"name": "Damp", "owner": "Cy"})
    assert other.refusal == "absent", other.summary
    assert (await do("click", "Close", row="Cy")).refusal == "ambiguous"
    unknown = await do("click", "Transmogrify", row="Mice")
    assert unknown.refusal == "not_found" and '"Pin"' in unknown.summary
    assert (await do("read", "owner", row="Damp")).data == "Ann"
    assert [(await do("exists", "Close", row=each)).data for each in ("Bob", "Rob")] == [True, False]
    assert site.posts("/close") == []


def mail(sender, subject, labels="", more="", star="☆"):
    chips = "".join(f"<span class=mail-label>{each}</span>" for each in labels.split())
    return f"""<div class="mail-item {more}" style="display:flex;gap:9px"><input type=checkbox aria-label="Select {subject}">
        <button onclick="this.textContent = '★'">{star}</button><span class=mail-sender>{sender}</span>
        <span class=mail-subject>{subject}</span><span style="display:flex;gap:4px">{chips}</span></div>"""


async def test_cards_have_the_same_columns_and_their_state(show, driver, do):
    await show(f"""<h2>Today</h2><div>{mail("Ann", "Re: lunch", "Work Food", "unread")}{mail("Bo", "Rota", star="★")}</div>
        <h2>Earlier</h2><div>{mail("Cy", "Keys", "Home")}</div>""")
    assert (await do("click", "star", row="Keys")).ok and (await do("check", "Select", row="Rota")).ok
    read = [row["cells"] for row in (await driver.do(rows, what="mail")).data]
    assert [
        [row[name] for name in ("name", "sender", "label", "Group", "checked", "star", "state")] for row in read
    ] == [
        ["Re: lunch", "Ann", "Work, Food", "Today", "false", "false", "unread"],
        ["Rota", "Bo", "", "Today", "true", "true", ""],
        ["Keys", "Cy", "Home", "Earlier", "false", "true", ""],
    ]
    assert len(read[0]) == 7


async def test_a_row_that_has_gone_is_not_another_that_names_it(show, driver, do):
    cards = (
        f"""<div class=person><b class=name>{name}</b> <i class=manager>{manager}</i>
        <button onclick=this.parentElement.remove()>Remove</button></div>"""
        for name, manager in pairwise(["Ann", "Bob", "Cy", "Dee"])
    )
    await show("".join(cards))
    bob = (await driver.do(rows)).data[1]["cells"]
    assert (await do("click", "Remove", row=bob)).ok
    assert (await do("click", "Remove", row=bob)).refusal == "absent" and "Ann" in (await driver.look()).root.text


async def test_a_board_is_its_cards_and_not_its_lanes(show, driver):
    lanes = {"To do": ["Audit the fonts", "Fix the export"], "Doing": ["Rewrite the tour"]}
    drawn = (
        f"<h2>{lane}</h2><div>" + "".join(f"<div class=task-card>{each}</div>" for each in cards)
        for lane, cards in lanes.items()
    )
    await show("<main style=display:flex>" + "".join(f"<section style=flex:1>{each}</div></section>" for each in drawn))
    read = [row["cells"] for row in (await driver.do(rows)).data]
    assert read == [{"name": card, "Group": lane} for lane, cards in lanes.items() for card in cards]


async def test_an_empty_list_has_no_stand_in(show, driver):
    await show("<nav><ul><li><a href=/a>Board</a> 3<li><a href=/b>Wiki</a> 4</ul></nav><p>No issues found</p>")
    assert (await driver.do(rows, what="issues")).data == []
    await show("<p>Welcome</p>")
    assert (await driver.do(rows)).refusal == "not_found"


STAFF = [(f"Person {n:03}", "Person 077" if n < 3 else "Dee") for n in range(120)]


def staff(seen):
    query, at = seen.fields.get("q", ""), int(seen.fields.get("p", 0))
    found = [each for each in STAFF if query in each[0]]
    lines = "".join(
        f"""<tr><td><a href="/person?name={name}">{name}</a><td>{boss}<td><input onchange="post('/days', {{name: '{name}'}})">"""
        for name, boss in found[at * 10 : at * 10 + 10]
    )
    pager = f'<a href="?p={at - 1}">Previous</a> ' * (at > 0) + f'<a href="?p={at + 1}">Next</a>' * (
        at * 10 + 10 < len(found)
    )
    return f"""<form method=get><input type=search name=q value="{query}"></form>
        <table><tr><th>Name<th>Manager<th>Days{lines}</table><p>{len(found)} results</p>{pager}"""


async def test_a_long_list_is_searched_and_a_loop_finds_its_way_back(driver, site, do):
    site.page("/person", lambda seen: f"<h1>{seen.fields['name']}</h1>")
    await driver.do("navigate", url=site.page("/staff", staff))
    first = (await driver.do(rows, all_pages=False)).data
    assert (await do("fill", "Days", text="4", row="Person 077")).ok
    assert site.gets("/staff")[1:] == [{"q": "Person 077"}]
    for row in first[4:6]:
        assert (await do("click", "Name", row=row["cells"] | {"url": row["url"]})).ok
    assert [each["name"] for each in site.gets("/person")] == ["Person 004", "Person 005"]
    assert site.posts() == [{"name": "Person 077"}]


async def test_extras_are_validated(show, do, driver):
    await show("<button>Go</button>")
    refused = [
        await do("click", "Go", confirm="perhaps"),
        await do("click", "Go", row=""),
        await perform(driver, "back", {"row": "a"}),
    ]
    assert [each.refusal for each in refused] == ["invalid"] * 3


@pytest.mark.parametrize("count", [1, 2])
async def test_a_count_on_a_button_is_read_however_many_rows_there_are(show, driver, count):
    card = "<article><h3>{}</h3><p>Ask early.</p><button>Helpful (3)</button></article>".format
    await show(f"<main>{''.join(map(card, ['Ada', 'Bob'][:count]))}</main>")
    assert [row["cells"]["buttons"] for row in (await driver.do(rows)).data] == ["Helpful (3)"] * count


async def test_namesakes_keep_their_name_and_a_column_of_edit_links_its_title(show, driver):
    row = "<tr><td><a href=/{0}>Ada King</a><td>{0}<td><a href=/{0}/edit>Edit</a>".format
    await show(f"<table><tr><th>Name<th>Town<th>Actions{row('Leeds')}{row('York')}</table>")
    assert (await driver.do(rows)).data[0]["cells"] == {"Name": "Ada King", "Town": "Leeds", "Actions": "Edit"}


async def test_a_cell_that_gives_way_to_hover_tools_has_not_changed(page, site):
    style = "<style>tr:hover time, tr:not(:hover) button {display: none}</style>"
    row = """<tr><td>{0}<td>Leeds<td><time>3 May 2031</time><button onclick="post('/park', {{id: '{0}'}})">Park</button>"""
    url = site.page("/", f"{style}<table><tr><th>Key<th>City<th>Date{row.format('K-1')}{row.format('K-2')}</table>")
    program = 'row = rows()[1]\nprint(row["Date"])\nhover("K-2")\nclick("Park", row=row)'
    result = await page.exec(program, url=url)
    assert site.posts() == [{"id": "K-2"}], result.reason


MEMBER = """<tr><td>{0}<td><div role=menu tabindex=0 class=access onclick="toggle(this, event, '{0}')"><span>Write</span>
<div class=choices hidden><div {1}>Admin</div><div {1}>Write</div><div {1}>Read</div></div></div>
<td><button onclick="post('/remove')">Remove</button>"""
MEMBERS = """<style>.access{position:relative;cursor:pointer} .choices{position:absolute;background:#fff;z-index:1}</style>
<script>function toggle(menu, {target}, n) {
  if (target.closest(".choices")) post("/access", {n: `${n} ${menu.firstChild.textContent = target.textContent}`});
  menu.lastChild.hidden ^= true;
}</script><table><tr><th>Name<th>Access<th>"""


@pytest.mark.parametrize("target", ["Write", "Access"])
@pytest.mark.parametrize("item", ["role=menuitem", "data-value=1"])
async def test_filling_a_rows_menu_picks_its_item(show, site, do, item, target):
    await show(MEMBERS + "".join(MEMBER.format(name, item) for name in ("Ann", "Bob", "Cy")))
    outcome = await do("fill", target, text="Read", row="Bob")
    assert outcome.ok and numbers(site, "/access") == ["Bob Read"], outcome
    refused = await do("fill", "Remove", text="Read", row="Bob")
    assert "is no field" in refused.summary and not site.posts("/remove")


CARDS = "".join(
    f"<div class=card style='flex:none;width:200px;height:50px'><b>Tea {n}</b><p>{n} g</div>" for n in range(9)
)


@pytest.mark.parametrize(
    ("style", "more"),
    [
        ("display:flex;width:700px;overflow:hidden", ""),
        ("height:200px;overflow:clip", ""),
        ("height:200px;overflow:hidden", "<input name=note>"),
    ],
)
async def test_a_list_that_its_box_cuts_off_is_not_taken_as_whole(show, driver, style, more):
    await show(f"<div style='{style}'>{CARDS}{more}</div>")
    assert "cuts it off" in (await driver.do(rows)).problem
    assert (await driver.do(find_record, record="Tea 8")).refusal != "absent"
    assert (await driver.do(rows, all_pages=False)).ok


async def test_a_list_that_scrolls_sideways_is_whole(show, driver):
    await show(f"<div style='display:flex;width:700px;overflow:auto'>{CARDS}</div>")
    outcome = await driver.do(rows)
    assert outcome.ok and len(outcome.data) == 9
