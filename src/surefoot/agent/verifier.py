"""Checks a claim of `done`, by a recipe, a program or a model, against the final page, the steps and `--expect`.

It objects to what the page shows, to unfinished work, to a lack of evidence and to a false check, in that order.
`safety.verdict` weighs each `Objection` together with the ledger, which records what became of the run's writes. A
commit is a step that should send something, such as a click on Save. A guess is a finding that rests on reading the
page's words. A proof overrules it, and so does a model that has been shown it and insists (`doubt_seen`).
`ledger.standing` is the chore's own writes. An `unsent` edit is a changed field, and `sender` is its submit button.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from surefoot.actions.context import NOT_MODELS
from surefoot.actions.driver import Driver
from surefoot.actions.gestures.conditions import holds
from surefoot.actions.progress import wait_for_work
from surefoot.actions.registry import registry
from surefoot.core.lexicon import lexicon
from surefoot.core.options import Check
from surefoot.core.outcome import Step
from surefoot.core.result import Conclusion
from surefoot.core.snapshot import Snapshot
from surefoot.grounding.questions import question_on
from surefoot.perception.context import described
from surefoot.perception.messages import tells_of_progress
from surefoot.safety.verdict import Objection, unresolved_writes, verdict

_MOST_EVIDENCE = 8
_ONLY_LEAD_THERE = ("log_in", "navigate", "clear_way", "scroll", "hover", "wait")
_ONLY_PREPARE = ("log_in", "clear_way", "scroll", "hover", "wait", "rows", "find_record")


async def verified(claim: Conclusion, driver: Driver, expect: Sequence[Check], *, closes: bool = False) -> Conclusion:
    """Returns the claim if the ledger, the page and the user's checks all bear it out, and else what is true instead.

    `closes` says that the browser ends with the run.
    """
    if claim.status != "done":
        return claim
    ledger, is_a_model = driver.ledger, driver.actor not in NOT_MODELS
    busy_text = "" if claim.doubt_seen else await wait_for_work(driver)
    false_checks = [each for each in expect if not await holds(driver, each)]
    for check in (each for each in expect if each.kind == "text_contains"):
        ledger.expected(check.value, ledger.standing)  # accepts a doubtful write if its message is the expected one
    for write in unresolved_writes(ledger) if claim.doubt_seen else ():
        if write.is_guess and not ledger.found(write, "queued"):
            ledger.note(write, "known")  # the model's word that the message means success
    page = await driver.look()
    objections = [
        *_page_objections(driver, page),
        *_unfinished_work(claim, driver, page, busy_text, is_last_chance=closes and not expect),
        *_lack_of_evidence(claim, driver, has_checks=bool(expect)),
        *(Objection("failed", f"The expected {each} is false.") for each in false_checks),
    ]
    found, guesses = verdict(claim, ledger, objections), unresolved_writes(ledger)
    if is_a_model and found.status != "done" and guesses and all(each.is_guess for each in guesses):
        return replace(found, status="stuck")  # it may read the message better than we do, so it is asked
    return found


def _gestures(driver: Driver) -> list[Step]:
    return [each for step in driver.steps_that_count for each in step.gestures()]


def _last_commit(driver: Driver) -> Step | None:
    """Returns the last step that commits, unless a write has been accepted since."""
    for step in reversed(_gestures(driver)):
        if step.commits and step.outcome.refusal != "repeat":
            return step
        if any(each.fate == "accepted" for each in step.outcome.writes):
            break
    return None


def _page_objections(driver: Driver, page: Snapshot) -> Iterator[Objection]:
    if page.dialog:
        yield Objection("stuck", f"A dialog is still open: {page.dialog}.")
    if driver.gate.held:
        yield Objection("stuck", f"A write was held back, since it stands outside any change: {driver.gate.held[0]}.")
    if last := _last_commit(driver):
        outcome = last.outcome
        why = f"The last commit did not go through: {outcome.problem or outcome.summary}"
        if outcome.refusal in ("blocked", "needs_human"):
            yield Objection("needs_human" if outcome.refusal == "needs_human" else "stuck", why)
        if outcome.problem and not outcome.writes:  # unless a field is marked invalid, a model may read it better
            may_be_asked = driver.actor not in NOT_MODELS and not outcome.invalid
            yield Objection("stuck" if may_be_asked else "failed", why, is_guess=not outcome.invalid)
    if (page.http_status or 0) >= 400 and not driver.ledger.standing:
        yield Objection("failed", f"The page answered {page.http_status}.")


def _unfinished_work(
    claim: Conclusion, driver: Driver, page: Snapshot, busy_text: str, *, is_last_chance: bool
) -> Iterator[Objection]:
    """Yields objections to a progress text that has not gone (`busy_text`), an open question and unsent fields.

    The last two are allowed if only typing was asked for (`unsent_is_meant`), or a later command may finish the work.
    """
    may_go_on = claim.unsent_is_meant or (claim.may_go_on and not is_last_chance)
    unsent = [each for each in driver.ledger.edits.unsent if each.sender]
    if busy_text and not lexicon("safety")["unsaved"].occurs_in(busy_text):  # "Saving...", and not "Unsaved changes"
        yield Objection("stuck", f'The page still says "{busy_text}".', is_guess=True)
    elif busy_text and not (may_go_on or unsent):
        yield Objection("stuck", f'The page says "{busy_text}".', is_guess=True)
    if may_go_on:
        return
    if asked := _open_question(driver, page):
        yield Objection("stuck", f'The page still asks "are you sure?": {asked}.', is_guess=True)
    if unsent and not (claim.may_go_on and _was_typed_to_read(claim, driver)):
        fields, button = ", ".join(f'"{each.field.name}"' for each in unsent), unsent[0].sender or unsent[0].field
        yield Objection("stuck", f"Nothing has been sent since {fields} changed: {described(button)} was not pressed.")


def _open_question(driver: Driver, page: Snapshot) -> str:
    """Returns what is left of an "are you sure?" that the last step raised, in a dialog or on a page of its own."""
    last = _last_commit(driver) or next((each for each in reversed(_gestures(driver)) if each.target), None)
    if not last or last.outcome.writes or any(each.tone == "success" for each in last.outcome.messages):
        return ""
    question = question_on(page, last) if page.modal or (last.commits and last.outcome.navigated) else None
    if not question or question.is_a_form:
        return ""
    if not (last.commits or "?" in question.holder.text or question.is_named):  # a dialog may only show details
        return ""
    return f"{described(question.yes)} was not pressed" if question.yes else "it was not answered"


def _was_typed_to_read(claim: Conclusion, driver: Driver) -> bool:
    """Returns whether the run typed only to read a result and report it, as with a calculator."""
    return _reports(claim) and any(registry[each.action].effect == "reads" for each in driver.steps_that_count[-1:])


def _reports(claim: Conclusion) -> bool:
    return claim.answer is not None or claim.data is not None


def _lack_of_evidence(claim: Conclusion, driver: Driver, has_checks: bool) -> Iterator[Objection]:
    """Yields objections if nothing shows an effect. A quotation from the page, or the user's checks, show it was so already."""
    steps, last, was_so_already = _gestures(driver), _last_commit(driver), bool(claim.quote) or has_checks
    came_to_nothing = last is not None and not _has_effect(steps[steps.index(last) :])
    needs_an_effect = not (_reports(claim) or was_so_already)
    work = [each for each in driver.steps_that_count if each.action not in _ONLY_LEAD_THERE]
    if last and last.outcome.refusal and came_to_nothing and not claim.quote:
        yield Objection("stuck", f"The last commit did not go through: {last.outcome.summary}")
    if mismatches := driver.ledger.edits.mismatches:
        yield Objection("stuck", f"{'; '.join(mismatches)}.")
    if last and came_to_nothing and not was_so_already:
        yield Objection("stuck", f"Nothing came of the last commit: {last.outcome.summary}.")
    if needs_an_effect and work and not any(each.outcome.ok or each.outcome.writes for each in work):
        yield Objection("stuck", f"Every step failed; the last: {work[-1].outcome.problem or work[-1].outcome.summary}")
    attempts = [
        each for step in driver.steps_that_count if step.action not in _ONLY_PREPARE for each in step.gestures()
    ]
    if needs_an_effect and driver.actor not in NOT_MODELS and not (driver.ledger.count or _has_effect(attempts)):
        yield Objection("stuck", "No step has had any effect, and no answer was given.")


def _has_effect(steps: Sequence[Step]) -> bool:
    """Returns whether any step had an effect. One that finds its field already set counts."""
    effects = {each.name: each.effect for each in registry}
    for step in steps:
        outcome, effect = step.outcome, effects.get(step.action)
        has_acted = effect == "sets" or (effect == "acts" and not outcome.no_effect)
        if outcome.writes or outcome.messages or (outcome.ok and has_acted):
            return True
    return False


def evidence(steps: Sequence[Step]) -> list[str]:
    """Returns the site's response to each write, and its last messages."""
    found: list[str] = []
    for step in steps:
        outcome = step.outcome
        if outcome.writes or outcome.downloads or step is steps[-1]:
            said = (each.text for each in outcome.messages if not tells_of_progress(each.text))
            found += [*map(str, outcome.writes), *said, *outcome.invalid]
            found += (f"downloaded {each}" for each in outcome.downloads)
    return list(dict.fromkeys(found))[-_MOST_EVIDENCE:]
