"""Implements `surefoot memory`. A memory is a short fact about a site, which a run learned or the user added."""

from __future__ import annotations

from dataclasses import asdict
from typing import Literal

from cyclopts import App

from surefoot.cli.flags import JsonFlag
from surefoot.cli.output import say, say_json
from surefoot.core.errors import UsageError
from surefoot.core.limits import MEMORY_CHARACTERS, refuse_past
from surefoot.store.memory import EVERYWHERE, Kind, Memory, nearest, site_of
from surefoot.store.opening import open_store
from surefoot.store.recipes import StoredRecipe

memory = App(name="memory", help="List, search and forget what runs have learned. SUREFOOT_MEMORY=off turns it off.")

_MOST_FOUND = 10


@memory.default
@memory.command(name="list")
def list_(*, site: str | None = None, kind: Kind | None = None, json: JsonFlag = False) -> None:
    """List what is remembered, the latest used first.

    Parameters
    ----------
    site
        List only the memories of this host or URL.
    kind
        List only the memories of this kind.
    """
    _show(_remembered(site, kind), json)


@memory.command
def search(words: str, /, *, site: str | None = None, kind: Kind | None = None, json: JsonFlag = False) -> None:
    """Find memories by shared words and, with the extra `recall`, by meaning."""
    _show(nearest(words, _remembered(site, kind), _MOST_FOUND), json)


@memory.command
def add(
    key: str,
    value: str,
    /,
    *,
    site: str | None = None,
    kind: Literal["preference", "strategy", "custom"] = "preference",
    days: float | None = None,
) -> None:
    """Add a note for models to follow. It applies to every site and never expires, unless you say otherwise."""
    if not (key.strip() and value.strip()) or not (days is None or 0 < days < float("inf")):
        raise UsageError("give a key and a value, and for --days a number above 0")
    refuse_past(MEMORY_CHARACTERS, max(len(key), len(value)), "the note", "characters")
    open_store().memories.keep([Memory.new(site_of(site) if site else EVERYWHERE, kind, key, value, "user", days)])
    say(f"remembered {key}: {value}")


@memory.command
def forget(
    *ids: str, site: str | None = None, kind: Kind | None = None, all: bool = False, json: JsonFlag = False
) -> None:
    """Forget entries and learned recipes: by id, site or kind, or all."""
    if not (ids or site or kind or all):
        raise UsageError("say what to forget: ids, --site, --kind or --all")
    known = [each.id for each in _remembered(site, kind)]
    if unknown := [each for each in ids if each not in known]:
        raise UsageError(f"nothing has the id {unknown[0]}: `surefoot memory` lists them")
    store, forgotten = open_store(), list(ids) or known
    store.memories.forget(forgotten)
    store.recipes.forget(forgotten)
    say_json({"forgotten": forgotten}) if json else say(f"forgot {len(forgotten)}")


def _remembered(site: str | None, kind: Kind | None) -> list[Memory]:
    store = open_store()
    every = sorted([*store.memories.of(), *map(_as_memory, store.recipes.all())], key=lambda each: -each.accessed)
    return [each for each in every if kind in (None, each.kind) and (not site or each.site == site_of(site))]


def _as_memory(kept: StoredRecipe) -> Memory:
    """A learned recipe is shown as one more memory."""
    history = (kept.created, kept.accessed, None, kept.uses, kept.failures)
    return Memory(site_of(kept.url), "recipe", kept.recipe.get("goal", ""), kept.url, "run", *history, kept.id)


def _show(found: list[Memory], as_json: bool) -> None:
    if as_json:
        return say_json({"memories": list(map(asdict, found))})
    lines = (
        f"{each.id}  {each.site or 'every site'}  {each.kind}  x{each.uses}  {' '.join(str(each).split())}"
        for each in found
    )
    return say("\n".join(lines) or "nothing")
