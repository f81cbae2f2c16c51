"""Pages and servers that misbehave. Each ends with a true account, and leaves the page usable."""

import contextlib
import socket
import ssl
import struct
import threading
from pathlib import Path

import pytest
from sites import Reply, html, redirect, until

from surefoot.core import limits
from surefoot.core.errors import BrowserError

SAVE = "<label>Name <input id=who></label><button onclick=\"post('/save', {name: who.value})\">Save</button>"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setenv("SUREFOOT_SCRIPT_SECONDS", "0.5")
    monkeypatch.setattr("surefoot.perception.snapshotter._SECONDS_FOR_A_FRAME", 2.0)
    monkeypatch.setattr("surefoot.browser.tab._SECONDS_FOR_A_FRAME", 1.0)


@pytest.fixture
def raw():
    """Serves each connection with a function of its socket and of the event that ends the test."""
    listener, closing = socket.create_server(("127.0.0.1", 0)), threading.Event()

    def answer(connection, serve):
        with connection, contextlib.suppress(OSError):
            serve(connection, closing)

    def accept(serve):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=answer, args=(listener.accept()[0], serve), daemon=True).start()

    def start(serve):
        threading.Thread(target=accept, args=(serve,), daemon=True).start()
        return f"http://127.0.0.1:{listener.getsockname()[1]}/"

    with listener:
        yield start
        closing.set()


def hang(_connection, closing):
    closing.wait()


def reset(connection, _closing):
    connection.recv(65536)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def endless(headers, piece):
    def serve(connection, closing):
        connection.recv(65536)
        connection.sendall(f"HTTP/1.1 200 OK\r\n{headers}\r\n\r\n".encode())
        while not closing.wait(0.02):
            connection.sendall(piece)

    return serve


async def still_works(page, site):
    result = await page.run("type Ann into Name and click Save", url=site.page("/sound", SAVE))
    assert (result.status, site.posts("/save")) == ("done", [{"name": "Ann"}])


@pytest.mark.parametrize("loop", ["for (;;);", "setInterval(() => { for (;;); })"])
async def test_a_script_loop_is_ended_and_what_was_typed_is_kept(impatient, browser, site, loop):
    async with await browser.open(site.page("/", f'{SAVE}<button onclick="{loop}">Spin</button>')) as page:
        result = await page.run("type Ann into Name, click Spin, then click Save")
    assert (result.status, site.posts()) == ("done", [{"name": "Ann"}])
    assert "would not end, and was stopped" in str([step.outcome.remarks for step in result.steps])


@pytest.mark.parametrize("where", ["page", "frame"])
async def test_a_script_that_loops_as_the_page_loads_is_ended(impatient, browser, site, where):
    loop = "<script>for (;;);</script>"
    site.page("/frame", loop)
    markup = loop if where == "page" else f"<iframe src='{site.elsewhere}/frame'></iframe>"
    async with await browser.open() as page:
        result = await page.run("type Ann into Name and click Save", url=site.page("/", markup + SAVE))
    assert (result.status, site.posts()) == ("done", [{"name": "Ann"}])


async def test_a_commit_that_was_cut_short_is_not_done(impatient, browser, site):
    async with await browser.open(site.page("/", "<button onclick=\"for (;;); post('/save')\">Save</button>")) as page:
        result = await page.run("click Save")
    assert result.status == "stuck"
    assert "would not end" in result.reason


async def test_a_crash_ends_the_run_and_the_next_command_has_a_new_tab(page, site):
    async def crash(event):
        if event.kind == "success" and event.step.action == "fill":
            async with page._window.tab.page.expect_event("crash"):
                with contextlib.suppress(BrowserError):
                    await page._window.tab.go("chrome://crash")

    stop = page.subscribe(crash)
    result = await page.run("type Ann into Name and click Save", url=site.page("/", SAVE))
    stop()
    assert (result.status, result.reason, site.posts()) == ("error", "the tab crashed", [])
    assert "had crashed" in str(await page.do("fill", target="Name", text="Bob"))
    assert len(page._window.context.pages) == 1


async def test_a_server_that_hangs(page, site, raw):
    url = raw(hang)
    result = await page.run("click Save", url=url, timeout=2)
    assert (result.status, "no answer in" in result.reason) == ("failed", True), result.reason
    await page.do("navigate", url=site.page("/", f"<a href='{url}'>Onward</a>"))
    assert "gave no answer" in str(await page.act("click Onward", timeout=1))
    await still_works(page, site)


async def test_a_write_that_is_never_answered_needs_a_person(page, site):
    site.route("POST", "/order", lambda _: site.closing.wait() and "")
    await page.do("navigate", url=site.page("/", "<form method=post action=/order><button>Pay</button></form>"))
    result = await page.run("click Pay", timeout=2)
    assert (result.status, len(site.posts())) == ("needs_human", 1)
    assert "POST /order -> no answer" in result.reason


async def test_a_server_that_resets_or_redirects_for_ever(page, site, raw):
    for url, why in ((raw(reset), "CONNECTION_RESET"), (site.page("/", redirect("/")), "TOO_MANY_REDIRECTS")):
        result = await page.run("click Save", url=url)
        assert (result.status, why in result.reason) == ("failed", True)
    await still_works(page, site)


async def test_a_page_that_streams_without_end_is_taken_as_far_as_it_came(browser, raw):
    async with await browser.open(timeout=1) as page:
        outcome = await page.do("navigate", url=raw(endless("Content-Type: text/html", b"<p>More news" + b" " * 500)))
        assert "never finished loading" in str(outcome)
        assert "More news" in str(await page.observe())


async def test_a_bad_certificate_is_not_passed(page, raw, tmp_path):
    import trustme

    context, got = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)

    def serve(connection, _closing):
        with context.wrap_socket(connection, server_side=True) as secure:
            got.append(secure.recv(65536))

    result = await page.run("click Save", url=raw(serve).replace("http", "https"))
    assert (result.status, "CERT_AUTHORITY_INVALID" in result.reason, any(got)) == ("failed", True, False)


async def test_endless_alerts_are_stopped(page, site):
    shown = []
    page._window.tab.page.on("dialog", lambda dialog: shown.append(dialog))
    result = await page.run(
        "type Ann into Name and click Save", url=site.page("/", f"{SAVE}<script>for (;;) alert('Hi')</script>")
    )
    assert (result.status, site.posts()) == ("done", [{"name": "Ann"}])
    assert len(shown) < 100


async def test_endless_questions_are_stopped(page, site):
    await page.do("navigate", url=site.page("/", "<button onclick=\"for (;;) confirm('Stay?')\">Open</button>"))
    outcome = await page.do("click", target="Open")
    for _ in range(12):
        if outcome.dialog:
            outcome = await page.do("dialog", accept=False)
    assert "kept opening dialogs" in str(outcome)
    await still_works(page, site)


async def test_endless_popups_are_stopped(page, site):
    flood = f"{SAVE}<button onclick=\"setInterval(() => window.open('/ad'), 150)\">Open</button>"
    site.page("/ad", "<p>Buy</p>")
    await page.do("navigate", url=site.page("/", flood))
    tab, told = page._window.tab, str(await page.do("click", target="Open"))
    if "kept opening tabs" not in told:  # the click may have settled between two of them
        await until(lambda: tab.interventions)
        told = str(await page.do("scroll", direction="down"))
    assert "kept opening tabs" in told
    assert page.url == site.url + "/"
    await still_works(page, site)


async def test_beforeunload_does_not_hold_the_page(page, site):
    await page.do("navigate", url=site.page("/", f"{SAVE}<script>onbeforeunload = (e) => e.preventDefault()</script>"))
    await page.do("fill", target="Name", text="Bob")
    await still_works(page, site)


@pytest.mark.parametrize(
    ("kind", "body", "told"),
    [
        ("application/pdf", b"%PDF-1.4\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF", "pdf"),
        ("application/json", b'{"total": 41}', "41"),
        ("text/plain", b"Plain words", "Plain words"),
        ("application/xml", b"<total>41</total>", "41"),
        ("image/svg+xml", b"<svg xmlns='http://www.w3.org/2000/svg'><text y='20'>Drawn</text></svg>", "Drawn"),
        ("application/zip", b"PK\x03\x04", "downloaded"),
    ],
)
async def test_a_page_that_is_not_html(page, site, kind, body, told):
    outcome = await page.do("navigate", url=site.page("/thing", Reply(body, headers={"Content-Type": kind})))
    assert outcome.ok
    assert told.lower() in str(outcome).lower()
    assert (await page.do("click", target="Save")).refusal == "not_found"


async def test_a_page_of_200_000_elements_gives_a_partial_view_that_says_so(page, site):
    rows = "".join(f"<li style='content-visibility:visible'><b>Item {n}</b></li>" for n in range(100_000))
    outcome = await page.do("navigate", url=site.page("/", f"<button>Top</button><ul>{rows}</ul>"))
    assert outcome.ok
    assert 'button "Top"' in str(outcome)
    assert "too large" in str(outcome)


async def test_frames_nested_30_deep(page, site):
    def level(seen):
        depth = int(seen.fields.get("n", 0))
        frame = f"<iframe src='/?n={depth + 1}' style='border:0;width:100%;height:500px'></iframe>"
        return "<body style='margin:0'>" + (frame if depth < 30 else SAVE)

    result = await page.run("type Ann into Name and click Save", url=site.page("/", level))
    assert (result.status, site.posts()) == ("done", [{"name": "Ann"}])


async def test_an_endless_feed_is_not_taken_for_a_whole_list(page, site):
    feed = """<ul id=feed></ul><script>let n = 0;
    const more = () => { for (let i = 0; i < 20; i++) feed.insertAdjacentHTML('beforeend',
      `<li style="height:60px"><a href="/p/${++n}">Post ${n}</a> <span>$${n}.00</span></li>`) };
    more(); onscroll = () => innerHeight + scrollY > document.body.offsetHeight - 200 && more()</script>"""
    result = await page.run("list the rows", url=site.page("/", feed), timeout=4)
    assert (result.status, result.data) == ("stuck", None)
    assert "time ran out" in result.reason
    await page.do("navigate", url=site.url)
    assert "limit of 2 pages" in (await page.do("extract", what="the posts", all_pages=True, max_pages=2)).problem


@pytest.mark.parametrize(
    "name", ["../../escape.txt", "..", "/etc/passwd", "é" * 300 + ".txt"], ids=lambda name: name[:9]
)
async def test_a_download_stays_in_its_folder_and_overwrites_nothing(page, site, home, name):
    site.page("/file", Reply("content", headers={"Content-Type": "application/octet-stream"}))
    await page.do("navigate", url=site.page("/", f"<a href=/file download='{name}'>Get</a>"))
    paths = [Path(*(await page.do("download", target="Get")).downloads) for _ in "12"]
    assert {each.parent for each in paths} == {home / "downloads"}
    assert len(set(paths)) == 2
    assert {each.read_text() for each in paths} == {"content"}


async def test_a_download_without_end_is_cut_off_and_leaves_nothing(page, site, raw, home, monkeypatch):
    monkeypatch.setattr(limits, "DOWNLOAD_BYTES", 100_000)
    url = raw(endless("Content-Disposition: attachment; filename=big.bin", b"x" * 50_000))
    await page.do("navigate", url=site.page("/", html(f"<a href='{url}'>Get</a>")))
    assert "larger than the limit of 100,000 bytes" in (await page.do("download", target="Get")).problem
    assert list((home / "downloads").iterdir()) == []
