"""The view: a page within a budget of tokens. Dialogs and messages come first, and it says what it left out."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from surefoot.core.outcome import short_url
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip
from surefoot.perception.lines import Line, lines_of
from surefoot.perception.messages import standing_messages
from surefoot.perception.refs import REF

DEFAULT_BUDGET = 1500
_CHANGE_BUDGET = 500
_RESERVED = 50
_TOKEN = re.compile(
    r"""[b-df-hj-np-tv-xz](?=[b-df-hj-np-tv-xz]{3})  # what cannot be pronounced is spelt out
      | (?:[a-z](?![b-df-hj-np-tv-xz]{4})){1,6} | [A-Z][a-z]{1,3} | [A-Z]{1,2}  # names are cut finer than words
      | [\u0370-\u06ff]{1,3}  # Greek, Cyrillic, Hebrew and Arabic
      | \d{1,3} | [!-/:-@\[-`{-~]{1,2} | \n\ * | \ (?=[\d\ ]) | \S""",
    re.X,
)
_PICTURE = re.compile("[\u2600-\u2bff\U00010000-\U0010ffff]")


def tokens_in(text: str) -> int:
    """An estimate that needs no vocabulary. It errs on the high side, except for hashes and rare names."""
    return len(_TOKEN.findall(text)) + (0 if text.isascii() else 2 * len(_PICTURE.findall(text)))


def view(snapshot: Snapshot, budget: int | None = DEFAULT_BUDGET, region: Element | None = None) -> str:
    """What is in the viewport comes before what is not, and controls before text. No budget means everything."""
    head = [_heading(snapshot), *map(str, standing_messages(snapshot))]
    if snapshot.dialog:
        return f"{head[0]}\na dialog is open: {snapshot.dialog}; accept or dismiss it first"
    lines = lines_of(region or snapshot.root)
    if snapshot.modal and not region:
        above = [
            each
            for each in lines
            if not each.element.within(snapshot.modal) and not snapshot.behind_modal(each.element)
        ]
        lines = lines_of(snapshot.modal) + above
    room = budget and budget - tokens_in("\n".join(head)) - _RESERVED
    body = list(map(str, lines)) if room is None else _fit(lines, room, snapshot.attended)
    if snapshot.modal and not region:
        body.append("... the rest of the page is behind this dialog")
    elif not snapshot.whole and (snapshot.scroll.max_y or snapshot.scroll.max_x):
        body.append("... only the viewport is shown: scroll, find TEXT, or extract")
    if barred := sum(each.has("barred") for each in snapshot.controls):
        body.append(f"... links left out, being out of scope: {barred:,}")
    if snapshot.truncated:
        body.append("... the page is too large, and only its first part was read")
    return "\n".join(head + body)


def _heading(snapshot: Snapshot) -> str:
    scroll = snapshot.scroll
    parts = (
        clip(short_url(snapshot.url), 200),
        snapshot.title and f'"{clip(snapshot.title, 80)}"',
        snapshot.http_status,
        scroll.max_y and f"scrolled {scroll.y:,} of {scroll.max_y:,} px",
    )
    return "  ".join(str(each) for each in parts if each)


def _fit(lines: list[Line], budget: int, attended: Element | None = None) -> list[str]:
    pointed_at = [line for line in lines if attended and attended.within(line.element)][-1:]

    def urgency(line: Line) -> int:
        if line in pointed_at:
            return -1
        if line.element.has("offscreen"):
            return 3 if line.element.box.y >= 0 else 4
        return 0 if line.has_control or line.element.role == "heading" else 1

    in_sight = sum(tokens_in(f"\n{line}") for line in lines if urgency(line) < 3)
    if in_sight > budget:
        lines = [line if line.has_control else replace(line, text=clip(line.text, 80)) for line in lines]
    kept = set()
    for index in sorted(range(len(lines)), key=lambda index: urgency(lines[index])):
        budget -= tokens_in(f"\n{lines[index]}")
        if budget < 0:
            break
        kept.add(index)
    shown = [str(lines[index]) for index in sorted(kept)]
    left_out = [line for index, line in enumerate(lines) if index not in kept]
    return shown + ([_left_out(left_out)] if left_out else [])


def _left_out(lines: list[Line]) -> str:
    places = Counter(
        "in the viewport" if not line.element.has("offscreen") else "above" if line.element.box.y < 0 else "below"
        for line in lines
    )
    table = next((table for line in lines if (table := line.element.closest("table"))), None)
    counts = ", ".join(f"{count:,} {place}" for place, count in places.items())
    return f"... lines left out: {counts}. Scroll, find TEXT, or extract{f' {table.ref}' if table else ''}"


def change(before: Snapshot, after: Snapshot, told: Iterable[str] = ()) -> list[str]:
    """The lines that came (+), changed (~) or went (-), without those that `told` has already. A new page is shown anew."""
    if before is after:
        return []
    if before.root.node != after.root.node or (before.modal is not None and after.modal is None):
        return view(after).splitlines()
    old, new = lines_of(before.root), lines_of(after.root)
    came, went = _missing_from(old, new), _missing_from(new, old)
    was, now = ({_anchor(line) for line in lines} for lines in (went, came))
    said = set(told)
    shown = [
        replace(line, text=f"{'~' if _anchor(line) in was else '+'} {line.text}", depth=0)
        for line in came
        if line.text not in said
    ]
    gone = [line for line in went if _anchor(line) not in now]
    removed = [f"- {clip(line.text, 100)}" for line in gone[:3]] + (
        [f"- and {len(gone) - 3} more lines"] if gone[3:] else []
    )
    if before.scroll != after.scroll and (before.scroll.x, before.scroll.y) != (after.scroll.x, after.scroll.y):
        removed.append(f"scrolled {after.scroll.y:,} of {after.scroll.max_y:,} px")
    return _fit(shown, DEFAULT_BUDGET if len(came) > len(new) / 2 else _CHANGE_BUDGET) + removed


def _anchor(line: Line) -> object:
    """What makes two lines the same line, changed."""
    return found[0] if (found := REF.search(line.text)) else line.element.box[:2]


def _missing_from(lines: list[Line], others: list[Line]) -> list[Line]:
    counts = Counter(line.text for line in lines)
    missing = []
    for line in others:
        counts[line.text] -= 1
        if counts[line.text] < 0:
            missing.append(line)
    return missing
