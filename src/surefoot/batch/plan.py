"""From a goal and a sheet to a job for each row. All that can be wrong with them is said here, before any is run."""

from __future__ import annotations

import difflib
import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from surefoot.agent.brief import Brief
from surefoot.agent.recipe_files import Chosen
from surefoot.batch.cell_formats import Spelling
from surefoot.batch.job import Job
from surefoot.batch.program_inputs import inputs_of
from surefoot.batch.quoting import filled, filled_address, filled_text, is_a_count, quoted
from surefoot.batch.report import input_columns
from surefoot.batch.sheet import Sheet, read_goals, read_sheet
from surefoot.core.errors import UsageError
from surefoot.core.options import RunOptions
from surefoot.core.text import QUOTED
from surefoot.policy.addresses import address_in, full_url
from surefoot.policy.secrets import PLACEHOLDER
from surefoot.programs.source import Program
from surefoot.recipes.calls import inputs_of_the_chore
from surefoot.recipes.files import read_recipe

_BRACES = re.compile(r"\{([^{}\n]+)\}")


@dataclass(frozen=True)
class Source:
    path: Path
    encoding: str | None = None
    sheet: str | None = None
    spelling: Spelling = field(default_factory=Spelling)


@dataclass(frozen=True)
class Plan:
    key: str
    """Stands for the goal and the site."""
    sheet: Sheet
    jobs: dict[str, Job]
    """In the order of the rows, each by a key that stands for its cells."""
    notices: list[str]
    learns: bool
    """Whether the first row's recipe is of use to the others."""
    has_several_logins: bool = False
    """Set where that is known without reading a goal."""

    @property
    def is_a_preview(self) -> bool:
        return any(each.options.get("dry_run") for each in self.jobs.values())

    @property
    def sites(self) -> set[str]:
        return {each.site for each in self.jobs.values()}


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def make_plan(goal: str | None, source: Source, options: dict[str, Any]) -> Plan:
    """With no `goal`, or one that is only a placeholder, each row brings its own."""
    given = _given(options)
    if goal is None and source.path.suffix.lower() == ".txt":
        sheet = read_goals(source.path, source.encoding)
    else:
        named = _BRACES.findall(" ".join([goal or "{goal}", options["url"] or ""]))
        sheet = read_sheet(source.path, set(named) - given, encoding=source.encoding, sheet=source.sheet)
    columns = _Columns(sheet, source.spelling, given)
    goals = _BRACES.fullmatch((goal or "{goal}").strip())
    goal_column = goals and columns.named(goals[1])
    if goals and not options["url"] and sheet.column("url"):
        options = options | {"url": "{url}"}
    worded = [row.cells[goal_column] if goal_column else goal or "" for row in sheet.rows]
    jobs = _jobs(source, sheet, lambda at: columns.job(worded[at], at, options))
    if not (goals or columns.values):
        example = f"{{{sheet.columns[0]}}}"
        raise UsageError(f"the goal names no column, so each row would do the same: name one, as in {example}")
    key = digest(None if goals else " ".join((goal or "").split()), options["url"], options["variables"])
    return Plan(key, sheet, jobs, columns.notices, learns=not goals)


def plan_for_recipe(path: Path, source: Source, options: dict[str, Any]) -> Plan:
    """But for those of its login, each variable needs a column or a --var: the value in the recipe is another row's."""
    recipe = read_recipe(path)
    given = _given(options)
    names = [each for each in recipe.variables if each not in given]
    sheet = read_sheet(source.path, names, encoding=source.encoding, sheet=source.sheet)
    in_the_chore = inputs_of_the_chore(recipe)
    names = [each for each in (*names, *recipe.fixed) if each not in given]
    if not (names := [each for each in names if sheet.column(each) or each in in_the_chore - recipe.fixed.keys()]):
        raise UsageError(f"{path} has no variable for a column to fill, so each row would do the same")
    columns, options = _Columns(sheet, source.spelling, given), options | {"url": options["url"] or recipe.url}
    bound = {name: columns.variable(columns.named(name)) for name in names}
    slots, checked = " ".join(f"{{{each}}}" for each in bound.values()), set()

    def job(at: int) -> Job:
        plain = columns.job(slots, at, options)
        values = plain.options["variables"] | {name: plain.options["variables"][each] for name, each in bound.items()}
        if (fixed := digest([values.get(each) for each in recipe.fixed])) not in checked:
            checked.add(fixed)
            Chosen.read(path, values)
        values = {name: each for name, each in recipe.variables.items() if each is not None} | recipe.fixed | values
        goal = quoted(recipe.goal, names) or f"replay {path.name}"
        own = {"options": plain.options | {"variables": values}, "recipe": recipe.plain(), "recipe_values": values}
        return replace(plain, goal=goal, columns=[*plain.columns, *names], recipe_name=path.stem, **own)

    key = digest(recipe.goal or path.name, options["url"], options["variables"])
    return Plan(key, sheet, _jobs(source, sheet, job), columns.notices, learns=True)


def plan_for_program(program: Program, source: Source, options: dict[str, Any]) -> Plan:
    """`inputs["NAME"]` is the row's cell. A program that uses `inputs` as a whole gets every column."""
    uses, given = inputs_of(program), _given(options)
    wanted = [each for each in (*uses.required, *_BRACES.findall(options["url"] or "")) if each not in given]
    sheet = read_sheet(source.path, wanted, encoding=source.encoding, sheet=source.sheet)
    columns = _Columns(sheet, source.spelling, given)
    names = [*uses.required, *filter(sheet.column, uses.optional), *(input_columns(sheet) if uses.all else ())]
    cells = {name: columns.variable(columns.named(name)) for name in names if name not in options["variables"]}
    if not options["url"]:
        stand_ins = {
            "variables": dict.fromkeys([*given, *cells], ""),
            "secrets": dict.fromkeys(options["secrets"], "\0"),
        }
        options = options | {"url": Brief.of(program, RunOptions.of(stand_ins | {"enable": options["enable"]})).start}

    def job(at: int) -> Job:
        plain = columns.job("run the program", at, options)
        values = plain.options["variables"] | {name: columns.values[each][at] for name, each in cells.items()}
        return replace(
            plain,
            goal=f"run {program.name}",
            options=plain.options | {"variables": values},
            columns=[*plain.columns, *cells],
            program={"code": program.code, "name": program.name},
        )

    jobs = _jobs(source, sheet, job)
    if not columns.values:
        example = f'inputs["{sheet.columns[0]}"]'
        raise UsageError(f"{program.name} uses no column, so each row would do the same: use one, as in {example}")
    key = digest(program.name, options["url"], options["variables"])
    return Plan(key, sheet, jobs, columns.notices, learns=False, has_several_logins=uses.for_the_login)


def _jobs(source: Source, sheet: Sheet, job: Callable[[int], Job]) -> dict[str, Job]:
    jobs, seen, own = {}, Counter[str](), input_columns(sheet)
    for at, row in enumerate(sheet.rows):
        cells = digest(sorted((name.lower(), row.cells[name]) for name in own if row.cells[name]))
        seen[cells] += 1
        try:
            jobs[digest(cells, seen[cells])] = job(at)
        except ValueError as error:
            raise UsageError(f"{source.path}, line {row.line}: {error}") from None
        except UsageError as error:
            raise UsageError(f"{source.path}{f', line {row.line}' if at else ''}: {error}") from None
    return jobs


def _given(options: dict[str, Any]) -> set[str]:
    return {*options["variables"], *(each.partition("@")[0] for each in options["secrets"])}


class _Columns:
    """The columns that placeholders name. Each is read once, and as a whole."""

    def __init__(self, sheet: Sheet, spelling: Spelling, given: set[str]) -> None:
        self._sheet = sheet
        self._spelling = spelling
        self._given = given
        self._texts: set[str] = set()
        self.values: dict[str, list[str]] = {}
        self.notices = [f"About the file of rows: {sheet.notice}"] if sheet.notice else []

    def named(self, name: str) -> str:
        if column := self._sheet.column(name):
            return column
        known = {each.lower(): each for each in (*self._sheet.columns, *self._given)}
        nearest = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.5)
        hint = f": did you mean {{{known[nearest[0]]}}}?" if nearest else "."
        others = f"The columns are {', '.join(self._sheet.columns)}; --var and --secret give other values"
        raise UsageError(f"there is no column for {{{name}}}{hint} {others}")

    def job(self, goal: str, at: int, options: dict[str, Any]) -> Job:
        goal = self._bind(goal.strip())
        url = options["url"] and self._bind(options["url"])
        expect = [self._bind(each, strictly=False) for each in options["expect"]]
        files = [self._bind(str(each), strictly=False) for each in options["files"]]
        names = PLACEHOLDER.findall(" ".join([goal, url or "", *expect, *files]))
        cells = {name: self.values[name][at] for name in names if name in self.values}
        if name := next((each for each in PLACEHOLDER.findall(" ".join(cells.values())) if each in self._given), None):
            raise ValueError(f"a cell holds {{{name}}}, which would be taken for the secret or variable of that name")
        values = options["variables"] | cells
        if not (start := url or address_in(filled_text(goal, options["variables"]))):
            raise UsageError("there is no page to start from: give --url, or name the site in the goal")
        start, goal = full_url(filled_address(start, values)), quoted(goal, self._texts)
        filled(goal, values)
        own = {
            "url": start,
            "variables": values,
            "expect": [filled_text(each, values) for each in expect],
            "files": [str(Path(each).absolute()) for path in files if (each := filled_text(path, values))],
        }
        return Job(goal, options | own, site=urlsplit(start).netloc.rpartition("@")[2] or "file", columns=list(cells))

    def _bind(self, text: str, strictly: bool = True) -> str:
        """The text with each placeholder for a column as a variable. Other braces in a quotation are text to type."""

        def bind(found: re.Match[str]) -> str:
            may_be_text = not strictly or (found[0] not in QUOTED.sub("", text) and not PLACEHOLDER.fullmatch(found[0]))
            if found[1] in self._given or (may_be_text and not self._sheet.column(found[1])):
                return found[0]
            return f"{{{self.variable(self.named(found[1]))}}}"

        return _BRACES.sub(bind, text)

    def variable(self, column: str) -> str:
        fits = PLACEHOLDER.fullmatch(f"{{{column}}}") and " " not in column and column not in self._given
        name = column if fits else f"column_{self._sheet.columns.index(column) + 1}"
        if name not in self.values:
            values = self.values[name] = self._spelling.clean(self._sheet, column)
            if not all(map(is_a_count, values)):
                self._texts.add(name)
            pairs = zip((row.cells[column] for row in self._sheet.rows), values, strict=True)
            if changed := next(((cell, value) for cell, value in pairs if cell.split() != value.split()), None):
                self.notices.append(
                    f"In the column {column}, '{changed[0]}' is read as {changed[1]}, and others alike."
                )
        return name
