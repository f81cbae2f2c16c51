"""Matches a requested value to the options of a dropdown or list. Options are data, so Guinea is not Equatorial Guinea."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from surefoot.core.lexicon import lexicon
from surefoot.core.text import fold, mentions, stems, words

_PARTS = re.compile(r"\s[-–—·|/]\s|[(),<>\[\]]|:\s")


def matching_options(wanted: str, labels: Sequence[str]) -> list[int]:
    """Returns the indexes of the labels that match the wanted option, under the strictest test that any label passes."""
    is_a_name = bool(words(wanted)) and all(map(str.isalpha, words(wanted)))  # "Turing, Alan"; but 1-2 is not 2-1
    tests: tuple[Callable[[str], bool], ...] = (
        lambda label: label == wanted,
        lambda label: fold(label) == fold(wanted),
        lambda label: bool(words(wanted)) and words(label) == words(wanted),
        lambda label: bool(words(wanted)) and wanted.islower() and stems(label) == stems(wanted),
        lambda label: is_a_name and sorted(words(label)) == sorted(words(wanted)),
        lambda label: label.isdecimal() and re.fullmatch(rf"{label} ?(?:px|pt|%)", wanted) is not None,
        lambda label: any(part.strip() and fold(part) == fold(wanted) for part in _PARTS.split(label)),
    )
    for test in tests:
        if found := [index for index, label in enumerate(labels) if test(label)]:
            return found
    return []


def likeliest_options(wanted: str, labels: Sequence[str]) -> list[int]:
    """Returns the matching options, or else those with all the words: "Bay E14" for E14, but never "Not active" for Active."""
    numbers = [each for each in words(wanted) if each.isdecimal()]

    def fits(label: str) -> bool:
        added = " ".join(each for each in words(label) if each not in words(wanted))
        is_in_order = [each for each in words(label) if each in numbers] == numbers
        return holds_every_word(label, wanted) and is_in_order and not lexicon("controls")["negates"].is_part_of(added)

    return matching_options(wanted, labels) or [index for index, label in enumerate(labels) if fits(label)]


def holds_every_word(label: str, wanted: str) -> bool:
    """Returns whether the label contains every wanted word, whole and in any order: Bob is not in Bobby."""
    return bool(wanted.split()) and all(mentions(label, word.strip(",")) for word in wanted.split())
