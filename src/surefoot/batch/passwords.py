"""A password that a batch's goal spells out is held by the batch's own process, and never goes onto the queue."""

from __future__ import annotations

import re
from dataclasses import asdict
from typing import Any

from surefoot.batch.job import Job
from surefoot.core.text import occurrences, with_texts
from surefoot.policy.passwords import passwords_in

_STAND_IN = re.compile(r"⟦password \d+⟧")


class HeldPasswords:
    def __init__(self) -> None:
        self._stand_ins: dict[str, str] = {}

    def hidden_in(self, job: Job) -> dict[str, Any]:
        """Returns the job as it may be stored."""
        passwords = sorted(passwords_in(job.goal), key=len, reverse=True)

        def hide(text: str) -> str:
            for each in passwords:
                text = occurrences(each).sub(
                    self._stand_ins.setdefault(each, f"⟦password {len(self._stand_ins)}⟧"), text
                )
            return text

        return dict(with_texts(asdict(job), hide))

    def job_from(self, stored: dict[str, Any]) -> Job:
        held = {stand_in: password for password, stand_in in self._stand_ins.items()}
        return Job(**with_texts(stored, lambda text: _STAND_IN.sub(lambda found: held.get(found[0], found[0]), text)))
