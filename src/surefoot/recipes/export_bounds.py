"""Finds where a program would get more in an exported script, which has no sandbox, than the sandbox gives it."""

from __future__ import annotations

import ast
import importlib
import symtable
import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from types import ModuleType

from surefoot.core.errors import UsageError
from surefoot.programs.sandbox import MODULES, offered

_MODULES = (*MODULES, "time")
_WAYS_OUT = {
    *("open", "eval", "exec", "compile", "getattr", "setattr", "globals", "locals", "vars", "breakpoint", "input"),
    *("gi_frame", "cr_frame", "ag_frame", "tb_frame"),
}


def ways_out(tree: ast.Module, private: Collection[str]) -> Iterator[ast.AST]:
    """Yields each node that would reach outside the page. `private` has the names that only the script's own code may use."""
    yield from _beyond_the_sandboxs_modules(tree)
    try:
        chore = symtable.symtable(f"def chore(inputs):\n{textwrap.indent(ast.unparse(tree), ' ')}\n pass", "", "exec")
    except SyntaxError as error:
        raise UsageError(f"its program cannot be part of a plain script: {error.msg}") from None
    reached = {each for each in _globals_of(chore.get_children()) if each in private}
    for node in ast.walk(tree):
        match node:
            case ast.Name(name) if name in reached:
                yield node
            case ast.Name(name) | ast.Attribute(_, name) if name in _WAYS_OUT or name.startswith("__"):
                yield node
            case ast.MatchClass(kwd_attrs=names) if any(each in _WAYS_OUT or each.startswith("__") for each in names):
                yield node


def _globals_of(scopes: Iterable[symtable.SymbolTable]) -> Iterator[str]:
    for scope in scopes:
        is_a_class = isinstance(scope, symtable.Class)  # its own names are looked up in the module until they are set
        yield from (each.get_name() for each in scope.get_symbols() if each.is_global() or is_a_class)
        yield from _globals_of(scope.get_children())


def _beyond_the_sandboxs_modules(tree: ast.Module) -> Iterator[ast.AST]:
    """Yields each use of a module that is not `module.name` or `from module import name`, for a name that the sandbox has.

    A module that was passed round as a value, or kept in a class, would give all that it has itself imported.
    """
    in_a_class = {inner for each in ast.walk(tree) if isinstance(each, ast.ClassDef) for inner in ast.walk(each)}
    modules: dict[str, set[str]] = defaultdict(set)
    members: dict[tuple[str, str], ast.AST] = {}
    for node in ast.walk(tree):
        match node:
            case ast.Import(names) if node not in in_a_class and all(each.name in _MODULES for each in names):
                for each in names:
                    modules[each.asname or each.name].add(each.name)
            case ast.ImportFrom(str(module), names, 0) if module in _MODULES:
                members |= {(module, each.name): node for each in names}
            case ast.Import() | ast.ImportFrom():
                yield node
    attributes = {each.value: each.attr for each in ast.walk(tree) if isinstance(each, ast.Attribute)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in modules:
            members |= {(each, attributes.get(node, "*")): node for each in modules[node.id]}
    allowed = offered([each for each in members if _is_plain(*each)])
    yield from (node for each, node in members.items() if each not in allowed)


def _is_plain(module: str, name: str) -> bool:
    """Returns whether the name is a public member of the module, and is not itself a module."""
    member = getattr(importlib.import_module(module), name, None)
    return member is not None and not name.startswith("_") and not isinstance(member, ModuleType)
