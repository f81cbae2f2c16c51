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
from surefoot.navigators.builtin import asides
from surefoot.navigators.builtin.agenda import Agenda
from surefoot.navigators.builtin.facts import facts_in
from surefoot.navigators.builtin.goal import Clause
from surefoot.navigators.builtin.leftovers import strange_words
from surefoot.navigators.builtin.literals import masked
from surefoot.navigators.builtin.phrasing import describes_the_screen, is_order, is_small_talk, is_statement
from surefoot.navigators.builtin.pilot import Pilot
from surefoot.navigators.builtin.reading import read
from surefoot.navigators.builtin.records import telling_terms
from surefoot.policy.requests import Request

_LABEL_THEN_FACT = re.compile(r"(?:[\w-]+ ){0,2}[\w-]+(?:[:=] ?| )")


class Accounting(Guard):
    """A guard, so that it holds whichever way a step came about, and for a control that does not look like a commit."""

    def __init__(self, pilot: Pilot, agenda: Agenda) -> None:
        self._pilot, self._agenda = pilot, agenda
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
        return self._pilot.intent != "log in" and not self._pilot.task.driver.is_only_looking

    def _refuse_if_unaccounted(self) -> None:
        if why := self.objection():
            self._pilot.objection = why
            raise Refused("invalid", why)

    def objection(self) -> str:
        """Why nothing may be sent; empty if it may."""
        agenda = self._agenda
        goal = [*agenda.done, *agenda.left]
        if agenda.left_over:
            return agenda.left_over
        asks = next((each for each in goal if each.source.endswith("?") and each.verb != "ask"), None)
        if asks and {"you", "u", "we", "please"}.isdisjoint(words(masked(self._pilot.task.goal))):
            return f'"{asks.source}" is a question'
        stray = next((each for at, each in enumerate(goal) if not self._is_accounted_for(at, goal)), None)
        return f'nothing that it can do accounts for "{stray}"' if stray else ""

    def _is_accounted_for(self, at: int, goal: list[Clause]) -> bool:
        agenda, clause = self._agenda, goal[at]
        if clause in agenda.carried_out:
            return True
        if clause.verb == "keep":
            return asides.is_honoured(clause, goal, self._pilot.now, self._control)
        if clause in agenda.passed_over:
            return asides.is_harmless_remark(at, goal, self._control)
        if at < len(agenda.done) + agenda.in_hand:  # a part of a chore, which has an audit of its own
            is_told = not is_statement(clause) or asides.is_harmless_remark(at, goal, self._control, in_a_chore=True)
            return is_told and not (clause.trigger and clause.is_optional)
        is_a_remark = is_statement(clause) or describes_the_screen(clause) or is_small_talk(clause)
        if not is_a_remark and self._is_a_later_step(clause, goal[at + 1 :]):
            return True
        return (is_a_remark or not is_order(clause)) and asides.is_harmless_remark(at, goal, self._control)

    def _is_a_later_step(self, clause: Clause, following: list[Clause]) -> bool:
        """Its page has not been seen, so only its shape can be judged: an order, a label, or a label and a value."""
        goals, said = lexicon("goals"), words(masked(clause.source))
        if "but" in words(clause.joint) or said[-1] in ("first", "beforehand"):
            return False
        reading = read([clause], self._pilot.now, None)
        plain = " ".join(each for each in masked(str(clause)).split() if each.islower())
        if clause.verb == "ask":
            return bool(clause.verb_words) and "should" not in said
        if clause.verb in ("wait", "ensure"):
            return reading is not None or not telling_terms(plain.partition(" ")[2])[2:]
        if asides.qualifies(plain) or (goals["auxiliary"].occurs_in(plain) and not reading):
            return False
        if clause.verb == "confirm" and not reading:
            return not strange_words(plain, terms(f"{clause.verb_words} {self._control}"))
        if is_order(clause) or clause.cut == "path" or reading or (not plain and facts_in(f"the {clause.text}")):
            return True
        label = _LABEL_THEN_FACT.match(clause.text)
        has_a_value = label is not None and (
            ":" in label[0] or any(each.end == len(clause.text) for each in facts_in(clause.text))
        )
        return has_a_value and any(map(is_order, following))
