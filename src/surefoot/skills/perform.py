"""Runs an action for a program or a user, adding `row=`, `confirm=` and the search for a hidden or covered target.

With `row=`, the target is looked up in that row. One that is named only in part comes with a doubt, which blocks the
step's writes. Without `row=`, a step that picks a suggestion is skipped if `fill` has just picked it already.
"""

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
    """Holds the options that any action accepts. An action with its own parameter of either name keeps that parameter."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    row: Record | None = None
    confirm: bool | Literal["implied"] = False
    """"implied" confirms only a question that comes between a committing click and its write request."""


def checked(action: Action, given: dict[str, Any]) -> tuple[dict[str, Any], Extras]:
    """Splits the arguments into the action's parameters and the extras. Raises `Refused` if either is invalid."""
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
    """Runs the action, and returns its outcome. A refusal or a page error is reported in the outcome."""
    try:
        known = registry[action]
        params, extras = checked(known, params)
    except Refused as refusal:
        if Extras.model_fields.keys().isdisjoint(params):
            return await driver.do(action, **params)  # which refuses it too, as a step
        return Outcome(action if isinstance(action, str) else action.__name__, str(refusal), refusal.kind)
    try:
        outcome = await retry_if_covered(driver, partial(_run_on_target, driver, action, params, extras))
        return await _confirmed(driver, outcome) if outcome.ok and _should_confirm(driver, extras, outcome) else outcome
    except PageError as error:
        return Outcome(known.name, f"tried to {known.name}", problem=driver.secrets.redact(str(error)))


def _target(action: Action, params: dict[str, Any]) -> str:
    target = params.get("target") if action.is_built_in and "target" in action.schema.model_fields else None
    return str(target).strip() if isinstance(target, str | int) else ""


async def _run_on_target(driver: BaseDriver, named: Named, params: dict[str, Any], extras: Extras) -> Outcome:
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


def _should_confirm(driver: BaseDriver, extras: Extras, asked: Outcome) -> bool:
    """Plain steps pass "implied": a click that commits, such as Delete, and has sent nothing yet is then confirmed."""
    if extras.confirm != "implied":
        return extras.confirm
    is_a_commit = any(each.commits for step in driver.steps[-1:] for each in step.gestures())
    return not asked.writes and (is_a_commit or (asked.dialog is not None and asked.dialog.kind == "confirm"))


async def _confirmed(driver: BaseDriver, asked: Outcome) -> Outcome:
    """Confirms the site's question, if it asked one, and returns the combined outcome of both steps."""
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
