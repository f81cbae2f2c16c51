"""The same command, after a kill or beside itself, sends nothing twice."""

import asyncio
import json
import sys
import threading
from subprocess import PIPE

import pytest
from invoices import WRITE_OFF, Invoices
from sites import redirect, until

from surefoot.safety.evidence import WAS_RESENT
from surefoot.store.opening import open_store

ALL = ["INV-100", "INV-101", "INV-102"]
REMIND = WRITE_OFF.replace(']}"):', ']}", prove=False):')
NO_BLOCKS = 'for row in rows():\n    click("Write off", row=row)'


@pytest.fixture
def invoices(site):
    return Invoices(site)


@pytest.fixture
def command(tmp_path, invoices):
    def command(program, *more):
        (tmp_path / "chore.py").write_text(program)
        return "exec", str(tmp_path / "chore.py"), "--url", invoices.url, *more

    return command


def start(*arguments):
    return asyncio.create_subprocess_exec(
        sys.executable, "-m", "surefoot", *arguments, "--json", stdout=PIPE, stderr=-3
    )


async def result_of(*arguments):
    return json.loads((await (await start(*arguments)).communicate())[0])


async def kill_in_a_write(invoices, arguments, key="INV-101", is_kept=True):
    killed = threading.Event()

    def stall(sent):
        reply = invoices.keep(sent) if is_kept or sent != key else redirect("/")
        killed.wait(60 * (sent == key))
        return reply

    invoices.on_write = stall
    process = await start(*arguments)
    await until(lambda: key in invoices.sent)
    process.kill()
    await process.communicate()
    killed.set()
    invoices.on_write = invoices.keep


@pytest.mark.parametrize("is_kept", [True, False])
async def test_the_same_command_carries_on_and_a_proof_settles_the_interrupted_block(invoices, command, is_kept):
    await kill_in_a_write(invoices, command(WRITE_OFF), is_kept=is_kept)
    result = await result_of(*command(WRITE_OFF))
    assert [(each["label"], each["status"]) for each in result["changes"]] == [
        (f"Write off {each}", "proved") for each in ALL
    ], result["reason"]
    assert sorted(invoices.sent) == sorted(ALL + ["INV-101"] * (not is_kept)) and "carries on" in result["notes"][0]


async def test_a_run_that_is_carried_on_keeps_its_first_choice(invoices, command):
    oldest = WRITE_OFF + "        break"
    await kill_in_a_write(invoices, command(oldest), key="INV-100")
    result = await result_of(*command(oldest))
    assert (result["status"], invoices.sent) == ("done", ["INV-100"]), result["reason"]


@pytest.mark.parametrize("program", [REMIND, NO_BLOCKS], ids=["prove=False", "no blocks"])
async def test_where_no_proof_is_possible_a_person_gives_the_fate(invoices, command, program):
    invoices.keep = lambda _: redirect("/")
    await kill_in_a_write(invoices, command(program))
    result = await result_of(*command(program))
    assert (result["status"], invoices.sent) == ("needs_human", ALL[:2]) and "--fate" in result["reason"]
    result = await result_of("resume", "last", "--fate", "accepted")
    assert (result["status"], invoices.sent) == ("done", ALL), result["reason"]


async def test_afresh_starts_a_new_run(invoices, command):
    await kill_in_a_write(invoices, command(WRITE_OFF))
    result = await result_of(*command(WRITE_OFF, "--afresh"))
    assert (result["status"], [each["label"] for each in result["changes"]]) == ("done", ["Write off INV-102"])


async def test_a_second_run_of_a_chore_that_is_under_way_does_nothing(page, invoices):
    may_go_on = threading.Event()
    invoices.on_write = lambda key: may_go_on.wait(60) and invoices.keep(key)
    first = asyncio.create_task(page.exec(WRITE_OFF, url=invoices.url))
    await until(lambda: invoices.sent)
    process = await asyncio.create_subprocess_exec(
        sys.executable,
        "-m",
        "surefoot",
        "exec",
        "-",
        "--url",
        invoices.url,
        "--json",
        stdin=PIPE,
        stdout=PIPE,
        stderr=-3,
    )
    second = json.loads((await process.communicate(WRITE_OFF.encode()))[0])
    may_go_on.set()
    assert (second["status"], second["changes"]) == ("needs_human", []) and "under way" in second["reason"]
    assert ((await first).status, invoices.sent) == ("done", ALL)


async def test_a_replay_says_which_inputs_were_left_as_learned(page, site, tmp_path):
    fields = "<label>Payee <input name=to></label><label>Amount <input name=sum></label>"
    url = site.page("/", f"<form method=post action=/pay>{fields}<button>Pay</button></form>")
    program = 'fill_form({"Payee": inputs["Payee"], "Amount": inputs["Amount"]}, submit="Pay")'
    await page.exec(program, url=url, variables={"Payee": "Dan", "Amount": "900"}, save=tmp_path / "pay.yaml")
    result = await page.run(tmp_path / "pay.yaml", variables={"Payee": "Eva"}, dry_run=True)
    assert result.notes == ["Left at the values that the recipe was learned with: Amount=900."]
    assert len(site.posts()) == 1


async def test_a_proof_does_not_settle_an_interrupted_write_that_the_browser_sent_twice(invoices, command):
    await kill_in_a_write(invoices, command(WRITE_OFF))
    runs = open_store().runs
    run_id = runs.named("last").id
    runs.record(run_id, write_entries={2: runs.write_entries(run_id)[2] | {"remark": WAS_RESENT}})
    result = await result_of(*command(WRITE_OFF))
    assert (result["status"], invoices.sent) == ("needs_human", ALL[:2]) and "--fate" in result["reason"]
