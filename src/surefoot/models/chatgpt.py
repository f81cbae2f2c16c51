"""Implements Sign in with ChatGPT, so that a user's ChatGPT plan can be used instead of an API key."""

from __future__ import annotations

import asyncio
import json
import socket
import uuid
from collections.abc import Callable
from dataclasses import asdict

from filelock import AsyncFileLock
from pydantic_ai.exceptions import ModelAPIError, UserError
from pydantic_ai.providers.openai_chatgpt import (
    OpenAIChatGPTCredentials,
    OpenAIChatGPTCredentialSource,
    OpenAIChatGPTOAuthFlow,
    OpenAIChatGPTProvider,
)

from surefoot.core.errors import ModelError
from surefoot.core.settings import settings

_SECONDS_TO_SIGN_IN = 600


class StoredTokens(OpenAIChatGPTCredentialSource):
    """Stores the tokens in Surefoot's home. A refresh token works only once, so every process reads the latest from there."""

    async def load(self) -> OpenAIChatGPTCredentials:
        if not (stored := _stored_tokens()):
            raise UserError("nobody is signed in: run `surefoot model chatgpt`")
        return stored

    async def save(self, credentials: OpenAIChatGPTCredentials) -> None:
        settings().keep("chatgpt-tokens", json.dumps(asdict(credentials)))


class LockingChatGPTProvider(OpenAIChatGPTProvider):
    """Refreshes tokens under a file lock, so that one process spends the refresh token and the others read the result."""

    def __init__(self) -> None:
        super().__init__(credential_source=StoredTokens())

    async def _refresh_locked(self) -> None:
        """Extends the library's lock, which covers one client, to every process. The base method loads, refreshes and saves."""
        async with AsyncFileLock(settings().folder("settings") / "chatgpt-tokens.lock"):
            await super()._refresh_locked()


async def sign_in(send_user_to: Callable[[str], object]) -> None:
    """Sends the user to OpenAI's page, waits for the callback, and stores the tokens."""
    earlier = _stored_tokens()
    flow = OpenAIChatGPTOAuthFlow(
        app_name="Surefoot",
        host_id=_host_id(),
        client_id=earlier.client_id if earlier else None,
        redirect_uri=f"http://127.0.0.1:{_free_port()}/auth/callback",
    )
    declined_before = earlier and not earlier.plan_usage_granted
    send_user_to(flow.authorization_url(extra_params={"prompt": "consent"} if declined_before else None))
    try:
        credentials = await asyncio.wait_for(flow.exchange_code_from_callback(), _SECONDS_TO_SIGN_IN)
    except TimeoutError:
        raise ModelError(f"nobody signed in within {_SECONDS_TO_SIGN_IN // 60} minutes") from None
    except (UserError, ModelAPIError) as error:
        raise ModelError(f"the sign-in did not work: {error}") from None
    await StoredTokens().save(credentials)  # even if useless: the next sign-in reuses its registration
    if not credentials.plan_usage_granted:
        raise ModelError("the use of your ChatGPT plan was not allowed: run `surefoot model chatgpt` and allow it")


def _stored_tokens() -> OpenAIChatGPTCredentials | None:
    try:
        return OpenAIChatGPTCredentials(**json.loads(settings().kept("chatgpt-tokens") or ""))
    except (ValueError, TypeError):
        return None


def _host_id() -> str:
    """Returns the stable, anonymous id that OpenAI requires of each installation."""
    if not (known := settings().kept("chatgpt-host")):
        settings().keep("chatgpt-host", known := uuid.uuid4().urn)
    return known


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
