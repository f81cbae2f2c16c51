"""A recipe has one home, the user is told what became of it, and `surefoot recipes` shows it."""

import json

import pytest
import yaml
from invoices import WRITE_OFF, Invoices
from scripted_models import program, verdict

from surefoot.cli.app import main
from surefoot.recipes.files import read_recipe
from surefoot.recipes.homes import pointer_to
from surefoot.store.opening import open_store

GOAL = "Every overdue invoice is to be written off"
SPARING = '"Overdue" and row["Invoice"] != "INV-101":'


@pytest.fixture
def invoices(site):
    return Invoices(site, 2)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "chore.yaml"


@pytest.fixture
def run(page, model, invoices, brisk_replay):
    """Runs the goal on invoices that are all overdue. Returns the result, the invoices sent, and the notices."""
    model.script(program(WRITE_OFF))

    async def run(**options):
        invoices.update(dict.fromkeys(invoices, "Overdue"))
        before, events = len(invoices.sent), []
        unsubscribe = page.subscribe(events.append)
        result = await page.run(GOAL, url=invoices.url, **options)
        unsubscribe()
        return result, invoices.sent[before:], "\n".join(each.text for each in events if each.kind == "notice")

    return run


def mend(path):
    path.write_text(text := path.read_text().replace('"Overdue":', SPARING) + "# INV-101 is disputed\n")
    return text


async def test_a_mended_file_is_what_its_goal_runs_and_only_save_replaces_it(run, model, path):
    assert (await run(model=model.name, save=path))[2] == f"saved the recipe as {path}"
    [stored] = open_store().recipes.all()
    assert stored.file == path and "program" not in stored.recipe
    text = mend(path)
    for _ in range(2):
        open_store().recipes.score(stored.id, served=False)
    assert (await run())[1] == ["INV-100"]
    result, _, told = await run(model=model.name, crew="model")
    assert not result.learned and f"recipe is {path}, which only --save replaces" in told
    _, sent, told = await run(save=path)
    assert (sent, path.read_text()) == (["INV-100"], text) and "saved" not in told


async def test_the_copy_that_an_earlier_release_stored_does_not_replace_the_file(run, model, path):
    await run(model=model.name, save=path)
    open_store().recipes.keep(read_recipe(path).plain())
    text = mend(path)
    assert ((await run(save=path))[1], path.read_text()) == (["INV-100"], text)
    assert [each.file for each in open_store().recipes.all()] == [path]


async def test_a_broken_file_stops_its_goal_and_a_missing_one_is_learned_anew(run, model, path):
    await run(model=model.name, save=path)
    text = path.read_text()
    for broken in (text + "[", text.replace('click("Write off", row=row)', "clik()", 1)):
        path.write_text(broken)
        result, sent, _ = await run(model=model.name)
        assert (result.status, sent) == ("error", []) and str(path) in result.reason and "forget" in result.reason
    path.unlink()
    result, sent, told = await run(model=model.name)
    [stored] = open_store().recipes.all()
    assert (result.learned, len(sent), stored.file) == (True, 2, None)
    assert f"{path}, which is missing" in told and f"kept the recipe as {stored.id}" in told


async def test_the_user_hears_why_there_is_no_recipe(run, model, path):
    assert "A dry run keeps none" in (await run(model=model.name, save=path, dry_run=True))[2]
    assert "The run was not done" in (await run(model=model.name, save=path, max_changes=1))[2]
    model.reviewer = lambda _: verdict(reusable=False, reason="It holds today's choice.")
    assert (await run(model=model.name))[2] == "no recipe was kept. It holds today's choice."
    assert not path.exists() and not open_store().recipes.all()


def test_recipes_are_listed_shown_and_forgotten(capsys, path):
    def surefoot(*arguments):
        return main(["recipes", *arguments]), *capsys.readouterr()

    assert surefoot("list") == (0, "no recipes\n", "")
    recipes, plain = open_store().recipes, {"surefoot": 3, "url": "https://office.example/", "program": "rows()\n"}
    ids = [recipes.keep(plain | {"goal": f"Chore {n}"}) for n in range(17)]
    path.write_text(yaml.dump(plain | {"goal": "Saved"}))
    saved = recipes.keep(pointer_to(path, read_recipe(path)))
    path.write_text(path.read_text().replace("rows()", "view()"))

    assert yaml.safe_load(surefoot("show", ids[3][:8])[1]) == plain | {"goal": "Chore 3"}
    shown = json.loads(surefoot("show", saved, "--json")[1])
    assert (shown["file"], shown["recipe"]["program"]) == (str(path), "view()\n")
    shared = next(each[0] for each in ids if sum(other[0] == each[0] for other in ids) > 1)
    for arguments, told in [
        (("forget", saved, shared), "more than one"),
        (("forget", saved, "zz"), "no recipe has"),
        (("forget", ""), "no recipe has"),
        (("forget",), "say which"),
    ]:
        code, _, error = surefoot(*arguments)
        assert code == 2 and told in error
    assert len(json.loads(surefoot("list", "--json")[1])["recipes"]) == 18

    path.write_text("[")
    assert "not valid YAML" in surefoot()[1].splitlines()[0] and surefoot("show", saved)[0] == 2
    assert json.loads(surefoot("forget", saved[:8], ids[0], "--json")[1]) == {"forgotten": [saved, ids[0]]}
    assert path.exists() and len(recipes.all()) == 16
