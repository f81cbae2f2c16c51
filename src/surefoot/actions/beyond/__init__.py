"""Actions that reach past the page. Each is closed to navigators until the user opens it."""

from surefoot.actions.beyond import command, extensions, folder, request, rows

__all__ = ["command", "extensions", "folder", "request", "rows"]
