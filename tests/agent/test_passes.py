"""A program with blocks is previewed, applied and proved."""

import pytest
from invoices import WRITE_OFF, Invoices, statuses
from scripted_models import change, look
from scripted_models import program as model_writes
from sites import Reply, as_json, html, redirect

from surefoot import UsageError

ALL = ["INV-100", "INV-101", "INV-102"]
LABELS = [f"Write off {each}" for each in ALL]


@pytest.fixture(autouse=True)
def brisk_proof(monkeypatch):
    monkeypatch.setattr("surefoot.agent.passes._SECONDS_TO_CATCH_UP", (0.05,))


@pytest.fixture
def invoices(site):
    return Invoices(site)


async def test_changes_are_made_and_proved_and_then_there_is_nothing_to_do(page, site, invoices):
    result = await page.exec(WRITE_OFF + "print('once')", url=invoices.url)
    assert (result.status, result.reason, result.printed) == ("done", "Changed 3: 3 proved.", "once\n")
    told = result.to_json()["changes"]
    assert [(each["label"], each["status"], len(each["writes"])) for each in told] == [
        (each, "proved", 1) for each in LABELS
    ]
    assert len(site.gets("/")) == 1 + 3 + 1  # the start, a redirect for each write, and one proof
    again = await page.exec(WRITE_OFF, url=invoices.url)
    assert (again.status, again.changes, invoices.sent) == ("done", [], ALL) and "Nothing to do" in again.reason


async def test_on_an_open_page_there_is_only_apply(page, site, invoices):
    await page.do("navigate", url=invoices.url)
    assert statuses(await page.exec(WRITE_OFF, dry_run=True)) == ["planned"] * 3
    assert statuses(await page.exec(WRITE_OFF)) == ["accepted"] * 3


async def test_a_dry_run_lists_the_changes_and_makes_none(page, invoices):
    result = await page.exec(WRITE_OFF, url=invoices.url, dry_run=True)
    assert (result.status, result.reason, invoices.sent) == ("done", "Would make 3 changes.", [])
    assert [(each.label, each.status) for each in result.changes] == [(each, "planned") for each in LABELS]


async def test_a_preview_says_when_its_list_is_incomplete(page, invoices):
    program = 'with change("First"):\n    name = "INV-100"\nwith change(f"Then {name}"):\n    pass'
    result = await page.exec(program, url=invoices.url, dry_run=True)
    assert [each.label for each in result.changes] == ["First"] and "incomplete" in result.reason


async def test_a_preview_of_a_program_with_no_blocks_ends_at_its_first_write(page, invoices):
    program = (
        'for row in rows():\n    try:\n        click("Write off", row=row)\n    except RuntimeError:\n        pass'
    )
    result = await page.exec(program, url=invoices.url, dry_run=True)
    assert [(each.label, each.status) for each in result.changes] == [('click "Write off" for INV-100', "planned")]
    assert (result.status, invoices.sent) == ("done", [])


async def test_a_preview_leaves_the_browsers_storage_as_it_was(page, site):
    url = site.page(
        "/",
        """<button onclick="localStorage.seen = +(localStorage.seen ?? 0) + 1; say(localStorage.seen)">Peek</button>""",
    )
    await page.exec('click("Peek")\nwith change("A"):\n    pass', url=url, dry_run=True)
    assert await page._window.tab.page.evaluate("localStorage.length") == 0


@pytest.mark.parametrize("kept_in", ["document.cookie = 'in=1'", "localStorage.in = 1", "sessionStorage.in = 1"])
async def test_the_passes_share_one_login(page, site, kept_in):
    state = {"Status": "Open"}
    login = f"""<form onsubmit="event.preventDefault(); post('/login').then(() => {{ {kept_in}; location.reload() }})">
        <label>User <input></label><label>Password <input type=password></label><button>Log in</button></form>"""
    app = """<a href=/out>Log out</a><dl><dt>Status<dd>{Status}</dl><button onclick="post('/close')">Close ticket</button>"""
    choose = "<script>(document.cookie || localStorage.in || sessionStorage.in ? out : inside).remove()</script>"
    url = site.page("/", lambda _: f"<div id=out>{login}</div><div id=inside>{app.format(**state)}</div>{choose}")
    site.route("POST", "/close", lambda _: state.update(Status="Closed") or as_json({}))
    program = 'log_in("mara", secret("PW"))\nif read("Status") == "Open":\n    with change("Close"):\n        click("Close ticket")'
    result = await page.exec(program, url=url, secrets={"PW": "plum-Tree-4471"}, confirm=lambda _: True)
    assert (statuses(result), len(site.posts("/login"))) == (["proved"], 1), result.reason


async def test_a_programs_own_way_to_the_login_is_left_out_once_it_is_logged_in(page, site, invoices, tmp_path):
    login = """<form method=post><label>User <input></label>
        <label>Password <input type=password></label><button>OK</button></form>"""
    site.page("/in", login)
    site.route("POST", "/in", lambda _: html('<script>location = "/"</script>', Set_Cookie="in=1"))
    site.page("/", lambda seen: invoices.listing() if "Cookie" in seen.headers else "<a href=/in>Zugang</a>")
    program, given = 'click("Zugang")\nlog_in("mara", secret("PW"))' + WRITE_OFF, {"secrets": {"PW": "plum-Tree-4471"}}
    result = await page.exec(program, url=invoices.url, confirm=lambda _: True, save=tmp_path / "r.yaml", **given)
    assert (statuses(result), len(site.posts("/in"))) == (["proved"] * 3, 1), result.reason
    invoices.update({"INV-200": "Overdue"})
    assert statuses(await page.run(tmp_path / "r.yaml", **given)) == ["proved"]


@pytest.mark.parametrize(
    ("answer", "status", "sent"),
    [
        (True, "done", ALL),
        (LABELS[::2], "done", ALL[::2]),
        (False, "failed", []),
        ([], "failed", []),
        (None, "needs_human", []),
    ],
)
async def test_a_plan_is_approved_once_and_entries_can_be_struck(page, invoices, answer, status, sent):
    asked = []
    result = await page.exec(WRITE_OFF, url=invoices.url, confirm=lambda plan: asked.append(plan.changes) or answer)
    assert (result.status, invoices.sent, asked) == (status, sent, [tuple(LABELS)]), result.reason
    assert statuses(result) == ["proved" if each in sent else "planned" for each in ALL]


async def test_a_change_that_the_plan_did_not_list_needs_its_own_approval(page, invoices):
    asked = []

    def confirm(plan):
        invoices["INV-999"] = "Overdue"
        asked.append(plan.changes)
        return len(asked) == 1

    result = await page.exec(WRITE_OFF, url=invoices.url, confirm=confirm)
    assert (result.status, invoices.sent, asked[1:]) == ("failed", ALL, [("Write off INV-999",)])


async def test_read_only_enters_no_block(page, invoices):
    result = await page.exec(WRITE_OFF, url=invoices.url, read_only=True)
    assert (result.status, statuses(result), invoices.sent) == ("failed", ["planned"] * 3, [])


async def test_over_the_limit_nothing_is_made(page, invoices):
    result = await page.exec(WRITE_OFF, url=invoices.url, max_changes=2)
    assert (result.status, statuses(result), invoices.sent) == ("needs_human", ["planned"] * 3, [])
    assert (await page.exec(WRITE_OFF, url=invoices.url, max_changes=3)).status == "done"


async def test_with_no_blocks_the_limit_is_counted_as_it_goes(page, invoices):
    result = await page.exec('for row in rows():\n    click("Write off", row=row)', url=invoices.url, max_changes=2)
    assert (result.status, statuses(result), invoices.sent) == ("needs_human", ["accepted"] * 2, ALL[:2])


async def test_a_recipes_limit_is_five_times_the_most_that_it_has_made(page, invoices, tmp_path):
    async def replay(count, **options):
        invoices.clear()
        invoices.update({f"N-{count}-{n}": "Overdue" for n in range(count)})
        return (await page.run(tmp_path / "chore.yaml", **options)).status

    await page.exec(WRITE_OFF, url=invoices.url, save=tmp_path / "chore.yaml")
    assert (await replay(16), len(invoices.sent)) == ("needs_human", 3)
    assert await replay(4) == "done"
    assert (await replay(21), len(invoices.sent)) == ("needs_human", 7)
    assert "limit is 20" in (await page.run(tmp_path / "chore.yaml")).reason


async def test_a_change_that_the_site_drops_is_lost(page, invoices):
    invoices.on_write = lambda key: redirect("/") if key == "INV-101" else invoices.keep(key)
    result = await page.exec(WRITE_OFF, url=invoices.url)
    assert (result.status, statuses(result)) == ("failed", ["proved", "lost", "proved"]) and "INV-101" in result.reason


async def test_the_site_is_given_time_to_catch_up(page, site, invoices):
    invoices.on_write = lambda _: redirect("/")
    site.page("/", lambda _: [*map(invoices.keep, ALL * (len(site.gets("/")) > 5)), invoices.listing()][-1])
    assert statuses(await page.exec(WRITE_OFF, url=invoices.url)) == ["proved"] * 3


@pytest.mark.parametrize("is_kept", [True, False])
@pytest.mark.parametrize("reply", ["lost", "error", "foreign"])
async def test_a_proof_settles_a_lost_response_or_a_doubtful_one(page, site, invoices, reply, is_kept):
    news = {
        "error": "<p role=alert>The reminder could not be queued.</p>",
        "foreign": "<p role=alert>Åtgärden är klar.</p>",
    }
    site.page("/after", lambda _: invoices.listing(news[reply]))

    def on_write(key):
        invoices.keep(key) if is_kept else None
        return Reply("Bad gateway", 502) if reply == "lost" else invoices.listing(news[reply])

    invoices.on_write = on_write
    result = await page.exec(WRITE_OFF, url=invoices.url)
    assert (result.status, set(statuses(result)) <= {"proved"}) == ("done" if is_kept else "failed", is_kept), (
        result.reason
    )
    assert len(invoices.sent) == len(set(invoices.sent)) and (invoices.sent == ALL or not is_kept)


async def test_a_block_that_may_rest_on_a_doubtful_one_is_not_begun(page, site, invoices):
    invoices.on_write = lambda _: invoices.listing("<p role=alert>Det gick inte.</p>")
    program = (
        WRITE_OFF
        + """        with change(f"Remove {row['Invoice']}"):\n            click("Write off", row="INV-102")"""
    )
    result = await page.exec(program, url=invoices.url)
    assert (result.status, invoices.sent) == ("needs_human", ALL[:1]), result.reason


@pytest.mark.parametrize("broken", [html("Down", 500), html("<form><input name=u><input type=password></form>")])
async def test_a_proof_that_cannot_read_the_site_proves_nothing(page, site, invoices, broken):
    invoices.on_write = lambda _: site.page("/", broken) and html("<p>Thank you.</p>")
    program = 'if exists("Overdue"):\n    with change("Write off"):\n        click("Write off", row="INV-100")'
    result = await page.exec(program, url=invoices.url)
    assert (result.status, statuses(result)) == ("needs_human", ["unknown"])


async def test_a_change_that_is_due_each_time_is_accepted(page, invoices):
    result = await page.exec(
        'with change("Chase", prove=False):\n    click("Write off", row="INV-100")', url=invoices.url
    )
    assert (result.status, result.reason) == ("done", "Changed 1: 1 accepted.")


async def test_each_record_of_a_block_is_a_change_of_its_own(page, invoices):
    invoices.on_write = lambda _: invoices.keep("INV-100") and invoices.keep("INV-102")
    program = """
late = [row["Invoice"] for row in rows() if row["Status"] == "Overdue"]
with change("Write off", records=late):
    click("Write off", row=late[0])
"""
    assert (await page.exec(program, url=invoices.url, max_changes=2)).status == "needs_human"
    result = await page.exec(program, url=invoices.url)
    assert [(each.label, each.status) for each in result.changes] == [
        ("Write off: INV-100", "proved"),
        ("Write off: INV-101", "lost"),
        ("Write off: INV-102", "proved"),
    ]


@pytest.mark.parametrize(
    ("body", "reply", "status", "change"),
    [
        (
            'click("Write off", row="INV-100")\n        expect("Never", seconds=0)',
            redirect("/"),
            "needs_human",
            "unknown",
        ),
        ('click("No such button")', redirect("/"), "stuck", "planned"),
        ('click("Write off", row="INV-100")', html("No", 403), "failed", "refused"),
        ("pass", redirect("/"), "needs_human", "unknown"),
    ],
)
async def test_a_block_that_went_wrong_is_never_done_even_if_that_is_caught(
    page, invoices, body, reply, status, change
):
    invoices.on_write = lambda _: reply
    program = f'try:\n    with change("A", prove=False):\n        {body}\nexcept RuntimeError:\n    pass'
    result = await page.exec(program, url=invoices.url)
    assert (result.status, statuses(result)) == (status, [change]), result.reason


async def test_nothing_is_written_outside_a_block(page, site, invoices):
    program = 'try:\n    click("Write off", row="INV-100")\nexcept RuntimeError:\n    pass\n' + WRITE_OFF.replace(
        "Overdue", "No"
    )
    result = await page.exec(program, url=invoices.url)
    assert (result.status, invoices.sent) == ("stuck", []) and "outside any change" in result.reason


async def test_a_field_that_saves_itself_later_is_waited_for(page, site):
    kept = {"text": ""}
    script = "clearTimeout(this.t); this.t = setTimeout(() => post('/note', {text: this.value}), 400)"
    url = site.page("/", lambda _: f"""<label>Note <input value="{kept["text"]}" oninput="{script}"></label>""")
    site.route("POST", "/note", lambda seen: kept.update(seen.fields) or as_json({}))
    result = await page.exec(
        'if read("Note") != "Call back":\n    with change("Note"):\n        fill("Note", "Call back")', url=url
    )
    assert statuses(result) == ["proved"], result.reason


READS_BY_POST = """<button onclick="post('/api/list', {tab: 'late'}).then(() => say('INV-7'))">Late</button>"""
LOOK = 'click("Late")\nexpect("INV-7")\nif False:\n    with change("A"):\n        pass'


async def test_a_post_outside_a_block_passes_on_the_users_word(page, site):
    url = site.page("/", READS_BY_POST)
    assert "--reads" in (await page.exec(LOOK, url=url)).reason and site.posts() == []
    assert (await page.exec(LOOK, url=url, reads="/api/li*")).status == "done"


@pytest.mark.parametrize(
    ("call", "pattern"),
    [
        ("post('/index', {{action: '{}', n: 1}})", "/index?action=list"),
        ("fetch('/index?n=1&to=/v2/{}&token=a81f', {{method: 'POST'}})", "/index?to=/v2/list"),
        ("fetch('/index', {{method: 'POST', body: 'n=1&route={}'}})", "/index?route=list"),
    ],
)
async def test_a_pattern_names_one_call_of_an_address_that_takes_them_all(page, site, call, pattern):
    buttons = f"""<button onclick="{call.format("list")}.then(() => say('INV-7'))">Late</button>
        <button onclick="{call.format("wipe")}">Tidy</button>"""
    url = site.page("/", buttons)
    assert f"--reads '{pattern}'" in (await page.exec(LOOK, url=url)).reason
    result = await page.exec(LOOK + '\nclick("Tidy")', url=url, reads=pattern)
    assert "Tidy" in result.reason and (result.status, len(site.posts())) == ("stuck", 1)


@pytest.mark.parametrize(("ruling", "status"), [("read", "done"), ("incidental", "done"), ("write", "stuck")])
async def test_a_model_is_asked_once_about_each_kind_of_request(
    page, site, model, tmp_path, monkeypatch, ruling, status
):
    model.referee = {"does": ruling}
    for _ in range(2):
        result = await page.exec(LOOK, url=site.page("/", READS_BY_POST), model=model.name, save=tmp_path / "look.yaml")
        assert (result.status, result.changes, len(model.rulings)) == (status, [], 1), result.reason
    assert (
        'POST 127.0.0.1/api/list with tab by "Late"' in model.rulings[0].text
        and "late" not in model.rulings[0].text.split("Late")[0][-30:]
    )
    monkeypatch.setenv("SUREFOOT_MEMORY", "off")
    assert status != "done" or (await page.run(tmp_path / "look.yaml")).status == "done"


async def test_a_question_is_asked_once_for_all_passes(page, invoices):
    asked = []
    program = 'wanted = ask("Which?")' + WRITE_OFF.replace('"Overdue"', '"Overdue" and row["Invoice"] == wanted')
    result = await page.exec(
        program, url=invoices.url, max_changes=1, on_question=lambda q: asked.append(q) or "INV-101"
    )
    assert (statuses(result), asked) == (["proved"], ["Which?"])


async def test_a_file_is_written_only_in_a_block_and_only_once(page, invoices, tmp_path):
    block = 'with change("Keep", prove=False):\n    write_file("a.txt", "x")\n'
    assert statuses(await page.exec(block, url=invoices.url, folder=tmp_path, confirm=lambda _: True)) == ["accepted"]
    outside = await page.exec('write_file("b.txt", "x")' + WRITE_OFF, url=invoices.url, folder=tmp_path)
    assert outside.status == "stuck" and [each.name for each in tmp_path.glob("*.txt")] == ["a.txt"]


async def test_a_label_that_comes_twice_raises(page, invoices):
    result = await page.exec(WRITE_OFF.replace(" {row['Invoice']}", ""), url=invoices.url)
    assert "comes twice" in result.reason and invoices.sent == ALL[:1]


@pytest.mark.parametrize(
    "program",
    ['change("A")', 'with change("A") as it:\n    pass', 'with change("A"):\n    with change("B"):\n        pass'],
)
async def test_a_block_that_is_miswritten_is_refused_before_any_step(page, invoices, program):
    with pytest.raises(UsageError, match="block"):
        await page.exec(program, url=invoices.url)


async def test_a_block_may_be_left_by_continue_return_or_done(page, invoices):
    program = """
def write_off(row):
    with change(f"Write off {row['Invoice']}"): return click("Write off", row=row)
for at, row in enumerate(rows()):
    if row["Status"] == "Overdue" and at:
        with change(f"Write off {row['Invoice']}"):
            click("Write off", row=row)
            if at == 2:
                done("all")
            continue
    if row["Status"] == "Overdue" and not at:
        write_off(row)
"""
    result = await page.exec(program, url=invoices.url)
    assert (result.answer, statuses(result)) == ("all", ["proved"] * 3), result.reason


async def test_a_form_whose_save_looked_refused_and_was_proved_is_not_taken_for_unsent(page, site, model):
    order = {"status": "On hold"}
    form = "<form method=post><label>New status <input name=status></label><button>Change</button></form>"

    def shown(_):
        warning = "<p role=alert class=error>This order cannot be changed.</p>" * (order["status"] != "On hold")
        return html(f"<dl><dt>State<dd>{order['status']}</dl>{warning}{form}")

    site.route("POST", "/", lambda seen: order.update(seen.fields) or redirect("/"))
    block = ('    with change("Void it"):', '        fill("New status", "Void")', '        click("Change")')
    model.script(model_writes('if read("State") != "Void":', *block))
    result = await page.run("Void the order", url=site.page("/", shown), model=model.name, crew="model")
    assert (result.status, statuses(result), len(model.requests)) == ("done", ["proved"], 1), result.reason


@pytest.mark.parametrize(("later", "status"), [("Nr. 88", "done"), ("Nr. nicht", "needs_human")])
async def test_a_recipe_knows_the_message_that_a_model_has_vouched_for(page, site, model, tmp_path, later, status):
    news = ["Nr. 17"]
    form = "<form method=post><label>Name <input name=name></label><button>Senden</button></form>"
    url = site.page("/", form)
    site.page("/danke", lambda _: html(f"<h1>Antrag</h1><p role=alert>Antrag {news[-1]} eingegangen.</p>"))
    site.route("POST", "/", lambda _: redirect("/danke"))
    sends = model_writes(change('fill("Name", "Ada")', 'click("Senden")'))
    model.script(sends, look('done(quote="Antrag Nr. 17 eingegangen.")'))
    learned = await page.run("Apply for Ada", url=url, model=model.name, crew="model", save=tmp_path / "apply.yaml")
    assert (learned.status, len(model.requests)) == ("done", 2), learned.reason
    news.append(later)
    replayed = await page.run(tmp_path / "apply.yaml", url=url, crew="recipe")
    assert (replayed.status, len(site.posts("/"))) == (status, 2), replayed.reason
