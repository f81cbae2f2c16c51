"""The verdict, on ledgers that are written out and on ledgers that are drawn by lot."""

import copy
import random
from typing import get_args

import pytest

from surefoot.browser.interceptor import Answer
from surefoot.core.changes import MADE
from surefoot.core.outcome import Write
from surefoot.core.result import Conclusion
from surefoot.safety.cause import Cause
from surefoot.safety.evidence import Finding, evidence_from_response
from surefoot.safety.intents import Intent
from surefoot.safety.ledger import Ledger, Sending
from surefoot.safety.verdict import changes_in, verdict, with_changes_reported

DONE = Conclusion("done", "The program ended.")
JSON = {"content-type": "application/json"}


def add_block(ledger, label, writes, stages):
    """Each write is a sequence of findings."""
    intent = Intent((label,), line=len(ledger.intents) + 1, is_provable=True)
    ledger.intents.append(intent)
    intent.mark("entered")
    for at, findings in enumerate(writes):
        write = Write("POST", f"https://office.example/{at}", f"{label} {at}", record=label)
        ledger.enter(write, Sending(Cause(block=intent, began=1.0)))
        for finding in ("sent", *findings):
            ledger.note(write, finding)
    for stage in stages:
        intent.mark(stage, label)


@pytest.mark.parametrize(
    ("answer", "finding"),
    [
        (Answer(200), "accepted"),
        (Answer(204), "accepted"),
        (Answer(200, '{"ok": false}', JSON), "refused"),
        (Answer(200, '{"errors": [{"message": "Nein"}]}', JSON), "refused"),
        (Answer(202), "queued"),
        (Answer(207), "partial"),
        (Answer(303, headers={"location": "/"}), "redirected"),
        (Answer(200, redirected_by=303), "accepted"),
        (Answer(200, "<input type=password>", redirected_by=303), "refused"),
        (Answer(500, redirected_by=303), "redirected"),
        (Answer(200, redirected_by=301), "refused"),
        (Answer(409), "refused"),
        (Answer(408), "unanswered"),
        (Answer(502), "unanswered"),
        (Answer(None), "unanswered"),
        (Answer(None, was_resent=True), "resent"),
    ],
)
def test_what_a_response_shows(answer, finding):
    assert evidence_from_response(answer).finding == finding


@pytest.mark.parametrize(
    ("writes", "stages", "change", "run"),
    [
        ([["accepted"]], ["finished"], "accepted", "done"),
        ([["accepted"]], ["finished", "read", "proved"], "proved", "done"),
        ([["accepted"]], ["finished", "read", "missing"], "lost", "failed"),
        ([["accepted"]], ["finished", "read", "missing", "read", "proved"], "proved", "done"),
        ([["accepted"]], ["finished", "unproved"], "unknown", "needs_human"),
        ([["accepted"]], ["stopped"], "unknown", "needs_human"),
        ([["accepted"]], ["held", "finished", "read", "proved"], "unknown", "needs_human"),
        ([["accepted"]], [], "unknown", "needs_human"),
        ([["accepted", "doubt"]], ["finished"], "unknown", "needs_human"),
        ([["accepted", "doubt", "known"]], ["finished"], "accepted", "done"),
        ([["accepted", "error"]], ["finished"], "refused", "failed"),
        ([["accepted", "error"]], ["finished", "read", "proved"], "proved", "done"),
        ([["accepted", "rejected"]], ["finished", "read", "proved"], "refused", "failed"),
        ([["refused"]], ["finished", "read", "proved"], "refused", "failed"),
        ([["refused", "known"]], ["finished"], "refused", "failed"),
        ([["refused", "sent", "accepted"]], ["finished"], "accepted", "done"),
        ([["unanswered"]], ["finished"], "unknown", "needs_human"),
        ([["unanswered", "known"]], ["finished"], "unknown", "needs_human"),
        ([["unanswered"]], ["finished", "read", "proved"], "proved", "done"),
        ([["resent", "accepted"]], ["finished", "read", "proved"], "unknown", "needs_human"),
        ([["refused", "resent"]], ["finished", "read", "proved"], "proved", "done"),
        ([["refused", "resent"]], ["finished"], "unknown", "needs_human"),
        ([["queued"]], ["finished"], "unknown", "needs_human"),
        ([["queued"]], ["finished", "read", "missing"], "unknown", "needs_human"),
        ([["queued"]], ["finished", "read", "proved"], "proved", "done"),
        ([["accepted"], ["refused"]], ["finished"], "unknown", "needs_human"),
        ([], ["finished"], "unknown", "needs_human"),
        ([], ["finished", "read", "proved"], "proved", "done"),
        ([], ["stopped"], "planned", "stuck"),
    ],
)
def test_the_status_of_a_block_and_of_its_run(writes, stages, change, run):
    add_block(ledger := Ledger(), "Close 7", writes, stages)
    assert ([each.status for each in changes_in(ledger)], verdict(DONE, ledger).status) == ([change], run)


FINDINGS = [each for each in get_args(Finding) if each != "aside"] + ["accepted"] * 12
ENDINGS = [["finished"], ["stopped"], [], ["held", "finished"]] + [["finished"]] * 6
PROOFS = [[], ["read"], ["read", "proved"], ["read", "proved"], ["read", "missing"], ["unproved"]]


def drawn(seed):
    lot, ledger, blocks = random.Random(seed), Ledger(), []
    for number in range(lot.randint(1, 3)):
        writes = [lot.choices(FINDINGS, k=lot.randint(0, 3)) for _ in range(lot.randint(0, 2))]
        blocks.append((f"Close {number}", writes, [*lot.choice(ENDINGS), *lot.choice(PROOFS)]))
        add_block(ledger, *blocks[-1])
    return ledger, blocks


def test_no_ledger_is_done_without_evidence_for_each_of_its_changes():
    ends = set()
    for seed in range(5_000):
        ledger, blocks = drawn(seed)
        found = verdict(DONE, ledger)
        ends.add(found.status)
        assert (found.status == "done") == all(each.status in MADE for each in changes_in(ledger)), seed
        for (_, writes, stages), intent in zip(blocks, ledger.intents, strict=True) if found.status == "done" else ():
            assert stages[0] == "finished" and not {"missing", "unproved"} & {*stages}, seed
            assert "proved" in stages or (writes and all(each.fate == "accepted" for each in intent.writes)), seed
            assert not any(each.fate == "refused" and not each.is_guess for each in intent.writes), seed
    assert ends == {"done", "failed", "needs_human", "stuck"}


def test_a_verdict_changes_nothing_and_no_other_record_or_claim_improves_it():
    for seed in range(2_000):
        ledger, _ = drawn(seed)
        before = copy.deepcopy([list(ledger.evidence.values()), [each.marks for each in ledger.intents]])
        found, statuses = verdict(DONE, ledger), [each.status for each in changes_in(ledger)]
        assert before == [list(ledger.evidence.values()), [each.marks for each in ledger.intents]], seed
        assert verdict(Conclusion("done", "", doubt_seen=True), ledger).status == found.status, seed
        given_up = with_changes_reported(verdict(Conclusion("stuck", "No way."), ledger), ledger)
        assert given_up.status == "needs_human" if "unknown" in statuses else given_up.status != "done", seed
        add_block(ledger, "Close another", [["accepted"]], ["finished", "read", "proved"])
        assert (verdict(DONE, ledger).status, [each.status for each in changes_in(ledger)[:-1]]) == (
            found.status,
            statuses,
        ), seed
