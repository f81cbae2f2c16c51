"""What the front ends need of a page and its users do not. None of it is public."""

from __future__ import annotations

from surefoot.agent.run import Run
from surefoot.api.page import Page
from surefoot.browser.window import Window
from surefoot.core.outcome import Step
from surefoot.core.result import Result


def window_of(page: Page) -> Window:
    return page._window


def steps_of(page: Page) -> list[Step]:
    """All that its commands and runs have done."""
    return list(page._history.steps)


async def carry_out_alone(run: Run, page: Page) -> Result:
    """The run knows nothing of the page's earlier steps, and adds none: so a page that serves many runs does not grow."""
    return await run.carry_out(page._window, page._snapshotter)
