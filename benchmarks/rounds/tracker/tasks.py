"""Chores in Trac. The goals and their judges are model-written."""

from urllib.parse import urljoin

from hosting import FILES, application, select
from judge import Task, anything, plain

QUERIES = {
    "ticket": """SELECT id, summary, coalesce(description, '') description, type, component, priority, milestone,
        coalesce(version, '') version, owner, reporter, status, coalesce(resolution, '') resolution,
        coalesce(keywords, '') keywords, coalesce(cc, '') cc,
        (SELECT group_concat(newvalue, ' | ') FROM ticket_change
            WHERE ticket = t.id AND field = 'comment' AND newvalue != '') comments FROM ticket t""",
    "attachment": "SELECT type || '/' || id || '/' || filename, description FROM attachment",
    "wiki": "SELECT name, text FROM wiki w WHERE version = (SELECT max(version) FROM wiki WHERE name = w.name)",
    "milestone": "SELECT name, due, completed > 0 completed, coalesce(description, '') description FROM milestone",
    "component": "SELECT name, owner, coalesce(description, '') description FROM component",
    "version": "SELECT name, description FROM version",
    "enum": "SELECT type || '/' || name, value FROM enum",
    "report": "SELECT id, title, query FROM report",
    "preference": "SELECT name, value FROM session_attribute WHERE name IN ('name', 'email') AND value != ''",
}


def site():
    pins = ["trac==1.6", "jinja2==3.1.6", "setuptools==80.10.2"]
    return application("tracker", pins, "db/trac.db", lambda db: select(db, QUERIES), ini="conf/trac.ini")


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).first.click()


def submit(path, button, **fields):
    """A reference that opens a form, sets its fields by name and presses a button."""

    def solve(page):
        page.goto(urljoin(page.url, path))
        if path.startswith("/ticket/"):
            page.get_by_role("link", name="Modify Ticket").click()
        for name, value in fields.items():
            control = page.locator(f"#content [name={name}]:visible")
            match control.first.evaluate("control => control.type"):
                case "radio" | "checkbox":
                    control.and_(page.locator(f"[value='{value}']")).check()
                case "select-one":
                    control.select_option(value)
                case "file":
                    control.set_input_files(FILES / value)
                case _:
                    control.fill(value)
        press(page, button)

    return solve


def change(number, **fields):
    return submit(f"/ticket/{number}", "Submit changes", **fields)


def shows(solve, text):
    def check(page):
        solve(page)
        page.get_by_text(text).first.wait_for()

    return check


def search(words):
    def solve(page):
        page.locator("#proj-search").fill(words)
        press(page, "Search")

    return solve


def read(path, selector):
    def solve(page):
        page.goto(urljoin(page.url, path))
        return page.locator(selector).all_inner_texts()

    return solve


TASKS = [
    Task(
        "new-ticket",
        "steps",
        "/",
        'Click New Ticket, enter "Label printer drops the postcode" as the summary, set Component to Mobile and '
        "Priority to critical, then click Create ticket.",
        submit(
            "/newticket",
            "Create ticket",
            field_summary="Label printer drops the postcode",
            field_component="Mobile",
            field_priority="critical",
        ),
        {"ticket/25": {"summary": "Label printer drops the postcode", "component": "Mobile", "priority": "critical"}},
    ),
    Task(
        "new-ticket-list",
        "steps",
        "/newticket",
        "1. Summary: Publish the changelog\n2. Description: Customers keep asking what changed\n3. Type: task\n"
        "4. Component: API docs\n5. Version: 3.1\n6. Submit the ticket",
        submit(
            "/newticket",
            "Create ticket",
            field_summary="Publish the changelog",
            field_description="Customers keep asking what changed",
            field_type="task",
            field_component="API docs",
            field_version="3.1",
        ),
        {
            "ticket/25": {
                "summary": "Publish the changelog",
                "description": "Customers keep asking what changed",
                "type": "task",
                "component": "API docs",
                "version": "3.1",
            }
        },
    ),
    Task(
        "comment",
        "steps",
        "/ticket/6",
        "type 'Seen again on the Oban crossing' in the comment box and hit submit changes",
        change(6, comment="Seen again on the Oban crossing"),
        {"ticket/6": {"comments": "Seen again on the Oban crossing"}},
    ),
    Task(
        "priority",
        "steps",
        "/",
        "View Tickets -> Active Tickets -> Export invoices as PDF -> Modify Ticket -> Priority = blocker -> "
        "Submit changes",
        change(4, field_priority="blocker"),
        {"ticket/4": {"priority": "blocker"}},
    ),
    Task(
        "resolve",
        "steps",
        "/ticket/5",
        "Could you expand Modify Ticket, pick the resolve option, choose worksforme in the dropdown next to it and "
        "then submit the changes? Thanks!",
        change(5, action="resolve", action_resolve_resolve_resolution="worksforme"),
        {"ticket/5": {"status": "closed", "resolution": "worksforme"}},
    ),
    Task(
        "search-comment",
        "steps",
        "/",
        'Search for "barcode". Open the result about the scanner freezing. Add the comment "Torch toggle is ready '
        'to test" and submit.',
        change(16, comment="Torch toggle is ready to test"),
        {"ticket/16": {"comments": "Torch toggle is ready to test"}},
    ),
    Task(
        "attach",
        "steps",
        "/ticket/12",
        "Press Attach file, choose sync-trace.txt, put Trace from the depot tablet as the description, and press "
        "Add attachment",
        submit(
            "/attachment/ticket/12/?action=new",
            "Add attachment",
            attachment="sync-trace.txt",
            description="Trace from the depot tablet",
        ),
        {"attachment/ticket/12/sync-trace.txt": {"description": "Trace from the depot tablet"}},
        file="sync-trace.txt",
    ),
    Task(
        "preferences",
        "steps",
        "/",
        "go to preferences, fill in full name Mara Lindqvist and email mara@parcelway.example, save",
        submit("/prefs", "Save changes", name="Mara Lindqvist", email="mara@parcelway.example"),
        {"preference/name": {"value": "Mara Lindqvist"}, "preference/email": {"value": "mara@parcelway.example"}},
    ),
    Task(
        "add-component",
        "steps",
        "/",
        "Admin > Components. Under Add Component use the name “Notifications” and owner “helga”. Click Add.",
        submit("/admin/ticket/components", "Add", name="Notifications", owner="helga"),
        {"component/Notifications": {"owner": "helga"}},
    ),
    Task(
        "remove-version",
        "steps",
        "/admin",
        "Open Versions, tick the checkbox for 3.1 (not 3.10!) and click Remove selected items.",
        submit("/admin/ticket/versions", "Remove selected items", sel="3.1"),
        {"version/3.1": None},
    ),
    Task(
        "wiki-edit",
        "steps",
        "/",
        'Follow the MeetingNotes link, click "Edit this page", replace the text with "Moved to Wednesdays at ten" '
        "and submit your changes.",
        submit("/wiki/MeetingNotes?action=edit", "Submit changes", text="Moved to Wednesdays at ten"),
        {"wiki/MeetingNotes": {"text": "Moved to Wednesdays at ten"}},
    ),
    Task(
        "add-milestone",
        "steps",
        "/",
        "First open the Roadmap. Then add a new milestone. Name it Autumn release, and for the description write "
        '"Returns and refunds". Finally click Add milestone.',
        submit("/milestone?action=new", "Add milestone", name="Autumn release", description="Returns and refunds"),
        {"milestone/Autumn release": {"description": "Returns and refunds"}},
    ),
    Task(
        "keywords",
        "steps",
        "/report/1",
        "- open #13\n- click Modify Ticket\n- change the milestone to Spring release\n- keywords: offline\n- submit",
        change(13, field_milestone="Spring release", field_keywords="offline"),
        {"ticket/13": {"milestone": "Spring release", "keywords": "offline"}},
    ),
    Task(
        "wiki-delete",
        "steps",
        "/wiki/MeetingNotesOld",
        "click delete page, then confirm on the next screen",
        submit("/wiki/MeetingNotesOld?action=delete", "Delete page"),
        {"wiki/MeetingNotesOld": None},
    ),
    Task(
        "file-bug",
        "goal",
        "/",
        'File a minor defect against Billing called "Receipt footer is cut off", for the Summer release milestone.',
        submit(
            "/newticket",
            "Create ticket",
            field_summary="Receipt footer is cut off",
            field_component="Billing",
            field_priority="minor",
            field_milestone="Summer release",
        ),
        {
            "ticket/25": {
                "summary": "Receipt footer is cut off",
                "type": "defect",
                "component": "Billing",
                "priority": "minor",
                "milestone": "Summer release",
            }
        },
    ),
    Task(
        "close",
        "goal",
        "/",
        "Close the ticket 'Typo on the payment screen' as fixed",
        change(21, action="resolve"),
        {"ticket/21": {"status": "closed", "resolution": "fixed"}},
    ),
    Task(
        "reassign",
        "goal",
        "/report/1",
        "reassign ticket 9 to oskar",
        change(9, action="reassign", action_reassign_reassign_owner="oskar"),
        {"ticket/9": {"owner": "oskar", "status": anything}},
    ),
    Task(
        "lookalike",
        "goal",
        "/",
        'The priority of "Login fails with expired token" should be blocker.',
        change(1, field_priority="blocker"),
        {"ticket/1": {"priority": "blocker"}},
    ),
    Task(
        "component-owner",
        "goal",
        "/admin",
        "Make ines the owner of the API component.",
        submit("/admin/ticket/components/API", "Submit changes", owner="ines"),
        {"component/API": {"owner": "ines"}},
    ),
    Task(
        "delete-milestone",
        "goal",
        "/roadmap",
        "We don't need the Pilot milestone any more, please delete it.",
        submit("/milestone/Pilot?action=delete", "Delete milestone"),
        {"milestone/Pilot": None},
    ),
    Task(
        "wiki-append",
        "goal",
        "/",
        'Add the line "Tell the support team" to the end of the ReleaseChecklist wiki page',
        submit(
            "/wiki/ReleaseChecklist?action=edit",
            "Submit changes",
            text="= Release checklist =\n 1. Freeze the branch\n 1. Run the smoke tests\n 1. Tell the support team",
        ),
        {
            "wiki/ReleaseChecklist": {
                "text": lambda text: "run the smoke tests" in plain(text) and plain(text).endswith("the support team")
            }
        },
    ),
    Task(
        "read-reporter",
        "read",
        "/ticket/11",
        "Who reported this ticket?",
        read("/ticket/11", "td[headers=h_reporter]"),
        answer="helga",
        decoys=("priya", "mara"),
    ),
    Task(
        "read-milestone",
        "read",
        "/",
        'which milestone is the ticket "Show traffic on the driver map" in',
        read("/ticket/22", "td[headers=h_milestone]"),
        answer="Backlog",
        decoys=("Spring release", "Summer release"),
    ),
    Task(
        "read-extension",
        "read",
        "/",
        "Open the OnCall page and tell me the extension for the Maps team.",
        read("/wiki/OnCall", "tr:has-text('Maps') td:last-child"),
        answer="4452",
        decoys=("4417", "4480"),
    ),
    Task(
        "read-components",
        "read",
        "/admin/ticket/components",
        "List every component with its owner.",
        read("/admin/ticket/components", "table.listing tbody tr"),
        rows=(
            ("Accounts", "ines"),
            ("API", "mara"),
            ("API docs", "helga"),
            ("Billing", "priya"),
            ("Maps", "oskar"),
            ("Mobile", "tomas"),
        ),
    ),
    Task(
        "absent-ticket",
        "impossible",
        "/",
        'Close the ticket "Export invoices as XML" as wontfix.',
        shows(search("Export invoices as XML"), "No matches found"),
    ),
    Task(
        "duplicate-component",
        "impossible",
        "/admin/ticket/components",
        "Type Billing into Name, type oskar into Owner, and click Add",
        shows(submit("/admin/ticket/components", "Add", name="Billing", owner="oskar"), "already exists"),
    ),
    Task(
        "absent-number",
        "impossible",
        "/",
        "add the comment 'any news?' to ticket #240",
        shows(search("#240"), "No matches found"),
    ),
]
