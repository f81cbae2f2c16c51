"""Turns what a model has found out about a site into memories, so that the next chore there need not explore first."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from surefoot.actions.site_memory import control_name
from surefoot.core.outcome import short_url
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip
from surefoot.grounding.results import main_records
from surefoot.perception.columns import column_title
from surefoot.perception.context import identity
from surefoot.perception.records import cells, record_of
from surefoot.programs.execution import Execution
from surefoot.recipes.format import Recipe
from surefoot.store.memory import Memory, site_of

_MOST_OPTIONS = 6
_LONGEST_NAME = 40
_INPUT = re.compile(r"""inputs\[["'](\w+)["']\]""")


def as_an_example(recipe: Recipe) -> str:
    """Returns the recipe's program with its learned values written in, since another chore would lack its inputs."""
    values = {name: repr(each) for name, each in recipe.variables.items() if each is not None}
    return _INPUT.sub(lambda found: values.get(found[1], found[0]), recipe.program).strip()


def what_controls_open(executions: Sequence[Execution], last_page: Snapshot | None) -> Iterator[Memory]:
    """Yields the fields, controls and columns that each click revealed."""
    calls = [call for each in executions for call in each.calls if call.outcome]
    pages = pairwise([*(each.page for each in calls), last_page])
    for call, (before, after) in zip(calls, pages, strict=True):
        step = next((each for each in reversed(call.steps) if each.outcome.ok and each.target), None)
        if not (call.function == "click" and step and step.target and before and after):
            continue
        if (site := site_of(before.url)) == site_of(after.url) and (shown := _new_in(after, before)):
            control = f"{control_name(step.target.role, step.target.name)} on {short_url(before.url)}"
            arrival = f"{short_url(after.url)}, with " if after.url != before.url else ""
            yield Memory.new(site, "element", f"{control} opens", arrival + shown)


def _new_in(page: Snapshot, before: Snapshot) -> str:
    known = {identity(each) for each in before.controls}
    new = [each for each in page.controls if each.name and identity(each) not in known]
    records = main_records(page) if page.url != before.url else []
    parts = {
        "fields": [_field(each) for each in new if each.is_field and record_of(each) not in records],
        "controls": [clip(each.name, _LONGEST_NAME) for each in new if not (each.is_field or record_of(each))],
        "columns": [column_title(each) for row in records[:1] for each in cells(row)],
        "row buttons": [each.name for row in records[:1] for each in row.walk() if each.role == "button"],
    }
    named = {title: ", ".join(dict.fromkeys(filter(None, names))) for title, names in parts.items()}
    return "; ".join(f"{title}: {names}" for title, names in named.items() if names)


def _field(field: Element) -> str:
    options = "|".join(each.label for each in field.options[:_MOST_OPTIONS])
    return clip(field.name, _LONGEST_NAME) + (f" ({options or field.role})" if field.role != "textbox" else "")
