"""Holds the demo shop's stock, baskets and orders, and validates its forms. It knows nothing of HTTP."""

from __future__ import annotations

import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files

MOST_OF_ONE_ITEM = 9
DELIVERY_PENCE = {"Standard": 0, "Express": 600}
_FIRST_ORDER_NUMBER = 1042


@dataclass(frozen=True)
class Product:
    slug: str
    name: str
    pence: int
    summary: str
    colours: list[str]


@dataclass(frozen=True)
class Line:
    product: Product
    colour: str
    quantity: int

    @property
    def pence(self) -> int:
        return self.product.pence * self.quantity


@dataclass(frozen=True)
class Order:
    number: str
    lines: list[Line]
    name: str
    email: str
    address: str
    delivery: str

    @property
    def pence(self) -> int:
        return sum(line.pence for line in self.lines) + DELIVERY_PENCE[self.delivery]


@dataclass
class Visitor:
    basket: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Maps (slug, colour) to a quantity."""
    orders: dict[str, Order] = field(default_factory=dict)


class InvalidForm(Exception):
    """Reports a refused form. `errors` holds a message for each invalid field."""

    def __init__(self, errors: Mapping[str, str]) -> None:
        super().__init__(errors)
        self.errors = errors


class Shop:
    def __init__(self) -> None:
        stock = tomllib.loads(files("surefoot.demo").joinpath("products.toml").read_text(encoding="utf-8"))
        self.products = {slug: Product(slug, **facts) for slug, facts in stock.items()}
        self.orders: list[Order] = []

    def search(self, query: str) -> list[Product]:
        words = [word.removesuffix("s") for word in query.casefold().split()]
        return [each for each in self.products.values() if all(word in each.name.casefold() for word in words)]

    def lines(self, visitor: Visitor) -> list[Line]:
        return [Line(self.products[slug], colour, quantity) for (slug, colour), quantity in visitor.basket.items()]

    def add(self, visitor: Visitor, product: Product, form: Mapping[str, str]) -> None:
        colour, quantity = form.get("colour", ""), form.get("quantity", "")
        errors = {}
        if colour not in product.colours:
            errors["colour"] = "Choose one of the colours listed."
        if quantity not in map(str, range(1, MOST_OF_ONE_ITEM + 1)):
            errors["quantity"] = f"Enter a whole number from 1 to {MOST_OF_ONE_ITEM}."
        elif visitor.basket[product.slug, colour] + int(quantity) > MOST_OF_ONE_ITEM:
            errors["quantity"] = f"A basket holds at most {MOST_OF_ONE_ITEM} of one item."
        if errors:
            raise InvalidForm(errors)
        visitor.basket[product.slug, colour] += int(quantity)

    def place_order(self, visitor: Visitor, form: Mapping[str, str]) -> Order:
        name, email, address, delivery = (form.get(key, "") for key in ("name", "email", "address", "delivery"))
        errors = {}
        if not name:
            errors["name"] = "Enter your full name."
        if not re.fullmatch(r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+", email):
            errors["email"] = "Enter an email address, such as name@example.com."
        if not address:
            errors["address"] = "Enter the address to deliver to."
        if delivery not in DELIVERY_PENCE:
            errors["delivery"] = "Choose a kind of delivery."
        if errors:
            raise InvalidForm(errors)
        number = f"FH-{_FIRST_ORDER_NUMBER + len(self.orders)}"
        order = visitor.orders[number] = Order(number, self.lines(visitor), name, email, address, delivery)
        self.orders.append(order)
        visitor.basket.clear()
        return order
