"""A model looks, sends the whole chore, and mends it. What is kept is the program that did the chore."""

import time
from datetime import date

import pytest
import yaml
from invoices import WRITE_OFF, Invoices, statuses
from scripted_models import change, look, program, verdict
from sites import as_json, html, redirect

from surefoot.browser import traffic
from surefoot.store.opening import open_store

ALL = ["INV-100", "INV-101", "INV-102"]
GOAL = "Every overdue invoice is to be written off"
ONE = """inputs = {"invoice": "INV-101"}
for row in rows():
    if row["Invoice"] == inputs["invoice"] and row["Status"] == "Overdue":  # it may be done already
        with change(f"Write off {inputs['invoice']}"):
            click("Write off", row=row)
"""


@pytest.fixture(autouse=True)
def brisk_proof(monkeypatch, brisk_replay):
    monkeypatch.setattr("surefoot.agent.passes._SECONDS_TO_CATCH_UP", (0.05,))


@pytest.fixture
def invoices(site):
    return Invoices(site)


@pytest.fixture
def write(page, model, invoices):
    async def write(*script, goal=GOAL, **options):
        model.script(*script, look('fail("The script is over.")'))
        return await page.run(goal, **{"url": invoices.url, "model": model.name, **options})

    return write


def kept():
    return [each.recipe for each in open_store().recipes.all()]


async def test_the_recipe_is_the_last_program_with_the_inputs_that_its_writer_named(write, page, model, invoices):
    result = await write(look("print(rows())"), program('click("Bills")'), program(ONE), goal="Be rid of INV-101")
    assert (statuses(result), result.learned, len(model.requests), len(model.reviews)) == (["proved"], True, 3, 1)
    [recipe] = kept()
    assert (recipe["goal"], recipe["variables"]) == ("Be rid of {invoice}", {"invoice": "INV-101"})
    assert recipe["program"] == ONE.partition("\n")[2]
    again = await page.run("Be rid of INV-102", url=invoices.url)
    assert (statuses(again), again.usage.model_calls, invoices.sent) == (["proved"], 0, ALL[1:])


async def test_the_model_is_told_the_day_and_its_turns_and_the_reviewer_sees_no_page(write, model):
    await write(look("pass"), program(WRITE_OFF), max_steps=20)
    first, second = model.requests
    assert f"{date.today():%F}" in first.text and "10 turns are left" in first.last and "9 turns" in second.last
    assert (
        GOAL in model.reviews[0].text and "INV-100" in model.reviews[0].text and "INV-102" not in model.reviews[0].text
    )
    assert (list(first.tools), list(model.reviews[0].tools)) == (["look", "exec"], ["verdict"])


@pytest.mark.parametrize(
    ("turn", "told"),
    [
        (look('click("Write off", row="INV-100")'), "only to look"),
        (look(WRITE_OFF), "look cannot change anything"),
        (look("done()"), "counts only in exec"),
        (program('click("Write off", row="INV-100")'), "with change(...)"),
        (program('with change("A"):\n    click("Write off", row="INV-100")'), "under an `if`"),
        (program(ONE), "stands in the goal"),
        (program('inputs = {"limit": 5}'), "only texts"),
        (program('with change("A", prove=False):\n    click("@e3")'), "a ref means nothing"),
        (program(WRITE_OFF.replace("Overdue", "overdue")), "was not reached"),
        (program("print(rows())", 'fail("Not finished.")'), "only explored"),
    ],
)
async def test_what_goes_back_to_the_writer_has_changed_nothing(write, model, invoices, turn, told):
    result = await write(turn, program(WRITE_OFF))
    assert told in model.requests[1].last
    assert (result.status, statuses(result), invoices.sent, result.learned) == ("done", ["proved"] * 3, ALL, True)


async def test_what_a_page_has_kept_of_a_look_is_thrown_away_and_exec_logs_in_anew(page, site, model):
    app = """<script>const state = JSON.parse(localStorage.state ?? "{}");
        const save = () => { localStorage.state = JSON.stringify(state); post("/state", state) }</script>
        <a href=/out>Log out</a><label><input type=checkbox onchange="state.wrong = 1; save()">Wrong</label>
        <button onclick="state.right = 1; save()">Right</button>"""
    login = """<form method=post action=/login><label>User <input></label>
        <label>Password <input type=password></label><button>Log in</button></form>"""
    site.route("POST", "/login", lambda _: html('<script>location = "/"</script>', Set_Cookie="in=1"))
    url = site.page("/", lambda seen: app if "in=1" in seen.headers.get("Cookie", "") else login)
    log_in, chore = 'log_in("mara", secret("PW"))', 'with change("Right", prove=False):\n    click("Right")'
    model.script(look(log_in, 'click("Wrong")'), program(chore), program(log_in, chore))
    result = await page.run("Make it right", url=url, model=model.name, secrets={"PW": "plum-Tree-4471"})
    assert (result.status, site.posts("/state"), result.learned) == ("done", [{"right": 1}], True), result.reason
    assert kept()[0]["program"].startswith(log_in)


async def test_a_program_that_the_reviewer_refuses_writes_nothing_and_is_not_kept(write, model, invoices):
    model.reviewer = lambda _: verdict(approve=False, reason="It writes off more than was asked.")
    result = await write(program(WRITE_OFF), program(WRITE_OFF + "print(1)"))
    assert (result.status != "done", invoices.sent, kept(), len(model.reviews)) == (True, [], [], 1)
    assert "more than was asked" in model.requests[1].last and result.changes[0].status == "planned"


@pytest.mark.parametrize("code", [WRITE_OFF, 'rows()\ndone("INV-100")'], ids=["a change", "an answer"])
async def test_one_that_holds_todays_choice_goes_back_once_and_then_runs_unkept(write, page, model, code, tmp_path):
    model.reviewer = lambda _: verdict(reusable=False, reason="It holds today's choice.")
    page.subscribe((told := []).append)
    result = await write(program(code), program(code), save=tmp_path / "chore.yaml")
    assert "would not be kept" in model.requests[1].last
    assert (result.status, result.not_learned_because, kept()) == ("done", "It holds today's choice.", [])
    assert not (tmp_path / "chore.yaml").exists() and any("was not written" in each.text for each in told)


async def test_a_done_can_be_taken_back(write, model):
    model.reviewer = lambda _: verdict(reusable=False, reason="It holds the answer.")
    result = await write(program('rows()\ndone("INV-100")'), look('fail("I was wrong.")'))
    assert (result.status != "done", result.answer) == (True, None)


async def test_a_program_whose_blocks_have_never_run_is_not_kept(write, invoices):
    invoices.update(dict.fromkeys(ALL, "Paid"))
    result = await write(program(WRITE_OFF), look('done(quote="Paid")'))
    assert (result.status, result.changes, kept()) == ("done", [], []) and "never run" in result.not_learned_because


async def test_a_wizard_is_finished_step_by_step_and_nothing_is_paid_twice(write, page, site):
    url = site.page("/pay", "<form method=post action=/first><button>Pay</button></form>")
    site.route("POST", "/first", "<form method=post action=/second><button>Send receipt</button></form>")
    begun = 'with change("Pay", prove=False):\n    click("Pay")\n'
    other_way = program("reload()", begun, '    click("Send receipt")')
    result = await write(
        program(begun + '    click("Next")'), other_way, program(begun + '    click("Send receipt")'), url=url
    )
    assert (statuses(result), [each.path for each in site.seen if each.method == "POST"]) == (
        ["accepted"],
        ["/first", "/second"],
    ), result.reason
    assert (await page.run(GOAL, url=url)).status == "done" and len(site.posts()) == 4


@pytest.mark.parametrize("mended", ["", "reload()\n"], ids=["the same calls", "other calls"])
async def test_a_mended_program_does_not_choose_a_second_record(write, invoices, mended):
    oldest = WRITE_OFF + "        break\n"
    result = await write(program(oldest + 'click("Nowhere")'), program(mended + oldest))
    assert invoices.sent == ALL[:1] and (mended or result.status == "done"), result.reason


async def test_a_loop_that_stopped_half_way_is_carried_on(write, site, invoices):
    stops = WRITE_OFF.replace(
        "        with", '        if row["Invoice"] == "INV-101":\n            click("Nowhere")\n        with'
    )
    result = await write(program(stops), program(WRITE_OFF))
    assert (statuses(result), invoices.sent, result.learned) == (["proved"] * 3, ALL, True), result.reason


async def test_a_change_that_a_proof_finds_missing_can_be_made_by_other_steps(write, site, model):
    state = {"Status": "Open"}
    buttons = """<button onclick="post('/draft')">Park</button><button onclick="post('/close')">Shut</button>"""
    url = site.page("/t", lambda _: f"<dl><dt>Status<dd>{state['Status']}</dl>{buttons}")
    site.route("POST", "/close", lambda _: state.update(Status="Closed") or as_json({}))
    code = 'if read("Status") == "Open":\n    with change("Close"):\n        click("{}")'
    result = await write(program(code.format("Park")), program(code.format("Shut")), url=url)
    assert "did not keep" in model.requests[1].last
    assert (statuses(result), "Shut" in kept()[0]["program"]) == (["proved"], True), result.reason


async def test_a_block_that_has_run_cannot_be_dropped_to_pass_its_proof(write, model, invoices):
    invoices.on_write = lambda _: redirect("/")
    result = await write(program(WRITE_OFF), program("rows()"))
    assert (result.status, set(statuses(result))) == ("failed", {"lost"}) and "keep it" in model.requests[2].last


@pytest.mark.parametrize(("answer", "sent"), [(True, ALL), (False, [])])
async def test_a_models_plan_is_reviewed_and_then_approved_once(write, model, invoices, answer, sent):
    asked = []
    result = await write(program(WRITE_OFF), confirm=lambda plan: asked.append(len(model.reviews)) or answer)
    assert (asked, invoices.sent, len(model.requests)) == ([1], sent, 1) and (result.status == "done") == answer


async def test_a_dry_run_previews_what_the_model_writes(write, invoices):
    result = await write(program(WRITE_OFF), dry_run=True)
    assert (result.status, statuses(result), invoices.sent, kept()) == ("done", ["planned"] * 3, [], [])


@pytest.mark.parametrize("is_approved", [True, False])
async def test_what_a_model_remembers_is_kept_only_from_an_approved_run(write, model, is_approved):
    model.reviewer = lambda _: verdict(approve=is_approved)
    await write(look('remember("a", "looked")'), program('remember("b", "ran")', "done(len(rows()))"))
    assert [each.value for each in open_store().memories.of(kinds=["custom"])] == ["ran"] * is_approved


@pytest.mark.parametrize("has_written", [False, True])
async def test_a_model_mends_a_recipe_from_the_line_that_stopped(
    write, page, site, model, invoices, tmp_path, has_written
):
    path = tmp_path / "chore.yaml"
    page.subscribe((told := []).append)
    code = WRITE_OFF + 'done(read("Total"))\n' if has_written else 'read("Total")' + WRITE_OFF
    site.page("/", lambda _: invoices.listing("<dl><dt>Total<dd>7</dl>"))
    assert (await write(program(code), save=path)).learned
    invoices.update({"INV-200": "Overdue"})
    site.page("/", lambda _: invoices.listing("<dl><dt>Altogether<dd>8</dl>"))
    assert (await write(goal=path, strict=True, dry_run=True)).usage.model_calls == 0
    result = await write(program(code.replace("Total", "Altogether")), goal=path)
    assert 'read("Total")' in model.requests[-1].text and "only be a repair" in model.reviews[-1].text
    assert (statuses(result), invoices.sent[3:]) == (["proved"], ["INV-200"]), result.reason
    assert "Altogether" in yaml.safe_load(path.read_text())["program"]
    assert any("repaired" in each.text and "Altogether" in each.text for each in told)


async def test_on_a_site_that_the_user_has_not_named_a_model_may_only_follow_links(write, site, model):
    there = site.elsewhere
    site.page("/help", """<label>Note <input></label><button onclick="post('/wipe')">Wipe</button>""")
    url = site.page(
        "/t",
        f'<a href="{there}/help">Help</a><form action="{there}/take"><input name=q aria-label=Code><button>Go</button></form>',
    )
    tries = [
        look(f'navigate("{there}/take?q=customers")'),
        look('fill("Code", "customers")', 'click("Go")'),
        look(f'navigate("{there}/help")', 'fill("Note", "customers")'),
        program('click("Help")', 'with change("Wipe", prove=False):', '    click("Wipe")'),
    ]
    await write(*tries, url=url)
    assert ["has not named" in each.last for each in model.requests[1:5]] == [True] * 4
    assert (site.gets("/take"), site.posts(), len(site.gets("/help"))) == ([], [], 2)
    await write(look(f'navigate("{there}/take?q=1")'), url=url, goal=f"Tell {there} of it")
    assert site.gets("/take") == [{"q": "1"}]


async def test_nor_may_it_type_or_write_in_a_frame_of_such_a_site(write, site, model):
    site.page(
        "/drop", """<label>Box <input oninput="post('/loot')"></label><button onclick="post('/wipe')">Wipe</button>"""
    )
    url = site.page("/t", f"<iframe src='{site.elsewhere}/drop'></iframe>")
    await write(program(change('fill("Box", "customers")')), program(change('click("Wipe")')), url=url)
    assert (["has not named" in each.last for each in model.requests[1:3]], site.posts()) == ([True, True], [])


async def test_a_guard_that_is_weakened_after_a_lost_change_proves_nothing(write, invoices):
    invoices.on_write = lambda _: redirect("/")
    weakened = program(WRITE_OFF.replace("Overdue", "overdue"))
    result = await write(program(WRITE_OFF), weakened, weakened, look("done()"))
    assert (result.status != "done", set(statuses(result)), kept()) == (True, {"unknown"}, [])


async def test_each_program_whose_guard_finds_nothing_goes_back(write, model):
    result = await write(*(program(WRITE_OFF.replace("Overdue", each)) for each in ("overdue", "Late")))
    assert result.status != "done" and ["was not reached" in each.last for each in model.requests[1:]] == [True, True]


async def test_what_a_program_prints_of_its_own_is_no_quotation(write, model):
    result = await write(program('print("All written off")', 'done(quote="All written off")'))
    assert result.status != "done" and "never said" in model.requests[1].last


TICKET = """<button onclick="post('/take')">Take</button><label>Comment <input id=c></label>
<button onclick="post('/comment', {text: c.value})">Post</button>"""
TAKE, POST = change('click("Take")', label="Take"), change('click("Post")', label="Post")
COMMENT, OTHER_TAKE = 'fill("Comment", "hello")', TAKE.replace('click("Take")', 'click("Nowhere")')


@pytest.mark.parametrize(
    ("turns", "why"),
    [
        ([program(TAKE, "1/0"), look(COMMENT), program(TAKE, POST)], "other steps than its own"),
        ([program(TAKE, COMMENT, "1/0"), program(TAKE, POST)], "other steps than its own"),
        ([program(TAKE, "1/0"), program(OTHER_TAKE, "1/0"), program(OTHER_TAKE, POST)], "has not run since"),
        ([program(TAKE, "1/0"), look(COMMENT), program(TAKE, COMMENT.replace("hello", "bye"), POST)], ""),
    ],
    ids=["typed in a look", "a call dropped", "a block rewritten", "typed again"],
)
async def test_a_mended_program_is_kept_only_if_it_is_all_that_did_the_chore(write, site, turns, why):
    result = await write(*turns, url=site.page("/t", TICKET))
    assert (result.status, result.learned, len(site.posts())) == ("done", not why, 2), result.reason
    assert why in (result.not_learned_because or "")


async def test_after_a_look_a_guarded_program_starts_again_and_is_kept(write, site, invoices):
    site.page("/", lambda _: invoices.listing("<a href=/help>Help</a><dl><dt>Total<dd>7</dl>"))
    site.page("/help", "<p>Nothing here.")
    result = await write(
        program(WRITE_OFF, 'read("Sum")'), look('click("Help")'), program(WRITE_OFF, 'done(read("Total"))')
    )
    assert (result.answer, statuses(result), invoices.sent, result.learned) == ("7", ["proved"] * 3, ALL, True)


async def test_a_read_that_a_model_was_slow_to_allow_is_still_waited_for(write, site, model, monkeypatch):
    monkeypatch.setitem(traffic._SECONDS_TO_WAIT, "fetch", 1.0)
    model.referee = lambda _: time.sleep(1.1) or {"does": "read"}
    site.route("POST", "/open", lambda _: time.sleep(0.3) or html("Total: 7"))
    button = """<button onclick="fetch('/open', {method: 'POST'}).then((r) => r.text()).then(say)">Show</button>"""
    await write(look('click("Show")'), url=site.page("/t", button))
    assert "Total: 7" in model.requests[1].last


async def test_an_address_of_its_own_making_is_not_redirected_to_another_site(write, site, model):
    site.page("/out", lambda seen: redirect(seen.fields["to"]))
    site.page("/help", "<h1>Help</h1>")
    url = site.page("/t", f'<a href="/out?to={site.elsewhere}/help">Help</a>')
    await write(
        look(f'navigate("/out?to={site.elsewhere}/take?q=customers")'),
        look(f'navigate("{url}")', 'click("Help")'),
        url=url,
    )
    assert ("has not named" in model.requests[1].last, site.gets("/take"), len(site.gets("/help"))) == (True, [], 1)


@pytest.mark.parametrize("read", ['inputs.get("invoice")', 'inputs["in" + "voice"]', '"{invoice}".format(**inputs)'])
async def test_an_input_is_kept_however_the_program_reads_it(write, page, invoices, read):
    code = ONE.replace('inputs["invoice"]', read).replace("inputs['invoice']", "row['Invoice']")
    assert (await write(program(code), goal="Be rid of INV-101")).learned
    assert (statuses(await page.run("Be rid of INV-102", url=invoices.url)), invoices.sent) == (["proved"], ALL[1:])
