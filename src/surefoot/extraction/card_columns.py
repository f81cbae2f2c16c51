"""Names the columns of cards, which have no titles, from their labels, class names and contents.

The names are decided for a whole list at once, so that every row has the same columns.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from surefoot.core.dates import DATE
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, per_element
from surefoot.core.text import has_letters, mentions, spaced
from surefoot.extraction.facts import Fact, facts_in
from surefoot.extraction.rows import distinct
from surefoot.extraction.text import is_replaced, parts, shown
from surefoot.extraction.values import EMAIL, MONEY

NAME = "name"

_KINDS = (("price", MONEY), ("email", EMAIL), ("date", DATE))
UNNAMED = ("text", "description")
_TAG = re.compile(r"(?:^|[\s_-])(?:(?:tag|label)(?:$|\s)|(?:chip|badge|pill)(?:$|[\s_-]))", re.I)
_TITLE = re.compile(r"title|name|subject", re.I)
_INITIALS = re.compile(r"[A-Z]{1,3}")
_LONGEST_TAG = 40
_SHALLOW_PX = 40


@dataclass(eq=False)
class _Piece:
    element: Element
    text: str
    key: str
    is_a_tag: bool = False


def cells_of(cards: list[Element]) -> list[dict[str, str]]:
    """Returns each card's values by column name."""
    facts = _labelled(cards)
    used = {piece for each in facts.values() for fact in each for piece in fact.pieces}
    labels = {each.name for each in used if each.is_field}
    pieces = {card: list(_pieces(card, used, labels)) for card in cards}
    _name_prices([piece for own in pieces.values() for piece in own])
    _name_titles(pieces)
    _align_unnamed(pieces)
    several = _held_several_times(pieces)
    found = []
    for card in cards:
        keyed: list[tuple[str, list[str]]] = []
        for piece in sorted(pieces[card], key=lambda each: each.key != NAME):
            if piece.key in several and piece.key in dict(keyed):
                dict(keyed)[piece.key].append(piece.text)
            else:
                keyed.append((piece.key, [piece.text]))
        keyed += ((each.label, [each.value]) for each in facts[card])
        found.append(dict(zip(distinct(key for key, _ in keyed), (", ".join(each) for _, each in keyed), strict=True)))
    return found


def class_words(element: Element, card: Element) -> str:
    """Returns what its class calls a part of a card: the "sender" of `mail-sender` in a `mail-item`."""
    shared = {word for each in _class_phrases(card) for word in each.split()}
    return " ".join(word for word in next(_class_phrases(element), "").split() if word not in shared)


def _classes(element: Element) -> str:
    return element.attributes.get("class", "")


def _class_phrases(element: Element) -> Iterator[str]:
    for name in _classes(element).split():
        said = [each for each in spaced(name).split() if each not in lexicon("reading")["styling"]]
        if said and all(each.isalpha() and len(each) > 2 for each in said):
            yield " ".join(said)


def _labelled(cards: list[Element]) -> dict[Element, list[Fact]]:
    """Returns each card's labelled facts. "Re: lunch" is none if other cards have plain text there, nor is "Select Bob"."""
    stated = {card: [each for each in facts_in(card) if each.stated] for card in cards}
    labels = Counter(label for facts in stated.values() for label in {each.label for each in facts})
    labelled = {each.element for facts in stated.values() for each in facts}
    plain = Counter(_classes(each) for card in cards for each in parts(card) if each not in labelled)

    def is_a_column(fact: Fact, card: Element) -> bool:
        element = fact.element
        if element.closest("heading") or (element.is_field and mentions(card.text, fact.label) and element.is_toggle):
            return False
        if labels[fact.label] * 2 > len(cards):
            return not (element.is_field and element.has("guessed"))
        return not element.is_field and not (_classes(element) and plain[_classes(element)] >= labels[fact.label])

    return {card: [each for each in facts if is_a_column(each, card)] for card, facts in stated.items()}


def _pieces(card: Element, used: set[Element], labels: set[str]) -> Iterator[_Piece]:
    heading = next((each for each in card.walk() if each.role == "heading" and each.text), None)
    stack = card.children[::-1] or [card]
    while stack:
        element = stack.pop()
        text = shown(element)
        if element is heading:
            yield _Piece(element, text, NAME)
        elif (
            (element.role == "button" and not element.children)
            or element.is_field
            or element.states & {"on_hover", "tool"}
        ):
            continue
        elif element.children and not _is_a_tag(element):
            stack += element.children[::-1]
        elif element not in used and text not in labels and (any(map(str.isalnum, text)) or "★" in text):
            yield _Piece(element, text, _key(element, text, card), _is_a_tag(element))


@per_element
def _is_a_tag(element: Element) -> bool:
    """A chip may be drawn in two halves, as "priority | high" is."""
    is_small = len(element.text) < _LONGEST_TAG and element.box.height < _SHALLOW_PX and len(parts(element)) <= 2
    holds_tags = any(_classes(each) == _classes(element.children[0]) for each in element.children[1:])
    return is_small and not holds_tags and _TAG.search(_classes(element)) is not None


def _kind(text: str) -> str:
    return next((kind for kind, pattern in _KINDS if (m := pattern.search(text)) and len(text) - len(m[0]) < 12), "")


def _key(element: Element, text: str, card: Element) -> str:
    if element.has("struck") and is_replaced(element, parts(card)):
        return f"old {_kind(text) or 'value'}"
    named = class_words(element, card)
    if kind := _kind(text):
        return named if kind in named.split() or (kind == "date" and named) else kind
    if not named and _is_a_tag(element):
        return "tag"
    return named or ("description" if len(text.split()) > 7 else "text")


def _name_prices(pieces: list[_Piece]) -> None:
    """Marks prices in an unknown currency, which is recognised from struck-out old figures that have the same unit."""

    def unit(piece: _Piece) -> str:
        return re.sub(r"[\d\s.,']+", "", piece.text) if any(map(str.isdigit, piece.text)) else ""

    units = {unit(each) for each in pieces if each.key == "old value" and has_letters(each.text)}
    for each in pieces:
        if units and unit(each) in units and each.key != NAME:
            each.key = "old price" if each.key == "old value" else "price"


def _name_titles(pieces: dict[Element, list[_Piece]]) -> None:
    """Marks each card's title. Without headings the cards vote, so that one that is bold as unread does not differ."""
    untitled = [each for each in pieces.values() if not any(piece.element.role == "heading" for piece in each)]
    said = Counter(text for own in untitled for text in {each.text for each in own if each.element.interactive})
    likely = [_likely_title([each for each in own if said[each.text] < max(len(untitled), 2)]) for own in untitled]
    votes = Counter(_classes(each.element) for each in likely if each)
    winner = max(votes, key=votes.__getitem__, default="")
    for own, guess in zip(untitled, likely, strict=True):
        voted = (each for each in own if winner and _classes(each.element) == winner)
        if title := guess and (guess if votes[_classes(guess.element)] == votes[winner] else next(voted, guess)):
            for each in own:
                each.key = "text" if each.key == NAME else each.key
            title.key = NAME


def _likely_title(pieces: list[_Piece]) -> _Piece | None:
    plain = [each for each in pieces if not (_kind(each.text) or each.key == "price" or each.key.startswith("old "))]
    worded = [each for each in plain if not _INITIALS.fullmatch(each.text)] or plain
    worded = [
        each for each in worded if not each.is_a_tag or (each is worded[0] and "label" in _classes(each.element))
    ] or worded

    def is_called_so(element: Element) -> bool:
        holder = element.parent if element.parent and element.parent.children[0] is element else element
        return _TITLE.search(f"{_classes(element)} {_classes(holder)}") is not None

    named = [each for each in worded if is_called_so(each.element)]
    titled = [each for each in named if "name" not in _classes(each.element).lower()]
    marked = [each for each in worded[:2] if each.element.role == "link" or each.element.has("bold") or each.is_a_tag]
    return next(iter(titled + named + marked + worded), None)


def _align_unnamed(pieces: dict[Element, list[_Piece]]) -> None:
    """Parts with no name are numbered by their place in the fullest card, so that a missing one shifts nothing."""
    unnamed = {card: [each for each in own if each.key in UNNAMED] for card, own in pieces.items()}
    fullest = max(unnamed, key=lambda card: len(unnamed[card]))
    slots: list[list[_Piece]] = [[] for _ in unnamed[fullest]]

    def likeness(piece: _Piece, card: Element, at: int) -> tuple[bool, float]:
        one, other = piece.element, unnamed[fullest][at].element
        across = abs(one.box.x - card.box.x - other.box.x + fullest.box.x)
        return _classes(one) == _classes(other), -across - abs(one.box.y - card.box.y - other.box.y + fullest.box.y)

    for card, own in unnamed.items():
        first = 0
        for n, piece in enumerate(own):
            free = range(first, len(slots) - len(own) + n + 1)
            at = max((likeness(piece, card, each), -each, each) for each in free)[2]
            slots[at].append(piece)
            first = at + 1
    keys = distinct(Counter(each.key for each in slot).most_common(1)[0][0] for slot in slots)
    for key, slot in zip(keys, slots, strict=True):
        for piece in slot:
            piece.key = key


def _held_several_times(pieces: dict[Element, list[_Piece]]) -> set[str]:
    """Returns the columns whose values are joined into one cell: tags, and whatever cards hold different numbers of."""
    counts: dict[str, set[int]] = defaultdict(set)
    for own in pieces.values():
        for key, count in Counter(each.key for each in own).items():
            counts[key].add(count)
    tags = {each.key for own in pieces.values() for each in own if each.is_a_tag}
    return tags | {key for key, seen in counts.items() if len(seen) > 1 and key not in dict(_KINDS)}
