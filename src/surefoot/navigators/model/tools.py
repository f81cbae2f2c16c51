"""The tools that a model is offered: the registry's actions, and a few for reading and ending."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Literal

from pydantic import BaseModel, ConfigDict
from pydantic_ai.tools import ToolDefinition

from surefoot.actions.registry import Action, registry
from surefoot.models.schemas import Json, portable
from surefoot.navigators.model.layers import PICTURES, Layer

_COMMON = {"click": ("target",), "fill": ("target", "text"), "press": ("key", "target"), "navigate": ("url",)}
"""These have a tool each, with their usual parameters. The other built-in actions share `do`."""
_TAKES_EXPECT = ("click", "press")
_NOT_OFFERED = ("assert", "if", "fill_form", "slide", "extract", "answer", "screenshot", "note", "call_tool")
"""Another tool does their work."""


class _Arguments(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Look(_Arguments):
    """Read the page, or the target's region. json is what the page fetched."""

    layer: Layer = "view"
    target: str | None = None


class Find(_Arguments):
    """List the page's lines that hold the text."""

    text: str


class Extract(_Arguments):
    """Read data from the page. The last data read is the goal's data."""

    what: str = ""
    target: str | None = None
    all_pages: bool = False


class Note(_Arguments):
    """Remember something."""

    text: str


class Plan(_Arguments):
    """Set sub-goals, or how many are done."""

    steps: list[str] | None = None
    done: int = 0


class Ask(_Arguments):
    """Ask the user."""

    question: str


class Finish(_Arguments):
    """End the task."""

    status: Literal["done", "failed", "stuck"]
    reason: str
    quote: str | None = None
    answer: str | None = None


OWN: dict[str, type[_Arguments]] = {
    each.__name__.lower(): each for each in (Look, Find, Extract, Note, Plan, Ask, Finish)
}


@cache
def _schema_of(parameters: type[BaseModel]) -> Json:
    return parameters.model_json_schema()


def tool(name: str, description: str, schema: Json) -> ToolDefinition:
    parameters = {"properties": {}, **portable(schema, schema), "type": "object"}
    parameters.pop("description", None)
    return ToolDefinition(name=name, description=description, parameters_json_schema=parameters, strict=False)


def own_tool(name: str, vision: bool = False) -> ToolDefinition:
    schema = _schema_of(OWN[name])
    if vision and name == "look":
        return tool(name, "See the page.", {"properties": {"layer": {"type": "string", "enum": list(PICTURES)}}})
    return tool(name, schema["description"], schema)


def offered(enabled: Iterable[str], vision: bool) -> list[ToolDefinition]:
    actions = [each for each in registry if each.name not in _NOT_OFFERED and (not each.opt_in or each.name in enabled)]
    alone = [each for each in actions if each.name in _COMMON or each.opt_in or not each.is_built_in]
    own = (own_tool(name, vision) for name in OWN if not (vision and name == "find"))
    tools = [*map(_action_tool, alone), _shared_tool([each for each in actions if each not in alone]), *own]
    return list({each.name: each for each in tools}.values())


def _parameters_of(action: Action) -> Json:
    schema = _schema_of(action.schema)
    names = _COMMON.get(action.name) or [name for name in schema["properties"] if name != "intent"]
    return schema | {"properties": {name: schema["properties"][name] for name in names}}


def _action_tool(action: Action) -> ToolDefinition:
    schema = _parameters_of(action)
    if action.name in _TAKES_EXPECT:
        schema["properties"]["expect"] = {"type": "string"}
    return tool(action.name, action.description, schema)


def _shared_tool(actions: list[Action]) -> ToolDefinition:
    """A wrong call is answered with the action's whole description, so only the signatures are paid for each turn."""
    signatures = " ".join(f"{each.name}({','.join(_schema_of(each.schema).get('required', ()))})" for each in actions)
    properties = {"action": {"type": "string"}, "args": {"type": "string", "description": "JSON"}}
    description = f"Any other action: {signatures} help(action), which lists its options."
    return tool("do", description, {"properties": properties, "required": ["action"]})


def manual(action: Action) -> str:
    schema = _schema_of(action.schema)
    parameters = {name: each for name, each in portable(schema, schema)["properties"].items() if name != "intent"}
    return f"{action.name}: {action.description} Parameters: {parameters}"
