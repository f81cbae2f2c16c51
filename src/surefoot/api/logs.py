"""Implements `Page.logs`, which returns console messages and requests with secrets, passwords and tokens masked."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass, replace
from typing import Any

from surefoot.browser.logs import ConsoleMessage, LoggedRequest, console_of, requests_of
from surefoot.browser.window import Window
from surefoot.core.lexicon import lexicon
from surefoot.core.text import clip, spaced
from surefoot.policy.credentials import Credentials
from surefoot.policy.requests import Request, is_key
from surefoot.policy.secrets import MASK

_LONGEST_TEXT = 1000
_NAMED_VALUE = re.compile(r'"([\w.-]+)"\s*:\s*"((?:[^"\\]|\\.)+)"|(?<![\w.-])([\w.-]+)=([^&\s"\'<>]+)')
"""Matches a name and its value, in JSON or in a query string."""


@dataclass(frozen=True, slots=True)
class Logs:
    """Holds console messages and requests, oldest first."""

    console: list[ConsoleMessage]
    network: list[LoggedRequest]

    def __str__(self) -> str:
        return "\n".join(map(str, [*self.console, *self.network])) or "nothing has been logged"

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


async def logs(window: Window, credentials: Credentials, console: bool, network: bool, everything: bool) -> Logs:
    def redacted(text: str) -> str:
        # Masking comes before clipping, which could otherwise leave half a secret.
        masked = _NAMED_VALUE.sub(_without_credential, window.rules.secrets.redact(credentials.masked(text)))
        return clip(" ".join(masked.split()), _LONGEST_TEXT)

    messages = await console_of(window.tab, everything) if console or not network else []
    requests = await requests_of(window.tab, everything) if network or not console else []
    return Logs(
        [replace(each, text=redacted(each.text), source=redacted(each.source)) for each in messages],
        [
            replace(each, url=redacted(each.url), sent=redacted(_request_body(each)), body=redacted(each.body))
            for each in requests
        ],
    )


def _request_body(request: LoggedRequest) -> str:
    """Returns the body. A multipart form is reduced to its fields, because it may hold whole files."""
    if not request.sent.startswith("--"):
        return request.sent
    fields = Request(request.method, request.url, body=request.sent).fields
    return "&".join(f"{name}={value}" for name, value in fields.items())


def _without_credential(pair: re.Match[str]) -> str:
    name, value = (1, 2) if pair[1] else (3, 4)
    is_private = any(lexicon("page")[kind].occurs_in(spaced(pair[name])) for kind in ("token_field", "password_field"))
    if not (is_private or is_key(pair[name])) or pair[value].startswith("{"):  # {NAME} is already a placeholder
        return pair[0]
    return pair.string[pair.start() : pair.start(value)] + MASK + pair.string[pair.end(value) : pair.end()]
