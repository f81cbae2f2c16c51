"""The live page, worked in a real browser while a real run goes on in another window."""

import asyncio
import http.client
from dataclasses import dataclass
from urllib.parse import urlsplit

import pytest
from playwright.async_api import Page, expect
from scripted_models import call, finish
from sites import html, redirect

from surefoot.viewer.live import Live

expect.set_options(timeout=30_000)

FORM = """<form method=post action=/save><label>Name <input name=name></label> <label>City <input name=city></label>
<button>Save</button></form> <button onclick="say('<b>Helped</b>')">Help</button>"""


@dataclass
class Watching:
    run: asyncio.Task
    viewer: Page
    url: str

    async def press(self, name):
        await self.viewer.get_by_role("button", name=name, exact=True).click()

    async def sees(self, part, text):
        await expect(self.viewer.locator(f"#{part}")).to_contain_text(text)

    async def submit(self, label, text, button):
        await self.viewer.get_by_label(label, exact=True).fill(text)
        await self.press(button)

    async def click_in_picture(self, page, selector):
        await expect(self.viewer.locator("#picture")).to_be_visible()
        target = await page._window.tab.page.locator(selector).bounding_box()
        scale = (await self.viewer.locator("#picture").bounding_box())["width"] / 1280
        place = {"x": (target["x"] + 8) * scale, "y": (target["y"] + 8) * scale}
        await self.viewer.locator("#picture").click(position=place)


@pytest.fixture
async def watch(browser, page, site):
    """Starts a run, paused at its start page, and opens its live page."""
    context, runs, faults = await browser._engine._browser.new_context(), [], []
    context.on("weberror", faults.append)

    async def watch(markup, goal, asks=(), **options):
        said = asyncio.Queue()
        live = Live(said.put_nowait, paused=True)
        options |= dict.fromkeys(asks, live.ask)
        runs.append(asyncio.create_task(page.run(goal, url=site.page("/", markup), watcher=live, **options)))
        url = (await asyncio.wait_for(said.get(), 30)).split()[-1]
        watching = Watching(runs[-1], await context.new_page(), url)
        await watching.viewer.goto(url)
        await watching.sees("status", "You are in control" if "hand_over" in asks else "Paused")
        return watching

    yield watch
    for run in runs:
        run.cancel()
    await asyncio.gather(*runs, return_exceptions=True)
    await context.close()
    assert not faults


async def test_step_change_a_value_add_a_note_and_an_instruction_and_approve(watch, site):
    site.route("POST", "/save", FORM)
    live = await watch(FORM, "set Name to Ada, set City to Leeds, then click Save", asks=["confirm"])
    await live.press("Step")
    await live.sees("call", 'fill textbox "City"')
    await live.sees("steps", 'Filled textbox "Name" with "Ada"')
    await expect(live.viewer.locator(".plan .ticked")).to_have_text(["Set Name to Ada"])

    await live.viewer.get_by_label("Likely targets").check()
    await expect(live.viewer.locator("#overlay div")).to_have_count(1)

    await live.submit("Text", "York", "Change")
    await live.submit("New note", "first", "Add")
    await live.submit("Note", "second", "Save")
    await live.submit("Instruction", "click Help", "Send")
    await live.sees("waiting", "click Help")
    await live.press("Resume")
    await expect(live.viewer.locator("#call dd")).to_have_text(["Ada", "York"])
    assert not site.posts()
    await live.press("Approve")

    result = await live.run
    assert (result.status, result.notes, site.posts()) == ("done", ["second"], [{"name": "Ada", "city": "York"}])
    assert result.steps[-1].target.name == "Help"
    await live.sees("call", "POST /save -> 200")
    await live.sees("steps", 'A person changed "Leeds" to "York"')


async def test_refusing_sends_nothing(watch, site):
    live = await watch(FORM, "click Save", asks=["confirm"])
    await live.press("Resume")
    await live.press("Refuse")
    assert ((await live.run).status, site.posts()) == ("failed", [])


async def test_take_over_to_log_in_and_hand_back(watch, page, site):
    site.route("POST", "/login", redirect("/inside"))
    site.page("/inside", FORM)
    login = "<form method=post action=/login><input id=key name=password type=password></form>"
    live = await watch(login, "set Name to Ada and click Save")
    await live.press("Take over")
    await live.sees("status", "You are in control")
    await live.click_in_picture(page, "#key")
    await live.viewer.keyboard.type("séx")
    await live.viewer.keyboard.press("Backspace")
    await live.viewer.keyboard.type("same")
    await live.viewer.keyboard.press("Enter")
    await live.sees("address", "/inside")
    await live.press("Hand back")
    assert (await live.run).status == "done"
    assert site.posts() == [{"password": "sésame"}, {"name": "Ada", "city": ""}]


async def test_what_a_person_has_sent_is_not_sent_again(watch, page, site):
    live = await watch("<button onclick=\"post('/order').then(() => say('Sent'))\">Order</button>", "click Order")
    await live.press("Take over")
    await live.sees("status", "You are in control")
    await live.click_in_picture(page, "button")
    await expect(page._window.tab.page.get_by_text("Sent")).to_be_visible()
    await live.press("Hand back")
    assert (await live.run).steps[-1].outcome.refusal == "repeat"
    assert len(site.posts()) == 1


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


async def test_changed_data_and_notes_reach_the_model(watch, model):
    model.script(call("extract", what="the items"), call("sql", query="SELECT sum(Price) AS total FROM rows"), finish())
    table = "<table><tr><th>Item<th>Price<tr><td>Tea<td>4<tr><td>&lt;img src=x&gt;<td>12</table>"
    live = await watch(table, "total the prices", model=model.name, crew="model", enable="sql")
    await live.press("Step")
    await live.sees("data", "<img src=x>")
    await live.viewer.get_by_text("Edit").click()
    await live.submit("Data", "[{", "Use this data")
    await live.sees("trouble", "not JSON")
    await live.submit("Data", '[{"Price": 700}, {"Price": 77}]', "Use this data")
    await live.submit("New note", "prices are in euros", "Add")
    await live.sees("steps", "A person changed the data")
    await live.press("Resume")
    assert (await live.run).steps[1].outcome.data == [{"total": 777}]
    assert "prices are in euros" in model.requests[1].text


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
        (404, ("GET", go), {}),
        (400, ("POST", go, "[1]"), {"Origin": ours}),
        (400, ("POST", f"{address.path}do/input", '{"given": {"kind": "key", "text": "a"}}'), {"Origin": ours}),
    ]:
        assert await asyncio.to_thread(status, *arguments, **headers) == expected, (arguments, headers)
    await live.press("Stop")
    result = await live.run
    assert (result.status, result.steps, site.posts()) == ("stuck", [], [])
    await live.sees("call", "Stopped because a person")
