"""The manual's examples run and its links lead somewhere. docs/contributing.md says what an example can count on."""

import ast
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.async_api import BrowserType

import surefoot
from surefoot.actions.registry import registry
from surefoot.browser.executable import find_browser
from surefoot.demo import serve

ROOT = Path(__file__).parents[2]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.S | re.M)
MANUAL = (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
PAGES = [each for each in MANUAL if EXAMPLE.search(each.read_text("utf-8"))]


@pytest.fixture
def readers_machine(monkeypatch, tmp_path):
    """An empty folder, a Playwright that finds a browser, and a registry that is put back afterwards."""
    launch = BrowserType.launch
    monkeypatch.setattr(
        BrowserType, "launch", lambda self, **how: launch(self, **{"executable_path": find_browser()} | how)
    )
    monkeypatch.setattr(
        registry, "_actions", {each.name: each for each in registry if each not in registry._skills.values()}
    )
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
async def test_the_examples_run(path, page, readers_machine):
    text = path.read_text("utf-8")
    with serve() as shop:
        url = shop.url.rstrip("/")
        names = {"__name__": __name__, "surefoot": surefoot, "url": url}
        for example in EXAMPLE.finditer(text):
            assert (await page.do("navigate", url=url)).ok
            names |= {"page": page, "result": None}
            # Blank lines in front make a traceback give the page's own line numbers.
            source = "\n" * text.count("\n", 0, example.start(1)) + example[1].replace("https://shop.example", url)
            if inspect.isawaitable(
                running := eval(compile(source, path, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
            ):
                await running
            if isinstance(result := names["result"], surefoot.Result):
                assert result.status == "done", f"{example[1]}\n{result.reason}"


def shell_blocks(name):
    return re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs" / name).read_text("utf-8"), re.S | re.M)


def test_the_guides_run_one_after_another(tmp_path):
    commands = "".join([*shell_blocks("tutorial.md"), shell_blocks("batch.md")[0], *shell_blocks("testing.md")])
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with serve() as shop:
        script = commands.replace("https://shop.example", shop.url)
        ran = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert (tmp_path / "results.csv").read_text("utf-8-sig").count(",done,") == 2 and "1 passed" in ran.stdout
    assert re.search(r"planned +Put a teapot.*proved +Put a teapot", ran.stdout, re.S)


def prose(path):
    return re.sub(r"^```.*?^```", "", path.read_text("utf-8"), flags=re.S | re.M)


def leads_somewhere(link, source):
    name, _, anchor = link.partition("#")
    target = source.parent / name if name else source
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"^#+ (.+)", prose(target), re.M)
    return anchor in {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("path", [*MANUAL, ROOT / "CHANGELOG.md"], ids=lambda path: path.name)
def test_the_links_lead_somewhere(path):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose(path))
    assert [each for each in links if not leads_somewhere(each, path)] == []
