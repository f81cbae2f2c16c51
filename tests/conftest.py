"""One real browser for the whole session, and for each test a window and a local site of its own."""

import signal

import pytest
from scripted_models import ScriptedModel
from sites import Site

from surefoot.actions.driver import Driver
from surefoot.api.browser import Browser
from surefoot.api.page import Page

# A background job starts with SIGINT ignored, and its children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own state, or reaches a paid model by accident."""
    monkeypatch.setenv("SUREFOOT_HOME", str(tmp_path / "home"))
    for name in (
        "SUREFOOT_MODEL",
        "SUREFOOT_MCP_SERVERS",
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
        "ANTHROPIC_API_KEY",
        "GOOGLE_API_KEY",
        "GEMINI_API_KEY",
        "OPENROUTER_API_KEY",
    ):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
async def browser():
    async with Browser() as browser:
        yield browser


@pytest.fixture(scope="session")
def spare_windows():
    return []


@pytest.fixture
async def page(browser, spare_windows, request):
    """Tests that leave nothing in a window but its rules may be marked to share one."""
    if not request.node.get_closest_marker("shares_a_window"):
        async with await browser.open() as page:
            yield page
        return

    async def keep(window):
        window.rules = rules
        spare_windows.append(window)

    window = spare_windows.pop() if spare_windows else (await browser.open())._window
    rules = window.rules
    async with Page(window, keep) as page:
        yield page


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def brisk_replay(monkeypatch):
    """For sites that never change by themselves, so that waiting for them to is time lost."""
    monkeypatch.setattr("surefoot.recipes.replay._SECONDS_FOR_A_CHANGE", 0.2)
    monkeypatch.setattr("surefoot.recipes.replay._SECONDS_FOR_A_LATE_EFFECT", 0.2)


@pytest.fixture
def model(home, monkeypatch):
    with ScriptedModel() as model:
        for name, value in model.environment.items():
            monkeypatch.setenv(name, value)
        yield model


@pytest.fixture
def steer(page, site, model):
    """Serves some HTML at /, and gives a goal to a crew of one model, which follows the script."""

    async def steer(html, *script, goal="do the chore", **options):
        model.script(*script)
        return await page.run(goal, url=site.page("/", html), **{"model": model.name, "crew": "model", **options})

    return steer


@pytest.fixture
def driver(page):
    return Driver(page._window, page._snapshotter)


@pytest.fixture
def show(site, driver):
    """Serves some HTML at /, opens it, and gives the snapshot."""

    async def show(html):
        opened = await driver.step("navigate", {"url": site.page("/", html)}, counted=False)
        assert opened.outcome.ok, opened.outcome
        return await driver.look()

    return show


@pytest.fixture
def visit(page, site):
    """Serves some HTML at /, and gives the page that has opened it."""

    async def visit(html):
        assert (await page.do("navigate", url=site.page("/", html))).ok
        return page

    return visit


@pytest.fixture
def chore(page, site):
    """Runs a goal on some HTML with no model, and gives the status and what was posted."""

    async def chore(html, goal):
        result = await page.run(goal, url=site.page("/", html), crew=["builtin"])
        return result.status, site.posts()

    return chore
