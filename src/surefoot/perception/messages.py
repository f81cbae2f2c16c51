"""What a page says in answer to an action, and whether it is good news."""

from __future__ import annotations

import re
from collections import Counter

from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Message, Tone
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import clip
from surefoot.perception.context import column_title

_MOST_MESSAGES = 5
_LONGEST_MESSAGE = 300
_FEW_TEXTS = 6
_REPORTS_AN_ACT = re.compile(r"\b(?:has been|have been|successfully)\b")
_LIVE_ROLES = ("alert", "status", "log")


def _texts(snapshot: Snapshot) -> list[Element]:
    return [each for each in snapshot.elements if each.role == "text" and len(each.name) > 1 and not each.has("label")]


def _is_marked(text: Element) -> bool:
    """Marked as news by its role, class or colour. In a table's column that marks data instead."""
    return (text.has("error") or text.has("success") or text.closest(*_LIVE_ROLES) is not None) and not column_title(
        text
    )


def _whole_sentence(text: Element) -> str:
    """A message is often broken by a link to the thing that was saved."""
    parent = text.parent
    parts = parent.children if parent else []
    inline = any(each.role == "link" for each in parts) and all(each.role in ("text", "link") for each in parts)
    return parent.text if parent and inline and len(parts) <= 5 and parent.box.height < 80 else text.name


def tone_of(text: Element, typed: frozenset[str] = frozenset()) -> Tone:
    """`typed` is what the user put in fields: an echo of "the printer doesn't work" is no refusal."""
    said = _whole_sentence(text)
    for value in typed:
        said = said.replace(value, " ")
    tone = "success" if text.has("success") else tone_of_words(said)
    # Red alone marks an error only in a sentence: headings and badges are red for other reasons.
    is_red_sentence = text.has("error") and len(said.split()) > 2 and not text.closest("heading")
    return "error" if tone == "neutral" and is_red_sentence else tone


def tone_of_words(said: str) -> Tone:
    """Bad news outweighs good manners: "Thanks, but that card is already spent" is a refusal."""
    page = lexicon("page")
    if page["refusal"].occurs_in(said) and not ("successfully" in said and " not " not in said):
        return "error"
    return "success" if page["success"].occurs_in(said) else "neutral"


def _messages(texts: list[Element], typed: frozenset[str] = frozenset()) -> list[Message]:
    found = dict.fromkeys(
        Message(clip(_whole_sentence(each), _LONGEST_MESSAGE), tone_of(each, typed)) for each in texts
    )
    return sorted(found, key=lambda message: message.tone != "error")[:_MOST_MESSAGES]


def standing_messages(snapshot: Snapshot) -> list[Message]:
    """The errors and alerts that a page shows now."""
    marked = (each for each in _texts(snapshot) if each.has("error") or each.closest("alert"))
    return _messages([each for each in marked if _is_marked(each) and lexicon("page")["refusal"].occurs_in(each.name)])


def new_messages(before: Snapshot, after: Snapshot, sent: bool) -> list[Message]:
    """Marked text that is new; and any new text, if there is little of it. `sent` says that a form or a write went out."""
    if before is after:
        return []
    old = Counter(each.name for each in _texts(before))
    refusal = lexicon("page")["refusal"]
    new, again = [], []
    for text in _texts(after):
        old[text.name] -= 1
        if old[text.name] < 0:
            new.append(text)
        elif sent and text.has("error") and text.node not in before.by_node and refusal.occurs_in(text.name):
            again.append(text)
    plain = [
        each for each in new if not column_title(each) and not each.closest("listbox", "menu", "clickable", "link")
    ]
    same_page = before.root.node == after.root.node
    asks = after.modal is not None and before.modal is None and not sent
    few = len(plain) <= _FEW_TEXTS and (sent or same_page) and not asks
    # Red on a page that was merely opened is more often decoration than news.
    news = [each for each in plain if few or (_is_marked(each) and (sent or same_page or refusal.occurs_in(each.name)))]
    if sent and not few:
        news += [each for each in plain if _REPORTS_AN_ACT.search(each.name) and len(each.name) < 160][:2]
        news += [each for each in plain if each.closest("dialog") or each.has("floating")][:2]
    typed = frozenset(each.value for each in before.fields if each.value and len(each.value) > 3)
    return _messages(news + again, typed)


def invalid_fields(snapshot: Snapshot) -> list[Element]:
    return [each for each in snapshot.fields if each.has("invalid")]


def fault_of(field: Element) -> str:
    """`@e12 "Sku" = "SKU-0007": Product with this Sku already exists.`"""
    near = (each for holder in [*field.ancestors()][:2] for each in holder.walk() if len(holder.text) < 200)
    said = field.attributes.get("problem") or next(
        (each.name for each in near if each.has("error") and each.role == "text" and not each.has("label")), ""
    )
    return f'{field.ref} "{field.name}" = "{clip(field.value or "", 60)}"' + (said and f": {said}")
