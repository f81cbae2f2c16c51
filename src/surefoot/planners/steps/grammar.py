"""Defines the grammar of plain steps, as a table of forms: each is a pattern with the call that it compiles to.

In a pattern, an upper-case word such as TARGET stands for its entry in `_PARTS`. The goal's quotations and `{NAME}`
placeholders are masked with control characters before it is matched. In a call, `$name` is the text of that group, and
an argument whose group did not match is left out.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from surefoot.policy.addresses import ADDRESS

# A mask is as long as its text: a quotation becomes \x01\x02\x02..., and a placeholder \x03\x03\x03...
QUOTE_STARTS, QUOTE_GOES_ON, SLOT = "\x01", "\x02", "\x03"

Kind = Literal[
    "login",
    "click",  # may commit, and so may lead to a question
    "open",  # leads somewhere
    "path",  # the first part of a path with no verb, which may not commit
    "go",  # leaves the page, or sends what it holds
    "set",  # gives a field a value that is to be saved
    "enter",  # gives a field a value, and no more
    "answer",  # answers a question that the page has asked
    "look",  # changes nothing
    "read",  # gives the result, and so comes last
    "unsaved",  # leaves out the Save, and so comes last
]

# These join steps, or make a condition, a count or a reference. A name that holds one must be quoted.
_KEYWORDS = (
    "and|then|or|but|if|unless|when|whenever|once|until|while|after|before|except|without|only|not|never|don't|dont"
    "|twice|again|times|each|every|it|them|him|her|which|who|whose|where|so|because"
)
_NO_KEYWORD = rf"(?!(?-i:{_KEYWORDS})(?![\w@-]|\.\w))"
# A word may have , . : or ? inside it, as in 1,250.50, and keeps the comma before a year, as in May 3, 2031.
_CHARACTERS = r"(?:[^\s,;.:?()\x01\x02]|[,.:?](?=[^\s,;.)])|(?<=\d),(?= \d{4}\b))"
_WORD = rf"{_NO_KEYWORD}(?!>){_CHARACTERS}++"
_QUOTATION = r"\x01\x02++"
# A name is a quotation or up to eight words. A label is a name that does not begin with a lower-case a to z.
_NAME = rf"(?:{_QUOTATION}(?: {_WORD})??|(?!(?-i:all|any|an?|the) ){_WORD}(?: (?!(?-i:that) ){_WORD}){{0,7}}?)"
_LABEL = rf"(?:{_QUOTATION}|(?-i:(?![a-z])){_NAME})"
# Lower-case words may describe a value and not be one: blank, tomorrow, my address. So an unquoted value is made of
# other words, such as Ada or 12. A text may also be one lower-case word, as in "type kettle".
_DATUM = rf"(?!(?-i:[a-zß-öø-ÿα-ωа-я'’!?-]++)(?![^\s,;.)]|\.\w)){_WORD}"
_VALUE = rf"(?:{_QUOTATION}|{_DATUM}(?: {_DATUM}){{0,7}}?)"
_TEXT = rf"(?:{_VALUE}|{_WORD})"
_ROWS = (
    rf"(?:(?:in|on|of|for|from) the row(?: of| for)?|next to) (?P<row>{_NAME})",
    rf"in (?P<row_owner>{_NAME})(?<=['’]s) row",
    rf"in the (?P<row_name>{_LABEL}) row",
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_KEYS = (
    r"(?:(?:ctrl|control|shift|alt|cmd|command|meta)\+)+\w+|f\d{1,2}|enter|return|tab|escape|esc|space|backspace"
    r"|arrow(?:up|down|left|right)|page(?:up|down)"
)
_PARTS = {
    "TARGET": rf"(?:the )?(?P<target>{_NAME})",
    "LABEL": rf"(?:the )?(?P<target>{_LABEL})",
    "OTHER": rf"(?:the )?(?P<other>{_NAME})",
    "ROW": rf"(?: (?:{'|'.join(_ROWS)}))?",
    "VALUE": rf"(?P<value>{_VALUE})",
    "TEXT": rf"(?P<value>{_TEXT})",
    "WORDS": rf"(?P<value>{_NAME})",
    "USER": rf"(?P<user>{_TEXT})",
    "PASSWORD": rf"(?P<password>{_QUOTATION}|(?!password\b)[^\s,;]+?)",
    "ADDRESS": rf"(?P<url>{ADDRESS.pattern}|/[^\s,;]*?)",
    "INTO": "(?:into|in|as|for)",
    "PAGE": "(?:it|the page)",
    "DIALOG": "(?: the)?(?: (?:dialog|prompt|question|pop-?up))",
}

SEPARATOR = re.compile(r"(?:[\s,;]|\.(?!\S)|(?:and|then|please)(?=[\s,])|(?<![^\n])(?:\d+[.)]|[-*])(?=\s))*+", re.I)
STEP_ENDS = r"(?=[ \t]*(?:$|[\r\n,;(>]|\.(?!\S))|\s+(?:and|then)\s)"
ORDINALS = {word: str(number) for number, word in enumerate(_ORDINALS, 1)}


@dataclass(frozen=True)
class Form:
    kind: Kind
    written: str
    call: str
    follows: str = ""
    """If it is set, this form has no verb, and may only follow a form with the same value in `begins`."""
    begins: str = ""
    """It names a verb that the next step may leave out, as in "set A to 1 and B to 2"."""

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Returns the pattern, which is compiled on first use, since a goal needs few of the forms."""
        expanded = re.sub(r"\b[A-Z]{3,}\b", lambda part: _PARTS[part[0]], self.written)
        return re.compile(expanded.replace(" ", r"[^\S\r\n]++") + STEP_ENDS, re.I)

    @cached_property
    def opening(self) -> re.Pattern[str]:
        """Returns a cheap pattern for the first word, which rules out most forms without compiling them."""
        verbs = re.match(r"\(\?:[a-z|' -]+\)(?= )|[a-z]+(?= )", self.written)
        return re.compile(verbs[0].replace(" ", r"\s+") if verbs else "", re.I)


_SET = "fill($target, $value, row=$row)"
_CLICK = "click($target, row=$row)"
_SIGN_IN = "log_in($user, $password)"

FORMS = (
    # Logging in
    Form(
        "login",
        "(?:log in|login|sign in) (?:to ADDRESS )?(?:as|with user(?:name)?) USER,? "
        "(?:(?:with|using)(?: the)?(?: password)?|(?:and )?password|/) PASSWORD",
        _SIGN_IN,
    ),
    Form("login", r"\(user(?:name)?:? USER, password:? PASSWORD\)", _SIGN_IN),
    # Tables
    Form("go", "(?:go to|open) page (?P<number>[1-9]\\d*|\x03+)", "go_to_page($number)"),
    Form(
        "go",
        "sort by TARGET,? (?:descending|(?:highest|largest|newest|latest) first)",
        "sort_by($target, descending=True)",
    ),
    Form("go", "sort by TARGET(?:,? (?:ascending|(?:lowest|smallest|oldest|earliest) first))?", "sort_by($target)"),
    Form(
        "enter",
        f"double-click TARGET cell (?:for|of) (?P<row>{_NAME}),? (?:and|then) type TEXT(?:,? (?:and|then) press enter)?",
        _SET,
    ),
    Form("click", f"double-click TARGET cell (?:for|of) (?P<row>{_NAME})", "click($target, double=True, row=$row)"),
    # Sending, and answering
    Form("click", "(?:save|submit)(?: it| the form|(?: the)? changes)?", "submit_form()"),
    Form("unsaved", "(?:but )?(?:don['’]t|do not) (?:save|submit)(?: it)?", ""),
    Form("answer", "(?:confirm|accept)(?: it|DIALOG)?", "confirm()"),
    Form("answer", "dismiss(?: it|DIALOG)?", "confirm(accept=False)"),
    Form("look", "(?:close the (?:dialog|pop-?up|banner)|(?:decline|reject)(?: the)? cookies)", "clear_way()"),
    Form("click", f"press (?P<key>{_KEYS})(?: in TARGET)?", "press($key, target=$target)"),
    Form("click", r"press the (?P<key>\S+) key(?: in TARGET)?", "press($key, target=$target)"),
    # Pointer and page
    Form("go", "(?:go to|open|visit|on|at) ADDRESS", "navigate($url)"),
    Form("go", "go back", "back()"),
    Form("go", "reload(?: the page)?", "reload()"),
    Form("go", f"switch to the (?P<ordinal>{'|'.join(_ORDINALS)}) tab", 'tab("switch", $ordinal)'),
    Form("go", r"switch to tab (?P<value>\d+)", 'tab("switch", $value)'),
    Form("go", "close the tab", 'tab("close")'),
    Form("look", "scroll (?:down )?to the (?:bottom|end)", 'scroll("down", to_end=True)'),
    Form("look", "scroll (?:up )?to the top", 'scroll("up", to_end=True)'),
    Form("look", "scroll (?P<direction>up|down|left|right)", "scroll($direction)"),
    Form("look", "scroll (?:down )?to TARGET", "scroll(target=$target)"),
    Form("look", "hover (?:over )?TARGET(?:ROW)", "hover($target, row=$row)"),
    Form(
        "click",
        r"(?:hold|press and hold) TARGET(?: for (?P<number>\d+) seconds?)?",
        "hold($target, seconds=$number)",
    ),
    Form("click", f"drag TARGET (?:into|onto|to) (?:the )?+(?P<other>{_LABEL})", "drag($target, $other)"),
    # Going and clicking
    Form("click", "(?:click|press) (?:on )?+TARGET(?:ROW)", _CLICK, begins="path"),
    Form("click", "double-click (?:on )?+TARGET(?:ROW)", "click($target, double=True, row=$row)"),
    Form("click", "right-click (?:on )?+TARGET(?:ROW)", 'click($target, button="right", row=$row)'),
    Form("open", "(?:open|go to) TARGET(?:ROW)", _CLICK, begins="path"),
    # Searching and files
    Form("go", "search for WORDS", "search_site($value)"),
    Form("enter", "(?:attach|upload) WORDS (?:as|to|into) TARGET", "upload($target, $value)"),
    Form("enter", f"(?:attach|upload) (?P<value>{_QUOTATION}|\x03+|\\S+\\.\\w+)", 'upload("file", $value)'),
    Form("go", "download TARGET(?:ROW)", "download($target, row=$row)"),
    # Fields
    Form("set", "(?:set|change) TARGET(?:ROW) to VALUE", _SET, begins="set"),
    Form("set", "clear TARGET", 'fill($target, "")'),
    Form("set", "(?:turn|switch) on TARGET(?:ROW)", "check($target, row=$row)"),
    Form("set", "(?:turn|switch) off TARGET(?:ROW)", "check($target, on=False, row=$row)"),
    Form("set", "(?:turn|switch) TARGET(?:ROW) on", "check($target, row=$row)"),
    Form("set", "(?:turn|switch) TARGET(?:ROW) off", "check($target, on=False, row=$row)"),
    Form("enter", "(?:tick|check) (?!that )TARGET(?:ROW)", "check($target, row=$row)"),
    Form("enter", "(?:untick|uncheck) TARGET(?:ROW)", "check($target, on=False, row=$row)"),
    Form("enter", "fill (?:in )?TARGET(?:ROW) with TEXT", _SET, begins="fill"),
    Form("enter", "type TEXT INTO TARGET(?:ROW)", _SET, begins="type"),
    Form("enter", "enter VALUE INTO TARGET(?:ROW)", _SET, begins="type"),
    Form("enter", "type TEXT", "type_text($value)"),
    Form("enter", "(?:pick|choose|select) VALUE (?:from|in|on) the calendar", "pick_date($value)"),
    Form("enter", "(?:pick|choose|select) TEXT from the (?:list|dropdown)", "choose_option($value)"),
    Form("enter", "(?:pick|choose|select) TEXT (?:INTO|from) TARGET(?:ROW)", "select($target, $value, row=$row)"),
    Form("enter", "(?:pick|choose|select) TEXT", "choose_option($value)"),
    # Waiting, checking and reading
    Form(
        "look",
        "wait (?:until PAGE (?:says|shows)|for) (?P<text>\x01\x02+|\x03+)",
        "wait($text, seconds=3600)",
    ),
    Form("look", "wait until (?P<text>\x01\x02+|\x03+) is gone", "wait($text, gone=True, seconds=3600)"),
    Form("look", "(?:make sure|check) (?:that )?PAGE (?:says|shows) (?P<text>\x01\x02+|\x03+)", "assert_($text)"),
    Form(
        "read",
        rf"list (?:the )?(?P<columns>{_NAME}(?:(?:,? and|,) (?:the )?{_NAME}){{0,30}}?)(?: of OTHER)?(?=[\s.]*$)",
        "done(data=extract($other, columns=$columns, all_pages=True))",
    ),
    Form("read", r"what is TARGET(?:ROW)\??", "done(read_fact($target, row=$row))"),
    # With no verb
    Form("open", "> LABEL", _CLICK, follows="path", begins="path"),
    Form("path", "LABEL(?= >)", _CLICK, begins="path"),
    Form("set", "LABEL to VALUE", _SET, follows="set", begins="set"),
    Form("enter", "LABEL with TEXT", _SET, follows="fill", begins="fill"),
    Form("enter", "VALUE (?:into|as) TARGET", _SET, follows="type", begins="type"),
    Form("enter", rf"(?P<target>{_QUOTATION}|{_WORD}(?: {_WORD}){{0,2}}?): VALUE", _SET),
)
