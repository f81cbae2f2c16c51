"""Time and memory of `surefoot batch` beside a plain Playwright script, on the same form. Linux only.

python benchmarks/batch/run.py [WHO:ROWS ...]     such as plain:100 batch:100, which are run in that order

plain   a script that sets each field with Playwright's `fill`
batch   `surefoot batch`
brief   `surefoot batch` on a chore of one click, which shows how its own costs grow with the rows
model   `surefoot batch` on a goal that only a model can read. The model is scripted, and its calls are counted.
"""

import argparse
import contextlib
import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from form import COUNTRIES, PASSWORD, Form

sys.path.insert(0, str(Path(__file__).parents[2] / "tests" / "support"))

from scripted_models import ScriptedModel, change, look, program

GOAL = (
    "Log in as mara with {PASSWORD}, type {Name} into Name, type {Email} into Email, type {City} into City, "
    "choose {Country} in Country and click Save"
)
STORY = "I am mara ({PASSWORD}). {Name} of {City}, {Country}, who writes from {Email}, ought to be on our books"
FIELDS = ", ".join(f'"{each}": inputs["{each}"]' for each in ("Name", "Email", "City", "Country"))
LOG_IN = 'log_in("mara", secret("PASSWORD"))'
SCRIPT = [look(LOG_IN), program(LOG_IN, change(f'fill_form({{{FIELDS}}}, submit="Save")'))]
MOST_CALLS = 6
WARM_ROWS = 10
"""Rows before this are start-up: the browser, the login, the learning."""


def family(pid):
    yield pid
    with contextlib.suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in (task / "children").read_text().split():
                yield from family(int(child))


def sample(root, cpu):
    """Notes each process's CPU seconds in `cpu`. Returns their memory in MB, with shared pages counted once."""
    memory = 0
    for pid in family(root):
        with contextlib.suppress(OSError, IndexError):
            stat = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            cpu[pid] = (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK")
            memory += int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) / 1024
    return memory


def arguments(who, rows, url, at_once):
    batch = ["-m", "surefoot", "batch", "--rows", rows, "--concurrency", at_once]
    return {
        "plain": [Path(__file__).with_name("plain.py"), rows, url, at_once],
        "batch": [*batch, GOAL, "--secret", "PASSWORD", "--url", url],
        "model": [*batch, STORY, "--secret", "PASSWORD", "--url", url, "--model", ScriptedModel.name],
        "brief": [*batch, "click Save", "--url", url + "?name={Name}&email={Email}&city={City}&country={Country}"],
    }[who]


def measure(who, count, at_once, folder):
    rows = [[f"Client {at}", f"c{at}@example.org", f"Town {at % 7}", COUNTRIES[at % 3]] for at in range(count)]
    path = folder / "rows.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["Name", "Email", "City", "Country"], *rows])
    with Form() as form, ScriptedModel() as model:
        model.script(*SCRIPT)
        command = [sys.executable, *arguments(who, path, form.url, at_once)]
        environment = (
            os.environ | model.environment | {"PASSWORD": PASSWORD, "SUREFOOT_HOME": str(folder), "SUREFOOT_STORE": ""}
        )
        started, cpu, peak, marks = time.monotonic(), {}, 0, []
        with subprocess.Popen(command, env=environment, stdout=sys.stderr) as process:
            while process.poll() is None:
                peak = max(peak, sample(process.pid, cpu))
                if WARM_ROWS <= len(form.records) < count:
                    marks.append((len(form.records), sum(cpu.values())))
                time.sleep(0.5)
        seconds = time.monotonic() - started
        form.shutdown()
    if process.returncode or sorted(form.records) != sorted(rows):
        sys.exit(f"{who} did not add each row exactly once")
    calls = len(model.requests) + len(model.reviews) + len(model.rulings)
    if calls > MOST_CALLS:
        sys.exit(f"{who} took {calls} model calls")
    a_row = (form.times[-1] - form.times[WARM_ROWS - 1]) / (count - WARM_ROWS)
    cpu_a_row = (marks[-1][1] - marks[0][1]) / (marks[-1][0] - marks[0][0])
    figures = (
        seconds,
        a_row * 1000,
        sum(cpu.values()),
        cpu_a_row * 1000,
        peak,
        calls,
        os.getloadavg()[0],
    )
    print(f"| {who} | {count} | {' | '.join(f'{each:.0f}' for each in figures)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs", nargs="*", default=["plain:100", "batch:100", "brief:200", "brief:2000", "model:200"])
    parser.add_argument("--concurrency", default="4")
    asked = parser.parse_args()
    print("| who | rows | s in all | ms a row | CPU s in all | CPU ms a row | peak MB | model calls | load |")
    print("| --- " * 9 + "|")
    for each in asked.runs:
        who, _, count = each.partition(":")
        with tempfile.TemporaryDirectory() as folder:
            measure(who, int(count), asked.concurrency, Path(folder))


if __name__ == "__main__":
    main()
