"""What a clause means on this page: every reader proposes moves, and the surest wins."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from surefoot.core.lexicon import lexicon
from surefoot.core.text import words
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.rank import LIKELY, SURE
from surefoot.grounding.terms import terms
from surefoot.planners.builtin import controls, gestures
from surefoot.planners.builtin.goal import Clause
from surefoot.planners.builtin.literals import is_quoted
from surefoot.planners.builtin.moves import NOTHING, Move, Situation
from surefoot.planners.builtin.settings import replacements, settings
from surefoot.planners.builtin.sorting import sorts
from surefoot.planners.builtin.targets import find
from surefoot.planners.builtin.values import is_long_text
from surefoot.planners.builtin.verbs import begins_with_a_verb

Reader = Callable[[Clause, Situation], Iterator[Move]]

_MOST_JOINED = 5
_STAYS_ON_THE_PAGE = ("fill", "select", "check", "slide", "upload", "scroll", NOTHING.action)
_KINDS_OF_CONTROL = frozenset({"the", "button", "link", "box", "tab", "page", "menu", "section"})


def _clearings(clause: Clause, now: Situation) -> Iterator[Move]:
    fields = [each for each in now.page.fields if each.has("editable")]
    if found := find(clause.rest, now, fields, place=clause.place):
        yield Move("fill", {"target": found.element, "text": ""}, found.confidence, doubt=found.doubt)


def _idle(clause: Clause, now: Situation) -> Iterator[Move]:
    """ "Leave the rest" and "fill those in" ask for nothing that the other clauses do not."""
    vague = all(
        each.filler or each.word in lexicon("goals")["thing"] or each.word in ("following", "follows")
        for each in terms(clause.rest)
    )
    leaves_something = clause.verb_words.lower() == "leave" and re.match(r"an? ", clause.rest)
    if vague or (clause.verb == "keep" and not leaves_something):
        yield replace(NOTHING, confidence=0.65)


def _browsing(clause: Clause, now: Situation) -> Iterator[Move]:
    """Whatever is missed is looked for in the other tabs and folds anyway."""
    yield replace(NOTHING, confidence=0.7)


def _history(clause: Clause, now: Situation) -> Iterator[Move]:
    if set(words(clause.rest)) <= {"the", "page", "a", "one", "it"}:
        yield Move(clause.verb, {}, 0.9)


_SETTING: tuple[Reader, ...] = (settings, controls.ticks, gestures.uploads)
_WAYS_IN: tuple[Reader, ...] = (controls.account_menus, controls.page_numbers)
_READERS: dict[str, tuple[Reader, ...]] = {
    "click": (
        controls.openings,
        controls.cells_named,
        controls.submissions,
        controls.transfers,
        gestures.keys,
        sorts,
        *_WAYS_IN,
    ),
    "open": (controls.openings, gestures.addresses, gestures.tabs, *_WAYS_IN),
    "dismiss": (gestures.tabs,),
    "type": (*_SETTING, gestures.pastes),
    "fill": (*_SETTING, _idle),
    "set": (*_SETTING, replacements, gestures.slides, controls.submissions, gestures.tabs),
    "add": (*_SETTING, controls.submissions, controls.transfers),
    "choose": (*_SETTING, gestures.slides, gestures.selections),
    "clear": (_clearings, controls.ticks),
    "check": (controls.ticks, settings),
    "uncheck": (controls.ticks,),
    "on": (controls.ticks,),
    "off": (controls.ticks,),
    "ensure": (controls.ticks, gestures.assertions),
    "keep": (controls.ticks, _idle),
    "search": (gestures.searches,),
    "find": (gestures.searches, _idle),
    "browse": (_browsing,),
    "copy": (gestures.copies,),
    "filter": (gestures.searches, settings, controls.ticks),
    "sort": (settings, sorts),
    "upload": (gestures.uploads,),
    "download": (gestures.downloads,),
    "drag": (gestures.drags, gestures.slides, settings, controls.transfers),
    "hold": (gestures.holds,),
    "hover": (gestures.hovers,),
    "scroll": (gestures.scrolls,),
    "wait": (gestures.waits,),
    "back": (_history,),
    "reload": (_history,),
    "confirm": (controls.submissions, controls.ticks),
    "": (*_SETTING, controls.rows, controls.submissions, gestures.addresses),
}
_ALWAYS: tuple[Reader, ...] = (controls.clicks, controls.answers, controls.stars, gestures.calendar_moves)


@dataclass(frozen=True)
class Reading:
    move: Move
    clause: Clause
    length: int = 1
    """How many of the proposed clauses it turned out to be."""
    by_meaning: bool = False


def is_commit(move: Move) -> bool:
    return move.action in ("click", "hold") and move.target is not None and looks_like_commit(move.target)


def best_move(clause: Clause, now: Situation, *, meaning: bool = False) -> Move | None:
    """None unless some reading is sure enough to act on. It may still have a `doubt`."""
    if meaning:
        proposed = [*controls.clicks(clause, now, meaning=True)]
        proposed += settings(clause, now, meaning=True) if settings in _READERS.get(clause.verb, ()) else ()
    else:
        proposed = [move for reader in (*_READERS.get(clause.verb, ()), *_ALWAYS) for move in reader(clause, now)]
    usable = [each for each in proposed if each.confidence >= (SURE if is_commit(each) else LIKELY)]
    usable = [each for each in usable if not (clause.is_carried and is_commit(each) and clause.verb != "click")]
    return max(usable, key=lambda each: each.confidence - 0.12 * bool(each.doubt), default=None)


def read(
    clauses: Sequence[Clause], now: Situation, previous: Clause | None, *, meaning: bool = False
) -> Reading | None:
    """The first of the clauses, with as many of the next as belong to it."""
    alone = _read_one(clauses[0], now, previous, meaning)
    best, joined = alone, clauses[0]
    for length, following in enumerate(clauses[1:_MOST_JOINED], 2):
        points_at_a_value = following.cut == "path" and length == 2 and (not best or _only_names_a_field(best.move))
        if following.cut != "soft" and not points_at_a_value and not (best and _runs_on(best, following, now)):
            break
        joined = joined.joined(following)
        best = None if points_at_a_value and _read_one(joined, now, previous, meaning) else best
        together = _read_one(joined, now, previous, meaning)
        if together and _is_better_joined(together.move, best, following, now):
            best = replace(together, length=length)
    return best


def preview(clauses: Sequence[Clause], now: Situation) -> Iterator[tuple[Clause, Reading | None, bool]]:
    """Each clause, its reading, and whether this page would still be in view. Only then is it read."""
    now, previous, in_view = replace(now), None, True
    while clauses:
        reading = read(clauses, now, previous) if in_view else None
        yield reading.clause if reading else clauses[0], reading, in_view
        if reading:
            move, previous = reading.move, reading.clause
            now.last_field = move.target if move.target and move.target.is_field else now.last_field
        in_view = reading is not None and move.action in _STAYS_ON_THE_PAGE and not move.then
        clauses = clauses[reading.length if reading else 1 :]


def _only_names_a_field(move: Move) -> bool:
    return move.action in ("click", NOTHING.action) and move.target is not None and move.target.is_field


def _read_one(clause: Clause, now: Situation, previous: Clause | None, meaning: bool) -> Reading | None:
    wordings = [clause]
    if (not clause.verb and not lexicon("goals")["submit"].begins(clause.text)) or (
        not clause.verb and clause.cut == "path"
    ):
        # "Tick A, B and C", "open Coupons, then WELCOME", "Products > Lamps".
        carried = previous.verb_words if previous and previous.verb not in ("keep", "search", "find", "") else ""
        if previous and carried and clause.cut != "path":
            wordings.append(replace(clause, verb=previous.verb, text=f"{carried} {clause.text}", is_carried=True))
        if clause.cut == "path" or not (carried or begins_with_a_verb(clause.text)):
            wordings.append(replace(clause, verb="open", text=f"open {clause.text}"))
    if previous and previous.verb in ("check", "uncheck", "on", "off") and clause.cut == "soft" and wordings[1:]:
        carried_on = best_move(wordings[1], now)
        if carried_on and carried_on.action == "check":
            return Reading(carried_on, wordings[1])
    moves = [(each, best_move(each, now, meaning=meaning)) for each in wordings]
    # A carried verb is a guess, and is not enough to put stray words into whatever field is free.
    readings = [
        Reading(move, each, by_meaning=meaning)
        for each, move in moves
        if move and (each is clause or move.confidence > 0.76 + 0.05 * (move.action == "fill"))
    ]
    return max(readings, key=lambda each: each.move.confidence - 0.12 * bool(each.move.doubt), default=None)


def _runs_on(reading: Reading, following: Clause, now: Situation) -> bool:
    """Unquoted text for a message box may hold full stops of its own."""
    field = reading.move.target
    return (
        reading.move.action == "fill"
        and field is not None
        and is_long_text(field)
        and "\n" not in following.joint
        and "then" not in following.joint
    )


def _is_better_joined(together: Move, apart: Reading | None, following: Clause, now: Situation) -> bool:
    if together.action in ("click", "check") and together.target:
        more = set(words(following.text)) - _KINDS_OF_CONTROL
        return together.confidence >= 0.85 and more <= set(words(together.target.name))
    if together.action == "slide":
        return not (apart and apart.move.then) and not following.verb and any(map(str.isdigit, following.text))
    if together.action == "select" and together.confidence > 0.94 and together.target and together.target.options:
        return True
    if together.action not in ("fill", "select") or (following.verb and (apart or following.verb in ("click", "keep"))):
        return False
    if not apart:
        return True
    value = str(apart.move.params.get("text") or apart.move.params.get("option") or "")
    ends_in_value = bool(value) and apart.clause.text.endswith(value) and not is_quoted(apart.clause.text.split()[-1])
    if (
        not ends_in_value
        or lexicon("page")["commit"].begins(following.text)
        or lexicon("goals")["submit"].begins(following.text)
    ):
        return False
    if together.confidence > apart.move.confidence + 0.05:
        return True
    field = together.target
    continues = all(not each[0].islower() for each in following.text.split()) or (
        field is not None and is_long_text(field)
    )
    return continues and field is apart.move.target and _read_one(following, now, apart.clause, meaning=False) is None
