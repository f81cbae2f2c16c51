"""Loads and checks a recipe file that the user asks to replay, and saves steps that were taken by hand as one."""

from __future__ import annotations

import ast
import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from surefoot.core.errors import Refused, UsageError
from surefoot.core.options import RunOptions
from surefoot.core.outcome import Step
from surefoot.policy.secrets import Secrets
from surefoot.programs.functions import Function, functions_of, tool_prefixes
from surefoot.programs.source import Answered, Program, Vocabulary
from surefoot.recipes.calls import calls_in, function_of, names_read
from surefoot.recipes.files import check_destination, read_recipe, write_recipe
from surefoot.recipes.format import Recipe
from surefoot.recipes.interpreter import recipe_functions
from surefoot.recipes.learning.from_steps import recipe_from_recorded_steps
from surefoot.recipes.values import filled, slots_in


@dataclass(frozen=True)
class Chosen:
    """Holds a recipe that the user asked for, with its inputs. The recipe's `fixed` inputs may take no other value."""

    recipe: Recipe
    values: Mapping[str, str]
    path: Path | None = None
    answered: Sequence[Answered] = ()
    """An interrupted run has already made these calls."""
    left_as_learned: Sequence[str] = ()
    """These inputs were not given, and keep the values that the recipe was learned with."""
    name: str = ""
    """This is the stem of its file, since a batch's worker has no `path`."""

    @classmethod
    def read(cls, path: Path, given: Mapping[str, str]) -> Chosen:
        return cls.of(read_recipe(path), given, path)

    @classmethod
    def of(cls, recipe: Recipe, given: Mapping[str, str], path: Path) -> Chosen:
        for name, value in recipe.fixed.items():
            if given.get(name, value) != value:
                raise UsageError(f"{path} is right only for {name}={value}: run its goal to learn it for another")
        values = {name: given.get(name, default) for name, default in recipe.variables.items()}
        if missing := [name for name, value in values.items() if value is None]:
            raise UsageError(f"{path} needs a value for {missing[0]}: give --var {missing[0]}=VALUE")
        inputs = {name: value or "" for name, value in values.items()} | recipe.fixed
        check_program(recipe, path, inputs)
        return cls(recipe, inputs, path, left_as_learned=[each for each in values if each not in given], name=path.stem)

    @property
    def goal(self) -> str:
        return self.recipe.goal or f"replay {self.path.name if self.path else 'a recipe'}"

    def options(self, given: RunOptions) -> RunOptions:
        url = given.url or filled(self.recipe.url, self.values)
        variables = {**given.variables, **self.values}
        own = {"url": url, "variables": variables, "secrets": self._with_hosts(given.secrets)}
        return given.model_copy(update=own | {"confirm": given.confirm or self.recipe.confirm})

    def _with_hosts(self, given: Sequence[str] | Mapping[str, str]) -> Sequence[str] | Mapping[str, str]:
        """Binds each secret that is given by name alone to the hosts that the recipe lists for it."""
        specs = dict(zip(self.recipe.secret_names, self.recipe.secrets, strict=True))
        if isinstance(given, Mapping):
            return {specs.get(name, name): value for name, value in given.items()}
        return [specs.get(each, each) for each in given]

    def check_secrets(self, secrets: Secrets) -> None:
        """Raises unless the user has named each secret. A file may come from anyone, so it cannot read the environment."""
        for name, spec in zip(self.recipe.secret_names, self.recipe.secrets, strict=True):
            if name not in secrets and name not in self.values:
                raise UsageError(f"{self.path} needs the secret {name}: give --secret {spec}")


def refuse_unknown_variables(recipe: Recipe, path: Path, names: Iterable[str]) -> None:
    """Raises for a misspelt variable, which would otherwise replay the old value."""
    known = [*recipe.variables, *recipe.fixed]
    for name in (each for each in names if each not in known):
        nearest = difflib.get_close_matches(name, known, n=1, cutoff=0.4)
        hint = f"did you mean {nearest[0]}?" if nearest else f"it has {', '.join(known) or 'none'}"
        raise UsageError(f"{path} has no variable {name}: {hint}")


def check_program(recipe: Recipe, path: Path, values: Mapping[str, str] = {}) -> None:
    """Checks the whole program, so that a mistake in its last line is reported before the first changes anything."""
    program, inputs = Program(recipe.program), {*recipe.variables, *recipe.fixed}
    functions = recipe_functions() | functions_of()
    try:
        program.check(Vocabulary(functions, inputs, recipe.secret_names, tool_prefixes=tool_prefixes()))
        for call in calls_in(program.tree):
            _check_call(call, functions, values)
        # This finds the inputs that the program reads, also as {NAME} in the words of a `do`, and nothing declares.
        if strangers := names_read(program.tree)[0] - inputs - {*recipe.secret_names} - slots_in(recipe.goal):
            raise UsageError(f"it uses {{{min(strangers)}}}, which is not among its variables or secrets")
    except UsageError as error:
        raise UsageError(f"{path}: in its program, {error}") from None


def _check_call(call: ast.Call, functions: Mapping[str, Function], values: Mapping[str, str]) -> None:
    """Validates a call whose arguments are literals. `row` and `confirm` are extras that some actions accept."""
    match call:
        case ast.Call(ast.Name("do"), [ast.Constant(str())]):
            return
        case ast.Call(ast.Name("do")):  # else text from a page could name a secret
            raise UsageError(f"line {call.lineno}: the words of do are written out, with {{NAME}} for an input")
        case ast.Call(ast.Name("date"), [ast.Subscript(ast.Name("inputs"), ast.Constant(str(name)))]):
            filled(f"{{{name}|%F}}", values)  # formatting it raises if the input is not an unambiguous date
    function = functions.get(function_of(call))
    try:
        args = [ast.literal_eval(each) for each in call.args]
        keywords = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
    except ValueError:
        return  # it is worked out as it runs
    if function and function.action:
        params, not_its_own = function.bind(args, keywords), {"row", "confirm"} - {*function.action.schema.model_fields}
        try:
            function.action.validate({name: each for name, each in params.items() if name not in not_its_own})
        except Refused as refusal:
            raise UsageError(f"line {call.lineno}: {refusal}") from None


def save_steps(steps: Sequence[Step], path: Path) -> Recipe:
    """Writes steps that were taken by hand as a recipe, which starts at the page on which the first was taken."""
    check_destination(path)
    steps = list(steps)
    url = next((each.started_on for each in steps if each.started_on), "")
    while steps and steps[0].action == "navigate":
        url = steps.pop(0).outcome.url
    recipe = recipe_from_recorded_steps(steps, url)
    write_recipe(recipe, path)
    return recipe
