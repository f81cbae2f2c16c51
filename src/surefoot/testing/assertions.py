"""Provides assertions that distinguish a fault of the site under test from a step that Surefoot did not understand."""

from __future__ import annotations

from typing import Literal

from surefoot.core.changes import table
from surefoot.core.outcome import Outcome
from surefoot.core.result import Result

Verdict = Literal["done", "refused", "not_understood", "failed"]

_NOT_UNDERSTOOD = ("invalid", "not_found", "ambiguous", "stale")


class SiteRefused(AssertionError):
    """The step ran, and the site rejected it."""


class NotUnderstood(AssertionError):
    """The test's words did not resolve to a step, so the site was not tested."""


def verdict(ending: Outcome | Result) -> Verdict:
    """Classifies how a step or a run ended. `failed` covers no effect, a false `expect`, a guard and a lost response.

    The site has refused if the last step that wrote or failed shows so. A step's `refusal` is Surefoot's own, as for a
    target that was not found. Its `problem` says what went wrong, and `invalid` has the complaints about its fields.
    """
    from surefoot.api.act import ActOutcome, happened  # late, since pytest loads the plugin for every project

    if isinstance(ending, Result):
        if ending.status == "done":
            return "done"
        steps, is_unresolved = [each.outcome for each in ending.steps], ending.status == "stuck"
    else:
        if happened(ending):
            return "done"
        steps = ending.steps if isinstance(ending, ActOutcome) and ending.steps else [ending]
        stopped_between_steps = bool(ending.problem) and steps[-1].ok
        is_unresolved = stopped_between_steps or steps[-1].refusal in _NOT_UNDERSTOOD
    last_try = next((each for each in reversed(steps) if each.writes or not each.ok), None)
    if last_try and _was_refused(last_try):
        return "refused"
    return "not_understood" if is_unresolved else "failed"


def _was_refused(step: Outcome) -> bool:
    complained = step.invalid or (step.http_status or 0) >= 400 or any(each.tone == "error" for each in step.messages)
    return any(write.fate == "refused" for write in step.writes) or bool(step.problem and complained)


def assert_done(ending: Outcome | Result) -> None:
    """Raises `SiteRefused`, `NotUnderstood` or a plain `AssertionError`, with the outcome, unless it worked."""
    __tracebackhide__ = True
    if (found := verdict(ending)) != "done":
        raise _failure(found, ending)


def assert_refused(ending: Outcome | Result, saying: str = "") -> None:
    """Passes only if the site itself rejected the step, with a message that contains `saying`."""
    __tracebackhide__ = True
    if (found := verdict(ending)) != "refused":
        raise _failure(found, ending, "the site was to refuse, but ")
    outcomes = [each.outcome for each in ending.steps] if isinstance(ending, Result) else [ending]
    remarks = (write.remark for each in outcomes for write in each.writes)
    messages = (message.text for each in outcomes for message in each.messages)
    texts = [*remarks, *messages, *(fault for each in outcomes for fault in (each.problem, *each.invalid))]
    if not any(saying.casefold() in each.casefold() for each in texts):
        raise AssertionError(f"the site refused, but did not say {saying!r}:\n{_describe(ending)}")


def _failure(found: Verdict, ending: Outcome | Result, lead: str = "") -> AssertionError:
    kind, words = {
        "done": (AssertionError, "it worked"),
        "refused": (SiteRefused, "the site refused"),
        "not_understood": (NotUnderstood, "the step was not understood"),
        "failed": (AssertionError, "it did not work"),
    }[found]
    return kind(f"{lead}{words}:\n{_describe(ending)}")


def _describe(ending: Outcome | Result) -> str:
    if isinstance(ending, Outcome):
        return "\n".join(ending.lines())
    steps = (line for step in ending.steps for line in step.outcome.lines())
    return "\n".join([*steps, f"{ending.status}: {ending.reason}", *table([each.to_json() for each in ending.changes])])
