"""A small shop on this machine, and a goal to carry out in it. `surefoot demo` puts the two together."""

from importlib.resources import files
from pathlib import Path

from surefoot.demo.server import Site, serve

GOAL = (
    'Search for "kettle", open Gooseneck Kettle, set Colour to Sage and Quantity to 2, '
    "click Add to basket, click Checkout, "
    'fill in Full name with "Ada Lovelace", Email with "ada@example.com" and Address with "12 Fern Lane, London", '
    "then click Place order"
)

__all__ = ["GOAL", "Site", "serve", "write_recipes"]


def write_recipes(folder: Path, shop_url: str) -> None:
    """Makes a folder of three chores for the shop at this address."""
    folder.mkdir()
    for each in files("surefoot.demo").joinpath("recipes").iterdir():
        (folder / each.name).write_text(each.read_text("utf-8").replace("https://shop.example/", shop_url), "utf-8")
