"""From a model's tool call to an action of the registry, and from the outcome to what the model is told."""

from __future__ import annotations

import json
import re
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel
from pydantic_core import to_json

from surefoot.actions.driver import Driver
from surefoot.actions.registry import Action, registry
from surefoot.actions.targets import element_at
from surefoot.core.errors import Refused
from surefoot.core.options import Check
from surefoot.core.outcome import Outcome
from surefoot.core.snapshot import Point
from surefoot.models.schemas import Json
from surefoot.navigators.model.claims import shows

_PLACE = re.compile(r"[(\[]?\s*\d+(?:\.\d+)?(?:\s*,\s*\d+(?:\.\d+)?){1,3}\s*[)\]]?")
_MEANT_TO_LEAVE = ("navigate", "back", "forward", "reload", "tab", "web_search")
_BEYOND_THE_WEB = ("file", "data", "chrome-extension")


def unpacked(name: str, arguments: Json) -> tuple[str, Json]:
    """The action and parameters that a call of the shared tool stands for. A null is a parameter left out."""
    if name == "do":
        name, packed = str(arguments.pop("action", "")), arguments.pop("args", None) or {}
        try:
            arguments |= json.loads(packed) if isinstance(packed, str) else packed
        except (ValueError, TypeError):
            raise Refused("invalid", "args: not a JSON object") from None
    if name == "finish" and isinstance(arguments.get("answer"), list | dict):
        arguments["answer"] = json.dumps(arguments["answer"])
    return name, {key: value for key, value in arguments.items() if value is not None}


async def carry_out(driver: Driver, name: str, params: Json) -> Outcome:
    action = registry[name]
    if action.is_built_in:
        params = {
            key: await _aimed(driver, action, each) if key in ("target", "to") else each for key, each in params.items()
        }
        _refuse_ways_round(driver, action, action.validate(params))
    return (await driver.step(name, params)).outcome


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


def _refuse_ways_round(driver: Driver, action: Action, params: BaseModel) -> None:
    """Scripts and local files are closed to models, and these parameters would reach them."""
    if action.name == "if":
        raise Refused("invalid", "if: look at the page and decide for yourself")
    if any(isinstance(each, Check) and each.kind == "js" for _, each in params):
        raise Refused("blocked", "a model may not run JavaScript as a check")
    scheme = str(getattr(params, "url", "")).strip().partition(":")[0].lower()
    if scheme in _BEYOND_THE_WEB and scheme != urlsplit(driver.window.tab.url).scheme:
        raise Refused("blocked", f"a model may not open {scheme}: addresses")


def told(outcome: Outcome, with_change: bool) -> str:
    data = outcome.data
    shown = [] if data is None else [data if isinstance(data, str) else to_json(data, fallback=str).decode()]
    return "\n".join([*outcome.lines(), *shown, *(outcome.change if with_change else ())])


async def came_true(driver: Driver, expected: str, outcome: Outcome) -> bool:
    page = await driver.look()
    held = (each.value or "" for each in page.fields)
    return shows(" ".join([page.url, page.title, page.root.text, *held, *outcome.lines()[1:]]), expected)


def is_surprise(outcome: Outcome, foreseen: bool) -> bool:
    """Whether calls that were made without seeing this outcome should be dropped."""
    trouble = not outcome.ok or outcome.invalid or any(each.tone == "error" for each in outcome.messages)
    idle = outcome.no_effect and registry[outcome.action].effect == "acts"
    unforeseen = idle or outcome.dialog or (outcome.navigated and outcome.action not in _MEANT_TO_LEAVE)
    return bool(trouble or (unforeseen and not foreseen))
