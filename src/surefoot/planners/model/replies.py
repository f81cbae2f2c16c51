"""Finds the program in a model's reply: in its tool calls, or in a code block if the server does not support tools."""

from __future__ import annotations

import re
import textwrap
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelResponse, ToolCallPart

IN_A_BLOCK = "as the only fenced block of your reply, marked python"

_BLOCK = re.compile(r"^[ \t]*(`{3,})([^`\n]*)\n(.*?)^[ \t]*\1[ \t\r]*$", re.M | re.S)
_LOOK = re.compile(r"\s*# ?look\b")
_PYTHON = ("", "py", "python")


@dataclass
class ReplyReader:
    """Accepts code blocks until the model first calls a tool, since some servers silently ignore tools."""

    has_called_a_tool: bool = False

    def calls_in(self, response: ModelResponse) -> list[ToolCallPart]:
        """Returns the tool calls, or a lone code block as one. Several blocks give none, as one may be a rejected
        draft.
        """
        from pydantic_ai.messages import ToolCallPart

        self.has_called_a_tool |= bool(response.tool_calls)
        if self.has_called_a_tool:
            return response.tool_calls
        blocks = [code for _, tag, code in _BLOCK.findall(response.text or "") if tag.strip().lower() in _PYTHON]
        calls = [
            ToolCallPart("look" if _LOOK.match(each) else "exec", {"code": textwrap.dedent(each)}) for each in blocks
        ]
        return calls if len(calls) == 1 else []
