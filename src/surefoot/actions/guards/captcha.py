"""Hands the browser to a person for a challenge such as a CAPTCHA, and resumes the run once they have passed it.

A wall is a challenge that is all that its page offers. If the chore has no writes yet (`ledger.standing`), what the
person sends from that page (`wall_url`) counts as a login. `traffic.acting` keeps it from being taken for polling.
"""

from __future__ import annotations

import asyncio
import time

from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.guards.approval import ask
from surefoot.actions.guards.base import Guard
from surefoot.actions.targets import element_at
from surefoot.browser.settle import Moment, settle
from surefoot.core.errors import Refused
from surefoot.core.events import Event
from surefoot.perception.challenges import Challenge, challenge, is_captcha
from surefoot.perception.context import form_of

_LONGEST_WAIT = 300.0
_POLL_SECONDS = 0.1
_SECONDS_TO_SETTLE = 10.0


async def hand_over(driver: BaseDriver, found: Challenge) -> None:
    """Returns once a person has got the page past the challenge. Raises `Refused` if nobody does."""
    asks = f"{(await driver.look()).url} asks for {found.kind}"
    if not driver.rules.hand_over:
        raise Refused("needs_human", f"{asks}, which needs a person: run with --headed to be handed the browser")
    request = f"{asks}. Please finish it in the browser's window, and the run will go on."
    seconds = min(_LONGEST_WAIT, driver.budget.timeout)
    traffic, acting = driver.window.traffic, driver.window.traffic.acting
    with driver.budget.paused(), driver.handed_to_a_person():
        traffic.acting = True
        driver.wall_url = driver.window.tab.url if found.is_wall and not driver.ledger.standing else ""
        try:
            await driver.events.emit(Event("notice", request))
            if not await ask(driver.rules.hand_over, request):
                raise Refused("needs_human", f"{asks}, and nobody was there to finish it")
            deadline = time.monotonic() + seconds
            while await _still_asks(driver, found):
                if time.monotonic() > deadline:
                    raise Refused("needs_human", f"{asks}, and nobody finished it in {seconds:g} s")
                await asyncio.sleep(_POLL_SECONDS)
        finally:
            traffic.acting, driver.wall_url = acting, ""
    driver.notes.append(f"A person got past {found.kind}.")


async def _still_asks(driver: BaseDriver, found: Challenge) -> bool:
    await settle(Moment(driver.window), limit=_SECONDS_TO_SETTLE)
    now = challenge(await driver.look())
    return now is not None and now.kind == found.kind


class Captchas(Guard):
    """Stops actions from operating a CAPTCHA, or submitting a form whose CAPTCHA is unanswered."""

    def __init__(self, driver: BaseDriver) -> None:
        self._driver = driver

    async def check_step(self, ctx: StepContext) -> None:
        target, action = element_at(ctx.before, ctx.aimed_at), ctx.step.action
        if not target or not ctx.action.changes_things or action == "scroll":
            return
        works_it = any(map(is_captcha, (target, *target.ancestors())))
        form = form_of(target) if ctx.step.commits or target.has("submits") else None
        if not (works_it or (form and any(map(is_captcha, form.walk())))):
            return
        if found := challenge(ctx.before):
            await hand_over(self._driver, found)
            ctx.before = await self._driver.look()
        if works_it:
            raise Refused("invalid", "a CAPTCHA is left to a person, and this one needs nothing more: go on without it")
