"""Encrypts the logins and passwords that the service must store, so that the database alone does not give them away."""

from __future__ import annotations

import base64
import hashlib
import hmac
import json
import os
import secrets
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from filelock import FileLock

from surefoot.core.errors import UsageError
from surefoot.core.settings import settings

_SHORTEST_SECRET = 16


def own_secret(name: str, *, may_be_short: bool = False) -> str:
    """Returns `SUREFOOT_<NAME>`, or else a random value that is kept in the home, in a file that only its owner can read."""
    variable = f"SUREFOOT_{name.upper()}"
    if given := os.environ.get(variable, "").strip():
        if len(given) < _SHORTEST_SECRET and not may_be_short:
            raise UsageError(f"{variable} must have at least {_SHORTEST_SECRET} characters")
        return given
    with FileLock(settings().folder("settings") / ".lock"):
        if not (kept := settings().kept(name)):
            settings().keep(name, kept := secrets.token_urlsafe(24))
    return kept


class Vault:
    def __init__(self) -> None:
        self._key = hashlib.sha256(own_secret("key").encode()).digest()
        self._fernet = Fernet(base64.urlsafe_b64encode(self._key))

    def encrypted(self, data: Any) -> str:
        return self._fernet.encrypt(json.dumps(data).encode()).decode()

    def decrypted(self, stored: str | dict[str, Any]) -> Any:
        """Data that needed no encryption is returned as it is."""
        try:
            return json.loads(self._fernet.decrypt(stored)) if isinstance(stored, str) else stored
        except InvalidToken:
            raise UsageError("it holds a password that was encrypted with another key: set SUREFOOT_KEY") from None

    def digest(self, *parts: Any) -> str:
        """Returns a name for these values, against which nobody without the key can test a guess."""
        return hmac.new(self._key, json.dumps(parts, sort_keys=True).encode(), "sha256").hexdigest()[:24]
