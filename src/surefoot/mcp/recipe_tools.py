"""Each recipe of a folder as an MCP tool, whose parameters are the recipe's inputs."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from mcp import types

from surefoot.batch.program_inputs import password_inputs
from surefoot.core.errors import UsageError
from surefoot.mcp.recipe_folder import RecipeFile
from surefoot.programs.source import Program
from surefoot.recipes.format import Recipe

_LONGEST_NAME = 60


@dataclass(frozen=True)
class RecipeTool:
    chore: str
    recipe: Recipe

    def listed(self, name: str) -> types.Tool:
        schema = inputs_schema(self.recipe)
        schema["properties"].setdefault("dry_run", {"type": "boolean", "description": "Only list what would change."})
        hints = types.ToolAnnotations(read_only_hint=False, destructive_hint=True)
        description = self.recipe.goal or f"Runs the recipe {self.chore}."
        return types.Tool(name=name, description=description, input_schema=schema, annotations=hints)

    def split(self, arguments: Mapping[str, Any]) -> tuple[dict[str, str], bool]:
        """Returns a call's inputs, and whether it is a dry run."""
        inputs = dict(arguments)
        dry_run = False if "dry_run" in self.recipe.variables else inputs.pop("dry_run", False)
        if not isinstance(dry_run, bool):
            raise UsageError("dry_run is true or false")
        if wrong := [name for name, value in inputs.items() if type(value) not in (str, int, float)]:
            raise UsageError(f"the input {wrong[0]} must be text")
        return {name: str(value) for name, value in inputs.items()}, dry_run


def inputs_schema(recipe: Recipe) -> dict[str, Any]:
    """Returns the JSON Schema of a recipe's inputs. Those with no default are required, and a password's is not shown."""
    passwords = password_inputs(Program(recipe.program))
    return {
        "type": "object",
        "properties": {
            name: {"type": "string"} | ({} if default is None or name in passwords else {"default": default})
            for name, default in recipe.variables.items()
        },
        "required": [name for name, default in recipe.variables.items() if default is None],
        "additionalProperties": False,
    }


def recipe_tools(files: Iterable[RecipeFile], taken: Collection[str]) -> dict[str, RecipeTool]:
    """Returns the tools by name. That is the file's stem, in the letters that all clients accept, unless it is taken."""
    tools: dict[str, RecipeTool] = {}
    for file in files:
        name = re.sub(r"[^\w-]", "_", file.name, flags=re.ASCII)[:_LONGEST_NAME]
        while name in taken or name in tools:
            name += "_"
        if file.recipe:
            tools[name] = RecipeTool(file.name, file.recipe)
    return tools
