"""Defines `read_file` and `write_file`, which are confined to downloads and the one folder that the user has named."""

from __future__ import annotations

import asyncio
import csv
import hashlib
from pathlib import Path
from typing import Any

from surefoot.actions.context import StepContext
from surefoot.actions.external.outbound import local_write
from surefoot.actions.external.sql import rows_so_far
from surefoot.actions.registry import built_in
from surefoot.core.errors import Refused, UsageError
from surefoot.core.figures import as_text
from surefoot.core.text import clip
from surefoot.extraction.documents import csv_rows, read_document
from surefoot.store.data_files import check_destination, write_data


def _in_folder(ctx: StepContext, name: str) -> Path:
    """Returns a path inside the folder. Symbolic links are resolved first, so that none can lead out."""
    if not (folder := ctx.driver.rules.folder):
        raise Refused("blocked", "no folder is open; the user may give --folder")
    try:
        path = (folder / name).resolve()
    except (OSError, ValueError, RuntimeError):
        raise Refused("invalid", f"name: {name!r} cannot be a file's name") from None
    if not path.is_relative_to(folder):
        raise Refused("blocked", f"{name} is outside the folder {folder}")
    return path


@built_in(effect="reads", opt_in=True)
async def read_file(ctx: StepContext, name: str = "", sheet: str = "", encoding: str | None = None) -> Any:
    """Read a download or a file in the user's folder: CSV and xlsx as rows, PDF and others as text. No name lists them."""
    downloads = [each for each in ctx.driver.window.downloads if name in (each.name, str(each))]
    path = downloads[-1] if downloads else _in_folder(ctx, name)
    try:
        if path.is_dir():
            ctx.outcome.summary = f"listed {path}"
            return "\n".join(sorted(each.name + "/" * each.is_dir() for each in path.iterdir()))
        if not path.is_file():
            raise Refused("not_found", f"there is no file {name}")
        data, notices = await asyncio.to_thread(read_document, path, sheet, encoding)
    except OSError as error:
        raise Refused("invalid", f"{name} cannot be read: {error.strerror}") from None
    ctx.outcome.remarks += notices
    ctx.outcome.summary = f"read {f'{len(data):,} rows of ' if isinstance(data, list) else ''}{path.name}"
    return ctx.driver.secrets.redact_data(data)


@built_in(opt_in=True)
async def write_file(
    ctx: StepContext, name: str, content: str | list[dict[str, Any]] | None = None, overwrite: bool = False
) -> str:
    """Write text or rows to a .txt, .md, .json, .csv or .xlsx file in the user's folder; by default the latest rows."""
    path = _in_folder(ctx, name)
    if content is None and not rows_so_far(ctx, computed=True):
        raise Refused("invalid", "content: no rows have been read yet, so say what to write")
    data = rows_so_far(ctx, computed=True)[-1] if content is None else content
    try:
        check_destination(path)
        if isinstance(data, str) and path.suffix.lower() in (".csv", ".xlsx"):
            data = csv_rows(data) or data
    except (UsageError, OSError, ValueError, csv.Error) as error:
        raise Refused("invalid", str(error)) from None
    if path.exists() and not overwrite:
        raise Refused("invalid", f"{name} exists already: choose another name, or set overwrite")
    text = as_text(data, None)
    sent = {"content": clip(text, 300), "sha256": hashlib.sha256(text.encode(errors="replace")).hexdigest()}
    ctx.outcome.summary = f"tried to write {path.name}"
    async with local_write(ctx, "WRITE", str(path), sent) as note:
        if path.exists() and not overwrite:  # it was made while a person was being asked
            raise FileExistsError(f"{name} exists already")
        await asyncio.to_thread(write_data, ctx.driver.secrets.redact_data(data), path)
        note("accepted", "")
        ctx.outcome.summary = f"wrote {path.name}"
    return str(path)
