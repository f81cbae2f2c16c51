"""Parses a target's words into a `Query`: its terms, the kind of element that it asks for, and any ordinal."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import LIST_ROLES, Element
from surefoot.grounding.terms import Term, terms

_QUOTED = re.compile(r"""["“](.+?)["”]|(?<!\w)['‘](.+?)['’](?!\w)""")
_END_OF_A_LIST = re.compile(r"\b(top|topmost|bottom) (?:search )?(?:results?|hit|match|row|one|item|entry|record)\b")
_NTH = re.compile(r"0*([1-9]\d*)(?:st|nd|rd|th)")


@dataclass(frozen=True)
class Query:
    text: str
    terms: tuple[Term, ...]
    quoted: tuple[str, ...]
    kinds: frozenset[str]
    kind_words: frozenset[int]
    """These are the indexes of the terms that name a kind. They may still be part of a label, as in "Link account"."""
    nth: int | None
    """The position counts from 0, and -1 is the last."""
    nth_word: int | None
    """This is the index of the term that gives the position."""


@lru_cache(maxsize=2_000)
def read_query(text: str) -> Query:
    found = terms(text)
    tokens = tuple(term.word for term in found)
    vocabulary = lexicon("targets")
    kinds, kind_words = set(), set()
    for at in range(len(tokens)):
        sizes = {
            name.removeprefix("kind_"): each.at(tokens, at)
            for name, each in vocabulary.items()
            if name.startswith("kind_")
        }
        if (longest := max(sizes.values())) and at not in kind_words:
            kinds |= {kind for kind, size in sizes.items() if size == longest}
            kind_words |= set(range(at, at + longest))
    positions = ((at, position_named(word)) for at, word in enumerate(tokens))
    nth_word, nth = next(((at, position) for at, position in positions if position is not None), (None, None))
    if nth is None and (end := _END_OF_A_LIST.search(" ".join(tokens))):
        nth_word, nth = tokens.index(end[1]), 0 if end[1].startswith("top") else -1
    quoted = tuple(double or single for double, single in _QUOTED.findall(text))
    return Query(text.strip(), found, quoted, frozenset(kinds), frozenset(kind_words), nth, nth_word)


def position_named(word: str) -> int | None:
    """Returns the position that an ordinal names, counted from 0. The last is -1."""
    ordinals = lexicon("targets")["ordinals"].listed
    if word in ordinals:
        return ordinals.index(word)
    if numbered := _NTH.fullmatch(word):
        return int(numbered[1]) - 1
    return -1 if word == "last" else None


def kinds_of(element: Element) -> frozenset[str]:
    """Returns the kinds that a user might call the element, such as button, textbox or list."""
    if element.is_toggle:
        return frozenset({"radio" if "radio" in element.role else "checkbox"})
    if element.role == "slider":
        return frozenset({"slider"})
    if element.is_file:
        return frozenset({"button", "textbox"})
    if element.is_field:
        lists = element.role in LIST_ROLES or element.has("readonly")
        return frozenset(
            {"textbox", "list"} if lists else {"textbox"} if element.tag == "input" else {"textbox", "textarea"}
        )
    return frozenset({element.role if element.role in ("button", "link", "tab") else "button"})
