"""Writes the reference of a program's functions that is sent to a model. It is terse, since every call pays for it."""

from __future__ import annotations

from collections.abc import Mapping

from surefoot.models.untrusted import fenced
from surefoot.programs.functions import Function

_EXPLAINED = {
    "click": "",
    "fill": "sets any control: text, dropdown (picks the option), switch (True), date, slider, several (a list)",
    "fill_form": "{label: value}, then presses that form's submit",
    "rows": "a whole list, through its pages, as dicts; row.url is a row's link; search uses the site's search box",
    "read": "a labelled fact, or a region's text; a switch is 'true' or 'false'",
    "view": "prints the page or a region; layer may be text or screenshot",
    "find": "prints the page's lines that hold the text",
    "expect": "waits for it",
    "number": "reads a cell; date gives a datetime.date, as datetime.date.today() does",
    "judge": "asks a model",
    "ask": "asks the user",
}
_SHOWN = (
    *("exists", "edit_text", "press", "hover", "drag", "upload", "download", "dialog", "navigate", "back", "log_in"),
    *("date", "done", "fail"),
)
# These can be called, but the reference does not list them. The second group is there to carry out plain steps.
_LEFT_OUT = (
    *("select", "check", "slide", "pick_date"),  # `fill` does the work of these
    *("choose_option", "type_text", "submit_form", "search_site", "sort_by", "go_to_page", "read_fact"),
    *("call_tool", "screenshot", "secret", "change", "help"),
)
_ON_ANY_TARGET = (
    'With any target, row=a row or "a whole cell" acts within that record, paging to it (the target "open" opens it), '
    'and confirm=True says yes to the "are you sure?" that follows.'
)


def reference(functions: Mapping[str, Function]) -> str:
    """Returns the reference: common functions in brief, rare ones by name, and the user's own in full."""
    ours = {name: each for name, each in functions.items() if not each.is_user_added}
    explained = [
        ours[name].stub(brief=True) + (note and f": {note}") for name, note in _EXPLAINED.items() if name in ours
    ]
    shown = " ".join(ours[name].stub(brief=True) for name in _SHOWN if name in ours)
    rest = " ".join(name for name in ours if name not in (*_EXPLAINED, *_SHOWN, *_LEFT_OUT))
    theirs = [each for each in functions.values() if each.is_user_added and not each.tool]
    lines = [*explained, shown, _ON_ANY_TARGET, f'See help("name") for: {rest}']
    return "\n".join(lines + [f"{each.stub()}: {each.description}" for each in theirs])


def tools_reference(functions: Mapping[str, Function]) -> str:
    """Returns the reference of the tools of pages and MCP servers. Their descriptions are marked as untrusted."""
    lines = [f"{each.stub()}: {each.description}" for each in functions.values() if each.tool]
    return fenced("\n".join(lines)) if lines else ""
