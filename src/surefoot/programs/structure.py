"""Answers questions about a program's `change` blocks and loops from its syntax tree, without running it.

A block's heading is the source of its label expression, which identifies the block when the program is edited.
"""

from __future__ import annotations

import ast
import copy
import math
from collections.abc import Iterator
from typing import NamedTuple

_LOOPS = (ast.For, ast.While, ast.FunctionDef)
_OUTPUT_ONLY = ("print", "view", "find", "help", "expect", "wait")


def is_a_block(node: ast.AST) -> bool:
    return isinstance(node, ast.With) and any(_is_a_change(each.context_expr) for each in node.items)


def _is_a_change(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "change"


def _blocks_in(node: ast.AST) -> list[ast.With]:
    return [each for each in ast.walk(node) if isinstance(each, ast.With) and is_a_block(each)]


def block_errors(tree: ast.Module, *, is_ours: bool) -> Iterator[tuple[ast.expr | ast.stmt, str]]:
    """Yields each miswritten block with a message. `is_ours` is false if the name `change` has been redefined."""
    blocks = _blocks_in(tree)
    for block in blocks:
        if len(block.items) > 1 or block.items[0].optional_vars:
            yield block, "write a block as `with change(label):`, with no `as` and nothing beside it"
        for inner in _blocks_in(block)[1:]:
            yield inner, "blocks do not nest: give each change a block of its own"
    heads = {each.items[0].context_expr for each in blocks}
    for node in ast.walk(tree) if is_ours else ():
        if isinstance(node, ast.Call) and _is_a_change(node) and node not in heads:
            yield node, "change begins a block: write `with change(label):`"


def most_changes(tree: ast.Module) -> float:
    """Returns the most changes that the blocks can make: infinity if one may repeat or is given `records`."""
    may_repeat = any(_blocks_in(each) for each in ast.walk(tree) if isinstance(each, _LOOPS))
    heads = [each.items[0].context_expr for each in _blocks_in(tree)]
    calls = (each for each in heads if isinstance(each, ast.Call))
    has_records = any(len(each.args) > 2 or {None, "records"} & {word.arg for word in each.keywords} for each in calls)
    return math.inf if may_repeat or has_records else len(heads)


def lines_of_intended_loops(tree: ast.Module) -> set[int]:
    """Returns the lines of the `for` loops in which a repeated write is intended.

    A loop that can leave early (as by `done`), test `exists` or catch errors may be a retry, so it does not count.
    """
    loops = (each for each in ast.walk(tree) if isinstance(each, ast.For))
    return {line for each in loops if not any(map(_may_retry, ast.walk(each))) for line in _lines(each)}


def _may_retry(node: ast.AST) -> bool:
    ends = isinstance(node, ast.Name) and node.id in ("done", "exists")
    return ends or isinstance(node, ast.Break | ast.Return | ast.Try | ast.While)


def lines_of_handlers(tree: ast.Module) -> set[int]:
    return {line for each in ast.walk(tree) if isinstance(each, ast.ExceptHandler) for line in _lines(each)}


def _lines(node: ast.stmt | ast.ExceptHandler) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _heading(block: ast.With) -> str:
    head = block.items[0].context_expr
    assert isinstance(head, ast.Call)
    return ", ".join(ast.unparse(each) for each in [*head.args, *head.keywords][:1])


def heading_at(tree: ast.Module, line: int) -> str:
    return next((_heading(each) for each in _blocks_in(tree) if line in _lines(each)), "")


def headings_of(tree: ast.Module) -> set[str]:
    return set(map(_heading, _blocks_in(tree)))


def finished_blocks(tree: ast.Module, made: set[str], *, has_ended: bool) -> set[str]:
    """Returns which of `made`, the headings of the blocks that have made changes, have no more records to change.

    Unless the program `has_ended`, a block in a loop with no `break` may still have some.
    """
    loops = (each for each in ast.walk(tree) if isinstance(each, _LOOPS) and not _may_break(each))
    return made - {_heading(block) for each in loops for block in _blocks_in(each) if not has_ended}


def _may_break(loop: ast.AST) -> bool:
    return any(isinstance(each, ast.Break) for each in ast.walk(loop))


class BlockSource(NamedTuple):
    """Holds the source of a block, so that two versions of a program can be compared."""

    heading: str
    guard: str
    """It is the source up to and including the block's top-level statement, without prints and blocks' bodies."""
    body: str


def block_sources(tree: ast.Module) -> dict[range, BlockSource]:
    """Returns the source of each block, keyed by its range of lines."""
    bare = without_output(tree)
    bodies = {block: "\n".join(map(ast.unparse, block.body)) for block in _blocks_in(bare)}
    for block in bodies:
        block.body = []
    return {
        _lines(block): BlockSource(_heading(block), "\n".join(map(ast.unparse, bare.body[: at + 1])), bodies[block])
        for at, statement in enumerate(bare.body)
        for block in _blocks_in(statement)
    }


def without_output(tree: ast.Module) -> ast.Module:
    """Returns a copy of the tree without the statements that only print or wait."""
    bare = copy.deepcopy(tree)
    _WithoutOutput().visit(bare)
    return bare


class _WithoutOutput(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.stmt | None:
        called = [each.func for each in ast.walk(node) if isinstance(each, ast.Call)]
        return None if all(isinstance(each, ast.Name) and each.id in _OUTPUT_ONLY for each in called) else node


def unguarded_block(tree: ast.Module) -> int:
    """Returns the line of a block with no condition, which would fail every proof, or 0 if there is none."""
    for statement in tree.body:
        if isinstance(statement, ast.With) and is_a_block(statement):
            head = statement.items[0].context_expr
            if isinstance(head, ast.Call) and len(head.args) == 1 and not head.keywords:
                return statement.lineno
        elif any(isinstance(each, ast.Name) and each.id == "done" for each in ast.walk(statement)):
            break
    return 0


def unreached_blocks(tree: ast.Module, reached: set[int], made: set[str]) -> list[int]:
    """Returns the lines of the blocks that were never reached, unless one in the other branch of their `if` was."""
    ran = {each for each in _blocks_in(tree) if reached & {*_lines(each)} or _heading(each) in made}
    for choice in (each for each in ast.walk(tree) if isinstance(each, ast.If)):
        one, other = ({block for each in part for block in _blocks_in(each)} for part in (choice.body, choice.orelse))
        ran |= (other if one & ran else set()) | (one if other & ran else set())
    return sorted(each.lineno for each in _blocks_in(tree) if each not in ran)


def lines_before_logins(tree: ast.Module) -> set[int]:
    """Returns the lines of the clicks just before a `log_in`. A proof begins logged in, with no "Sign in" to click."""
    found: set[int] = set()
    clicks: set[int] = set()
    for statement in tree.body:
        match statement:
            case ast.Expr(ast.Call(ast.Name("click"), [_], [])):
                clicks.add(statement.lineno)
            case ast.Expr(ast.Call(ast.Name("log_in"))):
                found, clicks = found | clicks, set()
            case _:
                clicks = set()
    return found


def always_fails(tree: ast.Module) -> bool:
    """Returns whether the program ends with `fail` and never calls `done`."""
    match tree.body:
        case [*earlier, ast.Expr(ast.Call(ast.Name("fail")))]:
            names = (each.id for statement in earlier for each in ast.walk(statement) if isinstance(each, ast.Name))
            return "done" not in names
    return False
