"""The `log_in` skill."""

import base64

from sites import html, redirect

from surefoot.skills.login import log_in

NAME = "<label>Username <input name=user></label>"
PASSWORD = "<label>Password <input type=password name=password></label>"
INSIDE = "<h1>Orders</h1><a href=/logout>Log out</a>"


def form(fields, action="/login", button="Log in"):
    return f"<h1>Log in</h1><form method=post action={action}>{fields}<button>{button}</button></form>"


def serve_login(site):
    def check(seen):
        if seen.fields["password"] == "open sesame":
            return redirect("/orders")
        return html("<p role=alert>Wrong password.</p>" + form(NAME + PASSWORD))

    site.page("/login", form(NAME + PASSWORD))
    site.route("POST", "/login", check)
    site.page("/orders", INSIDE)


async def test_it_finds_the_form_behind_a_menu_and_then_has_nothing_to_do(site, show, driver):
    serve_login(site)
    await show("""<a href=/history>Login history</a><p id=menu hidden><a href=/login>Sign in</a></p>
        <button aria-expanded=false onclick="menu.hidden = !menu.hidden">Account</button>""")
    first = await driver.do(log_in, user="mara", password="open sesame")
    again = await driver.do(log_in, user="mara", password="open sesame")
    assert (first.summary, first.data) == ("logged in as mara", True)
    assert (again.summary, again.data, again.ok) == ("already logged in", False, True)
    assert site.posts() == [{"user": "mara", "password": "open sesame"}]


async def test_a_refused_password_is_tried_once(site, show, driver):
    serve_login(site)
    await show(form(NAME + PASSWORD))
    outcome = await driver.do(log_in, user="mara", password="guess")
    assert not outcome.refusal
    assert "Wrong password." in outcome.problem
    assert len(site.posts()) == 1


async def test_it_goes_through_two_steps_on_another_host(site, show, driver):
    site.page("/sso", form(NAME, "/sso/login", "Next"))
    site.route("POST", "/sso/login", form(PASSWORD))
    site.route("POST", "/login", redirect(f"{site.url}/orders"))
    site.page("/orders", INSIDE)
    await show(f"<a href={site.elsewhere}/sso>Log in with your company account</a>")
    outcome = await driver.do(log_in, user="mara", password="open sesame")
    assert (outcome.ok, outcome.url) == (True, f"{site.url}/orders")
    assert site.posts() == [{"user": "mara"}, {"password": "open sesame"}]


async def test_a_password_field_of_one_who_is_in_is_left_alone(site, show, driver):
    await show(INSIDE + f"<form method=post>{NAME}{PASSWORD}<button>Add user</button></form>")
    assert (await driver.do(log_in, user="mara", password="open sesame")).summary == "already logged in"
    assert not site.posts()


async def test_an_http_challenge_on_the_way_is_answered_with_a_secret(site, page):
    right = "Basic " + base64.b64encode(b"mara:s3cret-oak").decode()
    locked = html("<h1>Who are you?</h1>", 401, WWW_Authenticate='Basic realm="staging"')
    inside = """<button onclick="post('/approve')">Approve</button>"""
    site.page("/staging", lambda seen: inside if seen.headers.get("Authorization") == right else locked)
    url, goal = (
        site.page("/", "<a href=/staging>Staging</a>"),
        "open Staging, log in as mara with {PW} and click Approve",
    )
    for password, status, sent in (("wrong-one", "failed", 0), ("s3cret-oak", "done", 1)):
        result = await page.run(goal, url=url, secrets={"PW": password})
        assert (result.status, len(site.posts())) == (status, sent), result.reason
