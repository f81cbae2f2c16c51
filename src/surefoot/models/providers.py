"""Whether a model can be used, told without the seconds that it takes to import its client."""

from __future__ import annotations

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from surefoot.core.errors import UsageError

if TYPE_CHECKING:
    from pydantic_ai.models import Model


class _Needs(NamedTuple):
    extra: str
    module: str
    variables: tuple[str, ...]
    """Any one of them will do."""


_OPENAI = _Needs("openai", "openai", ("OPENAI_API_KEY", "OPENAI_BASE_URL"))
_NEEDS = {
    "openai": _OPENAI,
    "openai-chat": _OPENAI,
    "anthropic": _Needs("anthropic", "anthropic", ("ANTHROPIC_API_KEY",)),
    "google": _Needs("google", "google.genai", ("GOOGLE_API_KEY", "GEMINI_API_KEY")),
    "ollama": _Needs("openai", "openai", ()),
}
_LOCAL_OLLAMA = "http://localhost:11434/v1"


def check(name: str) -> None:
    """Raises `UsageError`, with the fix, if the name is malformed or a package or a key is missing."""
    provider, _, model = name.partition(":")
    if not (provider and model):
        raise UsageError(f"the model '{name}' is not PROVIDER:NAME, with a provider such as {', '.join(_NEEDS)}")
    needs = _NEEDS.get(provider)
    if not all(map(_is_installed, ("pydantic_ai", needs.module if needs else "pydantic_ai"))):
        raise UsageError(f"{name} needs an extra: in Surefoot's clone, pip install '.[{(needs or _OPENAI).extra}]'")
    if not needs:
        connect(name)
    elif needs.variables and not any(map(os.environ.get, needs.variables)):
        raise UsageError(f"{name} needs the environment variable {' or '.join(needs.variables)}")


def _is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:
        return False


def connect(name: str) -> Model:
    """pydantic-ai's client for a model. Nothing is sent."""
    from pydantic_ai.exceptions import UserError
    from pydantic_ai.models import infer_model

    try:
        if name.startswith("ollama:"):
            from pydantic_ai.providers.ollama import OllamaProvider

            return infer_model(name, lambda _: OllamaProvider(os.environ.get("OLLAMA_BASE_URL") or _LOCAL_OLLAMA))
        return infer_model(name)
    except (UserError, ValueError, ImportError) as error:
        raise UsageError(f"{name} cannot be used ({error}); the usual providers are {', '.join(_NEEDS)}") from None
