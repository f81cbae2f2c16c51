"""Finds the lists that are not tables. A card is one record of such a list, such as a product tile or a mail in an inbox.

`lists_in` finds the usual kind: twins, which are siblings with like markup, inside one holder. `lone_cards`, `one_line_cards`,
`outlines` and `across_groups` find looser kinds. Cards under a line of titles are read as a table's rows, and the
result is `headed`. Otherwise `cells_of` guesses the columns, and the cards are a list only if they mostly share them.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import NamedTuple

from surefoot.core.snapshot import CELL_ROLES, SITE_FRAME, Element, per_element
from surefoot.core.text import has_letters
from surefoot.extraction.card_columns import NAME, cells_of
from surefoot.extraction.rows import Row, Table, distinct
from surefoot.extraction.tables import GROUP, cell_text
from surefoot.extraction.text import own_words, parts, same_line, shown
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.results import opener_of
from surefoot.perception.context import heading_of
from surefoot.perception.records import twins

URL, IMAGE = "url", "image"

_CARD_ROLES = frozenset({"listitem", "article", "generic", "clickable", "link", "group", "region", "form"})
_LONGEST_CARD = 2000
_ITEM_CLASS = re.compile(r"(?:^|[a-z]-|_)(?:item|row|card|entry|result)$|[a-z](?:Item|Row|Card)$")


def lists_in(root: Element) -> list[Table]:
    found: list[Table] = []
    for holder in root.walk():
        if holder.role in SITE_FRAME or holder.role == "table" or len(holder.children) < 2:
            continue
        # All the twins of one group return the same list object, so its id removes the repeats.
        groups = {id(group): group for child in holder.children if child.children and len(group := twins(child)) > 1}
        taken: set[Element] = set()
        for cards in sorted(groups.values(), key=len, reverse=True):
            if taken.isdisjoint(cards) and all(map(_is_card, cards)) and not _is_in_menu_or_cell(holder):
                table = _read(holder, _with_similar_siblings(holder, cards))
                found += filter(None, [table])
                taken.update(row.element for row in (table.rows if table else ()))
    return found


def _with_similar_siblings(holder: Element, cards: list[Element]) -> list[Element]:
    """Returns the cards with those siblings that have an extra class, or that the snapshot has reduced to their content."""
    shared = set.intersection(*({*each.attributes.get("class", "").split()} for each in cards))
    inner = {kind for card in cards if (kind := _markup(card.children[0])).first_class}
    top, bottom, height = cards[0].box.y, cards[-1].box.bottom, max(each.box.height for each in cards)

    def belongs(other: Element) -> bool:
        is_like = other.tag == cards[0].tag and shared and shared <= {*other.attributes.get("class", "").split()}
        is_near = top - height * 3 < other.box.y < bottom + height * 3
        return bool(is_like and _is_card(other)) or (is_near and _markup(other) in inner)

    known = set(cards)
    return [each for each in holder.children if each in known or belongs(each)]


def read_together(first: Table, rows: list[Row]) -> Table:
    """Joins a list's pages into one table. Cards are read again, since their columns depend on all the cards."""
    are_plain_cards = not first.headed and first.element.role != "table" and GROUP not in first.columns
    if are_plain_cards and len(rows) > len(first.rows):
        whole = _from_cards(first.element, first.title, [row.element for row in rows])
        if whole and len(whole.rows) == len(rows):
            return whole
    return replace(
        first, columns=list(dict.fromkeys([*first.columns, *(name for row in rows for name in row.cells)])), rows=rows
    )


def lone_card(like: Element, root: Element) -> Table | None:
    """Returns a list that is down to one card, which is recognised by having the tag and class of `like`."""
    alike = (each for each in root.walk() if _markup(each) == _markup(like) and abs(each.box.x - like.box.x) < 20)
    cards = [each for each in alike if each.children and _is_card(each) and not _is_in_menu_or_cell(each)]
    return _read(cards[0], cards) if len(cards) == 1 else None


def lone_cards(root: Element, listed: set[Element]) -> list[Table]:
    """Returns the lists of one card, which only their markup shows to be lists. `listed` holds the other lists' rows."""
    taken = {holder for row in listed for holder in (*row.ancestors(), *row.walk())}
    kinds = {kind for row in listed if (kind := _markup(row)).first_class}
    found: list[Table] = []
    for each in root.walk():
        is_an_item = each.role in ("listitem", "article") or _ITEM_CLASS.search(_markup(each).first_class)
        is_a_card = is_an_item and (len(parts(each)) > 1 or (each.children and _markup(each) in kinds))
        if is_a_card and each not in taken and _is_card(each) and not _is_in_menu_or_cell(each):
            taken.update(each.walk())
            found += filter(None, [_read(each, [each])])
    return found


def across_groups(lists: list[Table]) -> list[Table]:
    """Joins similar cards in several sections or lanes into one list, whose `Group` column names each row's section."""
    alike: dict[tuple[_Markup, int], list[Table]] = defaultdict(list)
    for each in lists:
        if not each.headed and each.rows and _markup(card := each.rows[0].element).first_class:
            rough_width = round(card.box.width / 20) if card.children else 0  # a bare text is as wide as its words
            alike[_markup(card), rough_width].append(each)
    return [whole for groups in alike.values() if len(groups) > 1 and (whole := _joined(groups))]


def one_line_cards(root: Element) -> list[Table]:
    """Returns the lists whose cards hold only a title, which the snapshot keeps as plain text or as one control."""
    groups: dict[tuple[Element | None, str], list[Element]] = defaultdict(list)
    for each in parts(root):
        first_class = _markup(each).first_class if each.role in ("text", "clickable") else ""
        if _ITEM_CLASS.search(first_class) and not _is_in_menu_or_cell(each):
            groups[each.parent, first_class].append(each)
    return [
        Table(holder, heading_of(cards[0]), [NAME], [Row({NAME: each.name}, each) for each in cards], headed=False)
        for (holder, _), cards in groups.items()
        if holder and not any(same_line(*pair) for pair in pairwise(cards))
    ]


def outlines(root: Element) -> list[Table]:
    """Returns nested lists of links, such as a table of contents. Each link is a row, whose group is the link above it."""
    tops = (each for each in root.walk() if each.role == "list" and not each.closest("list", *SITE_FRAME))
    found = []
    for top in tops:
        items = [each for each in top.walk() if each.role == "listitem"]
        roles = ([one.role for one in each.children] for each in items)
        is_all_links = all(each[:1] == ["link"] and set(each[1:]) <= {"list"} for each in roles)
        if is_all_links and len(items) > len(top.children):  # some items are nested
            found.append(Table(top, heading_of(top), [NAME, URL, GROUP], list(map(_entry, items)), headed=False))
    return found


def _entry(item: Element) -> Row:
    link, above = item.children[0], item.closest("listitem")
    url = link.attributes.get("href", "")
    cells = {NAME: link.name, URL: url, GROUP: above.children[0].name if above else ""}
    return Row(cells, link if item.children[1:] else item, url)  # a row must not contain the rows nested under it


def _joined(groups: list[Table]) -> Table | None:
    around = (*groups[0].element.ancestors(), groups[0].element.root)
    holder = next(each for each in around if all(one.element.within(each) for one in groups))
    groups_in = Counter(one for each in groups for one in (each.element, *each.element.ancestors()))
    titles: dict[Element, str] = {}
    for group in groups:
        titles |= dict.fromkeys((row.element for row in group.rows), _group_title(group, groups_in))
    if not (whole := _read(holder, [each for each in holder.walk() if each in titles])):
        return None
    rows = [replace(row, cells=row.cells | {GROUP: titles[row.element]}) for row in whole.rows]
    return replace(whole, title=heading_of(holder), columns=[*whole.columns, GROUP], rows=rows)


def _group_title(group: Table, groups_in: Counter[Element]) -> str:
    """Returns the first words of the section that holds only this group, or else the heading above it."""
    own = [each for each in (group.element, *group.element.ancestors()) if groups_in[each] == 1]
    section = own[-1] if own else group.element  # it has none to itself if another group is nested in it
    before = takewhile(lambda each: each is not group.rows[0].element, section.walk())
    return next((each.name for each in before if each.role == "text" and has_letters(each.name)), group.title)


class _Markup(NamedTuple):
    tag: str
    first_class: str


def _markup(card: Element) -> _Markup:
    return _Markup(card.tag, card.attributes.get("class", "").partition(" ")[0])


def _is_card(element: Element) -> bool:
    """Returns False for a section of the page, which is long, or holds a table, a frame or several headings."""
    if element.role not in _CARD_ROLES or len(element.text) > _LONGEST_CARD:
        return False
    roles = Counter(each.role for each in element.walk() if each is not element)
    only_lays_out = roles["row"] == 1 and not roles["columnheader"]  # as for an icon beside a title
    has_a_table = (roles["table"] or roles["row"]) and not only_lays_out
    return not (has_a_table or roles["frame"] or roles["main"]) and roles["heading"] <= 2


def _is_in_menu_or_cell(holder: Element) -> bool:
    """Returns whether the element is in the site's menus, or in a cell of a data table. A tall cell lays out a page."""
    cell = holder if holder.role in CELL_ROLES else holder.closest(*CELL_ROLES)
    return holder.closest(*SITE_FRAME) is not None or (cell is not None and cell.box.height < 150)


def _read(holder: Element, cards: list[Element]) -> Table | None:
    title = holder.name if holder.name and holder not in cards else heading_of(cards[0])
    if all(each.parent is holder for each in cards) and (head := _head(holder, cards)):
        names = distinct(map(shown, head.children))
        body = [each for each in cards if each is not head]
        rows = [Row(dict(zip(names, map(cell_text, each.children), strict=True)), each, _link(each)) for each in body]
        return Table(holder, title, names, rows)
    return _from_cards(holder, title, cards)


def _from_cards(holder: Element, title: str, cards: list[Element]) -> Table | None:
    """Returns the cards as a list, or None unless at least 60% of their values are in columns that most of them have."""
    read = [(card, cells) for card, cells in zip(cards, cells_of(cards), strict=True) if cells]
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
    """Returns whether the column is only a control that every card has, such as "Read more"."""
    card, cells = read[0]
    captions = {own_words(each) for each in parts(card) if each.interactive}
    if len(read) < 2 or key == NAME or cells.get(key) not in captions:
        return False
    return all(each.get(key) == cells[key] for _, each in read)


@per_element
def _link(card: Element) -> str:
    opener = opener_of(card)
    return (opener.attributes.get("href", "") if opener else "") or card.attributes.get("href", "")


def _head(holder: Element, cards: list[Element]) -> Element | None:
    """Returns the line of titles over rows that are laid out as a table without being one.

    It is the first card, or the element before the cards, which is outside their holder if they begin it.
    """
    outer = holder.parent if holder.children[0] is cards[0] else None
    first, siblings = (holder, outer.children) if outer else (cards[0], holder.children)
    at = siblings.index(first)
    for head in (cards[0], *siblings[max(0, at - 1) : at]):
        body = [each for each in cards if each is not head]
        if not body or len(head.children) < 2 or not same_line(head.children[0], head.children[-1]):
            continue
        stands_out = "head" in head.attributes.get("class", "").lower() or (_is_bold(head) and not _is_bold(body[0]))
        if stands_out and all(len(each.children) == len(head.children) for each in body):
            return head if all(map(_is_title_of, head.children, body[0].children)) else None
    return None


def _is_title_of(title: Element, cell: Element) -> bool:
    """Returns whether this is the cell's column title. A section's heading, with its count or its button, is not."""
    is_over = title.box.x < cell.box.right + 20 and cell.box.x < title.box.right + 20
    is_a_heading = any(
        each.role == "heading" or looks_like_commit(each) for each in title.walk() if each.role != "text"
    )
    return is_over and has_letters(shown(title).replace("#", "no")) and not is_a_heading


def _is_bold(element: Element) -> bool:
    return all(each.has("bold") for each in parts(element))
