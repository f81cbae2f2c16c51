"""Defines the recipe format. Files and the store hold it, so it may only grow. Its docstrings become the JSON Schema's text."""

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
    """Describes an element in several ways, so that it can be found after the page has changed."""

    role: str
    name: str = ""
    """This is its label. It is left out for whatever stands in this column of the record."""
    record: tuple[str, ...] = ()
    """Its row or card must have exactly these cells."""
    record_by_column: dict[str, str] = Field(default={}, exclude=True)
    """The call names these cells by column, as in `row={"Key": "nightly"}`. The program has them, so no file does."""
    column: str = ""
    section: str = ""
    """This dialog, form or heading tells it from others of the same name."""
    attributes: dict[str, str] = {}
    region: str = ""
    """It stood in this landmark. An element of the same name in another must lead where it led."""
    under: str = ""
    """A link stood under this heading. One of the same name under another must lead to the same part of the site."""
    position: tuple[int, int] | None = None
    """This says which it is of how many, where nothing else tells look-alikes apart."""
    holds: str | None = None
    """The field must hold this beforehand, where the new value was built on the old."""

    def __str__(self) -> str:
        record = " | ".join(each for each in self.record if each != self.name)
        return " ".join(filter(None, (self.role, self.name and f'"{self.name}"', record and f'in row "{record}"')))


class Effect(Part):
    """Describes what the step did, and must do again. In addresses and messages, * stands for what varies."""

    writes: tuple[str, ...] = ()
    """Each is written as METHOD /path."""
    url: str = ""
    says: str = ""
    download: bool = False
    state: Reached | None = None
    """The target reaches this state. If it is in it already, the step is skipped."""
    changes: bool = False
    """Something on the page changes."""


class Seen(Part):
    """Records the elements and effects of one call of the program, as they were when it was learned."""

    call: str
    """This is the call as it stands in the program. An edited call matches no entry, and is resolved by its words."""
    target: Target | None = None
    to: Target | None = None
    submit: Target | None = None
    """This button sent the form, for `fill_form` and `submit_form`."""
    intent: str = ""
    optional: bool = False
    """The call is skipped when its target is absent."""
    login: bool = False
    """The call is skipped, with the login calls around it, when no login is asked for."""
    sends: dict[str, str | bool] = {}
    """The form's fields must hold these values before this call may send it."""
    effect: Effect | None = None


class Listing(Part):
    """Describes a list as `rows` read it. With other columns or filters, it is not the list that the program is for."""

    what: str = ""
    """`rows` was given these words."""
    page: str = ""
    columns: tuple[str, ...] = ()
    filters: dict[str, str] = {}
    """This has the setting of each search box, dropdown, tick box and row of tabs."""


class Schedule(Part):
    """Says when `surefoot serve` runs the chore, and with which inputs."""

    cron: str
    """This gives minute, hour, day, month and weekday, as in "30 7 * * 1-5". A sixth field, put first, is the second."""
    timezone: str = "UTC"
    """This is an IANA name, such as Europe/London."""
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
    """Holds the fields that every version of the format has. {NAME} stands for a variable or a secret."""

    surefoot: int
    """This is the version of the format."""
    goal: str = ""
    url: str
    """The chore starts at this address."""
    variables: dict[str, str | None] = {}
    """Each has the value that is used when none is given."""
    fixed: dict[str, str] = {}
    """The steps are right only if these variables of the goal have these values."""
    secrets: tuple[str, ...] = ()
    """Each is NAME, or NAME@HOST,HOST if it is typed on another site than the start's."""
    confirm: bool = False
    """A person must approve its changes every time."""
    schedules: tuple[Schedule, ...] = ()
    alert_on_new_data: bool = False
    """`surefoot serve` sends an alert when the data differs from that of the last run with the same inputs."""

    @property
    def secret_names(self) -> list[str]:
        return [each.partition("@")[0] for each in self.secrets]


class Recipe(Heading):
    """A recipe is a chore that Surefoot can replay."""

    program: str = Field(min_length=1)
    """Its variables are its `inputs`."""
    seen: tuple[Seen, ...] = ()
    lists: tuple[Listing, ...] = ()
    requests: dict[str, Ruling] = {}
    """This is how a model classified each kind of unsafe request that the program sends outside its blocks."""
    changes: int = Field(default=0, ge=0)
    """It made this many changes when it was learned. Its limit is five times that, or 10."""


def is_a_bare_slot(given: Any) -> bool:
    """Returns whether this is an unquoted {NAME}, which YAML reads as a mapping."""
    return isinstance(given, dict) and list(given.values()) == [None]


def json_schema() -> dict[str, Any]:
    """Returns the schema with which editors check and complete recipe files."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Recipe.model_json_schema()}
