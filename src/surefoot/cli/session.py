"""The session commands. They run in the session's process: see `relay` and `host`."""

from __future__ import annotations

import json as jsonlib
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from surefoot.cli.flags import BrowserFlags, GuardFlags, read_schema
from surefoot.cli.hosted import IDLE_SECONDS, here, on_page
from surefoot.cli.output import say, say_aside, say_json
from surefoot.cli.prompts import confirm_at_terminal
from surefoot.core.errors import UsageError
from surefoot.core.outcome import Outcome
from surefoot.core.result import EXIT_BAD_USAGE, EXIT_CODES

Words = Annotated[str, Parameter(allow_leading_hyphen=True)]

_PARAMETER = re.compile(r"(\w+)=(.*)", re.S)
_TAKEN_AS_TYPED = ("text", "target", "js")


@Parameter(name="*")
@dataclass(kw_only=True)
class SessionFlags:
    session: str = "default"
    """Which session; by default SUREFOOT_SESSION, or else "default"."""
    json: bool = False
    """Print one JSON object."""

    def tell(self, text: object, told: dict[str, Any], worked: bool = True) -> int:
        from pydantic_core import to_jsonable_python

        say_json(to_jsonable_python(told, fallback=str)) if self.json else say(str(text))
        return 0 if worked else EXIT_CODES["failed"]

    def tell_outcome(self, outcome: Outcome, text: object = None) -> int:
        from surefoot.api.act import happened, last_of

        code = self.tell(outcome if text is None else text, outcome.to_json(), happened(outcome))
        if last_of(outcome).refusal == "needs_human" or any(write.fate == "unknown" for write in outcome.writes):
            return EXIT_CODES["needs_human"]
        return EXIT_BAD_USAGE if outcome.refusal == "invalid" else code


_PLAIN = SessionFlags()


def open_(
    url: str,
    /,
    *,
    flags: SessionFlags = _PLAIN,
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
    if not 0 < (IDLE_SECONDS if idle is None else idle) <= 30 * 86400:
        raise UsageError("--idle takes a number of seconds, up to 30 days' worth")
    host = here()
    outcome = host.loop.wait_for(host.session(browser.browser_options() if browser else {}).open(url, **_rules(guards)))
    host.idle_seconds = idle or host.idle_seconds
    return flags.tell_outcome(outcome)


def _rules(guards: GuardFlags | None) -> dict[str, Any]:
    if not guards:
        return {}
    # The next command may come from another folder.
    paths = {"files": [each.absolute() for each in guards.file], "folder": guards.folder and guards.folder.absolute()}
    return guards.guard_options() | paths | {"confirm": guards.confirm and confirm_at_terminal}


def _lay_down(guards: GuardFlags | None) -> None:
    """Secrets, files and limits hold for the rest of the session."""
    if guards:
        here().session().page._stand(_rules(guards))


def observe(*, all: bool = False, flags: SessionFlags = _PLAIN) -> int:
    """Show what is in the viewport, with a ref such as @e12 for each control.

    Parameters
    ----------
    all
        Show the whole page.
    """
    seen = on_page(lambda page: page.observe(all=all))
    return flags.tell(seen, seen.to_json() if flags.json else {})


def find(*words: str, flags: SessionFlags = _PLAIN) -> int:
    """List the best matches anywhere on the page, each with its row or card."""
    matches = on_page(lambda page: page.find(" ".join(words)))
    return flags.tell(matches, matches.to_json(), bool(matches))


def act(*words: str, flags: SessionFlags = _PLAIN, guards: GuardFlags | None = None) -> int:
    """Do one or several steps, and say what came of them.

    In words: `act 'click @e12'`, `act 'fill Email with a@b.example and press Enter'`.

    Exactly, as an action and its parameters: `act fill target=@e7 'text=Salt, and then pepper'`.
    """
    from surefoot.api.printing import with_data

    _lay_down(guards)
    if params := _exact(words):
        outcome = on_page(lambda page: page.do(words[0], **params))
    else:
        outcome = on_page(lambda page: page.act(" ".join(words)))
    return flags.tell_outcome(outcome, with_data(outcome))


def _exact(words: tuple[str, ...]) -> dict[str, Any] | None:
    """The parameters, if the words are `ACTION NAME=VALUE...`. A list or an object is written as JSON."""
    pairs = [found.groups() for found in map(_PARAMETER.fullmatch, words[1:]) if found]
    if not pairs or len(pairs) < len(words) - 1 or not words[0].isidentifier():
        return None
    return {name: value if name in _TAKEN_AS_TYPED else _json_or_text(value) for name, value in pairs}


def _json_or_text(value: str) -> Any:
    try:
        return jsonlib.loads(value) if value.startswith(("[", "{")) else value
    except ValueError:
        return value


def extract(
    *words: str,
    format: Literal["text", "markdown", "html", "json", "csv"] | None = None,
    all_pages: bool = False,
    max_pages: int | None = None,
    schema: Path | None = None,
    out: Path | None = None,
    flags: SessionFlags = _PLAIN,
) -> int:
    """Read the list, fact or section that the words or a ref name.

    Parameters
    ----------
    format
        By default, rows print as CSV and anything else as text.
    all_pages
        Follow the list through all its pages.
    max_pages
        Stop after this many pages.
    schema
        A JSON Schema file for the data.
    out
        Write the data to this file: .csv, .xlsx, .json, .jsonl, .md or .txt.
    """
    from surefoot.api.page import extraction
    from surefoot.api.printing import compact
    from surefoot.extraction.files import check_destination, write_data

    if out:
        check_destination(out)
    kind = format or (out and {".md": "markdown", ".html": "html"}.get(out.suffix.lower()))
    form = {"json": None, "csv": "rows"}.get(kind, kind) if kind else None
    params = extraction(" ".join(words), form, schema and read_schema(schema), all_pages or max_pages is not None)
    outcome = on_page(
        lambda page: page.do("extract", **params, **({} if max_pages is None else {"max_pages": max_pages}))
    )
    if outcome.data is None:
        return flags.tell_outcome(outcome)
    if out:
        write_data(outcome.data, out)
        outcome.remarks.append(f"wrote {out}")
        return flags.tell_outcome(outcome)
    if not flags.json:
        say_aside(str(outcome))
    text = jsonlib.dumps(outcome.data, ensure_ascii=False, default=str) if format == "json" else compact(outcome.data)
    return flags.tell_outcome(outcome, text)


def think(*, flags: SessionFlags = _PLAIN) -> int:
    """Say what kind of page this is and what to do next, without acting."""
    analysis = on_page(lambda page: page.think())
    return flags.tell(analysis, analysis.to_json())


def chain(
    file: Words,
    /,
    *,
    on_error: Literal["abort", "skip", "retry"] = "abort",
    retries: int = 2,
    flags: SessionFlags = _PLAIN,
    guards: GuardFlags | None = None,
) -> int:
    """Run prepared steps: a JSON list, or a step a line, in words, as {"action": ...} or as `js: SCRIPT`.

    Parameters
    ----------
    file
        The file of steps, or - for standard input.
    on_error
        What to do when a step fails (abort).
    retries
        How many more times to try it (2). A step that sent a write is never tried again.
    """
    from surefoot.api.chain import read_steps

    try:
        text = "".join(iter(sys.stdin.readline, "")) if file == "-" else Path(file).read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UsageError(f"{file} cannot be read: {getattr(error, 'strerror', 'it is not UTF-8')}") from None
    _lay_down(guards)
    ran = on_page(lambda page: page.chain(read_steps(text), on_error=on_error, retries=retries))
    return flags.tell(ran, ran.to_json(), ran.status == "all_success")


def loop(*, expect: list[str], interval: float = 1, max_steps: int = 30, flags: SessionFlags = _PLAIN) -> int:
    """Look at the page again and again, without acting, until a check is true.

    Parameters
    ----------
    expect
        KIND=VALUE: url_contains, title_contains, text_contains, element_exists or js.
    interval
        Seconds between looks (1).
    max_steps
        The most looks to take (30).
    """
    looks = on_page(lambda page: page.loop(expect, interval=interval, max_steps=max_steps))
    return flags.tell(looks, looks.to_json(), looks.status == "goal_achieved")


def screenshot(
    *, marks: bool = False, full: bool = False, out: Path | None = None, flags: SessionFlags = _PLAIN
) -> int:
    """Save a picture of the page, and print its path.

    Parameters
    ----------
    marks
        Draw each control's number on it.
    full
        The whole page, not only the viewport.
    out
        The .png file to write.
    """
    if out and (out.suffix.lower() != ".png" or not out.parent.is_dir()):
        raise UsageError(f"--out takes a .png file in a folder that exists, not {out}")
    path = on_page(lambda page: page.screenshot(marks=marks, full=full))
    path = Path(shutil.move(path, out.absolute())) if out else path
    return flags.tell(path, {"path": path})


def context(
    do: Literal["set", "get", "get-all", "clear"],
    key: str | None = None,
    value: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    flags: SessionFlags = _PLAIN,
) -> int:
    """Keep values for as long as the session lasts: set KEY VALUE, get KEY, get-all, or clear [KEY].

    {KEY} in the words of act, chain and run stands for the value.
    """
    kept = here().session().page.context
    match do, key, value:
        case "set", str(key), str(value) if key:
            kept[key] = value
            return flags.tell(f"set {key}", {"key": key, "value": value})
        case "get", str(key), None:
            return flags.tell(kept.get(key, f"{key} is not set"), {"key": key, "value": kept.get(key)}, key in kept)
        case "get-all", None, None:
            lines = (f"{name}={each}" for name, each in kept.items())
            return flags.tell("\n".join(lines) or "nothing is set", {"context": kept})
        case "clear", _, None:
            names = [name for name in kept if key in (None, name)]
            for name in names:
                del kept[name]
            return flags.tell(f"cleared {', '.join(names) or 'nothing'}", {"cleared": names})
    raise UsageError("context takes: set KEY VALUE, get KEY, get-all, or clear [KEY]")


def close(*, save: Path | None = None, flags: SessionFlags = _PLAIN) -> int:
    """End the session.

    Parameters
    ----------
    save
        First write its steps to this file, as a recipe for `surefoot replay`. If that fails, the session stays open.
    """
    if save:
        on_page(lambda page: page.save_recipe(save))
    here().close()
    return flags.tell(f"saved the recipe as {save}, and closed" if save else "closed", {"closed": True, "recipe": save})
