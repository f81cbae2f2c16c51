"""When saving goes wrong, a proof says what became of the change, and the chore goes on only where that is safe."""

import pytest
from invoices import WRITE_OFF, Invoices, statuses
from sites import Reply, as_json, html, redirect
from sockets import Sockets

ALL = ["INV-100", "INV-101", "INV-102"]
IN_A_DIALOG = WRITE_OFF.replace("row=row)", 'row=row)\n            click("Save")')
CUT_OFF = Reply('{"ok": fa', 200, {"Content-Type": "application/json", "Content-Length": "13", "Connection": "close"})


@pytest.fixture(autouse=True)
def brisk_proof(monkeypatch):
    monkeypatch.setattr("surefoot.agent.passes._SECONDS_TO_CATCH_UP", (0.05,))


@pytest.fixture
def invoices(site):
    return Invoices(site)


def with_a_dialog(invoices):
    """Its dialog stays open, and says nothing, unless the save is answered well."""
    button = """<button onclick="key = '{}'; box.showModal()">Write off</button>"""
    rows = "".join(f"<tr><td>{key}<td>{status}<td>{button.format(key)}" for key, status in invoices.items())
    save = "post('/act', {id: key}).then((r) => r.json()).then(() => box.close())"
    dialog = f'<dialog id=box><button onclick="{save}">Save</button></dialog>'
    return f"<h1>Invoices</h1><table><tr><th>Invoice<th>Status<th>Action{rows}</table>{dialog}"


@pytest.mark.parametrize(
    ("address", "lost"), [("", Reply("Bad gateway", 502)), ("#/invoices", Reply("Bad gateway", 502)), ("", CUT_OFF)]
)
async def test_a_chore_goes_on_past_a_dialog_that_a_lost_response_left_open(page, site, invoices, address, lost):
    site.page("/", lambda _: with_a_dialog(invoices))
    invoices.on_write = lambda key: invoices.keep(key) and (lost if key == "INV-100" else as_json({}))
    result = await page.exec(IN_A_DIALOG, url=invoices.url + address)
    assert (result.status, statuses(result), invoices.sent) == ("done", ["proved"] * 3, ALL), result.reason


async def test_a_recipe_goes_on_there_too(page, site, invoices, tmp_path):
    site.page("/", lambda _: with_a_dialog(invoices))
    invoices.on_write = lambda key: invoices.keep(key) and (Reply("", 502) if key == "INV-200" else as_json({}))
    await page.exec(IN_A_DIALOG, url=invoices.url, save=tmp_path / "chore.yaml")
    invoices.update({"INV-200": "Overdue", "INV-201": "Overdue"})
    result = await page.run(tmp_path / "chore.yaml")
    assert (result.status, statuses(result)) == ("done", ["proved"] * 2), result.reason


async def test_a_chore_stops_if_its_address_does_not_bring_the_page_back(page, site, invoices):
    home = '<h1>Home</h1><button onclick="document.body.innerHTML = inner.innerHTML">Invoices</button>'
    site.page("/", lambda _: f"{home}<template id=inner>{with_a_dialog(invoices)}</template>")
    invoices.on_write = lambda key: invoices.keep(key) and Reply("Bad gateway", 502)
    result = await page.exec('click("Invoices")' + IN_A_DIALOG, url=invoices.url)
    assert (result.status, statuses(result), invoices.sent) == ("needs_human", ["proved"], ALL[:1]), result.reason


async def test_a_response_that_is_cut_off_is_no_acceptance(page, site):
    site.route("POST", "/save", CUT_OFF)
    url = site.page("/", """<button onclick="post('/save').then((r) => r.json())">Save</button>""")
    result = await page.exec('click("Save")', url=url)
    assert (result.status, statuses(result)) == ("needs_human", ["unknown"]), result.reason


@pytest.mark.parametrize("is_kept", [True, False])
async def test_a_proof_settles_a_save_that_led_to_a_login(page, site, invoices, is_kept):
    session = set()
    form = (
        "<label>User <input name=u></label><label>Password <input name=p type=password></label><button>Log in</button>"
    )
    site.page("/login", f"<form method=post>{form}</form>")
    site.route("POST", "/login", lambda _: session.add("mara") or redirect("/"))
    site.page("/", lambda _: invoices.listing("<a href=/out>Log out</a>") if session else redirect("/login"))

    def on_write(key):
        session.clear() if key == "INV-100" else None
        return invoices.keep(key) if is_kept else redirect("/")

    invoices.on_write = on_write
    result = await page.exec(
        'log_in("mara", secret("PW"))' + WRITE_OFF, url=invoices.url, secrets={"PW": "plum-Tree-4471"}
    )
    wanted = ("done", ["proved"] * 3, ALL) if is_kept else ("failed", ["refused"], ALL[:1])
    assert (result.status, statuses(result), invoices.sent) == wanted, result.reason


async def test_a_lost_response_that_a_proof_has_settled_is_not_told_as_open(page, invoices):
    invoices.on_write = lambda _: html("Bad gateway", 502)
    result = await page.exec(WRITE_OFF, url=invoices.url)
    assert result.status == "failed" and "did not keep it" in result.reason and "may have" not in result.reason


async def test_one_lost_response_that_was_kept_does_not_vouch_for_the_next(page, invoices):
    invoices.on_write = lambda key: (key == "INV-100" and invoices.keep(key), html("Bad gateway", 502))[-1]
    removal = """        with change(f"Remove {row['Invoice']}", prove=False):\n            print(row["Invoice"])"""
    result = await page.exec(WRITE_OFF + removal, url=invoices.url)
    assert (result.status, result.printed) == ("needs_human", "INV-100\n"), result.reason


@pytest.mark.parametrize(("values", "sent"), [("values: {order: 'SO-7'}", [1]), ("order: 'SO-7'", [1, 2])])
async def test_a_message_that_is_sent_twice_under_two_numbers_leaves_once(page, site, values, sent):
    """Beside the order, and not round it, the number may be that of one of its lines."""
    with Sockets() as sockets:
        sockets.answer = lambda message: {"id": message["id"], "ok": True}
        button = f"""<button onclick="[1, 2].forEach((id) => tell({{id, call: 'pay', {values}}}))">Pay</button>"""
        table = f"<table><tr><th>Order<th>Action<tr><td>SO-7<td>{button}<tr><td>SO-8<td><button>Pay</button></table>"
        result = await page.exec('click("Pay", row="SO-7")', url=site.page("/", sockets.script + table))
        assert (result.status, [each["id"] for each in sockets.seen]) == ("done", sent), result.reason


@pytest.mark.parametrize("refusal", [{"ok": False}, {"erfolg": False}])
async def test_a_message_that_the_page_retries_under_a_new_number_leaves(page, site, refusal):
    with Sockets() as sockets:
        sockets.answer = lambda message: {"id": message["id"]} | (refusal if message["id"] == 1 else {"ok": True})
        script = """<script>const pay = (id) => tell({id, call: "pay", values: {order: "SO-7"}});
            socket.onmessage = ({data}) => (JSON.parse(data).ok ? say("Paid.") : pay(2))</script>"""
        rows = "<tr><td>SO-7<td><button onclick=pay(1)>Pay</button><tr><td>SO-8<td><button>Pay</button>"
        url = site.page("/", f"{sockets.script}{script}<table><tr><th>Order<th>Action{rows}</table>")
        result = await page.exec('click("Pay", row="SO-7")', url=url)
        assert (result.status, [each["id"] for each in sockets.seen]) == ("done", [1, 2]), result.reason
