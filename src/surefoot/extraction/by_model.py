"""Asks a language model for data that the page does not set out as a list or as labelled facts. Long text goes in parts."""

from __future__ import annotations

import textwrap
from collections.abc import Callable
from functools import reduce
from typing import Any

from surefoot.core.text import clip, map_strings
from surefoot.extraction.choose import Unfit
from surefoot.extraction.schema import Json, json_schema, validated
from surefoot.models.client import LanguageModel, NoAnswer, TooLong
from surefoot.models.untrusted import EXPLANATION, fenced

_READ = (
    "Read what is asked for from this part of a web page, and from the notes taken on the way to it. "
    f"Leave out whatever is not there, and never invent a value. {EXPLANATION}"
)
_LONGEST_PART = 16_000
_SHORTEST_PART = 1_000
_ABOUT_THE_WHOLE = ("required", "minItems", "$schema", "$id")


async def read_by_model(
    model: LanguageModel, what: str, text: str, schema: Any, background: str, restore: Callable[[str], str] = str
) -> Any:
    """Raises `Unfit` if the data is not there, or still does not fit the schema when the fault is pointed out."""
    schema = {"type": "string"} if schema is None else schema
    wanted = _without_requirements(json_schema(schema))
    definitions = {key: wanted.pop(key) for key in ("$defs", "definitions") if key in wanted}
    form = {"type": "object", "properties": {"found": {"type": "boolean"}, "data": wanted}, "required": ["found"]}

    async def read(part: str, fault: str) -> Any:
        question = f"Notes: {fenced(background)}\nThe page: {fenced(part)}\nAsked for: {what or 'the data'}{fault}"
        try:
            answer = await model.answer(_READ, question, form | definitions)
        except TooLong:
            if len(part) < _SHORTEST_PART:
                raise
            return reduce(_merged, [await read(each, fault) for each in _parts(part, len(part) // 2)])
        except NoAnswer as error:
            raise Unfit(str(error)) from None
        return answer.get("data") if answer.get("found", True) else None

    async def attempt(fault: str = "") -> Any:
        data = reduce(_merged, [await read(each, fault) for each in _parts(text, _LONGEST_PART)])
        if data is None:
            raise Unfit(f'{model.name} did not find "{what or "the data"}" on the page')
        return map_strings(data, restore)  # what was hidden from the model, before the schema makes objects of it

    data = await attempt()
    try:
        return validated(data, schema)
    except Unfit as unfit:
        return validated(await attempt(f"\nThe last try was refused: {fenced(str(unfit))}"), schema)


def _parts(text: str, longest: int) -> list[str]:
    """Splits the text between lines, so that a row stays whole."""
    parts = [""]
    for line in text.splitlines():
        for piece in textwrap.wrap(line, longest) if len(line) > longest else [line]:
            if parts[-1] and len(parts[-1]) + len(piece) > longest:
                parts.append("")
            parts[-1] += f"{piece}\n"
    return parts


def _without_requirements(schema: Json) -> Json:
    """Returns the schema with nothing required, so that the model invents nothing. The whole must fit the real schema."""

    def loosened(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(loosened, value))
        return _without_requirements(value) if isinstance(value, dict) else value

    return {
        key: loosened(each) for key, each in schema.items() if key not in _ABOUT_THE_WHOLE or isinstance(each, dict)
    }


def _merged(earlier: Any, later: Any) -> Any:
    if isinstance(earlier, list) and isinstance(later, list):
        return earlier + later
    if isinstance(earlier, dict) and isinstance(later, dict):
        return {key: _merged(earlier.get(key), later.get(key)) for key in earlier | later}
    if earlier in (None, ""):
        return earlier if later is None else later
    if later not in (None, "", earlier):  # such as the cheapest of each part, of which the first need not be right
        said = " and ".join(f'"{clip(str(each), 60)}"' for each in (earlier, later))
        raise Unfit(f"the page was read in parts, which gave both {said}: ask for a list, or give a target")
    return earlier
