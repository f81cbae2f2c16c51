"""Workers in processes of their own, on a real PostgreSQL."""

import contextlib
import csv
import os
import subprocess
import sys
import threading

import psycopg
from postgres import postgres
from records_site import GOAL, PASSWORD, Records, people, write_rows

from surefoot.cli.app import main

PATIENCE = 120


@contextlib.contextmanager
def worker(name, home):
    """The site knows it by its browser's name. Only workers have the password."""
    flags = f"{os.getenv('SUREFOOT_BROWSER_ARGS', '')} --user-agent={name}"
    own = {"PASSWORD": PASSWORD, "SUREFOOT_BROWSER_ARGS": flags, "SUREFOOT_HOME": str(home / name)}
    with subprocess.Popen([sys.executable, "-m", "surefoot", "worker"], env=os.environ | own) as process:
        try:
            yield process
        finally:
            process.terminate()


class Ambush:
    """Kills a worker when one of its rows has just been taken by the site, and another is about to be filled in."""

    def __init__(self, records, victim):
        self.records, self.victim = records, victim
        self.is_logged_in = False
        self.cut_off = None
        self.sprung = threading.Event()
        self.turn = threading.Lock()
        records.on_form, records.on_added = self.on_form, self.on_added

    def on_added(self, seen):
        if seen.headers["User-Agent"] == "victim":
            with self.turn:
                is_it = self.is_logged_in and not self.cut_off
                self.is_logged_in, self.cut_off = True, seen.fields["name"] if is_it else self.cut_off
            if is_it:
                self.sprung.wait(PATIENCE)

    def on_form(self, seen):
        if seen.headers["User-Agent"] != "victim":
            if self.records.names:  # so that the survivor does not finish the batch before then
                self.sprung.wait(30)
        elif self.cut_off:
            self.victim.kill()
            self.victim.wait()
            self.sprung.set()


def test_a_killed_worker_loses_no_row_and_doubles_no_write(site, tmp_path, monkeypatch):
    records, rows, out = Records(site), people(8), tmp_path / "results.csv"
    monkeypatch.delenv("PASSWORD", raising=False)
    with postgres() as url:
        monkeypatch.setenv("SUREFOOT_STORE", url)
        with worker("victim", tmp_path) as victim, worker("survivor", tmp_path) as survivor:
            ambush = Ambush(records, victim)
            command = ["batch", GOAL, "--rows", write_rows(tmp_path / "rows.csv", rows), "--secret", "PASSWORD"]
            main([*command, "--url", records.url, "--out", str(out), "--concurrency", "4", "--per-worker", "2"])
        assert (victim.returncode, survivor.returncode) == (-9, 0)
        with psycopg.connect(url) as database:
            tables = database.execute("select schemaname || '.' || relname from pg_stat_user_tables").fetchall()
            kept = str([database.execute(f"select * from {table}").fetchall() for (table,) in tables])
            taken_over = database.execute("select count(*) from dbos.workflow_status where recovery_attempts > 1")
            assert taken_over.fetchone() == (2,)
        assert "p6@a.test" in kept and PASSWORD not in kept

    assert sorted(records.names) == sorted(each["Name"] for each in rows)
    results = {each["Name"]: each for each in csv.DictReader(out.read_text("utf-8-sig").splitlines())}
    cut_off = results.pop(ambush.cut_off)
    assert cut_off["status"] == "needs_human" and "POST /add" in cut_off["reason"]
    assert [each["status"] for each in results.values()] == ["done"] * 7
