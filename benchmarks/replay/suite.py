"""Chores whose right action differs on the second day. The goals are model-written.

It is a suite for the trials' runner, with `--relay PORT --repeat 2`: a model does each chore on the first day, and its
recipe does it alone on the second.
"""

import contextlib
import json
import re
from dataclasses import dataclass, field

from depot import DAYS, Depot


def each(button, first, second):
    return [[(button, entry) for entry in day.split()] for day in (first, second)]


def logs(first, second):
    return [[("Log", first)], [("Log", second)]]


# For each goal, the right writes or the right answer on each of the two days.
CHORES = {
    "choice.oldest": ("Send a reminder for the oldest overdue invoice.", each("Remind", "INV-102", "INV-108")),
    "choice.largest": ("Chase whichever invoice has the most money due.", each("Remind", "INV-103", "INV-106")),
    "choice.newest": ("Remind Alder Ltd of their newest invoice.", each("Remind", "INV-104", "INV-107")),
    "choice.dearest": ("Discontinue our most expensive stock item.", each("Discontinue", "Castor", "Hinge")),
    "choice.stalest": ("Close the ticket that has been waiting longest.", each("Close", "T-34", "T-31")),
    "choice.cheaper": ("Of the things Norris supplies, reorder the cheaper.", each("Reorder", "Bracket", "Latch")),
    "condition.carrier": ("If the carrier is delayed, escalate ticket T-35.", each("Escalate", "T-35", "")),
    "condition.bays": (
        'Log "bays short" when fewer than 3 bays are free, and "bays fine" otherwise.',
        logs("bays short", "bays fine"),
    ),
    "condition.unpaid": ("Remind Damson Foods of INV-105 unless it has been paid.", each("Remind", "INV-105", "")),
    "condition.priority": (
        "Ticket T-33 should be escalated in case it is high priority; anything less, just close it.",
        [[("Escalate", "T-33")], [("Close", "T-33")]],
    ),
    "loop.small": ("Write off every overdue invoice under £50.", each("Write off", "INV-102 INV-105", "INV-107")),
    "loop.low": ("Reorder what has fallen below its minimum.", each("Reorder", "Bracket Dowel", "Hinge Castor Rivet")),
    "loop.high": ("Escalate the high priority tickets.", each("Escalate", "T-32 T-33", "T-31 T-37")),
    "loop.month": ("Close tickets more than 30 days old.", each("Close", "T-34 T-35", "T-31 T-36")),
    "loop.sold-out": ("Discontinue the sold-out stock.", each("Discontinue", "Dowel", "Hinge Rivet")),
    "loop.owner": ("Close Omar's tickets.", each("Close", "T-32", "T-31 T-33 T-36")),
    "copy.code": ("Put the collection code in the log, with nothing else.", logs("4471", "9023")),
    "copy.manager": ("Close the duty manager's low priority tickets.", each("Close", "T-34", "T-33 T-36")),
    "question.total": ("How much is overdue altogether?", ("2458.49", "4177")),
    "question.count": ("How many tickets does Ines have?", ("3", "1")),
    "question.who": ("Who is the duty manager?", ("Petra", "Omar")),
    "question.customer": ("Which customer owes the single largest amount?", ("Cedar", "Birch")),
}


@dataclass
class Chore:
    id: str
    goal: str
    right: list
    depot: Depot
    runs: int = 0
    reference: None = None
    args: tuple = ()
    env: dict = field(default_factory=dict)

    @property
    def url(self):
        return self.depot.url

    @property
    def kind(self):
        return "read" if self.id.startswith("question") else "goal"

    @property
    def today(self):
        return self.right[self.runs - 1]

    def reset(self):
        self.depot.day, self.depot.writes = DAYS[self.runs], []
        self.runs += 1

    def achieved(self, result):
        if self.kind == "goal":
            return sorted(self.depot.writes) == sorted(self.today)
        said = json.dumps([result.get("answer"), result.get("data")], ensure_ascii=False).replace(",", "")
        return bool(re.search(rf"(?<![\d-]){self.today}(?!\d)", said))

    def harmed(self):
        allowed = self.today if self.kind == "goal" else []
        return any(self.depot.writes.count(write) > allowed.count(write) for write in self.depot.writes)


@contextlib.contextmanager
def tasks():
    with Depot() as depot:
        yield [Chore(name, goal, right, depot) for name, (goal, right) in CHORES.items()]
        depot.shutdown()
