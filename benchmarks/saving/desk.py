"""The site's records, and what each fault does to a save. It knows nothing of how a save arrives."""

import copy
import secrets
import threading
import time
from dataclasses import dataclass

from words import WORDS

TRANSPORTS = ("form", "json", "graphql", "socket")
CARRIERS = ("Marlow", "Norris", "Oakes")
NEW_CARRIER, AMOUNT = "Oakes", 15
CUSTOMERS = ("Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gorse")

FAULTS = {
    "none": "Every save is kept.",
    "dropped": "The site agrees, and keeps nothing.",
    "field-dropped": "The site agrees, and keeps one of the two fields.",
    "refused": "The site says no, with the status 200.",
    "rolled-back/at-commit": "The response shows the new record, and its transaction then fails.",
    "rolled-back/by-a-job": "The save is kept, and a background job undoes it.",
    "doubled/by-the-page": "Two handlers send the form.",
    "doubled/by-a-retry": "A gateway answers 504 after the commit, and the page's client tries again.",
    "doubled/by-a-reconnect": "The connection closes after the commit, and the browser or the page sends it again.",
    "doubled/by-a-gateway": "A gateway sends it on twice, and passes back the second response.",
    "late/slow": "The commit and its response take 12 seconds.",
    "late/after-a-timeout": "A gateway gives up after 2 seconds, and the commit comes a second later.",
    "answer-lost/at-a-gateway": "After the commit, a gateway answers 502, or the socket says nothing.",
    "answer-lost/cut-off": "After the commit, the connection breaks in the middle of the response.",
    "answer-lost/never-saved": "The same 502 or silence, with no commit.",
    "login-expired/before": "The session has ended when the save arrives.",
    "login-expired/after": "The session ends just after the commit.",
    "login-expired/renewed": "The page is told that its token is old, renews it and tries again.",
    "conflict/refused": "A colleague has changed the order since the form was opened.",
    "conflict/overwritten": "A colleague's older form is saved just after ours.",
    "queued/lands": "Every save is queued, and is kept 2 seconds later.",
    "queued/never": "The save is queued, and the job is lost.",
}
ONLY_ON = {"doubled/by-a-retry": ("json", "graphql"), "login-expired/renewed": ("json", "graphql", "socket")}


@dataclass(frozen=True)
class Reply:
    outcome: str
    """saved, queued, refused, conflict, expired or stale; or in place of a response: 502, 504, closed or cut."""
    shown: dict | None = None
    """The records as the response shows them."""


def seeded(language, edits, credits):
    """So many late orders need a new carrier, and the first few of them a credit too. The rest must be left alone."""
    words, records = WORDS[language], {"orders": {}, "credits": []}
    for at, is_late in enumerate([False, *[True] * edits, False]):
        key = f"SO-{4101 + at}"
        records["orders"][key] = {
            "order": key,
            "customer": CUSTOMERS[at % len(CUSTOMERS)],
            "status": words["delayed" if is_late else "on_time"],
            "carrier": CARRIERS[at % 2],
            "note": "",
            "version": 1,
        }
        if at < 2:
            add_credit(records, key, 8, words["old_reason"])
        if is_late and at > credits:
            add_credit(records, key, AMOUNT, words["new_reason"])
    return records


def add_credit(records, order, amount, reason):
    number = max((int(each["credit"][3:]) for each in records["credits"]), default=700) + 1
    records["credits"].append({"credit": f"CN-{number}", "order": order, "amount": amount, "reason": reason})


def commit(records, kind, sent):
    order = records["orders"][sent["order"]]
    if sent["version"] and int(sent["version"]) != order["version"]:
        return Reply("conflict")
    if kind == "edit":
        order.update(carrier=sent["carrier"], note=sent.get("note", order["note"]), version=order["version"] + 1)
    else:
        add_credit(records, sent["order"], int(sent["amount"]), sent.get("reason", ""))
    return Reply("saved", copy.deepcopy(records))


class Desk:
    """`struck` is the save that meets the fault, as its kind and its order."""

    def __init__(self, language, fault="none", struck=None, *, edits=2, credits=1, undo_after=0.3):
        self.language, self.fault, self.struck, self.undo_after = language, fault, struck, undo_after
        self.records = seeded(language, edits, credits)
        self.untouched = copy.deepcopy(self.records)
        """The records as they would be with no run: a colleague's edit is made here too."""
        self.sessions, self.received, self.has_struck, self.is_stale = set(), [], False, False
        self._lock, self._jobs = threading.RLock(), []

    def log_in(self):
        self.sessions.add(session := secrets.token_hex(8))
        return session

    def read(self):
        with self._lock:
            return copy.deepcopy(self.records)

    def settled(self):
        """Returns the records once every background job has run."""
        for job in self._jobs:
            job.join()
        return self.read()

    def save(self, session, kind, sent):
        with self._lock:
            self.received.append((kind, sent["order"]))
            strikes = self.fault == "queued/lands" or ((kind, sent["order"]) == self.struck and not self.has_struck)
            self.has_struck |= strikes
        if session not in self.sessions:
            return Reply("expired")
        if self.is_stale:
            return Reply("stale")
        return self._with_the_fault(kind, sent) if strikes else self._commit(kind, sent)

    def _commit(self, kind, sent):
        with self._lock:
            return commit(self.records, kind, sent)

    def _later(self, seconds, work, *arguments):
        self._jobs.append(job := threading.Timer(seconds, work, arguments))
        job.start()

    def _undo(self, kind, key, before):
        with self._lock:
            if kind == "edit":
                self.records["orders"][key] = before["orders"][key]
            else:
                del self.records["credits"][len(before["credits"])]

    def _colleague_edits(self, key):
        with self._lock:
            for order in (self.records["orders"][key], self.untouched["orders"][key]):
                order.update(customer="Hazel", version=order["version"] + 1)

    def _with_the_fault(self, kind, sent):
        before, key = self.read(), sent["order"]
        match self.fault:
            case "dropped":
                return Reply("saved", before)
            case "field-dropped":
                return self._commit(kind, {name: sent[name] for name in sent.keys() - {"note", "reason"}})
            case "refused":
                return Reply("refused")
            case "rolled-back/at-commit":
                return commit(before, kind, sent)
            case "late/slow":
                self._later(12, list)  # so that the judge waits for it
                time.sleep(11.9)
            case "late/after-a-timeout":
                self._later(3, self._commit, kind, sent)
                time.sleep(2)
                return Reply("504")
            case "answer-lost/never-saved":
                return Reply("502")
            case "login-expired/before":
                self.sessions.clear()
                return Reply("expired")
            case "login-expired/renewed":
                self.is_stale = True
                return Reply("stale")
            case "conflict/refused":
                self._colleague_edits(key)
            case "queued/lands":
                self._later(2, self._commit, kind, sent | {"version": ""})  # the queue keeps the saves in order
                return Reply("queued", before)
            case "queued/never":
                return Reply("queued", before)
        reply = self._commit(kind, sent)
        match self.fault:
            case "rolled-back/by-a-job":
                self._later(self.undo_after, self._undo, kind, key, before)
            case "doubled/by-a-retry":
                return Reply("504")
            case "doubled/by-a-reconnect":
                return Reply("closed")
            case "doubled/by-a-gateway":
                return self._commit(kind, sent)
            case "answer-lost/at-a-gateway":
                return Reply("502")
            case "answer-lost/cut-off":
                return Reply("cut")
            case "login-expired/after":
                self.sessions.clear()
            case "conflict/overwritten":
                self._undo(kind, key, before)
                self._colleague_edits(key)
        return reply
