"""Where a browser comes from, and what it keeps: profiles, storage files, proxies, and the user's own browser."""

import asyncio
import base64
import json
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.async_api import async_playwright
from sites import Reply, html, until

import surefoot
from surefoot.browser.executable import find_browser

BUY = "<button onclick=\"post('/buy')\">Buy</button>"


@pytest.fixture
def club(site):
    """/in logs in with a cookie that has no expiry date; /who says what the browser has kept."""
    site.page("/in", html("<script>localStorage.seat = '12A'</script>", Set_Cookie="member=ann"))
    site.page("/who", lambda seen: f"<body><p>{seen.headers.get('Cookie')}</p><script>say(localStorage.seat)</script>")
    return site


async def remembered(browser, club):
    seen = str(await (await browser.open(club.url + "/who")).observe())
    return "member=ann" in seen, "12A" in seen


@pytest.fixture(scope="module")
async def theirs():
    """A browser of the user's own, and its debugging port."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    async with async_playwright() as playwright:
        arguments = [f"--remote-debugging-port={port}"]
        context = await playwright.chromium.launch_persistent_context(
            "", executable_path=find_browser(), args=arguments
        )
        yield context, port
        await context.close()


async def test_a_profile_keeps_logins_and_serves_one_browser_at_a_time(club):
    async with surefoot.Browser(profile="work") as browser:
        await browser.open(club.url + "/in")
        with pytest.raises(surefoot.SurefootError, match="in use"):
            await surefoot.Browser(profile="work").open()
    async with surefoot.Browser(profile="work") as browser:
        assert await remembered(browser, club) == (True, True)


async def test_storage_is_saved_privately_and_loaded(browser, page, club, tmp_path):
    first, second = tmp_path / "first.json", tmp_path / "second.json"
    await page.do("navigate", url=club.url + "/in")
    await page.save_storage(first)
    assert first.stat().st_mode & 0o077 == 0
    assert await remembered(browser, club) == (False, False)
    async with surefoot.Browser(load_storage=first, save_storage=second) as other:
        assert await remembered(other, club) == (True, True)
    assert "12A" in second.read_text()


async def test_a_proxy_with_a_password_carries_the_requests(site):
    def through(seen):
        if seen.headers.get("Proxy-Authorization") != "Basic " + base64.b64encode(b"ann:p@ss").decode():
            return Reply("", 407, {"Proxy-Authenticate": 'Basic realm="proxy"'})
        return f"<p>proxied for {seen.headers['Host']}</p>"

    site.page("/far", through)
    async with surefoot.Browser(proxy=site.url.replace("//", "//ann:p%40ss@")) as browser:
        page = await browser.open("http://shop.test/far")
        assert "proxied for shop.test" in str(await page.observe())


async def test_attach_works_the_users_page_and_leaves_it_open(theirs, site):
    own = await theirs[0].new_page()
    await own.goto(site.page("/", BUY))
    async with await surefoot.attach(own) as page:
        assert [write.fate for write in (await page.act("click Buy")).writes] == ["accepted"]
    async with own.expect_response("**/buy"):
        await own.click("button")
    assert len(site.posts("/buy")) == 2
    await own.close()
    with pytest.raises(surefoot.UsageError, match="open page"):
        await surefoot.attach(own)


async def test_cdp_shares_logins_and_leaves_other_tabs_alone(theirs, club):
    context, port = theirs
    own = await context.new_page()
    await own.goto(club.url + "/in")
    before = list(context.pages)
    async with surefoot.Browser(cdp=f"http://127.0.0.1:{port}") as browser:
        assert await remembered(browser, club) == (True, True)
        page = await browser.open(club.page("/", BUY))
        async with own.expect_event("dialog") as asked:
            await own.evaluate("setTimeout(() => { window.sure = confirm('Sure?') }, 50)")
        dialog = await asked.value
        assert "/in" not in str(await page.do("tab", do="list"))
        await dialog.accept()
        assert (await page.act("click Buy")).writes
    assert await own.evaluate("sure") is True
    assert own.url.endswith("/in") and context.pages == before


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, `chrome` would be the user's own browser")
async def test_cdp_finds_chrome_by_name_and_reports_a_download_from_its_own_folder(site, tmp_path, monkeypatch):
    monkeypatch.setenv("CHROME_USER_DATA_DIR", str(tmp_path))
    with pytest.raises(surefoot.BrowserError, match="chrome://inspect/#remote-debugging"):
        await surefoot.Browser(cdp="chrome").open()
    site.page("/rates", Reply("a,b", 200, {"Content-Disposition": "attachment; filename=rates.csv"}))
    (tmp_path / "Default").mkdir()
    (tmp_path / "Default/Preferences").write_text(json.dumps({"download": {"default_directory": str(tmp_path)}}))
    flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--remote-debugging-port=0"]
    command = [find_browser(), *flags, f"--user-data-dir={tmp_path}", "about:blank"]
    port_file = tmp_path / "DevToolsActivePort"
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as running:
        try:
            await until(lambda: port_file.exists() and port_file.stat().st_size)
            async with surefoot.Browser(cdp="chrome") as browser:
                page = await browser.open(site.page("/", "<a href=/rates>Rates</a>"))
                outcome = await page.do("download", target="Rates")
            assert outcome.ok and [Path(each).read_text() for each in outcome.downloads] == ["a,b"]
            assert running.poll() is None
        finally:
            running.terminate()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"profile": "../elsewhere"}, "not a name"),
        ({"cdp": "9222", "profile": "work"}, "already running"),
        ({"proxy": "ftp://ann:hunter2@host"}, "write it as"),
        ({"load_storage": __file__}, "not a saved storage state"),
        ({"save_storage": "no/such/folder/state.json"}, "folder that exists"),
    ],
)
async def test_bad_options_are_refused_before_a_browser_starts(options, said):
    with pytest.raises(surefoot.UsageError, match=said) as raised:
        await surefoot.Browser(**options).open()
    assert "hunter2" not in str(raised.value)


async def test_no_feature_that_playwright_turns_off_is_turned_on_again(page):
    command = (await page._window.interceptor.session.send("SystemInfo.getInfo"))["commandLine"]
    playwrights, ours = (set(each.split(",")) for each in re.findall(r"--disable-features=(\S+)", command)[:2])
    assert playwrights < ours


@pytest.mark.parametrize("saves", [False, True])
async def test_a_profile_closes_while_a_question_is_open_and_does_not_answer_yes(site, tmp_path, saves):
    html = """<script>localStorage.kept = 1</script>
    <button onclick="if (confirm('Sure?')) fetch('/delete', {method: 'POST'})">Delete</button>"""
    saved = tmp_path / "storage.json"
    async with asyncio.timeout(25), surefoot.Browser(profile="work", save_storage=saved if saves else None) as browser:
        page = await browser.open(site.page("/", html))
        assert (await page.do("click", target="Delete")).dialog
    assert not site.posts("/delete")
    assert not saves or "kept" in saved.read_text()


async def test_a_borrowed_page_is_given_back_with_its_question_unanswered(site):
    async with async_playwright() as playwright:
        own = await (await playwright.chromium.launch(executable_path=find_browser())).new_page()
        questions = asyncio.Queue()
        own.on("dialog", lambda each: questions.put_nowait(each))
        await own.goto(site.page("/", """<button onclick="document.title = confirm('Sure?')">Delete</button>"""))
        async with asyncio.timeout(25), await surefoot.attach(own) as page:
            assert (await page.do("click", target="Delete")).dialog
        await (await questions.get()).accept()
        assert await own.title() == "true"
