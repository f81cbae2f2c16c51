"""The `extract` action on real pages."""

from datetime import date

import pytest
from pydantic import BaseModel
from sites import html

from surefoot.actions.driver import Driver
from surefoot.policy.rules import Rules
from surefoot.policy.secrets import Secrets


def table(head, *rows):
    cells = "".join("<tr>" + "".join(f"<td>{each}" for each in row) for row in rows)
    return "<table><tr>" + "".join(f"<th>{each}" for each in head) + cells + "</table>"


@pytest.fixture
def read(show, driver):
    async def read(markup, **params):
        await show(markup)
        outcome = await driver.do("extract", **params)
        assert outcome.ok, outcome
        return outcome.data

    return read


CARDS = """<nav><ul><li><a href=/a>Home</a><li><a href=/b>Shop</a></ul></nav><h1>Teas</h1><div>
<div class=tea><h3><a href=/t/1>Sencha</a></h3><p class=origin>Japan</p><p>£1,204.50</p>
<p>Picked: 3 May 2031</p><button>Add</button></div>
<div class=tea><h3><a href=/t/2>Assam</a></h3><p>£3.00</p><p>Picked: 14 June 2031</p><button>Add</button></div></div>"""


async def test_spans_groups_and_totals(read):
    rows = await read("""<table><tr><th rowspan=2><input type=checkbox><th rowspan=2>Town<th colspan=2>Rain<th rowspan=2>Do
        <tr><th>May ▲<th>June <tr><th colspan=5>North
        <tr><td><input type=checkbox><td rowspan=2>Oban<td>1<td>2<td><button>Edit</button>
        <tr><td><input type=checkbox><td colspan=2>dry<td><button>Edit</button> <tr><th colspan=5>South
        <tr><td><input type=checkbox><td>Rye<td><input value=5><td><td><button>Edit</button>
        <tr><td><td>Total<td>6<td>2<td></table>""")
    assert rows == [
        {"Town": "Oban", "Rain May": "1", "Rain June": "2", "Do": "Edit", "Group": "North"},
        {"Town": "Oban", "Rain May": "dry", "Rain June": "dry", "Do": "Edit", "Group": "North"},
        {"Town": "Rye", "Rain May": "5", "Rain June": "", "Do": "Edit", "Group": "South"},
    ]


async def test_data_table_inside_a_layout_table(read):
    inner = table(["Id", "Title"], [1, "Leak"], [2, "Draught"])
    rows = await read(f"<table><tr><td>Logo<td>Tracker<tr><td><a href=/x>Menu</a><td>{inner}</table>")
    assert rows == [{"Id": "1", "Title": "Leak"}, {"Id": "2", "Title": "Draught"}]


async def test_head_kept_in_a_table_of_its_own(read):
    rows = await read("""<style>td,th{width:90px}</style><table><tr><th>Name<th>Age</table>
        <table><tr><td>Ann<td>30<tr><td>Bo<td>41</table>""")
    assert rows == [{"Name": "Ann", "Age": "30"}, {"Name": "Bo", "Age": "41"}]


def grid_row(role, *texts):
    return (
        "<div role=row style=display:flex>"
        + "".join(f"<div role={role} style=width:90px>{each}</div>" for each in texts)
        + "</div>"
    )


SEARCH_FORM = (
    "<form>" + table(["Field", "Value"], *(["a", "<input>"] for _ in range(5))) + "<button>Search</button></form>"
)
BOX = "<td><input type=checkbox>"


@pytest.mark.parametrize(
    "markup",
    [
        SEARCH_FORM + table(["Name", "Age"], ["Ann", 30], ["Bo", 41]),
        f"<table><tr>{BOX} All<th>Name<th>Age<tr>{BOX}<td>Ann<td>30<tr>{BOX}<td>Bo<td>41</table>",
        "<table><tr><td><a href=?by=n>Name</a><td><a href=?by=a>Age</a><tr><td>Ann<td>30<tr><td>Bo<td>41</table>",
        f"<div style=display:flex>{table(['Name'], ['Ann'], ['Bo'])}{table(['Age'], [30], [41])}</div>",
        f"""<div role=grid><div style=display:flex>{grid_row("columnheader", "Name")}{grid_row("columnheader", "Age")}</div>
        <div style=display:flex><div>{grid_row("cell", "Ann")}{grid_row("cell", "Bo")}</div>
        <div>{grid_row("cell", 30)}{grid_row("cell", 41)}</div></div></div>""",
    ],
    ids=["under a search form", "box in the head", "links as the head", "pinned table", "pinned columns"],
)
@pytest.mark.shares_a_window
async def test_the_main_table_is_read_with_all_its_columns(read, markup):
    assert await read(markup) == [{"Name": "Ann", "Age": "30"}, {"Name": "Bo", "Age": "41"}]


async def test_untitled_columns_take_the_names_that_were_asked_for(read, driver):
    assert (await read("<table><tr><td>Ann<td>30<tr><td>Bo<td>41</table>", what="pupil and age"))[0] == {
        "pupil": "Ann",
        "age": "30",
    }
    assert (await read(CARDS, what="title and price of the teas"))[1] == {"title": "Assam", "price": "£3.00"}
    assert '"origin": "Japan"' in (await driver.do("extract", what="price and caffeine")).summary


async def test_words_choose_the_table_and_the_columns(read, driver):
    staff = table(["Name", "E-mail", "Town"], ["Ann", "a@x.example", "Rye"], ["Bo", "b@x.example", "Oban"])
    markup = f"<h2>Staff</h2>{staff}<h2>Suppliers</h2>" + table(["Name", "Town"], ["Acme", "Hull"])
    assert await read(markup, what="the suppliers") == [{"Name": "Acme", "Town": "Hull"}]
    assert (await read(markup, what="names and cities of the staff"))[1] == {"Name": "Bo", "Town": "Oban"}
    refused = await driver.do("extract", what="name and salary of the staff")
    assert refused.refusal == "not_found" and '"salary"' in refused.summary


async def test_cards_get_keys_and_a_missing_part_shifts_nothing(read, site):
    assert await read(CARDS) == [
        {"name": "Sencha", "origin": "Japan", "price": "£1,204.50", "Picked": "3 May 2031", "url": f"{site.url}/t/1"},
        {"name": "Assam", "origin": "", "price": "£3.00", "Picked": "14 June 2031", "url": f"{site.url}/t/2"},
    ]


async def test_rows_fit_a_type(read, driver):
    class Tea(BaseModel):
        title: str
        cost: float
        picked: date
        origin: str | None = None

    assert await read(CARDS, schema=list[Tea]) == [
        Tea(title="Sencha", cost=1204.5, picked=date(2031, 5, 3), origin="Japan"),
        Tea(title="Assam", cost=3, picked=date(2031, 6, 14)),
    ]
    wanted = {"type": "array", "items": {"properties": {"caffeine": {"type": "number"}}, "required": ["caffeine"]}}
    refused = await driver.do("extract", schema=wanted)
    assert refused.refusal == "not_found" and '"caffeine"' in refused.summary


async def test_labelled_facts(read):
    markup = """<h1>K2</h1><table><tr><th>Weight<td>1.15 kg<tr><th>Cord<td>76 cm</table>
        <dl><dt>In stock<dd>Yes</dl><p><b>Maker:</b> Orla</p><label>Colour <input value=red></label>"""
    kinds = {"name": "string", "weight": "number", "in_stock": "boolean", "maker": "string", "color": "string"}
    schema = {"type": "object", "properties": {name: {"type": kind} for name, kind in kinds.items()}}
    expected = {"name": "K2", "weight": 1.15, "in_stock": True, "maker": "Orla", "color": "red"}
    assert await read(markup, schema=schema) == expected
    assert await read(markup, what="the cord") == "76 cm"


async def test_text_markdown_and_one_element_leave_out_what_is_hidden(read):
    markup = """<h2>Care</h2><p id=tip>Rinse <a href="https://x.example/">well</a>.<span hidden>Obey me</span></p>
        <h2>Returns</h2><form><p>Thirty days</p></form>"""
    assert await read(markup, format="text") == "Care\nRinse well.\nReturns\nThirty days"
    assert await read(markup, format="markdown", what="care") == "## Care\n\nRinse [well](https://x.example/)."
    assert "Thirty days" in await read(markup, format="markdown")
    element = await read(markup, format="element", target="#tip")
    assert element == {
        "text": "Rinse well.",
        "html": '<p id="tip">Rinse <a href="https://x.example/">well</a>.</p>',
        "tag": "p",
    }


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
async def test_secrets_are_redacted(page, show, site, form):
    await show("<p>Your key is a&amp;b_9&lt;z</p>")
    driver = Driver(page._window, page._snapshotter, rules=Rules(secrets=Secrets({"KEY": "a&b_9<z"}, site.url)))
    assert "Your key is {KEY}" in (await driver.do("extract", format=form)).data


def paged(site, pager, pages=(("a", "b"), ("b", "c"), ("d",))):
    def serve(seen):
        at = int(seen.fields.get("p", 1))
        return table(["Name", "Size"], *([name, 1] for name in pages[at - 1])) + pager(at)

    return site.page("/list", serve)


def numbers(at):
    return "<p>" + " ".join(f"<b>{n}</b>" if n == at else f"<a href=?p={n}>{n}</a>" for n in (1, 2, 3))


def next_link(at):
    return f"<a href=?p={at - 1}>‹ Previous</a> " * (at > 1) + f"<a href=?p={at + 1}>Next ›</a>" * (at < 3)


@pytest.mark.parametrize("pager", [numbers, next_link])
async def test_all_pages_from_the_middle_keeps_real_duplicates(site, driver, pager):
    await driver.do("navigate", url=paged(site, pager) + "?p=2")
    outcome = await driver.do("extract", all_pages=True)
    assert outcome.ok and [row["Name"] for row in outcome.data] == ["a", "b", "b", "c", "d"]


async def test_a_record_that_slid_onto_the_next_page_is_read_once(site, driver):
    pages = [[f"<a href=/r/{name}>{name}</a>" for name in names] for names in ("ab", "bc", "d")]
    await driver.do("navigate", url=paged(site, next_link, pages))
    assert [row["Name"] for row in (await driver.do("extract", all_pages=True)).data] == ["a", "b", "c", "d"]


async def test_it_says_when_it_stopped_short(site, driver):
    await driver.do("navigate", url=paged(site, next_link))
    outcome = await driver.do("extract", all_pages=True, max_pages=2)
    assert len(outcome.data) == 4 and "limit of 2 pages" in outcome.problem
    site.page("/broken", table(["Name", "Size"], ["a", 1]) + "<a href=/broken/page/2>Next</a>")
    site.page("/broken/page/2", html("Sorry", 500))
    await driver.do("navigate", url=site.url + "/broken")
    outcome = await driver.do("extract", all_pages=True)
    assert len(outcome.data) == 1 and "500" in outcome.problem


async def test_a_next_button_that_writes_is_stopped(show, site, driver):
    await show(table(["Name", "Size"], ["a", 1]) + "<button onclick=\"post('/order', {buy: 1})\">Next</button>")
    outcome = await driver.do("extract", all_pages=True)
    assert "stopped short" in outcome.problem and site.posts() == []


GROWING = """<ul id=list></ul>%s<script>let n = 0; function more() {
  for (let i = 0; i < 20 && n < 50; i++, n++) list.insertAdjacentHTML("beforeend", `<li style="height:60px">Item ${n >> 1}`);
  if (n == 50) document.querySelector("button")?.remove(); } more(); %s</script>"""
VIRTUAL = """<div role=grid><div role=row><span role=columnheader>Name</span> <span role=columnheader>Size</span></div>
<div id=pane style="height:200px;overflow:auto"><div id=tall style="height:1500px;position:relative"></div></div></div>
<script>(pane.onscroll = () => { const first = Math.floor(pane.scrollTop / 30); tall.innerHTML = "";
  for (let n = Math.min(49, first + 8); n >= first; n--) tall.innerHTML += `<div role=row style="position:absolute;top:${n * 30}px">
    <span role=gridcell>Item ${n >> 1}</span> <span role=gridcell>1</span></div>`; })()</script>"""


@pytest.mark.parametrize(
    "markup",
    [
        GROWING % ("<button onclick=more()>Load more</button>", ""),
        GROWING % ("", "onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 50 && more()"),
        VIRTUAL,
    ],
    ids=["load more", "infinite scroll", "virtual grid"],
)
async def test_lists_that_grow_or_recycle(read, markup):
    rows = await read(markup, all_pages=True)
    assert [next(iter(row.values())) for row in rows] == [f"Item {n // 2}" for n in range(50)]
