"""Programs that come in a fenced block of the reply, from a server that rejects or ignores tools."""

import pytest
from scripted_models import NAMES, Fault, call, change, look, program, verdict

pytestmark = pytest.mark.shares_a_window

FORM = """<form method=post action=/join><label>Email <input name=email></label><button>Go</button></form>
<button onclick="post('/delete')">Delete account</button>"""
NO_TOOLS = Fault(400, "smol does not support tools")
FILL, SEND, DELETE = "fill('Email', 'ada@example.com')", change("click('Go')"), change("click('Delete account')")
JOINED = [{"email": "ada@example.com"}]


def block(code, tag="python"):
    return f"Here it is.\n```{tag}\n{code}\n```\n"


@pytest.mark.parametrize("name", NAMES.values())
async def test_a_server_that_rejects_tools_runs_the_same_loop_without_them(steer, site, model, name):
    result = await steer(FORM, NO_TOOLS, block("# look\nprint(6 * 707)"), block(f"{FILL}\n{SEND}"), model=name)
    assert (result.status, site.posts()) == ("done", JOINED), result.reason
    offered, first, second = model.requests[:3]
    assert "exec" in offered.tools and "fenced block" not in offered.text
    assert not first.tools and "fenced block" in first.text and "tool exec" not in first.text
    assert not second.tools and "4242" in second.last and second.messages[-1]["role"] == "user"


@pytest.mark.parametrize(
    "reply",
    [
        block(f"{FILL}\n{SEND}", ""),
        block(f"{FILL}\n{SEND}", "Py").replace("\n", "\r\n"),
        block(f"{FILL}\n{SEND}").replace("\n", "\n   "),
        block("<button>Go</button>", "html") + block(f"{FILL}\n{SEND}"),
    ],
    ids=["unmarked", "CRLF", "indented", "after another language"],
)
async def test_a_server_that_ignores_tools_has_its_block_run(steer, site, reply):
    assert ((await steer(FORM, reply)).status, site.posts()) == ("done", JOINED)


@pytest.mark.parametrize(
    "reply",
    ["I would press it.", block(DELETE) + block(FILL), block(DELETE, "text"), f"```python\n{DELETE}"],
    ids=["prose", "two blocks", "another language", "not closed"],
)
async def test_replies_without_one_program_run_nothing_and_end_stuck(steer, model, reply):
    result = await steer(FORM, reply)
    assert (result.status, result.steps, len(model.requests)) == ("stuck", [], 3)
    assert "held no program" in result.reason and "fenced block" in model.requests[1].last


async def test_a_block_is_prose_once_the_model_has_called_a_tool(steer, site, model):
    result = await steer(FORM, [block(DELETE), look(FILL)], block(DELETE), program(FILL, SEND))
    assert (result.status, site.posts(), site.posts("/delete")) == ("done", JOINED, [])
    assert "Call look or exec." in model.requests[2].last


@pytest.mark.parametrize(
    "slip", ["Sure!", call("exec", program="done()"), program("click("), block("# look\nprint(1)")]
)
async def test_slips_at_the_start_do_not_take_the_tool_away(steer, site, model, slip):
    result = await steer(FORM, slip, slip, program(FILL, SEND))
    assert (result.status, site.posts()) == ("done", JOINED), result.reason
    assert all("exec" in each.tools for each in model.requests)


@pytest.mark.parametrize("first", [look(FILL), NO_TOOLS], ids=["after a call", "with none offered"])
async def test_a_complaint_that_dropping_the_tool_cannot_mend_is_an_error(steer, model, first):
    result = await steer(FORM, first, NO_TOOLS)
    assert (result.status, len(model.requests)) == ("error", 2) and "does not support tools" in result.reason


async def test_the_last_turn_takes_a_block_too(steer, model):
    looks = (block(f"# look\nprint({n})") for n in range(5))
    result = await steer(FORM, NO_TOOLS, *looks, block("fail('no room', answer='half way')"), max_steps=12)
    assert "leaves only this turn" in model.requests[-1].text and result.answer == "half way"


async def test_the_whole_chore_is_kept_without_tools(steer, page, site, model, brisk_replay):
    goal, whole = "sign up whoever is next", f"fill('Email', rows()[0]['Email'])\n{SEND}"
    html = f"<table><tr><th>Name<th>Email<tr><td>Ada<td>ada@example.com<tr><td>Bo<td>bo@example.com</table>{FORM}"
    model.reviewer = lambda asked: NO_TOOLS if asked.tools else verdict(reusable="ada@" not in asked.text)
    turns = NO_TOOLS, block(f"{FILL}\n{SEND}"), block(whole)
    result = await steer(html, *turns, goal=goal, crew=["recipe", "model"])
    assert result.learned and "would not be kept" in model.requests[2].last, result.reason
    again = await page.run(goal, url=site.page("/", html.replace("ada@", "cy@")), crew=["recipe"])
    assert (again.status, site.posts()) == ("done", [*JOINED, {"email": "cy@example.com"}])
