"""Pausing and instructing from Python, and pointing at things."""

import asyncio

import pytest
from scripted_models import change, program
from sites import until

from surefoot.perception.view import view

BUTTONS = "".join(f"<button onclick=\"post('/{name}')\">{name}</button>" for name in ("Red", "Green", "Blue"))


def pressed(site):
    return [each.path for each in site.seen if each.method == "POST"]


async def test_a_paused_run_waits_off_the_clock_and_a_steered_one_teaches_no_recipe(page, site):
    async def is_held():
        return page._steering.holding

    url = site.page("/", BUTTONS)
    unsubscribe = page.subscribe(lambda event: event.kind == "write" and page.pause())
    run = asyncio.create_task(page.run("click Red, then click Green", url=url))
    await until(is_held)
    unsubscribe()
    assert pressed(site) == ["/Red"]
    assert page._steering._driver.budget.is_paused
    page.instruct("click Blue")
    await asyncio.to_thread(page.resume)
    assert ((await run).status, pressed(site)) == ("done", ["/Red", "/Green", "/Blue"])
    again = await page.run("click Red, then click Green", url=url)
    assert [each.by for each in again.steps] == ["builtin", "builtin"]


async def test_an_instruction_is_not_carried_out_after_a_failure_nor_by_the_next_run(page, site):
    page.instruct("click Blue")
    result = await page.run("click Red", url=site.page("/", BUTTONS), read_only=True)
    assert (result.status, result.notes) == ("failed", ["Not carried out: click Blue"])
    assert len((await page.run("scroll down")).steps) <= 1


async def test_a_model_decides_again_when_an_instruction_comes(page, site, steer, model):
    def interrupted(_):
        page.instruct("not Red after all: Green")
        return program(change('click("Red")'))

    result = await steer(BUTTONS, interrupted, program(change('click("Green")')))
    assert "The user has since added: not Red after all: Green" in model.requests[1].text
    assert (result.status, pressed(site)) == ("done", ["/Green"])
    assert "not Red after all" in model.reviews[-1].text


async def test_what_a_person_has_set_is_left_alone_until_the_next_commit(page, site):
    form = """<form onsubmit="post('/order', Object.fromEntries(new FormData(this))).then(() => say('Ordered.')); return false">
    <label><input type=radio name=size value=S onchange="this.form.note.value = 'light'"> Small</label>
    <label><input type=radio name=size value=L> Large</label><label>Note <input name=note></label><button>Order</button></form>"""
    code = 'for note in ("a", "b"):\n    check("Large")\n    fill("Note", note)\n    click("Order")'
    page._steering.take_over()
    run = asyncio.create_task(page.exec(code, url=site.page("/", form)))
    await until(lambda: page._steering.holding and page._steering._driver.with_a_person)
    await page._window.tab.page.get_by_label("Small").check()
    page._steering.hand_back()
    result = await run
    assert site.posts() == [{"size": "S", "note": "a"}, {"size": "L", "note": "b"}], result.reason
    assert result.status == "done" and result.reason.endswith("A person turned Small on.")


@pytest.mark.parametrize("more", ["<td>Leeds", ""])
async def test_a_lingering_pointer_says_which_is_meant_unless_it_is_our_own(page, site, driver, more):
    async def linger_on(selector):
        async def is_noticed():
            return (seen := (await driver.look()).attended) and seen.name == name

        name = await page._window.tab.page.locator(selector).inner_text()
        await page._window.tab.page.hover(selector)
        await until(is_noticed)

    rows = "".join(
        f"<tr><td id={name}>{name}{more}<td><button onclick=\"post('/{name}')\">Archive</button>"
        for name in ("Ann", "Bob", "Cy")
    )
    page._window.track_pointer()
    await page.do("navigate", url=site.page("/", f"<table><tr><th>Name<th>{rows}</table>{BUTTONS}"))
    assert (await page.do("click", target="Archive")).refusal == "ambiguous"

    await linger_on("#Bob")
    assert (await page.act("click Archive")).ok
    await asyncio.sleep(0.4)  # long enough for our own pointer's stay to count, if it did
    assert not (await page.act("click this one")).ok

    await linger_on("text=Blue")
    assert "Blue" in view(await driver.look(), budget=85)
    assert "Red" not in view(await driver.look(), budget=85)
    assert (await page.act("click this one")).ok
    assert pressed(site) == ["/Bob", "/Blue"]


async def test_a_finger_that_stays_says_which_is_meant(page, site, driver):
    async def is_noticed():
        return (await driver.look()).attended

    page._window.track_pointer()
    await page.do("navigate", url=site.page("/", BUTTONS))
    tab = page._window.tab
    box = await tab.page.get_by_text("Green").bounding_box()
    finger = {"x": box["x"] + 5, "y": box["y"] + 5}
    await tab.session.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [finger]})
    await until(is_noticed)
    await tab.session.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})
    assert (await page.act("click this one")).ok
    assert pressed(site) == ["/Green"]
