"""Recognises unsafe requests that only read, such as a search sent by POST, so that the gate lets them through.

A request qualifies by its protocol (a GraphQL query), by one of the user's `--reads` patterns, or by a ruling, which is
a model's classification of that kind of request.
"""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from surefoot.core.outcome import Ruling
from surefoot.core.text import has_letters
from surefoot.policy.answers import parsed
from surefoot.policy.requests import Request, shown_value

Referee = Callable[[str], Awaitable[Ruling | None]]
"""A referee asks a model to classify a kind of request. It returns None if it gets no answer."""

_GRAPHQL_KEYS = {"query", "variables", "operationName", "extensions"}
_SEGMENT_WITH_DIGITS = re.compile(r"[^/]*\d[^/]*")
_INDEX = re.compile(r"\d+")
_MAX_FIELDS_NAMED = 30
_MAX_OPERATION_LENGTH = 40
_MAX_QUESTIONS = 30


class Reads:
    def __init__(self, patterns: Sequence[str] = ()) -> None:
        self._patterns = patterns
        self.rulings: dict[str, Ruling] = {}
        """This holds the ruling on each kind of request, from this run or an earlier one."""
        self.used: dict[str, Ruling] = {}
        """These are the rulings that this run has relied on."""
        self.referee: Referee | None = None
        self.asked: set[str] = set()
        self._lock = asyncio.Lock()

    @property
    def is_asking(self) -> bool:
        return self._lock.locked()

    def cover(self, request: Request) -> bool:
        """Returns whether the request only reads, according to its protocol or the user's patterns."""
        return _is_a_graphql_query(request) or request.is_control_message or any(map(_matcher(request), self._patterns))

    def ruling_on(self, request: Request, control: str) -> Ruling | None:
        if ruling := self.rulings.get(kind := describe_request(request, control)):
            self.used[kind] = ruling
        return ruling

    async def ask_about(self, request: Request, control: str) -> None:
        """Asks the referee for a ruling, at most once for each kind of request."""
        kind = describe_request(request, control)
        async with self._lock:
            if self.referee and kind not in (*self.rulings, *self.asked) and len(self.asked) < _MAX_QUESTIONS:
                self.asked.add(kind)
                if ruling := await self.referee(kind):
                    self.rulings[kind] = ruling


def describe_request(request: Request, control: str) -> str:
    """Describes a request for a model, by its endpoint, field names and control. The only value included is its operation."""
    address = urlsplit(request.url)
    names = sorted({_INDEX.sub("*", name) for name in (*dict(parse_qsl(address.query)), *request.fields)})
    calls = list(filter(_is_operation_name, request.verbs))
    parts = (
        f"{request.method} {address.hostname}{_SEGMENT_WITH_DIGITS.sub('*', address.path)}",
        calls and f"calling {', '.join(calls)}",
        names and f"with {', '.join(names[:_MAX_FIELDS_NAMED])}",
        control and f'by "{control}"',
    )
    return " ".join(str(each) for each in parts if each)


def _matcher(request: Request) -> Callable[[str], bool]:
    """Returns a function that tests a `--reads` pattern against the request.

    A pattern is a path, a path with its query, a whole URL, or a command line. Some sites have one endpoint for
    everything, so a pattern's query may also name just some of the fields, including those of the body.
    """
    address = urlsplit(request.url)
    paths = (address.path, f"{address.path}?{address.query}")
    forms = [
        request.url,
        *paths,
        *(start + path for start in (address.netloc, f"{address.scheme}://{address.netloc}") for path in paths),
    ]
    if request.method == "RUN":  # a command, which the gate is shown as a request
        forms.append(f"{request.url} {request.fields.get('arguments', '')}".strip())

    def has(name: str, pattern: str) -> bool:
        values = [value for each, value in request.parameters if each == name]
        return bool(values) and all(_matches_glob(each, pattern) for each in values)

    def matches(pattern: str) -> bool:
        place, _, query = pattern.partition("?")
        fields = parse_qsl(query, keep_blank_values=True)
        is_its_call = (
            fields and all(has(*each) for each in fields) and any(_matches_glob(each, place) for each in forms)
        )
        return bool(is_its_call) or any(_matches_glob(each, pattern) for each in forms)

    return matches


def _matches_glob(text: str, pattern: str) -> bool:
    return fnmatchcase(text, re.sub(r"[?\[]", r"[\g<0>]", pattern))


def pattern_for(request: Request) -> str:
    """Returns a `--reads` pattern that matches this request's operation, but not everything else sent to its endpoint."""
    pairs = dict.fromkeys((*parse_qsl(urlsplit(request.url).query), *request.calls))
    named = [(name, value) for name, value in pairs if _is_operation_name(value) and shown_value(name, value) == value]
    calls = urlencode([each for each in named if has_letters(each[1])], safe="/[]")
    if not request.is_to_a_site:
        return request.url
    path = urlsplit(request.url).path or "/"
    return f"{path}?{calls}" if calls else path


def _is_operation_name(verb: str) -> bool:
    return len(verb) <= _MAX_OPERATION_LENGTH and " " not in verb


def _is_a_graphql_query(request: Request) -> bool:
    body: Any = parsed(request.body) if '"query"' in request.body else None
    if request.is_socket_message and isinstance(body, dict):
        body = body.get("payload")
    calls = body if isinstance(body, list) else [body]
    return bool(calls) and all(
        isinstance(each, dict) and each.keys() <= _GRAPHQL_KEYS and _only_queries(str(each.get("query")))
        for each in calls
    )


@lru_cache(maxsize=200)
def _only_queries(document: str) -> bool:
    from graphql import GraphQLError, OperationDefinitionNode, OperationType, parse  # slow to import

    try:
        definitions = parse(document, no_location=True).definitions
    except (GraphQLError, RecursionError):
        return False
    operations = [each.operation for each in definitions if isinstance(each, OperationDefinitionNode)]
    return bool(operations) and OperationType.MUTATION not in operations
