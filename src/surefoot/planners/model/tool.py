"""The one tool that a model is offered, and the program that a call of it holds."""

from __future__ import annotations

from typing import Any

from pydantic_ai.messages import ToolCallPart
from pydantic_ai.tools import ToolDefinition

from surefoot.core.errors import UsageError
from surefoot.programs.functions import identifier

_TEXT = {"type": "string"}
_RECIPE = (
    "Your programs are joined, and run on other days with no model. So if you chose a record, a value or a branch by "
    "eye, give with done() the whole chore, from the first page, as one program that takes the same steps and works "
    "that out by code."
)


def exec_tool(takes_a_recipe: bool) -> ToolDefinition:
    properties = {"code": _TEXT} | ({"recipe": _TEXT | {"description": _RECIPE}} if takes_a_recipe else {})
    schema = {"type": "object", "properties": properties, "required": ["code"]}
    return ToolDefinition(name="exec", description="Run a program.", parameters_json_schema=schema, strict=False)


def draft_of(call: ToolCallPart) -> str:
    return str(call.args_as_dict().get("recipe") or "")


def code_of(call: ToolCallPart) -> str:
    """Smaller models call a function as if it were a tool. That is a program of one line."""
    try:
        arguments = {name: each for name, each in call.args_as_dict(raise_if_invalid=True).items() if each is not None}
    except (ValueError, AssertionError):
        raise UsageError(f"the arguments of {call.tool_name} are not a JSON object") from None
    if call.tool_name == "finish":
        return _ending(arguments)
    if call.tool_name != "exec":
        return _line(identifier(call.tool_name), arguments)
    if not isinstance(code := arguments.get("code"), str):
        raise UsageError("exec takes the program as its argument `code`")
    return code


def _ending(said: dict[str, Any]) -> str:
    """`finish` is what most models have been taught to end with."""
    answer = {"answer": said["answer"]} if "answer" in said else {}
    if said.get("status", "done") == "done":
        return _line("done", {"quote": said.get("quote", ""), **answer})
    return _line("fail", {"reason": said.get("reason", ""), "quote": said.get("quote"), **answer})


def _line(function: str, arguments: dict[str, Any]) -> str:
    return f"{function}({', '.join(f'{identifier(name)}={each!r}' for name, each in arguments.items())})"
