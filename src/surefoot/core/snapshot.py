"""Defines `Snapshot`, a pruned tree of the elements that a page shows at one moment.

The `perception` package builds snapshots, and most other code reads them instead of the live DOM. A control is an
interactive element, a record is a row or card of a list, and a ref is an element's short id, such as `@e12`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, Literal, NamedTuple, TypeVar

from surefoot.core.text import clip

T = TypeVar("T")

State = Literal[
    "interactive",
    "editable",  # takes typed text
    "disabled",
    "readonly",
    "required",
    "unchosen",  # a required list that still shows its prompt
    "invalid",
    "checked",
    "selected",
    "current",
    "expanded",
    "collapsed",
    "multiple",
    "focused",
    "submits",  # a form's submit button
    "draggable",
    "busy",
    "offscreen",  # outside the viewport, or scrolled out of its panel
    "covered",  # in the viewport, with something else on top
    "floating",  # positioned over the page's flow
    "modal",
    "label",  # text that already serves as a control's name
    "guessed",  # the name comes from an icon or from what is near
    "borrowed",  # the name is a cell of its row
    "on_hover",  # drawn only while the pointer is on its row
    "tool",  # a hover control or tooltip that is showing now
    "barred",  # a link to a host that is out of scope
    "bold",
    "struck",
    "error",  # marked or coloured as an error
    "success",
]

TOGGLE_ROLES = frozenset({"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"})
SITE_FRAME = ("navigation", "banner", "contentinfo", "complementary", "menu", "menubar", "tablist", "listbox")
CELL_ROLES = frozenset({"cell", "columnheader", "rowheader"})
LIST_ROLES = frozenset({"combobox", "listbox"})


class Point(NamedTuple):
    x: float
    y: float


class Box(NamedTuple):
    """A box is measured in CSS pixels from the top left of the viewport."""

    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> Point:
        return Point(self.x + self.width / 2, self.y + self.height / 2)

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def gap(self, other: Box) -> float:
        """Returns the distance between the nearest edges, or 0 if the boxes touch."""
        return max(other.x - self.right, self.x - other.right, other.y - self.bottom, self.y - other.bottom, 0)


class Scroll(NamedTuple):
    x: int = 0
    y: int = 0
    max_x: int = 0
    max_y: int = 0


class Node(NamedTuple):
    """Locates an element in the browser, by its document and its number within that document."""

    document: str
    number: int


class Option(NamedTuple):
    """Describes one option of a native `<select>`."""

    label: str
    selected: bool
    disabled: bool


@dataclass(slots=True, eq=False, repr=False)
class Element:
    """An element is a control, a run of text (role `text`), an image, or a container of other elements."""

    node: Node
    role: str
    tag: str
    name: str
    box: Box
    states: frozenset[str] = frozenset()
    value: str | None = None
    attributes: dict[str, str] = field(default_factory=dict)
    options: tuple[Option, ...] = ()
    scroll: Scroll | None = None
    ref: str = ""
    parent: Element | None = None
    children: list[Element] = field(default_factory=list)
    _text: str | None = None
    _memo: dict[object, Any] | None = None

    def has(self, state: State) -> bool:
        return state in self.states

    def add(self, state: State) -> None:
        self.states |= {state}

    @property
    def interactive(self) -> bool:
        return "interactive" in self.states

    @property
    def is_toggle(self) -> bool:
        return self.role in TOGGLE_ROLES

    @property
    def is_file(self) -> bool:
        return self.attributes.get("type") == "file"

    @property
    def is_password(self) -> bool:
        return self.attributes.get("type") == "password"

    @property
    def is_field(self) -> bool:
        return self.interactive and (self.value is not None or self.is_toggle)

    @property
    def text(self) -> str:
        """Returns the visible text of the element and its descendants, without the values of fields."""
        if self._text is None:
            if self.children:
                self._text = " ".join(filter(None, (child.text for child in self.children)))
            else:
                is_captioned = (
                    self.interactive and not self.is_field and self.states.isdisjoint(("guessed", "on_hover"))
                )
                shown = self.role == "text" or is_captioned
                self._text = self.name if shown else ""
        return self._text

    @property
    def has_a_popup(self) -> bool:
        """Returns True if the markup says that this control opens a menu, a list or a dialog."""
        return self.attributes.get("aria-haspopup", "false") != "false"

    @property
    def root(self) -> Element:
        return [self, *self.ancestors()][-1]

    def ancestors(self) -> Iterator[Element]:
        """Yields the ancestors, innermost first."""
        element = self.parent
        while element:
            yield element
            element = element.parent

    def walk(self) -> Iterator[Element]:
        """Yields the element and its descendants, in reading order."""
        stack = [self]
        while stack:
            element = stack.pop()
            yield element
            stack += element.children[::-1]

    def within(self, other: Element) -> bool:
        return self is other or other in self.ancestors()

    def closest(self, *roles: str) -> Element | None:
        return next((element for element in self.ancestors() if element.role in roles), None)

    def __str__(self) -> str:
        called = f'"{clip(self.name, 80)}"' if self.name else "(no name)" if self.interactive else ""
        return " ".join(filter(None, (self.ref, self.role, called)))

    def __repr__(self) -> str:
        return f"<{self}>"


def per_element(function: Callable[[Element], T]) -> Callable[[Element], T]:
    """Caches a function's result on the element, so that it lasts exactly as long as the snapshot."""

    @wraps(function)
    def cached(element: Element) -> T:
        if element._memo is None:
            element._memo = {}
        if function not in element._memo:
            element._memo[function] = function(element)
        result: T = element._memo[function]
        return result

    return cached


@dataclass(frozen=True, slots=True)
class NativeDialog:
    """Describes one of the browser's own `alert`, `confirm` or `prompt` dialogs."""

    kind: str
    message: str
    default: str = ""

    def __str__(self) -> str:
        return f'{self.kind} "{self.message}"'


@dataclass(eq=False)
class Snapshot:
    """A snapshot covers one tab, with all its frames and shadow roots."""

    url: str
    title: str
    root: Element
    scroll: Scroll = field(default_factory=Scroll)
    http_status: int | None = None
    dialog: NativeDialog | None = None
    whole: bool = True
    """This is false if only the viewport was read."""
    truncated: bool = False
    """This is true if the page was too large to read to its end."""
    taken_at: float = 0.0
    versions: dict[str, int] = field(default_factory=dict)
    """This holds each document's mutation count at the time it was read."""
    attended: Element | None = None
    """This is the element on which a person's pointer last rested, if the `attention` option is on."""

    @property
    def viewport(self) -> Box:
        return self.root.box

    @cached_property
    def elements(self) -> list[Element]:
        return list(self.root.walk())

    @cached_property
    def controls(self) -> list[Element]:
        return [element for element in self.elements if "interactive" in element.states]

    @cached_property
    def fields(self) -> list[Element]:
        return [element for element in self.controls if element.is_field]

    @cached_property
    def language(self) -> str:
        """Returns the language tag of the page's tables, or else of the page. It is empty if the tables disagree."""
        tags = {each.attributes.get("lang", "") for each in self.elements if each.role == "table"} - {""}
        return self.root.attributes.get("lang", "") if not tags else tags.pop() if len(tags) == 1 else ""

    @cached_property
    def by_node(self) -> dict[Node, Element]:
        return {element.node: element for element in self.elements}

    @cached_property
    def modal(self) -> Element | None:
        """Returns the topmost in-page dialog that blocks the rest of the page."""
        return next((element for element in reversed(self.elements) if "modal" in element.states), None)

    def behind_modal(self, element: Element) -> bool:
        """Returns whether a modal blocks the element. A dropdown's list is often outside the modal, yet on top of it."""
        if not self.modal or element.within(self.modal):
            return False
        return not any(
            each.has("floating") and not each.has("covered") and not each.has("offscreen")
            for each in (element, *element.ancestors())
        ) or element.has("covered")


@dataclass(frozen=True, slots=True)
class Identity:
    """Describes an element without its DOM node, so that it can be recognised after a redraw or on another day."""

    role: str
    name: str
    tag: str = ""
    record: tuple[str, ...] = ()
    """These are the stable cells that distinguish its row or card from the others."""
    attributes: tuple[tuple[str, str], ...] = ()
    form: str = ""
    heading: str = ""
    dialog: str = ""

    @property
    def is_password(self) -> bool:
        return ("type", "password") in self.attributes


@dataclass(frozen=True, slots=True)
class Signature:
    """Records an element and its surroundings at the time a step acted on it. Recipes are built from signatures."""

    identity: Identity
    title: str
    """This is the page's title."""
    name: str
    key: tuple[str, ...]
    """These cells identify its record, if its name alone does not."""
    cells: tuple[str, ...]
    lone_cells: tuple[str, ...]
    """These are the cells that no other record had."""
    column: str
    section: str
    """This is the title of its dialog or group, or else its heading, or else its form's title."""
    position: tuple[int, int]
    """This is its position among the elements with its role and name, and their number."""
    states: frozenset[str]
    held: str | None
    """This is a field's value before the step. It is None for a password."""
    form: tuple[tuple[str, str | bool], ...]
    """For a control that saves or sends, this holds the value of each field of its form."""
    in_banner: bool
    """This is true for a control in a cookie banner."""
    region: str = ""
    """This is the role of the landmark or dialog that contained it."""
