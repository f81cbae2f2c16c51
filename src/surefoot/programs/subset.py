"""Finds the Python features that the sandbox lacks and `translation` cannot replace, and says what to write instead."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator, Mapping


def _by_name(alternatives: dict[str, str]) -> dict[str, str]:
    return {name: way for names, way in alternatives.items() for name in names.split()}


_NAMES = _by_name(
    {
        "exit quit sys.exit": "end with done() or fail(reason)",
        "input": "ask(question) asks the user",
        "eval exec compile __import__": "write the code out, and read data with json.loads",
        "globals vars dir delattr dataclasses.asdict": "keep the values in a dict",
        "super": "name the base class, as in Base.method(self)",
        "ascii bytearray memoryview": "use repr or bytes",
        "IOError ConnectionError EOFError UnicodeError Warning": "use RuntimeError, which a failed step raises",
        "collections.OrderedDict": "use a dict, which keeps its order",
        "datetime.UTC": "use timezone.utc",
        "functools.cmp_to_key": "sort with a key that gives a tuple",
        "datetime.date.min datetime.date.max": "write the date out",
        "datetime.datetime.min datetime.datetime.max": "write the time out",
    }
)
_METHODS = _by_name(
    {
        "translate maketrans": "use replace or re.sub",
        "format_map": "use format(**values)",
        "difference_update intersection_update symmetric_difference_update": "use -, & or ^",
        "isocalendar fromisocalendar timetuple ctime": 'use strftime or strptime, where "%V" is the week',
        "utcnow utcfromtimestamp": "use now or fromtimestamp with timezone.utc",
        "subn expand lastgroup lastindex groupindex": "use sub, findall, groups or groupdict",
    }
)
_IGNORED_METHODS = ("lt", "le", "gt", "ge", "len", "bool", "format", "getattr", "setattr", "reversed", "new")

Gap = tuple[ast.expr | ast.stmt, str]


def qualified(node: ast.AST, imports: Mapping[str, str]) -> str:
    """Returns the dotted name of an imported name or of its attribute, and "" for any other node."""
    match node:
        case ast.Name(name):
            return imports.get(name, "")
        case ast.Attribute(holder, name) if module := qualified(holder, imports):
            return f"{module}.{name}"
    return ""


def unsupported(tree: ast.Module, own: Collection[str], imports: Mapping[str, str]) -> Iterator[Gap]:
    """Yields each unsupported node with a message. `own` holds the names that this program and earlier ones bind."""
    functions = {each.name for each in ast.walk(tree) if isinstance(each, ast.FunctionDef)}
    for node in ast.walk(tree):
        match node:
            case ast.Await() | ast.AsyncFunctionDef():
                yield node, "a program has no async or await: call the functions plainly"
            case ast.Yield() | ast.YieldFrom():
                yield node, "a program has no yield: return a list or a generator expression"
            case ast.TryStar():
                yield node, "a program has no except*: use except"
            case ast.Name(_, ast.Del()) | ast.Attribute(_, _, ast.Del()):
                yield node, "del only removes items of a dict or a list: set this to None"
            case ast.Expr(ast.GeneratorExp()):
                yield node, "a generator does nothing until it is read: use a for loop"
            case ast.Expr(ast.Call(ast.Name("map" | "filter" as name))) if name not in own:
                yield node, f"{name} does nothing until it is read: use a for loop"
            case ast.ClassDef():
                yield from _in_a_class(node, own, imports)
            case ast.Name() | ast.Attribute() if (name := qualified(node, imports)) in _NAMES:
                yield node, f"a program has no {name}: {_NAMES[name]}"
            case ast.ImportFrom(module, names):
                for name in _NAMES.keys() & (f"{module}.{each.name}" for each in names):
                    yield node, f"a program has no {name}: {_NAMES[name]}"
            case ast.Name(name) if name in _NAMES and name not in own:
                yield node, f"a program has no {name}: {_NAMES[name]}"
            case ast.Attribute(_, name) if name in _METHODS and name not in own:
                yield node, f"a program has no .{name}: {_METHODS[name]}"
            case ast.Call(ast.Attribute(_, "sub") | ast.Name("sub"), given, keywords) if "sub" not in functions:
                for each in (*given, *(each.value for each in keywords)):
                    if isinstance(each, ast.Lambda) or (isinstance(each, ast.Name) and each.id in functions):
                        yield node, "sub takes no function here: give it text, or loop over finditer"


def _in_a_class(node: ast.ClassDef, own: Collection[str], imports: Mapping[str, str]) -> Iterator[Gap]:
    for base in node.bases:
        if (name := ast.unparse(base)) != "object" and (name not in own or name in imports):
            yield base, f"a class cannot extend {name}: use a dict, a dataclass or a built-in exception as it is"
    for method in (each for each in node.body if isinstance(each, ast.FunctionDef)):
        if method.decorator_list:
            yield method, "a method cannot have a decorator: write a plain method or function"
        if method.name in (f"__{each}__" for each in _IGNORED_METHODS):
            yield method, f"{method.name} would not be called: write a plain method, and sort with key="
