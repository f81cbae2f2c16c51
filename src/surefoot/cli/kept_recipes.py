"""Implements `surefoot recipes`, which lists, shows and forgets the recipes in the store."""

from __future__ import annotations

from typing import Any

from cyclopts import App

from surefoot.cli.flags import JsonFlag
from surefoot.cli.output import say, say_json, say_to_stderr
from surefoot.core.errors import UsageError
from surefoot.core.figures import on_one_line
from surefoot.recipes.files import as_yaml
from surefoot.recipes.homes import recipe_of
from surefoot.store.opening import open_store
from surefoot.store.recipes import StoredRecipe

recipes = App(name="recipes", help="List, show and forget the recipes that runs have kept.")


@recipes.default
@recipes.command(name="list")
def list_(*, json: JsonFlag = False) -> None:
    """List the recipes, the latest used first, each with its start page and its file if it has one."""
    entries = [_entry(each) for each in sorted(open_store().recipes.all(), key=lambda each: -each.accessed)]
    if json:
        return say_json({"recipes": entries})
    lines = (
        f"{each['id']}  x{each['uses']}  {on_one_line(each['goal'])}  {each['url']}"
        + (f"  in {each['file']}" if each["file"] else "")
        + (f"  ({each['problem']})" if each["problem"] else "")
        for each in entries
    )
    return say("\n".join(lines) or "no recipes")


@recipes.command
def show(id: str, /, *, json: JsonFlag = False) -> None:
    """Print a recipe as YAML that `surefoot replay` reads. The start of its id will do."""
    stored = _find_by_prefix(id)
    recipe = recipe_of(stored)
    if json:
        return say_json(_entry(stored) | {"recipe": recipe.plain()})
    if stored.file:
        say_to_stderr(f"from {stored.file}")
    return say(as_yaml(recipe).rstrip("\n"))


@recipes.command
def forget(*ids: str, json: JsonFlag = False) -> None:
    """Forget recipes, so that their goals are worked out anew. A recipe's file is left where it is."""
    if not ids:
        raise UsageError("say which to forget: `surefoot recipes` lists their ids")
    chosen = {each.id: each for each in map(_find_by_prefix, ids)}
    open_store().recipes.forget(list(chosen))
    if json:
        return say_json({"forgotten": list(chosen)})
    return say("\n".join(f"forgot {each.id}" + f"; {each.file} is left" * bool(each.file) for each in chosen.values()))


def _find_by_prefix(prefix: str) -> StoredRecipe:
    found = [each for each in open_store().recipes.all() if prefix and each.id.startswith(prefix)]
    if not found:
        raise UsageError(f"no recipe has an id that starts with '{prefix}': `surefoot recipes` lists them")
    if len(found) > 1:
        raise UsageError(f"'{prefix}' starts more than one id: {', '.join(sorted(each.id for each in found))}")
    return found[0]


def _entry(stored: StoredRecipe) -> dict[str, Any]:
    goal, problem = stored.recipe.get("goal", ""), "" if stored.is_worth_trying else "it has failed twice in a row"
    try:
        goal = recipe_of(stored).goal
    except UsageError as error:
        problem = str(error)
    history = {name: getattr(stored, name) for name in ("created", "accessed", "uses", "failures")}
    file = stored.file and str(stored.file)
    return {"id": stored.id, "goal": goal, "url": stored.url, "file": file, "problem": problem or None, **history}
