"""Decides which URLs the browser may reach, from the start URL and the user's allow and deny lists.

Unless the user names them, link-local hosts are blocked, and so are private ones if the start is public.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import unquote

from pydantic_core import Url

from surefoot.core.errors import UsageError
from surefoot.core.file_kinds import PAGES
from surefoot.core.text import clip
from surefoot.policy.hosts import Host, HostPattern, Reach, host_of, reach_of

Patterns = tuple[HostPattern, ...]


@dataclass(frozen=True)
class Scope:
    start: str | None = None
    """This is the start URL that the user gave."""
    allow: tuple[Patterns, ...] = ()
    """A host must be on every one of these lists. The page has one, and a run on it may add another."""
    deny: Patterns = ()

    @classmethod
    def of(cls, allow: Sequence[str] = (), deny: Sequence[str] = (), start: str | None = None) -> Scope:
        allowed, denied = (
            tuple(HostPattern.of(each) for written in listed for each in written.split(",")) for listed in (allow, deny)
        )
        if home := host_of(start or ""):
            if any(each.matches(home) for each in denied):
                raise UsageError(f"the start, {home}, is on the deny list")
            allowed = allowed and (*allowed, HostPattern.only(home))
        return cls(start, (allowed,) if allowed else (), denied)

    def within(self, outer: Scope) -> Scope:
        allow, deny = dict.fromkeys(outer.allow + self.allow), dict.fromkeys(outer.deny + self.deny)
        return Scope(self.start or outer.start, tuple(allow), tuple(deny))

    @property
    def has_lists(self) -> bool:
        return bool(self.allow or self.deny)

    @property
    def allowed(self) -> list[HostPattern]:
        """Returns the patterns that every allow list covers."""
        patterns = dict.fromkeys(each for listed in self.allow for each in listed)
        return [each for each in patterns if all(any(one.covers(each) for one in listed) for listed in self.allow)]

    @property
    def home(self) -> Host | None:
        return host_of(self.start or "")

    def bars(self, url: str) -> str | None:
        """Returns the reason why no tab or frame may load the URL, or None if it is allowed."""
        if host := host_of(url):
            return self.host_block_reason(host)
        if url in ("about:blank", self.start) or _is_page_of_local_site(url, self.start or ""):
            return None
        return f"{clip(url, 80)} is not on the web, and only a start URL may be a file or a page of the browser's own"

    def host_block_reason(self, host: Host, reach: Reach | None = None) -> str | None:
        """Returns why the host is blocked, or None. `reach` classifies the IP address that its name resolves to, if known."""
        if any(each.matches(host) for each in self.deny):
            return f"{host} is on the deny list"
        if not all(any(each.matches(host) for each in listed) for listed in self.allow):
            return f"{host} is not among the allowed hosts"
        reach, home = reach or reach_of(host.name), self.home
        is_named = any(each.matches(host) for listed in self.allow for each in listed if each.written != "*")
        if is_named or reach == "public" or (home and home.name == host.name):
            return None
        if reach == "link-local" or (home and reach_of(home.name) == "public"):
            return f"{host} is a {reach} address, which is blocked unless --allow names it"
        return None


def _is_page_of_local_site(url: str, start: str) -> bool:
    """Returns whether the URL is the start file, or an HTML file in or under its folder."""
    page, first = _file(url), _file(start)
    if not (page and first) or ".." in page.parts:
        return False
    return page == first or (page.suffix.lower() in PAGES and page.is_relative_to(first.parent))


def _file(url: str) -> PurePosixPath | None:
    try:
        parsed = Url(url)
    except ValueError:
        return None
    return PurePosixPath(unquote(parsed.path or "")) if parsed.scheme == "file" and not parsed.host else None
