"""Decides whether a link or request only asks for another page of a list.

Many sites paginate and search by POST, which would otherwise be blocked as a write while a list is read. A position is
a page number or an offset. A request that carries anything more is treated as a possible write. `is_paging_request`
judges requests, and `stays_in_the_list` judges links. Names of fields and verbs are looked up in `lexicon`'s word lists.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from surefoot.core.lexicon import lexicon
from surefoot.core.text import spaced
from surefoot.policy.own_writes import OwnWrites
from surefoot.policy.requests import Request

_NUMBER_IN_A_PATH = re.compile(r"[/_-]([a-z]+)[/_-]?(\d+)(?=/|\.\w+$|$)")
_LAST_NUMBER = re.compile(r"[/_-]?\d+$")
_PAGE_COMMAND = re.compile(r"page\W(?:\d+|next|prev|first|last)|(?:next|prev|previous|goto)[\W_]?page|load[\W_]?more")


class Pager(NamedTuple):
    """Names a list's next, load-more and previous controls, for when they cannot be detected."""

    next: str | None = None
    more: str | None = None
    back: str | None = None
    has_icons: bool = False
    """This is true if a pair of unnamed icons after the list is known to paginate it."""

    @property
    def onward(self) -> str | None:
        return self.next or self.more


@dataclass
class Turning:
    """Holds what is known about an attempt to paginate or search a list, which decides the requests that it may send."""

    is_named: bool = False
    """This is true if the caller named the pager, or the page marks the form as a search, so that it is not a guess."""
    search: str | None = None
    pressed: str = ""
    """This is the caption of the pressed button, which a form sends among its fields."""
    form_values: dict[str, str] | None = None
    """These are the values of the page's forms before the press, if they may be posted back as the list's state."""
    has_turned: bool = False
    held: list[str] = field(default_factory=list)
    """Each entry says why a write that the attempt caused was blocked."""


def _name_is(kind: str, name: str) -> bool:
    """Returns whether a field's name, or its last part as in `paging.offset` and `orders_page`, is in the word list `kind`."""
    spelled = spaced(name)
    return any(each in lexicon("reading")[kind] for each in (spelled, spelled.rpartition(" ")[2]))


def _is_a_position(name: str) -> bool:
    return _name_is("position_field", name) and not _name_is("size_field", name)


def _split_url(url: str) -> tuple[str, dict[str, str]]:
    """Splits a URL into its page and its parameters. `/orders/page/2` gives `/orders` and `page=2`."""
    parts = urlsplit(url)
    route = urlsplit(parts.fragment.lstrip("!") if parts.fragment.startswith(("/", "!")) else "")
    pairs = dict(parse_qsl(f"{parts.query}&{route.query}"))
    path = parts.path + route.path
    for found in _NUMBER_IN_A_PATH.finditer(path):
        if _is_a_position(found[1]):
            pairs[found[1]], path = found[2], path.replace(found[0], "")
    return parts.netloc + re.sub(r"/(index\.\w+)?$|\.html?$", "", path), pairs


def is_same_page(url: str, other: str) -> bool:
    return _split_url(url)[0] == _split_url(other)[0]


def is_below(url: str, other: str) -> bool:
    """Returns whether the path of `other` is under that of `url`."""
    return _split_url(other)[0].startswith(f"{_split_url(url)[0]}/")


def changes(url: str, href: str) -> dict[str, str]:
    """Returns the parameters to which a link gives new values."""
    now = _split_url(url)[1]
    return {name: value for name, value in _split_url(href)[1].items() if now.get(name) != value}


def position(url: str) -> int | None:
    """Returns the page number or offset in a URL, if it has one."""
    numbers = (value for name, value in _split_url(url)[1].items() if _is_a_position(name) and value.isdecimal())
    return next((int(each) for each in numbers if len(each) < 8), None)


def names_a_date(url: str, href: str) -> bool:
    """Returns whether a link changes only a month or a day, as a calendar's does."""
    changed = changes(url, href)
    is_dated = any(re.fullmatch(r"\d{4}-\d\d?(-\d\d?)?", each) for each in changed.values())
    return is_dated and len(changed) == 1 and not any(map(_is_a_position, changed))


def only_changes_position(url: str, href: str) -> bool:
    """Returns whether a link leads to the same page, and changes only the position in its list."""
    changed = changes(url, href)
    return is_same_page(url, href) and bool(changed) and all(map(_is_a_position, changed))


def stays_in_the_list(url: str, href: str) -> bool:
    """Returns whether a link may lead to another page of the list: it differs in a position or number, and names no change."""
    (here, _), (there, pairs), changed = _split_url(url), _split_url(href), changes(url, href)
    if _names_a_change(there if there != here else "", changed):
        return False
    if any(map(_is_a_position, changed)):
        return here.partition("/")[0] == there.partition("/")[0]  # the hosts
    if _LAST_NUMBER.sub("", here) != _LAST_NUMBER.sub("", there):
        return False
    # What is left is /news/2 after /news, or the same path, where ?after=x91 may be a cursor and ?sort=name is none.
    return here != there or not changed or any(re.search(r"\d", each) for each in pairs.values())


def _names_a_change(path: str, fields: dict[str, str]) -> bool:
    """Returns whether the path or fields name an action that writes. A request that names none may still write."""
    page, reading = lexicon("page"), lexicon("reading")
    verbs = [
        path.rpartition("/")[2],
        *(value for name, value in fields.items() if _name_is("verb_field", name)),
    ]
    actions = [each for each in map(spaced, verbs) if not reading["read_verb"].occurs_in(each)]
    return any(page["commit"].begins(each) or reading["tool"].begins(each) for each in actions) or any(
        page["destructive"].occurs_in(spaced(name)) for name, value in fields.items() if value not in ("", "0", "false")
    )


def _is_postback(sent: dict[str, str], turning: Turning, other_path: str) -> bool:
    """Returns whether a form is posted back unchanged, apart from a position or the name of the pressed control.

    Some sites wrap the page in one form, and submit all of it for any click, with a field such as `__EVENTTARGET` that
    names the control. `other_path` is empty if the form goes to the list's own page.
    """
    before = turning.form_values
    if before is None:
        return False
    positions = {name for name, value in sent.items() if _is_a_position(name) and value.isdecimal()}
    controls = tuple(value for name, value in sent.items() if _name_is("control_field", name))
    if _names_a_change("" if controls else other_path, sent):  # if a field names the control, the path is not an action
        return False
    if any(lexicon("page")[kind].occurs_in(spaced(each)) for kind in ("saves", "destructive") for each in controls):
        return False
    changed = {name: value for name, value in sent.items() if before.get(name) != value}
    form_has_a_position = not positions.isdisjoint(before)
    rest_of_form_is_unchanged = before.keys().isdisjoint(changed.keys() - positions)  # a script may add its own fields
    if not other_path and form_has_a_position and rest_of_form_is_unchanged:
        return True
    if not changed:  # this may be a command, unless the same form has already turned a page
        return turning.has_turned and bool(positions or controls)
    # A partial update names the control a second time, as "panel|control".
    return all(name in positions or value.rpartition("|")[2] in controls for name, value in changed.items())


def _new_values(request: Request, list_url: str) -> dict[str, str]:
    """Returns what the request's URL and body say beyond what the list's own URL does."""
    # Paginating by POST leaves the URL as it was, so the position in the URL may be requested again.
    current = {name: value for name, value in _split_url(list_url)[1].items() if not _is_a_position(name)}
    in_the_url = {} if request.is_socket_message else changes(list_url, request.url)
    return in_the_url | {name: value for name, value in request.fields.items() if value and current.get(name) != value}


def _is_harmless(name: str, value: str, turning: Turning) -> bool:
    """Returns whether a field is a page size or a part of a query, is blank, or holds the pressed button's caption."""
    return (
        _name_is("size_field", name)
        or spaced(name.rpartition(".")[2]) in lexicon("page")["query_field"]
        or value in ("", "null", turning.pressed)
    )


def is_paging_request(request: Request, turning: Turning, url: str, own: OwnWrites) -> bool:
    """Returns whether an unsafe request asks for a page of the list at `url`, and carries nothing else that is new."""
    sent, is_to_list_page = _new_values(request, url), is_same_page(url, request.url)
    other_path = "" if is_to_list_page else _split_url(request.url)[0]
    if request.method == "POST" and _is_postback(sent, turning, other_path):
        return True
    if request.method not in ("POST", "WS") or _names_a_change(other_path, sent):
        return False
    if any(_PAGE_COMMAND.fullmatch(each.lower()) for each in sent.values()):  # such as "Page$2" or "loadMore"
        return True
    if is_sync := own.is_state_sync(request):  # the page sends its whole state after any click, so only changes count
        sent = own.changed_fields(request)
    choosing_rows = {name for name, value in sent.items() if _is_a_position(name) or value == (turning.search or None)}
    if all(name in choosing_rows or _is_harmless(name, value, turning) for name, value in sent.items()):
        return bool(choosing_rows) or is_sync or (is_to_list_page and (bool(sent) or turning.search is not None))
    # Unknown fields pass only if the control is no guess, and they go to the list's page, in a state sync or by a socket.
    clears_the_search = turning.search == ""
    stays_with_the_page = is_to_list_page or is_sync or request.is_socket_message
    return bool(choosing_rows or clears_the_search) and turning.is_named and stays_with_the_page
