"""Delivers alerts through Apprise. Each is stored until its service has taken it, so none is lost to a restart."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from typing import Literal

from apprise import Apprise, NotifyFormat, NotifyType

from surefoot.core.errors import UsageError
from surefoot.core.figures import on_one_line
from surefoot.core.text import clip
from surefoot.service.state import State
from surefoot.service.vault import Vault
from surefoot.store.store import Store

Tone = Literal["info", "success", "warning", "failure"]

_LONGEST_TEXT = 600
_LONGEST_PAUSE = 900.0
_SECONDS_TO_KEEP_TRYING = 24 * 3600
_MENTION = re.compile(r"(?<!\w)@(?=\w)|<(?=[@!#])")


class Alerts:
    def __init__(self, urls: Sequence[str], address: str, store: Store, vault: Vault) -> None:
        """`address` is where people reach the service. An alert's URL often holds a token, so it is never stored or shown."""
        self._address, self._outbox = address, State(store, "alert")
        self._services = {vault.digest(url): Apprise() for url in urls}
        for number, (url, service) in enumerate(zip(dict.fromkeys(urls), self._services.values(), strict=True), 1):
            if not service.add(url):
                raise UsageError(
                    f"alert {number} is not a URL that Apprise knows, such as mailto://, slack:// or json://"
                )

    def __bool__(self) -> bool:
        return bool(self._services)

    def add(self, key: str, tone: Tone, title: str, text: str, path: str) -> None:
        """Adding the same key again before it is delivered adds nothing."""
        body = f"{_inert(clip(text, _LONGEST_TEXT))}\n{self._address}{path}".lstrip()
        for service in self._services:
            alert = {"service": service, "tone": tone, "title": _inert(title), "body": body, "made": time.time()}
            self._outbox.set(f"{key} {service}", alert | {"due": 0})

    def deliver(self) -> None:
        """Sends what is due, oldest first. After a failure it waits as long again as the alert has waited so far."""
        failing: set[str] = set()
        for key, alert in sorted(self._outbox.all().items(), key=lambda each: each[1]["made"]):
            service, now = self._services.get(alert["service"]), time.time()
            if not service or now - alert["made"] > _SECONDS_TO_KEEP_TRYING:
                self._outbox.remove(key)
            elif alert["service"] in failing or alert["due"] > now:
                failing.add(alert["service"])
            elif service.notify(alert["body"], alert["title"], NotifyType(alert["tone"]), NotifyFormat.TEXT):
                self._outbox.remove(key)
            else:
                failing.add(alert["service"])
                self._outbox.set(key, alert | {"due": now + min(now - alert["made"] + 1, _LONGEST_PAUSE)})

    def undelivered(self) -> int:
        """Returns how many have been tried, and not yet taken."""
        return sum(bool(each["due"]) for each in self._outbox.all().values())


def _inert(text: str) -> str:
    """Apprise escapes markup. Chat services would still take a page's @everyone for a mention, unless it is split."""
    return _MENTION.sub("\\g<0>\u200b", on_one_line(text))
