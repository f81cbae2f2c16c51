"""Writes that are no plain POST: socket messages, beacons, a commit's GET, the browser's own resend, a person's."""

import base64
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from sites import html, redirect, until
from sockets import Sockets

from surefoot.actions import admission
from surefoot.actions.driver import Driver
from surefoot.policy.rules import Rules


@pytest.fixture
def sockets():
    with Sockets() as sockets:
        yield sockets


PAY = """<button onclick="tell({type: 'ping'}); tell({type: 'pay', sum: 5, seq: Date.now()})">Pay now</button>"""


async def test_a_socket_message_is_a_write_with_a_fate(show, driver, site, sockets, monkeypatch):
    monkeypatch.setitem(admission._SECONDS_FOR_A_SOCKET, "commit", 2)
    answers = {"pay": {"ok": True}, "refund": {"type": "error", "message": "Too late"}, "ping": {"type": "pong"}}
    sockets.answer = lambda message: answers.get(message["type"])
    site.page("/next", "<p>Next</p>")
    await show(f"""{sockets.script}{PAY} <button onclick="tell({{type: 'refund'}})">Refund</button>
        <button onclick="tell({{type: 'order'}})">Order</button>
        <button onclick="socket.send(JSON.stringify({{type: 'away'}})); location = '/next'">Leave</button>""")
    paid, again, refund, order = [
        await driver.do("click", target=each) for each in ("Pay now", "Pay now", "Refund", "Order")
    ]
    assert list(map(str, paid.writes)) == ["WS /live -> accepted"] and again.refusal == "repeat"
    assert "Too late" in refund.problem and [each.fate for each in order.writes] == ["unknown"]
    assert (await driver.do("click", target="Leave")).navigated
    await until(lambda: sockets.seen[-1]["type"] == "away")
    assert [each["type"] for each in sockets.seen] == ["ping", "pay", "ping", "refund", "order", "away"]


async def test_read_only_and_confirm_hold_for_sockets_and_gets(show, driver, site, sockets):
    await show(f"""{sockets.script}{PAY} <button onclick="tell({{type: 'boost'}})">Boost</button> <a href=/pay?id=3>Pay</a>
        <form method=post><input type=hidden name=amount value=9999><input type=hidden name=csrf value=x1>
        <button>Send</button></form><script>tell({{type: "opened"}})</script>""")
    await until(lambda: sockets.seen)
    reader = Driver(driver.window, driver.snapshotter, rules=Rules(read_only=True))
    assert [(await reader.do("click", target=each)).refusal for each in ("Pay now", "Pay")] == ["blocked"] * 2
    asked = []
    careful = Driver(driver.window, driver.snapshotter, rules=Rules(confirm=lambda it: asked.append(it) or False))
    assert [(await careful.do("click", target=each)).refusal for each in ("Boost", "Send")] == ["blocked"] * 2
    assert [each.fields for each in asked] == [{"type": "boost"}, {"amount (hidden)": "9999", "csrf (hidden)": "••••"}]
    assert [each["type"] for each in sockets.seen] == ["opened", "ping"] and not site.gets("/pay")


async def test_a_commits_beacon_and_get_are_writes_and_a_get_that_only_asks_is_not(show, driver, site):
    site.page("/delete", html("Timed out", 504, Retry_After="0"))
    site.page("/remove", "<form method=post>Are you sure? <button>Yes</button></form>")
    site.page("/approve", redirect("/"))
    await show("""<button onclick="navigator.sendBeacon('/pay?token=s3cr3t', '5')">Pay</button>
        <a href=/remove>Remove</a> <a href=/approve>Approve</a> <a href=/delete>Delete</a>""")
    assert list(map(str, (await driver.do("click", target="Pay")).writes)) == ["POST /pay?token=•••• -> 200"]
    assert (await driver.do("click", target="Pay")).refusal == "repeat"
    for _ in range(2):
        asks = await driver.do("click", target="Remove")
        assert asks.navigated and not asks.writes
        await driver.do("back")
    assert list(map(str, (await driver.do("click", target="Approve")).writes)) == ["GET /approve -> 303"]
    assert [each.fate for each in (await driver.do("click", target="Delete")).writes] == ["unknown"]
    assert (await driver.do("reload")).refusal == "repeat"
    assert (await driver.do("navigate", url=f"{site.url}/delete")).refusal == "repeat"
    await driver.do("navigate", url=site.url)
    assert (await driver.do("click", target="Delete")).refusal == "repeat"
    assert len(site.gets("/delete")) == len(site.posts("/pay")) == 1


@pytest.mark.parametrize("sends", ["", "onsubmit=\"fetch('/', {method: 'POST', body: 'a'}); return false\""])
async def test_a_post_that_the_browser_sends_again_is_said_to_be_so(driver, sends):
    stored = []

    class DropsTheFirst(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            body = f"<link rel=icon href=data:,><form method=post {sends}><button>Save</button></form>".encode()
            self.wfile.write(
                b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
            )

        def do_POST(self):
            stored.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.close_connection = len(stored) == 1
            if self.close_connection:
                time.sleep(0.5)  # at work, until it falls over
            else:
                self.do_GET()

    with ThreadingHTTPServer(("127.0.0.1", 0), DropsTheFirst) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        await driver.do("navigate", url=f"http://127.0.0.1:{server.server_port}")
        [write] = (await driver.do("click", target="Save")).writes
        server.shutdown()
    assert (len(stored), write.fate) == (2, "unknown") and "twice" in write.remark


async def test_what_a_person_sends_is_in_the_ledger(show, driver, site):
    await show("""<button onclick="post('/pay')">Pay</button>""")
    await driver.do("hover", target="Pay")
    with driver.handed_to_a_person():
        await driver.window.tab.page.click("button")
        await until(lambda: [each.fate for each in driver.ledger.writes] == ["accepted"])
    assert (await driver.do("click", target="Pay")).refusal == "repeat"


async def test_a_command_after_an_unanswered_write_warns_once(visit, site):
    site.route("POST", "/pay", html("", 504))
    page = await visit("""<button onclick="post('/pay')">Pay</button>""")
    refusals = [(await page.do("click", target="Pay")).refusal for _ in range(3)]
    assert (refusals, len(site.posts())) == ([None, "needs_human", None], 2)


async def test_an_http_challenge_can_be_answered(driver, site):
    right = "Basic " + base64.b64encode(b"ada:amber").decode()
    locked = html("<h1>Who are you?</h1>", 401, WWW_Authenticate='Basic realm="x"')
    url = site.page("/", lambda seen: "<h1>Inside</h1>" if seen.headers.get("Authorization") == right else locked)
    await driver.do("navigate", url=url)
    for password, status in (("wrong", 401), ("amber", 200)):
        assert driver.window.tab.asks_for_credentials
        await driver.window.authenticate(url, "ada", password)
        assert (await driver.do("reload")).http_status == status


async def test_a_sockets_messages_wait_for_the_gate_however_long_our_process_is_busy(show, driver, site, sockets):
    """A callback that asks a person with `input()` holds up the event loop like this. The page's seconds are hurried."""
    has_waited = threading.Event()
    site.page("/waited", lambda _: has_waited.set() or html(""))
    await show(f"""{sockets.script}<script>const every = setInterval; setInterval = (tick) => every(tick, 5);
        async function chat() {{
            await tell({{type: "first"}});
            await new Promise((done) => {{ let ticks = 0; every(() => ++ticks > 60 && done(), 5) }});
            await tell({{type: "second"}});
            new Image().src = "/waited";
        }}</script>""")
    await driver.window.tab.evaluate("opened.then(() => setTimeout(chat, 500))")
    assert has_waited.wait(30) and sockets.seen == []
    await until(lambda: [each["type"] for each in sockets.seen] == ["first", "second"])
