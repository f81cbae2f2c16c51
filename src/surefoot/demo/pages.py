"""Renders the pages of the demo shop from the Jinja templates in templates/."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader

from surefoot.demo.shop import DELIVERY_PENCE, MOST_OF_ONE_ITEM


@dataclass(frozen=True)
class Form:
    """Holds the submitted values, and an error message for each invalid field."""

    values: Mapping[str, str]
    errors: Mapping[str, str]


class Page:
    """Names a template, which is rendered inside layout.html with the given values."""

    def __init__(self, template: str, title: str, status: int = 200, **values: Any) -> None:
        self.status = status
        self._values = {"template": f"{template}.html", "title": title, **values}

    def render(self, *, items: int, ask_about_cookies: bool) -> str:
        layout = _templates.get_template("layout.html")
        return layout.render(self._values, items=items, ask_about_cookies=ask_about_cookies)


@functools.cache
def asset(path: str) -> str:
    return files("surefoot.demo").joinpath(path).read_text(encoding="utf-8")


_templates = Environment(loader=PackageLoader("surefoot.demo"), autoescape=True, trim_blocks=True, lstrip_blocks=True)
_templates.globals.update(asset=asset, DELIVERY_PENCE=DELIVERY_PENCE, MOST_OF_ONE_ITEM=MOST_OF_ONE_ITEM)
_templates.filters["money"] = lambda pence: f"£{pence / 100:,.2f}"
