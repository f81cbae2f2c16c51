"""This package learns, stores, replays, heals and exports recipes.

A recipe is a program that did a chore, with a record of the element that each call used and the effect that it had.
"""
