"""Finds the record that an element belongs to. A record is one item of a list: a table row, a list item or a card.
Its cells are its texts and links, and its key is the few cells that identify it, which a `Census` of its list chooses.

`is_record` accepts whatever repeats, except known kinds of layout. `record_of` is stricter: it returns the nearest
record that holds data, and passes over menus and a form's lines. A button in no record is identified by its `neighbours`.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from itertools import islice, takewhile

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import CELL_ROLES, Element, per_element
from surefoot.perception.columns import column_number, columns, header_row, is_a_head
from surefoot.perception.keys import Cell, Census

RECORD_ROLES = frozenset({"row", "listitem", "article"})
_CARD_ROLES = frozenset({"generic", "clickable", "link", "group", "region", "form"})
_NAVIGATION_ROLES = ("navigation", "banner", "contentinfo", "menu", "menubar", "tablist")
_LONGEST_RECORD = 600
TOLD_BY_NEIGHBOURS = ("button", "clickable")
_SMALL_GROUP = 12
_VOLATILE = re.compile(
    r"""[\d.,\s]+(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|%)(\s*\d+\s*\w+)*
      | .*\b(ago|just\ now)\b.* | \d+:\d\d:\d\d | \d+\ of\ \d+\ \w+ | [^\w\s]{0,2}\s?[\d,]+\.\d+\s?\S{0,3}""",
    re.X,
)
_DRAWN_AS_A_BUTTON = re.compile(r"\b(?:btn|button|dropdown)\b")


def is_ticking(text: str) -> bool:
    """Returns True for an age, a price or a count, which changes while its record stays the same."""
    return _VOLATILE.fullmatch(text) is not None


def _shape(element: Element) -> tuple[str, str]:
    classes = element.attributes.get("class", "") if element.role not in RECORD_ROLES else ""
    return element.tag, classes.partition(" ")[0]


@per_element
def _children_by_shape(parent: Element) -> dict[tuple[str, str], list[Element]]:
    groups = defaultdict(list)
    for child in parent.children:
        if child.children:
            groups[_shape(child)].append(child)
    return groups


def twins(element: Element) -> list[Element]:
    """Returns the element and those of its siblings that have the same tag and first class.

    Only containers are compared, so an element without children is returned alone.
    """
    return _children_by_shape(element.parent)[_shape(element)] if element.parent and element.children else [element]


@per_element
def is_record(element: Element) -> bool:
    """Returns True for a row, a list item, or a card among similar cards. Repeated layout does not count."""
    repeats = element.role in RECORD_ROLES or (element.role in _CARD_ROLES and len(twins(element)) > 1)
    if not (repeats and len(element.text) <= _LONGEST_RECORD and cells(element)):
        return False
    layouts = (_lays_out_a_page, _frames_a_table, _is_a_forms_row, _is_a_toolbar, _is_a_breadcrumb, _is_a_counter)
    return element.role in RECORD_ROLES or not any(is_layout(element) for is_layout in layouts)


def _is_a_counter(element: Element) -> bool:
    """Returns True for a number between its own minus and plus buttons."""
    parts = element.children
    return (
        len(parts) == 3
        and parts[0].interactive
        and parts[2].interactive
        and (parts[1].value or parts[1].name).isdigit()
    )


def _is_a_breadcrumb(element: Element) -> bool:
    steps = sum(each.name in ("›", "»", ">", "/") for each in element.children)
    return steps > 1 or "breadcrumb" in element.attributes.get("class", "").lower()


def _lays_out_a_page(element: Element) -> bool:
    return any(each.tag == "h1" or (each.role == "table" and header_row(each)) for each in element.walk())


def _frames_a_table(element: Element) -> bool:
    """Returns True for either of two matching toolbars above and below a table."""
    if len(pair := twins(element)) != 2 or not element.parent:
        return False
    siblings = element.parent.children
    return any(map(_lays_out_a_page, siblings[siblings.index(pair[0]) + 1 : siblings.index(pair[1])]))


def _is_a_toolbar(element: Element) -> bool:
    """Returns True if every cell is a link styled as a button or dropdown item, and so identifies no record."""
    return all(
        each.interactive and _DRAWN_AS_A_BUTTON.search(each.attributes.get("class", "")) for each in cells(element)
    )


def _is_a_forms_row(element: Element) -> bool:
    parts = list(element.walk())
    has_a_label = any(each.has("label") for each in parts)
    return has_a_label and all(each.has("editable") or each.options for each in parts if each.interactive)


@per_element
def record_of(element: Element) -> Element | None:
    """Returns the record that the element is or belongs to, if that holds more than the element alone."""
    if element.children and _holds_data(element) and (element.interactive or len(cells(element)) > 1):
        return element
    for each in takewhile(lambda each: each.role != "dialog", element.ancestors()):
        if _holds_data(each) and any(cell is not element for cell in cells(each)) and not _is_part_of_a_record(each):
            return each
    return None


@per_element
def _holds_data(element: Element) -> bool:
    """Returns True for a record of data. Repeated parts of navigation, forms and dialogs count only if they share buttons."""
    if not is_record(element):
        return False
    is_a_wrapper = element.role not in RECORD_ROLES and not element.interactive
    is_a_button_bar = is_a_wrapper and all(each.role == "clickable" for each in cells(element))
    is_layout = element.closest(*_NAVIGATION_ROLES) or is_a_button_bar or (is_a_wrapper and element.closest("dialog"))
    if is_layout or _has_form_lines(twins(element)[0]):
        return bool(_census(element).tools)  # such as a Remove on each line
    return True


@per_element
def _has_form_lines(first: Element) -> bool:
    """Returns True if at least half of these siblings begin with a field's label, and they have no column titles."""

    def is_a_line(line: Element) -> bool:
        parts = [each for each in line.walk() if not each.children]
        start = next((each for each in parts if each.text), None)
        has_tools = any(each.interactive and not each.is_field for each in parts)
        return start is not None and start.has("label") and not (has_tools and _label_names_record(line))

    lines = twins(first)[:_SMALL_GROUP]
    return not _titles_over(first) and sum(map(is_a_line, lines)) * 2 >= len(lines)


def _is_part_of_a_record(card: Element) -> bool:
    """Returns True for a repeated block inside one table cell or one clickable row, which is not a record itself."""
    if card.role in RECORD_ROLES:
        return False
    if card.parent and card.parent.role in CELL_ROLES:
        return True
    return not card.interactive and any(each.interactive and is_record(each) for each in card.ancestors())


@per_element
def cells(record: Element) -> list[Element]:
    """Returns the parts that can identify a record: its text and links, but not its buttons or its fields' labels."""

    def is_identifying(element: Element) -> bool:
        is_part = not (element.children or element.has("draggable"))
        return (
            is_part
            and element.role in ("text", "link", "clickable", "cell")
            and element.text not in ("", "|", "/", "·")
        )

    parts = [each for each in record.walk() if is_identifying(each)]
    non_labels = [each for each in parts if not each.has("label")]
    if len(non_labels) < len(parts) and record.role in RECORD_ROLES and _label_names_record(record):
        return parts
    return non_labels


def _label_names_record(record: Element) -> bool:
    """Returns True for a row like "[ ] Buy milk [Delete]", where the field's label also names the record."""
    controls = [each for each in record.walk() if each.interactive]
    fields = [each for each in controls if each.is_field]
    return len(fields) == 1 and not fields[0].has("editable") and any(each.role == "button" for each in controls)


def _titles_over(record: Element) -> list[Element]:
    table = record.closest("table") if record.role == "row" else None
    return columns(header) if table and (header := header_row(table)) else []


def _stable_cells(record: Element) -> dict[Element, bool]:
    """Maps each cell to whether it is nested, which means in a subsection or an inner list of the record.

    Ticking cells and those of an open dialog or menu are left out, unless the record has no others.
    """
    found: dict[Element, bool] = {}
    every = set(cells(record))
    is_past_the_top = in_subsection = False
    for part in record.walk():
        # A card's first heading is its title. One that follows a heading or a button begins a subsection.
        if part.role == "heading" and found and is_past_the_top and record.role != "row":
            in_subsection = True
        is_past_the_top |= part.role in ("heading", "button")
        if part in every and not is_ticking(part.text):
            holders = {each.role for each in takewhile(lambda each: each is not record, part.ancestors())}
            if holders.isdisjoint(("dialog", "menu")):
                in_inner_list = bool(found) and not holders.isdisjoint(("list", "table"))
                found[part] = in_subsection or in_inner_list
    return found or dict.fromkeys(cells(record), False)


def _positioned_cells(record: Element) -> list[Cell]:
    """Gives each cell a slot to compare across records: "second in column 3" or, in a card, "second `<span>`"."""
    titles, found, counts = _titles_over(record), [], Counter[object]()
    for each, is_nested in _stable_cells(record).items():
        at = column_number(each, record)
        place = (each.tag, each.interactive) if at is None else at
        counts[place] += 1
        title = titles[at] if at is not None and at < len(titles) and counts[place] == 1 else None
        is_titled = bool(title and title.text and titles.count(title) == 1)
        found.append(Cell(each, (place, counts[place]), is_titled, is_nested))
    return found


def _census(record: Element) -> Census:
    """Returns the comparison of the records in this one's list. A header row is compared with no other."""
    return _census_from(twins(record)[0]) if not is_a_head(record) else Census({record: _positioned_cells(record)})


@per_element
def _census_from(first: Element) -> Census:
    return Census({each: _positioned_cells(each) for each in twins(first) if not is_a_head(each)})


@per_element
def key_cells(record: Element) -> list[Element]:
    """Returns the stable cells that identify a record, avoiding its buttons, its prose and its changing figures."""
    return [each.element for each in _census(record).key(record)]


@per_element
def telling_cells(record: Element) -> list[Element]:
    """Returns the key cells, plus the other cells that only this record currently shows."""
    return [each.element for each in _census(record).telling_cells(record)]


@per_element
def cell_texts(record: Element) -> frozenset[str]:
    return frozenset(each.text for each in cells(record))


def key_of(element: Element) -> tuple[str, ...]:
    record = record_of(element)
    return tuple(each.text for each in key_cells(record)) if record else ()


@per_element
def neighbours(element: Element) -> list[Element]:
    """Returns the nearby text that identifies a button outside any record, as in a lone card or a row of inputs.

    A destructive button has them even if its container does not repeat, and fields' values count. Another does not.
    """
    if element.role not in TOLD_BY_NEIGHBOURS or element.children or record_of(element):
        return []
    holder = next((each for each in element.ancestors() if _first_words(each)), None)
    if not holder or holder.role == "page":
        return []
    repeats = holder.role in RECORD_ROLES or len(twins(holder)) > 1
    if lexicon("page")["destructive"].occurs_in(element.name):
        return _first_words(holder)
    return [each for each in _first_words(holder) if not each.is_field] if repeats else []


@per_element
def _first_words(holder: Element) -> list[Element]:
    """Returns the first three stable texts, links or pictures. In a small container, filled fields count too."""
    parts = list(islice(holder.walk(), 100))

    def is_identifying(part: Element) -> bool:
        if part.is_field:
            return bool(part.value) and len(parts) <= _SMALL_GROUP and not _is_a_counter(part.parent or part)
        if part.role not in ("text", "link", "img") or part.has("guessed") or _is_a_counter(part.parent or part):
            return False
        return bool(part.name) and not is_ticking(part.name)

    return [each for each in parts if is_identifying(each)][:3]


def told_by(element: Element) -> list[Element]:
    """Returns the elements that distinguish this one from others like it."""
    if record := record_of(element):
        return telling_cells(record)
    row = element.closest(*RECORD_ROLES) if element.is_field else None
    return [each for each in _first_words(row) if each.has("label")] if row else neighbours(element)
