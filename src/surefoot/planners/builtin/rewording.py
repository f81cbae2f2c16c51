"""One piece of a goal put as plain orders, however politely, passively or backwards it was said."""

from __future__ import annotations

import re

from surefoot.core.lexicon import lexicon
from surefoot.core.text import words
from surefoot.planners.builtin.literals import masked
from surefoot.planners.builtin.verbs import (
    WORD,
    after_words,
    as_an_order,
    begins_with_a_verb,
    is_a_step,
    leading,
    verb_of,
)

_MAY_BEGIN_A_LABEL = ("first", "last", "second", "next", "third", "step", "right", "action", "task", "goal", "steps")
_DOER = re.compile(r"(?:(?:when|given) )?(?:i|we|you|(?:the )?(?:user|tester|admin|agent)) (?=[a-z])", re.I)
_INFLECTED = re.compile(
    r"""(?:(?:by|mind|try|start|begin|having|after|once)\ (?:you(?:'ve|\ have)\ )?)?
        (?P<step>[a-z]+(?:ing|ed|s)(?:$|\ (?:(?:the|an?|to|on|in|into|it)\b|for\b|(?-i:[A-Z\d/])).*))""",
    re.I | re.X,
)
_PASSIVE = re.compile(r"(?P<thing>.+?) (?:is|are|gets?) (?:then |to be )?(?P<done>[a-z]+ed)(?P<rest> .*)?")
_WISH = re.compile(
    r"""(?: (?:get|have|wants|(?:i|we)\ (?:want|need|would\ like)|(?:i|we)'d\ like)\ (?!an?\ )(?P<wanted>.+?)(?:\ to\ be)?
          | (?P<thing>.+?)\ (?:(?:needs?|has|have|is|are)\ to\ be|(?:should|must|can)\ (?:now\ )?be|needs?) )
        \ (?P<done>[a-z]+(?:ed|ing))(?P<rest>\ (?:to|as|from|with|for|on|off|in|now|please)\b.*)?""",
    re.I | re.X,
)
_TO_BE_DONE = re.compile(r"be ([a-z]+ed\b.*)")
_THE_FORM_FOR = re.compile(
    r"(?:open|go to|bring up) the (edit)(?:ing)? (?:form|page|screen|view|dialog) (?:for|of) (.+)", re.I
)
_AFTER = re.compile(r"(?P<second>.+?),? (?:after|once you have|once you've) (?P<first>.+)", re.I)
_BEFORE = re.compile(r"(?P<first>.+?) before (?:you )?(?P<second>(?:sav|submit|click|press|send|hit|confirm).*)", re.I)
_BY_DOING = re.compile(r"[A-Za-z]+(?P<object>(?: [a-z]+)*) by (?P<first>(?:click|press|open|select|choos)ing .+)")


def as_orders(text: str) -> list[str]:
    """Usually one. "Save after ticking Agree" is two, and names its second step first."""
    text = _in_the_active(_uninflected(text))
    hidden = masked(text)
    if (found := _AFTER.fullmatch(hidden)) and is_a_step(first := as_an_order(_part(text, found, "first"))):
        return [first, _part(text, found, "second")]
    if found := _BEFORE.fullmatch(hidden):
        return [_part(text, found, "first"), as_an_order(_part(text, found, "second"))]
    if (found := _BY_DOING.fullmatch(hidden)) and begins_with_a_verb(text) and _says_nothing(found["object"]):
        return [as_an_order(_part(text, found, "first"))]
    if found := _THE_FORM_FOR.fullmatch(text):
        return [f"{found[1]} {found[2]}"]
    if (found := _TO_BE_DONE.fullmatch(text)) and as_an_order(found[1]) != found[1]:
        return [as_an_order(found[1])]
    return [re.sub(r"^call it\b", "name it", text, flags=re.I)]


def _says_nothing(text: str) -> bool:
    """Only such words may be dropped. Any other could be a condition."""
    return all(each in lexicon("goals")["thing"] or each in ("the", "your") for each in words(text))


def _part(text: str, found: re.Match[str], name: str) -> str:
    return text[slice(*found.span(name))] if found[name] else ""


def _uninflected(text: str) -> str:
    """ "The tester opens Surveys", "I press Save" and "clicking Design" are steps. "Types" alone is a link."""
    doer = _DOER.match(text)
    rest = text[doer.end() :] if doer else text
    if doer and is_a_step(rest):
        return rest
    found = _INFLECTED.fullmatch(masked(rest))
    step = _part(rest, found, "step") if found else ""
    is_a_label = step[:1].isupper() or (" " not in step and not step.startswith(("sav", "submit", "confirm")))
    return as_an_order(step) if not is_a_label and is_a_step(as_an_order(step)) else text


def _in_the_active(text: str) -> str:
    """From "get it published", "it needs to be published" and "Submit is pressed" to the order."""
    hidden = masked(text)
    found = _WISH.fullmatch(hidden) or _PASSIVE.fullmatch(hidden)
    if not found or (verb := as_an_order(found["done"])) == found["done"] or "yourself" in words(text):
        return text
    thing = _part(text, found, "thing") or _part(text, found, "wanted")
    if found.re is _PASSIVE and (not is_a_step(verb) or verb_of(text)[0] or (thing[1:].islower() and " " in thing)):
        return text  # "a dialog is opened" only says what will be seen
    return f"{verb} {re.sub(r'^(The|Its|My|Our) ', lambda each: each[0].lower(), thing)}{_part(text, found, 'rest')}"


def without_lead_in(text: str) -> str:
    """ "Next" alone is a button's name, and "First name: Ada" a field's; neither is a lead-in."""
    text = text.lstrip(" :,")
    while (count := leading(text, lexicon("goals")["lead_in"])) and (rest := after_words(text, count)):
        if text.lower().startswith("let "):  # not "let's"
            return text
        if words(text)[0] in _MAY_BEGIN_A_LABEL and count == 1 and not _leads_to_an_order(text, rest):
            break
        text = rest
    if text in lexicon("goals")["lead_in"] and text.lower() not in ("next", "last"):
        return ""
    return _from_its_verb(text)


def without_closing_lead_in(place: str) -> str:
    """In "on order 12 could you click Actions" it stands between the place and the verb."""
    starts = (each.start() for each in WORD.finditer(masked(place)) if each[0].islower())
    return place[: next((at for at in starts if place[at:] in lexicon("goals")["lead_in"]), None)].strip()


def _leads_to_an_order(text: str, rest: str) -> bool:
    is_a_heading = re.match(r"(?:task|goal|steps):", text, re.I) is not None
    return is_a_heading or bool(verb_of(without_lead_in(rest))[0])


def _from_its_verb(text: str) -> str:
    """ "What I usually do is click Reports": all before the verb is small talk."""
    talk = lexicon("goals")["talk"]
    for count, word in enumerate(WORD.finditer(masked(text))):
        rest = text[word.start() :]
        if is_a_step(rest) and (not count or word[0].islower()):
            return rest
        if text.endswith("?") or word[0].lower() in ("will", "would", "can", "could", "should"):
            break  # "should I click Delete?" and "I will click Save" give no order
        if word[0] not in talk or word[0].lower() in ("the", "a", "my", "your", "this"):
            break
    return text


def without_tail(text: str) -> str:
    said, tail = words(masked(text)), lexicon("goals")["tail"]
    spans = [each.start() for each in WORD.finditer(masked(text))]
    for start in range(1, len(said)):
        if tail.at(said, start) == len(said) - start and len(spans) == len(said) and text[spans[start]].islower():
            return without_tail(text[: spans[start]].rstrip(" ,("))
    return text
