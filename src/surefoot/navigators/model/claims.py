"""What a model's own claim must bear out, before the checks that every navigator's claim faces."""

from __future__ import annotations

import re

from surefoot.actions.registry import registry
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Step
from surefoot.core.result import Conclusion
from surefoot.core.text import words
from surefoot.navigators.protocol import Task

_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_CLAUSE_END = re.compile(r"[,;.]\s|\b(?:and|then|please)\b", re.I)
_ONLY_MOVES = ("navigate", "back", "forward", "reload", "scroll", "hover", "tab", "web_search")


def acting_steps(task: Task) -> list[Step]:
    acting = {each.name for each in registry if each.changes_things}
    return [each for each in task.driver.steps if each.action in acting]


def is_question(goal: str) -> bool:
    return any(map(lexicon("goals")["verb_ask"].begins, clauses_of(goal)))


def clauses_of(goal: str) -> list[str]:
    """A quotation is never cut."""
    masked = _QUOTED.sub(lambda found: "Q" * len(found[0]), goal)
    edges = [0, *(at for found in _CLAUSE_END.finditer(masked) for at in found.span()), len(goal)]
    return [clause for start, end in zip(edges[::2], edges[1::2], strict=True) if (clause := goal[start:end].strip())]


def shows(text: str, quote: str) -> bool:
    """Word for word, whatever the case, spacing and punctuation."""
    return f" {' '.join(words(quote))} " in f" {' '.join(words(text))} "


def doubt_about(claim: Conclusion, task: Task, is_quoted: bool = False) -> str:
    """Why the steps do not bear out a claim of `done`. Empty if they do."""
    steps, reports = acting_steps(task), claim.answer is not None or claim.data is not None
    if asked := _commit_left_undone(task, steps):
        return f'The goal says "{asked}", and nothing has been sent or pressed to do that.'
    if not reports and is_question(task.goal):
        return "The goal asks for an answer, and none was given."
    if not steps:
        only_read = claim.data is not None or (reports and (is_quoted or is_question(task.goal)))
        return "" if only_read else "No step has been taken, and no answer with a quote shows that none was needed."
    last = steps[-1].outcome
    errors = [each.text for each in last.messages if each.tone == "error"]
    if is_question(task.goal) or last.refusal == "repeat":
        return ""
    if not last.ok or last.invalid or (errors and steps[-1].commits):
        return f"The last step did not work: {last.problem or ' '.join(errors + last.invalid) or last.summary}"
    return ""


def _commit_left_undone(task: Task, steps: list[Step]) -> str:
    if any(each.fate == "accepted" for each in task.driver.ledger.writes):
        return ""
    effective = [each for each in steps if each.action not in _ONLY_MOVES and each.outcome.ok]
    effective = [each for each in effective if each.commits or not each.outcome.no_effect]
    if effective and (registry[effective[-1].action].effect == "acts" or any(each.commits for each in effective)):
        return ""
    commits, settings = lexicon("page")["commit"], lexicon("goals")
    asked = (each for each in clauses_of(task.goal) if commits.begins(each))
    sets = ("verb_set", "verb_check", "verb_on", "verb_off", "verb_upload")
    return next((each for each in asked if not (effective and any(settings[verb].begins(each) for verb in sets))), "")


def site_said_no(task: Task) -> bool:
    """Whether the last steps hold any ground for `failed`."""
    return any(
        each.outcome.problem or each.outcome.blocked or each.outcome.refusal in ("absent", "blocked", "disabled")
        for each in task.driver.steps[-3:]
    )
