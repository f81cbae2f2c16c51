"""The live page, worked in a real browser while a real run goes on in another window."""

import asyncio
import http.client
import re
import threading
from urllib.parse import urlsplit

from invoices import WRITE_OFF, Invoices, statuses
from playwright.async_api import expect
from scripted_models import change, program
from sites import html, redirect, until

from surefoot.core.errors import PageError
from surefoot.viewer.render import unref

FORM = """<form method=post action=/save><label>Name <input name=name></label> <label>City <input name=city></label>
<button>Save</button></form> <button onclick="say('<b>Helped</b>')">Help</button>"""


async def test_step_change_a_value_add_a_note_and_an_instruction_and_approve(watch, site):
    site.route("POST", "/save", FORM)
    live = await watch(FORM, "set Name to Ada, set City to Leeds, then click Save", asks=["confirm"])
    await live.press("Step")
    await live.sees("call", 'fill "Name"')
    await live.sees("steps", "None yet")
    await live.press("Step")
    await live.sees("call", 'fill "City"')
    await live.sees("steps", 'Filled textbox "Name" with "Ada"')
    await expect(live.viewer.locator(".plan .ticked")).to_have_text(["Set Name to Ada"])

    await live.viewer.get_by_label("Likely targets").check()
    await expect(live.viewer.locator("#overlay div")).to_have_count(1)

    await live.submit("New note", "first", "Add")
    await live.submit("Note", "second", "Save")
    await live.viewer.get_by_label("Instruction").fill("click Help")
    await live.viewer.get_by_role("button", name="Send").dblclick()
    await live.viewer.get_by_label("Text", exact=True).fill("York")  # and Change is not pressed
    await live.sees("waiting", "click Help")
    await expect(live.viewer.locator("#waiting li")).to_have_count(1)
    await live.press("Resume")
    await expect(live.viewer.locator("#call dd")).to_have_text(["Ada", "York"])
    assert not site.posts()
    await live.press("Approve")

    result = await live.run
    assert (result.status, result.notes, site.posts()) == ("done", ["second"], [{"name": "Ada", "city": "York"}])
    assert result.steps[-1].target.name == "Help"
    await live.sees("call", "POST /save -> 200")
    await live.sees("steps", 'A person changed "Leeds" to "York"')
    await live.sees("call", f"surefoot report {result.run_id}")


async def test_refusing_sends_nothing(watch, site):
    live = await watch(FORM, "click Save", asks=["confirm"])
    await live.press("Resume")
    await live.press("Refuse")
    assert ((await live.run).status, site.posts()) == ("failed", [])


async def test_an_approval_shows_hidden_fields_and_stop_there_is_no_refusal(watch, site):
    live = await watch(
        FORM.replace("<button>", "<input type=hidden name=amount value=9999><button>"), "click Save", ["confirm"]
    )
    await live.press("Resume")
    await live.sees("call", "9999")
    await live.press("Stop")
    result = await live.run
    assert (result.status, site.posts()) == ("stuck", []) and "Stopped because a person" in result.reason


async def test_take_over_to_log_in_and_hand_back(watch, page, site):
    site.route("POST", "/login", redirect("/inside"))
    site.page("/inside", FORM)
    login = "<form method=post action=/login><input id=key name=password type=password></form>"
    live = await watch(login, "set Name to Ada and click Save")
    await live.press("Take over")
    await live.sees("status", "You are in control")
    await expect(live.viewer.locator("#controls button:enabled")).to_have_text(["Stop"])  # for a second click
    await live.click_in_picture(page, "#key")
    await live.viewer.keyboard.type("séx")
    await live.viewer.keyboard.press("Backspace")
    await live.viewer.keyboard.type("same")
    await live.viewer.keyboard.press("Enter")
    await live.sees("address", "/inside")
    for key in ("Escape", "Escape", "Enter"):  # out of the picture, onto Hand back
        await live.viewer.keyboard.press(key)
    await live.sees("status", "Paused")
    assert len(site.posts()) == 1
    await live.press("Resume")
    assert (await live.run).status == "done"
    assert site.posts() == [{"password": "sésame"}, {"name": "Ada", "city": ""}]


async def test_what_a_person_has_sent_is_not_sent_again(watch, page, site):
    live = await watch("<button onclick=\"post('/order').then(() => say('Sent'))\">Order</button>", "click Order")
    await live.press("Take over")
    await live.sees("status", "You are in control")
    await live.click_in_picture(page, "button")
    await expect(page._window.tab.page.get_by_text("Sent")).to_be_visible()
    await live.press("Hand back")
    await live.press("Resume")
    result = await live.run
    assert (result.status, len(site.posts())) == ("done", 1), result.reason
    assert result.steps[-1].outcome.summary.endswith("since a person has pressed it")


async def test_a_captcha_is_handed_to_the_watcher_of_a_headless_run(watch, page, site):
    site.page("/inside", FORM)
    wall = "<label><input type=checkbox onclick=\"location = '/inside'\"> I am not a robot</label>"
    live = await watch(wall, "click Help", asks=["hand_over"])
    await live.press("Hand back")
    await live.sees("trouble", "still asks for a CAPTCHA")
    await live.click_in_picture(page, "input")
    await live.sees("address", "/inside")
    await live.press("Hand back")
    await live.press("Resume")
    assert (await live.run).status == "done"


async def test_under_a_model_its_program_is_followed_and_changed_data_values_and_notes_count(watch, model, site):
    def whole(*ending):
        return lambda _: program(
            'total = sum(number(row["Price"]) for row in rows())',
            'fill_form({"Name": str(total), "City": "Leeds"})',
            'fill("City", "Leeds")',
            change(f'click("{model.requests[0].ref("Save")}")'),
            *ending,
        )

    model.script(whole("1 / 0"), whole())
    table = "<table><tr><th>Item<th>Price<tr><td>Tea<td>4<tr><td>&lt;img src=x&gt;<td>12</table>"
    live = await watch(table + FORM, "file the total", model=model.name, crew="model")
    for shown in ("rows", "Step shows"):
        await live.press("Step")
        await live.sees("call", shown)
    await live.sees("data", "<img src=x>")
    await live.sees("program", 'click("Save")')
    await live.viewer.get_by_text("Edit").click()
    await live.submit("Data", "[{", "Use this data")
    await live.sees("trouble", "not JSON")
    await live.submit("Data", '[{"cells": {"Price": "777"}, "url": ""}]', "Use this data")
    await live.submit("New note", "prices are in euros", "Add")
    await live.sees("steps", "A person changed the data")
    await live.press("Step")
    await live.sees("program [aria-current]", "fill_form")
    await live.viewer.get_by_label("City", exact=True).fill("York")
    await live.press("Resume")
    result = await live.run
    assert (result.status, site.posts()) == ("done", [{"name": "777", "city": "York"}]), result.reason
    assert "prices are in euros" in model.requests[1].text


async def test_under_a_recipe_what_a_person_has_set_is_kept_and_told(watch, page, site):
    goal, variables = "set Name to {who}, set City to Leeds, then click Save", {"who": "Ada"}
    assert (await page.run(goal, url=site.page("/", FORM), variables=variables)).status == "done"
    live = await watch(FORM, goal, variables={"who": "Bo"})
    await live.press("Step")
    await live.sees("call", "Name")
    await live.viewer.get_by_label("Text", exact=True).fill("Cy")
    await live.press("Step")
    await live.sees("call", "City")
    await expect(live.viewer.locator("main")).not_to_contain_text(re.compile(r"\{\w+\}|@e\d"))
    await live.press("Take over")
    await live.sees("status", "You are in control")
    await live.click_in_picture(page, "[name=city]")
    await live.viewer.keyboard.type("York")
    await live.press("Hand back")
    await live.press("Resume")
    result = await live.run
    assert (result.status, site.posts()[1:]) == ("done", [{"name": "Cy", "city": "York"}]), result.reason
    assert {each.by for each in result.steps} == {"recipe"} and 'A person set City to "York"' in result.reason


async def test_a_failed_start_of_the_picture_and_a_failed_poll_are_tried_again_and_stop_is_acknowledged(
    watch, model, monkeypatch
):
    from surefoot.browser import remote

    async def failing_once(session, method, **params):
        monkeypatch.setattr(remote, "send", send)
        raise PageError("Not attached to an active page")

    send, stopping = remote.send, threading.Event()
    monkeypatch.setattr(remote, "send", failing_once)
    model.script(lambda _: stopping.wait() and program(change('click("Save")')))
    live = await watch(FORM, "save it", model=model.name, crew="model")
    await expect(live.viewer.locator("#picture")).to_be_visible()
    async with live.viewer.expect_event("requestfailed"):
        await live.viewer.route("**/state", lambda route: route.abort(), times=1)
    await live.press("Resume")
    await until(lambda: model.requests)
    await live.press("Stop")
    await live.sees("status", "Stopping")
    stopping.set()
    await live.sees("call", "Stopped because a person")


def test_refs_do_not_reach_the_reader():
    told = 'dragged @e4 listitem "Tea" from table @e2 "Drinks" to @e12; mail ann@e2.example'
    assert unref(told) == 'dragged listitem "Tea" from table "Drinks" to a control; mail ann@e2.example'


async def test_only_its_own_page_with_its_token_is_answered_and_stop_stops(watch, site):
    live = await watch(html(FORM), "click Save")
    address = urlsplit(live.url)

    def status(method, path, body=None, **headers):
        connection = http.client.HTTPConnection(address.netloc)
        connection.request(method, path, body, headers)
        with connection.getresponse() as answer:
            connection.close()
            return answer.status

    ours, go = f"http://{address.netloc}", f"{address.path}do/resume"
    for expected, arguments, headers in [
        (200, ("GET", address.path), {}),
        (403, ("GET", "/wrong/state"), {}),
        (403, ("GET", f"{address.path}state"), {"Host": f"other.test:{address.port}"}),
        (403, ("POST", go), {"Origin": site.url}),
        (403, ("POST", go), {}),
        (405, ("GET", go), {}),
        (400, ("POST", go, "[1]"), {"Origin": ours}),
        (400, ("POST", f"{address.path}do/input", '{"given": {"kind": "key", "text": "a"}}'), {"Origin": ours}),
    ]:
        assert await asyncio.to_thread(status, *arguments, **headers) == expected, (arguments, headers)
    await live.press("Stop")
    result = await live.run
    assert (result.status, result.steps, site.posts()) == ("stuck", [], [])
    await live.sees("call", "Stopped because a person")


async def test_a_plan_is_shown_and_struck_from_and_each_change_is_followed_through_the_passes(watch, page, site):
    invoices, may_save, may_prove = Invoices(site), threading.Event(), asyncio.Event()
    (may_load := threading.Event()).set()
    invoices["&lt;i&gt;INV-7"] = "Overdue"
    invoices.on_write = lambda key: may_save.wait(60) and invoices.keep(key)
    page.subscribe(lambda event: may_prove.wait() if (event.kind, event.text) == ("pass", "proof") else None)
    live = await watch(lambda _: may_load.wait(60) and invoices.listing(), WRITE_OFF, asks=["confirm"], by=page.exec)
    viewer, boxes = live.viewer, live.viewer.locator("#call [name=keep]:checked")
    await live.press("Resume")
    await expect(boxes).to_have_count(4)
    await expect(viewer.locator(".passes [aria-current]")).to_have_text("Preview")
    await viewer.get_by_label("All.").uncheck()
    await expect(boxes).to_have_count(0)
    await viewer.get_by_label("All.").check()
    await viewer.get_by_label("Write off INV-101").uncheck()
    await viewer.get_by_label("Write off <i>INV-7").uncheck()
    await live.press("Approve")
    await expect(viewer.locator("#changes .pill")).to_have_text(["Making", "Planned", "Planned", "Planned"])
    await expect(viewer.locator(".passes [aria-current]")).to_have_text("Apply")
    may_save.set()
    await expect(viewer.locator("#changes .pill")).to_have_text(["Accepted", "Planned", "Accepted", "Planned"])
    may_load.clear()
    may_prove.set()
    await expect(viewer.locator("#changes .pill")).to_have_text(["Proving", "Planned", "Proving", "Planned"])
    await expect(viewer.locator(".passes [aria-current]")).to_have_text("Proof")
    may_load.set()
    assert (statuses(await live.run), invoices.sent) == (["proved", "planned"] * 2, ["INV-100", "INV-102"])
    await expect(viewer.locator("#changes .pill")).to_have_text(["Proved", "Planned"] * 2)
