"""Compiling goals, with the manual's page as the source of examples."""

import re
from pathlib import Path

import pytest

from surefoot.planners.steps import compiler
from surefoot.planners.steps.compiler import NotPlainSteps, compile_steps
from surefoot.planners.steps.grammar import FORMS

MANUAL = (Path(__file__).parents[3] / "docs" / "steps.md").read_text("utf-8")
EXAMPLES = [each for cell in re.findall(r"^\| (`.*?) \|", MANUAL, re.M) for each in re.findall(r"`(.+?)`", cell)]
SAVE = 'submit_form(only_to_save=True, confirm="implied")'
PROGRAMS = {
    "log in as ada with {PW}": 'log_in("ada", secret("PW"))',
    "(user ada, password {PW})": 'log_in("ada", secret("PW"))',
    "sign in with username ada and password {PW}": 'log_in("ada", secret("PW"))',
    "choose Guinea from the list": 'choose_option("Guinea")',
    "open Orders": 'click("Orders")',
    "open ticket 12": 'click("ticket 12")',
    "open the second result": 'click("second result")',
    "Products > Lamps": 'click("Products"); click("Lamps")',
    "go to example.com/help": 'navigate("example.com/help")',
    "click Pay": 'click("Pay")',
    "press Pay": 'click("Pay")',
    "double-click Title": 'click("Title", double=True)',
    "right-click Title": 'click("Title", button="right")',
    "click Delete in the row SO-1098": 'click("Delete", row="SO-1098")',
    "click Delete in Bob's row": 'click("Delete", row="Bob")',
    "click Edit in the Oak row": 'click("Edit", row="Oak")',
    "click Edit next to Oak": 'click("Edit", row="Oak")',
    "set Colour to Sage and Quantity to 2": 'fill("Colour", "Sage"); fill("Quantity", "2")',
    "change City to Leeds": 'fill("City", "Leeds")',
    "clear Notes": 'fill("Notes", "")',
    "turn offers off": 'check("offers", on=False)',
    "turn offers on": 'check("offers")',
    "turn on Gift wrap": 'check("Gift wrap")',
    "turn off Gift wrap": 'check("Gift wrap", on=False)',
    "type Ada into First name and Lee into Surname": 'fill("First name", "Ada"); fill("Surname", "Lee")',
    "fill in City with Leeds and Postcode with LS1": 'fill("City", "Leeds"); fill("Postcode", "LS1")',
    "enter 2 as Adults": 'fill("Adults", "2")',
    "city: Leeds": 'fill("city", "Leeds")',
    "tick Gift wrap": 'check("Gift wrap")',
    "untick Gift wrap": 'check("Gift wrap", on=False)',
    "choose Guinea": 'choose_option("Guinea")',
    "choose Guinea in Country": 'select("Country", "Guinea")',
    "pick 14 May 2031 from the calendar": 'pick_date("14 May 2031")',
    'type "Night drive"': 'type_text("Night drive")',
    "sort by price": 'sort_by("price")',
    "sort by price, highest first": 'sort_by("price", descending=True)',
    "go to page 3": "go_to_page(3)",
    "double-click the Price cell for Hinge and type 8.25": 'fill("Price", "8.25", row="Hinge")',
    "double-click the Price cell for Hinge": 'click("Price", double=True, row="Hinge")',
    "save": "submit_form()",
    "submit the form": "submit_form()",
    "confirm": "confirm()",
    "accept the dialog": "confirm()",
    "dismiss": "confirm(accept=False)",
    "press Enter": 'press("Enter")',
    "press Control+A in Notes": 'press("Control+A", target="Notes")',
    "press the Delete key": 'press("Delete")',
    'search for "kettle"': 'search_site("kettle")',
    "attach cv.pdf as the résumé": 'upload("résumé", "cv.pdf")',
    "attach cv.pdf": 'upload("file", "cv.pdf")',
    "download the March statement": 'download("March statement")',
    "drag Invoice into Done": 'drag("Invoice", "Done")',
    "hold the purge button": 'hold("purge button")',
    "hold Record for 3 seconds": 'hold("Record", seconds=3)',
    "hover over Help": 'hover("Help")',
    "scroll down": 'scroll("down")',
    "scroll to the bottom": 'scroll("down", to_end=True)',
    "scroll to the top": 'scroll("up", to_end=True)',
    "scroll to EX-1263": 'scroll(target="EX-1263")',
    "switch to the second tab": 'tab("switch", "2")',
    "switch to tab 1": 'tab("switch", "1")',
    "close the tab": 'tab("close")',
    "go back": "back()",
    "reload": "reload()",
    "decline cookies": "clear_way()",
    "close the pop-up": "clear_way()",
    'wait until it says "Ready"': 'wait("text_contains=Ready", seconds=3600)',
    'wait until "Building" is gone': 'wait("text_contains=Building", gone=True, seconds=3600)',
    'make sure the page says "Saved"': 'assert_("text_contains=Saved")',
    "list the names and prices": 'done(data=extract("", columns=["names", "prices"], all_pages=True))',
    "list the name, price and stock of the products": (
        'done(data=extract("products", columns=["name", "price", "stock"], all_pages=True))'
    ),
    "list the invoices": 'done(data=extract("", columns=["invoices"], all_pages=True))',
    "list the rows": 'done(data=extract("", columns=["rows"], all_pages=True))',
    "what is the collection code?": 'done(read_fact("collection code"))',
    "what is Price in the row Hinge?": 'done(read_fact("Price", row="Hinge"))',
    "set Price to 5, but don't save": 'fill("Price", "5")',
}


def program(goal, **options):
    return "; ".join(each.call for each in compile_steps(goal, {"Who": "x"}, ["PW"], **options).steps)


@pytest.mark.parametrize("example", EXAMPLES)
def test_each_example_of_the_manual_compiles_to_its_calls(example):
    assert program(example, implies=False) == PROGRAMS[example]


def test_the_manual_shows_every_form():
    shown = {form for each in EXAMPLES for form, _ in compiler._Parser(each, {}, (), None)._matches()}
    assert [each.written for each in FORMS if each not in shown] == []


@pytest.mark.parametrize(
    ("goal", "calls"),
    [
        ("set Price to 5", f'fill("Price", "5"); {SAVE}'),
        ("set Price to 5, tick Sale, reload", f'fill("Price", "5"); check("Sale"); {SAVE}; reload()'),
        ("set Price to 5 and click Next", 'fill("Price", "5"); click("Next", confirm="implied")'),
        ("set Price to 5, don't save", 'fill("Price", "5")'),
        ("type 5 into Price", 'fill("Price", "5")'),
        ("click Delete, click Yes", 'click("Delete"); click("Yes", confirm="implied")'),
        ("click Delete and dismiss", 'click("Delete"); confirm(accept=False)'),
        ("click Delete and confirm, open Home", 'click("Delete", confirm=True); click("Home")'),
        ("type 5 into Limit and confirm", 'fill("Limit", "5"); submit_form(confirm="implied")'),
        ("Open Orders. Log in as ada with {PW}.", 'log_in("ada", secret("PW")); click("Orders")'),
        ("open Staging, log in as ada with {PW}", 'click("Staging"); log_in("ada", secret("PW"))'),
        ("1. open A\r\n2. open B", 'click("A"); click("B")'),
        ("go to shop.example/a, then open A", 'click("A")'),
        ('type "{Who} {{Who}} {other}" into Note', 'fill("Note", inputs["Who"] + " {Who} {other}")'),
        ('type «a "b", and c» into “Terms and notes”', 'fill("Terms and notes", "a \\"b\\", and c")'),
        ("city: القاهرة. Name: 山田 花子", 'fill("city", "القاهرة"); fill("Name", "山田 花子")'),
    ],
)
def test_steps_are_put_together_as_the_manual_says(goal, calls):
    assert program(goal, start="https://shop.example/a") == calls


@pytest.mark.parametrize(
    ("goal", "quoted"),
    [
        ("Remove the discount from Bob Ray", "Remove the discount from Bob Ray"),
        ("Refund the order", "Refund the order"),
        ("Set the notes to blank and save", "Set the notes to blank"),
        ("set Due to tomorrow", "set Due to tomorrow"),
        ("type my address into Address", "type my address into Address"),
        ("click Pay. Do not pay it twice.", "Do not pay it twice"),
        ("click Pay twice", "click Pay twice"),
        ("click Delete once it has shipped", "click Delete once it has shipped"),
        ("click Delete (only if unpaid)", "(only if unpaid)"),
        ("drag Ann to the top", "drag Ann to the top"),
        ("click Delete?", "click Delete?"),
        ("tick all unpaid invoices", "tick all unpaid invoices"),
        ("open a ticket for Bob", "open a ticket for Bob"),
        ("search for the cheapest flight", "search for the cheapest flight"),
        ("type Salt and Pepper into Name", "Pepper into Name"),
        ("set Status to Closed and reply to Bob", "reply to Bob"),
        ("set Address to 12 Fern Lane, London", "London"),
        ("what is the total? Then click Pay", "what is the total?"),
        ("how many orders are late?", "how many orders are late?"),
        ("click A, " * 501, "click A"),
    ],
)
def test_anything_else_is_refused_whole_and_the_part_is_quoted(goal, quoted):
    with pytest.raises(NotPlainSteps, match=re.escape(f'"{quoted}')):
        compile_steps(goal)
