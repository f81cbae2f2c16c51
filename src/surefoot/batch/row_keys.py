"""Makes the key that identifies a batch's row, from its site and the values that the chore takes from it.

Keys are stored as part of run ids, so that a resumed or repeated batch knows which rows were sent. They must not
change.
"""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from surefoot.batch.passwords import without_passwords

_DIGITS = 12
_as_json = json.JSONEncoder(sort_keys=True).encode


def digest(*parts: Any) -> str:
    return hashlib.sha256(_as_json(parts).encode()).hexdigest()[:_DIGITS]


def values_key(site: str, values: Iterable[str]) -> str:
    return digest(site, sorted(set(values) - {""}))


def row_keys(rows: Iterable[tuple[str, Mapping[str, str], Collection[str]]]) -> Iterator[str]:
    """Yields a key for each row, given its site, named values and passwords.

    A key joins digests of the values, of their column names and of their pairing, and a count of identical rows. The
    first two stand apart so that a row which was sent is still recognised after its columns have been renamed.
    Passwords are masked. Only twelve bits of their digest are used, which tell rows apart but cannot confirm a guess.
    """
    seen = Counter[str]()
    for site, named, passwords in rows:
        masked = {name: without_passwords(value, passwords) for name, value in named.items() if value}
        if passwords:
            masked[""] = digest(sorted(named.values()), sorted(passwords))[:3]
        seen[key := values_key(site, masked.values()) + digest(sorted(named))[:4] + digest(masked)[:6]] += 1
        yield f"{key}{seen[key]}"


def values_part(key: str) -> str:
    return key[:_DIGITS]


def names_part(key: str) -> str:
    return key[_DIGITS : _DIGITS + 4]


def first_release_keys(rows: Iterable[Mapping[str, str]]) -> Iterator[str]:
    """Returns the keys under which the first release stored these rows. It took every cell, and not the site."""
    seen = Counter[str]()
    for row in rows:
        seen[cells := digest(sorted((name.lower(), cell) for name, cell in row.items() if cell))] += 1
        yield digest(cells, seen[cells])


def is_of_the_first_release(key: str) -> bool:
    return len(key) == _DIGITS
