"""Calls for a person when a run meets a wall: a CAPTCHA or a one-time code that blocks the page.

If the user gave a `hand_over` callback, a wall is looked for at the start and after each top-level step. A code is left
to the run if its goal or a TOTP secret supplies one. Once a person passes a wall that ended the run short of `done`,
the attempt is made once more.
"""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable

from surefoot.actions.driver import Driver
from surefoot.actions.guards.captcha import hand_over
from surefoot.core.errors import Refused
from surefoot.core.events import Event
from surefoot.core.result import Conclusion
from surefoot.perception.challenges import Challenge, challenge

_GIVES_A_CODE = re.compile(
    r"\b(?:code|otp|2fa|passcode)\b\D{0,20}(?:\d{3}|\{)|(?:\d{3}|\})\D{0,30}\b(?:code|otp)\b", re.I
)


Attempt = Callable[[], Awaitable[Conclusion]]


async def handling_challenges(driver: Driver, goal: str, attempt: Attempt) -> Conclusion:
    """Runs the attempt. If a person is available, they clear each wall before the navigator sees it."""
    people = _ChallengeHandler(driver, goal)
    unsubscribe = driver.events.subscribe(people.after_step)
    try:
        await people.clear_the_way()
        return await people.judge(await attempt(), attempt)
    finally:
        unsubscribe()


class _ChallengeHandler:
    def __init__(self, driver: Driver, goal: str) -> None:
        self._driver = driver
        self._has_a_code = bool(_GIVES_A_CODE.search(goal)) or any(each.totp for each in driver.secrets)
        self._refusal: Refused | None = None

    async def after_step(self, event: Event) -> None:
        if event.kind in ("success", "failure") and not event.depth:
            await self.clear_the_way()

    async def clear_the_way(self) -> None:
        if self._driver.rules.hand_over:
            found = await self._wall()
            if found and (found.kind == "a CAPTCHA" or not self._has_a_code):
                await self._passed(found)

    async def judge(self, conclusion: Conclusion, again: Attempt) -> Conclusion:
        """Returns `needs_human` for a run that ends at a wall, unless the site refused the code that the run gave."""
        found = await self._wall() if conclusion.status in ("done", "stuck", "failed") else None
        if not found or not self._is_in_the_way(found, conclusion):
            return conclusion
        if await self._passed(found):
            return conclusion if conclusion.status == "done" else await again()
        return Conclusion("needs_human", f"{self._refusal}.")

    def _is_in_the_way(self, found: Challenge, conclusion: Conclusion) -> bool:
        if found.kind == "a CAPTCHA":
            return True
        if conclusion.status == "done":  # a goal may be no more than to read that page, or to fill its field
            return self._typed_a_password and not found.element.value
        return conclusion.status == "stuck" or not self._has_a_code

    @property
    def _typed_a_password(self) -> bool:
        targets = (child.target for step in self._driver.steps for child in (step, *step.children))
        return any(each and each.is_password for each in targets)

    async def _wall(self) -> Challenge | None:
        found = challenge(await self._driver.look())
        return found if found and found.is_wall else None

    async def _passed(self, found: Challenge) -> bool:
        """Returns whether a person has passed the wall. If nobody answered once, nobody is called again."""
        try:
            if not self._refusal:
                await hand_over(self._driver, found)
        except Refused as refusal:
            self._refusal = refusal
        return not self._refusal
