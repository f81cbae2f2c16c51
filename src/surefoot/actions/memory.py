"""Defines `remember` and `recall`, which share facts between runs on a site, and `note`, which lasts for one run.

The driver's `actor` is whoever chooses the steps: the user, a program, a recipe, plain steps or a model. What a model
remembers waits in `to_remember`, and is stored only if the run is done and the model's program has passed review.
"""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from surefoot.actions.context import NOT_MODELS, StepContext
from surefoot.actions.registry import built_in
from surefoot.core.errors import Refused
from surefoot.core.limits import MEMORY_CHARACTERS
from surefoot.core.settings import settings
from surefoot.store.memory import EVERYWHERE, Memory, nearest, site_of
from surefoot.store.opening import open_store

if TYPE_CHECKING:
    from surefoot.store.memory_table import Memories

_MOST_RECALLED = 5
_LONGEST_NOTE = 2000


async def _memories() -> Memories:
    if not settings().memory:
        raise Refused("blocked", "memory is switched off by SUREFOOT_MEMORY")
    return (await asyncio.to_thread(open_store)).memories


def _the_only_site(ctx: StepContext) -> str:
    """Returns the current site. A run that has seen two is refused, since it could leak one's text into the other's memory."""
    driver, site = ctx.driver, site_of(ctx.before.url)
    seen = {site_of(url) for each in driver.steps for url in (each.started_on, each.outcome.url) if "://" in url}
    if driver.actor != "user" and seen - {site}:
        raise Refused("blocked", "memory is closed to a run that has been to more than one site")
    return site


@built_in(effect="free")
async def remember(
    ctx: StepContext,
    key: Annotated[str, Field(min_length=1, max_length=MEMORY_CHARACTERS)],
    value: Annotated[str, Field(min_length=1, max_length=MEMORY_CHARACTERS)],
    kind: Literal["custom", "preference", "strategy"] = "custom",
    days: Annotated[float, Field(gt=0, le=36_500)] | None = None,
) -> None:
    """Keep something for later runs on this site."""
    driver = ctx.driver
    key, value = (driver.secrets.redact(each) for each in (key, value))
    if any(each in f"{key} {value}" for each in driver.credentials):
        raise Refused("blocked", "a password or a card number is not remembered")
    memory = Memory.new(_the_only_site(ctx), kind, key, value, driver.actor, days)
    memories = await _memories()
    if driver.actor in NOT_MODELS:
        await asyncio.to_thread(memories.keep, [memory])
    else:
        driver.to_remember.append(memory)
    ctx.outcome.summary = f'remembered "{key}"'


@built_in(effect="free")
async def recall(ctx: StepContext, about: Annotated[str, Field(min_length=1)]) -> list[str]:
    """Look up, by meaning, what earlier runs on this site did and kept."""
    memories, sites = await _memories(), [_the_only_site(ctx), EVERYWHERE]
    found = await asyncio.to_thread(lambda: nearest(about, memories.of(sites), _MOST_RECALLED))
    await asyncio.to_thread(memories.score, [each.id for each in found], served=True)
    ctx.outcome.summary = f"recalled {len(found) or 'nothing'}"
    return [f"{each.kind}: {each}" for each in found]


@built_in(effect="free")
async def note(ctx: StepContext, text: Annotated[str, Field(min_length=1, max_length=_LONGEST_NOTE)]) -> None:
    """Keep a note for later in the run."""
    ctx.driver.notes.append(ctx.driver.secrets.redact(text))
    ctx.outcome.summary = "noted"
