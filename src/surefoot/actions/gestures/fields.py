"""Moved: `holds_same` to values.py, and `suggestions` to popups.py."""

from surefoot.actions.gestures.popups import suggestions
from surefoot.actions.gestures.values import holds_same

__all__ = ["holds_same", "suggestions"]
