"""`judge`: one small model call, for a decision that code cannot make."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from surefoot.models.untrusted import EXPLANATION, fenced
from surefoot.programs.sandbox import Fault

if TYPE_CHECKING:
    from surefoot.models.client import LanguageModel

_JUDGE = f"Answer the question about the data, briefly. {EXPLANATION}"


async def judge(model: LanguageModel, question: str, data: Any, choices: list[Any] | None) -> int | str:
    """The place of the chosen one among `choices`, or with none the answer's own words."""
    from surefoot.models.client import NoAnswer, TooLong

    labels = [each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in choices or ()]
    answer = {"type": "string", "enum": labels} if labels else {"type": "string"}
    schema = {"type": "object", "properties": {"answer": answer}, "required": ["answer"]}
    asked = f"{fenced(json.dumps(data, ensure_ascii=False))}\nThe question: {question}"
    try:
        said = (await model.answer(_JUDGE, asked, schema)).get("answer")
    except (NoAnswer, TooLong) as error:
        raise Fault(str(error)) from None
    if not isinstance(said, str) or (labels and said not in labels):
        raise Fault(f"{model.name} gave no answer that can be used: {said!r}")
    return labels.index(said) if labels else said
