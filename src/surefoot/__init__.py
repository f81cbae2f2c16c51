"""Surefoot: a browser agent that checks every step and pays for a model only when it must.

What is exported here is the public API. It loads on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from surefoot.actions.context import ActionContext
    from surefoot.actions.registry import action
    from surefoot.api.browser import Browser, attach
    from surefoot.api.page import Page
    from surefoot.api.run import run, run_async
    from surefoot.core.approval import Approval
    from surefoot.core.errors import SurefootError, UsageError
    from surefoot.core.events import Event
    from surefoot.core.outcome import Outcome
    from surefoot.core.result import Result

_HOMES = {
    "ActionContext": "actions.context",
    "Approval": "core.approval",
    "Browser": "api.browser",
    "Event": "core.events",
    "Outcome": "core.outcome",
    "Page": "api.page",
    "Result": "core.result",
    "SurefootError": "core.errors",
    "UsageError": "core.errors",
    "action": "actions.registry",
    "attach": "api.browser",
    "run": "api.run",
    "run_async": "api.run",
}

__all__ = [
    "ActionContext",
    "Approval",
    "Browser",
    "Event",
    "Outcome",
    "Page",
    "Result",
    "SurefootError",
    "UsageError",
    "action",
    "attach",
    "run",
    "run_async",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'surefoot' has no attribute '{name}'")
    return getattr(import_module(f"surefoot.{_HOMES[name]}"), name)
