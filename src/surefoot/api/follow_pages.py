"""Reads the same fields from each row's own page, for `follow`.

Every page is rendered, since a script or a style may change it. A field is read from a fact, such as "Price: 5", whose
label fits its name. Failing that, a model reads it on the first pages, and a rule for where it stands is learned from
those answers. `follow.js` proposes and applies the rules. A fact is `stated` unless only the layout pairs its label
with its value.
"""

from __future__ import annotations

import asyncio
import contextlib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from surefoot.actions.context import BaseDriver
from surefoot.browser.side_tab import call_isolated
from surefoot.core.errors import PageError
from surefoot.core.snapshot import Snapshot
from surefoot.core.text import fold, mentions, spaced
from surefoot.extraction.facts import facts_in, main_heading, record_in
from surefoot.extraction.label_matching import best_label
from surefoot.extraction.patterns import Pattern
from surefoot.perception.page_state import login_form
from surefoot.skills.looking import loaded, seek

Values = dict[str, str]

_BUSY = (429, 503)
_PAGES_FOR_A_MODEL = 3


@dataclass
class Field:
    name: str
    description: str = ""
    in_the_list: str | None = None
    """It is the list's column that is used if no page has the field."""
    label: str = ""
    """It is what the pages call the field."""
    needs_a_model: bool = False
    """It is true once a model has found the field on some page. Only then is a rule learned for it."""
    shown: Pattern = field(default_factory=Pattern)
    """It learns where the field stands. It has a `rule` once one has been right on two pages, and wrong on none."""


class PageReader:
    """Reads the given fields from one page after another. With no fields, it reads every labelled fact."""

    def __init__(self, fields: list[Field]) -> None:
        self.fields = fields
        self.was_busy = False
        """Once a site has said that it is busy, it gets one request at a time."""
        self._turn = asyncio.Lock()
        self.labels: dict[str, None] = {}
        """These are all the labels seen so far."""
        self.rendered = 0
        self.asked_a_model = 0

    async def read(self, driver: BaseDriver, url: str) -> Values:
        """Opens the page and returns its values. Raises `PageError` if it cannot be loaded."""
        async with self._turn if self.was_busy else contextlib.nullcontext():
            outcome = await seek(driver, "navigate", url=url)
        if outcome.http_status in _BUSY:  # navigating has waited and tried again already
            raise TooBusy(outcome.problem)
        # Navigating remarks "answered 429; reloaded after 2 s" when it had to try again.
        self.was_busy |= any(each.startswith("answered ") for each in outcome.remarks)
        if not outcome.ok:
            raise PageError(outcome.problem or outcome.summary)
        return await self.read_shown(driver)

    async def read_shown(self, driver: BaseDriver) -> Values:
        page = await loaded(driver)
        if login_form(page):
            raise PageError("the page asks for a login")
        self.rendered += 1
        record = _facts(page, every=bool(self.fields))
        self.labels |= dict.fromkeys(record)
        if not self.fields:
            return record
        labels = {each.name: self._label_of(each, record) for each in self.fields}
        values = {name: record[label] for name, label in labels.items() if label}
        values |= await self._unlabelled(driver, [each for each in self.fields if each.name not in values])
        stated = {each.label for each in facts_in(page.root)}
        for each in self.fields:
            if (label := labels[each.name]) and label in stated:
                each.label = each.label or label
            if each.needs_a_model and not each.shown.rule:
                await _learn(driver, each.shown, each.label, values.get(each.name, ""))
        return values

    def _label_of(self, wanted: Field, record: Values) -> str | None:
        """Returns the field's label on this page. Once a page has used its exact name, a synonym no longer counts."""
        name = spaced(wanted.name)
        is_named_outright = fold(name) in map(fold, self.labels)
        labels = [each for each in record if not is_named_outright or mentions(each, name)]
        found = (best_label(each, labels) for each in (wanted.label, name, wanted.description) if each)
        return next(filter(None, found), None)

    async def _unlabelled(self, driver: BaseDriver, missing: list[Field]) -> Values:
        """Reads fields by rule, or else by a model, which after three pages gets only fields that it found before."""
        ruled = {each.name: rule for each in missing if each.needs_a_model and (rule := each.shown.rule)}
        found = (await _in_page(driver, rules=[*ruled.values()])) if ruled else []
        values = driver.secrets.redact_data({name: each for name, each in zip(ruled, found, strict=True) if each})
        is_early = self.asked_a_model < _PAGES_FOR_A_MODEL
        unknown = [each for each in missing if not (each.name in ruled or each.in_the_list or each.label)]
        if (asked := [each for each in unknown if is_early or each.needs_a_model]) and driver.fallbacks.reader:
            self.asked_a_model += 1
            values |= await _ask_a_model(driver, asked)
        return dict(values)


class TooBusy(Exception):
    """It is raised when the site keeps answering 429 or 503, so that no more pages are requested."""


async def _learn(driver: BaseDriver, pattern: Pattern, label: str, value: str) -> None:
    rules = pattern.candidates(await _in_page(driver, example={"label": label, "value": value}) if value else [])
    pattern.learn(value, rules, await _in_page(driver, rules=rules))


def _facts(page: Snapshot, every: bool) -> Values:
    """Returns the page's facts by label. Those that only the layout suggests are included if `every` is set."""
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
    return await call_isolated(driver.window.tab, _script(), job)


@cache
def _script() -> str:
    return files("surefoot.api").joinpath("follow.js").read_text("utf-8")
