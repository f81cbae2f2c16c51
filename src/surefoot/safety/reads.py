"""The unsafe requests that are known to be harmless: by their protocol, by the user's word, or by a model's."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from surefoot.core.outcome import Ruling
from surefoot.policy.answers import parsed
from surefoot.policy.requests import Request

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
    calls = [each for each in request.verbs if len(each) <= _LONGEST_VERB and " " not in each]
    parts = (
        f"{request.method} {address.hostname}{_VARYING.sub('*', address.path)}",
        calls and f"calling {', '.join(calls)}",
        names and f"with {', '.join(names[:_MOST_FIELDS_NAMED])}",
        control and f'by "{control}"',
    )
    return " ".join(str(each) for each in parts if each)


def _matcher(request: Request) -> Callable[[str], bool]:
    """A pattern is a path, a path with its query, or a whole address. A command is matched by its line."""
    address = urlsplit(request.url)
    paths = (address.path, f"{address.path}?{address.query}")
    forms = [
        request.url,
        *paths,
        *(start + path for start in (address.netloc, f"{address.scheme}://{address.netloc}") for path in paths),
    ]
    forms += [f"{request.url} {request.fields.get('arguments', '')}".strip()] * (request.method == "RUN")
    return lambda pattern: any(fnmatchcase(each, re.sub(r"[?\[]", r"[\g<0>]", pattern)) for each in forms)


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
