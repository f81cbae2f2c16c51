"""The old home of `extract`, until its importers have moved."""

from importlib import import_module

from surefoot.extraction.text import Form

__all__ = ["Form"]
import_module("surefoot.skills")
