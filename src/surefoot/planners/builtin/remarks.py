"""Clauses that need no step: asides, and steps that another has already taken."""

from __future__ import annotations

from surefoot.core.lexicon import lexicon
from surefoot.core.text import mentions, words
from surefoot.grounding.profile import shown_in
from surefoot.perception.page_state import login_form
from surefoot.planners.builtin.asides import is_about_the_screen
from surefoot.planners.builtin.checklist import Checklist
from surefoot.planners.builtin.executor import Executor
from surefoot.planners.builtin.facts import facts_in
from surefoot.planners.builtin.literals import quotations
from surefoot.planners.builtin.phrasing import describes_the_screen, is_commentary, is_hands_on, is_small_talk
from surefoot.skills.login import offers_log_out


def is_done_already(executor: Executor, checklist: Checklist) -> bool:
    """The Search button after a search that has been sent; "log in"; a "confirm" after a write that asked for none."""
    now, clause = executor.now, checklist.next
    if checklist.done and checklist.done[-1].verb == "search" and clause.verb == "click":
        return set(words(clause.rest)) <= {"the", "button", "key", "icon", "enter", "return", "search", "go"}
    if clause.text in lexicon("page")["log_in"] and not login_form(now.page):
        return bool(now.user) or offers_log_out(now.page)
    has_written = executor.has_just_written and not now.page.modal
    return clause.verb == "confirm" and has_written and checklist.read(now) is None


def is_a_remark(executor: Executor, checklist: Checklist) -> bool:
    """Whether it asks for no step. Whether it stands in the way of a commit is for `accounting` to say."""
    clause, others = checklist.next, [*checklist.done, *checklist.left[1:]]
    if describes_the_screen(clause) and any(map(is_hands_on, others)):
        _take_note(executor, checklist)
        return True
    is_idle = is_commentary(clause, others) or is_small_talk(clause) or is_about_the_screen(clause)
    return is_idle and checklist.read(executor.now) is None


def _take_note(executor: Executor, checklist: Checklist) -> None:
    """What a remark names is what "it" may mean next. What a closing one quotes must have been seen."""
    now, remark = executor.now, checklist.next.text
    now.subject = next((each.text for each in reversed(facts_in(remark))), now.subject)
    messages = (each.text for step in executor.task.driver.steps[-3:] for each in step.outcome.messages)
    seen = " ".join([shown_in(now.page.root), *messages])
    for expected in quotations(remark) if len(checklist.left) == 1 else ():
        if not mentions(seen, expected.rstrip(".")):
            raise executor.stuck(f'the page does not show "{expected}"')
