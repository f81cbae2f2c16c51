"""What a person does in the picture of the live page, and how the run goes on from it."""

import pytest
from invoices import WRITE_OFF, Invoices, statuses
from sites import html, redirect

GOAL = "set Name to Ada, set City to Leeds, then click Place order"
ORDER = """<a href=/terms>Terms</a> <a href=/terms target=_blank id=tab>Terms in a tab</a>
<form method=post action=/order><label>Name <input name=name></label> <label>City <input name=city></label>
<button>Place order</button></form>"""
FORGETFUL = ORDER.replace("<form", "<form autocomplete=off")
SENT = {"name": "Ada", "city": "Leeds"}


@pytest.fixture(autouse=True)
def shop(site):
    site.route("POST", "/order", redirect("/thanks"))
    site.page("/thanks", "<h1>Your order is placed</h1>")
    site.page("/terms", "<h1>Terms</h1><label>City <input></label>")


async def look_at_the_terms(live, page, link="a:not(#tab)"):
    await live.take_over()
    await live.click_in_picture(page, link)
    await live.sees("call", "Hand back returns to /.")


@pytest.mark.parametrize(
    ("markup", "link"),
    [(ORDER, "a:not(#tab)"), (FORGETFUL, "a:not(#tab)"), (ORDER, "#tab")],
    ids=["restored", "emptied", "tab"],
)
async def test_a_look_at_another_page_leaves_the_run_where_it_was(watch, page, site, markup, link):
    live = await watch(markup, GOAL)
    await live.step_to('fill "Name"', 'fill "City"')
    await look_at_the_terms(live, page, link)
    await live.hand_back()
    result = await live.finish()
    assert (result.status, site.posts()) == ("done", [SENT]), result.reason


async def test_back_goes_back_and_a_recipe_goes_on_with_what_was_typed(watch, page, site):
    assert (await page.run(GOAL, url=site.page("/", FORGETFUL))).status == "done"
    live = await watch(FORGETFUL, GOAL)
    await live.step_to("Name", "City")
    await live.take_over()
    await live.click_in_picture(page, "[name=city]")
    await live.viewer.keyboard.type("York")
    await live.click_in_picture(page, "a:not(#tab)")
    await live.sees("address", "/terms")
    await live.press("Back")
    await live.sees("call", "The run will go on from this page")
    await live.hand_back()
    result = await live.finish()
    assert (result.status, site.posts()[1:]) == ("done", [SENT | {"city": "York"}]), result.reason
    assert {each.by for each in result.steps} == {"recipe"}


async def test_a_person_may_lead_the_run_to_another_page(watch, page, site):
    site.page("/terms", ORDER)
    live = await watch("<a href=/terms>New order</a>", GOAL)
    await look_at_the_terms(live, page)
    await live.hand_back("Go on from this page")
    assert ((await live.finish()).status, site.posts()) == ("done", [SENT])


async def test_the_run_waits_if_its_page_cannot_be_brought_back(watch, page, site):
    live = await watch(html(ORDER, **{"Cache-Control": "no-store"}), GOAL)
    await live.step_to('fill "Name"', 'fill "City"')
    await look_at_the_terms(live, page)
    site.page("/", "<h1>This form has expired</h1>")
    await live.hand_back()
    await live.sees("call", 'could not be brought back whole: textbox "Name" is not as it was')


@pytest.mark.parametrize("held", ["City", "Place order"])
async def test_an_order_finished_by_hand_is_placed_once_and_told(watch, page, site, held):
    live = await watch(ORDER, GOAL)
    await live.step_to("Name", "City", *["Place order"] * (held != "City"))
    await live.take_over()
    await live.click_in_picture(page, "[name=city]")
    await live.viewer.keyboard.press("Control+a")
    await live.viewer.keyboard.type("York")
    await (live.viewer.keyboard.press("Enter") if held == "City" else live.click_in_picture(page, "button"))
    await live.sees("steps", 'A person clicked button "Place order"; POST /order -> 303')
    await live.hand_back()
    result = await live.finish()
    assert (result.status, site.posts()) == ("done", [SENT | {"city": "York"}]), result.reason
    assert [(each.label, each.status) for each in result.changes] == [
        ('a person\'s click on "Place order"', "accepted")
    ]


async def test_a_value_of_the_runs_that_a_person_did_not_send_is_named(watch, page, site):
    live = await watch(FORGETFUL, GOAL)
    await live.step_to("Name", "City")
    await look_at_the_terms(live, page)
    await live.press("Back")
    await page._window.tab.page.get_by_label("Name").wait_for()
    await live.sees("call", "The run will go on from this page")
    await live.click_in_picture(page, "[name=city]")
    await live.viewer.keyboard.type("Leeds\n")
    await live.hand_back()
    assert "A person left Name empty." in (await live.finish()).reason
    assert site.posts() == [SENT | {"name": ""}]


async def test_an_order_that_the_site_refuses_a_person_is_not_taken_as_placed(watch, page, site):
    site.route("POST", "/order", "<p role=alert>Error: the card was declined.</p>")
    live = await watch(ORDER, GOAL)
    await live.step_to("Name", "City", "Place order")
    await live.take_over()
    await live.click_in_picture(page, "button")
    await live.sees("steps", "the card was declined")
    await live.hand_back()
    assert (await live.finish()).status == "failed"


async def test_a_run_that_cannot_follow_a_person_says_first_what_they_sent(watch, page, site):
    site.page("/terms", ORDER)
    live = await watch("<a href=/terms>New order</a>", f"click New order, {GOAL}")
    await look_at_the_terms(live, page)
    await live.click_in_picture(page, "button")
    await live.sees("address", "/thanks")
    await live.hand_back()
    result = await live.finish()
    assert (result.status, len(site.posts())) == ("needs_human", 1)
    assert result.reason.startswith('This went through: a person\'s click on "Place order" (POST /order -> 303).')


async def test_a_persons_own_record_does_not_take_the_place_of_the_runs(watch, page, site):
    site.route("POST", "/order", redirect("/"))
    live = await watch(ORDER, GOAL)
    await live.step_to("Name")
    await live.take_over()
    await live.click_in_picture(page, "[name=name]")
    await live.viewer.keyboard.type("Zed\n")
    await live.sees("steps", "POST /order")
    await live.hand_back()
    await live.press("Resume")
    await live.sees("call", "the run may send that form again")
    assert ((await live.finish()).status, site.posts()) == ("done", [{"name": "Zed", "city": ""}, SENT])


async def test_a_recipe_counts_a_persons_press_as_its_own_step(watch, page, site):
    assert (await page.run(GOAL, url=site.page("/", ORDER))).status == "done"
    live = await watch(ORDER, GOAL)
    await live.step_to("Name", "City", "Place order")
    await live.take_over()
    await live.click_in_picture(page, "button")
    await live.hand_back()
    result = await live.finish()
    assert (result.status, site.posts(), result.steps[-1].by) == ("done", [SENT] * 2, "recipe"), result.reason


async def test_a_change_that_a_person_makes_in_its_block_is_proved(watch, page, site):
    invoices = Invoices(site, 2)
    live = await watch(lambda _: invoices.listing(), WRITE_OFF, by=page.exec)
    await live.step_to("rows", "Step shows", "INV-100")
    await live.take_over()
    await live.click_in_picture(page, "button >> nth=0")
    await live.sees("steps", "POST /act")
    await live.hand_back()
    assert (statuses(await live.finish()), invoices.sent) == (["proved"] * 2, ["INV-100", "INV-101"])
