"""Parses hosts and host patterns as a browser would, so that no spelling of a host evades an allow or deny rule."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import TYPE_CHECKING, Literal

from pydantic_core import Url

from surefoot.core.errors import UsageError

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

Reach = Literal["public", "private", "link-local"]

_WEB_SCHEMES = ("http", "https", "ws", "wss")
_DEFAULT_PORTS = (80, 443)
_PRIVATE_SUFFIXES = (".localhost", ".local", ".internal", ".intranet", ".lan", ".home", ".home.arpa", ".corp", ".test")
_PATTERN = re.compile(r"(?:(?:https?|wss?)://)?(?P<name>\[[^\]]+\]|[^\s:/@?#,\\]+)(?::(?P<port>\d{1,5}))?/?", re.I)
_WILDCARD_IP = re.compile(r"\d{1,3}(?:\.(?:\d{1,3}|\*)){3}")
_STAR = "x0star0x"
"""This replaces a wildcard while a pattern goes through the URL parser."""


@dataclass(frozen=True)
class Host:
    name: str
    """The name is lower-case ASCII with no trailing dot. An IP address is in its canonical form."""
    port: int

    def __str__(self) -> str:
        return self.name if self.port in _DEFAULT_PORTS else f"{self.name}:{self.port}"

    @property
    def family(self) -> str:
        """Returns the registrable domain, which `a.example.com` shares with `b.example.com`, unlike two hosts of `github.io`."""
        return self.name if _parse_ip(self.name) or "." not in self.name else _site_of(self.name)


@lru_cache(maxsize=2_000)
def _site_of(name: str) -> str:
    return _public_suffixes().privatesuffix(name) or name


@cache
def _public_suffixes() -> PublicSuffixList:
    from publicsuffixlist import PublicSuffixList  # its list takes a moment to read, and few runs need it

    return PublicSuffixList()


def is_same_site(url: str, other_url: str) -> bool:
    one, other = host_of(url), host_of(other_url)
    return one is not None and other is not None and (one.name == other.name or one.family == other.family)


@lru_cache(maxsize=2_000)
def host_of(url: str) -> Host | None:
    """Returns the URL's host, or None if it is not a web URL. The parser follows the same standard as browsers."""
    try:
        parsed = Url(url)
    except ValueError:
        return None
    name = (parsed.host or "").rstrip(".")
    if parsed.scheme not in _WEB_SCHEMES or not name:
        return None
    address = _parse_ip(name)
    return Host(str(address) if isinstance(address, IPv4Address) else name, parsed.port or 0)


def _parse_ip(name: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(name.strip("[]"))
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def reach_of(name: str) -> Reach:
    """Classifies a host as public, private or link-local from its name or IP address alone, with no DNS lookup."""
    if address := _parse_ip(name):
        return "link-local" if address.is_link_local else "public" if address.is_global else "private"
    return "private" if "." not in name or name.endswith(_PRIVATE_SUFFIXES) else "public"


@dataclass(frozen=True)
class HostPattern:
    """Matches `example.com` (and its `www.`), `*.example.com` (and the bare name), `cdn-*.example.com`, `10.0.0.*` or `*`.

    Any of these may end in a port.
    """

    written: str
    name: str
    """The name is normalised like a `Host`'s, but keeps its wildcards."""
    ports: tuple[int, ...] = ()

    @classmethod
    def of(cls, written: str) -> HostPattern:
        parts = _PATTERN.fullmatch(written.strip())
        name = parts and _normalise_pattern(parts["name"])
        if not (parts and name) or int(parts["port"] or 0) > 65_535:
            raise UsageError(f"'{written}' is not a host: write it as example.com, *.example.com or localhost:8000")
        return cls(written.strip(), name, (int(parts["port"]),) if parts["port"] else ())

    @classmethod
    def only(cls, host: Host, *, any_port: bool = False) -> HostPattern:
        """Returns a pattern for just this host. Ports 80 and 443 go together, since HTTP redirects to HTTPS."""
        ports = () if any_port else _DEFAULT_PORTS if host.port in _DEFAULT_PORTS else (host.port,)
        return cls(host.name if any_port else str(host), _without_www(host.name), ports)

    def matches(self, host: Host) -> bool:
        return bool(self._names.fullmatch(host.name)) and (not self.ports or host.port in self.ports)

    def covers(self, other: HostPattern) -> bool:
        return all(self.matches(Host(other.name, port)) for port in other.ports or (0,))

    @cached_property
    def _names(self) -> re.Pattern[str]:
        if self.name == "*":
            return re.compile(".+")
        before = r"(?:.+\.)?" if self.name.startswith("*.") else "" if "*" in self.name else r"(?:www\.)?"
        star = r"(?:\d+|\*)" if _WILDCARD_IP.fullmatch(self.name) else "[^.]*"
        return re.compile(before + re.escape(self.name.removeprefix("*.")).replace(r"\*", star))

    @property
    def globs(self) -> list[str]:
        """Returns the same hosts and ports in the syntax of the browser's URL patterns."""
        bare = self.name.removeprefix("*.").replace(":", r"\:")
        names = [bare, f"*.{bare}" if self.name.startswith("*.") else f"www.{bare}"]
        names = [bare] if _parse_ip(self.name) or self.name.endswith("*") else [*names, *(f"{each}." for each in names)]
        ports = ["" if port in _DEFAULT_PORTS else f":{port}" for port in self.ports] or [":*"]
        return list(dict.fromkeys(name + port for name in names for port in ports))

    def __str__(self) -> str:
        return self.written


def _normalise_pattern(written: str) -> str | None:
    """Returns the normalised name of a pattern, or None if it is invalid."""
    if written == "*" or ("*" in written and _WILDCARD_IP.fullmatch(written)):
        return written
    host = host_of(f"http://{written.removeprefix('*.').replace('*', _STAR)}")
    if not host or _STAR in "".join(host.name.split(".")[-2:]):  # `*example.com` would cover a stranger's domain
        return None
    name = host.name.replace(_STAR, "*")
    return f"*.{name}" if written.startswith("*.") else _without_www(name)


def _without_www(name: str) -> str:
    return name.removeprefix("www.") if name.count(".") > 1 else name


def family_of(url: str) -> str:
    """Returns the registrable domain of the URL's host, or "" if it is not a web URL."""
    host = host_of(url)
    return host.family if host else ""
