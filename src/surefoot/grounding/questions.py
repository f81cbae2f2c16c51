"""Finds an in-page confirmation prompt ("Are you sure?"), and works out which of its buttons confirms.

The code calls the prompt a question, and its confirming button the yes. `verb` is the caption of the control that opened
it, such as "Delete". An open dialog is tried first, and then a question in the page itself. The yes is known by its caption
if possible. The prompt's structure counts only if the last step sent no write, so that a question `is_expected`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from surefoot.core.lexicon import lexicon
from surefoot.core.outcome import Step
from surefoot.core.snapshot import Element, Snapshot
from surefoot.core.text import has_letters, spaced, stems, words
from surefoot.grounding.commits import looks_like_commit
from surefoot.perception.context import identity
from surefoot.perception.page_state import cookie_banner
from surefoot.perception.records import record_of
from surefoot.perception.refs import REF

_MAX_QUESTION_LENGTH = 400
_QUESTION_MARK = re.compile("[?？؟]")
_LETTER_SPACING = re.compile(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")
_COMMA = re.compile(r"[,，、،!]|\s[-–—]\s")


@dataclass(frozen=True)
class Question:
    holder: Element
    """This is the dialog or other container that holds the prompt."""
    yes: Element | None
    """This is None if the confirming button cannot be determined."""
    is_named: bool = False
    """This is true if the yes agrees, deletes or repeats the pressed control's caption. Otherwise it may be another offer."""

    @property
    def answers(self) -> list[Element]:
        return _answers(self.holder)

    @property
    def no(self) -> Element | None:
        return next((each for each in _buttons(self.holder) if each is not self.yes and declines(each)), None)

    @property
    def is_a_form(self) -> bool:
        """Returns whether the prompt has fields to fill in, so that pressing its button would do more than confirm."""
        holder = self.holder
        if self.yes and not _is_overlay(holder):  # in the page itself, only the fields that the yes would send count
            holder = self.yes.closest("form") or self.yes
        fields = [each for each in holder.walk() if each.has("editable") or each.options]
        if any(each.has("editable") and each.has("required") and not each.value for each in fields):
            return True
        # A dialog that says "Are you sure?" is still a question if it has an optional box, such as one for a reason.
        return bool(fields) and not (_is_overlay(holder) and asks_in_words(holder.text))

    def warns(self, message: str, is_error: bool, has_sent: bool) -> bool:
        """Returns whether a message that is styled as an error only warns of what confirming would do.

        `is_error` says that its words report a failure too, and `has_sent` that the step has already sent a write.
        """
        if not _is_overlay(self.holder) and (self.is_a_form or _has_a_text_box(self.holder)):
            return False  # beside a form's fields, it is about what was typed
        is_in_the_prompt = message.removesuffix("…") in self.holder.text
        # A notice with a lone OK offers no choice, and so reports a result.
        is_a_choice = len(self.answers) > 1 or (self.yes is not None and not _agrees(self.yes))
        if is_in_the_prompt and is_a_choice and not has_sent and (self.is_named or not is_error):
            return True
        return lexicon("questions")["irreversible"].is_part_of(message)


def question_on(page: Snapshot, press: Step | None = None) -> Question | None:
    """Returns the page's confirmation prompt, if any. `press` is the step that led to it."""
    pressed = press.target if press else None
    verb = pressed.name if pressed else ""
    is_expected = press is not None and not press.outcome.writes
    if dialog := _asking_dialog(page):
        return _in_dialog(dialog, verb, is_expected)
    is_asked_in_words = asks_in_words(page.root.text)
    if not (is_asked_in_words or _QUESTION_MARK.search(page.root.text)):
        return None
    new_refs = set(REF.findall(" ".join(press.outcome.change))) if press and is_expected else set()

    def may_answer(button: Element) -> bool:
        if identity(button) == pressed or (record_of(button) and not _agrees(button)):
            return False  # it is the button that was just pressed, or another row's own Delete
        if is_asked_in_words and (_agrees(button) or _repeats_verb(button, verb)):
            return True
        # Any page may have a question mark, as "Was this useful?" does, so the button needs more in its favour.
        if not (holder := _enclosing_question(button)) or _has_a_text_box(holder):
            return False
        if press and not press.outcome.navigated and button.ref in new_refs:  # the press made it appear
            return True
        submits_the_page = button.has("submits") and not record_of(button)
        # "Yes" or an expected "Delete" will do, but not "OK" or "Continue", with which many ordinary forms end.
        return submits_the_page and (_says_yes(button) or (is_expected and not _agrees(button)))

    buttons = [each for each in _buttons(page.root) if each.role == "button" and not declines(each)]
    worded = (each for each in buttons if _agrees(each) or _repeats_verb(each, verb) or _deletes(each))
    yes = _yes_by_caption(list(filter(may_answer, worded)), verb)
    return Question(_enclosing_question(yes) or yes.parent or yes, yes, is_named=True) if yes else None


def _in_dialog(dialog: Element, verb: str, is_expected: bool) -> Question | None:
    """Finds the yes by its caption, else as the one button that commits, else by ruling out those that decline."""
    offered = [each for each in _buttons(dialog) if not declines(each)]
    if yes := _yes_by_caption(offered, verb):
        return Question(dialog, yes, is_named=True)
    if yes := _only(offered, looks_like_commit):
        return Question(dialog, yes, is_named=_shares_a_word(yes, verb))
    answers = _answers(dialog)
    if not is_expected or len(answers) < 2:
        return None
    remaining = [each for each in answers if not (declines(each) or _is_marked(each, "marks_no"))]
    if len(remaining) == 1 and _shares_a_word(remaining[0], verb):
        return Question(dialog, remaining[0], is_named=True)
    if yes := _only(remaining, lambda each: _is_marked(each, "marks_yes")):  # as by the class btn-danger
        return Question(dialog, yes)
    if remaining and asks(dialog.text):
        return Question(dialog, remaining[0] if len(remaining) == 1 else None)
    return None


def _yes_by_caption(buttons: list[Element], verb: str) -> Element | None:
    """Returns the yes by its caption. The first test that any button passes must be passed by only one."""
    for test in (
        _agrees,
        lambda each: bool(words(verb)) and words(each.name) == words(verb),
        lambda each: _repeats_verb(each, verb),
        _deletes,
    ):
        if any(map(test, buttons)):
            return _only(buttons, test)
    return None


def _only(buttons: list[Element], test: Callable[[Element], bool]) -> Element | None:
    """Returns the one button that passes. Several with one caption count as one, unless they belong to a list's rows."""
    found = list(filter(test, buttons))
    is_one = len({each.name for each in found}) == 1 and (len(found) == 1 or not record_of(found[0]))
    return found[0] if is_one else None


def _has_a_text_box(holder: Element) -> bool:
    return any(each.has("editable") for each in holder.walk())


def _caption(button: Element) -> str:
    """Returns the caption without the space that is often put between the two characters of a Chinese word."""
    return _LETTER_SPACING.sub("", button.name)


def _says_yes(button: Element) -> bool:
    return _COMMA.split(_caption(button))[0] in lexicon("questions")["yes"]


def _agrees(button: Element) -> bool:
    return _says_yes(button) or lexicon("questions")["agrees"].begins(_caption(button))


def _deletes(button: Element) -> bool:
    name = _caption(button)
    return lexicon("page")["destructive"].begins(name) or lexicon("questions")["deletes"].is_part_of(name)


def _repeats_verb(button: Element, verb: str) -> bool:
    """Returns whether the button repeats the verb. A shorter caption may decline, as "Cancel" does after "Cancel order"."""
    caption, pressed = stems(button.name), stems(verb)
    return bool(pressed) and caption[:1] == pressed[:1] and (len(caption) >= len(pressed) or looks_like_commit(button))


def _shares_a_word(button: Element, verb: str) -> bool:
    return not set(stems(verb)).isdisjoint(stems(button.name)) or bool(verb and verb in button.name)


def _is_marked(button: Element, mark: str) -> bool:
    markup = " ".join(button.attributes.get(name, "") for name in ("class", "id", "name", "data-testid"))
    return lexicon("questions")[mark].occurs_in(spaced(markup))


def declines(button: Element) -> bool:
    phrases, name = lexicon("questions"), _caption(button)
    if _says_yes(button):
        return False
    is_a_no = name in lexicon("page")["dismiss"] or name in phrases["cancels"] or _COMMA.split(name)[0] in phrases["no"]
    return is_a_no or phrases["declines"].begins(name) or phrases["negates"].is_part_of(name)


def asks(text: str) -> bool:
    return bool(_QUESTION_MARK.search(text)) or asks_in_words(text)


def asks_in_words(text: str) -> bool:
    return any(lexicon("questions")[each].is_part_of(text) for each in ("asks", "irreversible"))


def _is_overlay(element: Element) -> bool:
    return element.role == "dialog" or element.has("floating")


def _asking_dialog(page: Snapshot) -> Element | None:
    short = (each for each in reversed(page.elements) if _is_overlay(each) and len(each.text) < _MAX_QUESTION_LENGTH)
    found = page.modal or next((each for each in short if each.children and asks(each.text)), None)
    return None if found is cookie_banner(page) else found


def _enclosing_question(button: Element) -> Element | None:
    """Returns the smallest container that holds both the button and a question, provided that it holds little else."""
    small = (each for each in button.ancestors() if len(each.text) < _MAX_QUESTION_LENGTH)
    return next((each for each in small if asks(each.text.replace(button.text, ""))), None)


def _buttons(holder: Element) -> list[Element]:
    return [each for each in holder.walk() if each.interactive and not each.is_field and not each.closest("navigation")]


def _answers(holder: Element) -> list[Element]:
    """Returns the buttons that answer the prompt, leaving out its close icon and links to other pages."""
    worded = (each for each in _buttons(holder) if has_letters(each.attributes.get("text", each.text)))
    return [
        each
        for each in worded
        if "icon" not in each.attributes
        and (declines(each) or not re.fullmatch(r"http[^#]*", each.attributes.get("href", "")))
    ]


def open_question(page: Snapshot, press: Step | None = None) -> Element | None:
    """Returns the confirming button of a prompt that has nothing to fill in."""
    question = question_on(page, press)
    return question.yes if question and not question.is_a_form else None
