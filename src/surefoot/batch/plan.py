"""Turns a sheet and a goal, recipe or program into a `Plan`, which has a job for each row.

Every row is checked here, so that a bad sheet is refused before any row is run. `Columns` matches names such as
`{Invoice}` to the sheet's columns, and makes a row's job with its cells as variables. A name that the user has given by
--var or --secret needs no column. A plan's `key`, and each row's, let a later command recognise what was already sent.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from surefoot.agent.brief import NO_START_FOR_A_PROGRAM, first_address
from surefoot.agent.recipe_files import Chosen
from surefoot.batch.cell_formats import Spelling
from surefoot.batch.columns import Columns
from surefoot.batch.job import Attempt, Job, OnEmpty
from surefoot.batch.passwords import password_slots, without_passwords
from surefoot.batch.program_inputs import checks_the_site_first, inputs_of, password_inputs
from surefoot.batch.quoting import BRACES, quoted
from surefoot.batch.report import earlier_batches, input_columns
from surefoot.batch.row_keys import digest, first_release_keys, row_keys
from surefoot.batch.sheet import Sheet, column_key, read_goals, read_sheet
from surefoot.core.allocation import collector_paused
from surefoot.core.errors import UsageError
from surefoot.policy.address_secrets import private_parts
from surefoot.programs.source import Program
from surefoot.recipes.calls import inputs_of_the_chore
from surefoot.recipes.files import read_recipe


@dataclass(frozen=True)
class Source:
    path: Path
    encoding: str | None = None
    sheet: str | None = None
    spelling: Spelling = field(default_factory=Spelling)
    hidden_rows: bool = False
    on_empty: OnEmpty | None = None

    def read(self, wanted: Collection[str]) -> Sheet:
        return read_sheet(self.path, wanted, encoding=self.encoding, sheet=self.sheet, hidden=self.hidden_rows)


@dataclass(frozen=True)
class Plan:
    key: str
    """It identifies the goal and the site."""
    path: Path
    sheet: Sheet
    jobs: dict[str, Job]
    """They are in the order of the rows. Each key is derived from the values that the row would send."""
    notices: list[str]
    learns: bool
    """It is true if the recipe that the first row gives can be replayed for the others."""
    has_several_logins: bool = False
    """It is set only where that is known without reading a goal."""
    checks_the_site_first: bool = False
    """It is true if the program finds out for itself that a row is no longer needed."""

    @property
    def key_with_file(self) -> str:
        return f"{self.key} {digest(str(self.path.resolve()))}"

    @cached_property
    def lines(self) -> dict[str, int]:
        return {key: row.line for key, row in zip(self.jobs, self.sheet.rows, strict=True)}

    @cached_property
    def earlier_keys(self) -> dict[str, str]:
        """Maps the key that each row had in the first release to its key now."""
        own = input_columns(self.sheet)
        cells = ({name: row.cells[name] for name in own} for row in self.sheet.rows)
        return dict(zip(first_release_keys(cells), self.jobs, strict=True))

    @cached_property
    def versions(self) -> tuple[str, str]:
        """Returns digests that change when the rows are edited: today's, and the first release's."""
        return digest(sorted(self.jobs)), digest(sorted(self.earlier_keys))

    @property
    def results_of(self) -> set[str]:
        return earlier_batches(self.sheet)

    def row_of(self, attempt: Attempt) -> str:
        return self.earlier_keys.get(attempt.row, attempt.row)

    @property
    def is_a_preview(self) -> bool:
        return any(each.options.get("dry_run") for each in self.jobs.values())

    @property
    def sites(self) -> set[str]:
        return {each.site for each in self.jobs.values()}


def make_plan(goal: str | None, source: Source, options: dict[str, Any]) -> Plan:
    """Plans a goal for each row. With no `goal`, or one that is only a placeholder, each row brings its own."""
    given = _given(options)
    if goal is None and source.path.suffix.lower() == ".txt":
        sheet = read_goals(source.path, source.encoding)
    else:
        named = BRACES.findall(" ".join([goal or "{goal}", options["url"] or ""]))
        sheet = source.read(set(named) - given)
    columns = Columns(sheet, source.spelling, given)
    own_goals = BRACES.fullmatch((goal or "{goal}").strip())
    goal_column = columns.named(own_goals[1]) if own_goals else None
    if goal_column:
        columns.check_encoding(goal_column)
    if own_goals and not options["url"] and sheet.column("url"):
        options = options | {"url": "{url}"}
    worded = [row.cells[goal_column] if goal_column else goal or "" for row in sheet.rows]
    jobs = _jobs(source, columns, options, lambda at: columns.job(worded[at], at, options), own_goals=bool(own_goals))
    if not (own_goals or columns.values):
        example = f"{{{sheet.columns[0]}}}"
        raise UsageError(f"the goal names no column, so each row would do the same: name one, as in {example}")
    key = digest(None if own_goals else " ".join((goal or "").split()), options["url"], options["variables"])
    return Plan(key, source.path, sheet, jobs, columns.notices, learns=not own_goals)


def plan_for_recipe(path: Path, source: Source, options: dict[str, Any]) -> Plan:
    """Plans a replay for each row.

    Each variable outside the login needs a column or a --var, as the recipe's value is another row's.
    """
    recipe = read_recipe(path)
    given = _given(options)
    variables = [each for each in recipe.variables if each not in given]
    sheet = source.read(variables)
    # A recipe is right for only one value of a `fixed` variable, so that needs no column, but is checked if it has one.
    required = inputs_of_the_chore(recipe) - recipe.fixed.keys()
    not_given = [each for each in (*variables, *recipe.fixed) if each not in given]
    if not (names := [each for each in not_given if sheet.column(each) or each in required]):
        raise UsageError(f"{path} has no variable for a column to fill, so each row would do the same")
    program, options = Program(recipe.program), options | {"url": options["url"] or recipe.url}
    columns = Columns(sheet, source.spelling, given, password_inputs(program) | password_slots(recipe.goal))
    bound = {name: columns.variable(columns.named(name)) for name in names}
    slots = " ".join(f"{{{each}}}" for each in bound.values())  # a stand-in goal that names every column
    checked = set()
    goal, stored = quoted(recipe.goal, names) or f"replay {path.name}", recipe.plain()

    def job(at: int) -> Job:
        base = columns.job(slots, at, options)
        values = base.options["variables"] | {name: base.options["variables"][each] for name, each in bound.items()}
        if (fixed := digest([values.get(each) for each in recipe.fixed])) not in checked:
            checked.add(fixed)
            Chosen.read(path, values)  # raises if the recipe is not right for these values
        values = {name: each for name, each in recipe.variables.items() if each is not None} | recipe.fixed | values
        own = {"options": base.options | {"variables": values}, "recipe": stored, "recipe_values": values}
        return replace(base, goal=goal, columns=[*base.columns, *names], recipe_name=path.stem, **own)

    key = digest(recipe.goal or path.name, options["url"], options["variables"])
    jobs, checks = _jobs(source, columns, options, job), checks_the_site_first(program)
    return Plan(key, source.path, sheet, jobs, columns.notices, learns=True, checks_the_site_first=checks)


def plan_for_program(program: Program, source: Source, options: dict[str, Any]) -> Plan:
    """Plans a run for each row, where `inputs["NAME"]` is the row's cell. Using `inputs` as a whole takes every column."""
    uses, given = inputs_of(program), _given(options)
    wanted = [each for each in (*uses.required, *BRACES.findall(options["url"] or "")) if each not in given]
    sheet = source.read(wanted)
    columns = Columns(sheet, source.spelling, given, password_inputs(program))
    names = [*uses.required, *filter(sheet.column, uses.optional), *(input_columns(sheet) if uses.all else ())]
    cells = {name: columns.variable(columns.named(name)) for name in names if name not in options["variables"]}
    if not options["url"]:
        options = options | {"url": first_address(program)}
    if not options["url"]:
        raise UsageError(NO_START_FOR_A_PROGRAM)

    def job(at: int) -> Job:
        base = columns.job("run the program", at, options)
        values = base.options["variables"] | {name: columns.values[each][at] for name, each in cells.items()}
        return replace(
            base,
            goal=f"run {program.name}",
            options=base.options | {"variables": values},
            columns=[*base.columns, *cells],
            program={"code": program.code, "name": program.name},
        )

    jobs = _jobs(source, columns, options, job)
    if not columns.values:
        example = f'inputs["{sheet.columns[0]}"]'
        raise UsageError(f"{program.name} uses no column, so each row would do the same: use one, as in {example}")
    key = digest(program.name, options["url"], options["variables"])
    known = {"has_several_logins": uses.for_the_login, "checks_the_site_first": checks_the_site_first(program)}
    return Plan(key, source.path, sheet, jobs, columns.notices, learns=False, **known)


@collector_paused()
def _jobs(
    source: Source, columns: Columns, options: dict[str, Any], job: Callable[[int], Job], *, own_goals: bool = False
) -> dict[str, Job]:
    """Returns the jobs by row key. Where each row brings its own goal, the goal is part of its key."""
    jobs = []
    for at, row in enumerate(columns.sheet.rows):
        try:
            jobs.append(job(at))
        except ValueError as error:
            raise UsageError(f"{source.path}, line {row.line}: {error}") from None
        except UsageError as error:
            raise UsageError(f"{source.path}{f', line {row.line}' if at else ''}: {error}") from None
    identities, private_parts_of = [], cache(private_parts)
    for at, each in enumerate(jobs):
        cells, passwords = columns.cells(at), columns.passwords(at, each.goal)
        empty = [column for column, value in cells.items() if not value]
        tokens = [part.value for part in private_parts_of(each.options["url"] or "")]
        jobs[at] = replace(each, passwords=[*passwords, *tokens], empty_cells=empty, on_empty=source.on_empty)
        named = options["variables"] | {column_key(column): value for column, value in cells.items()}
        named |= {"the goal": without_passwords(each.goal, passwords)} if own_goals else {}
        # A password that is written in the shared goal tells no rows apart, so it is not passed on for the key.
        identities.append((each.site, named, [it for it in passwords if own_goals or it not in each.goal]))
    return dict(zip(row_keys(identities), jobs, strict=True))


def _given(options: dict[str, Any]) -> set[str]:
    return {*options["variables"], *(each.partition("@")[0] for each in options["secrets"])}
