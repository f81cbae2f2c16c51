"""A request that is about to leave: what it carries, and when two are the same."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from urllib.parse import parse_qsl, urlsplit

from surefoot.core.lexicon import lexicon
from surefoot.core.text import has_letters, spaced
from surefoot.policy.addresses import QUERY_PAIR
from surefoot.policy.answers import CALL_IDS

_SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS", "PROPFIND", "QUERY", "REPORT", "SEARCH"})
_OF_EVERY_REQUEST = re.compile(r"accept.*|content-.*|cookie|origin|referer|sec-.*|user-agent")
_PART = re.compile(
    r'Content-Disposition: form-data; name="([^"]*)"(?:; filename="([^"]*)")?.*?\r\n\r\n(.*?)\r\n--', re.S
)
_VERBS = ("action", "cmd", "command", "event", "method", "op", "operationName", "query", "route", "type", "[0]")
"""The fields in which a call to one address for everything says what it wants."""
_PINGS = ("ping", "pong")
_LONGEST_SIGNAL = 200
_TIME = re.compile(r"1\d{9}(\d{3})?")
_MASK = "••••"
_INDEX = re.compile(r"\[\d+\]")


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    kind: str = "Fetch"
    """The browser's name for what asked: Document, XHR, Fetch, Ping, Image and so on."""
    body: str = ""
    moves_a_tab: bool = False
    """Whether it asks for a tab's own page, and not for a frame or anything else in one."""
    headers: Mapping[str, str] = field(default_factory=dict, compare=False)
    """By their names in lower case."""
    follows_a_write: bool = False
    """Whether a redirect has sent a write on to it."""
    only_reads: bool = False
    """Set by the gate, for the guards."""

    @classmethod
    def on_a_socket(cls, url: str, message: str) -> Request:
        return cls("WS", url, "SocketMessage", message)

    @property
    def is_socket_message(self) -> bool:
        return self.kind == "SocketMessage"

    @cached_property
    def _pairs(self) -> list[tuple[str, str]]:
        if self.body.startswith("--"):
            return [(name, filename or value) for name, filename, value in _PART.findall(self.body)]
        if self.method == "GET":
            return parse_qsl(urlsplit(self.url).query, keep_blank_values=True)
        try:
            # Socket libraries put a number before the JSON.
            return list(_flatten(json.loads(self.body.lstrip("0123456789") if self.is_socket_message else self.body)))
        except (ValueError, RecursionError):
            return parse_qsl(self.body, keep_blank_values=True)

    @cached_property
    def fields(self) -> dict[str, str]:
        """What a person would say that it sends: no tokens, and no passwords."""
        shown: dict[str, str] = {}
        for name, value in self._pairs:
            if not _is("token_field", name):
                value = _MASK if value and (_is("password_field", name) or _is("card_code", name)) else value
                shown[name] = f"{shown[name]}, {value}" if name in shown else value
        return shown

    @property
    def values(self) -> list[str]:
        return list(self.fields.values())

    @property
    def parameters(self) -> list[tuple[str, str]]:
        """Those of its address, and those of its body."""
        return [*parse_qsl(urlsplit(self.url).query), *self._pairs]

    @property
    def calls(self) -> list[tuple[str, str]]:
        return [pair for pair in self.parameters if pair[0] in _VERBS]

    @property
    def verbs(self) -> list[str]:
        return [value for _, value in self.calls]

    @property
    def shown_url(self) -> str:
        return without_tokens(self.url)

    @cached_property
    def channel(self) -> str:
        """The same for two requests that ask the same thing of the same address, whatever their values."""
        parts = urlsplit(self.url)
        names = {re.split(r"[.\[]", name)[0] for name, _ in self._pairs}
        return repr((self.method, parts.netloc, parts.path, sorted(names), self.verbs))

    @cached_property
    def fingerprint(self) -> str:
        parts = urlsplit(self.url)
        pairs = [pair for pair in (*parse_qsl(parts.query), *self._pairs) if not _is("token_field", pair[0])]
        is_a_call = "jsonrpc" in self.fields or (
            self.is_socket_message and {"method", "payload"} & {name.partition(".")[0] for name, _ in pairs}
        )
        counters = (
            CALL_IDS if is_a_call else CALL_IDS[:-1] if self.is_socket_message else ()
        )  # a bare `id` is a record's
        pairs = [pair for pair in pairs if pair[0] not in counters]
        same = (self.method, parts.netloc, parts.path, sorted(pairs), "" if self._pairs else self.body)
        return hashlib.sha256(repr(same).encode()).hexdigest()[:16]

    @property
    def own_headers(self) -> str:
        """A digest of the headers that the page has set."""
        pairs = sorted(pair for pair in self.headers.items() if not _OF_EVERY_REQUEST.fullmatch(pair[0]))
        return hashlib.sha256(repr(pairs).encode()).hexdigest()[:16]

    @property
    def is_unsafe(self) -> bool:
        """Whether its method allows it to change something. A browser's own report of a fault does not."""
        return self.method not in _SAFE_METHODS and self.kind != "CSPViolationReport"

    @property
    def is_to_a_site(self) -> bool:
        """A command and a file's writing are put to the gate as requests too."""
        return self.url.startswith(("http:", "https:", "ws:", "wss:"))

    @property
    def is_a_beacon(self) -> bool:
        """The page cannot read its response."""
        return self.kind == "Ping"

    @property
    def is_a_frame(self) -> bool:
        """Whether it is a socket's own signal, such as a numbered ping, which has no room to say anything."""
        if not self.is_socket_message or len(self.body) > _LONGEST_SIGNAL:
            return False
        said = [value for name, value in self._pairs if name not in CALL_IDS[:-1] and not _TIME.fullmatch(value)]
        is_a_ping = self.body.lower() in _PINGS or (len(said) == 1 and said[0].lower() in _PINGS)
        return is_a_ping or (len(self.body) <= 2 and not has_letters(self.body))

    @property
    def is_an_api_call(self) -> bool:
        """Whether it is more than a plain POST, so that another site must have agreed to take it."""
        return self.method != "POST" or "authorization" in self.headers

    @property
    def is_heartbeat(self) -> bool:
        """Whether it looks like one. That decides which message it answers, and never makes it harmless."""
        said = [self.body[:40], *(value for _, value in self._pairs[:4] if len(value) < 40)]
        return self.is_a_frame or any(each in lexicon("safety")["heartbeat"] for each in said)

    @property
    def names_a_page(self) -> bool:
        paging = lexicon("safety")["paging_field"]
        return any(
            paging.occurs_in(spaced(name)) or paging.begins(spaced(value[:20])) for name, value in self.parameters
        )


def without_tokens(url: str) -> str:
    """The address, with the values of tokens and passwords in its query masked."""

    def shown(pair: re.Match[str]) -> str:
        return pair[0] if pair[2].startswith("{") else f"{pair[1]}={shown_value(pair[1], pair[2])}"

    return QUERY_PAIR.sub(shown, url)


def shown_value(name: str, value: str) -> str:
    is_private = _is("token_field", name) or _is("password_field", name) or is_key(name)
    return _MASK if value and is_private else value


def is_key(name: str) -> bool:
    return spaced(name) in lexicon("safety")["key_field"]


def _is(kind: str, name: str) -> bool:
    return _is_named(kind, _INDEX.sub("", name))


@lru_cache(maxsize=2_000)
def _is_named(kind: str, name: str) -> bool:
    return lexicon("page")[kind].occurs_in(spaced(name))


def _flatten(value: object, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _flatten(each, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for index, each in enumerate(value):
            yield from _flatten(each, f"{path}[{index}]")
    else:
        yield path, value if isinstance(value, str) else json.dumps(value)
