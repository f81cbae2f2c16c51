"""Recognises a secret that is an authenticator app's TOTP seed, so that its current code is typed instead of its value."""

from __future__ import annotations

import re
import warnings
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urlencode, urlsplit

from surefoot.core.errors import UsageError
from surefoot.core.text import words

if TYPE_CHECKING:
    from pyotp import TOTP

_SEED = re.compile(r"[A-Z2-7]{16,}=*", re.I)
_SEED_NAMES = frozenset({"totp", "otp", "2fa", "mfa"})
_CODE_PARAMETERS = ("secret", "algorithm", "digits", "period", "encoder")


def totp_of(name: str, value: str) -> TOTP | None:
    """Returns a code generator for an `otpauth://` URL, or for a bare seed with a name such as GITHUB_TOTP, and otherwise None."""
    seed, is_address = "".join(value.split()), value.lstrip().lower().startswith("otpauth://")
    if not (is_address or (_SEED.fullmatch(seed) and _SEED_NAMES.intersection(words(name)))):
        return None
    import pyotp

    try:
        with warnings.catch_warnings(action="ignore"):  # pyotp warns of short seeds, but the site chose the seed
            totp = pyotp.parse_uri(_minimal_uri(value)) if is_address else pyotp.TOTP(seed)
        if isinstance(totp, pyotp.TOTP) and totp.now():
            return totp
    except (ValueError, ArithmeticError):
        pass
    raise UsageError(f"the secret {name} is not a valid TOTP seed")


def _minimal_uri(address: str) -> str:
    """Keeps only the parameters that determine the code. Sites write the label and issuer in ways that pyotp rejects."""
    kind, query = urlsplit(address.strip()).netloc.lower(), address.strip().rpartition("?")[2]
    given = {name.lower().removeprefix("amp;"): "".join(value.split()) for name, value in parse_qsl(query)}
    given["algorithm"] = given.get("algorithm", "").upper().replace("-", "")
    return f"otpauth://{kind}/?{urlencode({name: given[name] for name in _CODE_PARAMETERS if given.get(name)})}"
