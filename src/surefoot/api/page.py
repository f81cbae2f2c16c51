"""Defines `Page`, the public Python interface to one browser window. It runs single steps, programs and whole goals."""

from __future__ import annotations

import os
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar, Unpack, overload

from surefoot.actions.context import PageHistory
from surefoot.actions.driver import Driver
from surefoot.actions.registry import registry
from surefoot.actions.targets import resolve
from surefoot.agent.brief import Brief
from surefoot.agent.models import fallbacks_outside_a_run
from surefoot.agent.recipe_files import save_steps
from surefoot.agent.run import Run
from surefoot.agent.steering import Steering
from surefoot.api.act import ActOutcome, act, compiled, not_understood
from surefoot.api.chain import Attempt, ChainResult, OnError, PreparedStep, chain
from surefoot.api.follow import Followed, follow
from surefoot.api.keywords import ExtractKeywords, Format, PageKeywords, RunKeywords
from surefoot.api.logs import Logs, logs
from surefoot.api.loop import LoopResult, loop
from surefoot.api.observation import Matches, Observation, find
from surefoot.api.think import Analysis, think
from surefoot.browser.storage import save_storage
from surefoot.browser.window import Window
from surefoot.core.budget import Budget
from surefoot.core.errors import PageError, UsageError
from surefoot.core.events import Events, Listener
from surefoot.core.options import GuardOptions, RunOptions
from surefoot.core.outcome import Outcome
from surefoot.core.result import Result
from surefoot.core.snapshot import Element
from surefoot.perception.snapshotter import Snapshotter
from surefoot.planners.steps.compiler import Compiled, NotPlainSteps
from surefoot.policy.credentials import Credentials
from surefoot.policy.rules import Rules
from surefoot.programs.sandbox import Variables
from surefoot.programs.source import Program
from surefoot.skills.perform import checked, perform

T = TypeVar("T")


class Page:
    """Controls the current tab of a window. It follows a popup that opens, and comes back when that closes.

    It comes from `Browser.open` or `attach`, and does one thing at a time.
    """

    def __init__(self, window: Window, release: Callable[[Window], Awaitable[None]]) -> None:
        self._window = window
        self._release = release
        self._snapshotter = Snapshotter(window)
        self._events = Events()
        self._history = PageHistory()
        self._steering = Steering()
        self._variables = Variables()
        self._credentials = Credentials()
        """These are the credentials of the last run, and of the commands since."""
        self._held_options: dict[str, Any] = {}
        """These options apply to every command. Guard options are kept in the window's rules instead."""
        self._actor = "user"
        self._claims_chores = True
        """If true, a run takes its chore's lock before it writes."""
        self.context: dict[str, str] = {}
        """These values outlive navigation. `{KEY}` in the words of `act`, `chain` and `run` stands for one."""
        self.closed = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def url(self) -> str:
        return self._window.rules.secrets.redact(self._window.tab.url)

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Calls `listener`, sync or async, with each event. Returns the function that ends the subscription."""
        return self._events.subscribe(listener)

    async def observe(self, *, all: bool = False) -> Observation:
        """Returns what is in the viewport, or with `all` the whole page."""
        return Observation(await self._driver().look(whole=all))

    async def find(self, words: str) -> Matches:
        """Returns ranked matches from anywhere on the page, each with its whole row or card."""
        if not words.strip("\"'“” \t\n"):
            raise UsageError("say what to find")
        return find(words, await self._driver().look(), self._snapshotter.refs)

    async def selector(self, target: str) -> str:
        """Returns a CSS selector for a ref or some words, valid within the element's own frame or shadow root."""
        driver = self._driver()
        element = await resolve(driver, target, await driver.look(), "any")
        if not isinstance(element, Element):
            raise UsageError("a point has no selector")
        return str(await self._window.tab.call(element.node, "selector"))

    async def act(self, words: str, **options: Unpack[PageKeywords]) -> ActOutcome:
        """Runs one or more steps, given in words or with refs. No Save or confirmation is implied."""
        brief = self._brief(words, options, self.url)
        try:
            return await self._act(compiled(brief), brief)
        except NotPlainSteps as fault:
            return not_understood(fault, self.url)

    async def do(self, action: str, /, **params: Any) -> Outcome:
        """Runs one registered action with exact parameters. `row=` and `confirm=True` work as in a program."""
        driver = self._driver()
        try:
            return await perform(driver, action, params)
        finally:
            self._history.steps += driver.steps

    @overload
    async def extract(self, what: str, schema: type[T], **options: Unpack[ExtractKeywords]) -> T: ...
    @overload
    async def extract(self, what: str = "", schema: Any = None, **options: Unpack[ExtractKeywords]) -> Any: ...
    async def extract(self, what: str = "", schema: Any = None, **options: Unpack[ExtractKeywords]) -> Any:
        """Returns the rows, fact or text that words or a ref name, as `schema` if given. Raises unless all of it was read."""
        return _data_of(await self.do("extract", **extraction(what, schema, **options)))

    async def follow(
        self,
        what: str = "",
        schema: Any = None,
        *,
        out: str | os.PathLike[str] | None = None,
        max_pages: int | None = None,
        link: str | None = None,
        next: str | None = None,
        more: str | None = None,
        on_progress: Callable[[int, int], None] | None = None,
    ) -> Followed:
        """Reads a whole list, and each row's own page. Repeating the call resumes it after an interruption."""
        if max_pages is not None and max_pages < 1:
            raise UsageError("max_pages: give 1 or more")
        path = None if out is None else Path(out)
        return await follow(
            self._driver(),
            what,
            schema,
            out=path,
            max_pages=max_pages,
            link=link,
            next=next,
            more=more,
            on_progress=on_progress,
        )

    async def think(self) -> Analysis:
        """Returns what kind of page this is, what is in the way, and what to do next, without acting on it."""
        return think(await self._driver().look())

    async def chain(
        self, steps: Sequence[PreparedStep], *, on_error: OnError = "abort", retries: int = 2
    ) -> ChainResult:
        """Runs steps that are words, `{"action": NAME, ...}` or `{"js": SCRIPT}`. One that sent a write is never retried."""
        return await chain(self._prepared, steps, on_error, retries)

    async def loop(self, expect: str | Sequence[str], *, interval: float = 1, max_steps: int = 30) -> LoopResult:
        """Polls the page every `interval` seconds, without acting on it, until each `KIND=VALUE` check is true."""
        options = self._options({"expect": expect, "max_steps": max_steps})
        return await loop(self._driver(), options.expect, interval, options.max_steps)

    async def logs(self, *, console: bool = False, network: bool = False, all: bool = False) -> Logs:
        """Returns the current tab's errors and requests, or only one kind. `all` adds plain messages, images and the like."""
        self._check_open()
        return await logs(self._window, self._credentials, console, network, all)

    async def screenshot(self, *, marks: bool = False, full: bool = False) -> Path:
        """Saves a PNG of the viewport or the `full` page, with each control's number on it if `marks` is set."""
        return Path(_data_of(await self.do("screenshot", marks=marks, full=full)))

    async def run(self, goal: str | Path, **options: Unpack[RunKeywords]) -> Result:
        """Carries out a goal, from this page unless `url` is given; or replays the recipe at a `Path`."""
        return await self._carry_out(Run(self._brief(goal, options, self._open_url), self._events))

    async def exec(self, code: str, **options: Unpack[RunKeywords]) -> Result:
        """Runs a program, from this page unless `url` is given. Its variables last until the page is closed."""
        program = Program(code, variables=self._variables)
        return await self._carry_out(Run(self._brief(program, options, self._open_url), self._events))

    async def save_recipe(self, path: str | os.PathLike[str]) -> None:
        """Writes the steps that have worked on this page as a recipe, which `run` replays."""
        save_steps(self._history.steps, Path(path))

    def pause(self) -> None:
        """Pauses the current or next run before its next step, and stops its clock. Any thread or listener may call this."""
        self._steering.pause()

    def resume(self) -> None:
        self._steering.resume()

    def instruct(self, words: str) -> None:
        """Adds to the run's goal. A model gets the words at once; with no model they are carried out after the goal."""
        self._steering.instruct(words)

    async def save_storage(self, path: str | os.PathLike[str]) -> None:
        """Writes cookies, local storage and IndexedDB to a file that `load_storage` and Playwright can read."""
        await save_storage(self._window.context, Path(path))

    async def close(self) -> None:
        """Closes the page. A page that came from `attach` is only detached, and stays open."""
        if not self.closed:
            self.closed = True
            await self._release(self._window)

    async def _act(self, steps: Compiled, brief: Brief) -> ActOutcome:
        driver = self._driver(brief)
        try:
            return await act(steps, driver, brief)
        finally:
            self._history.steps += driver.steps

    async def _carry_out(self, run: Run) -> Result:
        run.steering, self._credentials = self._steering, run.brief.credentials
        run.runs_once_at_a_time &= self._claims_chores
        result = await run.carry_out(self._window, self._snapshotter, self._history.steps)
        self._history.steps += result.steps
        return result

    def _hold_options(self, given: Mapping[str, Any], url: str | None = None) -> None:
        """Applies these options to every later command."""
        options = self._options(given)
        rules = Rules.of(options, url, self._open_url)
        self._window.rules = rules.within(self._window.rules)
        self._held_options |= {name: value for name, value in given.items() if name not in GuardOptions.model_fields}
        self._held_options["enable"] = options.enable  # This includes what a folder or command option implies.

    def _check_open(self) -> None:
        if self.closed:
            raise UsageError("the page has been closed")

    def _prepared(self, step: str | dict[str, Any]) -> Attempt:
        if isinstance(step, str):
            brief = self._brief(step, {}, self.url)
            return partial(self._act, compiled(brief), brief)
        name = str(step.pop("action"))
        checked(registry[name], step)
        return partial(self.do, name, **step)

    def _options(self, given: Mapping[str, Any]) -> RunOptions:
        """Merges a command's options over those that apply to every command."""
        self._check_open()
        options = RunOptions.of({**self._held_options, **given})
        kept = {key: str(value) for key, value in self.context.items()}
        return options.model_copy(update={"variables": {**kept, **options.variables}})

    @property
    def _open_url(self) -> str | None:
        """Returns the open URL, or None to let the goal name its start. A start is trusted, so only the user's goal may."""
        return None if self.url == "about:blank" and self._actor == "user" else self.url

    def _brief(self, goal: str | Path | Program, given: Mapping[str, Any], open_url: str | None) -> Brief:
        return Brief.of(goal, self._options(given), open_url, self._window.rules)

    def _driver(self, brief: Brief | None = None) -> Driver:
        """Returns a new driver for one command, so that a write that is requested again is not suppressed as a repeat."""
        options = brief.options if brief else self._options({})
        driver = Driver(
            self._window,
            self._snapshotter,
            events=self._events,
            budget=Budget(options.max_steps, options.timeout, max_cost=options.max_cost),
            rules=brief.rules if brief else None,
            history=self._history,
            fallbacks=fallbacks_outside_a_run(options),
            enabled=options.enable,
            actor=self._actor,
        )
        driver.gate.limit, driver.credentials = options.max_changes, self._credentials
        return driver


def extraction(
    what: str,
    schema: Any = None,
    *,
    format: Format | None = None,
    all_pages: bool = False,
    max_pages: int | None = None,
    next: str | None = None,
    more: str | None = None,
) -> dict[str, Any]:
    """Returns the parameters of the `extract` action. A ref or a selector in place of words becomes its target."""
    aim = "target" if re.fullmatch(r"@e\d+|(css|xpath)=.+", what.strip(), re.S) else "what"
    given = {"max_pages": max_pages, "next": next, "more": more}
    paging = {name: value for name, value in given.items() if value is not None}
    return {
        aim: what,
        "format": format and {"json": None, "csv": "rows"}.get(format, format),
        "schema": schema,
        "all_pages": all_pages or bool(paging),
        **paging,
    }


def _data_of(outcome: Outcome) -> Any:
    if outcome.refusal == "invalid":
        raise UsageError(outcome.summary)
    if not outcome.ok:
        raise PageError(outcome.problem or outcome.summary)
    return outcome.data
