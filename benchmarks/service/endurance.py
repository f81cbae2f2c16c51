"""Kills the service at random moments, runs it for long, and fills its store. docs/benchmarks.md gives the method.

python benchmarks/service/endurance.py kills [--postgres] [--runs 200] [--kills 50]
python benchmarks/service/endurance.py memory [--runs 1000]
python benchmarks/service/endurance.py pages [--runs 100000]
"""

import argparse
import contextlib
import os
import random
import sqlite3
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import httpx2
import psutil

sys.path.append(str(Path(__file__).parents[2] / "tests" / "support"))

from accounts_site import PASSWORD, PAY, WRITE_OFF, AccountsSite
from postgres import postgres
from serving import command, served, wait_for, write_chore
from sites import Site

UNFINISHED = ("queued", "running", "waiting")


class Restartable:
    """A process that is killed and started again."""

    def __init__(self, start, running):
        self._start, self._running = start, running
        self.now = running.enter_context(start())

    def restart(self):
        process = getattr(self.now, "process", self.now)
        process.kill()
        process.wait()
        self.now = self._running.enter_context(self._start())


def kills(folder, office, options):
    """Half of the runs are requested payments, which cannot be proved. A schedule writes off invoices as they fall due."""
    chance = random.Random(options.seed)
    write_chore(folder, "pay", office, PAY, variables={"payee": None})
    write_chore(folder, "tidy", office, WRITE_OFF, schedules=[{"cron": "* * * * * *"}])
    with contextlib.ExitStack() as running:
        serve = ["serve", "--recipes", folder, "--secret", "PASSWORD"]
        if options.postgres:
            os.environ["SUREFOOT_STORE"] = running.enter_context(postgres())
        server = Restartable(lambda: served(*serve, *["--remote"] * options.postgres), running)
        workers = [Restartable(lambda: command("worker"), running) for _ in range(2 * options.postgres)]
        requested, mid_run = {}, 0
        for kill in range(1, options.kills + 1):
            ended_before = len(office.paid)
            while len(requested) < options.runs // 2 * kill // options.kills:
                payee = f"Payee {len(requested)}"
                requested[payee] = server.now.start("pay", variables={"payee": payee})
            office.invoices = {key: each for key, each in office.invoices.items() if each == "Overdue"}
            office.invoices |= {f"INV-{kill}-{n}": "Overdue" for n in range(2)}
            with contextlib.suppress(AssertionError):  # so that kills strike runs, and not only the start-up
                wait_for(lambda before=ended_before: len(office.paid) > before, 30)
            time.sleep(chance.uniform(0, 2.5))
            mid_run += bool(server.now.runs(status="running"))
            chance.choice([server, *workers, *workers]).restart()
        api = server.now
        wait_for(lambda: "Overdue" not in office.invoices.values() and len(api.runs()) >= options.runs, 900)
        (folder / "tidy.yaml").unlink()
        wait_for(lambda: not any(each["status"] in UNFINISHED for each in api.runs()), 900)
        runs = api.runs()
        statuses = {payee: api.at_rest(run_id)["status"] for payee, run_id in requested.items()}
    twice = [each for each, count in Counter([*office.paid, *office.written_off]).items() if count > 1]
    wrong = [payee for payee, status in statuses.items() if status == "done" and payee not in office.paid]
    print(f"{options.kills} kills, {mid_run} of them while a run was under way; {len(runs)} runs")
    print(dict(Counter(f"{each['origin']} {each['status']}" for each in runs)))
    print(*{each["reason"][:200] for each in runs if each["status"] != "done"}, sep="\n")
    print(
        f"{len(office.paid)} payments and {len(office.written_off)} write-offs; twice: {twice}; wrongly done: {wrong}"
    )
    return bool(twice or wrong or set(statuses.values()) - {"done", "needs_human"})


def memory(folder, office, options):
    write_chore(folder, "pay", office, PAY, variables={"payee": None})
    with served("serve", "--recipes", folder, "--secret", "PASSWORD") as api:
        service, seen = psutil.Process(api.process.pid), set()
        for number in range(1, options.runs + 1):
            assert api.run("pay", variables={"payee": f"Payee {number}"})["status"] == "done"
            office.site.seen.clear()
            seen.update(children := service.children(recursive=True))
            if number % (options.runs // 10) == 0:
                own, rest = _megabytes([service]), _megabytes(children)
                print(f"{number} runs: the service {own} MB, its {len(children)} processes {rest} MB", flush=True)
    left = [each for each in psutil.wait_procs(seen, timeout=10)[1] if each.status() != psutil.STATUS_ZOMBIE]
    print(f"processes left after the service has stopped: {len(left)}")
    return bool(left)


def _megabytes(processes):
    """Counts only their private memory, since their part of what is shared depends on what else is running."""
    total = 0
    for each in processes:
        with contextlib.suppress(psutil.Error):
            total += each.memory_full_info().uss
    return total >> 20


def pages(folder, office, options):
    """One real run is copied, with its journal and its changes, into one store 100 times and into another many more."""
    write_chore(folder, "tidy", office, WRITE_OFF)
    write_chore(folder, "pay", office, PAY, variables={"payee": None})
    with contextlib.ExitStack() as running:
        services = []
        for count in (100, options.runs):
            home = folder.parent / f"home-{count}"
            api = running.enter_context(
                served("serve", "--recipes", folder, "--secret", "PASSWORD", SUREFOOT_HOME=str(home))
            )
            run_id = api.run("pay", variables={"payee": "Acme"})["run_id"]
            _copy_run(home / "store.db", run_id, count)
            services.append((api, run_id))
        paths = [
            "/",
            "/chores/pay",
            "/chores/tidy",
            "/runs",
            "/runs?chore=pay",
            "/runs/{}",
            "/waiting",
            "/new",
            "/changes",
        ]
        for path in [*paths, "/changes?q=acme", "/changes?q=nothing", "/api/runs", "/api/runs?status=failed"]:
            times = [[_seconds(api, path.format(run_id)) for api, run_id in services] for _ in range(25)]
            few, many = (statistics.median(each) for each in zip(*times, strict=True))
            print(f"{path:26} {few * 1000:6.1f} ms {many * 1000:6.1f} ms  {many / few:.2f}")


def _seconds(api: httpx2.Client, path):
    began = time.perf_counter()
    api.get(path).raise_for_status()
    return time.perf_counter() - began


def _copy_run(path, run_id, count):
    """The copies are spread over 29 days."""
    with contextlib.closing(sqlite3.connect(path, timeout=60)) as store, store:
        numbers = f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count - 1})"
        for table, key in (
            ("jobs", "id"),
            ("runs", "id"),
            ("steps", "run_id"),
            ("writes", "run_id"),
            ("changes", "run_id"),
        ):
            earlier = {each: f"{each} - n * {29 * 86_400 / count}" for each in ("created", "updated", "started", "at")}
            changed = earlier | {key: f"{key} || '-' || n", "is_reported": "1"}
            names = [row[1] for row in store.execute(f"PRAGMA table_info(surefoot_{table})")]
            columns = ", ".join(changed.get(each, f'"{each}"') for each in names)
            copy = f"{numbers} INSERT INTO surefoot_{table} SELECT {columns} FROM surefoot_{table}, numbers WHERE {key} = ?"
            store.execute(copy, [run_id])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=["kills", "memory", "pages"])
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--runs", type=int)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    options.runs = options.runs or {"kills": 200, "memory": 1000, "pages": 100_000}[options.check]
    with tempfile.TemporaryDirectory() as scratch, Site() as site:
        os.environ.update(SUREFOOT_HOME=f"{scratch}/home", PASSWORD=PASSWORD)
        return globals()[options.check](Path(scratch, "recipes"), AccountsSite(site, overdue=0), options)


if __name__ == "__main__":
    sys.exit(main())
