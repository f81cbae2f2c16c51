"""Predicting which controls commit: save, send, pay or delete."""

from __future__ import annotations

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element
from surefoot.perception.context import form_of, key_of


def looks_like_commit(element: Element) -> bool:
    if element.is_field or element.role == "heading" or element.role in ("tab", "option") or element.tag == "summary":
        return False
    page = lexicon("page")
    if element.has("submits"):
        form = form_of(element)
        asks = element.name in page["search"] or element.name in page["log_in"]
        gets = form is not None and form.attributes.get("method", "").lower() == "get"
        return page["commit"].begins(element.name) if gets else not asks
    if element.role == "link":
        # "Order 1098" and "Books" lead somewhere, whatever word they begin with.
        is_title = key_of(element)[:1] == (element.name,) or len(element.name.split()) > 3
        leads_on = "#" not in element.attributes.get("href", "#") and page["opens_a_form"].begins(element.name)
        return not (is_title or leads_on) and page["commit"].begins(element.name)
    return len(element.name) < 60 and page["commit"].begins(element.name)


def names_a_deed(element: Element) -> bool:
    """A commit by its own words, and not one that may only filter a list or lead to one."""
    is_in_doubt = lexicon("safety")["may_only_show"].begins(element.name) and not key_of(element)
    is_named = lexicon("page")["commit"].begins(element.name) and not element.closest("navigation")
    return is_named and not is_in_doubt and looks_like_commit(element)


def turns_a_page(element: Element) -> bool:
    page, name = lexicon("page"), element.name.strip("<>«»‹›→← ")
    is_a_sign = bool(element.name) and not name
    return is_a_sign or name.isdecimal() or name in page["next_page"] or name in page["previous_page"]


def looks_destructive(element: Element) -> bool:
    return looks_like_commit(element) and lexicon("page")["destructive"].occurs_in(element.name)
