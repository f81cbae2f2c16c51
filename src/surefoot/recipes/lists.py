"""Records the columns and filters of each list that a recipe reads, and stops a replay if they have changed.

Sites remember these settings for each user. A filter that someone left on would otherwise hide rows from the program.
A filter may differ if this run set it itself, or if it shows an input that has a new value. `label` normalises a text.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from urllib.parse import parse_qsl, unquote, urlsplit

from surefoot.actions.driver import Driver
from surefoot.core.outcome import Step
from surefoot.core.snapshot import Snapshot
from surefoot.core.text import map_strings
from surefoot.extraction.choose import lists_of
from surefoot.extraction.filters import BADGE
from surefoot.perception.signature import label
from surefoot.recipes.effects import path_shape
from surefoot.recipes.format import Listing, Recipe

_OFF = ("", "false")
_TICKS = {"on": "true", "off": "false"}


def with_lists(recipe: Recipe, steps: Sequence[Step], redact: Callable[[str], str]) -> Recipe:
    """Returns the recipe with each list that the steps read. Reads that differ only by what they set count as one."""
    found: dict[str, Listing] = {}
    settings = _OwnSettings()
    for step in steps:
        settings.note(step)
        if step.outcome.ok and step.outcome.listing:
            listing = Listing.model_validate(map_strings(_listing_of(step).plain(), redact))
            given = {name: each for name, each in listing.filters.items() if not settings.has_set(name, each)}
            found.setdefault(str(listing.model_copy(update={"filters": given})), listing)
    return recipe.model_copy(update={"lists": tuple(found.values())})


def _listing_of(step: Step) -> Listing:
    where = {"what": step.params.get("what") or "", "page": path_shape(step.started_on)}
    return Listing.model_validate(where | (step.outcome.listing or {}))


class _OwnSettings:
    """Tracks the fields that the run itself has set and the controls that it has pressed."""

    def __init__(self) -> None:
        self._fields: dict[str, str] = {}
        self._pressed: set[str] = set()

    def note(self, step: Step) -> None:
        if step.action == "rows" or step.outcome.refusal:
            return
        for each in step.children:
            self.note(each)
        if not step.signature or step.action in ("read", "exists", "hover", "scroll"):
            return
        target, value = step.signature.identity, step.outcome.value
        if target.role in ("checkbox", "switch"):
            # A plain click reports no value, and reverses the state that it found.
            value = _TICKS.get(value or "") or str("checked" not in step.signature.states).lower()
        if value is None or target.role == "radio":
            self._pressed |= {label(target.name), BADGE.sub("", label(target.name))}  # the tab "Open 12" is also "Open"
        else:
            names = filter(None, (target.name, dict(target.attributes).get("name")))
            self._fields |= dict.fromkeys(map(label, names), label(value))

    def has_set(self, name: str, value: str) -> bool:
        """Returns whether the run set this filter. A distinctive value is enough, as a dropdown's label may change with it."""
        return self._fields.get(label(name)) == label(value) or (value not in (*_OFF, "true") and self.used(value))

    def used(self, value: str) -> bool:
        return label(value) in (*self._pressed, *self._fields.values())


class ListCheck:
    """Compares each list that a replay reads with the one that the recipe was learned on."""

    def __init__(self, recipe: Recipe, values: Mapping[str, str]) -> None:
        self._lists = recipe.lists
        self._new_inputs = {label(each) for name, each in values.items() if each and each != recipe.variables.get(name)}
        self._settings, self._noted = _OwnSettings(), 0

    async def difference(self, driver: Driver) -> str:
        """Returns how the list that the last step read has changed, or "" if it is the same or was never recorded."""
        if not self._lists:
            return ""
        for each in driver.steps[self._noted :]:
            self._settings.note(each)
        self._noted, step = len(driver.steps), driver.steps[-1]
        now = _listing_of(step)
        differences = []
        for was in self._recorded_like(now):
            if not step.outcome.listing:
                now = _filters_of_empty_list(was, step, await driver.look())
            columns = await _column_changes(was, now, driver)
            differences.append(columns + self._filter_changes(was, now, step.started_on))
        if not (fewest := min(differences, key=len, default=[])):  # it need match only one of the recorded lists
            return ""
        return f"the list has changed: {'; '.join(fewest)}. Set it back on the site, or edit `lists` in the recipe"

    def _recorded_like(self, now: Listing) -> list[Listing]:
        """Returns the lists that were read by the same words on the same page, or else those with most columns in common."""
        same = [each for each in self._lists if (each.what, each.page) == (now.what, now.page)]
        return same or [
            each for each in self._lists if len(set(each.columns) & set(now.columns)) * 2 > len(each.columns)
        ]

    def _filter_changes(self, was: Listing, now: Listing, url: str) -> list[str]:
        """Describes each changed filter. A filter may be renamed, and one that is off may appear or disappear."""
        gone = {name: each for name, each in was.filters.items() if name not in now.filters}
        found = []
        for name, value in now.filters.items():
            is_as_asked = self._settings.has_set(name, value) or label(value) in self._new_inputs
            if name in was.filters:
                if label(value) != label(was.filters[name]) and not is_as_asked:
                    found.append(f'"{name}" is "{value}", and was "{was.filters[name]}"')
            elif former := next((old for old, each in gone.items() if each == value or is_as_asked), None):
                del gone[former]  # it was only renamed
            elif value not in _OFF and not is_as_asked:
                found.append(f'"{name}" is a new filter, set to "{value}"')
        found += (f'"{name}" is gone, and was "{each}"' for name, each in gone.items() if each not in _OFF)
        return found if len(found) > self._inputs_only_in_url(now, url) else []

    def _inputs_only_in_url(self, now: Listing, url: str) -> int:
        """Counts the inputs that appear only in the URL. Each may explain one filter that shows it in other words."""
        address = urlsplit(url)
        parts = [*unquote(address.path).split("/"), *(value for _, value in parse_qsl(address.query))]
        unshown = self._new_inputs.intersection(map(label, parts)).difference(map(label, now.filters.values()))
        return sum(not self._settings.used(each) for each in unshown)


def _filters_of_empty_list(was: Listing, step: Step, page: Snapshot) -> Listing:
    """Returns the filters of a page that says it has no rows. With no list to locate them by, they are found by label."""
    held = {
        label(name): str(each.has("checked")).lower() if each.is_toggle else each.value or ""
        for each in page.fields
        for name in (each.name, each.attributes.get("name", ""))
        if each.role != "radio" and (each.is_toggle or each.value != step.params.get("search"))
    }
    return Listing(filters={name: held.get(label(name), each) for name, each in was.filters.items()})


async def _column_changes(was: Listing, now: Listing, driver: Driver) -> list[str]:
    """Describes each column that is new or gone. Cards are mostly exempt, as their columns are guessed from the data."""
    old, new = ({label(name): name for name in each.columns} for each in (was, now))
    if old.keys() == new.keys() or not (old and new):
        return []
    shown = lists_of((await driver.look()).root)
    headed = (each for each in shown if each.headed)  # tables with a header row, unlike cards
    if old.keys() & new.keys() and not any(set(now.columns) & set(each.columns) for each in headed):
        return []
    gone = [f'the column "{name}" is gone' for key, name in old.items() if key not in new]
    return gone + [f'the column "{name}" is new' for key, name in new.items() if key not in old]
