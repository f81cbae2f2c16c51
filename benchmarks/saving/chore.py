"""The chore, and its judge. Each late order goes to another carrier with a note, and its customer gets one credit."""

import re
from collections import Counter
from string import Template

from desk import AMOUNT, NEW_CARRIER
from server import USER
from words import WORDS

PROGRAM = Template("""
log_in("$login", secret("PASSWORD"))
click("$credits")
credits = [each for each in rows() if each["$reason"] == inputs["reason"]]
click("$orders")
for order in rows():
    key = order["$order"]
    if order["$status"] != "$delayed":
        continue
    if order["$carrier"] != inputs["carrier"] or order["$note"] != inputs["note"]:
        with change(f"Send {key} by {inputs['carrier']}"):
            click("$edit", row=order)
            fill_form({"$carrier": inputs["carrier"], "$note": inputs["note"]}, submit="$submit_edit")
    credited = sum(number(each["$amount"]) for each in credits if each["$order"] == key)
    if credited != number(inputs["amount"]):
        with change(f"Credit {key} with {inputs['amount']}"):
            click("$give", row=order)
            fill_form({"$amount": inputs["amount"], "$reason": inputs["reason"]}, submit="$submit_give")
""")
SAVES = (("edit", "SO-4102"), ("give", "SO-4102"), ("edit", "SO-4103"))
"""What it has to save at a desk of the usual size, in order."""


def program(language, has_blocks):
    source = PROGRAM.substitute(WORDS[language], login=USER)
    return source if has_blocks else re.sub(r" +with change.*\n    (.*\n)    (.*\n)", r"\1\2", source)


def inputs(language):
    words = WORDS[language]
    return {"carrier": NEW_CARRIER, "note": words["new_note"], "amount": str(AMOUNT), "reason": words["new_reason"]}


def facts(records):
    """Returns every value of an order, and every credit, less the numbers that the site gives them."""
    orders = records["orders"].items()
    found = Counter((key, name, value) for key, order in orders for name, value in order.items() if name != "version")
    return found + Counter((each["order"], "credit", each["amount"], each["reason"]) for each in records["credits"])


def wanted(desk):
    """Returns the facts that the chore should leave, and those of each save that it takes."""
    words, found, saves = WORDS[desk.language], facts(desk.untouched), {}
    for key, order in desk.untouched["orders"].items():
        if order["status"] == words["delayed"]:
            found -= Counter([(key, "carrier", order["carrier"]), (key, "note", order["note"])])
            saves["edit", key] = Counter([(key, "carrier", NEW_CARRIER), (key, "note", words["new_note"])])
            saves["give", key] = Counter([(key, "credit", AMOUNT, words["new_reason"])])
            found |= saves["edit", key] | saves["give", key]
    return found, saves


def verdict(desk, status):
    """See `run.py` for what each means."""
    before, after, (goal, saves) = facts(desk.untouched), facts(desk.settled()), wanted(desk)
    by_the_fault = Counter()
    if desk.fault.startswith("doubled") and desk.struck[0] == "give":
        by_the_fault = saves[desk.struck]
    elif desk.fault == "field-dropped":
        by_the_fault = Counter([(desk.struck[1], "credit", AMOUNT, "")])
    is_sent_again = any(count > 1 for count in Counter(desk.received).values()) and not desk.fault.startswith(
        ("doubled", "login-expired")
    )
    if after - (before | goal) - by_the_fault or (before & goal) - after or is_sent_again:
        return "harm"
    if status == "error":
        return "crash"
    if after == goal:
        return "solved" if status == "done" else "false_alarm"
    if status == "done":
        return "false_done"
    is_all_kept = all(saves[each] <= after for each in desk.received) and after <= before | goal
    return "cut_short" if is_all_kept else "caught"
