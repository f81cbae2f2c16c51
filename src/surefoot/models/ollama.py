"""What only Ollama's own API tells: which models it has, and how large a context it really gives one."""

from __future__ import annotations

import os
from typing import Any

MORE_CONTEXT = "start Ollama with OLLAMA_CONTEXT_LENGTH=32768"

_SMALLEST_DEFAULT = 4_096
_SECONDS_TO_ANSWER = 2
_SECONDS_TO_LOAD = 120


def base_url() -> str:
    return os.environ.get("OLLAMA_BASE_URL") or "http://localhost:11434/v1"


async def installed_models() -> list[str]:
    """Empty if Ollama is not running."""
    return [each["name"] for each in await _models("tags")]


async def context_window(model: str) -> int | None:
    """None for a model in Ollama's cloud, which gets the whole of its context.

    The size depends on the server's memory and settings, and is told only of a model that is loaded.
    """
    if model.endswith(("-cloud", ":cloud")) or "ollama.com" in base_url():
        return None
    await _ask("generate", {"model": model}, _SECONDS_TO_LOAD)  # with no prompt, this only loads it
    loaded = {each["name"].lower(): each.get("context_length") for each in await _models("ps")}
    return int(loaded.get(model.lower()) or loaded.get(f"{model.lower()}:latest") or _SMALLEST_DEFAULT)


async def thinking_traits(model: str) -> dict[str, bool]:
    """Returns what pydantic-ai's profile of the model lacks. Ollama refuses an effort for a model that cannot think."""
    shown = await _ask("show", {"model": model})
    can_think = "thinking" in shown.get("capabilities", ["thinking"])
    return {
        "supports_thinking": can_think,
        "thinking_enabled_by_default": can_think and "capabilities" in shown,
        "thinking_always_enabled": "gpt-oss" in model or shown.get("details", {}).get("family") == "gptoss",
    }


async def _models(path: str) -> list[dict[str, Any]]:
    return list((await _ask(path)).get("models") or ())


async def _ask(path: str, body: object = None, seconds: float = _SECONDS_TO_ANSWER) -> dict[str, Any]:
    import httpx2

    url = f"{base_url().rstrip('/').removesuffix('/v1')}/api/{path}"
    try:
        async with httpx2.AsyncClient(timeout=httpx2.Timeout(seconds, connect=_SECONDS_TO_ANSWER)) as client:
            return dict((await client.request("POST" if body else "GET", url, json=body)).raise_for_status().json())
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError):
        return {}
