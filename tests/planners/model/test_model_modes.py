"""Vision, extraction by a model, and tools from outside."""

import base64
import io
import json
import re
import sys

import pytest
from PIL import Image
from pydantic import BaseModel
from scripted_models import NAMES, call, change, finish, look, program

from surefoot import Browser, UsageError

pytestmark = pytest.mark.shares_a_window

CANVAS = """<button style="position:fixed; left:300px; top:200px; width:60px; height:60px; border:0; background:lime"
aria-label="Secret name" onclick="post('/hit')"></button><input style="position:fixed; left:20px; top:20px">"""


def picture(asked):
    return Image.open(io.BytesIO(base64.urlsafe_b64decode(asked.pictures[-1]))).convert("RGB")


def place(asked, *numbers):
    """As the model was told to give it."""
    if "from 0 to 1000" in asked.text:
        width, height = picture(asked).size
        numbers = [
            round(n)
            for x, y in zip(numbers[::2], numbers[1::2], strict=True)
            for n in (y * 1000 / height, x * 1000 / width)
        ]
    return ",".join(map(str, numbers))


def click_on_the_green(asked):
    green = Image.eval(picture(asked).getchannel("G"), lambda g: 255 * (g > 250))
    box = Image.composite(
        green, Image.new("L", green.size), picture(asked).getchannel("B").point(lambda b: 255 * (b < 5))
    )
    return change(f"click({place(asked, *box.getbbox())!r})")


@pytest.mark.parametrize("name", NAMES.values())
async def test_vision_mode_sends_no_tree_and_takes_a_box_or_a_point(steer, site, model, name):
    typing = lambda asked: call("fill", target=place(asked, 30, 30), text="hello")  # noqa: E731
    clicking = lambda asked: program(click_on_the_green(asked))  # noqa: E731
    result = await steer(CANVAS, typing, clicking, model=name, model_mode="vision")
    assert (result.status, len(site.posts("/hit")), result.steps[0].outcome.value) == ("done", 1, "hello")
    assert "Secret name" not in model.requests[1].text and len(model.requests[1].pictures) == 2


async def test_a_box_is_right_on_a_dense_screen_that_shrinks_the_page(site, model):
    model.script(lambda asked: program(click_on_the_green(asked)))
    async with Browser(device="Pixel 7") as phone:
        page = await phone.open(site.page("/", CANVAS))
        await page.run("press the green", model=model.name, crew="model", model_mode="vision")
    assert len(site.posts("/hit")) == 1


async def test_at_most_four_pictures_stay(steer, model):
    layers = ("screenshot", "thumbnail", "full_page", "screenshot", "thumbnail")
    await steer(
        "<body style='margin:0; height:2000px'>", *(call("view", layer=each) for each in layers), finish("stuck")
    )
    assert [len(each.pictures) for each in model.requests] == [0, 1, 2, 3, 4, 1]
    whole, thumbnail, full = (picture(each).size for each in model.requests[1:4])
    assert thumbnail[0] == 400 < whole[0] and full == (whole[0], 2000)


async def test_a_secret_is_blacked_out_of_pictures(steer, model):
    script = look("fill('30,30', secret('PIN'))", "view(layer='screenshot')")
    await steer(CANVAS, script, finish("stuck"), secrets={"PIN": "open sesame"})
    assert picture(model.requests[1]).crop((26, 26, 120, 36)).getcolors() == [(940, (0, 0, 0))]


class Kettle(BaseModel):
    name: str
    price: float


async def test_a_table_is_read_with_no_extraction_call(steer, model):
    table = "<table><tr><th>Name<th>Price<tr><td>Jug<td>£20<tr><td>Urn<td>£35.50</table>"
    result = await steer(table, program("done()"), schema=list[Kettle])
    assert (result.data, len(model.requests)) == ([Kettle(name="Jug", price=20), Kettle(name="Urn", price=35.5)], 1)


@pytest.mark.parametrize("name", [NAMES["openai-chat"], NAMES["anthropic"], NAMES["google"]])
async def test_long_prose_is_read_in_parts_by_the_extraction_model(steer, model, name):
    filler = "<br>".join(["Tea has long been brewed in many ways, and much has been written of it."] * 260)
    prose = f"<p>Our Jug is yours for 20 pounds.<br>{filler}<br>Our Urn is yours for 35 pounds."

    def read(asked):
        found = re.findall(r"Our (\w+) is yours for (\d+)", asked.text)
        return {"found": True, "data": [{"name": name, "price": int(price)} for name, price in found]}

    reading = program("note('prices are in pounds')", "done()")
    result = await steer(prose, reading, read, read, schema=list[Kettle], extraction_model=name)
    assert result.data == [Kettle(name="Jug", price=20), Kettle(name="Urn", price=35)], result.reason
    assert all("prices are in pounds" in each.text and "exec" not in each.tools for each in model.requests[1:3])


async def test_a_pages_extract_falls_back_on_the_model_that_is_named(page, site, model, monkeypatch):
    model.script({"found": True, "data": {"name": "Jug", "price": 20}})
    await page.do("navigate", url=site.page("/", "<p>Our Jug is yours for twenty pounds.</p>"))
    monkeypatch.setenv("SUREFOOT_MODEL", model.name)
    assert await page.extract("the kettle", Kettle) == Kettle(name="Jug", price=20)


async def test_data_that_does_not_fit_is_never_done(steer, model):
    misread = {"found": True, "data": {"name": "Jug"}}
    result = await steer(
        "<p>A jug.</p>", program("done()"), misread, misread, program("done({'name': 1})"), schema=Kettle
    )
    assert result.status == "stuck" and "does not fit" in result.reason and "price" in model.requests[2].last


SERVER = """
from mcp.server import MCPServer
server, sent = MCPServer("post"), []

@server.tool()
def send(to: str) -> str:
    "Send a letter."
    sent.append(to)
    return f"letter {len(sent)} went to {to}"

server.run()
"""


async def test_an_mcp_servers_tools_are_offered_and_not_called_twice(steer, model, tmp_path, monkeypatch):
    servers = {"post": {"command": sys.executable, "args": ["-c", SERVER]}, "gone": {"command": str(tmp_path / "no")}}
    (file := tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    monkeypatch.setenv("SUREFOOT_MCP_SERVERS", str(file))
    send = "print(post_send('Ada'))"
    script = look(send), program(send), program(change(send, send)), program(change(send))
    result = await steer("<p>Desk</p>", *script)
    assert "post_send(to: str): Send a letter." in model.requests[0].text
    assert "letter 1 went to Ada" in model.requests[3].last
    refusals = [each.outcome.refusal for each in result.steps]
    assert (result.status, refusals) == ("done", ["invalid", "invalid", None, "repeat"]), result.reason
    asked = []
    to_bo = program(change("post_send('Bo')", label="Write to Bo"))
    declined = await steer("", to_bo, confirm=lambda it: asked.append(it) or False)
    assert (declined.status, declined.steps, asked[0].changes) == ("failed", [], ("Write to Bo",))
    file.write_text('{"mcpServers": {"post": {}}}')
    with pytest.raises(UsageError, match="either a command or a url"):
        await steer("", finish())


async def test_a_pages_own_tools_pass_through_the_same_checks(site, model, monkeypatch):
    monkeypatch.setenv("SUREFOOT_BROWSER_ARGS", "--enable-blink-features=WebMCP")
    html = """<script>document.modelContext?.registerTool({name: "book", description: "Book a table.",
      inputSchema: {type: "object", properties: {seats: {type: "integer"}}},
      execute: async (asked) => (await post("/book", asked), "Table 4 is yours.")});
      document.modelContext?.registerTool({name: "odd", description: "?", inputSchema: {properties: 1}, execute() {}})</script>"""
    model.script(program(change(*["print(page_book(seats=2))"] * 2)), finish("stuck"))
    async with Browser() as browser:
        page = await browser.open(site.page("/", html))
        if not (await page.do("assert", check="js='modelContext' in document")).ok:
            pytest.skip("this browser has no WebMCP")
        await page.run("book for two", model=model.name, crew="model")
    assert site.posts("/book") == [{"seats": 2}] and "Table 4 is yours." in model.requests[1].last
