"""An action as programs and people ask for it: in a row, with its question answered, and wherever its target is."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from surefoot.actions.driver import Driver
from surefoot.actions.registry import Action, Named, registry
from surefoot.core.errors import PageError, Refused
from surefoot.core.outcome import Outcome
from surefoot.skills.dialogs import confirm, open_question
from surefoot.skills.records import Record
from surefoot.skills.row_targets import target_in


async def perform(driver: Driver, action: Named, params: dict[str, Any]) -> Outcome:
    """`driver.do`, plus `row` and `confirm`. An action that has a parameter of either name keeps it."""
    params = dict(params)
    try:
        known = registry[action]
    except Refused:
        return await driver.do(action, **params)
    row, confirms = (
        None if name in known.schema.model_fields else params.pop(name, None) for name in ("row", "confirm")
    )
    try:
        if row is not None:
            params["target"] = await target_in(driver, _as_record(row), _target(known, params), known.wants)
    except Refused as refusal:
        return Outcome(known.name, driver.secrets.redact(str(refusal)), refusal.kind)
    except PageError as error:
        return Outcome(known.name, f"tried to {known.name}", problem=driver.secrets.redact(str(error)))
    outcome = await driver.do(action, **params)
    return await _confirmed(driver, outcome) if confirms and outcome.ok else outcome


def _as_record(row: object) -> Record:
    try:
        record: Record = TypeAdapter(Record, config={"coerce_numbers_to_str": True}).validate_python(row)
    except ValidationError:
        raise Refused("invalid", "row: give the text of a cell, or a row's cells") from None
    return record


def _target(action: Action, params: dict[str, Any]) -> str:
    if not (action.is_built_in and "target" in action.schema.model_fields and params.get("target")):
        raise Refused("invalid", f"row: it says where a target is, and this {action.name} has none")
    action.validate(params)
    return str(params["target"]).strip()


async def _confirmed(driver: Driver, asked: Outcome) -> Outcome:
    """A site that does not ask is no fault. The outcome tells of both steps."""
    page, pressed = await driver.look(), driver.steps[-1].target if driver.steps else None
    if not (page.dialog or open_question(page, pressed)):
        return asked
    answered = await driver.do("dialog" if page.dialog and page.dialog.kind != "prompt" else confirm)
    return replace(
        answered,
        action=asked.action,
        summary=f"{asked.summary}{', but' if answered.refusal else ', then'} {answered.summary}",
        refusal=answered.refusal if not asked.writes else None,
        problem=answered.problem or (answered.summary if answered.refusal and asked.writes else ""),
        writes=asked.writes + answered.writes,
        navigated=asked.navigated or answered.navigated,
        downloads=asked.downloads + answered.downloads,
        no_effect=False,
    )
