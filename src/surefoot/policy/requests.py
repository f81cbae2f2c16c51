"""Which requests are writes, and when two writes are the same."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import parse_qsl, urlsplit

from surefoot.core.lexicon import lexicon
from surefoot.core.text import spaced

_SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})
_PART = re.compile(
    r'Content-Disposition: form-data; name="([^"]*)"(?:; filename="([^"]*)")?.*?\r\n\r\n(.*?)\r\n--', re.S
)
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

    @cached_property
    def _pairs(self) -> list[tuple[str, str]]:
        if self.body.startswith("--"):
            return [(name, filename or value) for name, filename, value in _PART.findall(self.body)]
        try:
            return list(_flatten(json.loads(self.body)))
        except (ValueError, RecursionError):
            return parse_qsl(self.body, keep_blank_values=True)

    @property
    def fields(self) -> dict[str, str]:
        """What a person would say that it sends: no tokens, and no passwords."""
        shown: dict[str, str] = {}
        for name, value in self._pairs:
            if not _is("token_field", name):
                value = "••••" if value and _is("password_field", name) else value
                shown[name] = f"{shown[name]}, {value}" if name in shown else value
        return shown

    @property
    def fingerprint(self) -> str:
        parts = urlsplit(self.url)
        pairs = [pair for pair in (*parse_qsl(parts.query), *self._pairs) if not _is("token_field", pair[0])]
        same = (self.method, parts.netloc, parts.path, sorted(pairs), "" if self._pairs else self.body)
        return hashlib.sha256(repr(same).encode()).hexdigest()[:16]

    @property
    def is_write(self) -> bool:
        """Unsafe, and not a beacon, a login or a plain query. In doubt it is a write."""
        is_beacon = self.kind in ("Ping", "CSPViolationReport") or (self.method == "POST" and self._is_beacon)
        return not (self.only_asks or is_beacon)

    @property
    def only_asks(self) -> bool:
        """Safe, or a login or a plain query."""
        return self.method in _SAFE_METHODS or (self.method == "POST" and (self._is_login or self._is_query))

    @property
    def _last_segment(self) -> str:
        return urlsplit(self.url).path.rstrip("/").rpartition("/")[2].partition(".")[0]

    @property
    def _is_beacon(self) -> bool:
        return self.kind != "Document" and spaced(self._last_segment) in lexicon("page")["beacon_path"]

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
        if _GRAPHQL_QUERY.match(fields.get("query", "")) and "mutation" not in fields["query"]:
            return True
        asks = all(spaced(name) in lexicon("page")["query_field"] for name in fields)
        return asks and spaced(self._last_segment) in lexicon("page")["query_path"]


def _is(kind: str, name: str) -> bool:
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
