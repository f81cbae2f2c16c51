"""Carries out each session command as a call of the Python API, and builds its reply and exit code."""

from __future__ import annotations

import contextlib
import json
import re
import shutil
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from surefoot.api.act import happened, last_of
from surefoot.api.browser import Browser
from surefoot.api.chain import OnError, read_steps
from surefoot.api.internal import exec_named
from surefoot.api.json_input import parse_json
from surefoot.api.keywords import Format
from surefoot.api.page import Page, extraction
from surefoot.api.printing import account_of, compact, with_data
from surefoot.api.session import Session
from surefoot.cli.flags import RunFlags
from surefoot.cli.out_file import write_out
from surefoot.cli.progress import progress_of
from surefoot.cli.prompts import Person
from surefoot.core.errors import UsageError
from surefoot.core.events import Event
from surefoot.core.outcome import Outcome
from surefoot.core.result import EXIT_BAD_USAGE, EXIT_CODES
from surefoot.programs.source import Program
from surefoot.skills.walker import hit_max_pages
from surefoot.store.data_files import check_destination, write_data

_IDLE_SECONDS = 1800.0
_MOST_IDLE_SECONDS = 30 * 86400
_PARAMETER = re.compile(r"(\w+)=(.*)", re.S)
_NEVER_JSON = ("text", "target", "js")
_NO_OPTIONS, _NO_PERSON_OPTIONS = RunFlags().run_options(), RunFlags().person_options()
_SKIP_MEANWHILE = ("open", "context", "close")


@dataclass(frozen=True)
class Reply:
    data: Any
    """Holds a dict, or an object that has `to_json`."""
    text: object = None
    """If set, this is printed in place of `data`."""
    code: int = 0
    meanwhile: Sequence[str] = ()
    """Describes how the page changed by itself since the previous command."""

    def __str__(self) -> str:
        return str(self.data if self.text is None else self.text)

    def to_json(self) -> dict[str, Any]:
        data = self.data if isinstance(self.data, dict) else self.data.to_json()
        return data | ({"meanwhile": self.meanwhile} if self.meanwhile else {})


def _code(worked: bool) -> int:
    return 0 if worked else EXIT_CODES["failed"]


def _outcome_reply(outcome: Outcome, text: object = None) -> Reply:
    if last_of(outcome).refusal == "needs_human" or any(write.fate == "unknown" for write in outcome.writes):
        return Reply(outcome, text, EXIT_CODES["needs_human"])
    return Reply(outcome, text, EXIT_BAD_USAGE if outcome.refusal == "invalid" else _code(happened(outcome)))


class Handlers:
    """`on_NAME` handles the command NAME. `send` and `ask` reach the caller of the current request."""

    def __init__(self, send: Callable[[str, object], None], ask: Callable[[str], Awaitable[str | None]]) -> None:
        self.idle_seconds = _IDLE_SECONDS
        self._send = send
        self._person = Person(lambda text: send("progress", [(text, "")]), ask)
        self.session = Session(Browser())
        self._browser_options: Mapping[str, Any] = {}

    @property
    def _page(self) -> Page:
        return self.session.page

    async def handle(self, command: str, words: Sequence[str], options: Mapping[str, Any]) -> Reply:
        meanwhile = [] if command in _SKIP_MEANWHILE else await self.session.meanwhile()
        if meanwhile:
            self._person.say("\n  ".join(["since the last command:", *meanwhile]))
        reply: Reply = await getattr(self, f"on_{command}")(*words, **options)
        return replace(reply, meanwhile=meanwhile)

    def _use_browser(self, options: Mapping[str, Any]) -> None:
        """Creates the browser from the first command's flags. Later commands may repeat them, but not change them."""
        if not self.session.is_open:
            self.session, self._browser_options = Session(Browser(**options)), options
        for name, value in options.items():
            if value != self._browser_options.get(name):
                raise UsageError(f"--{name.replace('_', '-')} cannot change in an open session: close it first")

    def _with_confirm_callback(self, guards: Mapping[str, Any]) -> dict[str, Any]:
        return {**guards, "confirm": self._person.confirm} if guards.get("confirm") else dict(guards)

    def _apply_guards(self, guards: Mapping[str, Any]) -> None:
        if guards:
            self.session.hold_options(self._with_confirm_callback(guards))

    def _show_event(self, event: Event, shows_prints: bool) -> None:
        if event.kind == "print" and shows_prints:
            self._send("print", event.text.removesuffix("\n"))
        elif pieces := progress_of(event):
            self._send("progress", pieces)

    async def on_open(
        self, url: str, browser: Mapping[str, Any] = {}, guards: Mapping[str, Any] = {}, idle: float | None = None
    ) -> Reply:
        if idle is not None and not 0 < idle <= _MOST_IDLE_SECONDS:
            raise UsageError("--idle takes a number of seconds, up to 30 days' worth")
        self._use_browser(browser)
        outcome = await self.session.open(url, **self._with_confirm_callback(guards))
        self.idle_seconds = idle or self.idle_seconds
        return _outcome_reply(outcome)

    async def on_observe(self, all: bool = False) -> Reply:
        return Reply(await self._page.observe(all=all))

    async def on_find(self, *words: str) -> Reply:
        matches = await self._page.find(" ".join(words))
        return Reply(matches, code=_code(bool(matches)))

    async def on_act(self, *words: str, guards: Mapping[str, Any] = {}) -> Reply:
        self._apply_guards(guards)
        params = _action_parameters(words)
        outcome = await (self._page.do(words[0], **params) if params else self._page.act(" ".join(words)))
        return _outcome_reply(outcome, with_data(outcome))

    async def on_extract(
        self, *words: str, format: Format | None = None, out: str | None = None, **options: Any
    ) -> Reply:
        if out:
            check_destination(Path(out))
            by_suffix: dict[str, Format] = {".md": "markdown", ".html": "html"}
            format = format or by_suffix.get(Path(out).suffix.lower())
        outcome = await self._page.do("extract", **extraction(" ".join(words), format=format, **options))
        if outcome.data is None:
            return _outcome_reply(outcome)
        if out and (outcome.ok or (options.get("max_pages") and hit_max_pages(outcome.problem))):
            try:
                write_data(outcome.data, Path(out))
            except OSError as error:
                outcome.problem = f"{out} was not written: {error}"
                self._person.say(str(outcome))
                return Reply(outcome, _as_text(outcome.data, format), EXIT_CODES["error"])
            outcome.remarks.append(f"wrote {out}")
            return _outcome_reply(outcome)
        self._person.say(str(outcome))
        return _outcome_reply(outcome, _as_text(outcome.data, format))

    async def on_follow(self, *words: str, format: Format | None, out: str | None, **options: Any) -> Reply:
        followed = await self._page.follow(
            " ".join(words), out=out, on_progress=lambda *count: self._send("count", count), **options
        )
        if not out:
            self._person.say(account_of(followed))
        return Reply(followed, account_of(followed) if out else _as_text(followed.rows, format), _code(followed.ok))

    async def on_think(self) -> Reply:
        return Reply(await self._page.think())

    async def on_chain(self, steps: str, on_error: OnError, retries: int, guards: Mapping[str, Any]) -> Reply:
        self._apply_guards(guards)
        ran = await self._page.chain(read_steps(steps), on_error=on_error, retries=retries)
        return Reply(ran, code=_code(ran.status == "all_success"))

    async def on_loop(self, *expect: str, interval: float, max_steps: int) -> Reply:
        looked = await self._page.loop(expect, interval=interval, max_steps=max_steps)
        return Reply(looked, code=_code(looked.status == "goal_achieved"))

    async def on_logs(self, **kinds: bool) -> Reply:
        return Reply(await self._page.logs(**kinds))

    async def on_screenshot(self, marks: bool = False, full: bool = False, out: str | None = None) -> Reply:
        path = await self._page.screenshot(marks=marks, full=full)
        path = Path(shutil.move(path, out)) if out else path
        return Reply({"path": path}, path)

    async def on_context(self, *words: str) -> Reply:
        kept = self._page.context
        match words:
            case "set", key, value if key:
                kept[key] = value
                return Reply({"key": key, "value": value}, f"set {key}")
            case "get", key:
                data = {"key": key, "value": kept.get(key)}
                return Reply(data, kept.get(key, f"{key} is not set"), _code(key in kept))
            case ("get-all",):
                lines = (f"{name}={each}" for name, each in kept.items())
                return Reply({"context": kept}, "\n".join(lines) or "nothing is set")
            case "clear", *keys if len(keys) < 2:
                names = [name for name in kept if not keys or name in keys]
                for name in names:
                    del kept[name]
                return Reply({"cleared": names}, f"cleared {', '.join(names) or 'nothing'}")
        raise UsageError("context takes: set KEY VALUE, get KEY, get-all, or clear [KEY]")

    async def on_run(
        self,
        kind: str,
        source: str,
        options: Mapping[str, Any] = _NO_OPTIONS,
        browser: Mapping[str, Any] = {},
        person: Mapping[str, Any] = _NO_PERSON_OPTIONS,
        out: str | None = None,
        shows_prints: bool = False,
        name: str = "",
    ) -> Reply:
        """`source` is a goal, a program, or the path of a recipe, as `kind` says."""
        self._use_browser(browser)
        if out:
            check_destination(Path(out))
        given = {**options, **self._person.options(**person)}
        with contextlib.ExitStack() as listening:
            listening.callback(self._page.subscribe(lambda event: self._show_event(event, shows_prints)))
            if kind == "program":
                result = await exec_named(self._page, source, name or Program.name, given)
            else:
                result = await self._page.run(Path(source) if kind == "recipe" else source, **given)
        result = write_out(result, Path(out), self._person.say) if out else result
        return Reply(result, code=EXIT_CODES[result.status])

    async def on_close(self, save: str | None = None) -> Reply:
        if save:
            await self._page.save_recipe(save)
        await self.session.close()
        return Reply({"closed": True, "recipe": save}, f"saved the recipe as {save}, and closed" if save else "closed")


def _as_text(data: Any, format: Format | None) -> str:
    return json.dumps(data, ensure_ascii=False, default=str) if format == "json" else compact(data)


def _action_parameters(words: tuple[str, ...]) -> dict[str, Any] | None:
    """Parses `ACTION NAME=VALUE...`, where lists and objects are JSON. Returns None for any other words."""
    pairs = [found.groups() for found in map(_PARAMETER.fullmatch, words[1:]) if found]
    if not pairs or len(pairs) < len(words) - 1 or not words[0].isidentifier():
        return None
    return {name: value if name in _NEVER_JSON else _json_or_text(value) for name, value in pairs}


def _json_or_text(value: str) -> Any:
    with contextlib.suppress(UsageError):
        if value.startswith(("[", "{")):
            return parse_json(value, "a parameter")
    return value
