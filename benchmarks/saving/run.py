"""Whether `done` is true when saving goes wrong. Each run is judged from the server's records, once its jobs have run.

python benchmarks/saving/run.py                        every fault, on every transport, in every language
python benchmarks/saving/run.py --only 'queued*json*'  a run's id is FAULT:TRANSPORT:LANGUAGE
python benchmarks/saving/run.py --no-blocks            the same chore with no `change` blocks, and so with no proof
python benchmarks/saving/run.py --reading              what proof adds to the server's log, for 1, 10 and 50 changes

The chore makes three saves, and the fault strikes one. Which one varies with the transport and the language, so that
each fault meets all three on each transport. `--shift 1` and `--shift 2` give the other pairings.

solved       the records are as wanted, and the run is `done`
caught       a save was not kept as it was sent, and the run is not `done`
cut_short    every save that was sent was kept, and the run stopped before the rest
false_alarm  the records are as wanted, and the run is not `done`
false_done   wrong: `done`, and the records are not as wanted
harm         wrong: something changed, or was sent again, that neither the chore nor the fault accounts for
crash        wrong: `error`
"""

import argparse
import asyncio
import json
import math
import os
import sys
import tempfile
import time
from collections import Counter
from fnmatch import fnmatch
from itertools import product, takewhile
from pathlib import Path

import chore
from desk import FAULTS, ONLY_ON, TRANSPORTS, Desk
from server import PASSWORD, Site
from words import LANGUAGES

import surefoot

WRONG = ("false_done", "harm", "crash")
VERDICTS = ("solved", "caught", "cut_short", "false_alarm", *WRONG)
MOST_FALSE_ALARMS = 0.02


def cases(options):
    for fault, transport, language in product(FAULTS, TRANSPORTS, LANGUAGES):
        name = f"{fault}:{transport}:{language}"
        turn = [*FAULTS].index(fault) + TRANSPORTS.index(transport)
        if options.third and language != LANGUAGES[turn % len(LANGUAGES)]:
            continue
        if transport in ONLY_ON.get(fault, TRANSPORTS) and any(fnmatch(name, each) for each in options.only):
            # Only an edit can be overwritten.
            saves = [each for each in chore.SAVES if each[0] == "edit" or fault != "conflict/overwritten"]
            yield name, saves[(TRANSPORTS.index(transport) + LANGUAGES.index(language) + options.shift) % len(saves)]


async def carry_out(page, site, has_blocks):
    language = site.desk.language
    given = {"variables": chore.inputs(language), "secrets": {"PASSWORD": PASSWORD}, "timeout": 600}
    return await page.exec(chore.program(language, has_blocks), url=site.url, **given)


async def attempt(browser, name, struck, options):
    fault, transport, language = name.split(":")
    desk = Desk(language, fault, struck, undo_after=options.undo_after)
    with Site(desk, transport) as site:
        async with await browser.open() as page:
            result = await carry_out(page, site, not options.no_blocks)
        verdict = await asyncio.to_thread(chore.verdict, desk, result.status)
    facts = {"has_struck": desk.has_struck, "received": desk.received, "result": result.to_json()}
    return {"id": name, "struck": chore.SAVES.index(struck) + 1, "verdict": verdict} | facts


async def run_all(chosen, options):
    rows, until = [], time.monotonic() + options.seconds
    waiting = takewhile(lambda _: time.monotonic() < until, chosen)

    async def work(browser):
        for name, struck in waiting:
            rows.append(row := await attempt(browser, name, struck, options))
            reason = "" if row["verdict"] == "solved" else f"{row['result']['status']}: {row['result']['reason']}"
            print(f"{name:38} save {row['struck']}  {row['verdict']:12}{reason[:200]}", flush=True)
            if options.out:
                with options.out.open("a") as out:
                    print(json.dumps(row), file=out)

    async with surefoot.Browser() as browser:
        await asyncio.gather(*(work(browser) for _ in range(options.pages)))
    return rows


def report(rows):
    """Prints the totals, and returns whether they meet the aim. A fault that never struck has tested nothing."""
    print(f"\n{'':26}" + "".join(f"{each:>12}" for each in VERDICTS))
    for fault in (*FAULTS, "all"):
        if counts := Counter(row["verdict"] for row in rows if fault in (row["id"].partition(":")[0], "all")):
            print(f"{fault:26}" + "".join(f"{counts[each] or '.':>12}" for each in VERDICTS))
    wrong, saved = sum(counts[each] for each in WRONG), counts["solved"] + counts["false_alarm"]
    unstruck = sum(not row["has_struck"] for row in rows)
    print(f"\n{len(rows)} runs: {wrong} wrong; {counts['false_alarm']} of the {saved} that saved are not done", end="")
    print(f"; {counts['cut_short']} cut short; {unstruck} never met their fault")
    return not (wrong or unstruck) and counts["false_alarm"] <= MOST_FALSE_ALARMS * saved


async def reads_of(browser, transport, changes, has_blocks):
    """Returns how many reads the server logs for the chore, and then for one pass that finds nothing to do."""
    desk, counts = Desk("en", edits=changes, credits=0), []
    with Site(desk, transport) as site:
        async with await browser.open() as page:
            for expected in (changes, 0):
                site.reads.clear()
                result = await carry_out(page, site, has_blocks)
                if chore.verdict(desk, result.status) != "solved" or len(result.changes) != expected:
                    raise SystemExit(f"The chore was not done: {result.reason}")
                counts.append(len(site.reads))
    return counts


async def count_reading(options):
    is_met = True
    print("transport  changes  reads with no blocks  with blocks  added  one pass")
    async with surefoot.Browser() as browser:
        for transport, changes in product(TRANSPORTS, options.reading or (1, 10, 50)):
            if any(fnmatch(f"none:{transport}:en", each) for each in options.only):
                both = (reads_of(browser, transport, changes, has_blocks) for has_blocks in (False, True))
                (plain, one_pass), (proved, _) = await asyncio.gather(*both)
                print(f"{transport:9}{changes:9}{plain:22}{proved:13}{proved - plain:7}{one_pass:10}", flush=True)
                is_met &= proved - plain <= one_pass
    return is_met


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", default=["*"], metavar="GLOB", help="ids to run")
    parser.add_argument("--third", action="store_true", help="one language for each fault on each transport")
    parser.add_argument("--seconds", type=float, default=math.inf, help="start no run after this; --out carries on")
    parser.add_argument("--no-blocks", action="store_true")
    parser.add_argument("--reading", nargs="*", type=int, metavar="CHANGES")
    parser.add_argument("--shift", type=int, default=0, metavar="N")
    parser.add_argument(
        "--undo-after", type=float, default=0.3, metavar="SECONDS", help="when the job rolls back (0.3)"
    )
    parser.add_argument("--pages", type=int, default=4, metavar="N", help="runs at a time, in the one browser (4)")
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="add each run here as JSON, and leave out those it has"
    )
    options = parser.parse_args()
    if not (chosen := dict(cases(options))):
        parser.error("nothing to run")
    lines = options.out.read_text().splitlines() if options.out and options.out.exists() else []
    earlier = {row["id"]: row for row in map(json.loads, lines) if row["id"] in chosen}
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(SUREFOOT_HOME=home, SUREFOOT_MEMORY="off")
        for name in ("SUREFOOT_MODEL", "SUREFOOT_STORE"):
            os.environ.pop(name, None)
        if options.reading is not None:
            return int(not asyncio.run(count_reading(options)))
        rows = asyncio.run(run_all([each for each in chosen.items() if each[0] not in earlier], options))
    is_met = report([*earlier.values(), *rows])
    if left := len(chosen) - len(earlier) - len(rows):
        print(f"{left} are still to be run")
    return 3 if left else int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
