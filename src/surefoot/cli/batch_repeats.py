"""Asks the user, before a batch sends anything, whether to send or skip rows that an earlier batch already sent.

A `Standing` compares this sheet with earlier batches. `in_doubt` has the rows still to run that another batch has sent.
`unmatched` has what an unfinished batch of the first release sent that fits no row now, so a repeat could go unnoticed.
"""

from __future__ import annotations

from dataclasses import replace

from surefoot.batch.history import Standing, when
from surefoot.batch.passwords import masked
from surefoot.batch.plan import Plan
from surefoot.batch.shared_state import Choice
from surefoot.cli.output import ask, say_to_stderr
from surefoot.core.errors import UsageError
from surefoot.core.figures import on_one_line
from surefoot.core.text import clip

_ROWS_LISTED = 20


def with_choice(plan: Plan, standing: Standing, given: Choice | None) -> Standing:
    """Returns the standing with the choice from --sent-before, an earlier run or a prompt. A dry run needs none."""
    choice = given or standing.choice
    if standing.unmatched and not (choice or plan.is_a_preview):
        runs = ", ".join(each.run_id for each in standing.unmatched[:_ROWS_LISTED])
        raise UsageError(
            f"an earlier release left this batch unfinished, and sent rows that the sheet now seems to lack (the runs {runs}). "
            "It read some formats otherwise. Take those rows out if they are still there, and give --sent-before skip"
        )
    if not standing.in_doubt:
        return replace(standing, choice=choice)
    listing = _list_repeats(plan, standing)
    if choice or plan.is_a_preview:
        effect = {
            "send": "They are sent again.",
            "skip": "They are skipped.",
            None: "A real run asks about them first.",
        }
        say_to_stderr(f"{listing}\n{effect[None if plan.is_a_preview and choice == 'send' else choice]}")
        return replace(standing, choice=choice)
    match (ask(f"{listing}\nSend them again, or skip them? [send/skip, or nothing to stop]") or "").lower():
        case "send":
            return replace(standing, choice="send")
        case "skip":
            return replace(standing, choice="skip")
    raise UsageError(f"{listing}\nNothing has been sent now. Give --sent-before send, or --sent-before skip")


def _list_repeats(plan: Plan, standing: Standing) -> str:
    lines, count = [], len(standing.in_doubt)
    for row, sent in list(standing.in_doubt.items())[:_ROWS_LISTED]:
        job = plan.jobs[row]
        values = ", ".join(dict.fromkeys(job.options["variables"][name] for name in job.columns)) or job.goal
        shown = clip(on_one_line(masked(values, job.passwords)), 60)
        lines.append(f"  line {plan.lines[row]} ({shown}): {when(sent.at)}, run {sent.run_id}")
    more = [f"  and {count - _ROWS_LISTED:,} more"] if count > _ROWS_LISTED else []
    lead = f"An earlier batch already sent this site the same values as {count:,} of the {len(plan.jobs):,} rows:"
    return "\n".join([lead, *lines, *more])
