"""Queries Ollama's native API for what its OpenAI-compatible API omits: installed models, context sizes and capabilities."""

from __future__ import annotations

import os
from typing import Any

MORE_CONTEXT = "start Ollama with OLLAMA_CONTEXT_LENGTH=32768"

_DEFAULT_CONTEXT = 4_096
_TIMEOUT = 2
_LOAD_TIMEOUT = 120


def base_url() -> str:
    return os.environ.get("OLLAMA_BASE_URL") or "http://localhost:11434/v1"


async def installed_models() -> list[str]:
    """Returns an empty list if Ollama is not running."""
    return [each["name"] for each in await _models("tags")]


async def context_window(model: str) -> int | None:
    """Returns the context size that the server gives the model, or None for a cloud model, which gets its full context.

    The size depends on the server's memory and settings, and is reported only for a loaded model.
    """
    if model.endswith(("-cloud", ":cloud")) or "ollama.com" in base_url():
        return None
    await _request("generate", {"model": model}, _LOAD_TIMEOUT)  # with no prompt, this only loads it
    loaded = {each["name"].lower(): each.get("context_length") for each in await _models("ps")}
    return int(loaded.get(model.lower()) or loaded.get(f"{model.lower()}:latest") or _DEFAULT_CONTEXT)


async def thinking_traits(model: str) -> dict[str, bool]:
    """Returns what pydantic-ai's profile of the model lacks. Ollama refuses an effort for a model that cannot think."""
    details = await _request("show", {"model": model})
    can_think = "thinking" in details.get("capabilities", ["thinking"])
    return {
        "supports_thinking": can_think,
        "thinking_enabled_by_default": can_think and "capabilities" in details,
        "thinking_always_enabled": "gpt-oss" in model or details.get("details", {}).get("family") == "gptoss",
    }


async def _models(path: str) -> list[dict[str, Any]]:
    return list((await _request(path)).get("models") or ())


async def _request(path: str, body: object = None, seconds: float = _TIMEOUT) -> dict[str, Any]:
    import httpx2

    url = f"{base_url().rstrip('/').removesuffix('/v1')}/api/{path}"
    try:
        async with httpx2.AsyncClient(timeout=httpx2.Timeout(seconds, connect=_TIMEOUT)) as client:
            return dict((await client.request("POST" if body else "GET", url, json=body)).raise_for_status().json())
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError):
        return {}
