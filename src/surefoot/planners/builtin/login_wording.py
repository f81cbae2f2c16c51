"""Finding a login in a goal, wherever it is put."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from surefoot.core.lexicon import lexicon
from surefoot.planners.builtin.facts import facts_in
from surefoot.planners.builtin.literals import QUOTED, unquoted
from surefoot.planners.builtin.rewording import without_lead_in
from surefoot.planners.builtin.verbs import begins_with_a_verb, verb_of
from surefoot.policy.secrets import PLACEHOLDER

_TOKEN = re.compile(rf"{QUOTED.pattern}|https?://\S*[\w/]|\{{[^{{}}]+\}}|[^\s(),:;/=]*[^\s(),:;/=.!?]|[(),:;/=.!?\n]")
_LOGS_IN = re.compile(r"\b(?:log|sign)(?:g?ing|g?ed)?[ -]?(?:back |yourself )?(?:in|on|into)\b", re.I)
_IS_OFFERED = re.compile(
    r"\b(?:login|credentials|creds|auth|the account)\b|^as \S+ (?:with|using|\()|^(?:enter|use|using) ", re.I
)
_NAMES_A_USER = re.compile(
    r"(?:\b(?:user|username|user name|login|account|email|id|i'm|i am)(?:'s| it is| is| being)?\s*[:=]?|"
    r"(?:^|[.\n]|\b(?:in|on|authenticate)) ?as(?: user)?)\s*$",
    re.I,
)
_NAMES_THE_FORM = re.compile(r"\b(?:log|sign)[ -]?[io]n (?:page|form|screen|prompt|box|dialog|window)$", re.I)
_SAYS_PASSWORD = re.compile(r"password|\bpass:|\{\w*(?:pass|pw)\w*\}|\b(?:pass|pw|pwd):? \{|/ ?\{", re.I)
_GOES_IN_A_FIELD = re.compile(r"[`\"']?\s+(?:in|into|as the)\b")
_PRESSES_THE_BUTTON = re.compile(
    r"""[\s,.]*(?:and\ |then\ )*(?:(?:click|press|hit)(?:\ on)?(?:\ the)?\ |to\ )["']?(?:log|sign)\ ?in["']?(?:\ button)?""",
    re.I | re.X,
)
_PASSWORD_WORDS = ("password", "pass", "passwd", "pw", "pwd", "passphrase")
_LEAD_UP_TO_LOGGING_IN = ("after", "can", "could", "you", "to", "the", "my", "using", "use", "with", "click")
_ENDS_A_SENTENCE = (".", "!", "?", "\n")
_ENDS_A_PHRASE = (*_ENDS_A_SENTENCE, ",", ";", ")", "-", "–", "—", "and", "then")
_PUNCTUATION = (*_ENDS_A_SENTENCE, *"(),:;/=+&|-–—")
_FARTHEST_TOKENS = 14


@dataclass(frozen=True)
class Login:
    user: str
    password: str
    demanded: bool
    """Whether the goal says to log in, or only offers the means."""
    is_plain: bool = field(default=True, compare=False)
    """Whether the wording marks the user as such, so that no guess was needed."""


def take_login(goal: str) -> tuple[Login | None, str]:
    """The login, and the goal without it."""
    text = _Text(goal)
    password = text.password()
    user = None if password is None else text.user(password)
    if password is None or user is None:
        return None, goal
    first, last = sorted((user, password))
    is_one_phrase = sum(not _is_talk(each) for each in text.said[first + 1 : last]) <= 2
    spans = [text.stretch(first, last)] if is_one_phrase else [text.stretch(last, last), text.stretch(first, first)]
    taken = " ".join(goal[slice(*span)] for span in spans)
    demanded = _LOGS_IN.search(taken) is not None
    start, end = text.tokens[password].span()
    is_a_step = _GOES_IN_A_FIELD.match(goal, end) or text.follows_a_step(password)
    if not demanded and (
        is_a_step or not (_SAYS_PASSWORD.search(taken) or ("{" in taken and _IS_OFFERED.search(taken)))
    ):
        return None, goal
    stands_alone = re.search(r"(?:^|[^\w\s]|\n)\s*$", goal[: spans[-1][0]]) or goal[spans[-1][0]] in "(,"
    if not (demanded or _IS_OFFERED.search(taken) or stands_alone):
        return None, goal  # "add the user bob with password X"
    is_plain = is_one_phrase and (demanded or _NAMES_A_USER.search(goal[: text.tokens[user].start()]) is not None)
    for start, end in spans:
        goal = f"{goal[:start].rstrip(' (')}\n{goal[end:]}"
    return Login(unquoted(text.said[user]), unquoted(text.said[password]), demanded, is_plain), goal


class _Text:
    def __init__(self, goal: str) -> None:
        self.goal = goal
        self.tokens = list(_TOKEN.finditer(goal))
        self.said = [each[0] for each in self.tokens]

    def password(self) -> int | None:
        """The first secret; else the word after "password"."""
        said = self.said
        secrets = (at for at, each in enumerate(said) if PLACEHOLDER.fullmatch(unquoted(each)))
        named = next((at for at, each in enumerate(said) if each.lower() in _PASSWORD_WORDS), len(said))
        plain = (at for at in range(named + 1, min(len(said), named + 4)) if not _is_talk(said[at]))
        return next(secrets, next(plain, None))

    def user(self, password: int) -> int | None:
        """Told by the words before it, by looking like a handle, and by standing next to the password."""
        said = self.said
        near = range(max(0, password - _FARTHEST_TOKENS), min(len(said), password + _FARTHEST_TOKENS))
        candidates = [
            at
            for at in near
            if at != password and (not _is_talk(said[at]) or said[at - 1 : at + 2] == ["as", "user", "with"])
            if not _NAMES_THE_FORM.search(self.goal[: self.tokens[at].end()])
        ]
        last_before = max((at for at in candidates if at < password), default=None)
        first_after = min((at for at in candidates if at > password), default=None)

        def likelihood(at: int) -> float:
            is_named = _NAMES_A_USER.search(self.goal[: self.tokens[at].start()]) is not None
            is_a_handle = re.search(r"[a-z][._@][a-z]|[a-z]\d", said[at]) is not None
            is_next = at == last_before or (at == first_after and (is_named or is_a_handle or last_before is None))
            runs_on = not all(map(_is_talk, said[at + 1 : at + 2]))
            if not is_next and (at > password or runs_on):
                return 0
            return 3 * is_named + 2.5 * is_a_handle + 2 * is_next - abs(at - password) / 10

        best = max(candidates, key=likelihood, default=None)
        return best if best is not None and likelihood(best) > 0.5 else None

    def stretch(self, first: int, last: int) -> tuple[int, int]:
        """Where these tokens stand in the goal, with the login talk on both sides of them."""
        said, tokens = self.said, self.tokens
        while (
            first
            and said[first - 1] not in _ENDS_A_SENTENCE
            and (_is_talk(said[first - 1]) or self._names_the_site(first - 1))
        ):
            if (
                _LOGS_IN.match(self.goal, tokens[first].start())
                and said[first - 1].lower() not in _LEAD_UP_TO_LOGGING_IN
            ):
                break
            first -= 1
        opening = max((at + 1 for at in range(first) if said[at] in _ENDS_A_PHRASE), default=0)
        remnant = " ".join(said[opening:first])
        if said[first][0].isalpha() and not (
            facts_in(remnant) or begins_with_a_verb(without_lead_in(remnant)) or ":" in remnant
        ):
            first = opening  # "this site takes my email"
        stop = next((at for at in range(last + 1, len(said)) if said[at] in _ENDS_A_PHRASE), len(said))
        if all(map(_is_talk, said[last + 1 : stop])):
            last = stop if said[stop : stop + 1] == [")"] else stop - 1
        pressed = _PRESSES_THE_BUTTON.match(self.goal, tokens[last].end())
        return tokens[first].start(), (pressed or tokens[last]).end()

    def follows_a_step(self, at: int) -> bool:
        """Whether this token is the value of a step: "fill Password with {PW}"."""
        opening = max((each + 1 for each in range(at) if self.said[each] in (*_ENDS_A_PHRASE, "(")), default=0)
        phrase = without_lead_in(" ".join(self.said[opening:at]))
        return verb_of(phrase)[0] in ("fill", "set") or phrase.lower().startswith(("type ", "put ", "paste "))

    def _names_the_site(self, at: int) -> bool:
        """The "Acme" of "my Acme username" or of "log in to Acme as"."""
        before = " ".join(self.said[max(0, at - 4) : at]).lower()
        owns = self.said[at + 1].lower() in ("username", "login", "credentials", "creds")
        return owns or re.search(r"(log|sign) ?(in to|into|on to)( the)?( \w+)?$", before) is not None


def _is_talk(token: str) -> bool:
    is_a_word = token[0].isalpha() and not re.search(r"[._@\d]", token)
    listed = (lexicon("goals")["login_words"], lexicon("page")["log_in"])
    return token in _PUNCTUATION or (is_a_word and any(token in each for each in listed))
