"""Compiles a goal made of plain steps to a program, with one line for each step and no model.

Either the whole goal compiles or none of it does. Quoted text and `{NAME}` placeholders (slots) are masked before the
grammar is applied, so a value is never read as an instruction. Masks keep the length, so a match's spans fit the goal.

Each step takes the first `Form` that fits: a pattern, and a call in which `$name` stands for that group. A form with no
verb `follows` one that `begins` it, as in "set A to 1 and B to 2". A step's kind decides what is implied: "set" gives a
value that must be saved and "enter" one that need not be, "go" leaves the page, and "unsaved" is "but don't save".
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from surefoot.core.errors import UsageError
from surefoot.core.text import QUOTED, clip
from surefoot.planners.steps.grammar import FORMS, ORDINALS, QUOTE_GOES_ON, QUOTE_STARTS, SEPARATOR, SLOT, Form, Kind
from surefoot.policy.addresses import full_url
from surefoot.policy.secrets import SLOT_OR_TEXT
from surefoot.programs.literals import joined, quoted
from surefoot.programs.source import Program

_MOST_STEPS = 500
_ARGUMENT = re.compile(r"(?P<before>, (?:\w+=)?)?\$(?P<group>\w+)")
_BETWEEN_COLUMNS = re.compile(r"(?:,?\s+and|,)\s+(?:the\s+)?")
_CLAUSE_ENDS = re.compile(r"[\r\n;]|[,.](?!\S)|\s(?:and|then)\s|$")
_MAY_ANSWER = ("click", "set", "enter", "answer")
"""If the site asks a question just before a step of one of these kinds, that step is left to answer it."""


class NotPlainSteps(UsageError):
    """A part of the goal is not a step."""

    def __init__(self, part: str, why: str = "is not a plain step") -> None:
        super().__init__(f"{quoted(clip(part, 200))} {why}")


@dataclass(frozen=True)
class PlainStep:
    words: str
    """They are the step's words in the goal."""
    kind: Kind
    call: str
    confirms: bool = False

    def with_confirm(self, how: str) -> PlainStep:
        """Returns the step with `confirm=how` added to its call."""
        separator = "" if self.call.endswith("()") else ", "
        return replace(self, call=f"{self.call[:-1]}{separator}confirm={how})", confirms=True)


@dataclass(frozen=True)
class Compiled:
    steps: tuple[PlainStep, ...]
    """There is one for each line of the program."""
    is_to_be_saved: bool
    """If it is true, a value that was typed but never sent means that the goal is not done."""

    @property
    def program(self) -> Program:
        return Program("".join(f"{each.call}\n" for each in self.steps) or "pass\n", "the steps")


def compile_steps(
    goal: str,
    variables: Mapping[str, str] = {},
    secrets: Collection[str] = (),
    *,
    start: str | None = None,
    implies: bool = True,
) -> Compiled:
    """Compiles the goal, or raises `NotPlainSteps`.

    `start` is the URL that the run opens. `implies` adds the Save and the confirmations that the goal leaves unsaid.
    """
    steps = list(_Parser(goal, variables, secrets, start).steps())
    for step in steps[:-1]:
        if step.kind in ("read", "unsaved"):
            raise NotPlainSteps(step.words, "must be the last step")
    saves = implies and not any(each.kind == "unsaved" for each in steps)
    steps = _with_answers_joined([each for each in steps if each.call])
    if saves:
        steps = _with_implied_confirms(_with_save(steps))
    return Compiled(tuple(steps), saves and any(each.kind == "set" for each in steps))


def _with_answers_joined(steps: list[PlainStep]) -> list[PlainStep]:
    """Merges a `confirm` step into the click or tick before it. After any other field, it submits the form."""
    result: list[PlainStep] = []
    for step in steps:
        before = result[-1] if result and step.call == "confirm()" and not result[-1].confirms else None
        if before and (before.kind in ("click", "open") or before.call.startswith("check(")):
            result[-1] = replace(before.with_confirm("True"), words=f"{before.words} and {step.words}")
        elif before and before.kind in ("set", "enter"):
            result.append(replace(step, kind="click", call="submit_form()"))
        else:
            result.append(step)
    return result


def _with_save(steps: list[PlainStep]) -> list[PlainStep]:
    """Adds a Save after the last field, if a `set` has been followed by nothing that could send it."""
    last_press = max((at for at, each in enumerate(steps) if each.kind in ("click", "open", "answer")), default=-1)
    unsent = next((at for at in range(last_press + 1, len(steps)) if steps[at].kind == "set"), None)
    if unsent is None:
        return steps
    leaves = next((at for at in range(unsent, len(steps)) if steps[at].kind in ("go", "login")), len(steps))
    end = max(at for at in range(unsent, leaves) if steps[at].kind in ("set", "enter")) + 1
    return [*steps[:end], PlainStep("save", "click", "submit_form(only_to_save=True)"), *_with_save(steps[end:])]


def _with_implied_confirms(steps: list[PlainStep]) -> list[PlainStep]:
    """Lets each click confirm an "are you sure?", unless the next step may be the answer to it."""
    following = [*(each.kind for each in steps[1:]), ""]
    return [
        step.with_confirm('"implied"')
        if step.kind == "click" and then not in _MAY_ANSWER and not step.confirms
        else step
        for step, then in zip(steps, following, strict=False)
    ]


class _Parser:
    def __init__(self, goal: str, variables: Mapping[str, str], secrets: Collection[str], start: str | None) -> None:
        self._goal, self._variables, self._secrets, self._start = goal, variables, secrets, start
        masked = re.sub(f"[{QUOTE_STARTS}{QUOTE_GOES_ON}{SLOT}]", "\0", goal)
        masked = QUOTED.sub(lambda found: QUOTE_STARTS.ljust(len(found[0]), QUOTE_GOES_ON), masked)
        self._masked = SLOT_OR_TEXT.sub(lambda found: SLOT * len(found[0]), masked)

    def steps(self) -> Iterator[PlainStep]:
        """Yields the steps in order, except that a login in brackets or in a last sentence of its own comes first."""
        found = list(self._matches())
        if not found:
            raise NotPlainSteps(self._goal)
        for at, (form, match) in enumerate(found):
            is_a_postscript = at == len(found) - 1 and self._masked[: match.start()].rstrip(" ").endswith((".", "\n"))
            if form.kind == "login" and (match[0].startswith("(") or is_a_postscript):
                found.insert(0, found.pop(at))
        is_at_the_start = True
        for form, match in found:
            words, address = self._goal[slice(*match.span())], self._address(match)
            if address and not (is_at_the_start and self._is_the_start(address)):
                yield PlainStep(words, "go", f"navigate({self._text(address)})")
            if not form.call.startswith("navigate("):
                yield PlainStep(words, form.kind, self._call(form, match))
            is_at_the_start = is_at_the_start and form.kind == "login"

    def _matches(self) -> Iterator[tuple[Form, re.Match[str]]]:
        at, verb = self._past_separators(0), ""
        for _ in range(_MOST_STEPS):
            if at == len(self._masked):
                return
            forms = (each for each in FORMS if each.follows in ("", verb) and each.opening.match(self._masked, at))
            fitting = ((each, match) for each in forms if (match := each.pattern.match(self._masked, at)))
            if not (first := next(fitting, None)):
                end = _CLAUSE_ENDS.search(self._masked, at + 1)
                raise NotPlainSteps(self._goal[at : end.start() if end else None])
            yield first
            at, verb = self._past_separators(first[1].end()), first[0].begins
        raise NotPlainSteps(self._goal[at:], f"comes after the limit of {_MOST_STEPS} steps")

    def _past_separators(self, at: int) -> int:
        skipped = SEPARATOR.match(self._masked, at)
        return skipped.end() if skipped else at

    def _address(self, match: re.Match[str]) -> str:
        written = self._goal[slice(*match.span("url"))] if match.groupdict().get("url") else ""
        return written[1:-1] if QUOTED.fullmatch(written) else written

    def _is_the_start(self, address: str) -> bool:
        """Returns whether this is the start URL. It is not opened twice, since some links work only once."""
        filled = SLOT_OR_TEXT.sub(lambda slot: self._variables.get(slot[0][1:-1], slot[0]), address)
        try:
            return not filled.startswith("/") and full_url(filled) == self._start
        except UsageError:
            return False

    def _call(self, form: Form, match: re.Match[str]) -> str:
        spans = {name: match.span(name) for name, text in match.groupdict().items() if text is not None}
        if "row_owner" in spans:
            spans["row"] = spans["row_owner"][0], spans["row_owner"][1] - len("'s")
        if "row_name" in spans:
            spans["row"] = spans["row_name"]

        def argument(found: re.Match[str]) -> str:
            before, group = found["before"] or "", found["group"]
            if group not in spans:
                return "" if before else '""'
            return before + self._expression(group, *spans[group])

        return _ARGUMENT.sub(argument, form.call)

    def _expression(self, group: str, start: int, end: int) -> str:
        written = self._goal[start:end]
        match group:
            case "number" if written.isdecimal():
                return str(int(written))
            case "ordinal" | "direction":
                return quoted(ORDINALS.get(written.lower(), written.lower()))
            case "text":
                return self._text(written, prefix="text_contains=")
            case "columns":
                gaps = [edge for each in _BETWEEN_COLUMNS.finditer(self._masked, start, end) for edge in each.span()]
                edges = [start, *gaps, end]
                items = (self._goal[first:last] for first, last in zip(edges[::2], edges[1::2], strict=True))
                return f"[{', '.join(map(self._text, items))}]"
        return self._text(written)

    def _text(self, written: str, prefix: str = "") -> str:
        """Returns an expression in which each slot is its input or its secret. Braces that name neither are text."""
        text = written[1:-1] if QUOTED.fullmatch(written) else " ".join(written.split())
        parts: list[str] = []
        literal, at = prefix, 0
        for slot in SLOT_OR_TEXT.finditer(text):
            name, literal, at = slot[0][1:-1], literal + text[at : slot.start()], slot.end()
            if name in self._variables or name in self._secrets:
                value = f"inputs[{quoted(name)}]" if name in self._variables else f"secret({quoted(name)})"
                parts, literal = [*parts, quoted(literal), value], ""
            else:
                literal += slot["text"] or slot[0]
        return joined([*parts, quoted(literal + text[at:])])
