"""Builds MCP tools and their replies. A function's signature becomes the schema, and its docstring the description."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_type_hints

from mcp import types
from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from surefoot.core.errors import UsageError
from surefoot.core.options import explain

_LONGEST_REPLY = 60_000

Parameter = tuple[Any, Any]
"""Pairs a type with its default, which is `...` for a required parameter."""


@dataclass(frozen=True)
class Tool:
    description: str
    hints: types.ToolAnnotations
    parameters: Mapping[str, Parameter]

    @classmethod
    def of(cls, handler: Callable[..., Any], hints: types.ToolAnnotations, more: Mapping[str, Parameter]) -> Tool:
        """Describes a handler. Its first parameter is left out, because the server supplies it."""
        kinds = get_type_hints(handler, include_extras=True)
        _, *own = inspect.signature(handler).parameters.values()
        parameters = {
            each.name: (kinds[each.name], ... if each.default is each.empty else each.default) for each in own
        }
        return cls(" ".join((handler.__doc__ or "").split()), hints, {**parameters, **more})

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        fields: dict[str, Any] = dict(self.parameters)
        return create_model("arguments", __config__=ConfigDict(extra="forbid"), **fields)

    def listed(self, name: str, more: str = "") -> types.Tool:
        description = self.description + (more and f"\n{more}")
        schema = _minimal(self._arguments.model_json_schema())
        return types.Tool(name=name, description=description, input_schema=schema, annotations=self.hints)

    def checked(self, given: Mapping[str, Any]) -> dict[str, Any]:
        try:
            return dict(self._arguments.model_validate(given))
        except ValidationError as error:
            raise UsageError(explain(error)) from None


def _minimal(schema: dict[str, Any]) -> dict[str, Any]:
    """Returns the schema without titles, empty defaults and null types, which cost tokens and add nothing."""
    lean = {key: schema[key] for key in ("type", "enum", "required", "default") if schema.get(key)}
    if choices := [_minimal(each) for each in schema.get("anyOf", ()) if each != {"type": "null"}]:
        lean |= choices[0] if len(choices) == 1 else {"anyOf": choices}
    if "items" in schema:
        lean["items"] = _minimal(schema["items"])
    if "properties" in schema:
        lean["properties"] = {name: _minimal(each) for name, each in schema["properties"].items()}
    return lean


def said(what: object, worked: bool = True) -> types.CallToolResult:
    """Returns a text reply, cut to the size limit with a note that says so."""
    text = str(what)
    if len(text) > _LONGEST_REPLY:
        text = f"{text[:_LONGEST_REPLY]}\n... {len(text) - _LONGEST_REPLY:,} more characters left out: ask for a part"
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=not worked)


def with_remark(result: types.CallToolResult, remark: str) -> types.CallToolResult:
    """Appends the remark as a separate block, so that the first block stays plain CSV or an image."""
    return (
        result.model_copy(update={"content": [*result.content, types.TextContent(text=remark)]}) if remark else result
    )
