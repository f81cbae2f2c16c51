"""Actions that reach past the page. Each is closed to navigators until the user opens it."""

from surefoot.actions.external import command, extensions, folder, request, sql

__all__ = ["command", "extensions", "folder", "request", "sql"]
