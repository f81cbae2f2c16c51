"""The button that sends a form."""

from __future__ import annotations

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.grounding.commits import looks_destructive, looks_like_commit
from surefoot.grounding.terms import agreement, terms
from surefoot.perception.context import column_title, form_of, record_of


def send_button(field: Element, page: Snapshot, verb: str = "") -> Element | None:
    """The plainest button that sends the form that a field is in: "Save", rather than "Save and add another"."""
    form = form_of(field)
    holders = [*field.ancestors()]
    for holder in holders[holders.index(form) :] if form else holders:
        buttons = [each for each in holder.walk() if _sends(each, field) and not page.behind_modal(each)]
        if buttons:
            return _plainest(buttons, verb)
    return None


def _sends(button: Element, field: Element) -> bool:
    if button.is_field or button.children or looks_destructive(button) or button.name in lexicon("page")["dismiss"]:
        return False
    form = button.closest("form")
    if form not in (None, field.closest("form")) or (button.closest("navigation") and not form):
        return False
    if record_of(button) not in (None, record_of(field)) and column_title(button):
        return False
    says_so = button.name in lexicon("goals")["submit"] or (
        looks_like_commit(button) and lexicon("goals")["submit"].begins(button.name)
    )
    says_so = says_so or (button.has("guessed") and any(each.senses & {"save", "send"} for each in terms(button.name)))
    return button.has("submits") or (
        says_so and (button.role != "link" or button.name in lexicon("goals")["submit"]) and len(button.name) < 30
    )


def _plainest(buttons: list[Element], verb: str) -> Element | None:
    def fit(button: Element) -> tuple[bool, bool, float, bool, bool]:
        shown = terms(button.name)
        named = max(
            (agreement(asked, each) for asked in terms(verb) if not asked.filler for each in shown), default=0.0
        )
        saves = any(each.senses & {"save", "send"} for each in shown)
        return button.interactive, "and" not in (each.word for each in shown), named, saves, button.has("submits")

    best = max(map(fit, buttons))
    equals = [each for each in buttons if fit(each) == best]
    plainest = min(equals, key=lambda each: len(each.name))
    # Among unlike buttons of which none says "save" or what was asked, such as Approve and Reject, there is no default.
    unlike = len({each.name for each in equals}) > 1 and not (best[2] or best[3])
    commits = [each for each in equals if lexicon("goals")["submit"].begins(each.name)]
    return (commits[0] if len({each.name for each in commits}) == 1 else None) if unlike else plainest
