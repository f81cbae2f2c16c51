"""Recipes that people write and edit."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from office import ADDED, SECRETS, Office

import surefoot
from surefoot.actions.registry import registry
from surefoot.cli.app import main
from surefoot.recipes.files import SCHEMA_FILE, read_recipe, write_recipe

SAMPLE = Path(__file__).parents[1] / "samples" / "recipe-1.yaml"
SAMPLE_2 = SAMPLE.with_name("recipe-2.yaml")
HEAD_2 = "surefoot: 2\nurl: http://127.0.0.1:9/\n"
HEAD = "surefoot: 1\nurl: http://127.0.0.1:9/\n"


async def test_a_recipe_of_version_1_mixes_words_recordings_conditions_and_own_actions(page, site):
    office, greeted = Office(site, wants_login=True), []

    @surefoot.action
    def greet(who: str) -> None:
        greeted.append(who)

    try:
        result = await page.run(SAMPLE, url=office.url, secrets=SECRETS, variables={"name": "Eva Holm"})
    finally:
        registry.remove("greet")
    assert result.status == "done", result.reason
    assert (office.writes, greeted) == ([("/add", ADDED[1] | {"name": "Eva Holm"})], ["Eva Holm"])


async def test_a_recipe_of_version_2_loops_over_what_it_reads(page, site):
    office = Office(site, wants_login=True, page_size=2)
    result = await page.run(SAMPLE_2, url=office.url, secrets=SECRETS, variables={"first_name": "Bob"})
    assert (result.status, result.answer) == ("done", "2"), result.reason
    assert list(office.people) == ["Alice Moor", "Cara Voss"]


async def test_a_recipe_of_version_3_sends_its_form_by_the_button_that_was_seen(page, site):
    sample, office = SAMPLE.with_name("recipe-3.yaml"), Office(site, edits=[(">Save<", ">Save and publish<")])
    assert ((await page.run(sample, url=office.url)).status, office.writes) == ("stuck", [])
    office.edits = []
    result = await page.run(sample, url=office.url, strict=True)
    assert (result.status, office.people.get("Dan Reyes")) == ("done", ""), result.reason


def test_a_recipe_is_written_as_it_was_read_and_fits_its_schema(tmp_path):
    recipe, path = read_recipe(SAMPLE), tmp_path / "recipe.yaml"
    write_recipe(recipe, path)
    assert read_recipe(path) == recipe
    schema = json.loads((tmp_path / SCHEMA_FILE).read_text())
    for each in (SAMPLE_2, path):
        jsonschema.validate(yaml.safe_load(each.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"surefoot": 2, "url": "x", "program": "back()", "seen": [{"target": "Save"}]}, schema)


@pytest.mark.parametrize("value", ["007", "84.50", "12:30", "NO", "2031-05-14", "1e3", "0x1F", "5", "Größe"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_value_is_read_as_it_was_typed(tmp_path, value, encoding):
    (tmp_path / "r.yaml").write_text(f"{HEAD}variables:\n  v: {value}\nsteps: [wait]\n", encoding, newline="\r\n")
    assert read_recipe(tmp_path / "r.yaml").variables == {"v": value}


@pytest.mark.parametrize(
    ("text", "more", "said"),
    [
        ("surefoot: 4\nplan: []", [], "has version 4, and this Surefoot reads up to 3"),
        ("[" * 100_000, [], "nested too deeply"),
        (f"{HEAD_2}program: click('Save'", [], "in its program, line 1"),
        (f"{HEAD_2}program: click('Save', button='top')", [], "line 1: click: button"),
        (f"{HEAD_2}program: do(read('Advice'))", [], "the words of do are written out"),
        (f"{HEAD_2}program: fill('Key', secret('KEY'))", [], "no secret KEY"),
        ("name,city\nAda,Leeds", [], "is not a recipe"),
        (f"{HEAD}steps: [wait", [], "line 3 is not valid YAML"),
        (f"{HEAD}url: http://127.0.0.1:8/\nsteps: [wait]", [], "'url' is given twice"),
        (f"{HEAD}steps: [wait, {{target: Save}}]", [], "step 2: a step is plain words"),
        (f"{HEAD}steps: [{{action: clik, target: Save}}]", [], "did you mean click"),
        (f"{HEAD}steps:\n- action: fill\n  target: Name\n  text: {{name}}", [], 'put quotes round "{NAME}"'),
        (f"{HEAD}steps: ['type {{nmae}} in Name']\nvariables: {{name: Ada}}", [], "uses {nmae}"),
        (f"{HEAD}steps: [wait]\nvariables: {{name: Ada}}", ["--var", "nmae=Bo"], "did you mean name"),
        (f"{HEAD}steps: [wait]\nvariables: {{name: null}}", [], "--var name=VALUE"),
        (f"{HEAD}steps: [wait]\nsecrets: [HOME]", [], "--secret HOME"),
    ],
    ids=lambda each: str(each)[-40:],
)
def test_a_bad_recipe_is_refused_before_a_browser_starts(tmp_path, capsys, monkeypatch, text, more, said):
    monkeypatch.setenv("SUREFOOT_BROWSER", str(tmp_path / "none"))
    (tmp_path / "r.yaml").write_text(text)
    assert main(["replay", str(tmp_path / "r.yaml"), *more]) == 2
    assert said in capsys.readouterr().err
    assert (tmp_path / "r.yaml").read_text() == text


def test_save_takes_the_place_of_nothing_but_a_recipe(tmp_path, capsys):
    (tmp_path / "compose.yaml").write_text("services: {}")
    assert main(["run", "click Save", "--url", "http://127.0.0.1:9/", "--save", str(tmp_path / "compose.yaml")]) == 2
    assert "is left as it is" in capsys.readouterr().err
