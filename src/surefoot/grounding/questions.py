"""Finding the "are you sure?" that a page has drawn, and which of its buttons is the yes."""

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

_LONGEST_QUESTION = 400
_QUESTION_MARK = re.compile("[?？؟]")
_LETTER_SPACING = re.compile(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")
_COMMA = re.compile(r"[,，、،!]|\s[-–—]\s")


@dataclass(frozen=True)
class Question:
    holder: Element
    yes: Element | None
    """None if it cannot be told which of its buttons that is."""
    is_named: bool = False
    """Whether the yes says yes, deletes or repeats the control that was pressed. Otherwise it may be another offer."""

    @property
    def answers(self) -> list[Element]:
        return _answers(self.holder)

    @property
    def no(self) -> Element | None:
        return next((each for each in _buttons(self.holder) if each is not self.yes and declines(each)), None)

    @property
    def is_a_form(self) -> bool:
        """With something to fill in, pressing its button is more than a yes."""
        holder = self.holder if _floats(self.holder) or not self.yes else self.yes.closest("form") or self.yes
        fields = [each for each in holder.walk() if each.has("editable") or each.options]
        is_unfinished = any(each.has("editable") and each.has("required") and not each.value for each in fields)
        return is_unfinished or (bool(fields) and not (_floats(holder) and asks_in_words(holder.text)))

    def warns(self, said: str, is_gloomy: bool, has_sent: bool) -> bool:
        """Whether a message is its warning of what a yes would do. A notice with a lone OK reports what has happened."""
        if not _floats(self.holder) and (self.is_a_form or any(each.has("editable") for each in self.holder.walk())):
            return False
        is_in_it = said.removesuffix("…") in self.holder.text
        is_a_choice = len(self.answers) > 1 or (self.yes is not None and not _agrees(self.yes))
        is_harmless = is_in_it and is_a_choice and not has_sent and (self.is_named or not is_gloomy)
        return is_harmless or lexicon("questions")["irreversible"].is_part_of(said)


def question_on(page: Snapshot, press: Step | None = None) -> Question | None:
    """`press` is the step that has led to it. Only after one that sent nothing may structure alone tell the yes."""
    pressed = press.target if press else None
    verb = pressed.name if pressed else ""
    is_awaited = press is not None and not press.outcome.writes
    if dialog := _asking_dialog(page):
        return _in_dialog(dialog, verb, is_awaited)
    is_asked = asks_in_words(page.root.text)
    if not (is_asked or _QUESTION_MARK.search(page.root.text)):
        return None
    came = set(REF.findall(" ".join(press.outcome.change))) if press and is_awaited else set()

    def may_answer(button: Element) -> bool:
        """On the page itself, a record's own "Delete" answers nothing, and nor does the Yes of "Was this useful?"."""
        if identity(button) == pressed or (record_of(button) and not _agrees(button)):
            return False
        if is_asked and (_agrees(button) or _repeats(button, verb)):
            return True
        if not (holder := _asked_around(button)) or any(each.has("editable") for each in holder.walk()):
            return False
        is_inline = press is not None and not press.outcome.navigated and button.ref in came
        is_lone = button.has("submits") and not record_of(button)
        return is_inline or (is_lone and (_says_yes(button) or (is_awaited and not _agrees(button))))

    buttons = [each for each in _buttons(page.root) if each.role == "button" and not declines(each)]
    yes = _by_words([each for each in buttons if _is_a_candidate(each, verb) and may_answer(each)], verb)
    return Question(_asked_around(yes) or yes.parent or yes, yes, is_named=True) if yes else None


def _in_dialog(dialog: Element, verb: str, is_awaited: bool) -> Question | None:
    answers = _answers(dialog)
    offered = [each for each in _buttons(dialog) if not declines(each)]
    if yes := _by_words(offered, verb):
        return Question(dialog, yes, is_named=True)
    if yes := _only(offered, looks_like_commit):
        return Question(dialog, yes, is_named=_shares_a_word(yes, verb))
    if not is_awaited:
        return None
    others = [each for each in answers if not (declines(each) or _is_marked(each, "marks_no"))]
    is_a_choice = len(answers) > 1
    if len(others) == 1 and is_a_choice and _shares_a_word(others[0], verb):
        return Question(dialog, others[0], is_named=True)
    if not (is_a_choice and others):
        return None
    if yes := _only(others, lambda each: _is_marked(each, "marks_yes")):
        return Question(dialog, yes)
    if not asks(dialog.text):
        return None
    return Question(dialog, others[0] if len(others) == 1 else None)


def _by_words(buttons: list[Element], verb: str) -> Element | None:
    """The first test that any button passes must be passed by just one."""
    for test in (
        _agrees,
        lambda each: words(each.name) == words(verb) != (),
        lambda each: _repeats(each, verb),
        _deletes,
    ):
        if any(map(test, buttons)):
            return _only(buttons, test)
    return None


def _only(buttons: list[Element], test: Callable[[Element], bool]) -> Element | None:
    found = list(filter(test, buttons))
    is_one = len({each.name for each in found}) == 1 and (len(found) == 1 or not record_of(found[0]))
    return found[0] if is_one else None


def _is_a_candidate(button: Element, verb: str) -> bool:
    return _agrees(button) or _repeats(button, verb) or _deletes(button)


def _caption(button: Element) -> str:
    """A Chinese word of two characters is often drawn with a space between them."""
    return _LETTER_SPACING.sub("", button.name)


def _says_yes(button: Element) -> bool:
    return _COMMA.split(_caption(button))[0] in lexicon("questions")["yes"]


def _agrees(button: Element) -> bool:
    return _says_yes(button) or lexicon("questions")["agrees"].begins(_caption(button))


def _deletes(button: Element) -> bool:
    name = _caption(button)
    return lexicon("page")["destructive"].begins(name) or lexicon("questions")["deletes"].is_part_of(name)


def _repeats(button: Element, verb: str) -> bool:
    """In any language, what is left of "Cancel order" without its last word may be the no."""
    said, pressed = stems(button.name), stems(verb)
    return bool(pressed) and said[:1] == pressed[:1] and (len(said) >= len(pressed) or looks_like_commit(button))


def _shares_a_word(button: Element, verb: str) -> bool:
    return not set(stems(verb)).isdisjoint(stems(button.name)) or bool(verb and verb in button.name)


def _is_marked(button: Element, mark: str) -> bool:
    markup = " ".join(button.attributes.get(name, "") for name in ("class", "id", "name", "data-testid"))
    return lexicon("questions")[mark].occurs_in(spaced(markup))


def declines(button: Element) -> bool:
    said, name = lexicon("questions"), _caption(button)
    if _says_yes(button):
        return False
    is_a_no = name in lexicon("page")["dismiss"] or name in said["cancels"] or _COMMA.split(name)[0] in said["no"]
    return is_a_no or said["declines"].begins(name) or said["negates"].is_part_of(name)


def asks(text: str) -> bool:
    return bool(_QUESTION_MARK.search(text)) or asks_in_words(text)


def asks_in_words(text: str) -> bool:
    return any(lexicon("questions")[each].is_part_of(text) for each in ("asks", "irreversible"))


def _floats(element: Element) -> bool:
    return element.role == "dialog" or element.has("floating")


def _asking_dialog(page: Snapshot) -> Element | None:
    short = (each for each in reversed(page.elements) if _floats(each) and len(each.text) < _LONGEST_QUESTION)
    found = page.modal or next((each for each in short if each.children and asks(each.text)), None)
    return None if found is cookie_banner(page) else found


def _asked_around(button: Element) -> Element | None:
    """The least part of the page that holds both the button and a question, if it holds little else."""
    small = (each for each in button.ancestors() if len(each.text) < _LONGEST_QUESTION)
    return next((each for each in small if asks(each.text.replace(button.text, ""))), None)


def _buttons(holder: Element) -> list[Element]:
    return [each for each in holder.walk() if each.interactive and not each.is_field and not each.closest("navigation")]


def _answers(holder: Element) -> list[Element]:
    """Not the cross in the corner, nor a link to something to read."""
    worded = (each for each in _buttons(holder) if has_letters(each.attributes.get("text", each.text)))
    return [
        each
        for each in worded
        if "icon" not in each.attributes
        and (declines(each) or not re.fullmatch(r"http[^#]*", each.attributes.get("href", "")))
    ]


def open_question(page: Snapshot, press: Step | None = None) -> Element | None:
    """Returns the yes of a question that needs nothing else."""
    question = question_on(page, press)
    return question.yes if question and not question.is_a_form else None
