"""Reading a clause as a click, a tick, or the sending of a form."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import mentions, words
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.profile import shown_in
from surefoot.grounding.query import read_query
from surefoot.grounding.rank import candidates
from surefoot.grounding.results import main_records, opener_of, results_of
from surefoot.grounding.terms import agreement, meet, terms
from surefoot.perception.context import column_title, columns, record_of
from surefoot.perception.page_state import consent_button, cookie_banner, dismiss_button
from surefoot.planners.builtin.explore import unfolding
from surefoot.planners.builtin.facts import facts_in
from surefoot.planners.builtin.forms import send_button
from surefoot.planners.builtin.goal import Clause
from surefoot.planners.builtin.literals import as_digits, unquoted
from surefoot.planners.builtin.moves import NOTHING, Move, Situation
from surefoot.planners.builtin.records import best_records, describe, is_page_of
from surefoot.planners.builtin.targets import Found, find
from surefoot.skills.dialogs import yes_button

_STATE_AT_END = re.compile(
    r"\s+(?:(?:is|are|stays|remains|to|back)\s+)*(?:(?:turned|switched|set to|left)\s+)?(not\s+)?(\w+)$"
)
_TIMES = re.compile(r"\s(twice|(\d\d?|two|three|four|five|six|seven|eight|nine|ten) times)\b")
_UNDER_A_COLUMN = re.compile(
    r"the (?:number|value|figure|text|date|link|cell|entry) (?:under|in) (?:the )?(?P<column>.+?)(?: column| heading)?"
    r"(?: (?:for|of|in|on) (?P<row>.+))?"
)
_POINTS_AT_A_CONTROL = ("click", "open", "choose", "filter", "sort")


def clicks(clause: Clause, now: Situation, *, meaning: bool = False) -> Iterator[Move]:
    """The words after "click" name the control. Any other verb is part of its name: "send the invitation"."""
    among = candidates(now.page, "clickable")
    times = _TIMES.search(clause.rest)
    wordings = [clause.rest[: times.start()] if times else clause.rest]
    wordings += [f"{clause.rest} cell"] if clause.verb_words.lower().startswith("double") else []
    for wording in wordings if clause.verb in _POINTS_AT_A_CONTROL else ():
        if found := find(wording, now, among, place=clause.place, meaning=meaning):
            again = 0 if not times else 1 if times[1] == "twice" else int(as_digits(times[2])) - 1
            for move in _click(found, clause, 0.95 if clause.verb == "choose" else 1.0):
                yield replace(move, then=(move,) * again)
    if clause.verb not in ("click", "keep", "ensure") and words(clause.text):
        verb = [each for each in terms(clause.text) if not each.filler][:1]
        named = [each for each in among if not each.is_field or each.is_toggle]
        # "Delete Bob" is not a click on Bob.
        named = [each for each in named if meet(verb, terms(each.name))]
        if found := find(clause.text, now, named, place=clause.place):
            yield from _click(found, clause, 0.98)


def _click(found: Found, clause: Clause, weight: float) -> Iterator[Move]:
    element, said = found.element, clause.verb_words.lower()
    branch = element if element.role == "treeitem" else element.closest("treeitem")
    if branch and clause.verb == "open" and branch.states & {"collapsed", "expanded"} and element.role != "link":
        yield replace(unfolding(branch) if branch.has("collapsed") else NOTHING, confidence=found.confidence)
    elif element.is_toggle:
        on = element.role == "radio" or clause.verb != "click" or not element.has("checked")
        yield Move("check", {"target": element, "on": on}, found.confidence * weight, doubt=found.doubt)
    elif not element.interactive and (
        found.confidence < (0.72 if element.role == "text" else 0.62)
        or (clause.verb != "click" and column_title(element))
    ):
        return
    elif (clause.verb == "open" and element.has("expanded")) or (element.options and clause.verb in ("click", "open")):
        yield Move(
            NOTHING.action, {"target": element}, found.confidence * 0.95
        )  # a native list is chosen from unopened
    elif not element.is_field or (clause.verb in ("click", "open") and not said.startswith(("press", "hit", "push"))):
        if clause.verb == "open" and looks_like_commit(element) and element.role == "button" and found.confidence < 0.9:
            return
        how = {"double": True} if said.startswith("double") else {"button": "right"} if said.startswith("right") else {}
        yield Move(
            "click",
            {"target": element, **how},
            found.confidence * weight * (0.9 if element.is_field else 1),
            doubt=found.doubt,
        )


def openings(clause: Clause, now: Situation) -> Iterator[Move]:
    """ "Open it" after a search; or a record by a description of it."""
    query = read_query(clause.rest)
    vague = all(
        each.filler
        or at in query.kind_words
        or each.word in lexicon("goals")["thing"]
        or each.word in ("matching", "only")
        for at, each in enumerate(query.terms)
    )
    if vague and (query.kinds - {"record", "link"} or not now.subject):
        return
    if (
        clause.verb == "open"
        and not vague
        and not query.kinds
        and now.last
        and is_page_of(now.page, describe(clause.rest))
    ):
        yield replace(NOTHING, confidence=0.87)
    records = best_records(now.subject if vague else clause.rest, now.page)
    if vague and not records and len(results_of(now.page)) == 1:
        records = main_records(now.page)
    if len(records) == 1 and (records[0].role != "link" or clause.verb == "open") and (opener := opener_of(records[0])):
        yield Move("click", {"target": opener}, 0.92 if vague else 0.74)


def ticks(clause: Clause, now: Situation) -> Iterator[Move]:
    goals = lexicon("goals")
    text, on = clause.rest, clause.verb not in ("uncheck", "off", "clear")
    state = _STATE_AT_END.search(text)
    stated = state is not None and (state[2] in goals["yes"] or state[2] in goals["no"])
    toggles = [each for each in now.page.controls if each.is_toggle]
    if state and stated and (found := find(text[: state.start()], now, toggles, place=clause.place)):
        wanted = (state[2] in goals["yes"]) != bool(state[1])
        yield Move("check", {"target": found.element, "on": wanted and on}, found.confidence, doubt=found.doubt)
    boxes = [each for each in toggles if each.role != "radio"]
    if text.lower().startswith("not ") and (found := find(text[4:], now, boxes)):
        yield Move("check", {"target": found.element, "on": False}, found.confidence - 0.2, doubt=found.doubt)
    if clause.verb in ("ensure", "keep"):
        return
    if clause.verb in ("set", "type", "add", ""):  # "set Tier to Gold" may name a radio button
        toggles = [each for each in toggles if each.role == "radio"]
    if found := find(text, now, toggles, place=clause.place):
        flips = clause.verb_words.lower() in ("toggle", "flip")
        yield Move(
            "check",
            {"target": found.element, "on": not found.element.has("checked") if flips else on},
            found.confidence * 0.99,
            doubt=found.doubt,
        )
    if clause.verb in ("check", "uncheck", "choose") and len(records := best_records(text, now.page)) == 1:
        boxes = [each for each in records[0].walk() if each.is_toggle]
        if boxes and (len(boxes) == 1 or boxes[0].box.x < records[0].box.x + 80):
            yield Move("check", {"target": boxes[0], "on": on}, 0.78)


def submissions(clause: Clause, now: Situation) -> Iterator[Move]:
    """ "Save it" sends the form in hand, whatever its button is called."""
    goals, field = lexicon("goals"), now.current(now.last_field)
    text = clause.rest if clause.verb == "click" else clause.text
    size = goals["submit"].at(words(text))
    if (
        not size
        or not field
        or clause.is_carried
        or not all(
            mentions(shown_in(now.page.root), each.text) or each.text.lower() in text.lower().split()[:1]
            for each in facts_in(unquoted(text))
        )
        or not _is_about_the_page(words(text)[size:], now)
    ):
        return
    if button := send_button(field, now.page, text):
        yield Move("click", {"target": button}, 0.8)


def _is_about_the_page(said: tuple[str, ...], now: Situation) -> bool:
    shown = terms(f"{now.page.title} {shown_in(now.page.modal or now.page.root)[:5000]}")
    asked = [each for each in terms(" ".join(said)) if not each.filler and each.word not in lexicon("goals")["thing"]]
    strange = [each for each in asked if each.word != "button" and not any(agreement(each, other) for other in shown)]
    return len(strange) <= (len(asked) == 1 and asked[0].word.isalpha())


def answers(clause: Clause, now: Situation) -> Iterator[Move]:
    """Saying yes or no to what the page has asked: a confirmation, a cookie banner, a pop-up."""
    page, vocabulary = now.page, lexicon("page")
    if vocabulary["cookies"].occurs_in(str(clause)) and clause.verb != "click":
        banner = cookie_banner(page)
        accepts = clause.verb == "confirm" or clause.text.lower().startswith(("allow", "agree"))
        button = banner and consent_button(
            banner, accept=accepts and not vocabulary["decline_cookies"].occurs_in(clause.text)
        )
        yield Move("click", {"target": button}, 0.9) if button else Move(NOTHING.action, {}, 0.7)
    elif clause.verb == "dismiss" and _is_about_the_page(words(clause.rest), now):
        dialog = page.modal or next((each for each in page.elements if each.role == "dialog"), None)
        if dialog and (button := dismiss_button(dialog)):
            yield Move("click", {"target": button}, 0.8)
    elif is_confirmation(clause) and now.last and (button := yes_button(page, now.last.name) or yes_button(page)):
        yield Move("click", {"target": button}, 0.85)


def is_confirmation(clause: Clause) -> bool:
    text = clause.rest if clause.verb in ("click", "choose") else clause.text
    return clause.verb == "confirm" or (
        lexicon("page")["affirm"].begins(text) and not text.lower().startswith("continue")
    )


def transfers(clause: Clause, now: Situation) -> Iterator[Move]:
    """The arrow between two lists, once something has been selected in the first."""
    source = now.current(now.last)
    if (
        source
        and {"move", "moves", "arrow", "transfer", "across", "over"} & set(words(clause.text))
        and (arrow := transfer_button(source, now))
    ):
        yield Move("click", {"target": arrow}, 0.82)


def transfer_button(source: Element, now: Situation) -> Element | None:
    lists = (each for each in now.page.fields if each.role == "listbox" and abs(each.box.y - source.box.y) < 120)
    chosen = next((each for each in lists if each.box.x > source.box.right), None)
    if source.role != "listbox" or not chosen:
        return None
    between = (
        each
        for each in now.page.controls
        if source.box.right <= each.box.centre.x <= chosen.box.x and each.box.gap(source.box) < 100
    )
    return next(
        (
            each
            for each in between
            if "all" not in words(each.name) and not each.has("disabled") and record_of(each) is not each
        ),
        None,
    )


def account_menus(clause: Clause, now: Situation) -> Iterator[Move]:
    """ "My name at the top right" shows whoever is logged in, or a picture of them."""
    if not lexicon("goals")["own_account"].occurs_in(clause.rest):
        return
    marks = {"user", "avatar", "account", "profile", "person"}

    def is_theirs(control: Element) -> bool:
        said = words(" ".join([control.name, *(control.attributes.get(each, "") for each in ("icon", "class", "id"))]))
        pictures = (word for each in control.walk() if each.role == "img" for word in words(each.name))
        return not (marks | set(words(now.user)[:1])).isdisjoint((*said, *pictures))

    at_an_edge = (each for each in now.page.controls if each.closest("banner", "navigation", "complementary"))
    theirs = [each for each in at_an_edge if is_theirs(each) and not (each.is_field or looks_like_commit(each))]
    if len(theirs) == 1:
        yield Move("click", {"target": theirs[0]}, 0.8)


def stars(clause: Clause, now: Situation) -> Iterator[Move]:
    asked = re.search(r"\b(\d|one|two|three|four|five)[ -]stars?\b", clause.text, re.I)
    drawn = [each for each in now.page.controls if "star" in words(f"{each.name} {each.attributes.get('icon', '')}")]
    if asked and 3 <= len(drawn) <= 10 and len({round(each.box.y) for each in drawn}) == 1:
        in_order = sorted(drawn, key=lambda each: each.box.x)
        for star in in_order[int(as_digits(asked[1])) - 1 :][:1]:
            yield Move("click", {"target": star}, 0.8, accounts_for=asked[0])


def rows(clause: Clause, now: Situation) -> Iterator[Move]:
    """ "Bob's row > Actions" only says which row the next steps are in."""
    named = re.fullmatch(r"(?:the )?(?:(?:row|line) (?:for|of) (.+)|(.+?)(?:'s)? (?:row|line))", clause.text)
    if named and len(best_records(subject := named[1] or named[2], now.page)) == 1:
        yield Move(NOTHING.action, {"subject": subject}, 0.99)


def page_numbers(clause: Clause, now: Situation) -> Iterator[Move]:
    if numbered := re.fullmatch(r"(?:the )?page (\d+)(?: of .*)?", clause.rest, re.I):
        links = [each for each in now.page.controls if each.name == numbered[1] and not column_title(each)]
        if len({each.attributes.get("href") for each in links}) == 1:
            yield Move("click", {"target": links[0]}, 0.85)


def cells_named(clause: Clause, now: Situation) -> Iterator[Move]:
    """ "In Elm's row, click the number under Stock" names a cell by its row and its column."""
    under = _UNDER_A_COLUMN.fullmatch(clause.rest)
    row = under and (under["row"] or clause.place or now.subject)
    records = best_records(row, now.page) if row else []
    for cell in columns(records[0]) if under and len(records) == 1 else ():
        if under and words(column_title(cell)) == words(unquoted(under["column"])):
            parts = [each for each in cell.walk() if each.interactive or each.role == "text"]
            yield from (Move("click", {"target": each}, 0.95) for each in parts[:1])
