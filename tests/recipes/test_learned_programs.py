"""What a model's programs teach, and what is never kept of them. The model is scripted."""

import pytest
from office import LOG_IN, PASSWORD, SECRETS, Office
from scripted_models import change, look, program, verdict
from sites import as_json

from surefoot.recipes.files import read_recipe
from surefoot.store.opening import open_store

pytestmark = pytest.mark.usefixtures("brisk_replay")

LONGEST = "get rid of whoever has the longest name"
BY_CODE = """longest = max(rows(), key=lambda row: len(row['Name']))
with change('Delete ' + longest['Name'], prove=False):
    click('Delete', row=longest)"""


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


async def test_failed_tries_and_looking_about_are_not_kept(teach, again, office):
    result, recipe = await teach(
        LONGEST,
        look("seen = rows()", "print(seen)", "click('Add customer')", "view()"),
        program("click('Add customer')", "back()", "click('Nothing like it')"),
        program(BY_CODE, "done()"),
    )
    assert (result.learned, result.usage.model_calls, recipe.program) == (True, 4, f"{BY_CODE}\ndone()")
    assert [each.effect.writes for each in recipe.seen if each.effect] == [("POST /remove",)]
    office.reset()
    office.people["Wilhelmina Featherstone"] = "w@example.com"
    assert (await again(LONGEST)).status == "done"
    assert office.writes == [("/remove", {"who": "Wilhelmina Featherstone"})]


@pytest.mark.parametrize("is_a_ref", [True, False])
async def test_a_choice_by_eye_goes_back_and_the_code_that_makes_it_is_kept(teach, again, office, model, is_a_ref):
    def by_eye(asked):
        ref = asked.text.partition("bob.lindqvist@")[2].partition("@")[2].split()[0]
        return program(change(f"click('@{ref}')" if is_a_ref else "click('Delete', row='Bob Lindqvist')"))

    model.reviewer = lambda asked: verdict(reusable="max(" in asked.text)
    result, _ = await teach(LONGEST, by_eye, program(BY_CODE))
    assert (result.learned, len(model.requests), len(office.writes)) == (True, 2, 1)
    assert (await again(LONGEST)).status == "done"
    assert office.writes[1] == ("/remove", {"who": "Alice Moor"})


async def test_yesterdays_choice_is_never_applied_to_todays_data(page, again, office, model):
    model.reviewer = lambda _: verdict(reusable=False, reason="It holds a name.")
    model.script(program(change("click('Delete', row='Bob Lindqvist')")))
    result = await page.run(LONGEST, url=office.url, model=model.name)
    assert (result.status, result.learned, len(office.writes), open_store().recipes.all()) == ("done", False, 1, [])
    office.reset()
    assert ((await again(LONGEST)).status, office.writes) == ("stuck", [])


async def test_a_question_keeps_how_its_answer_was_read(teach, again, site):
    site.page("/", '<a href="/parcel">Your parcel</a>')
    site.page("/parcel", "<dl><dt>Carrier<dd>Swift<dt>Collection code<dd>4471</dl>")
    whole = program("click('Your parcel')", "done(read('Collection code'))")
    result, recipe = await teach("what do I type at the locker?", look("click('Your parcel')"), whole)
    assert result.learned and "4471" not in str(recipe.plain())
    site.page("/parcel", "<dl><dt>Carrier<dd>Swift<dt>Collection code<dd>9023</dl>")
    assert (await again("what do I type at the locker?")).answer == "9023"


async def test_a_goal_that_was_partly_so_already_is_done_once_its_writer_has_been_told(page, site, model):
    muted = {"Support"}
    button = """<button onclick="post('/mute', {{team: '{0}'}})">Mute {0}</button>""".format
    site.page("/", lambda _: "<h1>Teams</h1>" + "".join(map(button, {"Sales", "Support"} - muted)))
    site.route("POST", "/mute", lambda seen: muted.add(seen.fields["team"]) or as_json({}))
    mute = "if exists('Mute {0}'):\n    with change('Mute {0}'): click('Mute {0}')".format
    model.script(program(mute("Sales"), mute("Support")), look("done()"))
    result = await page.run("mute Sales and Support", url=site.url, model=model.name)
    assert (result.status, site.posts()) == ("done", [{"team": "Sales"}]), result.reason
    assert "line 4 was not reached" in model.requests[1].last
    muted.clear()
    assert (await page.run("mute Sales and Support", url=site.url, crew=["recipe"])).status == "done"
    assert muted == {"Sales", "Support"}


async def test_the_goals_values_are_inputs_and_the_users_keep_their_names(teach, again, office):
    goal = "enrol {Full name}, who can be rung on 555-0101"
    filling = "fill_form({'Name': inputs['Full name'], 'Phone': inputs['phone']}, submit='Save')"
    lines = "inputs = {'phone': '555-0101'}", "click('Add customer')", change(filling)
    _, recipe = await teach(goal, program(*lines), variables={"Full name": "Dan Reyes"})
    assert recipe.variables == {"Full name": "Dan Reyes", "phone": "555-0101"}
    result = await again(goal.replace("0101", "0177"), variables={"Full name": "Eva Holm"})
    assert result.status == "done", result.reason
    assert office.writes[1] == ("/add", {"name": "Eva Holm", "phone": "555-0177", "country": "Spain"})


async def test_the_login_before_a_models_turn_is_part_of_the_recipe(teach, browser, site, office):
    office.wants_login, goal = True, f"{LOG_IN}, then click Trim"
    whole = program("log_in('mara', secret('PASSWORD'))", BY_CODE)
    _, recipe = await teach(goal, program(BY_CODE), whole, secrets=SECRETS, crew=["recipe", "builtin", "model"])
    assert recipe.program.startswith("log_in(") and PASSWORD not in str(recipe.plain())
    async with await browser.open() as fresh:
        result = await fresh.run(goal, url=site.url, secrets=SECRETS, crew=["recipe"])
    assert (result.status, len(office.writes)) == ("done", 2), result.reason


async def test_a_model_repairs_a_line_of_a_loop_and_the_repair_is_a_diff(teach, again, page, office, model):
    goal, notices = "clear out every Bob", []
    code = """for row in rows():
    if row["Name"].startswith("Bob"):
        with change("Remove " + row["Name"]):
            click("Delete", row=row)"""
    taught, _ = await teach(goal, program(code))
    assert taught.learned, taught.not_learned_because
    office.reset()
    office.edits = [(">Delete<", ">Keep out<")]
    page.subscribe(lambda event: event.kind == "notice" and notices.append(event.text))
    assert (await again(goal)).status == "stuck" and not office.writes
    model.script(program(code.replace("Delete", "Keep out")))
    result = await page.run(goal, url=office.site.url, crew=["recipe", "model"], model=model.name)
    assert (result.status, list(office.people)) == ("done", ["Alice Moor", "Cara Voss"]), notices
    assert '+              click("Keep out", row=row)' in notices[-1]


async def test_a_click_on_a_switch_is_not_undone(teach, again, site):
    switch = """<label><input type=checkbox {} onchange="post('/set', {{on: this.checked}})"> Weekly digest</label>"""
    site.page("/", switch.format(""))
    await teach("I want the weekly digest", program(change("click('Weekly digest')")))
    site.page("/", switch.format("checked"))
    await again("I want the weekly digest")
    assert site.posts() == [{"on": True}]


async def test_a_users_program_is_saved_as_it_was_written(page, office, tmp_path):
    code = "# the one who left\nclick('Delete', row=inputs['who'])\n"
    await page.exec(code, url=office.url, variables={"who": "Cara Voss"}, save=tmp_path / "r.yaml")
    assert read_recipe(tmp_path / "r.yaml").program == code
    assert (await page.run(tmp_path / "r.yaml", variables={"who": "Bob Lind"})).status == "done"
    assert list(office.people) == ["Alice Moor", "Bob Lindqvist"]
