"""Describes the step that was running when the page sent a request, so that the gate can classify the request.

`actions/causes.py` fills it in. To commit is to save, send, pay or delete.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from surefoot.safety.intents import Intent


@dataclass(frozen=True, eq=False)
class CallSite:
    """Identifies one call that a program made, or one step that was requested directly."""

    turn: int = 0
    """This numbers the program that made the call, since a model may write several in one run."""
    loop: object = None
    """This is the call's place in the source if it is in a plain `for` loop, where a repeated write is intended."""
    in_a_handler: bool = False
    """This is true for a call in an `except` clause."""


@dataclass(frozen=True)
class Cause:
    page_url: str = ""
    label: str = ""
    """This describes the step and its record, and names the change if there is no `change` block."""
    call: CallSite = field(default_factory=CallSite)
    block: Intent | None = None
    """This is the `change` block that the step is in."""
    began: float = 0.0
    """This is when the step began, which also tells whether two requests come from the same step."""

    # The control
    control: str = ""
    look: object = None
    """This is the control's state and style, which differ between two presses of a toggle."""
    commits: bool = False
    """This is true if the control looks as if it saves, sends, pays or deletes."""
    is_pressed: bool = False
    """This is true for a button. A field or a link may send only an autosave."""
    is_write_by_get: bool = False
    """This is true if the control so clearly commits that even this GET counts as its write."""

    # The step
    by_a_person: bool = False
    gives_input: bool = True
    only_looks: bool = False
    """This is true for a step that is not meant to write, such as one that turns a list's page."""
    only_loads: bool = False
    """This is true for navigate, reload, back and forward."""
    logs_in: bool = False
    searches: bool = False
    """This is true if the step submits a search form, or only asks for another page of a list."""
    answers_a_banner: bool = False
    has_written: bool = False
    has_left_the_page: bool = False

    # The request
    entries: frozenset[str] = frozenset()
    """These are the values in the request that the run typed or selected."""
    is_polled: bool = False
    """This is true if one of the page's own timers sent the request, and only happened to fire during the step."""
    saves_an_edit: bool = False
    """This is true if the request carries a change to a field that has no submit button."""
