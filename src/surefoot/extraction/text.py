"""Reads the text of a page or an element as a person sees it, as plain text or as Markdown.

An `on_hover` element is drawn only while the pointer is on its row, and a `tool` is such a control or tooltip that is
showing now. A `guessed` name comes from an icon or from nearby text, and so is not drawn on the element.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Literal

from surefoot.core.snapshot import CELL_ROLES, Element, per_element
from surefoot.core.text import fold
from surefoot.extraction.label_matching import best_label
from surefoot.extraction.values import MONEY

Form = Literal["rows", "text", "markdown", "html", "element"]


_FIGURE = re.compile(r"\W*\d[\d\W]*(?:\w{1,3}\W*)?")


def own_words(element: Element) -> str:
    """Returns the text drawn on a leaf element. A label that only screen readers get does not count."""
    if element.is_field:
        return "" if element.is_password else element.value or ""
    if element.role == "text" or (element.interactive and not element.has("guessed")):
        return element.attributes.get("text") or element.name
    return ""


def parts(element: Element) -> list[Element]:
    """Returns the texts, links, buttons and filled fields in an element, in reading order."""
    return [each for each in element.walk() if not each.children and own_words(each)]


def value_parts(*elements: Element) -> list[Element]:
    """Returns the parts that make up a value, without hover tools and struck-out old figures."""
    pieces = [each for element in elements for each in parts(element) if not each.has("on_hover")]
    hints = [each for each in pieces if each.role == "text" and any(map(str.isalnum, each.name))]
    pieces = [each for each in pieces if not each.has("tool")] or hints  # a tooltip may stand in the value's place
    return [each for each in pieces if not is_replaced(each, pieces)]


def is_replaced(piece: Element, among: list[Element]) -> bool:
    """Returns whether this is a struck-out figure beside a new one. A task that is struck out is still its row's name."""

    def is_figure(element: Element) -> bool:
        return bool(_FIGURE.fullmatch(element.name) or (len(element.name) < 30 and MONEY.search(element.name)))

    if not (piece.has("struck") and is_figure(piece)):
        return False
    others = (each for each in among if not each.has("struck"))
    return any(
        is_figure(each) or (each.role == "text" and same_line(piece, each) and MONEY.search(piece.name))
        for each in others
    )


def joined(pieces: Iterable[Element]) -> str:
    """Joins the pieces' text with spaces, except between pieces that touch, such as a link and its full stop."""
    text, last = "", None
    for piece in pieces:
        words = own_words(piece)
        touches = last and (words[0] in ".,;:!?)" or text[-1] in "($£€") and last.box.gap(piece.box) <= 1
        text += words if touches or not last else f" {words}"
        last = piece
    return text


@per_element
def shown(element: Element) -> str:
    """Returns an element's text on one line, including what its fields hold."""
    return joined(parts(element))


def same_line(one: Element, other: Element) -> bool:
    overlap = min(one.box.bottom, other.box.bottom) - max(one.box.y, other.box.y)
    return overlap > min(one.box.height, other.box.height) / 2


def runs(pieces: Iterable[Element]) -> Iterator[list[Element]]:
    """Groups the pieces into the lines or paragraphs that a person sees."""
    run: list[Element] = []
    for piece in pieces:
        if run and not same_line(run[-1], piece):
            yield run
            run = []
        run.append(piece)
    if run:
        yield run


def drawn_lines(elements: Iterable[Element]) -> Iterator[list[Element]]:
    """Groups the elements into lines by where they are drawn, whatever their order in the page."""
    return runs(sorted(elements, key=lambda each: (round(each.box.centre.y / 12), each.box.x)))


def visible_text(*elements: Element) -> str:
    """Returns a line for each paragraph or table row, with tabs between a row's cells."""
    return "\n".join(filter(None, _lines(elements)))


def _lines(elements: Iterable[Element]) -> Iterator[str]:
    loose: list[Element] = []
    for element in elements:
        if not element.children:
            loose += parts(element)
            continue
        yield from map(joined, runs(loose))
        loose = []
        if any(each.role in CELL_ROLES for each in element.children) and len(element.text) < 600:
            yield "\t".join(map(shown, element.children)).strip()
        else:
            yield from _lines(element.children)
    yield from map(joined, runs(loose))


def section_named(words: str, root: Element) -> list[Element]:
    """Returns the heading that the words name and what follows it, up to the next heading of its rank."""
    headings = {each.text: each for each in root.walk() if each.role == "heading"}
    title = best_label(words, list(headings), context="section text part")
    if not title:
        return []
    heading = headings[title]
    while heading.parent and heading.parent.parent and heading.parent.children[-1] is heading:
        heading = heading.parent  # what follows a wrapped heading is beside its wrapper
    siblings = heading.parent.children if heading.parent else [heading]
    section = [heading]
    for each in siblings[siblings.index(heading) + 1 :]:
        if each.role == "heading" and each.tag <= heading.tag:  # "h2" sorts before "h3"
            break
        section.append(each)
    return section


def disclosed_by(caption: Element) -> list[Element]:
    """Returns what follows the caption of an expanded section, up to the caption of the next one."""
    while caption.parent and caption.parent.parent and caption.parent.children == [caption]:
        caption = caption.parent  # what follows a wrapped caption is beside its wrapper
    siblings = caption.parent.children if caption.parent else [caption]
    return list(takewhile(lambda each: not _is_a_caption(each), siblings[siblings.index(caption) + 1 :]))


def opens_a_section(control: Element) -> bool:
    """Returns True for an accordion's button or a `<summary>`, whose caption is the section's name and not its text."""
    return not (control.is_field or control.has_a_popup or control.states.isdisjoint(("expanded", "collapsed")))


def _is_a_caption(element: Element) -> bool:
    return opens_a_section(element) or (len(element.children) == 1 and _is_a_caption(element.children[0]))


def beside_label(words: str, root: Element) -> list[Element]:
    """Returns the elements that a plain label stands over or beside, as in a side panel, without its buttons."""
    labels = [each for each in root.walk() if each.role == "text" and fold(each.name).strip(" :") == fold(words)]
    labels = [each for each in labels if not each.closest("navigation", "columnheader", "link")]
    for holder in labels[0].ancestors() if len(labels) == 1 else ():
        at = next(n for n, each in enumerate(holder.children) if labels[0].within(each))
        after = [each for each in holder.children[at + 1 :] if not _is_a_tool(each, labels[0])]
        kind = holder.children[at].attributes.get("class")  # the next label has the same class, and ends the value
        end = next((n for n, each in enumerate(after) if kind and each.attributes.get("class") == kind), len(after))
        if after:
            return after[:end]
        if len(parts(holder)) > 2:
            break
    return []


def _is_a_tool(element: Element, label: Element) -> bool:
    return element.interactive and not element.is_field and element.role != "link" and same_line(element, label)


def markdown(html: str) -> str:
    from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

    # The library's own tidying would drop forms, and many sites keep their tables inside one.
    keep_all = PreprocessingOptions(enabled=False)
    options = ConversionOptions(extract_metadata=False, compact_tables=True, preprocessing=keep_all)
    return (convert(html, options).content or "").strip()
