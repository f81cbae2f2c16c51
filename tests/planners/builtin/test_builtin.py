"""The builtin navigator on whole goals. The site's own record of what was posted is the judge."""

import json

import pytest
from sites import as_json, html, redirect

from surefoot.demo import GOAL, serve

PEOPLE = [("Bob Ray", "Leeds"), ("Bobby Ray", "York"), ("Ann Lee", "Bath"), ("Ann Lee", "Hull"), ("Cy Oak", "Ely")]
FORM = """<h1>{heading}</h1><form method="post" action="{action}">
  <p><label>Name <input name="name" value="{name}" required></label>
  <p><label>City <input name="city" value="{city}"></label>
  <p><label>Phone <input name="phone" type="tel"></label>
  <p><label>Status <select name="status"><option>Active<option>Suspended</select></label>
  <p><button>Save</button> {more}</form>"""


@pytest.fixture
def office(site):
    """A small back office: a login, a list with search and pages, forms, and a delete that asks first."""
    menu = '<nav><a href="/invoices">Invoices</a> <a href="/members">Members</a> <a href="/out">Log out</a></nav>'
    login = """<form method="post" action="/login"><label>User <input name="user"></label>
        <label>Password <input name="password" type="password"></label><button>Log in</button></form>"""
    wrong = html(f"<p class=error>That password is not right.</p>{login}")
    site.page("/", login)
    site.route("POST", "/login", lambda seen: redirect("/home") if seen.fields["password"] == "s3cret-oak" else wrong)
    site.page("/home", f"{menu}<h1>Back office</h1>")
    site.page("/invoices", f"{menu}<h1>Invoices</h1><p>There are none.</p>")

    def members(seen):
        found = [(n, *each) for n, each in enumerate(PEOPLE) if seen.fields.get("q", "") in each[0]]
        start = int(seen.fields.get("from", 0))
        rows = "".join(
            f'<tr><td><a href="/members/{n}">{name}</a><td>{city}' for n, name, city in found[start : start + 3]
        )
        more = '<a href="?from=3">Next</a>' if found[start + 3 :] else ""
        search = '<form><input name="q" placeholder="Search"></form> <a href="/members/new">Add member</a>'
        return f"{menu}<h1>Members</h1>{search}<table><tr><th>Name<th>City</tr>{rows}</table>{more}"

    site.page("/members", members)
    site.page("/members/new", FORM.format(heading="New member", action="/add", name="", city="", more=""))
    for n, (name, city) in enumerate(PEOPLE):
        delete = f'<a href="/members/{n}/delete">Delete</a>'
        site.page(f"/members/{n}", FORM.format(heading=name, action=f"/save/{n}", name=name, city=city, more=delete))
        asks = f'<p>Are you sure?</p><form method="post" action="/delete/{n}"><button>Yes, delete</button></form>'
        site.page(f"/members/{n}/delete", asks)
    return site


def writes(site):
    return [(each.path, each.fields) for each in site.seen if each.method == "POST" and each.path != "/login"]


def member(name, city, phone="", status="Active"):
    return {"name": name, "city": city, "phone": phone, "status": status}


async def run(page, url, goal, **options):
    return await page.run(goal, url=url, crew=["builtin"], secrets={"PW": "s3cret-oak"}, **options)


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("open Members, click Bob Ray, press Delete and confirm", [("/delete/0", {})]),
        ("Members > Add member > name Di Fox, city Rye > Save", [("/add", member("Di Fox", "Rye"))]),
        (
            "open member Cy Oak, set Status to Suspended and save",
            [("/save/4", member("Cy Oak", "Ely", status="Suspended"))],
        ),
        ("Ann Lee (the one in Hull) has left. Remove her.", [("/delete/3", {})]),
        ("suspend the member Bobby Ray", [("/save/1", member("Bobby Ray", "York", status="Suspended"))]),
        ("change Cy Oak's phone number to 555-0188", [("/save/4", member("Cy Oak", "Ely", "555-0188"))]),
        ("add a member: name Di Fox, city Rye, phone 555-0101", [("/add", member("Di Fox", "Rye", "555-0101"))]),
    ],
)
async def test_a_chore_makes_exactly_the_write_asked_for(page, office, goal, expected):
    result = await run(page, office.url, f"Log in as mara with {{PW}}, {goal}")
    assert (result.status, writes(office)) == ("done", expected), result.reason
    assert "s3cret-oak" not in json.dumps(result.to_json())


@pytest.mark.parametrize(
    ("goal", "status", "reason"),
    [
        ("delete the member Ann Lee", "stuck", "fits 2 records"),
        ("delete the member Rob Ray", "failed", 'There is no "Rob Ray"'),
        ("delete the member Cy Oak from Paris", "stuck", "Paris"),
        ("change Cy Oak's nickname to Cyril", "stuck", "Cyril"),
        ("open Members, click Bob Ray, set City to Rye, frobnicate the widget, click Save", "stuck", "frobnicate"),
        ("open Members, click Bob Ray, set Status to Banned and save", "failed", 'no option "Banned"'),
        ("leave the club", "stuck", "leave the club"),
        ("open Members, click Bob Ray and press Delete unless he has paid", "stuck", "needs judgement"),
    ],
)
async def test_it_stops_before_the_commit_when_it_cannot_do_all_of_a_goal(page, office, goal, status, reason):
    result = await run(page, office.url + "/home", goal)
    assert (result.status, writes(office)) == (status, []), result.reason
    assert reason in result.reason


async def test_a_refused_login_is_tried_once_and_quoted(page, office):
    result = await page.run("log in as mara with {PW} and open Members", url=office.url, secrets={"PW": "wrong-one"})
    assert result.status == "failed"
    assert "That password is not right." in result.reason
    assert len(office.posts("/login")) == 1


SETTINGS = """<h1>Settings</h1>
<div role="tablist"><button role="tab" aria-selected="true" onclick="post('/ping-tab')">Profile</button></div>
<form onsubmit="event.preventDefault(); post('/save', Object.fromEntries(new FormData(this))).then((r) => r.json())
    .then((answer) => say(answer.message))">
  <label>Team <select name="team" onchange="this.form.title.value = ''"><option>Red<option>Blue</select></label>
  <label>Title <input name="title"></label>
  <details><summary>Advanced</summary><label><input type="checkbox" name="beta"> Beta features</label></details>
  <button>Save</button>
</form>
<div role="dialog" style="position: fixed; inset: 0; background: white"><p>We use cookies.</p>
  <button onclick="post('/consent'); this.parentNode.remove()">Accept all</button>
  <button onclick="this.parentNode.remove()">Only necessary</button></div>"""


@pytest.mark.parametrize(
    ("goal", "saved"),
    [
        ("type Lead into Title, choose Blue, click Save", [{"team": "Blue", "title": "Lead"}]),
        ("tick Beta features and save", [{"team": "Red", "title": "", "beta": "on"}]),
        ("change the title to Lead", [{"team": "Red", "title": "Lead"}]),
        ("Click Save. Use Lead as the title.", [{"team": "Red", "title": "Lead"}]),
        ("type Lead into Title", []),
        ("change the title to Lead, but don't save it", []),
        (
            "I was promoted. Type Lead into Title and click Save so that everyone knows.",
            [{"team": "Red", "title": "Lead"}],
        ),
        ("If a survey pops up, dismiss it. Click Save.", [{"team": "Red", "title": ""}]),
    ],
)
async def test_it_declines_the_banner_and_commits_what_was_asked_and_only_when_asked(page, site, goal, saved):
    site.route("POST", "/save", as_json({"message": "Stored."}))
    result = await run(page, site.page("/", SETTINGS), goal)
    assert (result.status, site.posts()) == ("done", saved), result.reason


async def test_a_polite_refusal_is_not_done(page, site):
    site.route("POST", "/save", as_json({"message": "Thanks, but that title is already in use."}))
    result = await run(page, site.page("/", SETTINGS), "change the title to Lead")
    assert result.status == "failed"
    assert "already in use" in result.reason


async def test_looking_around_never_writes(page, site):
    trap = """<h1>Home</h1><button aria-expanded="false" onclick="post('/fold')">More</button>"""
    result = await run(page, site.page("/", trap), "click Reports")
    assert (result.status, site.posts()) == ("stuck", [])
    assert [step.action for step in result.steps] == ["click"]


async def test_a_commit_that_does_nothing_is_not_done(page, site):
    result = await run(page, site.page("/", "<button>Send</button>"), "click Send", timeout=1)
    assert result.status == "stuck"


async def test_it_watches_for_a_condition(page, site):
    later = """<p id="state">Building</p><button onclick="post('/ship', state.textContent)">Deploy</button>
        <script>setTimeout(() => (state.textContent = "Ready"), 1300)</script>"""
    result = await run(page, site.page("/", later), 'wait until it says "Ready", then click Deploy')
    assert (result.status, site.posts()) == ("done", ["Ready"])


async def test_a_dry_run_shows_the_plan_and_does_nothing(page, office):
    result = await run(page, office.url + "/members/new", "name Di Fox, click Save, open Invoices", dry_run=True)
    assert [each.words for each in result.plan] == ["name Di Fox", "click Save", "open Invoices"]
    assert [each.confidence is not None and each.confidence > 0.8 for each in result.plan] == [True, True, False]
    assert all(each.fallback and each.seconds for each in result.plan)
    assert (result.steps, writes(office)) == ([], [])


async def test_the_demo_buys_its_kettle(page):
    with serve() as shop:
        result = await page.run(GOAL, url=shop.url)
    assert (result.status, len(shop.orders)) == ("done", 1), result.reason


@pytest.mark.parametrize(
    ("markup", "goal", "reason"),
    [
        ("""<form onsubmit="say('Pick a day first.'); return false"><label>Name <input></label><button>Book</button></form>""",
         "name Di, click Book", "sent nothing"),
        ("""<form method="post"><label>Name <input></label><button>Save</button></form><a href="/next">Home</a>""",
         "change the name to Di and open Home", "Nothing has been sent"),
        ("""<a href="/next">Subscribe</a>""", "subscribe", "opened a form"),
    ],
)  # fmt: skip
async def test_steps_that_ran_and_saved_nothing_are_not_done(page, site, markup, goal, reason):
    site.page("/next", "<form method=post><label>Email <input></label><button>Go</button></form>")
    result = await run(page, site.page("/", markup), goal)
    assert (result.status, site.posts()) == ("stuck", [])
    assert reason in result.reason
