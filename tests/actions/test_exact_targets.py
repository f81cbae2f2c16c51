"""A step works the control and the record that were named, or none."""

import pytest

from surefoot.actions.targets import resolve
from surefoot.core.errors import Refused


def button(name, sent=None):
    return f"<button type=button onclick=\"post('/', '{sent or name}')\">{name}</button>"


def table(head, *rows):
    lines = "".join(f"<tr>{''.join(f'<td>{cell}' for cell in row)}" for row in rows)
    return f"<table><tr>{''.join(f'<th>{each}' for each in head)}</tr>{lines}</table>"


@pytest.mark.parametrize(
    ("shown", "words"),
    [
        ("SAVE  order", "Save order"),
        ("💾 Speichern", "speichern"),
        ("Inbox (12)", "Inbox"),
        ("Inbox <span style='padding: 4px; display: inline-block'>12</span>", "Inbox"),
        ("Exporter…", "Exporter"),
        ("Enviar →", "Enviar"),
        ("保存する。", "保存する"),
        ("सहेजें", "सहेजें"),
        ("Pay", "the Pay button"),
        ("×", "×"),
    ],
)
async def test_a_name_matches_apart_from_case_spacing_icons_counts_and_punctuation(visit, site, shown, words):
    page = await visit(button(shown, "it") + button("Other"))
    assert (await page.do("click", target=words)).ok and site.posts() == ["it"]


@pytest.mark.parametrize(
    ("shown", "words"),
    [
        ("Issues", "New Issue"),
        ("Recent Changes", "Edit this page"),
        ("Remove", "Delete"),
        ("Refund shipping", "Refund"),
        ("Versand erstatten", "erstatten"),
        ("<b>Refund</b> shipping", "Refund"),
        ("Seat (3)", "Seat (2)"),
        ("Invoice 12", "Invoice 1"),
        ("Müller", "Muller"),
        ("バン", "パン"),
        ("C++", "C"),
        ("-5", "5"),
    ],
)
async def test_a_control_that_is_only_like_the_words_sends_nothing(visit, site, shown, words):
    page = await visit(button(shown, "it"))
    outcome = await page.do("click", target=words)
    assert not outcome.ok and site.posts() == []


async def test_some_words_of_one_name_lead_on_but_set_nothing_that_saves_itself(visit, site):
    page = await visit(
        """<a href=/docs>Manuals and guides</a> <a href=/weg?id=1>Eintrag entfernen</a>
        <label><input type=checkbox onchange="post('/')"> Weekly product offers</label>"""
    )
    assert "whole name" in (await page.do("check", target="offers")).summary
    assert not (await page.do("click", target="entfernen")).ok
    await page.do("click", target="guides")
    assert (site.posts(), site.gets("/weg"), len(site.gets("/docs"))) == ([], [], 1)


async def test_what_has_no_name_or_shares_one_can_be_described(show, driver):
    page = await show(
        f"""<h2>Home</h2><button>Edit</button><h2>Work</h2><button>Edit</button>
        <div style="height: 40px; overflow: auto">{"<p>Log line" * 9}</div>
        {table(("Name", ""), ("Bob", button("Drop")), ("Bob Ray", button("Drop")))}<dialog open>Hello</dialog>"""
    )
    edits = [each for each in page.controls if each.name == "Edit"]
    drops = [each for each in page.controls if each.name == "Drop"]
    for words, meant in {
        "Edit under Work": edits[1],
        "the first Edit": edits[0],
        "Drop in Bob's row": drops[0],
    }.items():
        assert await resolve(driver, words, page, "clickable") is meant, words
    assert (await resolve(driver, "the dialog", page, "any")).role == "dialog"
    assert (await resolve(driver, "the table", page, "any")).role == "table"
    assert (await resolve(driver, "the panel", page, "any")).scroll
    for words in ("Drop in Ray's row", "the 0th Drop", "the 00th Edit"):
        with pytest.raises(Refused):
            await resolve(driver, words, page, "clickable")


async def test_the_same_control_at_both_ends_of_a_list_is_one_but_two_sections_are_two(visit, site):
    listing = table(("Name", "Town"), ("Ann", "Rye"), ("Bob", "Ely"))
    page = await visit(f"<p>{button('Anwenden')}</p>{listing}<p>{button('Anwenden')}</p>")
    assert (await page.do("click", target="Anwenden")).ok
    page = await visit(f"<p>{button('Save')}</p>{listing}<h2>Other</h2><p>{button('Save')}</p>")
    assert (await page.do("click", target="Save")).refusal == "ambiguous"


@pytest.mark.parametrize(
    ("row", "sent"),
    [
        ("Müller", ["Müller"]),
        ("Muller", []),
        ("パン", []),
        ("Spring fair", []),
        ("nightly", []),
        ({"Key": "nightly"}, []),
        ({"Schlüssel": "nightly"}, []),
        ({"Value": "nightly"}, ["バン"]),
    ],
    ids=str,
)
async def test_a_record_is_matched_by_a_whole_cell_of_its_own(visit, site, row, sent):
    held = {"Müller": "weekly", "バン": "nightly", "Spring fair: what to bring and where to park": "never"}
    page = await visit(table(("Key", "Value", ""), *((key, each, button("Delete", key)) for key, each in held.items())))
    await page.do("click", target="Delete", row=row)
    assert site.posts() == sent


@pytest.mark.parametrize("names", [["Ann"], ["Ann", "Bob"]])
@pytest.mark.parametrize("link", ["Löschen", "{} löschen"])
async def test_opening_a_record_takes_no_link_but_its_own(visit, site, names, link):
    page = await visit(
        table(("Name", "Aktion"), *((each, f"<a href=/weg?{each}>{link.format(each)}</a>") for each in names))
    )
    assert [each["url"] for each in (await page.do("rows")).data] == [""] * len(names)
    await page.do("click", target="open", row="Ann")
    assert site.gets("/weg") == []


@pytest.mark.parametrize(("column", "sent"), [("State", ["A-1"]), ("Seen", ["A-1", "A-2"])])
async def test_a_step_raises_if_a_cell_that_the_program_read_has_changed(page, site, column, sent):
    rows = [
        (key, f"<span id=State{at}>Late</span>", f"<span id=Seen{at}>no</span>", button("Chase", key))
        for at, key in enumerate(("A-1", "A-2"))
    ]
    markup = (
        table(("Key", "State", "Seen", ""), *rows) + f"<script>onclick = () => {column}1.innerText = 'Paid'</script>"
    )
    program = 'for row in rows():\n    if row["State"] == "Late":\n        click("Chase", row=row)'
    result = await page.exec(program, url=site.page("/", markup))
    assert site.posts() == sent and (result.status == "done") == (len(sent) == 2), result.reason


async def test_only_a_users_words_go_on_to_the_grounding_model(visit, site, model):
    page = await visit(button("Zap") + button("Hello"))
    model.script(lambda asked: {"ref": asked.ref('"Zap"')})
    assert (await page.exec('click("the lightning thing")', grounding_model=model.name)).status != "done"
    assert (await page.act("click Hello", grounding_model=model.name)).ok and model.requests == []
    assert (await page.act("click the lightning thing", grounding_model=model.name)).ok
    assert site.posts() == ["Hello", "Zap"] and len(model.requests) == 1


async def test_a_grounding_model_cannot_delete_a_record_that_was_not_named(visit, site, model):
    page = await visit(table(("Name", ""), ("Bobby", button("Delete")), ("Alice", button("Delete"))))
    model.script(lambda asked: {"ref": asked.ref("Bobby")})
    assert (await page.act('click "Delete for Bob"', grounding_model=model.name)).refusal
    assert site.posts() == [] and len(model.requests) == 1


async def test_what_comes_before_a_sections_heading_is_not_in_that_section(visit, site):
    button = """<button onclick="post('/{}')">Export</button>""".format
    page = await visit(f"""<div><div>{button("all")}<p>All orders</p></div>
        <div><p>Late orders</p><fieldset><legend>Results</legend><p>3 orders</p>{button("results")}</fieldset></div></div>
        <p>Imprint</p>""")
    assert (await page.exec('click("Export in Results")')).status == "done"
    assert [each.path for each in site.seen if each.method == "POST"] == ["/results"]


@pytest.mark.parametrize("selector", ["css=.box", "xpath=//div[@class='box']"])
async def test_a_selector_for_the_box_round_a_field_fills_that_field(visit, site, selector):
    page = await visit("""<form method=post action=/save><div class=box><div><textarea name=text></textarea></div></div>
        <input name=title aria-label=Title><button>Save</button></form>""")
    result = await page.exec(f'fill({selector!r}, "Hello")\nclick("Save")')
    assert site.posts("/save") == [{"text": "Hello", "title": ""}], result.reason
