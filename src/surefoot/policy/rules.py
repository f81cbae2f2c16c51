"""All that a user has laid down for a page or a run."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from surefoot.core.approval import Approval, Reply
from surefoot.core.errors import UsageError
from surefoot.core.options import GuardOptions
from surefoot.core.processes import split_command
from surefoot.policy.scope import Scope
from surefoot.policy.secrets import Secrets


@dataclass(frozen=True)
class Rules:
    """Set as `window.rules`, they hold for every driver of that window, and between its actions too."""

    scope: Scope = field(default_factory=Scope)
    read_only: bool = False
    confirm: bool | Callable[[Approval], Reply] = False
    hand_over: Callable[[str], Reply] | None = None
    secrets: Secrets = field(default_factory=Secrets)
    files: tuple[Path, ...] = ()
    folder: Path | None = None
    commands: tuple[tuple[str, ...], ...] = ()
    reads: tuple[str, ...] = ()

    @classmethod
    def of(cls, options: GuardOptions, start: str | None = None, open_url: str | None = None) -> Rules:
        """`start` is a URL that the user typed. Never pass one that a model chose: a start is trusted.

        With none, the page that is open stands for it.
        """
        return cls(
            Scope.of(options.allow, options.deny, start or open_url),
            options.read_only,
            options.confirm,
            options.hand_over,
            Secrets.for_a_start(options.secrets, start) if start else Secrets(options.secrets, open_url),
            tuple(options.files),
            options.folder and options.folder.resolve(),
            tuple(map(_command, options.commands)),
            tuple(options.reads),
        )

    def within(self, outer: Rules) -> Rules:
        """A run may add to its page's rules, and lifts none of them. A secret stays, since the page may show it at any time."""
        return Rules(
            self.scope.within(outer.scope),
            self.read_only or outer.read_only,
            self.confirm if callable(self.confirm) else outer.confirm or self.confirm,
            self.hand_over or outer.hand_over,
            outer.secrets | self.secrets,
            tuple(dict.fromkeys(outer.files + self.files)),
            self.folder or outer.folder,
            tuple(dict.fromkeys(outer.commands + self.commands)),
            outer.reads if outer.read_only or outer.confirm else outer.reads + self.reads,
        )


def _command(written: str) -> tuple[str, ...]:
    """An empty one would be the beginning of every command."""
    with contextlib.suppress(ValueError):
        if words := tuple(split_command(written)):
            return words
    raise UsageError(f"commands: '{written}' is not a program's name, with or without its first arguments")
