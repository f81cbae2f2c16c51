"""What a model's programs teach, and what is never kept of them. The model is scripted."""

import pytest
from office import LOG_IN, PASSWORD, SECRETS, Office
from scripted_models import call, program

from surefoot.recipes.files import read_recipe
from surefoot.store.opening import open_store

pytestmark = pytest.mark.usefixtures("brisk_replay")

LONGEST = "get rid of whoever has the longest name"
BY_CODE = "click('Delete', row=max(rows(), key=lambda row: len(row['Name'])))"


@pytest.fixture
def office(site):
    return Office(site)


@pytest.fixture
def teach(page, site, model, tmp_path):
    """Gives the result, and the recipe that was saved."""

    async def teach(goal, *turns, **options):
        model.script(*turns)
        options = {"crew": ["recipe", "model"], "model": model.name, "save": tmp_path / "r.yaml"} | options
        result = await page.run(goal, url=site.url, **options)
        assert result.status == "done", result.reason
        return result, read_recipe(tmp_path / "r.yaml")

    return teach


@pytest.fixture
def again(page, site):
    async def again(goal, **options):
        result = await page.run(goal, url=site.url, crew=["recipe"], **options)
        assert {each.by for each in result.steps} <= {"recipe"}
        return result

    return again


async def test_turns_are_joined_without_their_failed_tries_and_their_looking_about(teach, again, office):
    result, recipe = await teach(
        LONGEST,
        program(
            "seen = rows()", "print(seen)", "click('Add customer')", "view()", "back()", "click('Nothing like it')"
        ),
        {"ref": "none"},
        program(BY_CODE, "done()"),
    )
    assert (result.learned, result.usage.model_calls, recipe.program) == (True, 3, f"{BY_CODE}\ndone()\n")
    assert recipe.seen[0].effect.writes == ("POST /remove",)
    office.reset()
    office.people["Wilhelmina Featherstone"] = "w@example.com"
    assert (await again(LONGEST)).status == "done"
    assert office.writes == [("/remove", {"who": "Wilhelmina Featherstone"})]


@pytest.mark.parametrize("at_once", [True, False])
async def test_a_choice_by_eye_is_kept_as_the_code_that_makes_it(teach, again, office, model, at_once):
    def by_eye(asked):
        ref = asked.text.partition("bob.lindqvist@")[2].partition("@")[2].split()[0]
        return call("exec", code=f"click('@{ref}')\ndone()", **{"recipe": BY_CODE} if at_once else {})

    result, _ = await teach(LONGEST, by_eye, program(BY_CODE))
    assert (result.learned, len(model.requests), len(office.writes)) == (True, 1 if at_once else 2, 1)
    assert at_once or "chosen by eye" in model.requests[1].last
    assert (await again(LONGEST)).status == "done"
    assert office.writes[1] == ("/remove", {"who": "Alice Moor"})


@pytest.mark.parametrize(
    ("draft", "why"),
    [
        ("click('Delete', row='Bob Lindqvist')", "chosen by eye"),
        ("click('Delete', row=[each for each in rows() if 'Lindqvist' in each['Name']][0])", "chosen by eye"),
        ("click('Delete', row=rows()[2])", "by its place"),
        (BY_CODE.replace("max", "min"), "no such step"),
        ("print(rows())", "left out a step"),
    ],
    ids=lambda each: each[-20:],
)
async def test_yesterdays_choice_is_never_applied_to_todays_data(teach, page, office, tmp_path, draft, why):
    result, recipe = await teach(LONGEST, program("click('Delete', row='Bob Lindqvist')", "done()"), program(draft))
    assert not result.learned and why in result.not_learned_because
    assert (open_store().recipes.all(), recipe.program) == ([], f"do({LONGEST!r})\n")
    office.reset()
    assert (await page.run(tmp_path / "r.yaml", crew=["recipe"])).status == "stuck"
    assert office.writes == []


async def test_what_rows_are_picked_by_is_asked_about_if_the_goal_does_not_say_it(teach, site, model):
    row = "<tr><td>T-{0}<td>{1}<td><button onclick=\"post('/close', {{n: {0}}})\">Close</button>".format
    site.page(
        "/",
        f"<dl><dt>On duty<dd>Petra</dl><table><tr><th>Id<th>Owner<th>{row(1, 'Petra')}{row(2, 'Petra')}{row(3, 'Omar')}</table>",
    )
    loop = "for row in rows():\n    if row['Owner'] == {}: click('Close', row=row)".format
    _, recipe = await teach(
        "close the tickets of whoever is on duty", program(loop("'Petra'"), "done()"), program(loop("read('On duty')"))
    )
    assert '"Petra"' in model.requests[1].last and "Petra" not in recipe.program and "read('On duty')" in recipe.program


async def test_a_question_keeps_how_its_answer_was_read(teach, again, site):
    site.page("/", '<a href="/parcel">Your parcel</a>')
    site.page("/parcel", "<dl><dt>Carrier<dd>Swift<dt>Collection code<dd>4471</dl>")
    whole = program("click('Your parcel')", "done(read('Collection code'))")
    result, recipe = await teach(
        "what do I type at the locker?", program("click('Your parcel')"), program("done('4471')"), whole
    )
    assert result.learned and "4471" not in str(recipe.plain())
    site.page("/parcel", "<dl><dt>Carrier<dd>Swift<dt>Collection code<dd>9023</dl>")
    assert (await again("what do I type at the locker?")).answer == "9023"


async def test_a_value_that_was_read_off_a_page_is_not_typed_again(teach, site):
    site.page(
        "/", '<p>Your code is 4471.</p><form method="post"><label>Code <input name="code"></label><button>Send</button>'
    )
    result, _ = await teach("pass the check", program("fill('Code', '4471')", "click('Send')", "done()"))
    assert '"4471" is not in the goal' in result.not_learned_because


async def test_a_goal_that_was_partly_so_already_is_not_learned(page, site, model):
    site.page("/", """<p>Sales <button onclick="post('/mute')">Mute</button></p>""")
    model.script(program("click('Mute')", "done()"))
    result = await page.run("mute Sales and Support", url=site.url, model=model.name, crew=["model"])
    assert (result.status, result.learned, len(model.requests)) == ("done", False, 1)


async def test_the_goals_values_are_inputs_and_the_users_keep_their_names(teach, again, office):
    goal = "enrol {Full name}, who can be rung on 555-0101"
    lines = "click('Add customer')", "fill_form({'Name': 'Dan Reyes', 'Phone': '555-0101'}, submit='Save')", "done()"
    _, recipe = await teach(goal, program(*lines), variables={"Full name": "Dan Reyes"})
    assert recipe.variables == {"Full name": "Dan Reyes", "phone": "555-0101"}
    result = await again(goal.replace("0101", "0177"), variables={"Full name": "Eva Holm"})
    assert result.status == "done", result.reason
    assert office.writes[1] == ("/add", {"name": "Eva Holm", "phone": "555-0177", "country": "Spain"})


async def test_the_login_before_a_models_turn_is_part_of_the_recipe(teach, browser, site, office):
    office.wants_login, goal = True, f"{LOG_IN}, then click Trim"
    _, recipe = await teach(goal, program(BY_CODE, "done()"), secrets=SECRETS, crew=["recipe", "builtin", "model"])
    assert recipe.program.startswith("log_in(") and PASSWORD not in str(recipe.plain())
    async with await browser.open() as fresh:
        result = await fresh.run(goal, url=site.url, secrets=SECRETS, crew=["recipe"])
    assert (result.status, len(office.writes)) == ("done", 2), result.reason


async def test_a_model_repairs_a_line_of_a_loop_and_the_repair_is_a_diff(teach, again, page, office, model):
    goal, notices = "clear out every Bob", []
    taught, _ = await teach(
        goal, program("for row in rows():", "    if row['Name'].startswith('Bob'): click('Delete', row=row)", "done()")
    )
    assert taught.learned, taught.not_learned_because
    office.reset()
    office.edits = [(">Delete<", ">Keep out<")]
    page.subscribe(lambda event: event.kind == "notice" and notices.append(event.text))
    assert (await again(goal)).status == "stuck" and not office.writes
    model.script(
        program("click('Keep out', row='Bob Lind')", "done()"),
        program("click('Keep out', row='Bob Lindqvist')", "done()"),
    )
    result = await page.run(goal, url=office.site.url, crew=["recipe", "model"], model=model.name)
    assert (result.status, list(office.people)) == ("done", ["Alice Moor", "Cara Voss"]), notices
    assert '+          click("Keep out", row=row)' in notices[-1]


async def test_a_click_on_a_switch_is_not_undone(teach, again, site):
    switch = """<label><input type=checkbox {} onchange="post('/set', {{on: this.checked}})"> Weekly digest</label>"""
    site.page("/", switch.format(""))
    await teach("I want the weekly digest", program("click('Weekly digest')", "done()"))
    site.page("/", switch.format("checked"))
    await again("I want the weekly digest")
    assert site.posts() == [{"on": True}]


async def test_a_users_program_is_saved_as_it_was_written(page, office, tmp_path):
    code = "# the one who left\nclick('Delete', row=inputs['who'])\n"
    await page.exec(code, url=office.url, variables={"who": "Cara Voss"}, save=tmp_path / "r.yaml")
    assert read_recipe(tmp_path / "r.yaml").program == code
    assert (await page.run(tmp_path / "r.yaml", variables={"who": "Bob Lind"})).status == "done"
    assert list(office.people) == ["Alice Moor", "Bob Lindqvist"]
