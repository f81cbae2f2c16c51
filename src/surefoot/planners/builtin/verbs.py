"""Knowing a verb at the start of some words."""

from __future__ import annotations

import re

from surefoot.core.lexicon import Phrases, lexicon
from surefoot.core.text import words

WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
ON_THE_PAGE = frozenset(
    {"click", "open", "type", "fill", "choose", "check", "uncheck", "search", "set", "on", "off", "upload"}
)


def after_words(text: str, count: int) -> str:
    """The text from its word number `count` on, with the quotation mark that opens it."""
    spans = [each.span() for each in WORD.finditer(text)]
    return text[spans[count - 1][1] :].lstrip(" :,") if 0 < count <= len(spans) else text


def leading(text: str, phrases: Phrases) -> int:
    """How many words of a phrase begin the text. The "SO" of "SO-1041" and the "check" of "check-in" do not."""
    size = phrases.at(words(text)) if text[:1].isalpha() else 0
    return 0 if size and re.match(r"[-_@]\w", after_words(text.replace(" ", " \0"), size)) else size


def verb_of(text: str) -> tuple[str, int]:
    """The name of the `verb_*` list that the text begins with, and the number of words."""
    sizes = {name[5:]: leading(text, each) for name, each in lexicon("goals").items() if name.startswith("verb_")}
    verb = max(sizes, key=sizes.__getitem__)
    return (verb, sizes[verb]) if sizes[verb] else ("", 0)


def begins_with_a_verb(text: str) -> bool:
    lists = (
        lexicon("page")["commit"],
        *(lexicon("goals")[each] for each in ("submit", "change", "gives_a_value", "act")),
    )
    return bool(verb_of(text)[0]) or any(leading(text, each) for each in lists)


def as_an_order(text: str) -> str:
    """From "ticking Agree" and "ticks Agree" to "tick Agree". Anything else comes back as it is."""
    first, space, rest = text.partition(" ")
    root = re.sub(r"(ing|ed|es|s)$", "", first.lower())
    forms = (root + space + rest, root + "e" + space + rest, root[:-1] + space + rest)
    return next((each for each in forms if root != first.lower() and begins_with_a_verb(each)), text)


def is_a_step(text: str) -> bool:
    """Whether it begins with a verb that could hardly be anything but a step."""
    return leading(text, lexicon("goals")["plain_step"]) > 0
