"""A program's text, and all that can be found wrong with it before it runs."""

from __future__ import annotations

import ast
import builtins
import difflib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from surefoot.actions.registry import registry
from surefoot.core import limits
from surefoot.core.errors import UsageError
from surefoot.programs.functions import Function
from surefoot.programs.sandbox import Variables

_MOST_CHARACTERS = 100_000
Answered = tuple[str, Any, str]
"""A call that is over: its function, its result, and its error."""

_GIVEN = frozenset({*dir(builtins), "inputs", "Row"})


@dataclass(frozen=True)
class Vocabulary:
    """What a program may name."""

    functions: Mapping[str, Function]
    inputs: Collection[str] = ()
    secrets: Collection[str] = ()
    variables: Collection[str] = ()
    tool_prefixes: tuple[str, ...] = ("page_",)
    """Tools whose names begin so are not known until their page or server is reached."""


@dataclass(frozen=True)
class Program:
    code: str
    name: str = "the program"
    variables: Variables | None = field(default=None, compare=False, repr=False)
    """Those of earlier programs, to which this one adds its own."""
    answered: Sequence[Answered] = field(default=(), compare=False, repr=False)
    """Its first calls, if it has been run part of the way before. They are given the same results, and do nothing."""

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
    def tree(self) -> ast.Module | None:
        """None if only the sandbox can tell: it reads f-strings as Python 3.12 does, whichever Python this is."""
        try:
            return ast.parse(self.code)
        except SyntaxError as error:
            if error.msg.startswith("f-string") and _sandbox_parses(self.code):
                return None
            raise UsageError(f"line {error.lineno or 1}: {error.msg}") from None
        except (ValueError, RecursionError, MemoryError):
            raise UsageError(f"{self.name} is not Python that can be read") from None

    @cached_property
    def assigned(self) -> set[str]:
        """Every name that it binds, in any scope."""
        if not self.tree:
            return set(_words_of(self.code))
        return {name for node in ast.walk(self.tree) if (name := _bound_by(node))}

    @property
    def runnable(self) -> str:
        """With two common ways to sort that the sandbox lacks put in other words. Every line keeps its number."""
        lines = [each.encode() for each in self.code.split("\n")]
        for node in reversed([*ast.walk(self.tree)]) if self.tree else ():  # inner first: the outer edit moves columns
            match node:
                case ast.keyword("key", ast.Attribute(ast.Name(name), "get") as method):
                    line, at, written = lines[method.lineno - 1], method.col_offset, f"{name}.get".encode()
                    if line.startswith(written, at):
                        lines[method.lineno - 1] = line[:at] + f"_g({name})".encode() + line[at + len(written) :]
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "sort"), [], [_, *_])):
                    line, call = lines[node.lineno - 1], f"{name}.sort(".encode()
                    if line.startswith(call, node.col_offset):
                        rest = line[node.col_offset + len(call) :]
                        lines[node.lineno - 1] = (
                            line[: node.col_offset] + f"{name}[:] = sorted({name}, ".encode() + rest
                        )
        return b"\n".join(lines).decode()

    def _faults(self, known: Vocabulary) -> Iterator[tuple[ast.expr | ast.stmt, str]]:
        own = {*self.assigned, *known.variables} if self.tree else ()
        for node in ast.walk(self.tree) if self.tree else ():
            match node:
                case ast.Await() | ast.AsyncFunctionDef():
                    yield node, "a program has no async or await: call the functions plainly"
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
    return None


def _words_of(code: str) -> list[str]:
    return "".join(each if each.isalnum() or each == "_" else " " for each in code).split()


def _unknown(name: str, known: list[str]) -> str:
    if any(each.name == name and each.opt_in for each in registry):
        return f"{name} is switched off; the user may give --enable {name}"
    nearest = difflib.get_close_matches(name, known, n=1)
    return f"{name} is not defined" + (f"; did you mean {nearest[0]}?" if nearest else "")


def _sandbox_parses(code: str) -> bool:
    from pydantic_monty import Monty, MontyError, MontySyntaxError

    with Monty(min_processes=0, max_processes=1) as pool, pool.checkout() as session:
        try:
            session.feed_run(f"raise SystemExit\n{code}")
        except MontyError as error:
            return not isinstance(error, MontySyntaxError)
    return True
