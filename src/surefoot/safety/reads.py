"""The unsafe requests that are known to be harmless: by their protocol, by the user's word, or by a model's."""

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
"""Says what a kind of request does. None is no answer."""

_GRAPHQL_KEYS = {"query", "variables", "operationName", "extensions"}
_VARYING = re.compile(r"[^/]*\d[^/]*")
_INDEX = re.compile(r"\d+")
_MOST_FIELDS_NAMED = 30
_LONGEST_VERB = 40
_MOST_QUESTIONS = 30


class Reads:
    def __init__(self, patterns: Sequence[str] = ()) -> None:
        self._patterns = patterns
        self.rulings: dict[str, Ruling] = {}
        """What a model has said of each kind of request, in this run or an earlier one."""
        self.used: dict[str, Ruling] = {}
        """Those that this run has gone by."""
        self.referee: Referee | None = None
        self.asked: set[str] = set()
        self._one_at_a_time = asyncio.Lock()

    @property
    def is_asking(self) -> bool:
        return self._one_at_a_time.locked()

    def cover(self, request: Request) -> bool:
        """Whether the request only reads, by its protocol or by the user's word."""
        return _is_a_graphql_query(request) or request.is_a_frame or any(map(_matcher(request), self._patterns))

    def ruling_on(self, request: Request, control: str) -> Ruling | None:
        if ruling := self.rulings.get(kind := kind_of(request, control)):
            self.used[kind] = ruling
        return ruling

    async def ask_about(self, request: Request, control: str) -> None:
        """Each kind is asked about once."""
        kind = kind_of(request, control)
        async with self._one_at_a_time:
            if self.referee and kind not in (*self.rulings, *self.asked) and len(self.asked) < _MOST_QUESTIONS:
                self.asked.add(kind)
                if ruling := await self.referee(kind):
                    self.rulings[kind] = ruling


def kind_of(request: Request, control: str) -> str:
    """Returns all that a model is told of a request. Of its values, that is only the name of the call that it makes."""
    address = urlsplit(request.url)
    names = sorted({_INDEX.sub("*", name) for name in (*dict(parse_qsl(address.query)), *request.fields)})
    calls = list(filter(_is_a_name, request.verbs))
    parts = (
        f"{request.method} {address.hostname}{_VARYING.sub('*', address.path)}",
        calls and f"calling {', '.join(calls)}",
        names and f"with {', '.join(names[:_MOST_FIELDS_NAMED])}",
        control and f'by "{control}"',
    )
    return " ".join(str(each) for each in parts if each)


def _matcher(request: Request) -> Callable[[str], bool]:
    """A pattern is a path, a path with its query, or a whole address. A command is matched by its line.

    Some sites have one address for everything, so a pattern's query may also name just some fields, of the body too.
    """
    address = urlsplit(request.url)
    paths = (address.path, f"{address.path}?{address.query}")
    forms = [
        request.url,
        *paths,
        *(start + path for start in (address.netloc, f"{address.scheme}://{address.netloc}") for path in paths),
    ]
    forms += [f"{request.url} {request.fields.get('arguments', '')}".strip()] * (request.method == "RUN")

    def has(name: str, pattern: str) -> bool:
        values = [value for each, value in request.parameters if each == name]
        return bool(values) and all(_fits(each, pattern) for each in values)

    def matches(pattern: str) -> bool:
        place, _, query = pattern.partition("?")
        fields = parse_qsl(query, keep_blank_values=True)
        is_its_call = fields and all(has(*each) for each in fields) and any(_fits(each, place) for each in forms)
        return bool(is_its_call) or any(_fits(each, pattern) for each in forms)

    return matches


def _fits(text: str, pattern: str) -> bool:
    return fnmatchcase(text, re.sub(r"[?\[]", r"[\g<0>]", pattern))


def pattern_for(request: Request) -> str:
    """Returns a pattern for `--reads` that names the request's call, and not all else that goes to its address."""
    pairs = dict.fromkeys((*parse_qsl(urlsplit(request.url).query), *request.calls))
    named = [(name, value) for name, value in pairs if _is_a_name(value) and shown_value(name, value) == value]
    calls = urlencode([each for each in named if has_letters(each[1])], safe="/[]")
    return (urlsplit(request.url).path or "/") + (calls and f"?{calls}") if request.is_to_a_site else request.url


def _is_a_name(verb: str) -> bool:
    return len(verb) <= _LONGEST_VERB and " " not in verb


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
