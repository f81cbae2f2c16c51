"""What `surefoot` exports."""

import dataclasses
import inspect
import sys
from pathlib import Path
from typing import get_args, get_type_hints

import surefoot
from surefoot.api.keywords import BrowserKeywords, RunKeywords
from surefoot.core import outcome
from surefoot.core.options import BrowserOptions, RunOptions

RELEASED = (
    "ActionContext Approval Browser Event Outcome Page Result SurefootError UsageError action attach run run_async"
)
ADDED = """
ActOutcome Analysis Box BrowserError ChainResult ChainStep Change ConsoleMessage Followed Found Identity LimitReached
LoggedRequest Logs LoopResult LoopStep Matches Message ModelError NativeDialog Observation PageElement PageError
PlannedStep Point Recommendation Scroll Step StoreError SyncBrowser SyncPage Usage Write
"""
EXPORTED = {name: getattr(surefoot, name) for name in surefoot.__all__}


def test_the_public_api_is_exactly_this():
    assert sorted(EXPORTED) == sorted(f"{RELEASED} {ADDED}".split())
    assert sorted(EXPORTED) == sorted(name for names in surefoot._HOMES.values() for name in names)


def hints(thing):
    return get_type_hints(thing, {**EXPORTED, **vars(outcome), **vars(sys.modules[thing.__module__])})


def handed_out_by(kind):
    """The types of its fields, and of what its methods and properties give. A field left out of its repr is our own."""
    if dataclasses.is_dataclass(kind):
        yield from (hints(kind)[each.name] for each in dataclasses.fields(kind) if each.repr)
    for name, member in vars(kind).items():
        function = getattr(member, "fget", getattr(member, "func", member))
        if inspect.isfunction(function) and (not name.startswith("_") or name == "__enter__"):
            yield hints(inspect.unwrap(function)).get("return")


def ours_within(hint):
    if inspect.isclass(hint) and hint.__module__.startswith("surefoot."):
        yield hint
    for each in get_args(hint):
        yield from ours_within(each)


def test_every_type_that_a_user_can_be_handed_is_exported_and_documented():
    kinds = [each for each in EXPORTED.values() if inspect.isclass(each)]
    handed_out = {each for kind in kinds for hint in handed_out_by(kind) for each in ours_within(hint)}
    assert surefoot.Observation in handed_out and handed_out <= set(kinds)
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8")
    assert [each.__name__ for each in kinds if f"`{each.__name__}`" not in manual] == []


def test_the_sync_page_has_every_method_of_the_async_one():
    public = {name for name in vars(surefoot.Page) if not name.startswith("_")}
    assert public <= set(vars(surefoot.SyncPage))
    assert not any(inspect.iscoroutinefunction(getattr(surefoot.SyncPage, name)) for name in public)


def test_every_option_is_a_typed_keyword():
    def names(options):
        return {field.alias or name for name, field in options.model_fields.items()}

    assert set(BrowserKeywords.__annotations__) == names(BrowserOptions)
    assert set(RunKeywords.__annotations__) == names(RunOptions) - {"watcher"}
