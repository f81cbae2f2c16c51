"""What a session command adds to the action itself, and how large the MCP server's schema is.

.venv/bin/python benchmarks/session/run.py [--rounds 20]

Each action is timed in turn as a whole `surefoot` process and as a call in this one, on two copies of the same page.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

import surefoot
from surefoot.core.options import RunOptions
from surefoot.demo import serve
from surefoot.mcp.tools import TOOLS, listed

MOST_ADDED_MS = 150
MOST_TOKENS = 2000
COMMAND = Path(sys.executable).with_name("surefoot")
ACTIONS = [
    (["observe"], lambda page: str(page.observe())),
    (["find", "teapot"], lambda page: str(page.find("teapot"))),
    (["act", "fill Search with mug"], lambda page: str(page.act("fill Search with mug"))),
    (["extract", "the products"], lambda page: page.extract("the products")),
    (["think"], lambda page: str(page.think())),
]


def command(arguments):
    subprocess.run([COMMAND, *arguments], check=True, capture_output=True)


def ms(work, argument):
    started = time.perf_counter()
    work(argument)
    return (time.perf_counter() - started) * 1000


def overhead(page, rounds):
    print("| ms | in Python | as a command | added: median | added: 90th percentile |\n| --- | --- | --- | --- | --- |")
    worst = 0
    for arguments, call in ACTIONS:
        pairs = [(ms(call, page), ms(command, arguments)) for _ in range(rounds + 1)][1:]
        added = [whole - alone for alone, whole in pairs]
        figures = (*map(median, zip(*pairs, strict=True)), median(added), quantiles(added, n=10)[-1])
        print(f"| `{arguments[0]}` | {' | '.join(f'{each:.0f}' for each in figures)} |", flush=True)
        worst = max(worst, median(added))
    return worst


def schema_tokens():
    sys.path.insert(0, str(Path(__file__).parent.parent / "speed"))
    from measure import tokens

    tools = [each.model_dump(by_alias=True, exclude_none=True) for each in listed(RunOptions())]
    return tokens([json.dumps(tools, separators=(",", ":"))])[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as home, serve() as shop, surefoot.Browser() as browser:
        os.environ["SUREFOOT_HOME"] = home
        command(["open", shop.url])
        try:
            added = overhead(browser.open(shop.url), rounds)
        finally:
            command(["close"])
    size = schema_tokens()
    print(f"\nload average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    print(f"a command adds {added:.0f} ms at worst (median; the target is {MOST_ADDED_MS})")
    print(f"{len(TOOLS)} MCP tools take {size:,} tokens (the target is {MOST_TOKENS:,})")
    return int(added > MOST_ADDED_MS or size > MOST_TOKENS)


if __name__ == "__main__":
    sys.exit(main())
