"""A record is known by its stable cells, on pages of several makes and languages."""

import pytest

from surefoot.perception.context import described
from surefoot.perception.records import key_of


def table(head, *rows):
    cells = "".join("<tr>" + "".join(f"<td>{each}" for each in row) for row in rows)
    return f"<table><thead><tr>{head}<tbody>{cells}</table>"


def tools(n, *names):
    return [f"<a href='/{name}?id={n}'>{name}</a>" for name in names]


def card(*parts, tag="div"):
    return f"<{tag} class=card>{''.join(parts)}<button>Go</button></{tag}>"


DATABASE = "<th colspan=3>←T→<th>id<th>name<th>bestand"
GO = "<button>Go</button>"
KEYS = {
    "tools before the data": (
        table(
            DATABASE, *([*tools(n, "Go", "Kopieren", "Löschen"), n, name, 5] for n, name in enumerate(("Tee", "Öl")))
        ),
        ("0", "Tee"),
    ),
    "cells that open for editing, and tools that a script works": (
        f"<table><thead><tr>{DATABASE}<tbody>"
        + "".join(
            "<tr><td><a href=/index>Go</a><td><a href=/index>Kopieren</a><td><a href=/index>Löschen</a>"
            + "".join(f"<td ondblclick=edit(this) style=cursor:pointer>{each}" for each in (n, name, "voll"))
            for n, name in enumerate(("Tee", "Öl", "Reis"), 1)
        ),
        ("1", "Tee"),
    ),
    "tools in the only row": (table(DATABASE, [*tools(7, "Go", "Kopieren", "Löschen"), 7, "Tee", 5]), ("7", "Tee")),
    "only numbers": (
        table(DATABASE, *([*tools(n, "Go", "Kopieren", "Löschen"), n, 3, 5] for n in (7, 8, 9))),
        ("7",),
    ),
    "tools in one cell of the only row": (
        table("<th>Actions<th>Nom", [" | ".join(tools(1, "Go", "Supprimer")), "Léa"]),
        ("Léa",),
    ),
    "a status that no other row has today": (
        table("<th>Nombre<th>Estado<th>", ["Ana", "Vencida", GO], ["Luz", "Pagada", GO], ["Eva", "Pagada", GO]),
        ("Ana",),
    ),
    "a code says it all": (
        table(
            "<th>Nr.<th>Kunde<th>Geändert<th>",
            ["RE-101", "Erle", "01.03.2026", GO],
            ["RE-102", "Birke", "02.03.2026", GO],
        ),
        ("RE-101",),
    ),
    "ages and amounts": (
        table("<th>名前<th>更新<th>金額<th>", ["佐藤", "3分前", "1,200円", GO], ["鈴木", "5分前", "800円", GO]),
        ("佐藤",),
    ),
    "namesakes": (
        table("<th>Imię<th>Miasto<th>", ["Jan", "Łódź", GO], ["Jan", "Kraków", GO], ["Ola", "Łódź", GO]),
        ("Jan", "Łódź"),
    ),
    "an owner's link": (
        table("<th>Owner<th>Day<th>", *(["<a href=/ann>Ann</a>", f"2026-03-0{n}", GO] for n in (1, 2))),
        ("Ann", "2026-03-01"),
    ),
    "prose on cards": (
        card("<h3>Basis</h3><p>Alles wat je nodig hebt.</p>") + card("<h3>Plus</h3><p>Voor grote teams en meer.</p>"),
        ("Basis",),
    ),
    "prose that alone tells cards apart": (
        card("<b>Ann</b><p>I like this one.</p>") + card("<b>Ann</b><p>Now I do not.</p>"),
        ("Ann", "I like this one."),
    ),
    "a subsection": (card("<h2>Rui Paz</h2><h3>Notas</h3><p>Sem notas</p>", tag="article"), ("Rui Paz",)),
    "cards that differ only in an inner list": (
        card("<h3>Ordre</h3><ul><li>Kari</ul>") + card("<h3>Ordre</h3><ul><li>Nils</ul>"),
        ("Ordre", "Kari"),
    ),
    "a badge before the title": (card("<p>Ny</p><h2>Rui Paz</h2>", tag="article"), ("Ny", "Rui Paz")),
    "navigation": ("<nav><ul><li><a href=/a>Go</a> <b>Nuovo</b><li><a href=/b>Ordini</a> <b>Beta</b></ul></nav>", ()),
    "a list with tools in the navigation": (
        f"<nav><ul><li><a href=/a>Trip</a> {GO}<li><a href=/b>Tax</a> {GO}</ul></nav>",
        ("Trip",),
    ),
    "a form laid out as a table": (
        """<form><table><tr><td><label for=a>Go</label><td><input id=a> <i>Pflichtfeld</i>
        <tr><td><label for=b>Ort</label><td><input id=b> <i>freiwillig</i></table></form>""",
        (),
    ),
    "the parts of a dialog": (
        f"<dialog open><div><h2>Sicher?</h2><p>Wirklich</p></div><div><p>Letzte Chance</p>{GO}</div></dialog>",
        (),
    ),
    "a dialog inside a row": (f"<ul><li>Ann <dialog open><p>Sure?</p>{GO}</dialog><li>Bob</ul>", ()),
    "a list in a dialog": (f"<dialog open>{card('<p>Ann</p>')}{card('<p>Bob</p>')}</dialog>", ("Ann",)),
}


@pytest.mark.shares_a_window
@pytest.mark.parametrize("name", KEYS)
async def test_a_step_names_its_record_by_the_key(show, name):
    markup, key = KEYS[name]
    control = next(each for each in (await show(markup)).controls if each.name == "Go")
    assert key_of(control) == key
    if not control.closest("navigation"):
        assert described(control).partition(" in row ")[2].strip('"') == " | ".join(key)


async def test_a_row_that_is_found_is_named_by_its_key(show, driver):
    await show(KEYS["tools before the data"][0])
    assert (await driver.do("find_record", record="Öl")).summary == 'found row "1 | Öl"'


SHIFTS = {
    "rows told by a number": ([["Auftrag", 1001, "offen"], ["Auftrag", 1002, "zu"]], [["Auftrag", 1002, "offen"]]),
    "the only row": ([["Auftrag", 7, "offen"]], [["Auftrag", 8, "offen"]]),
    "swapped cells": ([["Ann", "Bob", "x"], ["Cy", "Di", "x"]], [["Bob", "Ann", "x"], ["Cy", "Di", "x"]]),
    "the name in another column": (
        [["Ann", "Eve", "x"], ["Bob", "Eve", "x"], ["Cy", "Eve", "x"]],
        [["Bob", "Ann", "x"], ["Cy", "Eve", "x"]],
    ),
    "another remark by one person": (
        [["Ann", "I like this one.", "x"], ["Bob", "So do we all.", "x"]],
        [["Ann", "Now I do not.", "x"], ["Bob", "So do we all.", "x"]],
    ),
    "rows that read the same": ([["Tee", "a", "x"], ["Tee", "a", "x"]], [["Tee", "a", "x"]]),
}
REUSING = """<table><thead><tr><th colspan=2><th>A<th>B<th>C<tbody id=list></table><script>
const draw = (rows, first) => {
  while (list.rows.length > rows.length) list.lastChild.remove();
  while (list.rows.length < rows.length) list.insertRow().innerHTML = "<td><a>Kopieren</a><td><a>Löschen</a><td>.<td>.<td>.";
  rows.forEach((cells, n) => {
    cells.forEach((text, at) => (list.rows[n].cells[at + 2].firstChild.data = text));
    list.rows[n].querySelectorAll("a").forEach((each) => (each.href = `/act?id=${first + n}`));
  });
};</script>"""


@pytest.mark.parametrize("name", SHIFTS)
async def test_a_ref_does_not_move_to_the_row_that_takes_its_place(show, driver, site, name):
    before, after = SHIFTS[name]
    page = await show(f"{REUSING}<script>draw({before}, 1)</script>")
    await driver.window.tab.evaluate(f"draw({after}, 2)")
    assert (await driver.do("click", target=page.controls[1].ref)).refusal == "stale"
    assert not site.gets("/act")


DRAWN_BY_SCRIPT = """<script>
for (const row of document.querySelectorAll("tbody tr")) {
  const who = row.cells[0].textContent, cell = row.cells[WHERE], was = cell.innerHTML;
  const tools = `<span><a href=# onclick="post('/act', {who: '${who}'})">Archiver</a> <a href=#>Copier</a></span>`;
  row.onmouseenter = () => (cell.innerHTML = (WHERE ? "" : was + " ") + tools);
  row.onmouseleave = () => (cell.innerHTML = was);
}</script>"""


@pytest.mark.parametrize("where", ["0", "2"], ids=["after the name", "in place of a cell"])
@pytest.mark.parametrize("row", ["row", '{"Nom": row["Nom"], "Reçu": row["Reçu"]}'], ids=["as read", "by cells"])
async def test_a_row_is_the_same_while_its_hover_tools_show(page, site, where, row):
    people = table(
        "<th>Nom<th>Ville<th>Reçu", ["Léa", "Lyon", "hier"], ["Zoé", "Nice", "lundi"], ["Max", "Lyon", "hier"]
    )
    url = site.page("/", people + DRAWN_BY_SCRIPT.replace("WHERE", where))
    result = await page.exec(f'for row in rows()[:2]:\n    click("Archiver", row={row})', url=url)
    assert (result.status, site.posts()) == ("done", [{"who": "Léa"}, {"who": "Zoé"}]), result.reason


async def test_a_ref_given_under_the_pointer_outlives_the_hover_tools(show, driver):
    people = table("<th>Nom<th>Ville<th>Reçu", ["Léa", "Lyon", "hier"], ["Zoé", "Nice", "lundi"])
    await show(f"<h1>Courrier</h1>{people}{DRAWN_BY_SCRIPT.replace('WHERE', '0')}")
    await driver.do("hover", target="Lyon")
    town = next(each for each in (await driver.look()).elements if each.name == "Lyon")
    ref = driver.snapshotter.refs.of(town)
    await driver.do("hover", target="Courrier")
    assert driver.snapshotter.refs.resolve(ref, await driver.look()).name == "Lyon"


async def test_a_plain_link_among_links_with_badges_can_be_named_in_an_error(page, site):
    counted = "".join(f"<a href=/{name}><span>{name}</span><b>4</b></a>" for name in ("Billets", "Jalons", "Lots"))
    url = site.page("/", f"<style>a{{display:flex;gap:9px}}</style><div>{counted}<a href=/marques>Marques</a></div>")
    result = await page.exec('click("Modifier", row="Marques")', url=url)
    assert result.status == "stuck"
    assert 'row "Marques" has no "Modifier"' in result.reason
