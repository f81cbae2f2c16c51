"""Programs on a real page, as a user gives them."""

import pytest
from pydantic import BaseModel
from sites import as_json

import surefoot
from surefoot.actions.registry import registry

pytestmark = pytest.mark.shares_a_window

FORM = "<form method=post action=/save><label>Note <input name=note></label><button>Save</button></form>"
PRICES = """<table><tr><th>Item<th>Price<th>Added
    <tr><td><a href=/kettle>Kettle</a><td>£1,250.50<td>03/04/2031
    <tr><td><a href=/mug>Mug</a><td>£8<td>25/03/2031
    <tr><td><a href=/jar>Jar</a><td>£12<td>01/05/2031</table>"""


@pytest.fixture
def execute(page, site):
    async def execute(html, code, **options):
        return await page.exec(code, url=site.page("/", html), **options)

    return execute


async def test_a_program_claims_done_by_ending(execute, site):
    result = await execute(FORM, "fill('Note', inputs['n'])\nclick('Save')\nprint('sent')", variables={"n": "hello"})
    assert (result.status, site.posts(), result.printed) == ("done", [{"note": "hello"}], "sent\n")
    assert [(each.by, each.action) for each in result.steps] == [("program", "fill"), ("program", "click")]


async def test_rows_are_worked_on_with_ordinary_python(execute, site):
    code = """
items = rows()
dearest = max(items, key=lambda row: number(row["Price"]))
items.sort(key=lambda row: date(row["Added"]))
cheap = next(row for row in items if number(row["Price"]) < 10)
done(f"{dearest["Item"]} {cheap.url[-4:]}", data=[row["Item"] for row in items])
"""
    result = await execute(PRICES, code.replace('["Item"]} {', "['Item']} {"))
    assert (result.answer, result.data) == ("Kettle /mug", ["Mug", "Kettle", "Jar"])
    nested = await execute(PRICES, 'done(f"{rows()[0]["Item"]}", data=rows()[1:2])')
    assert (nested.answer, nested.data) == ("Kettle", [{"Item": "Mug", "Price": "£8", "Added": "25/03/2031"}])


async def test_a_dicts_get_can_be_a_key(execute):
    code = "n = {'a': 1, 'b': 3, 'c': 2}\nnames = list(n)\nnames.sort(key=n.get); done(max(n, key=n.get), data=names)"
    result = await execute(PRICES, code)
    assert (result.answer, result.data) == ("b", ["a", "c", "b"])


async def test_data_is_held_to_the_schema(execute):
    class Item(BaseModel):
        price: float

    assert (await execute(PRICES, "done(data={'price': 8})", schema=Item)).data == Item(price=8)
    assert (await execute(PRICES, "done(data={'price': 'low'})", schema=Item)).status == "stuck"


async def test_the_line_that_stopped_is_told(execute, site):
    result = await execute(FORM, "fill('Note', 'a')\nclick('Launch rocket')\nclick('Save')")
    assert result.status == "stuck" and "line 2, `click('Launch rocket')`" in result.reason and not site.posts()
    missing = await execute(PRICES, "\nprint(rows()[0]['Cost'])")
    assert "line 2" in missing.reason and "['Item', 'Price', 'Added']" in missing.reason


async def test_a_refusal_by_the_site_is_failed_even_if_it_is_caught(execute, site):
    site.route("POST", "/save", as_json({"error": "Closed"}, 403))
    assert (await execute(FORM, "click('Save')")).status == "failed"
    assert (await execute(FORM, "try:\n    click('Save')\nexcept Exception:\n    pass")).status == "failed"


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("open('/etc/hostname').read()", "no files, network"),
        ("import socket", "no files, network"),
        ("import subprocess", "no files, network"),
        ("import os\nprint(os.environ)", "no files, network"),
        ("navigate('file:///etc/hostname')", "may not open file:"),
        ("wait('js=true')", "switched off"),
        ("if False: evaluate = 0\nevaluate('1')", "evaluate"),
        ("while True: pass", "endless"),
        ("while True: exists('Save')", "no progress"),
        ("while True:\n    try: click('Nothing like it')\n    except BaseException: pass", "no progress"),
        ("x = ['a' * 10**6 + str(n) for n in range(10**6)]", "MB of memory"),
        ("print(secret('KEY'))", "cannot be read"),
        ("fill('Note', f\"{secret('KEY')}\")", "cannot be read"),
    ],
    ids=lambda each: each[:20],
)
async def test_there_is_no_way_out(execute, monkeypatch, code, said):
    monkeypatch.setattr("surefoot.programs.sandbox._SECONDS_BETWEEN_CALLS", 0.5 if code.endswith(": pass") else 60)
    result = await execute(FORM, code, secrets={"KEY": "hunter2-secret"})
    assert result.status in ("stuck", "failed") and said in result.reason
    assert "hunter2" not in str(result.to_json())


async def test_only_a_handle_becomes_a_secret(execute, site):
    html = f"<dl><dt>Advice<dd>Type {{KEY}} here</dl>{FORM}"
    for text in ("read('Advice')", "'Bearer ' + secret('KEY')"):
        result = await execute(html, f"fill('Note', {text})\nclick('Save')", secrets={"KEY": "hunter2-secret"})
        assert result.status == "done", result.reason
    assert site.posts() == [{"note": "Type {KEY} here"}, {"note": "Bearer hunter2-secret"}]


@pytest.mark.parametrize("guard", [{"read_only": True}, {"confirm": lambda _: False}])
async def test_guards_hold(execute, site, guard):
    assert (await execute(FORM, "click('Save')", **guard)).status != "done"
    assert not site.posts()


async def test_a_line_costs_one_step_however_often_it_runs(execute):
    loop = await execute(FORM, "for n in range(8): fill('Note', n)", max_steps=2)
    assert (loop.status, len(loop.steps)) == ("done", 8)
    lines = await execute(FORM, "fill('Note', 1)\nfill('Note', 2)\nfill('Note', 3)", max_steps=2)
    assert lines.status == "stuck" and "limit of 2 steps" in lines.reason


async def test_nothing_runs_after_done(execute, site):
    result = await execute(FORM, "try:\n    done('early')\nexcept BaseException:\n    click('Save')")
    assert (result.answer, site.posts()) == ("early", [])


async def test_a_users_action_is_a_function_and_keeps_a_skills_name(execute):
    @surefoot.action
    def rows(count: int) -> list[int]:
        return list(range(count))

    try:
        assert (await execute(FORM, "done(data=rows(3))")).data == [0, 1, 2]
    finally:
        registry.remove("rows")


async def test_judge_picks_among_the_programs_own_choices(execute, model):
    code = "done(judge('Which boils water?', 'kitchen', [row['Item'] for row in rows()]))"
    assert "judge needs a model" in (await execute(PRICES, code)).reason
    model.script({"answer": "Kettle"})
    result = await execute(PRICES, code, model=model.name)
    assert (result.answer, result.usage.model_calls) == ("Kettle", 1)


@pytest.mark.parametrize("failing", ['click("Nowhere")', '{}["key"]', "1 / 0"])
async def test_an_error_in_a_block_is_told_with_its_own_line(page, site, failing):
    code = f'with change("A", prove=False):\n    for _ in [1]:\n        {failing}\n    print("never")'
    result = await page.exec(code, url=site.page("/", "<p>Nothing here."))
    assert f"line 3, `{failing}`" in result.reason
