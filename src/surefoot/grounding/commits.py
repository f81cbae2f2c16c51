"""Predicts whether a control commits, which means that it saves, sends, pays or deletes.

The prediction uses the control's caption, markup and URL. It only adds caution: the gate in `safety` still checks the
requests of a control that looks harmless.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from urllib.parse import parse_qsl, urlsplit

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, per_element
from surefoot.core.text import spaced
from surefoot.perception.context import form_of
from surefoot.perception.records import key_of
from surefoot.policy.paging import only_changes_position

_TOKEN = re.compile(r".*(?:nonce|csrf|xsrf|sesskey|authenticity|form_?key).*|_?token", re.I)
_BIN = "🗑"
_MAX_VERB_LENGTH = 24
_MIN_PATHS_FOR_SITE_WIDE_TOKEN = 5


def looks_like_commit(element: Element) -> bool:
    if element.is_field or element.role == "heading" or element.role in ("tab", "option") or element.tag == "summary":
        return False
    page = lexicon("page")
    if is_marked_as_writing(element) or (_caption_names_a_change(element) and not element.closest("navigation")):
        return True
    if element.has("submits"):
        form = form_of(element)
        only_reads = element.name in page["search"] or element.name in page["log_in"]
        uses_get = form is not None and form.attributes.get("method", "").lower() == "get"
        return page["commit"].begins(element.name) if uses_get else not only_reads
    if element.role == "link" and page["commit"].begins(element.name):
        # "Order 1098" and "Books" lead somewhere, whatever word they begin with.
        is_title = key_of(element)[:1] == (element.name,) or len(element.name.split()) > 3
        opens_a_form = "#" not in element.attributes.get("href", "#") and page["opens_a_form"].begins(element.name)
        return not (is_title or opens_a_form)
    return len(element.name) < 60 and page["commit"].begins(element.name)


def clearly_commits(element: Element) -> bool:
    """Returns whether the control's own caption or markup shows that it commits, and it cannot be a mere filter or link."""
    is_in_doubt = lexicon("safety")["may_only_show"].begins(element.name) and not key_of(element)
    is_named = lexicon("page")["commit"].begins(element.name) and not element.closest("navigation")
    is_plain = is_marked_as_writing(element) or _caption_names_a_change(element)
    return (is_plain or (is_named and not is_in_doubt)) and looks_like_commit(element)


def is_marked_as_writing(link: Element) -> bool:
    """Returns whether a link has its own HTTP method or confirmation prompt, or a CSRF token or an action in its URL."""
    if "writes" in link.attributes:
        return True
    if not (href := link.attributes.get("href", "")).startswith("http"):
        return False
    return ("=" in href and _has_a_token(link, href)) or names_a_change(href, is_a_records=lambda: bool(key_of(link)))


def _has_a_token(link: Element, href: str) -> bool:
    """Returns whether the URL has a CSRF token. It ignores one that a pager only carries along, or that every link has."""
    root, tokens = link.root, _tokens_in(href)
    if tokens and only_changes_position(root.attributes.get("url", ""), href):
        return False
    return any(name not in _tokens_of_every_link(root) for name in tokens)


def asks_for_a_change(url: str, control: Element) -> bool:
    """Returns whether the GET that a control sent names an action, or submits a form about records with a CSRF token.

    A list's search and its bulk actions are often one form, so neither the button's caption nor the token alone decides.
    """
    if any(name in lexicon("safety")["action_field"] for name in _fields_naming_a_change(url)):
        return True
    if not (form := form_of(control)) or control.role == "link" or not _has_a_token(control, url):
        return False
    is_ticked = any(each.is_toggle and each.has("checked") and key_of(each) for each in form.walk())
    return is_ticked or bool(key_of(form))


def names_a_change(url: str, is_a_records: Callable[[], bool] = bool) -> bool:
    """Returns whether the URL names an action that writes. `/mail/trash` only shows a folder, so a path also needs a record."""
    address, names = urlsplit(url), _fields_naming_a_change(url)
    if any(name in lexicon("safety")["action_field"] for name in names):
        return True
    return "" in names and (any(map(str.isdigit, address.path + address.query)) or is_a_records())


def _fields_naming_a_change(url: str) -> list[str]:
    """Returns the query parameters whose values are verbs that write. The path's last segment counts, with the name ""."""
    address, in_english = urlsplit(url), lexicon("safety")["changes_in_english"]
    pairs = [*parse_qsl(address.query), ("", address.path.rstrip("/").rpartition("/")[2].partition(".")[0])]
    verbs = [(name, verb) for name, value in pairs if len(value) <= _MAX_VERB_LENGTH and (verb := spaced(value))]
    return [name for name, verb in verbs if verb in in_english or _is_a_change(verb, whole=True)]


def _tokens_in(href: str) -> set[str]:
    return {name for name, value in parse_qsl(urlsplit(href).query) if _TOKEN.fullmatch(name)}


@per_element
def _tokens_of_every_link(root: Element) -> set[str]:
    """Returns the token parameters that the site puts in all its links, and which therefore do not indicate a write."""
    hrefs = [href for each in root.walk() if "?" in (href := each.attributes.get("href", ""))]
    counts = Counter(name for each in hrefs for name in _tokens_in(each))
    paths = {name: {urlsplit(each).path for each in hrefs if name in _tokens_in(each)} for name in counts}
    return {
        name
        for name, count in counts.items()
        if count == len(hrefs) and len(paths[name]) >= _MIN_PATHS_FOR_SITE_WIDE_TOKEN
    }


def _caption_names_a_change(control: Element) -> bool:
    """Returns whether a short caption has a bin icon or a non-English verb that writes. A record's title does not count."""
    name = control.name
    is_short = len(name) <= _MAX_VERB_LENGTH and len(name.split()) <= 3
    return is_short and (_BIN in name or _is_a_change(name)) and key_of(control)[:1] != (name,)


def _is_a_change(words: str, whole: bool = False) -> bool:
    lists = lexicon("questions")["deletes"], lexicon("safety")["changes"]
    return any(words in each if whole else each.is_part_of(words) for each in lists)


def looks_destructive(element: Element) -> bool:
    name = element.name
    deletes = _BIN in name or lexicon("questions")["deletes"].is_part_of(name)
    return (deletes or lexicon("page")["destructive"].occurs_in(name)) and looks_like_commit(element)
