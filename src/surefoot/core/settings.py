"""What the environment says (every `SUREFOOT_*` variable), and the few settings that are kept in the home."""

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
    """A JSON file of the MCP servers whose tools models may call."""
    otel: bool = False
    store: str | None = Field(default=None, repr=False)
    """A PostgreSQL URL. By default, SQLite in the home."""
    memory: bool = True
    """Whether runs learn recipes and memories, and use those learned."""
    keep_days: float = Field(default=30, ge=1)
    """How long a run is kept after it was last worked on. `inf` keeps it for good."""
    keep_changes_days: float = Field(default=400, ge=1)
    """How long the record of changes is kept, and a run that has written and can still be resumed."""
    script_seconds: float = Field(default=10.0, gt=0)
    """How much processor time one script of a page may take before it is stopped. Twice that while the page loads."""
    search_url: str = "https://duckduckgo.com/?q={query}"

    @property
    def model(self) -> str | None:
        """The default models: `SUREFOOT_MODEL`, or else the one that `surefoot model` has kept."""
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
        """A folder in the home, made if need be, that only its owner can read."""
        folder = self.home.expanduser().absolute()
        for name in (".", *names):
            folder /= name
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            _make_private(folder)
        return folder


def _make_private(folder: Path) -> None:
    """One that was made beforehand is closed too, unless it holds only things that are not ours."""
    if folder.stat().st_mode & 0o077 and ((folder / "store.db").exists() or not any(folder.iterdir())):
        with contextlib.suppress(PermissionError):
            folder.chmod(0o700)


def settings() -> Settings:
    """As the environment is now."""
    return _read(tuple(os.environ.items()))


@lru_cache(maxsize=1)
def _read(_environment: object) -> Settings:
    """Reading takes milliseconds, and every run asks several times."""
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"SUREFOOT_{str(first['loc'][0]).upper()}: {first['msg']}") from None
