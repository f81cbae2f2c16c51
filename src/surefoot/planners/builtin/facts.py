"""The particulars in a sentence: what is quoted, named, numbered or dated. None of them may be dropped."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from surefoot.core.dates import DATE, TIME
from surefoot.core.lexicon import lexicon
from surefoot.planners.builtin.literals import EMAIL, PHONE, QUOTED, as_digits, kind_of, unquoted
from surefoot.policy.addresses import ADDRESS
from surefoot.policy.secrets import PLACEHOLDER

_CODE = re.compile(r"(?<![\w.])(?:[#@][^\W\d][\w-]*|[£$€¥]?(?=[\w./-]*\d)\w+(?:[-./,:]\w+)*%?|\w[\w-]*\.[a-z]{2,4}\b)")
_BRACED = re.compile(rf"\{{?{PLACEHOLDER.pattern}\}}?")
"""A secret; or, with its braces doubled, text that looks like one."""
_SPACED_CODE = re.compile(r"\b[A-Z]{1,3}\d[A-Z\d]? [A-Z\d]{2}[A-Z]\b")
"""A postcode or a number plate."""
_CAPITALISED = r"(?!I\b)[^\W\da-z_][\w-]*(?:['’](?!s\b)\w+)?"
_NAME = re.compile(rf"(?<![\w'’]){_CAPITALISED}(?: (?:(?:van|von|de|der|al|&) )?{_CAPITALISED})*")
_NUMBER_WORD = re.compile(r"\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|zero)\b(?!-)")
_WEEKDAY = re.compile(r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b", re.I)
_STARTS_A_SENTENCE = re.compile(r"(?:^|[.!?:\n]\s*)$")


@dataclass(frozen=True)
class Fact:
    text: str
    kind: str
    """`quoted`, `name`, `code`, or what `kind_of` says."""
    start: int
    end: int


@lru_cache(maxsize=500)
def facts_in(text: str) -> tuple[Fact, ...]:
    found: list[Fact] = []
    left = text
    patterns = (
        QUOTED,
        _BRACED,
        EMAIL,
        ADDRESS,
        DATE,
        TIME,
        PHONE,
        _SPACED_CODE,
        _CODE,
        _NUMBER_WORD,
        _WEEKDAY,
        _NAME,
    )
    for pattern in patterns:
        for match in pattern.finditer(left):
            start, end = match.span()
            if pattern is _NAME and _STARTS_A_SENTENCE.search(text[:start]):
                start += _ordinary_opening(match[0])
            if start < end:
                found.append(_fact(text[start:end], pattern, start, end))
        left = pattern.sub(lambda match: "\0" * len(match[0]), left)
    return tuple(sorted(found, key=lambda fact: fact.start))


def _fact(written: str, pattern: re.Pattern[str], start: int, end: int) -> Fact:
    if pattern is QUOTED:
        return Fact(unquoted(written), "quoted", start, end)
    if pattern in (_NAME, _WEEKDAY):
        return Fact(written, "name", start, end)
    value = as_digits(written).lstrip("#@")
    return Fact(value, "code" if kind_of(value) == "text" else kind_of(value), start, end)


def _ordinary_opening(run: str) -> int:
    """How much of the capitalised words that open a sentence is only its first word, and no part of a name."""
    first, _, rest = run.partition(" ")
    vocabulary = (
        *lexicon("goals").values(),
        lexicon("targets")["filler"],
        lexicon("page")["commit"],
        *lexicon("synonyms").values(),
    )
    is_ordinary = any(first in each for each in vocabulary)
    return len(first) + 1 if is_ordinary or (not rest and not first.isupper()) else 0
