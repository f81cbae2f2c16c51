"""Finds a page's main list, and the link that opens each of its records (its rows or cards)."""

from __future__ import annotations

from collections import defaultdict
from itertools import takewhile

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import SITE_FRAME, Element, Snapshot, per_element
from surefoot.core.text import has_letters
from surefoot.grounding.commits import looks_like_commit
from surefoot.perception.columns import column_title, header_row, is_a_head
from surefoot.perception.records import is_record, twins

_RECORDS_COMPARED = 5


@per_element
def _main_records(root: Element) -> list[Element]:
    groups: dict[tuple[Element | None, str], list[Element]] = defaultdict(list)
    for each in root.walk():
        if each.children and is_record(each) and not (each.closest(*SITE_FRAME) or is_a_head(each)):
            table = each.closest("table") if each.role == "row" else None
            groups[table or each.parent, each.tag].append(each)

    def weight(key: tuple[Element | None, str]) -> float:
        container, records = key[0], groups[key]
        titled = container is not None and container.role == "table" and header_row(container) is not None
        # The largest list wins. Column titles are a strong sign of data, and a lone card is a weak one.
        area = sum(each.box.width * min(each.box.height, 150) for each in records)
        return area * (20 if titled else 1) * (1 if len(records) > 1 or titled else 0.1)

    return groups[max(groups, key=weight)] if groups else []


def main_records(snapshot: Snapshot) -> list[Element]:
    """Returns the rows or cards of the list that dominates the page, or its open modal."""
    return _main_records(snapshot.modal or snapshot.root)


def opener_of(record: Element) -> Element | None:
    """Returns the control that opens a record: its title's link, else its first link, else a view icon, else the record."""
    controls = [each for each in record.walk() if each.interactive and not (each.is_field or looks_like_commit(each))]
    links = [each for each in controls if each.role in ("link", "clickable") and each.text]
    links = [each for each in links if not each.attributes.get("href", "").startswith(("mailto:", "tel:"))]
    links = [each for each in links if not _is_an_action(each, record)]
    titled = [each for each in links if each.closest("heading")]
    showing = [each for each in controls if lexicon("page")["shows_a_record"].begins(each.name)]
    in_order = showing + links if links and _follows_words(links[0], record) else links + showing
    return next(iter(titled + in_order), record if record.interactive else None)


def _is_an_action(link: Element, record: Element) -> bool:
    """Returns whether a link is an action and not a title: it has the same text in other records, or it ends its row."""
    others = [each for each in twins(record)[:_RECORDS_COMPARED] if not (each.text == record.text or is_a_head(each))]
    if others and all(any(each.interactive and each.text == link.text for each in other.walk()) for other in others):
        return True
    if not _follows_words(link, record) or link.closest("heading"):
        return False
    if record.role == "row":
        return link.within(record.children[-1]) or not column_title(link)
    return not others


def _follows_words(link: Element, record: Element) -> bool:
    """Returns whether plain text precedes the link. Such a link may lead to another record, such as this one's owner."""
    before = takewhile(lambda each: each is not link, record.walk())
    return any(each.role in ("text", "cell") and not each.children and has_letters(each.text) for each in before)


def results_of(snapshot: Snapshot) -> list[Element]:
    return [opener for record in main_records(snapshot) if (opener := opener_of(record))]
