"""What a program's shape says of its changes: where its blocks stand, and which calls are meant to be repeated."""

from __future__ import annotations

import ast
import math
from collections.abc import Iterator

_LOOPS = (ast.For, ast.While, ast.FunctionDef)


def is_a_block(node: ast.AST) -> bool:
    return isinstance(node, ast.With) and any(_is_a_change(each.context_expr) for each in node.items)


def _is_a_change(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "change"


def _blocks_in(node: ast.AST) -> list[ast.With]:
    return [each for each in ast.walk(node) if isinstance(each, ast.With) and is_a_block(each)]


def faults_in_blocks(tree: ast.Module, *, is_ours: bool) -> Iterator[tuple[ast.expr | ast.stmt, str]]:
    """`is_ours` is false where the program or its user has something else called `change`."""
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
    """Returns how many changes the blocks can make at most. It is infinite if one may be reached again."""
    may_repeat = any(_blocks_in(each) for each in ast.walk(tree) if isinstance(each, _LOOPS))
    heads = [each.items[0].context_expr for each in _blocks_in(tree)]
    calls = (each for each in heads if isinstance(each, ast.Call))
    has_records = any(len(each.args) > 2 or {None, "records"} & {word.arg for word in each.keywords} for each in calls)
    return math.inf if may_repeat or has_records else len(heads)


def lines_of_plain_loops(tree: ast.Module) -> set[int]:
    """A loop that can leave early or catches errors may be trying one thing again, and does not ask for each round."""
    loops = (each for each in ast.walk(tree) if isinstance(each, ast.For))
    return {line for each in loops if not any(map(_may_retry, ast.walk(each))) for line in _lines(each)}


def _may_retry(node: ast.AST) -> bool:
    ends = isinstance(node, ast.Name) and node.id in ("done", "exists")
    return ends or isinstance(node, ast.Break | ast.Return | ast.Try | ast.While)


def lines_of_handlers(tree: ast.Module) -> set[int]:
    return {line for each in ast.walk(tree) if isinstance(each, ast.ExceptHandler) for line in _lines(each)}


def _lines(node: ast.stmt | ast.ExceptHandler) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)
