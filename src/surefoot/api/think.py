"""Implements `Page.think`, which classifies a page and recommends what to do next, without acting or using a model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal

from surefoot.api.observation import PageElement
from surefoot.core.snapshot import Element, Snapshot
from surefoot.perception import page_state
from surefoot.perception.challenges import challenge
from surefoot.perception.context import form_of
from surefoot.perception.records import record_of

_MOST_LISTED = 10
_LONGEST_LABEL = 60

PageType = Literal["login", "search", "modal", "content"]


@dataclass(frozen=True, slots=True)
class Recommendation:
    action: Literal["get_human", "dismiss", "wait", "fill", "log_in", "click", "scroll"]
    priority: Literal["high", "medium", "low"]
    reason: str
    ref: str | None = None


@dataclass(frozen=True, slots=True)
class Analysis:
    url: str
    title: str
    page_type: PageType
    flags: dict[str, bool]
    counts: dict[str, int]
    calls_to_action: list[PageElement]
    empty_required_fields: list[PageElement]
    recommendations: list[Recommendation]
    """The most urgent comes first."""

    def __str__(self) -> str:
        sections = {
            "page": self.page_type,
            "has": ", ".join(name for name, raised in self.flags.items() if raised),
            "counts": ", ".join(f"{name} {count}" for name, count in self.counts.items() if count),
            "calls to action": ", ".join(map(str, self.calls_to_action)),
            "required and empty": ", ".join(map(str, self.empty_required_fields)),
        }
        advice = (f"{each.priority}: {each.action.replace('_', ' ')}: {each.reason}" for each in self.recommendations)
        return "\n".join([*(f"{name}: {text}" for name, text in sections.items() if text), *advice])

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {
            "calls_to_action": [each.to_json() for each in self.calls_to_action],
            "empty_required_fields": [each.to_json() for each in self.empty_required_fields],
        }


def think(page: Snapshot) -> Analysis:
    usable = [each for each in page.controls if not each.has("disabled") and not page.behind_modal(each)]
    banner = page_state.cookie_banner(page)
    offers = (each for each in usable if _is_call_to_action(each) and not (banner and each.within(banner)))
    by_name: dict[str, Element] = {}
    for control in sorted(offers, key=_prominence, reverse=True):
        by_name.setdefault(control.name, control)
    calls = list(by_name.values())[:_MOST_LISTED]
    empty = _empty_required(usable)[:_MOST_LISTED]
    check = challenge(page)
    flags = {
        "login": page_state.login_form(page) is not None,
        "search": bool(page_state.search_boxes(page)),
        "modal": bool(page.modal or page.dialog),
        "captcha": check is not None and check.kind == "a CAPTCHA",
        "loading": page_state.is_loading(page),
    }
    counts = {
        "links": sum(each.role == "link" for each in page.controls),
        "buttons": sum(each.role == "button" for each in page.controls),
        "fields": len(page.fields),
        **{f"{role}s": sum(each.role == role for each in page.elements) for role in ("form", "table", "frame")},
    }
    return Analysis(
        url=page.url,
        title=page.title,
        page_type=_page_type(page, flags),
        flags=flags,
        counts=counts,
        calls_to_action=list(map(PageElement.of, calls)),
        empty_required_fields=list(map(PageElement.of, empty)),
        recommendations=list(_recommendations(page, flags, calls, empty)),
    )


def _page_type(page: Snapshot, flags: dict[str, bool]) -> PageType:
    """A search box in the site's header does not make a search page."""
    if flags["login"]:
        return "login"
    if flags["modal"]:
        return "modal"
    own = (box for box in page_state.search_boxes(page) if not _is_outside_main_content(box))
    return "search" if any(own) else "content"


def _is_outside_main_content(element: Element) -> bool:
    return element.closest("navigation", "banner", "complementary", "contentinfo") is not None


def _is_call_to_action(control: Element) -> bool:
    offers = control.role in ("button", "link") or (control.role == "clickable" and not control.has("guessed"))
    return offers and not control.is_field and 0 < len(control.name) <= _LONGEST_LABEL and not control.has("covered")


def _prominence(control: Element) -> tuple[bool, bool, bool, bool, float]:
    """Returns a sort key that ranks the page's own buttons above its menus and the buttons in each row."""
    own = not _is_outside_main_content(control) and not record_of(control)
    size = control.box.width * control.box.height
    return own, control.has("submits"), control.role == "button", not control.has("offscreen"), size


def _empty_required(controls: list[Element]) -> list[Element]:
    def group(field: Element) -> object:
        return (form_of(field), field.attributes.get("name")) if field.role == "radio" else field

    fields = [each for each in controls if each.is_field and not each.has("readonly")]
    answered = {group(each) for each in fields if _is_filled(each)}
    return [each for each in fields if each.has("required") and group(each) not in answered]


def _is_filled(field: Element) -> bool:
    return field.has("checked") if field.is_toggle else bool(field.value) and not field.has("unchosen")


def _recommendations(
    page: Snapshot, flags: dict[str, bool], calls: list[Element], empty: list[Element]
) -> Iterator[Recommendation]:
    if page.dialog:
        yield Recommendation("dismiss", "high", f"{page.dialog} is open: accept or dismiss it")
        return
    if flags["captcha"]:
        yield Recommendation("get_human", "high", "a CAPTCHA is showing, which is for a person to answer")
    banner = page_state.cookie_banner(page)
    if (overlay := page.modal or banner) and not (page.modal and flags["login"]):
        button = page_state.consent_button(overlay) if overlay is banner else page_state.dismiss_button(overlay)
        what = "a cookie banner is showing" if overlay is banner else "a dialog covers the page"
        how = f"{button} closes it" if button else "answer it, or press Escape"
        yield Recommendation(
            "dismiss", "high" if page.modal else "medium", f"{what}: {how}", button.ref if button else None
        )
    if flags["loading"]:
        yield Recommendation("wait", "medium", "the page is still loading")
    if empty:
        yield Recommendation("fill", "medium", f"{empty[0]} is required and empty", empty[0].ref)
    if (login := page_state.login_form(page)) and (first := login.user or login.password):
        yield Recommendation("log_in", "medium", f"the page asks for a login, starting at {first}", first.ref)
    if calls:
        yield Recommendation("click", "low", f"{calls[0]} is the most prominent control", calls[0].ref)
    if (below := page.scroll.max_y - page.scroll.y) > 0 and not page.modal:
        yield Recommendation("scroll", "low", f"there are {below:,} px more below")
