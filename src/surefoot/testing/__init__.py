"""This package lets users drive Surefoot from their own tests, with a pytest plugin and assertions that explain failures."""

from surefoot.testing.assertions import NotUnderstood, SiteRefused, Verdict, assert_done, assert_refused, verdict

__all__ = ["NotUnderstood", "SiteRefused", "Verdict", "assert_done", "assert_refused", "verdict"]
