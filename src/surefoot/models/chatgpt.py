"""Sign in with ChatGPT, which lets an open-source tool draw on its user's plan in place of a key."""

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


class KeptTokens(OpenAIChatGPTCredentialSource):
    """A refresh token works once, so each new one is written at once, and read again by every other process."""

    async def load(self) -> OpenAIChatGPTCredentials:
        if not (kept := _kept_tokens()):
            raise UserError("nobody is signed in: run `surefoot model chatgpt`")
        return kept

    async def save(self, credentials: OpenAIChatGPTCredentials) -> None:
        settings().keep("chatgpt-tokens", json.dumps(asdict(credentials)))


class SharedPlan(OpenAIChatGPTProvider):
    """Every client of one home refreshes in turn, so the first spends the refresh token and the others read its result."""

    def __init__(self) -> None:
        super().__init__(credential_source=KeptTokens())

    async def _refresh_locked(self) -> None:
        """The library's own lock covers one client. This is where it reads the kept tokens, refreshes and saves them."""
        async with AsyncFileLock(settings().folder("settings") / "chatgpt-tokens.lock"):
            await super()._refresh_locked()


async def sign_in(send_user_to: Callable[[str], object]) -> None:
    """Waits for the user to come back from OpenAI's page, and keeps the tokens."""
    earlier = _kept_tokens()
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
    await KeptTokens().save(credentials)  # even if useless: the next sign-in reuses its registration
    if not credentials.plan_usage_granted:
        raise ModelError("the use of your ChatGPT plan was not allowed: run `surefoot model chatgpt` and allow it")


def _kept_tokens() -> OpenAIChatGPTCredentials | None:
    try:
        return OpenAIChatGPTCredentials(**json.loads(settings().kept("chatgpt-tokens") or ""))
    except (ValueError, TypeError):
        return None


def _host_id() -> str:
    """OpenAI asks each installation for a lasting name that says nothing about it."""
    if not (known := settings().kept("chatgpt-host")):
        settings().keep("chatgpt-host", known := uuid.uuid4().urn)
    return known


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
