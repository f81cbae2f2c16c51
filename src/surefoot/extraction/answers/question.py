"""What can be told from a question alone. Which of its words are labels and which are values, only a page can say."""

from __future__ import annotations

import calendar
import re
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Literal

from surefoot.core.dates import DATE, MONTH, month_number, read_date
from surefoot.core.lexicon import lexicon
from surefoot.core.text import fold, words
from surefoot.extraction.values import MONEY, read_number
from surefoot.grounding.query import read_query
from surefoot.grounding.terms import Term, terms

Form = Literal["fact", "list", "count"]

_ASKS = re.compile(r"\?|\b(?:what|who|which|where|when|how|tell|give|list|extract|scrape|count|find|show|get)\b", re.I)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[A-Z])")
_WHATEVER = re.compile(
    r"\b(?:whatever|regardless of|irrespective of|no matter(?: what)?|(?:of|in|with) any) (?:its |their |the )?(\w+)(?: is)?",
    re.I,
)
_ABOUT_PAGES = re.compile(
    r"\([^()]*\bpag(?:es?|inat\w+)\b[^()]*\)|\b(?:it|there|the list) (?:runs|spans|is|are|has|goes)\b[\w ]*\bpages?\b"
    r"|\bnot (?:just|only) (?:on )?the first(?: page| one)?|\b(?:in|the grand) total\b|\btotal (?=number|count)"
    r"|\b(?:all|every|each) (?:of )?(?:the |its )?(?:\d+ |\w+ )?pages?\b|\bjust the (?:number|figure)\b",
    re.I,
)
_FIGURE = r"[$£€]?\d[\d,]*(?:\.\d+)?(?![\w-])%?"
_WHEN = rf"(?:{DATE.pattern}|\b{MONTH}\ \d{{4}}\b|\b(?:19|20)\d\d\b(?!-))"
_BOUND = re.compile(
    rf"""\b(?P<range>between|from)\ (?P<low>{_WHEN}|{_FIGURE})\ (?:and|to)\ (?P<high>{_WHEN}|{_FIGURE})
      | \b(?P<time>on\ or\ before|on\ or\ after|before|after|since|in|during|on)\ (?P<day>{_WHEN})
      | (?P<how>\b(?:no\ )?(?:more|greater|higher|larger|less|fewer|lower|smaller|cheaper)\ than|\bat\ (?:least|most)
          |\b(?:over|above|under|below|exceeding|exceeds|up\ to)|[<>]=?)\ ?(?P<figure>{_FIGURE})
      | (?P<edge>{_FIGURE})\ or\ (?P<side>more|higher|above|over|less|fewer|lower|below|under)\b""",
    re.I | re.X,
)
_PLURAL = re.compile(r"people|staff|children|[a-z]+[^sui]s")
_UPWARD = re.compile(r"more|greater|higher|larger|over|above|exceed|least|>")
_KIND_CUES = (
    ("person", r"\bwhom?\b(?<!\w who)|\b(?:and|me|out|know) who\b"),
    ("money", r"\bhow much\b"),
    ("number", r"\bhow (?:many|long|old|far|big|tall|wide|heavy|often)\b"),
    ("time", r"\bwhat time\b"),
    ("date", r"(?:^|\b(?:and|me|out|know) )when\b|\b(?:what|which) (?:date|day)\b"),
    ("place", r"(?:^|\b(?:and|me|out|know) )where\b"),
    ("truth", r"^(?:is|are|does|do|has|have|was)\b|\bwhether\b"),
)


@dataclass(frozen=True)
class Bound:
    """A range that a number or a date must lie in."""

    low: Decimal | date | None
    high: Decimal | date | None
    strict: bool
    before: str
    after: str
    """The words on either side, which may name its column."""
    is_money: bool = False

    def admits(self, value: Decimal | date) -> bool:
        low, high, at = (each.toordinal() if isinstance(each, date) else each for each in (self.low, self.high, value))
        assert at is not None
        if self.strict and at in (low, high):
            return False
        return (low is None or low <= at) and (high is None or at <= high)


@dataclass(frozen=True)
class Question:
    text: str
    terms: tuple[Term, ...]
    form: Form
    kinds: tuple[str, ...]
    """What its question words expect: a person for "who"."""
    exact: frozenset[int]
    """The terms that are names, codes or quotations, and so are never matched loosely."""
    needed: frozenset[int]
    """The terms that an answer must account for."""
    breaks: frozenset[int]
    """The terms before which one item of a series ends and the next begins."""
    bounds: tuple[Bound, ...]
    whatever: tuple[str, ...]
    """The columns that it says must not narrow the list."""

    @cached_property
    def said(self) -> tuple[str, ...]:
        return tuple(each.word for each in self.terms)

    def phrase(self, places: set[int] | frozenset[int]) -> str:
        return " ".join(self.terms[at].word for at in sorted(places))

    def places_of(self, listed: str) -> list[range]:
        """Where the phrases of one of the word lists stand."""
        phrases, said = lexicon("questions")[listed], self.said
        return [range(at, at + size) for at in range(len(said)) if (size := phrases.at(said, at))]

    def names(self) -> list[str]:
        """Each unbroken run of exact terms."""
        starts = [at for at in sorted(self.exact) if at - 1 not in self.exact]
        ends = [at for at in sorted(self.exact) if at + 1 not in self.exact]
        return [" ".join(self.said[start : end + 1]) for start, end in zip(starts, ends, strict=True)]

    def in_one_phrase(self, first: int, last: int) -> bool:
        return self.breaks.isdisjoint(range(first + 1, last + 1))

    def superlatives(self) -> list[tuple[range, bool, str]]:
        """Where each stands, whether it asks for the most, and of what."""
        names = [name for name in lexicon("questions") if name.startswith(("most_", "least_"))]
        return [
            (run, name.startswith("most_"), name.partition("_")[2]) for name in names for run in self.places_of(name)
        ]

    @cached_property
    def noun(self) -> int | None:
        """The word for the things to be listed or counted: the first plural, but not the "names" of "names of towns"."""
        said = self.said
        plurals = [at for at in sorted(self.needed) if _PLURAL.fullmatch(said[at])]
        things = [
            at
            for at in plurals
            if said[at + 1 : at + 2] not in (("of",), ("for",)) and self.in_one_phrase(at, min(at + 1, len(said) - 1))
        ]
        return next(iter(plurals if self.form == "count" else things or plurals), None)


@lru_cache(maxsize=200)
def read_question(text: str, wants_rows: bool = False) -> Question:
    plain = _ABOUT_PAGES.sub(" ", _WHATEVER.sub(" ", text))
    bounds = tuple(filter(None, map(_bound, _BOUND.finditer(plain))))
    plain = " ".join(_BOUND.sub(lambda found: " " if _bound(found) else found[0], plain).replace("#", " ").split())
    sentences = _SENTENCE_END.split(plain)
    first = next((at for at, each in enumerate(sentences) if _ASKS.search(each)), 0)
    asking = " ".join(sentences[first:])
    found, preamble = terms(plain), len(terms(" ".join(sentences[:first])))
    literal = _literal_words(sentences)
    exact = {at for at, each in enumerate(found) if each.word in literal or any(map(str.isdigit, each.word))}
    idle = (lexicon("questions")["frame"], lexicon("reading")["any_list"], lexicon("questions")["listing"])
    meant = {at for at, each in enumerate(found) if not any(each.word in phrases for phrases in idle)}
    # Grounding passes over "new" and "under"; in a question they change the answer.
    meant -= {at for at, each in enumerate(found) if each.filler and each.word not in ("new", "over", "above", "below")}
    cues = sorted((cue.start(), kind) for kind, pattern in _KIND_CUES if (cue := re.search(pattern, fold(asking))))
    breaks = {len(terms(plain[: each.start()])) for each in re.finditer(r"[,;&/?]|\b(?:and|plus)\b", plain)}
    return Question(
        text=text,
        terms=found,
        form="list" if wants_rows else _form(asking),
        kinds=tuple(kind for _, kind in cues),
        exact=frozenset(exact),
        needed=frozenset({at for at in meant if at >= preamble} | exact),
        breaks=frozenset(breaks),
        bounds=bounds,
        whatever=tuple(_WHATEVER.findall(text)),
    )


def _literal_words(sentences: list[str]) -> set[str]:
    quoted = [each for sentence in sentences for each in read_query(sentence).quoted]
    capitals = [each for sentence in sentences for each in re.findall(r"(?<=[\s(])[^\W\d_a-z][\w-]*", sentence)]
    formats = lexicon("questions")["frame"]
    named = [
        each for each in capitals if each[0].isupper() and each != "I" and not (each.isupper() and each in formats)
    ]
    return {term.word for each in quoted + named for term in terms(each)}


def _form(asking: str) -> Form:
    said = lexicon("questions")
    if re.search(r"\bhow many\b|(?<!\w )count\b|\b(?:the|a) (?:number|count|tally) of (?!the\b|an?\b)", asking, re.I):
        return "count"
    several = re.search(r"\b(?:which|what) (?:[\w-]+ )?(?!is|was|has|does)[a-z]+[^su\W]s\b(?<!'s)", asking, re.I)
    several = (
        None
        if not several or re.search(r"\b(?:is|was|does)\b", asking[several.start() : several.end() + 5])
        else several
    )
    return "list" if several or said["listing"].occurs_in(" ".join(words(re.sub(r"\".*?\"", "", asking)))) else "fact"


def _span(text: str) -> tuple[date, date] | None:
    """The first and last day of a day, a month or a year."""
    if month := re.fullmatch(rf"({MONTH}) (\d{{4}})", text, re.I):
        year, number = int(month[2]), month_number(month[1])
        return date(year, number, 1), date(year, number, calendar.monthrange(year, number)[1])
    if re.fullmatch(r"(19|20)\d\d", text):
        return date(int(text), 1, 1), date(int(text), 12, 31)
    day = read_date(text) if re.search(r"\d{4}|to|yes", text) and "/" not in text else None
    return (day, day) if day else None


def _bound(found: re.Match[str]) -> Bound | None:
    before = " ".join(found.string[: found.start()].split()[-4:])
    after = " ".join(found.string[found.end() :].split()[:3])
    is_money = bool(MONEY.search(found[0])) or "cheaper" in found[0]
    if found["time"]:
        span, how = _span(found["day"]), found["time"].lower()
        if not span:
            return None
        day = timedelta(days=1)
        edges = {"before": (None, span[0] - day), "after": (span[1] + day, None), "on or before": (None, span[1])}
        return Bound(
            *edges.get(how, (span[0], None) if how in ("since", "on or after") else span), False, before, after
        )
    if found["range"]:
        first, last = _span(found["low"]), _span(found["high"])
        if first and last:
            return Bound(first[0], last[1], False, before, after)
        low, high = read_number(found["low"]), read_number(found["high"])
        return None if low is None or high is None else Bound(low, high, False, before, after, is_money)
    how, figure = (found["how"] or found["side"]).lower(), read_number(found["figure"] or found["edge"])
    upward = bool(_UPWARD.search(how)) != how.startswith("no ")
    strict = not (found["side"] or re.match(r"at |no |up |.=", how))
    return Bound(figure if upward else None, None if upward else figure, strict, before, after, is_money)
