"""Lists the supported model providers, checks a model's name and key, and creates its client.

For a listed provider, the check avoids importing the client, which takes seconds.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from surefoot.core.errors import UsageError
from surefoot.core.settings import settings
from surefoot.models import ollama

if TYPE_CHECKING:
    from pydantic_ai.models import Model

CHATGPT = "openai-chatgpt"


class Provider(NamedTuple):
    keys: tuple[str, ...] = ()
    """Any one of these environment variables may hold the API key."""
    suggested: tuple[str, ...] = ()
    """A mid-range model comes first, then a cheap one."""
    address: str = ""
    """This environment variable can name another server, which may need no key."""

    @property
    def key_that_is_set(self) -> str | None:
        return next(filter(os.environ.get, self.keys), None)


PROVIDERS = {
    "anthropic": Provider(("ANTHROPIC_API_KEY",), ("claude-sonnet-5-5", "claude-haiku-5-5")),
    "openai": Provider(("OPENAI_API_KEY",), ("gpt-6.1-terra", "gpt-6-luna"), "OPENAI_BASE_URL"),
    "google": Provider(("GOOGLE_API_KEY", "GEMINI_API_KEY"), ("gemini-3.8-flash", "gemini-3.5-flash-lite")),
    "openrouter": Provider(("OPENROUTER_API_KEY",), ("google/gemini-3.8-flash",)),
    "ollama": Provider(),
    "openai-chat": Provider(("OPENAI_API_KEY",), (), "OPENAI_BASE_URL"),
    CHATGPT: Provider((), ("gpt-6.1-terra",)),
}


def check(name: str) -> None:
    """Raises `UsageError`, with the fix, if the name is malformed or a key is missing."""
    prefix, _, model = name.partition(":")
    if not (prefix and model):
        raise UsageError(f"the model '{name}' is not PROVIDER:NAME, with a provider such as {', '.join(PROVIDERS)}")
    if not (provider := PROVIDERS.get(prefix)):
        connect(name)
    elif prefix == CHATGPT and not is_signed_in():
        raise UsageError(f"{name} needs you to sign in: run `surefoot model chatgpt`")
    elif provider.keys:
        variables = [*provider.keys, *filter(None, [provider.address])]
        if not any(map(os.environ.get, variables)):
            raise UsageError(f"{name} needs the environment variable {' or '.join(variables)}")


def is_signed_in() -> bool:
    return bool(settings().kept("chatgpt-tokens"))


def connect(name: str) -> Model:
    """Returns pydantic-ai's client for a model, without sending anything."""
    from pydantic_ai.exceptions import UserError
    from pydantic_ai.models import infer_model

    try:
        if name.startswith("ollama:"):
            from pydantic_ai.providers.ollama import OllamaProvider

            return infer_model(name, lambda _: OllamaProvider(ollama.base_url()))
        if name.startswith(f"{CHATGPT}:"):
            from surefoot.models.chatgpt import LockingChatGPTProvider

            return infer_model(name, lambda _: LockingChatGPTProvider())
        return infer_model(name)
    except (UserError, ValueError, ImportError) as error:
        raise UsageError(f"{name} cannot be used ({error}); the usual providers are {', '.join(PROVIDERS)}") from None
