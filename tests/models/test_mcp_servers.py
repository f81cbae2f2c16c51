import json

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
