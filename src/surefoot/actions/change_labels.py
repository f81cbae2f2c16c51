"""Names the change that a step makes outside any `change` block, such as `click "Cancel" for SO-1098`."""

from __future__ import annotations

from surefoot.actions.context import StepContext
from surefoot.core.text import clip

_ANSWER_A_QUESTION = ("confirm", "dialog")


def label_of(ctx: StepContext) -> str:
    """Returns the label, or "" if only the request can name it. A confirmation takes the label of the step that asked."""
    driver, step, control = ctx.driver, ctx.step, ctx.worked
    if any(each.action in _ANSWER_A_QUESTION for each in (*ctx.parents, step)) and driver.last_worked:
        return driver.last_worked.label
    if not control:
        return f"{step.action} {step.params['name']}" if step.action == "call_tool" else ""
    verb = f"press {step.params.get('key')} in" if step.action == "press" else step.action
    label, record = f'{verb} "{clip(control.name, 60)}"', driver.ledger.record
    return f"{label} for {clip(record, 80)}" if record and record != control.name else label
