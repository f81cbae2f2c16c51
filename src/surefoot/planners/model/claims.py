"""Checks a model's `done` or `fail` against the evidence, and decides whether to accept it or send it back.

A `done` must fit the output schema, pass the run's own checks, and have evidence. Each new doubt goes back to the model,
up to two. `stuck` hands the goal to the next model and `failed` ends the run, so a `fail` needs evidence from the site.

`is_last` is true if no other model follows, and `task.saves` if the task is a whole goal. The ledger records the run's
writes, and its `intents` are the changes. A step's `problem` says what went wrong, `blocked` lists the requests that a
guard stopped, and the refusal `absent` means that the option or the row that was asked for is not there.
"""

from __future__ import annotations

from dataclasses import replace

from surefoot.actions.registry import registry
from surefoot.core.result import Conclusion
from surefoot.core.text import clip, words
from surefoot.models.untrusted import fenced
from surefoot.programs.claims import completed
from surefoot.programs.navigator import Task

_RECENT_STEPS = 3
_MOST_DOUBTS = 2
_ADVICE = (
    "If the page shows that the goal is met, look with done(quote=its words), or with done(typed_only=True) if only "
    "typing was asked. Otherwise mend the program's steps or guards and send it again, or fail."
)


class ClaimChecker:
    def __init__(self, task: Task, is_last: bool) -> None:
        self._task, self._driver, self._is_last = task, task.driver, is_last
        self._doubts: list[str] = []
        self.shown: list[str] = []
        """It collects the site's text that the model has seen, against which its quotations are checked."""

    async def check(self, claim: Conclusion) -> Conclusion | str:
        """Returns the model's final conclusion, or else the message that sends it back to work."""
        task = self._task
        if claim.status != "done":
            return await self._check_failure(claim)
        is_whole_goal = task.saves  # one step among others may leave its typing for a later step to send
        claim = replace(claim, unsent_is_meant=claim.unsent_is_meant or not is_whole_goal)
        verdict = await completed(claim, self._driver, task.goal, task.options.output_schema if is_whole_goal else None)
        if verdict.status == "done":
            claim, verdict = verdict, await task.verify(verdict)
            if (
                verdict.status == "stuck" and verdict.reason in self._doubts
            ):  # the model insists, which overrules a doubt that rests only on the page's wording
                verdict = await task.verify(replace(claim, doubt_seen=True))
        if verdict.status == "done" and (doubt := await self._missing_evidence(verdict)):
            verdict = replace(verdict, status="stuck", reason=doubt)
        if self._is_worth_sending_back(verdict):
            self._doubts.append(verdict.reason)
            return f"done() was not accepted: {fenced(verdict.reason)} {_ADVICE}"
        site_refused = any(each.fate == "refused" for each in self._driver.ledger.writes)
        hands_over = verdict.status == "failed" and not (self._is_last or site_refused)
        return replace(verdict, status="stuck") if hands_over else verdict

    def _is_worth_sending_back(self, verdict: Conclusion) -> bool:
        if verdict.status == "done" or self._driver.rules.read_only:
            return False
        if verdict.reason in self._doubts or len(self._doubts) >= _MOST_DOUBTS:
            return False
        # A proof runs the program with its blocks skipped. If the program broke there, the model can correct that too.
        proofs = (each.proof_of(each.labels[0]) for each in self._driver.ledger.intents)
        return verdict.status in ("stuck", "failed") or any(each and each.stage == "unproved" for each in proofs)

    async def _missing_evidence(self, claim: Conclusion) -> str:
        """Returns why a `done` lacks evidence, or "". If nothing was sent, it needs a true quotation or a read answer."""
        driver = self._driver
        if claim.quote:
            return "" if await self._was_shown(claim.quote) else f'The site never said "{clip(claim.quote, 100)}".'
        gestures = [each for step in driver.steps_that_count for each in step.gestures()]
        has_sent = driver.ledger.count or any(each.commits or each.outcome.writes for each in gestures)
        if claim.data is not None or has_sent:
            return ""
        if claim.answer is not None:
            has_read = any(registry[each.action].effect == "reads" or each.outcome.navigated for each in driver.steps)
            has_evidence = has_read or await self._was_shown(claim.answer)
            return "" if has_evidence else "Nothing was sent or read, and the answer is not the page's own words."
        typed = [each.field for each in driver.ledger.edits.unsent if each.field.has("editable")]
        if typed and not claim.unsent_is_meant:
            return f'"{typed[0].name}" was typed in, and nothing has been sent.'
        return ""

    async def _was_shown(self, quote: str) -> bool:
        """Returns whether the site showed these exact words, ignoring case, spacing and punctuation."""
        text = " ".join([*self.shown, (await self._driver.look()).root.text])
        return bool(words(quote)) and f" {' '.join(words(quote))} " in f" {' '.join(words(text))} "

    async def _check_failure(self, claim: Conclusion) -> Conclusion:
        """Returns the model's `fail` as `failed` only if the site gave evidence for it, and otherwise as `stuck`."""
        if claim.answer and not self._is_last:
            self._driver.notes.append(f"Found so far: {claim.answer}")
        recent = [each.outcome for each in self._driver.steps[-_RECENT_STEPS:]]
        was_refused = any(
            each.problem or each.blocked or each.refusal in ("absent", "blocked", "disabled") for each in recent
        )
        read_a_list = any(
            each.action == "rows" and each.outcome.ok and each.params.get("all_pages", True)
            for each in self._driver.steps[-_RECENT_STEPS:]
        )
        is_quoted = await self._was_shown(claim.quote)
        is_final = was_refused or (self._is_last and (is_quoted or read_a_list))  # a next model might read it better
        return claim if is_final else replace(claim, status="stuck")
