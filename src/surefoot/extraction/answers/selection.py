"""A question read against a table: which rows it means."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date

from surefoot.core.lexicon import lexicon
from surefoot.extraction.answers import kinds
from surefoot.extraction.answers.matching import Title, Value, holds_words, titles_in, values_in
from surefoot.extraction.answers.question import Bound, Question
from surefoot.extraction.choose import Unfit
from surefoot.extraction.label_matching import best_label, found_in, telling
from surefoot.extraction.rows import Row, Table
from surefoot.extraction.tables import GROUP
from surefoot.extraction.values import is_blank, read_number, read_truth
from surefoot.grounding.terms import Term

_FARTHEST_WORDS = 3


@dataclass
class Selection:
    """Each method claims the words that it can account for, and narrows the rows by them."""

    question: Question
    table: Table
    context: tuple[Term, ...]
    """What the page says the table is about."""
    rows: list[Row] = field(init=False)
    free: set[int] = field(init=False)
    titles: list[Title] = field(default_factory=list)
    """The columns that are named, and not yet part of a condition."""
    narrowed_by: list[str] = field(default_factory=list)
    loose: bool = False
    """Whether rows were found by only a part of a cell."""

    def __post_init__(self) -> None:
        self.rows, self.free = list(self.table.rows), set(range(len(self.question.terms)))

    @property
    def is_record(self) -> bool:
        """Whether the table is one row, made of a page's labelled facts."""
        return len(self.table.rows) == 1 and self.table.rows[0].element is self.table.element

    @property
    def left(self) -> set[int]:
        """The words that still have to be accounted for."""
        return self.free & self.question.needed

    def cells(self, column: str) -> list[str]:
        return [row.cells.get(column, "") for row in self.rows or self.table.rows]

    def in_context(self, at: int) -> bool:
        term = self.question.terms[at]
        if not term.word.isalpha():
            return any(term.word == each.word for each in self.context)
        return found_in(term, self.context) > 0.8

    def names_the_subject(self, title: Title) -> bool:
        """The "orders" of "how many orders" is not there to name the column Order."""
        return all(map(self.in_context, title.places))

    def describes(self, at: int, column: str) -> bool:
        """Whether a word only says what kind of thing the column holds: "price" for a column of prices."""
        word, cells = self.question.said[at], self.cells(column)
        if word in lexicon("questions")["making"]:
            return any(kinds.is_plain_label(kind, column) for kind in ("person", "date"))
        kind = "figure" if word in ("number", "long", "far", "big") else kinds.kind_named(word)
        return bool(kind and kinds.all_are(kind, cells)) or kinds.has_unit(word, f"{cells[:1]} {column}")

    def take(self, title: Title) -> str:
        self.titles = [each for each in self.titles if each.places != title.places]
        return title.column

    def narrow(self) -> None:
        """By the values and the ranges that the question names."""
        titles = titles_in(self.question, self.table.columns, self.free, self.context)
        word_for_word = [each.places for each in titles if each.fit >= len(each.places) - 0.1]
        named = [
            each
            for each in values_in(self.question, self.table)
            if not any({*each.places} <= places for places in word_for_word)
        ]
        self.free -= {at for each in named for at in each.places}
        self._find_titles()
        self._by_values(named)
        for bound in self.question.bounds:
            self._by_bound(bound)

    def _keep(self, column: str, test: Callable[[str], object], negated: bool = False) -> None:
        self.rows = [row for row in self.rows if bool(test(row.cells.get(column, ""))) != negated]
        self.narrowed_by.append(column)

    def _find_titles(self) -> None:
        """Two columns that fit the same words equally are both kept, for what comes later to decide."""
        for title in titles_in(self.question, self.table.columns, self.free, self.context):
            rival = any(each.places == title.places and each.fit - title.fit < 0.02 for each in self.titles)
            if title.places <= self.free or rival:
                self.titles.append(title)
                self.free -= title.places
        # "The customer's name" is the column Customer.
        after = {max(each.places) + 1 for each in self.titles}
        self.free -= {at for at in after & self.free if self.question.said[at] in ("name", "names")}

    def _runs_into(self, end: int, start: int) -> bool:
        """Whether only small words stand between two places, in one phrase."""
        between = range(end, start)
        idle = all(at in self.free - self.left or self.question.said[at] == "not" for at in between)
        return end <= start and len(between) <= _FARTHEST_WORDS and idle and self.question.in_one_phrase(end - 1, start)

    def _negated(self, start: int) -> bool:
        for run in self.question.places_of("negation"):
            if {*run} <= self.free and self._runs_into(run.stop, start):
                self.free -= {*run}
                return True
        return False

    def _by_values(self, named: list[Value]) -> None:
        """Values of one column are alternatives: "paid or shipped", "in France and Spain"."""
        question = self.question
        wanted: dict[tuple[str, bool], set[str]] = {}
        key: tuple[str, bool] | None = None
        for places in sorted({each.places for each in named}, key=lambda run: run.start):
            choices = {each.column: each.cells for each in named if each.places == places}
            title, joint = self._qualifier(places, list(choices)), question.said[places.start - 1]
            in_series = joint in ("or", "and", "nor") or places.start in question.breaks
            if title or not (key and key[0] in choices and in_series):
                column = self.take(title) if title else self._only_column(places, list(choices))
                if not column:
                    self.free |= {*places}
                    continue
                key = column, self._negated(places.start) or bool(title and self._negated(min(title.places)))
            assert key
            wanted.setdefault(key, set()).update(*choices.values())
            if key[0] == GROUP:  # the page does not say what its rows are grouped by, so the question may
                self.free -= {places.start - 1} - question.exact
        if len(wanted) > 1 and question.said.count("or") > len({each.places for each in named}) - len(wanted):
            raise Unfit('an "or" across columns needs judgement')
        for (column, negated), cells in wanted.items():
            self._keep(column, cells.__contains__, negated)

    def _qualifier(self, places: range, columns: list[str]) -> Title | None:
        """The title that says which column a value is in: "assigned to Kofi", "pending status"."""
        for title in sorted(self.titles, key=lambda each: (each.column not in columns, -max(each.places))):
            end = max(title.places) + 1
            leads = self._runs_into(end, places.start)
            if title.column in columns and (leads or min(title.places) == places.stop):
                return title
            is_agent = not {"by", "to"}.isdisjoint(self.question.said[end - 1 : places.start])
            if (
                leads
                and is_agent
                and not (self.is_record or self.names_the_subject(title) or self.is_measure(title.column))
            ):
                return title
        return None

    def _only_column(self, places: range, columns: list[str]) -> str | None:
        said = self.question.phrase({*places})
        if said.isdigit():  # a bare number is a record's id, or nothing
            return self.table.id_column if self.table.id_column in columns else None
        if len(columns) == 1 or self.is_record:
            return columns[0]
        if self.question.form == "fact" and self.table.name_column in columns:
            return self.table.name_column
        raise Unfit(f'"{said}" could be {" or ".join(columns)}')

    def is_measure(self, column: str, dates: bool | None = None) -> bool:
        cells = self.table.column(column)[:20]
        return kinds.magnitudes(cells) is not None and dates in (None, kinds.is_dates(cells))

    def measure(self, titles: Iterable[Title], dates: bool, called: str = "") -> str:
        """The column of figures or dates that is meant: one that is named, else the only one that it could be."""
        for title in (each for each in titles if self.is_measure(each.column, dates)):
            if sum(each.places == title.places and self.is_measure(each.column, dates) for each in self.titles) == 1:
                return self.take(title)
        columns = [each for each in self.table.columns if self.is_measure(each, dates) and each != self.table.id_column]
        if called and not dates:
            priced = [each for each in columns if called == "price" and kinds.all_are("money", self.cells(each))]
            columns = [label] if (label := best_label(called, columns)) else priced
        if len(columns) != 1:
            raise Unfit(f"it is not clear which column of {'dates' if dates else 'figures'} is meant")
        return columns[0]

    def _by_bound(self, bound: Bound) -> None:
        near = [each.word for each in (*telling(bound.after)[:1], *reversed(telling(bound.before)[-2:]))]
        titles = [each for word in near for each in self.titles if word in self.question.phrase(each.places).split()]
        column = self.measure(titles, isinstance(bound.low or bound.high, date), "price" * bound.is_money)
        cells = self.table.column(column)
        sizes = kinds.magnitudes(cells)
        if sizes is None:
            raise Unfit(f"not every {column} can be compared")
        admitted = {cell for cell, size in zip(cells, sizes, strict=True) if size is not None and bound.admits(size)}
        self._keep(column, admitted.__contains__)
        self.free -= {at for at in self.left if self.describes(at, column)}

    def by_presence(self) -> None:
        """Conditions that name no value: "active", "in stock", "without a phone"."""
        for title in list(self.titles):
            start, end = min(title.places), max(title.places) + 1
            before = " ".join(self.question.said[max(0, start - 2) : start])
            in_series = len(self.titles) > 1 and not self.question.breaks.isdisjoint({start, start - 1, end})
            negated = self._negated(start)
            if kinds.is_ticks(self.table.column(title.column)) and (negated or not in_series):
                self._keep(self.take(title), read_truth, negated)
            elif (negated or before.endswith(" in")) and self.is_measure(title.column, dates=False):
                self._keep(self.take(title), read_number, negated)
            elif negated or (before in lexicon("questions")["having"] and not in_series):
                self._keep(self.take(title), is_blank, not negated)

    def by_parts_of_cells(self) -> None:
        """The words left over may be a part of a name or a title: "the label printer problem"."""
        question, names = self.question, self.table.name_column
        places = {at for at in self.left if not self.in_context(at) and not question.said[at].isdigit()}
        is_cued = bool(question.places_of("containing"))
        is_free = is_cued or question.form == "fact"
        if not is_free and any(map(self.in_context, question.needed)):  # "open issues" need no "open" in their titles
            places &= question.exact
        held, column = set[int](), ""
        for other in sorted(self.table.columns, key=lambda each: each != names) if places else ():
            for cell in set(self.cells(other)):
                found = {at for at in places if holds_words(question, [at], cell)}
                if len(found) > len(held) and (is_free or found <= question.exact or other == names):
                    held, column = found, other
        if not held:
            return
        self.free -= held
        self.loose = True
        for title in [each for each in self.titles if is_cued and each.column == column][-1:]:
            self.take(title)
        self._keep(column, lambda cell: holds_words(question, held, cell), self._negated(min(held)))

    def account_for_the_rest(self) -> None:
        if unknown := {at for at in self.left if not self.in_context(at)}:
            where = "the page's labels" if self.is_record else self.table
            raise Unfit(f'nothing in {where} accounts for "{self.question.phrase(unknown)}"')
