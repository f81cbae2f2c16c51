"""Carrying out a move, with the care that it calls for."""

from __future__ import annotations

from dataclasses import replace

from surefoot.core.outcome import Outcome
from surefoot.core.snapshot import Element
from surefoot.perception.context import described, identity
from surefoot.planners.builtin.executor import Executor
from surefoot.planners.builtin.explore import clear_banner, close_popup
from surefoot.planners.builtin.moves import NOTHING, Move
from surefoot.planners.builtin.reading import is_commit
from surefoot.skills import dialogs

_TRIES = 3
_SURE_OF_THE_LIST = 0.8
"""A list that lacks an option is the site's no only if it surely was the list that the goal meant."""
_SETS_A_VALUE = ("fill", "select", "check", "slide", "upload")


async def carry_out(executor: Executor, move: Move) -> Outcome | None:
    """Stops the navigator unless the move has its effect. It is tried again only if something kept it from being made."""
    if move.action == NOTHING.action:
        executor.now.subject = move.params.get("subject", executor.now.subject)
        executor.now.last = move.target or executor.now.last
        executor.now.copied = move.params.get("copied", executor.now.copied)
        return None
    if move.doubt:
        raise executor.stuck(move.doubt)
    if is_commit(move):
        await _restore_entries(executor)
    if (
        move.action == "click"
        and not is_commit(move)
        and executor.entered
        and executor.entered[-1][0].target is executor.now.last
    ):
        executor.entered[-1] = executor.entered[-1][0], None  # it may be a suggestion, which rightly changes the field
    outcome = await _with_retries(executor, move)
    was_not_kept = move.action == "fill" and outcome.problem and not outcome.writes
    if move.otherwise and (outcome.refusal == "not_found" or was_not_kept):
        return await carry_out(executor, move.otherwise)
    if move.action == "assert" and not outcome.ok:
        raise executor.failed(f"The check did not hold: {outcome.problem}.")
    if (
        outcome.refusal == "absent"
        and move.confidence < _SURE_OF_THE_LIST
        and not (move.target and move.target.options)
    ):
        raise executor.stuck(outcome.summary)
    if not outcome.ok and not (executor.has_a_login and executor.task.driver.window.tab.asks_for_credentials):
        raise executor.stop_for(outcome)
    if move.action == "click" and outcome.no_effect and move.target and not move.target.interactive:
        raise executor.stuck(f"{outcome.summary} had no effect")
    if move.action in _SETS_A_VALUE and not outcome.writes and not move.then:
        held = executor.now.current(move.target)
        executor.entered.append((move, _state(held) if held else None))
    executor.unconfirmed = move.target if is_commit(move) and not outcome.writes else None
    for following in move.then:
        outcome = await carry_out(executor, following) or outcome
    return outcome


async def _with_retries(executor: Executor, move: Move) -> Outcome:
    if executor.task.literal:
        return await executor.attempt(move.action, **move.params)
    for _ in range(_TRIES - 1):
        outcome = await executor.attempt(move.action, **move.params)
        if outcome.refusal == "disabled":
            if not (await close_popup(executor) or await _enable(executor, move)):
                break
        elif outcome.refusal == "covered":
            if not (await clear_banner(executor) or await close_popup(executor)):
                break
        elif outcome.problem and move.action == "fill" and not outcome.writes:
            if not await close_popup(executor):
                break
        else:
            break
    else:
        outcome = await executor.attempt(move.action, **move.params)
    if outcome.no_effect and is_commit(move):  # it is never pressed again, but the page may only be slow to react
        waited = await executor.attempt("wait", seconds=2)
        if waited.no_effect:
            raise executor.stuck(f"{outcome.summary} had no effect")
        return waited
    return outcome


async def _enable(executor: Executor, move: Move) -> bool:
    """A control that waits for a check on the server comes alive by itself. One of a group that does not is sold out."""
    control = executor.now.current(move.target)
    beside = (
        [each for holder in [*control.ancestors()][:2] if holder.box.height < 80 for each in holder.walk()]
        if control
        else []
    )
    if (
        control
        and not control.is_toggle
        and control.is_field
        and len(radios := {each for each in beside if each.role == "radio"}) == 1
    ):
        await executor.attempt("check", target=radios.pop())  # as for "Other: ______"
    else:
        await executor.attempt("wait", seconds=3)
    control = executor.now.current(move.target)
    if control and control.has("disabled") and control.role in ("radio", "option"):
        why = control.attributes.get("title", "")
        raise executor.failed(f"The site does not allow it: {described(control)} is disabled{why and f' ({why})'}.")
    return control is not None


def _state(field: Element) -> str:
    return str(field.has("checked")) if field.is_toggle else field.value or ""


async def _restore_entries(executor: Executor) -> None:
    """A later choice, or a late redraw, may have reset a field. What is committed must be what was asked for."""
    latest = {move.target.node: (move, held) for move, held in executor.entered if move.target}
    for move, held in latest.values():
        field = executor.now.current(move.target)
        if field and held is not None and _state(field) != held and field.role != "listbox":
            await executor.act(move.action, **move.params | {"target": field})


def with_its_suggestion(move: Move) -> Move:
    """Text typed into a box that suggests counts, on many sites, only once its suggestion has been picked."""
    return replace(move, params=move.params | {"pick": True}) if move.action == "fill" and not move.then else move


async def confirm(executor: Executor) -> Outcome | None:
    """Says yes if the control that was asked for has led to "are you sure?"."""
    now, control = executor.now, executor.unconfirmed
    if now.page.dialog:
        return await executor.act(dialogs.confirm) if now.page.dialog.kind == "confirm" else None
    button = control and dialogs.open_question(now.page, identity(control))
    has_appeared = button and (now.is_new(button) or now.current(control) is None)
    return await executor.act(dialogs.confirm) if has_appeared else None
