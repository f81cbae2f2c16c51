"""No navigator's word is taken for success."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from surefoot.actions.driver import Driver
from surefoot.actions.gestures.conditions import holds
from surefoot.core.options import Check
from surefoot.core.outcome import Step, Write
from surefoot.core.result import Conclusion

_MOST_EVIDENCE = 8


async def verified(claim: Conclusion, driver: Driver, expect: Sequence[Check]) -> Conclusion:
    """The claim itself if the writes, the page and the user's checks all bear it out; else what is true instead."""
    if claim.status != "done":
        return claim
    if contradiction := await _contradiction(driver):
        return replace(contradiction, answer=claim.answer, data=claim.data)
    for check in expect:
        if not await holds(driver, check):
            return replace(claim, status="failed", reason=f"The expected {check} is false.")
    return claim


def unknown_write(driver: Driver) -> Conclusion | None:
    """However a run ends, a person must hear of a write that may or may not have gone through."""
    write = next((each for each in driver.ledger.writes if each.fate == "unknown"), None)
    if not write:
        return None
    return Conclusion("needs_human", f"The fate of a write is unknown ({write}): check the site before trying again.")


async def _contradiction(driver: Driver) -> Conclusion | None:
    if unknown := unknown_write(driver):
        return unknown
    writes = driver.ledger.writes
    for index, write in enumerate(writes):
        if write.fate == "refused" and not any(_makes_good(later, write) for later in writes[index + 1 :]):
            step = next((each for each in driver.steps if write in each.outcome.writes), None)
            return Conclusion("failed", f"The site refused: {(step and step.outcome.problem) or write}")
    page = await driver.look()
    if page.dialog:
        return Conclusion("stuck", f"A dialog is still open: {page.dialog}.")
    last = next((each for each in reversed(driver.steps) if each.commits), None)
    if last and not last.outcome.ok and last.outcome.refusal != "repeat":
        return Conclusion(
            "stuck" if last.outcome.refusal else "failed",
            f"The last commit did not go through: {last.outcome.problem or last.outcome.summary}",
        )
    if (page.http_status or 0) >= 400 and not writes:
        return Conclusion("failed", f"The page answered {page.http_status}.")
    return None


def _makes_good(later: Write, refused: Write) -> bool:
    return later.fate == "accepted" and later.url.partition("?")[0] == refused.url.partition("?")[0]


def evidence(steps: Sequence[Step]) -> list[str]:
    """What the site answered to each write, and what it said last."""
    found: list[str] = []
    for step in steps:
        outcome = step.outcome
        if outcome.writes or outcome.downloads or step is steps[-1]:
            found += [*map(str, outcome.writes), *(each.text for each in outcome.messages), *outcome.invalid]
            found += (f"downloaded {each}" for each in outcome.downloads)
    return list(dict.fromkeys(found))[-_MOST_EVIDENCE:]
