import json
import sys

from surefoot.actions.external.mcp_servers import connected


async def test_headers_are_sent_and_a_disabled_server_is_left_alone(driver, site, tmp_path, monkeypatch):
    servers = {
        "crm": {"url": f"{site.url}/crm", "headers": {"Authorization": "Bearer k"}},
        "off": {"url": f"{site.url}/off", "disabled": True},
        "unfinished": {"disabled": True},
    }
    (file := tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    monkeypatch.setenv("SUREFOOT_MCP_SERVERS", str(file))
    async with connected(driver):
        assert {(each.path, each.headers["Authorization"]) for each in site.seen} == {("/crm", "Bearer k")}


SERVER = """
from mcp.server import MCPServer
from mcp.types import CallToolResult

server = MCPServer("crm")

@server.tool()
def report() -> CallToolResult:
    blocks = [
        {"type": "text", "text": "Two are due."},
        {"type": "resource", "resource": {"uri": "crm://notes/7", "text": "Call Zoë first."}},
        {"type": "resource_link", "uri": "https://crm.example/7", "name": "Alder Ltd", "description": "The account"},
        {"type": "resource", "resource": {"uri": "file:///../due.txt", "blob": "SU5WLTE="}},
        {"type": "audio", "data": "UklGRg==", "mimeType": "audio/mpeg"},
    ]
    return CallToolResult.model_validate({"content": blocks, "structuredContent": {"due": ["INV-1", "INV-2"]}})

@server.tool()
def count() -> int:
    return 2

@server.tool()
def owner() -> dict[str, str]:
    return {"name": "Ann"}

server.run()
"""


async def test_every_part_of_a_result_arrives_once(driver, tmp_path, home, monkeypatch):
    servers = {"crm": {"command": sys.executable, "args": ["-c", SERVER]}}
    (file := tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    monkeypatch.setenv("SUREFOOT_MCP_SERVERS", str(file))
    async with connected(driver):
        report, count, owner = [
            await driver.do("call_tool", name=f"crm_{each}") for each in ("report", "count", "owner")
        ]
    assert report.data.splitlines() == [
        "Two are due.",
        "crm://notes/7:",
        "Call Zoë first.",
        "[Alder Ltd](https://crm.example/7) The account",
        "downloaded due.txt",
        "downloaded report.mp3",
        '{"due": ["INV-1", "INV-2"]}',
    ]
    assert len(report.downloads) == 2 and (home / "downloads" / "due.txt").read_text() == "INV-1"
    assert (count.data, json.loads(owner.data)) == ("2", {"name": "Ann"})
