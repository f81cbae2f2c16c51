"""A secret that is the seed of an authenticator app, and is typed as its current code."""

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
_MAKE_THE_CODE = ("secret", "algorithm", "digits", "period", "encoder")


def totp_of(name: str, value: str) -> TOTP | None:
    """Takes an `otpauth://` address, or a bare seed under a name that says so, such as GITHUB_TOTP."""
    seed, is_address = "".join(value.split()), value.lstrip().lower().startswith("otpauth://")
    if not (is_address or (_SEED.fullmatch(seed) and _SEED_NAMES.intersection(words(name)))):
        return None
    import pyotp

    try:
        with warnings.catch_warnings(action="ignore"):  # of a short seed, which the site has chosen
            totp = pyotp.parse_uri(_bare(value)) if is_address else pyotp.TOTP(seed)
        if isinstance(totp, pyotp.TOTP) and totp.now():
            return totp
    except (ValueError, ArithmeticError):
        pass
    raise UsageError(f"the secret {name} is not a valid TOTP seed")


def _bare(address: str) -> str:
    """Keeps only what makes the code. Sites write the label and the issuer in ways that pyotp refuses."""
    kind, query = urlsplit(address.strip()).netloc.lower(), address.strip().rpartition("?")[2]
    given = {name.lower().removeprefix("amp;"): "".join(value.split()) for name, value in parse_qsl(query)}
    given["algorithm"] = given.get("algorithm", "").upper().replace("-", "")
    return f"otpauth://{kind}/?{urlencode({name: given[name] for name in _MAKE_THE_CODE if given.get(name)})}"
