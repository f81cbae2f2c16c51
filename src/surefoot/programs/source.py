"""Defines `Program`, which holds a program's source and finds the errors that can be seen before it runs."""

from __future__ import annotations

import ast
import builtins
import difflib
import re
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from surefoot.actions.registry import registry
from surefoot.core import limits
from surefoot.core.errors import UsageError
from surefoot.programs import fstrings
from surefoot.programs.functions import Function
from surefoot.programs.sandbox import MODULES, Variables
from surefoot.programs.structure import block_errors, is_a_block
from surefoot.programs.subset import unsupported

_MOST_CHARACTERS = 100_000
Answered = tuple[str, Any, str]
"""It records a completed call as its function, its result and its error."""

_GIVEN = frozenset({*dir(builtins), "inputs"})
_FENCED = re.compile(r"(\s*)(`{3,}|~{3,})[\w \t]*(\r?\n.*\n)[ \t]*\2", re.S)


@dataclass(frozen=True)
class Vocabulary:
    """Lists the names that a program may use."""

    functions: Mapping[str, Function]
    inputs: Collection[str] = ()
    secrets: Collection[str] = ()
    variables: Collection[str] = ()
    tool_prefixes: tuple[str, ...] = ("page_",)
    """Names with these prefixes are accepted, since tools are unknown until their page or server is reached."""


@dataclass(frozen=True)
class Program:
    code: str
    name: str = "the program"
    variables: Variables | None = field(default=None, compare=False, repr=False)
    """Earlier programs left these variables, and this one adds its own."""
    answered: Sequence[Answered] = field(default=(), compare=False, repr=False)
    """When a program resumes, its first calls return these results and are not made again."""
    retraces: bool = field(default=False, compare=False, repr=False)
    """If it is true, the program resumes from its start page, so the `answered` calls outside blocks are made again."""

    def __post_init__(self) -> None:
        """Takes off a markdown fence, and indentation that all lines share. Every line keeps its number."""
        code = self.code
        if len(code) <= _MOST_CHARACTERS and (fenced := _FENCED.fullmatch(code.rstrip())):
            code = "\n" * fenced[1].count("\n") + fenced[3]
        object.__setattr__(self, "code", textwrap.dedent(code) if code.lstrip("\r\n")[:1].isspace() else code)

    def line(self, number: int) -> str:
        return "".join(self.code.split("\n")[number - 1 : number]).strip() if number else ""

    def check(self, known: Vocabulary) -> None:
        """Raises `UsageError`, with the line, for bad syntax and for a wrong name or argument."""
        limits.refuse_past(_MOST_CHARACTERS, len(self.code), self.name, "characters")
        if not self.code.strip():
            raise UsageError(f"{self.name} is empty")
        faults = sorted({(node.lineno, fault) for node, fault in self._faults(known)})
        if faults:
            raise UsageError("; ".join(f"line {line}: {fault}" for line, fault in faults[:3]))

    @cached_property
    def tree(self) -> ast.Module:
        try:
            return fstrings.parse(self.code)
        except SyntaxError as error:
            raise UsageError(f"line {error.lineno or 1}: {error.msg}") from None
        except (ValueError, RecursionError, MemoryError):
            raise UsageError(f"{self.name} is not Python that can be read") from None

    @cached_property
    def assigned(self) -> set[str]:
        """Returns every name that the program binds, in any scope."""
        return {name for node in ast.walk(self.tree) if (name := _bound_by(node))}

    @cached_property
    def has_blocks(self) -> bool:
        return any(map(is_a_block, ast.walk(self.tree)))

    def imports(self, earlier: Mapping[str, str]) -> dict[str, str]:
        """Returns the dotted name behind each name that only imports have bound, here or in earlier programs."""
        found, rebound = dict(earlier), set()
        for node in ast.walk(self.tree):
            match node:
                case ast.Import(names):
                    found |= {each.asname or each.name: each.name for each in names}
                case ast.ImportFrom(module, names):
                    found |= {each.asname or each.name: f"{module}.{each.name}" for each in names}
                case _ if not isinstance(node, ast.alias):
                    rebound.add(_bound_by(node))
        return {name: each for name, each in found.items() if name not in rebound}

    def _faults(self, known: Vocabulary) -> Iterator[tuple[ast.expr | ast.stmt, str]]:
        own = {*self.assigned, *known.variables}
        change = known.functions.get("change")
        yield from block_errors(self.tree, is_ours="change" not in own and not (change and change.action))
        yield from unsupported(self.tree, own, self.imports({}))
        for node in ast.walk(self.tree):
            match node:
                case ast.Attribute(ast.Name("date")) if "date" not in own:
                    yield node, "date is the function that reads a text: for the class, add from datetime import date"
                case ast.Name(name) if not (name in own or name in known.functions or name in _GIVEN):
                    if not name.startswith(known.tool_prefixes):
                        yield node, _unknown(name, [*known.functions, *own])
                case ast.Subscript(ast.Name("inputs"), ast.Constant(str(name)), ast.Load()) if "inputs" not in own:
                    if name not in known.inputs:
                        yield node, f"the input {name} has no value: give --var {name}=VALUE"
                case ast.Call(ast.Name("secret"), [ast.Constant(str(name))]) if name not in known.secrets:
                    yield node, f"there is no secret {name}: give --secret {name}"
                case ast.Call(ast.Name(name), args, keywords) if name in known.functions and name not in own:
                    if not any(isinstance(each, ast.Starred) for each in args) and all(each.arg for each in keywords):
                        try:
                            known.functions[name].bind(args, {str(each.arg): each for each in keywords})
                        except TypeError as error:
                            yield node, str(error)


def _bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name):
            return name
        case ast.alias(module, alias):
            return alias or module.partition(".")[0]
        case ast.FunctionDef() | ast.ClassDef() | ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
            return node.name
        case ast.MatchMapping():
            return node.rest
    return None


def _unknown(name: str, known: list[str]) -> str:
    if any(each.name == name and each.opt_in for each in registry):
        return f"{name} is switched off; the user may give --enable {name}"
    if name in MODULES:
        return f"{name} is not defined: add import {name}"
    nearest = difflib.get_close_matches(name, known, n=1)
    return f"{name} is not defined" + (f"; did you mean {nearest[0]}?" if nearest else "")
