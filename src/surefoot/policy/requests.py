"""Which requests are writes, and when two writes are the same."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal
from urllib.parse import parse_qsl, urlsplit

from surefoot.core.lexicon import lexicon
from surefoot.core.text import has_letters, spaced
from surefoot.policy.answers import CALL_IDS

_SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})
_PART = re.compile(
    r'Content-Disposition: form-data; name="([^"]*)"(?:; filename="([^"]*)")?.*?\r\n\r\n(.*?)\r\n--', re.S
)
_VERBS = ("action", "cmd", "command", "event", "method", "op", "operationName", "query", "type", "[0]")
"""The fields in which a call to one address for everything says what it wants."""
_MASK = "••••"
_INDEX = re.compile(r"\[\d+\]")
_QUERY_PAIR = re.compile(r"(?<=[?&#;])([^=&#?;\s]+)=([^&#;\s]+)")
_GRAPHQL_QUERY = re.compile(r"\s*(query\b[^{]*)?\{")


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    kind: str = "Fetch"
    """The browser's name for what asked: Document, XHR, Fetch, Ping, Image and so on."""
    body: str = ""
    moves_a_tab: bool = False
    """Whether it asks for a tab's own page, and not for a frame or anything else in one."""
    known_as: Literal["read", "write"] | None = None
    """Set when the control that was pressed tells better than the request does."""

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
                value = _MASK if value and _is("password_field", name) else value
                shown[name] = f"{shown[name]}, {value}" if name in shown else value
        return shown

    @property
    def values(self) -> list[str]:
        return list(self.fields.values())

    @property
    def _verbs(self) -> list[str]:
        return [value for name, value in (*parse_qsl(urlsplit(self.url).query), *self._pairs) if name in _VERBS]

    @property
    def shown_url(self) -> str:
        return without_tokens(self.url)

    @cached_property
    def channel(self) -> str:
        """The same for two requests that ask the same thing of the same address, whatever their values."""
        parts = urlsplit(self.url)
        names = {re.split(r"[.\[]", name)[0] for name, _ in self._pairs}
        return repr((self.method, parts.netloc, parts.path, sorted(names), self._verbs))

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

    @cached_property
    def is_write(self) -> bool:
        """Unsafe, and not a beacon, a login or a plain query. In doubt it is a write."""
        is_beacon = self.kind in ("Ping", "CSPViolationReport") or self.is_telemetry
        return self.known_as == "write" or not (self.only_asks or is_beacon)

    @property
    def only_asks(self) -> bool:
        """Safe, or a login or a plain query."""
        if self.known_as:
            return self.known_as == "read"
        if self.is_socket_message:
            reads = lexicon("safety")["socket_reads"]
            names_a_read = any(reads.begins(spaced(each)) for each in self._verbs) and "mutation" not in self.body
            return self.is_heartbeat or names_a_read or self._is_login or self._is_query
        return self.method in _SAFE_METHODS or (self.method == "POST" and (self._is_login or self._is_query))

    @property
    def is_heartbeat(self) -> bool:
        if not self.is_socket_message:
            return False
        said = [self.body[:40], *(value for _, value in self._pairs[:4] if len(value) < 40)]
        return (len(self.body) <= 2 and not has_letters(self.body)) or any(
            each in lexicon("safety")["heartbeat"] for each in said
        )

    @property
    def names_a_page(self) -> bool:
        pairs = (*parse_qsl(urlsplit(self.url).query), *self._pairs)
        paging = lexicon("safety")["paging_field"]
        return any(paging.occurs_in(spaced(name)) or paging.begins(spaced(value[:20])) for name, value in pairs)

    @property
    def has_only_query_fields(self) -> bool:
        known = (lexicon("page")["query_field"], lexicon("safety")["paging_field"])
        return all(any(spaced(name.rpartition(".")[2]) in each for each in known) for name in self.fields)

    @property
    def _last_segment(self) -> str:
        return urlsplit(self.url).path.rstrip("/").rpartition("/")[2].partition(".")[0]

    @property
    def is_telemetry(self) -> bool:
        return (
            self.method == "POST"
            and self.kind != "Document"
            and spaced(self._last_segment) in lexicon("page")["beacon_path"]
        )

    @property
    def _is_login(self) -> bool:
        """One password, and either a login's address or a login's word for what is being asked."""
        if sum(bool(value) and _is("password_field", name) for name, value in self._pairs) != 1:
            return False
        log_in = lexicon("page")["log_in"]
        return _is("log_in_path", self._last_segment) or any(value in log_in for _, value in self._pairs)

    @property
    def _is_query(self) -> bool:
        fields = self.fields
        queries = [
            value for name, value in fields.items() if name.rpartition(".")[2] == "query" and "variables" not in name
        ]
        if queries and all(_GRAPHQL_QUERY.match(each) and "mutation" not in each for each in queries):
            return True
        return spaced(self._last_segment) in lexicon("page")["query_path"] and self.has_only_query_fields


def without_tokens(url: str) -> str:
    """The address, with the values of tokens and passwords in its query masked."""

    def shown(pair: re.Match[str]) -> str:
        return pair[0] if pair[2].startswith("{") else f"{pair[1]}={shown_value(pair[1], pair[2])}"

    return _QUERY_PAIR.sub(shown, url)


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
