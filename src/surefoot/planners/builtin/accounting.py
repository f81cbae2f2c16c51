"""Builtin may commit or write only while every word of the goal that means something is accounted for."""

from __future__ import annotations

import re

from surefoot.actions.context import StepContext
from surefoot.actions.guards.base import Guard
from surefoot.core.errors import Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Write
from surefoot.core.snapshot import Element
from surefoot.core.text import words
from surefoot.grounding.terms import terms
from surefoot.planners.builtin import asides
from surefoot.planners.builtin.checklist import Checklist
from surefoot.planners.builtin.executor import Executor
from surefoot.planners.builtin.facts import facts_in
from surefoot.planners.builtin.goal import Clause
from surefoot.planners.builtin.leftovers import strange_words
from surefoot.planners.builtin.literals import masked
from surefoot.planners.builtin.phrasing import describes_the_screen, is_order, is_small_talk, is_statement
from surefoot.planners.builtin.reading import read
from surefoot.planners.builtin.records import telling_terms
from surefoot.planners.builtin.verbs import ON_THE_PAGE
from surefoot.policy.requests import Request

_WORK_THE_PAGE = ON_THE_PAGE | {
    "add",
    "clear",
    "find",
    "filter",
    "sort",
    "download",
    "scroll",
    "hover",
    "back",
    "dismiss",
}
_LABEL_THEN_FACT = re.compile(r"(?:[\w-]+ ){0,2}[\w-]+(?:[:=] ?| )")


class Accounting(Guard):
    """A guard, so that it holds whichever way a step came about, and for a control that does not look like a commit."""

    def __init__(self, executor: Executor, checklist: Checklist) -> None:
        self._executor, self._checklist = executor, checklist
        self._control: Element | None = None

    async def check_step(self, ctx: StepContext) -> None:
        self._control = ctx.worked if ctx.worked and not ctx.worked.is_field else None
        if ctx.step.commits and not ctx.answers_a_banner and self._is_for_the_goal:
            self._refuse_if_unaccounted()

    async def check_request(self, request: Request, write: Write | None) -> None:
        if write and not write.is_aside and self._is_for_the_goal:
            self._refuse_if_unaccounted()

    @property
    def _is_for_the_goal(self) -> bool:
        return self._executor.intent != "log in" and not self._executor.task.driver.is_only_looking

    def _refuse_if_unaccounted(self) -> None:
        if why := self.objection():
            self._executor.objection = why
            raise Refused("invalid", why)

    def objection(self) -> str:
        """Why nothing may be sent; empty if it may."""
        checklist = self._checklist
        goal = [*checklist.done, *checklist.left]
        if checklist.left_over:
            return checklist.left_over
        asks = next((each for each in goal if each.source.endswith("?") and each.verb != "ask"), None)
        if asks and {"you", "u", "we", "please"}.isdisjoint(words(masked(self._executor.task.goal))):
            return f'"{asks.source}" is a question'
        stray = next((each for at, each in enumerate(goal) if not self._is_accounted_for(at, goal)), None)
        return f'nothing that it can do accounts for "{stray}"' if stray else ""

    def _is_accounted_for(self, at: int, goal: list[Clause]) -> bool:
        checklist, clause = self._checklist, goal[at]
        if clause in checklist.carried_out:
            return True
        if clause.verb == "keep":
            return asides.is_honoured(clause, goal, self._executor.now, self._control)
        if clause in checklist.passed_over:
            return asides.is_harmless_remark(at, goal, self._control)
        if at < len(checklist.done) + checklist.in_hand:  # a part of a chore, which has an audit of its own
            is_told = not is_statement(clause) or asides.is_harmless_remark(at, goal, self._control, in_a_chore=True)
            return is_told and not (clause.trigger and clause.is_optional)
        is_a_remark = is_statement(clause) or describes_the_screen(clause) or is_small_talk(clause)
        if not is_a_remark and self._is_a_later_step(clause, goal[at + 1 :]):
            return True
        return (is_a_remark or not is_order(clause)) and asides.is_harmless_remark(at, goal, self._control)

    def _is_a_later_step(self, clause: Clause, following: list[Clause]) -> bool:
        """Its page has not been seen, so only its shape can be judged: an order, a label, or a label and a value."""
        said, plain = words(masked(clause.source)), _lower_case(str(clause))
        if "but" in words(clause.joint) or said[-1] in ("first", "beforehand"):
            return False
        if clause.verb == "ask":
            is_asked = clause.source.endswith("?") or clause.joint.strip() != ","
            return is_asked and bool(clause.verb_words) and "should" not in said
        reading = read([clause], self._executor.now, None)
        if clause.verb in ("wait", "ensure"):
            return reading is not None or not ({"me", "my"} & {*said} or telling_terms(_lower_case(clause.rest))[2:])
        if asides.qualifies(plain):
            return False
        if reading and reading.move.action != "click":
            return True
        if asides.denies(plain) or asides.finite_verbs(plain):
            return False
        if reading or clause.verb in _WORK_THE_PAGE or clause.cut == "path":
            return True
        return _is_a_label(clause, following) or (is_order(clause) and self._is_a_plain_order(clause))

    def _is_a_plain_order(self, clause: Clause) -> bool:
        """ "Place the order" may be for a later page. "Hold off for today" and "stop short of it" name nothing to work."""
        now, said = self._executor.now, words(clause.text)
        seen = terms(" ".join([now.page.title, str(self._control), *(name for _, name in now.seen)]))
        strange = strange_words(_lower_case(clause.text.partition(" ")[2]), seen)
        if clause.verb == "confirm":
            return not strange
        if lexicon("goals")["submit"].begins(clause.text) or lexicon("page")["commit"].begins(clause.text):
            return len(strange) <= 1
        return not strange and ("the" in said or _has_a_name(clause.text))


def _lower_case(text: str) -> str:
    """Without what may be a label or a value."""
    return " ".join(each for each in masked(text).split() if each.islower())


def _has_a_name(text: str) -> bool:
    return any(each.kind not in ("date", "time") for each in facts_in(text))


def _is_a_label(clause: Clause, following: list[Clause]) -> bool:
    """ "Invoices"; or "city Leeds", if an order follows that may send it."""
    if not _lower_case(clause.text):
        return _has_a_name(f"the {clause.text}")
    label = _LABEL_THEN_FACT.match(clause.text)
    ends_in_a_value = any(each.end == len(clause.text) for each in facts_in(clause.text))
    is_a_setting = (label and (":" in label[0] or ends_in_a_value)) or {"as", "into"} & {*words(masked(clause.text))}
    return bool(is_a_setting) and any(map(is_order, following))
