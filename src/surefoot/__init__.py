"""Surefoot is a browser agent for chores that come round again.

What is exported here is the public API. It loads on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from surefoot.actions.context import ActionContext
    from surefoot.actions.registry import action
    from surefoot.api.act import ActOutcome
    from surefoot.api.browser import Browser, SyncBrowser, attach
    from surefoot.api.chain import ChainResult, ChainStep
    from surefoot.api.follow import Followed
    from surefoot.api.logs import Logs
    from surefoot.api.loop import LoopResult, LoopStep
    from surefoot.api.observation import Found, Matches, Observation, PageElement
    from surefoot.api.page import Page
    from surefoot.api.run import run, run_async
    from surefoot.api.sync import SyncPage
    from surefoot.api.think import Analysis, Recommendation
    from surefoot.browser.logs import ConsoleMessage, LoggedRequest
    from surefoot.core.approval import Approval
    from surefoot.core.changes import Change
    from surefoot.core.errors import (
        BrowserError,
        LimitReached,
        ModelError,
        PageError,
        StoreError,
        SurefootError,
        UsageError,
    )
    from surefoot.core.events import Event
    from surefoot.core.outcome import Message, Outcome, Step, Write
    from surefoot.core.result import PlannedStep, Result, Usage
    from surefoot.core.snapshot import Box, Identity, NativeDialog, Point, Scroll

_HOMES = {
    "actions.context": ("ActionContext",),
    "actions.registry": ("action",),
    "api.act": ("ActOutcome",),
    "api.browser": ("Browser", "SyncBrowser", "attach"),
    "api.chain": ("ChainResult", "ChainStep"),
    "api.follow": ("Followed",),
    "api.logs": ("Logs",),
    "api.loop": ("LoopResult", "LoopStep"),
    "api.observation": ("Found", "Matches", "Observation", "PageElement"),
    "api.page": ("Page",),
    "api.run": ("run", "run_async"),
    "api.sync": ("SyncPage",),
    "api.think": ("Analysis", "Recommendation"),
    "browser.logs": ("ConsoleMessage", "LoggedRequest"),
    "core.approval": ("Approval",),
    "core.changes": ("Change",),
    "core.errors": (
        "BrowserError",
        "LimitReached",
        "ModelError",
        "PageError",
        "StoreError",
        "SurefootError",
        "UsageError",
    ),
    "core.events": ("Event",),
    "core.outcome": ("Message", "Outcome", "Step", "Write"),
    "core.result": ("PlannedStep", "Result", "Usage"),
    "core.snapshot": ("Box", "Identity", "NativeDialog", "Point", "Scroll"),
}

__all__ = [
    "ActOutcome",
    "ActionContext",
    "Analysis",
    "Approval",
    "Box",
    "Browser",
    "BrowserError",
    "ChainResult",
    "ChainStep",
    "Change",
    "ConsoleMessage",
    "Event",
    "Followed",
    "Found",
    "Identity",
    "LimitReached",
    "LoggedRequest",
    "Logs",
    "LoopResult",
    "LoopStep",
    "Matches",
    "Message",
    "ModelError",
    "NativeDialog",
    "Observation",
    "Outcome",
    "Page",
    "PageElement",
    "PageError",
    "PlannedStep",
    "Point",
    "Recommendation",
    "Result",
    "Scroll",
    "Step",
    "StoreError",
    "SurefootError",
    "SyncBrowser",
    "SyncPage",
    "Usage",
    "UsageError",
    "Write",
    "action",
    "attach",
    "run",
    "run_async",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"surefoot.{module}"), name)
    raise AttributeError(f"module 'surefoot' has no attribute '{name}'")
