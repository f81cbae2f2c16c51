"""Completes a program's claim of `done` with a reason and with data, before the claim is verified."""

from __future__ import annotations

import contextlib
import json
from dataclasses import replace
from typing import Any

from surefoot.actions.driver import Driver
from surefoot.core.changes import summary
from surefoot.core.result import Conclusion
from surefoot.extraction.choose import Unfit
from surefoot.extraction.schema import json_schema, validated
from surefoot.safety.verdict import changes_in


async def completed(claim: Conclusion, driver: Driver, goal: str, schema: Any) -> Conclusion:
    """Returns the claim with a reason and with its data in the user's schema, or as `stuck` if the data does not fit."""
    claim = replace(claim, reason=claim.reason or _reason(claim, driver))
    if schema is None:
        return claim
    if claim.data is None and (claim.answer or "").lstrip().startswith(("[", "{")):
        with contextlib.suppress(ValueError):
            claim = replace(claim, answer=None, data=json.loads(claim.answer or ""))
    try:
        data = await _read(driver, goal, schema) if claim.data is None else claim.data
        return replace(claim, data=validated(data, schema))
    except Unfit as unfit:
        return replace(claim, status="stuck", reason=f"The data was not read: {unfit}.")


async def _read(driver: Driver, goal: str, schema: Any) -> Any:
    outcome = (await driver.step("extract", {"what": goal, "schema": json_schema(schema)}, counted=False)).outcome
    if not outcome.ok:
        raise Unfit(outcome.problem or outcome.summary)
    return outcome.data


def _reason(claim: Conclusion, driver: Driver) -> str:
    outcomes = [each.outcome for each in driver.steps]
    if changes := changes_in(driver.ledger):
        return summary(changes)
    if claim.answer is not None or claim.data is not None:
        return "Read from the page."
    return f"The last step: {outcomes[-1].summary}." if outcomes else "No step was needed."
