"""A `fill_form` as the fills and the click that it comes to, so that either way of writing them matches the other."""

from __future__ import annotations

from dataclasses import replace

from surefoot.programs.execution import Call


def parts_of(call: Call) -> list[Call]:
    """Any other call is its own one part."""
    fields, submit = call.params.get("fields"), call.params.get("submit")
    if call.function != "fill_form" or not (isinstance(fields, dict) and fields):
        return [call]
    parts = [replace(call, function="fill", params={"target": name, "text": each}) for name, each in fields.items()]
    confirm = {"confirm": True} if call.params.get("confirm") else {}
    return parts + ([replace(call, function="click", params={"target": submit} | confirm)] if submit else [])


def parts_taken(call: Call) -> list[Call]:
    """As far as it came, each with its own step. The fields that were set before a fault stay set."""
    parts, form = parts_of(call), next((each for each in call.steps if each.action == "fill_form"), None)
    if not (form and call.outcome) or parts == [call]:
        return [call]
    steps = [each for each in form.children if each.action == "fill"]
    steps += [each for each in form.children[-1:] if each.params.get("target") == call.params.get("submit", ())]
    taken = [replace(part, steps=[step], outcome=step.outcome) for part, step in zip(parts[:-1], steps, strict=False)]
    earlier, own = steps[: len(taken)], steps[len(taken) :]
    if not all(each.outcome.ok for each in earlier):
        return taken
    writes = [write for write in call.outcome.writes if not any(write in each.outcome.writes for each in earlier)]
    after = call.steps[call.steps.index(form) + 1 :]
    return [*taken, replace(parts[len(taken)], steps=own + after, outcome=replace(call.outcome, writes=writes))]
