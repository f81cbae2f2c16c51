"""Serves the pages about runs: the lists, one run with its question, a sheet's progress, and the record of changes.

A job is the service's entry for a run. It has no `chore` if it ran a new goal, and a sheet's jobs share a `series`.
Its `outcome` holds any `recipe` that it learned or repaired, and `by_a_person` if someone stopped or refused it. Its
`request` is what it was asked to run. If that holds a password, both it and the recipe are encrypted, and so strings.
"""

from __future__ import annotations

import time
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from surefoot.core.errors import UsageError
from surefoot.mcp.recipe_folder import place_for
from surefoot.recipes.files import diff, parsed, write_recipe
from surefoot.recipes.format import Recipe
from surefoot.service import schedule_form
from surefoot.service.api import Text, TheService
from surefoot.service.errors import Conflict, NotFound, status_of
from surefoot.service.forms import Form, TheForm
from surefoot.service.jobs import UNFINISHED, Job
from surefoot.service.rendering import page, see, segment
from surefoot.service.requests import RunRequest
from surefoot.service.service import Service
from surefoot.service.state import State

router = APIRouter()

_PAGE_LENGTH = 50
Skip = Annotated[int, Query(ge=0, le=10**9)]


@router.get("/runs")
def all_runs(
    request: Request,
    service: TheService,
    chore: Text | None = None,
    before: Annotated[float | None, Query(allow_inf_nan=False)] = None,
) -> Response:
    runs = service.records.jobs.newest(_PAGE_LENGTH + 1, before=before, chore=chore)
    return page(request, "runs", runs=runs[:_PAGE_LENGTH], has_more=len(runs) > _PAGE_LENGTH, chore=chore)


@router.get("/waiting")
def waiting_runs(request: Request, service: TheService) -> Response:
    return page(request, "waiting", runs=service.records.jobs.newest(_PAGE_LENGTH, status="waiting"))


@router.get("/changes")
def changes(
    request: Request,
    service: TheService,
    q: Annotated[Text, Query(max_length=200)] = "",
    days: Annotated[int, Query(ge=1, le=100_000)] = 7,
    skip: Skip = 0,
) -> Response:
    found = service.records.store.changes.newest(time.time() - days * 86_400, q, _PAGE_LENGTH + 1, skip)
    more = skip + _PAGE_LENGTH if len(found) > _PAGE_LENGTH else None
    return page(request, "changes", changes=found[:_PAGE_LENGTH], q=q, days=days, more=more)


@router.get("/sheets/{series}")
def sheet(request: Request, service: TheService, series: Text, skip: Skip = 0) -> Response:
    jobs = service.records.jobs
    if not (series.startswith("sheet-") and (rows := jobs.of_series(series, _PAGE_LENGTH, skip=skip))):
        raise NotFound("there is no such sheet")
    statuses = jobs.statuses_of_series(series)
    total, left = sum(statuses.values()), sum(statuses.get(each, 0) for each in UNFINISHED)
    facts = {
        "total": total,
        "left": left,
        "done": statuses.get("done", 0),
        "asking": jobs.of_series(series, 1, ["waiting"]),
    }
    more = skip + _PAGE_LENGTH if skip + _PAGE_LENGTH < total else None
    notices = State(service.records.store, "sheet").get(series, [])
    return page(request, "sheet", series=series, rows=rows, more=more, notices=notices, **facts)


@router.post("/sheets/{series}/stop")
def stop_a_sheet(service: TheService, series: Text) -> Response:
    service.decisions.stop_sheet(series)
    return see(f"/sheets/{segment(series)}")


@router.get("/runs/{run_id}")
def one_run(request: Request, service: TheService, run_id: Text) -> Response:
    return _run_page(request, service, run_id)


@router.post("/runs/{run_id}/{action}")
def act_on_a_run(request: Request, service: TheService, run_id: Text, action: str, form: TheForm) -> Response:
    decisions, job = service.decisions, service.decisions.job(run_id)
    try:
        if action == "keep":
            return see(f"/chores/{segment(_keep(service, job, form))}")
        if action == "approve":
            decisions.approve(run_id, _ticked(job, form), form["code"], form["question"])
        elif action == "refuse":
            decisions.refuse(run_id, form["question"])
        elif action == "stop":
            decisions.stop(run_id)
        elif action == "settle" and (fate := form.choice("fate", "accepted", "refused")):
            decisions.settle(run_id, fate)  # type: ignore[arg-type]
        else:
            raise NotFound("there is no such form")
    except UsageError as error:
        return _run_page(request, service, run_id, status_of(error), error=error, form=form)
    return see(f"/runs/{run_id}")


def _ticked(job: Job, form: Form) -> list[str] | None:
    is_a_plan = job.question and job.question.kind == "plan"
    return (
        [each for at, each in enumerate(job.question.changes) if f"change:{at}" in form]
        if job.question and is_a_plan
        else None
    )


def _keep(service: Service, job: Job, form: Form) -> str:
    """Saves the recipe that a goal has taught as a chore, with the passwords that it was given. Returns its name."""
    if job.chore or not (recipe := _recipe_of(service, job)):
        raise Conflict("this run has taught no recipe that is still to be kept")
    path = place_for(service.library.folder, "-".join(form["name"].split()))
    schedule = schedule_form.schedule_from(form.texts, {})
    chosen = {"schedules": (schedule,) if schedule else (), "confirm": "confirm" in form}
    recipe = recipe.model_copy(update=chosen | {"alert_on_new_data": "alert_on_new_data" in form})
    request = RunRequest(**service.records.vault.decrypted(job.request))
    brief = request.brief(None)
    given = {each.name: each.value for each in brief.secrets.of_the_address()} | request.typed_secrets
    given |= {name: value for value, name in brief.credentials.given.items()}
    service.records.typed_secrets.keep(path.stem, recipe, given)
    try:
        write_recipe(recipe, path)
    except OSError as error:
        raise Conflict(f"the folder of recipes cannot be written to: {error.strerror}") from None
    service.records.jobs.change(job, chore=path.stem, outcome={}, request={})
    return path.stem


def _recipe_of(service: Service, job: Job) -> Recipe | None:
    stored = job.outcome.get("recipe")
    return parsed(service.records.vault.decrypted(stored), job.id) if stored else None


def _run_page(request: Request, service: Service, run_id: str, status: int = 200, **facts: Any) -> Response:
    job, runs = service.decisions.job(run_id), service.records.store.runs
    run, recipe = runs.get(run_id), _recipe_of(service, job)
    if recipe and job.chore and not isinstance(job.request, str):  # an encrypted recipe spells out a password
        facts["repair"] = diff(parsed(job.request["recipe"], job.id), recipe)
    elif recipe and not job.chore:
        facts |= {"learned": recipe, **schedule_form.choices()}
    is_asking = job.question or job.outcome.get("by_a_person") or not job.has_ended
    steps = [
        each for each in runs.step_entries(run_id).values() if not (is_asking and each["refusal"] == "needs_human")
    ]
    facts |= {"steps": steps, "ending": run.state.get("ending", {}) if run else {}}
    facts |= {"downloads": service.records.downloads.names(run_id), "is_live": run_id in request.app.state.live_pages}
    return page(request, "run", status, job=job, result=service.result_of(job), **facts)
