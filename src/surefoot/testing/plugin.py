"""Defines the pytest plugin's options and fixtures, and attaches a report of the page to each failed test.

Pytest loads it in every project that has Surefoot installed, so it imports the rest of Surefoot only on first use.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from surefoot.api.browser import SyncBrowser
    from surefoot.testing.pages import PageUnderTest

_PAGE: pytest.StashKey[PageUnderTest] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("surefoot")
    group.addoption(
        "--surefoot-recipes",
        choices=("auto", "replay", "learn"),
        default="replay" if os.environ.get("CI") else "auto",
        help="auto: replay each goal's recipe, and learn those that are missing. "
        "replay (the default when CI is set): a missing one fails. learn: learn all anew.",
    )
    group.addoption("--surefoot-reports", default="surefoot-reports", help="The folder for reports of failed tests.")
    group.addoption("--surefoot-headed", action="store_true", help="Show the browser's window.")


@pytest.fixture(scope="session")
def surefoot_browser_options() -> dict[str, Any]:
    """Override this to give options of `Browser`, such as a device."""
    return {}


@pytest.fixture
def surefoot_options() -> dict[str, Any]:
    """Override this to give options of `Browser.open`, such as the url and secrets."""
    return {}


@pytest.fixture(scope="session")
def surefoot_browser(pytestconfig: pytest.Config, surefoot_browser_options: dict[str, Any]) -> Iterator[SyncBrowser]:
    """Starts the one browser that all tests share."""
    from surefoot.api.browser import Browser

    headed: dict[str, Any] = {"headed": True} if pytestconfig.getoption("--surefoot-headed") else {}
    with Browser(**(surefoot_browser_options | headed)) as browser:
        yield browser


@pytest.fixture
def surefoot_page(
    request: pytest.FixtureRequest, surefoot_browser: SyncBrowser, surefoot_options: dict[str, Any]
) -> Iterator[PageUnderTest]:
    """Opens a page with its own cookies. Its `run` saves recipes beside the test file."""
    from surefoot.testing.pages import PageUnderTest

    options: dict[str, Any] = {"afresh": True, **surefoot_options}  # a test that was killed must not block the next
    page = PageUnderTest(
        surefoot_browser.open(**options),
        recipes=request.path.parent / "recipes" / request.path.stem,
        test=request.node.nodeid.partition("::")[2],
        mode=request.config.getoption("--surefoot-recipes"),
    )
    request.node.stash[_PAGE] = page
    with contextlib.closing(page):
        yield page
    del request.node.stash[_PAGE]


@pytest.fixture
def surefoot_async_page(surefoot_page: PageUnderTest) -> Any:
    """Returns `surefoot_page` with methods that any event loop can await."""
    from surefoot.testing.pages import AwaitablePage

    return AwaitablePage(surefoot_page)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Adds the page's state to a failed test's report. The page is still open, since fixtures are torn down later."""
    report = yield
    if report.failed and call.when != "teardown" and (page := item.stash.get(_PAGE, None)):
        name = re.sub(r"[^\w.-]+", "-", item.nodeid).strip("-")[-200:]
        out = item.config.rootpath / item.config.getoption("--surefoot-reports") / f"{name}.html"
        reason = call.excinfo.exconly() if call.excinfo else "The test failed."
        report.sections.append(("Surefoot page", page.report_failure(reason, out)))
    return report
