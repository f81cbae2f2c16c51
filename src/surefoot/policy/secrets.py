"""Keeps the values of secrets away from models, logs and other sites.

Goals and programs refer to a secret as `{NAME}`. Its value is substituted only when it is typed into a frame of the
secret's own site, and is replaced by `{NAME}` again in any text that comes back.

A secret is also bound to the kind of field that it is first typed into, so that a password cannot end up in a comment.
A password or token in the start URL becomes a secret too, and its `parameter` says where it stood: `LOGIN` stands for
the `user:password@` part. A secret with a `totp` is the seed of one-time codes, and its current code is what is typed.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple
from urllib.parse import quote, unquote

from surefoot.core.errors import Refused, UsageError
from surefoot.policy.address_secrets import LOGIN, by_names, parts_of, private_parts, with_values
from surefoot.policy.hosts import Host, HostPattern, host_of
from surefoot.policy.one_time_codes import totp_of
from surefoot.policy.secret_encodings import is_unmistakable, secret_pattern
from surefoot.policy.secret_sources import look_up

if TYPE_CHECKING:
    from pyotp import TOTP

PLACEHOLDER = re.compile(r"\{([^\W\d][\w .-]*)\}")
SLOT_OR_TEXT = re.compile(rf"\{{(?P<text>{PLACEHOLDER.pattern})\}}|{PLACEHOLDER.pattern}")
"""In a goal, `{NAME}` is a slot for a value, and `{{NAME}}` is the text `{NAME}`."""
MASK = "••••••••"

_BRACED = re.compile(rf"(\{{?){PLACEHOLDER.pattern}(\}}?)")
_MAX_SECRET_LENGTH = 20_000
_URL_SAFE = "%+=:!$'()*,~"


class Place(NamedTuple):
    """Describes the kind of field into which a secret is typed."""

    kind: Literal["password field", "text box", "text area", "search box", "header", "address"]
    words: frozenset[str] = frozenset()
    """These are the words of a text box's label. Boxes that share one, like Email and Confirm email, are of one kind."""

    def is_like(self, other: Place) -> bool:
        return self.kind == other.kind and not (self.words and other.words and self.words.isdisjoint(other.words))


@dataclass(frozen=True)
class Secret:
    name: str
    value: str = field(repr=False)
    hosts: tuple[HostPattern, ...] = ()
    start: str | None = None
    """A secret that names no hosts belongs to the site of this start URL."""
    totp: TOTP | None = field(default=None, repr=False, compare=False)
    parameter: str | None = None
    """This names the parameter of the start URL that the value came from, if any."""
    spec: str = ""

    def __str__(self) -> str:
        return f"{{{self.name}}}"

    @property
    def key(self) -> tuple[str, str]:
        """Returns a key that stays equal when each command of a session supplies the same secret again."""
        return self.name, self.value

    def belongs_to(self, url: str) -> bool:
        """Returns whether the secret may go to this URL. A secret for an HTTPS start never goes over plain HTTP."""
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
        self._set_secrets(_load(spec, given[spec] if isinstance(given, Mapping) else None, start_url) for spec in given)
        self._places: dict[tuple[str, str], Place] = {}
        """This maps each secret to the kind of field that it was first typed into."""

    @classmethod
    def for_a_start(cls, given: Sequence[str] | Mapping[str, str], start: str) -> Secrets:
        """Returns the given secrets, together with the password and tokens found in the start URL."""
        found = {name: part.value for part, name in private_parts(start).items()}
        return cls(given, by_names(start)) | cls(found, by_names(start))

    def _set_secrets(self, secrets: Iterable[Secret]) -> None:
        self._secrets = list(secrets)
        values = [(each.value, each) for each in self._secrets]
        values += ((each.totp.secret, each) for each in self._secrets if each.totp)
        values += ((unquote(each.value), each) for each in self._secrets if each.parameter and "%" in each.value)
        self._values = sorted(values, key=lambda pair: -len(pair[0]))
        names = (re.escape(str(each)) for each in self._secrets)  # a name that holds a value is left alone
        self._pattern = re.compile("|".join([*(secret_pattern(value) for value, _ in self._values), *names]))
        """It has one group for each of `_values`, longest first. A match with no group is a `{NAME}`."""

    def __or__(self, later: Secrets) -> Secrets:
        """Merges two sets. A value that a later secret replaces is still redacted."""
        if not (self and later):
            return self or later
        both = Secrets()
        both._set_secrets([*(each for each in self._secrets if each not in later._secrets), *later._secrets])
        both._places = self._places
        both._places |= later._places
        return both

    def __bool__(self) -> bool:
        return bool(self._secrets)

    def __contains__(self, name: str) -> bool:
        return any(each.name == name for each in self._secrets)

    def __iter__(self) -> Iterator[Secret]:
        return iter(self._secrets)

    def named_in(self, text: str) -> bool:
        return any(name in self for name in PLACEHOLDER.findall(text))

    def escaped(self, text: str) -> str:
        """Escapes any `{NAME}` in the text, so that `reveal` returns the text unchanged."""
        return _BRACED.sub(lambda match: f"{{{match[0]}}}" if match[2] in self else match[0], text)

    def of_the_address(self) -> Secrets:
        return self._only(each for each in self._secrets if each.parameter)

    def in_address(self, url: str) -> str:
        """Puts back the values that were taken out of the start address, each only in its own parameter on its own site."""
        secrets = {(each.name, each.parameter): each for each in self._secrets if each.parameter}
        found = {part: secrets.get((part.slot or "", part.parameter)) for part in (parts_of(url) if secrets else ())}
        written = {
            part: quote(each.value, _URL_SAFE if part.parameter == LOGIN else f"{_URL_SAFE}/@")
            for part, each in found.items()
            if each and each.belongs_to(url)
        }
        return with_values(url, written)

    @property
    def passwords(self) -> list[str]:
        """Returns the names of the secrets that are bound to password fields."""
        return [each.name for each in self._secrets if self._places.get(each.key) == Place("password field")]

    def bind_as_passwords(self, names: Collection[str]) -> None:
        for each in (each for each in self._secrets if each.name in names and not each.totp):
            self._places.setdefault(each.key, Place("password field"))

    def _bind(self, secret: Secret, place: Place, is_binding: bool) -> None:
        """Raises if the secret was first used in another kind of field. A password field shows nothing, so it takes any."""
        place = Place(place.kind) if secret.totp else place
        is_only_in_the_address = secret.parameter not in (None, LOGIN)
        first = self._places.get(secret.key, Place("address") if is_only_in_the_address else None)
        if first and not first.is_like(place) and place.kind != "password field":
            other = "another kind of text box" if first.kind == place.kind else f"a {place.kind}"
            raise Refused(
                "blocked",
                f"{secret} is bound to the {first.kind} that it was first used in, and this is {other} "
                "(a value that belongs in both is given twice, under two names)",
            )
        if is_binding and not first:
            self._places[secret.key] = place

    def reveal(self, text: str, frame_url: str, place: Place, *, is_binding: bool = True) -> str:
        """Returns the text to type into the frame at `frame_url`, with each `{NAME}` replaced by its value or current code.

        `{{NAME}}` gives the text `{NAME}`. A secret's first use binds it to that kind of field, unless `is_binding` is
        false, as it is for a user name.
        """

        def value(match: re.Match[str]) -> str:
            extra_opening, name, extra_closing = match.groups()
            named = [each for each in reversed(self._secrets) if each.name == name]
            if not named:
                return match[0]
            if extra_opening and extra_closing:
                return f"{{{name}}}"
            secret = next((each for each in named if each.belongs_to(frame_url)), None)
            if not secret:
                raise named[0].refusal("this field belongs to", frame_url)
            self._bind(secret, place, is_binding)
            return extra_opening + (secret.totp.now() if secret.totp else secret.value) + extra_closing

        return _BRACED.sub(value, text)

    def refuse_leak(self, text: str, url: str) -> None:
        """Raises `Refused` if a request would carry a secret beyond its own site and that site's subdomains."""
        host = host_of(url)
        if not (host and self._secrets):
            return
        for match in self._pattern.finditer(text):
            value = self._values[match.lastindex - 1][0] if match.lastindex else ""
            # A page passes its own address on, as to a login on another site, with any token that is in it.
            owners = [each for each in self._secrets if each.value == value and each.parameter in (None, LOGIN)]
            owners = owners if is_unmistakable(value) else []  # a short value may be in any request by chance
            if owners and not any(each.belongs_to(url) or _is_same_domain(each, host) for each in owners):
                raise owners[0].refusal("the page tried to send it to", url)

    def redact(self, text: str) -> str:
        return self._pattern.sub(self._placeholder_for, text) if self._secrets else text

    def _placeholder_for(self, match: re.Match[str]) -> str:
        if not match.lastindex:
            return match[0]
        return f"{match.string[match.start() : match.start(match.lastindex)]}{self._values[match.lastindex - 1][1]}"

    def redact_data(self, data: Any) -> Any:
        """Redacts every string in JSON-like data, dict keys included."""
        match data:
            case str():
                return self.redact(data)
            case list() if self._secrets:
                return [self.redact_data(each) for each in data]
            case dict() if self._secrets:
                return {self.redact_data(key): self.redact_data(each) for key, each in data.items()}
        return data

    def redact_goal(self, goal: str) -> str:
        """Redacts a goal. In "log in as hunter with {PASSWORD}", hunter stays even if it is also the password."""
        unwritten = (each for each in self._secrets if is_unmistakable(each.value) or str(each) not in goal)
        return self._only(unwritten).redact(goal)

    @staticmethod
    def _only(secrets: Iterable[Secret]) -> Secrets:
        some = Secrets()
        some._set_secrets(secrets)
        return some


def _is_same_domain(secret: Secret, host: Host) -> bool:
    home = host_of(secret.start or "")
    return home is not None and home.family == host.family


def _load(spec: str, value: str | None, start: str | None) -> Secret:
    name = spec.partition("@")[0]
    if not PLACEHOLDER.fullmatch(f"{{{name}}}"):  # not quoted: it may be the value itself
        raise UsageError("a secret is given as NAME or NAME@HOST, where NAME is the environment variable that holds it")
    if value is None:
        spec, value = look_up(spec, start)
    if not value:
        raise UsageError(f"the secret {name} is not set: its value is empty")
    if len(value) > _MAX_SECRET_LENGTH:
        raise UsageError(f"the secret {name} is longer than the limit of {_MAX_SECRET_LENGTH:,} characters")
    parameter = next((each.parameter for each in parts_of(start or "") if each.slot == name), None)
    if "@" in spec:
        hosts = tuple(map(HostPattern.of, spec.partition("@")[2].split(",")))
        return Secret(name, value, hosts, None, totp_of(name, value), parameter, spec)
    home = host_of(start or "")
    hosts = (HostPattern.only(home, any_port=True),) if home else ()
    return Secret(name, value, hosts, start, totp_of(name, value), parameter, spec)
