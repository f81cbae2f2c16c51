"""The `answer` action. It keeps the question and not the answer, so a replay reads the page afresh."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import Field

from surefoot.actions.context import StepContext
from surefoot.actions.registry import built_in
from surefoot.core.errors import Refused, UsageError
from surefoot.core.snapshot import Snapshot
from surefoot.extraction.answers.question import Question, read_question
from surefoot.extraction.answers.reply import has_columns_for, list_about, reply_on
from surefoot.extraction.answers.tabular import Fields, Reply, reply_from
from surefoot.extraction.cards import URL
from surefoot.extraction.choose import Unfit
from surefoot.extraction.rows import Table
from surefoot.extraction.schema import Shape, json_schema, validated
from surefoot.skills.walker import ListWalker, loaded


@built_in(effect="reads")
async def answer(
    ctx: StepContext,
    question: Annotated[str, Field(min_length=1)],
    given: str = "",
    output_schema: Annotated[Any, Field(alias="schema")] = None,
) -> Any:
    """Answer a question from this page, and from the other pages of its list. The outcome's value is the answer.

    `given` holds those words of the question that a filter on the page has already dealt with.
    """
    try:
        shape = None if output_schema is None else Shape(json_schema(output_schema))
        page = await loaded(ctx.driver)
        reply = await _reply(ctx, read_question(question, fields_of(shape) == "rows"), page, given, fields_of(shape))
        data = validated(_fitted(reply, shape, page), output_schema) if shape else reply.data
    except UsageError as error:
        raise Refused("invalid", str(error)) from None
    except Unfit as unfit:
        raise Refused("not_found", str(unfit)) from None
    ctx.outcome.summary, ctx.outcome.value = f"read the answer from {reply.source}", reply.answer
    return data


def fields_of(shape: Shape | None) -> Fields:
    return "rows" if shape and shape.row_shape else "record" if shape and len(shape.properties) > 1 else ""


async def _reply(ctx: StepContext, question: Question, page: Snapshot, given: str, fields: Fields) -> Reply:
    try:
        reply, table = reply_on(question, page, given, fields)
        if reply.is_final or not table:
            return reply
    except Unfit:
        table = list_about(question, page)
        if not (table and has_columns_for(question, table, page)):
            raise

    def settles(part: Table) -> bool:
        try:
            return question.form == "fact" and reply_from(question, part, page, given, fields).is_final
        except Unfit:
            return False

    walker = ListWalker(ctx.driver, table)
    whole = await walker.whole(settles)
    if walker.short:
        raise Unfit(f"the list could not be read to its end: {walker.short}")
    if len(whole.rows) == len(table.rows):  # there was no more, so the page's other parts still have their say
        return reply_on(question, page, given, fields)[0]
    return reply_from(question, whole, page, given, fields)


def _fitted(reply: Reply, shape: Shape, page: Snapshot) -> Any:
    records = [({URL: row.link} if row.link else {}) | row.cells for row in reply.rows]
    if shape.row_shape:
        asked = reply.data if isinstance(reply.data, list) else []
        return shape.fit(records if shape.row_shape.properties else asked, {}, page.title)
    if len(shape.properties) > 1:
        return shape.fit([], records[0] if len(records) == 1 else {}, page.title)
    return shape.fit([], {next(iter(shape.properties), "answer"): reply.answer or ""})
