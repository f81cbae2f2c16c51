"""The service's pages, worked in a real browser as a person works them."""

import asyncio
import re

import pytest
from accounts_site import PASSWORD, PAY, WRITE_OFF
from playwright.async_api import expect
from scripted_models import program
from serving import TOKEN

from surefoot.api.internal import window_of
from surefoot.recipes.files import read_recipe

expect.set_options(timeout=45_000)


@pytest.fixture
async def tab(api, page):
    """Has logged in by the link that the command prints. No page may load anything from elsewhere, or break its policy."""
    tab, faults = window_of(page).tab.page, []
    tab.on("request", lambda request: request.url.startswith((api.url, "blob:", "data:")) or faults.append(request.url))
    tab.on("pageerror", faults.append)
    tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    await tab.goto(f"{api.url}/login#{TOKEN}")
    await expect(tab.get_by_role("heading", name="Chores", exact=True)).to_be_visible()
    yield tab
    await tab.goto("about:blank")
    assert faults == []


def click(tab, name, role="button"):
    return tab.get_by_role(role, name=name, exact=True).first.click()


def shows(tab, text):
    return expect(tab.locator("main")).to_contain_text(text)


async def test_empty_pages_say_what_to_do_and_fit_a_phone(tab, api):
    await tab.set_viewport_size({"width": 360, "height": 700})
    for name, words in (
        ("Waiting", "Nothing is waiting"),
        ("Runs", "Open a chore to run it"),
        ("Changes", "Try fewer words"),
        ("API", "POST /api/recipes/{name}/runs"),
        ("Chores", "Make one from a goal"),
    ):
        await click(tab, name, "link")
        await shows(tab, words)
        assert await tab.evaluate("document.documentElement.scrollWidth") <= 360
    await click(tab, "Log out")
    await tab.goto(f"{api.url}/runs")
    await tab.get_by_label("Token").fill(TOKEN)
    await tab.keyboard.press("Enter")
    await shows(tab, "No runs yet")


async def test_a_chore_is_made_from_a_goal_named_scheduled_and_run_again(tab, api, office, folder, model, monkeypatch):
    monkeypatch.delenv("PASSWORD")
    monkeypatch.setenv("SUREFOOT_MODEL", model.name)
    model.script(program('log_in("mara", secret("PASSWORD"))', WRITE_OFF))
    await click(tab, "New chore", "link")
    await tab.get_by_label("What should it do?").fill("As mara, with {PASSWORD}, get rid of whatever is overdue")
    await tab.get_by_label("The address to start from").fill(office.url)
    await tab.get_by_label("Password, if").fill(PASSWORD)
    await click(tab, "Start")
    await expect(tab.get_by_alt_text("The page as it is now")).to_be_visible()
    await tab.get_by_label("Write off INV-101").uncheck()
    assert office.written_off == []
    await click(tab, "Approve")
    await tab.get_by_label("Name", exact=True).fill("../escape")
    await click(tab, "Keep the chore")
    await shows(tab, "only letters, digits")
    await tab.get_by_label("Name", exact=True).fill("write off")
    await tab.get_by_label("How often").select_option("Monday to Friday")
    await tab.get_by_label("Time zone").fill("Asia/Tokyo")
    await click(tab, "Keep the chore")
    await shows(tab, "At 07:00 on Monday through Friday (Asia/Tokyo)")
    assert (office.written_off, len(model.requests)) == (["INV-100", "INV-102"], 1)
    assert read_recipe(folder / "write-off.yaml").schedules[0].cron == "0 7 * * 1-5"
    assert PASSWORD not in (folder / "write-off.yaml").read_text() + model.requests[0].text

    await click(tab, "Run")
    await shows(tab, "Changed 1: 1 proved")
    await expect(tab.get_by_alt_text("The page at the end")).to_be_visible()
    await click(tab, "write-off", "link")
    await click(tab, "Remove")
    await shows(tab, "It runs only when it is asked to")
    assert (len(office.written_off), len(model.requests)) == (3, 1)


async def test_a_plan_is_approved_by_keyboard_and_its_labels_stay_text(tab, api, chore, office):
    office.invoices = {"<img src=x onerror=alert(1)>": "Overdue", "INV-2": "Overdue"}
    label = "Write off <img src=x onerror=alert(1)>"
    chore("tidy", WRITE_OFF, confirm=True)
    await asyncio.to_thread(api.run, "tidy")
    await tab.get_by_role("link", name=re.compile("Waiting 1")).click()
    await tab.get_by_label(label).focus()
    for key in ("Tab", "Space"):
        await tab.keyboard.press(key)
    await asyncio.to_thread(api.run, "tidy")  # the list is rendered anew, and what was unticked must stay so
    await expect(tab.get_by_role("button", name="Approve")).to_have_count(2)
    for key in ("Tab", "Enter"):
        await tab.keyboard.press(key)
    await shows(tab, "Changed 1: 1 proved")
    await shows(tab, label)
    assert office.written_off == [label.removeprefix("Write off ")]
    await click(tab, "Changes", "link")
    for words, count in (("IMG tidy", 1), ("%", 0)):
        await tab.get_by_role("textbox").fill(words)
        await click(tab, "Search")
        await expect(tab.get_by_role("link", name=label)).to_have_count(count)


async def test_a_sheet_runs_row_by_row_and_is_not_sent_twice_unasked(tab, api, chore, office):
    chore("pay", PAY, variables={"payee": None})

    async def upload(text):
        await tab.goto(f"{api.url}/chores/pay")
        file = {"name": "my payees.csv", "mimeType": "text/csv", "buffer": text.encode("utf-16")}
        await tab.get_by_label("A CSV or Excel file").set_input_files(file)
        await click(tab, "Run the rows")

    await upload("Name;Town\r\nAcme;Leeds\r\n")
    await expect(tab.get_by_role("alert")).to_contain_text("no column for {payee}")
    await upload("Payee;Town\r\nAcme;Leeds\r\nMüller;Köln\r\n")
    await shows(tab, "2 of 2 rows have ended: 2 done")
    await expect(tab.get_by_role("progressbar")).to_have_attribute("value", "2")
    await upload("Payee;Town\r\nAcme;Leeds\r\nBirch;York\r\n")
    await shows(tab, "1 of 1 rows have ended: 1 done")
    await shows(tab, "1 of its rows had been run before")
    assert office.paid == ["Acme", "Müller", "Birch"]
    await tab.goto(f"{api.url}/changes?q=payee+birch")
    await expect(tab.get_by_role("listitem")).to_have_text([re.compile("payee: Birch")])


def test_a_sheet_stops_when_row_after_row_fails_and_a_form_sent_twice_counts_once(api, chore):
    chore("check", 'fail(inputs["name"])', variables={"name": None})
    sheet = {"sheet": ("rows.csv", "name\n" + "\n".join("abcdefgh"))}
    first, second = (api.post("/chores/check/sheet", data={"key": "k"}, files=sheet) for _ in range(2))
    assert first.headers["Location"] == second.headers["Location"]
    reasons = [api.at_rest(each["run_id"])["reason"] for each in api.runs()]
    assert (len(reasons), sum("5 rows in a row failed" in each for each in reasons)) == (8, 3)
    assert (
        api.post("/chores/check/sheet", data={"key": "l"}, files={"sheet": ("a.csv", "a" * 10_000_001)}).status_code
        == 413
    )
