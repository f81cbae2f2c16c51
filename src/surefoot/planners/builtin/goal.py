"""A goal cut into clauses. The cuts are only proposals: the page decides later whether "Save and close" is one or two."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from surefoot.core.lexicon import lexicon
from surefoot.core.text import words
from surefoot.planners.builtin.literals import masked
from surefoot.planners.builtin.rewording import as_orders, without_closing_lead_in, without_lead_in, without_tail
from surefoot.planners.builtin.verbs import ON_THE_PAGE, WORD, after_words, as_an_order, begins_with_a_verb, verb_of

_BULLET = re.compile(
    r"""(?:^|(?<=\n))[ \t]*(?:[-*•]+|(?:step\ )?\d{1,2}[.):]|(?:-\ )?\[[ x]?\])\s+
      | (?:^|(?<=\s))\(?[\da-h]\)\s+ | (?<=[.;:]\ )\d\.\s+(?=[A-Za-z])""",
    re.I | re.X,
)
_CUT = re.compile(
    r"""(?P<hard>\s*\n\s* | [.!;]+(?:\s+|$) | (?<=\?)\s+ | \s+(?:—|–|--|-|\|)\s+
      | :\s+(?=(?:click|open|go\ to|navigate|press|select|log\ in)\ ) | ,?(?<!\bis)\s+(?:and\s+)?then\s+)
      | (?P<path>\s*(?:→|->|=>|»|›)\s* | \s+>+\s+ | (?<=[^\W\d])>(?=[^\W\d]) | (?-i:\ /\ (?=[A-Z][a-z])))
      | (?P<soft>,\s*(?:and\s+)? | \s+(?:and|&|n)\s+ | \s+(?=(?:but|without|so|because|while\ (?:keep|leav)ing)\s))""",
    re.I | re.X,
)
_QUOTED_SENTENCE_END = re.compile(r"""(?<=\w[.!?]["”])(?=\s+(?:[A-Z][a-z]+|I)\b)""")
_DETAILS_IN_BRACKETS = re.compile(r"(\b(?:form|details|fields)) \(([^()]+)\)")
_LEAVING_IN_BRACKETS = re.compile(r" \(((?:leave|keep) [^()]+)\)(?=[,.;]|$)")
_PLACE_FIRST = re.compile(r"(?:in|under|on|from|inside|within|at|for|next to|beside)\s", re.I)
_MOST_PLACE_WORDS = 10
_WHEN_IT_COMES = re.compile(
    r"(if|when|once|after|as soon as) (?:(?:it|the|an?|any|that|you're|you are)\b[\w' ]* )?"
    r"(?:appears?|pops up|shows up|comes up|opens|loads|has loaded|asks(?: [\w ]+)?"
    r"|asked(?: [\w ]+)?|prompted(?: [\w ]+)?|is shown|is open|there|needed|necessary|logged in)",
    re.I,
)
_IF_THERE = re.compile(
    r"\bif (?:(?:it|one) (?:asks|appears|shows)|asked|prompted|needed|necessary|there is one|any|present)$", re.I
)
_LEAVES_ALONE = re.compile(
    r"\b(?:empty|blank|alone|as|unchanged|untouched|default|defaults|rest|else|same|other|\w+ed|on|off)\b", re.I
)
_STAYS = re.compile(
    r"^not\b|\b(?:stays?|remains?) (?:as|put|the same|unchanged|where)\b|\b(?:can|should|must) (?:stay|remain)\b"
    r"|\b(?:must|should)(?: not|n't) (?:be )?(?:chang|touch)|\bleft alone$|\b(?:untouched|unchanged)$|^only that one$",
    re.I,
)
_WHICH_IT_IS_NOT = re.compile(r"(?<=\S) \((?i:not) (?:the |[A-Z\d\"'“])[^()]*\)")
_BEFORE = re.compile(r"before (?:you )?(.+)", re.I)
_MAY_TAKE_A_COLON = ("search", "click", "open", "choose", "check", "filter", "fill")


@dataclass(frozen=True)
class Clause:
    text: str
    verb: str = ""
    """The name of a `verb_*` list in goals.toml; empty if it begins with none."""
    rest: str = ""
    """What follows the verb."""
    place: str = ""
    """Where it said to look, before the verb: "in the filter panel"."""
    cut: str = "hard"
    """How it was parted from the clause before: `hard`, `soft` (a comma or "and") or `path` (an arrow)."""
    joint: str = ""
    """The very characters of that cut."""
    is_optional: bool = False
    """Whether it applies only if its target is there: "if a banner appears, close it"."""
    is_carried: bool = False
    """Whether its verb was not said, and is only taken over from the clause before."""

    source: str = field(default="", compare=False)
    """As it was written, with its lead-in and its tail."""
    trigger: str = ""
    """What it waits for: "once the dialog opens"."""

    @property
    def is_negative(self) -> bool:
        return self.verb == "keep" and self.text.lower().startswith(("d", "without", "n"))

    def joined(self, following: Clause) -> Clause:
        more = following.joint + following.text
        return replace(self, text=self.text + more, rest=self.rest + more)

    @property
    def verb_words(self) -> str:
        return self.text.removesuffix(self.rest).strip()

    def __str__(self) -> str:
        return f"{self.place} {self.text}".strip()


def clauses_of(goal: str) -> list[Clause]:
    found: list[Clause] = []
    afterwards: list[Clause] = []
    place = trigger = ""
    for cut, joint, piece in _pieces(goal):
        text = without_lead_in(piece)
        if place and (joint.strip() == "." or len(place.split()) > _MOST_PLACE_WORDS):
            found.append(Clause(place, rest=place))  # it is more than a place, and may not be passed over as one
            place = ""
        if before := _BEFORE.fullmatch(text):
            afterwards.append(replace(read_clause(as_an_order(before[1])), source=before[1]))
        elif _WHEN_IT_COMES.fullmatch(masked(text).strip("()")):
            trigger = text.strip("()")
        elif _PLACE_FIRST.match(text) and not read_clause(text).verb and not place:
            place = text
        elif words(text) and text not in lexicon("goals")["pleasantry"]:
            for part in as_orders(text):
                clause = replace(read_clause(part), cut=cut, joint=joint + piece[: piece.find(text)])
                optional = trigger.lower().startswith("if") or _IF_THERE.search(masked(part)) is not None
                clause = replace(clause, is_optional=optional, source=piece, trigger=trigger)
                found.append(replace(clause, place=place, cut="hard") if place else clause)
                place = trigger = ""
    if trigger and found:
        found[-1] = replace(found[-1], trigger=trigger)
    said = set(map(_first_word_of_target, found))
    return [
        *found,
        *([read_clause(place)] if place else []),
        *(each for each in afterwards if _first_word_of_target(each) not in said),
    ]


def parts_of(goal: str) -> list[str]:
    """The clauses of a goal, as text."""
    return list(map(str, clauses_of(goal)))


def _first_word_of_target(clause: Clause) -> tuple[str, ...]:
    return words(clause.rest if clause.verb == "click" else clause.text)[:1]


def _pieces(goal: str) -> list[tuple[str, str, str]]:
    goal = _QUOTED_SENTENCE_END.sub(".", _DETAILS_IN_BRACKETS.sub(r"\1: \2", goal))
    for aside in reversed(list(_LEAVING_IN_BRACKETS.finditer(masked(goal)))):
        goal = f"{goal[: aside.start()]}, {goal[slice(*aside.span(1))]}{goal[aside.end() :]}"
    for bullet in reversed(list(_BULLET.finditer(masked(goal)))):
        goal = f"{goal[: bullet.start()]}\n{goal[bullet.end() :]}"
    pieces, at, cut, joint = [], 0, "hard", ""
    for found in _CUT.finditer(masked(goal)):
        pieces.append((cut, joint, goal[at : found.start()].strip()))
        at, cut, joint = found.end(), found.lastgroup or "hard", goal[found.start() : found.end()]
    return [*pieces, (cut, joint, goal[at:].strip())]


def read_clause(text: str) -> Clause:
    asks = text.endswith("?") and (lexicon("goals")["opens_a_question"].begins(text) or not begins_with_a_verb(text))
    text = _WHICH_IT_IS_NOT.sub("", text)
    text, place = without_tail(text if asks or verb_of(text)[0] == "ask" else text.rstrip("?")), ""
    if _PLACE_FIRST.match(text):
        starts = [each.start() for each in WORD.finditer(masked(text))][2:]
        at = next((at for at in starts if text[at].islower() and verb_of(text[at:])[0] in ON_THE_PAGE), 0)
        place, text = without_closing_lead_in(text[:at].strip()), text[at:]
    verb, size = verb_of(text)
    if verb and not place and verb not in _MAY_TAKE_A_COLON and re.match(r"[\w ]{0,12}[:=]\s", text):
        verb = ""  # "Type: Bug" names a field
    if re.match(r"leave an? ", text, re.I):
        verb = "add"
    elif words(text)[:1] == ("leave",) and not _LEAVES_ALONE.search(masked(text)):
        verb = ""  # "leave the group" is a thing to do
    if not verb and (asks or _STAYS.search(masked(text))):
        verb, size = "ask" if asks else "keep", 0
    return Clause(text, verb, after_words(text, size) if verb else text, place)
