"""How many tokens a request has, told without the model's tokenizer."""

from __future__ import annotations

import io
import math
from collections.abc import Sequence

from PIL import Image
from pydantic_ai.messages import BinaryContent, ModelMessage, ModelResponse

AT_MOST = 2.0
"""Fewer bytes to a token than any page has been seen to need, so that a cost is overestimated."""
LIKELY = 3.2
"""About what a view needs. Prose needs fewer tokens."""

_LEAST_FOR_A_PICTURE = 2_500
_PIXELS_IN_A_PATCH = 28
_FOR_A_PART = 10


def estimate(messages: Sequence[ModelMessage], tools: Sequence[object], bytes_a_token: float = AT_MOST) -> int:
    return sum(_of_message(each, bytes_a_token) for each in messages) + sum(_of(each, bytes_a_token) for each in tools)


def _of_message(message: ModelMessage, bytes_a_token: float) -> int:
    contents = (getattr(part, "content", None) or getattr(part, "args", "") for part in message.parts)
    shown = sum(_of(one, bytes_a_token) for each in contents for one in (each if isinstance(each, list) else [each]))
    # A reply's reasoning is sent back sealed, and is paid for again at its full length.
    return max(shown, message.usage.output_tokens) if isinstance(message, ModelResponse) else shown


def _of(content: object, bytes_a_token: float) -> int:
    if not isinstance(content, BinaryContent):
        return int(len(str(content).encode(errors="replace")) / bytes_a_token) + _FOR_A_PART
    sides = Image.open(io.BytesIO(content.data)).size if content.is_image else (0, 0)
    return max(_LEAST_FOR_A_PICTURE, math.prod(math.ceil(side / _PIXELS_IN_A_PATCH) for side in sides))
