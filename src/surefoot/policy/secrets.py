"""Secrets travel by name. A value appears only as keystrokes, in a frame of the secret's own site."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote, quote_plus, urlsplit

from surefoot.core.errors import Refused, UsageError

PLACEHOLDER = re.compile(r"\{([^\W\d][\w .-]*)\}")


@dataclass(frozen=True)
class Secret:
    name: str
    host: str | None
    value: str = field(repr=False)


class Secrets:
    def __init__(self, given: Sequence[str] | Mapping[str, str] = (), start_url: str | None = None) -> None:
        self._secrets: dict[str, Secret] = {}
        for spec in given:
            name, _, host = spec.partition("@")
            value = given[spec] if isinstance(given, Mapping) else os.environ.get(name)
            if not value:
                raise UsageError(f"the secret {name} is not set: put its value in the environment variable {name}")
            self._secrets[name] = Secret(name, host.lower() or urlsplit(start_url or "").hostname, value)
        self._names = {
            form: f"{{{secret.name}}}"
            for secret in self._secrets.values()
            for form in (secret.value, quote(secret.value, safe=""), quote_plus(secret.value))
        }
        self._echoes = re.compile("|".join(map(re.escape, sorted(self._names, key=len, reverse=True))))

    def __bool__(self) -> bool:
        return bool(self._secrets)

    def __contains__(self, name: str) -> bool:
        return name in self._secrets

    def named_in(self, text: str) -> bool:
        return any(name in self._secrets for name in PLACEHOLDER.findall(text))

    def reveal(self, text: str, frame_url: str) -> str:
        """The text to type into the frame at `frame_url`, with each `{NAME}` replaced by its value."""

        def value(match: re.Match[str]) -> str:
            secret = self._secrets.get(match[1])
            if secret is None:
                return match[0]
            host = urlsplit(frame_url).hostname
            if host != secret.host:
                raise Refused("blocked", f"{match[0]} is for {secret.host}, and this field belongs to {host}")
            return secret.value

        return PLACEHOLDER.sub(value, text)

    def redact(self, text: str) -> str:
        return self._echoes.sub(lambda match: self._names[match[0]], text) if self._secrets else text
