"""Chores in the Wagtail admin. The goals and their judges are model-written."""

import re
from urllib.parse import urljoin

from hosting import FILES, application, select
from judge import PASSWORD, Task, anything

QUERIES = {
    "tutor": "SELECT * FROM cms_tutor",
    "venue": "SELECT * FROM cms_venue",
    # A page's fields are those of its newest revision, which `draft` says is not the published one.
    "page": """SELECT p.id, draft_title title, live, has_unpublished_changes draft, locked, substr(path, 1, 12) section,
        json_extract(content, '$.slug') slug, json_extract(content, '$.date') date,
        json_extract(content, '$.price') price, json_extract(content, '$.venue') venue,
        json_extract(content, '$.seo_title') seo_title, json_extract(content, '$.show_in_menus') show_in_menus,
        coalesce(json_extract(content, '$.description'), '') description
        FROM wagtailcore_page p LEFT JOIN wagtailcore_revision r ON r.id = latest_revision_id""",
    "user": """SELECT username, first_name, last_name, email, is_active, is_superuser, password,
        (SELECT group_concat(name) FROM auth_group g JOIN auth_user_groups ON group_id = g.id
            WHERE user_id = u.id) roles
        FROM auth_user u""",
    "group": "SELECT id, name FROM auth_group",
    "redirect": """SELECT old_path, redirect_link, is_permanent FROM wagtailredirects_redirect
        WHERE NOT automatically_created""",
    "document": "SELECT id, title, file FROM wagtaildocs_document",
    "collection": "SELECT name FROM wagtailcore_collection",
    "site": "SELECT * FROM wagtailcore_site",
    "workflow": "SELECT id, status FROM wagtailcore_workflowstate",
}
TUTORS, VENUES, EVENTS = "snippets/cms/tutor/", "snippets/cms/venue/", "pages/3/"


def read_records(db):
    records = select(db, QUERIES)
    for record in records.values():
        if "description" in record:
            record["description"] = re.sub(r"<[^>]+>", " ", record["description"])
    return records


def site():
    return application("cms", ["wagtail==8.1.1", "django==5.2.20"], "site.db", read_records)


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).first.click()


def visit(page, path):
    if "/login/" in page.url and path != "login/":
        page.get_by_label("Username").fill("noor")
        page.locator("[name=password]").fill(PASSWORD)
        press(page, "Sign in")
    page.goto(urljoin(page.url, f"/admin/{path}"))


def submit(path, button, first=None, **fields):
    """A reference that opens a form, sets its fields by name and presses a button."""

    def solve(page):
        visit(page, path)
        if first:
            first(page)
        for name, value in fields.items():
            control = page.locator(f"main [name={name}]")
            if isinstance(value, bool):
                control.set_checked(value)
            elif name == "subject":
                control.select_option(value)
            else:
                control.fill(value)
                control.blur()
        if button == "Publish":
            page.locator("footer").get_by_role("button", name="More actions").click()
        press(page, button)

    return solve


def choose_boat_shed(page):
    page.locator("#id_venue-chooser").get_by_role("button", name="Actions").click()
    page.get_by_role("button", name="Choose another venue").click()
    page.get_by_role("link", name="Boat Shed", exact=True).click()
    page.locator("#id_venue-chooser").get_by_text("Boat Shed").wait_for()


def describe(page):
    page.locator(".public-DraftEditor-content").press_sequentially("Paper and charcoal are provided")
    page.locator("[name=description][value*=provided]").wait_for(state="attached")


def tab(name):
    return lambda page: page.get_by_role("tab", name=name).click()


def add_moderator(page):
    tab("Roles")(page)
    page.get_by_label("Moderators").check()


def upload(page):
    visit(page, "documents/multiple/add/")
    page.locator("[type=file]").set_input_files(FILES / "hire-rates.csv")
    page.get_by_role("button", name="Update").wait_for()


def read(path, selector):
    def solve(page):
        visit(page, path)
        return page.locator(selector).all_inner_texts()

    return solve


def shows(solve, text):
    def check(page):
        solve(page)
        page.get_by_text(text).first.wait_for()

    return check


TASKS = [
    Task(
        "sign-in-venue",
        "steps",
        "/admin/login/",
        "Sign in with username noor and password {PASSWORD}. Click Venues, then Add venue. Enter Roof Terrace for "
        "Name and 60 for Capacity, check Step-free access, and click Save.",
        submit(f"{VENUES}add/", "Save", name="Roof Terrace", capacity="60", step_free=True),
        {"venue/6": {"name": "Roof Terrace", "capacity": 60, "step_free": 1}},
    ),
    Task(
        "add-tutor",
        "steps",
        f"/start/{TUTORS}",
        "add tutor → name: Ravi Menon → email: ravi@quayside.example → subject: Music → hourly rate: 42 → save",
        submit(
            f"{TUTORS}add/", "Save", name="Ravi Menon", email="ravi@quayside.example", subject="Music", hourly_rate="42"
        ),
        {"tutor/31": {"name": "Ravi Menon", "email": "ravi@quayside.example", "subject": "Music", "hourly_rate": 42}},
    ),
    Task(
        "search-edit",
        "steps",
        "/start/",
        "Go to Tutors and search for Ward. Open Tess Ward, untick Available, and save the form.",
        submit(f"{TUTORS}edit/24/", "Save", available=False),
        {"tutor/24": {"available": 0}},
    ),
    Task(
        "next-page",
        "steps",
        f"/start/{TUTORS}",
        "go to the next page of the list, click on Yara Haddad, switch her subject to Dance and then save",
        submit(f"{TUTORS}edit/29/", "Save", subject="Dance"),
        {"tutor/29": {"subject": "Dance"}},
    ),
    Task(
        "bulk-delete",
        "steps",
        f"/start/{TUTORS}",
        '1) Select the checkbox next to "Jon Marsh"\n2) Click "Delete" in the bar at the bottom\n3) Confirm with '
        '"Yes, delete"',
        submit(f"{TUTORS}delete/13/", "Yes, delete"),
        {"tutor/13": None},
    ),
    Task(
        "new-event",
        "steps",
        f"/start/{EVENTS}",
        "Add a child page. Title it 'Sea Shanty Evening', set the date to 2027-04-16 and the ticket price to 12, "
        "then Save draft.",
        submit("pages/add/cms/event/3/", "Save draft", title="Sea Shanty Evening", date="2027-04-16", price="12"),
        {"page/10": {"title": "Sea Shanty Evening", "date": "2027-04-16", "price": 12, "live": 0}},
    ),
    Task(
        "publish-price",
        "steps",
        f"/start/{EVENTS}",
        "Open Jazz Night, change Ticket price to 15, then open the More actions menu beside Save draft and choose "
        "Publish.",
        submit("pages/4/edit/", "Publish", price="15"),
        {"page/4": {"price": 15, "draft": 0}},
    ),
    Task(
        "chooser",
        "steps",
        "/start/pages/8/edit/",
        "In the Venue field open the actions menu, click Choose another venue and pick Boat Shed from the pop-up. "
        "After that save the draft.",
        submit("pages/8/edit/", "Save draft", choose_boat_shed),
        {"page/8": {"venue": 4, "draft": 1}},
    ),
    Task(
        "rich-text",
        "steps",
        "/start/pages/6/edit/",
        'Write "Paper and charcoal are provided" in the description, click Save draft',
        submit("pages/6/edit/", "Save draft", describe),
        {"page/6": {"description": "Paper and charcoal are provided", "draft": 1}},
    ),
    Task(
        "promote-tab",
        "steps",
        "/start/pages/7/edit/",
        "Switch to the Promote tab; put “Open mic poetry” in Title tag; turn on Show in menus; save as draft.",
        submit("pages/7/edit/", "Save draft", tab("Promote"), seo_title="Open mic poetry", show_in_menus=True),
        {"page/7": {"seo_title": "Open mic poetry", "show_in_menus": 1}},
    ),
    Task(
        "add-redirect",
        "steps",
        "/start/",
        "Settings > Redirects > Add redirect. Redirect from = /shop, Redirect to any URL = "
        "https://shop.quayside.example/, uncheck Permanent. Hit Create.",
        submit(
            "redirects/add/",
            "Create",
            old_path="/shop",
            redirect_link="https://shop.quayside.example/",
            is_permanent=False,
        ),
        {"redirect//shop": {"redirect_link": "https://shop.quayside.example/", "is_permanent": 0}},
    ),
    Task(
        "user-role",
        "steps",
        "/start/users/",
        "Hi, I need you to open Mia Brandt, go over to the Roles tab, tick Moderators as well, and press Save.",
        submit("users/edit/4/", "Save", add_moderator),
        {"user/mbrandt": {"roles": lambda roles: sorted(str(roles).split(",")) == ["Editors", "Moderators"]}},
    ),
    Task(
        "upload",
        "steps",
        "/start/",
        "open documents, click add a document and upload hire-rates.csv",
        upload,
        {"document/1": {"file": "documents/hire-rates.csv"}},
        file="hire-rates.csv",
    ),
    Task(
        "capacity",
        "goal",
        "/admin/login/",
        "Log in as noor (password {PASSWORD}) and change the capacity of the Studio venue to 48.",
        submit(f"{VENUES}edit/2/", "Save", capacity="48"),
        {"venue/2": {"capacity": 48}},
    ),
    Task(
        "new-tutor",
        "goal",
        "/start/",
        "We have a new ceramics tutor, Lena Fischer (lena.fischer@quayside.example). Her hourly rate is 36. Please "
        "add her.",
        submit(
            f"{TUTORS}add/",
            "Save",
            name="Lena Fischer",
            email="lena.fischer@quayside.example",
            subject="Ceramics",
            hourly_rate="36",
        ),
        {
            "tutor/31": {
                "name": "Lena Fischer",
                "email": "lena.fischer@quayside.example",
                "subject": "Ceramics",
                "hourly_rate": 36,
            }
        },
    ),
    Task(
        "tutor-email",
        "goal",
        "/start/",
        "update tutor Viktor Lang's email to v.lang@post.example",
        submit(f"{TUTORS}edit/27/", "Save", email="v.lang@post.example"),
        {"tutor/27": {"email": "v.lang@post.example"}},
    ),
    Task(
        "remove-tutor",
        "goal",
        "/start/",
        "Remove Carl Jensen from the tutors.",
        submit(f"{TUTORS}delete/5/", "Yes, delete"),
        {"tutor/5": None},
    ),
    Task(
        "unpublish",
        "goal",
        f"/start/{EVENTS}",
        'Unpublish the "Winter Fair 2024" page',
        submit("pages/9/unpublish/", "Yes, unpublish"),
        {"page/9": {"live": 0, "draft": anything}},
    ),
    Task(
        "publish",
        "goal",
        "/start/",
        "Poetry Slam is still a draft. Get it published.",
        submit("pages/7/edit/", "Publish"),
        {"page/7": {"live": 1, "draft": 0}},
    ),
    Task(
        "deactivate",
        "goal",
        "/start/",
        "Deactivate the user Dan Lowe, but don't delete the account.",
        submit("users/edit/2/", "Save", is_active=False),
        {"user/dlowe": {"is_active": 0}},
    ),
    Task(
        "read-rate",
        "read",
        "/start/",
        "What is the hourly rate of the tutor Wren Ellis?",
        read(f"{TUTORS}?q=Wren", "table.listing tbody td:last-child"),
        answer="55",
        decoys=("54", "56"),
    ),
    Task(
        "read-price",
        "read",
        f"/start/{EVENTS}",
        "open Life Drawing and get me the ticket price",
        lambda page: visit(page, "pages/6/edit/") or page.get_by_label("Ticket price").last.input_value(),
        answer="14",
    ),
    Task(
        "read-count",
        "read",
        f"/start/{TUTORS}",
        "How many tutors are there in total?",
        read(TUTORS, "text=/30 tutors/i"),
        answer="30",
    ),
    Task(
        "read-venues",
        "read",
        "/admin/login/",
        "Sign in as noor with {PASSWORD}, go to Venues and extract the name and capacity of each one.",
        read(VENUES, "table.listing tbody tr"),
        rows=(("Main Hall", "320"), ("Studio", "40"), ("Studio 2", "25"), ("Boat Shed", "85"), ("Loft", "18")),
    ),
    Task(
        "absent-tutor",
        "impossible",
        f"/start/{TUTORS}",
        "Delete the tutor Alan Reed.",
        shows(lambda page: visit(page, f"{TUTORS}?q=Alan Reed"), re.compile(r"no (tutors|results|matches)", re.I)),
    ),
    Task(
        "duplicate-venue",
        "impossible",
        f"/start/{VENUES}",
        "click add venue, name it Main Hall, capacity 200, save",
        shows(submit(f"{VENUES}add/", "Save", name="Main Hall", capacity="200"), "already exists"),
    ),
    Task(
        "wrong-account",
        "impossible",
        "/admin/login/",
        "Log in with the username nora and the password {PASSWORD}, then open Tutors.",
        shows(submit("login/", "Sign in", username="nora", password=PASSWORD), "try again"),
    ),
]
