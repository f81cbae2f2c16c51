"""Secrets travel by name. A value appears only as keystrokes, in a frame of the secret's own site."""

from __future__ import annotations

import hashlib
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from surefoot.core.errors import Refused, UsageError
from surefoot.core.text import words
from surefoot.policy.hosts import Host, HostPattern, host_of
from surefoot.policy.secret_encodings import echo_of, is_unmistakable

if TYPE_CHECKING:
    from pyotp import TOTP

PLACEHOLDER = re.compile(r"\{([^\W\d][\w .-]*)\}")
SLOT_OR_TEXT = re.compile(rf"\{{(?P<text>{PLACEHOLDER.pattern})\}}|{PLACEHOLDER.pattern}")
"""In a goal, `{NAME}` is a slot for a value, and `{{NAME}}` is the text `{NAME}`."""
MASK = "••••••••"

_BRACED = re.compile(rf"(\{{?){PLACEHOLDER.pattern}(\}}?)")
_LONGEST_SECRET = 20_000
_SEED = re.compile(r"[A-Z2-7]{16,}=*", re.I)
_SEED_NAMES = frozenset({"totp", "otp", "2fa", "mfa"})


@dataclass(frozen=True)
class Secret:
    name: str
    value: str = field(repr=False)
    hosts: tuple[HostPattern, ...] = ()
    start: str | None = None
    """With no hosts of its own, it belongs to the site at which the run began."""
    totp: TOTP | None = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        return f"{{{self.name}}}"

    def belongs_to(self, url: str) -> bool:
        host, start = host_of(url), self.start or ""
        if not host:
            return not self.hosts and url.startswith("file:") and start.startswith("file:")
        is_downgrade = start.startswith("https:") and not url.startswith(("https:", "wss:"))
        return not is_downgrade and any(each.matches(host) for each in self.hosts)

    def refusal(self, what: str, url: str) -> Refused:
        host, home = host_of(url), ", ".join(map(str, self.hosts)) or "no site"
        if host and any(each.matches(host) for each in self.hosts):
            return Refused("blocked", f"{self} is for {home} over HTTPS, and {what} {host.name} over plain HTTP")
        other = host.name if host else "a page with no site"
        return Refused(
            "blocked", f"{self} is for {home}, and {what} {other} (a secret's hosts are given as NAME@HOST,HOST)"
        )


class Secrets:
    def __init__(self, given: Sequence[str] | Mapping[str, str] = (), start_url: str | None = None) -> None:
        self._hold(_secret(spec, given[spec] if isinstance(given, Mapping) else None, start_url) for spec in given)

    def _hold(self, secrets: Iterable[Secret]) -> None:
        self._secrets = list(secrets)
        values = [(each.value, each) for each in self._secrets]
        values += ((each.totp.secret, each) for each in self._secrets if each.totp)
        self._values = sorted(values, key=lambda pair: -len(pair[0]))
        names = (re.escape(str(each)) for each in self._secrets)  # a name that holds a value is left alone
        self._echoes = re.compile("|".join([*(echo_of(value) for value, _ in self._values), *names]))

    def __or__(self, later: Secrets) -> Secrets:
        """A value that a later one replaces is still hidden."""
        if not (self and later):
            return self or later
        both = Secrets()
        both._hold([*(each for each in self._secrets if each not in later._secrets), *later._secrets])
        return both

    def __bool__(self) -> bool:
        return bool(self._secrets)

    def __contains__(self, name: str) -> bool:
        return any(each.name == name for each in self._secrets)

    def __iter__(self) -> Iterator[Secret]:
        return iter(self._secrets)

    def check_digits(self, salt: str) -> str:
        """Twelve bits: enough to notice another account's secrets, and too few to test a guess at one."""
        values = sorted((each.name, each.value) for each in self._secrets)
        return hashlib.sha256(repr((salt, values)).encode()).hexdigest()[:3]

    def named_in(self, text: str) -> bool:
        return any(name in self for name in PLACEHOLDER.findall(text))

    def escaped(self, text: str) -> str:
        """Text that `reveal` gives back as it is, even if it holds a secret's name in braces."""
        return _BRACED.sub(lambda match: f"{{{match[0]}}}" if match[2] in self else match[0], text)

    def reveal(self, text: str, frame_url: str) -> str:
        """The text to type into the frame at `frame_url`, with each `{NAME}` replaced by its value or current code.

        `{{NAME}}` is the text `{NAME}`.
        """

        def value(match: re.Match[str]) -> str:
            named = [each for each in reversed(self._secrets) if each.name == match[2]]
            if not named:
                return match[0]
            if match[1] and match[3]:
                return match[0][1:-1]
            secret = next((each for each in named if each.belongs_to(frame_url)), None)
            if not secret:
                raise named[0].refusal("this field belongs to", frame_url)
            return match[1] + (secret.totp.now() if secret.totp else secret.value) + match[3]

        return _BRACED.sub(value, text)

    def refuse_carrying(self, text: str, url: str) -> None:
        """A request may take a secret to its own site, or to a sister host such as the site's API, and no further."""
        host = host_of(url)
        if not (host and self._secrets):
            return
        for match in self._echoes.finditer(text):
            value = self._values[match.lastindex - 1][0] if match.lastindex else ""
            owners = [each for each in self._secrets if each.value == value and is_unmistakable(value)]
            if owners and not any(each.belongs_to(url) or _is_sister(each, host) for each in owners):
                raise owners[0].refusal("the page tried to send it to", url)

    def redact(self, text: str) -> str:
        return self._echoes.sub(self._by_name, text) if self._secrets else text

    def _by_name(self, match: re.Match[str]) -> str:
        if not match.lastindex:
            return match[0]
        return f"{match.string[match.start() : match.start(match.lastindex)]}{self._values[match.lastindex - 1][1]}"

    def redact_data(self, data: Any) -> Any:
        """Redacts every text in plain data."""
        match data:
            case str():
                return self.redact(data)
            case list() if self._secrets:
                return [self.redact_data(each) for each in data]
            case dict() if self._secrets:
                return {self.redact_data(key): self.redact_data(each) for key, each in data.items()}
        return data

    def redact_goal(self, goal: str) -> str:
        """In "log in as hunter with {PASSWORD}", hunter is the user, even if it is the password too."""
        unwritten = Secrets()
        unwritten._hold(each for each in self._secrets if is_unmistakable(each.value) or str(each) not in goal)
        return unwritten.redact(goal)


def _is_sister(secret: Secret, host: Host) -> bool:
    home = host_of(secret.start or "")
    return home is not None and home.family == host.family


def _secret(spec: str, value: str | None, start: str | None) -> Secret:
    name, at, written = spec.partition("@")
    if not PLACEHOLDER.fullmatch(f"{{{name}}}"):  # not quoted: it may be the value itself
        raise UsageError("a secret is given as NAME or NAME@HOST, where NAME is the environment variable that holds it")
    value = os.environ.get(name) if value is None else value
    if not value:
        raise UsageError(f"the secret {name} is not set: put its value in the environment variable {name}")
    if len(value) > _LONGEST_SECRET:
        raise UsageError(f"the secret {name} is longer than the limit of {_LONGEST_SECRET:,} characters")
    if at:
        return Secret(name, value, tuple(map(HostPattern.of, written.split(","))), None, _totp(name, value))
    home = host_of(start or "")
    return Secret(name, value, (HostPattern.only(home, any_port=True),) if home else (), start, _totp(name, value))


def _totp(name: str, value: str) -> TOTP | None:
    """An `otpauth://` address, or a bare seed under a name that says so, such as GITHUB_TOTP."""
    seed, is_address = value.replace(" ", ""), value.startswith("otpauth://")
    if not (is_address or (_SEED.fullmatch(seed) and _SEED_NAMES.intersection(words(name)))):
        return None
    import pyotp

    try:
        with warnings.catch_warnings(
            action="ignore"
        ):  # of a short seed, which the site chose and the user cannot change
            totp = pyotp.parse_uri(value) if is_address else pyotp.TOTP(seed)
        if isinstance(totp, pyotp.TOTP) and totp.now():
            return totp
    except (ValueError, ArithmeticError):
        pass
    raise UsageError(f"the secret {name} is not a valid TOTP seed")
