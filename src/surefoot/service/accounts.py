"""Works out whom a chore logs in as, keeps that account's login between runs, and pauses it after a refused password.

The account is read from the recipe's program. If the program begins with one login and changes nothing before it, those
lines can be run alone to log in again, and the cookies are kept. With any other login, nothing is kept.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from surefoot.agent.recipe_files import Chosen
from surefoot.browser.reuse import Stored
from surefoot.policy.secrets import Secrets
from surefoot.programs.source import Program
from surefoot.recipes.calls import calls_in, function_of, names_read, place_of, seen_by_place
from surefoot.recipes.values import filled
from surefoot.service.state import State
from surefoot.service.vault import Vault
from surefoot.store.memory import site_of
from surefoot.store.store import Store


@dataclass(frozen=True)
class Account:
    site: str
    user: str = ""
    """Empty for a chore that does not log in by itself, and for one that does so step by step."""
    details: tuple[str, ...] = ()
    """Whatever else tells it from the site's other accounts."""
    login: Chosen | None = None
    """The beginning of the chore's recipe, up to the end of its login."""
    keeps_a_login: bool = True

    def __str__(self) -> str:
        return f"{self.user} at {self.site}" if self.user else f"the account at {self.site}"


def account_of(chosen: Chosen) -> Account:
    """Two chores share an account only if their programs plainly log in as the same user."""
    recipe, program = chosen.recipe, Program(chosen.recipe.program)
    site, seen = site_of(filled(recipe.url, chosen.values)), seen_by_place(program, recipe.seen)
    login_calls = [  # `log_in`, and any step that was seen to be part of a login when the recipe was learned
        each
        for each in calls_in(program.tree)
        if function_of(each) == "log_in" or getattr(seen.get(place_of(each)), "login", False)
    ]
    if not (login_calls or recipe.secrets):
        return Account(site)
    beginning = [each for each in program.tree.body if login_calls and each.lineno <= login_calls[-1].lineno]
    code = "\n".join(recipe.program.split("\n")[: beginning[-1].end_lineno if beginning else 0])
    is_one_login = sum(function_of(each) == "log_in" for each in login_calls) <= 1
    if not (login_calls and is_one_login) or Program(code).has_blocks:
        return Account(site, details=tuple(recipe.secrets or [chosen.name]), keeps_a_login=False)
    login = replace(chosen, recipe=recipe.model_copy(update={"program": code, "confirm": False}))
    if (user := _user_of(login_calls[-1], chosen)) is not None:
        after_the_user = [*login_calls[-1].args[1:], *login_calls[-1].keywords]
        return Account(site, user, details=_inputs_used(after_the_user, chosen, is_whole_code=False), login=login)
    return Account(site, details=(code, *_inputs_used(beginning, chosen, is_whole_code=True)), login=login)


def _user_of(call: ast.Call, chosen: Chosen) -> str | None:
    match call:
        case ast.Call(ast.Name("log_in"), [ast.Constant(str(user)), *_]):
            return user
        case ast.Call(ast.Name("log_in"), [ast.Subscript(ast.Name("inputs"), ast.Constant(str(name))), *_]):
            return chosen.values.get(name)
    return None


def _inputs_used(nodes: Sequence[ast.AST], chosen: Chosen, *, is_whole_code: bool) -> tuple[str, ...]:
    """Returns the inputs that a login uses, with their values, or all inputs if it cannot be told which.

    A password that is an input is thus part of the account, so that a wrong one never gets the right one's login.
    """
    named = {name for each in nodes for name in names_read(each)[0]}
    variables = [part.id for each in nodes for part in ast.walk(each) if isinstance(part, ast.Name)]
    may_compute_a_name = variables.count("inputs") > len(named)  # as in inputs[key]
    uses_earlier_lines = not is_whole_code and any(each not in ("inputs", "secret") for each in variables)
    may_use_any = may_compute_a_name or uses_earlier_lines
    return tuple(f"{name}={value}" for name, value in sorted(chosen.values.items()) if name in named or may_use_any)


class Accounts:
    def __init__(self, store: Store, vault: Vault) -> None:
        self._vault = vault
        self._logins, self._pauses = State(store, "login"), State(store, "pause")

    def key(self, account: Account) -> str:
        """It differs on a machine with another encryption key, which therefore keeps logins of its own."""
        return self._vault.digest(account.site, account.user, account.details)

    def login(self, account: Account) -> Stored | None:
        stored = account.keeps_a_login and self._logins.get(self.key(account))
        return self._vault.decrypted(stored) if stored else None

    def keep_login(self, account: Account, login: Stored | None) -> None:
        if login and account.keeps_a_login:
            self._logins.set(self.key(account), self._vault.encrypted(login))
        else:
            self._logins.remove(self.key(account))

    def pause(self, account: Account, secrets: Secrets) -> None:
        self._pauses.set(self._pause_key(account, secrets), str(account))

    def is_paused(self, account: Account, secrets: Secrets) -> bool:
        """A pause holds only for the password that was refused."""
        return self._pauses.get(self._pause_key(account, secrets)) is not None

    def paused(self) -> list[str]:
        return sorted(set(self._pauses.all().values()))

    def unpause(self, account: Account | str) -> None:
        for key in (key for key, name in self._pauses.all().items() if name == str(account)):
            self._pauses.remove(key)

    def _pause_key(self, account: Account, secrets: Secrets) -> str:
        return self._vault.digest(self.key(account), sorted(each.value for each in secrets))


def renewed(login: Stored, now: Stored) -> Stored:
    """Returns a login with the latest values of its own cookies and storage. What a run has added, a basket say, is left out."""
    names = {(each["name"], each["domain"]) for each in login["cookies"]}
    latest = {each["origin"]: each for each in now["origins"]}
    origins: list[Any] = []
    for kept in login["origins"]:
        own = {each["name"] for each in kept["localStorage"]}
        held = latest.get(kept["origin"], kept)
        origins.append({**kept, "localStorage": [each for each in held["localStorage"] if each["name"] in own]})
    return {"cookies": [each for each in now["cookies"] if (each["name"], each["domain"]) in names], "origins": origins}
