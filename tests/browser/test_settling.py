"""An outcome tells what the action started, however late that ends, and nothing that the page does by itself."""

import time
from email.utils import formatdate

from sites import Reply, as_json, html, redirect

from surefoot.actions import recovery
from surefoot.actions.driver import Driver
from surefoot.browser.settle import Moment, settle
from surefoot.core.budget import Budget

FORM = "<form method=post action=/order><input name=item value=kettle aria-label=Item><button>Order</button></form>"


def slowly(site, answer, seconds=0.4):
    return lambda _: "" if site.closing.wait(seconds) else answer


def in_turn(*answers):
    left = list(answers)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


async def test_debounces_chains_slow_saves_and_animations_are_waited_for(show, driver, site):
    site.page("/hits", slowly(site, as_json("3 kettles"), 0.2))
    site.route("POST", "/save", slowly(site, as_json({})))
    await show("""<input aria-label=Find oninput="clearTimeout(this.timer); this.timer = setTimeout(search, 300)">
        <button onclick="post('/save').then(() => fetch('/hits')).then(() => say('Saved.'))">Save</button>
        <button onclick="drawer.style.left = '300px'">Slide</button>
        <a href=# id=drawer style="position:fixed;top:200px;left:-300px;transition:left .3s">Drawer</a>
        <script>const search = async () => say(await (await fetch("/hits")).json())</script>""")
    assert "3 kettles" in str(await driver.do("fill", target="Find", text="kettle"))
    saved = await driver.do("click", target="Save")
    assert saved.lines()[1:] == ["POST /save -> 200", "message: Saved."]
    await driver.do("click", target="Slide")
    assert (await driver.look()).controls[-1].box.x == 300


async def test_a_reaction_is_waited_for_though_the_page_is_slow_to_hear_the_question(show, driver):
    await show("<button onclick=\"setTimeout(() => this.after('Ready'), 950)\">Start</button>")
    since, page = Moment(driver.window), driver.window.tab.page
    await page.evaluate("""document.querySelector("button").click()
        setTimeout(() => { for (const end = Date.now() + 400; Date.now() < end; ); })""")
    assert await settle(since, limit=30)
    assert "Ready" in await page.inner_text("body")


async def test_a_page_that_never_rests_still_settles(show, driver, site):
    site.page("/hang", slowly(site, as_json({}), 600))
    site.page("/poll", as_json({}))
    await show("""<button onclick="say('Opened')">Open</button> <button onclick="say('Shut')">Shut</button> <p id=clock></p>
        <style>@keyframes spin {to {rotate: 1turn}}</style><p style="animation:spin 1s infinite">*</p>
        <script>
        const start = () => { fetch("/hang"); setInterval(() => { fetch("/poll"); post("/news") }, 40) };
        (function tick() { clock.textContent = Date.now(); setTimeout(tick, 100) })();
        </script>""")
    await driver.window.tab.evaluate("start()")
    while len(site.posts("/news")) < 3:
        await driver.look()
    for target, said in (("Open", "Opened"), ("Shut", "Shut")):
        outcome = await driver.do("click", target=target)
        assert outcome.ok and said in str(outcome) and not (outcome.writes or outcome.blocked or outcome.remarks), (
            outcome
        )


async def test_an_http_error_is_stated(driver, site):
    missing = await driver.do("navigate", url=f"{site.url}/nowhere")
    assert missing.http_status == 404 and missing.problem == '/nowhere answered 404 Not Found: "Not here"'
    empty = await driver.do("navigate", url=site.page("/broken", Reply(status=500)))
    assert "answered 500" in empty.problem and len(site.gets("/broken")) == 1


async def test_a_busy_server_is_asked_again_up_to_three_times(show, driver, site, monkeypatch):
    monkeypatch.setattr(recovery, "_SECONDS_BETWEEN_RELOADS", (0.01, 0.01, 0.01))
    past = formatdate(time.time() - 5, usegmt=True)
    site.page("/busy", in_turn(html("", 429, Retry_After="0"), html("", 503, Retry_After=past), html("", 502), "Here"))
    await show("<a href=/busy>Report</a>")
    assert (await driver.do("click", target="Report")).http_status == 200 and len(site.gets("/busy")) == 4
    never = await driver.do("navigate", url=site.page("/never", html("", 504)))
    assert "answered 504" in never.problem and len(site.gets("/never")) == 4
    driver.budget = Budget(timeout=20)
    later = await driver.do("navigate", url=site.page("/later", html("", 503, Retry_After="60")))
    assert "which is too long" in str(later) and len(site.gets("/later")) == 1


def test_retry_after_is_seconds_or_a_date():
    assert recovery.retry_delay("7", 2) == 7
    assert 25 < recovery.retry_delay(formatdate(time.time() + 30, usegmt=True), 2) <= 30
    assert [recovery.retry_delay(each, 2) for each in (None, "", "soon", "-1", "²")] == [2] * 5


async def test_a_posted_form_is_never_sent_again(show, driver, site):
    site.route("POST", "/order", html("Busy <a href=/other>Other</a>", 503, Retry_After="0", Cache_Control="no-store"))
    site.page("/other", "<p>Other</p>")
    await show(FORM)
    assert (await driver.do("click", target="Order")).writes[0].fate == "unknown"
    assert "may have gone through" in (await driver.do("reload")).summary
    assert not (await driver.do("press", key="F5")).ok
    await driver.do("back")
    assert (await driver.do("click", target="Order")).refusal == "repeat"
    assert (await driver.do("press", key="Enter", target="Item")).refusal == "repeat"
    forgetful = Driver(driver.window, driver.snapshotter)
    for action in ("forward", "reload"):
        await forgetful.do(action)
    assert len(site.posts()) == 1


async def test_the_page_after_a_post_is_reloaded_and_the_post_is_not(show, driver, site):
    site.route("POST", "/order", redirect("/thanks"))
    site.page("/thanks", in_turn(html("", 503, Retry_After="0"), "Thank you."))
    await show(FORM)
    outcome = await driver.do("click", target="Order")
    assert outcome.ok and outcome.http_status == 200 and len(site.posts()) == 1, outcome


async def test_a_refused_form_is_reported_and_may_be_sent_again(show, driver, site):
    site.route("POST", "/order", in_turn(f"<p class=error>That item is not available.</p>{FORM}", "Thank you."))
    await show(FORM)
    refused = await driver.do("click", target="Order")
    assert refused.lines()[1] == "POST /order -> 200" and refused.problem == "That item is not available."
    assert (await driver.do("click", target="Order")).ok and len(site.posts()) == 2


async def test_a_refusal_inside_a_200_and_a_field_that_the_browser_rejects(show, driver, site):
    site.route("POST", "/api", as_json({"ok": False, "error": "Quota used up"}))
    await show(
        """<button onclick="post('/api')">Save</button><form><input required aria-label=Mail><button>Send</button></form>"""
    )
    assert "Quota used up" in (await driver.do("click", target="Save")).problem
    blocked = await driver.do("click", target="Send")
    assert not blocked.ok and '"Mail"' in blocked.invalid[0]


async def test_a_change_is_waited_for_only_if_one_can_come(show, driver):
    await show("<p>Still</p>")
    assert not await driver.wait_for_change(60) and not driver.steps
    await driver.window.tab.evaluate("setTimeout(say, 1500, 'Here')")
    assert await driver.wait_for_change(60)
