"""These actions reach beyond the page, to files, commands and servers. Models can use only what the user enables."""

from surefoot.actions.external import command, extensions, folder, request, sql

__all__ = ["command", "extensions", "folder", "request", "sql"]
