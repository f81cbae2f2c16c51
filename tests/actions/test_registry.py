"""The registry, users' own actions, events, and the actions that check, wait and take note."""

import pytest
from PIL import Image
from pydantic import BaseModel, Field

import surefoot
from surefoot.actions.registry import registry


@pytest.fixture
def own_actions():
    before = {each.name for each in registry}
    yield
    for name in {each.name for each in registry} - before:
        registry.remove(name)


def test_every_action_has_a_description_and_takes_an_intent():
    for action in registry:
        assert action.description and "intent" in action.schema.model_json_schema()["properties"], action.name


async def test_bad_parameters_name_the_field(driver):
    for action, params, said in (
        ("click", {}, "target: Field required"),
        ("click", {"target": "Save", "buton": "left"}, "buton:"),
        ("scroll", {"direction": "sideways"}, "direction:"),
        ("assert", {"check": "colour=red"}, "check:"),
        ("if", {"check": "js=true", "then": ["click"]}, "then.0:"),
        ("note", {"text": "x" * 2001}, "text:"),
        ("clik", {}, "did you mean 'click'?"),
    ):
        outcome = await driver.do(action, **params)
        assert outcome.refusal == "invalid" and said in outcome.summary, outcome


class Order(BaseModel):
    item: str
    count: int = Field(gt=0)


async def test_users_own_actions(show, page, site, own_actions):
    @surefoot.action
    def double(number: int) -> int:
        """Twice a number."""
        return 2 * number

    @surefoot.action(name="order", description="Orders something.")
    async def place(wanted: Order, ctx: surefoot.ActionContext):
        await ctx.do("fill", target="Item", text=f"{wanted.count} {wanted.item}")
        await ctx.do("click", target="Buy")

    @surefoot.action
    def faulty(target: str):
        raise KeyError(target)

    await show("<form method=post><input name=item aria-label=Item><button>Buy</button></form>")
    assert (await page.do("double", number="21", intent="see")).data == 42
    assert registry["double"].description == "Twice a number."
    assert "count:" in (await page.do("order", item="mugs", count=0)).summary
    ordered = await page.do("order", item="mugs", count=2)
    assert [each.fate for each in ordered.writes] == ["accepted"] and site.posts() == [{"item": "2 mugs"}]
    assert (await page.do("faulty", target="moon")).problem == "faulty raised KeyError: 'moon'"
    with pytest.raises(surefoot.UsageError, match="built-in"):
        surefoot.action(name="click")(double)
    with pytest.raises(surefoot.UsageError, match="async def"):
        surefoot.action(name="idle")(lambda ctx: None)


async def test_anyone_can_follow_the_events(show, page):
    await show("""<input aria-label=Name><button onclick="post('/save')">Save</button>""")
    heard = []

    async def listen(event):
        heard.append((event.kind, event.step.action, event.depth))

    page.subscribe(lambda event: 1 / 0)
    stop = page.subscribe(listen)
    await page.do("fill_form", fields={"Name": "Ada"})
    await page.do("click", target="Save")
    await page.do("assert", check="text_contains=Nowhere")
    stop()
    await page.do("click", target="Save")
    assert heard == [
        *(("start", "fill_form", 0), ("start", "fill", 1), ("success", "fill", 1), ("success", "fill_form", 0)),
        *(("start", "click", 0), ("write", "click", 0), ("success", "click", 0)),
        *(("start", "assert", 0), ("failure", "assert", 0)),
    ]


async def test_checks_branches_and_waiting(show, driver):
    await show(
        """<title>Shop</title><p hidden>Secret</p><table><tr><td>Tea</table><button onclick="say('Pressed')">Press</button>"""
    )
    true = ["url_contains=127.0.0.1", "title_contains=shop", "text_contains=tea", "element_exists=Press", "js=1 < 2"]
    false = ["url_contains=/x", "title_contains=Bank", "text_contains=Secret", "element_exists=css=p", "js=1", "js=("]
    for check in (*true, "element_exists=table td", *false):
        assert (await driver.do("assert", check=check)).ok == (check not in false), check
    press = [{"action": "click", "target": "Press"}]
    assert "Pressed" not in str(await driver.do("if", check=false[0], then=press))
    assert "Pressed" in str(await driver.do("if", check=false[0], then=[], otherwise=press))
    await driver.window.tab.evaluate("setTimeout(say, 200, 'Ready')")
    assert (await driver.do("wait", until="text_contains=Ready")).ok
    assert "did not come true" in (await driver.do("wait", until="text_contains=Never", seconds=0.1)).problem


async def test_the_last_twenty_notes_are_kept_and_cost_no_step(driver):
    for number in range(25):
        await driver.do("note", text=number)
    assert list(driver.notes) == [str(each) for each in range(5, 25)] and driver.budget.steps == 0


async def test_screenshots(show, driver):
    await show("<button>Mark me</button><div style='height:2000px'></div>")
    pictures = []
    for params in ({}, {"marks": True}, {"full": True}):
        with Image.open((await driver.do("screenshot", **params)).data) as image:
            pictures.append(image.convert("RGB"))
    plain, marked, full = pictures
    assert plain.size == marked.size == (1280, 800) and plain.tobytes() != marked.tobytes() and full.height > 2000
