"""The shop's stock, baskets, orders and rules. It knows nothing of HTTP."""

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
    """How many of each (slug, colour)."""
    orders: dict[str, Order] = field(default_factory=dict)


class Invalid(Exception):
    """A form was refused. `faults` holds a message for each field at fault."""

    def __init__(self, faults: Mapping[str, str]) -> None:
        super().__init__(faults)
        self.faults = faults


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
        faults = {}
        if colour not in product.colours:
            faults["colour"] = "Choose one of the colours listed."
        if quantity not in map(str, range(1, MOST_OF_ONE_ITEM + 1)):
            faults["quantity"] = f"Enter a whole number from 1 to {MOST_OF_ONE_ITEM}."
        elif visitor.basket[product.slug, colour] + int(quantity) > MOST_OF_ONE_ITEM:
            faults["quantity"] = f"A basket holds at most {MOST_OF_ONE_ITEM} of one item."
        if faults:
            raise Invalid(faults)
        visitor.basket[product.slug, colour] += int(quantity)

    def place_order(self, visitor: Visitor, form: Mapping[str, str]) -> Order:
        name, email, address, delivery = (form.get(key, "") for key in ("name", "email", "address", "delivery"))
        faults = {}
        if not name:
            faults["name"] = "Enter your full name."
        if not re.fullmatch(r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+", email):
            faults["email"] = "Enter an email address, such as name@example.com."
        if not address:
            faults["address"] = "Enter the address to deliver to."
        if delivery not in DELIVERY_PENCE:
            faults["delivery"] = "Choose a kind of delivery."
        if faults:
            raise Invalid(faults)
        number = f"FH-{_FIRST_ORDER_NUMBER + len(self.orders)}"
        order = visitor.orders[number] = Order(number, self.lines(visitor), name, email, address, delivery)
        self.orders.append(order)
        visitor.basket.clear()
        return order
