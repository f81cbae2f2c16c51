"""Loads a site's memories before a run, and saves what the run found out: pages, errors, controls and preferences.

A memory is a site, a kind, a key and a value. A mapping is one that leads from the user's words to a control with
another name, and it is scored by whether it worked. A step's `signature` describes the element that it acted on.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, get_args

from surefoot.actions.driver import Driver
from surefoot.actions.site_memory import control_name
from surefoot.agent.site_map import as_an_example, what_controls_open
from surefoot.core.errors import StoreError
from surefoot.core.outcome import Step, short_url
from surefoot.core.settings import settings
from surefoot.core.snapshot import LIST_ROLES
from surefoot.core.text import fold, mentions, words
from surefoot.programs.execution import Execution
from surefoot.recipes.effects import path_shape, write_shape
from surefoot.recipes.format import Recipe
from surefoot.recipes.learning.parameters import is_named_in
from surefoot.store.memory import EVERYWHERE, Kind, Memory, site_of

if TYPE_CHECKING:
    from surefoot.store.store import Store

_MOST_CONSULTED = 200
_CONSULTED = [each for each in get_args(Kind) if each != "page"]


async def load_memories(store: Store, url: str) -> Sequence[Memory]:
    if not settings().memory:
        return []
    sites = [site_of(url), EVERYWHERE]
    return await asyncio.to_thread(store.memories.of, sites, _CONSULTED, _MOST_CONSULTED)


async def remember_run(
    store: Store, driver: Driver, goal: str, executions: Sequence[Execution], recipe: Recipe | None, *, is_done: bool
) -> None:
    """Saves the run's memories. `goal` has no variables filled in, so that all the rows of a batch share one memory."""
    if not (settings().memory and (driver.steps or driver.to_remember)):
        return
    steps = driver.steps
    by_a_model = [each for each in executions if any(call.page for call in each.calls)]  # `page` is set for a model
    found = [*_pages(steps), *_errors_and_recoveries(steps), *what_controls_open(by_a_model, driver.snapshotter.latest)]
    found += driver.to_remember
    if is_done:
        found += [*_strategies(steps, goal, recipe if by_a_model else None), *_controls(steps), *_mappings(steps, goal)]

    def hidden(text: str) -> str:
        return driver.credentials.named(driver.secrets.redact(text))

    def keep() -> None:
        store.memories.keep([replace(each, key=hidden(each.key), value=hidden(each.value)) for each in found])
        for mapping in driver.site_memory.mappings:
            if uses := [each for each in steps if _used_mapping(mapping, each)]:
                served = is_done and all(each.outcome.ok and not each.outcome.no_effect for each in uses)
                store.memories.score([mapping.id], served=served)

    with contextlib.suppress(StoreError):  # the run's result matters more
        await asyncio.to_thread(keep)


async def remember_safety_facts(store: Store, driver: Driver, start: str) -> None:
    """Saves how a model classified each kind of request on the site, and which secrets are passwords."""
    reads, site = driver.gate.reads, site_of(start)
    found = [Memory.new(site, "request", each, reads.rulings[each]) for each in reads.asked if each in reads.rulings]
    new = (each for each in driver.secrets.passwords if each not in driver.site_memory.passwords)
    found += (Memory.new(site, "secret", each, "is typed only into password fields") for each in new)
    if settings().memory and found:
        with contextlib.suppress(StoreError):
            await asyncio.to_thread(store.memories.keep, found)


def _used_mapping(mapping: Memory, step: Step) -> bool:
    asked = f"{step.params.get('intent') or ''} {step.params.get('target')}"
    return _control(step) == mapping.value and mentions(asked, mapping.key)


def _control(step: Step) -> str:
    return control_name(step.target.role, step.target.name) if step.target else ""


def _title(step: Step) -> str:
    parts = (step.signature.title, step.signature.identity.heading) if step.signature else ()
    return " - ".join(dict.fromkeys(filter(None, parts)))


def _pages(steps: Sequence[Step]) -> Iterator[Memory]:
    for step in steps:
        if step.signature and "://" in step.started_on:
            yield Memory.new(site_of(step.started_on), "page", step.started_on, _title(step))


def _errors_and_recoveries(steps: Sequence[Step]) -> Iterator[Memory]:
    for at, step in enumerate(steps):
        outcome, site = step.outcome, site_of(step.started_on)
        if outcome.ok or "://" not in step.started_on or site != site_of(outcome.url):
            continue
        what = f"{step.action} {_control(step)} on {path_shape(step.started_on)}"
        if outcome.problem:
            yield Memory.new(site, "error", what, outcome.problem)
        later = steps[at + 1 :]  # if the same target works later, the steps in between are how to recover
        retries = (n for n, each in enumerate(later) if each.outcome.ok and step.target and each.target == step.target)
        again = next(retries, 0)
        if again and all(site_of(each.started_on) == site for each in later[:again]):
            between = ", ".join(f"{each.action} {_control(each)}".strip() for each in later[:again] if each.outcome.ok)
            yield Memory.new(site, "recovery", f"{what} failed", f"it worked after: {between}")


def _strategies(steps: Sequence[Step], goal: str, written: Recipe | None) -> Iterator[Memory]:
    """Yields the page on which the goal was carried out, and the program or route that did it."""
    last = next((each for each in reversed(steps) if each.outcome.writes), steps[-1])
    site = site_of(last.started_on)
    if {site_of(each.started_on) for each in steps} == {site}:
        yield Memory.new(site, "page", goal, f"{_title(last)} at {last.started_on}")
        way = [each.started_on for each in steps]
        turns = [short_url(way[0]), *(short_url(here) for before, here in pairwise(way) if here != before)]
        if written:
            yield Memory.new(site, "strategy", f"the program for: {goal}", as_an_example(written))
        elif len(turns) > 1:
            yield Memory.new(site, "strategy", goal, " > ".join(turns))


def _controls(steps: Sequence[Step]) -> Iterator[Memory]:
    """Yields what the site's buttons do, and which options the user chooses."""
    worked = (each for step in steps for each in ([step] if step.signature else step.children))
    for step in (each for each in worked if each.signature and each.outcome.ok):
        assert step.signature
        site, where = site_of(step.started_on), f"{_control(step)} on {path_shape(step.started_on)}"
        if step.signature.in_banner:
            yield Memory.new(site, "element", _control(step), "closes the cookie banner")
        elif step.outcome.writes:
            yield Memory.new(site, "element", where, f"sends {write_shape(step.outcome.writes[-1])}")
        is_a_choice = step.action == "select" or (step.action == "fill" and step.signature.identity.role in LIST_ROLES)
        if is_a_choice and step.signature.name and step.outcome.value:
            yield Memory.new(site, "preference", step.signature.name, step.outcome.value)


def _mappings(steps: Sequence[Step], goal: str) -> Iterator[Memory]:
    """Yields the user's words that led to a control with a different name."""
    for step in steps:
        signature, asked = step.signature, str(step.params.get("target"))
        only_led_on = step.outcome.ok and not (step.commits or step.outcome.writes or step.outcome.no_effect)
        if not signature or signature.key or not only_led_on:  # a `key` means that its name may not be enough
            continue
        is_from_the_goal = mentions(" ".join(words(goal)), " ".join(words(asked)))
        if is_from_the_goal and signature.name and not is_named_in(signature.name, asked):
            yield Memory.new(site_of(step.started_on), "mapping", fold(asked), _control(step))
