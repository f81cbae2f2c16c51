"""Implements `surefoot doctor`, which checks the browser, the home folder and the models, and suggests fixes."""

from __future__ import annotations

import os
import sys
from dataclasses import asdict, dataclass
from typing import Literal

from surefoot.cli.output import say_json, write_pieces
from surefoot.core.errors import SurefootError
from surefoot.core.result import EXIT_CODES

_START_SECONDS = 60
_STYLES = {"ok": "green", "note": "dim", "warning": "yellow", "error": "bold red"}
_MODEL_KEYS = (
    "ANTHROPIC_API_KEY",
    "OPENAI_API_KEY",
    "GOOGLE_API_KEY",
    "GEMINI_API_KEY",
    "GROQ_API_KEY",
    "MISTRAL_API_KEY",
    "OPENROUTER_API_KEY",
)


@dataclass(frozen=True)
class _Finding:
    status: Literal["ok", "note", "warning", "error"]
    found: str
    fix: str | None = None


def doctor(*, json: bool = False) -> int:
    """Check that this machine can run Surefoot, and say how to fix what is missing. The exit code is 5 if no run could work."""
    findings = {
        "python": _Finding("ok", f"{sys.version.split()[0]} at {sys.executable}"),
        "browser": _browser(),
        "sandbox": _sandbox(),
        "home": _home(),
        "recall": _recall(),
        "keys": _keys(),
        "model": _model(),
    }
    ok = all(finding.status != "error" for finding in findings.values())
    if json:
        say_json({"ok": ok, "checks": {name: asdict(finding) for name, finding in findings.items()}})
    else:
        for name, finding in findings.items():
            label = [(f"{finding.status:9}", _STYLES[finding.status]), (f"{name:10}", "bold")]
            write_pieces(sys.stdout, [*label, (finding.found + (f"\n{'':19}{finding.fix}" if finding.fix else ""), "")])
    return 0 if ok else EXIT_CODES["error"]


def _browser() -> _Finding:
    import asyncio

    from surefoot.browser.executable import find_browser

    try:
        executable = find_browser()
    except SurefootError as error:
        return _Finding("error", "not found", str(error))
    name = executable or "Playwright's own Chromium"
    try:
        version = asyncio.run(asyncio.wait_for(_start_and_close(), _START_SECONDS))
    except SurefootError as error:
        return _start_failure(name, error)
    except TimeoutError:
        return _Finding("error", f"{name} did not start in {_START_SECONDS} s", "Name another in SUREFOOT_BROWSER.")
    return _Finding("ok", f"{name}, version {version}, starts")


def _start_failure(name: str, error: SurefootError) -> _Finding:
    # The engine's error says to run this command, so that advice is replaced with the actual fix.
    reason, mentions_doctor, _ = str(error).partition("`surefoot doctor`")
    if not mentions_doctor:
        return _Finding("error", f"{name} does not start", reason)
    reason = reason.rpartition(":")[0]
    if "sandbox cannot start" in reason:
        fix = (
            "Allow unprivileged user namespaces, or install Chrome from its own package. "
            "Inside a container that you trust, set SUREFOOT_BROWSER_ARGS=--no-sandbox."
        )
    else:
        fix = (
            "Check that SUREFOOT_BROWSER, if set, names Chrome, Chromium or Edge. "
            f"If libraries are missing, run: {sys.executable} -m playwright install-deps chromium"
        )
    return _Finding("error", f"{name} does not start: {reason}", fix)


async def _start_and_close() -> str:
    from surefoot.browser.engine import Engine
    from surefoot.core.options import BrowserOptions

    engine = await Engine.start(BrowserOptions())
    try:
        return engine.version
    finally:
        await engine.close()


def _sandbox() -> _Finding:
    from surefoot.browser.engine import wants_sandbox
    from surefoot.core.settings import settings

    if not wants_sandbox():
        return _Finding("warning", "off: Chromium has none for root", "Run as an ordinary user.")
    if "--no-sandbox" in settings().browser_args:
        return _Finding("warning", "off", "Take --no-sandbox out of SUREFOOT_BROWSER_ARGS.")
    return _Finding("ok", "on")


def _home() -> _Finding:
    import tempfile

    from surefoot.core.settings import settings

    given = settings()
    try:
        folder = given.folder()
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        fix = "Set SUREFOOT_HOME to a folder that you can write to."
        return _Finding("error", f"{given.home} cannot be written: {error.strerror}", fix)
    return _Finding("ok", str(folder))


def _recall() -> _Finding:
    from surefoot.models.embedder import MODEL, Embedder, cached_model, is_installed

    if not is_installed():
        fix = "To recall them by meaning too, in Surefoot's clone: pip install '.[recall]'"
        return _Finding("note", "memories are recalled by shared words", fix)
    fetch = f"{sys.executable} -m surefoot.models.embedder"
    folder = cached_model()
    if not folder:
        return _Finding("note", f"{MODEL} is not cached", f"It is fetched when first needed, or now by: {fetch}")
    try:
        Embedder(folder)
    except Exception:  # The native libraries raise types of their own.
        return _Finding("warning", f"{MODEL} does not load", f"Delete {folder.parent.parent}, then run: {fetch}")
    return _Finding("ok", f"{MODEL} is cached and loads")


def _keys() -> _Finding:
    if names := [name for name in _MODEL_KEYS if os.environ.get(name)]:
        return _Finding("ok", f"set: {', '.join(names)}")
    return _Finding("note", "none set", f"Only a language model needs one, such as {' or '.join(_MODEL_KEYS[:2])}.")


def _model() -> _Finding:
    from surefoot.core.settings import settings
    from surefoot.models.providers import check

    if not (names := settings().model):
        return _Finding("note", "no default", "To choose one, run: surefoot model")
    try:
        for name in names.replace(",", " ").split():
            check(name)
    except SurefootError as error:
        return _Finding("warning", names, str(error))
    return _Finding("ok", names)
