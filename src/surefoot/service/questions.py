"""What a waiting run asks of a person, and what they have answered."""

from __future__ import annotations

import secrets
from typing import Literal

from pydantic import BaseModel, Field

from surefoot.core.outcome import Fate


class Question(BaseModel):
    kind: Literal["plan", "step", "code", "person", "account"] = Field(
        description="`plan`: approve all or some of `changes`. `step`: approve one step of a program with no change "
        "blocks. `code`: give the code that a login asks for. `person`: be there while the run starts again, for a "
        "CAPTCHA or a new code. `account`: the account's password was refused, and approving tries it again."
    )
    text: str
    id: str = Field(default_factory=lambda: secrets.token_hex(4))
    changes: list[str] = []
    fields: dict[str, str] = Field(default={}, description="What a step would send.")


class Answers(BaseModel):
    """They add up over a job's turns, since each turn may meet the earlier questions again."""

    approved: list[str] = []
    """The labels of the approved changes."""
    struck: list[str] = []
    steps: list[tuple[str, dict[str, str]]] = []
    """The text and the fields of each step that has been approved since the last write."""
    code: str = ""
    """A login's code, encrypted."""
    fate: Fate | None = None
    """What a person has said became of a change whose response was lost."""

    @property
    def has_approvals(self) -> bool:
        return bool(self.approved or self.steps)
