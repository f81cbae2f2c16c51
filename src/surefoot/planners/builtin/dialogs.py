"""Answering the browser's own confirm and prompt from the goal's next words."""

from __future__ import annotations

import re

from surefoot.core.lexicon import lexicon
from surefoot.planners.builtin.checklist import Checklist
from surefoot.planners.builtin.controls import is_confirmation
from surefoot.planners.builtin.executor import Executor
from surefoot.planners.builtin.goal import Clause
from surefoot.planners.builtin.literals import masked, quotations

_PROMPT_VALUE = re.compile(r"(?:.*? (?:to|as) (?!the ))?(.+?)(?: (?:in|into|as|at|for) the .*)?")


def declines(clause: Clause) -> bool:
    return clause.verb == "dismiss" or lexicon("page")["dismiss"].begins(
        clause.rest if clause.verb == "click" else clause.text
    )


def speaks_to_a_dialog(clause: Clause) -> bool:
    return clause.verb == "type" or declines(clause) or is_confirmation(clause)


async def answer_dialog(executor: Executor, checklist: Checklist) -> None:
    """A confirm that the goal does not mention is about the click that the goal asked for, and gets a yes."""
    dialog, clause = executor.now.page.dialog, checklist.next
    assert dialog
    if declines(clause) or checklist.forbids_committing:
        await executor.act("dialog", accept=False)
    elif dialog.kind == "prompt":
        if not (text := _text_for_a_prompt(clause)):
            raise executor.stuck(f"the page asks {dialog}, and the goal does not say what to answer")
        await executor.act("dialog", text=text)
        checklist.tick()
    else:
        await executor.act("dialog")
    if checklist.left and (is_confirmation(checklist.next) or (checklist.next is clause and declines(clause))):
        checklist.tick()


def _text_for_a_prompt(clause: Clause) -> str:
    if quoted := quotations(clause.text):
        return quoted[-1]
    found = _PROMPT_VALUE.fullmatch(masked(clause.rest)) if clause.verb in ("type", "set", "fill") else None
    return clause.rest[slice(*found.span(1))] if found else ""
