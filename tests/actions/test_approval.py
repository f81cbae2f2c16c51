"""Asking before a commit, read-only mode, and handing the browser to a person."""

import asyncio
import pty

import pytest
from sites import html, redirect

from surefoot.cli.prompts import TERMINAL

PAY = """<form method=post action=/pay><label>Amount <input name=amount></label>
<label>Password <input type=password name=pw></label><button>Pay</button></form>"""
GOAL = "type 40 into Amount, type hunter2 into Password and click Pay"
QUIET_WRITE = "<label><input type=checkbox onchange=\"post('/prefs', {news: true})\"> News</label>"


def person(answer, asked):
    async def confirm(approval):
        asked.append(approval)
        return answer

    return confirm


@pytest.mark.parametrize(
    ("answer", "status", "sent"), [(True, "done", 1), (False, "failed", 0), (None, "needs_human", 0)]
)
async def test_a_commit_is_asked_about_once_with_what_it_will_send(page, site, answer, status, sent):
    asked = []
    result = await page.run(GOAL, url=site.page("/", PAY), confirm=person(answer, asked))
    assert (result.status, len(site.posts()), len(asked)) == (status, sent, 1)
    assert 'button "Pay"' in asked[0].summary
    assert asked[0].fields == {"Amount": "40", "Password": "••••••••"}


@pytest.mark.parametrize("confirm", [True, lambda _: 1 / 0])
async def test_with_nobody_to_ask_nothing_is_sent(page, site, confirm):
    result = await page.run(GOAL, url=site.page("/", PAY), confirm=confirm)
    assert (result.status, site.posts()) == ("needs_human", [])


async def test_a_write_that_looked_like_no_commit_is_held_and_the_clock_with_it(browser, site):
    async def slowly(approval):
        await asyncio.sleep(3.2)  # past the limit and its grace
        assert site.posts() == []
        return approval.fields == {"news": "true"}

    async with await browser.open(site.page("/", QUIET_WRITE), confirm=slowly, timeout=1) as page:
        outcome = await page.do("check", target="News")
    assert (outcome.ok, site.posts()) == (True, [{"news": True}])


async def test_a_write_that_comes_after_its_step_is_asked_about(browser, site):
    asked = []
    async with await browser.open(site.page("/", "<label>Note <input></label>"), confirm=person(False, asked)) as page:
        await page.do("fill", target="Note", text="hello")
        await page._window.tab.evaluate("post('/autosave').catch(() => 0)")
    assert (len(asked), site.posts()) == (1, [])


async def test_the_pages_own_question_is_not_asked_about_again(page, site):
    asked, button = [], "<button onclick=\"confirm('Sure?') && post('/delete')\">Delete</button>"
    result = await page.run(
        "click Delete and accept the dialog", url=site.page("/", button), confirm=person(True, asked)
    )
    assert (result.status, len(site.posts()), len(asked)) == ("done", 1, 1)


async def test_read_only_blocks_every_write_and_lets_a_search_through(browser, site):
    search = "<form role=search method=post action=/search><input name=q value=tea><button>Search</button></form>"
    by_itself = "<script>navigator.sendBeacon('/drop'); fetch('/item/1', {method: 'DELETE'})</script>"
    markup = f"{PAY}{QUIET_WRITE}<a href='/item/1/delete'>Delete</a>{search}{by_itself}"
    async with await browser.open(site.page("/", markup), read_only=True) as page:
        for target in ("Pay", "News", "Delete"):
            outcome = await page.do("click", target=target)
            assert (outcome.refusal, "read-only" in outcome.summary) == ("blocked", True)
        assert (await page.run("click Pay", read_only=False)).status == "failed"
        assert (await page.do("click", target="Search")).ok
    assert {each.path for each in site.seen} - {"/favicon.ico"} == {"/", "/search"}


WIDGET = '<label><input type=checkbox id=box onchange="parent.passed?.()"> I\'m not a robot</label>'
FRAME = "<iframe title='Security challenge' src=/widget></iframe>"
CODE = """<h1>Two-step verification</h1>
<form method=post action=/code><label>Code <input name=c></label><button>Verify</button></form>"""
LOGIN = """<form method=post action=/login><label>Username <input name=user></label>
<label>Password <input type=password name=password></label><button>Log in</button></form>"""


def ticks_the_box(page, told):
    async def hand_over(request):
        told.append(request)
        await page._window.tab.page.frames[1].click("#box")
        return True

    return hand_over


async def test_a_captcha_wall_needs_a_person_and_then_the_run_goes_on(page, site):
    site.page("/widget", WIDGET)
    site.page("/pay", PAY)
    url = site.page("/", html(f"{FRAME}<script>passed = () => location = '/pay'</script>", 403))
    alone = await page.run(GOAL, url=url)
    assert (alone.status, "CAPTCHA" in alone.reason) == ("needs_human", True)
    told = []
    result = await page.run(GOAL, url=url, hand_over=ticks_the_box(page, told))
    assert (result.status, len(told), len(site.posts())) == ("done", 1, 1)


async def test_no_action_works_a_captcha_or_sends_its_form(page, site):
    site.page("/widget", WIDGET)
    url = site.page("/", PAY.replace("<button>", f"{FRAME}<button>"))
    assert (await page.run(GOAL, url=url)).status == "needs_human"
    assert (await page.do("click", target="I'm not a robot")).refusal == "needs_human"
    assert site.posts() == []
    result = await page.run(GOAL, url=url, hand_over=ticks_the_box(page, []))
    assert (result.status, len(site.posts())) == ("done", 1)


async def test_a_page_about_captchas_is_no_captcha(page, site):
    about = "<h1>What is a CAPTCHA?</h1><a href=/more>More on reCAPTCHA</a><label><input type=checkbox> Use a CAPTCHA</label>"
    assert (await page.run("tick Use a CAPTCHA and click Pay", url=site.page("/", about + PAY))).status == "done"


async def test_a_missing_second_factor_is_handed_over(page, site):
    async def types_the_code(_request):
        await page._window.tab.page.fill("[name=c]", "123456")
        await page._window.tab.page.click("button")
        return True

    site.route("POST", "/login", redirect("/code"))
    site.page("/code", CODE)
    site.route("POST", "/code", redirect("/home"))
    site.page("/home", "<a href=/out>Log out</a><button onclick=\"post('/archive')\">Archive</button>")
    url, login = site.page("/", LOGIN), "log in as ann with password hunter2"
    alone = await page.run(login, url=url)
    assert (alone.status, "second factor" in alone.reason) == ("needs_human", True)
    result = await page.run(f"{login}, then click Archive", url=url, hand_over=types_the_code)
    assert (result.status, len(site.posts("/archive"))) == ("done", 1)


async def test_declining_cookies_is_not_asked_about_and_what_it_sends_is(page, site):
    asked = []
    banner = """<div role=dialog style="position: fixed; inset: 0; background: white">We use cookies.
    <button onclick="this.parentNode.remove(); post('/consent')">Reject all</button></div>"""
    url = site.page("/", f"<a href=/help>Help</a>{banner}")
    await page.run("click Help", url=url, confirm=lambda approval: asked.append(approval.summary) or True)
    assert asked == [f"send POST {site.url}/consent"]


@pytest.mark.parametrize(("typed", "status", "sent"), [("y", "done", 1), ("", "failed", 0)])
async def test_a_terminal_asks_and_no_is_the_default(page, site, monkeypatch, capsys, typed, status, sent):
    keyboard, terminal = pty.openpty()
    with open(keyboard, "w") as keys, open(terminal) as stdin:  # noqa: PTH123 (descriptors)
        monkeypatch.setattr("sys.stdin", stdin)
        print(typed, file=keys, flush=True)
        url = site.page(
            "/", "<form method=post><label>Amount <input name=a value=40></label><button>Pay</button></form>"
        )
        result = await page.run("click Pay", url=url, confirm=TERMINAL.confirm)
    assert (result.status, len(site.posts())) == (status, sent)
    assert "Amount: 40" in capsys.readouterr().err
