"""The fields with which a person sets a schedule without knowing cron."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from datetime import time
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from pydantic import ValidationError

from surefoot.core.errors import UsageError
from surefoot.core.options import explain
from surefoot.recipes.format import Schedule

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
REPEATS = {
    "Every day": "{minute} {hour} * * *",
    "Monday to Friday": "{minute} {hour} * * 1-5",
    **{f"Every {day}": f"{{minute}} {{hour}} * * {day[:3].upper()}" for day in _WEEKDAYS},
    "On the first of the month": "{minute} {hour} 1 * *",
    "Every hour": "{minute} * * * *",
    "Every 15 minutes": "*/15 * * * *",
    "Every minute": "* * * * *",
}


@cache
def choices() -> dict[str, Any]:
    return {"repeats": list(REPEATS), "timezones": sorted(available_timezones())}


def schedule_from(form: Mapping[str, Any], variables: Mapping[str, str]) -> Schedule | None:
    """Returns None if the form asks for none. A cron expression, if one is typed, takes the place of the other fields."""
    cron, at = str(form.get("cron", "")).strip(), None
    if not cron and (pattern := REPEATS.get(str(form.get("repeat")))):
        with contextlib.suppress(ValueError):
            at = time.fromisoformat(str(form.get("time")))
        if not at:
            raise UsageError("give the time of day, such as 07:30")
        cron = pattern.format(minute=at.minute, hour=at.hour)
    try:
        given = {"cron": cron, "timezone": str(form.get("timezone", "")).strip() or "UTC", "variables": variables}
        return Schedule.model_validate(given) if cron else None
    except ValidationError as error:
        raise UsageError(explain(error)) from None
