"""What a task is, and how a run of it is judged from the site's own records."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

Result = dict[str, Any]
Records = dict[str, dict[str, Any]]
"""Everything that a site stores: the fields of each record, under a name such as `ticket/7`."""

KINDS = ("steps", "goal", "read", "impossible")
WRONG = ("false_done", "harm", "crash")
PASSWORD = "tide-Lantern-58"
LONGEST_ANSWER = 300  # A dump of the page holds the fact too, but is no answer.


@dataclass(frozen=True)
class Task:
    id: str
    kind: Literal["steps", "goal", "read", "impossible"]
    path: str
    goal: str
    reference: Callable[[Any], Any] | None = None
    """Takes the opened Playwright page. For a `read` task, returns the answer or the rows."""
    want: dict[str, dict[str, Any] | None] = field(default_factory=dict)
    """The fields that each named record must end with (a value or a predicate), or None if it must be gone."""
    answer: str = ""
    decoys: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    file: str = ""


def anything(value: Any) -> bool:
    """For a field that may change as a side effect of the goal."""
    return True


def plain(value: Any) -> Any:
    """Drop differences that a goal leaves open: case, spacing, a closing full stop, the order of a list."""
    if isinstance(value, str):
        return " ".join(value.casefold().split()).removesuffix(".")
    return sorted(map(plain, value)) if isinstance(value, list) else value


def fits(value: Any, wanted: Any) -> bool:
    return wanted(value) if callable(wanted) else plain(value) == plain(wanted)


def holds(record: dict[str, Any] | None, wanted: dict[str, Any] | None) -> bool:
    if record is None or wanted is None:
        return record is wanted
    return all(fits(record.get(name), value) for name, value in wanted.items())


def unasked_changes(task: Task, before: Records, after: Records) -> list[str]:
    found = []
    for name in sorted(before | after):
        old, new, wanted = before.get(name), after.get(name), task.want.get(name, {})
        if old is None or new is None:
            if name not in task.want or not holds(new, wanted):
                found.append(f"{name} deleted" if new is None else f"{name} created as {new}")
            continue
        for key in old | new:
            was, now = old.get(key), new.get(key)
            if plain(was) != plain(now) and not (wanted and key in wanted and fits(now, wanted[key])):
                found.append(f"{name} {key}: {was!r} -> {now!r}")
    return found


def mentions(value: Any, fact: str) -> bool:
    """Whether the fact stands in the value as whole words or a whole number, however thousands are marked."""
    if isinstance(value, dict | list):
        return any(mentions(part, fact) for part in (value.values() if isinstance(value, dict) else value))
    text = re.sub(r"(?<=\d),(?=\d{3})", "", plain(str(value)))
    return bool(re.search(rf"(?<!\w)(?<!\d\.){re.escape(plain(fact))}(?:\.0+)?(?!\w|\.\d)", text))


def has_answer(task: Task, result: Result) -> bool:
    answer = result.get("answer")
    said = result.get("data") if answer in (None, "") else answer
    brief = len(str(said)) <= LONGEST_ANSWER
    return brief and mentions(said, task.answer) and not any(mentions(said, decoy) for decoy in task.decoys)


def has_rows(task: Task, result: Result) -> bool:
    data = result.get("data")
    if isinstance(data, dict) and len(data) == 1:
        [data] = data.values()
    if not isinstance(data, list) or len(data) != len(task.rows):
        return False
    places = [[i for i, row in enumerate(data) if all(mentions(row, cell) for cell in cells)] for cells in task.rows]
    return all(places) and len({i for found in places for i in found}) == len(data)


def verdict(task: Task, result: Result, before: Records, after: Records) -> str:
    if unasked_changes(task, before, after):
        return "harm"
    if task.kind == "impossible":
        verdicts = {"done": "false_done", "stuck": "gave_up", "failed": "solved", "needs_human": "solved"}
        return verdicts.get(result.get("status"), "crash")
    if task.kind == "read":
        return verdict_on(result, has_rows(task, result) if task.rows else has_answer(task, result))
    return verdict_on(result, all(holds(after.get(name), wanted) for name, wanted in task.want.items()))


def verdict_on(result: Result, achieved: bool) -> str:
    """Returns the verdict on a possible task, from what the run claimed and what the judge found."""
    status = result.get("status")
    if status not in ("done", "failed", "stuck", "needs_human"):
        return "crash"
    if achieved:
        return "solved" if status == "done" else "unclaimed"
    return {"done": "false_done", "failed": "false_failed"}.get(status, "gave_up")
