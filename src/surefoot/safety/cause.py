"""What is known of the step under way when a request leaves."""

from __future__ import annotations

from dataclasses import dataclass, field

from surefoot.safety.intents import Intent


@dataclass(frozen=True, eq=False)
class CallSite:
    """One call of a program, or one step that was asked for by hand."""

    turn: int = 0
    """Which of the run's programs makes it."""
    loop: object = None
    """Its place, if it stands in a plain `for` loop, which asks for its write each time round."""
    in_a_handler: bool = False


@dataclass(frozen=True)
class Cause:
    page_url: str = ""
    label: str = ""
    """The step and its record, which name its change where there is no block."""
    call: CallSite = field(default_factory=CallSite)
    block: Intent | None = None
    began: float = 0.0

    # The control
    control: str = ""
    look: object = None
    """How the control stood. A toggle stands otherwise each time."""
    commits: bool = False
    """Whether it looks as if it saves, sends, pays or deletes."""
    is_pressed: bool = False
    """Whether it is a button, where a field or a link may send only a draft."""
    is_the_commits_own: bool = False
    """Whether it commits so plainly that even this GET is taken for its write."""

    # The step
    by_a_person: bool = False
    gives_input: bool = True
    only_looks: bool = False
    only_loads: bool = False
    logs_in: bool = False
    searches: bool = False
    """Whether it works a search form, or asks for another part of a list and for nothing else."""
    answers_a_banner: bool = False
    has_written: bool = False
    has_left_the_page: bool = False

    # The request
    entries: frozenset[str] = frozenset()
    """What the run has typed or chosen, as far as this request carries it."""
    is_polled: bool = False
    """Whether a slow timer of the page's own has sent it, which only happened to fall due during the step."""
    saves_an_edit: bool = False
    """Whether the request carries a change to a field that has no button to send it."""
