"""Finds web addresses in a goal, and completes those that users type without a scheme."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from surefoot.core.errors import UsageError

_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:/|$))", re.I)
_LOCAL = re.compile(r"(localhost|\d+\.\d+\.\d+\.\d+|\[[\da-f:]+\])(:\d+)?([/?#]|$)", re.I)
_TOP_LEVEL_DOMAINS = "com|org|net|edu|gov|io|dev|app|ai|co|info|uk|de|fr|nl|es|it|se|ch|ca|au|in|jp|eu|us|example|test"
QUERY_PAIR = re.compile(r"(?<=[?&#;])(?P<name>[^=&#?;\s]+)=(?P<value>[^&#;\s]+)")
ADDRESS = re.compile(
    rf"""(?<![\w@./-])(?:https?://[^\s"'<>]+|(?:localhost|\d+\.\d+\.\d+\.\d+):\d+(?:/[^\s"'<>]*)?"""
    rf"""|(?:[a-z0-9-]+\.)+(?:{_TOP_LEVEL_DOMAINS})(?![\w@-]|\.\w)(?::\d+)?(?:/[^\s"'<>]*)?)(?<![.,;:!?)])""",
    re.I,
)


def full_url(typed: str) -> str:
    """Turns `example.com/a` into `https://example.com/a`. Raises `UsageError` if the text cannot be a URL."""
    url = typed.strip()
    if not _HAS_SCHEME.match(url):
        url = ("http://" if _LOCAL.match(url) else "https://") + url
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname or "", parts.port
    except ValueError as error:
        raise UsageError(f"'{typed}' is not a URL: {error}") from None
    if parts.scheme not in ("http", "https", "file", "about", "data", "chrome-extension"):
        raise UsageError(f"'{typed}' is not a URL that a browser can open: begin it with https://")
    if parts.scheme.startswith("http") and not re.fullmatch(r"[\w.:-]+", host):
        raise UsageError(f"'{typed}' is not a URL: it has no valid host")
    return url


def address_in(goal: str) -> str | None:
    """Returns the first URL or domain in the goal, as a full URL."""
    found = ADDRESS.search(goal)
    return full_url(found[0]) if found else None
