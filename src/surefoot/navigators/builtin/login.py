"""Finding a login in a goal, wherever it is put, and using it when a page asks."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from surefoot.core.lexicon import lexicon
from surefoot.core.snapshot import Element, Snapshot
from surefoot.navigators.builtin.literals import QUOTED, unquoted
from surefoot.perception.context import form_of
from surefoot.perception.messages import new_messages
from surefoot.perception.signals import login_form
from surefoot.policy.secrets import PLACEHOLDER

if TYPE_CHECKING:
    from surefoot.navigators.builtin.pilot import Pilot

_TOKEN = re.compile(rf"{QUOTED.pattern}|\{{[^{{}}]+\}}|[^\s(),:;/=]*[^\s(),:;/=.!?]|[(),:;/=.!?\n]")
_LOGS_IN = re.compile(r"\b(?:log|sign)(?:g?ing|g?ed)?[ -]?(?:in|on|into)\b", re.I)
_PASSWORD_WORDS = ("password", "pass", "passwd", "pw", "pwd", "passphrase")
_PUNCTUATION = "(),:;/=.!?\n+&|-–—"
_PRESSES_THE_BUTTON = re.compile(
    r"""[\s,.]*(?:and\ |then\ )*(?:(?:click|press|hit)(?:\ on)?(?:\ the)?\ |to\ )["']?(?:log|sign)\ ?in["']?(?:\ button)?""",
    re.I | re.X,
)


@dataclass(frozen=True)
class Login:
    user: str
    password: str
    demanded: bool
    """Whether the goal says to log in, or only offers the means."""


def take_login(goal: str) -> tuple[Login | None, str]:
    """The login, and the goal without it. The user is the last word before the password that is not login talk."""
    tokens = list(_TOKEN.finditer(goal))
    said = [each[0] for each in tokens]
    password = _password_at(said)
    if password is None:
        return None, goal
    user = next(
        (
            at
            for at in reversed(range(password))
            if not _is_talk(said[at]) or said[at - 1 : at + 2] == ["as", "user", "with"]
        ),
        None,
    )
    after = next(
        (
            at
            for at in range(password + 2, min(len(said), password + 6))
            if said[at - 1].lower() in ("as", "user", "username")
        ),
        None,
    )
    if user is None or (after and not _is_talk(said[after]) and _LOGS_IN.search(" ".join(said[user:password]))):
        user = after
    if user is None:
        return None, goal
    first, last = min(user, password), max(user, password)
    while first and said[first - 1] not in ".!?\n" and (_is_talk(said[first - 1]) or _names_the_site(said, first - 1)):
        if _LOGS_IN.match(goal, tokens[first].start()) and said[first - 1].lower() not in (
            "after",
            "can",
            "you",
            "to",
            "the",
            "my",
            "using",
            "use",
            "with",
        ):
            break
        first -= 1
    start, end = tokens[first].start(), tokens[last].end()
    demanded = _LOGS_IN.search(goal[start:end]) is not None
    is_offered = re.search(
        r"\b(?:login|credentials|creds|the account)\b|^as \S+ (?:with|using|\()", goal[start:end], re.I
    )
    stands_alone = is_offered or not first or said[first - 1] in _PUNCTUATION or said[first] in "(,"
    if not (demanded or stands_alone) or (re.match(r"\s+(in|into|as the)\b", goal[end:]) and not demanded):
        return None, goal
    end += len(re.match(r"(?: as (?:the |my )?password| for the password)?\s*\)?", goal[end:])[0])  # type: ignore[index]
    if pressed := _PRESSES_THE_BUTTON.match(goal, end):
        end = pressed.end()
    return Login(unquoted(said[user]), unquoted(said[password]), demanded), f"{goal[:start].rstrip(' (')}\n{goal[end:]}"


def _password_at(said: list[str]) -> int | None:
    """The first secret; else the word after "password"."""
    if (
        secret := next((at for at, each in enumerate(said) if PLACEHOLDER.fullmatch(unquoted(each))), None)
    ) is not None:
        return secret
    named = next((at for at, each in enumerate(said) if each.lower() in _PASSWORD_WORDS), len(said))
    return next((at for at in range(named + 1, min(len(said), named + 4)) if not _is_talk(said[at])), None)


def _is_talk(token: str) -> bool:
    return (
        token in _PUNCTUATION
        or (token[0].isalpha() and token in lexicon("goals")["login_words"])
        or token in lexicon("page")["log_in"]
    )


def _names_the_site(said: list[str], at: int) -> bool:
    """The "Acme" of "my Acme username" or of "log in to Acme as"."""
    before = " ".join(said[max(0, at - 4) : at]).lower()
    owns = said[at + 1].lower() in ("username", "login", "credentials", "creds")
    return owns or re.search(r"(log|sign) ?(in to|into|on to)( the)?( \w+)?$", before) is not None


def logged_in(page: Snapshot) -> bool:
    return any(lexicon("page")["log_out"].begins(each.name) for each in page.controls)


def login_link(page: Snapshot) -> Element | None:
    return next((each for each in page.controls if not each.is_field and each.name in lexicon("page")["log_in"]), None)


async def log_in(pilot: Pilot, login: Login) -> None:
    """Tries once: a second try with the same password can only lock the account."""
    for _ in ("the name, or both", "the password, if it has a page of its own"):
        form = login_form(await pilot.look())
        if not form:
            break
        if form.user:
            await pilot.act("fill", target=form.user, text=login.user)
        if form.password:
            await pilot.act("fill", target=form.password, text=login.password)
        field = form.password or form.user
        assert field
        before = await pilot.look()
        button = _button_of(before.by_node.get(field.node, field), before)
        outcome = await (
            pilot.attempt("click", target=button) if button else pilot.attempt("press", key="Enter", target=field)
        )
        if outcome.refusal:
            raise pilot.stop_for(outcome)
        if form.password:
            return await _check(pilot, before, outcome.problem)
    raise pilot.stuck("the login did not ask for the password")


def _button_of(field: Element, page: Snapshot) -> Element | None:
    buttons = [each for each in (form_of(field) or page.root).walk() if each.interactive and not each.is_field]
    submits = [each for each in buttons if each.has("submits")]
    named = [each for each in submits or buttons if lexicon("page")["log_in"].begins(each.name) and each.role != "link"]
    return min(named, key=lambda each: len(each.name), default=None) or next(iter(submits), None)


async def _check(pilot: Pilot, before: Snapshot, problem: str) -> None:
    page = await pilot.look()
    if login_form(page) and not problem and not new_messages(before, page, sent=True):
        await pilot.attempt("wait", seconds=3)
        page = await pilot.look()
    form = login_form(page)
    if (form and form.password) or (page.http_status or 0) >= 400:
        said = problem or " ".join(each.text for each in new_messages(before, page, sent=True)[:2])
        raise pilot.failed(
            f'The login was refused: "{said}"' if said else "The login did not go through: its form is still there."
        )
