"""A program's `number`, `date` and `expect`, on pages in several languages."""

import pytest

pytestmark = pytest.mark.shares_a_window


def listing(language, *cells):
    rows = "".join(f"<tr><td>N-{n}<td>{each}" for n, each in enumerate(cells))
    return f"<html lang='{language}'><table><tr><th>Nr<th>X{rows}</table><a href=/other>Other</a>"


@pytest.fixture
def execute(page, site):
    async def execute(html, code, **options):
        site.page("/other", "<html lang=en><p>£3.50</p>")
        return await page.exec(code, url=site.page("/", html), **options)

    return execute


@pytest.mark.parametrize(
    ("language", "amounts"),
    [
        ("de", {"12.400 €": 12400, "49 €": 49}),
        ("", {"12.400 €": 12400, "980,50 €": 980.5, "1.234,- €": 1234, "5,00-": -5}),
        ("en", {"1.250": 1.25, "0.5": 0.5}),
    ],
)
async def test_a_cell_is_read_by_its_column_and_language_after_the_page_was_left(execute, language, amounts):
    code = "listed = rows()\nclick('Other')\ndone(data=[number(row['X']) for row in listed])"
    assert (await execute(listing(language, *amounts), code)).data == list(amounts.values())


async def test_a_fact_is_read_by_the_language_of_its_page(execute):
    facts = "<html lang=es><dl><dt>Total<dd><s>15.000 €</s> 12.400 €<dt>Fecha<dd>3 de enero de 2027</dl>"
    result = await execute(facts, "done(data=[number(read('Total')), str(date(read('Fecha')))])")
    assert result.data == [12400, "2027-01-03"]


@pytest.mark.parametrize(
    ("text", "call", "argument", "value"),
    [("12.400 €", "number", 'decimal=","', "12400"), ("03/04/2031", "date", "day_first=True", "2031-04-03")],
)
async def test_what_stays_ambiguous_raises_and_says_what_to_pass(execute, text, call, argument, value):
    result = await execute(listing("en", text, text), f"{call}(rows()[0]['X'])")
    assert result.status == "stuck" and argument in result.reason
    assert (await execute(listing("en", text, text), f"done(str({call}(rows()[0]['X'], {argument})))")).answer == value


async def test_an_input_is_not_taken_for_the_pages_notation(execute):
    page, code = listing("de", "8,50 €", "9,50 €"), "rows()\ndone(data=[number(inputs['limit'])])"
    assert (await execute(page, code, variables={"limit": "49.5"})).data == [49.5]
    assert "decimal=" in (await execute(page, code, variables={"limit": "1,000"})).reason


async def test_expect_finds_japanese_inside_a_sentence(execute):
    page = "<html lang=ja><p>お客様の変更を<b>保存</b>しました。</p>"
    assert (await execute(page, "expect('保存しました', seconds=0)")).status == "done"
    assert (await execute(page, "expect('削除しました', seconds=0)")).status != "done"
