"""Builds a run's list of guards, and defines those for allowed hosts, read-only mode and the use of secrets.

A guard vetoes a step before it runs, or a request before it is sent. One that `binds_people` also checks what a person
sends after being handed the browser. The scope holds the allowed and denied hosts, and its `home` is the start's host.
"""

from __future__ import annotations

import asyncio
import re
import socket
from functools import lru_cache

from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.gestures.navigation import destination
from surefoot.actions.guards.approval import Approvals
from surefoot.actions.guards.base import Guard
from surefoot.actions.guards.captcha import Captchas
from surefoot.browser.keys import key_name
from surefoot.core.errors import OutOfBounds, Refused
from surefoot.core.outcome import Write
from surefoot.core.snapshot import Element, Snapshot
from surefoot.grounding.commits import looks_destructive
from surefoot.perception.context import described
from surefoot.policy.hosts import Reach, host_of, reach_of
from surefoot.policy.requests import Request
from surefoot.policy.scope import Scope

_COPIES = re.compile(r".*(?:Control|Meta).*\+(?:(?:Key)?[cx]|Insert)|Shift\+Delete", re.I)
_LEAVES_A_FIELD_ALONE = ("Enter", "Tab", "Shift+Tab", "Escape", "ArrowUp", "ArrowDown", "PageUp", "PageDown")


def guards_of(driver: BaseDriver) -> list[Guard]:
    """Returns the guards that the rules require. Automatic ones come first, so nobody is asked about a refused step."""
    rules = driver.rules
    return [
        InScope(rules.scope),
        NoSecretLeaks(driver),
        *([ReadOnly()] if rules.read_only else []),
        Captchas(driver),
        *([Approvals(driver)] if rules.confirm else []),
    ]


def mark_barred_links(page: Snapshot, scope: Scope) -> None:
    """Marks the links to hosts that are out of scope, so that the text view of the page leaves them out."""
    if scope.has_lists:
        for control in page.controls:
            if (host := host_of(control.attributes.get("href", ""))) and scope.host_block_reason(host):
                control.add("barred")


class InScope(Guard):
    binds_people = True

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    async def check_step(self, ctx: StepContext) -> None:
        """Checks the URL before navigating, since `data:` URLs and the browser's own pages never become requests."""
        url = ctx.step.params.get("url") if ctx.step.action in ("navigate", "tab") else None
        if url and (why := self._scope.bars(destination(str(url), ctx.tab.url))):
            raise Refused("blocked", why)

    async def check_request(self, request: Request, write: Write | None) -> None:
        host, is_page = host_of(request.url), request.kind == "Document"
        if not (host or (is_page and request.url.startswith("file:"))):
            return
        if why := self._scope.bars(request.url):
            raise OutOfBounds(why)
        home = self._scope.home
        if is_page and host and home and host.name != home.name and reach_of(home.name) == "public":
            # A public name may resolve to a private address. That is no fault if the start's name does so too.
            why = self._scope.host_block_reason(host, await asyncio.to_thread(_looked_up, host.name))
            if why and await asyncio.to_thread(_looked_up, home.name) == "public":
                raise OutOfBounds(why)


@lru_cache(maxsize=1_000)
def _looked_up(name: str) -> Reach:
    try:
        reaches = [reach_of(str(each[4][0])) for each in socket.getaddrinfo(name.strip("[]"), None)]
    except (OSError, UnicodeError):
        return "public"  # only a proxy may know the name
    return next((each for each in reaches if each != "public"), "public")


class ReadOnly(Guard):
    async def check_step(self, ctx: StepContext) -> None:
        """Refuses changes that a page stores locally or a tool makes. Those sent as requests are blocked elsewhere."""
        target = ctx.aimed_at
        if ctx.step.commits and isinstance(target, Element) and looks_destructive(target):
            raise Refused("blocked", f"this is read-only, and {described(target)} looks as if it changes something")
        if ctx.step.commits and ctx.step.action == "call_tool":
            raise Refused("blocked", f"this is read-only, and {ctx.step.params['name']} may change something")


class NoSecretLeaks(Guard):
    binds_people = True

    def __init__(self, driver: BaseDriver) -> None:
        self._driver = driver

    async def check_step(self, ctx: StepContext) -> None:
        """Refuses to copy a secret, which could be pasted anywhere, or to edit one, which could no longer be redacted."""
        if ctx.step.action != "press" or not self._driver.secrets:
            return
        key, page, named_in = key_name(str(ctx.step.params["key"])), ctx.before, self._driver.secrets.named_in
        holders = [each for each in page.fields if named_in(each.value or "")]
        if _COPIES.fullmatch(key) and (holders or named_in(page.root.text)):
            raise Refused("blocked", "nothing may be copied from a page that shows a secret")
        in_use = (each for each in holders if each.has("focused") or each.node == ctx.input.left_field)
        field = ctx.aimed_at or next(in_use, None)
        if isinstance(field, Element) and field in holders and key not in _LEAVES_A_FIELD_ALONE:
            raise Refused("invalid", f"{described(field)} holds a secret, which keys may not edit: fill it anew")

    async def check_request(self, request: Request, write: Write | None) -> None:
        try:
            self._driver.secrets.refuse_leak(f"{request.url}\n{request.body}", request.url)
        except Refused as refusal:
            raise OutOfBounds(str(refusal)) from None
