"""A goal cut into clauses. The cuts are only proposals: the page decides later whether "Save and close" is one or two."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from surefoot.core.lexicon import Phrases, lexicon
from surefoot.core.text import words
from surefoot.navigators.builtin.literals import masked

_BULLET = re.compile(
    r"(?:^|(?<=\n))[ \t]*(?:[-*•]|(?:step )?\d{1,2}[.):])\s+|(?<=\s)\(?\d\)\s+|(?<=[.;:] )\d\.\s+(?=[A-Za-z])", re.I
)
_CUT = re.compile(
    r"""(?P<hard>\s*\n\s* | [.!;]+(?:\s+|$) | (?<=\?)\s+
      | :\s+(?=(?:click|open|go\ to|press|log\ in)\ ) | ,?\s+(?:and\s+)?then\s+ | \s+(?:—|–|--|-)\s+)
      | (?P<path>\s*(?:→|->|=>|»|›)\s* | \s+>+\s+ | (?<=[^\W\d])>(?=[^\W\d]))
      | (?P<soft>,\s*(?:and\s+)? | \s+(?:and|&)\s+ | \s+(?=(?:but|without|so)\s))""",
    re.I | re.X,
)
_PLACE_FIRST = re.compile(r"(?:in|under|on|from|inside|within|at|for|next to|beside)\s", re.I)
_AFTER = re.compile(
    r"(.+?),? (?:after|once you have|once you've) ((?:tick|check|click|select|choos|enter|typ|fill|set|chang|press|add)\w*\b.+)",
    re.I,
)
_WHEN_IT_COMES = re.compile(
    r"(if|when|once|after|as soon as) (?:(?:it|the|an?|any|that|you're|you are)\b[\w' ]* )?"
    r"(?:appears?|pops up|shows up|comes up"
    r"|opens|loads|has loaded|asks(?: [\w ]+)?"
    r"|asked(?: [\w ]+)?|prompted(?: [\w ]+)?|is shown|is open|there|needed|necessary|logged in)",
    re.I,
)
_IF_THERE = re.compile(
    r"\bif (?:it (?:asks|appears|shows)|asked|prompted|needed|necessary|there is one|any|present)$", re.I
)
_LEAVES_ALONE = re.compile(
    r"\b(?:empty|blank|alone|as|unchanged|untouched|default|defaults|rest|else|same|other|\w+ed|on|off)\b", re.I
)
_BEFORE = re.compile(r"before (?:you )?(.+)", re.I)
_THEN_BEFORE = re.compile(r"(.+?) before (?:you )?((?:sav|submit|click|press|send|hit)\w*\b.*)", re.I)
_WISH = re.compile(
    r"""(?: (?:get|have|(?:i|we)\ (?:want|need|would\ like)|(?:i|we)'d\ like)\ (?!an?\ )(?P<wanted>.+?)(?:\ to\ be)?
          | (?P<needing>.+?)\ (?:(?:needs?|has|have)\ to\ be|(?:should|must|can)\ (?:now\ )?be|needs?) )
        \ (?P<done>[a-z]+(?:ed|ing))(?:\ (?:to|as|from|with|for|on|off|in|now|please)\b.*)?""",
    re.I | re.X,
)
_DETAILS_IN_BRACKETS = re.compile(r"(\b(?:form|details|fields)) \(([^()]+)\)")
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_MOST_PLACE_WORDS = 10
_OPENS_A_QUESTION = (
    "is",
    "are",
    "was",
    "were",
    "does",
    "do",
    "did",
    "has",
    "have",
    "can",
    "will",
    "when",
    "any",
    "at",
    "on",
    "in",
    "for",
)
_ON_THE_PAGE = frozenset(
    {"click", "open", "type", "fill", "choose", "check", "uncheck", "search", "set", "on", "off", "upload"}
)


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
    place, optional = "", False
    for cut, joint, piece in _pieces(_DETAILS_IN_BRACKETS.sub(r"\1: \2", goal)):
        text = without_lead_in(piece)
        if place and (joint.strip() == "." or len(place.split()) > _MOST_PLACE_WORDS):
            found.append(Clause(place, rest=place))  # it is more than a place, and may not be passed over as one
            place = ""
        if before := _BEFORE.fullmatch(text):
            afterwards.append(read_clause(_as_an_order(before[1])))
        elif waiting := _WHEN_IT_COMES.fullmatch(masked(text)):
            optional = waiting[1].lower() == "if"
        elif _PLACE_FIRST.match(text) and not read_clause(text).verb and not place:
            place = text
        elif words(text) and text not in lexicon("goals")["pleasantry"]:
            for part in _in_order(text):
                clause = replace(read_clause(part), cut=cut, joint=joint + piece[: piece.find(text)])
                clause = replace(clause, is_optional=optional or _IF_THERE.search(masked(part)) is not None)
                found.append(replace(clause, place=place, cut="hard") if place else clause)
                place, optional = "", False
    said = set(map(_first_word_of_target, found))
    return [
        *found,
        *([read_clause(place)] if place else []),
        *(each for each in afterwards if _first_word_of_target(each) not in said),
    ]


def _first_word_of_target(clause: Clause) -> tuple[str, ...]:
    return words(clause.rest if clause.verb == "click" else clause.text)[:1]


def _pieces(goal: str) -> list[tuple[str, str, str]]:
    for bullet in reversed(list(_BULLET.finditer(masked(goal)))):
        goal = f"{goal[: bullet.start()]}\n{goal[bullet.end() :]}"
    pieces, at, cut, joint = [], 0, "hard", ""
    for found in _CUT.finditer(masked(goal)):
        pieces.append((cut, joint, goal[at : found.start()].strip()))
        at, cut, joint = found.end(), found.lastgroup or "hard", goal[found.start() : found.end()]
    return [*pieces, (cut, joint, goal[at:].strip())]


def _in_order(text: str) -> list[str]:
    """A clause such as "save after ticking Agree" names its second step first."""
    text = _in_the_active(text)
    if found := _AFTER.fullmatch(masked(text)):
        return [_as_an_order(text[found.start(2) :]), text[: found.end(1)]]
    if found := _THEN_BEFORE.fullmatch(masked(text)):
        return [text[: found.end(1)], _as_an_order(text[found.start(2) :])]
    return [text]


def _in_the_active(text: str) -> str:
    """From "get it published" and "it needs to be published" to "publish it"."""
    found = _WISH.fullmatch(masked(text))
    if not found or (verb := _bare_verb(found["done"])) == found["done"]:
        return text
    thing = found.span("wanted" if found["wanted"] else "needing")
    return f"{verb} {text[slice(*thing)]}{text[found.end('done') :]}"


def _as_an_order(text: str) -> str:
    """From "ticking Agree" to "tick Agree"."""
    first, _, rest = text.partition(" ")
    return f"{_bare_verb(first)} {rest}".strip()


def _bare_verb(word: str) -> str:
    root = re.sub(r"(ing|ed)$", "", word)
    return next((each for each in (root, root + "e", root[:-1]) if begins_with_a_verb(each)), word)


def begins_with_a_verb(text: str) -> bool:
    lists = (lexicon("page")["commit"], *(lexicon("goals")[each] for each in ("submit", "change", "act")))
    return bool(_verb_of(text)[0]) or any(each.begins(text) for each in lists)


def after_words(text: str, count: int) -> str:
    """The text from its word number `count` on, with the quotation mark that opens it."""
    spans = [each.span() for each in _WORD.finditer(text)]
    return text[spans[count - 1][1] :].lstrip(" :,") if 0 < count <= len(spans) else text


def _leading(text: str, phrases: Phrases) -> int:
    """The "SO" of "SO-1041" is no word of the language."""
    return phrases.at(words(text)) if text[:1].isalpha() and not re.match(r"\w+[-_@.]\w*\d", text) else 0


def without_lead_in(text: str) -> str:
    """ "Next" alone is a button's name, and "First name: Ada" a field's; neither is a lead-in."""
    text = text.lstrip(" :,")
    if text.lower().startswith("let "):  # not "let's"
        return text
    while (count := _leading(text, lexicon("goals")["lead_in"])) and (rest := after_words(text, count)):
        if (
            words(text)[0] in ("first", "last", "second", "next", "third", "step")
            and not _verb_of(without_lead_in(rest))[0]
        ):
            break
        text = rest
    return (
        "" if text.lower() in ("first", "then", "and", "also", "finally", "now", "lastly", "so", "after that") else text
    )


def without_tail(text: str) -> str:
    said, tail = words(masked(text)), lexicon("goals")["tail"]
    spans = [each.start() for each in _WORD.finditer(masked(text))]
    for start in range(1, len(said)):
        if tail.at(said, start) == len(said) - start and len(spans) == len(said) and text[spans[start]].islower():
            return without_tail(text[: spans[start]].rstrip(" ,("))
    return text


def _verb_of(text: str) -> tuple[str, int]:
    sizes = {name[5:]: _leading(text, each) for name, each in lexicon("goals").items() if name.startswith("verb_")}
    verb = max(sizes, key=sizes.__getitem__)
    return (verb, sizes[verb]) if sizes[verb] else ("", 0)


def read_clause(text: str) -> Clause:
    asks = text.endswith("?") and words(text)[0] in _OPENS_A_QUESTION
    text, place = without_tail(text if asks or _verb_of(text)[0] == "ask" else text.rstrip("?")), ""
    if _PLACE_FIRST.match(text):
        starts = (each.start() for each in _WORD.finditer(masked(text)))
        at = next((at for at in list(starts)[2:] if text[at].islower() and _verb_of(text[at:])[0] in _ON_THE_PAGE), 0)
        place, text = text[:at].strip(), text[at:]
    verb, size = _verb_of(text)
    if (
        verb
        and not place
        and re.match(r"[\w ]{0,12}[:=]\s", text)
        and verb not in ("search", "click", "open", "choose", "check", "filter", "fill")
    ):
        verb = ""  # "Type: Bug" names a field
    if re.match(r"leave an? ", text, re.I):
        verb = "add"
    elif words(text)[:1] == ("leave",) and not _LEAVES_ALONE.search(masked(text)):
        verb = ""  # "leave the group" is a thing to do
    if not verb and asks:
        verb, size = "ask", 0
    return Clause(text, verb, after_words(text, size) if verb else text, place)
