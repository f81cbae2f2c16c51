"""What a recipe is. Files and the store hold this, so it may only ever grow."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, field_validator

from surefoot.core.outcome import Ruling

VERSION = 3
SETTINGS = ("confirm", "schedules", "alert_on_new_data")
"""These fields are the user's choices, which outlast learning the chore again."""
QUOTE_IT = ' (put quotes round "{NAME}")'

Reached = Literal["expanded", "collapsed", "checked", "unchecked"]


class Part(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True, use_attribute_docstrings=True
    )

    def plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)


class Target(Part):
    """Several ways to know an element."""

    role: str
    name: str = ""
    """Its label. Left out for whatever stands in this column of the record."""
    record: tuple[str, ...] = ()
    """Cells that its row or card must have, exactly."""
    record_by_column: dict[str, str] = Field(default={}, exclude=True)
    """The cells whose columns the call names, as in `row={"Key": "nightly"}`. The program has them, so no file does."""
    column: str = ""
    section: str = ""
    """The dialog, form or heading that tells it from others of the same name."""
    attributes: dict[str, str] = {}
    region: str = ""
    """The landmark that it stood in. A namesake in another must lead where it led."""
    under: str = ""
    """The heading that a link stood under. A namesake under another must lead to the same part of the site."""
    position: tuple[int, int] | None = None
    """Which of how many, where nothing else tells look-alikes apart."""
    holds: str | None = None
    """What the field must hold beforehand, where the new value was built on the old."""

    def __str__(self) -> str:
        record = " | ".join(each for each in self.record if each != self.name)
        return " ".join(filter(None, (self.role, self.name and f'"{self.name}"', record and f'in row "{record}"')))


class Effect(Part):
    """What the step was seen to do, and must do again. In addresses and messages, * stands for what varies."""

    writes: tuple[str, ...] = ()
    """Each as METHOD /path."""
    url: str = ""
    says: str = ""
    download: bool = False
    state: Reached | None = None
    """What the target becomes. If it is so already, the step is left out."""
    changes: bool = False
    """Something on the page changes."""


class Seen(Part):
    """What one call of the program met and did when it was learned."""

    call: str
    """As it stands in the program. A call that has been edited has none of this, and goes by its words."""
    target: Target | None = None
    to: Target | None = None
    submit: Target | None = None
    """The button that sent the form, for `fill_form` and `submit_form`."""
    intent: str = ""
    optional: bool = False
    """Left out when its target is absent."""
    login: bool = False
    """Left out, with the login calls around it, when no login is asked for."""
    sends: dict[str, str | bool] = {}
    """What the form's fields must hold before this call may send it."""
    effect: Effect | None = None


class Listing(Part):
    """A list as `rows` read it. With other columns or filters, it is no longer the list that the program was written for."""

    what: str = ""
    """The words that `rows` was given."""
    page: str = ""
    columns: tuple[str, ...] = ()
    filters: dict[str, str] = {}
    """What each search box, dropdown, tick box and row of tabs was set to."""


class Schedule(Part):
    """When `surefoot serve` runs the chore, and with which inputs."""

    cron: str
    """Minute, hour, day, month and weekday, as in "30 7 * * 1-5". A sixth field, which comes first, is the second."""
    timezone: str = "UTC"
    """An IANA name, such as Europe/London."""
    variables: dict[str, str] = {}

    @field_validator("cron")
    @classmethod
    def _check_cron(cls, cron: str) -> str:
        from cronsim import CronSim, CronSimError

        try:
            CronSim(cron, datetime.now())
        except CronSimError as error:
            raise ValueError(f"'{cron}' is not a cron expression such as '30 7 * * 1-5' ({error})") from None
        return cron

    @field_validator("timezone")
    @classmethod
    def _check_timezone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (LookupError, OSError, ValueError):
            raise ValueError(f"'{name}' is not a time zone such as Europe/London") from None
        return name

    def times_after(self, moment: float) -> Iterator[datetime]:
        """Yields the times that are due. One that daylight saving skips comes just after the gap, and none comes twice."""
        from cronsim import CronSim

        times = CronSim(self.cron, datetime.fromtimestamp(moment, ZoneInfo(self.timezone)))
        return (each for each in times if each.timestamp() > moment)

    def __str__(self) -> str:
        from cronsim import CronSim

        return f"{CronSim(self.cron, datetime.now()).explain()} ({self.timezone})"


class Heading(Part):
    """What every version of the format begins with. {NAME} stands for a variable or a secret."""

    surefoot: int
    """The version of this format."""
    goal: str = ""
    url: str
    """Where it starts."""
    variables: dict[str, str | None] = {}
    """Each with the value used when none is given."""
    fixed: dict[str, str] = {}
    """Variables of the goal for which the steps are right only with this value."""
    secrets: tuple[str, ...] = ()
    """Each as NAME, or as NAME@HOST,HOST if it is typed on another site than the start's."""
    confirm: bool = False
    """A person must approve its changes every time."""
    schedules: tuple[Schedule, ...] = ()
    alert_on_new_data: bool = False
    """`surefoot serve` sends an alert when the data differs from that of the last run with the same inputs."""

    @property
    def secret_names(self) -> list[str]:
        return [each.partition("@")[0] for each in self.secrets]


class Recipe(Heading):
    """A chore that Surefoot can replay."""

    program: str = Field(min_length=1)
    """Its variables are its `inputs`."""
    seen: tuple[Seen, ...] = ()
    lists: tuple[Listing, ...] = ()
    requests: dict[str, Ruling] = {}
    """What a model has said of each kind of unsafe request that the program sends outside its blocks."""
    changes: int = Field(default=0, ge=0)
    """How many changes it made when it was learned. Its limit is five times that, or 10."""


def is_a_bare_slot(given: Any) -> bool:
    """To YAML, {NAME} without quotes is a mapping."""
    return isinstance(given, dict) and list(given.values()) == [None]


def json_schema() -> dict[str, Any]:
    """For editors."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Recipe.model_json_schema()}
