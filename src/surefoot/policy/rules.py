"""Defines `Rules`, which gathers the user's safety options for a page or a run: hosts, secrets, files and approval."""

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
    """Once set as `window.rules`, the rules apply to everything in that window, between actions too.

    `scope` has the hosts that may be reached, and `reads` the addresses at which a POST only reads. `confirm` is asked
    before a change, and True demands approval with nobody to give it. `hand_over` is told what only a person can do.
    """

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
        """Builds the rules from the options. With no `start`, the page at `open_url` serves as the start.

        The start is trusted, so it must be a URL that the user typed, never one that a model chose.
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
        """Combines a run's rules with its page's, lifting none. The page's secrets stay, since it may show them at any time."""
        return Rules(
            self.scope.within(outer.scope),
            self.read_only or outer.read_only,
            self.confirm if callable(self.confirm) else outer.confirm or self.confirm,
            self.hand_over or outer.hand_over,
            outer.secrets | self.secrets,
            tuple(dict.fromkeys(outer.files + self.files)),
            self.folder or outer.folder,
            tuple(dict.fromkeys(outer.commands + self.commands)),
            # More reads would let requests past the page's read-only mode or its approvals.
            outer.reads if outer.read_only or outer.confirm else outer.reads + self.reads,
        )


def _command(written: str) -> tuple[str, ...]:
    """Splits an allowed command into words. An empty one is rejected, since it would be a prefix of every command."""
    with contextlib.suppress(ValueError):
        if words := tuple(split_command(written)):
            return words
    raise UsageError(f"commands: '{written}' is not a program's name, with or without its first arguments")
