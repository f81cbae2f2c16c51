"""Reading the clauses whose verb says exactly what to do: search, upload, drag, scroll, wait and the like."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from surefoot.actions.gestures.calendar import open_calendar
from surefoot.core.dates import DATE, MONTH, month_number
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import fold, mentions, words
from surefoot.grounding.query import read_query
from surefoot.grounding.rank import LIKELY, candidates
from surefoot.grounding.terms import terms
from surefoot.perception.page_state import search_boxes
from surefoot.planners.builtin.goal import Clause
from surefoot.planners.builtin.literals import NUMBER, as_digits, masked, quotations, unquoted
from surefoot.planners.builtin.moves import NOTHING, Move, Situation
from surefoot.planners.builtin.records import best_records
from surefoot.planners.builtin.targets import find
from surefoot.policy.addresses import ADDRESS

_SEARCH_PLACE = re.compile(r"\s+(?:with|using|via|in|from|at|on)\s+(?:the\s.*|search.*)", re.I)
_DESTINATION = re.compile(
    r"\s+(?:(?:over|across|up|down)\s+)?(?:in ?to|on ?to|to|in|on|over|above|below|before|after)\s+", re.I
)
_POSITION = re.compile(
    r"\s(?:to the (?P<place>top|bottom|start|end|\w+(?= (?:position|place|spot)))(?: position| place| spot)?(?: of the list)?"
    r"|(?P<way>up|down)(?: by)?(?: (?P<count>\d+|one|two|three|four|five))?(?: positions?| places?)?)$"
)
_COMBINATION = re.compile(r"((ctrl|control|shift|alt|cmd|command|meta)\s?[+-]\s?)+\w+|f\d{1,2}", re.I)
_SECONDS = re.compile(r"(\d+(?:\.\d+)?)\s*(s|secs?|seconds?|(m|mins?|minutes?))\b")
_GOES = re.compile(r"\s+(?:to\s+)?(?:disappears?|goes away|go away|is gone|vanish(?:es)?)$")
_COMES = re.compile(
    r"^.*?\b(?:says?|shows?|reads?|displays?|contains?|becomes?|turns?|changes? to|you see|is)\s+(?!shown|visible|displayed)"
    r"|\s+(?:to\s+)?(?:appears?|shows? up|is (?:shown|visible|displayed))$"
)
_LONGEST_WATCH = 3600


def addresses(clause: Clause, now: Situation) -> Iterator[Move]:
    address = unquoted(clause.rest if clause.verb else re.sub(r"^(on|at) ", "", clause.text, flags=re.I))
    if ADDRESS.fullmatch(address) or re.fullmatch(r"/[\w./?=&%#-]*", address):
        here = now.page.url.partition("://")[2].removeprefix("www.").rstrip("/")
        there = address.rpartition("://")[2].removeprefix("www.").rstrip("/")
        # The run has begun at the goal's address, and may have been sent on from there.
        arrived = here == there or (
            now.last is None
            and not address.startswith("/")
            and here.partition("/")[0] == there.partition("/")[0]
            and "/" not in there
        )
        yield Move(NOTHING.action, {}, 0.9) if arrived else Move("navigate", {"url": address}, 0.9)


def keys(clause: Clause, now: Situation) -> Iterator[Move]:
    """A button called "Delete" or "Home" comes before the key of that name, unless the clause says "key"."""
    name = unquoted(re.sub(r"^the | key\b.*| (?:to|on|in) .*", "", clause.rest, flags=re.I))
    if _COMBINATION.fullmatch(name):
        yield Move("press", {"key": re.sub(r"\s?[+-]\s?", "+", name)}, 0.95)
    elif name in lexicon("goals")["keys"] and not clause.verb_words.lower().startswith(("click", "tap")):
        is_plain = name.lower() in ("enter", "return", "tab", "escape", "esc") or "key" in words(clause.rest)
        if is_plain or name.lower() not in ("delete", "home", "end"):
            yield Move("press", {"key": name}, 0.97 if is_plain else 0.7)


def selections(clause: Clause, now: Situation) -> Iterator[Move]:
    field = now.current(now.last_field)
    if field and field.has("editable") and clause.rest in lexicon("goals")["all_the_text"]:
        yield Move("press", {"key": "Control+A", "target": field}, 0.9)


def searches(clause: Clause, now: Situation) -> Iterator[Move]:
    text = search_words(clause)
    boxes = search_boxes(now.page)
    if clause.verb == "find" and (len(best_records(text, now.page)) == 1 or not boxes):
        shown = best_records(text, now.page) or mentions(now.page.root.text, text)
        yield from [Move(NOTHING.action, {"subject": text}, 0.8)] if shown else []
    elif boxes and text:
        named = find(clause.rest.replace(text, " "), now, boxes, place=clause.place) if len(boxes) > 1 else None
        box = named.element if named and named.confidence >= LIKELY and not named.doubt else boxes[0]
        enter = Move("press", {"key": "Enter", "target": box})
        yield Move("fill", {"target": box, "text": text}, 0.7 if clause.verb == "filter" else 0.9, then=(enter,))


def search_words(clause: Clause) -> str:
    if quoted := quotations(clause.rest):
        return quoted[0]
    text = clause.rest
    if clause.verb_words.lower() in ("search", "filter") and (joint := re.search(r"\s(?:for|by|on)\s+", masked(text))):
        text = text[joint.end() :]
    if place := _SEARCH_PLACE.search(masked(text)):
        text = text[: place.start()]
    # "the customer Ada Brennan" is looked up by her name.
    named = re.fullmatch(r"(?:the |an? )?(?:[a-z]+ ){0,3}((?:[A-Z\d]|\S+@).*)", text)
    return named[1] if named and (text.startswith("the ") or not named[1][0].isdigit()) else text.removeprefix("the ")


def uploads(clause: Clause, now: Situation) -> Iterator[Move]:
    named = [each for each in now.files if mentions(clause.text, each)]
    if not named and not (
        clause.verb == "upload" and len(now.files) == 1 and not re.search(r"\w\.\w{2,4}\b", clause.rest)
    ):
        return
    file = (named or now.files)[0]
    label = re.sub(
        rf"""["'“]?{re.escape(file)}["'”]?|\b(?:uploaded|attached|file)\b""",
        " ",
        clause.rest if clause.verb else "",
        flags=re.I,
    )
    inputs = [each for each in now.page.controls if each.is_file]
    asks = {"upload", "choose"}
    pickers = [
        each
        for each in candidates(now.page, "file")
        if not each.has("submits")
        and any(term.senses & asks or term.word in ("browse", "drop") for term in terms(each.name))
    ]
    among = list(dict.fromkeys(inputs + pickers))
    for wording in (label, f"attach {label}"):
        if found := find(wording, now, among, place=clause.place):
            yield Move(
                "upload", {"target": found.element, "file": file}, min(1.0, found.confidence + 0.1), doubt=found.doubt
            )
    if len(inputs or pickers) == 1:
        yield Move("upload", {"target": (inputs or pickers)[0], "file": file}, 0.95 if named else 0.8)


def downloads(clause: Clause, now: Situation) -> Iterator[Move]:
    controls = [each for each in now.page.controls if not each.is_field]
    for wording in (clause.text, clause.rest):
        if found := find(re.sub(r"\b(?:file|format|version|copy)\b", "", wording), now, controls, place=clause.place):
            is_a_title = found.element.role == "link" and fold(found.element.name) == fold(clause.text)
            yield Move(
                "click" if is_a_title else "download",
                {"target": found.element},
                found.confidence + 0.01,
                doubt=found.doubt,
            )


def drags(clause: Clause, now: Situation) -> Iterator[Move]:
    among = [each for each in candidates(now.page, "any") if not each.is_field]
    yield from _reorderings(clause, now, among)
    for joint in _DESTINATION.finditer(masked(clause.rest)):
        thing, place = find(clause.rest[: joint.start()], now, among), find(clause.rest[joint.end() :], now, among)
        if thing and place and (clause.verb_words.lower().startswith("drag") or thing.element.has("draggable")):
            confidence = min(thing.confidence, place.confidence / 0.85)
            yield Move(
                "drag", {"target": thing.element, "to": place.element}, confidence, doubt=thing.doubt or place.doubt
            )


def _reorderings(clause: Clause, now: Situation, among: list[Element]) -> Iterator[Move]:
    """Within its own list: "to the top", "to the 4th position", "down by one"."""
    where = _POSITION.search(clause.rest)
    thing = where and find(clause.rest[: where.start()], now, among)
    item = thing and next(
        (each for each in (thing.element, *thing.element.ancestors()) if each.parent and len(each.parent.children) > 2),
        None,
    )
    if not (where and thing and item and item.parent):
        return
    items = [each for each in item.parent.children if (each.role, each.tag) == (item.role, item.tag)]
    index: int | None
    if where["way"]:
        index = items.index(item) + int(as_digits(where["count"] or "1").replace("one", "1")) * (
            1 if where["way"] == "down" else -1
        )
    else:
        index = {"top": 0, "start": 0, "bottom": -1, "end": -1}.get(where["place"], read_query(where["place"]).nth)
    if index is not None and -1 <= index < len(items):
        yield Move("drag", {"target": item, "to": items[index]}, min(1.0, thing.confidence + 0.1), doubt=thing.doubt)


def slides(clause: Clause, now: Situation) -> Iterator[Move]:
    """Two numbers for a slider with two handles, moved in the order in which they cannot block each other."""
    handles = [each for each in now.page.fields if each.role == "slider"]
    numbers = [each.strip("£$€¥%,") for each in NUMBER.findall(clause.rest)]
    if len(handles) == len(numbers) == 2 and {"slider", "range", "between", "from"} & set(words(clause.text)):
        low, high = (
            Move("slide", {"target": handle, "value": value}, 0.9)
            for handle, value in zip(handles, numbers, strict=True)
        )
        passes = float(numbers[0].replace(",", "")) > float(handles[1].value or 0)
        first, second = (high, low) if passes else (low, high)
        yield Move(first.action, first.params, 0.99, then=(second,))
    elif len(handles) == len(numbers) == 1 and "slider" in words(clause.text):
        yield Move("slide", {"target": handles[0], "value": numbers[0]}, 0.8)


def holds(clause: Clause, now: Situation) -> Iterator[Move]:
    length = _SECONDS.search(clause.rest)
    text = re.sub(r"\s+for\s.*", "", clause.rest) if length else clause.rest
    if found := find(text, now, candidates(now.page, "clickable"), place=clause.place):
        yield Move(
            "hold",
            {"target": found.element} | ({"seconds": float(length[1])} if length else {}),
            found.confidence,
            doubt=found.doubt,
        )


def hovers(clause: Clause, now: Situation) -> Iterator[Move]:
    if found := find(clause.rest, now, candidates(now.page, "any"), place=clause.place):
        yield Move("hover", {"target": found.element}, found.confidence, doubt=found.doubt)


def scrolls(clause: Clause, now: Situation) -> Iterator[Move]:
    said = set(words(clause.text))
    direction = "up" if said & {"up", "top"} else next((each for each in ("left", "right") if each in said), "down")
    panels = [each for each in now.page.elements if each.scroll and not now.page.behind_modal(each)]
    whole = bool(said & {"through", "bottom", "end", "top", "all", "whole"})
    thing = re.split(r"\b(?:to|until you (?:see|find|reach)|until)\s", clause.rest)[-1]
    if not whole and thing != clause.rest:
        if found := find(thing, now, candidates(now.page, "any")):
            yield Move("scroll", {"target": found.element}, found.confidence + 0.1)
        return
    names_a_panel = (
        panels and "page" not in said and said - {"scroll", "down", "up", "to", "the", "bottom", "top", "end"}
    )
    target = {"target": max(panels, key=lambda each: each.box.width * each.box.height)} if names_a_panel else {}
    pixels = re.search(r"(\d+)\s*(?:px|pixels)", clause.rest)
    yield Move(
        "scroll",
        {"direction": direction, **target} | ({"pixels": int(pixels[1])} if pixels else {"to_end": whole}),
        0.85,
    )


def waits(clause: Clause, now: Situation) -> Iterator[Move]:
    awaited = re.sub(r"^.*?\b(?:until|till|for|when)\s+", "", clause.rest)
    if length := _SECONDS.fullmatch(awaited):
        yield Move("wait", {"seconds": float(length[1]) * (60 if length[3] else 1)}, 0.9)
    elif not quotations(awaited) and re.search(
        r"\b(load|loads|loading|loaded|finish|finishes|moment|bit|results|suggestions)\b", awaited
    ):
        yield Move(NOTHING.action, {}, 0.8)  # every step waits for that
    elif quotations(awaited) or _COMES.search(awaited) or _GOES.search(awaited) or awaited[:1].isupper():
        text = next(iter(quotations(awaited)[-1:]), None) or _COMES.sub("", _GOES.sub("", awaited)).removeprefix("the ")
        until = {"kind": "text_contains", "value": text}
        yield Move("wait", {"until": until, "gone": bool(_GOES.search(awaited)), "seconds": _LONGEST_WATCH}, 0.85)


def assertions(clause: Clause, now: Situation) -> Iterator[Move]:
    if len(quoted := quotations(clause.rest)) == 1 and not {"not", "no", "gone"} & set(words(masked(clause.rest))):
        kind = (
            "title_contains"
            if "title" in words(masked(clause.rest))
            else "url_contains"
            if "url" in words(masked(clause.rest))
            else "text_contains"
        )
        yield Move("assert", {"check": {"kind": kind, "value": quoted[0]}}, 0.8)


def calendar_moves(clause: Clause, now: Situation) -> Iterator[Move]:
    said = words(clause.text)
    calendar = (
        open_calendar(now.page)
        if "month" in said or "months" in said or re.search(rf"\d|\b{MONTH}\b", clause.text, re.I)
        else None
    )
    if not calendar:
        return
    senses = {sense for each in terms(clause.text) for sense in each.senses}
    numbers = [int(each.stem) for each in terms(" ".join(map(as_digits, said))) if each.stem.isdigit()]
    month = re.search(rf"\b({MONTH})(?: (\d{{4}}))?$", clause.text, re.I)
    if (date := DATE.search(clause.text)) and re.search(r"\d{4}", date[0]):
        if clause.verb in ("click", "choose") and len(clause.rest) - len(date[0]) < 25:
            yield Move("pick_date", {"date": date[0]}, 0.9)
    elif (month and not date) or {"month", "months"} & set(said):
        ahead = (numbers or [1])[0] * (-1 if "previous" in senses else 1)
        if month:
            ahead = int(month[2] or calendar.month // 12) * 12 + month_number(month[1]) - 1 - calendar.month
        if turner := calendar.turner(ahead > 0):
            turn = Move("click", {"target": turner}, 0.98)
            turns = replace(turn, then=(turn,) * (abs(ahead) - 1)) if ahead else NOTHING
            yield replace(turns, accounts_for=month[0] if month else "")
    elif (
        len(numbers) == 1
        and clause.verb in ("click", "choose")
        and len(said) <= 6
        and (day := calendar.day(numbers[0]))
    ):
        yield Move("click", {"target": day}, 0.98)


def tabs(clause: Clause, now: Situation) -> Iterator[Move]:
    """The browser's own tabs. One of the page's that fits the words is surer, and wins."""
    said, query = words(masked(clause.text)), read_query(clause.rest)
    address = ADDRESS.search(clause.rest)
    if not {"tab", "window"} & set(said):
        return
    if "new" in said and clause.verb == "open" and (address or len(said) <= 4) and "switch" not in said:
        yield Move("tab", {"do": "new"} | ({"url": address[0]} if address else {}), 0.95)
    elif now.tabs > 1 and clause.verb == "dismiss":
        yield Move("tab", {"do": "close"}, 0.7)
    elif now.tabs > 1 and clause.verb in ("open", "set", "back"):
        nth = 0 if {"original", "previous", "main"} & set(said) else -1 if "new" in said else query.nth
        named = " ".join(
            each.word for each in query.terms if not each.filler and each.word not in ("tab", "window", "back")
        )
        yield Move("tab", {"do": "switch", "which": named if nth is None else str(nth % now.tabs + 1)}, 0.7)


def copies(clause: Clause, now: Situation) -> Iterator[Move]:
    """What is copied is kept by the run, and never reaches the machine's clipboard."""
    holding = [each for each in now.page.fields if each.value and not each.is_password]
    found = find(re.sub(r"^the (?:text|value|contents?) (?:in|from|of) ", "", clause.rest), now, holding)
    if found and not found.doubt:
        yield Move(NOTHING.action, {"copied": found.element.value}, found.confidence)


def pastes(clause: Clause, now: Situation) -> Iterator[Move]:
    place = re.fullmatch(r"(?:it|that|this|the (?:text|value))? ?in(?:to)? (.+)", clause.rest)
    empty = [each for each in now.page.fields if each.has("editable") and (each.value or None) != now.copied]
    if place and (now.copied or clause.verb_words.lower() == "paste") and (found := find(place[1], now, empty)):
        action, what = ("fill", {"text": now.copied}) if now.copied else ("press", {"key": "ControlOrMeta+V"})
        yield Move(action, {"target": found.element, **what}, max(found.confidence, 0.9), doubt=found.doubt)
