"""`done` needs evidence, and a guess can be overruled where a fact cannot."""

import json

import pytest
from sites import as_json

from surefoot.agent.verifier import evidence, verified
from surefoot.core.result import Conclusion
from surefoot.policy.answers import refusal_in
from surefoot.safety.verdict import with_changes_reported


@pytest.fixture
def claim(driver):
    async def claim(**given):
        with driver.acting_as("a model"):
            return await verified(Conclusion("done", "Done.", **given), driver, ())

    return claim


@pytest.mark.parametrize(
    ("answer", "refusal"),
    [
        ({"code": 403, "msg": "permission denied"}, "permission denied"),
        ({"data": {"rename": {"board": None, "userErrors": [{"message": "Name is taken"}]}}}, "Name is taken"),
        ([{"errors": [{"message": "No"}]}], "No"),
        (["error", {"message": "Closed"}], "Closed"),
        ({"data": {"rename": {"userErrors": []}}}, None),
        ({"data": {"job": {"id": 3, "status": "failed", "error": "disk full"}}}, None),
        ({"id": 3, "code": 404, "message": "A page of ours"}, None),
        ({"code": 200, "msg": "ok"}, None),
    ],
)
def test_a_refusal_inside_a_200(answer, refusal):
    assert refusal_in(json.dumps(answer)) == refusal


async def test_changed_fields_must_be_sent_as_they_were_set(show, driver, site, claim):
    await show("""<form onsubmit="post('/save', {city: 'Hull'}); return false"><input aria-label=City id=city value=Hull>
        <select aria-label=Land onchange="city.value = 'Hull'"><option>UK<option>Wales</select><button>Save</button></form>""")
    await driver.do("assert", check="text_contains=Save")
    assert "No step has had any effect" in (await claim(doubt_seen=True)).reason
    assert (await claim(quote="Hull")).status == "done"
    await driver.do("fill", target="City", text="Leeds")
    assert 'since "City" changed' in (await claim(doubt_seen=True, answer="I saved it")).reason
    assert (await claim(unsent_is_meant=True)).status == "done"
    await driver.do("select", target="Land", option="Wales")
    undone = await driver.do("click", target="Save")
    assert undone.refusal == "stale" and 'is "Hull" again' in undone.summary and not site.posts()
    await driver.do("fill", target="City", text="Leeds")
    await driver.do("click", target="Save")
    ended = with_changes_reported(await claim(doubt_seen=True), driver.ledger)
    assert (
        ended.reason
        == '"City" was set to "Leeds", and "Hull" was sent. This went through: click "Save" (POST /save -> 200).'
    )


@pytest.mark.parametrize(
    ("answer", "doubt"),
    [
        ("<p>Price</p><p>8450</p>", "the page shows 8450"),
        ("<dl><dt>Price<dd>12.00</dl>", 'still shows "12.00"'),
        ("<input aria-label=User><input type=password aria-label=Password>", "asks for a login"),
        ("<p>Price</p><p>£84.50</p>", "Changed 1"),
    ],
)
async def test_the_page_after_a_save_must_agree(show, driver, site, claim, answer, doubt):
    site.route("POST", "/save", answer)
    await show("<form method=post action=/save><input aria-label=Price name=p value=12.00><button>Save</button></form>")
    await driver.do("fill", target="Price", text="84.50")
    await driver.do("click", target="Save")
    assert doubt in (await claim()).reason


async def test_work_in_progress_is_waited_for_and_is_no_evidence(show, driver, site, claim):
    await show("""<textarea aria-label=Note oninput="clearTimeout(this.t); state.textContent = 'Unsaved changes';
        this.t = setTimeout(() => post('/note', {note: this.value}).then(() => state.textContent = 'All saved'), 1300)">
        </textarea><p role=status id=state></p><p id=reply></p>
        <a href=# onclick="let n = 0; const t = setInterval(() => reply.append(++n < 15 ? 'la ' : (clearInterval(t), 'end')), 100)
        ">Ask</a>""")
    await driver.do("fill", target="Note", text="Key in the safe")
    assert (await claim()).status == "done"
    assert evidence(driver.steps) == ["POST /note -> 200", "All saved"]
    await driver.do("click", target="Ask")
    assert "la end" in (await driver.look()).root.text


async def test_a_message_can_be_overruled_and_a_refused_write_cannot(show, driver, site, claim):
    site.route("POST", "/pay", as_json({"code": 403, "msg": "permission denied"}))
    await show("""<button onclick="post('/save'); setTimeout(say, 1400, 'Sorry, the list is locked.')">Save</button>
        <button onclick="post('/pay')">Pay</button>""")
    await driver.do("click", target="Save")
    doubted = await claim()
    assert doubted.status == "stuck" and "Sorry, the list is locked." in doubted.reason
    assert (await verified(Conclusion("done", ""), driver, ())).status == "failed"
    assert (await claim(doubt_seen=True)).status == "done"
    await driver.do("click", target="Pay")
    assert (await claim(doubt_seen=True)).status == "failed"


async def test_a_password_that_the_site_puts_in_an_address_is_not_shown(page, site):
    site.page("/home", "<h1>Welcome</h1><a href=/out>Log out</a>")
    url = site.page(
        "/", "<form action=/home><input name=u aria-label=User><input name=p type=password><button>Log in</button>"
    )
    result = await page.run("log in as ada with password amber-Quay-61", url=url)
    assert site.gets("/home") == [{"u": "ada", "p": "amber-Quay-61"}]
    assert result.status == "done" and "amber-Quay" not in json.dumps(result.to_json())


async def test_a_fields_own_button_sends_it_whatever_it_is_called(show, driver, claim):
    await show("""<div><select aria-label=Role><option>Guest<option>Admin</select>
        <button onclick="say('1 member')">Add</button></div>""")
    await driver.do("select", target="Role", option="Admin")
    assert (await claim()).status == "stuck"
    await driver.do("click", target="Add")
    assert (await claim()).status == "done"


QUESTION = "<p>Are you sure?</p><button onclick=\"post('/deleted'); this.parentNode.remove()\">Yes</button>"
LEAVING = "<script>navigation.onnavigate = () => navigator.sendBeacon('/release')</script>"


@pytest.mark.parametrize(
    "asking",
    [
        f"<button onclick=d.showModal()>Delete</button><dialog id=d>{QUESTION}</dialog>",
        "<a href=/question>Delete</a>",
        f"<a href=/question>Delete</a>{LEAVING}",
    ],
    ids=["in a dialog", "on a page", "with a beacon on leaving"],
)
async def test_a_commit_that_has_only_raised_a_question_is_not_done(show, driver, site, claim, asking):
    site.page("/question", f"<div>{QUESTION}</div>")
    await show(asking)
    assert not (await driver.do("click", target="Delete")).writes
    assert "are you sure?" in (await claim()).reason
    await driver.do("click", target="Yes")
    assert (await claim()).status == "done"
