"""The browser, the product or the disk gives way. The result is true, the run can be resumed, and no process is left."""

import asyncio
import contextlib
import json
import os
import resource
import signal
import sqlite3
import sys

import psutil
import pytest
from sites import redirect, until

import surefoot
from surefoot.store.opening import open_store

GOAL = "click Order, then click Details, then click Finish"
SAVE = "<button onclick=\"post('/save')\">Save</button>"


def has_ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


async def command(*arguments):
    return await asyncio.create_subprocess_exec(
        sys.executable, "-m", "surefoot", *arguments, "--json", stdout=asyncio.subprocess.PIPE, start_new_session=True
    )


def kill_the_browser(_, family):
    next(each for each in family if "--remote-debugging-pipe" in " ".join(each.cmdline())).kill()


@pytest.mark.parametrize(
    ("blow", "code", "reason"),
    [
        (lambda process, _: process.kill(), -signal.SIGKILL, None),
        (lambda process, _: os.killpg(process.pid, signal.SIGINT), 130, "interrupted"),
        (kill_the_browser, 5, 'the browser has closed. This went through: click "Order" (POST /order -> 303).'),
    ],
    ids=["SIGKILL", "Ctrl-C", "browser killed"],
)
async def test_a_run_that_is_struck_after_a_write(site, blow, code, reason):
    site.route("POST", "/order", redirect("/placed"))
    site.page("/placed", "<p>Order placed.</p><a href=/details>Details</a>")
    site.page("/details", lambda _: site.closing.wait() and "")
    process = await command(
        "run", GOAL, "--url", site.page("/", "<form method=post action=/order><button>Order</button>")
    )
    await until(lambda: site.gets("/details"))
    family = psutil.Process(process.pid).children(recursive=True)
    blow(process, family)
    out, _ = await asyncio.wait_for(process.communicate(), 60)
    assert process.returncode == code
    assert (json.loads(out)["reason"] if out else None) == reason
    await until(lambda: all(map(has_ended, family)))

    site.page("/details", "<button onclick=\"post('/finish')\">Finish</button>")
    out, _ = await (await command("resume", open_store().runs.latest(1)[0].id)).communicate()
    assert json.loads(out)["status"] == "done"
    assert (len(site.posts("/order")), len(site.posts("/finish"))) == (1, 1)


@contextlib.contextmanager
def no_room_on_disk():
    """No file of this process may grow. The browser is another process."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextlib.contextmanager
def store_locked():
    with contextlib.closing(sqlite3.connect(open_store().name)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@pytest.mark.parametrize(("fault", "reason"), [(no_room_on_disk, "disk"), (store_locked, "locked")])
async def test_a_write_that_cannot_be_journalled_is_not_sent(page, site, fault, reason):
    open_store()
    with contextlib.ExitStack() as faulty:
        stop = page.subscribe(lambda event: event.kind == "write" and faulty.enter_context(fault()))
        result = await page.run("click Save", url=site.page("/", SAVE), timeout=4)
    stop()
    assert (result.status, reason in result.reason, site.posts()) == ("error", True, []), result.reason
    assert open_store().runs.step_entries(result.run_id)
    assert (await page.run("click Save")).status == "done"


async def test_a_screenshot_with_no_room_says_so(page, site):
    await page.do("navigate", url=site.page("/", SAVE))
    with no_room_on_disk(), pytest.raises(surefoot.SurefootError, match="could not be saved"):
        await page.screenshot()


async def test_a_damaged_store_is_named_and_left_as_it_is(page, site, home):
    home.mkdir(exist_ok=True)
    (home / "store.db").write_bytes(rubbish := b"not a database" * 100)
    result = await page.run("click Save", url=site.page("/", SAVE))
    assert (result.status, "store.db is damaged" in result.reason, site.posts()) == ("error", True, [])
    assert (home / "store.db").read_bytes() == rubbish
