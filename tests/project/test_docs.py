"""Every Python example in the README and the docs is run. docs/contributing.md says what an example can count on."""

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
PAGES = [
    each for each in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if EXAMPLE.search(each.read_text("utf-8"))
]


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


def test_the_tutorial_runs(tmp_path):
    commands = "".join(re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text("utf-8"), re.S | re.M))
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with serve() as shop:
        script = commands.replace("https://shop.example", shop.url)
        ran = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert (tmp_path / "results.csv").read_text("utf-8-sig").count(",done,") == 2 and "1 passed" in ran.stdout
