"""What a request for an element is made of: words for its name and place, a kind, and a position."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import LIST_ROLES, Element
from surefoot.grounding.terms import Term, terms

_QUOTED = re.compile(r"""["“](.+?)["”]|(?<!\w)['‘](.+?)['’](?!\w)""")
_END_OF_A_LIST = re.compile(r"\b(top|topmost|bottom) (?:search )?(?:results?|hit|match|row|one|item|entry|record)\b")
_NTH = re.compile(r"(\d+)(?:st|nd|rd|th)")


@dataclass(frozen=True)
class Query:
    text: str
    terms: tuple[Term, ...]
    quoted: tuple[str, ...]
    kinds: frozenset[str]
    kind_words: frozenset[int]
    """Which terms name the kind. They may still be part of a label, as in "Link account"."""
    nth: int | None
    """Counted from 0; -1 is the last."""
    nth_word: int | None


@lru_cache(maxsize=2_000)
def read_query(text: str) -> Query:
    found = terms(text)
    said = tuple(term.word for term in found)
    vocabulary = lexicon("targets")
    kinds, kind_words = set(), set()
    for at in range(len(said)):
        sizes = {
            name.removeprefix("kind_"): each.at(said, at)
            for name, each in vocabulary.items()
            if name.startswith("kind_")
        }
        if (longest := max(sizes.values())) and at not in kind_words:
            kinds |= {kind for kind, size in sizes.items() if size == longest}
            kind_words |= set(range(at, at + longest))
    places = ((at, position_named(word)) for at, word in enumerate(said))
    nth_word, nth = next(((at, place) for at, place in places if place is not None), (None, None))
    if nth is None and (end := _END_OF_A_LIST.search(" ".join(said))):
        nth_word, nth = said.index(end[1]), 0 if end[1].startswith("top") else -1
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
    """What a person might call it. Links are often drawn as buttons, and the other way round."""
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
