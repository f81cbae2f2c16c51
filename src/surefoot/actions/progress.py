"""Waits for work that a page shows as in progress after the last step, and records how it ends.

It waits up to 20 s on text such as "Saving...", and 5 s on "Unsaved changes" if no button is there to save them.
"""

from __future__ import annotations

import asyncio
import time

from surefoot.actions.context import BaseDriver
from surefoot.actions.outcomes import add_late_messages
from surefoot.perception.messages import work_in_progress

_SECONDS_FOR_WORK = 20.0
_SECONDS_FOR_AN_AUTOSAVE = 5.0
_LONGEST_DELAY_OF_NEWS = 3.0
_POLL_SECONDS = 0.05


async def wait_for_work(driver: BaseDriver) -> str:
    """Returns the page's progress text if the work does not end in time. Late messages are added to the last step."""
    last = driver.last_worked
    if not (last and last.after) or last.tab is not last.since.tab or last.tab.dialog:
        return ""
    outcome, started = last.outcome, time.monotonic()
    has_no_news = not outcome.messages and not outcome.navigated
    has_submitted = last.step.commits or any(not each.is_draft for each in outcome.writes)  # a draft is an autosave
    # An edited field's `sender` is the button that saves it.
    may_save_itself = any(each.field is last.worked and not each.sender for each in driver.ledger.edits.unsent)
    if may_save_itself or (has_no_news and has_submitted):
        await last.settle(patience=_LONGEST_DELAY_OF_NEWS)
    while True:
        page = await driver.look()
        saving, unsaved = work_in_progress(last.before, page)
        only_navigated = outcome.navigated and not (last.step.commits or outcome.writes)
        going_on = "" if only_navigated and not unsaved else saving  # a page that was merely opened has nothing to save
        awaits_a_button = any(each.sender for each in driver.ledger.edits.unsent)
        seconds = _SECONDS_FOR_WORK if going_on else _SECONDS_FOR_AN_AUTOSAVE if unsaved and not awaits_a_button else 0
        if not driver.ledger.awaiting_answer() and time.monotonic() - started >= seconds:
            break
        if driver.budget.seconds_left < 1 or time.monotonic() - started > _SECONDS_FOR_WORK:
            break
        await asyncio.sleep(_POLL_SECONDS)
    if page.root.node == last.after.root.node:
        add_late_messages(last, page)
    return going_on or unsaved
