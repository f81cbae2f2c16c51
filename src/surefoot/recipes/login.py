"""Replays a login that was recorded as separate clicks and typing, and skips it when the site does not ask for one.

`seen` holds each call's recording, which may be marked `login`, or `optional` (skipped if its target is absent). The
first login call decides for the rest. At the next call with neither mark, a password field means a refused login.
"""

from __future__ import annotations

from collections.abc import Mapping

from surefoot.actions.driver import Driver
from surefoot.core.snapshot import Snapshot
from surefoot.perception.page_state import is_loading, login_form
from surefoot.recipes.calls import Place
from surefoot.recipes.format import Seen
from surefoot.recipes.healing import as_recorded
from surefoot.recipes.replay import Halt, wait_for_change
from surefoot.skills.login import offers_log_out

_SECONDS_FOR_A_REFUSAL = 3


class RecordedLogin:
    def __init__(self, driver: Driver, seen: Mapping[Place, Seen]) -> None:
        self._driver, self._seen = driver, seen
        self._is_needed: bool | None = None

    async def leaves_out(self, place: Place, function: str) -> bool:
        """Returns whether to skip this call. A login's click is also skipped while its form is on show and blank."""
        seen = self._seen.get(place)
        if not (seen and seen.login):
            if not (seen and seen.optional):
                await self.end()
            return False
        if self._is_needed is None:
            self._is_needed = await self._is_asked_for(place, seen, function)
        return not self._is_needed or (function == "click" and _shows_a_blank_form(await self._driver.look()))

    async def end(self) -> None:
        """Raises `Halt` if the login was refused, since a retry with the same password could only lock the account."""
        driver, was_tried, self._is_needed = self._driver, self._is_needed, None
        if not (was_tried and _asks_for_a_password(await driver.look())):
            return
        outcomes = [driver.steps[-1].outcome]
        if not outcomes[0].messages:
            outcomes.append((await driver.step("wait", {"seconds": _SECONDS_FOR_A_REFUSAL}, counted=False)).outcome)
        if _asks_for_a_password(await driver.look()):
            said = " ".join(message.text for each in outcomes for message in each.messages[:2])
            raise Halt("failed", f'The login was refused: "{said}"' if said else "The login did not go through.")

    async def _is_asked_for(self, place: Place, first: Seen, function: str) -> bool:
        """Returns whether to log in. A login that ends the recipe is skipped only if the user is clearly logged in."""
        page, left = await self._driver.look(), [each for at, each in self._seen.items() if at >= place]
        if all(each.login or each.optional for each in left):
            return not offers_log_out(page) or any(each.effect and each.effect.writes for each in left)
        if not page.controls or is_loading(page):
            await wait_for_change(self._driver)
            page = await self._driver.look()
        has_its_link = function == "click" and first.target and as_recorded(first.target, page)
        return bool(login_form(page) or has_its_link) and not offers_log_out(page)


def _asks_for_a_password(page: Snapshot) -> bool:
    form = login_form(page)
    return form is not None and form.password is not None and not offers_log_out(page)


def _shows_a_blank_form(page: Snapshot) -> bool:
    form = login_form(page)
    return form is not None and not any(each and each.value for each in (form.user, form.password))
