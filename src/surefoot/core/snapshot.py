"""What a page shows at one moment: a pruned tree of the things that a person can see."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, Literal, NamedTuple, TypeVar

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
    "tool",  # one of those, or a hint, now that the pointer is there
    "barred",  # a link to a host that is out of scope
    "bold",
    "struck",
    "error",  # marked or coloured as bad news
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
    """CSS pixels from the top left of the viewport."""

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
        """The distance between the nearest edges; 0 when the boxes touch."""
        return max(other.x - self.right, self.x - other.right, other.y - self.bottom, self.y - other.bottom, 0)


class Scroll(NamedTuple):
    """How far something has been scrolled, and how far it can go."""

    x: int = 0
    y: int = 0
    max_x: int = 0
    max_y: int = 0


class Node(NamedTuple):
    """Where the browser finds an element again: a document, and a number within it."""

    document: str
    number: int


class Option(NamedTuple):
    """One choice of a native `<select>`."""

    label: str
    selected: bool
    disabled: bool


@dataclass(slots=True, eq=False, repr=False)
class Element:
    """A control, a run of text (role `text`), an image, or a container that gives the others their structure."""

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
        """Whether it holds a value that a person can set."""
        return self.interactive and (self.value is not None or self.is_toggle)

    @property
    def text(self) -> str:
        """The words shown by this element and everything in it. What fields hold is not included."""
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
    def root(self) -> Element:
        return [self, *self.ancestors()][-1]

    def ancestors(self) -> Iterator[Element]:
        """Innermost first."""
        element = self.parent
        while element:
            yield element
            element = element.parent

    def walk(self) -> Iterator[Element]:
        """This element and everything in it, in reading order."""
        stack = [self]
        while stack:
            element = stack.pop()
            yield element
            stack += element.children[::-1]

    def within(self, other: Element) -> bool:
        return self is other or other in self.ancestors()

    def closest(self, *roles: str) -> Element | None:
        """The nearest ancestor with one of these roles."""
        return next((element for element in self.ancestors() if element.role in roles), None)

    def __str__(self) -> str:
        name = self.name if len(self.name) <= 80 else f"{self.name[:79]}…"
        called = f'"{name}"' if name else "(no name)" if self.interactive else ""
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
    """An `alert`, `confirm` or `prompt` of the browser's own."""

    kind: str
    message: str
    default: str = ""

    def __str__(self) -> str:
        return f'{self.kind} "{self.message}"'


@dataclass(eq=False)
class Snapshot:
    """One tab, across all its frames and shadow roots."""

    url: str
    title: str
    root: Element
    scroll: Scroll = field(default_factory=Scroll)
    http_status: int | None = None
    dialog: NativeDialog | None = None
    whole: bool = True
    """False when only the viewport was read."""
    truncated: bool = False
    """True when the page was too large to read to its end."""
    taken_at: float = 0.0
    versions: dict[str, int] = field(default_factory=dict)
    """For each document, the page's own count of changes when it was read."""
    attended: Element | None = None
    """What a person's pointer has just lingered on, where they have opted in."""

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
        """The tag that the page's tables declare or inherit, or else the page's own. It is empty if they differ."""
        tags = {each.attributes.get("lang", "") for each in self.elements if each.role == "table"} - {""}
        return self.root.attributes.get("lang", "") if not tags else tags.pop() if len(tags) == 1 else ""

    @cached_property
    def by_node(self) -> dict[Node, Element]:
        return {element.node: element for element in self.elements}

    @cached_property
    def modal(self) -> Element | None:
        """The in-page dialog that keeps a person from the rest of the page."""
        return next((element for element in reversed(self.elements) if "modal" in element.states), None)

    def behind_modal(self, element: Element) -> bool:
        """A list that a modal's widget opens is often placed outside the modal, but it is on top."""
        if not self.modal or element.within(self.modal):
            return False
        return not any(
            each.has("floating") and not each.has("covered") and not each.has("offscreen")
            for each in (element, *element.ancestors())
        ) or element.has("covered")


@dataclass(frozen=True, slots=True)
class Identity:
    """What an element is, apart from its DOM node: enough to know it again after a redraw or on another day."""

    role: str
    name: str
    tag: str = ""
    record: tuple[str, ...] = ()
    """The stable cells that tell its row or card from the others."""
    attributes: tuple[tuple[str, str], ...] = ()
    form: str = ""
    heading: str = ""
    dialog: str = ""

    @property
    def is_password(self) -> bool:
        return ("type", "password") in self.attributes


@dataclass(frozen=True, slots=True)
class Signature:
    """How an element stood when it was worked. Recipes are made from this."""

    identity: Identity
    title: str
    """The page's."""
    name: str
    key: tuple[str, ...]
    """The cells of its record, where its name alone does not say whose it is."""
    cells: tuple[str, ...]
    lone_cells: tuple[str, ...]
    """Those that no other record had."""
    column: str
    section: str
    position: tuple[int, int]
    """Which of how many with its role and name."""
    states: frozenset[str]
    held: str | None
    form: tuple[tuple[str, str | bool], ...]
    """For a control that commits, what each field of its form held."""
    in_banner: bool
    region: str = ""
    """The role of the landmark or dialog that it stood in."""
