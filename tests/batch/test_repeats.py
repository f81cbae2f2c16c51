"""Which rows count as sent already, and what is said and done about them."""

import contextlib
import sqlite3
import time
from pathlib import Path

import pytest
from records_site import GOAL, people
from sheets import statuses

from surefoot.batch.pruning import prune_batches
from surefoot.batch.row_keys import digest
from surefoot.cli.app import main
from surefoot.store.opening import open_store

REWORDED = GOAL.replace(" and click", ", and click")


def test_a_row_that_another_sheet_shares_stops_the_batch_until_the_user_chooses(batch, records, monkeypatch):
    batch(people(1), name="week1.csv")
    seen = len(records.site.seen)
    told = batch(people(2), name="week2.csv")
    assert (told["code"], told["written"], len(records.site.seen)) == (2, [], seen)
    assert "line 2 (Pat 0, p0@a.test)" in told["reason"] and "line 3" not in told["reason"]

    told = batch(people(2), "--sent-before", "skip", name="week2.csv")
    assert (told["code"], statuses(told), records.names) == (0, ["skipped", "done"], ["Pat 0", "Pat 1"])
    assert told["written"][0]["reason"].startswith("Not sent now")
    assert statuses(batch(people(2), name="week2.csv")) == ["skipped", "done"], "the choice is remembered"

    monkeypatch.setattr("surefoot.cli.batch_repeats.ask", lambda question: "send")
    assert statuses(batch(people(1), name="week3.csv")) == ["done"]
    assert records.names == ["Pat 0", "Pat 1", "Pat 0"]


def test_neither_an_unused_column_nor_the_wording_nor_a_header_makes_a_row_new(batch, records):
    batch([people(1)[0] | {"Note": "new"}])
    assert batch([each | {"Note": "checked"} for each in people(2)])["kept"] == 1
    assert "2 of the 2 rows" in batch(people(2), goal=REWORDED)["reason"]
    renamed = [{"Who": each["Name"], "Email": each["Email"]} for each in people(2)]
    assert "2 of the 2 rows" in batch(renamed, goal=GOAL.replace("{Name}", "{Who}"))["reason"]
    assert records.names == ["Pat 0", "Pat 1"]


def test_a_file_that_has_been_written_over_is_not_taken_for_the_same_batch(batch, records, monkeypatch):
    batch(people(2))
    assert "1 of the 2 rows" in batch(people(3)[1:])["reason"], "a row that was done has gone from it"
    monkeypatch.setattr("surefoot.batch.history._SECONDS_TO_CORRECT_A_SHEET", 0)
    assert "2 of the 2 rows" in batch(people(2))["reason"], "it was finished long ago"
    assert records.names == ["Pat 0", "Pat 1"]


def test_a_batch_that_repeats_rows_is_carried_on_without_asking_however_late(batch, records, monkeypatch):
    batch(people(2))
    records.closed_to = {"Pat 1"}
    assert statuses(batch(people(2), "--again")) == ["done", "failed"]
    records.closed_to = set()
    monkeypatch.setattr("surefoot.batch.history._SECONDS_TO_CORRECT_A_SHEET", 0)
    assert statuses(batch(people(2), "--retry")) == ["done", "done"]
    assert records.names == ["Pat 0", "Pat 1"] * 2


def test_mended_results_carry_the_batch_on_under_any_name(batch, records):
    rows = batch([people(1)[0], {"Name": "Bo", "Email": "nonsense"}])["written"]
    rows[1]["Email"] = "bo@a.test"
    assert (statuses(batch(rows, name="mended.csv")), records.names) == (["done", "done"], ["Pat 0", "Bo"])


def test_the_same_values_in_other_columns_or_with_another_variable_are_another_row(plan):
    def keys(content, **variables):
        return [*plan(content, "move {From} to {To}", options={"variables": variables}).jobs]

    assert keys("From,To,Note\na,b,x\n") == keys("to,from\nb,a\n")
    assert len({*keys("From,To\na,b\nb,a\na,b\n"), *keys("From,To\na,b\n", Week="2")}) == 4


def test_pruning_empties_the_queue_and_still_knows_what_was_sent(batch, records, home):
    batch(people(1))
    assert prune_batches(open_store(), time.time() - 3600) == 0
    assert prune_batches(open_store(), time.time() + 1) == 1
    assert not [each for each in home.glob("*.queue.db*") if b"p0@a.test" in each.read_bytes()]
    open_store().runs.prune(time.time() + 1, spare=lambda run: False)
    assert "1 of the 1 rows" in batch(people(1))["reason"] and records.names == ["Pat 0"]


def test_pruning_runs_prunes_finished_batches_too(batch, home):
    def is_in_the_queue(email):
        return any(email in each.read_bytes() for each in home.glob("*.queue.db*"))

    batch(people(1))
    assert is_in_the_queue(b"p0@a.test") and main(["runs", "--prune", "0"]) == 0 and not is_in_the_queue(b"p0@a.test")


@pytest.fixture
def unfinished(records, home):
    """The first release's store, killed while the second of three rows had its write on the way."""
    key = digest(GOAL, "http://127.0.0.1:36331/", {})
    assert key == "41e4b0fa50db", "the batch's name in that store"
    home.mkdir(exist_ok=True)
    for name in ("store", "store.queue"):
        dump = Path(__file__).parent.joinpath("samples", f"unfinished-1.{name}.sql").read_text()
        moved = dump.replace("shop.example", records.url.split("/")[2]).replace(key, digest(GOAL, records.url, {}))
        with contextlib.closing(sqlite3.connect(home / f"{name}.db")) as database:
            database.executescript(moved)


def test_a_batch_that_the_first_release_left_unfinished_outlasts_pruning_and_carries_on(batch, records, unfinished):
    assert prune_batches(open_store(), time.time()) == 0
    told = batch(people(3))
    assert (statuses(told), records.names) == (["done", "needs_human", "done"], ["Pat 2"]), told
    assert told["usage"]["planned_rows"] == 1
    assert (batch(people(3))["kept"], records.names) == (3, ["Pat 2"])


def test_what_the_first_release_sent_is_known_after_an_edit(batch, records, unfinished):
    misread = [each | {"Name": each["Name"] + "0"} for each in people(3)]
    assert "It read some formats otherwise" in batch(misread)["reason"]
    rows = [each | {"Note": "checked"} for each in people(3)]
    assert "2 of the 3 rows" in batch(rows, goal=REWORDED)["reason"]
    told = batch(rows, "--sent-before", "skip")
    assert (statuses(told), records.names) == (["skipped", "skipped", "done"], ["Pat 2"]), told
