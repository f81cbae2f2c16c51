"""Finds the messages that a page shows after an action, such as toasts, and rates each as success, error or neutral.

`new_messages` takes the text that has appeared, keeps what is highlighted or reads as a result, and drops ordinary content.
`tone_of` rates each by its words and its colour. A text `has("error")` or `has("success")` if its class or colour says so.
The lexicon holds named lists of phrases, such as "refusal" and "negation".
"""

from __future__ import annotations

import re
from collections import Counter

from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Message, Tone
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip, spaced, stem, stems, words
from surefoot.perception.columns import column_title
from surefoot.perception.context import heading_of
from surefoot.perception.records import record_of, twins

_MOST_MESSAGES = 5
_LONGEST_MESSAGE = 300
_FEW_TEXTS = 6
_REPORTS_AN_ACT = re.compile(r"\b(?:has been|have been|successfully)\b")
_AUXILIARY = re.compile(r"\b(?:the|is|are|was|were|has|have|been|now)\b")
_CLAUSE_END = re.compile(r"[.!?;:,]\s|\s[-–—]\s")
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_IN_PROGRESS = re.compile(r"\b(?:please wait|queued|in progress|one moment)\b")
_LIVE_ROLES = ("alert", "status", "log")
_CONTENT_ROLES = ("caption", "columnheader", "contentinfo", "navigation", "code", "listbox", "menu", "tablist", "link")


def _texts(snapshot: Snapshot) -> list[Element]:
    return [each for each in snapshot.elements if each.role == "text" and len(each.name) > 1 and not each.has("label")]


def is_a_notice(text: Element) -> bool:
    """Returns True for text in a live region, a toast or a similar notification."""
    notice = lexicon("safety")["notice_class"]
    holders = [text, *text.ancestors()][:3]
    is_small = (each for each in holders if len(each.text) <= _LONGEST_MESSAGE)
    has_the_class = any(notice.occurs_in(spaced(each.attributes.get("class", ""))) for each in is_small)
    return text.closest(*_LIVE_ROLES) is not None or has_the_class


def _is_highlighted(text: Element) -> bool:
    """Returns True for a notice, or a sentence in red or green. Badges, figures and headings are coloured for other reasons."""
    is_coloured = (text.has("error") or text.has("success")) and not text.closest("heading")
    return is_a_notice(text) or (is_coloured and len(text.name.split()) > 2)


def _is_content(text: Element) -> bool:
    """Returns True for ordinary content, such as table data, code or navigation, which is never a message."""
    if text.closest("alert"):
        return False
    if column_title(text):
        return True
    if is_a_notice(text):
        return False
    is_a_fault = text.has("error") and _is_highlighted(text) and tone_of_words(text.name) == "error"
    record = record_of(text)
    is_data = record is not None and len(twins(record)) > 1 and not is_a_fault
    is_code = any(each.tag in ("pre", "code") for each in text.ancestors())
    return is_data or is_code or text.closest(*_CONTENT_ROLES, "clickable") is not None


def _whole_sentence(text: Element) -> str:
    """Returns the whole sentence around the text, since a link to the saved item often splits a message."""
    parent = text.parent
    parts = parent.children if parent else []
    inline = any(each.role == "link" for each in parts) and all(each.role in ("text", "link") for each in parts)
    return parent.text if parent and inline and len(parts) <= 5 and parent.box.height < 80 else text.name


def _reports_success(text: Element, said: str, pressed: Element) -> bool:
    """Returns True if a negative message only confirms the button pressed: "Request denied" after Deny.

    "Access denied" does not, unless the page was about an access. Nor does "Request denied by the server".
    """
    dialog = pressed.closest("dialog")
    verbs = set(stems(pressed.name))
    if dialog and not any(each.has("editable") for each in dialog.walk()):
        verbs.update(stems(dialog.text)[:1])  # the verb of OK is in its question: "Deny this request?"
    clause = words(_CLAUSE_END.split(_QUOTED.sub(" ", said))[0])
    verb_at = next((at for at, each in enumerate(clause) if each.endswith("ed") and stem(each) in verbs), None)
    if verb_at is None or lexicon("safety")["contrast"].occurs_in(said):
        return False
    before_verb, after_verb = clause[:verb_at], clause[verb_at + 1 :]
    rest = " ".join(before_verb + after_verb)
    if tone_of_words(rest) == "error" or lexicon("safety")["negation"].occurs_in(rest) or "by" in after_verb:
        return False
    subject = set(stems(_AUXILIARY.sub(" ", " ".join(before_verb or after_verb))))
    if text.has("error"):  # red text is good news only if it is about the dialog or row in which the button was
        place = dialog or record_of(pressed) or pressed
        return bool(subject) and not after_verb and subject <= set(stems(f"{place.text} {heading_of(pressed)}"))
    return text.closest("status") is not None or subject <= set(stems(pressed.root.text))


def tone_of(text: Element, typed: frozenset[str] = frozenset(), pressed: Element | None = None) -> Tone:
    """Returns a message's tone. It ignores `typed` values, since an echo of "the printer doesn't work" is no error."""
    said = _whole_sentence(text)
    if pressed and tone_of_words(said) == "error" and _reports_success(text, said, pressed):
        return "success"
    for value in typed:
        said = said.replace(value, " ")
    tone = "success" if text.has("success") else tone_of_words(said)
    is_red_sentence = text.has("error") and len(said.split()) > 2 and not text.closest("heading")
    return "error" if tone == "neutral" and is_red_sentence else tone


def tone_of_words(said: str) -> Tone:
    """Returns the tone of the first clause that reports a result. An error beside a "but" outweighs the rest."""
    page, safety = lexicon("page"), lexicon("safety")
    said = _QUOTED.sub(" ", said)
    if tells_of_progress(said):
        return "neutral"
    if not page["refusal"].occurs_in(said):
        good = [each for each in _CLAUSE_END.split(said) if page["success"].occurs_in(each)]
        return "success" if good and not any(map(safety["negation"].occurs_in, good)) else "neutral"
    if safety["contrast"].occurs_in(said):
        return "error"
    for clause in _CLAUSE_END.split(said):
        is_negative = page["refusal"].occurs_in(clause)
        if safety["reported"].occurs_in(clause) and not safety["negation"].occurs_in(clause):
            # "Failed job deleted" is good news, and "Invalid form submitted" is not.
            return "neutral" if is_negative and "successfully" not in clause.lower() else "success"
        if is_negative:
            break
    return "error"


def _messages(
    texts: list[Element], typed: frozenset[str] = frozenset(), pressed: Element | None = None
) -> list[Message]:
    found = dict.fromkeys(
        Message(clip(_whole_sentence(each), _LONGEST_MESSAGE), tone_of(each, typed, pressed)) for each in texts
    )
    return sorted(found, key=lambda message: message.tone != "error")[:_MOST_MESSAGES]


def standing_messages(snapshot: Snapshot) -> list[Message]:
    """Returns the errors that the page currently shows."""
    marked = (
        each for each in _texts(snapshot) if (each.has("error") and _is_highlighted(each)) or each.closest("alert")
    )
    return _messages([each for each in marked if tone_of_words(each.name) == "error" and not _is_content(each)])


def new_messages(before: Snapshot, after: Snapshot, sent: bool, pressed: Element | None = None) -> list[Message]:
    """Returns the messages among the new text. `sent` means that a form or write was sent, and `pressed` is its button."""
    if before is after:
        return []
    old = Counter(each.name for each in _texts(before))
    new, repeated_errors = [], []
    for text in _texts(after):
        old[text.name] -= 1
        if old[text.name] < 0:
            new.append(text)
        elif sent and text.has("error") and text.node not in before.by_node and tone_of_words(text.name) == "error":
            repeated_errors.append(text)  # the same words in a new node: it was refused again
    typed = frozenset(each.value for each in before.fields if each.value and len(each.value) > 3)
    is_response = sent or before.root.node == after.root.node  # as opposed to a page that was merely opened
    opens_a_question = after.modal is not None and before.modal is None and not sent
    is_small_change = is_response and not opens_a_question and sum(not column_title(each) for each in new) <= _FEW_TEXTS

    def is_message(text: Element) -> bool:
        if _is_highlighted(text):  # an error always counts, but other colour may be decoration
            return sent or is_small_change or (is_response and is_a_notice(text)) or tone_of(text) == "error"
        if is_small_change:
            answers_the_form = sent and not text.closest("heading") and text.name not in typed
            return tone_of(text, typed) != "neutral" or answers_the_form
        # Among much new text, it must say "has been ..." or the like, or else have a tone and float as a toast does.
        floats = text.closest("dialog") is not None or text.has("floating")
        is_a_report = _REPORTS_AN_ACT.search(text.name) or (floats and tone_of(text, typed) != "neutral")
        return sent and bool(is_a_report) and len(text.name) < 160

    news = [*filter(is_message, new), *filter(_is_highlighted, repeated_errors)]
    return _messages([each for each in news if not _is_content(each)], typed, pressed if sent else None)


def tells_of_progress(said: str) -> bool:
    """Returns True for "Saving…" and "Your order is queued", and False for "Saving is automatic"."""
    safety = lexicon("safety")
    if safety["unsaved"].occurs_in(said):
        return "no" not in words(said)  # "No unsaved changes"
    is_terse = len(words(said)) <= 2 or said.endswith(("…", "...", "%")) or _IN_PROGRESS.search(said.lower())
    return bool(is_terse) and safety["in_progress"].occurs_in(said) and not safety["reported"].occurs_in(said)


def work_in_progress(before: Snapshot, now: Snapshot) -> tuple[str, str]:
    """Returns two texts, either of which may be empty: a busy indicator new since `before`, and an unsaved-changes notice."""
    old = Counter(each.name for each in before.elements if each.role in ("text", "button"))
    was_busy = any(each.has("busy") for each in before.elements)
    at_work = unsaved = ""
    for each in now.elements:
        if each.has("busy") and not (was_busy or each.has("offscreen")):
            at_work = at_work or each.text or "busy"
        elif each.role in ("text", "button") and len(each.name) < 100 and tells_of_progress(each.name):
            if lexicon("safety")["unsaved"].occurs_in(each.name):
                unsaved = each.name if each.role == "text" and not _is_content(each) else unsaved
            elif not (old[each.name] or _is_content(each) or each.closest("heading")):
                at_work = each.name
    return clip(at_work, 100), unsaved


def invalid_fields(snapshot: Snapshot) -> list[Element]:
    return [each for each in snapshot.fields if each.has("invalid")]


def fault_of(field: Element) -> str:
    """Describes an invalid field, as in `@e12 "Sku" = "SKU-0007": Product with this Sku already exists.`"""
    near = (each for holder in [*field.ancestors()][:2] for each in holder.walk() if len(holder.text) < 200)
    said = field.attributes.get("problem") or next(
        (each.name for each in near if each.has("error") and each.role == "text" and not each.has("label")), ""
    )
    return f'{field.ref} "{field.name}" = "{clip(field.value or "", 60)}"' + (said and f": {said}")
