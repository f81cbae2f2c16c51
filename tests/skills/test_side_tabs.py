"""A long list whose pages have addresses is read several pages at a time, and is still whole or refused."""

import threading

import pytest
from sites import html, redirect

from surefoot.actions.driver import Driver
from surefoot.policy.rules import Rules
from surefoot.policy.secrets import Secrets
from surefoot.skills.lists import rows

PAGES, SIZE = 12, 3
KEYS = [f"K-{n:03}" for n in range(PAGES * SIZE)]


def listing(at, keys=KEYS, onward=None):
    lines = "".join(f"<tr><td>{key}<td>Town {key[::-1]}" for key in keys[SIZE * (at - 1) : SIZE * at])
    link = f"<a href='{onward or f'?page={at + 1}'}'>Next</a>" * (at < PAGES)
    return f"<h1>Orders</h1><table width=600><thead><tr><th>Nr<th>Town</thead>{lines}</table><p>Page {at} of {PAGES} {link}"


@pytest.fixture
def read(driver, site):
    """Serves a function of the page's number and the request, and gives the outcome of `rows`."""

    async def read(serve, **params):
        url = site.page("/", lambda seen: serve(int(seen.fields.get("page", 1)), seen))
        assert (await driver.do("navigate", url=url)).ok
        outcome = await driver.do(rows, **params)
        assert driver.window.tab.url == url
        assert len(driver.window.context.pages) == 1
        return outcome

    return read


def keys_of(outcome):
    assert outcome.ok, outcome.problem
    return [row["cells"]["Nr"] for row in outcome.data]


def requested(site):
    return {int(each.get("page", 1)) for each in site.gets("/")}


async def test_pages_overlap_and_come_out_in_order(read, site):
    later_page_came, overlapped = threading.Event(), []

    def serve(at, _):
        if at == 7:
            later_page_came.set()
        if at == 5:
            overlapped.append(later_page_came.wait(20))
        return listing(at)

    assert keys_of(await read(serve)) == KEYS
    assert overlapped == [True]
    assert requested(site) == set(range(1, PAGES + 1))


async def test_a_predicted_page_that_no_pager_offers_is_left_out(read):
    def serve(at, seen):
        if at > 5 and "view" not in seen.fields:
            return listing(at, [f"wrong {each}" for each in KEYS])
        return listing(at, onward=f"?page={at + 1}&view=b" if at >= 5 else None)

    assert keys_of(await read(serve)) == KEYS


async def test_a_site_that_shows_other_rows_without_a_click_is_clicked_through(read):
    def serve(at, seen):
        return listing(at, KEYS if at == 1 or "Referer" in seen.headers else [f"wrong {each}" for each in KEYS])

    assert keys_of(await read(serve)) == KEYS


async def test_rows_that_a_script_draws_are_waited_for(read, site):
    site.page("/part", lambda seen: listing(int(seen.fields["n"])))
    page = "<script>fetch('/part?n={}').then(r => r.text()).then(t => document.body.innerHTML = t)</script><body>"
    assert keys_of(await read(lambda at, _: page.format(at))) == KEYS


@pytest.mark.parametrize("fault", [html("<h1>Sorry</h1>", 500), redirect("/?page=1"), listing(9)])
async def test_a_page_that_fails_in_the_middle_stops_the_reading(read, fault):
    outcome = await read(lambda at, _: fault if at == 7 else listing(at))
    assert "stopped short after 18 rows" in outcome.problem


async def test_a_row_that_is_added_between_pages_read_out_of_order_is_not_lost(read, site):
    keys, last_page_came = list(KEYS[:-1]), threading.Event()

    def serve(at, _):
        if at == PAGES - 1 and "new" not in keys:
            assert last_page_came.wait(20)
            keys.insert(SIZE * (PAGES - 2), "new")
        page = listing(at, keys)
        if at == PAGES:
            last_page_came.set()
        return page

    assert keys_of(await read(serve)) == keys
    assert "new" in keys


async def test_no_page_past_the_limit_is_requested(read, site):
    outcome = await read(lambda at, _: listing(at), max_pages=9)
    assert "the limit of 9 pages" in outcome.problem
    assert max(requested(site)) == 9


async def test_a_side_tab_keeps_to_the_rules(page, site):
    script = "<script>post('/seen')</script>"
    site.page(
        "/", lambda seen: listing(int(seen.fields.get("page", 1)), [f"{key} hunter2-secret" for key in KEYS]) + script
    )
    rules = Rules(read_only=True, secrets=Secrets({"TOKEN": "hunter2-secret"}, site.url))
    driver = Driver(page._window, page._snapshotter, rules=rules)
    assert (await driver.do("navigate", url=site.url)).ok
    assert keys_of(await driver.do(rows)) == [f"{key} {{TOKEN}}" for key in KEYS]
    assert sum("Referer" not in each.headers for each in site.seen) > PAGES / 2
    assert not site.posts()
