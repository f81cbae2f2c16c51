"""Nothing is sent twice: not after a real SIGKILL and `resume`, and not by the same command given again."""

import asyncio
import itertools
import signal
import sys
from collections import Counter

import pytest
from sites import html, redirect
from sockets import Sockets

from surefoot.agent.resume import Resumed
from surefoot.store.opening import open_store

GOAL = 'click "Save", then click "Approve", then click "Pay"'
KILLS_ITSELF = """
import itertools, os, signal, sys
from surefoot.agent.journal import Journal
from surefoot.__main__ import main

record, moments, last = Journal.record, itertools.count(1), int(sys.argv.pop(1))

async def dying(self, **what):
    is_a_step_or_a_write = what or any(each.fate == "unknown" for each in self.writes)
    if is_a_step_or_a_write and next(moments) == last:
        os.kill(os.getpid(), signal.SIGKILL)
    await record(self, **what)

Journal.record = dying
sys.exit(main())
"""


@pytest.fixture
def shop(site):
    """One commit by POST, one by GET and one over a socket. Gives how often each has arrived."""
    with Sockets() as sockets:
        site.page("/approve", redirect("/"))
        site.page(
            "/",
            f"""{sockets.script}<button onclick="post('/save').then(() => say('Saved'))">Save</button>
            <a href=/approve>Approve</a> <button onclick="tell({{pay: 5}})">Pay</button>""",
        )
        yield lambda: Counter(post=len(site.posts("/save")), get=len(site.gets("/approve")), socket=len(sockets.seen))


async def test_the_same_command_after_an_unknown_write_names_the_earlier_run(page, site):
    site.route("POST", "/pay", html("", 504))
    url = site.page("/", """<button onclick="post('/pay')">Pay</button>""")
    first, second = [await page.run('click "Pay"', url=url) for _ in range(2)]
    assert (first.status, second.status, len(site.posts())) == ("needs_human", "needs_human", 1)
    assert f"surefoot resume {first.run_id}" in second.reason


@pytest.mark.timeout(600)
async def test_killed_at_every_step_and_resumed_it_doubles_nothing(page, site, shop):
    """It dies as it is about to journal each step's start, write and end, when the journal is furthest behind the site."""
    for moment in itertools.count(1):
        before = shop()
        arguments = ("-c", KILLS_ITSELF, str(moment), "run", GOAL, "--url", site.url, "--crew", "builtin", "--afresh")
        process = await asyncio.create_subprocess_exec(sys.executable, *arguments, stdout=-3, stderr=-3)
        if await process.wait() != -signal.SIGKILL:
            break
        run_id = open_store().runs.latest(1)[0].id
        result = await page._carry_out(Resumed(run_id))
        if result.status == "needs_human":
            assert "unknown" in result.reason and (shop() - before).total() == len(open_store().runs.writes(run_id))
            result = await page._carry_out(Resumed(run_id, fate="accepted"))
        sent = shop() - before
        assert max(sent.values()) == 1, (moment, sent, result.reason)
        assert (result.status, sent.total()) == ("done", 3) or "This went through" in result.reason, (
            moment,
            result.reason,
        )
    assert moment > 9 and process.returncode == 0
