"""Splits a query or a label into terms, and scores how well two terms agree by stem, synonym or spelling."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache

from rapidfuzz.distance import OSA

from surefoot.core.lexicon import lexicon
from surefoot.core.text import fold, stem, words
from surefoot.grounding import weights

# A code, a number or an address is one word: SPRING10 must not match SPRING10-VIP.
_KEY = re.compile(r"[\w.+-]+@[\w.-]*\w|(?=[\w./:-]*\d)\w+(?:[-./:]\w+)+")
_SYMBOLS = {"×": "close", "✕": "close", "✖": "close", "+": "plus", "›": "next", "»": "next", ">": "next", "→": "next",
            "‹": "previous", "«": "previous", "<": "previous", "←": "previous", "☰": "menu", "⋮": "more", "…": "more",
            "⋯": "more", "...": "more", "-": "minus", "−": "minus"}  # fmt: skip
_LONE_SYMBOL = re.compile(
    rf"""(?:^|(?<=the ))["']?({"|".join(map(re.escape, _SYMBOLS))})["']?"""
    r"(?= (?:button|icon|sign|menu|next to|beside|on|in|for)\b|$)"
)
_DAY = re.compile(r"(\d+)(?:st|nd|rd|th)")


@dataclass(frozen=True, slots=True)
class Term:
    word: str
    stem: str
    senses: frozenset[str]
    """These name the synonym lists that the word is in, alone or as part of a phrase."""
    filler: bool
    """A filler, such as "the", does not help to identify an element."""
    is_capitalised: bool = field(default=False, compare=False)


def _split(text: str) -> tuple[str, ...]:
    """Returns the words. A code stays whole, and a symbol that names a button, as in "the ☰ icon", becomes its word."""
    folded, found, at = _LONE_SYMBOL.sub(lambda found: _SYMBOLS[found[1]], fold(text)), [], 0
    for key in _KEY.finditer(folded):
        found += [*words(folded[at : key.start()]), key[0]]
        at = key.end()
    return (*found, *words(folded[at:])) or tuple(_SYMBOLS[each] for each in text.strip()[:1] if each in _SYMBOLS)


@cache
def _senses() -> dict[tuple[str, ...], frozenset[str]]:
    found: dict[tuple[str, ...], frozenset[str]] = {}
    for sense, phrases in lexicon("synonyms").items():
        for phrase in phrases.listed:
            key = tuple(map(stem, words(phrase)))
            found[key] = found.get(key, frozenset()) | {sense}
    return found


@lru_cache(maxsize=50_000)
def terms(text: str) -> tuple[Term, ...]:
    """Returns a term for each word. The words of a listed phrase, such as "log in", share its senses, and are no fillers."""
    tokens = _split(text)
    stems = tuple(day[1] if (day := _DAY.fullmatch(word)) else stem(word) for word in tokens)
    filler = lexicon("targets")["filler"]
    capitalised = {fold(each) for each in re.findall(r"\w+", text) if each[0].isupper()}
    found: list[Term] = []
    while (at := len(found)) < len(tokens):
        size = next((size for size in (3, 2) if at + size <= len(tokens) and stems[at : at + size] in _senses()), 0)
        filler_size = 0 if size else filler.at(tokens, at)
        size = size or filler_size or 1
        senses = frozenset() if filler_size > 1 else _senses().get(stems[at : at + size], frozenset())
        found += (
            Term(tokens[each], stems[each], senses, filler_size > 0, tokens[each] in capitalised)
            for each in range(at, at + size)
        )
    return tuple(found)


def agreement(asked: Term, shown: Term, exact: bool = False) -> float:
    """Returns a score from 0 to 1. `exact` is for a record's cells, where "lamps" matches Lamp, but Hales is not Hale."""
    if asked.word == shown.word or (asked.stem == shown.stem and asked.stem.isdigit()):
        return 0.0 if _opposed(asked, shown) else 1.0
    if exact:
        is_its_plural = asked.word.removesuffix("s") == shown.word.removesuffix("s")
        return weights.SAME_STEM if is_its_plural and not asked.is_capitalised else 0.0
    if asked.stem == shown.stem:
        return weights.SAME_STEM
    if asked.senses & shown.senses:
        return weights.SYNONYM
    return (
        weights.NEAR_SPELLING
        if _spelled_alike(asked.word, shown.word) or _spelled_alike(asked.stem, shown.stem)
        else 0.0
    )


def meet(asked: Iterable[Term], shown: Sequence[Term]) -> bool:
    """Returns whether any asked term agrees with any shown term."""
    return any(agreement(one, other) for one in asked for other in shown)


def _opposed(asked: Term, shown: Term) -> bool:
    """Returns whether one word belongs to two conflicting phrases, as "sign" does in "sign in" and "sign up"."""
    differ = asked.senses and shown.senses and asked.senses.isdisjoint(shown.senses)
    return bool(differ and (asked.senses | shown.senses) & {"log_in", "log_out"})


@lru_cache(maxsize=50_000)
def _spelled_alike(asked: str, shown: str) -> bool:
    """Returns whether two words differ only by a typo. Opposites such as "mute" and "unmute" never do."""
    short, long = sorted((asked, shown), key=len)
    if len(short) < 4 or short[0] != long[0] or not (asked + shown).isalpha():
        return False
    return (
        len(long) >= 5 and OSA.distance(asked, shown) <= (1 if len(long) < 9 else 2) and not are_opposites(asked, shown)
    )


def are_opposites(asked: str, shown: str) -> bool:
    """Returns whether two captions name opposite actions, such as Follow and Unfollow."""
    asked_stems, shown_stems = set(map(stem, words(asked))), set(map(stem, words(shown)))
    if any(
        prefix + word in other
        for one, other in ((asked_stems, shown_stems), (shown_stems, asked_stems))
        for word in one - other
        for prefix in ("un", "de", "dis")
    ):
        return True
    for family in lexicon("opposites").values():
        members = [set(map(stem, words(phrase))) for phrase in family.listed]
        mine, theirs = ([each for each in members if each <= side] for side in (asked_stems, shown_stems))
        if mine and theirs and not any(each in theirs for each in mine):
            return True
    return False
