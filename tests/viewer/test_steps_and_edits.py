"""Step, Stop and a person's edits, on the live page."""

import io
import threading

import pytest
from invoices import Invoices
from PIL import Image
from playwright.async_api import expect
from sites import html, redirect, until

FORM = """<form method=post action=/save><label>Name <input name=name></label> <label>City <input name=city></label>
<button>Save</button></form>"""
RATES = """<label>Code <input id=code></label> <button onclick="rate.textContent = 'rate of ' + code.value">Look up</button>
<table><tr><th>Item<th>Rate<tr><td>Tea<td id=rate>none<tr><td>Milk<td>flat</table>"""


@pytest.mark.parametrize("options", [{"screenshots": True}, {"screenshots": True, "asks": ["confirm"]}])
async def test_step_take_over_and_stop_hold_whatever_else_is_asked_for(watch, site, options):
    live = await watch(FORM, "set Name to Ada, set City to Leeds, then click Save", **options)
    await live.step_to('fill "Name"', 'fill "City"')
    await live.take_over()
    await live.hand_back()
    await live.step_to('click "Save"')
    await live.press("Stop")
    result = await live.run
    assert (result.status, len(result.steps), site.posts()) == ("stuck", 2, [])


async def test_stop_ends_a_preview(watch, page, site):
    may_load = threading.Event()
    site.page("/a", lambda _: may_load.wait(60) and html("<a href=/b>B</a>"))
    site.page("/b", FORM)
    code = 'click("A")\nclick("B")\nwith change("Save"):\n    click("Save")'
    live = await watch("<a href=/a>A</a>", code, asks=["confirm"], by=page.exec)
    await live.press("Resume")
    await until(lambda: site.gets("/a"))
    await live.press("Stop")
    await live.sees("status", "Stopping")
    may_load.set()
    assert ((await live.run).status, site.gets("/b")) == ("stuck", [])


@pytest.mark.parametrize(("order", "sent"), [(("type", "edit"), "Edited"), (("edit", "type"), "Typed")])
async def test_the_later_of_two_corrections_wins(watch, page, site, order, sent):
    live = await watch(FORM, "set City to Leeds, then click Save")
    await live.step_to('fill "City"')
    for way in order:
        if way == "edit":
            await live.submit("Text", "Edited", "Change")
            await live.sees("steps", "A person changed")
        else:
            await live.take_over()
            await live.click_in_picture(page, "[name=city]")
            await live.viewer.keyboard.type("Typed")
            await live.hand_back()
    result = await live.finish()
    assert (result.status, site.posts()) == ("done", [{"name": "", "city": sent}])
    assert result.reason.endswith(f'A person set City to "{sent}".')


@pytest.mark.parametrize(("codes", "way"), [("ABC", "edit"), ("AAA", "edit"), ("ABC", "type"), ("ABC", "type over")])
async def test_a_correction_in_a_loop_that_only_reads_lasts_one_round(watch, page, codes, way):
    code = f"""found = []
for code in "{codes}":
    fill("Code", code)
    click("Look up")
    found.append(rows()[0]["Rate"])
done(data=found)"""
    live = await watch(RATES, code, by=page.exec)
    await live.step_to('fill "Code"', *['click "Look up"'] * (way == "type over"))
    if way == "edit":
        await live.submit("Text", "X", "Change")
    else:
        await live.take_over()
        await live.click_in_picture(page, "#code")
        await live.viewer.keyboard.press("Control+a")
        await live.viewer.keyboard.type("X")
        await live.hand_back()
    result = await live.finish()
    assert (result.status, result.data) == ("done", [f"rate of {each}" for each in "X" + codes[1:]])


async def test_a_change_that_a_person_has_corrected_is_not_called_lost(watch, page, site):
    def shown(_):
        city = site.posts()[-1]["city"] if site.posts() else "Hull"
        return html(f"<table><tr><th>Name<th>City<tr><td>Ada<td>{city}<tr><td>Bob<td>Bath</table>{FORM}")

    site.route("POST", "/save", redirect("/"))
    code = """if rows()[0]["City"] != "Leeds":
    with change("Move Ada"):
        fill_form({"City": "Leeds"}, submit="Save")"""
    live = await watch(shown, code, by=page.exec)
    await live.step_to("rows", "Step shows", "fill form")
    await live.submit("City", "York", "Change")
    result = await live.finish()
    assert (result.status, result.changes[0].status, len(site.posts())) == ("needs_human", "unknown", 1)
    assert "a person changed one of its values" in result.reason


async def test_data_can_be_edited_only_until_the_program_has_it(watch, page):
    code = 'first = rows()\nclick("Look up")\nsecond = rows()\nclick("Look up")\ndone(data=[len(first), len(second)])'
    live = await watch(RATES, code, by=page.exec)
    await live.step_to("rows", "Step shows")
    await live.viewer.get_by_text("Edit").click()
    await live.submit("Data", '[{"Item": "Tea"}]', "Use this data")
    await live.sees("trouble", "not rows like")
    await live.submit("Data", "[]", "Use this data")
    await live.step_to('click "Look up"', "rows", "Step shows", 'click "Look up"')
    await live.sees("data", "Milk")
    await expect(live.viewer.get_by_text("Edit")).to_have_count(0)
    assert not await live.viewer.evaluate("send('data', {number: 3, text: '[]'})")  # as from a page that is behind
    await live.sees("trouble", "can no longer be changed")
    assert (await live.finish()).data == [0, 2]


async def test_the_program_shows_from_the_start_with_the_right_line_and_step_keeps_the_focus(watch, page):
    live = await watch(RATES, 'click("Look up")\nfor row in rows():\n    fill("Code", row["Item"])', by=page.exec)
    await live.sees("program", "for row in rows():")
    step = live.viewer.get_by_role("button", name="Step")
    await step.focus()
    for call, line in [("Look up", "click"), ("rows", "rows()"), ("Step shows", "rows()"), ("Code", "fill")]:
        await live.viewer.keyboard.press("Enter")
        await live.sees("call", call)
        await live.sees("program [aria-current]", line)
        await expect(step).to_be_focused()


async def test_after_stop_the_verdict_names_the_records_of_rows(watch, page, site):
    invoices = Invoices(site)
    live = await watch(
        lambda _: invoices.listing(), 'for row in rows():\n    click("Write off", row=row)', by=page.exec
    )
    await live.step_to("rows", "Step shows", "INV-100", "INV-101", "INV-102")
    await live.press("Stop")
    went = (await live.run).reason.partition("This went through: ")[2]
    assert went == 'click "Write off" for INV-100; click "Write off" for INV-101.'


async def test_after_stop_the_verdict_names_new_records_by_what_was_entered(watch, page, site):
    site.route("POST", "/save", redirect("/"))
    code = 'for name in ("Ada", "Bob", "Cy"):\n    fill("Name", name)\n    click("Save")'
    live = await watch(FORM, code, by=page.exec)
    await live.step_to(*["Name", "Save"] * 2, "Name")
    await live.press("Stop")
    await live.sees("call", 'This went through: click "Save" with "Ada"; click "Save" with "Bob".')


async def test_save_writes_nothing_after_steering(watch, tmp_path):
    live = await watch(FORM, "set City to Leeds, then click Save", save=tmp_path / "city.yaml")
    await live.step_to('fill "City"')
    await live.submit("Text", "York", "Change")
    result = await live.finish()
    assert (result.status, result.learned, (tmp_path / "city.yaml").exists()) == ("done", False, False)
    await live.sees("steps", "city.yaml was not written, since there is no recipe. A person changed what it did.")


SHOWN = {
    "text": "<p>{}</p>",
    "field": "<input value={}>",
    "hidden from readers": "<p aria-hidden=true>{}</p>",
    "named otherwise": "<button aria-label=Copy>{}</button>",
    "behind a dialog": "<p>{}</p><dialog id=d>Hello <button>Close</button></dialog><script>d.showModal()</script>",
}


@pytest.mark.parametrize("markup", SHOWN.values(), ids=SHOWN)
async def test_no_frame_of_the_live_picture_shows_a_secret(watch, markup):
    """The secret alone is red, and a green mark says that the picture is of this page."""
    style = "<style>p, input, [aria-label] { color: red; font: bold 40px sans-serif } h1 { color: lime }</style>"
    live = await watch(
        f"{style}<h1>Keys</h1>{markup.format('k-1234-abcd')}", "scroll down", secrets={"KEY": "k-1234-abcd"}
    )

    async def has_come():
        answer = await live.viewer.request.get(f"{live.url}picture/0")
        colours = (
            Image.open(io.BytesIO(await answer.body())).convert("RGB").getcolors(1 << 24)
            if answer.status == 200
            else []
        )
        assert not [each for _, each in colours if each[0] > 180 and max(each[1:]) < 80]
        return any(green > 180 and max(red, blue) < 80 for _, (red, green, blue) in colours)

    await until(has_come)
    await expect(live.viewer.locator("#picture")).to_be_visible()
