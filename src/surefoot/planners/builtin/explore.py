"""Bringing into sight what is not there yet. Every search here is bounded, and none of them writes."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import words
from surefoot.grounding.commits import looks_like_commit
from surefoot.grounding.results import main_records
from surefoot.grounding.terms import Term, agreement, meet, terms
from surefoot.perception.context import cells, column_title, record_of
from surefoot.perception.page_state import cookie_banner, is_loading
from surefoot.planners.builtin.executor import Executor
from surefoot.planners.builtin.moves import Move
from surefoot.skills.dialogs import clear_way, in_the_way

_LEADS_SOMEWHERE = ("link", "tab", "menuitem", "treeitem")
_MOST_FOLDS = 8


async def clear_banner(executor: Executor) -> bool:
    banner = cookie_banner(executor.now.page)
    return banner is not None and banner is in_the_way(executor.now.page) and await _clear_way(executor)


async def close_popup(executor: Executor) -> bool:
    """Closes something that came up by itself. What a click of ours opened is part of the job."""
    now = executor.now
    is_barred = now.page.modal or any(each.states & {"covered", "disabled"} for each in now.page.fields)
    popup = in_the_way(now.page) if is_barred else None
    asked_for = popup and now.last and not now.last.is_field and (now.is_new(popup) or now.last.closest("dialog"))
    if not popup or asked_for or (now.last_field and now.last_field.closest("dialog")):
        return False
    return await _clear_way(executor)


async def _clear_way(executor: Executor) -> bool:
    """It is no part of the goal, and so has no intent."""
    intent, executor.intent = executor.intent, ""
    outcome = await executor.attempt(clear_way)
    executor.intent = intent
    return outcome.ok


async def wait_for_loading(executor: Executor) -> bool:
    """Returns whether there was anything to wait for, and it came."""
    page = executor.now.page
    expected = is_loading(page) or not page.controls or executor.task.driver.window.traffic.in_flight
    return bool(expected) and not (await executor.attempt("wait", seconds=5 if is_loading(page) else 2)).no_effect


async def unfoldings(executor: Executor, wanted: str = "", near: Element | None = None) -> AsyncIterator[None]:
    """Opens the page's folded sections, menus and other tabs one by one, pausing after each. The named come first."""
    page = executor.now.page
    first_tab = next((each for each in page.controls if each.role == "tab" and each.has("selected")), None)

    def folds(page: Snapshot) -> list[Element]:
        is_a_table = not near and len(main_records(page)) > 3 and has_table(page)
        rows = set(main_records(page)) if is_a_table else set()
        found = (each for each in (executor.now.current(near) or page.root).walk() if _is_fold(each, page))
        return [each for each in found if record_of(each) not in rows and not is_in_the_frame(each)]

    async for _ in _open_each(executor, folds, wanted):
        yield
    if (tab := executor.now.current(first_tab)) and not tab.has("selected"):
        await executor.peek("click", target=tab)


def menus(executor: Executor, wanted: str = "") -> AsyncIterator[None]:
    """The same for the site's own menus."""
    return _open_each(
        executor,
        lambda page: [each for each in page.controls if is_in_the_frame(each) and _is_fold(each, page)],
        wanted,
    )


async def _open_each(
    executor: Executor, folds_on: Callable[[Snapshot], list[Element]], wanted: str
) -> AsyncIterator[None]:
    tried = {(each.role, each.name) for each in [executor.now.last] if each}
    asked = [each for each in terms(wanted) if not each.filler]
    for _ in range(_MOST_FOLDS):
        page = executor.now.page
        folds = [each for each in folds_on(page) if (each.role, each.name) not in tried]
        if not folds:
            return
        fold = max(folds, key=lambda fold: meet(asked, terms(fold.name)))
        tried.add((fold.role, fold.name))
        may_hover = fold.role.startswith("menuitem") or not _stays_on(fold, page)
        if not may_hover or (await executor.peek("hover", target=fold)).no_effect:
            opening = unfolding(fold)
            await executor.peek(opening.action, **opening.params)
        if executor.now.page.root.node != page.root.node:
            await executor.attempt("back")
            return
        yield
        if executor.now.page.modal and not page.modal:
            await executor.attempt("press", key="Escape")


def unfolding(fold: Element) -> Move:
    """A click on a tree's branch may choose it, so it is opened by its arrow or by the keyboard."""
    branch = fold if fold.role == "treeitem" else fold.closest("treeitem")
    if not (branch and branch.has("collapsed")) or (fold.role == "button" and fold is not branch):
        return Move("click", {"target": fold})
    icons = (
        each for each in branch.walk() if each.interactive and not (each.is_field or each.text) and each.box.width < 48
    )
    arrow = next(icons, None)
    return Move("click", {"target": arrow}) if arrow else Move("press", {"key": "ArrowRight", "target": branch})


def _stays_on(control: Element, page: Snapshot) -> bool:
    address = control.attributes.get("href", page.url)
    return address.startswith("javascript:") or address.partition("#")[0] == page.url.partition("#")[0]


def is_in_the_frame(control: Element) -> bool:
    return control.closest("navigation", "banner", "complementary", "menubar") is not None and not control.closest(
        "main", "form"
    )


def _is_fold(control: Element, page: Snapshot) -> bool:
    if (
        not control.interactive
        or control.is_field
        or control.has("expanded")
        or control.has("disabled")
        or looks_like_commit(control)
        or page.behind_modal(control)
    ):
        return False
    tab = control.closest("tab") or control
    stays = _stays_on(control, page)
    in_a_strip = (
        stays
        and control.role != "button"
        and tab.parent is not None
        and any(each.has("selected") for each in tab.parent.children)
    )
    is_tab = (
        (tab.role == "tab" or control.closest("tablist") is not None or in_a_strip)
        and not tab.has("selected")
        and not control.children
    )
    drops_down = control.name.endswith(tuple("▾▼⌄")) or "dropdown" in words(control.attributes.get("class", ""))
    is_menu = "aria-haspopup" in control.attributes or (stays and drops_down)
    is_more = (
        len(control.name) < 15
        and any(each.senses & {"more", "menu"} for each in terms(control.name))
        and (control.role != "link" or stays)
    )
    address, _, fragment = control.attributes.get("href", "").partition("#")
    is_title = (
        bool(fragment)
        and address == page.url.partition("#")[0]
        and control.closest("heading") is not None
        and len(control.name) > 3
    )
    return is_title or control.has("collapsed") or is_tab or is_menu or is_more


def has_table(page: Snapshot) -> bool:
    return any(column_title(cell) for record in main_records(page)[:1] for cell in cells(record))


async def find_sections(executor: Executor, nouns: list[Term], seen: list[Element] | None = None) -> list[Element]:
    """`sections`, opening the site's menus if none is in sight. `seen` gathers the links that come to light."""
    if found := sections(executor.now.page, nouns):
        return found
    async for _ in menus(executor, " ".join(each.word for each in nouns)):
        if seen is not None:
            seen += executor.now.page.controls
        if found := sections(executor.now.page, nouns):
            break
    return found


def sections(page: Snapshot, nouns: list[Term]) -> list[Element]:
    """The links that lead to the list of such things, best first."""

    def fit(link: Element) -> float:
        shown = [
            each for each in terms(link.name) if not each.filler and each.word not in lexicon("page")["of_a_section"]
        ]
        fits = [max((agreement(noun, each) for noun in nouns), default=0.0) for each in shown]
        if any("add" in each.senses for each in terms(link.name)[:1]):
            return 0.0
        return min(fits) + 0.01 * len(fits) if fits and all(fits) else 0.0

    links = [each for each in page.controls if each.role in _LEADS_SOMEWHERE and not page.behind_modal(each)]
    rows = set(main_records(page)) if has_table(page) else set()
    fitting = [
        each
        for each in links
        if fit(each) > 0.85
        and record_of(each) not in rows
        and not looks_like_commit(each)
        and not (_is_fold(each, page) and is_in_the_frame(each))
        and not column_title(each)
        and not each.closest("columnheader")
    ]
    return list(
        {each.attributes.get("href", each.name): each for each in sorted(fitting, key=fit, reverse=True)[::-1]}.values()
    )[::-1]
