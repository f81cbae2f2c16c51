"""Which addresses and requests only ask for another part of a list. Whatever says more than that may be a write."""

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
_PAGE_COMMAND = re.compile(r"page\W(?:\d+|next|prev|first|last)|(?:next|prev|previous|goto)[\W_]?page|load[\W_]?more")


class Pager(NamedTuple):
    """The names of the controls that turn a list's page, add rows to it and turn back, where we cannot tell them."""

    next: str | None = None
    more: str | None = None
    back: str | None = None
    has_icons: bool = False
    """Whether a pair of icons after the list, which have no names, is known to turn it."""

    @property
    def onward(self) -> str | None:
        return self.next or self.more


@dataclass
class Turning:
    """The terms on which requests leave while a list is paged or searched."""

    is_named: bool = False
    """Whether the caller named the pager, or the page calls the form a search, so that it is more than our guess."""
    search: str | None = None
    pressed: str = ""
    """The caption of the button, which a form sends among its fields."""
    standing: dict[str, str] | None = None
    """What the page's forms held before the press, if that may be sent back as the state of the list."""
    has_turned: bool = False
    held: list[str] = field(default_factory=list)
    """Why each write that it caused was held back."""


def _is(kind: str, name: str) -> bool:
    """By the last part of the name, as in `paging.offset` and `orders_page`."""
    said = spaced(name)
    return any(each in lexicon("reading")[kind] for each in (said, said.rpartition(" ")[2]))


def _is_a_position(name: str) -> bool:
    return _is("position_field", name) and not _is("size_field", name)


def _place(url: str) -> tuple[str, dict[str, str]]:
    """The page that an address names, and its parameters. `/orders/page/2` is `/orders` with `page=2`."""
    parts = urlsplit(url)
    route = urlsplit(parts.fragment.lstrip("!") if parts.fragment.startswith(("/", "!")) else "")
    pairs = dict(parse_qsl(f"{parts.query}&{route.query}"))
    path = parts.path + route.path
    for found in _NUMBER_IN_A_PATH.finditer(path):
        if _is_a_position(found[1]):
            pairs[found[1]], path = found[2], path.replace(found[0], "")
    return parts.netloc + re.sub(r"/(index\.\w+)?$|\.html?$", "", path), pairs


def is_same_page(url: str, other: str) -> bool:
    return _place(url)[0] == _place(other)[0]


def is_below(url: str, other: str) -> bool:
    """Whether the other's path continues this one's."""
    return _place(other)[0].startswith(f"{_place(url)[0]}/")


def changes(url: str, href: str) -> dict[str, str]:
    """The parameters that a link sets to something new."""
    now = _place(url)[1]
    return {name: value for name, value in _place(href)[1].items() if now.get(name) != value}


def position(url: str) -> int | None:
    """The page number or the offset in an address."""
    numbers = (value for name, value in _place(url)[1].items() if _is_a_position(name) and value.isdecimal())
    return next((int(each) for each in numbers if len(each) < 8), None)


def names_a_date(url: str, href: str) -> bool:
    """Whether a link sets a month or a day, and no place in a list."""
    changed = changes(url, href)
    is_dated = any(re.fullmatch(r"\d{4}-\d\d?(-\d\d?)?", each) for each in changed.values())
    return is_dated and len(changed) == 1 and not any(map(_is_a_position, changed))


def only_moves(url: str, href: str) -> bool:
    """Whether a link leads to the same page, and changes nothing but the place in its list."""
    changed = changes(url, href)
    return is_same_page(url, href) and bool(changed) and all(map(_is_a_position, changed))


def stays_in_the_list(url: str, href: str) -> bool:
    """The addresses of a list's pages differ in a position, or in a number, and in nothing that names a change."""
    (here, _), (there, pairs), changed = _place(url), _place(href), changes(url, href)
    if _names_a_change(there if there != here else "", changed):
        return False
    if any(map(_is_a_position, changed)):
        return here.partition("/")[0] == there.partition("/")[0]
    is_numbered = re.sub(r"[/_-]?\d+$", "", here) == re.sub(r"[/_-]?\d+$", "", there)
    return is_numbered and (here != there or not changed or any(re.search(r"\d", each) for each in pairs.values()))


def _names_a_change(path: str, fields: dict[str, str]) -> bool:
    """This only adds caution: a request that names none may still make one."""
    page, reading = lexicon("page"), lexicon("reading")
    verbs = [path.rpartition("/")[2], *(value for name, value in fields.items() if _is("verb_field", name))]
    said = [each for each in map(spaced, verbs) if not reading["read_verb"].occurs_in(each)]
    return any(page["commit"].begins(each) or reading["tool"].begins(each) for each in said) or any(
        page["destructive"].occurs_in(spaced(name)) for name, value in fields.items() if value not in ("", "0", "false")
    )


def _posts_back(sent: dict[str, str], turning: Turning, path: str) -> bool:
    """Whether a form is sent as it stood, apart from a place in the list or the name of the control that was pressed.

    A form in which the press has changed nothing carries a message of its own, unless it has already turned this list,
    or holds a place in it. A script that sends such a form may add fields of its own.
    """
    if turning.standing is None:
        return False
    places = {name for name, value in sent.items() if _is_a_position(name) and value.isdecimal()}
    controls = tuple(value for name, value in sent.items() if _is("control_field", name))
    if _names_a_change("" if controls else path, sent):  # the address of a form that names its control is only a page's
        return False
    if any(lexicon("page")[kind].occurs_in(spaced(each)) for kind in ("saves", "destructive") for each in controls):
        return False
    news = {name: value for name, value in sent.items() if turning.standing.get(name) != value}
    if not path and places & turning.standing.keys() and turning.standing.keys().isdisjoint(news.keys() - places):
        return True
    only_asks = all(name in places or value.rpartition("|")[2] in controls for name, value in news.items())
    return only_asks and bool(news or (turning.has_turned and (places or controls)))


def only_turns(request: Request, turning: Turning, url: str, own: OwnWrites) -> bool:
    """Whether an unsafe request asks for a part of the list at `url`, and says nothing else that is new."""
    (path, _), standing = _place(request.url), _place(url)[1]
    sent = {} if request.is_socket_message else changes(url, request.url)
    # The address does not follow a list that is turned by a POST, so the place that it names may be asked for anew.
    standing = {name: value for name, value in standing.items() if not _is_a_position(name)}
    sent |= {name: value for name, value in request.fields.items() if value and standing.get(name) != value}
    is_the_lists = is_same_page(url, request.url)
    if request.method == "POST" and _posts_back(sent, turning, "" if is_the_lists else path):
        return True
    if request.method not in ("POST", "WS") or _names_a_change("" if is_the_lists else path, sent):
        return False
    if any(_PAGE_COMMAND.fullmatch(each.lower()) for each in sent.values()):
        return True
    if is_repeated := own.carries_state(request):
        sent = own.news_in(request)
    asking = {name for name, value in sent.items() if _is_a_position(name) or value == (turning.search or None)}
    rest = [name for name in sent if name not in asking and not _is("size_field", name)]
    rest = [name for name in rest if spaced(name.rpartition(".")[2]) not in lexicon("page")["query_field"]]
    rest = [name for name in rest if sent[name] not in ("", "null", turning.pressed)]
    if not rest:
        return bool(asking) or is_repeated or (is_the_lists and (bool(sent) or turning.search is not None))
    return (
        bool(asking or turning.search == "")
        and turning.is_named
        and (is_the_lists or is_repeated or request.is_socket_message)
    )
