"""`read`, `exists` and `expect`."""

import pytest

PAGE = """<nav><a href=/m>Milestones</a></nav><h1>Leak</h1><dl><dt>Total<dd>£12.50</dl><label>Town <input value=Rye></label>
<label><input type=checkbox checked> Urgent</label><h2>Notes</h2><p>Under the sink.</p><h2>People</h2><p>Bobby</p>
<aside><div><div style="display:flex"><span>Milestone</span><button>Edit</button></div>
<div><p>Spring</p><p>50%</p></div></div></aside>
<button onclick="post('/slow').then(() => setTimeout(say, 1500, 'Exported'))">Export</button>"""


async def test_facts_fields_sections_and_conditions(show, driver):
    await show(PAGE)
    asked = ("Total", "Town", "Urgent", "Notes", "Milestone", "css=h1")
    read = [(await driver.do("read", target=each)).data for each in asked]
    assert read == ["£12.50", "Rye", "true", "Under the sink.", "Spring\n50%", "Leak"]
    assert (await driver.do("read", target="Weight")).refusal == "not_found"
    asked = ("export", "under the sink", "Bob", "css=table", "css=dl")
    assert [(await driver.do("exists", target=each)).data for each in asked] == [True, True, False, False, True]
    assert "does not show" in (await driver.do("expect", text="Exported", seconds=0.1)).problem
    await driver.do("click", target="Export")
    assert (await driver.do("expect", text="exported")).ok


async def test_a_heading_outweighs_a_label_that_is_only_like_it(show, driver):
    await show("<section><h3>Answers</h3><p>Ask early.</p></section><textarea placeholder='Your answer'></textarea>")
    assert (await driver.do("read", target="Answers")).data == "Ask early."


async def test_exists_takes_a_control_as_the_view_prints_it(show, driver):
    await show(PAGE)
    asked = ('button "Export"', 'link "Export"', "[x] Urgent")
    assert [(await driver.do("exists", target=each)).data for each in asked] == [True, False, True]


async def test_the_cross_that_clears_a_dropdown_is_not_read_as_its_value(show, driver):
    await show("<div role=combobox aria-label=Status tabindex=0><span>×</span> <span>Confirmed</span></div>")
    assert (await driver.do("read", target="Status")).data == "Confirmed"
    await show("""<div role=combobox aria-label=Book tabindex=0><button aria-label="Alles entfernen">×</button>
        <span role=textbox aria-readonly=true>Atlas</span></div>""")
    assert (await driver.do("read", target='combobox "Book"')).data == "Atlas"


async def test_a_position_names_a_field_whose_rows_cannot_be_told_apart(show, driver):
    row = "<tr><td>-<td><input aria-label=Stock value={}>"
    await show(f"<table><tr><th>Partner<th>Count{row.format(37)}{row.format(5)}</table>")
    assert (await driver.do("read", target='textbox "Stock" (2 of 2)')).data == "5"


async def test_the_label_after_a_word_for_a_password_is_not_masked(visit):
    page = await visit("<p>Enter your login and password below:</p><p>Username:</p><input aria-label=User>")
    assert "Username:" in (view := str(await page.observe())) and "masked" not in view


async def test_the_unread_rest_of_a_huge_page_is_not_taken_for_nothing(show, driver):
    await show("<h2>Owner</h2><p>Ann</p><h2>Log</h2>" + "".join(f"<p>Line {n}</p>" for n in range(200)))
    await driver.window.tab.documents[0].call("walkUpTo", 100)
    assert (await driver.look(fresh=True)).truncated
    assert (await driver.do("exists", target="Line 3")).data and (await driver.do("read", target="Owner")).data == "Ann"
    for action, target in (("exists", "Line 199"), ("read", "Log")):
        assert "too large" in (await driver.do(action, target=target)).problem


async def test_a_button_that_is_on_or_off_reads_as_its_state(show, driver):
    icon = "<svg width=16 height=16><path d='M0 0h16v16H0z'/></svg>"
    await show(f"""<button aria-pressed=true>Fett</button> <button aria-pressed=false>Kursiv</button>
        <button class=bookmarked aria-label=Bookmark>{icon}</button> <button aria-label=Star>{icon}</button>
        <button>Pin to top</button> <button aria-label=Close>{icon}</button>""")
    asked = ("Fett", "Kursiv", "Bookmark", "Star", "Pin to top", "Close")
    read = [(await driver.do("read", target=each)).data for each in asked]
    assert read == ["true", "false", "true", "false", "Pin to top", "Close"]


async def test_what_only_a_closed_menu_has_does_not_exist_and_the_outcome_says_where_it_is(show, driver):
    await show("""<nav><button aria-haspopup=menu aria-controls=more>Catalogue</button>
        <ul id=more role=menu hidden><li><a role=menuitem href=/p>Products</a><li><a role=menuitem href=/s>Labels</a></ul></nav>""")
    outcome = await driver.do("exists", target="Products")
    assert outcome.data is False and '"Catalogue" has it' in outcome.remarks[0]


OPENS = "aria-expanded=false onclick=\"this.ariaExpanded = 'true'; window[this.dataset.part].hidden = false\""
ACCORDIONS = {
    "details": "<details><summary>{name}</summary><p>{text}</p></details>",
    "wrapped": f"<div><button data-part={{name}} {OPENS}>{{name}}</button><div id={{name}} hidden>{{text}}</div></div>",
    "flat": f"<button data-part={{name}} {OPENS}>{{name}}</button><div id={{name}} hidden>{{text}}</div>",
}


@pytest.mark.parametrize("make", ACCORDIONS)
async def test_an_accordion_is_read_by_its_caption_once_it_is_open(show, driver, make):
    sections = {"Gewicht": "Bis zu 23 kg.", "Haftung": "Pakete sind bis 750 Euro versichert.", "Zoll": "Keiner."}
    await show("<h1>Paket</h1>" + "".join(ACCORDIONS[make].format(name=k, text=v) for k, v in sections.items()))
    closed = await driver.do("read", target="Haftung")
    assert closed.refusal == "invalid" and "click it first" in closed.summary
    for name in ("Haftung", "Zoll"):
        await driver.do("click", target=name)
    assert (await driver.do("read", target="Haftung")).data == sections["Haftung"]
