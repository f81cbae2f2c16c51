"""No page makes seeing or reading raise. Each seed always gives the same pages."""

import random
from contextlib import suppress

import pytest

from surefoot.extraction.choose import lists_of
from surefoot.extraction.column_notes import column_notes
from surefoot.extraction.facts import record_in
from surefoot.extraction.state import all_with_state
from surefoot.extraction.text import visible_text
from surefoot.perception.context import described
from surefoot.perception.view import change, view
from surefoot.programs.readings import CellParser
from surefoot.programs.sandbox import Fault

pytestmark = pytest.mark.shares_a_window

PAGES_FOR_A_SEED = 12
WORDS = [
    *(
        "",
        " ",
        "&nbsp;",
        "…",
        "|",
        "▲",
        "\uf00c",
        "*",
        ":",
        "#",
        "-",
        "²",
        "①",
        "٣",
        "0",
        "7",
        "Total",
        "Name",
        "Group",
    ),
    *("12.400 €", "£1,250.50", "(3)", "1.2.3", "2026/12/28", "31.02.26", "3 mai 0000", "0/0/00", "9" * 40, "1 of 3"),
    *("Status: open", "Preis:", "Größe", "保存しました", "مرحبا", "a@b.example", "No results", "Edit", "lang " * 70),
]
LEAVES = [
    *("{}", "{}", "<p>{}</p>", "<b>{}</b>", "<s>{}</s>", "<h2>{}</h2>", "<h3><a href=/x>{}</a></h3>", "<sup>{}</sup>"),
    *("<a href=/y>{}</a>", "<button>{}</button>", "<span class=item>{}</span>", "<span title='{0} more'>{0}…</span>"),
    *("<input value='{}'>", "<label><input type=checkbox>{}</label>", "<select><option>{}</select>", "<br>"),
    *("<img alt='{}' width=20 height=20>", "<i class=material-icons>edit</i>", "<a class=tool href=/z>{}</a>"),
]
HOLDERS = ["div", "div", "section", "article", "ul", "li", "dl", "dt", "dd", "form", "nav", "details open", "a href=/c"]
ATTRIBUTES = [
    *("", "", "", "class=card", "class=card", "class=row", "class=head", "style='display:flex'", "hidden", "lang=x_"),
    *("style='display:contents'", "style='position:absolute'", "style='height:20px;overflow:auto'", "onclick=''"),
    *(f"role={each}" for each in ("grid", "row", "cell", "columnheader", "list", "listitem", "dialog", "heading")),
]
SPANS = ["", "", "", "", "", "colspan=2", "rowspan=2", "colspan=0", "colspan=²", "colspan=999", "hidden"]
STYLE = "<style>.tool {visibility: hidden} :is(tr, .card):hover .tool {visibility: visible}</style>"


def markup(dice, depth):
    kind = dice.choice(["leaf", "holder", "cards", "cards", "table"]) if depth else "leaf"
    if kind == "leaf":
        return "".join(dice.choice(LEAVES).format(dice.choice(WORDS)) for _ in range(dice.randint(0, 3)))
    if kind == "table":
        return table(dice, depth)
    inner = (
        cards(dice, depth) if kind == "cards" else "".join(markup(dice, depth - 1) for _ in range(dice.randint(0, 3)))
    )
    return wrapped(dice.choice(HOLDERS), dice.choice(ATTRIBUTES), inner)


def wrapped(tag, attribute, inner):
    return f"<{tag} {attribute}>{inner}</{tag.split()[0]}>"


def cards(dice, depth):
    """Cards that are built alike, with other things in and among them."""
    tag, attribute = dice.choice([("div", "class=card"), (dice.choice(HOLDERS), dice.choice(ATTRIBUTES))])
    leaves = dice.choices(LEAVES, k=dice.randint(1, 3))

    def odd_one():
        return markup(dice, depth - 1) if dice.random() < 0.3 else ""

    def card():
        return wrapped(tag, attribute, "".join(each.format(dice.choice(WORDS)) for each in leaves) + odd_one())

    return "".join(card() + odd_one() for _ in range(dice.randint(1, 4)))


def table(dice, depth):
    width = dice.randint(1, 4)

    def row(tag):
        depths = dice.choices([0, depth - 1], [9, 1], k=width + dice.choice([0, 0, 0, 1, -1]))
        return "<tr>" + "".join(wrapped(tag, dice.choice(SPANS), markup(dice, each)) for each in depths)

    tags = ["th"] * dice.randint(0, 2) + ["td"] * dice.randint(0, 4)
    return wrapped("table", dice.choice(ATTRIBUTES), "".join(map(row, tags)))


@pytest.mark.parametrize("seed", range(4))
async def test_no_generated_page_makes_seeing_or_reading_raise(show, driver, seed):
    dice, before, rows_read = random.Random(seed), None, 0
    for _ in range(PAGES_FOR_A_SEED):
        html = f"<html lang={dice.choice(['de', 'ja', 'en-US', '-'])}>{STYLE}" + "".join(
            markup(dice, 3) for _ in range(3)
        )
        print(html)
        page = await show(html)
        for budget in (None, 200):
            view(page, budget, notes=column_notes(page.root))
        change(before or page, page)
        before = page
        record_in(page.root)
        visible_text(page.root)
        assert all(map(described, page.controls))
        readings = CellParser(driver.snapshotter)
        for each in lists_of(page.root):
            rows_read += len(all_with_state(each.rows))
            assert all(row.cells.keys() == set(each.columns) for row in each.rows)
            for text in {text for row in each.rows for text in row.cells.values()}:
                for read in (readings.number, readings.date):
                    with suppress(Fault):
                        read(text)
        for action, params in (("rows", {"all_pages": False}), ("extract", {}), ("read", {"target": "Status"})):
            await driver.do(action, **params)
    assert rows_read > PAGES_FOR_A_SEED
