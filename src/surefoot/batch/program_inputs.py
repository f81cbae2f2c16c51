"""Reads a program's source to find which inputs it uses, which are passwords, and whether it is safe to run again."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from surefoot.agent.written_credentials import password_arguments
from surefoot.programs.source import Program
from surefoot.programs.structure import unguarded_block


@dataclass
class Inputs:
    required: list[str] = field(default_factory=list)
    optional: list[str] = field(default_factory=list)
    all: bool = False
    """This is true if it also uses them without naming any, as in `fill_form(inputs)`."""
    for_the_login: bool = False
    """This is true if each row may log in to a different account."""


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


def password_inputs(program: Program) -> set[str]:
    """Returns the inputs that are typed as a password, directly or by way of variables and parameters.

    It collects each string in those expressions, such as "pin" in `inputs["pin"]`, so some may name no input.
    """
    bindings, names = list(_bindings(program.tree)), set[str]()
    waiting = list(password_arguments(program.tree))
    while waiting:
        for node in ast.walk(waiting.pop()):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                names.add(node.value)
            elif isinstance(node, ast.Name):
                waiting += (value for name, value in bindings if name == node.id)
                bindings = [each for each in bindings if each[0] != node.id]
    return names


def _bindings(tree: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    parameters = {each.name: each.args.args for each in ast.walk(tree) if isinstance(each, ast.FunctionDef)}
    for node in ast.walk(tree):
        match node:
            case ast.Assign([ast.Name(name)], value):
                yield name, value
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                yield from zip(map(ast.unparse, targets), values, strict=False)
            case ast.Call(ast.Name(function), args, keywords) if function in parameters:
                yield from zip((each.arg for each in parameters[function]), args, strict=False)
                yield from ((each.arg or "", each.value) for each in keywords)


def checks_the_site_first(program: Program) -> bool:
    """Returns whether it has `change` blocks, and none plainly lacks a condition or may have `prove=False`."""
    for node in ast.walk(program.tree):
        match node:
            case ast.Call(ast.Name("change"), args, keywords):
                # A block with `prove=False` is due on every run, so running the program again would repeat it.
                proofs = [*args[1:2], *(each.value for each in keywords if each.arg in ("prove", None))]
                if any(ast.unparse(each) != "True" for each in proofs):
                    return False
    return program.has_blocks and not unguarded_block(program.tree)
