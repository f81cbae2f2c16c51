"""Defines the `extract` action, which reads a page or a part of it as rows, facts, text, Markdown or HTML.

With a schema, the data is fitted to it. With `columns`, the list that has them is read. With a format such as Markdown,
the page is written out. Otherwise the words in `what` choose a list, a fact (a labelled value, such as "Total: £40") or
a section. `Unfit` means that the page's structure does not give what was asked for, and a model, if any, is then asked,
unless `columns`, `format` or `all_pages` was given.
"""

from __future__ import annotations

import html
import re
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from surefoot.actions.context import StepContext
from surefoot.actions.registry import Target, built_in
from surefoot.core.errors import Refused, UsageError
from surefoot.core.snapshot import Element, Node, Snapshot
from surefoot.core.text import spaced
from surefoot.extraction.cards import URL
from surefoot.extraction.choose import (
    Unfit,
    choose_table,
    columns_named,
    empty_notice,
    relevance,
    subject_of,
    tables_of,
    topic_words,
)
from surefoot.extraction.facts import facts_in, facts_named, record_in
from surefoot.extraction.named import Listed, list_with, lists_in_sight
from surefoot.extraction.rows import Table
from surefoot.extraction.schema import Shape, json_schema, validated
from surefoot.extraction.text import Form, markdown, section_named, visible_text
from surefoot.extraction.values import Notation
from surefoot.policy.paging import Pager
from surefoot.skills.list_search import undo_search
from surefoot.skills.lists import Name, Pages, read_list
from surefoot.skills.looking import current_list, loaded
from surefoot.skills.walker import MOST_PAGES


@built_in(effect="reads", wants="any")
async def extract(
    ctx: StepContext,
    what: str = "",
    target: Target | None = None,
    format: Form | None = None,
    output_schema: Annotated[Any, Field(alias="schema")] = None,
    all_pages: bool = False,
    max_pages: Pages = MOST_PAGES,
    columns: list[str] | None = None,
    next: Name | None = None,
    more: Name | None = None,
) -> Any:
    """Read the page or the target: a list's rows (through all its pages if asked), text, Markdown or HTML.

    `what` says in words which list, columns, fact or section. `element` gives the target's text, HTML and tag.
    With `columns`, the list must have each of them, and must be called what `what` says.
    """
    if (output_schema is not None or all_pages or columns) and format not in (None, "rows"):
        raise Refused("invalid", f"format: a schema, columns and all_pages go with rows, not with {format}")
    if format == "element" and not target:
        raise Refused("invalid", "target: say which element")
    if (all_pages or columns or format == "rows") and not target:
        await undo_search(ctx.driver)
        page, _ = await current_list(ctx.driver)
    else:
        page = ctx.before if target else await loaded(ctx.driver)
    scope = _in_snapshot(ctx.element, page) if target else page.modal or page.root
    if page.truncated:
        ctx.outcome.problem = "stopped short: the page is too large to read to its end"
    reader = _Reader(ctx, what, scope, page, max_pages if all_pages else 0, Pager(next, more))
    try:
        if columns and reader.is_empty:
            ctx.outcome.summary = "read 0 rows: the page says that the list is empty"
            return []
        listed = list_with(columns, what, scope) if columns else None
        if output_schema is not None:
            shape = Shape(json_schema(output_schema), notation=Notation.of(page))
            return validated(await reader.fitted(shape, listed), output_schema)
        if listed:
            return await reader.listed(listed)
        if format is None or format == "rows":
            return await reader.by_words(rows_only=format == "rows")
        return await reader.written(format, has_target=bool(target))
    except UsageError as error:
        raise Refused("invalid", str(error)) from None
    except Unfit as unfit:
        if not ctx.driver.fallbacks.reader or all_pages or format or columns:
            raise Refused("not_found", str(unfit)) from None
    return await ctx.driver.fallbacks.reader(ctx, what, target, output_schema)


def _in_snapshot(element: Element, page: Snapshot) -> Element:
    """Returns the element, or the one inside it if a selector named a wrapper that the snapshot has pruned."""
    if element.node in page.by_node:
        return element
    box = element.box
    inside = (
        each
        for each in page.elements
        if each.node.document == element.node.document
        and box.x - 1 <= each.box.x <= box.right
        and box.y - 3 <= each.box.y < box.bottom
        and each.box.height <= box.height + 6
        and each.parent
    )
    return next(inside, element)


def _records(table: Table, columns: dict[str, str]) -> list[dict[str, str]]:
    return [{name: row.cells.get(column, "") for name, column in columns.items()} for row in table.rows]


@dataclass
class _Reader:
    ctx: StepContext
    what: str
    scope: Element
    page: Snapshot
    most_pages: int
    """It is 0 if only the current page is to be read."""
    pager: Pager

    @property
    def is_empty(self) -> bool:
        return empty_notice(self.scope) is not None and not any(each.rows for each in lists_in_sight(self.scope))

    async def listed(self, listed: Listed) -> list[dict[str, str]]:
        whole = await self._whole(listed.table)
        return _records(whole, listed.columns or {each: each for each in whole.columns})

    async def by_words(self, rows_only: bool) -> Any:
        """Returns what the words name: a list's rows, a labelled fact, or a section's text."""
        table, named = self._table(self.what), bool(topic_words(self.what))
        rows_only = rows_only or self.most_pages > 0
        # `relevance` is the share of the words that are in the list's title and columns.
        if named and not (table and relevance(self.what, table) >= 0.5):
            if facts := facts_named(self.what, self.scope):
                self.ctx.outcome.summary = f"read {', '.join(facts)}"
                if rows_only:
                    return [facts]
                return facts if len(facts) > 1 else next(iter(facts.values()))
            if not rows_only and section_named(self.what, self.scope):
                return await self.written("text", has_target=False)
        if table:
            if named and not relevance(self.what, table):
                self.ctx.outcome.remarks.append(f'nothing is called "{self.what}", so this is the main list')
            columns = columns_named(self.what, table)
            whole = await self._whole(table)
            wants_every_column = [*columns] == table.columns  # later pages may then add more
            return _records(whole, columns_named("", whole) if wants_every_column else columns)
        if rows_only and (record := {each.label: each.value for each in facts_in(self.scope) if each.stated}):
            self.ctx.outcome.summary = f"read {len(record)} labelled facts"
            return [record]
        if rows_only or named:
            raise Unfit(f'no table, list, label or heading here is clearly "{self.what or "rows"}"')
        return await self.written("text", has_target=False)

    async def fitted(self, shape: Shape, listed: Listed | None) -> Any:
        """Fits the data to a schema: a list's rows if the schema holds a list, and otherwise the page's facts."""
        facts, row_shape = record_in(self.scope), shape.row_shape
        context = f"{self.what} {self.page.title}"
        words = " ".join([self.what, *map(spaced, (row_shape or shape).properties)])
        table = listed.table if listed else self._table(words)
        if not row_shape:
            self.ctx.outcome.summary = "read the labelled facts"
            if table and len(table.rows) == 1:
                facts |= table.rows[0].cells
            return shape.fit([], facts if shape.properties else facts_named(self.what, self.scope), context)
        if not table:
            raise Unfit("there is no table or list here")
        context += f" {subject_of(table)}"
        columns = None if row_shape.properties else (listed and listed.columns) or columns_named(self.what, table)

        def records(table: Table) -> list[dict[str, str]]:
            if columns:
                return _records(table, columns)
            return [({URL: row.link} if row.link else {}) | row.cells for row in table.rows]

        labels = list(dict.fromkeys(name for each in records(table) for name in each)) or table.columns
        row_shape.labels_for(labels, context)  # raises `Unfit` now, before any page is turned
        return shape.fit(records(await self._whole(table)), facts, context)

    def _table(self, words: str) -> Table | None:
        """Returns the list that is meant. A target may be a list, hold one, lie in one, or be the heading over one."""
        root, scope = self.page.root, self.scope
        tables = [each for each in tables_of(root) if each.element.within(scope)]
        if not tables and scope.role == "table":
            return None
        holding = (each for each in tables_of(root) if scope.within(each.element) and each.element.role == "table")
        under = (each for each in tables_of(root) if scope.text and each.title == scope.text)
        return choose_table(words, tables or [*under] or ([*holding] if self.most_pages else []))

    async def _whole(self, table: Table) -> Table:
        return await read_list(self.ctx, table, self.most_pages > 0, self.most_pages, self.pager)

    async def written(self, form: Form, has_target: bool) -> Any:
        elements = [self.scope]
        if topic_words(self.what) and not has_target:
            elements = self._part_named()
        self.ctx.outcome.summary = f"read the {'text, HTML and tag' if form == 'element' else form} of " + (
            "the page" if elements[0].role == "page" else str(elements[0])
        )
        if form == "text":
            return visible_text(*elements)
        markup = "\n".join([await self._html(each) for each in ([self.ctx.element] if has_target else elements)])
        if form == "element":
            tag = re.match(r"<([\w-]+)", markup)
            return {"text": visible_text(*elements), "html": markup, "tag": tag[1] if tag else ""}
        return markup if form == "html" else self.ctx.driver.secrets.redact(markdown(markup))

    def _part_named(self) -> list[Element]:
        if section := section_named(self.what, self.scope):
            return section
        if facts := facts_named(self.what, self.scope):
            return [each.element for each in facts_in(self.scope) if each.label in facts]
        if (table := self._table(self.what)) and relevance(self.what, table):
            return [table.element]
        raise Unfit(f'no heading, label or list here is clearly "{self.what}"; leave the words out to read it all')

    async def _html(self, element: Element) -> str:
        """Returns the markup of what is visible, followed by that of the frames in it."""
        tab, redact = self.ctx.tab, self.ctx.driver.secrets.redact
        inner = [each.children[0].node.document for each in element.walk() if each.role == "frame" and each.children]
        pieces = [await tab.call(node, "html") for node in (element.node, *(Node(each, 0) for each in inner))]

        def redacted(escaped: re.Match[str]) -> str:
            plain = html.unescape(escaped[0])
            return escaped[0] if redact(plain) == plain else html.escape(redact(plain))

        return re.sub(r'[^<>"]+', redacted, "\n".join(pieces))
