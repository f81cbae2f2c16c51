"""Narrows a list with the site's own search box, for `rows(search=...)` and `find_record`.

The search stays until the list is next read without one. `pick` finds the wanted list on a page, and `seek` takes a
step that may not write. `Turning` can let a search by POST through, and its `held` says why a write was blocked.
"""

from __future__ import annotations

from surefoot.actions.context import BaseDriver
from surefoot.core.errors import PageError, Refused
from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import fold
from surefoot.extraction.choose import empty_notice
from surefoot.extraction.rows import Table
from surefoot.extraction.text import same_line
from surefoot.perception.context import form_of
from surefoot.perception.page_state import search_boxes
from surefoot.policy.paging import Turning, is_below, is_same_page
from surefoot.skills.arrival import Pick
from surefoot.skills.looking import current_list, main_list, seek


async def searched(driver: BaseDriver, text: str, pick: Pick) -> Snapshot:
    """Returns the page with the results. Raises unless the page shows that the search was made, and in this list."""
    before, old = await current_list(driver, pick)
    if not (box := search_box(before)):
        raise Refused("not_found", "there is no search box here: leave out search=, and pick from all the rows")
    was_made = box.value == text and _is_ours(driver, box)
    page, table = await search(driver, text, pick, old)
    # An unchanged list is believed if each row has the text, or if this same search had been made already.
    fits = all(fold(text) in fold(" ".join(cells.values())) for cells in _cells(table))
    if _cells(table) == _cells(old) and not (fits or was_made):
        raise PageError(f'the search for "{text}" left the list as it was: leave out search=')
    if table:
        # The results are taken for the same list if they share a column with it, and both or neither have titles.
        is_its = not old or (old.headed == table.headed and bool(set(old.columns) & set(table.columns)))
    else:
        is_its = _found_nothing(before, page, text)
    if not is_its:
        if page.url != before.url:
            await seek(driver, "navigate", url=before.url)
        raise PageError(f'the search for "{text}" led away from the list: leave out search=')
    return page


def _found_nothing(before: Snapshot, page: Snapshot, text: str) -> bool:
    """Returns whether a page with no list shows an empty result. A search with one result may open that record instead."""
    is_asked = any(each.value == text for each in search_boxes(page))
    is_here = is_same_page(before.url, page.url) or (is_asked and is_below(before.url, page.url))
    is_shown = any(each.role == "link" and fold(text) in fold(each.name) for each in page.controls)
    return is_here and (empty_notice(page.root) is not None or (is_asked and not is_shown))


async def undo_search(driver: BaseDriver) -> None:
    """Clears a search that `rows` or `find_record` has left. One that the caller typed is kept."""
    if (box := search_box(page := await driver.look())) and box.value and _is_ours(driver, box):
        await search(driver, "", main_list, main_list(page))


async def search(driver: BaseDriver, text: str, pick: Pick, old: Table | None) -> tuple[Snapshot, Table | None]:
    """Sends the text by Enter, and by the box's button if the list is then still `old`."""
    page, table = await _submit(driver, text, pick)
    if _cells(table) == _cells(old) and (button := _button(page)):
        return await _submit(driver, text, pick, button)
    return page, table


def _cells(table: Table | None) -> list[dict[str, str]]:
    return [row.cells for row in table.rows] if table else []


def _is_ours(driver: BaseDriver, box: Element) -> bool:
    """Returns whether `rows` or `find_record` was the last to type what the box holds."""
    text, steps = driver.secrets.escaped(box.value or ""), (*driver.history.steps, *driver.steps)
    typed_by = [step.action for step in steps for each in (step, *step.children) if each.params.get("text") == text]
    return typed_by[-1:] in (["rows"], ["find_record"])


async def _submit(
    driver: BaseDriver, text: str, pick: Pick, button: Element | None = None
) -> tuple[Snapshot, Table | None]:
    turning = Turning(is_named=_is_a_search_form(search_box(await driver.look())), search=text)
    with driver.turning_pages(turning):
        if button:
            outcome = await seek(driver, "click", target=button)
        else:
            typed = driver.secrets.escaped(text)
            outcome = await seek(driver, "fill", target=search_box(await driver.look()), text=typed, pick=False)
            if outcome.ok and (box := search_box(await driver.look())):
                outcome = await seek(driver, "press", key="Enter", target=box)
        if outcome.ok and not turning.held:
            found = await current_list(driver, pick)
            if not turning.held:
                return found
    raise PageError(f"the search could not be made: {[*turning.held, outcome.problem or outcome.summary][0]}")


def search_box(page: Snapshot) -> Element | None:
    return next(iter(search_boxes(page)), None)


def _is_a_search_form(box: Element | None) -> bool:
    """Enter presses a form's first button, which in a form round the whole page may save it."""
    form = box and form_of(box)
    first = next((each for each in form.walk() if each.has("submits")), None) if form else None
    return bool(box and box.closest("search")) or bool(first and lexicon("reading")["search"].occurs_in(first.name))


def _button(page: Snapshot) -> Element | None:
    """Returns the search button beside the box, for a box that ignores Enter."""
    box, said = search_box(page), lexicon("reading")["search"]
    beside = (each for each in page.controls if box and each.role == "button" and same_line(each, box))
    return next((each for each in beside if said.occurs_in(each.name)), None)
