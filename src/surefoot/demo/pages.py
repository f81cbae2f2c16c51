"""The shop's pages, from the files in templates/."""

from __future__ import annotations

import functools
import html
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.resources import files
from string import Template

from surefoot.demo.shop import DELIVERY_PENCE, MOST_OF_ONE_ITEM, Line, Order, Product


class Html(str):
    """Markup. Any other value is escaped on its way into a template."""


@dataclass(frozen=True)
class Page:
    title: str
    main: Html
    status: int = 200
    query: str = ""


@dataclass(frozen=True)
class Form:
    """What was sent, and what was wrong with it."""

    values: Mapping[str, str]
    faults: Mapping[str, str]

    @property
    def status(self) -> int:
        return 422 if self.faults else 200

    def alert(self) -> Html:
        return _render("alert") if self.faults else Html()

    def input(self, name: str, label: str, attributes: str) -> Html:
        value = self.values.get(name, "")
        return _render("input", label=label, value=value, attributes=Html(attributes), **self._state(name))

    def select(self, name: str, label: str, choices: Mapping[str, str]) -> Html:
        options = _join(
            _render("option", value=value, text=text, selected="selected" if value == self.values.get(name) else "")
            for value, text in choices.items()
        )
        return _render("select", label=label, options=options, **self._state(name))

    def _state(self, name: str) -> dict[str, str]:
        return {"name": name, "fault": self.faults.get(name, ""), "invalid": str(name in self.faults).lower()}


@functools.cache
def asset(path: str) -> str:
    return files("surefoot.demo").joinpath(path).read_text(encoding="utf-8")


def whole(page: Page, *, items: int, ask_about_cookies: bool) -> str:
    banner = _render("cookies") if ask_about_cookies else ""
    return _render("layout", title=page.title, main=page.main, query=page.query, items=items, banner=banner)


def catalogue(products: list[Product], query: str) -> Page:
    cards = _join(_render("card", **_facts(each, each.colours[0])) for each in products)
    title = f"Results for “{query}”" if query else "Good things for slow mornings"
    count = {0: "No products found", 1: "1 product"}.get(len(products), f"{len(products)} products")
    return Page(title, _render("catalogue", title=title, count=count, cards=cards), query=query)


def product(product: Product, form: Form) -> Page:
    fields = [
        form.select("colour", "Colour", {colour: colour for colour in product.colours}),
        form.input("quantity", "Quantity", f'type="number" min="1" max="{MOST_OF_ONE_ITEM}"'),
    ]
    facts = _facts(product, form.values.get("colour", product.colours[0]))
    return Page(product.name, _render("product", alert=form.alert(), fields=_join(fields), **facts), form.status)


def basket(lines: list[Line], added: Product | None) -> Page:
    if not lines:
        return notice("Your basket is empty")
    rows = _join(_render("basket-row", **_line_facts(line)) for line in lines)
    status = _render("added", name=added.name) if added else ""
    total = _money(sum(line.pence for line in lines))
    return Page("Your basket", _render("basket", status=status, rows=rows, total=total))


def checkout(lines: list[Line], form: Form) -> Page:
    deliveries = {name: f"{name} ({_money(pence) if pence else 'free'})" for name, pence in DELIVERY_PENCE.items()}
    fields = [
        form.input("name", "Full name", 'autocomplete="name"'),
        form.input("email", "Email", 'type="email" autocomplete="email"'),
        form.input("address", "Address", 'autocomplete="street-address"'),
        form.select("delivery", "Delivery", deliveries),
    ]
    summary = _summary(lines, "Subtotal", sum(line.pence for line in lines))
    return Page("Checkout", _render("checkout", alert=form.alert(), fields=_join(fields), summary=summary), form.status)


def confirmation(order: Order) -> Page:
    details = {key: getattr(order, key) for key in ("number", "name", "email", "address", "delivery")}
    summary = _summary(order.lines, "Total", order.pence)
    return Page(f"Order {order.number}", _render("confirmation", summary=summary, **details))


def notice(title: str, status: int = 200) -> Page:
    return Page(title, _render("notice", title=title), status)


def _summary(lines: list[Line], label: str, pence: int) -> Html:
    items = _join(_render("summary-line", **_line_facts(line)) for line in lines)
    return _render("summary", items=items, label=label, total=_money(pence))


def _facts(product: Product, colour: str) -> dict[str, object]:
    return {
        "slug": product.slug,
        "name": product.name,
        "summary": product.summary,
        "price": _money(product.pence),
        "colour": colour,
        "picture": _render("picture", colour=colour, drawing=Html(asset(f"pictures/{product.slug}.svg"))),
    }


def _line_facts(line: Line) -> dict[str, object]:
    return _facts(line.product, line.colour) | {"quantity": line.quantity, "price": _money(line.pence)}


def _money(pence: int) -> str:
    return f"£{pence / 100:,.2f}"


def _join(parts: Iterable[Html]) -> Html:
    return Html("".join(parts))


def _render(template: str, /, **values: object) -> Html:
    escaped = {key: value if isinstance(value, Html) else html.escape(str(value)) for key, value in values.items()}
    return Html(Template(asset(f"templates/{template}.html")).substitute(escaped))
