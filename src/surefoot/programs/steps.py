"""From a program's call of an action to the driver's step."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import urlsplit

from surefoot.actions.driver import Driver
from surefoot.actions.registry import Action
from surefoot.actions.targets import element_at
from surefoot.core.errors import Refused
from surefoot.core.outcome import Outcome
from surefoot.core.snapshot import Point
from surefoot.programs.execution import Call
from surefoot.programs.functions import Function
from surefoot.skills.perform import perform

_PLACE = re.compile(r"[(\[]?\s*\d+(?:\.\d+)?(?:\s*,\s*\d+(?:\.\d+)?){1,3}\s*[)\]]?")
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
    _refuse_ways_out(driver, params)
    for name in {"target", "to"} & params.keys():
        params[name] = await _aimed(driver, action, params[name])
    return await perform(driver, action.name, params)


async def _aimed(driver: Driver, action: Action, target: Any) -> Any:
    """A box stands for its centre, and a point for the field under it if the action needs a field."""
    if not _PLACE.fullmatch(str(target)):
        return target
    page, numbers = await driver.look(), [float(each) for each in re.findall(r"[\d.]+", str(target))]
    if len(numbers) % 2 or any(each.name == target for each in page.controls):
        return target
    point = Point(*(sum(axis) / len(axis) for axis in (numbers[::2], numbers[1::2])))
    under = element_at(page, point) if action.effect == "sets" or action.wants == "file" else None
    return under.ref if under else f"{point.x:g},{point.y:g}"


def _refuse_ways_out(driver: Driver, params: dict[str, Any]) -> None:
    """Scripts and local files are closed to programs, and these parameters would reach them."""
    until = params.get("until")
    kind = until.get("kind") if isinstance(until, dict) else str(until).partition("=")[0]
    if kind == "js" and "evaluate" not in driver.enabled:
        raise Refused("blocked", "a js check is switched off; the user may give --enable evaluate")
    scheme = str(params.get("url", "")).strip().partition(":")[0].lower()
    if scheme in _BEYOND_THE_WEB and scheme != urlsplit(driver.window.tab.url).scheme:
        raise Refused("blocked", f"a program may not open {scheme}: addresses")
