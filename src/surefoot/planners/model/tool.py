"""Defines the `look` and `exec` tools that a model is offered, and extracts the program from a tool call."""

from __future__ import annotations

import json
from typing import Any

from pydantic_ai.messages import ToolCallPart
from pydantic_ai.tools import ToolDefinition

from surefoot.core.errors import UsageError
from surefoot.programs.functions import identifier

_CODE = {"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]}
TOOLS = [
    ToolDefinition(name="look", description="Explore.", parameters_json_schema=_CODE, strict=False),
    ToolDefinition(name="exec", description="Do the whole chore.", parameters_json_schema=_CODE, strict=False),
]


def code_of(call: ToolCallPart) -> str:
    """Returns the call's program. Smaller models call a function as if it were a tool, which becomes a one-line look."""
    try:
        arguments = {name: each for name, each in call.args_as_dict(raise_if_invalid=True).items() if each is not None}
    except (ValueError, AssertionError):
        raise UsageError(f"the arguments of {call.tool_name} are not a JSON object") from None
    if call.tool_name == "finish":
        return _finish_as_code(arguments)
    if call.tool_name not in ("look", "exec"):
        return _line(identifier(call.tool_name), {identifier(name): each for name, each in arguments.items()})
    if not isinstance(code := arguments.get("code"), str):
        raise UsageError(f"{call.tool_name} takes the program as its argument `code`")
    return f"inputs = {json.dumps(arguments['inputs'])}\n{code}" if arguments.get("inputs") else code


def _finish_as_code(arguments: dict[str, Any]) -> str:
    """Converts a call of `finish`, which most models are trained to end with, to `done` or `fail`."""
    answer = {"answer": arguments["answer"]} if "answer" in arguments else {}
    if arguments.get("status", "done") == "done":
        return _line("done", {"quote": arguments.get("quote", ""), **answer})
    return _line("fail", {"reason": arguments.get("reason", ""), "quote": arguments.get("quote"), **answer})


def _line(function: str, arguments: dict[str, Any]) -> str:
    return f"{function}({', '.join(f'{name}={each!r}' for name, each in arguments.items())})"
