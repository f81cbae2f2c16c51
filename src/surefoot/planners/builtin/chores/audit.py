"""The last check before a commit: has every part of the request been accounted for?"""

from __future__ import annotations

from collections.abc import Sequence

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import mentions
from surefoot.grounding.commits import looks_destructive
from surefoot.grounding.profile import is_a_sentence, shown_in
from surefoot.grounding.results import main_records
from surefoot.grounding.terms import Term, agreement, meet, terms
from surefoot.perception.context import form_of, record_of
from surefoot.planners.builtin.asides import qualifies
from surefoot.planners.builtin.chores.filling import Binding
from surefoot.planners.builtin.chores.request import Part, Request
from surefoot.planners.builtin.phrasing import is_statement
from surefoot.planners.builtin.records import is_telling, page_terms

_ONLY_CHANGES = (
    "change",
    "update",
    "edit",
    "make",
    "set",
    "rename",
    "correct",
    "fix",
    "move",
    "mark",
    "assign",
    "reassign",
)
_POINTERS = ("this", "these", "my", "our", "that", "the")


def does(control: Element, order: Part) -> bool:
    """Whether a control's name begins with the order's verb, or with a listed synonym of it.

    "Change password" does not do "change the price": a verb that fits anything needs its object too.
    """
    verbs = {terms(order.verb)[0], terms(order.verb.split()[0])[0], *terms(order.clause.text)[:1]}
    shown = [each for each in terms(control.name) if not each.filler]
    if not any(agreement(verb, each) > 0.85 for verb in verbs for each in shown[: 3 if control.has("guessed") else 1]):
        return False
    said = terms(order.clause.text)
    is_general = order.verb in lexicon("goals")["change"]
    return not is_general or all(
        any(agreement(each, other) for other in said) for each in shown[1:] if is_telling(each)
    )


def what_it_is_about(page: Snapshot, control: Element) -> str:
    """What says which thing a control acts on: its own row, else the page without the list of other things."""
    records = main_records(page)
    own = record_of(control)
    if own in records and len(records) > 1:
        return shown_in(own)
    is_a_list = len(records) > 1 and any(each.role == "link" for record in records for each in record.walk())
    others = {
        each
        for record in records
        if is_a_list and not any(part.is_field and not part.is_toggle for part in record.walk())
        for each in record.walk()
    }
    leaves = (
        each
        for each in page.elements
        if not each.children and each not in others and (each.role != "link" or each.closest("heading"))
    )
    return "\n".join([page.title, *(each.value or each.text for each in leaves)])


def objection(request: Request, page: Snapshot, control: Element, bindings: Sequence[Binding], record_text: str) -> str:
    """Why the control may not be pressed yet; empty if it may. `record_text` is the text of the record that led here."""
    about = f"{record_text} {request.place if record_text else ''}\n{what_it_is_about(page, control)}"
    if looks_destructive(control) and not any(does(control, each) for each in request.orders):
        return f'the goal does not ask to "{control.name}"'
    makes_one = any("add" in each.senses for each in terms(control.name)[:1]) and bool(bindings)
    if (
        makes_one
        and request.orders
        and not request.new_thing
        and all(each.verb in _ONLY_CHANGES for each in request.orders)
    ):
        return f'"{control.name}" would make something new, and the goal asks for a change'
    for fact in request.facts:
        if not _is_bound(fact.start, bindings) and (
            not mentions(about, fact.text) or (request.is_value(fact) and not mentions(record_text, fact.text))
        ):
            return f'there is no place for "{fact.text}"'
    form = form_of(control)
    labels = (
        " ".join(each.name for each in (form or page.root).walk() if each.is_field) + " end bottom line text against"
    )
    about = " ".join(each for each in about.split("\n") if not is_a_sentence(each))  # help text may say anything
    if request.new_thing and not record_text:  # a blank form's other labels are what could be done, and was not
        about, labels = request.new_thing.split()[-1], " ".join(each.field.name for each in bindings)
    known = (
        *terms(f"{about} {control.name} {labels} {page.url.partition('?')[0].replace('/', ' ')}"),
        *page_terms(page),
    )
    return next(filter(None, (_unmet(request, part, control, bindings, known) for part in request.parts)), "")


def _is_bound(at: int, bindings: Sequence[Binding]) -> bool:
    return any(each.start <= at < each.end for each in bindings)


def _unmet(
    request: Request,
    part: Part,
    control: Element,
    bindings: Sequence[Binding],
    known: Sequence[Term],
) -> str:
    goals = lexicon("goals")
    own = [each for each in bindings if each.start < part.end and part.start < each.end]
    text = request.without_facts(part.start, part.end)
    for binding in own:
        start, end = max(0, binding.start - part.start), binding.end - part.start
        text = text[:start] + " " * len(text[start:end]) + text[end:]
    has_facts = any(part.holds(each.start) for each in request.facts)
    if is_statement(part.clause):
        is_ignored = (
            goals["demand"].occurs_in(text)
            and not (own or has_facts)
            and request.orders[:1] != []
            and not does(control, request.orders[0])
        )
        return f'"{part.clause}" was not understood' if is_ignored else ""
    if qualifies(text, terms(" ".join([control.name, *(each.field.name for each in own)]))):
        return f'"{part.clause}" sets a condition that needs judgement'
    said = list(terms(text))
    if part.is_order and not _is_bound(part.start, own):
        is_general = any(
            goals[kind].begins(part.verb) or goals[kind].begins(part.clause.text)
            for kind in ("submit", "change", "gives_a_value", "create")
        )
        rows = " ".join(shown_in(record) for each in own if (record := record_of(each.field)))
        is_told = any(
            agreement(terms(part.verb)[0], each)
            for each in terms(f"{rows} {' '.join(each.field.name for each in own)}")
        )
        if not (does(control, part) or is_told or (is_general and bindings)):
            return f'nothing here does "{part.verb}"'
        said = [each for each in said if each.word not in (*part.verb.split(), "rid")]
    if quantifier := next((each.word for each in said if each.word in goals["quantifier"] and each not in known), None):
        return f'"{quantifier}" asks for more judgement than can be given here'
    loose = _loose_words(said, known)
    safe = [each for each in own if each.move.action == "select" or not each.field.value]  # nothing is typed over
    named_so = {each for binding in safe for each in _last_words(request.without_facts(part.start, binding.start))}
    loose = [each for each in loose if each not in named_so]  # a field's label in other words: "born 9 March"
    return f'"{" ".join(each.word for each in loose)}" was not understood' if loose else ""


def _last_words(text: str) -> list[Term]:
    return [each for each in terms(text) if not each.filler][-1:]


def _loose_words(said: list[Term], known: Sequence[Term]) -> list[Term]:
    """But for one inside a name ("the disk space alert"), and one that only points ("this coffee")."""
    loose = []
    for before, each, after in zip([None, *said], said, [*said[1:], None], strict=False):
        is_inside = all(one and not one.filler and meet([one], known) for one in (before, after))
        points = before is not None and before.word in (_POINTERS if after is None else _POINTERS[:2])
        if is_telling(each) and not (each.word in lexicon("goals")["kind_of_record"] or meet([each], known)):
            loose += [] if is_inside or points else [each]
    return loose
