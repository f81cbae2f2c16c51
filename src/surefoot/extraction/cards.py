"""Repeated cards and list items to rows. The keys come from labels, markup and what the values look like."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from surefoot.core.dates import DATE
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import CELL_ROLES, Element
from surefoot.core.text import spaced
from surefoot.extraction.facts import facts_in
from surefoot.extraction.rows import Row, Table, distinct
from surefoot.extraction.text import SITE_FRAME, joined, own_words, parts, same_line, shown
from surefoot.extraction.values import EMAIL, MONEY
from surefoot.grounding.results import opener_of
from surefoot.perception.context import heading_of, twins

NAME, URL, IMAGE = "name", "url", "image"

_CARD_ROLES = frozenset({"listitem", "article", "generic", "clickable", "link", "group", "region", "form"})
_LONGEST_CARD = 2000
_ITEM_CLASS = re.compile(r"(?:^|[a-z]-|_)(?:item|row|card|entry|result)$|[a-z](?:Item|Row|Card)$")
_KINDS = (("price", MONEY), ("email", EMAIL), ("date", DATE))


def lists_in(root: Element) -> list[Table]:
    found = []
    for holder in root.walk():
        if holder.role in SITE_FRAME or holder.role == "table" or len(holder.children) < 2:
            continue
        groups = {id(group): group for child in holder.children if child.children and len(group := twins(child)) > 1}
        for cards in groups.values():
            if all(map(_is_card, cards)) and not _is_furniture(holder) and (table := _read(holder, cards)):
                found.append(table)
    return found


def lone_card(like: Element, root: Element) -> Table | None:
    """A list that is down to one card, known by how its other cards were built."""
    alike = (each for each in root.walk() if _build(each) == _build(like) and abs(each.box.x - like.box.x) < 20)
    cards = [each for each in alike if each.children and _is_card(each) and not _is_furniture(each)]
    return _read(cards[0], cards) if len(cards) == 1 else None


def lone_cards(root: Element, listed: set[Element]) -> list[Table]:
    """Lists of one, which only their markup shows to be lists. `listed` are the rows of the others."""
    taken = {holder for row in listed for holder in (*row.ancestors(), *row.walk())}
    found = []
    for each in root.walk():
        is_an_item = each.role in ("listitem", "article") or _ITEM_CLASS.search(_build(each)[1])
        if is_an_item and each not in taken and len(parts(each)) > 1 and _is_card(each) and not _is_furniture(each):
            taken.update(each.walk())
            found += filter(None, [_read(each, [each])])
    return found


def _build(card: Element) -> tuple[str, str]:
    return card.tag, card.attributes.get("class", "").partition(" ")[0]


def card_cells(card: Element) -> dict[str, str]:
    """One card's values by key."""
    pieces = [each for each in parts(card) if each.role != "button" and not each.is_field and not each.has("label")]
    pieces = [each for each in pieces if any(map(str.isalnum, own_words(each))) or "★" in each.name]
    heading = next((each for each in card.walk() if each.role == "heading" and each.text), None)
    keyed = [(NAME, shown(heading))] if heading else []
    used = set(heading.walk()) if heading else set()
    labelled = [each for each in facts_in(card) if each.stated and used.isdisjoint(each.pieces)]
    used.update(piece for each in labelled for piece in each.pieces)
    rest = [each for each in pieces if each not in used]
    if not heading and (title := _title_among(rest)):
        keyed.append((NAME, own_words(title)))
        rest.remove(title)
    keyed += ((_key(each, card), own_words(each)) for each in rest)
    keyed += ((each.label, each.value) for each in labelled)
    return dict(zip(distinct(key for key, _ in keyed), (value for _, value in keyed), strict=True))


def _is_card(element: Element) -> bool:
    inside = [*element.walk()][1:] if len(element.text) <= _LONGEST_CARD else [element]
    is_section = any(each is element or each.role in ("table", "row", "frame", "main") for each in inside)
    return element.role in _CARD_ROLES and not is_section and sum(each.role == "heading" for each in inside) <= 2


def _is_furniture(holder: Element) -> bool:
    """Menus, and the small lists inside a data table's cells."""
    cell = holder if holder.role in CELL_ROLES else holder.closest(*CELL_ROLES)
    return holder.closest(*SITE_FRAME) is not None or (cell is not None and cell.box.height < 150)


def _title_among(pieces: list[Element]) -> Element | None:
    plain = [each for each in pieces if not _kind(own_words(each))]
    named = [each for each in plain if re.search(r"title|name", each.attributes.get("class", ""), re.I)]
    marked = [each for each in plain[:2] if each.role == "link" or each.has("bold")]
    return next(iter(named + marked + plain), None)


def _kind(text: str) -> str:
    return next((kind for kind, pattern in _KINDS if (m := pattern.search(text)) and len(text) - len(m[0]) < 12), "")


def _class_words(element: Element) -> Iterator[str]:
    for name in element.attributes.get("class", "").split():
        said = [each for each in spaced(name).split() if each not in lexicon("reading")["styling"]]
        if said and all(each.isalpha() and len(each) > 2 for each in said):
            yield " ".join(said)


def _key(piece: Element, card: Element) -> str:
    text = own_words(piece)
    shared = {word for each in _class_words(card) for word in each.split()}
    named = " ".join(word for word in next(_class_words(piece), "").split() if word not in shared)
    if kind := _kind(text):
        return named if kind in named.split() or (kind == "date" and named) else kind
    return named or ("description" if len(text.split()) > 7 else "text")


def _read(holder: Element, cards: list[Element]) -> Table | None:
    title = holder.name or heading_of(cards[0])
    if len(cards) > 1 and (head := _head(holder, cards)):
        names = distinct(map(shown, head.children))
        body = [each for each in cards if each is not head]
        rows = [Row(dict(zip(names, map(shown, each.children), strict=True)), each, _link(each)) for each in body]
        return Table(holder, title, names, rows)
    read = [(card, cells) for card in cards if (cells := card_cells(card))]
    counts = Counter(key for _, cells in read for key in cells)
    common = sum(count for count in counts.values() if count * 2 > len(read))
    if len(read) < min(len(cards), 2) or common < 0.6 * counts.total():
        return None
    for card, cells in read:
        picture = next((each.name for each in card.walk() if each.role == "img" and not each.has("guessed")), "")
        cells |= {key: value for key, value in ((URL, _link(card)), (IMAGE, picture)) if value and key not in cells}
        if cells.get(IMAGE) == cells.get(NAME):
            cells.pop(IMAGE, None)
    names = list(dict.fromkeys(key for _, cells in read for key in cells))
    names = [key for key in names if not _is_control(key, read)]
    rows = [Row({key: cells.get(key, "") for key in names}, card, _link(card)) for card, cells in read]
    return Table(holder, title, names, rows, headed=False)


def _is_control(key: str, read: list[tuple[Element, dict[str, str]]]) -> bool:
    """The "Read more" that every card has."""
    card, cells = read[0]
    clicked = {own_words(each) for each in parts(card) if each.interactive}
    return (
        len(read) > 1
        and key != NAME
        and cells.get(key) in clicked
        and all(each.get(key) == cells[key] for _, each in read)
    )


def _link(card: Element) -> str:
    opener = opener_of(card)
    return (opener.attributes.get("href", "") if opener else "") or card.attributes.get("href", "")


def _head(holder: Element, cards: list[Element]) -> Element | None:
    """The line of titles over rows that are laid out as a table without being one."""
    inner = cards[0].parent is not None and holder.children[0] is cards[0] and holder.parent
    first, siblings = (holder, inner.children) if inner else (cards[0], holder.children)
    at = siblings.index(first)
    for head in (cards[0], *siblings[max(0, at - 1) : at]):
        body = [each for each in cards if each is not head]
        marked = "head" in head.attributes.get("class", "").lower() or (_is_bold(head) and not _is_bold(body[0]))
        in_a_line = len(head.children) > 1 and same_line(head.children[0], head.children[-1])
        if marked and in_a_line and all(len(each.children) == len(head.children) for each in body):
            return head if all(joined(parts(each)) for each in head.children) else None
    return None


def _is_bold(element: Element) -> bool:
    return all(each.has("bold") for each in parts(element))
