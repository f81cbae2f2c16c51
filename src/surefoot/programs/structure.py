"""What a program's shape says of its changes: where its blocks stand, and which calls are meant to be repeated."""

from __future__ import annotations

import ast
import copy
import math
from collections.abc import Iterator
from typing import NamedTuple

_LOOPS = (ast.For, ast.While, ast.FunctionDef)
_ONLY_SHOW = ("print", "view", "find", "help", "expect", "wait")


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


def _heading(block: ast.With) -> str:
    head = block.items[0].context_expr
    assert isinstance(head, ast.Call)
    return ", ".join(ast.unparse(each) for each in [*head.args, *head.keywords][:1])


def heading_at(tree: ast.Module, line: int) -> str:
    return next((_heading(each) for each in _blocks_in(tree) if line in _lines(each)), "")


def headings_of(tree: ast.Module) -> set[str]:
    return set(map(_heading, _blocks_in(tree)))


def spent_blocks(tree: ast.Module, made: set[str], *, has_ended: bool) -> set[str]:
    """Returns the headings that have nothing more to do: all that were made, but for those of a loop that was cut short."""
    loops = (each for each in ast.walk(tree) if isinstance(each, _LOOPS) and not _may_break(each))
    return made - {_heading(block) for each in loops for block in _blocks_in(each) if not has_ended}


def _may_break(loop: ast.AST) -> bool:
    return any(isinstance(each, ast.Break) for each in ast.walk(loop))


class Form(NamedTuple):
    """A block as it is written."""

    heading: str
    guard: str
    """All that can decide whether it is reached: the source up to its own statement, less prints and blocks' bodies."""
    body: str


def forms_of(tree: ast.Module) -> dict[range, Form]:
    """Returns the blocks by their lines."""
    bare = without_showing(tree)
    bodies = {block: "\n".join(map(ast.unparse, block.body)) for block in _blocks_in(bare)}
    for block in bodies:
        block.body = []
    return {
        _lines(block): Form(_heading(block), "\n".join(map(ast.unparse, bare.body[: at + 1])), bodies[block])
        for at, statement in enumerate(bare.body)
        for block in _blocks_in(statement)
    }


def without_showing(tree: ast.Module) -> ast.Module:
    """Returns a copy without the statements that only show something to the program's writer, or wait."""
    bare = copy.deepcopy(tree)
    _WithoutShowing().visit(bare)
    return bare


class _WithoutShowing(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.stmt | None:
        called = [each.func for each in ast.walk(node) if isinstance(each, ast.Call)]
        return None if all(isinstance(each, ast.Name) and each.id in _ONLY_SHOW for each in called) else node


def unguarded_block(tree: ast.Module) -> int:
    """Returns the line of a block that is to be proved, and that a proof is sure to reach; or 0."""
    for statement in tree.body:
        if isinstance(statement, ast.With) and is_a_block(statement):
            head = statement.items[0].context_expr
            if isinstance(head, ast.Call) and len(head.args) == 1 and not head.keywords:
                return statement.lineno
        elif any(isinstance(each, ast.Name) and each.id == "done" for each in ast.walk(statement)):
            break
    return 0


def idle_blocks(tree: ast.Module, reached: set[int], made: set[str]) -> list[int]:
    """Returns the lines of the blocks that were never reached, unless one in the other branch of their `if` was."""
    ran = {each for each in _blocks_in(tree) if reached & {*_lines(each)} or _heading(each) in made}
    for choice in (each for each in ast.walk(tree) if isinstance(each, ast.If)):
        one, other = ({block for each in part for block in _blocks_in(each)} for part in (choice.body, choice.orelse))
        ran |= (other if one & ran else set()) | (one if other & ran else set())
    return sorted(each.lineno for each in _blocks_in(tree) if each not in ran)


def lines_before_logins(tree: ast.Module) -> set[int]:
    """Returns the lines of the clicks that come straight before a `log_in`."""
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
    match tree.body:
        case [*earlier, ast.Expr(ast.Call(ast.Name("fail")))]:
            names = (each.id for statement in earlier for each in ast.walk(statement) if isinstance(each, ast.Name))
            return "done" not in names
    return False
