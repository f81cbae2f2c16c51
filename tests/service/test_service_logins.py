"""Logins that last, run out, are refused, or need a person."""

import asyncio
import contextlib

import pytest
from accounts_site import CODE, PASSWORD, PAY, WRITE_OFF
from serving import wait_for
from sites import html, until

from surefoot.api.internal import window_of
from surefoot.core.errors import UsageError
from surefoot.service.accounts import Account
from surefoot.service.hand_login import HandLogin


def test_one_login_serves_all_of_an_accounts_chores_until_it_runs_out(start, chore, office):
    chore("tidy", WRITE_OFF)
    chore("pay", PAY, variables={"payee": "Acme"})
    with start() as api:
        assert [api.run(each)["status"] for each in ("tidy", "pay")] == ["done", "done"]
    with start() as api:
        assert (api.run("pay")["status"], office.logins) == ("done", 1)
        office.sessions.clear()
        assert [api.run("pay")["status"] for _ in range(2)] == ["done", "done"]
    assert (office.logins, len(office.paid)) == (2, 4)


def test_an_idle_page_leaves_its_site_and_the_next_run_finds_nothing_of_the_last(api, chore, office):
    count = "sessionStorage.n = +(sessionStorage.n ?? 0) + 1; localStorage.n = +(localStorage.n ?? 0) + 1"
    script = f"{count}; say(`Visits: ${{sessionStorage.n}} ${{localStorage.n}}`);"
    script += "onpagehide = () => fetch('/left', {keepalive: true})"
    office.needs_a_login, office.url = False, office.site.page("/count", f"<body><script>{script}</script>")
    chore("count", 'done(read("Visits"))')
    for runs in (1, 2):
        assert api.run("count")["answer"] == "1 1"
        wait_for(lambda runs=runs: len(office.site.gets("/left")) == runs)


STEPS = 'click("Payments")\n' + "".join(f'fill_form({{"Payee": "{each}"}}, submit="Pay")\n' for each in "ABC")
BLOCKS = 'click("Payments")\nfor each in "ABC":\n    with change(f"Pay {each}", prove=False):\n'
BLOCKS += '        fill_form({"Payee": each}, submit="Pay")'


@pytest.mark.parametrize("program", [WRITE_OFF, STEPS, BLOCKS], ids=["proved", "no blocks", "unprovable"])
@pytest.mark.parametrize("when", ["before the next page", "before the next write"])
def test_a_login_that_runs_out_in_the_middle_is_made_again(api, chore, office, program, when):
    chore("chore", program)
    made, barred = (office.written_off if program is WRITE_OFF else office.paid), office._barred

    def expiring(seen):
        if len(made) == 1 and office.logins == 1 and seen.method == ("GET" if "page" in when else "POST"):
            office.sessions.clear()
        return barred(seen)

    office._barred = expiring
    run = api.run("chore")
    if (
        "page" in when and program is not WRITE_OFF
    ):  # nothing shows whether the site took it before it asked for a login
        assert (run["status"], run["changes"][0]["status"], made[0] in made[1:]) == ("needs_human", "unknown", False)
        if program is STEPS:  # with no blocks, it has no page to go on from
            return
        run = api.answer(run, "settle", fate="accepted")
    assert (run["status"], len(made), len(set(made)), office.logins) == ("done", 3, 3, 2), run["reason"]


def test_a_refused_password_is_tried_once_and_pauses_the_accounts_chores(api, chore, office, inbox, monkeypatch):
    chore("tidy", WRITE_OFF)
    chore("pay", PAY, variables={"payee": "Acme"})
    office.password = "another-password-7"
    first, *others = (api.at_rest(each) for each in [api.start(name) for name in ("tidy", "pay", "tidy")])
    assert (first["status"], [each["question"]["kind"] for each in others]) == ("failed", ["account"] * 2)
    assert (office.logins, "paused" in inbox.wait_for("tidy has failed")["message"]) == (1, True)
    assert (api.answer(others[0])["status"], api.at_rest(others[1]["run_id"])["status"]) == ("failed", "waiting")
    assert office.logins == 2
    api.post("/chores/pay/secrets", data={"secret:PASSWORD": office.password})
    assert (api.ended(others[1]["run_id"])["status"], office.logins) == ("done", 3)
    assert not any(each in str(inbox.posts()) for each in (PASSWORD, office.password))


def test_a_login_page_that_is_down_pauses_nothing(api, chore, office):
    chore("tidy", WRITE_OFF)
    working = office.site.routes["POST", "/login"]
    office.site.route("POST", "/login", html("<h1>Bad gateway</h1>", 502))
    assert api.run("tidy")["status"] not in ("done", "waiting")
    office.site.route("POST", "/login", working)
    assert api.run("tidy")["status"] == "done"


@pytest.mark.parametrize("confirm", [False, True], ids=["in the apply", "in the preview"])
def test_a_code_is_asked_for_and_its_login_is_kept(api, chore, office, inbox, confirm):
    office.wall = "code"
    chore("pay", PAY, variables={"payee": "Acme"}, confirm=confirm)
    run = api.run("pay")
    assert run["question"]["kind"] == "code" and inbox.wait_for("pay is waiting for you")
    assert api.post(f"/api/runs/{run['run_id']}/approve").status_code == 422
    run = api.answer(run, code="000000")
    assert "did not take" in run["question"]["text"]
    run = api.answer(run, code=CODE)
    assert (api.answer(run) if confirm else run)["status"] == "done"
    assert (api.run("pay", dry_run=True)["status"], office.logins, office.paid) == ("done", 1, ["Acme"])


def test_a_run_that_waits_for_a_code_outlasts_a_restart(start, chore, office):
    office.wall = "code"
    chore("pay", PAY, variables={"payee": "Acme"})
    with start() as api:
        run = api.run("pay")
    with start() as api:
        assert (api.at_rest(run["run_id"])["question"]["kind"], office.logins) == ("person", 1)
        assert api.answer(api.answer(run), code=CODE)["status"] == "done"


def test_a_captcha_waits_with_no_browser_and_then_opens_the_live_page(api, chore, office):
    office.wall = "captcha"
    chore("tidy", WRITE_OFF)
    run = api.run("tidy")
    assert (run["question"]["kind"], api.service.records.jobs.get(run["run_id"]).worker) == ("person", None)
    live = f"/runs/{api.answer(run)['run_id']}/live"
    assert api.get(f"{live}/state").json()["mode"] == "driving"
    wait_for(lambda: api.get(f"{live}/picture/0").status_code == 200)
    for kind in ("down", "up"):
        api.post(f"{live}/do/input", json={"given": {"kind": kind, "x": 0.5, "y": 0.5}})
    wait_for(lambda: api.post(f"{live}/do/answer", json={"number": 1, "yes": True}).status_code == 204)
    assert (api.ended(run["run_id"])["status"], len(office.written_off)) == ("done", 3)


async def test_a_login_made_by_hand_serves_chores_that_have_none_until_it_runs_out(
    api, chore, office, monkeypatch, browser
):
    monkeypatch.setattr("surefoot.service.hand_login.Browser", lambda **_: contextlib.nullcontext(browser))
    by_hand, opened = HandLogin(office.url, {}), asyncio.Event()
    watching = asyncio.create_task(by_hand.watch(opened.set))
    await opened.wait()
    with pytest.raises(UsageError, match="no login was kept"):
        by_hand.login()
    window = window_of(browser._pages[-1])
    for name, text in (("User", "mara"), ("Password", PASSWORD)):
        await window.tab.page.get_by_label(name).fill(text)
    await window.tab.page.get_by_role("button").click()
    await until(lambda: by_hand._login)
    await window.tab.page.close()
    await watching
    api.service.records.accounts.keep_login(Account(office.url.split("/")[2]), by_hand.login())

    office.needs_a_login = False
    chore("tidy", 'if exists("Overdue"):\n' + "".join(f"    {each}\n" for each in WRITE_OFF.splitlines()))
    office.needs_a_login = True
    assert (api.run("tidy")["status"], len(office.written_off)) == ("done", 3)
    office.sessions.clear()
    for _ in range(2):
        run = api.run("tidy")
        assert (run["status"], "surefoot login" in run["reason"]) == ("needs_human", True)
