"""Is it done? No navigator's word is taken for it: `done` needs evidence, and nothing that speaks against it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from surefoot.actions.driver import Driver
from surefoot.actions.edits import Edit
from surefoot.actions.gestures.conditions import holds
from surefoot.actions.progress import wait_for_work
from surefoot.actions.registry import registry
from surefoot.core.lexicon import lexicon
from surefoot.core.options import Check
from surefoot.core.outcome import Step, Write
from surefoot.core.result import Conclusion
from surefoot.core.snapshot import Element, Snapshot
from surefoot.grounding.questions import open_question
from surefoot.perception.context import described
from surefoot.perception.messages import tells_of_progress
from surefoot.perception.page_state import login_form

_MOST_EVIDENCE = 8
_MOST_WRITES_TOLD = 10
_ONLY_PREPARE = ("log_in", "clear_way", "scroll", "hover", "wait", "rows", "find_record")
_NOT_MODELS = ("user", "program", "recipe", "builtin")


async def verified(claim: Conclusion, driver: Driver, expect: Sequence[Check]) -> Conclusion:
    """The claim itself if the writes, the page and the user's checks all bear it out; else what is true instead.

    A claimant that has seen a guess and insists overrules it. Nobody overrules a fact, or the lack of evidence.
    """
    if claim.status != "done":
        return claim
    going_on = "" if claim.doubt_seen else await wait_for_work(driver)
    page = await driver.look()
    against = _fact_against(driver, page)
    if not (against or claim.doubt_seen):
        against = _refusal_on_the_page(driver) or _guess_against(claim, driver, page, going_on)
    if against := against or _lack_of_evidence(claim, driver, has_checks=bool(expect)):
        return replace(against, answer=claim.answer, data=claim.data)
    for write in _not_made_good(driver):  # only guesses are left, and they are overruled
        write.fate, write.is_guess = "accepted", False
    for check in expect:
        if not await holds(driver, check):
            return replace(claim, status="failed", reason=f"The expected {check} is false.")
    return claim


def with_its_writes(conclusion: Conclusion, driver: Driver) -> Conclusion:
    """For the end of a run. Unless it is done, a person must hear of what went through, and of what may have."""
    if conclusion.status == "done":
        return conclusion
    if unknown := unknown_write(driver):
        if conclusion.status in ("stuck", "failed"):
            conclusion = unknown
        elif conclusion.status == "error":
            conclusion = replace(conclusion, reason=f"{conclusion.reason}. {unknown.reason}")
    accepted = [each for each in driver.ledger.writes if each.fate == "accepted" and not each.is_aside]
    told = [f"{each}{' (a draft)' * each.is_draft}" for each in accepted if str(each) not in conclusion.reason]
    if not told:
        return conclusion
    said = conclusion.reason + "." * conclusion.reason[-1:].isalnum()
    more = f"; and {len(told) - _MOST_WRITES_TOLD} more" if len(told) > _MOST_WRITES_TOLD else ""
    return replace(conclusion, reason=f"{said} This went through: {'; '.join(told[:_MOST_WRITES_TOLD])}{more}.")


def unknown_write(driver: Driver) -> Conclusion | None:
    write = next((each for each in _not_made_good(driver) if each.fate == "unknown"), None)
    if not write:
        return None
    return Conclusion("needs_human", f"The fate of a write is unknown ({write}): check the site before trying again.")


def _not_made_good(driver: Driver) -> list[Write]:
    writes = [each for each in driver.ledger.writes if not each.is_aside]
    return [
        write
        for index, write in enumerate(writes)
        if write.fate != "accepted" and not any(_makes_good(later, write) for later in writes[index + 1 :])
    ]


def _makes_good(later: Write, write: Write) -> bool:
    """A save makes up for any draft before it. A refused write is made good by another to the same place."""
    is_alike = later.url.partition("?")[0] == write.url.partition("?")[0] and later.record in (
        "",
        write.record or later.record,
    )
    if write.is_draft:
        return later.fate == "accepted" and (is_alike or not later.is_draft)
    return later.fate == "accepted" and is_alike and write.fate == "refused"


def _gestures(driver: Driver) -> list[Step]:
    return [each for step in driver.steps for each in step.gestures()]


def _last_commit(driver: Driver) -> Step | None:
    """Unless a write has been accepted since."""
    for step in reversed(_gestures(driver)):
        if step.commits and step.outcome.refusal != "repeat":
            return step
        if any(each.fate == "accepted" for each in step.outcome.writes):
            break
    return None


def _refusal_of(write: Write, driver: Driver) -> str:
    step = next((each for each in _gestures(driver) if write in each.outcome.writes), None)
    return f"The site refused: {(step and step.outcome.problem) or write}"


def _fact_against(driver: Driver, page: Snapshot) -> Conclusion | None:
    if unknown := unknown_write(driver):
        return unknown
    if refused := next((each for each in _not_made_good(driver) if not each.is_guess), None):
        return Conclusion("failed", _refusal_of(refused, driver))
    if page.dialog:
        return Conclusion("stuck", f"A dialog is still open: {page.dialog}.")
    if last := _last_commit(driver):
        outcome = last.outcome
        why = f"The last commit did not go through: {outcome.problem or outcome.summary}"
        if outcome.refusal in ("blocked", "needs_human"):
            return Conclusion("needs_human" if outcome.refusal == "needs_human" else "stuck", why)
        if outcome.problem and outcome.invalid and not outcome.writes:
            return Conclusion("failed", why)
    if (page.http_status or 0) >= 400 and not driver.ledger.writes:
        return Conclusion("failed", f"The page answered {page.http_status}.")
    return None


def _refusal_on_the_page(driver: Driver) -> Conclusion | None:
    """A model may know better than our reading of a message, so it is asked. Nobody else can be."""
    last, guessed = _last_commit(driver), _not_made_good(driver)
    if guessed:
        why = _refusal_of(guessed[0], driver)
    elif last and last.outcome.problem:
        why = f"The last commit did not go through: {last.outcome.problem}"
    else:
        return None
    return Conclusion("failed" if driver.actor in _NOT_MODELS else "stuck", why)


def _guess_against(claim: Conclusion, driver: Driver, page: Snapshot, going_on: str) -> Conclusion | None:
    last = _last_commit(driver)
    if going_on and not lexicon("safety")["unsaved"].occurs_in(going_on):
        return Conclusion("stuck", f'The page still says "{going_on}".')
    if going_on and not (claim.unsent_is_meant or _unsent(claim, driver)):
        return Conclusion("stuck", f'The page says "{going_on}".')
    if last and not claim.unsent_is_meant and (yes := _unanswered_question(last, page)):
        return Conclusion("stuck", f'The page still asks "are you sure?": {described(yes)} was not pressed.')
    if last and _ended_at_a_login(last, driver, page):
        return Conclusion("stuck", "The site asks for a login, so the change may not have been made.")
    return None


def _unanswered_question(last: Step, page: Snapshot) -> Element | None:
    outcome = last.outcome
    has_only_asked = not (outcome.writes or any(each.tone == "success" for each in outcome.messages))
    return open_question(page, last) if has_only_asked and (page.modal or outcome.navigated) else None


def _unsent(claim: Conclusion, driver: Driver) -> list[Edit]:
    return [] if claim.unsent_is_meant else [each for each in driver.ledger.edits.unsent if each.sender]


def _lack_of_evidence(claim: Conclusion, driver: Driver, has_checks: bool) -> Conclusion | None:
    """A quotation, which its navigator has found on the page, shows that a thing was so already. So do the user's checks."""
    steps, last, is_shown = _gestures(driver), _last_commit(driver), bool(claim.quote) or has_checks
    came_to_nothing = last is not None and not _has_effect(steps[steps.index(last) :])
    reports = claim.answer is not None or claim.data is not None
    if last and last.outcome.refusal and came_to_nothing and not claim.quote:
        why = f"The last commit did not go through: {last.outcome.summary}"
    elif unsent := _unsent(claim, driver):
        fields, button = ", ".join(f'"{each.field.name}"' for each in unsent), unsent[0].sender or unsent[0].field
        why = f"Nothing has been sent since {fields} changed: {described(button)} was not pressed."
    elif mismatches := driver.ledger.edits.mismatches:
        why = f"{'; '.join(mismatches)}."
    elif last and came_to_nothing and not is_shown:
        why = f"Nothing came of the last commit: {last.outcome.summary}."
    elif driver.actor not in _NOT_MODELS and not (reports or is_shown or _has_effect(_work_of(driver))):
        why = "No step has had any effect, and no answer was given."
    else:
        return None
    return Conclusion("stuck", why)


def _work_of(driver: Driver) -> list[Step]:
    """Logging in and looking about do nothing towards a goal."""
    return [each for step in driver.steps if step.action not in _ONLY_PREPARE for each in step.gestures()]


def _ended_at_a_login(last: Step, driver: Driver, page: Snapshot) -> bool:
    """As a form does that is sent after its session has run out. A change of password ends there rightly."""
    outcome, name = last.outcome, last.target.name if last.target else ""
    if not (outcome.writes and outcome.navigated and outcome.url == page.url and login_form(page)):
        return False
    is_about_logins = lexicon("safety")["ends_a_session"].occurs_in(f"{name} {last.started_on}")
    typed_a_password = any(
        each.target and each.target.is_password and each.started_on == last.started_on for each in _gestures(driver)
    )
    return not (is_about_logins or typed_a_password or any(each.tone == "success" for each in outcome.messages))


def _has_effect(steps: Sequence[Step]) -> bool:
    """A step that sets a field and finds it so already has had its effect."""
    effects = {each.name: each.effect for each in registry}

    def has_one(step: Step) -> bool:
        outcome, effect = step.outcome, effects.get(step.action)
        return bool(outcome.writes or outcome.messages) or (
            outcome.ok and (effect == "sets" or (effect == "acts" and not outcome.no_effect))
        )

    return any(map(has_one, steps))


def evidence(steps: Sequence[Step]) -> list[str]:
    """What the site answered to each write, and what it said last."""
    found: list[str] = []
    for step in steps:
        outcome = step.outcome
        if outcome.writes or outcome.downloads or step is steps[-1]:
            said = (each.text for each in outcome.messages if not tells_of_progress(each.text))
            found += [*map(str, outcome.writes), *said, *outcome.invalid]
            found += (f"downloaded {each}" for each in outcome.downloads)
    return list(dict.fromkeys(found))[-_MOST_EVIDENCE:]
