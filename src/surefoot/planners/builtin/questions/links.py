"""Where else on a site the answer may be: which links, folded parts and searches are worth trying, best first."""

from __future__ import annotations

from urllib.parse import urlsplit

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import has_letters, words
from surefoot.extraction.answers.kinds import kind_named
from surefoot.extraction.answers.matching import titles_in
from surefoot.extraction.answers.question import Question
from surefoot.extraction.answers.reply import list_about
from surefoot.extraction.answers.subject import lists_on, page_subject
from surefoot.extraction.label_matching import found_in, share, telling
from surefoot.grounding.commits import looks_like_commit
from surefoot.models.embedder import embedder
from surefoot.perception.context import twins

_LEAST_SIMILARITY = 0.2
_TOPIC_FIT = 0.6
_FEW_LINKS = 12
_MOST_COMPARED = 150
_DOWNLOADS = (".pdf", ".zip", ".csv", ".xlsx", ".docx", ".png", ".jpg")


def address_of(link: Element) -> str:
    href = link.attributes.get("href", "")
    return link.name if not href or href.endswith("#") or href.startswith("javascript:") else href


def is_harmless(control: Element, page: Snapshot) -> bool:
    if control.is_field or control.has("disabled") or control.has("submits") or page.behind_modal(control):
        return False
    risky = lexicon("page")["destructive"].occurs_in(
        f"{control.name} {urlsplit(control.attributes.get('href', '')).path}"
    )
    is_order = lexicon("questions")["not_for_reading"].begins(control.name) or looks_like_commit(control)
    return not (risky or is_order)


def _leads_on(control: Element, page: Snapshot) -> bool:
    href = urlsplit(control.attributes.get("href", ""))
    if href.scheme in ("http", "https"):
        is_file = "download" in control.attributes or href.path.lower().endswith(_DOWNLOADS)
        return href.netloc == urlsplit(page.url).netloc and not is_file
    return href.scheme in ("", "javascript") and control.closest("navigation", "menu", "menubar") is not None


def gives_details(link: Element) -> bool:
    """Whether it leads to more about the thing that its own page is about."""
    said = lexicon("questions")
    is_plain = all(
        each in said["under_making"] or each in said["frame"] or each in said["details"] for each in words(link.name)
    )
    return (
        is_plain
        and said["under_making"].occurs_in(link.name)
        and not link.closest("navigation")
        and len(twins(link.parent or link)) < 2
    )


def subject_words(question: Question, page: Snapshot) -> str:
    """The question's plain words that say what this page is about. A name or a code must be shown again."""
    about = telling(page_subject(page))
    return question.phrase({at for at in question.needed - question.exact if found_in(question.terms[at], about)})


def _by_meaning(question: Question, controls: list[Element]) -> dict[Element, float]:
    model = embedder() if len(controls) > 1 else None
    controls = controls[:_MOST_COMPARED]
    scores = model.similarities(question.text, [each.name for each in controls]) if model else [0.0] * len(controls)
    return dict(zip(controls, scores, strict=True))


def _fit(question: Question, name: str) -> float:
    """How much of a name the question says; a little more for a longer one, or the "order" of "order A-17"."""
    asked = [question.terms[at] for at in question.needed]
    shown = [each for each in telling(name) if each.word not in lexicon("reading")["any_list"]]
    before_a_name = [question.terms[at - 1] for at in question.exact if at and at - 1 not in question.exact]
    lead = 0.01 * len(shown) + 0.1 * share(shown, before_a_name)
    return share(shown, asked) * (1 + lead) or _TOPIC_FIT * _shares_a_topic(question, name)


def _shares_a_topic(question: Question, name: str) -> bool:
    """Stock is kept under Products, and a phone number under Contact."""
    said = lexicon("questions")
    topics = (each.removeprefix("asks_") for each in said if each.startswith("asks_"))
    return any(
        said[f"asks_{each}"].occurs_in(question.text) and said[f"under_{each}"].occurs_in(name) for each in topics
    )


def worth_following(question: Question, page: Snapshot, *, by_name: bool, by_meaning: bool) -> list[Element]:
    """With `by_name`, only those whose whole name the question says. A table's own links lead to other records."""
    in_tables = {each for table in lists_on(page) if table.headed for each in table.element.walk()}
    found = [
        each
        for each in page.controls
        if has_letters(each.name) and each not in in_tables and _leads_on(each, page) and is_harmless(each, page)
        if address_of(each).partition("#")[0] != page.url.partition("#")[0] or "#/" in address_of(each)
        if not _only_filters(each, page)
    ]
    fitting = sorted(
        (each for each in found if _fit(question, each.name) > (0.8 if by_name else 0.2)),
        key=lambda each: -_fit(question, each.name),
    )
    if by_name or not by_meaning:
        return fitting
    return likeliest(question, page, found)


def likeliest(question: Question, page: Snapshot, controls: list[Element]) -> list[Element]:
    found = [each for each in controls if _leads_on(each, page) and is_harmless(each, page)]
    meant = _by_meaning(question, found)
    fitting = [each for each in found if _fit(question, each.name) > 0.2]
    likely = [each for each in meant if meant[each] >= _LEAST_SIMILARITY or each in fitting or len(found) <= _FEW_LINKS]
    return sorted(likely, key=lambda each: -meant[each] - _fit(question, each.name) / 2)


def _only_filters(link: Element, page: Snapshot) -> bool:
    """A link that narrows or sorts the list that is already shown."""
    there, here = urlsplit(address_of(link)), urlsplit(page.url)
    return bool(there.query) and there.path == here.path and any(each.headed for each in lists_on(page))


def _is_fold(control: Element) -> bool:
    if control.has("expanded") or control.has("selected") or control.closest("columnheader", "navigation", "banner"):
        return False
    marks = {*words(control.attributes.get("class", ""))} & {"collapsed", "accordion", "expander", "disclosure", "tab"}
    is_tab = control.role == "tab" or control.closest("tablist") is not None
    shows_more = control.role != "link" and words(control.name)[:1] in (
        ("show",),
        ("more",),
        ("expand",),
        ("details",),
        ("read",),
        ("view",),
    )
    is_heading = control.role != "link" and (
        control.closest("heading") or control.role == "heading" or control.name.endswith("?")
    )
    return control.has("collapsed") or is_tab or bool(marks) or shows_more or bool(is_heading)


def folds(question: Question, page: Snapshot) -> list[Element]:
    """A fold's title may begin with any word: "Cancel a booking" only opens."""
    found = [
        each
        for each in page.controls
        if _is_fold(each) and not each.is_field and "aria-haspopup" not in each.attributes
        if is_harmless(each, page) or (each.has("collapsed") and not page.behind_modal(each)) or each.role == "tab"
    ]
    meant = _by_meaning(question, found)
    return sorted(meant, key=lambda each: -meant[each] - _fit(question, each.name))


def search_terms(question: Question, page: Snapshot) -> list[str]:
    """Codes, then names, then the plain words that are not the list's own."""
    table = list_about(question, page)
    titled = (
        {at for each in titles_in(question, table.columns, {*question.needed}, ()) for at in each.places}
        if table
        else set()
    )
    names = [each for each in question.names() if not {*each.split()} <= {question.said[at] for at in titled}]
    names.sort(key=lambda name: (not any(map(str.isdigit, name)), -len(name)))
    general = telling(page_subject(page))
    plain = [
        at
        for at in sorted(question.needed - question.exact - titled)
        if not (found_in(question.terms[at], general) or kind_named(question.said[at]))
    ]
    # What a question is about tends to come last, and in a run of words.
    last = [at for at in plain if all(each in plain for each in range(at, plain[-1]))]
    singular = [name.removesuffix("s") if len(name) > 4 else name for name in names]
    return list(
        dict.fromkeys(
            singular or [question.phrase({*last}), *(question.said[at] for at in last[-1:])] if plain or names else []
        )
    )[:3]
