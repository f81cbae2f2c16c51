"""Sets up the Jinja templates of the live page and the report, with the filters that word steps and data for people."""

from __future__ import annotations

import re
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from jinja2 import ChainableUndefined, Environment, PackageLoader

from surefoot.core.changes import tally
from surefoot.core.figures import as_grid, as_text, dollars, on_one_line, seconds
from surefoot.core.outcome import Write, short_url
from surefoot.policy.secrets import PLACEHOLDER

_REF = re.compile(r'(?<![\w.])@e\d+\b(?![.@-]\w)(?P<named> (?="|[a-z]+(?: "|$|[,;.:])))?')
_ROW = re.compile(r'(in row "[^"|]{12,}) \| [^"]*"')
_LABELS = {"needs_human": "Needs a person", "asking": "Waiting for you", "driving": "You are in control"}


def static(name: str) -> str:
    return files("surefoot.viewer").joinpath("static", name).read_text("utf-8")


def filled(text: str, variables: Mapping[str, str]) -> str:
    """Returns the text with its variables filled in. A secret stays as its name."""
    return PLACEHOLDER.sub(lambda found: variables.get(found[1], found[0]), text)


def label(status: str) -> str:
    return _LABELS.get(status, status.capitalize())


def unref(text: str) -> str:
    """Removes element refs such as `@e12` and all but the first cell of a row, which only a model needs."""
    return _ROW.sub(r'\1"', _REF.sub(lambda found: "" if found["named"] else "a control", text))


def grid(data: Any) -> list[list[str]]:
    """Returns data as a table. The records that `rows` gives are shown by their cells."""
    are_records = isinstance(data, list) and all(isinstance(each, dict) and "cells" in each for each in data)
    return as_grid([each["cells"] for each in data] if are_records else data)


def sentence(text: str) -> str:
    text = unref(text)
    return text[:1].upper() + text[1:]


def headline(step: dict[str, Any]) -> str:
    if step.get("ended") is False:
        return f"Began to {step['action']}, with no outcome yet"
    return sentence(f"not done: {step['summary']}" if step["refusal"] else step["summary"])


templates = Environment(
    loader=PackageLoader("surefoot.viewer"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=ChainableUndefined,  # a run that was cut off has no result, and an older one fewer fields
)
_FILTERS = (label, grid, unref, sentence, headline, short_url, seconds, dollars, tally, on_one_line)
templates.filters |= {each.__name__: each for each in _FILTERS}
templates.filters |= {"text": as_text, "write": lambda entry: str(Write(**entry))}
