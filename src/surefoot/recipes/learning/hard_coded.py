"""Finding what a program's writer read off the page and wrote in as a constant. It would be yesterday's choice."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from surefoot.core.dates import DATE, read_date
from surefoot.core.outcome import Step
from surefoot.core.snapshot import LIST_ROLES, Element, Signature
from surefoot.core.text import clip, mentions, stems, words
from surefoot.extraction.values import read_number
from surefoot.perception.context import cells, key_of, twins
from surefoot.perception.refs import REF
from surefoot.programs.execution import Call
from surefoot.recipes.calls import calls_in, function_of
from surefoot.recipes.learning import fixed_rows
from surefoot.recipes.learning.judgements import left_undone, unsaid_choices, was_given
from surefoot.recipes.learning.parameters import is_named_in
from surefoot.recipes.learning.rehearsal import Match, Untrusted
from surefoot.recipes.learning.timeline import PASSING, Timeline, every_step, has_written, worked

_READERS = ("rows", "read", "exists", "extract", "judge", "date")
_TYPED = ("text", "option", "value", "date", "query", "new", "fields")
_MOST_FAULTS_TOLD = 5
_SETTINGS = ("switch", "radio", "textbox", "combobox", "slider", "spinbutton", "tab")


def values_in(call: Call | Step) -> Iterator[str]:
    """What it types or chooses."""
    waiting = [call.params[name] for name in _TYPED if name in call.params]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list):
            waiting += value.values() if isinstance(value, dict) else value
        elif value not in ("", None) and not isinstance(value, bool):
            yield str(value)


def _only_offers(field: Signature) -> bool:
    return field.identity.role in LIST_ROLES and "editable" not in field.states


def constants_in(tree: ast.AST) -> list[ast.Constant]:
    """The texts and numbers, but for the names of columns, fields, inputs and what is read."""
    names: set[ast.AST] = set()
    for node in ast.walk(tree):
        match node:
            case ast.Subscript(_, index):
                names.update(ast.walk(index))
            case ast.Dict(keys):
                names.update(each for each in keys if each)
            case ast.Call(ast.Name("rows" | "read" | "secret" | "judge") | ast.Attribute(_, "get"), [first, *_]):
                names.add(first)
    constants = (each for each in ast.walk(tree) if isinstance(each, ast.Constant) and each not in names)
    return [each for each in constants if type(each.value) in (str, int, float)]


@dataclass
class HardCoded:
    tree: ast.Module
    matches: Sequence[Match]
    timeline: Timeline
    goal: str
    is_vouched_for: bool
    """Whether its writer gave it as the whole chore, having been asked to work out by code whatever may change."""

    def __post_init__(self) -> None:
        self._steps = [*every_step(step for each in self.matches for step in each.taken.steps)]
        self._choices = unsaid_choices(self.goal, self._steps)
        self._constants = [str(each.value) for each in constants_in(self.tree)]
        self._reads = any(function_of(each) in _READERS for each in calls_in(self.tree))

    def check(self) -> None:
        """Raises `Untrusted` with all that it finds, so that its writer can mend them at once."""
        in_calls = (fault for each in self.matches for fault in self._in(each))
        if found := [*dict.fromkeys([*self._endings(), *self._places(), *self._compared(), *in_calls])]:
            raise Untrusted(" ".join(found[:_MOST_FAULTS_TOLD]))
        if self.is_vouched_for or self._reads:
            return
        if self._choices:
            raise Untrusted(f'The goal says "{min(self._choices)}", and the program reads nothing to decide that.')
        if left_undone(self.goal, self._steps):
            raise Untrusted("The goal names something that no step came to. It may have been so already.")

    def _endings(self) -> Iterator[str]:
        for ending in (
            each.value for each in self.tree.body if isinstance(each, ast.Expr) and function_of(each) == "done"
        ):
            assert isinstance(ending, ast.Call)
            said = [*ending.args, *(each.value for each in ending.keywords if each.arg in ("answer", "data"))]
            if any(
                not any(isinstance(node, ast.Name) for node in ast.walk(each))
                for each in said
                if ast.unparse(each) != "None"
            ):
                yield "Its answer is written out, and would not be read again."
            elif not (said or self._reads or any(has_written(each.taken) for each in self.matches)) and ending.keywords:
                yield "It changes nothing, since that was so already."

    def _places(self) -> Iterator[str]:
        """A row that is taken by its number, or a page by an address with a number in it."""
        lists = {
            ast.unparse(each.targets[0])
            for each in ast.walk(self.tree)
            if isinstance(each, ast.Assign) and function_of(each.value) == "rows"
        }
        for node in ast.walk(self.tree):
            match node:
                case ast.Subscript(of, ast.Constant(int(index))) if (
                    function_of(of) == "rows" or ast.unparse(of) in lists
                ):
                    if not (self._choices and (self.is_vouched_for or index == 0)):
                        yield f"`{ast.unparse(node)}` takes a row by its place, and rows move."
                case ast.Call(ast.Name("navigate"), [ast.Constant(str(address))]):
                    if any(each not in self.goal for each in re.findall(r"\d+", re.sub(r"^\w+://[^/]*", "", address))):
                        yield f"The address {address} may be another day's record."

    def _in(self, match: Match) -> Iterator[str]:
        call, step = match.call, worked(match.taken)
        if call.function in PASSING:
            return
        for value in values_in(call):
            if value in self._constants and not self._is_explained(value, match):
                yield f'The value "{clip(value, 60)}" is not in the goal, so it was read or worked out by eye.'
        if step and (record := self._record_by_eye(call, step)) and not self._is_no_record(match, step):
            yield f'The record "{clip(record, 80)}" was chosen by eye: the goal does not name it.'

    def _is_explained(self, value: str, match: Match) -> bool:
        own = [each for each in match.taken.steps if each.action == "fill" and value in values_in(each)]
        steps = [*every_step(own or match.taken.steps)]
        if was_given(value, self.goal, steps[0]) and steps[0].action != "select":
            return True
        day = read_date(value)
        if day and any(read_date(each[0]) == day for each in DATE.finditer(self.goal) if re.search(r"\d", each[0])):
            return True
        is_a_list = any(each.signature and _only_offers(each.signature) for each in steps)
        if is_a_list or any(each.action in ("select", "check", "click") for each in steps):  # the page's own option
            return self._may_be_chosen(value)
        page = match.taken.page
        is_composed = page is not None and not mentions(page.root.text, value) and not re.search(r"\d", value)
        return self.is_vouched_for and is_composed

    def _may_be_chosen(self, option: str) -> bool:
        """An option in the goal's words, or one that its writer stands by. Not one that the goal leaves to the day."""
        if self._is_said(option):
            return True
        return (is_named_in(option, self.goal) or self.is_vouched_for) and (self._reads or not self._choices)

    def _record_by_eye(self, call: Call, step: Step) -> str:
        """The constant, or the ref's record, by which the call's record was picked, unless the goal names it."""
        assert step.signature
        key, target = tuple(filter(words, step.signature.key)), str(call.params.get("target", ""))
        if step.signature.identity.role == "option" and (target in self._constants or REF.fullmatch(target)):
            return "" if self._may_be_chosen(step.signature.name) else step.signature.name
        if not key or (self.is_vouched_for and step.signature.identity.role in _SETTINGS):
            return ""
        if REF.fullmatch(target) or (
            target in self._constants and "row" not in call.params and target == step.signature.name
        ):
            named = [each for each in key if mentions(self.goal, each)]
            is_given = len(named) == len(key) or (
                not self._choices and (named or is_named_in(" ".join(key), self.goal))
            )
            return "" if is_given or (not REF.fullmatch(target) and self._is_named(target)) else " | ".join(key)
        in_a_row = {each.call.params.get("target") for each in self.matches if "row" in each.call.params}
        picks = (each for each in self._constants if len(each) > 2 and any(mentions(cell, each) for cell in key))
        return next((each for each in picks if not self._is_named(each) and each not in in_a_row), "")

    def _is_no_record(self, match: Match, step: Step) -> bool:
        """Whether the target's row is the application's own, and the same whatever the day's data."""
        assert step.signature
        params, page, key, name = match.call.params, match.taken.page, step.signature.key, step.signature.name
        label = params.get("row", key[0] if key and REF.fullmatch(str(params.get("target"))) else None)
        if fixed_rows.is_a_fact(label, page) and not self._choices:
            return True
        if not (page and key and (row := fixed_rows.row_worked_in(step, page))):
            return False
        if fixed_rows.is_a_head(row):
            return True
        if "row" not in params and fixed_rows.is_a_line_of_a_form(row):
            alternatives = [
                each for each in row.walk() if each.interactive and each.role == step.signature.identity.role
            ]
            return (
                step.commits or len(alternatives) == 1 or (is_named_in(name, self.goal) and self._may_be_chosen(name))
            )
        calls, first = self.timeline.calls, match.positions[0]
        elsewhere = (each.page for each in calls if each.page and each.page.url != page.url)
        if self.is_vouched_for and fixed_rows.heads_its_row_on_every_record(
            label or params.get("target"), row, elsewhere
        ):
            return True
        if has_written(match.taken) or not step.outcome.navigated or (self._choices and self._has_compared(row)):
            return False
        earlier = (each.page for each in calls[: first + 1] if each.page)
        return fixed_rows.leads_to_a_section(name, row, self.timeline.page_at(match.positions[-1] + 1), earlier)

    def _has_compared(self, row: Element) -> bool:
        """Where the goal leaves a choice, a link may have been chosen by its name, or by a look behind its neighbours."""
        neighbours = {key_of(each) for twin in twins(row) if twin is not row for each in cells(twin)}
        kept = {step.signature.key for step in self._steps if step.signature}
        opened = {step.signature.key for step in map(worked, self.timeline.calls) if step and step.signature}
        return not (self.is_vouched_for and self._reads) or bool(opened & neighbours - kept)

    def _compared(self) -> Iterator[str]:
        """What rows are picked by. Its writer may know that "late" is "Overdue", but has to vouch for that."""
        shown = {cell for each in self._steps if each.signature for cell in each.signature.cells}
        tests = (each for each in ast.walk(self.tree) if isinstance(each, ast.Compare))
        for constant in () if self.is_vouched_for else (each for test in tests for each in constants_in(test)):
            text = str(constant.value)
            is_a_cell = len(text) > 2 and any(
                mentions(each, text) or read_number(each) == constant.value for each in shown
            )
            if is_a_cell and not is_named_in(text, self.goal):
                yield f'It looks for "{clip(text, 60)}", which is not in the goal. That is right only if it is so on any day.'

    def _is_named(self, text: str) -> bool:
        return self._is_said(text) or (not self._choices and is_named_in(text, self.goal))

    def _is_said(self, text: str) -> bool:
        """In the goal's own words, though it may say "label" for "Labels". A name with figures in it must be exact."""
        is_in_words = all(each.isalpha() for each in text.split())
        return mentions(self.goal, text) or (
            is_in_words and mentions(" ".join(stems(self.goal)), " ".join(stems(text)))
        )
