"""Implements a program's `judge` function: one small model call, for a decision that code cannot make."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from surefoot.models.untrusted import EXPLANATION, fenced
from surefoot.programs.sandbox import Fault

if TYPE_CHECKING:
    from surefoot.models.client import LanguageModel

_JUDGE = f"Answer the question about the data, briefly. {EXPLANATION}"


async def judge(model: LanguageModel, question: str, data: Any, choices: list[Any] | None) -> int | str:
    """Returns the index of the model's choice, or the text of its answer if there are no `choices`."""
    from surefoot.models.client import NoAnswer, TooLong

    labels = [each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in choices or ()]
    answer = {"type": "string", "enum": labels} if labels else {"type": "string"}
    schema = {"type": "object", "properties": {"answer": answer}, "required": ["answer"]}
    prompt = f"{fenced(json.dumps(data, ensure_ascii=False))}\nThe question: {question}"
    try:
        reply = (await model.answer(_JUDGE, prompt, schema)).get("answer")
    except (NoAnswer, TooLong) as error:
        raise Fault(str(error)) from None
    if not isinstance(reply, str) or (labels and reply not in labels):
        raise Fault(f"{model.name} gave an answer that judge cannot use: {reply!r}")
    return labels.index(reply) if labels else reply
