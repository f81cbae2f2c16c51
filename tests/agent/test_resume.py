"""A run is cut off, and resumed."""

import asyncio
import json
import socket
import sys

import pytest
from office import DELETE, DELETED, LOG_IN, PASSWORD, SECRETS, Office
from scripted_models import change, look, program

from surefoot.agent import journal
from surefoot.agent.resume import Resumed
from surefoot.api.page import Page
from surefoot.core.errors import StoreError, UsageError
from surefoot.store.opening import open_store
from surefoot.store.runs import Runs

GOAL = f'{LOG_IN}, click "Add customer", type Dan Reyes in Name, click Save, then {DELETE}'
WRITES = [("/add", {"name": "Dan Reyes", "phone": "", "country": "Spain"}), DELETED]


@pytest.fixture
def office(site, monkeypatch):
    monkeypatch.setenv("PASSWORD", PASSWORD)
    return Office(site, wants_login=True)


async def anew(page):
    """The window as a new process would have it, for less than a new one costs."""
    await page._window.context.clear_cookies()
    await page._window.tab.page.goto("about:blank")
    return Page(page._window, page._release)


async def resumed(page, run_id, changes=None, fate=None):
    return await (await anew(page))._carry_out(Resumed(run_id, changes or {}, fate))


async def cut_off(page, office, monkeypatch, is_fatal, code="", **options):
    """Runs the goal until the journal dies, as it does with its process: at the first entry that `is_fatal`."""
    record, dead = Runs.record, []

    def dying(runs, run_id, **what):
        moment = None if dead else is_fatal(what)
        if not dead and moment != "before":
            record(runs, run_id, **what)
        if dead or moment:
            dead.append(run_id)
            raise StoreError("killed")

    office.reset()
    with monkeypatch.context() as patch:
        patch.setattr(Runs, "record", dying)
        patch.setattr(journal, "this_process", lambda: f"{socket.gethostname()}:{2**22 + 1}")
        page = await anew(page)
        return await (page.exec if code else page.run)(code or GOAL, url=office.url, secrets=SECRETS, **options)


@pytest.mark.parametrize("crew", ["builtin", "recipe"])
async def test_cut_off_at_each_step_it_makes_each_write_once(page, office, monkeypatch, crew):
    assert (await cut_off(page, office, monkeypatch, lambda _: None)).status == "done"
    for number in range(1, 6):

        def ends_the_step(what, number=number):
            return what.get("step_entries", {}).get(number, {}).get("ended") and ("before" if number % 2 else "after")

        cut = await cut_off(page, office, monkeypatch, ends_the_step, crew=[crew])
        assert cut.status == "error" and len(cut.steps) >= number  # steps that send nothing are saved a moment later
        result = await resumed(page, cut.run_id)
        assert (result.status, office.writes) == ("done", WRITES), (number, result.reason)


async def test_a_write_with_no_answer_and_no_effect_waits_for_a_person(page, office, monkeypatch):
    cut = await cut_off(page, office, monkeypatch, lambda what: what["write_entries"] and "after")
    result = await resumed(page, cut.run_id)
    assert (result.status, office.writes) == ("needs_human", [])
    result = await resumed(page, cut.run_id, fate="refused")
    assert (result.status, office.writes) == ("done", WRITES)
    assert len(office.site.posts("/login")) == 1
    with pytest.raises(UsageError, match="nothing to resume"):
        Resumed(cut.run_id)


async def test_after_a_limit_it_goes_on_with_its_notes_and_what_it_has_spent(page, office):
    stopped = await page.run(GOAL, url=office.url, secrets=SECRETS, max_steps=4)
    assert (stopped.status, office.writes) == ("stuck", WRITES[:1])
    runs = open_store().runs
    runs.record(stopped.run_id, state=runs.get(stopped.run_id).state | {"notes": ["Dan is new"]})

    assert (await resumed(page, stopped.run_id, {"max_steps": 4})).status == "stuck"
    result = await resumed(page, stopped.run_id)
    assert (result.status, result.notes, office.writes) == ("done", ["Dan is new"], WRITES)
    assert result.usage.seconds > stopped.usage.seconds
    assert [*runs.get(stopped.run_id).state] == ["ending"]


async def test_a_form_half_filled_around_a_write_is_not_sent_half_empty(page, site):
    site.page(
        "/",
        """<label>Name <input id="n"></label><label>Coupon <input id="c"></label>
        <button onclick="post('/coupon', {code: c.value})">Apply</button>
        <button onclick="post('/order', {name: n.value})">Place order</button>""",
    )
    goal = 'type Dan Reyes in Name, type SPRING10 in Coupon, click Apply, click "Place order"'
    stopped = await page.run(goal, url=site.url, max_steps=3)
    assert (await resumed(page, stopped.run_id)).status == "needs_human"
    assert site.posts() == [{"code": "SPRING10"}]


async def test_a_killed_process_is_listed_and_resumed_from_the_command_line(office):
    async def surefoot(*arguments):
        return await asyncio.create_subprocess_exec(sys.executable, "-m", "surefoot", *arguments, "--json", stdout=-1)

    def write_and_kill(seen):
        reply = office.write(seen)
        if seen.path == "/remove":
            process.kill()
        return reply

    office.site.route("POST", "/remove", write_and_kill)
    process = await surefoot("run", GOAL, "--url", office.url, "--secret", "PASSWORD")
    assert await process.wait() == -9
    [listed] = json.loads((await (await surefoot("runs")).communicate())[0])["runs"]
    assert listed["status"] == "interrupted"
    result = json.loads((await (await surefoot("resume", listed["run_id"])).communicate())[0])
    assert (result["status"], office.writes) == ("done", WRITES)


async def test_a_program_cut_off_in_a_loop_carries_on_with_the_next_row_and_its_local_storage(
    page, office, monkeypatch
):
    office.wants_login = False
    office.extra = "<script>localStorage.began ??= location.search + Math.random(); say(localStorage.began)</script>"
    code = "for row in rows()[:3]:\n    click('Delete', row=row)\ndone(len(rows()))"

    def second_write_is_over(what):
        return (
            any(
                each.get("bookmark", {}).get("calls") == 3 and each["status"] for each in what["write_entries"].values()
            )
            and "after"
        )

    cut = await cut_off(page, office, monkeypatch, second_write_is_over, code=code)
    assert (cut.status, len(office.writes)) == ("error", 2)
    began = await page._window.tab.page.evaluate("[localStorage.began, localStorage.clear()][0]")
    result = await resumed(page, cut.run_id)
    assert (result.status, result.answer, len(office.writes), list(office.people)) == ("done", "1", 3, ["Cara Voss"])
    assert await page._window.tab.page.evaluate("localStorage.began") == began


async def test_what_is_left_of_a_list_of_steps_is_still_taken_up(page, office):
    stopped = await page.run(GOAL, url=office.url, secrets=SECRETS, max_steps=4)
    runs = open_store().runs
    [(number, entry)] = runs.write_entries(stopped.run_id).items()
    left = [{"action": "click", "target": {"role": "button", "name": "Delete", "record": ["Bob Lind"]}}]
    runs.record(stopped.run_id, write_entries={number: entry | {"bookmark": {"url": "/", "steps": left}}})
    assert ((await resumed(page, stopped.run_id)).status, office.writes) == ("done", WRITES)


async def test_after_a_models_write_a_model_carries_on_and_its_reviewer_knows_of_it(page, office, model):
    log_in = 'log_in("mara", secret("PASSWORD"))'
    adding = change('fill_form({"Name": "Dan Reyes"}, submit="Save")', label="Enrol Dan Reyes")
    begun = log_in, 'click("Add customer")', adding
    model.script(program(*begun, 'ask("Which Bob?")'))
    cut = await page.run("Dan Reyes has come, and Bob has left", url=office.url, secrets=SECRETS, model=model.name)
    assert (cut.status, office.writes) == ("needs_human", WRITES[:1]), cut.reason
    rest = 'navigate("/")', change('click("Delete", row="Bob Lind")', label="Delete Bob Lind")
    model.script(program(*begun, *rest), look('fail("The script is over.")'))
    result = await resumed(page, cut.run_id)
    assert (result.status, office.writes, result.learned) == ("done", WRITES, False), result.reason
    assert "not to be made again: ⟦Enrol Dan Reyes" in model.requests[1].text
    assert "Made before this run of it: ⟦Enrol Dan Reyes⟧" in model.reviews[-1].text
