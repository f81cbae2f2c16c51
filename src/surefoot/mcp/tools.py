"""Defines the MCP tools, each as a call of the Python API.

A tool's docstring is the description that the client's model reads, so every word of it costs tokens.
"""

from __future__ import annotations

import base64
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from mcp import types
from pydantic import Field

from surefoot.actions.registry import Action, registry
from surefoot.api.act import happened
from surefoot.api.chain import OnError
from surefoot.api.keywords import RunKeywords
from surefoot.api.observation import PageElement
from surefoot.api.page import extraction
from surefoot.api.printing import account_of, compact, with_data
from surefoot.api.session import Session
from surefoot.core.changes import table
from surefoot.core.errors import SurefootError, UsageError
from surefoot.core.options import RunOptions
from surefoot.core.result import Result
from surefoot.mcp.recipe_folder import place_for, recipe_named
from surefoot.mcp.schemas import Parameter, Tool, said, with_remark
from surefoot.models.pictures import fitted
from surefoot.policy.addresses import address_in
from surefoot.programs.execution import step_lines
from surefoot.programs.functions import functions_of
from surefoot.programs.reference import reference
from surefoot.recipes.values import filled

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[types.CallToolResult]])
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0)]
Inputs = dict[str, Annotated[str, Field(coerce_numbers_to_str=True)]]

_READS = types.ToolAnnotations(read_only_hint=True)
_MOVES = types.ToolAnnotations(read_only_hint=False, destructive_hint=False)
_WRITES = types.ToolAnnotations(read_only_hint=False, destructive_hint=True)
_AGAIN = (bool, False)
"""With `again`, a client says that it means to repeat a call, which could otherwise be taken for a retry."""
_SECONDS = (Seconds | None, None)
_SAVE_HELP = (
    "save names a recipe to keep it as, if it is done, for run to replay. Give url and the whole chore, login included, "
    'with what may differ next time as inputs["NAME"], and no record or date chosen by eye.'
)

HANDLERS: dict[str, Callable[..., Awaitable[types.CallToolResult]]] = {}
TOOLS = {
    # These two are about other calls, so the server answers them itself.
    "wait": Tool(
        "Wait up to seconds for the call that gave this handle. Gives its result, or its latest steps.",
        _READS,
        {"handle": (str, ...), "seconds": (Seconds, 45)},
    ),
    "stop": Tool("Stop the call that gave this handle. The page stays.", _MOVES, {"handle": (str, ...)}),
}


def _tool(hints: types.ToolAnnotations, **server_parameters: Parameter) -> Callable[[Handler], Handler]:
    """Registers a tool. Each of `server_parameters` is a (type, default) that the server uses, not the handler."""

    def register(handler: Handler) -> Handler:
        name = handler.__name__.rstrip("_")
        HANDLERS[name], TOOLS[name] = handler, Tool.of(handler, hints, server_parameters)
        return handler

    return register


def listed(options: RunOptions, recipes: Path | None = None) -> list[types.Tool]:
    """Returns the tool list, whose descriptions name the actions that the user enabled and the user's secrets."""
    enabled = [_signature(each) for each in registry if each.name in options.enable]
    # The client is a model itself, and has its own way to ask the user.
    functions = {name: each for name, each in functions_of(options.enable).items() if name not in ("judge", "ask")}
    secrets = " ".join(f'secret("{name}")' for name in (each.partition("@")[0] for each in options.secrets))
    more = {
        "act": "\n".join(["Also, as exact:", *enabled]) if enabled else "",
        "exec": reference(functions) + (secrets and f"\nTo type, unseen: {secrets}"),
    }
    if recipes:
        more["run"] = "Or give recipe and inputs in place of goal. Each recipe is also a tool of its own."
        more["exec"] += f"\n{_SAVE_HELP}"
    return [TOOLS[name].listed(name, more.get(name, "")) for name in (*HANDLERS, "wait", "stop")]


def _signature(action: Action) -> str:
    fields = {each.alias or name: each for name, each in action.schema.model_fields.items() if name != "intent"}
    parameters = ",".join(name + ("" if each.is_required() else "?") for name, each in fields.items())
    return f"{action.name}({parameters}): {action.description.splitlines()[0]}"


async def _run_options(session: Session, url: str | None, dry_run: bool, max_changes: int | None) -> RunKeywords:
    """Returns the options for a run. Its changes can be proved only if it is given a start URL."""
    start = await session.start_at(url) if url else None
    return {"url": start, "dry_run": dry_run, "max_changes": session.max_changes(max_changes)}


def _result_lines(result: Result) -> list[str]:
    plan = (f"would: {each.step}" for each in result.plan if each.fallback)
    changes = table([each.to_json() for each in result.changes])
    return [f"{result.status}: {result.reason}", *plan, *changes, *(f"note: {each}" for each in result.notes)]


def _save_report(result: Result, path: Path, dry_run: bool) -> str:
    if result.learned:
        return f"saved the recipe {path.stem}, as {path}"
    why = "A dry run keeps none." if dry_run else result.not_learned_because or "The run was not done."
    return f"no recipe was kept. {why}"


def _data_lines(result: Result) -> list[str]:
    return [compact(each) for each in (result.answer, result.data) if each is not None]


def _bounds(elements: Iterable[PageElement]) -> str:
    lines = (f"{each.ref} {','.join(f'{side:.0f}' for side in each.bounds)}" for each in elements)
    return "\n".join(["x,y,width,height in the viewport:", *lines])


def _without_scripts(checks: list[str]) -> list[str]:
    if any(each.startswith("js=") for each in checks):
        raise UsageError("a js check is a script, which a client may run only as the evaluate action")
    return checks


@_tool(_WRITES, seconds=_SECONDS, again=_AGAIN)
async def run(
    session: Session,
    goal: str | None = None,
    url: str | None = None,
    expect: list[str] | None = None,
    dry_run: bool = False,
    max_changes: Count | None = None,
    recipe: str | None = None,
    inputs: Inputs | None = None,
) -> types.CallToolResult:
    """Hand over a whole chore in plain words, from url or the open page. It checks each step and ends done, failed,
    stuck or needs_human, with evidence. After stuck, carry on from the same page with exec.
    dry_run only lists what would change. expect: checks as for loop. If your calls time out, give seconds: after that
    long you get a handle for wait."""
    chore: str | Path
    if goal is not None and recipe is None:
        chore = goal
        url = url or (address_in(goal) if not session.is_open or session.page.url == "about:blank" else None)
    elif goal is None and recipe is not None:
        file = recipe_named(session.recipes, recipe)
        chore, chosen = file.path, file.chosen(inputs or {})
        url = url or filled(chosen.recipe.url, chosen.values)
    else:
        raise UsageError("give either goal or recipe")
    options = await _run_options(session, url, dry_run, max_changes)
    options |= {"expect": _without_scripts(expect or []), "variables": inputs or {}}
    result = await session.page.run(chore, **options)
    steps = (f"{number}. {step.outcome.lines()[0]}" for number, step in enumerate(result.steps, 1))
    report = [*_result_lines(result), *steps, *result.evidence, f"now at {result.url}", *_data_lines(result)]
    return said("\n".join(report), result.status == "done")


@_tool(_WRITES, seconds=_SECONDS, again=_AGAIN)
async def exec_(
    session: Session,
    code: str,
    url: str | None = None,
    dry_run: bool = False,
    max_changes: Count | None = None,
    inputs: Inputs | None = None,
    save: str | None = None,
) -> types.CallToolResult:
    """Run a Python program, from url or the open page: many steps, loops and conditions in one call. No await, files or
    network; variables last. A target is a label or a ref, found when its line runs, so you can write for pages not yet
    seen. A step that fails raises. Gives a line for each step, what was printed, and the last page. dry_run, seconds: as
    for run. Put each save in `with change(label):`, under an `if` true only while it is needed; with url it is proved."""
    path = None if save is None else place_for(session.recipes, save)
    if path and not url:
        raise UsageError("a recipe starts from a page of its own: give url with save")
    options = await _run_options(session, url, dry_run, max_changes)
    options |= {"variables": inputs or {}, "save": path}
    if not session.is_open:
        await session.open("about:blank")
    result = await session.page.exec(code, **options)
    printed = [(at, f"printed:\n{text}") for at, text in result.prints]
    report = [*step_lines(result.steps, printed), *_result_lines(result), *_data_lines(result)]
    if path:
        report.append(_save_report(result, path, dry_run))
    try:
        report.append(str(await session.page.observe()))
    except SurefootError as error:  # the steps must be reported even if the page has gone
        report.append(str(error))
    return said("\n".join(report), result.status == "done")


@_tool(_MOVES)
async def open_(session: Session, url: str) -> types.CallToolResult:
    """Go to a URL and show the page."""
    outcome = await session.open(url)
    return said(outcome, outcome.ok)


@_tool(_READS)
async def observe(session: Session, all: bool = False, bounds: bool = False) -> types.CallToolResult:
    """Show the viewport, or all of the page. Controls have refs such as @e12."""
    seen = await session.page.observe(all=all)
    return with_remark(said(seen), _bounds(seen.elements) if bounds else "")


@_tool(_READS)
async def find(session: Session, words: str, bounds: bool = False) -> types.CallToolResult:
    """List the best matches anywhere on the page, each with its row or card."""
    matches = await session.page.find(words)
    return with_remark(said(matches, bool(matches)), _bounds(each.element for each in matches) if bounds else "")


@_tool(_WRITES, again=_AGAIN)
async def act(session: Session, words: str | None = None, exact: dict[str, Any] | None = None) -> types.CallToolResult:
    """Do steps and get what happened and what changed, so no observe is needed after. words: "click @e12", "fill Email
    with a@b.example and press Enter", "select Red in Colour", "scroll down", "go back". Or exact, for awkward values:
    {"action":"fill","target":"@e7","text":"..."}; others: click(target), select(target,option), check(target,on),
    press(key), fill_form(fields,submit), drag(target,to), upload(target,file), dialog(accept,text), tab(do,which).
    row says in which record the target is; confirm=true says yes to the question that follows."""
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
    what: str = "",
    format: Literal["rows", "text", "markdown", "html"] | None = None,
    all_pages: bool = False,
    max_pages: int | None = None,
    follow: bool = False,
    next: str | None = None,
    more: str | None = None,
    link: str | None = None,
) -> types.CallToolResult:
    """Read the list (as CSV), fact or section that what names, in words or by a ref. follow adds what each row's own
    page says; what is then like "teas: origin, price", with the fields wanted. next, more and link name the control
    that turns the page, adds rows or opens a row."""
    if follow or link:
        followed = await session.page.follow(what, max_pages=max_pages, link=link, next=next, more=more)
        return said(f"{account_of(followed)}\n{compact(followed.rows)}", followed.ok)
    outcome = await session.page.do(
        "extract", **extraction(what, format=format, all_pages=all_pages, max_pages=max_pages, next=next, more=more)
    )
    return said(with_data(outcome), outcome.ok)


@_tool(_READS)
async def think(session: Session) -> types.CallToolResult:
    """Give the kind of page, what is in the way, its main controls and what to do next."""
    return said(await session.page.think())


@_tool(_WRITES, again=_AGAIN)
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
async def logs(
    session: Session, console: bool = False, network: bool = False, all: bool = False
) -> types.CallToolResult:
    """Show console errors, and requests with status and body; or only one kind. all adds plain messages and assets."""
    return said(await session.page.logs(console=console, network=network, all=all))


@_tool(_READS)
async def screenshot(session: Session, marks: bool = False, full: bool = False) -> types.CallToolResult:
    """Capture the viewport or the full page. marks draws the refs on it."""
    path = await session.page.screenshot(marks=marks, full=full)
    picture = fitted(path.read_bytes())
    path.unlink()
    image = types.ImageContent(data=base64.b64encode(picture.data).decode(), mime_type=picture.media_type)
    return with_remark(types.CallToolResult(content=[image]), picture.note)


@_tool(_WRITES)
async def close(session: Session) -> types.CallToolResult:
    """Close the browser."""
    await session.close()
    return said("closed")
