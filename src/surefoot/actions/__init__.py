"""This package holds the actions, their registry and the `Driver`, which runs each call of an action as a step."""
