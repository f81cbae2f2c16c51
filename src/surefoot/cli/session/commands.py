"""Defines the flags and help of the session commands, such as `surefoot open`. `handlers` carries them out."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from surefoot.cli.flags import BrowserFlags, GuardFlags, JsonFlag, Verbatim, read_schema
from surefoot.cli.output import read_text
from surefoot.cli.session.client import run_command
from surefoot.core.errors import UsageError


@Parameter(name="*")
@dataclass(kw_only=True)
class SessionFlags:
    session: str | None = None
    """Use this session. The default is SUREFOOT_SESSION, or else "default"."""
    json: JsonFlag = False

    def send(self, command: str, /, *words: str, **options: Any) -> int:
        return run_command(self.session, self.json, command, *words, **options)


_NO_FLAGS = SessionFlags()


def _options_of(guards: GuardFlags | None, url: str | None = None) -> dict[str, Any]:
    """Returns the secrets, files and limits to apply for the rest of the session."""
    return guards.guard_options() | {"secrets": guards.secret_values(url)} if guards else {}


def open_(
    url: str,
    /,
    *,
    flags: SessionFlags = _NO_FLAGS,
    browser: BrowserFlags | None = None,
    guards: GuardFlags | None = None,
    idle: float | None = None,
) -> int:
    """Go to a URL in a background browser, which stays open for the next command, and show the page.

    Parameters
    ----------
    idle
        End the session after this many seconds with no command (1800).
    """
    browser_options = browser.given_browser_options() if browser else {}
    return flags.send("open", url, browser=browser_options, guards=_options_of(guards, url), idle=idle)


def observe(*, all: bool = False, flags: SessionFlags = _NO_FLAGS) -> int:
    """Show what is in the viewport, with a ref such as @e12 for each control.

    Parameters
    ----------
    all
        Show the whole page.
    """
    return flags.send("observe", all=all)


def find(*words: str, flags: SessionFlags = _NO_FLAGS) -> int:
    """List the best matches anywhere on the page, each with its row or card."""
    return flags.send("find", *words)


def act(*words: str, flags: SessionFlags = _NO_FLAGS, guards: GuardFlags | None = None) -> int:
    """Do one or several steps, and report what happened.

    In words: `act 'click @e12'`, `act 'fill Email with a@b.example and press Enter'`.

    Exactly, as an action and its parameters: `act fill target=@e7 'text=Salt, and then pepper'`.
    """
    return flags.send("act", *words, guards=_options_of(guards))


def extract(
    *words: str,
    format: Literal["rows", "text", "markdown", "html", "json", "csv"] | None = None,
    all_pages: bool = False,
    max_pages: int | None = None,
    next: str | None = None,
    more: str | None = None,
    follow: bool = False,
    link: str | None = None,
    schema: Path | None = None,
    out: Path | None = None,
    flags: SessionFlags = _NO_FLAGS,
) -> int:
    """Read the list, fact or section that the words or a ref name.

    Parameters
    ----------
    format
        By default, rows print as CSV and anything else as text.
    all_pages
        Read the list through all its pages.
    max_pages
        Stop after this many pages.
    next
        Name the control that turns the list's page, where Surefoot cannot tell it.
    more
        Name the control that adds rows to the list, where Surefoot cannot tell it.
    link
        With --follow, name the link that opens each row, by its name or its column's, where Surefoot cannot tell it.
    follow
        Also read the page that each row links to. The same command carries on after an interruption.
    schema
        Make the data fit the JSON Schema in this file.
    out
        Write the data to this file: .csv, .xlsx, .json, .jsonl, .md or .txt.
    """
    options = {"format": format, "schema": schema and read_schema(schema), "out": out, "max_pages": max_pages}
    options |= {"next": next, "more": more}
    if link and not follow:
        raise UsageError("--link goes with --follow")
    if not follow:
        return flags.send("extract", *words, all_pages=all_pages, **options)
    if format in ("text", "markdown", "html"):
        raise UsageError(f"--follow gives rows, so it does not go with --format {format}")
    return flags.send("follow", *words, link=link, **options)


def think(*, flags: SessionFlags = _NO_FLAGS) -> int:
    """Say what kind of page this is and what to do next, without acting."""
    return flags.send("think")


def chain(
    file: Verbatim,
    /,
    *,
    on_error: Literal["abort", "skip", "retry"] = "abort",
    retries: int = 2,
    flags: SessionFlags = _NO_FLAGS,
    guards: GuardFlags | None = None,
) -> int:
    """Run the steps in a file, in order.

    Parameters
    ----------
    file
        Give a file, or - for standard input. It holds a JSON list, or a step on each line: in words, as
        {"action": ...} or as `js: SCRIPT`.
    on_error
        Choose what to do when a step fails. The default is abort.
    retries
        Retry this many times (2). A step that sent a write is never tried again.
    """
    return flags.send("chain", read_text(file), on_error=on_error, retries=retries, guards=_options_of(guards))


def loop(*, expect: list[str], interval: float = 1, max_steps: int = 30, flags: SessionFlags = _NO_FLAGS) -> int:
    """Look at the page again and again, without acting, until a check is true.

    Parameters
    ----------
    expect
        Wait for KIND=VALUE. KIND is url_contains, title_contains, text_contains, element_exists or js.
    interval
        Wait this many seconds between looks (1).
    max_steps
        Look at most this many times (30).
    """
    return flags.send("loop", *expect, interval=interval, max_steps=max_steps)


def logs(*, console: bool = False, network: bool = False, all: bool = False, flags: SessionFlags = _NO_FLAGS) -> int:
    """Show the console's errors and warnings, and the requests with their status and body.

    Parameters
    ----------
    console
        Show only the console.
    network
        Show only the requests.
    all
        Also show plain console messages, and images, styles and the like.
    """
    return flags.send("logs", console=console, network=network, all=all)


def screenshot(
    *, marks: bool = False, full: bool = False, out: Path | None = None, flags: SessionFlags = _NO_FLAGS
) -> int:
    """Save a picture of the page, and print its path.

    Parameters
    ----------
    marks
        Draw each control's number on it.
    full
        Capture the whole page, not only the viewport.
    out
        Write this .png file.
    """
    if out and (out.suffix.lower() != ".png" or not out.parent.is_dir()):
        raise UsageError(f"--out takes a .png file in a folder that exists, not {out}")
    return flags.send("screenshot", marks=marks, full=full, out=out)


def context(
    do: Literal["set", "get", "get-all", "clear"],
    key: str | None = None,
    value: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    flags: SessionFlags = _NO_FLAGS,
) -> int:
    """Keep named values for as long as the session lasts.

    Give set KEY VALUE, get KEY, get-all, or clear [KEY]. {KEY} stands for the value in act, chain and run.
    """
    return flags.send("context", *(each for each in (do, key, value) if each is not None))


def close(*, save: Path | None = None, flags: SessionFlags = _NO_FLAGS) -> int:
    """End the session.

    Parameters
    ----------
    save
        First write its steps to this file, as a recipe for `surefoot replay`. If that fails, the session stays open.
    """
    return flags.send("close", save=save)
