"""A password given as plain text is typed, and shown nowhere: not in a step, an event or an outcome."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from surefoot.actions.context import StepContext
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import spaced
from surefoot.grounding.rank import ground
from surefoot.policy.secrets import MASK, Secrets


def masked(action: str, params: dict[str, Any], secrets: Secrets, ctx: StepContext | None = None) -> dict[str, Any]:
    """The parameters as they may be shown. Until the page has been read (`ctx`), a target's own words must tell."""

    def shown(target: Any, text: Any) -> Any:
        is_plain = text and not isinstance(text, bool) and not secrets.named_in(str(text))
        if not (is_plain and _is_password(str(target), ctx)):
            return text
        if ctx and (isinstance(ctx.aimed_at, Element) or action == "log_in"):
            ctx.driver.passwords.add(str(text))
        return MASK

    return _with_typed(action, params, shown, bool(ctx and ctx.focused and ctx.focused.is_password))


def _is_password(target: str, ctx: StepContext | None) -> bool:
    if ctx and isinstance(ctx.aimed_at, Element):
        return ctx.aimed_at.is_password
    if lexicon("page")["password_field"].occurs_in(spaced(target)):
        return True
    if not (ctx and any(each.is_password for each in ctx.before.fields)):
        return False
    fields = [each for each in ctx.before.fields if each.ref == target]
    fields = fields or [each.element for each in ground(target, ctx.before, "field")]
    return not fields or fields[0].is_password  # a selector, which may lead anywhere


def _with_typed(
    action: Any, params: dict[str, Any], shown: Callable[[Any, Any], Any], is_focused: bool = False
) -> dict[str, Any]:
    """Puts `shown(target, text)` for each text that the action would type. The parameters may be malformed.

    `is_focused` says that a password field has the focus.
    """
    match action, params:
        case "fill", {"target": target, "text": text}:
            return params | {"text": shown(target, text)}
        case "fill_form", {"fields": dict(fields)}:
            return params | {"fields": {target: shown(target, text) for target, text in fields.items()}}
        case "type_text", {"text": text} if is_focused:
            return params | {"text": shown("password", text)}
        case "log_in", {"password": text}:
            return params | {"password": shown("password", text)}
        case "if", _:
            return params | {
                branch: [_with_typed(each.get("action"), each, shown) for each in calls if isinstance(each, dict)]
                for branch in ("then", "otherwise")
                if isinstance(calls := params.get(branch), list)
            }
    return params
