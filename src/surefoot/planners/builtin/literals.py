"""The parts of a goal that are data and not language: quotations, addresses, codes, dates and names."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from surefoot.core.dates import DATE, TIME
from surefoot.core.lexicon import lexicon
from surefoot.policy.addresses import ADDRESS
from surefoot.policy.secrets import PLACEHOLDER

QUOTED = re.compile(r""""[^"]*"|“[^”]*”|`[^`]*`|«[^»]*»|⟦[^⟧]*⟧|(?<![\w'])['‘](?:[^'’]|(?<=\w)['’](?=\w))+['’](?!\w)""")
EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
PHONE = re.compile(r"(?<![\w-])(?:\+\d{1,3}[ -]?)?(?:\(\d{2,5}\)[ -]?)?\d{2,5}(?:[ -]\d{2,6}){1,4}(?![\w-])")
NUMBER = re.compile(r"[£$€¥]?-?\d[\d,]*(?:\.\d+)?%?")
_UNBREAKABLE = re.compile(
    r"\d[,.:]\d|\b(?:Mr|Mrs|Ms|Dr|St|Prof|No|Inc|Ltd|Co|Jr|e\.g|i\.e|[A-Z])\.(?= \w)"
    r"|(?i:\b(?:press|click|drag) and (?:hold|drop)\b|\bso much\b)"
    r"|,(?= (?:in )?(?:(?:a|de)scending|(?:\w+est|most \w+) first|(?:high|low)\w* to (?:high|low))\b)"
)
_MARKS = (('"', '"'), ("“", "”"), ("`", "`"), ("«", "»"), ("⟦", "⟧"))
_BRACKETS = re.compile(r"\([^()]*\)")


@lru_cache(maxsize=2_000)
def masked(text: str) -> str:
    """The text with each literal overwritten by as many Qs, so that a pattern finds only what is language."""
    for pattern in (QUOTED, PLACEHOLDER, EMAIL, ADDRESS, DATE, _UNBREAKABLE):
        text = pattern.sub(lambda found: "Q" * len(found[0]), text)
    return _BRACKETS.sub(lambda found: re.sub(r"[,;.]| and ", lambda part: "Q" * len(part[0]), found[0]), text)


def quotations(text: str) -> list[str]:
    return [each[1:-1] for each in QUOTED.findall(text)]


def with_values_quoted(goal: str, values: Iterable[str]) -> str:
    """The goal with each variable's value as one literal, whatever words and marks it holds."""
    odd = sorted(
        {each for each in values if not _stands_by_itself(each) and each.strip() != goal}, key=len, reverse=True
    )
    for at, value in enumerate(odd):
        goal = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", f"\0{at}\0", goal)

    def quoted(found: re.Match[str]) -> str:
        if "\0" not in found[0]:
            return found[0]
        text = re.sub(r"\0(\d+)\0", lambda each: odd[int(each[1])], unquoted(found[0]))
        opening, closing = next((each for each in _MARKS if each[1] not in text), _MARKS[-1])
        return text if ADDRESS.match(found[0]) else opening + text + closing

    return re.sub(rf"{QUOTED.pattern}|(?:https?://\S*)?\0\d+\0", quoted, goal) if odd else goal


def _stands_by_itself(value: str) -> bool:
    is_a_name = all(each[:1].isupper() and each.isalpha() for each in value.split(" "))
    return is_a_name or kind_of(value) != "text" or re.fullmatch(r"[\w-]*", value) is not None


def is_quoted(text: str) -> bool:
    return QUOTED.fullmatch(text.strip()) is not None


def unquoted(text: str) -> str:
    return text.strip()[1:-1] if is_quoted(text) else text.strip()


def as_digits(text: str) -> str:
    """ "two" as "2"; anything else as it is."""
    listed = lexicon("goals")["number_words"].listed
    return str(listed.index(text.lower())) if text.lower() in listed else text


def kind_of(value: str) -> str:
    """What sort of field a value belongs in, as far as its shape tells: the names are those of HTML's input types."""
    shapes = (("email", EMAIL), ("url", ADDRESS), ("date", DATE), ("time", TIME), ("number", NUMBER), ("tel", PHONE))
    return next((kind for kind, shape in shapes if shape.fullmatch(value)), "text")
