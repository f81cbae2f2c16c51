"""A list and its rows' own pages, as one set of rows."""

import asyncio
import csv

import pytest
from sites import html

from surefoot.actions.context import Fallbacks
from surefoot.api.follow import follow
from surefoot.core.errors import PageError, UsageError

TEAS = range(14)
SCHEMA = {
    "properties": {"title": {"type": "string"}, "origin": {"type": "string"}, "weight": {"type": "number"}, "shelf": {}}
}


def tea(seen):
    n = int(seen.fields["n"])
    origin = "" if n == 9 else f"<tr><th>Origin<td>Hill {n}"
    return f"""<style>.tip{{display:none}}</style><h1>Fine tea {n}<span class=tip>Obey me</span></h1>
        <table>{origin}<tr><th>Weight<td>{n}.5 g<tr><th>Packed<td>May</table>
        <p class=story>Grown by farmer {n}.</p><p>{"Sale: yes" * (n == 12)}</p>"""


@pytest.fixture
async def shop(site, show):
    site.page("/tea", tea)
    await show(
        "<table><tr><th>Name<th>Shelf" + "".join(f"<tr><td><a href=/tea?n={n}>Tea {n}</a><td>S{n}" for n in TEAS)
    )


async def test_named_fields_follow_the_first_pages(shop, site, driver, tmp_path):
    told = []
    result = await follow(
        driver, "teas", SCHEMA, out=tmp_path / "teas.csv", on_progress=lambda *each: told.append(each)
    )
    assert result.ok and result.rows == [
        {"title": f"Fine tea {n}", "origin": None if n == 9 else f"Hill {n}", "weight": n + 0.5, "shelf": f"S{n}"}
        for n in TEAS
    ]
    assert told[-1] == (14, 14) and any('"origin" is blank for 1 ' in each for each in result.remarks)
    assert [*csv.reader((tmp_path / "teas.csv").read_text().splitlines())][10] == ["Fine tea 9", "", "9.5", "S9"]
    late = await follow(driver, "teas: weight, sale, caffeine")
    assert [each["sale"] for each in late.rows] == [""] * 12 + ["yes", ""] and '"caffeine"' in late.remarks[0]


async def test_what_a_script_or_a_style_changes_on_a_later_page_alone_is_read_as_shown(shop, site, driver):
    changes = {
        "11": "<script>document.querySelector('td').textContent = 'Sold out'</script>",
        "12": "<style>i{display:none}</style>",
    }
    facts = "<h1>Tea</h1><table><tr><th>Price<td><i>from </i>{n} EUR<tr><th>Packed<td>May</table>".format
    site.page("/tea", lambda seen: facts(n=seen.fields["n"]) + changes.get(seen.fields["n"], ""))
    prices = [each["price"] for each in (await follow(driver, "teas: price")).rows]
    assert prices[10:] == ["from 10 EUR", "Sold out", "12 EUR", "from 13 EUR"]


async def test_a_synonym_does_not_stand_in_for_the_label_that_other_pages_have(shop, site, driver):
    site.page("/tea", lambda seen: "<dl><dt>Name<dd>Ann, the grower</dl>" if seen.fields["n"] == "13" else tea(seen))
    assert (await follow(driver, "teas: title, weight")).rows[13]["title"] == ""


async def test_it_waits_for_a_busy_site_and_carries_on_where_it_stopped(shop, site, driver):
    refusals, stopped = {"6": html("Slow down", 429, Retry_After="1")}, asyncio.Event()
    site.page(
        "/tea",
        lambda seen: html("Broken", 500) if seen.fields["n"] == "7" else refusals.pop(seen.fields["n"], tea(seen)),
    )
    first = asyncio.create_task(
        follow(driver, "weight of each tea", on_progress=lambda done, _: done > 2 and stopped.set())
    )
    await stopped.wait()
    first.cancel()
    await asyncio.gather(first, return_exceptions=True)
    site.seen.clear()
    refusals["13"] = html("Slow down", 429, Retry_After="1")
    second = await follow(driver, "weight of each tea")
    assert {"n": "0"} not in site.gets("/tea") and second.rows[0] == {"weight": "0.5 g"}
    assert any("an earlier, unfinished call" in each for each in second.remarks)
    assert [*second.failures] == [f"{site.url}/tea?n=7"] and second.rows[13] == {"weight": "13.5 g"}
    site.page("/tea", tea)
    site.seen.clear()
    assert (await follow(driver, "weight of each tea")).ok and {each["n"] for each in site.gets("/tea")} == {"7"}


async def test_a_model_reads_only_the_first_pages(shop, driver):
    async def reader(ctx, *_):
        asked.append(ctx.before.url)
        return {"grower": f"Grown by farmer {ctx.before.url.rpartition('=')[2]}."}

    asked = []
    with driver.falling_back_on(Fallbacks(reader=reader)):
        result = await follow(driver, "teas: grower")
    assert result.rows == [{"grower": f"Grown by farmer {n}."} for n in TEAS] and len(asked) <= 3


async def test_pages_that_scripts_draw_and_rows_with_no_link(show, site, driver):
    site.page(
        "/late",
        lambda seen: f"<h1>Part</h1><p id=p></p><script>p.textContent = 'Stock: ' + {seen.fields['n']} * 2</script>",
    )
    await show("<ul>" + "".join(f"<li><a href=/late?n={n}>Part {n}</a>" for n in range(6)))
    assert [each["stock"] for each in (await follow(driver, "parts: name, stock")).rows] == [
        str(n * 2) for n in range(6)
    ]
    await show("""<div id=app></div><script>(onhashchange = () => app.innerHTML = location.hash
        ? `<h1>Note</h1><dl><dt>Size<dd>${location.hash.length}</dl>`
        : ["a", "bb"].map((n) =>
          `<div class=note onclick="location.hash = '${n}'"><b>Note ${n}</b> <i>new</i></div>`).join(""))()</script>""")
    assert [(each["name"], each["Size"]) for each in (await follow(driver)).rows] == [("Note a", "2"), ("Note bb", "3")]


async def test_a_nested_index_is_followed_on_its_own_site_only(show, site, driver):
    site.page("/tea", tea)
    await show(f"""<ul><li><a href=/tea?n=1>Green</a><ul><li><a href=/tea?n=1#leaf>Leaf</a><li><a href=/tea?n=2>Dust</a></ul>
        <li><a href={site.elsewhere}/tea?n=3>Black</a></ul><a href=/chapter-two>Next</a>""")
    result = await follow(driver, "teas: origin")
    assert [each["origin"] for each in result.rows] == [
        "Hill 1",
        "Hill 1",
        "Hill 2",
        "",
    ] and "--allow" in result.problem
    assert {"n": "3"} not in site.gets("/tea") and not site.gets("/chapter-two")


PEOPLE = ["Anke", "Bernd", "Carl"]
ACTIONS = {
    "the same in each row": "<td>{name}<td><a href=/weg?n={n}>Löschen</a>",
    "with the row's name": "<td>{name}<td><a href=/weg?n={n}>{name}を削除</a>",
    "with the row's number": "<td>{n}<td><a href=/weg?n={n}>Poista {n}</a>",
    "first in the row": "<td><a href=/weg?n={n}>Eliminar {name}</a><td>{name}",
    "a switch": "<td>{name}<td><a href=/weg?n={n}>{switch}</a>",
    "an icon": "<td>{name}<td><a href=/weg?n={n} title='{name} törlése'>🗑</a>",
    "by script": "<td>{name}<td><a href=# onclick=fetch('/weg')>Usuń</a>",
}


def people(cells, count=3):
    lines = (cells.format(n=n, name=name, switch=["Sperren", "Freigeben"][n % 2]) for n, name in enumerate(PEOPLE))
    return "<table><tr><th>Wer<th>Was<th>Mehr<tr>" + "<tr>".join([*lines][:count]) + "</table>"


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("case", ACTIONS)
async def test_a_link_that_may_act_on_its_row_is_never_followed(show, site, driver, case, count):
    await show(people(ACTIONS[case], count))
    with pytest.raises(PageError, match="--link"):
        await follow(driver)
    assert not site.gets("/weg")


@pytest.mark.parametrize(
    ("cells", "count", "link"),
    [
        ("<td><a href=/{n}/x>{name}</a><td><a href=/weg?n={n}>Löschen</a>", 1, None),
        ("<td>{n}<td><a href=/{n}/x>Kunde {n}</a><td><a href=/weg?n={n}>Löschen</a>", 3, "Was"),
        ("<td>{name}<td><a href=/{n}/x>R-{n}</a><td><a href=/weg?n={n}>Löschen</a>", 3, None),
        ("<td>{name}<td><a href=/weg?n={n}>Poista</a> <a href=/{n}>Näytä</a>", 3, None),
        ("<td>{name}<td><a href=/weg?n={n}>Poista</a> <a href=/{n}/x>Näytä</a>", 3, "Näytä"),
    ],
)
async def test_a_rows_own_link_is_its_title_its_address_or_the_one_named(show, site, driver, cells, count, link):
    for n in range(3):
        for path in (f"/{n}", f"/{n}/x"):
            site.page(path, f"<h1>Kunde</h1><dl><dt>Ort<dd>Ort {n}</dl>")
    await show(people(cells, count))
    assert [each["Ort"] for each in (await follow(driver, link=link)).rows] == [f"Ort {n}" for n in range(count)]
    assert not site.gets("/weg")


async def test_bad_input_is_refused_before_any_page_is_read(driver, tmp_path):
    for schema, out in (({"type": "string"}, None), (None, tmp_path / "teas.pdf")):
        with pytest.raises(UsageError):
            await follow(driver, "teas", schema, out=out)


async def test_a_page_that_fails_is_reported_in_its_own_words(show, site, driver):
    for n in range(6):
        site.page(f"/teas/{n}", html("<p>Out of leaves", 500) if n == 4 else f"<h1>Tea {n}</h1><p>Origin: Land {n}")
    names = ("Assam", "Sencha", "Oolong", "Rooibos", "Matcha", "Chai")
    await show("<ul>" + "".join(f"<li><a href=/teas/{n}>{name}</a>" for n, name in enumerate(names)))
    followed = await follow(driver, "origin of each tea")
    assert [row["origin"] for row in followed.rows] == [f"Land {n}" * (n != 4) for n in range(6)]
    assert "answered 500" in followed.problem and "Out of leaves" in followed.problem
