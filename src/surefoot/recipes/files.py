"""Reads and writes recipes as YAML files that people can edit, and upgrades those of earlier versions."""

from __future__ import annotations

import ast
import contextlib
import difflib
import json
import re
import tempfile
from itertools import chain
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from surefoot.actions.registry import registry
from surefoot.core import limits
from surefoot.core.errors import UsageError
from surefoot.programs.literals import quoted
from surefoot.recipes.calls import with_calls_changed
from surefoot.recipes.format import QUOTE_IT, SETTINGS, VERSION, Recipe, is_a_bare_slot, json_schema
from surefoot.recipes.format_1 import imported

SCHEMA_FILE = "surefoot-recipe.schema.json"
_LINE = 116


class _Loader(yaml.SafeLoader):
    """Reads 007, 84.50, 12:30 and Norway's NO as they were typed, and refuses a key that is given twice."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_document(self, node: yaml.Node) -> Any:
        """Refuses a document that expands too far, since a few lines of aliases can stand for billions of values."""
        waiting, count = [node], 1
        while waiting:
            if not isinstance(part := waiting.pop(), yaml.ScalarNode):
                inside = [*chain(*part.value)] if isinstance(part, yaml.MappingNode) else part.value
                waiting += inside
                count += len(inside)
            if count > limits.RECIPE_BYTES:
                problem = f"its aliases stand for more than the limit of {limits.RECIPE_BYTES:,} values"
                raise yaml.MarkedYAMLError(problem=problem)
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        first: dict[str, yaml.Node] = {}
        for key in keys:
            if first.setdefault(key.value, key) is not key:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' is given twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


for _tag, _pattern in {"bool": "true|false", "null": "null|", "int": r"0|-?[1-9][0-9]*"}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


def read_recipe(path: Path) -> Recipe:
    """Returns the file's recipe, or raises `UsageError`, naming the line or the step at fault."""
    try:
        limits.refuse_past(limits.RECIPE_BYTES, path.stat().st_size, str(path))
        given = yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = QUOTE_IT if "unhashable" in str(error.problem) else ""
        hint += " (the file has no-break spaces)" * (b"\xc2\xa0" in path.read_bytes())
        raise UsageError(f"{path}{line} is not valid YAML: {error.problem}{hint}") from None
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply to be a recipe") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError):  # a tag's own reader raises these
        raise UsageError(f"{path} is not text that can be read: save it as UTF-8") from None
    return parsed(given, str(path), path)


def line_in(path: Path, *keys: str | int) -> int:
    """Returns the line on which the value at these keys begins, or that of the nearest value around it."""
    node: Any = yaml.compose(path.read_bytes(), _Loader)
    for key in keys:
        if isinstance(node, yaml.MappingNode):
            node = next((value for name, value in node.value if name.value == key), node)
        elif isinstance(node, yaml.SequenceNode) and isinstance(key, int):
            node = node.value[key]
    return int(node.start_mark.line) + 1 + (getattr(node, "style", None) == "|")


def parsed(given: Any, name: str, path: Path | None = None) -> Recipe:
    if not isinstance(given, dict) or not (version := str(given.get("surefoot"))).isdecimal():
        raise UsageError(f"{name} is not a recipe: it has no line `surefoot: {VERSION}`")
    if int(version) > VERSION:
        raise UsageError(f"{name} has version {version}, and this Surefoot reads up to {VERSION}: upgrade it")
    try:
        recipe = Recipe.model_validate(given) if int(version) > 1 else imported(given, name)
    except ValidationError as error:
        fault = error.errors()[0]
        location = ".".join(map(str, fault["loc"]))
        where = re.sub(r"\b(steps|then|otherwise)\.(\d+)(?:\.(?:action|if|do))?", _step_number, location)
        hint = QUOTE_IT if is_a_bare_slot(fault["input"]) else ""
        hint += f" (line {line_in(path, *fault['loc'])})" if path else ""
        raise UsageError(f"{name}: {where}: {fault['msg'].removeprefix('Value error, ')}{hint}") from None
    with contextlib.suppress(UsageError):  # a fault of syntax is reported, with its line, when the program is checked
        recipe = with_calls_changed(recipe, _migrated)
    return recipe


def _migrated(call: ast.Call) -> str | None:
    """Rewrites outdated calls in a stored program: `extract(form=)` takes `format`, and `answer` becomes `do`."""
    match call:
        case ast.Call(ast.Name("extract"), _, keywords) if any(each.arg == "form" for each in keywords):
            renamed = [ast.keyword("format", each.value) if each.arg == "form" else each for each in keywords]
            return ast.unparse(ast.Call(call.func, call.args, renamed))
        case ast.Call(ast.Name("answer"), [ast.Constant(str(question)), *_]):
            is_user_added = any(each.name == "answer" for each in registry)
            return None if is_user_added else f"do({quoted(question)})"
    return None


def _step_number(found: re.Match[str]) -> str:
    return f"{'step' if found[1] == 'steps' else found[1]} {int(found[2]) + 1}"


class _Dumper(yaml.SafeDumper):
    """Writes a program as a literal block, line by line."""

    def represent_text(self, text: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def as_yaml(recipe: Recipe) -> str:
    return f"# yaml-language-server: $schema={SCHEMA_FILE}\n{_dumped(recipe.plain())}"


def _dumped(fields: dict[str, Any]) -> str:
    return yaml.dump(fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=False, width=_LINE)


def check_destination(path: Path) -> None:
    """Raises unless the path is free or holds a recipe, so that no other file is overwritten."""
    if path.is_dir() or not path.parent.is_dir():
        raise UsageError(f"{path} is not a file in a folder that exists")
    if path.exists() and path.stat().st_size:
        try:
            read_recipe(path)
        except UsageError as error:
            raise UsageError(f"{path} is left as it is, so choose another name. {error}") from None


def write_recipe(recipe: Recipe, path: Path) -> None:
    """Writes the recipe, with the schema beside it. The settings of a recipe that it replaces are kept."""
    with contextlib.suppress(UsageError):
        replaced = read_recipe(path)
        recipe = recipe.model_copy(update={name: getattr(replaced, name) for name in SETTINGS})
    _replace(path, as_yaml(recipe))
    _replace(path.with_name(SCHEMA_FILE), json.dumps(json_schema(), indent=1))


def write_repair(path: Path, old: Recipe, new: Recipe) -> bool:
    """Returns whether the file was rewritten. One that has comments, a layout of its own or later edits is not."""
    with contextlib.suppress(OSError, UnicodeError):
        if path.read_text("utf-8") == as_yaml(old):
            write_recipe(new, path)
            return True
    return False


def write_settings(path: Path, settings: dict[str, Any]) -> None:
    """Changes some of a recipe's `SETTINGS`. The other lines of the file stay as they are, comments included."""
    old = read_recipe(path)
    new = parsed(old.plain() | settings, path.name)
    with contextlib.suppress(UnicodeError, yaml.YAMLError, UsageError):
        text = path.read_text("utf-8-sig")
        if text == as_yaml(old):
            return _replace(path, as_yaml(new))
        for name in (each for each in settings if getattr(old, each) != getattr(new, each)):
            entry = rf"^{name}:.*(?:\n+(?:[ -].*|(?:#.*\n+)+[ -].*))*\n?"
            written = _dumped({name: new.plain()[name]}) if name in new.plain() else ""
            text = re.sub(entry, "", text, flags=re.M).removesuffix("\n") + f"\n{written}"
        if parsed(yaml.load(text, _Loader), path.name) == new:
            return _replace(path, text)
    raise UsageError(f"{path.name} has a layout that cannot be changed safely from here: edit the file itself")


def _replace(path: Path, text: str) -> None:
    """Writes a file whole or not at all."""
    path = path.resolve()
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_text(text, encoding="utf-8")
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)


def diff(before: Recipe, after: Recipe) -> str:
    old, new = as_yaml(before).splitlines(), as_yaml(after).splitlines()
    return "\n".join(difflib.unified_diff(old, new, "learned", "repaired", lineterm=""))
