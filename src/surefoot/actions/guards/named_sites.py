"""On a site that the user has not named, a model may follow the links that pages offer, and do nothing more.

It may not open a URL of its own making there, type or write there, or open a page there with text that it typed.
A site is a host's `family`, its registrable domain. A login is exempt, and the sites that it passes become named.
`ctx.worked` is the control that gets the step's input. A write is aside if it is incidental, as a cookie choice is.
"""

from __future__ import annotations

from collections.abc import Iterable
from urllib.parse import urljoin

from surefoot.actions.context import BaseDriver, StepContext
from surefoot.actions.guards.base import Guard
from surefoot.core.errors import Refused
from surefoot.core.outcome import Write
from surefoot.policy.addresses import ADDRESS, full_url
from surefoot.policy.hosts import family_of, host_of
from surefoot.policy.requests import Request

_TYPING_ACTIONS = ("press", "type_text", "log_in", "upload", "search_site", "dialog")
_SHORTEST_TRACKED_TEXT = 4
_ONLY_BY_A_LINK = "only a link that a page offers may lead there"


class NamedSites(Guard):
    """Treats as named the sites of the start page, the goal, `--allow`, a secret and a login's redirects."""

    def __init__(self, driver: BaseDriver, goal: str, urls: Iterable[str]) -> None:
        self._offered = {*urls, *(full_url(each[0]) for each in ADDRESS.finditer(goal))}
        self._sites = set(map(family_of, self._offered))
        self._patterns = [each for each in driver.rules.scope.allowed if each.written != "*"]
        self._patterns += (each for secret in driver.secrets for each in secret.hosts)
        self._is_made_up = False
        """It is true if the step opens a URL that the model composed, which a named site could redirect anywhere."""
        self._typed: set[str] = set()
        self._step: StepContext | None = None
        self._worked_on = ""

    def for_a_pass(self) -> Guard:
        return self  # the guard applies in a preview and a proof too

    def _is_named(self, url: str) -> bool:
        host = host_of(url)
        return not host or host.family in self._sites or any(each.matches(host) for each in self._patterns)

    async def check_step(self, ctx: StepContext) -> None:
        self._step, params, here = ctx, ctx.step.params, ctx.before.url
        self._worked_on = await _address_of_the_frame(ctx) if self._is_named(here) else here
        self._offered.add(here)
        self._is_made_up = False
        if any(each.action == "log_in" for each in ctx.parents):
            return
        if isinstance(url := params.get("url"), str):
            self._is_made_up = not self._is_offered(url := urljoin(here, url), ctx)
            if self._is_made_up and not self._is_named(url):
                _refuse(url, _ONLY_BY_A_LINK)
        if ctx.action.effect == "sets" or ctx.step.action in _TYPING_ACTIONS:
            if not self._is_named(self._worked_on):
                _refuse(self._worked_on, "nothing may be typed there")
            self._typed |= {each for each in params.values() if isinstance(each, str)} - {params.get("target")}

    async def check_request(self, request: Request, write: Write | None) -> None:
        if not (ctx := self._step):
            return
        if ctx.logs_in or ctx.step.action == "log_in":
            self._sites |= {family_of(request.url)} if request.is_main_navigation else set()
        elif write and not (write.is_aside or self._is_named(self._worked_on)):
            _refuse(self._worked_on, "nothing may be written there")
        elif request.kind == "Document" and not self._is_named(request.url):
            if self._is_made_up and request.is_main_navigation:
                _refuse(request.url, _ONLY_BY_A_LINK)
            tracked = (each for each in self._typed if len(each) >= _SHORTEST_TRACKED_TEXT)
            is_a_link = request.url in self._links_of(ctx)
            if not is_a_link and any(each in sent for each in tracked for sent in request.values):
                _refuse(request.url, "what was typed may not be sent there")

    def _is_offered(self, url: str, ctx: StepContext) -> bool:
        lists = (each.outcome.data or () for each in ctx.driver.steps if each.action == "rows")
        self._offered |= {each.attributes.get("href", "") for each in ctx.before.controls}
        return url in self._offered or url in (row.get("url") for rows in lists for row in rows)

    def _links_of(self, ctx: StepContext) -> set[str]:
        return self._offered | {ctx.worked.attributes.get("href", "") if ctx.worked else ""}


async def _address_of_the_frame(ctx: StepContext) -> str:
    """Returns the URL of the frame that gets the input, since a named site's page may embed another site."""
    control = ctx.worked or next((each for each in ctx.before.controls if each.has("focused")), None)
    if not control or control.node.document == ctx.before.root.node.document:
        return ctx.before.url
    return str(await ctx.tab.call(control.node, "url"))


def _refuse(url: str, rule: str) -> None:
    raise Refused("blocked", f"the user has not named {host_of(url)} in the goal or by --allow, so {rule}")
