"""The journal converts only what has changed, and misses nothing that has."""

from dataclasses import asdict

from surefoot.agent.change_record import ChangeRecord
from surefoot.browser.interceptor import Answer
from surefoot.core.outcome import Write
from surefoot.programs.blocks import Blocks
from surefoot.safety.cause import Cause
from surefoot.safety.intents import Intent
from surefoot.safety.ledger import Ledger, Sending
from surefoot.store.runs import write_from


def made(count):
    ledger = Ledger()
    record = ChangeRecord(ledger, "https://office.example/")
    for number in range(1, count + 1):
        ledger.intents.append(block := Intent((f"Close {number}",), line=1))
        block.mark("entered")
        ledger.enter(write := Write("POST", f"https://office.example/{number}"), Sending(Cause(block=block)))
        record.numbers[write] = number
        block.mark("finished")
        writes, rows = record.update({write}, "close")
        assert (writes, list(rows)) == ({write}, [number])
    return ledger, record


def test_a_late_response_updates_its_own_write_and_row_and_no_other():
    ledger, record = made(50)
    late, at = ledger.writes[1], record.rows[2]["at"]
    assert record.update(set(), "close") == (set(), {}) and record.rows[2]["status"] == "unknown"
    ledger.note(late, "accepted")
    writes, rows = record.update(set(), "close")
    assert (writes, list(rows), rows[2]["status"], rows[2]["at"]) == ({late}, [2], "accepted", at)


def test_a_remark_that_is_redacted_afterwards_is_saved_again():
    ledger, record = made(2)
    ledger.note(write := ledger.writes[0], "refused", "bad key plum-77")
    record.update(set(), "close")
    write.remark = "bad key {KEY}"
    writes, rows = record.update(set(), "close")
    assert writes == {write} and "{KEY}" in str(rows) and "plum-77" not in str(record.rows)


def test_a_change_that_turns_out_to_be_none_loses_its_row():
    ledger, record = made(3)
    ledger.note(ledger.writes[0], "aside")
    ledger.intents[0].withdraw()
    _, rows = record.update(set(), "close")
    assert {number: row and row["label"] for number, row in rows.items()} == {1: "Close 2", 2: "Close 3", 3: None}
    assert [each["writes"] for each in record.state(Blocks())["intents"]] == [[2], [3]]


def test_a_write_that_the_browser_sent_twice_is_still_in_doubt_after_a_resume():
    ledger, record = made(1)
    ledger.answer(write := ledger.writes[0], Answer(None, was_resent=True))
    record.update(set(), "close")
    resumed, stored = Ledger(), write_from(asdict(write))
    ChangeRecord(resumed, "https://office.example/").restore(record.state(Blocks()), [stored], Blocks())
    assert resumed.may_be_doubled(stored) and not resumed.is_open_to_proof(stored)
