"""A whole form in one call, and part of a text."""

import pytest

from surefoot.skills.forms import fill_form
from surefoot.skills.text import edit_text

pytestmark = pytest.mark.shares_a_window

TABS = """<form method=post><div role=tablist onclick="open_(event.target)">
    <button type=button role=tab aria-selected=true data-of=one>General</button>
    <button type=button role=tab data-of=two>Contact</button></div>
    <div id=one><label>Company name <input name=company></label> <label>City <input name=city id=city></label>
      <label>Seats <input name=seats type=number></label></div>
    <div id=two hidden><label>Name <input name=person></label> <label><input type=checkbox name=news> News</label>
      <label>Country <select name=country onchange="city.value = ''"><option>UK<option>Norway</select></label></div>
    <details><summary>More</summary><label>Notes <input name=notes></label></details><button>Save</button></form>
    <script>const open_ = (tab) => { for (const each of tab.parentNode.children)
      window[each.dataset.of].hidden = (each.ariaSelected = each === tab) === false }</script>"""


async def test_a_label_that_is_only_part_of_a_name_holds_back_the_steps_writes(show, driver, site):
    form = "<form method=post><label>Delete after days <input name=d></label><button>Save</button></form>"
    await show(form)
    outcome = await driver.do(fill_form, fields={"Days": "3"}, submit="Save")
    assert not outcome.ok and "only a part" in outcome.summary + outcome.problem and site.posts() == []
    await show(form)
    assert (await driver.do(fill_form, fields={"Delete after days": "3"}, submit="Save")).ok
    assert site.posts() == [{"d": "3"}]


async def test_fields_on_other_tabs_and_in_folds_are_found(show, driver, site):
    await show(TABS)
    fields = {"Name": "Ada", "Seats": 12, "News": True, "Notes": "Soon"}
    assert (outcome := await driver.do(fill_form, fields=fields, submit="Save")).ok, outcome
    assert site.posts() == [
        {"company": "", "city": "", "seats": "12", "person": "Ada", "news": "on", "country": "UK", "notes": "Soon"}
    ]


async def test_nothing_is_sent_once_a_value_has_been_undone_or_a_field_is_missing(show, driver, site):
    await show(TABS)
    undone = await driver.do(fill_form, fields={"City": "Leeds", "Country": "Norway"}, submit="Save")
    assert undone.problem.startswith("City no longer holds its value") and "not pressed" in undone.problem
    missing = await driver.do(fill_form, fields={"City": "Leeds", "Shoe width": "wide"}, submit="Save")
    assert missing.problem.startswith("Shoe width:") and not site.posts()


async def test_editing_and_appending_keep_the_rest(show, driver):
    mention = '<span contenteditable="false">@Ada</span>'
    await show(f"""<div id=story contenteditable aria-label=Post>Ask {mention} about <b>the</b> noon plan</div>
        <textarea id=notes aria-label=Notes>a:\n  one\n  two</textarea>
        <input id=mail type=email aria-label=Mail value=ada@old.example>""")
    for target, old, new in (
        ("Post", "noon", "late"),
        ("Notes", "one", "1"),
        ("Mail", "old", "new"),
        ("Post", "Ask ", ""),
    ):
        assert (outcome := await driver.do(edit_text, target=target, old=old, new=new)).ok, outcome
    assert (await driver.do("fill", target="Post", text=" today", append=True)).ok
    assert (await driver.do(edit_text, target="Notes", old="three", new="3")).refusal == "absent"
    assert (await driver.do(edit_text, target="Notes", old="  ", new="")).refusal == "ambiguous"
    assert await driver.window.tab.evaluate("[story.innerHTML, notes.value, mail.value]") == [
        f"{mention} about <b>the</b> late plan today",
        "a:\n  1\n  two",
        "ada@new.example",
    ]


async def test_a_missing_label_is_not_taken_to_mean_a_field_that_has_just_been_set(show, driver, site):
    await show("<form method=post><label>Medication <input name=drug></label><button>Save</button></form>")
    outcome = await driver.do(fill_form, fields={"Medication": "Aspirin", "Pharmacy": "Boots"}, submit="Save")
    assert outcome.problem.startswith("Pharmacy: nothing on the page is clearly") and not site.posts()
    assert (await driver.look()).fields[0].value == "Aspirin"
