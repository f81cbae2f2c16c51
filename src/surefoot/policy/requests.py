"""Defines `Request`, an outgoing HTTP request or WebSocket message, as the safety checks see it.

It parses the body into fields, masks their secrets, and gives the keys by which two requests are compared.
"""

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
from surefoot.policy.answers import CALL_IDS, MESSAGE_IDS

_SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS", "PROPFIND", "QUERY", "REPORT", "SEARCH"})
_STANDARD_HEADER = re.compile(r"accept.*|content-.*|cookie|origin|referer|sec-.*|user-agent")
_MULTIPART_FIELD = re.compile(
    r'Content-Disposition: form-data; name="([^"]*)"(?:; filename="([^"]*)")?.*?\r\n\r\n(.*?)\r\n--', re.S
)
_OPERATION_FIELDS = (
    "action",
    "cmd",
    "command",
    "event",
    "method",
    "op",
    "operationName",
    "query",
    "route",
    "type",
    "[0]",
)
"""An API with a single endpoint names the operation in one of these fields."""
_PINGS = ("ping", "pong")
_MAX_CONTROL_MESSAGE = 200
_TIMESTAMP = re.compile(r"1\d{9}(\d{3})?")
_MASK = "••••"
_INDEX = re.compile(r"\[\d+\]")


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    kind: str = "Fetch"
    """This is the browser's resource type: Document, XHR, Fetch, Ping, Image and so on."""
    body: str = ""
    is_main_navigation: bool = False
    """This is true for the navigation of a tab's main frame."""
    headers: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Header names are in lower case."""
    follows_a_write: bool = False
    """This is true if the request follows a redirect from a write."""
    only_reads: bool = False
    """The gate sets this for the guards, once it has classified the request as a read."""

    @classmethod
    def on_a_socket(cls, url: str, message: str) -> Request:
        return cls("WS", url, "SocketMessage", message)

    @property
    def is_socket_message(self) -> bool:
        return self.kind == "SocketMessage"

    @cached_property
    def _pairs(self) -> list[tuple[str, str]]:
        if self.body.startswith("--"):
            return [(name, filename or value) for name, filename, value in _MULTIPART_FIELD.findall(self.body)]
        if self.method == "GET":
            return parse_qsl(urlsplit(self.url).query, keep_blank_values=True)
        try:
            # Socket libraries put a number before the JSON.
            return list(_flatten(json.loads(self.body.lstrip("0123456789") if self.is_socket_message else self.body)))
        except (ValueError, RecursionError):
            return parse_qsl(self.body, keep_blank_values=True)

    @cached_property
    def fields(self) -> dict[str, str]:
        """Returns the submitted values as a person may see them: tokens are left out and passwords are masked."""
        shown: dict[str, str] = {}
        for name, value in self._pairs:
            if not _name_is("token_field", name):
                value = _MASK if value and (_name_is("password_field", name) or _name_is("card_code", name)) else value
                shown[name] = f"{shown[name]}, {value}" if name in shown else value
        return shown

    @property
    def values(self) -> list[str]:
        return list(self.fields.values())

    @property
    def parameters(self) -> list[tuple[str, str]]:
        """Returns the raw parameters of both the URL and the body."""
        return [*parse_qsl(urlsplit(self.url).query), *self._pairs]

    @property
    def calls(self) -> list[tuple[str, str]]:
        """Returns the parameters that name an operation, such as `action=delete`."""
        return [pair for pair in self.parameters if pair[0] in _OPERATION_FIELDS]

    @property
    def verbs(self) -> list[str]:
        return [value for _, value in self.calls]

    @property
    def shown_url(self) -> str:
        return without_tokens(self.url)

    @cached_property
    def channel(self) -> str:
        """Returns a key that is equal for requests with the same endpoint, operation and field names, whatever their values."""
        parts = urlsplit(self.url)
        names = {re.split(r"[.\[]", name)[0] for name, _ in self._pairs}
        return repr((self.method, parts.netloc, parts.path, sorted(names), self.verbs))

    @cached_property
    def fingerprint(self) -> str:
        """Returns a key that is equal for duplicate requests, even if their tokens or call ids differ."""
        parts = urlsplit(self.url)
        pairs = [pair for pair in (*parse_qsl(parts.query), *self._pairs) if not _name_is("token_field", pair[0])]
        is_a_call = "jsonrpc" in self.fields or (
            self.is_socket_message and {"method", "payload"} & {name.partition(".")[0] for name, _ in pairs}
        )
        if is_a_call or self.is_socket_message:
            # A bare `id` numbers a remote procedure call. Anywhere else, it identifies a record.
            counters = CALL_IDS if is_a_call else MESSAGE_IDS
            pairs = [pair for pair in pairs if pair[0] not in counters]
        identity = (self.method, parts.netloc, parts.path, sorted(pairs), "" if self._pairs else self.body)
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]

    @property
    def custom_headers_digest(self) -> str:
        """Returns a digest of the headers that the page's script has set."""
        pairs = sorted(pair for pair in self.headers.items() if not _STANDARD_HEADER.fullmatch(pair[0]))
        return hashlib.sha256(repr(pairs).encode()).hexdigest()[:16]

    @property
    def is_unsafe(self) -> bool:
        """Returns whether the HTTP method may change something. The browser's own CSP reports do not count."""
        return self.method not in _SAFE_METHODS and self.kind != "CSPViolationReport"

    @property
    def is_to_a_site(self) -> bool:
        """Returns whether this is a web request. Commands and file writes are also put to the gate as requests."""
        return self.url.startswith(("http:", "https:", "ws:", "wss:"))

    @property
    def is_a_beacon(self) -> bool:
        """Returns whether this is a beacon, whose response the page cannot read."""
        return self.kind == "Ping"

    @property
    def is_control_message(self) -> bool:
        """Returns whether this is a socket's control message, such as a numbered ping, which is too small to carry data."""
        if not self.is_socket_message or len(self.body) > _MAX_CONTROL_MESSAGE:
            return False
        values = [value for name, value in self._pairs if name not in MESSAGE_IDS and not _TIMESTAMP.fullmatch(value)]
        is_a_ping = self.body.lower() in _PINGS or (len(values) == 1 and values[0].lower() in _PINGS)
        return is_a_ping or (len(self.body) <= 2 and not has_letters(self.body))

    @property
    def is_an_api_call(self) -> bool:
        """Returns whether this is more than a plain POST, so that a cross-origin server must have opted in to it."""
        return self.method != "POST" or "authorization" in self.headers

    @property
    def is_heartbeat(self) -> bool:
        """Returns whether this looks like a heartbeat. That helps to pair messages with responses, and never makes it harmless."""
        texts = [self.body[:40], *(value for _, value in self._pairs[:4] if len(value) < 40)]
        return self.is_control_message or any(each in lexicon("safety")["heartbeat"] for each in texts)

    @property
    def names_a_page(self) -> bool:
        """Returns whether a parameter refers to pagination."""
        paging = lexicon("safety")["paging_field"]
        return any(
            paging.occurs_in(spaced(name)) or paging.begins(spaced(value[:20])) for name, value in self.parameters
        )


def without_tokens(url: str) -> str:
    """Returns the URL with the tokens and passwords in its query masked."""

    def shown(pair: re.Match[str]) -> str:
        return pair[0] if pair[2].startswith("{") else f"{pair[1]}={shown_value(pair[1], pair[2])}"

    return QUERY_PAIR.sub(shown, url)


def shown_value(name: str, value: str) -> str:
    is_private = _name_is("token_field", name) or _name_is("password_field", name) or is_key(name)
    return _MASK if value and is_private else value


def is_key(name: str) -> bool:
    return spaced(name) in lexicon("safety")["key_field"]


def _name_is(kind: str, name: str) -> bool:
    return _is_listed(kind, _INDEX.sub("", name))


@lru_cache(maxsize=2_000)
def _is_listed(kind: str, name: str) -> bool:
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
