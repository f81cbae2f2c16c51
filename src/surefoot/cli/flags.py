"""Defines the options that several commands share. Each field's docstring is its text in `--help`."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from surefoot.api.json_input import parse_json
from surefoot.core import limits
from surefoot.core.errors import UsageError

JsonFlag = Annotated[bool, Parameter(help="Print the output as one JSON object.")]
OutFlag = Annotated[Path | None, Parameter(help="Write the data to this .csv, .xlsx, .json, .jsonl or .txt file.")]
SessionFlag = Annotated[str | None, Parameter(help="Work in the page of this session, which `surefoot open` started.")]
Verbatim = Annotated[str, Parameter(allow_leading_hyphen=True)]


@Parameter(name="*")
@dataclass(kw_only=True)
class BrowserFlags:
    headed: bool = False
    """Show the browser's window."""
    device: str | None = None
    """Act as a phone or tablet, such as "Pixel 7"."""
    pace: Literal["fast", "human"] = "fast"
    """Choose `human` to move the pointer and type as a person does."""
    cdp: str | None = None
    """Work in a new tab of a running browser. Give its address, or `chrome` for your everyday one."""
    profile: str | None = None
    """Keep logins between runs under this name."""
    proxy: str | None = None
    """Connect through this proxy, such as http://user:password@host:3128 or socks5://host:1080."""
    load_storage: Path | None = None
    """Start with the cookies and storage in this file."""
    save_storage: Path | None = None
    """Write cookies and storage to this file at the end."""
    downloads: Path | None = None
    """Save downloads in this folder."""
    extensions: Annotated[list[Path], Parameter(name="--extension", json_list=False)] = field(default_factory=list)
    """Load the unpacked extension in this folder."""
    init_scripts: Annotated[list[Path], Parameter(name="--init-script", json_list=False)] = field(default_factory=list)
    """Run this JavaScript file in every page, before the page's own scripts."""
    attention: bool = False
    """Take "this one" to mean the element that your pointer rests on. It needs --headed or --cdp."""

    def browser_options(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(BrowserFlags)}

    def given_browser_options(self) -> dict[str, Any]:
        defaults = BrowserFlags().browser_options()
        return {name: value for name, value in self.browser_options().items() if value != defaults[name]}


@Parameter(name="*")
@dataclass(kw_only=True)
class GuardFlags:
    secret: list[str] = field(default_factory=list)
    """Read the secret NAME or NAME@HOST from the environment or `surefoot secret set`. Its value is never shown."""
    file: Annotated[list[Path], Parameter(json_list=False)] = field(default_factory=list)
    """Allow this file to be uploaded."""
    allow: Annotated[list[str], Parameter(json_list=False)] = field(default_factory=list)
    """Reach only the start page's host and these, such as example.com or *.example.com."""
    deny: Annotated[list[str], Parameter(json_list=False)] = field(default_factory=list)
    """Never reach these hosts."""
    confirm: bool = False
    """Ask before anything is saved, sent, paid or deleted."""
    read_only: bool = False
    """Block every request that could change the site."""
    reads: Annotated[list[str], Parameter(json_list=False)] = field(default_factory=list)
    """Treat a POST to this address, such as /api/list*, as one that changes nothing."""
    max_changes: int | None = None
    """Make no change if more than this many are planned. A recipe has a limit of its own by default."""
    folder: Path | None = None
    """Allow files to be read and written in this folder."""
    command: Annotated[list[str], Parameter(json_list=False)] = field(default_factory=list)
    """Allow commands that begin with these words to be run, such as "git status"."""

    def guard_options(self) -> dict[str, Any]:
        """Returns the options as plain data. An unset limit is left out, so that it cannot lift a session's limit."""
        options = {name: getattr(self, name) for name in ("allow", "deny", "confirm", "read_only", "reads")}
        options |= {} if self.max_changes is None else {"max_changes": self.max_changes}
        return {"secrets": self.secret, "files": self.file, "folder": self.folder, "commands": self.command, **options}

    def secret_values(self, start: str | None = None) -> dict[str, str]:
        """Reads the secrets here, because a session's process does not share the caller's environment."""
        from surefoot.policy.secrets import Secrets

        return {each.spec: each.value for each in Secrets(self.secret, start)}


@Parameter(name="*")
@dataclass(kw_only=True)
class ModelFlags:
    model: list[str] = field(default_factory=list)
    """Use the language model PROVIDER:NAME. If you give several, each takes over when the one before is stuck."""
    model_mode: Literal["tools", "vision"] = "tools"
    """Choose `vision` to show the model only screenshots."""
    grounding_model: str | None = None
    """Use this model to pick an element when its description is not enough."""
    extraction_model: str | None = None
    """Use this model to read data that has no clear structure."""
    validator_model: str | None = None
    """Use this model to check each claim of success against the evidence."""
    max_cost: float | None = None
    """Spend at most this many US dollars on models."""
    price: list[str] = field(default_factory=list)
    """Set an unknown price as MODEL=IN,OUT, in dollars for a million tokens."""
    temperature: float | None = None
    """Set the temperature of the models that write programs."""
    effort: Literal["none", "low", "medium", "high"] | None = None
    """Set how hard a reasoning model thinks."""
    instructions: str = ""
    """Add this text to the models' prompt."""

    def model_options(self) -> dict[str, Any]:
        options = {each.name: getattr(self, each.name) for each in fields(ModelFlags) if each.name != "price"}
        return options | {"prices": dict(map(_price, self.price))}


@Parameter(name="*")
@dataclass(kw_only=True)
class WatchFlags:
    watch: bool = False
    """Serve a local page on which to see the run and steer it."""
    paused: bool = False
    """Do as --watch does, and wait at the start page until you start the run."""
    screenshots: bool = False
    """Keep a picture of each step, for `surefoot report`."""


@Parameter(name="*")
@dataclass(kw_only=True)
class RunFlags(WatchFlags, ModelFlags, GuardFlags, BrowserFlags):
    url: str | None = None
    """Start from this page. The default is the address or domain in the goal."""
    schema: Path | None = None
    """Make the data fit the JSON Schema in this file."""
    crew: str = "recipe,builtin,model"
    """Choose which of the navigators recipe, builtin and model may try the goal. By default, all may."""
    expect: list[str] = field(default_factory=list)
    """Require KIND=VALUE to hold at the end. KIND is url_contains, title_contains, text_contains, element_exists or js."""
    var: list[str] = field(default_factory=list)
    """Set an input as NAME=VALUE. A goal reads it as {NAME}, and a program as inputs["NAME"]."""
    enable: list[str] = field(default_factory=list)
    """Allow an action that is off by default, such as evaluate, which runs JavaScript."""
    dry_run: bool = False
    """Show what would change, and change nothing."""
    afresh: bool = False
    """Start again, even if the same command was interrupted after it had changed the site."""
    save: Path | None = None
    """Write the recipe to this YAML file, if the run is done."""
    strict: bool = False
    """Stop at the first difference in the site, instead of healing the recipe."""
    max_steps: int = 50
    """Take at most this many steps. The default is 50."""
    timeout: float = 300
    """Stop after this many seconds. The default is 300."""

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
