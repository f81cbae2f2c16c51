"""No guard displaces another, and those of a run go with it into its passes."""

import contextlib
from itertools import permutations

from surefoot.actions.guards.base import Guard


class Counting(Guard):
    asked = 0

    async def check_step(self, ctx):
        self.asked += 1


async def test_guards_hold_in_whatever_order_they_are_made_entered_and_left(driver, show):
    await show("<p>Hello</p>")
    standard = driver.guards
    for order in permutations(range(3)):
        guards = [Counting(), Counting(), Counting()]
        made = [driver.watched_by(guards[0]), driver.guarded_by(guards[1]), driver.watched_by(guards[2])]
        stacks = [contextlib.ExitStack() for _ in made]
        for at in order:
            stacks[at].enter_context(made[at])
        for at in order:
            await driver.do("scroll")
            stacks[at].close()
        assert [guards[at].asked for at in order] == [1, 2, 3]
        assert driver.guards == standard
