"""Asks a model to pick an element, classify a request or extract data, when the page's structure is not enough."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from surefoot.actions.context import BaseDriver, Fallbacks, StepContext
from surefoot.actions.driver import Driver
from surefoot.core.errors import ModelError, Refused
from surefoot.core.outcome import Ruling
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip, mentions
from surefoot.extraction.by_model import read_by_model
from surefoot.extraction.choose import Unfit
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.rank import Match
from surefoot.grounding.terms import are_opposites
from surefoot.models.client import LanguageModel, NoAnswer
from surefoot.models.untrusted import EXPLANATION, fenced
from surefoot.perception.context import described
from surefoot.perception.private_fields import without_passwords_shown
from surefoot.perception.records import key_of

_PICK = f"Say which element of a web page the words mean: its ref, or none if you are not sure. {EXPLANATION}"
_RULE = (
    "A web page is about to send this request. Say what every request of its kind does, whatever its values. read: it only "
    "fetches data. incidental: a side effect of looking, such as marking as read, a view's settings or analytics. "
    f"write: it may change a record, or you are not sure. {EXPLANATION}"
)
_MOST_CANDIDATES = 60


def assisted(driver: Driver, model: LanguageModel) -> AbstractContextManager[None]:
    """Returns a context in which `extract` can fall back on this model, or on the configured extraction model.

    Targets get no fallback: a model that names one is shown the nearest candidates, and can choose for itself.
    """
    reader = replace(model, name=model.options.extraction_model or model.name)
    return driver.falling_back_on(Fallbacks(reader=partial(read_with, reader)))


def account_of(driver: BaseDriver, most: int = 0) -> str:
    """Returns one line for each step so far, or for the last `most` steps."""
    return "\n".join(clip("; ".join(each.outcome.lines()) or each.action, 240) for each in driver.steps[-most:])


async def pick_with(model: LanguageModel, words: str, page: Snapshot, matches: list[Match]) -> Element | None:
    others = sorted(
        (each for each in page.controls if not page.behind_modal(each)), key=lambda each: each.has("offscreen")
    )
    listed = [*(each.element for each in matches), *others]
    candidates = {each.ref: each for each in listed[:_MOST_CANDIDATES] if each.ref}
    schema = {
        "type": "object",
        "properties": {"ref": {"type": "string", "enum": [*candidates, "none"]}},
        "required": ["ref"],
    }
    held = {each: f' = "{clip(each.value, 60)}"' if each.value else "" for each in candidates.values()}
    elements = "\n".join(described(each) + value for each, value in held.items())
    elements = fenced(without_passwords_shown(elements, page.root))
    try:
        picked = candidates.get(str((await model.answer(_PICK, f"{elements}\nThe words: {words}", schema)).get("ref")))
    except NoAnswer:
        return None
    return picked if picked and _is_safe_to_take(words, picked) else None


def _is_safe_to_take(words: str, picked: Element) -> bool:
    """Rejects a pick that would commit to the opposite of the words, or to a record that they do not name."""
    if not looks_like_commit(picked):
        return True
    key = key_of(picked)
    return not are_opposites(words, picked.name) and (not key or any(mentions(words, cell) for cell in key))


async def classify_request(model: LanguageModel, kind: str) -> Ruling | None:
    rulings: tuple[Ruling, ...] = get_args(Ruling)
    schema = {"type": "object", "properties": {"does": {"type": "string", "enum": [*rulings]}}, "required": ["does"]}
    try:
        said = (await model.answer(_RULE, fenced(kind), schema)).get("does")
    except ModelError:
        return None
    return next((each for each in rulings if each == said), None)


async def read_with(model: LanguageModel, ctx: StepContext, what: str, target: str | None, schema: Any) -> Any:
    text = (await ctx.must("extract", format="markdown", target=target)).data
    background = "\n".join([*ctx.driver.notes, account_of(ctx.driver), f"Now at {ctx.before.url}"])
    credentials = ctx.driver.credentials
    ctx.outcome.summary = f"read {what or 'the data'} with {model.name}"
    try:
        return await read_by_model(model, what, credentials.named(text), schema, background, credentials.restored)
    except Unfit as unfit:
        raise Refused("not_found", str(unfit)) from None
