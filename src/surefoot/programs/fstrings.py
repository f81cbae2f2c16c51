"""Parses programs that use the f-strings of Python 3.12, even on Python 3.11.

Models often nest quotation marks inside a field, which 3.11 rejects. Such strings are masked, and restored after
parsing.
"""

from __future__ import annotations

import ast
import re

_OPENING = r"""(?P<prefix>\b[rbfuRBFU]{1,2})?(?P<quote>'''|\"\"\"|'|")"""
_COMMENT_OR_STRING = re.compile(rf"#.*|{_OPENING}")
_STRING = re.compile(_OPENING)
_IN_THE_TEXT = re.compile(r"\{\{|\\[^{]|.", re.S)


def parse(code: str) -> ast.Module:
    """Returns the syntax tree. An f-string that this Python cannot parse becomes a call of `str.format`."""
    try:
        return ast.parse(code)
    except SyntaxError:
        nested: list[tuple[int, int]] = []
        at = 0
        while found := _COMMENT_OR_STRING.search(code, at):
            at = _end_of(found, nested) if found["quote"] else found.end()
        if not nested:
            raise
    literals = {f"_literal_{start}": code[start:end] for start, end in nested}
    for start, end in reversed(nested):
        code = f"{code[:start]}(_literal_{start}){code[end:]}"
    tree: ast.Module = _Unmasking(literals).visit(ast.parse(code))
    return ast.fix_missing_locations(tree)


def _end_of(opening: re.Match[str], nested: list[tuple[int, int]]) -> int:
    """Returns where a string ends, and adds the spans of the strings in its fields to `nested`."""
    code, at, depth, has_fields = opening.string, opening.end(), 0, "f" in (opening["prefix"] or "").lower()
    while piece := _IN_THE_TEXT.match(code, at):
        if depth and (inner := _STRING.match(code, at)):
            nested.append((at, at := _end_of(inner, [])))
        elif code.startswith(opening["quote"], at):
            return at + len(opening["quote"])
        else:
            text = code[at] if depth else piece[0]
            depth = max(0, depth + (has_fields and text == "{") - (text == "}"))
            at += len(text)
    return at


class _Unmasking(ast.NodeTransformer):
    def __init__(self, literals: dict[str, str]) -> None:
        self._literals = literals

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        is_masked = any(isinstance(each, ast.Name) and each.id in self._literals for each in ast.walk(node))
        return self.generic_visit(as_format_call(node)) if is_masked else node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self._literals:
            return node
        (literal,) = ast.iter_child_nodes(parse(self._literals[node.id]).body[0])
        for each in ast.walk(literal):
            ast.copy_location(each, node)
        return literal


def as_format_call(node: ast.JoinedStr) -> ast.Call:
    template, fields = "", list[ast.expr]()
    for part in node.values:
        match part:
            case ast.FormattedValue(value, conversion, spec):
                template += "{" + (f"!{chr(conversion)}" if conversion > 0 else "") + (":{}" if spec else "") + "}"
                fields += [value, spec] if spec else [value]
            case ast.Constant(str(text)):
                template += text.replace("{", "{{").replace("}", "}}")
    return ast.copy_location(ast.Call(ast.Attribute(ast.Constant(template), "format", ast.Load()), fields, []), node)
