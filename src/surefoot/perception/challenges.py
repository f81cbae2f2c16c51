"""Detects challenges that only a person can pass: a CAPTCHA, or a request for a second factor."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import spaced

_LONGEST_WALL = 800
_MOST_CONTROLS_ON_A_WALL = 12
_LONGEST_PROMPT = 120
_MOST_CODE_BOXES = 8


@dataclass(frozen=True)
class Challenge:
    kind: Literal["a CAPTCHA", "a second factor"]
    element: Element
    is_wall: bool
    """This is True if the challenge is all that the page offers, and False if it is one part of a form."""


def challenge(snapshot: Snapshot) -> Challenge | None:
    """Returns the page's unanswered challenge, if it has one."""
    return _captcha(snapshot) or _second_factor(snapshot)


def _labels(element: Element) -> str:
    hints = (spaced(element.attributes.get(name, "")) for name in ("id", "name", "class", "placeholder", "title"))
    return " | ".join((element.name, *hints))


def is_captcha(element: Element) -> bool:
    """Returns True for a frame or control that is labelled as a CAPTCHA. A link or an article about them does not count."""
    if element.role != "frame" and not (element.is_field or element.role in ("button", "clickable")):
        return False
    said, labels = lexicon("safety"), _labels(element)
    if element.role == "frame":  # the badge of an invisible check asks for nothing
        asks = any(each.interactive and each.role != "link" for each in element.walk())
        return asks and (said["captcha"].occurs_in(labels) or said["prove_human"].occurs_in(labels))
    takes_an_answer = element.has("editable") or element.name in said["captcha"]
    return said["prove_human"].occurs_in(element.name) or (takes_an_answer and said["captcha"].occurs_in(labels))


def _is_answered(element: Element) -> bool:
    """Returns True if a box is ticked or a field is filled. A field that has the focus is still being typed in."""
    return any(
        each.has("checked") or (each.has("editable") and each.value and not each.has("focused"))
        for each in element.walk()
    )


def _captcha(snapshot: Snapshot) -> Challenge | None:
    shown = [each for each in snapshot.elements if not snapshot.behind_modal(each)]
    parts = [each for each in shown if is_captcha(each)]
    if any(map(_is_answered, parts)):
        return None
    around = [each for each in shown if not any(each.within(part) for part in parts)]
    is_wall = (
        not any(each.is_field for each in around)
        and sum(each.interactive for each in around) <= _MOST_CONTROLS_ON_A_WALL
        and sum(len(each.name) for each in around) <= _LONGEST_WALL
    )
    if is_wall and not parts:
        prompts = (each for each in shown if each.role == "text" and len(each.name) <= _LONGEST_PROMPT)
        parts = [each for each in prompts if lexicon("safety")["prove_human"].occurs_in(each.name)]
    return Challenge("a CAPTCHA", parts[0], is_wall) if parts else None


def _second_factor(snapshot: Snapshot) -> Challenge | None:
    """Returns a challenge if the only thing to type is a code, and the page says that it is a second factor."""
    said = lexicon("safety")
    fields = [each for each in snapshot.fields if each.has("editable") and not snapshot.behind_modal(each)]
    fields = [each for each in fields if each.role != "searchbox" and not each.closest("search", "banner")]
    are_boxes = 1 < len(fields) <= _MOST_CODE_BOXES and all(each.attributes.get("maxlength") == "1" for each in fields)
    if not (len(fields) == 1 or are_boxes):
        return None
    labels, text = _labels(fields[0]), (snapshot.modal or snapshot.root).text[:_LONGEST_WALL]
    if fields[0].attributes.get("autocomplete") == "one-time-code" or (
        (are_boxes or said["code_field"].occurs_in(labels)) and said["second_factor"].occurs_in(f"{labels} | {text}")
    ):
        return Challenge("a second factor", fields[0], is_wall=True)
    return None
