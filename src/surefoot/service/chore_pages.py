"""Serves the pages about chores (the list, one chore with its forms, and making a new one) and the service's login."""

from __future__ import annotations

import re
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, get_args

from fastapi import APIRouter, Depends, Request, Response

from surefoot.agent.recipe_files import Chosen
from surefoot.batch.cell_formats import DateOrder, DecimalMark, Spelling
from surefoot.batch.plan import Source
from surefoot.batch.program_inputs import password_inputs
from surefoot.core.errors import StoreError, SurefootError, UsageError
from surefoot.core.settings import settings
from surefoot.programs.source import Program
from surefoot.recipes.files import write_settings
from surefoot.recipes.format import Recipe
from surefoot.service import schedule_form
from surefoot.service.accounts import account_of
from surefoot.service.api import Text, TheService
from surefoot.service.errors import Conflict, status_of
from surefoot.service.forms import Form, TheForm
from surefoot.service.library import Chore
from surefoot.service.rendering import page, see, segment
from surefoot.service.schedules import next_time
from surefoot.service.service import Service
from surefoot.service.state import State

router = APIRouter()

_RECENT_RUNS = 12


@router.get("/login")
def login_page(request: Request, next: Text = "/") -> Response:
    return page(request, "login", next=next)


@router.post("/login")
def log_in(request: Request, form: TheForm) -> Response:
    if not request.app.state.token.matches(form["token"]):
        return page(request, "login", 401, next=form["next"], error="that is not this service's token")
    request.app.state.token.log_in(
        response := see(form["next"] if re.fullmatch(r"/\w[\w/%.~-]*", form["next"]) else "/")
    )
    return response


@router.post("/logout")
def log_out(request: Request) -> Response:
    (response := see("/login")).delete_cookie(request.app.state.token.cookie)
    return response


@router.get("/")
def all_chores(request: Request, service: TheService, tested: bool = False) -> Response:
    chores = [
        {"chore": each, "runs": service.records.jobs.newest(_RECENT_RUNS, chore=name), "next": _next_run(each)}
        for name, each in service.library.chores().items()
    ]
    facts = {"paused": service.records.accounts.paused(), "alerts": service.alerts, "tested": tested}
    return page(request, "chores", chores=chores, folder=service.library.folder.name, **facts)


@router.post("/alerts/test")
def test_the_alerts(service: TheService) -> Response:
    service.alerts.add(
        "test", "info", "Surefoot can reach you", "This is a test. Alerts about chores come this way.", "/"
    )
    return see("/?tested=1")


@router.post("/accounts/unpause")
def unpause(service: TheService, form: TheForm) -> Response:
    service.records.accounts.unpause(form["account"])
    service.decisions.requeue_jobs_of_paused_accounts()
    return see("/")


@router.get("/docs")
def api_reference(request: Request) -> Response:
    return page(request, "api", schema=request.app.openapi())


@router.get("/new")
def new_chore(request: Request, service: TheService) -> Response:
    return _new_chore(request, service)


@router.post("/new")
def learn(request: Request, service: TheService, form: TheForm) -> Response:
    try:
        return see(f"/runs/{service.intake.goal(form['goal'], form['url'], form['password'], form.key).id}")
    except UsageError as error:
        return _new_chore(request, service, status_of(error), error=error, form=form)


def _new_chore(request: Request, service: Service, status: int = 200, **facts: Any) -> Response:
    has_a_model = bool(service.config.options.get("model") or settings().model)
    return page(request, "new", status, has_a_model=has_a_model, **facts)


def _chore(service: TheService, name: Text) -> Chore:
    return service.library.chore(name)


TheChore = Annotated[Chore, Depends(_chore)]


@router.get("/chores/{name}")
def one_chore(request: Request, service: TheService, chore: TheChore, saved: bool = False) -> Response:
    return _chore_page(request, service, chore, saved=saved)


@router.post("/chores/{name}/{action}")
def act_on_a_chore(request: Request, service: TheService, chore: TheChore, action: str, form: TheForm) -> Response:
    """A form that is refused comes back with its error, and with what was typed."""
    try:
        return see(_ACTIONS.get(action, _no_action)(service, chore, form) or f"/chores/{segment(chore.name)}?saved=1")
    except StoreError:
        raise
    except (SurefootError, OSError) as error:
        status = status_of(error) if isinstance(error, SurefootError) else 409
        return _chore_page(request, service, chore, status, error=error, action=action, form=form)


def _run(service: Service, chore: Chore, form: Form) -> str:
    choices: dict[str, Any] = {
        "dry_run": "preview" in form,
        "screenshots": "screenshots" in form,
        "idempotency_key": form.key,
    }
    return f"/runs/{service.intake.run(chore.name, form.prefixed('input:'), 'page', **choices).id}"


def _run_a_sheet(service: Service, chore: Chore, form: Form) -> str:
    if not (upload := form.upload("sheet")):
        raise UsageError("choose a sheet to upload")
    with TemporaryDirectory() as folder:
        path = Path(folder, re.sub(r"[^\w. -]|^\.", "_", str(upload.filename))[-60:])
        with path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        source = Source(
            path,
            encoding=form["encoding"].strip() or None,
            sheet=form["worksheet"].strip() or None,
            spelling=Spelling(
                form.choice("dates", *get_args(DateOrder)), form.choice("decimal", *get_args(DecimalMark))
            ),
            hidden_rows="hidden-rows" in form,
            on_empty=form.choice("empty", "keep", "clear"),
        )
        try:
            series, notices = service.intake.sheet(
                chore.name, source, dry_run="preview" in form, repeats="repeats" in form, idempotency_key=form.key
            )
        except UsageError as error:
            # The message is worded for the command line, so the temporary path and the advice about flags are cut.
            raise type(error)(str(error).replace(str(path), path.name).partition("; --var")[0]) from None
    if notices:
        State(service.records.store, "sheet").set(series, notices)
    return f"/sheets/{series}"


def _add_a_schedule(_: Service, chore: Chore, form: Form) -> None:
    variables = form.prefixed("input:")
    chore.file.chosen(variables)
    if not (schedule := schedule_form.schedule_from(form.texts, variables)):
        raise UsageError("choose how often it is to run")
    if any(variables.get(each) for each in password_inputs(Program(_recipe_of(chore).program))):
        raise UsageError(
            "a schedule stands in the recipe's file, so it cannot hold a password: make that input a secret"
        )
    schedules = [*(each for each in _recipe_of(chore).schedules if each != schedule), schedule]
    write_settings(chore.file.path, {"schedules": [each.plain() for each in schedules]})


def _remove_a_schedule(_: Service, chore: Chore, form: Form) -> None:
    left = [each.plain() for each in _recipe_of(chore).schedules if repr(each) != form["schedule"]]
    write_settings(chore.file.path, {"schedules": left})


def _watch_the_data(_: Service, chore: Chore, form: Form) -> None:
    write_settings(chore.file.path, {"alert_on_new_data": "alert_on_new_data" in form})


def _keep_secrets(service: Service, chore: Chore, form: Form) -> None:
    """A password belongs to an account, so each chore that logs in to it in the same way gets the new one."""

    def login_of(name: str, recipe: Recipe) -> tuple[str, object]:
        # Chores match by site, user, secrets and other login inputs. One whose user is unknown matches only itself.
        account = account_of(Chosen(recipe, {key: each or "" for key, each in recipe.variables.items()}))
        return str(account), (recipe.secrets, account.details if account.user else name)

    own = login_of(chore.name, _recipe_of(chore))
    for name, other in service.library.chores().items():
        if other.file.recipe and login_of(name, other.file.recipe) == own:
            service.records.typed_secrets.keep(name, other.file.recipe, form.prefixed("secret:"))
    service.records.accounts.unpause(own[0])
    service.decisions.requeue_jobs_of_paused_accounts()


def _no_action(*_: object) -> None:
    raise UsageError("there is no such form")


_ACTIONS: dict[str, Callable[[Service, Chore, Form], str | None]] = {
    "run": _run,
    "sheet": _run_a_sheet,
    "schedule": _add_a_schedule,
    "unschedule": _remove_a_schedule,
    "alerts": _watch_the_data,
    "secrets": _keep_secrets,
}


def _recipe_of(chore: Chore) -> Recipe:
    """Returns the recipe even if the chore lacks a secret and cannot run, so that its settings can be changed."""
    if not chore.file.recipe:
        raise Conflict(chore.problem)
    return chore.file.recipe


def _chore_page(request: Request, service: Service, chore: Chore, status: int = 200, **facts: Any) -> Response:
    facts["runs"] = service.records.jobs.newest(_RECENT_RUNS, chore=chore.name)
    if recipe := chore.file.recipe:
        facts["passwords"] = password_inputs(Program(recipe.program))
        facts["schedules"] = [(each, repr(each), next_time(each, time.time())) for each in recipe.schedules]
    return page(request, "chore", status, chore=chore, recipe=recipe, **schedule_form.choices(), **facts)


def _next_run(chore: Chore) -> Any:
    times = (next_time(each, time.time()) for each in (() if chore.problem else chore.recipe.schedules))
    return min(filter(None, times), default=None)
