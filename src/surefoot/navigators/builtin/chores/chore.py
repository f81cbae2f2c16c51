"""Working out the steps of a chore."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence

from surefoot.navigators.builtin.goal import Clause
from surefoot.navigators.builtin.pilot import Pilot


async def do_chore(pilot: Pilot, clauses: Sequence[Clause], make_way: Callable[[], Awaitable[bool]]) -> None:
    raise pilot.stuck(f'nothing on the page answers to "{clauses[0]}"')
