"""Detects private values so that they can be masked: password and card fields, and passwords shown as plain text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from surefoot.core.lexicon import Phrases, lexicon
from surefoot.core.snapshot import Element, per_element
from surefoot.core.text import spaced, words
from surefoot.policy.credentials import Kind, is_card_number
from surefoot.policy.secrets import MASK, Place

_LONGEST_LABEL = 100
_MOST_WORDS_AFTER = 12
_ORDINARY = re.compile(r"\S+@\S+\.\w+|\w+://\S+|[\d\W_]+[A-Z]{0,3}[\d\W_]*|\{.*\}|[^\W\d_]+(?:[-'’./_][^\W\d_]+)+")
"""It matches what is not taken for a password: an email, URL, number or amount, {placeholder} or compound word."""
_CARD_CODE = re.compile(r"\d{3,4}")
_PUNCTUATION = "\"'“”„«»()[]<>,.:;。、：「」"


def takes_a_password(field: Element) -> bool:
    """Returns True for a password field, including a plain text box that is labelled as one.

    The hint `new-password` does not count, since pages put it on any box that the browser is not to fill.
    """
    is_labelled = is_a_password_label(field.name) or "current-password" in field.attributes.get("autocomplete", "")
    return field.is_password or (is_labelled and field.tag == "input" and field.role == "textbox")


def is_a_password_label(label: str) -> bool:
    """Returns True for "New password" and "Passwort (erforderlich)", and False for "Password hint"."""
    listed, said = lexicon("safety")["password"], words(spaced(label.partition("(")[0]))
    ends_with_term = any(listed.at(said, start) == len(said) - start for start in range(len(said)))
    return ends_with_term or (not label.isascii() and label.strip(" :*：").endswith(listed.listed))


def is_a_card_code(label: str, text: str) -> bool:
    return bool(_CARD_CODE.fullmatch(text)) and lexicon("page")["card_code"].is_part_of(label)


def private_kind(field: Element, text: str) -> Kind | None:
    """Returns the kind of private value that this text would be in this field, or None if it is not private."""
    purpose = field.attributes.get("autocomplete", "")
    if takes_a_password(field):
        return "PASSWORD"
    if "cc-csc" in purpose or is_a_card_code(field.name, text):
        return "CARD_CODE"
    return "CARD" if "cc-number" in purpose or (is_card_number(text) and field.role != "searchbox") else None


def place_for_a_secret(field: Element) -> Place:
    """Returns the field's kind, since a secret's first use limits it to that kind and to password fields."""
    if takes_a_password(field):
        return Place("password field")
    if field.role == "searchbox" or field.tag != "input":
        return Place("search box" if field.role == "searchbox" else "text area")
    return Place("text box", frozenset(words(f"{field.name} {spaced(field.attributes.get('name', ''))}")))


@per_element
def passwords_shown(root: Element) -> tuple[str, ...]:
    """Returns the random-looking values that stand after a word for a password or a key, in a text, field or column."""
    shown = [each for each in root.walk() if each.name or each.value]
    listed, everything = _words_for_a_password_or_key(), "\n".join([each.name for each in shown]).lower()
    if not (hints := [each for each in listed.listed if each in everything]):
        return ()
    found: list[str] = []
    for at, label in enumerate(shown):
        if any(each in label.name.lower() for each in hints) and listed.is_part_of(label.name):
            found += _values_of(label, shown[at + 1 : at + 3], hints)
    return tuple(dict.fromkeys(filter(_looks_random, found)))


def without_passwords_shown(text: str, root: Element) -> str:
    for each in passwords_shown(root):
        text = text.replace(each, MASK)
    return text


@cache
def _words_for_a_password_or_key() -> Phrases:
    return Phrases(",".join(each for name in ("password", "key_shown") for each in lexicon("safety")[name].listed))


def _values_of(label: Element, following: list[Element], hints: list[str]) -> Iterator[str]:
    """Yields a field's value, or else the words after "password" or the like, then its column or what follows it."""
    if label.is_field:
        yield label.value or ""
        return
    rest = re.split("|".join(map(re.escape, hints)), label.name, maxsplit=1, flags=re.I)[-1]
    yield from (each.strip(_PUNCTUATION) for each in re.findall(r"[!-~]+", rest)[:_MOST_WORDS_AFTER])
    if len(label.name) > _LONGEST_LABEL:
        return
    header = label if label.role == "columnheader" else label.closest("columnheader")
    if header and header.parent and (table := header.closest("table")):
        column = header.parent.children.index(header)
        rows = (each for each in table.walk() if each.role == "row" and each is not header.parent)
        yield from (cell.text for row in rows for cell in row.children[column : column + 1])
    else:
        yield from (each.value or each.name for each in following if each.is_field or each.role == "text")


def _looks_random(value: str) -> bool:
    """Returns True for a value that looks generated. It may be printed in equal groups, as in `abcd EF12 ghij`."""
    groups = value.split(" ")
    joined = "".join(groups).removesuffix(":")  # that ends the next label
    if len(joined) < 8 or not joined.isascii() or (len(groups) > 1 and len(set(map(len, groups))) > 1):
        return False
    is_mixed = not (joined.isalpha() or joined.isdigit()) or len(re.findall("[a-z][A-Z]", joined)) > 1
    return is_mixed and not _ORDINARY.fullmatch(joined.rstrip("?!.:"))
