"""Questions as whole goals: finding the page that has the answer, and never writing on the way."""

import pytest
from pydantic import BaseModel

BOOKS = [(f"B-{n}", f"Book {chr(65 + n)}{chr(97 + n)}", "Lent" if n % 3 else "Lost", 10 + n) for n in range(12)]


def books(seen):
    """Five to a page, with a search box and a filter by shelf, which is not a column."""
    query, at = seen.fields, int(seen.fields.get("p", 0))
    rows = [each for each in BOOKS if query.get("q", "").lower() in " ".join(each[:2]).lower()]
    rows = rows[:7] if query.get("shelf") else rows
    body = "".join(
        f"<tr><td><a href=/book?id={code}>{code}</a><td>{title}<td>{status}<td>£{price}.00"
        for code, title, status, price in rows[at : at + 5]
    )
    more = f"<a href='?p={at + 5}&shelf={query.get('shelf', '')}'>Next</a>" * (at + 5 < len(rows))
    return f"""<h1>Books</h1><form><input type=search name=q aria-label=Search></form>
        <p>Shelf <a href="?shelf=">All</a> <a href="?shelf=1">Poetry</a></p>
        <table><tr><th>Code<th>Title<th>Status<th>Price{body}</table>{more}"""


@pytest.fixture
def ask(page, site):
    site.page("/books", books)
    site.page(
        "/book",
        lambda seen: (
            f"<h1>{seen.fields['id']}</h1><dl><dt>Publisher<dd>House {chr(65 + int(seen.fields['id'][2:]))}</dl>"
        ),
    )
    site.page("/", "<h1>Library</h1><nav><a href=/books>Books</a> <a href=/members/1/delete>Members</a></nav>")

    async def ask(question, start="/", **options):
        return await page.run(question, url=site.url + start, crew=["builtin"], **options)

    return ask


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is the status of book B-9?", "Lost"),
        ("Who is the publisher of book B-11?", "House L"),
        ("How many books are lost?", "4"),
        ("How many poetry books are lost?", "3"),
        ("What is the title of the most expensive book?", "Book Ll"),
    ],
)
async def test_it_finds_the_list_and_the_record(ask, question, answer):
    result = await ask(question)
    assert (result.status, result.answer) == ("done", answer), result.reason
    assert result.steps[-1].action == "answer"


async def test_rows_from_every_page_fit_the_schema(ask):
    class Book(BaseModel):
        code: str
        price: float

    result = await ask("List the books that cost more than £19", schema=list[Book])
    assert result.data == [Book(code="B-10", price=20), Book(code="B-11", price=21)]


async def test_with_no_sure_answer_it_is_stuck_and_back_where_it_began(ask, site):
    result = await ask("How many books are overdue?")
    assert (result.status, result.answer, result.url) == ("stuck", None, site.url + "/")
    assert site.gets("/members/1/delete") == []


async def test_a_count_of_a_list_that_breaks_off_is_no_answer(ask, site):
    site.page(
        "/short", "<h1>Books</h1><table><tr><th>Code<th>Title<tr><td>B-1<td>Emma</table><p>Showing 1 to 1 of 9</p>"
    )
    result = await ask("List the titles of all books", "/short")
    assert result.status == "stuck" and "9 rows" in result.reason


async def test_it_opens_folded_parts_and_sends_no_write(ask, site):
    site.page(
        "/help",
        """<h1>Help</h1><button aria-expanded=false onclick="post('/renew', {all: 1})">Fines and fees</button>
        <details><summary>Loans</summary><p>The fine for a lost card is £2.</p></details>""",
    )
    result = await ask("What is the fine for a lost card?", "/help")
    assert result.answer == "The fine for a lost card is £2." and site.posts() == []


async def test_the_answering_step_reads_again(ask, page, site):
    site.page("/meter", "<p>Reading: 41</p><p>Serial: M-7</p>")
    step = (await ask("What is the serial?", "/meter")).steps[-1]
    await page.do("navigate", url=site.page("/meter", "<p>Serial: M-8</p>"))
    assert (await page.do(step.action, **step.params)).value == "M-8"
