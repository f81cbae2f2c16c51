"""Matches the text that a step asks for against the options of a custom dropdown, and words the refusal if none fits."""

from __future__ import annotations

import re

from surefoot.actions.gestures.popups import label_of
from surefoot.core.errors import Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import clip
from surefoot.grounding.choices import holds_every_word, likeliest_options, matching_options
from surefoot.perception.context import described

_PATH = re.compile(r"\s+/\s+|\s*[>›»→]\s*")


def path_in(text: str) -> list[str]:
    """Returns the levels of "Europe / Norway". Any other text is one level."""
    return _PATH.split(text)


def not_offered(field: Element | str, wanted: str, labels: list[str], fitting: int = 0) -> Refused:
    name = field if isinstance(field, str) else described(field)
    listed = clip(", ".join(dict.fromkeys(label for label in labels if label.strip(" -"))), 400)
    if fitting > 1:
        return Refused("ambiguous", f'{name} has {fitting} options like "{wanted}"; it shows: {listed}')
    return Refused("absent", f'{name} has no option "{wanted}"' + (listed and f"; it shows: {listed}"))


def options_like(wanted: str, options: list[Element], exactly: bool = False) -> list[Element]:
    """Returns the options that match, by their whole label or by one line of it, since an option may have help text."""
    if exactly:
        return [each for each in options if label_of(each).casefold() == wanted.casefold()]
    options = [each for each in options if not offers_to_create(each, wanted)]
    found = [options[at] for at in matching_options(wanted, list(map(label_of, options)))]
    return found or [each for each in options if matching_options(wanted, lines_in(each))]


def options_containing(wanted: str, options: list[Element]) -> list[Element]:
    """Returns the options that match, or else those whose labels contain the wanted words among others."""
    usable = [each for each in options if each.interactive and not offers_to_create(each, wanted)]
    return options_like(wanted, options) or [usable[at] for at in likeliest_options(wanted, [*map(label_of, usable)])]


def offers_to_create(option: Element, wanted: str) -> bool:
    """Returns whether the option would create the value, as `Invite "Bob"` does. Quotes signal that in any language."""
    label, creates = label_of(option), lexicon("controls")["creates"]
    is_about_it = holds_every_word(label.replace('"', " "), wanted) and not creates.begins(wanted)
    is_quoted = re.search(rf"""["“„«「]\s?{re.escape(wanted)}\s?["”“»」]""", label) is not None
    return is_quoted or (is_about_it and (creates.begins(label) or lexicon("page")["empty"].begins(label)))


def lines_in(option: Element) -> list[str]:
    return [each.name for each in option.walk() if each.role == "text" and each is not option]
