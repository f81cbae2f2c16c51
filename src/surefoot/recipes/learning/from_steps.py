"""From the steps that a run took to a list of steps for taking them again."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import groupby

from surefoot.core.errors import UsageError
from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Step
from surefoot.core.snapshot import TOGGLE_ROLES, Signature
from surefoot.core.text import mentions
from surefoot.grounding.terms import terms
from surefoot.perception.refs import REF
from surefoot.policy.secrets import MASK
from surefoot.recipes.effects import effect_of
from surefoot.recipes.format import Target
from surefoot.recipes.healing import handles
from surefoot.recipes.learning.detours import intent_of, without_detours
from surefoot.recipes.learning.judgements import (
    NeedsJudgement,
    in_words,
    left_undone,
    question_in,
    unsaid_choices,
    was_given,
)
from surefoot.recipes.learning.parameters import Plain, is_named_in, lift, occurrences, values_of
from surefoot.recipes.steps import StepList
from surefoot.recipes.values import SLOT, filled, slots_in, with_texts

PASSWORD = "PASSWORD"
"""The secret that stands for a password that was given as plain text."""

_WRITTEN_OUT = re.compile(r"(css=|xpath=|point=|//|\(?-?[\d.]+\s*,)")


def steps_of_run(
    steps: Sequence[Step],
    url: str,
    template: str = "",
    variables: Mapping[str, str] = {},
    *,
    answered: bool = False,
    passwords: Collection[str] = (),
) -> StepList:
    """`template` is the goal as it was written, if there was one. `answered` says that it ended in an answer or data."""
    hide = partial(without_passwords, passwords=passwords)
    template = hide(filled(template, {name: value for name, value in variables.items() if value in passwords}))
    given = {name: value for name, value in variables.items() if name in slots_in(template)}
    goal = filled(template, given)
    try:
        plain = with_texts(_plain_steps(without_detours(steps, goal), goal, answered), hide)
    except NeedsJudgement:
        plain = []
    if len(passwords) > 1 and goal:  # which of them went where is not on record
        plain = []
    if not (plain := plain or [{"do": goal}] * bool(goal)):
        raise UsageError("there are no steps to make a recipe of")
    lifted, wording, free = lift(plain, template, given)
    fixed = {name: value for name, value in given.items() if name not in free}
    entered = [values_of(each) for each in lifted]
    return StepList.model_validate(
        {
            "surefoot": 1,
            "goal": wording,
            "url": url,
            "variables": {name: free[name] for name in sorted(free, key=f"{wording}{entered}".find)},
            "fixed": fixed,
            "secrets": sorted(
                each for each in slots_in([wording, entered]) - free.keys() - fixed.keys() if each.isupper()
            ),
            "steps": lifted,
        }
    )


def without_passwords(text: str, passwords: Collection[str]) -> str:
    for each in passwords:
        text = occurrences(each).sub(f"{{{PASSWORD}}}", text)
    return text


def _plain_steps(steps: list[Step], goal: str, answered: bool) -> list[Plain]:
    steps, question = question_in(goal, steps) if answered else (steps, "")
    login = _login_among(steps)
    plain: list[Plain] = []
    carried = [question]
    for intent, together in groupby(steps, key=lambda each: "" if each in login else intent_of(each)):
        group = list(together)
        recorded = [plain_step(each, goal) | (_as_login(each) if each in login else {}) for each in group]
        from_the_goal = all(
            was_given(value, goal, each)
            for each, told in zip(group, recorded, strict=True)
            for value in values_of(told)
        )
        if goal and (not from_the_goal or unsaid_choices(intent, group)):
            writes = effect_of([each.outcome for each in group]).writes
            plain.append({"do": in_words(intent, goal)} | ({"effect": {"writes": writes}} if writes else {}))
            carried.append(intent)
        else:
            plain += ({name: each for name, each in told.items() if each != {}} for told in recorded)
    if unsaid_choices(goal, steps) - unsaid_choices(" , ".join(carried), ()) or left_undone(goal, steps, question):
        raise NeedsJudgement
    return [*plain, {"do": question}] if question else plain


def _as_login(step: Step) -> Plain:
    """Where a login leads depends on where one was going."""
    writes = effect_of([step.outcome]).writes
    return {"login": True, "sends": {}, "effect": {"writes": writes} if writes else {}}


def _login_among(steps: Sequence[Step]) -> set[Step]:
    """The steps that the navigator called a login; else a lone password, the name before it and the press after."""
    called = {each for each in steps if intent_of(each) in lexicon("page")["log_in"] and not answers_a_pop_up(each)}
    called = {each for each in called if each.action != "log_in"}
    passwords = [at for at, each in enumerate(steps) if each.target and each.target.is_password]
    if len(passwords) != 1 or steps[at := passwords[0]] in called:
        return called if passwords else set()
    press = next((n for n in range(at + 1, len(steps)) if steps[n].action in ("click", "press")), None)
    if press is None or steps[press].outcome.writes:
        return set()
    first = at - 1 if at and steps[at - 1].action == "fill" else at
    link = steps[first - 1].target if first else None
    return set(steps[first - bool(link and link.name in lexicon("page")["log_in"]) : press + 1])


def answers_a_pop_up(step: Step) -> bool:
    """It got a banner or a pop-up out of the way."""
    signature = step.signature
    if not signature or step.action != "click" or (signature.key and not signature.in_banner):
        return False
    closes = (
        bool(signature.identity.dialog) and signature.name in lexicon("page")["dismiss"] and not step.outcome.writes
    )
    return signature.in_banner or closes


def plain_step(step: Step, goal: str) -> Plain:
    """One step, with its values still in it."""
    plain: Plain = {"action": step.action, **{name: each for name, each in step.params.items() if each is not None}}
    plain.pop("schema", None)  # that is for each run to give
    if plain.get("text") == MASK:
        plain["text"] = f"{{{PASSWORD}}}"
    if plain.get("password") == MASK:
        plain["password"] = f"{{{PASSWORD}}}"
    effect, signature = effect_of([step.outcome]).plain(), step.signature
    if step.action in ("fill", "select", "check", "slide", "scroll", "hover", "wait", "log_in") and not step.commits:
        effect = {name: each for name, each in effect.items() if name == "writes"}
    if signature and not _WRITTEN_OUT.match(str(plain.get("target"))):
        entered = str(plain.get("text", ""))
        builds_on = (
            bool(goal and signature.held) and mentions(entered, signature.held or "") and not mentions(goal, entered)
        )
        plain |= {"target": target_of(signature, goal).plain() | ({"holds": signature.held} if builds_on else {})}
        plain |= {"keys": _keys(signature, goal)}
        if step.action == "click" and (signature.identity.role in TOGGLE_ROLES or "checked" in signature.states):
            plain |= {"action": "check", "on": signature.identity.role == "radio" or "checked" not in signature.states}
        elif (
            step.action == "click"
            and not effect.keys() & {"url", "writes"}
            and signature.states & {"collapsed", "expanded"}
        ):
            effect["state"] = "expanded" if "collapsed" in signature.states else "collapsed"
    if step.destination and not _WRITTEN_OUT.match(plain["to"]):
        plain["to"] = target_of(step.destination, goal).plain()
    if goal and any(isinstance(each, str) and REF.fullmatch(each) for each in plain.values()):
        raise NeedsJudgement
    more = {
        "optional": answers_a_pop_up(step),
        "sends": signature and _asked_of_the_form(signature, goal),
        "effect": effect,
    }
    return plain | {name: each for name, each in more.items() if each}


def target_of(signature: Signature, goal: str) -> Target:
    identity, has_look_alikes = signature.identity, signature.position[1] > 1
    record = tuple(dict.fromkeys((*signature.key, *_anchors(signature, goal))))
    is_a_verb = any(each.senses for each in terms(signature.name)[:1]) or lexicon("goals")["act"].begins(signature.name)
    if is_a_verb and has_look_alikes:  # an Edit link says nothing of whose it is
        record = tuple(each for each in record if each != signature.name) or record
    return Target(
        role=identity.role,
        name=signature.name,
        record=record,
        column=signature.column,
        section=signature.section if has_look_alikes and not signature.key else "",
        attributes={
            name: each
            for name, each in handles(dict(identity.attributes)).items()
            if not (signature.key and re.search(r"\d", each))
        },
        position=signature.position if has_look_alikes and not signature.key else None,
    )


def _anchors(signature: Signature, goal: str) -> list[str]:
    """The cells that the goal names. A control with no look-alikes and no record is tied only to a name or a code."""
    named = [
        each
        for each in signature.cells
        if mentions(goal, each) and (each in signature.key or not re.fullmatch(r"[\W\d]+", each))
    ]
    if signature.key or (signature.column and signature.position[1] > 1):
        return named
    is_a_subject = signature.form or signature.identity.role == "button"
    return [each for each in named if is_a_subject and each in goal and each != signature.name and not each.isalpha()]


def _keys(signature: Signature, goal: str) -> list[str]:
    """The cells by which alone the goal knows the record. None if it describes another cell too, as "the disk alert" does."""
    anchors = _anchors(signature, goal) if goal else [*signature.key]
    rest = SLOT.sub(" ", goal)
    for each in anchors:
        rest = re.sub(re.escape(each), " ", rest, flags=re.I)
    described = any(
        is_named_in(each, rest) and not re.fullmatch(r"[\W\d]+", each)
        for each in signature.cells
        if each not in anchors
    )
    return anchors if not described and (len(anchors) > 1 or set(anchors) & set(signature.lone_cells)) else []


def _asked_of_the_form(signature: Signature, goal: str) -> dict[str, str | bool]:
    """What the goal asks for and the form held, whether a step put it there or it was so already."""
    names = [name for name, _ in signature.form]
    return {
        name: held
        for name, held in signature.form
        if names.count(name) == 1 and mentions(goal, name if isinstance(held, bool) else held)
    }
