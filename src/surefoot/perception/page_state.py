"""Recognises common parts of a page in a snapshot: loading indicators, login forms, search boxes and cookie banners."""

from __future__ import annotations

import re
from dataclasses import dataclass

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import spaced, words
from surefoot.perception.context import form_of


def is_loading(snapshot: Snapshot) -> bool:
    loading = lexicon("page")["loading"]
    in_sight = (each for each in snapshot.elements if not each.has("offscreen"))
    return any(
        (each.has("busy") and not any(part.is_field for part in each.walk()))
        or (each.name.endswith(("…", "...")) and not each.is_field and loading.begins(each.name))
        for each in in_sight
    )


@dataclass(frozen=True)
class LoginForm:
    user: Element | None
    password: Element | None


def login_form(snapshot: Snapshot) -> LoginForm | None:
    """Returns the login form: one password field with at most two other text fields, or a first step with a username only."""
    usable = [each for each in snapshot.fields if each.has("editable") and not snapshot.behind_modal(each)]
    for password in (each for each in usable if each.is_password):
        others = [each for each in usable if form_of(each) is form_of(password) and each is not password]
        before = [each for each in others if usable.index(each) < usable.index(password)]
        if not any(each.is_password for each in others) and len(others) <= 2:
            return LoginForm(before[-1] if before else None, password)
    page = lexicon("page")
    titles = (snapshot.title, *(each.text for each in snapshot.elements if each.role == "heading"))
    if len(usable) == 1 and page["username"].occurs_in(usable[0].name) and any(map(page["log_in"].occurs_in, titles)):
        return LoginForm(usable[0], None)
    return None


def is_a_search_box(field: Element) -> bool:
    form, search = form_of(field), lexicon("page")["search"]
    if not field.has("editable") or (not form and field.closest("navigation") and "filter" in field.name.lower()):
        return False  # a filter there narrows the menu, not the records
    only_asks = form is not None and (
        form.attributes.get("method", "get").lower() == "get" or sum(each.has("editable") for each in form.walk()) == 1
    )
    buttons = [each.name for each in form.walk() if each.has("submits")][:1] if form and only_asks else []
    said = (field.name, field.attributes.get("placeholder", ""), spaced(field.attributes.get("name", "")), *buttons)
    is_worded = any(search.begins(each) or lexicon("reading")["search"].occurs_in(each) for each in said)
    return field.role == "searchbox" or field.closest("search") is not None or is_worded


def search_boxes(snapshot: Snapshot) -> list[Element]:
    """Returns the search boxes, best first. One in the content ranks above one in the header, navigation or sidebar."""
    search = lexicon("page")["search"]
    boxes = [each for each in snapshot.fields if is_a_search_box(each) and not snapshot.behind_modal(each)]

    def rank(box: Element) -> tuple[bool, bool]:
        is_general = search.begins(box.name) or not {"name", "title"}.isdisjoint(words(box.name))
        return box.closest("navigation", "banner", "complementary") is not None, not is_general

    return sorted(boxes, key=rank)


def cookie_banner(snapshot: Snapshot) -> Element | None:
    page = lexicon("page")
    for element in snapshot.elements:
        floats = element.role == "dialog" or (element.has("floating") and element.children)
        if floats and len(element.text) < 3000 and page["cookies"].occurs_in(element.text) and consent_button(element):
            return element
    return None


def consent_button(banner: Element, accept: bool = False) -> Element | None:
    """Returns the button that declines cookies, or else any that closes the banner. With `accept`, it must accept them."""
    buttons = [each for each in banner.walk() if each.interactive and not each.is_field and len(each.name) < 50]
    page = lexicon("page")
    declining = [each for each in buttons if page["decline_cookies"].occurs_in(each.name)]
    closing = [each for each in buttons if each.name in page["dismiss"]]
    accepting = [each for each in buttons if page["accept_cookies"].begins(each.name) and each not in declining]
    return next(iter(accepting if accept else declining + closing + accepting), None)


def dismiss_button(dialog: Element) -> Element | None:
    """Returns the button that closes a dialog. It is never a link to another page, which would lose the form behind."""
    buttons = [each for each in dialog.walk() if each.interactive and not each.is_field]
    buttons = [each for each in buttons if not re.fullmatch(r"http[^#]*", each.attributes.get("href", ""))]
    dismiss = lexicon("page")["dismiss"]
    return next(
        (each for each in buttons if dismiss.begins(each.name) or each.name.strip().lower() in ("x", "×", "✕", "✖")),
        None,
    )
