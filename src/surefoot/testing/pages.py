"""Defines the pages that the `surefoot_page` and `surefoot_async_page` fixtures give to a test."""

from __future__ import annotations

import asyncio
import hashlib
import inspect
import re
from functools import partial
from pathlib import Path
from typing import Any, Literal, Unpack

from surefoot.api.internal import replay_here, steps_of, window_of
from surefoot.api.keywords import RunKeywords
from surefoot.api.page import Page
from surefoot.api.sync import SyncPage
from surefoot.core.errors import SurefootError, UsageError
from surefoot.core.result import Result, Usage
from surefoot.viewer.report import write_steps_report

Mode = Literal["auto", "replay", "learn"]


class PageUnderTest(SyncPage):
    """Saves a recipe for each goal the first time that it runs, and from then on replays it strictly, with no model."""

    def __init__(self, page: SyncPage, *, recipes: Path, test: str, mode: Mode) -> None:
        super().__init__(page._page, page._loop)
        self._page._claims_chores = False  # tests that run side by side may well share a chore
        self._recipes = recipes
        self._test = test
        self._mode = mode
        self._goals: list[str] = []

    def run(self, goal: str | Path, **options: Unpack[RunKeywords]) -> Result:
        if isinstance(goal, Path):
            return self._replay(goal, options)
        recipe = self._recipe_for(goal)
        if recipe.exists() and self._mode != "learn":
            return self._replay(recipe, options)
        if self._mode == "replay":
            raise UsageError(f"{recipe} is missing: run the test with --surefoot-recipes=auto, and commit that file")
        recipe.parent.mkdir(parents=True, exist_ok=True)
        # The crew lists who may decide the steps: plain steps ("builtin"), then a model. It leaves out "recipe", since
        # what this machine remembers of other runs must not decide what is committed.
        learning: RunKeywords = {"crew": ("builtin", "model"), **options, "save": recipe}
        return self._loop.wait_for(self._page.run(goal, **learning))

    def _replay(self, recipe: Path, options: RunKeywords) -> Result:
        strictly: RunKeywords = {**options, "strict": True, "crew": ("recipe", "builtin"), "validator_model": None}
        return self._loop.wait_for(replay_here(self._page, recipe, strictly))

    def _recipe_for(self, goal: str) -> Path:
        """Returns the recipe's path. A goal that a test repeats may start on another page, so each use has its own file."""
        self._goals.append(goal)
        digest = hashlib.sha256(f"{self._test}\n{goal}\n{self._goals.count(goal)}".encode()).hexdigest()[:8]
        name = re.sub(r"\W+", "-", self._test, flags=re.ASCII).strip("-")[:80]
        return self._recipes / f"{name}-{digest}.yaml"

    def report_failure(self, reason: str, out: Path) -> str:
        """Writes the HTML report and returns the text to print. It never raises, which would hide the test's own failure."""
        redact, steps = window_of(self._page).rules.secrets.redact, steps_of(self._page)
        lines, png, url = [], None, ""
        try:
            url = self.url
            lines += [str(self.observe()), *map(str, self.logs(console=True).console)]
            picture = self.screenshot()
            png = picture.read_bytes()
            picture.unlink()
        except SurefootError as error:
            lines.append(f"the page cannot be read: {error}")
        usage = Usage(cost_usd=sum(each.cost_usd for each in steps), seconds=sum(each.seconds for each in steps))
        try:
            out.parent.mkdir(parents=True, exist_ok=True)
            write_steps_report(
                out, self._test, Result("", "failed", redact(reason), url=url, steps=steps, usage=usage), png
            )
        except OSError as error:
            return "\n".join([*lines, f"the report could not be written: {error}"])
        return "\n".join([*lines, f"report: {out}"])


class AwaitablePage:
    """Makes a sync page's methods awaitable. The browser has its own event loop, so any loop may await them."""

    def __init__(self, page: SyncPage) -> None:
        self._page = page

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._page, name)
        return partial(asyncio.to_thread, found) if inspect.iscoroutinefunction(getattr(Page, name, None)) else found
