"""Tracks, for the live page, which pass a run is in (preview, apply or proof) and how its changes stand so far."""

from __future__ import annotations

from typing import Any

from surefoot.agent.run import Run
from surefoot.core.events import Event
from surefoot.safety.verdict import changes_in


class LiveChanges:
    def __init__(self) -> None:
        self.current_pass = ""
        """This is empty for a program with no blocks."""
        self.listed: list[str] = []
        """A person has been asked about these labels, in this order."""

    def hear(self, event: Event) -> None:
        """Notes the current pass. Only apply emits events for steps and blocks."""
        if event.kind == "pass":
            self.current_pass = event.text
        elif event.kind == "change" or (self.current_pass and event.kind in ("start", "success", "failure")):
            self.current_pass = "apply"

    def of(self, run: Run) -> list[dict[str, Any]]:
        """Returns the changes. One that is being made or proved is shown so, although the ledger has it as `unknown`."""
        ledger, blocks = run.driver.ledger, run.journal.blocks
        in_hand = [run.driver.block] if run.driver.block else ledger.intents[-1:] * ledger.awaiting_answer()
        in_proof = (each for each in ledger.intents if each.is_provable and each.is_finished)
        passing = {label: "proving" for each in in_proof for label in each.labels if self.current_pass == "proof"}
        passing |= {label: "making" for each in in_hand for label in each.labels}
        changes = [
            {"label": each.label, "status": passing[each.label]} if each.label in passing else each.to_json()
            for each in changes_in(ledger)
        ]
        left = (blocks.approved | blocks.struck) - {each["label"] for each in changes}
        return changes + [
            {"label": each, "status": "planned", "reason": "struck from the plan" * (each in blocks.struck)}
            for each in dict.fromkeys([*self.listed, *sorted(left)])
            if each in left
        ]
