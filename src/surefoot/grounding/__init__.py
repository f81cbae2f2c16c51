"""This package finds the element that some words refer to, such as "Delete in Bob's row", in a snapshot of the page.

Steps resolve their targets by strict rules, starting in `exact.py`. The fuzzy ranking in `rank.py` serves `find` and
suggestions. All functions are pure.
"""
