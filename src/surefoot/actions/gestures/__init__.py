"""Gestures are the actions that a person performs on a page, such as clicking, typing and choosing an option."""
