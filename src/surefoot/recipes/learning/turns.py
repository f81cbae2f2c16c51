"""A model's programs, joined into one without their failed tries and their looking about."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from surefoot.programs.execution import Execution
from surefoot.recipes.calls import calls_in, function_of

_ONLY_SHOW = ("print", "view", "find", "help", "note", "remember", "screenshot")
_ONLY_READ = ("rows", "read", "exists", "extract", "number", "date", "recall")
_PYTHON = ("len", "str", "int", "float", "list", "set", "dict", "sorted", "sum", "min", "max", "any", "all", "range")


def joined(executions: Iterable[Execution]) -> ast.Module:
    """A `done` that was sent back is left out, with all that its program did not come to."""
    *earlier, last = executions
    body = [each for execution in earlier for each in _completed(execution) if function_of(each) != "done"]
    return tidied(ast.Module([*body, *_completed(last)], []))


def _completed(execution: Execution) -> list[ast.stmt]:
    if execution.stop and not execution.stop.line:
        return []
    ended = execution.stop.line - 1 if execution.stop else execution.calls[-1].line if execution.claim else None
    statements = ast.parse(execution.program.code).body
    if execution.stop:
        return [each for each in statements if (each.end_lineno or 0) <= (ended or 0)]
    return [each for each in statements if not ended or each.lineno <= ended]


def tidied(tree: ast.Module) -> ast.Module:
    """Without what only shows something to the writer, and what was read only to be shown."""
    while True:
        before = ast.dump(tree)
        used = {each.id for each in ast.walk(tree) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)}
        tree.body = _kept(tree.body, used)
        if ast.dump(tree) == before:
            return ast.parse(ast.unparse(tree))


def _kept(body: list[ast.stmt], used: set[str]) -> list[ast.stmt]:
    kept = []
    for each in body:
        if isinstance(each, ast.For | ast.If):
            each.body, each.orelse = _kept(each.body, used), _kept(each.orelse, used)
            head = each.iter if isinstance(each, ast.For) else each.test
            if not (each.body or each.orelse) and _only_reads(head):
                continue
            each.body = each.body or [ast.Pass()]
        if not _is_idle(each, used):
            kept.append(each)
    return kept


def _is_idle(statement: ast.stmt, used: set[str]) -> bool:
    match statement:
        case ast.Pass():
            return True
        case ast.Assign([ast.Name(name)], value):
            return name not in used and _only_reads(value)
        case ast.Expr(ast.Call(ast.Name(name)) as call) if name in _ONLY_SHOW:
            return all(map(_only_reads, [*call.args, *call.keywords]))
    return False


def _only_reads(node: ast.AST) -> bool:
    return all(function_of(each) in (*_ONLY_READ, *_PYTHON) for each in calls_in(node))
