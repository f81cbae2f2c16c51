"""Finds the passwords and card numbers that are written in a goal, its inputs or a program, before any of these is stored."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping

from surefoot.perception.private_fields import is_a_password_label
from surefoot.policy.credentials import Credentials, card_numbers_in
from surefoot.policy.passwords import passwords_in
from surefoot.policy.secret_encodings import is_unmistakable
from surefoot.programs.source import Program


def note_credentials(credentials: Credentials, goal: str, inputs: Mapping[str, str], program: Program | None) -> None:
    """Adds them to `credentials`. A plain word, as in "Send password: yes", is hidden only once typed as a password."""
    passwords = sorted(passwords_in(goal), key=goal.find)
    likely = [value for name, value in inputs.items() if is_a_password_label(name)]
    for argument in password_arguments(program.tree) if program else ():
        match argument:
            case ast.Constant(str(text)):
                likely.append(text)
            case ast.Subscript(ast.Name("inputs"), ast.Constant(str(name))):
                likely.append(inputs.get(name, ""))
    for each in (*passwords, *filter(is_unmistakable, likely)):
        credentials.add(each, "PASSWORD")
    for each in card_numbers_in("\n".join([goal, *inputs.values(), program.code if program else ""])):
        credentials.add(each, "CARD")


def password_arguments(tree: ast.Module) -> Iterator[ast.expr]:
    """Yields what a program gives to `log_in` as its password, or pairs with a password's label."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name("log_in"), arguments, keywords):
                yield from (*arguments[1:2], *(each.value for each in keywords if each.arg == "password"))
            case ast.Call(ast.Name("fill"), [ast.Constant(str(label)), text, *_]) if is_a_password_label(label):
                yield text
            case ast.Dict(labels, texts):
                for each, text in zip(labels, texts, strict=True):
                    if isinstance(each, ast.Constant) and is_a_password_label(str(each.value)):
                        yield text
