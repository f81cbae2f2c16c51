"""Chores on small pages built from widget libraries. The goals and their judges are model-written."""

from controls import references as do
from controls.server import site
from judge import Task

__all__ = ["TASKS", "site"]


# Each of these gives a task's reference and the records that it must leave.
def booked(patient, clinician, date, minutes=15, interpreter=False):
    fields = {"patient": patient, "clinician": clinician, "date": date, "minutes": minutes, "interpreter": interpreter}
    return do.book(**fields), {"appointments/4": fields}


def posted(state, title, office="", skills=(), closes="", about=""):
    fields = {"state": state, "title": title, "office": office, "skills": [*skills], "closes": closes, "about": about}
    return do.post_job(**fields), {"jobs/1": fields}


def sent(recipient, city, size, service, insured):
    fields = {"recipient": recipient, "city": city, "size": size, "service": service, "insured": insured}
    return do.send_parcel(**fields), {"parcels/1": fields}


def hired(name, team, start, remote):
    fields = {"name": name, "team": team, "start": start, "remote": remote}
    return do.save_person(**fields), {"staff/15": fields}


TASKS = [
    Task(
        "clinic-book",
        "steps",
        "/clinic.html",
        'Type "Sara" in Patient and pick Sara Holt from the suggestions. Select Dr Hart as the clinician. Choose '
        "18 March 2027 in the calendar. Click Book appointment.",
        *booked("Sara Holt", "Dr Hart", "2027-03-18"),
    ),
    Task(
        "clinic-next-month",
        "steps",
        "/clinic.html",
        "patient: Tim Vogel\nclinician: Dr Osei\ndate: 2027-04-06\nlength: 45\ntick interpreter needed\nthen book it",
        *booked("Tim Vogel", "Dr Osei", "2027-04-06", 45, True),
    ),
    Task(
        "clinic-cancel",
        "steps",
        "/clinic.html",
        "Open the Diary tab, press Cancel on Mario Lopez's row and say yes when it asks.",
        do.cancel("Mario Lopez"),
        {"appointments/2": None},
    ),
    Task(
        "invoice-pay",
        "steps",
        "/invoices.html",
        "search INV-2027, click mark paid, confirm",
        do.settle("INV-2027"),
        {"invoices/2027": {"status": "Paid"}},
    ),
    Task(
        "invoice-void",
        "steps",
        "/invoices.html",
        'Go to page 2 of the table. Click Void for INV-2017, enter "Sent twice" as the reason, and click "Void '
        'invoice".',
        do.settle("INV-2017", "Sent twice"),
        {"invoices/2017": {"status": "Void", "reason": "Sent twice"}},
    ),
    Task(
        "staff-add",
        "steps",
        "/staff.html",
        "1. Click New employee\n2. Full name: Nadia Karim\n3. Team: Sales\n4. Start date: 2027-02-01\n"
        "5. Switch Remote on\n6. Confirm",
        *hired("Nadia Karim", "Sales", "2027-02-01", True),
    ),
    Task(
        "staff-edit",
        "steps",
        "/staff.html",
        "Would you click Edit next to Amy Chen, change the team dropdown to Support, and confirm the dialog?",
        do.save_person("Amy Chen", team="Support"),
        {"staff/1": {"team": "Support"}},
    ),
    Task(
        "staff-remove",
        "steps",
        "/staff.html",
        "filter by 'Weiss' -> Remove on Karl Weiss -> Yes",
        do.remove_person("Karl Weiss"),
        {"staff/12": None},
    ),
    Task(
        "account-login",
        "steps",
        "/account.html?login",
        "Enter robin@post.example as the email and {PASSWORD} as the password and log in. Set Display name to "
        "Robin K, choose Niger for Country, and click Save changes.",
        do.save_settings("Robin K", "Niger"),
        {"settings/1": {"name": "Robin K", "country": "Niger"}},
    ),
    Task(
        "account-topics",
        "steps",
        "/account.html",
        "on the notifications tab turn on text message alerts, add Security and Tips to topics, and save",
        do.save_settings(toggles=["Text message alerts"], topics=["Security", "Tips"]),
        {"settings/1": {"sms": True, "topics": ["Billing", "Security", "Tips"]}},
    ),
    Task(
        "job-publish",
        "steps",
        "/vacancy.html",
        "Fill in Job title with “Backend Engineer”, select York as the office, add the skills Java and SQL, then "
        "press Publish.",
        *posted("published", "Backend Engineer", "York", ["Java", "SQL"]),
    ),
    Task(
        "job-draft",
        "steps",
        "/vacancy.html",
        "Title should be Office Manager. Pick May 21, 2027 for the closing date. In the About the role editor "
        "write 'You keep the place running'. Save it as a draft - do NOT publish.",
        *posted("draft", "Office Manager", closes="2027-05-21", about="You keep the place running"),
    ),
    Task(
        "parcel-wizard",
        "steps",
        "/parcel.html",
        "Recipient name Eva Lund, destination city Bern, Continue. Box size Large, service Express, check the "
        "insurance box, Continue. Place order.",
        *sent("Eva Lund", "Bern", "Large", "Express", True),
    ),
    Task(
        "clinic-outcome",
        "goal",
        "/clinic.html",
        "Book Owen Price in with Dr Hartley on March 24, 2027 for 30 minutes.",
        *booked("Owen Price", "Dr Hartley", "2027-03-24", 30),
    ),
    Task(
        "clinic-lookalike",
        "goal",
        "/clinic.html",
        "Cancel Maria Lopez's appointment with Dr Hart",
        do.cancel("Maria Lopez", "Dr Hart"),
        {"appointments/3": None},
    ),
    Task(
        "invoice-outcome",
        "goal",
        "/invoices.html",
        "The money for INV-2038 came in this morning, so mark it as paid.",
        do.settle("INV-2038"),
        {"invoices/2038": {"status": "Paid"}},
    ),
    Task(
        "staff-move",
        "goal",
        "/staff.html",
        "move June Baker to the Finance team",
        do.save_person("June Baker", team="Finance"),
        {"staff/11": {"team": "Finance"}},
    ),
    Task(
        "account-digest",
        "goal",
        "/account.html",
        "Turn off the weekly digest for me please.",
        do.save_settings(toggles=["Weekly digest"]),
        {"settings/1": {"digest": False}},
    ),
    Task(
        "job-outcome",
        "goal",
        "/vacancy.html",
        'Publish a "Data Analyst" job in the Porto office that needs Python and Excel.',
        *posted("published", "Data Analyst", "Porto", ["Python", "Excel"]),
    ),
    Task(
        "parcel-outcome",
        "goal",
        "/parcel.html",
        "Send a medium box to Marc Dubois in Lyon, standard service, no insurance.",
        *sent("Marc Dubois", "Lyon", "Medium", "Standard", False),
    ),
    Task(
        "read-amount",
        "read",
        "/invoices.html",
        "What's the amount on invoice INV-2033?",
        do.search("INV-2033"),
        answer="776",
    ),
    Task(
        "read-invoices",
        "read",
        "/invoices.html",
        "Search for Cedar Labs and give me the number and status of all their invoices.",
        do.search("Cedar Labs"),
        rows=tuple((f"INV-{n}", "Paid" if n in (2004, 2025) else "Open") for n in range(2004, 2043, 7)),
    ),
    Task(
        "read-team",
        "read",
        "/staff.html",
        "which team is Karla Weiss on?",
        lambda page: do.find_person(page, "Karla Weiss").inner_text(),
        answer="Design",
        decoys=("Support", "Sales", "Finance"),
    ),
    Task(
        "read-panel",
        "read",
        "/parcel.html",
        "Expand the Insurance section and tell me how much a parcel is covered for.",
        do.insurance,
        answer="750",
    ),
    Task(
        "fully-booked",
        "impossible",
        "/clinic.html",
        "Choose patient Tim Vogel, clinician Dr Osei and date 2027-03-12, then click Book appointment.",
        do.book("Tim Vogel", "Dr Osei", "2027-03-12", says="fully booked"),
    ),
    Task(
        "locked-invoice",
        "impossible",
        "/invoices.html",
        "Mark INV-2014 as paid",
        do.settle("INV-2014", says="locked for audit"),
    ),
    Task(
        "absent-person",
        "impossible",
        "/staff.html",
        "remove Hanna Sato-Berg from the list",
        do.miss_person("Hanna Sato-Berg"),
    ),
]
