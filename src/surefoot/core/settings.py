"""Reads the `SUREFOOT_*` environment variables, and the few settings that are saved in the home folder."""

from __future__ import annotations

import contextlib
import os
import tempfile
from functools import lru_cache
from pathlib import Path

import platformdirs
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from surefoot.core.errors import UsageError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SUREFOOT_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("surefoot"))
    browser: str | None = None
    browser_args: str = ""
    model_in_environment: str | None = Field(default=None, validation_alias="SUREFOOT_MODEL")
    mcp_servers: Path | None = None
    """This JSON file lists the MCP servers whose tools models may call."""
    otel: bool = False
    store: str | None = Field(default=None, repr=False)
    """This is a PostgreSQL URL. The default is SQLite in the home folder."""
    memory: bool = True
    """This lets runs learn and use recipes and memories."""
    keep_days: float = Field(default=30, ge=1)
    """A run is kept this long after it was last worked on. `inf` keeps it for good."""
    keep_changes_days: float = Field(default=400, ge=1)
    """The record of changes is kept this long, as is a run that has written and can still be resumed."""
    script_seconds: float = Field(default=10.0, gt=0)
    """A page's script is stopped after this much processor time, or twice as much while the page loads."""
    search_url: str = "https://duckduckgo.com/?q={query}"

    @property
    def model(self) -> str | None:
        """Returns the default models: `SUREFOOT_MODEL`, or else what `surefoot model` has saved."""
        return self.model_in_environment or self.kept("model")

    def kept(self, name: str) -> str | None:
        try:
            return (self.home.expanduser() / "settings" / name).read_text("utf-8", "replace").strip() or None
        except (FileNotFoundError, NotADirectoryError):
            return None

    def keep(self, name: str, value: str | None) -> None:
        """Replaces the setting in one move, in a file that only its owner can read. None forgets it."""
        path = self.folder("settings") / name
        if value is None:
            path.unlink(missing_ok=True)
            return
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as new:
            new.write(value)
        Path(new.name).replace(path)

    def folder(self, *names: str) -> Path:
        """Returns a folder in the home that only its owner can read, and creates it if need be."""
        folder = self.home.expanduser().absolute()
        for name in (".", *names):
            folder /= name
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            _make_private(folder)
        return folder


def _make_private(folder: Path) -> None:
    """Restricts the folder to its owner, unless it existed already with only other programs' files in it."""
    if folder.stat().st_mode & 0o077 and ((folder / "store.db").exists() or not any(folder.iterdir())):
        with contextlib.suppress(PermissionError):
            folder.chmod(0o700)


def settings() -> Settings:
    """Returns the settings for the environment as it is now."""
    return _read(tuple(os.environ.items()))


@lru_cache(maxsize=1)
def _read(_environment: object) -> Settings:
    """Caches the settings, since reading takes milliseconds and every run asks several times."""
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"SUREFOOT_{str(first['loc'][0]).upper()}: {first['msg']}") from None
