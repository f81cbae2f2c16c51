"""Implements `surefoot batch`, which runs a goal, program or recipe once for each row of a sheet.

This file checks the flags and prints progress and the summary. The package `surefoot.batch` does the work.
"""

from __future__ import annotations

import contextlib
import itertools
import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter, validators

from surefoot.cli.flags import JsonFlag, RunFlags, Verbatim
from surefoot.cli.output import read_text, say, say_json, say_to_stderr
from surefoot.core.changes import tally
from surefoot.core.errors import StoreError, UsageError
from surefoot.core.figures import as_lines
from surefoot.core.result import EXIT_CODES, EXIT_INTERRUPTED, Status

if TYPE_CHECKING:
    from surefoot.batch.coordinator import Coordinator
    from surefoot.batch.job import Ending, Job
    from surefoot.batch.plan import Plan

_ROWS_SHOWN = 5
_CHANGES_SHOWN = 20
_WORST_FIRST: tuple[Status, ...] = ("error", "needs_human", "failed", "stuck")
_POSITIVE = Parameter(validator=validators.Number(gt=0))


@Parameter(name="*")
@dataclass(kw_only=True)
class BatchFlags:
    rows: Path | None = None
    """Read this CSV, TSV, xlsx, xls, ods, JSON or JSON Lines file. {NAME} in the goal stands for a column."""
    out: Path | None = None
    """Write the rows and their results to this .csv, .xlsx or .jsonl file. The default is beside the input."""
    sheet: str | None = None
    """Read this sheet of a workbook."""
    encoding: str | None = None
    """Use this encoding, such as cp1250, if the detected one is wrong."""
    dates: Literal["dmy", "mdy", "as-written"] | None = None
    """Choose how to read 01/02/2031."""
    decimal: Literal["point", "comma", "as-written"] | None = None
    """Choose how to read 1,234."""
    hidden_rows: bool = False
    """Also run the rows that a filter or a person has hidden."""
    empty: Literal["keep", "clear"] | None = None
    """Choose what an empty cell does to a field that holds a value. By default, the row stops."""
    sent_before: Literal["send", "skip"] | None = None
    """Choose what to do with rows that an earlier batch has sent. By default, you are asked."""
    concurrency: Annotated[int, _POSITIVE] = 4
    """Run at most this many rows at a time on one site, among all workers. The default is 4."""
    per_worker: Annotated[int | None, _POSITIVE] = None
    """Give one worker at most this many rows at a time."""
    rate: Annotated[float | None, _POSITIVE] = None
    """Run at most this many rows a minute on one site."""
    budget: Annotated[float | None, _POSITIVE] = None
    """Spend at most this many US dollars on models, for the whole batch."""
    max_failures: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 10
    """Stop when more rows than this go wrong one after another. The default is 10."""
    preview: bool = False
    """Find on the site what each row would change, and change nothing."""
    retry: bool = False
    """Run again the rows that went wrong, unless the site may have taken something from them."""
    again: bool = False
    """Start afresh, and repeat rows that are finished."""
    remote: bool = False
    """Leave every row to `surefoot worker`."""


def batch(
    goal: Verbatim,
    /,
    *,
    own_flags: BatchFlags | None = None,
    flags: RunFlags | None = None,
    json: JsonFlag = False,
) -> int:
    """Carry out a goal for each row of a sheet. The same command, run again, carries on.

    Parameters
    ----------
    goal
        Give a goal, a program (.py), a recipe (.yaml), or a file of goals.
    """
    from pydantic_core import to_jsonable_python

    from surefoot.batch.cell_formats import Spelling
    from surefoot.batch.plan import Source, make_plan, plan_for_program, plan_for_recipe
    from surefoot.batch.pruning import prune_batches
    from surefoot.cli.prompts import terminal_run_options
    from surefoot.programs.source import Program
    from surefoot.store.opening import open_store

    own_flags, flags = own_flags or BatchFlags(), flags or RunFlags()
    if flags.watch or flags.paused:
        raise UsageError("--watch shows one run: for a batch, give --screenshots and see `surefoot report`")
    if not own_flags.rows and (_is_file(goal, ".py", ".yaml", ".yml") or not os.path.isfile(goal)):  # noqa: PTH113 (Path raises on a long name)
        raise UsageError("give --rows FILE, or a file of goals in place of the goal")
    if flags.afresh:
        raise UsageError("--afresh is for one run: to start a batch anew, give --again")
    if own_flags.again and own_flags.sent_before == "skip":
        raise UsageError("--again sends every row, so it does not go with --sent-before skip")
    if own_flags.preview and flags.dry_run:
        raise UsageError("give either --dry-run, which only reads the rows, or --preview, which tries them on the site")
    path = own_flags.rows or Path(goal)
    out = own_flags.out or path.with_name(f"{path.stem}-{'preview' if own_flags.preview else 'results'}.csv")
    _check_out(out, path)
    # A row that has a question ends as needs_human, so that the other rows can continue.
    options = terminal_run_options(flags) | {"on_question": None} | ({"dry_run": True} if own_flags.preview else {})
    # Rows get their options as JSON, so functions, such as the prompt for --confirm, are passed separately.
    callbacks = {name: options.pop(name) for name in list(options) if callable(options[name])}
    spelling = Spelling(own_flags.dates, own_flags.decimal)
    source = Source(path, own_flags.encoding, own_flags.sheet, spelling, own_flags.hidden_rows, own_flags.empty)
    if _is_file(goal, ".py"):
        plan = plan_for_program(Program(read_text(goal), Path(goal).name), source, to_jsonable_python(options))
    elif _is_file(goal, ".yaml", ".yml"):
        plan = plan_for_recipe(Path(goal), source, to_jsonable_python(options))
    else:
        plan = make_plan(goal if own_flags.rows else None, source, to_jsonable_python(options))
    for notice in plan.notices:
        say_to_stderr(notice)
    if flags.dry_run:
        return _show_first_rows(plan, json)
    code = _run_rows(plan, own_flags, flags.browser_options(), callbacks, out, json)
    with contextlib.suppress(StoreError):  # the batch is over, and its exit code must not be lost for this
        prune_batches(store := open_store(), store.prune_cutoff())
        store.prune_by_age()
    return code


def _is_file(goal: str, *suffixes: str) -> bool:
    return goal.lower().endswith(suffixes) and "{" not in goal


def _check_out(out: Path, rows: Path) -> None:
    from surefoot.store.data_files import check_destination

    if out.suffix.lower() not in (".csv", ".xlsx", ".json", ".jsonl"):
        raise UsageError(f"cannot write {out}: its name must end in .csv, .xlsx, .json or .jsonl")
    if out.exists() and rows.exists() and out.samefile(rows):
        raise UsageError(f"--out {out} would replace the rows: give it another name")
    check_destination(out)


def _show_first_rows(plan: Plan, as_json: bool) -> int:
    from surefoot.batch.passwords import masked

    def shown(job: Job) -> dict[str, Any]:
        hidden = replace(job, options=masked(job.options, job.passwords))
        values = {name: hidden.options["variables"][name] for name in job.columns}
        return {"url": hidden.options["url"], "goal": masked(hidden.filled_goal, job.passwords), "values": values}

    first = [{"line": plan.lines[row], **shown(job)} for row, job in list(plan.jobs.items())[:_ROWS_SHOWN]]
    reason = f"Read {len(plan.jobs)} rows; none was run."
    if as_json:
        say_json({"status": "done", "reason": reason, "rows": len(plan.jobs), "first": first})
    else:
        column = "values" if next(iter(plan.jobs.values())).program else "goal"
        say("\n".join([*(f"line {each['line']}, at {each['url']}: {each[column]}" for each in first), reason]))
    return 0


def _run_rows(
    plan: Plan, own_flags: BatchFlags, browser: dict[str, Any], callbacks: dict[str, Any], out: Path, as_json: bool
) -> int:
    from surefoot.batch.coordinator import Limits
    from surefoot.batch.history import as_skipped, compare_with_history
    from surefoot.batch.launch import launched
    from surefoot.batch.shared_state import SharedState
    from surefoot.cli.batch_repeats import with_choice
    from surefoot.cli.progress_bar import progress_bar
    from surefoot.cli.prompts import stop_on_signal
    from surefoot.store.opening import open_store

    at_once = 1 if "confirm" in callbacks else own_flags.concurrency  # a person answers one question at a time
    limits = Limits(at_once, own_flags.per_worker, own_flags.rate, own_flags.budget, own_flags.max_failures)
    # The standing names the earlier batch that this one continues, if any. Its `in_doubt` rows were already sent by
    # another batch, and its `choice` is whether the user wants those sent again or skipped.
    standing = with_choice(
        plan, compare_with_history(plan, SharedState(open_store()), again=own_flags.again), own_flags.sent_before
    )
    skipped = {row: as_skipped(sent) for row, sent in standing.in_doubt.items() if standing.choice == "skip"}
    with (
        stop_on_signal() as interrupted,
        launched(plan, limits, browser, callbacks, standing, remote=own_flags.remote, say=say_to_stderr) as coordinator,
    ):
        coordinator.load_history(retry=own_flags.retry, skipped=skipped)
        if coordinator.has_run_before:
            finished = f"{coordinator.counts.total()} of {len(plan.jobs)} rows are finished and are not repeated"
            lead = "This batch has run before" if own_flags.preview else "Carrying on with this batch"
            say_to_stderr(f"{lead}: {finished}. --again starts afresh.")
        try:
            with progress_bar(bar="confirm" not in callbacks) as update:
                coordinator.run(interrupted, partial(_show_ending, plan, coordinator, update))
        finally:
            out, refusal = _write_results(plan, coordinator, out)
    code = _print_summary(plan, coordinator, out, refusal, as_json)
    return EXIT_INTERRUPTED if interrupted.is_set() else code


def _write_results(plan: Plan, coordinator: Coordinator, out: Path) -> tuple[Path, str]:
    """Returns the file written, and the reason if it is not `out`. What xlsx cannot hold goes to a new CSV file."""
    from surefoot.batch.report import write_report
    from surefoot.store.data_files import CellTooLong

    try:
        write_report(plan.sheet, coordinator.endings.values(), out)
    except CellTooLong as error:
        paths = (out.with_name(f"{out.stem}-{number}.csv") for number in itertools.count(1))
        write_report(plan.sheet, coordinator.endings.values(), csv := next(each for each in paths if not each.exists()))
        return csv, f" {out} was not written, because {error}."
    return out, ""


def _show_ending(plan: Plan, coordinator: Coordinator, update: Callable[..., None], row: str, ending: Ending) -> None:
    if ending.status not in ("done", "previewed"):
        say_to_stderr(f"line {plan.lines[row]}: {ending.status}: {ending.reason}")
    counts = (f"{count} {status}" for status, count in coordinator.counts.items())
    update(coordinator.counts.total(), len(plan.jobs), *counts, f"${coordinator.cost_usd:.2f}")


def _planned_lines(plan: Plan, coordinator: Coordinator) -> list[str]:
    """Returns a table of the first planned changes. The results file has them all."""
    rows = zip(plan.sheet.rows, coordinator.endings.values(), strict=True)
    grid = [
        [str(row.line), each["label"]]
        for row, ending in rows
        if ending.status == "previewed"
        for each in ending.changes
    ]
    more = [f"and {len(grid) - _CHANGES_SHOWN:,} more"] if len(grid) > _CHANGES_SHOWN else []
    return [*as_lines([["line", "would change"], *grid[:_CHANGES_SHOWN]]), *more] if grid else []


def _print_summary(plan: Plan, coordinator: Coordinator, out: Path, refusal: str, as_json: bool) -> int:
    endings = coordinator.endings.values()
    counts = Counter(each.status for each in endings)
    status = next((each for each in _WORST_FIRST if counts[each]), "stuck" if counts["not_run"] else "done")
    status = "error" if refusal else status
    reason = f"{', '.join(f'{count} {name}' for name, count in counts.most_common())}; wrote {out}.{refusal}"
    changes = [change["status"] for each in endings for change in each.changes]
    if kept := sum(each.is_kept for each in endings):
        reason += f" Not sent now: {kept:,} kept from an earlier run of this batch."
    if plan.sheet.hidden:
        reason += f" Hidden rows left out: {len(plan.sheet.hidden):,}."
    if plan.is_a_preview:
        reason += f" Nothing was changed; changes planned: {changes.count('planned'):,}."
    elif changes or not any(each.wrote for each in endings):  # a row of an earlier release lists none
        reason += f" Changes: {tally(changes) or 'none'}."
    if coordinator.stopped and counts["not_run"]:
        reason += f" Stopped because {coordinator.stopped.rstrip('.')}."
        reason += "" if plan.is_a_preview else " The same command carries on."
    if why := next((each.not_learned_because for each in endings if each.model_calls and each.not_learned_because), ""):
        reason += f" A row that needed a model left no recipe for the others: {why}"
    if as_json:
        planned = sum(each.planned for each in endings)  # the rows with a step from no recipe or program
        usage = {
            "model_calls": coordinator.model_calls,
            "cost_usd": round(coordinator.cost_usd, 6),
            "planned_rows": planned,
        }
        say_json(
            {
                "status": status,
                "reason": reason,
                "rows": len(endings),
                "counts": counts,
                "kept": kept,
                "hidden": len(plan.sheet.hidden),
                "changes": Counter(changes),
                "out": str(out),
                "usage": usage,
            }
        )
    else:
        say("\n".join([f"{status}: {reason}", *_planned_lines(plan, coordinator)]))
    return EXIT_CODES[status]
