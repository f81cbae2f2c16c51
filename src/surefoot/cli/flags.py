"""The options that `run` shares with the commands built on it."""

from __future__ import annotations

import sys
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from surefoot.api.json_input import parse_json
from surefoot.core import limits
from surefoot.core.errors import UsageError


@Parameter(name="*")
@dataclass(kw_only=True)
class BrowserFlags:
    headed: bool = False
    """Show the browser's window."""
    device: str | None = None
    """Act as a phone or tablet, such as "Pixel 7"."""
    pace: Literal["fast", "human"] = "fast"
    """`human` moves the pointer and types as a person does."""
    cdp: str | None = None
    """Work in a new tab of a running browser: `chrome` for your everyday one, or an address."""
    profile: str | None = None
    """Keep logins between runs under this name."""
    proxy: str | None = None
    """Such as http://user:password@host:3128 or socks5://host:1080."""
    load_storage: Path | None = None
    """Start with the cookies and storage in this file."""
    save_storage: Path | None = None
    """Write cookies and storage to this file at the end."""
    downloads: Path | None = None
    """The folder in which to keep the files that sites give."""
    extensions: Annotated[list[Path], Parameter(name="--extension", json_list=False)] = field(default_factory=list)
    """The folder of an unpacked extension to load."""
    init_scripts: Annotated[list[Path], Parameter(name="--init-script", json_list=False)] = field(default_factory=list)
    """A JavaScript file to run in every page before its own scripts."""
    attention: bool = False
    """With --headed or --cdp, let where your pointer lingers say what "this one" means."""

    def browser_options(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(BrowserFlags)}

    def given_browser_options(self) -> dict[str, Any]:
        usual = BrowserFlags().browser_options()
        return {name: value for name, value in self.browser_options().items() if value != usual[name]}


@Parameter(name="*")
@dataclass(kw_only=True)
class GuardFlags:
    secret: list[str] = field(default_factory=list)
    """NAME or NAME@HOST: what {NAME} stands for, from the environment or from `surefoot secret set`. Its value is never shown."""
    file: Annotated[list[Path], Parameter(json_list=False)] = field(default_factory=list)
    """A file that may be uploaded."""
    allow: Annotated[list[str], Parameter(json_list=False)] = field(default_factory=list)
    """Reach only these hosts and the start's, such as example.com or *.example.com."""
    deny: Annotated[list[str], Parameter(json_list=False)] = field(default_factory=list)
    """Never reach these hosts."""
    confirm: bool = False
    """Ask before anything is saved, sent, paid or deleted."""
    read_only: bool = False
    """Block every write."""
    reads: Annotated[list[str], Parameter(json_list=False)] = field(default_factory=list)
    """An address, such as /api/list*, at which a POST only reads."""
    max_changes: int | None = None
    """Make no change if more than this many are planned. A recipe has a limit of its own by default."""
    folder: Path | None = None
    """The one folder in which files may be read and written."""
    command: Annotated[list[str], Parameter(json_list=False)] = field(default_factory=list)
    """A program that may be run, with any first arguments that it must have, such as "git status"."""

    def guard_options(self) -> dict[str, Any]:
        """As plain data, with nobody to ask. A limit that is not given must not lift the one that a session holds."""
        same = {name: getattr(self, name) for name in ("allow", "deny", "confirm", "read_only", "reads")}
        same |= {} if self.max_changes is None else {"max_changes": self.max_changes}
        return {"secrets": self.secret, "files": self.file, "folder": self.folder, "commands": self.command, **same}

    def secret_values(self, start: str | None = None) -> dict[str, str]:
        """For a session, whose environment is not the caller's."""
        from surefoot.policy.secrets import Secrets

        return {each.spec: each.value for each in Secrets(self.secret, start)}


@Parameter(name="*")
@dataclass(kw_only=True)
class ModelFlags:
    model: list[str] = field(default_factory=list)
    """PROVIDER:NAME of a language model. Each takes over when the one before is stuck."""
    model_mode: Literal["tools", "vision"] = "tools"
    """`vision` shows a model screenshots only."""
    grounding_model: str | None = None
    """The model that picks an element when words alone do not."""
    extraction_model: str | None = None
    """The model that reads data which has no clear structure."""
    validator_model: str | None = None
    """A model that checks each claim of success against the evidence."""
    max_cost: float | None = None
    """The most to spend on models, in US dollars."""
    price: list[str] = field(default_factory=list)
    """MODEL=IN,OUT: dollars for a million tokens, where the price is not known."""
    temperature: float | None = None
    """The temperature of the models that navigate."""
    effort: Literal["none", "low", "medium", "high"] | None = None
    """How hard a reasoning model thinks."""
    instructions: str = ""
    """Words to add to the models' prompt."""

    def model_options(self) -> dict[str, Any]:
        same = {each.name: getattr(self, each.name) for each in fields(ModelFlags) if each.name != "price"}
        return same | {"prices": dict(map(_price, self.price))}


@Parameter(name="*")
@dataclass(kw_only=True)
class WatchFlags:
    watch: bool = False
    """Serve a local page on which to see the run and steer it."""
    paused: bool = False
    """--watch, and wait at the start page until you say go."""
    screenshots: bool = False
    """Keep a picture of each step, for `surefoot report`."""


@Parameter(name="*")
@dataclass(kw_only=True)
class RunFlags(WatchFlags, ModelFlags, GuardFlags, BrowserFlags):
    url: str | None = None
    """The page to start from. By default, the address or domain in the goal."""
    schema: Path | None = None
    """A JSON Schema file for the data."""
    crew: str = "recipe,builtin,model"
    """Which navigators take part."""
    expect: list[str] = field(default_factory=list)
    """KIND=VALUE that must hold at the end: url_contains, title_contains, text_contains, element_exists or js."""
    var: list[str] = field(default_factory=list)
    """NAME=VALUE, for {NAME} in the goal."""
    enable: list[str] = field(default_factory=list)
    """An action that navigators may otherwise not use, such as one that runs JavaScript."""
    dry_run: bool = False
    """Show what would change, and change nothing."""
    afresh: bool = False
    """Start anew, even if the same command was interrupted after it had written."""
    save: Path | None = None
    """Write the recipe to this YAML file, if the run is done."""
    strict: bool = False
    """Do not heal a recipe: stop at the first thing that has changed."""
    max_steps: int = 50
    """The most steps to take (50)."""
    timeout: float = 300
    """The most seconds to take (300)."""

    def person_options(self) -> dict[str, bool]:
        return {name: getattr(self, name) for name in ("confirm", "headed", "watch", "paused")}

    def run_options(self) -> dict[str, Any]:
        return {
            "url": self.url,
            "schema": self.schema and read_schema(self.schema),
            "crew": [each.strip() for each in self.crew.split(",")],
            "expect": self.expect,
            "variables": dict(map(_variable, self.var)),
            **self.guard_options(),
            "enable": self.enable,
            "dry_run": self.dry_run,
            "afresh": self.afresh,
            "screenshots": self.screenshots,
            "save": self.save and self.save.absolute(),
            "strict": self.strict,
            "max_steps": self.max_steps,
            "timeout": self.timeout,
            **self.model_options(),
        }


def _variable(written: str) -> tuple[str, str]:
    name, equals, value = written.partition("=")
    if not (name and equals):
        raise UsageError(f"--var takes NAME=VALUE, not '{written}'")
    return name, value


def _price(written: str) -> tuple[str, list[str]]:
    model, _, dollars = written.rpartition("=")
    if not model or dollars.count(",") != 1:
        raise UsageError(f"--price takes MODEL=IN,OUT, such as ollama:qwen3=0,0, not '{written}'")
    return model, dollars.split(",")


def read_schema(path: Path) -> Any:
    try:
        limits.refuse_past(limits.SCHEMA_BYTES, path.stat().st_size, f"--schema {path}")
        return parse_json(path.read_bytes(), f"--schema {path}")
    except OSError as error:
        raise UsageError(f"--schema {path}: {error.strerror}") from None


def read_text(file: str) -> str:
    """A file that is named on the command line, where `-` is standard input."""
    try:
        return sys.stdin.read() if file == "-" else Path(file).read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UsageError(f"{file} cannot be read: {getattr(error, 'strerror', 'it is not UTF-8')}") from None
