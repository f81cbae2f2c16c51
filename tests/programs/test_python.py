"""A program gives the result that Python would, or is refused before any step."""

import inspect
import json
import re
import textwrap

import idioms
import pytest

import surefoot
from surefoot.actions.registry import registry

pytestmark = pytest.mark.shares_a_window

BUTTONS = "".join(f"<button onclick=\"said.append('{each} ')\">{each}</button>" for each in ("Email", "Fax", "Post"))
LINES = "".join(f"<tr><td><a href=/{row['Name']}>{'<td>'.join(row.values())}" for row in idioms.PEOPLE)
PEOPLE = f"<table><tr><th>Name<th>City<th>Due{LINES}</table>{BUTTONS}<p id=said>"
IDIOMS = [each for name, each in inspect.getmembers(idioms, inspect.isfunction) if name != "rows"]


@pytest.fixture
async def people(visit):
    return await visit(PEOPLE)


@pytest.mark.parametrize("idiom", IDIOMS)
async def test_an_idiom_gives_what_cpython_gives(people, idiom):
    idioms.clicked.clear()
    expected = json.loads(json.dumps([idiom()]))
    body = textwrap.dedent(inspect.getsource(idiom).partition("\n")[2])
    result = await people.exec(re.sub(r"^return (.*)", r"done(data=[\1])", body, flags=re.M | re.S))
    assert result.data == expected, result.reason
    assert [each.target.name for each in result.steps if each.action == "click"] == idioms.clicked


@pytest.mark.parametrize(
    ("code", "way_round"),
    [
        ("def names():\n    yield 1", "return a list"),
        ("class Missing(Exception): pass", "built-in exception"),
        ("from typing import NamedTuple\nclass Pair(NamedTuple): pass", "a dataclass"),
        ("class Box:\n    def __bool__(self): return False", "plain method"),
        ("class Box:\n    @property\n    def size(self): return 1", "plain method"),
        ("x = 1\ndel x", "set this to None"),
        ("import sys\nsys.exit(0)", "done() or fail"),
        ("map(click, ['Fax'])", "for loop"),
        ("exit()", "done() or fail"),
        ("input('Which?')", "ask(question)"),
        ("eval('1')", "json.loads"),
        ("from collections import OrderedDict", "use a dict"),
        ("import urllib.parse", "use plain Python, or re, json"),
        ("def late():\n    import string", "use plain Python"),
        ("import statistics\nstatistics.harmonic_mean([1])", "write it in plain Python"),
        ("date('3 May 2031').isocalendar()", "strftime"),
        ("date.today()", "from datetime import date"),
        ("json.dumps(1)", "add import json"),
        ("'a'.translate({})", "replace"),
        ("import re\nre.sub('a', lambda found: 'b', 'a')", "finditer"),
        ("if any((hit := n) for n in [1]): print(hit)", "next(...)"),
        ("import itertools\nitertools.pairwise(click(each) for each in ['Fax'])", "for loop"),
        ("import itertools\nlist(itertools.filterfalse(lambda n: number(n), '1'))", "for loop"),
        ("x = " + "1 + " * 900 + "1", "split"),
    ],
    ids=lambda each: each[:30],
)
async def test_what_cannot_work_is_refused_before_any_step(people, code, way_round):
    try:
        result = await people.exec(f"click('Email')\n{code}")
        assert result.status == "stuck" and not result.steps
        said = result.reason
    except surefoot.UsageError as error:
        said = str(error)
    assert way_round in said


async def test_a_variable_does_not_hide_a_function(people):
    await people.exec("rows = rows()\nnumber = number('4')\nsum = 0\nfrom datetime import date\nimport itertools")
    code = """
def count():
    rows = rows()
    return len(rows)
first = list(itertools.islice((number(each) for each in '12'), 1))
done(data=[len(rows), count(), number, number('5'), sum([1, 2]), date('3 May 2031') == date(2031, 5, 3), first])
"""
    result = await people.exec(code)
    assert result.data == [3, 3, 4, 5, 3, True, [1]], result.reason


@pytest.mark.parametrize(
    "wrapped", ["```python\n{}\n```", "\n~~~\r\n{}\r\n~~~\n", "  ```py\n  {}\n  ```", "\n    {}\n"]
)
async def test_a_fence_and_indentation_are_taken_off(people, wrapped):
    assert (await people.exec(wrapped.format("done('```')"))).answer == "```"


async def test_f_strings_are_read_as_python_3_12_reads_them(people):
    code = r"""
row = rows()[0]  # it's "the first
done(f"{row["Name"]:>4}{{ {"\n".join(f"{n}{"}"}" for n in "ab")} {row['City']!r}" ' "{')
"""
    assert (await people.exec(code)).answer == " Bob{ a}\nb} 'Kiel' \"{"


async def test_a_fault_has_the_line_that_was_written(people):
    code = "# Ünï\n\nnames = [\n    'é' + row['Name'] +\n    row['Town'] for row in rows()\n]"
    assert "line 5" in (await people.exec(code)).reason
    assert "line 4" in (await people.exec("\ndef send():\n\n  click('Launch')\nsend()")).reason
    assert "put list() round it" in (await people.exec("done(data={'a': map(str, [1])})")).reason


async def test_a_row_keeps_its_link(visit, site):
    twins = "".join(f"<tr><td><a href=/{n}>Ada</a><td>Bonn" for n in (1, 2)) + "<tr><td><a href=/3>Bob</a><td>Kiel"
    site.page("/2", "<h1>The second Ada</h1>")
    page = await visit(f"<table><tr><th>Name<th>City{twins}</table>")
    await page.exec("first, second, third = rows()\nsecond['City'] = 1")
    result = await page.exec("click('open', row=second)\ndone(data=[first.url, dict(third).url, third.cells])")
    assert result.data == [f"{site.url}/1", f"{site.url}/3", {"Name": "Bob", "City": "Kiel"}], result.reason
    assert result.url == f"{site.url}/2"
    assert "no attribute 'title'" in (await page.exec("print(first.title)")).reason
    assert "only a row" in (await page.exec("print({'Name': 'Di'}.url)")).reason


@pytest.mark.parametrize(
    ("code", "columns"),
    [
        ("print(row, f'{row}')", set()),
        ("row['City']", {"City"}),
        ("row.get('D' + 'ue'), row[inputs['column']], [1][len(row) - 3]", {"Due", "Name"}),
        ("'Kiel' in dict(row).values()", {"Name", "City", "Due"}),
        ("'Kiel' in f'{row}'", {"Name", "City", "Due"}),
    ],
)
async def test_the_driver_is_told_which_columns_were_read(people, code, columns):
    @surefoot.action
    async def note_columns(ctx: surefoot.ActionContext, row: dict) -> list:
        return sorted(ctx._driver.columns_read)

    try:
        await people.exec(f"row = rows()[0]\n{code}", variables={"column": "Name"})
        result = await people.exec("done(data=note_columns(row=row))")
        assert result.data == sorted(columns), result.reason
    finally:
        registry.remove("note_columns")
