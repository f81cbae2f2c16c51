"""Gives the commands, batches, service and pytest plugin access to a `Page`'s internals. None of it is public."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from surefoot.agent.run import Run
from surefoot.api.keywords import RunKeywords
from surefoot.api.page import Page
from surefoot.browser.window import Window
from surefoot.core.outcome import Step
from surefoot.core.result import Result
from surefoot.programs.source import Program


def window_of(page: Page) -> Window:
    return page._window


def steps_of(page: Page) -> list[Step]:
    """Returns every step that has been taken on the page."""
    return list(page._history.steps)


async def run_without_history(run: Run, page: Page) -> Result:
    """Runs without reading or adding to the page's history, so a page that serves many runs does not grow."""
    run.closes = True
    return await run.carry_out(page._window, page._snapshotter)


async def exec_named(page: Page, code: str, name: str, options: Mapping[str, Any]) -> Result:
    """Does `Page.exec` for a program from a file, whose name goes into the record of changes."""
    program = Program(code, name, page._variables)
    return await page._carry_out(Run(page._brief(program, options, page._open_url), page._events))


async def replay_here(page: Page, recipe: Path, options: RunKeywords) -> Result:
    """Replays a recipe from the current page instead of the recipe's own start URL."""
    here = None if options.get("url") else page._open_url
    brief = page._brief(recipe, {**options, "url": here} if here else options, page._open_url)
    return await page._carry_out(Run(replace(brief, start=None) if here else brief, page._events))
