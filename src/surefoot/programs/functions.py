"""Lists the functions that a program can call, with their signatures.

They are the registered actions, the tools of pages and MCP servers, and a few that the interpreter implements itself.
"""

from __future__ import annotations

import inspect
import keyword
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from inspect import Parameter, Signature
from typing import Any

import surefoot.skills  # noqa: F401  (registers them)
from surefoot.actions.context import OutsideTool
from surefoot.actions.external.mcp_servers import named_servers
from surefoot.actions.registry import Action, registry
from surefoot.core.text import clip

Json = dict[str, Any]

_DONE_BY_PYTHON = ("assert", "if")
_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "object": "dict", "null": "None"}
_LONGEST_DESCRIPTION = 1_000


@dataclass(frozen=True)
class Function:
    name: str
    signature: Signature
    description: str
    action: Action | None = None
    tool: OutsideTool | None = None

    @property
    def is_user_added(self) -> bool:
        """Returns whether the user added this function or enabled it."""
        return bool(self.tool or (self.action and (self.action.opt_in or not self.action.is_built_in)))

    def bind(self, args: Iterable[Any], kwargs: Mapping[str, Any]) -> Json:
        """Returns the arguments by name. Raises `TypeError` with the signature, so that the author can correct the
        call.
        """
        try:
            bound = self.signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{error}: it is {self.stub()}") from None
        rest = next((each.name for each in self.signature.parameters.values() if each.kind is each.VAR_KEYWORD), "")
        given = dict(bound.arguments)
        others: Json = given.pop(rest, {})
        return given | others

    def stub(self, *, brief: bool = False) -> str:
        """Returns the signature as text. A `brief` one leaves out keyword-only parameters, and all types but enums."""
        shown = (each for each in self.signature.parameters.values() if each.kind is not each.KEYWORD_ONLY or not brief)
        return f"{self.name}({', '.join(_parameter_text(each, brief) for each in shown)})"


def _parameter_text(parameter: Parameter, brief: bool) -> str:
    kind = "" if parameter.annotation is parameter.empty else parameter.annotation
    kind = kind if "'" in kind or not brief else ""
    default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
    return "**" * (parameter.kind is parameter.VAR_KEYWORD) + parameter.name + (kind and f": {kind}") + default


def functions_of(enabled: Iterable[str] = (), tools: Iterable[OutsideTool] = ()) -> dict[str, Function]:
    """Returns the functions by name. `enabled` names the opt-in actions, and a user's action wins a clash of names."""
    actions = [
        each for each in registry if each.name not in _DONE_BY_PYTHON and (not each.opt_in or each.name in enabled)
    ]
    ours = [of_action(each) for each in actions if each.is_built_in]
    theirs = [of_action(each) for each in actions if not each.is_built_in]
    return {each.name: each for each in (*map(_of_tool, tools), *ours, *OWN_FUNCTIONS, *theirs)}


def tool_prefixes() -> tuple[str, ...]:
    """Returns the prefixes of tools' names. The full names are unknown until the page or server is reached."""
    return ("page_", *(f"{identifier(server)}_" for server in named_servers()))


def identifier(name: str) -> str:
    name = re.sub(r"\W|^(?=\d)", "_", name, flags=re.A)
    return f"{name}_" if keyword.iskeyword(name) else name


@cache
def of_action(action: Action) -> Function:
    parameters = _parameters(action.schema.model_json_schema(), leave_out="intent")
    names = {each.name for each in parameters}
    if action.is_built_in and names & {"target", "fields", "only_to_save"}:
        extras = {"row": ("str | dict", None), "confirm": ("bool", False)}
        parameters += (
            Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind, default=default)
            for name, (kind, default) in extras.items()
            if name not in names
        )
    return Function(identifier(action.name), Signature(parameters), action.description.partition("\n")[0], action)


def _of_tool(tool: OutsideTool) -> Function:
    description = clip(" ".join(tool.description.split()), _LONGEST_DESCRIPTION)
    return Function(identifier(tool.name), Signature(_parameters(tool.schema)), description, tool=tool)


def _parameters(schema: Json, leave_out: str = "") -> list[Parameter]:
    required, listed = schema.get("required", ()), schema.get("properties", {})
    found = [
        Parameter(
            name,
            Parameter.POSITIONAL_OR_KEYWORD,
            annotation=_type_of(each, schema),
            default=Parameter.empty if name in required else each.get("default") if isinstance(each, dict) else None,
        )
        for name, each in listed.items()
        if name != leave_out and identifier(name) == name
    ]
    found.sort(key=lambda each: each.default is not each.empty)
    has_odd_names = any(identifier(name) != name for name in listed)
    return found + [Parameter("others_", Parameter.VAR_KEYWORD)] * (
        has_odd_names or schema.get("additionalProperties") is True
    )


def _type_of(part: Any, root: Json, depth: int = 0) -> str:
    if not isinstance(part, dict) or depth > 3:
        return "Any"
    if reference := part.get("$ref"):
        name = reference.rpartition("/")[2]
        return "'KIND=VALUE'" if name == "Check" else _type_of(root.get("$defs", {}).get(name), root, depth + 1)
    if choices := part.get("anyOf") or part.get("oneOf"):
        return " | ".join(dict.fromkeys(_type_of(each, root, depth) for each in choices if each != {"type": "null"}))
    if "enum" in part:
        return "|".join(map(repr, part["enum"]))
    if part.get("type") == "array":
        return f"list[{_type_of(part.get('items'), root, depth + 1)}]"
    if fields := part.get("properties"):
        return "{" + ", ".join(f"{name!r}: {_type_of(each, root, depth + 1)}" for name, each in fields.items()) + "}"
    return _TYPES.get(str(part.get("type")), "Any")


def function_of(stub: Callable[..., Any]) -> Function:
    """Returns a function that is not an action, with the name, signature and docstring of `stub`."""
    return Function(stub.__name__, inspect.signature(stub), inspect.getdoc(stub) or "")


# These stubs give only signatures, and the descriptions that a model reads. `Interpreter` implements them, except for
# `secret`, which is in prelude.py.txt.


def number(text: str, decimal: str | None = None) -> None:
    """The number in a text such as "£1,250.50" or "1.2k"."""


def date(text: str, day_first: bool | None = None) -> None:
    """The datetime.date in a text such as "3 May 2031" or "today"."""


def view(target: str | None = None, layer: str = "view") -> None:
    """Print the page or a part of it. layer may be text, html, metadata, json, screenshot, thumbnail or full_page."""


def find(text: str) -> None:
    """Print the lines of the whole page that hold the text."""


def secret(name: str) -> None:
    """A secret that the user gave, to be typed. Its value cannot be read."""


def judge(question: str, data: Any, choices: list[str] | None = None) -> None:
    """A model's answer to a question about the data: one of the choices, if any are given."""


def ask(question: str) -> None:
    """The user's answer to a question."""


def change(label: str, prove: bool = True, records: list[str] | None = None) -> None:
    """`with change(label):` is one change, reached only while it is still needed. prove=False if it is due each time."""


def done(answer: Any = None, data: Any = None, *, quote: str = "", typed_only: bool = False) -> None:
    """End, and claim that all of the goal took effect. quote is the site's words that show it to have been so already."""


def fail(reason: str, quote: str | None = None, *, answer: Any = None) -> None:
    """End, because it cannot be done. quote is the site's words that say so, and answer what was found all the same."""


def help(name: str) -> None:
    """Print a function's arguments."""


OWN_FUNCTIONS = [function_of(each) for each in (number, date, view, find, secret, judge, ask, change, done, fail, help)]
