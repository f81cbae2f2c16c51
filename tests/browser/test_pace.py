"""A person's pace and a phone's touch, judged by the events that the page receives.

A busy machine only lengthens a gap, so the shortest one is what is held to the upper bound.
"""

import itertools
import math

import pytest

from surefoot.api.browser import Browser

PAGE = """<script>const log = [];
    for (const type of ["pointermove", "pointerdown", "pointerup", "touchstart", "click", "keydown", "input", "change"])
      addEventListener(type, ({type, timeStamp: at, clientX: x, clientY: y, pointerType: by}) => log.push({type, at, x, y, by}));
    </script><input aria-label=Name> <button style="position:absolute;left:700px;top:500px;width:200px;height:100px">Ring</button>
    <style>.menu a {display: none} .menu:hover a {display: block}</style><div class=menu>Account <a href=#>Orders</a></div>"""


@pytest.fixture(scope="module")
async def human():
    async with Browser(pace="human") as browser:
        yield browser


async def events(page, action, **params):
    assert (outcome := await page.do(action, **params)).ok, outcome
    return await page._window.tab.evaluate("log.splice(0)")


def of_type(log, kind):
    return [each for each in log if each["type"] == kind]


async def test_the_pointer_arcs_to_a_random_point_presses_and_leaves(human, site):
    page = await human.open(site.page("/", PAGE))
    clicks = [await events(page, "click", target="Ring") for _ in range(3)]
    downs, ups = ([of_type(log, kind)[0] for log in clicks] for kind in ("pointerdown", "pointerup"))
    assert min(up["at"] - down["at"] for down, up in zip(downs, ups, strict=True)) >= 59
    assert len({(each["x"], each["y"]) for each in downs}) == 3
    assert all(700 < each["x"] < 900 and 500 < each["y"] < 600 for each in downs)
    end = downs[0]
    way = [each for each in of_type(clicks[0], "pointermove") if each["at"] < end["at"]]
    length = math.hypot(end["x"], end["y"])
    off_the_line = max(abs(each["x"] * end["y"] - each["y"] * end["x"]) / length for each in way)
    assert len(way) > 5 and 0.02 < off_the_line / length < 0.15
    assert not await page._window.tab.evaluate("document.documentElement.matches(':hover')")
    await page.do("hover", target="Account")
    assert (await page.do("click", target="Orders")).ok


async def test_keys_come_at_a_persons_pace_and_a_long_text_is_hurried(human, site):
    page = await human.open(site.page("/", PAGE))

    async def gaps(text):
        keys = of_type(await events(page, "fill", target="Name", text=text), "keydown")[-len(text) :]
        return [later["at"] - earlier["at"] for earlier, later in itertools.pairwise(keys)]

    assert min(await gaps("Ada Lovelace")) >= 44
    assert min(await gaps("x" * 150)) < 44


async def test_the_fast_pace_sends_the_same_kinds_of_event(human, page, site):
    await page.do("navigate", url=site.page("/", PAGE))
    kinds = [
        {event["type"] for event in await events(each, "fill", target="Name", text="Al")}
        for each in (page, await human.open(site.url))
    ]
    assert kinds[0] == kinds[1] == {"pointermove", "pointerdown", "pointerup", "click", "keydown", "input", "change"}


async def test_a_phone_taps_also_on_a_page_that_it_shrinks(site):
    async with Browser(device="Pixel 7") as phone:
        for head in ("<meta name=viewport content='width=device-width, initial-scale=1'>", ""):
            page = await phone.open(site.page("/", head + PAGE.replace("<button", "<button onclick=\"say('Rung')\"")))
            log = await events(page, "click", target="Ring")
            assert of_type(log, "touchstart") and [each["by"] for each in of_type(log, "click")] == ["touch"]
            assert (await page.do("assert", check="text_contains=Rung")).ok
            assert (await page.do("fill", target="Name", text="Ada")).value == "Ada"
