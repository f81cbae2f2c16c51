"""Finds a batch's passwords and card numbers, and keeps them off the queue and the screen. Only its own process holds them."""

from __future__ import annotations

import re
import secrets
from collections.abc import Collection
from dataclasses import asdict, replace
from functools import cache
from typing import Any
from urllib.parse import quote

from surefoot.batch.job import Ending, Job
from surefoot.batch.quoting import BRACES
from surefoot.core.lexicon import lexicon
from surefoot.core.text import map_strings, occurrences, spaced
from surefoot.policy.credentials import Credentials
from surefoot.policy.passwords import passwords_in
from surefoot.policy.secret_encodings import is_unmistakable
from surefoot.policy.secrets import MASK

_STAND_IN = re.compile(r"⟦password \w+⟧")


def is_a_password_cell(header: str, value: str) -> bool:
    """A header such as "Send password" or "Pass mark" only mentions one, so there the value must look like one too."""
    is_named, is_mentioned = _says_password(header)
    return is_named or (is_mentioned and is_unmistakable(value))


@cache
def _says_password(header: str) -> tuple[bool, bool]:
    listed, label = (lexicon("page")["password_field"], lexicon("safety")["password"]), spaced(header)
    return any(label in each for each in listed), any(each.is_part_of(label) for each in listed)


def password_slots(goal: str) -> set[str]:
    """Returns the names of the placeholders that stand where a goal gives a password."""
    names = BRACES.findall(goal)
    found = passwords_in(BRACES.sub(lambda slot: f"slot{names.index(slot[1])}", goal))
    return {name for at, name in enumerate(names) if f"slot{at}" in found}


def without_passwords(text: str, passwords: Collection[str], stand_in: str = "{PASSWORD}") -> str:
    for each in sorted(passwords, key=len, reverse=True):
        text = occurrences(each).sub(stand_in, text)
    return text


def masked(data: Any, passwords: Collection[str]) -> Any:
    """Returns plain data as it may be shown or stored.

    `Credentials` hides a common word only after a password's label. A cell has no label, so exact matches are hidden too.
    """
    credentials, spellings = Credentials(), _spellings(passwords)
    for each in passwords:
        credentials.add(each, "PASSWORD")
    return (
        map_strings(data, lambda it: without_passwords(credentials.masked(it), spellings, MASK)) if passwords else data
    )


def masked_ending(ending: Ending, passwords: Collection[str]) -> Ending:
    hidden = {name: masked(getattr(ending, name), passwords) for name in ("reason", "answer", "data", "changes")}
    return replace(ending, **hidden)


def _spellings(passwords: Collection[str]) -> list[str]:
    return sorted({*passwords, *(quote(each, safe="") for each in passwords)}, key=len, reverse=True)


def lacks_its_passwords(job: Job) -> bool:
    """Returns whether another process sent the job, and kept them."""
    return any(map(_STAND_IN.fullmatch, job.passwords))


class HeldPasswords:
    def __init__(self) -> None:
        self._held: dict[str, str] = {}

    def hidden_in(self, job: Job) -> dict[str, Any]:
        """Returns the job as it may be stored."""
        stand_ins = {each: f"⟦password {secrets.token_hex(8)}⟧" for each in _spellings(job.passwords)}
        self._held |= {stand_in: password for password, stand_in in stand_ins.items()}
        pattern = re.compile("|".join(map(re.escape, stand_ins)) or "(?!)")
        return dict(map_strings(asdict(job), lambda text: pattern.sub(lambda found: stand_ins[found[0]], text)))

    def job_from(self, stored: dict[str, Any]) -> Job:
        return Job(**map_strings(stored, lambda text: _STAND_IN.sub(lambda it: self._held.get(it[0], it[0]), text)))
