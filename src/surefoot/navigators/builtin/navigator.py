"""The navigator that needs no model."""

from __future__ import annotations

import logging
from dataclasses import replace

from surefoot.core.result import Conclusion, PlannedStep
from surefoot.navigators.builtin.course import Course
from surefoot.navigators.builtin.pilot import Pilot, Situation, Stop
from surefoot.navigators.builtin.reading import read
from surefoot.navigators.protocol import Task
from surefoot.perception.page_state import login_form

_SECONDS = {"click": 0.5, "select": 0.4, "wait": 5.0}
_SECONDS_OTHERWISE = 0.2
_STAYS_ON_THE_PAGE = ("fill", "select", "check", "slide", "upload", "scroll", "nothing")


class Builtin:
    name = "builtin"

    async def pursue(self, task: Task) -> Conclusion:
        course = await course_for(task)
        try:
            return await course.follow()
        except (
            LookupError,
            ValueError,
        ) as fault:  # a page or a wording that it cannot cope with is the next one's to try
            logging.getLogger(__name__).debug("the goal could not be followed", exc_info=True)
            return Conclusion("stuck", f'Stopped at "{course.pilot.intent}" by a fault of its own: {fault!r}.')
        except Stop as stop:
            if stop.conclusion.status != "stuck":
                return stop.conclusion
            done = f"Did: {'; '.join(map(str, course.agenda.done))}. " if course.agenda.done else ""
            left = f" Left: {'; '.join(map(str, course.agenda.left))}." if course.agenda.left else ""
            return replace(stop.conclusion, reason=f"{done}Stopped because {stop.conclusion.reason.rstrip('.')}.{left}")

    async def plan(self, task: Task) -> list[PlannedStep]:
        """Clauses are read against the start page for as long as it would still be the page in view."""
        course = await course_for(task)
        now, clauses, plan, previous = course.pilot.now, course.agenda.left, [], None
        in_view = not course.login
        if course.login:
            confidence = 1.0 if login_form(now.page) else None
            plan.append(
                PlannedStep(
                    "log in", f"log in as {course.login.user}", confidence, "follow a link to the login page", 1.0
                )
            )
        while clauses:
            reading = read(clauses, now, previous) if in_view else None
            fallback = "wait, open folded parts, scroll and page; then hand over"
            if reading:
                move, previous = reading.move, reading.clause
                confidence = round(move.confidence * (0.5 if move.doubt else 1), 2)
                seconds = _SECONDS.get(move.action, _SECONDS_OTHERWISE)
                plan.append(PlannedStep(str(previous), str(move), confidence, str(move.otherwise or fallback), seconds))
                now.last_field = move.target if move.target and move.target.is_field else now.last_field
                in_view = move.action in _STAYS_ON_THE_PAGE and not move.then
            else:
                plan.append(
                    PlannedStep(str(clauses[0]), str(clauses[0]), 0.0 if in_view else None, fallback, _SECONDS["click"])
                )
                in_view = False
            clauses = clauses[reading.length if reading else 1 :]
        return plan


async def course_for(task: Task) -> Course:
    driver = task.driver
    return Course(
        Pilot(task, Situation(await driver.look(), tuple(each.name for each in driver.files), len(driver.window.tabs)))
    )
