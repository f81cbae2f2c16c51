"""`allow` and `deny` at the network. 127.0.0.1 is the site, and localhost is the one that must hear nothing."""

import pytest
from sites import Reply, redirect, until

LISTS = [{"allow": "127.0.0.1"}, {"deny": "localhost"}]

GOING = {
    "link": "<a href='AWAY'>Go</a>",
    "redirect": "<a href='/bounce'>Go</a>",
    "script": "<button onclick=\"location = 'AWAY'\">Go</button>",
    "popup": "<button onclick=\"window.open('AWAY')\">Go</button>",
    "new tab": "<a href='/bounce' target=_blank rel=noopener>Go</a>",
    "form": "<form method=post action='AWAY'><input name=a value=1><button>Go</button></form>",
    "form passed on": "<form method=post action='/pass-on'><button>Go</button></form>",
}
ASKING = {
    "frame": "frame(away)",
    "image": "new Image().src = away",
    "fetch": "fetch(away, {mode: 'no-cors'})",
    "post": "fetch(away, {method: 'POST', mode: 'no-cors', keepalive: true})",
    "beacon": "navigator.sendBeacon(away, 'x')",
    "events": "new EventSource(away)",
    "prefetch": "document.head.append(Object.assign(document.createElement('link'), {rel: 'prefetch', href: away}))",
    "worker": "new Worker(`/work.js?${away}`)",
    "blob-worker": "new Worker(URL.createObjectURL(new Blob([`(${reach})('${away}')`])))",
    "shared-worker": "new SharedWorker(`/work.js?${away}`)",
    "service-worker": "navigator.serviceWorker.register(`/work.js?${away}`, {scope: `/${new URL(away).hostname}/`})",
    "socket": "new WebSocket(away.replace('http', 'ws'))",
    "socket-stream": "new WebSocketStream(away.replace('http', 'ws')).opened.catch(() => {})",
    "frame-socket": "new (frame('about:blank').contentWindow.WebSocket)(away.replace('http', 'ws'))",
}
REACH = """function reach(away) {
  fetch(away, {mode: 'no-cors'}).catch(() => {});
  try { new WebSocket(away.replace('http', 'ws') + '-socket') } catch {}
}"""
EVERY_WAY = {f"/{name}" for name in ASKING} | {f"/{name}-socket" for name in ASKING if "worker" in name}


def heard(site, host="localhost"):
    return {each.path for each in site.seen if each.headers["Host"].startswith(host)}


def asking_page(site):
    """Asks the other site in every way, and then its own."""
    site.page("/work.js", Reply(f"({REACH})(location.search.slice(1))", headers={"Content-Type": "text/javascript"}))
    ways = "".join(
        f"try {{ const away = '{base}/{name}'; {code} }} catch {{}}\n"
        for base in (site.elsewhere, site.url)
        for name, code in ASKING.items()
    )
    frame = "const frame = (src) => document.body.appendChild(Object.assign(document.createElement('iframe'), {src}))"
    return site.page(
        "/", f"<script>{frame}; {REACH}; function ask() {{ {ways} }}</script><button onclick=ask()>Ask</button>"
    )


async def test_with_no_list_every_way_gets_through(page, site):
    await page.do("navigate", url=asking_page(site))
    await page._window.tab.evaluate("ask()")
    await until(lambda: heard(site) >= EVERY_WAY)


@pytest.mark.parametrize("lists", LISTS, ids=str)
async def test_nothing_on_a_page_reaches_a_host_out_of_scope(browser, site, lists):
    async with await browser.open(asking_page(site), **lists) as page:
        outcome = await page.do("click", target="Ask")
        assert outcome.ok
        assert "blocked: localhost" in str(outcome)
        await until(lambda: heard(site, "127.0.0.1") >= {way for way in EVERY_WAY if "shared" not in way})
    assert heard(site) == set()


@pytest.mark.parametrize("way", GOING)
async def test_no_tab_goes_out_of_scope(browser, site, way):
    away = site.elsewhere + "/away"
    site.page("/bounce", redirect(away))
    site.route("POST", "/pass-on", Reply("", 307, {"Location": away}))
    start = site.page("/", GOING[way].replace("AWAY", away))
    async with await browser.open(start, allow="127.0.0.1") as page:
        outcome = await page.do("click", target="Go")
        assert f"localhost:{site.server_port} is not among the allowed hosts" in str(outcome)
        assert not outcome.ok
        assert page.url == start
        assert len(page._window.context.pages) == 1
    assert heard(site) == set()


async def test_a_frame_from_a_third_site_is_fenced_from_its_first_line(browser, site):
    third = f"http://third.localhost:{site.server_port}"
    site.page("/inner", f"<script>({REACH})('{site.elsewhere}/inner'); ({REACH})('{site.url}/home')</script>")
    async with await browser.open(site.page("/", f"<iframe src='{third}/inner'></iframe>"), deny="localhost"):
        await until(lambda: "/home-socket" in heard(site, "127.0.0.1"))
    assert heard(site) == set()


async def test_the_lists_hold_between_actions_and_a_run_cannot_lift_them(browser, site):
    async with await browser.open(site.page("/", "<p>Home</p>"), allow="127.0.0.1") as page:
        await page._window.tab.evaluate(f"fetch('{site.elsewhere}/late', {{mode: 'no-cors'}}).catch(() => 0)")
        assert "blocked: localhost" in str(await page.do("scroll", direction="down"))
        result = await page.run("click Home", url=site.elsewhere, allow="localhost")
        assert (result.status, "not among the allowed hosts" in result.reason) == ("failed", True)
    assert heard(site) == set()


async def test_one_pages_list_leaves_another_page_alone(browser, page, site):
    async with await browser.open(site.page("/", "<p>Home</p>"), deny="localhost"):
        assert (await page.do("navigate", url=site.elsewhere)).ok


async def test_links_out_of_scope_are_left_out_of_the_view(browser, site):
    links = f"<div><a href='{site.elsewhere}/'>Partner</a></div><div><a href='/help'>Help</a></div>"
    async with await browser.open(site.page("/", links), allow="127.0.0.1") as page:
        view = str(await page.observe())
    assert ("Help" in view, "Partner" in view, "out of scope: 1" in view) == (True, False, True)


async def test_only_a_start_may_be_a_file(browser, page, site, tmp_path):
    (tmp_path / "index.html").write_text("<a href=next.html>Next</a> <a href=private.txt>Private</a>")
    (tmp_path / "next.html").write_text("<p>Second</p>")
    (tmp_path / "private.txt").write_text("for my eyes")
    start = (tmp_path / "index.html").as_uri()
    for url in (start, "data:text/html,<p>Hi", "about:version", "chrome://version", "javascript:alert(1)"):
        assert (await page.do("navigate", url=url)).refusal in ("blocked", "invalid")
    async with await browser.open(start) as local:
        assert (await local.do("click", target="Private")).refusal == "blocked"
        assert "Second" in str(await local.do("click", target="Next"))
