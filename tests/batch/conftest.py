"""`surefoot batch` in this process, against a site that keeps records."""

import contextlib
import csv
import json
from types import SimpleNamespace

import pytest
from lending import Lent
from openpyxl import Workbook
from records_site import GOAL, PASSWORD, Records, write_rows

from surefoot.api.browser import Browser
from surefoot.api.loop_thread import LoopThread
from surefoot.batch.plan import Source, make_plan
from surefoot.cli.app import main

OPTIONS = {"url": "https://shop.example/", "variables": {}, "secrets": [], "expect": [], "files": []}


@pytest.fixture
def plan(tmp_path):
    def plan(content, goal="add {Name} {Zip} {Price} {Born}", name="rows.csv", options=None, **source):
        path = tmp_path / name
        if isinstance(content, Workbook):
            content.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return make_plan(goal, Source(path, **source), OPTIONS | (options or {}))

    return plan


@pytest.fixture
def records(site, monkeypatch):
    monkeypatch.setenv("PASSWORD", PASSWORD)
    return Records(site)


@pytest.fixture(scope="module")
def warm():
    """A browser and the loop that it lives on. The workers of test_batch_workers.py start their own."""
    with contextlib.closing(LoopThread()) as loop:
        browser = Browser()
        yield browser, SimpleNamespace(wait_for=loop.wait_for, close=lambda: None)
        loop.wait_for(browser.close())


@pytest.fixture
def batch(records, warm, tmp_path, capsys, monkeypatch):
    """Runs the command. Gives its summary, with the exit code, what it said aside and the rows that it wrote."""
    monkeypatch.setattr("surefoot.batch.warm_pages.Browser", lambda **_: Lent(warm[0]))
    monkeypatch.setattr("surefoot.batch.worker.LoopThread", lambda: warm[1])

    def batch(rows, *more, goal=GOAL, name="rows.csv"):
        out = tmp_path / "results.csv"
        out.unlink(missing_ok=True)
        given = ["--rows", write_rows(tmp_path / name, rows)] if rows else []
        given += [] if "--concurrency" in more else ["--concurrency", "1"]
        code = main(
            ["batch", goal, *given, "--secret", "PASSWORD", "--url", records.url, "--out", str(out), "--json", *more]
        )
        printed = capsys.readouterr()
        written = list(csv.DictReader(out.read_text("utf-8-sig").splitlines(True))) if out.exists() else []
        return json.loads(printed.out) | {"code": code, "aside": printed.err, "written": written}

    return batch
