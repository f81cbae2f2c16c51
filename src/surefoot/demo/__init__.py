"""A small shop on this machine, and a goal to carry out in it. `surefoot demo` puts the two together."""

from surefoot.demo.server import Site, serve

GOAL = (
    'Search for "kettle", open Gooseneck Kettle, set Colour to Sage and Quantity to 2, '
    "click Add to basket, click Checkout, "
    'fill in Full name with "Ada Lovelace", Email with "ada@example.com" and Address with "12 Fern Lane, London", '
    "then click Place order"
)

__all__ = ["GOAL", "Site", "serve"]
