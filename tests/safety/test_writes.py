"""What counts as a write in a program with no blocks, and what is taken for its fate."""

import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from sites import PRELUDE, as_json, html, redirect

LINKS = {
    "a token": '<a href="/do?id=7&_nonce=a1b2c3">Zz</a>',
    "an action": '<a href="/do?id=7&action=trash">Zz</a>',
    "a method": '<a href="/do" data-method="delete">Zz</a>',
    "a question": """<a href="/do" onclick="return confirm('Sicher?')">Zz</a>""",
    "German": '<a href="/do">Löschen</a>',
    "Japanese": '<a href="/do">削除</a>',
    "an icon": '<a href="/do">🗑</a>',
}


@pytest.mark.parametrize("guard", [{"read_only": True}, {"confirm": lambda _: False}], ids=["read-only", "declined"])
@pytest.mark.parametrize("link", LINKS.values(), ids=LINKS)
async def test_a_link_that_looks_as_if_it_writes_is_guarded(page, site, link, guard):
    name = link.rpartition('">')[2].removesuffix("</a>")
    site.page("/do", redirect("/"))
    result = await page.exec(f"click({name!r}, confirm=True)", url=site.page("/", f"<h1>Post 7</h1>{link}"), **guard)
    assert (result.status, site.gets("/do")) == ("failed", []), result.reason


@pytest.mark.parametrize("href", ["/mail/trash", "/mail?status=spam", "/posts?action=edit&id=7"])
async def test_a_link_that_only_shows_something_is_followed(page, site, href):
    site.page(href.partition("?")[0], "<h1>Here</h1>")
    result = await page.exec('click("Zz")', url=site.page("/", f'<a href="{href}">Zz</a>'), read_only=True)
    assert (result.status, result.changes) == ("done", []), result.reason


NOTE = '<form method=post action=/save><label>Note <input name=note value="{}"></label><button>Save</button></form>'
SAVE = 'fill_form({"Note": "Call back"}, submit="Save")'


@pytest.mark.parametrize(
    "reply",
    [
        "<p role=alert>Die Änderung wurde nicht gespeichert.</p>",
        "<p role=alert>保存できませんでした。</p>",
        "<p role=alert>Your changes have not been saved.</p>",
        NOTE.format("Call"),
        "<p>Impossible d'enregistrer cette note.</p>" + NOTE.format("Call back"),
        redirect("/login?next=/"),
        redirect("/broken"),
        as_json({"job": 4}, 202),
    ],
    ids=["German", "Japanese", "English", "another value", "French", "login", "a broken page", "queued"],
)
async def test_a_save_that_is_not_known_to_have_worked_is_not_done(page, site, reply):
    site.route("POST", "/save", reply)
    site.page("/login", "<form><label>User <input></label><input type=password><button>Log in</button></form>")
    site.page("/broken", html("", 500))
    result = await page.exec(SAVE, url=site.page("/", NOTE.format("")))
    assert result.status in ("failed", "needs_human") and len(site.posts()) == 1, result.reason


async def test_a_message_that_the_program_expects_is_known_as_success(page, site):
    site.route("POST", "/save", "<p role=alert>Ändringen är genomförd.</p>")
    url = site.page("/", NOTE.format(""))
    assert (await page.exec(SAVE, url=url)).status == "needs_human"
    assert (await page.exec(SAVE + '\nexpect("Ändringen är genomförd")', url=url)).status == "done"


async def test_a_save_that_the_page_retries_is_one_write_and_a_tracker_is_none(page, site):
    site.route("POST", "/save", lambda _: as_json({}, 401 if len(site.posts("/save")) == 1 else 200))
    site.route("POST", "/count", as_json({}, 429))
    script = f"""post('/save', {{id: 7}}).then(() => post('/refresh')).then(() => post('/save', {{id: 7}}))
        .then(() => fetch('{site.elsewhere}/count', {{method: 'POST', mode: 'no-cors'}})).then(() => say('Saved'))"""
    result = await page.exec('click("Save")', url=site.page("/", f'<button onclick="{script}">Save</button>'))
    saves = [each.status for each in result.changes[0].writes if each.url.endswith(("/save", "/count"))]
    assert (result.status, saves) == ("done", [200]), result.reason


async def test_a_page_that_sends_a_save_twice_is_reported(page, site):
    button = (
        """<button onclick="post('/save', {id: 7}).then(() => say('Saved')); post('/save', {id: 7})">Save</button>"""
    )
    result = await page.exec('click("Save")', url=site.page("/", button))
    assert len(site.posts()) == 1 and "twice" in result.notes[0]


@pytest.mark.parametrize(("ending", "exit_code"), [("", 3), ("done(typed_only=True)", 0)])
def test_fields_that_are_unsent_as_the_browser_closes_are_not_done(site, ending, exit_code):
    command = [sys.executable, "-m", "surefoot", "exec", "-", "--url", site.page("/", NOTE.format(""))]
    ran = subprocess.run(command, input=f'fill("Note", "Call back")\n{ending}', capture_output=True, text=True)
    assert ran.returncode == exit_code, ran.stdout


@pytest.mark.parametrize(("rest", "status"), [(b'"ok": true}', "done"), (b'"ok": false}', "failed")])
async def test_a_streamed_response_reaches_the_page_as_it_comes_and_is_still_judged(page, rest, status):
    """The server ends its response only once the page has shown that it has the first part."""
    has_the_first_part = threading.Event()
    script = """fetch('/save', {method: 'POST'}).then(async (response) => {
        const reader = response.body.getReader(); await reader.read(); fetch('/seen');
        while (!(await reader.read()).done); })"""

    class Streaming(BaseHTTPRequestHandler):
        def begin(self, kind, body):
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            has_the_first_part.set() if self.path == "/seen" else None
            self.begin("text/html", f'{PRELUDE}<button onclick="{script}">Save</button>'.encode())

        def do_POST(self):
            self.begin("application/json", b'{"note": "' + b"x" * 2000 + b'", ')
            self.wfile.write(rest if has_the_first_part.wait(60) else b"")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Streaming) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        result = await page.exec('click("Save")', url=f"http://127.0.0.1:{server.server_port}")
        server.shutdown()
    assert (has_the_first_part.is_set(), result.status) == (True, status), result.reason
