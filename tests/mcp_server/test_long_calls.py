"""Clients that give up on a call after a while: handles for those that know it, and no second write for those that do not."""

import asyncio
import re
import threading

import pytest
from mcp import types
from mcp_client import call, connected
from sites import until

PAY = {"words": "click Pay"}


@pytest.fixture
def till(site):
    """A payment is not answered until the event is set."""
    answer = threading.Event()
    site.route("POST", "/pay", lambda _: answer.wait(60) and "<p>Paid.</p>")
    site.page("/", "<button onclick=\"post('/pay').then(() => say('Payment received.'))\">Pay</button>")
    yield answer
    answer.set()


def handle_in(text):
    return re.match(r"running: give the handle (\S+)", text)[1]


async def test_a_run_is_waited_for_in_parts_or_stopped(browser, site, till):
    async with connected(browser) as client:
        handle = handle_in((await call(client, "run", goal="click Pay", url=site.url, seconds=0))[1])
        await until(site.posts)
        assert handle_in((await call(client, "wait", handle=handle, seconds=0.05))[1]) == handle
        assert await call(client, "act", **PAY) == (
            True,
            f"not done: {handle} is still running: wait for it, or stop it",
        )
        given_up = asyncio.create_task(call(client, "wait", handle=handle))
        await asyncio.sleep(0)
        given_up.cancel()
        till.set()
        failed, text = await call(client, "wait", handle=handle)
        assert not failed and text.startswith("done") and len(site.posts()) == 1
        await call(client, "observe")
        assert await call(client, "wait", handle=handle) == (False, text)
        assert (await call(client, "wait", handle="run-0"))[0]

    till.clear()
    async with connected(browser, {"reply_within": 0.01}) as client:
        _, text = await call(client, "run", goal="click Pay", url=site.url)
        await until(lambda: len(site.posts()) == 2)
        failed, text = await call(client, "stop", handle=handle_in(text))
        assert not failed and text.startswith("stopped, having sent POST /pay")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_approval_waits_for_the_next_wait(browser, site, till, mode):
    async def user(*_):
        return types.ElicitResult(action="accept", content={"approve": True})

    till.set()
    async with connected(browser, {"confirm": True}, mode=mode, elicitation_callback=user) as client:
        _, text = await call(client, "run", goal="click Pay", url=site.url, seconds=0)
        assert (await call(client, "wait", handle=handle_in(text)))[1].startswith("done") and len(site.posts()) == 1


async def test_a_call_that_timed_out_is_not_sent_again_unasked(browser, site, till):
    async with connected(browser) as client:
        await call(client, "open", url=site.url)
        first = asyncio.create_task(call(client, "act", **PAY))
        await until(site.posts)
        first.cancel()
        for reworded in ({"words": "press the Pay button"}, PAY, PAY):
            failed, text = await call(client, "act", **reworded)
            assert failed and text.startswith("needs_human") and "POST /pay" in text and "again=true" in text
        assert len(site.posts()) == 1
        till.set()
        assert not (await call(client, "act", **PAY, again=True))[0] and len(site.posts()) == 2
        assert not (await call(client, "act", **PAY))[0] and len(site.posts()) == 3


async def test_nor_is_it_when_the_client_gave_up_without_a_word(browser, site, till, monkeypatch):
    async with connected(browser) as client:
        await call(client, "open", url=site.url)
        first, retry = (asyncio.create_task(call(client, "act", **PAY)) for _ in range(2))
        await until(site.posts)
        till.set()
        assert not (await first)[0] and (await retry)[1].startswith("needs_human") and len(site.posts()) == 1

        monkeypatch.setattr("surefoot.mcp.retries._CLIENT_TIMEOUT_SECONDS", 0)
        await call(client, "act", **PAY, again=True)
        assert (await call(client, "act", **PAY))[1].startswith("needs_human") and len(site.posts()) == 2
