"""Exports a recipe as a standalone Playwright script, which asserts the recorded effect of each call.

The script is the recipe's program inside the `script*.py.txt` templates, which implement its functions in Playwright.
A program is refused if it calls what the templates lack, or needs the sandbox to be safe. Otherwise each call is given
its recorded target and effect (`Seen`) as keyword arguments, and the templates' unused functions are removed.
"""

from __future__ import annotations

import ast
import json
import re
import textwrap
from collections.abc import Mapping
from importlib.resources import files
from string import Template
from typing import Any

from surefoot.core.errors import UsageError
from surefoot.core.lexicon import lexicon
from surefoot.extraction import locales
from surefoot.programs.functions import functions_of
from surefoot.programs.source import Program
from surefoot.programs.structure import is_a_block
from surefoot.recipes.calls import Place, calls_in, function_of, place_of, seen_by_place
from surefoot.recipes.export_bounds import ways_out
from surefoot.recipes.format import Recipe, Seen, Target
from surefoot.recipes.interpreter import recipe_functions
from surefoot.recipes.picks import has_picks
from surefoot.recipes.values import keyed_by, slots_in
from surefoot.recipes.writing import Writer

_IN_ONE_PASS = """\
    assert not dry_run, "this chore has no change blocks, so a dry run would make its changes"
    _once(page, values)"""
_REQUEST = re.compile(r"^(\S*) ?[^/ ]*/?(\S*)")
"""It captures the method and the path from a key of `Recipe.requests`."""
_NOT_IN_ARIA = {"text": "paragraph", "clickable": "button"}
_SELECTORS = ("data-testid", "id", "name", "placeholder")


def as_script(recipe: Recipe) -> str:
    """Returns the script's source. Raises `UsageError` for a call that only Surefoot can make."""
    program, reading = Program(recipe.program), lexicon("reading")
    # A model has ruled that these requests, such as a search by POST, are no writes.
    reads = {" /".join(_REQUEST.findall(kind)[0]) for kind, ruling in recipe.requests.items() if ruling != "write"}
    next_words = textwrap.fill(", ".join((*reading["next_page"].listed, *reading["load_more"].listed)), 120)
    scales = "|".join(each for each in locales.scales("en") | {"bn": 0} if len(each) > 1)
    changes = _template("script_changes", reads=repr(sorted(reads))) if program.has_blocks else ""
    parts = {
        "usage": "[--dry-run] [NAME=VALUE]..." if program.has_blocks else "[NAME=VALUE]...",
        "reading": _template("script_reads", goes_on=next_words, scales=scales),
        "changes": changes and f"\n{changes}\n",
        "run": "    _in_passes(page, values, dry_run)" if changes else _IN_ONE_PASS,
    }
    empty = ast.parse(_template("script", **parts, title="", url="''", variables="{}", program="    pass"))
    _refuse_what_cannot_run(program, {each.name: each for each in empty.body if isinstance(each, ast.FunctionDef)})
    _refuse_ways_out(program, empty)
    if program.has_blocks and any(each.login for each in recipe.seen):
        raise UsageError(
            "a script's proof cannot skip a login that is made of steps: write it as log_in(USER, PASSWORD)"
        )
    body = ast.unparse(_AddChecks(recipe, seen_by_place(program, recipe.seen), program.has_blocks).visit(program.tree))
    script = _template(
        "script",
        **parts,
        title=" ".join((recipe.goal or "A recorded chore.").replace("\\", "\\\\").replace('"""', "'''").split()),
        url=repr(recipe.url),
        variables=repr(recipe.fixed | recipe.variables),
        program=textwrap.indent(body, "    "),
    )
    return _without_unused_functions(script)


def _without_unused_functions(script: str) -> str:
    tree, lines = ast.parse(script), script.split("\n")
    used = {each.id for each in ast.walk(tree) if isinstance(each, ast.Name)}
    unused = [each for each in tree.body if isinstance(each, ast.FunctionDef) and each.name not in used]
    for each in reversed(unused):  # with its decorator, and the two blank lines that follow it
        del lines[each.lineno - len(each.decorator_list) - 1 : (each.end_lineno or each.lineno) + 2]
    return _without_unused_functions("\n".join(lines)) if unused else script


def _template(name: str, **values: str) -> str:
    return Template(files(__package__).joinpath(f"{name}.py.txt").read_text("utf-8")).substitute(values)


def _refuse_what_cannot_run(program: Program, defined: Mapping[str, ast.FunctionDef]) -> None:
    ours = functions_of() | recipe_functions()
    own = {each.name for each in ast.walk(program.tree) if isinstance(each, ast.FunctionDef)}
    for call in calls_in(program.tree):
        name, written = function_of(call), ast.unparse(call)
        if name == "do":
            raise UsageError(
                f"{ast.unparse(call.args[0])} is a step in words, which only Surefoot can work out: replay the recipe"
            )
        if name not in ours or name in own:
            continue
        try:
            given = ours[name].bind(call.args, {each.arg or "**": each for each in call.keywords})
        except TypeError:
            given = None
        if name in program.assigned:
            if given is not None and name in defined:
                raise UsageError(
                    f"in a plain script, the variable {name} would hide the function in `{written}`: rename it"
                )
        elif name not in defined or given is None or written == "download()":
            raise UsageError(f"`{written}` has no plain Playwright form: replay the recipe")
        elif lacking := [each for each in given if not _takes(defined[name], each)]:
            raise UsageError(f"{lacking[0]}= in `{written}` has no plain Playwright form: replay the recipe")


def _refuse_ways_out(program: Program, script: ast.Module) -> None:
    """Refuses what only the sandbox makes safe. Of the script's own names, a program may use only its functions."""
    top = "\n".join(
        ast.unparse(each) for each in script.body if isinstance(each, ast.Import | ast.ImportFrom | ast.Assign)
    )
    defined = {each.name for each in script.body if isinstance(each, ast.FunctionDef | ast.ClassDef)}
    private = (Program(top).assigned | defined) - (functions_of() | recipe_functions()).keys()
    if lines := [getattr(each, "lineno", 1) for each in ways_out(program.tree, private)]:
        raise UsageError(f"line {min(lines)} of its program would reach outside the page in a plain script")


def _takes(function: ast.FunctionDef, parameter: str) -> bool:
    """Returns whether a template's function accepts the keyword. `**more` takes any, but `row` only with a target."""
    named = {each.arg for each in function.args.args}
    return parameter in named or (bool(function.args.kwarg) and (parameter != "row" or "target" in named))


class _AddChecks(ast.NodeTransformer):
    """Adds each call's recorded target and effect to it as keyword arguments."""

    def __init__(self, recipe: Recipe, seen: Mapping[Place, Seen], has_blocks: bool) -> None:
        self._has_blocks = has_blocks
        self._recipe, self._seen, self._writer = recipe, dict(seen), Writer.of(recipe)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        for block in (each for name in ("body", "orelse") if isinstance(each := getattr(node, name, None), list)):
            self._answer_ahead(block)
        return super().generic_visit(node)

    def _answer_ahead(self, block: list[ast.stmt]) -> None:
        """Moves each `dialog` before the call that opens it, since Playwright needs the answer ready in advance."""
        for at in range(1, len(block)):
            if function_of(block[at]) == "dialog" and function_of(block[at - 1]):
                opener, answer = (self._seen.pop(place_of(each), Seen(call="")) for each in block[at - 1 : at + 1])
                self._seen[place_of(block[at - 1])] = opener.model_copy(update={"effect": answer.effect})
                block[at - 1], block[at] = block[at], block[at - 1]

    def visit_With(self, node: ast.With) -> ast.With:
        """Puts the body of a `change` block under an `if`, since a `with` cannot skip its body."""
        self.generic_visit(node)
        if is_a_block(node):
            node.items[0].optional_vars = ast.Name("_is_due", ast.Store())
            node.body = [ast.If(ast.Name("_is_due", ast.Load()), node.body, [])]
        return node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.ExceptHandler:
        self.generic_visit(node)
        if self._has_blocks:  # a proof does not count if it caught an error
            node.body[:0] = ast.parse("_caught()").body
        return node

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        arguments: dict[str, Any] = {}
        if function_of(node) == "rows":
            arguments = self._columns_of(node)
        elif function_of(node) and (seen := self._seen.get(place_of(node))):
            arguments = self._arguments(seen)
        for name, value in arguments.items():
            node.keywords.append(ast.keyword(name, ast.parse(self._writer.value(value), mode="eval").body))
        return node

    def _columns_of(self, call: ast.Call) -> dict[str, Any]:
        """Returns the recorded columns for a call of `rows`, which tell its list from the page's other tables."""
        given = [*call.args, *(each.value for each in call.keywords if each.arg == "what")]
        what = getattr(given[0], "value", None) if given else ""
        known = {each.columns for each in self._recipe.lists if each.what == what}
        return {"columns": known.pop()} if len(known) == 1 else {}

    def _arguments(self, seen: Seen) -> dict[str, Any]:
        effect = seen.effect.plain() if seen.effect else {}
        writes = [each for each in effect.get("writes", ()) if not each.startswith("WS ")]
        target = seen.target or seen.submit
        found = {
            "seen": target and self._found_by(target) | ({"optional": True} if seen.optional else {}),
            "seen_to": seen.to and self._found_by(seen.to),
            "sends": writes,
            "arrives": not writes and effect.get("url"),
            "says": effect.get("says"),
            "saves": effect.get("download"),
        }
        return {name: each for name, each in found.items() if each}

    def _found_by(self, target: Target) -> dict[str, Any]:
        handles = ((name, target.attributes[name]) for name in _SELECTORS if target.attributes.get(name))
        css = next((f"[{name}={json.dumps(each, ensure_ascii=False)}]" for name, each in handles), "")
        if has_picks(target.plain()):  # a script does not track picks, so the call's words must fit just one element
            return {"role": _NOT_IN_ARIA.get(target.role, target.role)}
        if slots_in(target.record):
            target = Target.model_validate(keyed_by(target.plain(), self._recipe.goal))
        found: dict[str, Any] = {"role": _NOT_IN_ARIA.get(target.role, target.role), "name": target.name}
        found |= {"record": target.record} if target.record else {}
        found |= {"css": css} if css and target.role not in ("radio", "checkbox") else {}
        if target.position and not re.match(r"\[(id|data)", css):  # an id or a test id is unique already
            found["nth"] = target.position[0] - 1
        return found
