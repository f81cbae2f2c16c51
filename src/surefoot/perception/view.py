"""Renders the view, which is the text form of a page that models and users read, and the diff between two snapshots.

A view has a heading, the page's error messages, its lines (one for each row, card or control), and notes on what was
left out. Regions that the reader has seen before are folded into one line each. Then the least useful lines are dropped
until the rest fit a token budget. The `@e12` in a line is a ref, by which the reader can target that element.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from urllib.parse import urlsplit

from surefoot.core.outcome import short_url
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip
from surefoot.perception.folding import Seen
from surefoot.perception.lines import Line, lines_of
from surefoot.perception.messages import standing_messages
from surefoot.perception.priority import priorities
from surefoot.perception.private_fields import passwords_shown, without_passwords_shown
from surefoot.perception.records import is_record
from surefoot.perception.refs import REF
from surefoot.perception.regions import navigation_around

DEFAULT_BUDGET = 1500
BEHIND_A_DIALOG = "... the rest of the page is behind this dialog"
_CHANGE_BUDGET = 500
_TOKENS_OF_CLOSING_NOTES = 50
_TOKENS_OF_A_GAP = 6
_MAX_REMOVED_LINES = 3
_FEWEST_PACKED = 6
_SHORT_LINK = re.compile(r'(@e\d+) (?:link|clickable) "([^"|]{1,40})"')
_TOKEN = re.compile(
    r"""[b-df-hj-np-tv-xz](?=[b-df-hj-np-tv-xz]{3})  # what cannot be pronounced is spelt out
      | (?:[a-z](?![b-df-hj-np-tv-xz]{4})){1,6} | [A-Z][a-z]{1,3} | [A-Z]{1,2}  # names are cut finer than words
      | [\u0370-\u06ff]{1,3}  # Greek, Cyrillic, Hebrew and Arabic
      | \d{1,3} | [!-/:-@\[-`{-~]{1,2} | \n\ * | \ (?=[\d\ ]) | \S""",
    re.X,
)
_PICTURE = re.compile("[\u2600-\u2bff\U00010000-\U0010ffff]")


def tokens_in(text: str) -> int:
    """Estimates a token count without a vocabulary. It errs on the high side, except for hashes and rare names."""
    return len(_TOKEN.findall(text)) + (0 if text.isascii() else 2 * len(_PICTURE.findall(text)))


def view(
    snapshot: Snapshot,
    budget: int | None = DEFAULT_BUDGET,
    region: Element | None = None,
    *,
    seen: Seen | None = None,
    advice: str = "",
    notes: Sequence[str] = (),
) -> str:
    """Returns the view, in full if `budget` is None. With `seen`, it folds what earlier views showed and updates `seen`.

    `advice` replaces the usual sentence on how to reach the lines that were left out.
    """
    host = urlsplit(snapshot.url).netloc
    head = [_heading(snapshot, with_host=bool(seen and seen.host != host)), *map(str, standing_messages(snapshot))]
    if snapshot.dialog:
        return f"{head[0]}\na dialog is open: {snapshot.dialog}; accept or dismiss it first"
    lines = lines_of(region) if region else usable_lines(snapshot)
    folded = seen.folded(lines) if seen else lines
    room = budget - tokens_in("\n".join([*head, *notes])) - _TOKENS_OF_CLOSING_NOTES if budget else budget
    kept = folded if room is None else _fit(folded, room, snapshot.attended)
    if seen:
        seen.host = host
        seen.note(lines, kept, is_a_dialog=snapshot.modal is not None)
    body = _with_gaps_marked(folded, kept, advice)
    if snapshot.modal and not region:
        body.append(BEHIND_A_DIALOG)
    elif not snapshot.whole and (snapshot.scroll.max_y or snapshot.scroll.max_x):
        body.append("... only the viewport is shown: scroll, find TEXT, or extract")
    if out_of_scope := sum(each.has("barred") for each in snapshot.controls):
        body.append(f"... links left out, being out of scope: {out_of_scope:,}")
    if snapshot.truncated:
        body.append("... the page is too large, and only its first part was read")
    if passwords_shown(snapshot.root):
        body.append("... a password or key is masked here: read(label) gives it to a program")
    return without_passwords_shown("\n".join([*head, *body, *notes]), snapshot.root)


def usable_lines(snapshot: Snapshot) -> list[Line]:
    """Returns the page's lines or, while a modal is open, those of the modal and of what lies over it."""
    lines, modal = lines_of(snapshot.root), snapshot.modal
    if not modal:
        return lines
    above = (each for each in lines if not each.element.within(modal) and not snapshot.behind_modal(each.element))
    return [*lines_of(modal), *above]


def _heading(snapshot: Snapshot, with_host: bool) -> str:
    scroll = snapshot.scroll
    parts = (
        clip(snapshot.url if with_host else short_url(snapshot.url), 200),
        snapshot.title and f'"{clip(snapshot.title, 80)}"',
        snapshot.http_status,
        scroll.max_y and f"scrolled {scroll.y:,} of {scroll.max_y:,} px",
    )
    return "  ".join(str(each) for each in parts if each)


def _fit(lines: list[Line], budget: int, pointed_at: Element | None = None) -> list[Line]:
    """Returns the lines that fit, by priority. The first that does not fit ends its rank, so that a list has no holes."""
    ranks = list(priorities(lines, pointed_at))
    kept: set[int] = set()
    ended_rank = None
    for index in sorted(range(len(lines)), key=ranks.__getitem__):
        if ranks[index] == ended_rank:
            continue
        # Each gap costs a "... 3 more". A line splits its gap (+1), shortens it (0), or closes it (-1).
        dropped_neighbours = sum(0 <= each < len(lines) and each not in kept for each in (index - 1, index + 1))
        cost = tokens_in(f"\n{lines[index]}") + (dropped_neighbours - 1) * _TOKENS_OF_A_GAP
        if cost > budget:
            ended_rank = ranks[index]
        else:
            budget -= cost
            kept.add(index)
    return [lines[index] for index in sorted(kept)]


def _with_gaps_marked(lines: list[Line], kept: list[Line], advice: str = "") -> list[str]:
    """Returns the kept lines, with "... 3 more" for each run of the others, and a closing summary of those."""
    shown: list[str] = []
    left_out: list[Line] = []
    ids = set(map(id, kept))
    for is_kept, group in groupby(lines, key=lambda line: id(line) in ids):
        run = list(group)
        if is_kept:
            shown += _packed(run)
            continue
        if left_out or run[-1] is not lines[-1]:  # the summary marks a lone gap at the end
            shown.append(f"{'  ' * run[0].depth}... {len(run):,} more")
        left_out += run
    return shown + ([_summary(left_out, advice)] if left_out else [])


def _packed(lines: list[Line]) -> Iterator[str]:
    """Yields the lines, joining a long run of short navigation links into one: `@e1 Home | @e2 Orders | ...`."""
    for menu_depth, group in groupby(lines, key=lambda line: line.depth if _is_a_menu_item(line) else None):
        run = list(group)
        if menu_depth is None or len(run) < _FEWEST_PACKED:
            yield from map(str, run)
        else:
            yield "  " * menu_depth + " | ".join(_SHORT_LINK.sub(r"\1 \2", line.text) for line in run)


def _is_a_menu_item(line: Line) -> bool:
    return _SHORT_LINK.fullmatch(line.text) is not None and navigation_around(line.element) is not None


def _summary(left_out: list[Line], advice: str) -> str:
    places = Counter(
        "in the viewport" if not line.element.has("offscreen") else "above" if line.element.box.y < 0 else "below"
        for line in left_out
    )
    table = next((table for line in left_out if (table := line.element.closest("table"))), None)
    counts = ", ".join(f"{count:,} {place}" for place, count in places.items())
    usual_advice = "Scroll, find TEXT, or extract" + (f" {table.ref}" if table else "")
    return f"... lines left out: {counts}. {advice or usual_advice}"


def change(before: Snapshot, after: Snapshot, told: Iterable[str] = ()) -> list[str]:
    """Returns the lines added (+), changed (~) or removed (-), except the messages that the reader was already `told`.

    A new page gets a whole view instead, and so does one that a closing dialog uncovers.
    """
    if before is after:
        return []
    if before.root.node != after.root.node or (before.modal is not None and after.modal is None):
        is_a_new_host = before.url.startswith("http") and urlsplit(before.url).netloc != urlsplit(after.url).netloc
        return view(after, seen=Seen() if is_a_new_host else None).splitlines()  # a new reader is told the host
    old, new = lines_of(before.root), lines_of(after.root)
    added, removed = _without(new, old), _without(old, new)
    has_changed = bool(added or removed)
    if after.modal:
        added = [line for line in added if not after.behind_modal(line.element)]
        removed = [line for line in removed if before.modal and not before.behind_modal(line.element)]
    if has_changed and not (added or removed):
        return ["~ the page behind the dialog has changed"]
    changed = set(map(_anchor, removed)) & set(map(_anchor, added))
    said = set(told)
    shown = [
        replace(line, text=f"{'~' if _anchor(line) in changed else '+'} {line.text}", depth=0)
        for line in added
        if line.text not in said or line.element.closest("dialog")
    ]
    budget = DEFAULT_BUDGET if len(added) > len(new) / 2 else _CHANGE_BUDGET
    lines = _with_gaps_marked(shown, _fit(shown, budget))
    lines += _removal_summary([line for line in removed if _anchor(line) not in changed], old, new)
    if (before.scroll.x, before.scroll.y) != (after.scroll.x, after.scroll.y):
        lines.append(f"scrolled {after.scroll.y:,} of {after.scroll.max_y:,} px")
    return [without_passwords_shown(without_passwords_shown(each, after.root), before.root) for each in lines]


def _removal_summary(gone: list[Line], old: list[Line], new: list[Line]) -> list[str]:
    """Summarises the removed lines. For a list that has been filtered, it shows the remaining rows instead."""
    named = [f"- {clip(line.text, 100)}" for line in gone[:_MAX_REMOVED_LINES]]
    if len(gone) <= _MAX_REMOVED_LINES:
        return named
    losses = Counter(line.element.parent for line in gone if is_record(line.element))
    filtered_list, lost = losses.most_common(1)[0] if losses else (None, 0)
    its_rows = {line.text for line in old if line.element.parent is filtered_list} if lost > _MAX_REMOVED_LINES else ()
    left = [replace(line, depth=1) for line in new if line.text in its_rows]
    if not left:
        return [*named, f"- and {len(gone) - _MAX_REMOVED_LINES} more lines"]
    return [
        f"- {len(gone)} lines went; of their list, these stay:",
        *_with_gaps_marked(left, _fit(left, _CHANGE_BUDGET)),
    ]


def _anchor(line: Line) -> object:
    """Returns the line's first ref, or else its position, which pairs a changed line with its earlier version."""
    return found[0] if (found := REF.search(line.text)) else line.element.box[:2]


def _without(lines: list[Line], others: list[Line]) -> list[Line]:
    """Subtracts `others` from `lines` by text. Each of the others cancels one line only."""
    unmatched = Counter(line.text for line in others)
    left = []
    for line in lines:
        unmatched[line.text] -= 1
        if unmatched[line.text] < 0:
            left.append(line)
    return left
