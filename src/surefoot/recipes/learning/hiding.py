"""Keeps passwords, tokens and card numbers out of a recipe. Each becomes a secret that is supplied at replay.

A secret is declared by its spec, `NAME` or `NAME@HOST`; those `of_the_address` came from the start URL's parameters.
A credential is a private value that was written out instead. `credentials.given` maps each that the user gave to a name
such as PASSWORD, and `credentials.named` puts `{NAME}` in its place. `seen` and `lists` hold text from the site.
"""

from __future__ import annotations

import ast
from collections.abc import Mapping

from surefoot.core.text import map_strings
from surefoot.policy.credentials import Credentials
from surefoot.policy.secrets import Secrets
from surefoot.programs.literals import quoted
from surefoot.recipes.format import Recipe
from surefoot.recipes.learning.taken import NotKept
from surefoot.recipes.values import filled


def as_secrets(tree: ast.AST, inputs: Mapping[str, str], credentials: Credentials) -> dict[ast.expr, str]:
    """Returns the `secret(...)` that replaces each credential in the program, whether a literal or one of `inputs`."""
    names = credentials.given
    found: dict[ast.expr, str] = {}
    for node in ast.walk(tree):
        match node:
            case ast.Constant(str(text)) if text in names:
                found[node] = names[text]
            case ast.Subscript(ast.Name("inputs"), ast.Constant(str(name))) if inputs.get(name) in names:
                found[node] = names[inputs[name]]
    return {node: f"secret({quoted(name)})" for node, name in found.items()}


def given_passwords(given: Mapping[str, str], credentials: Credentials) -> dict[str, str]:
    """Returns the inputs that become secrets. One that holds a card number stays an input, since each run has its own."""
    return {name: value for name, value in given.items() if credentials.is_a_password(value)}


def goal_without_credentials(template: str, given: Mapping[str, str], credentials: Credentials) -> str:
    """Returns the goal with `{NAME}` in place of each credential."""
    return credentials.named(filled(template, given_passwords(given, credentials)))


def without_private_values(recipe: Recipe, secrets: Secrets, credentials: Credentials) -> Recipe:
    """Returns the recipe with no private value left in it, and with the hosts of its secrets."""
    of_the_address = secrets.of_the_address()
    program = of_the_address.redact(recipe.program)
    if any(f"{{{name}}}" in credentials.named(program) for name in credentials.given.values()):
        raise NotKept("It has a password or a card number inside a longer text: give that as a secret.")

    def cleared(text: str) -> str:
        return of_the_address.redact(text) if text in program else credentials.masked(text, in_prose=True)

    hosts = {each.name: each.spec for each in secrets}
    in_the_url = (each.name for each in secrets if str(each) in recipe.url)
    specs = {each.partition("@")[0]: each for each in (*in_the_url, *recipe.secrets)}
    return Recipe.model_validate(
        recipe.plain()
        | map_strings({name: recipe.plain().get(name, ()) for name in ("seen", "lists")}, cleared)
        | {"variables": {name: None if each in credentials.given else each for name, each in recipe.variables.items()}}
        | {"secrets": sorted(each if "@" in each else hosts.get(name, name) for name, each in specs.items())}
        | {"program": program}
    )
