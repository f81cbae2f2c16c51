"""Turns requests for runs into jobs. Whatever can be wrong with a request is said here, before it is queued.

A request is for one run of a chore (a recipe in the served folder), for a run for each row of a sheet, or for a goal to
be learned. A job's `fingerprint` stands for its chore and inputs. Jobs in the same `lane` run one at a time.
A `series` is a job's sheet or schedule. An attended job is one that a person watches, such as a goal being learned.
"""

from __future__ import annotations

import secrets
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from surefoot.agent.written_credentials import note_credentials
from surefoot.batch.plan import Source, plan_for_recipe
from surefoot.batch.program_inputs import password_inputs
from surefoot.core import limits
from surefoot.core.errors import UsageError
from surefoot.policy.address_secrets import by_names
from surefoot.policy.addresses import full_url
from surefoot.policy.credentials import Credentials
from surefoot.policy.scope import Scope
from surefoot.policy.secrets import MASK, PLACEHOLDER
from surefoot.programs.source import Program
from surefoot.recipes.values import filled
from surefoot.service.errors import Conflict, QueueFull
from surefoot.service.jobs import HELD_BACK, UNFINISHED, Job, Origin
from surefoot.service.library import Chore, Library, spec_for
from surefoot.service.records import Records
from surefoot.service.requests import RunRequest
from surefoot.store.memory import site_of

MOST_UNFINISHED_RUNS = 1_000
MOST_UNFINISHED_ROWS = 10_000
MOST_ATTENDED_RUNS = 3
INPUT_CHARACTERS = 100_000


class Intake:
    def __init__(self, records: Records, library: Library, options: dict[str, Any]) -> None:
        """`options` are the server's own, for every run. No caller can change a guard among them."""
        self._records, self._library, self._options = records, library, options
        self._one_at_a_time = threading.Lock()

    def run(
        self,
        name: str,
        variables: Mapping[str, str],
        origin: Origin,
        *,
        dry_run: bool = False,
        screenshots: bool = False,
        idempotency_key: str | None = None,
        series: str = "",
    ) -> Job:
        """With a key that has been used for the same request, it returns that job and adds none."""
        chore = self._library.chore(name)
        limits.refuse_past(INPUT_CHARACTERS, sum(map(len, variables.values())), "the input", "characters")
        request = self._request(chore, variables, dry_run, screenshots)
        job = self._job(chore, request, origin=origin, idempotency_key=idempotency_key, series=series)
        with self._one_at_a_time:
            if earlier := self._earlier(job):
                return earlier
            if origin != "schedule":
                self._refuse_past(MOST_UNFINISHED_RUNS, 1, of_sheets=False)
            self._records.jobs.add([job])
        return job

    def sheet(
        self, name: str, source: Source, *, dry_run: bool, repeats: bool, idempotency_key: str
    ) -> tuple[str, list[str]]:
        """Makes a job of each row. Returns the sheet's id, and notices of how it was read."""
        chore, jobs = self._library.chore(name), self._records.jobs
        options: dict[str, Any] = {
            "url": None,
            "variables": {},
            "secrets": chore.recipe.secrets,
            "expect": [],
            "files": [],
        }
        plan, series = plan_for_recipe(chore.file.path, source, options), f"sheet-{secrets.token_hex(6)}"
        limits.refuse_past(MOST_UNFINISHED_ROWS, len(plan.jobs), source.path.name, "rows")
        rows = []
        for row, planned in zip(plan.sheet.rows, plan.jobs.values(), strict=True):
            values = {each: planned.recipe_values[each] for each in chore.recipe.variables}
            request = replace(
                self._request(chore, values, dry_run), empty_cells=planned.empty_cells, on_empty=source.on_empty
            )
            job = self._job(chore, request, planned.passwords, origin="sheet", series=series, line=row.line)
            rows.append(replace(job, turn=HELD_BACK, is_sent=True))  # `is_sent` keeps it off the queue for now
        with self._one_at_a_time:
            if earlier := jobs.with_key(idempotency_key):
                return earlier.series, []
            new = rows if repeats or dry_run else [each for each in rows if not self._was_run(each)]
            if not new:
                raise Conflict("each of these rows has been run before: tick the box to run them again")
            self._refuse_past(MOST_UNFINISHED_ROWS, len(new), of_sheets=True)
            # Only the first row is queued. Each of the others is held back until the one before it has ended.
            jobs.add([replace(new[0], turn=0, is_sent=False, idempotency_key=idempotency_key), *new[1:]])
        left_out = f"{len(rows) - len(new):,} of its rows had been run before, and are left out."
        return series, [left_out, *plan.notices] if new != rows else [*plan.notices]

    def goal(self, goal: str, url: str, password: str, idempotency_key: str) -> Job:
        """Begins to learn a chore. Its caller chooses the site, so it gets only secrets that name their own hosts."""
        start = full_url(url.strip())
        scope = Scope.of(self._options.get("allow", ()), self._options.get("deny", ()))
        if not start.startswith(("http://", "https://")):
            raise UsageError("the address must begin with https:// or http://")
        if why := scope.bars(start):
            raise UsageError(why)
        typed = {"PASSWORD": password} if password else {}
        with_hosts = [each for each in self._library.granted() if "@" in each]  # such as PASSWORD@office.example
        granted = (spec_for(name, with_hosts, start) for name in PLACEHOLDER.findall(goal) if name not in typed)
        options = self._options | {"url": start, "screenshots": True}
        request = RunRequest(
            options, goal=goal, granted_secrets=[each for each in granted if each], typed_secrets=typed
        )
        brief = request.brief(None)
        job = Job(
            chore="",
            origin="goal",
            inputs={"goal": brief.credentials.masked(brief.goal), "address": by_names(start)},
            fingerprint=self._records.vault.digest(goal, start),
            idempotency_key=idempotency_key,
            is_attended=True,
            request=self._records.vault.encrypted(asdict(request)),
        )
        with self._one_at_a_time:
            if earlier := self._earlier(job):
                return earlier
            self.refuse_too_many_attended()
            self._records.jobs.add([job])
        return job

    def refuse_too_many_attended(self) -> None:
        if sum(each.is_attended for each in self._records.jobs.unfinished()) >= MOST_ATTENDED_RUNS:
            raise QueueFull(f"{MOST_ATTENDED_RUNS} runs are being watched already: finish or stop one of them first")

    def _request(
        self, chore: Chore, variables: Mapping[str, str], dry_run: bool, screenshots: bool = False
    ) -> RunRequest:
        options = self._options | {"dry_run": dry_run} | ({"screenshots": True} if screenshots else {})
        recipe, chosen = chore.recipe, chore.file.chosen(variables)
        if site_of(filled(recipe.url, chosen.values)) != site_of(recipe.url):
            raise UsageError("an input may not change the site at which the chore starts")
        given = {name: each for name, each in variables.items() if name in recipe.variables}
        return RunRequest(options, recipe.plain(), given, granted_secrets=chore.granted_secrets)

    def _job(self, chore: Chore, request: RunRequest, passwords: Iterable[str] = (), **columns: Any) -> Job:
        recipe, vault, credentials = chore.recipe, self._records.vault, Credentials()
        program = Program(recipe.program)
        values = {name: each or "" for name, each in recipe.variables.items()} | request.variables
        note_credentials(credentials, filled(recipe.goal, values), values, program)
        private = {*passwords, *(values.get(each, "") for each in password_inputs(program))} - {""}
        is_private = bool(credentials or private or by_names(recipe.url) != recipe.url)
        return Job(
            chore=chore.name,
            inputs={name: MASK if each in private else credentials.masked(each) for name, each in values.items()},
            dry_run=request.options["dry_run"],
            fingerprint=fingerprint_of(self._records, chore, request.variables),
            lane=_lane(chore.name, recipe.url, recipe.secret_names),
            request=vault.encrypted(asdict(request)) if is_private else asdict(request),
            **columns,
        )

    def _earlier(self, job: Job) -> Job | None:
        earlier = job.idempotency_key and self._records.jobs.with_key(job.idempotency_key)
        if earlier and (earlier.fingerprint, earlier.dry_run) != (job.fingerprint, job.dry_run):
            raise Conflict("this Idempotency-Key has been used for another request")
        return earlier or None

    def _was_run(self, row: Job) -> bool:
        """A row counts as run if it is on its way, is done, or may have changed something."""
        earlier = self._records.jobs.newest(20, fingerprint=row.fingerprint)
        return any(
            each.status in (*UNFINISHED, "done") or each.outcome.get("has_written")
            for each in earlier
            if not each.dry_run
        )

    def _refuse_past(self, limit: int, more: int, *, of_sheets: bool) -> None:
        if self._records.jobs.count(*UNFINISHED, of_sheets=of_sheets) + more > limit:
            raise QueueFull(
                f"the queue is full: it holds at most {limit:,} {'rows of sheets' if of_sheets else 'runs'}"
            )


def fingerprint_of(records: Records, chore: Chore, variables: Mapping[str, str]) -> str:
    return records.vault.digest(chore.name, {**chore.recipe.variables, **variables})


def _lane(name: str, url: str, secret_names: Sequence[str]) -> str:
    """Chores that share a password take turns, so that a wrong one is tried once, and their sessions do not cross."""
    return f"{site_of(url)} {' '.join(sorted(secret_names))}" if secret_names else name
