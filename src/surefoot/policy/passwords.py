"""Finds the passwords that are written out in a goal, so that they can be hidden before anything is stored.

This only adds caution, and no step acts on what it finds. A password that it misses is hidden once it is typed into a
password field.
"""

from __future__ import annotations

import re
from functools import lru_cache

from surefoot.core.lexicon import lexicon
from surefoot.core.text import QUOTED, unquoted
from surefoot.policy.secrets import PLACEHOLDER

_WORDS = "|".join((*lexicon("safety")["password"].listed, "pw", r"pass(?=\s*[:=])"))
_PASSWORD_WORD = rf"(?:(?<![a-z\d_])(?:{_WORDS})(?![a-z\d_]))"
_STOP_WORDS = (
    "a|an|and|as|at|be|box|by|change|field|for|from|if|in|into|is|it|link|manager|my|of|on|or|page|policy|reset|resets"
    "|should|so|that|the|then|to|using|was|when|will|with|est|ist|es|lautet|für|und"
)
_VALUE = rf"(?P<value>{QUOTED.pattern}|(?!(?:{_STOP_WORDS})[.,;:]?(?!\S))[^\s,;(]{{1,200}}?(?=[.)。]?(?:[\s,;]|$)))"
_SEPARATOR = r"(?:\s*[:=：は是]\s*|\s+(?:(?:is|was|to|of|with|should be|est|ist|es|lautet):?\s+)?)"
_LOGGING_IN = r"\b(?:log|sign)(?:ged|ging|ed|ing)?[ -]?(?:in|on)(?:to)?\b"
_LOGS_IN = rf"{_LOGGING_IN}(?: (?:to |at )?\S+)?? (?:as|with)(?: user(?:name)?)?"
_USER = rf"(?P<user>{QUOTED.pattern}|{PLACEHOLDER.pattern}|[^\s,;()]{{1,200}})"
_PASSWORD_PATTERNS = [
    re.compile(each, re.I)
    for each in (
        rf"{_PASSWORD_WORD}[\"'”]?(?: field| box)?{_SEPARATOR}{_VALUE}",
        rf"{_PASSWORD_WORD} (?:for|of)(?: \S+){{1,4}}?(?: is| to|:) {_VALUE}",
        rf"(?<!\S)(?!{_LOGGING_IN}){_VALUE} (?:as|in|into|for) (?:[^\s,;(]+ ){{0,2}}?[\"'“]?{_PASSWORD_WORD}",
        rf"{_LOGS_IN} {_USER}(?: with | using | ?/ ?)(?!(?:the |my )?{_PASSWORD_WORD}){_VALUE}",
        rf"\b(?:credentials|creds|login)(?: are| is|:)? [^\s/:]{{1,200}} ?[/:] ?{_VALUE}",
    )
]
_USERS = re.compile(rf"(?:{_LOGS_IN}|\buser ?(?:name)?(?: is|:)?) {_USER}", re.I)


@lru_cache(maxsize=16)
def passwords_in(goal: str) -> frozenset[str]:
    """Returns the passwords in the goal. The result is cached, since every row of a batch has the same goal."""
    values = (unquoted(found["value"]) for pattern in _PASSWORD_PATTERNS for found in pattern.finditer(goal))
    return frozenset(each for each in values if each.strip() and not PLACEHOLDER.search(each))


def users_in(goal: str) -> tuple[str, ...]:
    """Returns the names that a goal logs in with, where it says so plainly."""
    has_a_password = passwords_in(goal) or PLACEHOLDER.search(goal)
    return tuple(unquoted(each["user"]) for each in _USERS.finditer(goal) if has_a_password)
