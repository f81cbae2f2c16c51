"""The pytest plugin, in a pytest of its own as users would run it, and its assertions."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from scripted_models import change, program
from sites import Site, as_json

from surefoot.testing import NotUnderstood, SiteRefused, assert_done, assert_refused, verdict

FORM = """<label>Name <input id=who></label><button>Dead</button><button onclick="post('/save', {name: who.value})
    .then(async (reply) => say(reply.ok ? 'Saved.' : 'Error: ' + (await reply.json()).error))">Save</button>"""

TESTS = """
import asyncio, os, pytest
from surefoot.testing import assert_done

@pytest.fixture
def surefoot_options():
    return {"url": os.environ["SITE"]}

def test_enrol(surefoot_page):
    assert_done(surefoot_page.run("get {who} onto the roll somehow", variables={"who": os.environ["WHO"]}))

def test_in_any_loop(surefoot_async_page):
    assert asyncio.run(surefoot_async_page.find("Save")) and surefoot_async_page.url.startswith(os.environ["SITE"])

def test_that_fails(surefoot_page):
    assert_done(surefoot_page.act("fill Name with Zed, then click 98765"))
"""


def run_pytest(folder, *arguments, **environment):
    ours = {name: value for name, value in os.environ.items() if name != "CI" and not name.startswith("PYTEST_")}
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "surefoot.testing.plugin", "-W", "error", *arguments],
        cwd=folder,
        env=ours | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} | environment,
        capture_output=True,
        text=True,
    ).stdout


def test_a_goal_is_learned_once_and_replayed_with_no_model_and_a_failure_is_reported(tmp_path, site, model):
    (tmp_path / "test_roll.py").write_text(TESTS)
    model.script(program('fill("Name", inputs["who"])', change('click("Save")')))
    printed = run_pytest(tmp_path, SITE=site.page("/", FORM), WHO="Ann", SUREFOOT_MODEL=model.name)
    assert "1 failed, 2 passed" in printed and site.posts() == [{"name": "Ann"}] and model.requests, printed
    assert "NotUnderstood" in printed and "98765" in printed and 'button "Dead"' in printed
    [report] = (tmp_path / "surefoot-reports").iterdir()
    assert str(report) in printed and "Zed" in report.read_text() and "data:image/" in report.read_text()

    model.requests.clear()
    (tmp_path / "test_unlearned.py").write_text(TESTS)
    with Site() as elsewhere:
        in_ci = {"SITE": elsewhere.page("/", FORM), "WHO": "Bo", "CI": "true", "SUREFOOT_MODEL": model.name}
        printed = run_pytest(tmp_path, "-k", "enrol", **in_ci)
        assert elsewhere.posts() == [{"name": "Bo"}] and not model.requests and len(site.posts()) == 1, printed
    assert "1 failed, 1 passed" in printed and "is missing: run the test with" in printed
    assert [each.parent.name for each in tmp_path.glob("recipes/*/*.yaml")] == ["test_roll"]


def test_the_example_passes_from_its_committed_recipe(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[2] / "examples/shop_tests", tmp_path / "shop_tests")
    assert (printed := run_pytest(folder, CI="true")).splitlines()[-1].startswith("2 passed"), printed


def test_loading_the_plugin_loads_little():
    code = "import sys, surefoot.testing.plugin; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "pytest" in loaded and not {"playwright", "pydantic"} & set(loaded)


async def test_a_refusal_is_told_from_a_step_that_was_not_understood(visit, site):
    site.route("POST", "/save", lambda seen: as_json({"error": "that name is taken"}, 409))
    page = await visit(FORM)
    refused = [await page.act("click Save"), await page.exec('fill("Name", "Ann"); click("Save")')]
    lost = [
        await page.do("click", target="98765"),
        await page.act("fill Name with Bo, then click 98765"),
        await page.exec('click("98765")'),
    ]
    for ending in refused:
        assert_refused(ending, saying="name is taken")
        with pytest.raises(AssertionError, match="did not say 'too long'"):
            assert_refused(ending, saying="too long")
        with pytest.raises(SiteRefused, match="POST /save -> 409"):
            assert_done(ending)
    for ending in lost:
        for assertion in (assert_done, assert_refused):
            with pytest.raises(NotUnderstood, match="98765"):
                assertion(ending)
    assert verdict(await page.act("click Dead")) == "failed"
    with pytest.raises(AssertionError, match="was to refuse, but it worked"):
        assert_refused(await page.act("fill Name with Cy"))


SIDE_BY_SIDE = """
import asyncio, os, pytest
from surefoot.testing import assert_done

CHORE = 'with change("Save", prove=False):\\n    click("Save")'

@pytest.fixture
def surefoot_options():
    return {"max_changes": 0}

def test_beside_another_run_of_the_chore(surefoot_page, surefoot_browser):
    other, ran = surefoot_browser.open(), []
    def meanwhile(event):
        if (event.kind, event.text) == ("change", "ended"):
            return asyncio.to_thread(lambda: ran.append(surefoot_page.exec(CHORE, url=os.environ["SITE"], max_changes=1)))
    other.subscribe(meanwhile)
    other.exec(CHORE, url=os.environ["SITE"])
    assert_done(ran[0])

def test_over_the_limit(surefoot_page):
    assert_done(surefoot_page.exec(CHORE, url=os.environ["SITE"]))
"""


def test_tests_may_share_a_chore_and_a_failure_lists_the_changes(tmp_path, site):
    (tmp_path / "test_chore.py").write_text(SIDE_BY_SIDE)
    printed = run_pytest(tmp_path, SITE=site.page("/", FORM))
    assert "1 failed, 1 passed" in printed and "1  planned  Save" in printed and len(site.posts()) == 2, printed
