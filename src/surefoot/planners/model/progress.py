"""Detects that a model is going round in circles, so that it can be stopped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from surefoot.actions.driver import Driver
from surefoot.core.outcome import Outcome, short_url
from surefoot.core.snapshot import Snapshot
from surefoot.core.text import clip
from surefoot.perception.lines import lines_of
from surefoot.perception.refs import REF

_TIMES = 3
_MOST_IDLE_CALLS = 10
_CYCLE_LENGTHS = (2, 3, 4)


def state_of(page: Snapshot) -> int:
    """Returns a hash of what the page shows. It ignores refs such as @e12, which differ between visits."""
    lines = REF.sub("", "\n".join(line.text for line in lines_of(page.root)))
    return hash((page.url, page.scroll, page.dialog, lines))


class Progress:
    """Counts a turn as progress if the site accepted a write, or the model saw something new."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._seen: set[int] = set()
        self._idle: Counter[str] = Counter()
        self._trail: list[str] = []
        self.stalled = ""
        """It says why the model should be stopped, and is empty until then."""

    async def note(self, move: str, outcomes: Sequence[Outcome], learned: object = None) -> None:
        """Records one program and its outcomes. `learned` is what else the model saw: printed text and pictures."""
        wrote = any(write.fate == "accepted" for each in outcomes for write in each.writes)
        is_new = self._is_new((state_of(await self._driver.look()), learned))
        was_idle = all(each.refusal or each.no_effect for each in outcomes) and not learned
        self._count(f"`{clip(' '.join(move.split()), 120)}`", wrote or (is_new and not was_idle))
        if wrote:
            self._trail.clear()
        elif any(each.navigated for each in outcomes):
            self._visit(short_url(outcomes[-1].url))

    def _is_new(self, thing: object) -> bool:
        known = len(self._seen)
        self._seen.add(hash(thing))
        return len(self._seen) > known

    def _count(self, call: str, progressed: bool) -> None:
        if progressed:
            self._idle.clear()
            return
        self._idle[call] += 1
        if self._idle[call] >= _TIMES:
            self.stalled = f"{call} made no progress {_TIMES} times"
        elif self._idle.total() >= _MOST_IDLE_CALLS:
            self.stalled = f"{_MOST_IDLE_CALLS} calls in a row made no progress"

    def _visit(self, url: str) -> None:
        """Detects a cycle of URLs, since a page with a clock on it always looks new."""
        self._trail.append(url)
        for length in _CYCLE_LENGTHS:
            cycle = self._trail[-length:]
            if len(set(cycle)) > 1 and self._trail[-length * _TIMES :] == cycle * _TIMES:
                self.stalled = f"it went round {' -> '.join(cycle)} {_TIMES} times"
