"""Defines the options of a run and a browser, which the CLI, the Python API and the service validate before a browser starts."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    DirectoryPath,
    Field,
    FilePath,
    StrictBool,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from surefoot.core.approval import Approval, Reply
from surefoot.core.errors import UsageError

CheckKind = Literal["url_contains", "title_contains", "text_contains", "element_exists", "js"]
Pace = Literal["fast", "human"]
CrewMember = Literal["recipe", "builtin", "model"]
ModelMode = Literal["tools", "vision"]
Effort = Literal["none", "low", "medium", "high"]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]

T = TypeVar("T")
_OR_ONE = BeforeValidator(lambda given: [given] if isinstance(given, str | Path) else () if given is None else given)
Several = Annotated[Sequence[T], _OR_ONE]
"""This also accepts a single value."""


def explain(error: ValidationError) -> str:
    """Returns one line that names each field at fault."""
    return "; ".join(
        ": ".join(filter(None, (".".join(map(str, each["loc"])), each["msg"].removeprefix("Value error, "))))
        + (f" ({each['input']})" if each["type"] == "path_not_file" else "")
        for each in error.errors()
    )


class _Checked(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise UsageError(explain(error)) from None


class Check(_Checked):
    """A check is a condition that the final page must meet, written `KIND=VALUE`."""

    kind: CheckKind
    value: str = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        kind, _, value = given.partition("=")
        if kind not in get_args(CheckKind) or not value:
            raise ValueError(f"'{given}' is not KIND=VALUE with a kind among {', '.join(get_args(CheckKind))}")
        return {"kind": kind, "value": value}

    def __str__(self) -> str:
        return f"{self.kind}={self.value}"


class BrowserOptions(_Checked):
    headed: bool = False
    device: str | None = None
    pace: Pace = "fast"
    cdp: str | None = Field(default=None, min_length=1)
    """This names a running browser, by its address or as `chrome`, to work in a new tab of it."""
    profile: str | None = None
    proxy: str | None = Field(default=None, repr=False)
    load_storage: FilePath | None = None
    save_storage: Path | None = None
    downloads: Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())] | None = None
    """Downloads go to this folder, which is created if need be."""
    extensions: Several[DirectoryPath] = ()
    """These are the folders of unpacked extensions."""
    init_scripts: Several[FilePath] = ()
    """These JavaScript files run in every page and frame before its own scripts."""
    attention: bool = False
    """This lets a person's pointer, where it lingers, say which element is meant."""

    @model_validator(mode="after")
    def _go_together(self) -> Self:
        if self.profile is not None and not re.fullmatch(r"\w[\w.-]{0,63}", self.profile):
            raise ValueError(f"profile: '{self.profile}' is not a name of letters, digits, dots and dashes")
        at_launch = ("profile", "proxy", "device", "extensions", "init_scripts", "downloads")
        if self.cdp and (ours := [name for name in at_launch if getattr(self, name)]):
            raise ValueError(f"{ours[0]} cannot be set for a browser that is already running (cdp)")
        if self.load_storage and (self.cdp or self.profile):
            raise ValueError(f"load_storage would replace the logins of the {'browser' if self.cdp else 'profile'}")
        if self.load_storage and self.extensions:
            raise ValueError("load_storage does not go with extensions: keep the logins in a profile")
        if self.save_storage and (self.save_storage.is_dir() or not self.save_storage.parent.is_dir()):
            raise ValueError(f"save_storage: {self.save_storage} is not a file in a folder that exists")
        if self.downloads:
            nearest = next(each for each in (self.downloads, *self.downloads.parents) if os.path.lexists(each))
            if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
                raise ValueError(f"downloads: {nearest} is not a folder that can be written to")
        return self


class ModelOptions(_Checked):
    model: Several[str] = ()
    """Each is `PROVIDER:NAME`, weakest first. The default is `SUREFOOT_MODEL`."""
    model_mode: ModelMode = "tools"
    grounding_model: str | None = None
    extraction_model: str | None = None
    validator_model: str | None = None
    max_cost: Dollars | None = None
    prices: Mapping[str, tuple[Dollars, Dollars]] = {}
    """This maps a model to the price of a million input tokens and a million output tokens."""
    temperature: float | None = Field(default=None, ge=0, le=2)
    effort: Effort | None = None
    """This sets how hard a reasoning model thinks. The default is its provider's."""
    instructions: str = ""
    on_messages: Callable[..., Any] | None = Field(default=None, exclude=True)
    """This takes the messages that are about to go to a model, and returns those to send."""
    on_question: Callable[..., Any] | None = Field(default=None, exclude=True)
    """This takes a model's question, and returns the user's answer or None."""


class GuardOptions(_Checked):
    allow: Several[str] = ()
    """If any are given, only these hosts and the start's are reached."""
    deny: Several[str] = ()
    read_only: bool = False
    reads: Several[Annotated[str, Field(min_length=1)]] = ()
    """A POST or other unsafe request to these addresses only reads. `*` matches anything."""
    confirm: StrictBool | Callable[[Approval], Reply] = False
    """This is asked before anything is saved, sent, paid or deleted. True requires approval with nobody there to give it."""
    hand_over: Callable[[str], Reply] | None = None
    """This is told what only a person can do in the browser. If it returns True, the run waits until that is done."""
    secrets: Annotated[Sequence[str] | Mapping[str, str], _OR_ONE] = Field(default=(), repr=False)
    """Each is `NAME` or `NAME@HOST`, and is read from the environment or mapped to its value."""
    files: Several[FilePath] = ()
    folder: DirectoryPath | None = None
    """Files may be read and written only in this folder."""
    commands: Several[str] = ()
    """These programs may be run, each with any first arguments that it must have."""


class RunOptions(ModelOptions, GuardOptions):
    url: str | None = None
    output_schema: Any = Field(default=None, alias="schema")
    """This is a type that pydantic can validate, or a JSON Schema."""
    crew: Several[CrewMember] = Field(default=get_args(CrewMember), min_length=1)
    expect: Several[Check] = ()
    variables: Mapping[str, str] = {}
    enable: Several[str] = Field(default=(), validate_default=True)
    """This switches on actions that are off by default."""
    dry_run: bool = False
    max_changes: int | None = Field(default=None, ge=0)
    """A run that plans more makes none. A recipe has a limit of its own by default."""
    afresh: bool = False
    """This starts anew, even if the same command was interrupted after it had written."""
    screenshots: bool = False
    """This keeps a picture of each step, for the report."""
    watcher: Any = Field(default=None, exclude=True, repr=False)
    """The command line passes the live page here. It is no part of the public API."""
    save: Path | None = None
    """The recipe of a run that is done is written here."""
    strict: bool = False
    """A recipe is not healed, and nobody takes over from it."""
    max_steps: int = Field(default=50, ge=1)
    timeout: float = Field(default=300, gt=0, allow_inf_nan=False)

    @classmethod
    def stored(cls, given: Mapping[str, Any]) -> Self:
        """Reads the options of a stored run or row, which may name the model mode `choice`."""
        return cls.of({**given, "model_mode": "tools"} if given.get("model_mode") == "choice" else given)

    @field_validator("enable")
    @classmethod
    def _with_what_is_implied(cls, given: Sequence[str], info: ValidationInfo) -> Sequence[str]:
        implied = {"read_file": "folder", "write_file": "folder", "command": "commands"}
        return [*given, *(name for name, option in implied.items() if info.data.get(option) and name not in given)]
