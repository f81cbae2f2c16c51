"""Implements `surefoot model`, which tests a language model and saves it as the default."""

from __future__ import annotations

import asyncio
import webbrowser
from dataclasses import asdict, dataclass

from surefoot.cli.flags import JsonFlag
from surefoot.cli.output import ask, say, say_json, say_to_stderr
from surefoot.core.budget import Budget
from surefoot.core.errors import ModelError, UsageError
from surefoot.core.options import ModelOptions
from surefoot.core.result import Usage
from surefoot.core.settings import settings
from surefoot.models import ollama
from surefoot.models.prices import cost_of
from surefoot.models.providers import CHATGPT, PROVIDERS, check, is_signed_in

_SIGN_IN = "chatgpt"
_TEST_SECONDS = 240
_SMALL_CONTEXT = 16_000


@dataclass(frozen=True)
class _Choice:
    name: str
    note: str


def model(name: str | None = None, /, *, forget: bool = False, json: JsonFlag = False) -> int:
    """Choose a language model, try it with one small call, and keep it as the default.

    Parameters
    ----------
    name
        Give PROVIDER:NAME, or `chatgpt` to sign in with ChatGPT. With none, choose among those that this machine can reach.
    forget
        Forget the default and the ChatGPT sign-in.
    """
    if forget and name:
        raise UsageError("--forget takes no model")
    if forget:
        for kept in ("model", "chatgpt-tokens"):
            settings().keep(kept, None)
        say_to_stderr("Forgotten.")
    elif name is None:
        choices = asyncio.run(_choices())
        if json:
            say_json({"default": settings().model, "choices": [asdict(each) for each in choices]})
            return 0
        name = _ask_which(choices)
    if name:
        asyncio.run(_set_default(name))
    if json:
        say_json({"default": settings().model})
    return 0


async def _choices() -> list[_Choice]:
    """Returns the models that this machine has credentials for. It contacts nothing but a local Ollama."""
    choices = [
        _Choice(f"{prefix}:{each}", f"{key} is set{_price(f'{prefix}:{each}')}")
        for prefix, provider in PROVIDERS.items()
        if (key := provider.key_that_is_set)
        for each in provider.suggested
    ]
    choices += (_Choice(f"ollama:{each}", "in Ollama") for each in await ollama.installed_models())
    if is_signed_in():
        choices += (_Choice(f"{CHATGPT}:{each}", "on your ChatGPT plan") for each in PROVIDERS[CHATGPT].suggested)
    return [*choices, _Choice(_SIGN_IN, "sign in with ChatGPT, and use your Plus or Pro plan")]


def _price(name: str) -> str:
    from pydantic_ai.usage import RequestUsage

    # This prices a thousand tokens, because a million could fall in the higher rate for long requests.
    input_cost, output_cost = (
        cost_of(name, each, {}) for each in (RequestUsage(input_tokens=1000), RequestUsage(output_tokens=1000))
    )
    if input_cost is None or output_cost is None:
        return ""
    return f"; ${input_cost * 1000:.2f} in and ${output_cost * 1000:.2f} out for a million tokens"


def _ask_which(choices: list[_Choice]) -> str | None:
    say(f"The default model is {settings().model}." if settings().model else "There is no default model.")
    width = max(len(each.name) for each in choices)
    for number, each in enumerate(choices, 1):
        say(f"{number:3}  {each.name:{width}}  {each.note}")
    hosted = (each for each in PROVIDERS.values() if each.suggested and each.keys)
    if unset := [each.keys[0] for each in hosted if not each.key_that_is_set]:
        say(f"For more, set {' or '.join(unset)}, or start Ollama.")
    question = "Type a number or PROVIDER:NAME to try it with one small call, or nothing to leave things as they are."
    if (typed := ask(question)) is None:
        say("To choose one: surefoot model NAME")
        return None
    numbered = {str(number): each.name for number, each in enumerate(choices, 1)}
    if typed.isdigit() and typed not in numbered:
        raise UsageError(f"there is no choice {typed}: they go from 1 to {len(choices)}")
    return numbered.get(typed, typed) or None


async def _set_default(name: str) -> None:
    if name == _SIGN_IN:
        from surefoot.models.chatgpt import sign_in

        await sign_in(_open_in_browser)
        name = f"{CHATGPT}:{PROVIDERS[CHATGPT].suggested[0]}"
    check(name)
    try:
        await _test_call(name)
    except ModelError as error:
        raise ModelError(f"{str(error).rstrip('.')}. The default is unchanged.") from None
    settings().keep("model", name)
    say_to_stderr(f"{name} is now the default.")
    if overriding := settings().model_in_environment:
        say_to_stderr(f"SUREFOOT_MODEL comes first while it is set, and it names {overriding}.")


def _open_in_browser(url: str) -> None:
    say_to_stderr(f"Sign in at this address, in a browser on this machine:\n{url}")
    webbrowser.open(url)


async def _test_call(name: str) -> None:
    """Sends one small request that offers a tool, as a run's requests do."""
    from pydantic_ai.messages import ModelRequest
    from pydantic_ai.tools import ToolDefinition

    from surefoot.models.client import LanguageModel, NoTools

    say_to_stderr(f"Trying {name} with one small call...")
    client = LanguageModel(name, ModelOptions(), Budget(timeout=_TEST_SECONDS), Usage())
    schema = {"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]}
    tool = ToolDefinition(name="exec", description="Run Python.", parameters_json_schema=schema)
    try:
        reply = await client.converse([ModelRequest.user_text_prompt("Call exec to print 2 + 2.")], [tool])
    except NoTools:
        reply = None
    if reply and reply.tool_calls:
        cost = f", for ${client.usage.cost_usd:.4f}" if client.usage.cost_usd else ""
        say_to_stderr(f"It called a tool in {client.slowest:.1f} s{cost}.")
    else:
        say_to_stderr("It called no tool. If it cannot, its programs will be taken from fenced blocks in its replies.")
    if name.startswith("ollama:") and (window := await client.context_window()) < _SMALL_CONTEXT:
        say_to_stderr(f"Its context is only {window:,} tokens, which few pages fit: {ollama.MORE_CONTEXT}.")
