"""The HTTP API. Its docstrings are also its OpenAPI descriptions."""

from __future__ import annotations

import asyncio
import time
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.responses import StreamingResponse
from fastapi.security import HTTPBearer
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictBool

from surefoot.core.errors import UsageError
from surefoot.mcp.recipe_tools import inputs_schema
from surefoot.service.jobs import Job
from surefoot.service.library import Chore
from surefoot.service.questions import Question
from surefoot.service.schedules import next_time
from surefoot.service.service import Service
from surefoot.store.data_files import as_file

LONGEST_WAIT = 60

Status = Literal["queued", "running", "waiting", "done", "failed", "stuck", "needs_human", "error"]


def _storable(text: str) -> str:
    if any(each == "\0" or "\ud800" <= each <= "\udfff" for each in text):
        raise ValueError("text may not hold a null character or half of a surrogate pair")
    return text


Text = Annotated[str, AfterValidator(_storable)]
Wait = Annotated[float, Query(ge=0, le=LONGEST_WAIT, description="Seconds to wait for the run to end or to ask.")]


def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, use_attribute_docstrings=True)


class NewRun(_Body):
    variables: dict[Text, Text] = {}
    """The recipe's inputs. One that is left out has the value in the recipe's file."""
    dry_run: StrictBool = False
    """Only list what would change."""
    screenshots: StrictBool = False
    """Keep a picture of each step."""


class Refusal(_Body):
    question: Text | None = None
    """The id of the question that is being answered. If the run is asking another by now, the answer is refused."""


class Approval(Refusal):
    changes: list[Text] | None = None
    """The labels to approve. By default, all that are listed."""
    code: Annotated[Text, Field(max_length=100)] | None = None
    """The code that a login asks for."""


class Settlement(_Body):
    fate: Literal["accepted", "refused"]
    """Whether the site has the change. If it has not, the change is made now."""


class Run(BaseModel):
    """The result that `--json` prints, and what the service knows besides."""

    model_config = ConfigDict(extra="allow")

    run_id: str
    recipe: str
    status: Status
    reason: str
    variables: dict[str, str]
    dry_run: bool
    question: Question | None = Field(description="What a waiting run asks.")


class Problem(BaseModel):
    detail: Any


_REFUSALS = {
    400: "The body cannot be read.",
    401: "The token is missing or wrong.",
    404: "There is no such recipe, run or file.",
    409: "The request does not fit the present state.",
    422: "An input or a parameter is wrong.",
    429: "The queue is full.",
}
router = APIRouter(
    prefix="/api",
    dependencies=[Depends(HTTPBearer(auto_error=False))],  # only for the schema: `auth.Guard` does the checking
    responses={status: {"model": Problem, "description": why} for status, why in _REFUSALS.items()},
)


@router.get("/recipes")
def list_recipes(service: TheService) -> list[dict[str, Any]]:
    """Lists the recipes, each with the JSON Schema of its inputs and its schedules, or with its problem."""
    return list(map(_described, service.library.chores().values()))


@router.post("/recipes/{name}/runs", status_code=202)
async def start_a_run(
    service: TheService,
    response: Response,
    name: Text,
    body: NewRun | None = None,
    idempotency_key: Annotated[Text | None, Header(min_length=1, max_length=200)] = None,
    wait: Wait = 0,
) -> Run:
    """Checks the inputs and queues a run. A request that repeats an `Idempotency-Key` gets the first one's run."""
    given, key = (body or NewRun()).model_dump(), idempotency_key and f"api {idempotency_key}"
    job = await asyncio.to_thread(service.intake.run, name, origin="api", idempotency_key=key, **given)
    response.headers["Location"] = f"/api/runs/{job.id}"
    return await get_a_run(service, job.id, wait)


@router.get("/runs")
def list_runs(
    service: TheService,
    recipe: Text | None = None,
    status: Status | None = None,
    before: Annotated[
        float | None, Query(allow_inf_nan=False, description="The `created` of the last run seen.")
    ] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> list[dict[str, Any]]:
    """Lists runs, newest first."""
    return list(map(_summary, service.records.jobs.newest(limit, before=before, chore=recipe, status=status)))


@router.get("/runs/{run_id}")
async def get_a_run(service: TheService, run_id: Text, wait: Wait = 0) -> Run:
    """Returns a run's result, or its steps so far. Its status is `queued`, `running` or `waiting` until it ends."""
    return Run(**await asyncio.to_thread(service.result_of, await service.at_rest(run_id, wait)))


@router.post("/runs/{run_id}/approve")
def approve(service: TheService, run_id: Text, body: Approval | None = None) -> Run:
    """Answers a waiting run's question with yes. Only the changes that were listed and approved are made."""
    body = body or Approval()
    service.decisions.approve(run_id, body.changes, body.code, body.question)
    return _now(service, run_id)


@router.post("/runs/{run_id}/refuse")
def refuse(service: TheService, run_id: Text, body: Refusal | None = None) -> Run:
    """Ends a waiting run as `failed`."""
    service.decisions.refuse(run_id, body.question if body else None)
    return _now(service, run_id)


@router.post("/runs/{run_id}/stop")
def stop(service: TheService, run_id: Text) -> Run:
    """Stops a run. One that is under way first finishes the change that it is making."""
    service.decisions.stop(run_id)
    return _now(service, run_id)


@router.post("/runs/{run_id}/settle")
def settle(service: TheService, run_id: Text, body: Settlement) -> Run:
    """Says what became of a change whose status is `unknown`, so that the run can go on."""
    service.decisions.settle(run_id, body.fate)
    return _now(service, run_id)


@router.get("/runs/{run_id}/data", response_class=Response)
def get_the_data(
    service: TheService, run_id: Text, format: Literal["json", "jsonl", "csv", "xlsx"] = "json"
) -> Response:
    """Returns a run's data as a file."""
    result = service.result_of(job := service.decisions.job(run_id))
    if (data := result["answer"] if result["data"] is None else result["data"]) is None:
        raise UsageError("this run has no data")
    return Response(as_file(data, f".{format}"), headers=_attachment(f"{job.chore or 'data'}.{format}"))


@router.get("/runs/{run_id}/downloads")
def list_downloads(service: TheService, run_id: Text) -> list[str]:
    """Lists the names of the files that a run has downloaded."""
    return service.records.downloads.names(service.decisions.job(run_id).id)


@router.get("/runs/{run_id}/downloads/{name}", response_class=Response)
def get_a_download(service: TheService, run_id: Text, name: Text) -> Response:
    """Returns a file that a run has downloaded."""
    content = service.records.downloads.content(service.decisions.job(run_id).id, name)
    return StreamingResponse(content, headers=_attachment(name))


def _now(service: Service, run_id: str) -> Run:
    return Run(**service.result_of(service.decisions.job(run_id)))


def _attachment(name: str) -> dict[str, str]:
    """A site's file is never shown as a page of ours."""
    return {
        "Content-Type": "application/octet-stream",
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, '')}",
    }


def _summary(job: Job) -> dict[str, Any]:
    named = {name: getattr(job, name) for name in ("status", "reason", "origin", "dry_run", "created", "updated")}
    return {"run_id": job.id, "recipe": job.chore, **named}


def _described(chore: Chore) -> dict[str, Any]:
    if chore.problem:
        return {"name": chore.name, "problem": chore.problem}
    recipe = chore.recipe
    schedules = [
        {"cron": each.cron, "timezone": each.timezone, "next": next_time(each, time.time())}
        for each in recipe.schedules
    ]
    return {
        "name": chore.name,
        "goal": chore.shown(recipe.goal),
        "inputs": inputs_schema(recipe),
        "schedules": schedules,
    }
