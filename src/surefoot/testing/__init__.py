"""Surefoot in a user's own tests: the pytest plugin, and assertions that say why a step did not work."""

from surefoot.testing.assertions import NotUnderstood, SiteRefused, Verdict, assert_done, assert_refused, verdict

__all__ = ["NotUnderstood", "SiteRefused", "Verdict", "assert_done", "assert_refused", "verdict"]
