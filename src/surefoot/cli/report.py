"""Implements `surefoot report`, which turns a stored run into a file that people can read."""

from __future__ import annotations

from pathlib import Path

from surefoot.cli.output import say_to_stderr


def report(run_id: str, /, *, out: Path) -> None:
    """Write what a run did as one page, or as an animation.

    Parameters
    ----------
    run_id
        Give the run's id, the end of it, or `last`.
    out
        Write this .html file, or a .gif for a run made with --screenshots.
    """
    from surefoot.store.opening import open_store
    from surefoot.viewer.report import write_report

    write_report(open_store().runs, run_id, out)
    say_to_stderr(f"wrote {out}")
