"""An action as programs and people ask for it: in a row, with its question answered, and wherever its target is."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from surefoot.actions.context import BaseDriver
from surefoot.actions.registry import Action, Named, registry
from surefoot.core.errors import PageError, Refused
from surefoot.core.options import explain
from surefoot.core.outcome import Outcome
from surefoot.skills.covers import retry_if_covered
from surefoot.skills.dialogs import confirm, pending_question
from surefoot.skills.hidden_targets import reveal_target
from surefoot.skills.pickers import already_picked
from surefoot.skills.records import Record
from surefoot.skills.row_targets import target_in


class Extras(BaseModel):
    """What any action may be given beside its own parameters. One that has a parameter of either name keeps it."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    row: Record | None = None
    confirm: bool | Literal["implied"] = False
    """An implied yes is given only to a question that stands between a commit and its write."""


def checked(action: Action, given: dict[str, Any]) -> tuple[dict[str, Any], Extras]:
    """The action's own parameters, and the extras. Refuses what `perform` would find invalid."""
    names = Extras.model_fields.keys() - action.schema.model_fields.keys()
    params = {name: value for name, value in given.items() if name not in names}
    try:
        extras = Extras.model_validate({name: given[name] for name in names if given.get(name) is not None})
    except ValidationError as error:
        raise Refused("invalid", f"{action.name}: {explain(error)}") from None
    if extras.row is not None and not _target(action, params):
        raise Refused("invalid", f"{action.name}: row says where a target is, and there is no target")
    action.validate(params)
    return params, extras


async def perform(driver: BaseDriver, action: Named, params: dict[str, Any]) -> Outcome:
    """`driver.do`, plus `row` and `confirm`, and plus looking for a target that is out of sight or covered."""
    try:
        known = registry[action]
        params, extras = checked(known, params)
    except Refused as refusal:
        if Extras.model_fields.keys().isdisjoint(params):
            return await driver.do(action, **params)  # which refuses it too, as a step
        return Outcome(action if isinstance(action, str) else action.__name__, str(refusal), refusal.kind)
    try:
        outcome = await retry_if_covered(driver, partial(_aimed, driver, action, params, extras))
        return await _confirmed(driver, outcome) if outcome.ok and _says_yes(driver, extras, outcome) else outcome
    except PageError as error:
        return Outcome(known.name, f"tried to {known.name}", problem=driver.secrets.redact(str(error)))


def _target(action: Action, params: dict[str, Any]) -> str:
    target = params.get("target") if action.is_built_in and "target" in action.schema.model_fields else None
    return str(target).strip() if isinstance(target, str | int) else ""


async def _aimed(driver: BaseDriver, named: Named, params: dict[str, Any], extras: Extras) -> Outcome:
    action = registry[named]
    target, doubt = _target(action, params), ""
    try:
        if extras.row is not None:
            acts = action.changes_things and action.name not in ("hover", "scroll")
            aim = await target_in(driver, extras.row, target, action.wants, acts=acts)
            params, doubt = params | {"target": aim.at}, aim.doubt
        elif picked := await already_picked(driver, action.name, params):
            return picked
        elif target:
            await reveal_target(driver, target, action.wants)
    except Refused as refusal:
        return Outcome(action.name, driver.secrets.redact(str(refusal)), refusal.kind, url=(await driver.look()).url)
    with driver.in_doubt(doubt):
        return await driver.do(named, **params)


def _says_yes(driver: BaseDriver, extras: Extras, asked: Outcome) -> bool:
    if extras.confirm != "implied":
        return extras.confirm
    is_a_commit = any(each.commits for step in driver.steps[-1:] for each in step.gestures())
    return not asked.writes and (is_a_commit or (asked.dialog is not None and asked.dialog.kind == "confirm"))


async def _confirmed(driver: BaseDriver, asked: Outcome) -> Outcome:
    """A site that does not ask is no fault. The outcome tells of both steps."""
    if not await pending_question(driver):
        return asked
    answered = await driver.do(confirm)
    return replace(
        answered,
        action=asked.action,
        summary=f"{asked.summary}{', but' if answered.refusal else ', then'} {answered.summary}",
        refusal=None if asked.writes else answered.refusal,
        problem=answered.problem or (answered.summary if answered.refusal and asked.writes else ""),
        writes=asked.writes + answered.writes,
        navigated=asked.navigated or answered.navigated,
        downloads=asked.downloads + answered.downloads,
        no_effect=False,
    )
