"""Normalises the names of elements and compares them with a target's words, for the strict matching in `exact.py`."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from surefoot.core.snapshot import Element, per_element
from surefoot.core.text import ASCII_PUNCTUATION, has_letters, spaced
from surefoot.perception.labels import icon_words

_COUNT_OR_SHORTCUT = re.compile(
    r"(?<=\S) ?(?:[(\[] ?(?:[\d.,]+[k+]?|\w|required|optional) ?[)\]]|[(\[]?(?:\b(?:ctrl|alt|shift|cmd) ?[-+]|[⌘⌥⇧]).*)$",
    re.I,
)
_EDGES = re.compile(r"^(?:(?![-+−]\d)[^\w#$£€¥(])+|[^\w)%+#]+$")
_WORD = re.compile(r"[^\s,;:()\[\]\"/|·•]+")
DESCRIPTIVE_INPUT_TYPES = ("email", "password", "tel", "url", "search", "date", "time", "file")
_MIN_TRUNCATED_LENGTH = 30


@lru_cache(maxsize=50_000)
def as_written(text: str) -> str:
    """Normalises case and spacing. Accents and voicing marks stay, since they distinguish names."""
    normal = unicodedata.normalize("NFKC", text.translate(ASCII_PUNCTUATION)).casefold()
    return " ".join("".join(each for each in normal if unicodedata.category(each) != "Cf").split())


def without_count_or_shortcut(name: str) -> str:
    """Returns a name without a closing note such as (3), (required) or Ctrl+S."""
    return _COUNT_OR_SHORTCUT.sub("", name)


@lru_cache(maxsize=50_000)
def bare(name: str) -> str:
    """Returns a name without its icons, count, shortcut, required mark and closing punctuation."""
    written = as_written(name)
    marks = "".join(each for each in written[-2:] if unicodedata.category(each).startswith("M"))
    trimmed = _EDGES.sub("", without_count_or_shortcut(_EDGES.sub("", written)))
    # A combining mark after a letter, such as a Hindi vowel sign, is part of the word, though `\w` does not match it.
    ends_in_a_letters_mark = marks and has_letters(written[-3:]) and written.endswith(marks)
    return written if not trimmed or ends_in_a_letters_mark else trimmed


def is_called(name: str, words: str) -> bool:
    """Returns whether the words are this name, ignoring decoration. A count in the words must match: Seat (2) is not Seat (3)."""
    asked = as_written(words)
    if _COUNT_OR_SHORTCUT.search(asked):
        return as_written(name) == asked
    return bool(asked) and bare(name) == bare(words)


def is_cut_from(words: str, name: str) -> bool:
    """Returns whether the words are a long name that was truncated, as the page's text view truncates it."""
    start, whole = as_written(words.removesuffix("…").removesuffix("...")), as_written(name)
    shortest = _MIN_TRUNCATED_LENGTH if words.endswith(("…", "...")) else 2 * _MIN_TRUNCATED_LENGTH
    return len(start) >= shortest and whole.startswith(start) and not whole[len(start) :][:1].isdigit()


def holds_the_words(name: str, words: str) -> bool:
    asked = _words_of(words)
    return bool(asked) and asked <= _words_of(name)


@lru_cache(maxsize=50_000)
def _words_of(text: str) -> frozenset[str]:
    return frozenset(word for each in _WORD.findall(as_written(text)) if (word := each.strip(".!?*'#…-")))


@per_element
def other_names(control: Element) -> list[str]:
    """Returns what else a control shows: a caption, a placeholder, a tooltip, its choice, or one text of a card.

    `hint` is its tooltip or icon's name, `unseen` its hidden text, and `remembered` the words that found it in an
    earlier run. A `guessed` name was not given by the page, but inferred, as from an icon or nearby text.
    """
    if not control.interactive:
        return []
    attribute = control.attributes.get
    names = [attribute(each, "") for each in ("text", "placeholder", "title", "hint", "unseen", "remembered")]
    texts = [each.name for each in control.walk() if each.role == "text" and _control_of(each) is control]
    if control.role != "button" or sum(map(has_letters, texts)) == 1:  # a button's words are all one name
        names += texts
    if not has_letters(control.name) or control.has("guessed"):
        names += [icon_words(control), spaced(attribute("data-testid", ""))]
    if control.is_field:
        names += [attribute("name", ""), attribute("id", "")]
        names += [attribute("type", "")] if attribute("type") in DESCRIPTIVE_INPUT_TYPES else []
        names += [control.value or ""] if control.role == "combobox" and not control.has("editable") else []
    return [each for each in names if each]


def _control_of(text: Element) -> Element | None:
    return next((each for each in text.ancestors() if each.interactive), None)
