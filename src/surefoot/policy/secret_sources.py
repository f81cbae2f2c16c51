"""Looks up a secret's value in the environment, a file, a command's output or the system's keyring.

A spec is `NAME` or `NAME@HOSTS`. A kept secret is one that the user has saved with `surefoot secret set`.
"""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from types import ModuleType

from surefoot.core.errors import UsageError
from surefoot.core.settings import settings
from surefoot.policy.hosts import HostPattern, host_of

_SERVICE = "surefoot"
_COMMAND_TIMEOUT = 120
"""This is long enough for a person to unlock a password manager."""
_COMMAND_CACHE_SECONDS = 300
"""A command's output is cached, so that the rows of a batch do not each run it."""
_MAX_FILE_LENGTH = 100_000


def look_up(spec: str, start: str | None = None) -> tuple[str, str]:
    """Returns the secret's spec and its value. For a kept secret, the spec gains the hosts that it was kept for."""
    name = spec.partition("@")[0]
    if value := os.environ.get(name):
        return spec, value
    if file := os.environ.get(f"{name}_FILE"):
        return spec, _from_a_file(name, Path(file).expanduser())
    if command := os.environ.get(f"{name}_COMMAND"):
        return spec, from_a_command(name, command)
    if found := _matching_kept_spec(spec, start):
        command = kept()[found]
        return spec if "@" in spec else found, from_a_command(name, command) if command else _from_the_keyring(found)
    raise UsageError(
        f"the secret {name} is not set: put its value in the environment variable {name}, set {name}_FILE or "
        f"{name}_COMMAND, or keep it with `surefoot secret set {spec if '@' in spec else f'{name}@HOST'}`"
    )


def has_a_source(spec: str) -> bool:
    name = spec.partition("@")[0]
    is_kept = any(each.partition("@")[0] == name for each in kept())
    return is_kept or any(os.environ.get(name + ending) for ending in ("", "_FILE", "_COMMAND"))


def kept() -> dict[str, str]:
    """Maps each kept spec to its command, or to "" if its value is in the keyring. A keyring cannot list its own entries."""
    try:
        return dict(json.loads(settings().kept("secrets") or "{}"))
    except (ValueError, TypeError):
        raise UsageError(f"the list of kept secrets in {settings().folder('settings')} is damaged") from None


def keep(spec: str, value: str = "", command: str = "") -> None:
    earlier = kept()
    if value:
        with _keyring() as keyring:
            keyring.set_password(_SERVICE, spec, value)
    elif spec in earlier:
        remove(spec)
    settings().keep("secrets", json.dumps(earlier | {spec: command}, indent=1))


def remove(spec: str) -> None:
    left = kept()
    if not left.pop(spec):
        with _keyring() as keyring:
            if keyring.get_password(_SERVICE, spec) is not None:
                keyring.delete_password(_SERVICE, spec)
    settings().keep("secrets", json.dumps(left, indent=1))


def from_a_command(name: str, command: str) -> str:
    return _output_of(name, command, time.monotonic() // _COMMAND_CACHE_SECONDS)


def _matching_kept_spec(spec: str, start: str | None) -> str | None:
    """Returns the kept spec that matches this one. A kept secret is given out only for the hosts that it was kept for."""
    name, _, wanted = spec.partition("@")
    hosts_by_spec = {each: each.partition("@")[2].split(",") for each in kept() if each.partition("@")[0] == name}
    if wanted:
        return next((each for each, hosts in hosts_by_spec.items() if set(wanted.split(",")) <= set(hosts)), None)
    home = host_of(start or "")
    fitting = [
        each for each, hosts in hosts_by_spec.items() if home and any(HostPattern.of(h).matches(home) for h in hosts)
    ]
    if len(found := fitting or list(hosts_by_spec)) > 1:
        raise UsageError(f"several secrets are kept as {name}: give --secret {' or --secret '.join(found)}")
    return next(iter(found), None)


def _from_a_file(name: str, path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return _without_its_line_end(file.read(_MAX_FILE_LENGTH), f"{name}_FILE names {path}, which is empty")
    except OSError as error:
        raise UsageError(f"{name}_FILE names {path}, which cannot be read: {error.strerror}") from None
    except UnicodeError:
        raise UsageError(f"{name}_FILE names {path}, which is not UTF-8 text") from None


@lru_cache(maxsize=64)
def _output_of(name: str, command: str, _period: float) -> str:
    """Runs the user's own command in their shell, with its standard error shown. `_period` only expires the cache."""
    subject = f"the command for the secret {name}"
    try:
        run = subprocess.run(
            command, shell=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, timeout=_COMMAND_TIMEOUT
        )
    except subprocess.TimeoutExpired:
        raise UsageError(f"{subject} did not end within {_COMMAND_TIMEOUT} s") from None
    if run.returncode:
        raise UsageError(f"{subject} failed, with the exit code {run.returncode}")
    try:
        return _without_its_line_end(run.stdout.decode("utf-8-sig"), f"{subject} printed nothing")
    except UnicodeError:
        raise UsageError(f"{subject} did not print UTF-8 text") from None


def _without_its_line_end(text: str, if_empty: str) -> str:
    if not (value := text.rstrip("\r\n")):
        raise UsageError(if_empty)
    return value


def _from_the_keyring(spec: str) -> str:
    with _keyring() as keyring:
        if not (value := keyring.get_password(_SERVICE, spec)):
            raise UsageError(f"the keyring no longer has {spec}: run `surefoot secret set {spec}`")
    return str(value)


@contextlib.contextmanager
def _keyring() -> Iterator[ModuleType]:
    import keyring
    from keyring.errors import KeyringError, NoKeyringError

    try:
        yield keyring
    except NoKeyringError:
        raise UsageError("this system has no keyring: use --command, or set NAME_FILE or NAME_COMMAND") from None
    except KeyringError as error:
        raise UsageError(f"the system's keyring cannot be used: {error}") from None
