"""What is learned from a run, and when it is replayed."""

import json

import pytest
from office import ADD, ADDED, DELETE, LOG_IN, PASSWORD, SECRETS, Office

from surefoot.recipes.files import read_recipe
from surefoot.recipes.format import Recipe
from surefoot.recipes.values import values_for
from surefoot.store.opening import open_store

pytestmark = pytest.mark.usefixtures("brisk_replay")


@pytest.fixture
def office(site):
    return Office(site)


def deciders(result):
    return {each.by for each in result.steps}


async def test_a_goal_is_learned_once_and_replayed_with_other_values(page, office):
    await page.run(ADD, url=office.url)
    other = ADD.replace("Dan Reyes", "Eva Marie Holm").replace("0101", "0177").replace("Sweden", "Norway")
    result = await page.run(other, url=office.url, crew=["recipe"])
    assert (result.status, deciders(result)) == ("done", {"recipe"})
    assert office.writes == [
        ADDED,
        ("/add", {"name": "Eva Marie Holm", "phone": "555-0177", "country": "Norway", "news": "on"}),
    ]

    refused = await page.run(ADD, url=office.url)
    assert (refused.status, deciders(refused)) == ("failed", {"recipe"})
    assert "already exists" in refused.reason
    assert [(each.uses, each.failures) for each in open_store().recipes.all()] == [(1, 0)]


async def test_a_variable_names_the_record_and_a_missing_one_fails(page, office):
    goal = "click Delete in the row of {Who}"
    await page.run(goal, url=office.url, variables={"Who": "Cara Voss"})
    found = await page.run(goal, url=office.url, variables={"Who": "Bob Lind"}, crew=["recipe"])
    gone = await page.run(goal, url=office.url, variables={"Who": "Bob Lind"}, crew=["recipe"])
    assert (found.status, gone.status) == ("done", "failed")
    assert list(office.people) == ["Alice Moor", "Bob Lindqvist"]


async def test_a_login_is_left_out_when_there_is_a_session_and_tried_once_when_refused(browser, page, office, home):
    office.wants_login = True
    goal = f"{LOG_IN}, then {DELETE}"
    await page.run(goal, url=office.url, secrets=SECRETS)
    office.reset()
    logged_in = await page.run(goal, url=office.url, secrets=SECRETS)
    assert [(each.by, each.action) for each in logged_in.steps] == [("recipe", "log_in"), ("recipe", "click")]
    async with await browser.open() as fresh:
        refused = await fresh.run(goal, url=office.url, secrets={"PASSWORD": "not-the-one"})
    assert refused.status == "failed"
    assert "Wrong password" in refused.reason
    assert len(office.site.posts("/login")) == 2


async def test_a_password_written_in_the_goal_is_stored_nowhere(browser, page, office, home, tmp_path):
    office.wants_login = True
    goal = f"Log in as mara with password {PASSWORD}, then {DELETE}"
    await page.run(goal, url=office.url, save=tmp_path / "recipe.yaml")
    office.reset()
    async with await browser.open() as fresh:
        again = await fresh.run(goal, url=office.url, crew=["recipe"])
    assert again.status == "done"
    assert not [each for each in tmp_path.rglob("*") if each.is_file() and PASSWORD.encode() in each.read_bytes()]


async def test_a_relative_choice_is_decided_anew(page, office, tmp_path):
    goal = "click the first Delete button"
    await page.run(goal, url=office.url, save=tmp_path / "recipe.yaml")
    assert read_recipe(tmp_path / "recipe.yaml").program == 'click("first Delete button")\n'
    result = await page.run(goal, url=office.url)
    assert (result.status, deciders(result)) == ("done", {"recipe"})
    assert list(office.people) == ["Bob Lindqvist", "Cara Voss"]


async def test_a_question_is_answered_anew(page, site):
    site.page("/", '<a href="/parcel">Your parcel</a>')
    for code in ("4471", "9023"):
        site.page("/parcel", f"<dl><dt>Carrier</dt><dd>Swift</dd><dt>Collection code</dt><dd>{code}</dd></dl>")
        result = await page.run('click "Your parcel" and what is the collection code?', url=site.url)
        assert code in result.answer
    assert deciders(result) == {"recipe"}


async def test_what_was_right_already_is_checked_before_the_form_is_sent(page, office):
    goal = "click Add customer, type Dan Reyes into Name, set Country to Spain and click Save"
    await page.run(goal, url=office.url)
    office.reset()
    office.edits = [("<option>Norway", "<option selected>Norway")]
    result = await page.run(goal, url=office.url)
    assert result.status == "done"
    assert [fields["country"] for _, fields in office.writes] == ["Spain"]


async def test_a_recipe_that_fails_gives_way_and_is_replaced(page, office):
    goal = 'click "Add customer", type Dan Reyes in Name, type 555-0101 in Phone and save'
    await page.run(goal, url=office.url)
    office.reset()
    office.edits = [
        ('href="/new"', 'href="/new" onclick="event.preventDefault(); document.body.innerHTML = form.innerHTML"')
    ]
    office.extra = f"<template id=form>{office.form(office.site.seen[0]).body.replace('/add', '/publish')}</template>"
    result = await page.run(goal, url=office.url)
    assert result.steps[-1].by == "builtin"
    assert [path for path, _ in office.writes] == ["/publish"]
    [stored] = open_store().recipes.all()
    assert stored.recipe["seen"][-1]["effect"]["writes"] == ["POST /publish"]


async def test_nobody_starts_over_once_a_recipe_has_written(page, office):
    goal = f'{DELETE}, then click "Add customer"'
    await page.run(goal, url=office.url)
    office.reset()
    office.edits = [('<a href="/new">Add customer</a>', "")]
    result = await page.run(goal, url=office.url)
    assert (result.status, deciders(result), len(office.writes)) == ("stuck", {"recipe"}, 1)
    assert open_store().recipes.all()[0].failures == 1


RECIPE = Recipe(
    surefoot=2,
    url="https://example.com/",
    goal='set the price of {sku} to {price}, note "{note}", status {status} and save',
    variables={"sku": "TEX-105", "price": "84.50", "note": "new", "status": "urgent"},
    program="click('Save')",
)


@pytest.mark.parametrize(
    ("old", "new", "fits"),
    [
        ("84.50", "7", True),
        ("TEX-105", "KIT-9", True),
        ('"new"', '"a, b and c"', True),
        ("urgent", "resolved", False),
        ("urgent", "blank", False),
        ("84.50", "{Price}", True),
        ("84.50", "5, tick Sale", False),
        ("84.50", "double", False),
        ("TEX-105", "everything", False),
        ("TEX-105", "the cheapest", False),
        ("TEX-105", "TEX-105 and KIT-9", False),
        ("urgent", "nothing", False),
        ("urgent", "tomorrow", False),
        ('"new"', '"a", title "b"', False),
        ("and save", "and don't save", False),
    ],
)
def test_only_a_like_value_makes_it_the_same_goal(old, new, fits):
    goal = 'set the price of TEX-105 to 84.50, note "new", status urgent and save'.replace(old, new)
    assert (values_for(RECIPE, goal, {"Price": "9"}) is not None) == fits


async def test_what_was_typed_into_a_widgets_own_search_box_is_typed_there_again(page, site):
    site.page(
        "/",
        """<label>Note <input id=note></label>
        <span id=title>Country</span> <div id=box role=combobox aria-labelledby=title tabindex=0 aria-expanded=false
          onclick="drop.hidden = false; this.ariaExpanded = true; seek.focus()">Choose</div>
        <div id=drop hidden><input id=seek type=search aria-label=Search oninput="offer()"><ul id=list role=listbox></ul></div>
        <button onclick="post('/save', {country: box.innerText, note: note.value})">Save</button>
        <script>
        const offer = () => list.innerHTML = ["Spain", "Sweden", "Norway"]
          .filter((each) => seek.value && each.startsWith(seek.value))
          .map((each) => `<li role=option>${each}</li>`).join("");
        list.onclick = ({target}) => { box.innerText = target.innerText; drop.hidden = true; box.ariaExpanded = false };
        </script>""",
    )
    await page.run("set Country to Sweden and click Save", url=site.url)
    result = await page.run("set Country to Norway and click Save", url=site.url, crew=["recipe"])
    assert (result.status, deciders(result)) == ("done", {"recipe"}), result.reason
    assert site.posts() == [{"country": "Sweden", "note": ""}, {"country": "Norway", "note": ""}]


def test_the_goal_that_taught_a_recipe_finds_it_with_the_same_values():
    names = {"first": "Anna Maria", "last": "Berg"}
    recipe = RECIPE.model_copy(update={"goal": "Add {first} {last}", "variables": names})
    assert values_for(recipe, "Add Anna Maria Berg", {}) == names


@pytest.mark.parametrize(
    ("box", "status"),
    [
        ("<label><input type=checkbox name=t checked> Tell the buyer</label>", "done"),
        ("", "stuck"),
        ("<label><input type=checkbox name=t> Tell the buyer</label>", "stuck"),
    ],
    ids=["renamed", "gone", "renamed and unticked"],
)
async def test_a_form_is_not_sent_without_a_tick_that_its_recipe_counts_on(page, site, tmp_path, box, status):
    url = site.page("/", f"<form method=post action=/save>{box}<button>Save</button></form>")
    seen = [{"call": 'click("Save")', "target": {"role": "button", "name": "Save"}, "sends": {"Notify": True}}]
    (path := tmp_path / "save.yaml").write_text(
        json.dumps({"surefoot": 3, "url": url, "program": 'click("Save")', "seen": seen})
    )
    assert ((await page.run(path)).status, len(site.posts())) == (status, int(status == "done"))
