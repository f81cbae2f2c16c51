"""Masks the passwords and card numbers in a step's parameters, so that no step, event or outcome shows them.

A step is masked twice: at once, by its target's words and its text, and again with `ctx` once the target has been
sought. The field itself (`ctx.aimed_at`) then decides, and the value joins the credentials that are hidden elsewhere.
Text that names a secret, such as `{PASSWORD}`, holds no value and is left as it is.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from surefoot.actions.context import StepContext
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.core.text import spaced
from surefoot.grounding.rank import ground
from surefoot.perception.private_fields import is_a_card_code, is_a_password_label, private_kind
from surefoot.policy.credentials import MASKS, Kind, is_card_number
from surefoot.policy.secrets import Secrets


def masked(action: str, params: dict[str, Any], secrets: Secrets, ctx: StepContext | None = None) -> dict[str, Any]:
    """Returns the parameters with private text masked. Without `ctx`, only the target's words and the text decide."""

    def shown(target: Any, text: Any) -> Any:
        is_plain = text and not isinstance(text, bool) and not secrets.named_in(str(text))
        if not (is_plain and (kind := _kind_of(str(target), str(text), ctx))):
            return text
        if ctx and (isinstance(ctx.aimed_at, Element) or action == "log_in"):
            ctx.driver.credentials.add(str(text), kind)
        return MASKS[kind]

    return _with_typed(action, params, shown, bool(ctx and ctx.focused and ctx.focused.is_password))


def _kind_of(target: str, text: str, ctx: StepContext | None) -> Kind | None:
    if ctx and isinstance(ctx.aimed_at, Element):
        return private_kind(ctx.aimed_at, text)
    if lexicon("page")["password_field"].occurs_in(spaced(target)) or is_a_password_label(target):
        return "PASSWORD"
    if is_card_number(text):
        return "CARD"
    if is_a_card_code(target, text):
        return "CARD_CODE"
    if not (ctx and any(private_kind(each, text) for each in ctx.before.fields)):
        return None
    fields = [each for each in ctx.before.fields if each.ref == target]
    fields = fields or [each.element for each in ground(target, ctx.before, "field")]
    return private_kind(fields[0], text) if fields else "PASSWORD"  # a selector, which may lead anywhere


def _with_typed(
    action: Any, params: dict[str, Any], shown: Callable[[Any, Any], Any], is_focused: bool = False
) -> dict[str, Any]:
    """Replaces each text that the action would type with `shown(target, text)`. The parameters may be malformed.

    `is_focused` says that a password field has the focus.
    """
    match action, params:
        case "fill", {"target": target, "text": text}:
            return params | {"text": shown(target, text)}
        case "fill_form", {"fields": dict(fields)}:
            return params | {"fields": {target: shown(target, text) for target, text in fields.items()}}
        case "type_text", {"text": text} if is_focused or is_card_number(str(text)):
            return params | {"text": shown("password" if is_focused else "", text)}
        case "log_in", {"password": text}:
            return params | {"password": shown("password", text)}
        case "if", _:
            return params | {
                branch: [_with_typed(each.get("action"), each, shown) for each in calls if isinstance(each, dict)]
                for branch in ("then", "otherwise")
                if isinstance(calls := params.get(branch), list)
            }
    return params
