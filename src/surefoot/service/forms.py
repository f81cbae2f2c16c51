"""A form that a page has posted."""

from __future__ import annotations

from collections.abc import AsyncIterator
from typing import Annotated, TypeVar

from fastapi import Depends, Request
from starlette.datastructures import FormData, UploadFile

from surefoot.core.errors import UsageError

_MOST_FIELDS = 20_000
"""A plan has a tick box for each of its changes."""

T = TypeVar("T", bound=str)


class Form:
    """A field that was not sent reads as empty."""

    def __init__(self, data: FormData) -> None:
        self._data = data
        self.texts = {name: each.replace("\r\n", "\n") for name, each in data.items() if isinstance(each, str)}
        if any("\0" in each for each in self.texts.values()):
            raise UsageError("a field may not hold a null character")

    def __getitem__(self, name: str) -> str:
        return self.texts.get(name, "")

    def __contains__(self, name: str) -> bool:
        return name in self.texts

    @property
    def key(self) -> str:
        """Each form is rendered with a new one, so that sending it twice starts one run."""
        if not self["key"]:
            raise UsageError("the form has no key: load its page again")
        return f"form {self['key'][:100]}"

    def prefixed(self, prefix: str) -> dict[str, str]:
        return {name.removeprefix(prefix): each for name, each in self.texts.items() if name.startswith(prefix)}

    def choice(self, name: str, *choices: T) -> T | None:
        return next((each for each in choices if each == self[name]), None)

    def upload(self, name: str) -> UploadFile | None:
        return found if isinstance(found := self._data.get(name), UploadFile) and found.filename else None


async def _form(request: Request) -> AsyncIterator[Form]:
    async with request.form(max_fields=_MOST_FIELDS, max_files=1) as data:
        yield Form(data)


TheForm = Annotated[Form, Depends(_form)]
