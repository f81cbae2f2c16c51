"""A client keeps its program as a recipe, in the folder that the user has named, and replays it."""

import asyncio

import pytest
from invoices import WRITE_OFF, Invoices
from mcp_client import call, connected

from surefoot.cli.app import main

ONE = WRITE_OFF.replace('"Overdue"', '"Overdue" and row["Invoice"] == inputs["invoice"]')


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "recipes").mkdir()
    return tmp_path / "recipes"


async def test_a_program_is_previewed_kept_and_replayed_with_other_inputs(browser, site, folder):
    invoices = Invoices(site)
    chore = {"code": ONE, "url": invoices.url, "inputs": {"invoice": "INV-100"}, "save": "write-off"}
    async with connected(browser, {"recipes": folder}) as client:
        _, text = await call(client, "exec", **chore, dry_run=True)
        assert "planned" in text and "A dry run keeps none" in text and not any(folder.iterdir())
        failed, text = await call(client, "exec", **chore)
        assert not failed and "proved" in text and "saved the recipe write-off" in text
        tool = (await client.list_tools()).tools[-1]
        assert tool.name == "write-off" and "invoice" in tool.input_schema["properties"]
        assert "already" in (await call(client, "exec", **chore | {"inputs": {"invoice": "INV-102"}}))[1]
        assert "did you mean invoice" in (await call(client, "run", recipe="write-off", inputs={"invoce": "1"}))[1]
        failed, text = await call(client, "run", recipe="write-off", inputs={"invoice": "INV-101"})
        assert (failed, invoices.sent) == (False, ["INV-100", "INV-101"]) and "proved" in text
    assert await asyncio.to_thread(main, ["replay", str(folder / "write-off.yaml"), "--var", "invoice=INV-102"]) == 0
    assert invoices.sent[2:] == ["INV-102"]


async def test_what_could_not_be_kept_or_replayed_is_refused_before_it_runs(browser, site, folder):
    invoices = Invoices(site)
    chore = {"code": WRITE_OFF, "url": invoices.url, "save": "chore"}
    (folder / "away.yaml").write_text(f"surefoot: 3\nurl: {site.elsewhere}/away\nprogram: view()")
    async with connected(browser) as client:
        assert "--recipes" in (await call(client, "exec", **chore))[1]
    async with connected(browser, {"recipes": folder, "deny": ["localhost"]}) as client:
        await call(client, "exec", code='state = "Overdue"', url=invoices.url)
        for tool, arguments, told in [
            ("exec", chore | {"save": "../chore"}, "only letters"),
            ("exec", chore | {"url": None}, "give url"),
            ("exec", chore | {"code": WRITE_OFF.replace('"Overdue"', "state")}, "earlier programs"),
            ("exec", chore | {"code": 'inputs = {"invoice": "INV-100"}' + ONE, "inputs": {"invoice": 1}}, "itself"),
            ("exec", chore | {"code": 'fail("No.")'}, "no recipe was kept"),
            ("run", {"recipe": "chore"}, "away()"),
            ("run", {"recipe": "away"}, "localhost"),
            ("run", {"recipe": "away", "goal": "click Write off"}, "either"),
        ]:
            failed, text = await call(client, tool, **arguments)
            assert failed and told in text, text
    assert (invoices.sent, site.gets("/away"), [each.name for each in folder.iterdir()]) == ([], [], ["away.yaml"])


async def test_each_recipe_is_a_typed_tool_and_a_broken_one_hides_no_other(browser, site, folder):
    invoices = Invoices(site)
    recipe = f"surefoot: 3\nurl: {invoices.url}\nvariables: {{invoice: null}}\n"
    for name in ("write off", "run"):
        (folder / f"{name}.yaml").write_text(recipe + 'program: click("Write off", row=inputs["invoice"])')
    (folder / "broken.yaml").write_text("[")
    async with connected(browser, {"recipes": folder}) as client:
        tools = {each.name: each for each in (await client.list_tools()).tools}
        assert tools["write_off"].input_schema["required"] == tools["run_"].input_schema["required"] == ["invoice"]
        assert "needs a value for the input invoice" in (await call(client, "write_off"))[1]
        assert not (await call(client, "write_off", invoice="INV-100", dry_run=True))[0]
        assert not (await call(client, "write_off", invoice="INV-101"))[0]
    assert invoices.sent == ["INV-101"]
