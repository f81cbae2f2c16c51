"""Defines the actions for URLs, history, tabs and the browser's native dialogs."""

from __future__ import annotations

from typing import Literal
from urllib.parse import quote_plus, unquote, urljoin, urlsplit

from surefoot.actions.context import StepContext
from surefoot.actions.registry import built_in
from surefoot.core.errors import Refused, UsageError
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import short_url
from surefoot.core.settings import settings
from surefoot.policy.addresses import full_url
from surefoot.policy.secrets import Place
from surefoot.safety.repeats import sent_before

_DIGITS_OF_A_TAB = 2


def destination(url: str, current: str) -> str:
    try:
        return urljoin(current, url) if url.startswith(("/", "?", "#", "./", "../")) else full_url(url)
    except UsageError as error:
        raise Refused("invalid", f"url: {error}") from None


@built_in()
async def navigate(ctx: StepContext, url: str) -> None:
    """Open a URL, or a path on this site."""
    url = destination(url, ctx.tab.url)
    ctx.outcome.summary = f"opened {url}"
    url = ctx.driver.secrets.in_address(url)
    if (address := urlsplit(url)).username is not None:  # a page that has a login in its address cannot fetch anything
        await ctx.driver.window.authenticate(url, unquote(address.username), unquote(address.password or ""))
        url = url.replace(address.netloc, address.netloc.rpartition("@")[2], 1)
    await ctx.input.release()
    await ctx.tab.go(url)


@built_in()
async def web_search(ctx: StepContext, query: str) -> None:
    """Search the web."""
    ctx.outcome.summary = f'searched the web for "{query}"'
    await ctx.must("navigate", url=settings().search_url.replace("{query}", quote_plus(query)))


async def _travel(ctx: StepContext, entries: Literal[-1, 1], way: str) -> None:
    await ctx.input.release()
    if not await ctx.tab.travel(entries):
        raise Refused("not_found", f"there is no page to go {way} to")
    ctx.outcome.summary = f"went {way}"


@built_in()
async def back(ctx: StepContext) -> None:
    """Go back one page."""
    await _travel(ctx, -1, "back")


@built_in()
async def forward(ctx: StepContext) -> None:
    """Go forward one page."""
    await _travel(ctx, 1, "forward")


@built_in()
async def reload(ctx: StepContext) -> None:
    """Load the page again."""
    if ctx.tab.posted:
        writes = ctx.driver.ledger.writes
        what = sent_before(writes[-1]) if writes else f"POST {short_url(ctx.before.url)} again"
        raise Refused("repeat", f"reloading would send {what}")
    ctx.outcome.summary = "reloaded the page"
    await ctx.input.release()
    await ctx.tab.reload()


@built_in()
async def tab(
    ctx: StepContext, do: Literal["list", "new", "switch", "close"], which: str = "", url: str = ""
) -> list[str]:
    """List tabs, open a new one (at url), or switch to or close one (which: its number, or part of its title or URL)."""
    window = ctx.driver.window
    chosen = ctx.tab
    listing = [f"{n}: {await each.title()} {each.url}" for n, each in enumerate(window.tabs, 1)]
    if which:
        is_a_number = which.isdecimal() and len(which) <= _DIGITS_OF_A_TAB  # and not, say, an order's number in a title
        fitting = [
            n
            for n, line in enumerate(listing)
            if (line.startswith(f"{which}:") if is_a_number else which.casefold() in line.casefold())
        ]
        if len(fitting) != 1:
            raise Refused("ambiguous" if fitting else "not_found", f'"{which}" is not one tab of: {"; ".join(listing)}')
        chosen = window.tabs[fitting[0]]
    number = window.tabs.index(chosen) + 1
    ctx.outcome.summary = {"list": "; ".join(listing), "new": "opened a new tab"}.get(do, "")
    if do == "new":
        await window.new_tab()
        if url:
            await ctx.must("navigate", url=destination(url, chosen.url))
    elif do == "switch":
        await window.switch_to(chosen)
        ctx.outcome.summary = f"switched to tab {number}"
    elif do == "close":
        if len(window.tabs) == 1:
            raise Refused("invalid", "the only tab cannot be closed")
        await window.close_tab(chosen)
        ctx.outcome.summary = f"closed tab {number}"
    return list(map(ctx.driver.secrets.redact, listing)) if do == "list" else []


@built_in()
async def dialog(ctx: StepContext, accept: bool = True, text: str | None = None) -> None:
    """Answer the browser's confirm or prompt dialog."""
    if not ctx.tab.dialog:
        raise Refused("not_found", "no dialog is open")
    answer = f' with "{text}"' if text else ""
    ctx.outcome.summary = f"{'accepted' if accept else 'dismissed'} {ctx.tab.dialog}{answer}"
    place = Place("password field" if lexicon("safety")["password"].is_part_of(ctx.tab.dialog.message) else "text box")
    await ctx.tab.answer_dialog(accept, text and ctx.driver.secrets.reveal(text, ctx.tab.url, place))
