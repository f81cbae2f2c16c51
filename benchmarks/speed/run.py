"""Measures Surefoot's speed and size beside its peers, and prints Markdown tables.

.venv/bin/python benchmarks/speed/run.py [--only seeing,steps] [--peers Playwright] [--rounds 5]
"""

import argparse
import contextlib
import os
import platform
import subprocess
import tempfile
import time
from statistics import geometric_mean

import measure
import pages
from peer import BROWSER_USE, NAMES, PLAYWRIGHT, SUREFOOT, Peer, command_of

from surefoot.browser.executable import find_browser
from surefoot.perception.view import tokens_in

PARTS = ("seeing", "growth", "steps", "bare", "cold", "replay", "warm")
# The peer, the measure, the names of Surefoot's time and of the peer's, and the most that their ratio should be.
VIEW_TARGETS = (
    (PLAYWRIGHT, "default view", "again", "again", 0.2),
    (PLAYWRIGHT, "first view of a page", "first", "first", 0.12),
    (PLAYWRIGHT, "whole page", "whole", "again", 0.4),
    (BROWSER_USE, "default view", "again", "again", 0.04),
    (BROWSER_USE, "first view of a page", "first", "first", 0.04),
)


def table(head, rows):
    print("", *(f"| {' | '.join(map(str, row))} |" for row in (head, ["---"] * len(head), *rows)), sep="\n", flush=True)


def ms(seconds):
    return f"{seconds * 1000:,.0f}" if seconds >= 0.01 else f"{seconds * 1000:.1f}"


class Report:
    """Prints each part's figures as they come, and keeps the comparisons with the targets for the end."""

    def __init__(self, peers, server, rounds):
        self.peers, self.server, self.rounds = peers, server, rounds
        self.surefoot, self.names = peers[0], [peer.name for peer in peers]
        self.verdicts = []
        self.tasks = []

    def at_least(self, what, target, figure):
        self.verdicts.append([what, f"at least {target:g}×", f"{figure:.2f}×", "yes" if figure >= target else "**no**"])

    def at_most(self, what, target, figure, unit="×"):
        shown = f"{figure:.2f}×" if unit else f"{figure:,}"
        self.verdicts.append([what, f"at most {target:,g}{unit}", shown, "yes" if figure <= target else "**no**"])

    def seeing(self):
        times, texts, sizes, missing = [], [], [], []
        for page in pages.PAGES:
            taken, seen = measure.seeing(self.peers, self.server, page, self.rounds)
            size, lacking = self.surefoot.ask("census")[1]
            times, texts, sizes, missing = [*times, taken], [*texts, seen], [*sizes, size], missing + lacking
        table(
            ["view in ms: first / second", "elements", *self.names, "Surefoot, whole page: snapshot / as text"],
            [
                [page.name, f"{size:,}"]
                + [f"{ms(taken['first'][name])} / {ms(taken['again'][name])}" for name in self.names]
                + [f"{ms(taken['whole'][SUREFOOT])} / {ms(taken['written'][SUREFOOT])}"]
                for page, size, taken in zip(pages.PAGES, sizes, times, strict=True)
            ],
        )
        for name, what, ours, theirs, target in VIEW_TARGETS:
            if name in self.names:
                ratios = [each[ours][SUREFOOT] / each[theirs][name] for each in times]
                self.at_most(f"{what}: time against {name}'s", target, geometric_mean(ratios))
        self.at_most("controls in the viewport left out", 0, len(missing), unit="")
        self._tokens(texts)

    def _tokens(self, texts):
        measure.load(self.surefoot, self.server, pages.TABLE)
        ticked = measure.tick(self.surefoot)[1]
        *counted, tick_tokens = measure.tokens([*(seen[name] for seen in texts for name in self.names), ticked])
        counts = [dict(zip(self.names, counted[at:], strict=False)) for at in range(0, len(counted), len(self.names))]
        estimates = [tokens_in(seen[SUREFOOT]) for seen in texts]
        table(
            ["view in tokens", *self.names, "Surefoot's own estimate"],
            [
                [page.name, *(f"{each:,}" for each in (*count.values(), estimate))]
                for page, count, estimate in zip(pages.PAGES, counts, estimates, strict=True)
            ],
        )
        if BROWSER_USE in self.names:
            ratios = [each[SUREFOOT] / each[BROWSER_USE] for each in counts]
            self.at_most("default view: tokens against browser-use's", 0.5, geometric_mean(ratios))
        self.at_most("table of 100 rows: tokens", 1500, counts[pages.PAGES.index(pages.TABLE)][SUREFOOT], unit="")
        self.at_most("ticking one of its boxes: tokens", 80, tick_tokens, unit="")
        lowest = min(estimate / count[SUREFOOT] for estimate, count in zip(estimates, counts, strict=True))
        self.at_least("estimated tokens against true, lowest", 1, lowest)

    def growth(self):
        for name, ratio in measure.growth(self.surefoot, self.server, self.rounds).items():
            self.at_most(f"ten times the rows: {name}", 10, ratio)

    def _task(self, what, figures, task, most):
        taken, cpu = figures[task, "seconds"], figures.get((task, "CPU"), {})
        times = {name: ms(taken[name]) + (f" / {ms(cpu[name])}" if name in cpu else "") for name in taken}
        counts = (figures.get((task, each), {}).get(SUREFOOT) for each in ("round trips", "messages"))
        self.tasks.append([what, *(times.get(name, "") for name in self.names), *(each or "" for each in counts)])
        if PLAYWRIGHT in taken:
            self.at_most(f"{what}: time against Playwright's", most, taken[SUREFOOT] / taken[PLAYWRIGHT])

    def _steps(self, what, page):
        self.surefoot.ask("connect")
        figures = measure.form_steps(self.peers, self.server, self.rounds, page)
        for interface in measure.INTERFACES:
            self._task(f"{what} by {interface}", figures, interface, 0.9)

    def steps(self):
        self._steps("ten steps", pages.FORM)

    def bare(self):
        self._steps("ten steps on a bare form", pages.BARE_FORM)

    def cold(self):
        self._task("cold start to first view", measure.cold_start(self.peers, self.server, self.rounds), "cold", 1)

    def replay(self):
        figures = measure.replay(self.peers, self.server, self.rounds)
        self._task("replay, as a command", figures, "command", 1.1)
        self._task("replay, in an open browser", figures, "open", 1.1)

    def warm(self):
        figures = measure.warm_run(self.peers, self.server, self.rounds)
        self._task("a proved run in a warm browser, beside a command", figures, "warm", 0.5)

    def finish(self):
        if self.tasks:
            table(["ms: by the clock / of CPU", *self.names, "Surefoot's round trips", "its messages"], self.tasks)
        table(["measure", "target", "measured", "met"], self.verdicts)


def some_of(choices):
    def parse(written):
        if unknown := set(written.split(",")) - set(choices):
            raise argparse.ArgumentTypeError(f"{', '.join(unknown)} is not among {', '.join(choices)}")
        return written.split(",")

    return parse


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", type=some_of(PARTS), default=PARTS, help=",".join(PARTS))
    parser.add_argument("--peers", type=some_of(NAMES), default=NAMES, help=",".join(NAMES))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    commands = {name: command_of(name) for name in dict.fromkeys((SUREFOOT, *options.peers))}
    browser = subprocess.run([find_browser(), "--version"], capture_output=True, text=True).stdout.split()[:2]
    print(
        f"{' '.join(browser)}, {os.cpu_count()} cores ({platform.machine()}), load {os.getloadavg()[0]:.1f} at the start"
    )
    started = time.monotonic()
    with contextlib.ExitStack() as stack:
        home, server = stack.enter_context(tempfile.TemporaryDirectory()), stack.enter_context(pages.served())
        peers = [stack.enter_context(Peer(name, command, home)) for name, command in commands.items() if command]
        for peer in peers:  # so that no measure includes a launch
            peer.ask("open", server.url + pages.FORM.path)
            peer.ask("view")
        report = Report(peers, server, options.rounds)
        for part in options.only:
            getattr(report, part)()
        report.finish()
    print(f"\n{time.monotonic() - started:.0f} s in all, load {os.getloadavg()[0]:.1f} at the end")


if __name__ == "__main__":
    main()
