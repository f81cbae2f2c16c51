"""The store: its versions, its faults, and many users at once."""

import contextlib
import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import ANY

import psycopg
import pytest
from office import DELETE, Office
from postgres import postgres
from sqlalchemy import URL, MetaData, create_engine, select

from surefoot.cli.app import main
from surefoot.recipes.files import parsed
from surefoot.service.jobs import Jobs
from surefoot.store import tables
from surefoot.store.memory import Memory
from surefoot.store.opening import open_store
from surefoot.store.runs import Tail
from surefoot.store.store import Store

SAMPLE = Path(__file__).parents[1] / "samples" / "store-1.sql"


@pytest.fixture
def sample(home):
    home.mkdir()
    with contextlib.closing(sqlite3.connect(home / "store.db")) as connection:
        connection.executescript(SAMPLE.read_text())
    return home / "store.db"


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    with (
        postgres()
        if request.param == "postgresql"
        else contextlib.nullcontext(f"sqlite:///{tmp_path}/a?b%20.db") as url
    ):
        yield url


def load(version, url):
    dump = SAMPLE.with_name(f"store-{version}.sql").read_text("utf-8")
    if url.startswith("postgresql"):
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(dump.replace(" DOUBLE", " DOUBLE PRECISION"))
    else:
        with contextlib.closing(sqlite3.connect(url.partition(":///")[2])) as connection:
            connection.executescript(dump)


def contents(url):
    """Every row of every table, read without Surefoot's own layout."""
    path, found = url.partition(":///")[2], MetaData()
    engine = create_engine(URL.create("sqlite", database=path) if path else url.replace(":", "+psycopg:", 1))
    with engine.connect() as connection:
        found.reflect(connection)
        rows = {name: connection.execute(select(table)).all() for name, table in found.tables.items()}
    engine.dispose()
    return rows


def test_a_store_of_version_1_is_migrated_whole_by_whoever_comes_first(url):
    load(1, url)
    before = contents(url)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: Store(url).close(), range(4)))
    added = {"surefoot_changes": [], "surefoot_chores": [], "surefoot_change_counts": [], "surefoot_state_lists": []}
    added |= {"surefoot_version": [(tables.VERSION,)], "surefoot_upgrades": [(1, ANY)]}
    assert all(before.values()) and contents(url) == before | added
    with contextlib.closing(Store(url)) as store:
        [run] = store.runs.latest(5)
        assert [each.fields for each in store.runs.writes(run.id)] == [{"who": "Bob Lind"}]
        assert store.chores.claim("a chore", run.id, None) and store.changes.since() == []


def test_a_store_of_version_2_is_read_and_its_changes_outlast_their_runs(url):
    load(2, url)
    with contextlib.closing(Store(url)) as store:
        assert [each.status for each in store.runs.latest(5)] == ["done", "failed"]
        assert parsed(store.recipes.all()[0].recipe, "sample").changes == 1
        assert [str(each) for each in store.memories.of(kinds=["preference"])] == ["delivery: express"]
        assert len(store.runs.prune(float("inf"), spare=lambda _: False)) == 2
        kept = store.changes.since(recipes=["write-off"], site="office.example")
        assert [(each["writes"][0]["fields"]["id"], each["status"]) for each in kept] == [
            ("INV-100", "proved"),
            ("INV-101", "proved"),
            ("INV-102", "proved"),
            ("INV-103", "lost"),
        ]


def test_a_store_of_version_3_gives_back_a_killed_runs_state_and_the_services_queue(tmp_path):
    load(3, url := f"sqlite:///{tmp_path}/store.db")
    with contextlib.closing(Store(url)) as store:
        state = store.runs.named("last").state
        assert [each[0] for each in state["program"]["answered"]] == ["rows", "change", "click", "change", "click"]
        assert [each["labels"] for each in state["changes"]["intents"]] == [
            ["Write off INV-100"],
            ["Write off INV-101"],
        ]
        assert [(each.chore, each.inputs) for each in Jobs(store).unfinished()] == [("write-off", {"limit": "100"})]


def test_a_states_list_is_replaced_from_its_tail_on_and_goes_with_its_run(url):
    with contextlib.closing(Store(url)) as store:
        store.runs.begin("run", "https://a.example/", "here:1", goal="a goal", options={})
        for tail in (Tail(0, [*"abcdefghijkl"]), Tail(11, ["x", "y"])):
            store.runs.record("run", state={"program": {"for_good": 1}}, tails={"program.answered": tail})
        assert store.runs.get("run").state == {"program": {"for_good": 1, "answered": [*"abcdefghijkxy"]}}
        store.runs.prune(float("inf"), spare=lambda _: False)
    assert contents(url)["surefoot_state_lists"] == []


def test_runs_are_pruned_by_age_and_the_record_of_changes_later(url, monkeypatch):
    load(2, url)
    with contextlib.closing(Store(url)) as store:
        store.execute(tables.upgrades.delete())
        done, failed = store.runs.latest(5)
        store.runs.record(failed.id, status="needs_human")
        with store.transaction() as connection:
            connection.execute(tables.runs.update().values(updated=done.updated))

        def left_after(days):
            monkeypatch.setattr("surefoot.store.store.time", SimpleNamespace(time=lambda: done.updated + days * 86_400))
            store.prune_by_age()
            return [each.status for each in store.runs.latest(5)], bool(store.changes.since())

        assert left_after(29) == (["done", "needs_human"], True)
        monkeypatch.setenv("SUREFOOT_KEEP_DAYS", "inf")
        assert left_after(31) == (["done", "needs_human"], True)
        monkeypatch.delenv("SUREFOOT_KEEP_DAYS")
        assert left_after(31) == (["needs_human"], True)
        assert left_after(401) == ([], False) and store.recipes.all()


async def test_a_run_prunes_as_it_ends_but_not_what_has_just_been_upgraded(page, site, sample):
    def age(table, *columns):
        with open_store().transaction() as connection:
            connection.execute(table.update().values(dict.fromkeys(columns, time.time() - 31 * 86_400)))

    age(tables.runs, "started", "updated")
    await page.exec("done()", url=site.page("/", "<h1>Hello</h1>"))
    assert len(open_store().runs.latest(5)) == 2
    age(tables.upgrades, "at")
    await page.exec("done()")
    assert [each.goal for each in open_store().runs.latest(5)] == ["run the program"] * 2


def test_a_store_of_version_1_is_read_and_pruned(sample, capsys):
    with contextlib.closing(Store(f"sqlite:///{sample}")) as store:
        [run] = store.runs.latest(5)
        assert [(each.fields, each.fate) for each in store.runs.writes(run.id)] == [({"who": "Bob Lind"}, "accepted")]
        assert parsed(store.recipes.all()[0].recipe, "sample").seen[0].target.name == "Delete"
        assert [str(each) for each in store.memories.of(kinds=["preference"])] == ["delivery: express"]
        assert main(["runs", "--prune", "36500"]) == main(["runs", "--prune", "0", "--json"]) == 0
        assert capsys.readouterr().out.splitlines() == ["deleted 0 runs", json.dumps({"pruned": [run.id]})]
        assert (store.runs.latest(5), store.runs.writes(run.id), store.runs.step_entries(run.id)) == ([], [], {})


@pytest.mark.parametrize(("fault", "said"), [("newer", "has version 99"), ("damaged", "is damaged")])
async def test_a_store_that_cannot_be_read_stops_the_run_and_is_left_alone(page, site, sample, fault, said):
    if fault == "newer":
        with contextlib.closing(sqlite3.connect(sample)) as connection, connection:
            connection.execute("UPDATE surefoot_version SET version = 99")
    else:
        sample.write_bytes(b"not a database" + sample.read_bytes()[14:])
    before = sample.read_bytes()
    result = await page.run(DELETE, url=Office(site).url)
    assert (result.status, site.seen, sample.read_bytes()) == ("error", [], before)
    assert said in result.reason


def test_many_may_make_and_use_one_store_at_once(url):
    def work(number):
        with contextlib.closing(Store(url)) as store:
            run_id = f"run-{number}"
            assert store.runs.begin(run_id, "https://a.example/", "here:1", goal="a goal", options={})
            for step in range(1, 6):
                store.runs.record(
                    run_id, step_entries={step: {}}, write_entries={1: {"method": "POST", "url": str(step)}}
                )
                store.memories.keep([Memory.new("a.example", "element", "Save", "saves")])
                store.recipes.keep({"url": "https://a.example/", "goal": "a goal"})

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(work, range(6)))
    with contextlib.closing(Store(url)) as store:
        assert [[write.url for write in store.runs.writes(each.id)] for each in store.runs.latest(9)] == [["5"]] * 6
        assert ([each.uses for each in store.memories.of()], len(store.recipes.all())) == ([30], 1)
        run = store.runs.named("-3")
        assert [store.runs.take_over(run, owner, {}) for owner in ("here:2", "here:3")] == [True, False]
        assert len(store.runs.prune(float("inf"), spare=lambda each: each.owner == "here:2")) == 5
