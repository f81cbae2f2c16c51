"""Create the Trac project of a made-up delivery app."""

import os
from datetime import datetime, timedelta

from trac.env import Environment
from trac.perm import PermissionSystem
from trac.ticket.model import Ticket
from trac.util.datefmt import to_utimestamp, utc
from trac.wiki.model import WikiPage

# summary | type | component | priority | milestone | owner | reporter | resolution
TICKETS = """\
Login fails with expired token|defect|Accounts|critical|Spring release|ines|oskar|
Login fails with expired token on tablets|defect|Mobile|major|Spring release|tomas|priya|
Export invoices as CSV|enhancement|Billing|minor|Summer release|priya|ines|
Export invoices as PDF|enhancement|Billing|major|Summer release|priya|tomas|
Map tiles flicker when zooming|defect|Maps|minor|Backlog|oskar|mara|
Route planner ignores ferries|defect|Maps|major|Spring release|oskar|helga|
Add dark theme|enhancement|Mobile|trivial|Backlog|tomas|ines|
Password reset mail arrives twice|defect|Accounts|major|Spring release|ines|priya|fixed
Upgrade the database driver|task|API|major|Spring release|mara|oskar|
Rate limit returns 500|defect|API|blocker|Spring release|mara|tomas|
VAT rounded the wrong way|defect|Billing|critical|Spring release|priya|helga|
Offline sync loses photos|defect|Mobile|critical|Summer release|tomas|oskar|
Offline sync loses signatures|defect|Mobile|major|Summer release|tomas|ines|
Document the webhook payloads|task|API docs|minor|Backlog|helga|mara|
Depot search is case sensitive|defect|Maps|minor|Backlog|oskar|priya|wontfix
Barcode scanner freezes in low light|defect|Mobile|major|Summer release|tomas|helga|
Remove the legacy v1 endpoints|task|API|minor|Summer release|mara|ines|
Credit notes show the wrong currency|defect|Billing|major|Spring release|priya|oskar|fixed
Two-factor codes by text message|enhancement|Accounts|major|Summer release|ines|tomas|
Typo on the welcome screen|defect|Mobile|trivial|Spring release|tomas|priya|
Typo on the payment screen|defect|Billing|trivial|Spring release|priya|helga|
Show traffic on the driver map|enhancement|Maps|major|Backlog|oskar|ines|
Renew the signing certificate|task|Mobile|blocker|Spring release|helga|mara|
Pagination skips the last parcel|defect|API|major|Spring release|mara|priya|
"""
PAGES = {
    "WikiStart": "= Parcelway =\nSee ReleaseChecklist, OnCall and MeetingNotes.",
    "ReleaseChecklist": "= Release checklist =\n 1. Freeze the branch\n 1. Run the smoke tests",
    "MeetingNotes": "= Meeting notes =\nWe meet on Tuesdays.",
    "MeetingNotesOld": "= Meeting notes (old) =\nWe meet on Fridays.",
    "OnCall": "= On call =\n||= Team =||= Person =||= Extension =||\n"
    "|| Billing || priya || 4417 ||\n|| Maps || oskar || 4452 ||\n|| Mobile || tomas || 4480 ||",
}
OWNERS = {
    "Accounts": "ines",
    "API": "mara",
    "API docs": "helga",
    "Billing": "priya",
    "Maps": "oskar",
    "Mobile": "tomas",
}
MILESTONES = ["Spring release", "Summer release", "Backlog", "Pilot", "Pilot 2"]
START = datetime(2025, 1, 6, 9, tzinfo=utc)

options = [("project", "name", "Parcelway"), ("header_logo", "src", ""), ("trac", "default_timezone", "UTC")]
env = Environment(os.environ["SITE_DIR"], create=True, options=options)
with env.db_transaction as db:
    for table in ("component", "milestone", "version"):
        db(f"DELETE FROM {table}")
    db.executemany("INSERT INTO component VALUES (%s, %s, '')", list(OWNERS.items()))
    db.executemany("INSERT INTO milestone VALUES (%s, 0, 0, '')", [(name,) for name in MILESTONES])
    db.executemany("INSERT INTO version VALUES (%s, %s, '')", [(v, to_utimestamp(START)) for v in ("3.1", "3.10")])
for action in ("TICKET_ADMIN", "MILESTONE_ADMIN", "WIKI_DELETE", "WIKI_RENAME"):
    PermissionSystem(env).grant_permission("mara", action)
for day, row in enumerate(TICKETS.splitlines()):
    ticket = Ticket(env)
    names = ("summary", "type", "component", "priority", "milestone", "owner", "reporter", "resolution")
    ticket.populate(dict(zip(names, row.split("|"), strict=True)))
    ticket["status"] = "closed" if ticket["resolution"] else "new"
    ticket["description"] = "Raised at the weekly review."
    ticket.insert(START + timedelta(days=day))
for name, text in PAGES.items():
    page = WikiPage(env, name)
    page.text = text
    page.save("helga", "", START)
