"""Turns a program's call of an action or a tool into a step in the browser."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlsplit

from surefoot.actions.driver import Driver
from surefoot.actions.registry import registry
from surefoot.core.errors import Refused
from surefoot.core.outcome import Outcome
from surefoot.programs.execution import Call
from surefoot.programs.functions import Function
from surefoot.skills.perform import perform

_BEYOND_THE_WEB = ("file", "data", "chrome-extension")


async def take_step(driver: Driver, function: Function, call: Call) -> Outcome:
    params = dict(call.params)
    if function.tool:
        return await driver.do("call_tool", name=function.tool.name, arguments=params)
    action = function.action
    assert action
    if not action.is_built_in:
        return await driver.do(action.name, **params)
    params = {name: each for name, each in params.items() if each is not None}
    if isinstance(params.get("until"), int | float):  # wait(2)
        params["seconds"] = params.pop("until")
    _refuse_ways_out(driver, params)
    outcome = await perform(driver, registry.named(action), params)
    if driver.prover and outcome.problem:
        await driver.prover(outcome)
    return outcome


def _refuse_ways_out(driver: Driver, params: dict[str, Any]) -> None:
    """Refuses the arguments that would let a program run JavaScript or open local files."""
    until = params.get("until")
    kind = until.get("kind") if isinstance(until, dict) else str(until).partition("=")[0]
    if kind == "js" and "evaluate" not in driver.enabled:
        raise Refused("blocked", "a js check is switched off; the user may give --enable evaluate")
    scheme = str(params.get("url", "")).strip().partition(":")[0].lower()
    if scheme in _BEYOND_THE_WEB and scheme != urlsplit(driver.window.tab.url).scheme:
        raise Refused("blocked", f"a program may not open {scheme}: addresses")
