"""Which of its inputs a program uses, told from its text."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from surefoot.programs.source import Program


@dataclass
class Inputs:
    required: list[str] = field(default_factory=list)
    optional: list[str] = field(default_factory=list)
    all: bool = False
    """Whether it also uses them in a way that names none, as in `fill_form(inputs)`."""
    for_the_login: bool = False
    """Whether the account that it logs in to may be another in each row."""


def inputs_of(program: Program) -> Inputs:
    found, mentions = Inputs(), 0
    for node in ast.walk(program.tree):
        match node:
            case ast.Subscript(ast.Name("inputs"), ast.Constant(str(name))):
                found.required.append(name)
            case ast.Call(ast.Attribute(ast.Name("inputs"), "get"), [ast.Constant(str(name)), *_]):
                found.optional.append(name)
            case ast.Name("inputs"):
                mentions += 1
            case ast.Call(ast.Name("log_in"), args, keywords):
                users = [*args[:1], *(each.value for each in keywords if each.arg == "user")]
                found.for_the_login |= not all(isinstance(each, ast.Constant) for each in users)
    found.all = mentions > len(found.required) + len(found.optional)
    return found
