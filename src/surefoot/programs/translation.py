"""Rewrites a program so that the sandbox, a small Python interpreter, gives the results that Python would.

The sandbox runs generator expressions to their end at once, cannot look up a built-in type's method, and cannot call the
host (Surefoot's functions, such as `click`) from inside most built-in functions. The code that is put in their place calls
`_prelude`, a module of helpers in the sandbox. The rewriting also tracks which columns of a row the program looks at:
`by_key` notes one key, and `as_a_whole` all of them. Printing a row does not count. A step on the row can then be
refused if one of those cells has changed since it was read.
"""

from __future__ import annotations

import ast
import builtins
import collections
import copy
import datetime
import decimal
import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import TypeVar

from surefoot.core.errors import UsageError
from surefoot.programs.fstrings import as_format_call
from surefoot.programs.sandbox import COLUMNS_READ, LEAVE, UNHIDDEN, Runnable, Variables
from surefoot.programs.source import Program
from surefoot.programs.structure import is_a_block
from surefoot.programs.subset import qualified

Node = TypeVar("Node", bound=ast.AST)

_IN_THE_PRELUDE = {
    **{f"itertools.{name}": name for name in ("chain", "dropwhile", "groupby", "islice", "takewhile")},
    "itertools.chain.from_iterable": "flattened",
    "operator.itemgetter": "itemgetter",
}
_READ_TO_THE_END = {"list", "tuple", "set", "frozenset", "dict", "sum", "bytes", "sorted", "min", "max"}
_METHODS_THAT_READ_TO_THE_END = {
    *("join", "extend", "extendleft", "update", "subtract", "fromkeys"),
    *("union", "intersection", "difference", "symmetric_difference", "issubset", "issuperset", "isdisjoint"),
}
_READ_EVERY_CELL = ("str", "repr", "format", "judge", "json.dumps")
_ONLY_COMPUTE = ("number", "date")
_TYPES = (str, bytes, int, float, list, tuple, dict, set, frozenset, re.Pattern, re.Match, decimal.Decimal)
_MORE_TYPES = (datetime.date, datetime.datetime, collections.Counter, collections.defaultdict, collections.deque)


def translate(program: Program, functions: Collection[str], earlier: Variables) -> Runnable:
    """Returns the code for the sandbox. Raises `UsageError` for the few things that would not run as in Python."""
    translator = _Translator(program, functions, earlier)
    try:
        tree = translator.visit(copy.deepcopy(program.tree))
        strings = {each.value for each in _all(ast.Constant, program.tree) if isinstance(each.value, str)}
        tree.body[:0] = [*translator.needs.values(), *ast.parse(f"_prelude.strings_used.update({[*strings]})").body]
        code = ast.unparse(ast.fix_missing_locations(tree))
    except RecursionError:
        raise UsageError(f"{program.name} is nested too deeply: split its longest expression") from None
    runnable = Runnable(code)
    # Positions in the new code are mapped back to the source, so that errors and calls name the lines as written.
    for original, written in zip(_placed(tree), _placed(ast.parse(code)), strict=True):
        runnable.lines[written.lineno, written.col_offset] = original.lineno
        if name := translator.calls.get(original):
            runnable.calls[name, written.lineno, written.col_offset] = original.lineno, original.col_offset
    return runnable


class _Translator(ast.NodeTransformer):
    def __init__(self, program: Program, functions: Collection[str], earlier: Variables) -> None:
        self._tree, self._functions = program.tree, functions
        self._variables, self._imports = program.assigned | earlier.names, program.imports(earlier.imports)
        self._defined = {each.name for each in _all(ast.FunctionDef, program.tree)}
        self._may_act = {*functions, *self._defined} - {*_ONLY_COMPUTE}
        self._is_printing = False
        self._optional_imports: set[ast.stmt] = set()
        self.calls: dict[ast.AST, str] = {}
        """It maps each call that may go to the host to the function's name."""
        self.needs: dict[str, ast.stmt] = {}
        """These imports run first, so that a missing module or name fails before any step."""

    def visit_Try(self, node: ast.Try) -> ast.AST:
        if any("ImportError" in ast.unparse(each.type) for each in node.handlers if each.type):
            self._optional_imports.update(node.body)
        return self.generic_visit(node)

    def visit_Import(self, node: ast.Import) -> ast.AST:
        node.names = [each for each in node.names if each.name != "operator"]
        for each in node.names if node not in self._optional_imports else ():
            self._need(f"import {each.name} as _needed", node)
        return node if node.names else ast.copy_location(ast.Pass(), node)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        found = []
        for each in node.names if node.module != "__future__" else ():
            if supplied := _IN_THE_PRELUDE.get(f"{node.module}.{each.name}"):
                found.append(_statement(f"{each.asname or each.name} = _prelude.{supplied}", node))
                continue
            found.append(ast.copy_location(ast.ImportFrom(node.module, [each], node.level), node))
            if node not in self._optional_imports and node.module and each.name != "*":
                self._need(f"from {node.module} import {each.name} as _needed", node)
        return found

    def _need(self, statement: str, at: ast.AST) -> None:
        self.needs.setdefault(statement, _statement(statement, at))

    def visit_With(self, node: ast.With) -> ast.AST:
        """Puts the body of a `change` block under an `if`, since a `with` cannot skip its body.

        The sandbox loses the line of an error that passes through a `with`, so each statement records its own.
        """
        is_a_change = is_a_block(node)
        self.generic_visit(node)
        if is_a_change:
            _note_lines(node)
            head = node.items[0]
            leave = _expression(f"lambda why: {LEAVE}(why, _prelude.line[0])", node)
            head.context_expr = _prelude("Block", head.context_expr, leave)
            head.optional_vars = ast.Name("_is_entered", ast.Store())
            node.body = [ast.copy_location(ast.If(_expression("_is_entered", node), node.body, []), node)]
        return node

    def visit_Attribute(self, node: ast.Attribute, is_called: bool = False) -> ast.expr:
        imported, name = qualified(node, self._imports), node.attr
        if imported in _IN_THE_PRELUDE:
            return _expression(f"_prelude.{_IN_THE_PRELUDE[imported]}", node)
        if imported.count(".") == 1:  # a module's member, such as `math.floor`
            self._need(f"from {imported.partition('.')[0]} import {name} as _needed", node)
            return node
        if imported == "datetime.datetime.today":
            node.attr = name = "now"
        holder = node.value.id if isinstance(node.value, ast.Name) and node.value.id not in self._variables else ""
        if type(getattr(getattr(builtins, holder, None), name, None)) is type(str.lower):  # as in `key=str.lower`
            return _expression(f"lambda _self, *args, **kwargs: _self.{name}(*args, **kwargs)", node)
        self.generic_visit(node)
        if name in ("values", "items") and not self._is_printing:
            node.value = _prelude("as_a_whole", node.value)
        if is_called or not isinstance(node.ctx, ast.Load):
            return node
        if name in ("url", "cells"):  # A row is a plain dict, and yet has `row.url`.
            return _prelude("row_attribute", node.value, ast.Constant(name))
        if owners := _types_with(name):  # perhaps a method that is passed uncalled, as in `key=prices.get`
            bind = f"lambda _self: lambda *args, **kwargs: _self.{name}(*args, **kwargs)"
            return _prelude("member", node.value, *(_expression(each, node) for each in (repr(name), owners, bind)))
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load) and not isinstance(node.slice, ast.Constant | ast.Slice | ast.Tuple):
            node.slice = _prelude("by_key", node.slice)
        return node

    def visit_Delete(self, node: ast.Delete) -> list[ast.stmt]:
        """Turns `del items[key]` into `items.pop(key)`, and `del items[1:3]` into `items[1:3] = []`."""
        found: list[ast.stmt] = []
        for target in map(self.visit, node.targets):
            if not isinstance(target, ast.Subscript):
                raise UsageError(f"line {node.lineno}: write the items after del without brackets round them")
            if isinstance(target.slice, ast.Slice):
                found.append(ast.Assign([target], ast.List([], ast.Load())))
            else:
                found.append(ast.Expr(ast.Call(ast.Attribute(target.value, "pop", ast.Load()), [target.slice], [])))
        return [ast.copy_location(each, node) for each in found]

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        return node  # a pattern may not contain calls

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        """Rewrites an f-string as `str.format`, since Python 3.11 cannot unparse every expression inside one."""
        return self.visit_Call(as_format_call(node))

    def visit_Call(self, node: ast.Call) -> ast.expr:
        match node:
            case ast.Call(ast.Name("any" | "all" as test), [ast.GeneratorExp() as items], []) if (
                test not in self._variables
            ):
                return self._any_or_all(test, items)
        name = node.func.id if isinstance(node.func, ast.Name) else ""
        method = node.func.attr if isinstance(node.func, ast.Attribute) else ""
        imported, was_printing = qualified(node.func, self._imports), self._is_printing
        is_host_call = name in self._functions and name not in self._variables
        is_library_call = bool(imported) and imported not in _IN_THE_PRELUDE
        if imported.startswith("itertools.") and is_library_call:
            self._refuse_steps_in(node, imported)
        self._is_printing |= name == "print"
        node.func = (
            self.visit_Attribute(node.func, is_called=True)
            if isinstance(node.func, ast.Attribute)
            else self._callee(node)
        )
        reads_all = name in _READ_TO_THE_END or method in _METHODS_THAT_READ_TO_THE_END
        reads_all &= (name or method) not in self._defined
        visit = self._listed if reads_all or is_host_call or is_library_call else self.visit
        node.args = [visit(each) for each in node.args]
        for keyword in node.keywords:
            keyword.value = visit(keyword.value)
        if (imported or name or method) in _READ_EVERY_CELL and not self._is_printing:
            _wrap_arguments(node, "as_a_whole")
        self._is_printing = was_printing
        if method == "get":
            _wrap_arguments(node, "by_key")
        if (
            method == "sort" and isinstance(node.func, ast.Attribute) and node.keywords and not node.args
        ):  # as in sort(key=f)
            node.args = [node.func.value]
            node.func = _expression("_prelude.sort", node)
        if is_host_call:
            _pass_rows(node, name)
        if is_host_call and name == "rows":  # through the sandbox's own `rows`, the call would lose its line
            node.func, self.calls[node] = _expression("_rows", node), "_rows"
            return _prelude("as_rows", node)
        self.calls[node] = name
        return node

    def _callee(self, call: ast.Call) -> ast.expr:
        """Resolves a called name so that a variable does not hide a function, nor the class `date` hide `date(text)`."""
        if not (isinstance(call.func, ast.Name) and (name := call.func.id) in self._variables):
            return self._visited(call.func)
        if name not in self._functions and not hasattr(builtins, name):
            return call.func
        function = f"{UNHIDDEN}{name}" if name in self._functions else f"_prelude.builtin({name!r})"
        # `date("3 May")` is Surefoot's function, and `date(2031, 5, 3)` is the class.
        is_one_text = name == "date" and len(call.args) in (1, 2) and not isinstance(call.args[0], ast.Starred)
        is_one_text &= all(each.arg == "day_first" for each in call.keywords)
        return _expression(f"_prelude.callee(lambda: {name}, lambda: {function}, {not is_one_text})", call)

    def _refuse_steps_in(self, call: ast.Call, function: str) -> None:
        """Raises if an argument of the sandbox's own `itertools` is a lambda or generator that may call the host."""
        for each in (*call.args, *(each.value for each in call.keywords)):
            names = {name.id for name in _all(ast.Name, each)}
            if isinstance(each, ast.Lambda) and names & {*self._functions}:
                raise UsageError(f"line {call.lineno}: {function} cannot call Surefoot's functions: use a for loop")
            if isinstance(each, ast.GeneratorExp) and {name.id for name in _all(ast.Name, each.elt)} & self._may_act:
                raise UsageError(f"line {call.lineno}: {function} would run this to its end at once: use a for loop")

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        """Makes a generator lazy, by turning each `for` into a function from one item to a list of at most one result."""
        self._refuse_leaks(node)
        self.generic_visit(node)
        result = node.elt
        for loop in reversed(node.generators):
            result = _prelude("expanded", loop.iter, _for_one_item(loop, result, loop.ifs))
            result = result if loop is node.generators[-1] else _prelude("flattened", result)
        return result

    def _any_or_all(self, name: str, node: ast.GeneratorExp) -> ast.expr:
        """Returns a plain loop that stops at the first item that decides. Guards often run this over a long list."""
        self._refuse_leaks(node)
        self.generic_visit(node)
        found = node.elt if name == "any" else ast.UnaryOp(ast.Not(), node.elt)
        for loop in reversed(node.generators):
            found = _prelude("any_passes", loop.iter, _for_one_item(loop, ast.Constant(True), [*loop.ifs, found]))
        return found if name == "any" else ast.UnaryOp(ast.Not(), found)

    def _refuse_leaks(self, node: ast.GeneratorExp) -> None:
        for name in {each.target.id for each in _all(ast.NamedExpr, node)}:
            if _is_read_outside_generators(name, self._tree):
                why = f"{name} is set by := in a generator, and cannot be used outside it: use next(...) or a for loop"
                raise UsageError(f"line {node.lineno}: {why}")

    def visit_Starred(self, node: ast.Starred) -> ast.AST:
        node.value = self._listed(node.value) if isinstance(node.ctx, ast.Load) else self.visit(node.value)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        target = node.targets[0]
        is_spread = isinstance(target, ast.Tuple | ast.List) or isinstance(getattr(target, "slice", None), ast.Slice)
        node.targets = [self.visit(each) for each in node.targets]
        node.value = self._listed(node.value) if is_spread else self.visit(node.value)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        node.target, node.value = self.visit(node.target), self._listed(node.value)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Compare(item, [ast.In() | ast.NotIn() as test], [ast.Call() | ast.Name() as items]):
                found = _prelude("contains", item, items)
                return found if isinstance(test, ast.In) else ast.UnaryOp(ast.Not(), found)
        return node

    def _listed(self, node: ast.expr) -> ast.expr:
        """Turns a possible generator into a list, where the sandbox's own code is about to consume all of it."""
        if isinstance(node, ast.GeneratorExp):
            return self._visited(ast.copy_location(ast.ListComp(node.elt, node.generators), node))
        may_be_lazy = isinstance(node, ast.Call | ast.Name | ast.IfExp | ast.BoolOp | ast.Attribute | ast.Subscript)
        return _prelude("listed", self.visit(node)) if may_be_lazy else self._visited(node)

    def _visited(self, node: ast.expr) -> ast.expr:
        visited: ast.expr = self.visit(node)
        return visited


def _for_one_item(loop: ast.comprehension, result: ast.expr, conditions: list[ast.expr]) -> ast.Lambda:
    """Returns `lambda _item: [result for target in [_item] if conditions]`, which is one round of the loop."""
    function = _expression("lambda _item: None", loop.iter)
    assert isinstance(function, ast.Lambda)
    function.body = ast.ListComp(
        result, [ast.comprehension(loop.target, _expression("[_item]", loop.iter), conditions, 0)]
    )
    return function


def _note_lines(block: ast.With) -> None:
    for holder in list(ast.walk(block)):
        for part in ("body", "orelse", "finalbody"):
            if isinstance(statements := getattr(holder, part, None), list):
                noted = ((_statement(f"_prelude.line[0] = {each.lineno}", each), each) for each in statements)
                setattr(holder, part, [each for pair in noted for each in pair])


def _pass_rows(call: ast.Call, name: str) -> None:
    """Makes a call send its row together with the row's link and the columns that have been read so far."""
    if name == "find_record":
        _wrap_arguments(call, "record")
    elif keyword := next((each for each in call.keywords if each.arg in ("row", "record")), None):
        keyword.value = _prelude("record", keyword.value)
    else:
        return
    call.keywords.append(ast.keyword(COLUMNS_READ, _expression("_prelude.columns_read()", call)))


def _wrap_arguments(call: ast.Call, function: str) -> None:
    call.args = [
        each if isinstance(each, ast.Starred | ast.Constant) else _prelude(function, each) for each in call.args
    ]
    for keyword in call.keywords:
        keyword.value = _prelude(function, keyword.value)


def _is_read_outside_generators(name: str, node: ast.AST) -> bool:
    """Returns whether the name is read anywhere but in a comprehension that sets it with `:=`."""
    if isinstance(node, ast.Name):
        return node.id == name and isinstance(node.ctx, ast.Load)
    is_a_comprehension = isinstance(node, ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp)
    if is_a_comprehension and any(each.target.id == name for each in _all(ast.NamedExpr, node)):
        return False
    return any(_is_read_outside_generators(name, each) for each in ast.iter_child_nodes(node))


@cache
def _types_with(method: str) -> str:
    """Returns, as code, the names of the built-in types that have the method. A class may have any."""
    names = [each.__name__ for each in (*_TYPES, *_MORE_TYPES) if callable(getattr(each, method, None))]
    return repr((*names, "type")) if names and not method.startswith("_") else ""


def _all(kind: type[Node], tree: ast.AST) -> Iterator[Node]:
    return (each for each in ast.walk(tree) if isinstance(each, kind))


def _placed(tree: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    return (each for each in ast.walk(tree) if isinstance(each, ast.expr | ast.stmt))


def _statement(code: str, at: ast.AST) -> ast.stmt:
    statement = ast.parse(code).body[0]
    for each in ast.walk(statement):
        ast.copy_location(each, at)
    return statement


def _expression(code: str, at: ast.AST) -> ast.expr:
    statement = _statement(code, at)
    assert isinstance(statement, ast.Expr)
    return statement.value


def _prelude(function: str, *args: ast.expr) -> ast.Call:
    return ast.copy_location(ast.Call(_expression(f"_prelude.{function}", args[0]), list(args), []), args[0])
