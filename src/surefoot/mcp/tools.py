"""The tools. A tool's signature is its schema and its docstring its description, so every word here costs tokens."""

from __future__ import annotations

import base64
import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar, get_type_hints

from mcp import types
from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from surefoot.actions.registry import registry
from surefoot.api.act import happened
from surefoot.api.chain import OnError
from surefoot.api.page import extraction
from surefoot.api.printing import compact, with_data
from surefoot.api.session import Session
from surefoot.core.errors import UsageError
from surefoot.core.options import explain
from surefoot.policy.addresses import address_in

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[types.CallToolResult]])

_READS = types.ToolAnnotations(read_only_hint=True)
_MOVES = types.ToolAnnotations(read_only_hint=False, destructive_hint=False)
_WRITES = types.ToolAnnotations(read_only_hint=False, destructive_hint=True)
_LONGEST_REPLY = 60_000


@dataclass(frozen=True)
class Tool:
    handler: Callable[..., Awaitable[types.CallToolResult]]
    hints: types.ToolAnnotations

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        kinds = get_type_hints(self.handler)
        _, *parameters = inspect.signature(self.handler).parameters.values()
        fields: dict[str, Any] = {
            each.name: (kinds[each.name], ... if each.default is each.empty else each.default) for each in parameters
        }
        return create_model("arguments", __config__=ConfigDict(extra="forbid"), **fields)

    def listed(self, name: str) -> types.Tool:
        description = " ".join((self.handler.__doc__ or "").split())
        schema = _lean(self._arguments.model_json_schema())
        return types.Tool(name=name, description=description, input_schema=schema, annotations=self.hints)

    async def call(self, session: Session, given: dict[str, Any]) -> types.CallToolResult:
        try:
            arguments = self._arguments.model_validate(given)
        except ValidationError as error:
            raise UsageError(explain(error)) from None
        return await self.handler(session, **dict(arguments))


def _lean(schema: dict[str, Any]) -> dict[str, Any]:
    """Without what tells a model nothing: titles, empty defaults, and that an optional thing may be null."""
    lean = {key: schema[key] for key in ("type", "enum", "required", "default") if schema.get(key)}
    if choices := [_lean(each) for each in schema.get("anyOf", ()) if each != {"type": "null"}]:
        lean |= choices[0] if len(choices) == 1 else {"anyOf": choices}
    if "items" in schema:
        lean["items"] = _lean(schema["items"])
    if "properties" in schema:
        lean["properties"] = {name: _lean(each) for name, each in schema["properties"].items()}
    return lean


TOOLS: dict[str, Tool] = {}


def _tool(hints: types.ToolAnnotations) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        TOOLS[handler.__name__.rstrip("_")] = Tool(handler, hints)
        return handler

    return register


def said(what: object, worked: bool = True) -> types.CallToolResult:
    text = str(what)
    if len(text) > _LONGEST_REPLY:
        text = f"{text[:_LONGEST_REPLY]}\n... {len(text) - _LONGEST_REPLY:,} more characters left out: ask for a part"
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=not worked)


def _without_scripts(checks: list[str]) -> list[str]:
    if any(each.startswith("js=") for each in checks):
        raise UsageError("a js check is a script, which a client may run only as the evaluate action")
    return checks


@_tool(_WRITES)
async def run(
    session: Session, goal: str, url: str | None = None, expect: list[str] | None = None
) -> types.CallToolResult:
    """Hand over a whole chore in plain words, from url or the open page. Try this first. It checks each step and ends
    done, failed, stuck or needs_human, with evidence. After stuck, carry on from the same page with the other tools.
    expect: checks as for loop."""
    url = url or (None if session.is_open else address_in(goal))
    if url and not (opened := await session.open(url)).ok and not opened.http_status:
        return said(opened, False)
    result = await session.page.run(goal, expect=_without_scripts(expect or []))
    found = [compact(each) for each in (result.answer, result.data) if each is not None]
    steps = (f"{number}. {step.outcome.lines()[0]}" for number, step in enumerate(result.steps, 1))
    told = [f"{result.status}: {result.reason}", *steps, *result.evidence, f"now at {result.url}", *found]
    return said("\n".join(told), result.status == "done")


@_tool(_MOVES)
async def open_(session: Session, url: str) -> types.CallToolResult:
    """Go to a URL and show the page."""
    outcome = await session.open(url)
    return said(outcome, outcome.ok)


@_tool(_READS)
async def observe(session: Session, all: bool = False) -> types.CallToolResult:
    """Show the viewport, or all of the page. Controls have refs such as @e12."""
    return said(await session.page.observe(all=all))


@_tool(_READS)
async def find(session: Session, words: str) -> types.CallToolResult:
    """The best matches anywhere on the page, each with its row or card."""
    matches = await session.page.find(words)
    return said(matches, bool(matches))


@_tool(_WRITES)
async def act(session: Session, words: str | None = None, exact: dict[str, Any] | None = None) -> types.CallToolResult:
    """Do steps and get what happened and what changed, so no observe is needed after. words: "click @e12", "fill Email
    with a@b.example and press Enter", "select Red in Colour", "scroll down", "go back". Or exact, for awkward values:
    {"action":"fill","target":"@e7","text":"..."}; others: click(target), select(target,option), check(target,on),
    press(key), fill_form(fields), drag(target,to), upload(target,file), dialog(accept,text), tab(do,which)."""
    if (words is None) == (exact is None):
        raise UsageError("give either words or exact")
    params = dict(exact or {})
    if exact is not None and not isinstance(params.get("action"), str):
        raise UsageError(f'exact needs an "action": one of {", ".join(each.name for each in registry)}')
    page = session.page
    outcome = await (page.do(params.pop("action"), **params) if words is None else page.act(words))
    return said(with_data(outcome), happened(outcome))


@_tool(_READS)
async def extract(
    session: Session,
    words: str = "",
    format: Literal["rows", "text", "markdown"] | None = None,
    all_pages: bool = False,
) -> types.CallToolResult:
    """Read the list (as CSV), fact or section that words or a ref name."""
    outcome = await session.page.do("extract", **extraction(words, format=format, all_pages=all_pages))
    return said(with_data(outcome), outcome.ok)


@_tool(_READS)
async def think(session: Session) -> types.CallToolResult:
    """The kind of page, what is in the way, its main controls and what to do next."""
    return said(await session.page.think())


@_tool(_WRITES)
async def chain(
    session: Session, steps: list[str | dict[str, Any]], on_error: OnError = "abort", retries: int = 2
) -> types.CallToolResult:
    """Run several steps, each as words or exact in act. A step that sent a write is never retried."""
    ran = await session.page.chain(steps, on_error=on_error, retries=retries)
    return said(ran, ran.status == "all_success")


@_tool(_READS)
async def loop(session: Session, expect: list[str], interval: float = 1, max_steps: int = 30) -> types.CallToolResult:
    """Wait, looking every interval seconds, until each check is true: text_contains=X, url_contains=X,
    title_contains=X or element_exists=X."""
    looks = await session.page.loop(_without_scripts(expect), interval=interval, max_steps=max_steps)
    return said(looks, looks.status == "goal_achieved")


@_tool(_READS)
async def screenshot(session: Session, marks: bool = False, full: bool = False) -> types.CallToolResult:
    """A picture of the viewport or the full page. marks draws the refs on it."""
    path = await session.page.screenshot(marks=marks, full=full)
    picture = types.ImageContent(data=base64.b64encode(path.read_bytes()).decode(), mime_type="image/png")
    path.unlink()
    return types.CallToolResult(content=[picture])


@_tool(_WRITES)
async def close(session: Session) -> types.CallToolResult:
    """Close the browser."""
    await session.close()
    return said("closed")
