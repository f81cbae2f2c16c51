"""Estimates the number of tokens in a request from its size in bytes, without the model's tokenizer."""

from __future__ import annotations

import io
import math
from collections.abc import Sequence

from PIL import Image
from pydantic_ai.messages import BinaryContent, ModelMessage, ModelResponse

CAUTIOUS = 2.0
"""No page has been seen to have fewer bytes per token than this, so costs are overestimated."""
LIKELY = 3.2
"""This is about the bytes per token of a page's text view. Prose has more."""

_MIN_IMAGE_TOKENS = 2_500
_PIXELS_IN_A_PATCH = 28
_PART_OVERHEAD = 10


def estimate(messages: Sequence[ModelMessage], tools: Sequence[object], bytes_per_token: float = CAUTIOUS) -> int:
    in_tools = sum(_in_part(each, bytes_per_token) for each in tools)
    return in_tools + sum(_in_message(each, bytes_per_token) for each in messages)


def _in_message(message: ModelMessage, bytes_per_token: float) -> int:
    contents = (getattr(part, "content", None) or getattr(part, "args", "") for part in message.parts)
    shown = sum(
        _in_part(one, bytes_per_token) for each in contents for one in (each if isinstance(each, list) else [each])
    )
    # A reply's reasoning is sent back encrypted, and is paid for again at its full length.
    return max(shown, message.usage.output_tokens) if isinstance(message, ModelResponse) else shown


def _in_part(content: object, bytes_per_token: float) -> int:
    if not isinstance(content, BinaryContent):
        return int(len(str(content).encode(errors="replace")) / bytes_per_token) + _PART_OVERHEAD
    sides = Image.open(io.BytesIO(content.data)).size if content.is_image else (0, 0)
    return max(_MIN_IMAGE_TOKENS, math.prod(math.ceil(side / _PIXELS_IN_A_PATCH) for side in sides))
