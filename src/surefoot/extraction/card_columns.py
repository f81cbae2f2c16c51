"""Names the columns of cards (records such as product tiles), which have no column titles.

A labelled fact, such as "Weight: 50 g", is named by its label. Every other text is a piece, whose `column` is first guessed
from its content or its class: "price", "date", "sender", or just "text". `cells_of` then corrects the guesses for the whole
list at once, so that every row has the same columns. A tag is a small chip or badge.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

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
_WORDS_OF_A_VALUE = 7
"""A text with more words is prose."""
_SHALLOW_PX = 40


@dataclass(eq=False)
class _Piece:
    element: Element
    text: str
    column: str
    is_a_tag: bool = False


def cells_of(cards: list[Element]) -> list[dict[str, str]]:
    """Returns each card's values by column name."""
    facts = _labelled(cards)
    in_facts = {piece for each in facts.values() for fact in each for piece in fact.pieces}
    field_labels = {each.name for each in in_facts if each.is_field}
    pieces = {card: list(_pieces(card, in_facts, field_labels)) for card in cards}
    _name_prices([piece for own in pieces.values() for piece in own])
    _name_titles(pieces)
    _align_unnamed(pieces)
    joined_columns = _held_several_times(pieces)
    found = []
    for card in cards:
        cells: list[tuple[str, list[str]]] = []
        for piece in sorted(pieces[card], key=lambda each: each.column != NAME):  # the title comes first
            if piece.column in joined_columns and piece.column in dict(cells):
                dict(cells)[piece.column].append(piece.text)
            else:
                cells.append((piece.column, [piece.text]))
        cells += ((each.label, [each.value]) for each in facts[card])
        names = distinct(name for name, _ in cells)  # a second "price" is "price 2"
        found.append(dict(zip(names, (", ".join(texts) for _, texts in cells), strict=True)))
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
    """Returns each card's labelled facts, without those that only look like one."""
    stated = {card: [each for each in facts_in(card) if each.stated] for card in cards}
    cards_with = Counter(label for facts in stated.values() for label in {each.label for each in facts})
    labelled = {each.element for facts in stated.values() for each in facts}
    unlabelled = Counter(_classes(each) for card in cards for each in parts(card) if each not in labelled)

    def is_a_column(fact: Fact, card: Element) -> bool:
        element = fact.element
        selects_the_card = element.is_field and element.is_toggle and mentions(card.text, fact.label)
        if element.closest("heading") or selects_the_card:
            return False
        if cards_with[fact.label] * 2 > len(cards):
            return not (element.is_field and element.has("guessed"))  # the page does not give that field's label
        # The "Re" of "Re: lunch" is no label if as many cards have plain text in an element of that class.
        is_plain_in_others = _classes(element) and unlabelled[_classes(element)] >= cards_with[fact.label]
        is_prose = cards_with[fact.label] == 1 and len(fact.pieces) == 1 and len(fact.value.split()) > _WORDS_OF_A_VALUE
        return not (element.is_field or is_plain_in_others or is_prose)

    return {card: [each for each in facts if is_a_column(each, card)] for card, facts in stated.items()}


def _pieces(card: Element, in_facts: set[Element], field_labels: set[str]) -> Iterator[_Piece]:
    """Yields the card's texts in order, without fields, plain buttons and hover tools. Heading and tags stay whole."""
    heading = next((each for each in card.walk() if each.role == "heading" and each.text), None)
    stack = card.children[::-1] or [card]
    while stack:
        element = stack.pop()
        text, is_a_button = shown(element), element.role == "button" and not element.children
        if element is heading:
            yield _Piece(element, text, NAME)
        elif is_a_button or element.is_field or element.states & {"on_hover", "tool"}:
            continue
        elif element.children and not _is_a_tag(element):
            stack += element.children[::-1]
        elif element not in in_facts and text not in field_labels and (any(map(str.isalnum, text)) or "★" in text):
            yield _Piece(element, text, _guess_column(element, text, card), _is_a_tag(element))


@per_element
def _is_a_tag(element: Element) -> bool:
    """A chip may be drawn in two halves, as "priority | high" is."""
    is_small = len(element.text) < _LONGEST_TAG and element.box.height < _SHALLOW_PX and len(parts(element)) <= 2
    holds_tags = any(_classes(each) == _classes(element.children[0]) for each in element.children[1:])
    return is_small and not holds_tags and _TAG.search(_classes(element)) is not None


def _kind(text: str) -> str:
    """Returns "price", "email" or "date" if the text is little more than one."""
    return next((kind for kind, pattern in _KINDS if (m := pattern.search(text)) and len(text) - len(m[0]) < 12), "")


def _guess_column(element: Element, text: str, card: Element) -> str:
    if element.has("struck") and is_replaced(element, parts(card)):
        return f"old {_kind(text) or 'value'}"
    named = class_words(element, card)
    if kind := _kind(text):  # a class may say more: "sale price", or "due" for a date
        return named if kind in named.split() or (kind == "date" and named) else kind
    if not named and _is_a_tag(element):
        return "tag"
    return named or ("description" if len(text.split()) > _WORDS_OF_A_VALUE else "text")


def _name_prices(pieces: list[_Piece]) -> None:
    """Marks prices in an unknown currency, which is recognised from struck-out old figures that have the same unit."""

    def unit(piece: _Piece) -> str:
        return re.sub(r"[\d\s.,']+", "", piece.text) if any(map(str.isdigit, piece.text)) else ""

    units = {unit(each) for each in pieces if each.column == "old value" and has_letters(each.text)}
    for each in pieces:
        if units and unit(each) in units and each.column != NAME:
            each.column = "old price" if each.column == "old value" else "price"


def _name_titles(pieces: dict[Element, list[_Piece]]) -> None:
    """Marks the title of each card that has no heading.

    Each card's guess is a vote for a class, so that a card that is bold because it is unread does not differ.
    """
    untitled = [each for each in pieces.values() if not any(piece.element.role == "heading" for piece in each)]
    captions = Counter(text for own in untitled for text in {each.text for each in own if each.element.interactive})
    in_every_card = {text for text, count in captions.items() if count >= max(len(untitled), 2)}  # as "Read more" is
    guesses = [_likely_title([each for each in own if each.text not in in_every_card]) for own in untitled]
    votes = Counter(_classes(each.element) for each in guesses if each)
    winner = max(votes, key=votes.__getitem__, default="")
    for own, title in zip(untitled, guesses, strict=True):
        if not title:
            continue
        if winner and _classes(title.element) != winner:
            title = next((each for each in own if _classes(each.element) == winner), title)
        for each in own:
            each.column = "text" if each.column == NAME else each.column
        title.column = NAME


def _may_be_a_title(piece: _Piece) -> bool:
    """A price or a date is none. An account's name may be an email address in some cards, and keeps its column."""
    kind = _kind(piece.text)
    is_a_name = kind == "email" and "name" in _classes(piece.element).lower()
    return (is_a_name or not kind) and piece.column != "price" and not piece.column.startswith("old ")


def _likely_title(pieces: list[_Piece]) -> _Piece | None:
    """Prefers a piece whose class says "title" or "subject", then "name", then an early link or bold text, then the first."""
    texts = list(filter(_may_be_a_title, pieces))
    texts = [each for each in texts if not _INITIALS.fullmatch(each.text)] or texts  # an avatar's letters
    # Tags are no titles, but a card's first text may have the class "label" without being a tag.
    untagged = [each for each in texts if not each.is_a_tag or (each is texts[0] and "label" in _classes(each.element))]
    texts = untagged or texts

    def has_a_title_class(element: Element) -> bool:
        holder = element.parent if element.parent and element.parent.children[0] is element else element
        return _TITLE.search(f"{_classes(element)} {_classes(holder)}") is not None

    by_class = [each for each in texts if has_a_title_class(each.element)]
    not_a_name = [each for each in by_class if "name" not in _classes(each.element).lower()]  # it may be the author's
    marked = [each for each in texts[:2] if each.element.role == "link" or each.element.has("bold") or each.is_a_tag]
    return next(iter(not_a_name + by_class + marked + texts), None)


def _align_unnamed(pieces: dict[Element, list[_Piece]]) -> None:
    """Parts with no name are numbered by their place in the fullest card, so that a missing one shifts nothing."""
    unnamed = {card: [each for each in own if each.column in UNNAMED] for card, own in pieces.items()}
    fullest = max(unnamed, key=lambda card: len(unnamed[card]))
    slots: list[list[_Piece]] = [[] for _ in unnamed[fullest]]

    def likeness(piece: _Piece, card: Element, at: int) -> tuple[bool, float]:
        """The same class counts most, and then the nearest position within the card."""
        one, other = piece.element, unnamed[fullest][at].element
        across = abs(one.box.x - card.box.x - other.box.x + fullest.box.x)
        return _classes(one) == _classes(other), -across - abs(one.box.y - card.box.y - other.box.y + fullest.box.y)

    for card, own in unnamed.items():
        first = 0
        for n, piece in enumerate(own):
            free = range(first, len(slots) - len(own) + n + 1)  # this keeps the order, and leaves slots for the rest
            at = max(free, key=partial(likeness, piece, card))
            slots[at].append(piece)
            first = at + 1
    keys = distinct(Counter(each.column for each in slot).most_common(1)[0][0] for slot in slots)
    for key, slot in zip(keys, slots, strict=True):
        for piece in slot:
            piece.column = key


def _held_several_times(pieces: dict[Element, list[_Piece]]) -> set[str]:
    """Returns the columns whose values are joined into one cell: tags, and whatever cards hold different numbers of."""
    counts: dict[str, set[int]] = defaultdict(set)
    for own in pieces.values():
        for key, count in Counter(each.column for each in own).items():
            counts[key].add(count)
    tags = {each.column for own in pieces.values() for each in own if each.is_a_tag}
    return tags | {key for key, seen in counts.items() if len(seen) > 1 and key not in dict(_KINDS)}
