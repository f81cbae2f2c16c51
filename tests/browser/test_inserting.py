"""Text is inserted in one piece only where no script could tell that from typing."""

import time

import pytest
from sites import html

import surefoot
from surefoot.browser.side_tab import call_isolated

FORM = "<form><div id=box><label>Name <input id=field {}></label></div><label>Other <input id=other></label></form>"
NOTE = "window.heard = (window.heard ?? 0) + 1"


async def keys_pressed_by(page, **params):
    """Counts them from a world of its own, so that the page has no listener for that."""
    tab = page._window.tab
    count = "() => { globalThis.keys = 0; addEventListener('keydown', () => globalThis.keys++, true) }"
    await call_isolated(tab, count, None)
    outcome = await page.do("fill", target="Name", **params)
    assert outcome.ok and outcome.value == params["text"], outcome
    return await call_isolated(tab, "() => globalThis.keys", None)


@pytest.mark.parametrize("attributes", ["", "value=old", "type=email value=old@example.org", "type=number value=7"])
async def test_a_field_that_nothing_listens_to_gets_no_keys_and_still_tells_of_its_change(visit, attributes):
    page = await visit(FORM.format(attributes) + "<script>field.onchange = () => say('now ' + field.value)</script>")
    text = "ada@example.org" if "email" in attributes else "1234"
    assert await keys_pressed_by(page, text=text) == 0
    assert f"now {text}" in str(await page.observe())


@pytest.mark.parametrize(
    "listening",
    [
        "field.addEventListener('keyup', hear)",
        "field.addEventListener('input', hear)",
        "box.addEventListener('keypress', hear, true)",
        "document.addEventListener('beforeinput', hear)",
        "addEventListener('keydown', hear)",
        "field.onkeydown = hear",
        "document.body.setAttribute('oninput', 'hear()')",
        "field.when('keydown').subscribe(hear)",
        "field.onfocus = () => field.addEventListener('keydown', hear)",
        "field.onfocus = () => setTimeout(() => (window.onkeyup = hear))",
        "field.onfocus = () => setTimeout(() => (window.onkeyup = hear), 20)",
        "document.body.appendChild(document.createElement('iframe')).contentWindow.addEventListener.call(field, 'keyup', hear)",
    ],
)
async def test_a_page_that_listens_hears_every_character(visit, listening):
    page = await visit(FORM.format("") + f"<script>const hear = () => {{ {NOTE} }}; {listening}</script>")
    assert (await page.do("fill", target="Name", text="Ada")).ok
    assert await page._window.tab.evaluate("window.heard") == 3


@pytest.mark.parametrize("mode", ["open", "closed"])
async def test_a_handler_inside_a_shadow_root_hears_every_character(visit, mode):
    inside = f"<label onkeyup='{NOTE}'>Name <input></label>"
    page = await visit(
        f'<div id=host></div><script>host.attachShadow({{mode: "{mode}"}}).innerHTML = "{inside}"</script>'
    )
    assert (await page.do("fill", target="Name", text="Ada")).ok
    assert await page._window.tab.evaluate("window.heard") == 3


async def test_a_listener_on_another_field_does_not_slow_this_one(visit):
    page = await visit(FORM.format("") + "<script>other.addEventListener('keydown', () => {})</script>")
    assert await keys_pressed_by(page, text="Ada") == 0


async def test_a_page_that_was_loaded_unseen_gets_keys(visit):
    page = await visit("")
    theirs = await page._window.context.browser.new_page()
    await theirs.set_content(FORM.format("") + f"<script>field.addEventListener('keyup', () => {{ {NOTE} }})</script>")
    async with await surefoot.attach(theirs) as attached:
        assert (await attached.do("fill", target="Name", text="Ada")).ok
    assert await theirs.evaluate("window.heard") == 3
    await theirs.close()


async def test_a_persons_pace_keeps_keys(site):
    async with surefoot.Browser(pace="human") as browser:
        assert await keys_pressed_by(await browser.open(site.page("/", FORM.format(""))), text="Ada") == 3


async def test_inserted_text_is_read_back(visit):
    page = await visit(FORM.format("maxlength=3"))
    assert (await page.do("fill", target="Name", text="Lovelace")).problem == 'the field holds "Lov" instead'
    for reaction in ("field.value = 'x'", "setTimeout(() => (field.value = 'x'), 100)"):
        page = await visit(FORM.format(f'onchange="{reaction}"'))
        assert (await page.do("fill", target="Name", text="Ada")).problem == 'the field holds "x" instead'


async def test_inserted_text_does_not_follow_the_focus_into_another_field(show, driver):
    field = (await show(FORM.format(""))).fields[0]
    tab, input = driver.window.tab, driver.window.input
    assert (await input.click(field.node)).is_inert
    await tab.evaluate("other.focus()")
    await input.insert("secret", field.node)
    assert await tab.evaluate("field.value + other.value") == ""


@pytest.mark.parametrize("later", ["setTimeout(show, 200)", "fetch('/slow').then(show)"])
async def test_a_list_that_the_click_opens_late_is_still_waited_for(visit, site, later):
    site.page("/slow", lambda _: time.sleep(0.3) or html(""))
    page = await visit(f"""<label>City <input id=city onfocus="{later}" onblur="list.hidden = true"></label>
        <ul id=list role=listbox hidden style="position: absolute">
        <li role=option onmousedown="city.value = 'Paris, France'">Paris, France</ul>
        <script>const show = () => (list.hidden = false)</script>""")
    assert (await page.do("fill", target="City", text="Paris")).value == "Paris, France"
