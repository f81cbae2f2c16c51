"""Predicts whether a control commits, which means that it saves, sends, pays or deletes.

The prediction uses the control's caption, markup and URL. It only adds caution: the gate in `safety` still checks the
requests of a control that looks harmless. `lexicon(...)` gives lists of words, such as the verbs that commit. `key_of` gives
the cells that identify the record (the row or card) that an element is in, and is empty outside a list.
"""

from __future__ import annotations

import re
from collections import Counter
from urllib.parse import parse_qsl, urlsplit

from surefoot.core.lexicon import Phrases, lexicon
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
    """Returns whether pressing the element may commit. Its markup decides first, and then its caption."""
    if element.is_field or element.role in ("heading", "tab", "option") or element.tag == "summary":
        return False
    page, caption = lexicon("page"), element.name
    if is_marked_as_writing(element) or (_caption_names_a_change(element) and not element.closest("navigation")):
        return True
    if element.has("submits"):
        form = form_of(element)
        if form and form.attributes.get("method", "").lower() == "get":  # such a form is usually a filter
            return page["commit"].begins(caption)
        return caption not in page["search"] and caption not in page["log_in"]
    if element.role == "link" and page["commit"].begins(caption):
        # "Order 1098" is a record's title, and "Create account" leads to a form, though both begin with such a verb.
        is_title = is_its_records_title(element) or len(caption.split()) > 3
        opens_a_form = "#" not in element.attributes.get("href", "#") and page["opens_a_form"].begins(caption)
        return not (is_title or opens_a_form)
    return len(caption) < 60 and page["commit"].begins(caption)


def clearly_commits(element: Element) -> bool:
    """Returns whether the control's own caption or markup shows that it commits. Submitting a form is not enough."""
    # Outside a record, "Apply" may set a filter, and "Archive" may show a folder.
    may_only_show = lexicon("safety")["may_only_show"].begins(element.name) and not key_of(element)
    has_a_verb = lexicon("page")["commit"].begins(element.name) and not element.closest("navigation")
    is_explicit = is_marked_as_writing(element) or _caption_names_a_change(element)
    return (is_explicit or (has_a_verb and not may_only_show)) and looks_like_commit(element)


def is_marked_as_writing(link: Element) -> bool:
    """Returns whether a link has its own HTTP method or confirmation prompt, or a CSRF token or an action in its URL."""
    if "writes" in link.attributes:
        return True
    if not (href := link.attributes.get("href", "")).startswith("http"):
        return False
    return ("=" in href and _has_a_token(link, href)) or names_a_change(href, link)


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
    if _has_an_action_parameter(url):
        return True
    if not (form := form_of(control)) or control.role == "link" or not _has_a_token(control, url):
        return False
    has_a_ticked_row = any(each.is_toggle and each.has("checked") and key_of(each) for each in form.walk())
    return has_a_ticked_row or bool(key_of(form))


def names_a_change(url: str, link: Element | None = None) -> bool:
    """Returns whether the URL names an action that writes, as `?action=delete` and `/mail/17/trash` do."""
    if _has_an_action_parameter(url):
        return True
    address = urlsplit(url)
    last_segment = address.path.rstrip("/").rpartition("/")[2].partition(".")[0]
    unnamed_values = (value for name, value in parse_qsl(address.query) if not name)
    if not any(map(_is_a_writing_verb, (last_segment, *unnamed_values))):
        return False
    # `/mail/trash` only shows a folder, so the path needs a record to act on: an id, or the row that the link is in.
    return any(map(str.isdigit, address.path + address.query)) or bool(link and key_of(link))


def _has_an_action_parameter(url: str) -> bool:
    pairs = parse_qsl(urlsplit(url).query)
    return any(_is_a_writing_verb(value) and name in lexicon("safety")["action_field"] for name, value in pairs)


def _is_a_writing_verb(url_part: str) -> bool:
    if len(url_part) > _MAX_VERB_LENGTH or not (verb := spaced(url_part)):
        return False
    return verb in lexicon("safety")["changes_in_english"] or any(verb in each for each in _non_english_verbs())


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
    says_so = is_short and (_BIN in name or any(each.is_part_of(name) for each in _non_english_verbs()))
    return says_so and not is_its_records_title(control)


def is_its_records_title(control: Element) -> bool:
    return key_of(control)[:1] == (control.name,)


def _non_english_verbs() -> tuple[Phrases, Phrases]:
    return lexicon("questions")["deletes"], lexicon("safety")["changes"]


def looks_destructive(element: Element) -> bool:
    name = element.name
    deletes = _BIN in name or lexicon("questions")["deletes"].is_part_of(name)
    return (deletes or lexicon("page")["destructive"].occurs_in(name)) and looks_like_commit(element)
