"""Declares the API's keyword arguments, for editors and type checkers.

`core.options` checks them, gives their defaults and says what each is for. A test keeps the names in step.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

from surefoot.core.approval import Approval, Reply
from surefoot.core.options import CrewMember, Effort, ModelMode, Pace

Location = str | PathLike[str]
Format = Literal["rows", "text", "markdown", "html", "element", "csv", "json"]
"""`csv` and `json` say how a command prints the data."""


class BrowserKeywords(TypedDict, total=False):
    headed: bool
    device: str | None
    pace: Pace
    cdp: str | None
    profile: str | None
    proxy: str | None
    load_storage: Location | None
    save_storage: Location | None
    downloads: Location | None
    extensions: Sequence[Location]
    init_scripts: Sequence[Location]
    attention: bool


class PageKeywords(TypedDict, total=False):
    """These options can apply to everything that a page does."""

    variables: Mapping[str, str]
    secrets: Sequence[str] | Mapping[str, str]
    files: Sequence[Location]
    allow: Sequence[str]
    deny: Sequence[str]
    read_only: bool
    reads: str | Sequence[str]
    confirm: bool | Callable[[Approval], Reply]
    hand_over: Callable[[str], Reply] | None
    folder: Location | None
    commands: Sequence[str]
    enable: Sequence[str]
    max_changes: int | None
    afresh: bool
    max_steps: int
    timeout: float
    crew: Sequence[CrewMember]
    strict: bool
    screenshots: bool
    model: str | Sequence[str] | None
    model_mode: ModelMode
    grounding_model: str | None
    extraction_model: str | None
    validator_model: str | None
    max_cost: float | None
    prices: Mapping[str, tuple[float, float]]
    temperature: float | None
    effort: Effort | None
    instructions: str
    on_messages: Callable[..., Any] | None
    on_question: Callable[..., Any] | None


class RunKeywords(PageKeywords, total=False):
    url: str | None
    schema: Any
    expect: Sequence[str]
    dry_run: bool
    save: Location | None


class Keywords(RunKeywords, BrowserKeywords, total=False):
    pass


class ExtractKeywords(TypedDict, total=False):
    format: Format | None
    all_pages: bool
    max_pages: int | None
