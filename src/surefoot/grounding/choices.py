"""Picking one of a list's options. They are data, so Guinea is not Equatorial Guinea."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from surefoot.core.text import fold, stems, words

_PARTS = re.compile(r"\s[-–—·|/]\s|[(),<>\[\]]|:\s")


def matching_options(wanted: str, labels: Sequence[str]) -> list[int]:
    """Which labels are the option wanted, by the strictest test that any passes."""
    tests: tuple[Callable[[str], bool], ...] = (
        lambda label: label == wanted,
        lambda label: fold(label) == fold(wanted),
        lambda label: bool(words(wanted)) and words(label) == words(wanted),
        lambda label: bool(words(wanted)) and wanted.islower() and stems(label) == stems(wanted),
        lambda label: any(part.strip() and fold(part) == fold(wanted) for part in _PARTS.split(label)),
    )
    for test in tests:
        if found := [index for index, label in enumerate(labels) if test(label)]:
            return found
    return []
