"""Whether a value belongs in a field, and the move that puts it there."""

from __future__ import annotations

import re
from dataclasses import replace

from surefoot.core.dates import read_date, read_time
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import LIST_ROLES, Element
from surefoot.core.text import has_letters, mentions, spaced, words
from surefoot.grounding.choices import matching_options
from surefoot.grounding.terms import agreement, terms
from surefoot.planners.builtin.literals import NUMBER, QUOTED, as_digits, is_quoted, kind_of, unquoted
from surefoot.planners.builtin.moves import Move

_KIND_WORDS = {
    "email": ("email",),
    "tel": ("phone", "telephone", "mobile", "tel"),
    "date": ("date", "day", "birthday", "dob", "deadline", "due", "until", "datepicker"),
    "time": ("time",),
    "url": ("url", "website", "homepage"),
    "number": ("amount", "quantity", "qty", "price", "count", "total"),
}
_SEVERAL = re.compile(r",\s*(?:and\s+)?|\s+and\s+")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def kind_wanted(field: Element) -> str:
    """What sort of value a field takes, by its type or else its label."""
    attributes = field.attributes
    if attributes.get("type") in _KIND_WORDS:
        return attributes["type"]
    if field.has("editable") and _ISO_DAY.fullmatch(field.value or ""):
        return "date"
    said = words(
        " ".join(
            (
                field.name,
                attributes.get("placeholder", ""),
                spaced(attributes.get("name", "")),
                spaced(attributes.get("class", "")),
            )
        )
    )
    by_label = next((kind for kind, listed in _KIND_WORDS.items() if set(listed) & set(said)), None)
    numeric = field.role in ("spinbutton", "slider") or attributes.get("inputmode") in ("numeric", "decimal")
    return by_label or ("number" if numeric else "text")


def is_long_text(field: Element) -> bool:
    return field.has("editable") and field.tag != "input"


def offers(field: Element) -> list[str]:
    """A list's options, as far as they can be known without opening it."""
    return [each.label for each in field.options] or field.attributes.get("offers", "").splitlines()


def option_meant(value: str, field: Element) -> str | None:
    """The label of the one native option that the value names, in full or by all its telling words."""
    labels = offers(field)
    for wording in (value, re.sub(r"^(the|a|an) | option$", "", value), as_digits(value)):
        if len(found := matching_options(wording, labels)) == 1:
            return labels[found[0]]
    if (hour := read_time(value)) and kind_of(value) == "time":
        return next((each for each in labels if read_time(each) == hour), None)
    asked = [each for each in terms(value) if not each.filler]
    # An option that reads as a sentence is a label, and may be put in other words. A name is data, and may not.
    sentences = [
        each for each in labels if (len(words(each)) > 2 and not each.istitle()) or any(map(str.isdigit, each))
    ]
    fitting = [
        each
        for each in sentences
        if asked and all(any(agreement(term, shown) for shown in terms(each)) for term in asked)
    ]
    return fitting[0] if len(fitting) == 1 else None


def put(field: Element, written: str, confidence: float, *, picks: bool = False) -> Move | None:
    """The move that gives a field a value, less sure the worse the value fits. `picks` is for "choose" and "select"."""
    value = unquoted(written)
    if field.is_toggle:
        goals = lexicon("goals")
        if field.role == "radio" or not (value in goals["yes"] or value in goals["no"]):
            return None
        return Move("check", {"target": field, "on": value in goals["yes"]}, confidence)
    if field.is_file:
        return None
    if field.options or option_meant(value, field):
        return _choice(field, written, confidence)
    if not is_quoted(written):
        confidence *= _plainness(value)
    if field.role in LIST_ROLES or (
        picks and kind_of(value) != "date" and field.role != "slider" and kind_wanted(field) == "text"
    ):
        several = [value] if is_quoted(written) else list(map(unquoted, _SEVERAL.split(written)))
        typed = Move("fill", {"target": field, "text": value}) if field.has("editable") else None
        if kind_of(value) == "date" and typed:
            return Move("fill", typed.params, confidence)
        sure = confidence if field.role in LIST_ROLES else confidence * 0.85
        return Move("select", {"target": field, "option": several if several[1:] else value}, sure, otherwise=typed)
    text, fit = _as_the_field_wants(field, value, is_quoted(written))
    # A blank date field does not show whether it reads digits or words.
    is_a_guess = text != value and kind_of(value) == "date" and not field.value
    as_written = Move("fill", {"target": field, "text": value}) if is_a_guess else None
    return Move("fill", {"target": field, "text": text}, confidence * fit, otherwise=as_written)


def appended(move: Move) -> Move:
    """To add a tag to a field that lists some already is not to replace them."""
    field = move.target
    if (
        not isinstance(move.params.get("text"), str)
        or not field
        or not field.value
        or mentions(move.params["text"], field.value)
    ):
        return move
    if mentions(field.value, move.params["text"]):
        return replace(move, params=move.params | {"text": field.value})
    joint = "\n" if is_long_text(field) else " " if " " in field.value and "," not in field.value else ","
    return replace(move, params=move.params | {"text": field.value + joint + move.params["text"]})


def _choice(field: Element, written: str, confidence: float) -> Move:
    value = unquoted(written)
    if label := option_meant(value, field):
        return Move("select", {"target": field, "option": label}, min(1.0, confidence * 1.03))
    several = [option_meant(unquoted(each), field) for each in _SEVERAL.split(written)]
    if field.has("multiple") and all(several):
        return Move("select", {"target": field, "option": several}, confidence)
    # Asking for it all the same gets the refusal that lists what there is.
    return Move("select", {"target": field, "option": value}, confidence * 0.72 * _plainness(value))


def _plainness(value: str) -> float:
    """Below 1 for words that describe a value ("a random name", "the same as above") or that are badly cut."""
    said = terms(value)
    if not said or value in ("it", "that", "this", "them", "those"):
        return 0.9 if value and not said else 0.0
    if re.search(r'["“”`]', value) or value.endswith("?") or QUOTED.match(value):
        return 0.5
    if re.search(r" (?:from|in|into|to|on) the [a-z]", value):
        return 0.8 if value[0].isupper() else 0.5  # it may have run on into the name of its field
    describes = value[0].islower() and (
        said[0].filler or said[0].word in ("some", "any", "something", "whatever", "same", "anything")
    )
    return (
        0.55
        if (describes and len(said) > 1) or (said[-1].filler and value.split()[-1].islower() and len(said) > 1)
        else 1.0
    )


def _as_the_field_wants(field: Element, value: str, quoted: bool) -> tuple[str, float]:
    wanted, strict = kind_wanted(field), field.attributes.get("type") in _KIND_WORDS
    if wanted == "number":
        digits = as_digits(value)
        number = NUMBER.match(digits)
        if number and re.fullmatch(r"( [a-z]+)?", digits[number.end() :]):
            bare = number[0].strip("£$€¥%")
            return (bare.replace(",", "") if strict or field.role == "slider" else bare), 1.0
    if wanted == "date" and kind_of(value) == "date" and not quoted and not strict and field.has("editable"):
        day = read_date(value) if has_letters(value) and not field.value else None
        return day.isoformat() if day else value, 1.0
    if wanted in ("text", kind_of(value)) or quoted or "{" in value:
        return value, 1.0
    if (
        wanted in ("tel", "date", "time", "number")
        and any(map(str.isdigit, value))
        and not (strict and wanted == "number")
    ):
        return value, 0.95
    return value, 0.45 if strict and wanted != "email" else 0.75
