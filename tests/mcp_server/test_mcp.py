"""The MCP server, through the official client."""

import asyncio
import json
import os
import socket
import sys
import threading

import httpx2
import pytest
from lending import Lent
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client
from mcp_client import call, connected

from surefoot.mcp.server import Tools
from surefoot.mcp.transports import http_server
from surefoot.perception.view import tokens_in

FORM = "<form method=post action=/save><label>Note <input name=note></label><button>Save</button></form>"
TOKEN = "a-token-for-the-tests"


async def test_the_tools_are_few_small_and_hinted(browser):
    async with connected(browser) as client:
        tools = (await client.list_tools()).tools
    listed = json.dumps([each.model_dump(by_alias=True, exclude_none=True) for each in tools], separators=(",", ":"))
    assert len(tools) <= 15 and tokens_in(listed) <= 2600
    reading = {each.name for each in tools if each.annotations.read_only_hint}
    assert reading == {"observe", "find", "extract", "think", "loop", "logs", "screenshot", "wait"}
    assert {each.name for each in tools if each.annotations.destructive_hint} == {
        "run",
        "exec",
        "act",
        "chain",
        "close",
    }


async def test_one_call_runs_a_goal_and_tells_its_progress(browser, site):
    heard = []

    async def progress(done, total, message):
        heard.append(message)

    async with connected(browser) as client:
        goal = {"goal": "fill Note with hello and click Save", "url": site.page("/", FORM)}
        result = await client.call_tool("run", goal, progress_callback=progress)
        assert (await client.call_tool("screenshot", {"marks": True})).content[0].mime_type == "image/png"
    assert not result.is_error and result.content[0].text.startswith("done") and site.posts() == [{"note": "hello"}]
    assert any("filled" in each for each in heard) and any("clicked" in each for each in heard)


async def test_a_bad_call_is_an_error_that_says_why(browser, site):
    async with connected(browser) as client:
        assert await call(client, "observe") == (True, "not done: no page is open: open a URL first")
        await call(client, "open", url=site.page("/", FORM))
        for tool, arguments, said in [
            ("find", {}, "words"),
            ("extract", {"words": "the form"}, "words"),
            ("act", {}, "words or exact"),
            ("act", {"exact": {"target": "Save"}}, "click"),
            ("act", {"words": "click @e999"}, "@e999"),
        ]:
            failed, text = await call(client, tool, **arguments)
            assert failed and said in text


async def test_a_client_cannot_widen_what_the_user_allowed(browser, site, tmp_path):
    (private := tmp_path / "private.html").write_text("<p>for my eyes</p>")
    site.page("/", FORM)
    async with connected(browser, {"allow": ["127.0.0.1"]}) as client:
        for url in (site.elsewhere, private.as_uri()):
            assert (await call(client, "open", url=url))[0]
            assert (await call(client, "run", goal="click Save", url=url))[0]
        assert not site.seen and not (await call(client, "open", url=site.url))[0]
        script = "post('/script') && true"
        assert "switched off" in (await call(client, "chain", steps=[{"js": script}]))[1]
        assert (await call(client, "loop", expect=[f"js={script}"]))[0]
        assert (await call(client, "act", exact={"action": "assert", "check": f"js={script}"}))[0]
    assert not site.posts()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_approval_is_asked_of_the_user(browser, site, mode):
    asked, answers = (
        [],
        [types.ElicitResult(action="decline"), types.ElicitResult(action="accept", content={"approve": True})],
    )

    async def user(_, params):
        asked.append(params.message)
        return answers.pop(0)

    async with connected(browser, {"confirm": True}, mode=mode, elicitation_callback=user) as client:
        await call(client, "open", url=site.page("/", FORM))
        assert (await call(client, "act", words="fill Note with hello and click Save"))[0] and not site.posts()
        assert not (await call(client, "act", words="click Save"))[0]
    assert len(asked) == 2 and "hello" in asked[0] and site.posts() == [{"note": "hello"}]


async def test_with_nobody_to_ask_nothing_is_sent(browser, site):
    async with connected(browser, {"confirm": True}) as client:
        failed, text = await call(client, "run", goal="click Save", url=site.page("/", FORM))
    assert failed and text.startswith("needs_human") and not site.posts()


async def test_http_wants_the_token_and_its_own_origin(browser, site):
    tools = Tools(Lent(browser))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url, server = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", http_server(tools.server, listener, TOKEN)
        serving = asyncio.create_task(server.serve([listener]))
        async with httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False, timeout=30
        ) as http:
            for headers, status in [
                ({"Authorization": ""}, 401),
                ({"Authorization": "Bearer wrong"}, 401),
                ({"Origin": site.url}, 403),
                ({"Host": "rebound.example"}, 421),
            ]:
                assert (await http.post(url, json={}, headers=headers)).status_code == status
            async with Client(streamable_http_client(url, http_client=http)) as client:
                assert 'button "Save"' in (await call(client, "open", url=site.page("/", FORM)))[1]
        server.should_exit = True
        await serving
    await tools.close()


async def test_over_stdio_a_cancelled_call_stops_and_the_page_stays(site):
    begun = threading.Event()
    site.page("/begun", lambda _: begun.set() or "")
    command = StdioServerParameters(command=sys.executable, args=["-m", "surefoot", "mcp"], env=dict(os.environ))
    async with Client(command) as client:
        await call(client, "open", url=site.page("/", FORM + "<button onclick=\"fetch('/begun')\">Begin</button>"))
        steps = ["click Begin", {"action": "wait", "until": "text_contains=Never", "seconds": 600}, "click Save"]
        waiting = asyncio.create_task(call(client, "chain", steps=steps, on_error="skip"))
        assert await asyncio.to_thread(begun.wait, 30)
        waiting.cancel()
        assert 'button "Save"' in (await asyncio.wait_for(call(client, "observe"), 30))[1]
    assert not site.posts()


async def test_bounds_logs_rows_and_enabled_actions_can_be_had(browser, site):
    people = """<button style="position: absolute; left: 300px; top: 200px; width: 90px; height: 30px">Far</button>
    <table><tr><th>Name<th></tr><tr><td>Bob<td><button onclick="post('/bob')">Remove</button></tr>
    <tr><td>Ann<td><button onclick="confirm('Sure?') && post('/ann')">Remove</button></tr></table>
    <script>console.error('out of tea')</script>"""
    async with connected(browser, {"enable": ["http"]}) as client:
        act = next(each for each in (await client.list_tools()).tools if each.name == "act")
        assert "http(url,method?," in act.description and "sql(" not in act.description
        await call(client, "open", url=site.page("/", people))
        for tool, arguments in [("observe", {}), ("find", {"words": "Far"})]:
            assert " 300,200,90,30" in (await client.call_tool(tool, {**arguments, "bounds": True})).content[1].text
        assert "error: out of tea" in (await call(client, "logs", console=True))[1]
        assert "Ann" in (await call(client, "extract", what="the table"))[1]
        await call(client, "act", exact={"action": "click", "target": "Remove", "row": "Ann", "confirm": True})
    assert [each.path for each in site.seen if each.method == "POST"] == ["/ann"]


async def test_a_client_writes_programs_within_the_users_limits(browser, site, tmp_path):
    (private := tmp_path / "private.html").write_text("<p>for my eyes</p>")
    async with connected(browser, {"allow": ["127.0.0.1"], "secrets": {"PIN@127.0.0.1": "s3cr3t-value"}}) as client:
        taught = next(each.description for each in (await client.list_tools()).tools if each.name == "exec")
        assert all(each in taught for each in ("fill_form(", "rows(", "row=", 'secret("PIN")')) and len(taught) < 2000
        for url in (private.as_uri(), site.elsewhere):
            failed, text = await call(client, "exec", code=f"navigate({url!r})\nview()")
            assert failed and "for my eyes" not in text and not site.seen
        code = 'pin = secret("PIN")\nprint(6 * 7)\nfill("Note", pin)\nclick("98765")'
        failed, text = await call(client, "exec", code=code, url=site.page("/", FORM))
        assert failed and text.startswith("printed:\n42\nfilled") and "line 4" in text.lower()
        assert text.count('button "Save"') == 1 and "s3cr3t" not in text
        for script in ("evaluate(\"post('/script')\")", "wait(until=\"js=post('/script') && true\")"):
            assert (await call(client, "exec", code=script))[0]
        failed, text = await call(client, "exec", code='fill("Note", pin)\nclick("Save")')
    assert not failed and "POST /save -> 200" in text and site.posts() == [{"note": "s3cr3t-value"}]


async def test_extract_takes_the_names_of_a_pager_and_of_a_rows_link(browser, site):
    line = "<tr><td>{0}<td><a href=/tiedot?who={0}>Avaa</a>".format

    def people(*names):
        return f"<table><tr><th>Name<th>Linkki{''.join(map(line, names))}</table>"

    site.page("/loput", people("Cy"))
    site.page("/tiedot", lambda seen: f"<dl><dt>Town<dd>{seen.fields['who']}ville</dl>")
    async with connected(browser) as client:
        await call(client, "open", url=site.page("/", people("Ann", "Bo") + "<a href=/loput>Eteenpäin</a>"))
        failed, text = await call(client, "extract", next="Eteenpäin")
        assert not failed and "Cy" in text, text
        failed, text = await call(client, "extract", what="people: town", link="Avaa", next="Eteenpäin")
        assert not failed and "Cyville" in text, text
