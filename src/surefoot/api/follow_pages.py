"""Reading the same fields from many pages.

The first pages are rendered and read as a person sees them, and by a model where they need one. That shows where each field
stands. The rest are only fetched and parsed, unless one of them strays from the pattern.
"""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from surefoot.actions.context import BaseDriver
from surefoot.actions.recovery import retry_delay
from surefoot.browser.side_tab import call_apart
from surefoot.core.errors import PageError
from surefoot.core.snapshot import Snapshot
from surefoot.core.text import fold, spaced
from surefoot.extraction.facts import facts_in, main_heading, record_in
from surefoot.extraction.label_matching import best_label
from surefoot.extraction.patterns import Pattern, Rule
from surefoot.perception.page_state import login_form
from surefoot.skills.walker import loaded, seek

Values = dict[str, str]

_BUSY = (429, 503)
_SECONDS_WHEN_BUSY = (2.0, 5.0, 10.0, 30.0)
_LONGEST_WAIT = 300.0
_PAGES_FOR_A_MODEL = 3


@dataclass
class Field:
    name: str
    description: str = ""
    in_the_list: str | None = None
    """The list's column that stands in when no page has it."""
    label: str = ""
    """What the pages call it."""
    needs_a_model: bool = False
    shown: Pattern = field(default_factory=Pattern)
    """Where it stands in a rendered page."""
    served: Pattern = field(default_factory=Pattern)
    """Where it stands in the HTML that the server sends."""

    @property
    def words(self) -> str:
        return self.label or spaced(self.name)


class Throttle:
    """Once a site says that it is busy, everyone waits, and then it gets one request at a time."""

    def __init__(self) -> None:
        self.was_busy = False
        self._until = 0.0
        self._lock = asyncio.Lock()

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._lock if self.was_busy else contextlib.nullcontext():
            await asyncio.sleep(self._until - time.monotonic())
            yield

    def back_off(self, seconds: float) -> None:
        self.was_busy, self._until = True, max(self._until, time.monotonic() + seconds)


class PageReader:
    """With no fields, it reads every labelled fact, and so renders every page."""

    def __init__(self, fields: list[Field]) -> None:
        self.fields = fields
        self.throttle = Throttle()
        self.labels: dict[str, None] = {}
        """All that the rendered pages had."""
        self.rendered = 0
        self.asked_a_model = 0

    async def read(self, driver: BaseDriver, url: str) -> Values:
        """Raises `PageError` if the page cannot be had."""
        values = await self._fetch(driver, url) if self._may_fetch(driver) else None
        return driver.secrets.redact_data(values) if values else await self._render(driver, url)

    def _may_fetch(self, driver: BaseDriver) -> bool:
        """A field that has been seen and has no rule yet may be one that a script draws."""
        seen = [each for each in self.fields if each.served.examples]
        return bool(seen) and all(each.served.rule for each in seen) and driver.window.tab.url.startswith("http")

    async def _fetch(self, driver: BaseDriver, url: str) -> Values | None:
        rules = {each.name: rule for each in self.fields if (rule := each.served.rule)}
        answer = await self._served(driver, url, [*rules.values()], [each.words for each in self.fields])
        values = {name: value for name, value in zip(rules, answer["values"], strict=True) if value}
        for each in self.fields:
            is_placed = "selector" in rules.get(each.name, {})
            may_be_there = each.words in answer["mentioned"] and (each.name in rules or not each.in_the_list)
            if each.name not in values and (may_be_there or (is_placed and not each.needs_a_model)):
                return None
        return values if answer["status"] == 200 else None

    async def _served(self, driver: BaseDriver, url: str, rules: list[Rule], words: list[str]) -> dict[str, Any]:
        for seconds in _SECONDS_WHEN_BUSY:
            async with self.throttle.turn():
                answer: dict[str, Any] = await _in_page(
                    driver, url=driver.secrets.in_address(url), rules=rules, words=words
                )
                if answer["status"] not in _BUSY:
                    return answer
                if (delay := retry_delay(answer["retry_after"], seconds)) > _LONGEST_WAIT:
                    raise TooBusy(f"the site asks for a wait of {delay:.0f} s")
                self.throttle.back_off(delay)
        raise TooBusy(f"the site keeps answering {answer['status']}")

    async def _render(self, driver: BaseDriver, url: str) -> Values:
        async with self.throttle.turn():
            outcome = await seek(driver, "navigate", url=url)
        if outcome.http_status in _BUSY:  # navigating has waited and tried again already
            raise TooBusy(outcome.problem)
        if any(each.startswith("answered ") for each in outcome.remarks):
            self.throttle.back_off(0)
        if not outcome.ok:
            raise PageError(outcome.problem or outcome.summary)
        return await self.read_shown(driver)

    async def read_shown(self, driver: BaseDriver, may_fetch: bool = True) -> Values:
        page = await loaded(driver)
        if login_form(page):
            raise PageError("it asks for a login")
        self.rendered += 1
        record = _facts(page, every=bool(self.fields))
        self.labels |= dict.fromkeys(record)
        if not self.fields:
            return record
        labels = {each.name: self._label_of(each, record) for each in self.fields}
        values = {name: record[label] for name, label in labels.items() if label}
        values |= await self._unlabelled(driver, [each for each in self.fields if each.name not in values])
        stated = {each.label for each in facts_in(page.root)}
        await self._learn(
            driver, page, values, {name: each for name, each in labels.items() if each in stated}, may_fetch
        )
        return values

    def _label_of(self, wanted: Field, record: Values) -> str | None:
        said = (wanted.label, spaced(wanted.name), wanted.description)
        return next(filter(None, (best_label(each, list(record)) for each in said if each)), None)

    async def _unlabelled(self, driver: BaseDriver, missing: list[Field]) -> Values:
        """A model is asked about the first pages; and later only for what it found there and no rule can."""
        ruled = {each.name: rule for each in missing if each.needs_a_model and (rule := each.shown.rule)}
        found = (await _in_page(driver, rules=[*ruled.values()]))["values"] if ruled else []
        values = driver.secrets.redact_data({name: each for name, each in zip(ruled, found, strict=True) if each})
        is_early = self.asked_a_model < _PAGES_FOR_A_MODEL
        unknown = [each for each in missing if not (each.name in ruled or each.in_the_list or each.label)]
        if (asked := [each for each in unknown if is_early or each.needs_a_model]) and driver.fallbacks.reader:
            self.asked_a_model += 1
            values |= await _ask_a_model(driver, asked)
        return dict(values)

    async def _learn(
        self, driver: BaseDriver, page: Snapshot, values: Values, labels: dict[str, Any], may_fetch: bool
    ) -> None:
        rules: dict[str, list[Rule]] = {}
        for each in (each for each in self.fields if not each.served.rule):
            each.label, value = labels.get(each.name, each.label), values.get(each.name, "")
            proposed = await _in_page(driver, example={"label": each.label, "value": value}) if value else []
            rules[each.name] = each.shown.candidates(proposed)
            each.shown.learn(value, rules[each.name], (await _in_page(driver, rules=rules[each.name]))["values"])
        is_worth_it = may_fetch and not any(each.served.is_hopeless for each in self.fields)
        every = [rule for each in rules.values() for rule in each]
        found = iter((await self._served(driver, page.url, every, []))["values"] if every and is_worth_it else ())
        for each in (each for each in self.fields if each.name in rules):
            each.served.learn(
                values.get(each.name, ""), rules[each.name], [next(found, None) for _ in rules[each.name]]
            )


class TooBusy(Exception):
    """The site wants no more for now, so no other page is asked for either."""


def _facts(page: Snapshot, every: bool) -> Values:
    """A label and a value that only stand side by side count if they are asked for by name."""
    scope = page.modal or page.root
    guessed = {each.label for each in facts_in(scope) if not (each.stated or every)}
    record = {label: value for label, value in record_in(scope).items() if label not in guessed}
    if every and (heading := main_heading(scope)) and "title" not in map(fold, record):
        record["title"] = heading
    return record


async def _ask_a_model(driver: BaseDriver, fields: list[Field]) -> Values:
    properties = {each.name: {"type": "string", "description": each.description} for each in fields}
    what = f"{', '.join(properties)}, each in the page's own words"
    outcome = await seek(driver, "extract", what=what, schema={"type": "object", "properties": properties})
    values = {name: value for name, value in (outcome.data or {}).items() if value}
    for each in fields:
        each.needs_a_model |= each.name in values
    return values


async def _in_page(driver: BaseDriver, **job: Any) -> Any:
    return await call_apart(driver.window.tab, _script(), job)


@cache
def _script() -> str:
    return files("surefoot.api").joinpath("follow.js").read_text("utf-8")
