"""The Python API: observing, finding, acting and extracting on a page."""

import json
import re

import pytest
from invoices import WRITE_OFF, Invoices
from pydantic import BaseModel

import surefoot
from surefoot.api.internal import replay_here

PEOPLE = """<title>People</title><table><tr><th></th><th>Name</th><th>Age</th><th></th></tr>
<tr><td><input type=checkbox></td><td>Bob</td><td>41</td><td><button onclick="post('/deleteBob')">Delete</button></td></tr>
<tr><td><input type=checkbox></td><td>Ann</td><td>35</td><td><button onclick="post('/deleteAnn')">Delete</button></td></tr>
</table><p style="margin-top: 3000px">Parcels that are lost on the way are replaced free of charge.</p><a href="/end">The end</a>"""

FORM = """<form method=post action=/save><label>Email <input name=email></label><label>Price <input name=price></label>
<button>Save</button></form>"""


async def test_observe_gives_the_viewport_or_everything(visit):
    page = await visit(PEOPLE)
    seen, everything = await page.observe(), await page.observe(all=True)
    assert "Bob" in str(seen) and "The end" not in str(seen) and "The end" in str(everything)
    told = json.loads(json.dumps(seen.to_json()))
    assert (told["title"], told["viewport"], told["scroll"]["y"]) == ("People", {"width": 1280, "height": 800}, 0)
    button = next(each for each in told["elements"] if each["name"] == "Delete")
    assert (button["tag"], button["role"], button["text"]) == ("button", "button", "Delete")
    assert button["centre"]["x"] == button["bounds"]["x"] + button["bounds"]["width"] / 2


async def test_a_selector_leads_back_to_its_element(visit):
    page = await visit(PEOPLE)
    [found, *_] = await page.find("Delete in Bob's row")
    again = await page.do("hover", target=await page.selector(found.element.ref))
    assert found.element.ref in again.summary


async def test_find_gives_each_match_with_its_row(visit):
    page = await visit(PEOPLE)
    assert ["Ann" in each.context and "35" in each.context for each in await page.find("Ann")] == [True]
    first = (await page.find("Delete in Ann's row"))[0]
    assert first.element.role == "button" and "Ann" in first.context
    assert re.fullmatch(r'[\d.]+ @e\d+ \w+ "35" in: .*Ann.*', str(await page.find("35")))
    assert "replaced free of charge" in str(await page.find("lost on the way"))


async def test_act_does_the_steps_said_and_no_more(visit, site):
    page = await visit(FORM)
    outcome = await page.act("set Price to 5")
    assert outcome.ok and outcome.value == "5" and not site.posts()
    outcome = await page.act("fill Email with a@b.example and press Enter")
    assert site.posts() == [{"email": "a@b.example", "price": "5"}]
    assert outcome.ok and [step.action for step in outcome.steps] == ["fill", "press"]
    assert str(outcome).count("POST /save -> 200") == 1 and "Thank you." in str(outcome)


async def test_act_says_what_it_did_not_do(visit, site):
    page = await visit(FORM)
    outcome = await page.act("fill Price with 7, then click 98765")
    assert not outcome.ok and not outcome.refusal and "98765" in outcome.problem and not site.posts()
    page = await visit(PEOPLE)
    outcome = await page.act("click Delete")
    assert outcome.refusal and "Bob" in str(outcome) and "Ann" in str(outcome) and not site.posts()


async def test_a_secret_stays_hidden_from_later_commands(visit, site):
    page = await visit(FORM)
    assert (await page.act("fill Email with {CODE}", secrets={"CODE": "s3cr3t-value"})).ok
    assert "s3cr3t" not in json.dumps((await page.observe()).to_json())
    await page.act("click Save")
    assert site.posts()[0]["email"] == "s3cr3t-value"


async def test_extract_gives_typed_rows_or_raises(visit):
    class Person(BaseModel):
        name: str
        age: int

    page = await visit(PEOPLE)
    assert await page.extract("the people", list[Person]) == [Person(name="Bob", age=41), Person(name="Ann", age=35)]
    await visit("<p>Nothing to see.</p>")
    with pytest.raises(surefoot.SurefootError, match="no table"):
        await page.extract("the people", list[Person])


async def test_what_is_not_loaded_is_pointed_to_and_reached(visit):
    page = await visit("""<body><ul id=list></ul><script>
        const more = () => { for (let n = 0; n < 20; n++) list.insertAdjacentHTML("beforeend",
            `<li style="height: 60px"><b>Parcel P-${100 + list.children.length}</b> <button>Track</button>`) };
        more(); onscroll = () => scrollY + 900 > document.body.scrollHeight && more()</script>""")
    missed = await page.find("P-150")
    assert not missed and 'act "scroll to P-150"' in str(missed)
    assert (await page.act("scroll to P-150")).ok and await page.find("P-150")


async def test_text_that_could_be_meant_gets_a_ref_and_the_rest_is_not_tried(visit, site):
    page = await visit("<p>Slot</p><hr><p>Slot</p>" + FORM)
    said = str(await page.act("click Slot, then click Save"))
    assert said.count("@e") == 2 and said.endswith("not tried: click Save") and not site.posts()


async def test_steps_taken_by_hand_replay_as_a_recipe(visit, site, tmp_path):
    page = await visit(FORM)
    await page.act("click 98765")
    await page.act("fill Price with 5, then click Save")
    await page.save_recipe(tmp_path / "price.yaml")
    assert (await page.run(tmp_path / "price.yaml", url=site.url)).status == "done"
    assert site.posts() == [{"email": "", "price": "5"}] * 2


async def test_a_closed_page_says_so(page):
    await page.close()
    with pytest.raises(surefoot.UsageError, match="closed"):
        await page.observe()


async def test_the_sync_form_works_while_a_loop_is_running(site):
    with surefoot.Browser() as browser:
        page = browser.open(site.page("/", FORM))
        assert page.act("fill Email with a@b.example, then click Save").ok
    assert site.posts() == [{"email": "a@b.example", "price": ""}]
    with pytest.raises(surefoot.UsageError, match="closed"):
        page.observe()


async def test_a_fault_and_a_doubt_are_each_told_once(visit, site):
    form = """<form method=post action=/save><label>Code <input name=code {}></label>{}<button>Save</button></form>
    <p>Ann <button>Edit</button></p><p>Bo <button>Edit</button></p>"""
    site.route(
        "POST", "/save", form.format("aria-invalid=true aria-describedby=e", "<p id=e role=alert>Invalid code.</p>")
    )
    page = await visit(form.format("", ""))
    assert str(await page.act("click Edit")).count("Ann") == 1
    assert (await page.act("click Save")).problem.count("Invalid code.") == 1


async def test_a_variables_value_is_never_read_as_steps(visit, site):
    page = await visit(FORM)
    values = {"NICK": "<b>Mar</b>", "PRICE": "5, then click Save"}
    result = await page.run("fill Email with {NICK}, fill Price with {PRICE} and click Save", variables=values)
    assert result.status == "done" and site.posts() == [{"email": "<b>Mar</b>", "price": "5, then click Save"}]


async def test_on_an_open_page_a_recipes_own_limit_asks_for_no_preview(page, site, tmp_path):
    invoices, passes = Invoices(site, 1), []
    await page.exec(WRITE_OFF, url=invoices.url, save=tmp_path / "chore.yaml")
    invoices.update({f"N-{at}": "Overdue" for at in range(11)})
    await page.do("reload")
    page.subscribe(lambda event: passes.append(event.text) if event.kind == "pass" else None)
    result = await replay_here(page, tmp_path / "chore.yaml", {})
    assert (result.status, passes, len(invoices.sent)) == ("needs_human", [], 1 + 10)
