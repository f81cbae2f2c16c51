"""Plans, approval and proof, through the official client."""

import pytest
from invoices import WRITE_OFF, Invoices
from mcp import types
from mcp_client import call, connected


def rows_in(text):
    return [" ".join(line.split()[1:]) for line in text.splitlines() if line[:1].isdigit()]


async def test_a_program_is_previewed_and_proved_from_a_url_and_only_applied_on_the_open_page(browser, site):
    invoices = Invoices(site, 2)
    async with connected(browser) as client:
        failed, text = await call(client, "exec", code=WRITE_OFF, url=invoices.url, dry_run=True)
        assert (failed, rows_in(text), invoices.sent) == (
            False,
            ["planned Write off INV-100", "planned Write off INV-101"],
            [],
        )
        _, text = await call(client, "exec", code=WRITE_OFF, url="/")
        assert rows_in(text) == ["proved Write off INV-100", "proved Write off INV-101"] and "Changed 2" in text
        invoices["INV-7"] = "Overdue"
        await call(client, "open", url="/")
        loads = len(site.gets("/"))
        assert rows_in((await call(client, "exec", code=WRITE_OFF))[1]) == ["accepted Write off INV-7"]
        assert len(site.gets("/")) == loads + 1  # the write's own redirect
        assert "Nothing to do" in (await call(client, "exec", code=WRITE_OFF))[1]


async def test_a_client_can_lower_the_limit_and_cannot_raise_it(browser, site):
    invoices = Invoices(site)
    async with connected(browser, {"max_changes": 2}) as client:
        for given, limit in [({}, 2), ({"max_changes": 9}, 2), ({"max_changes": 0}, 0)]:
            failed, text = await call(client, "exec", code=WRITE_OFF, url=invoices.url, **given)
            assert failed and f"the limit is {limit}" in text and len(rows_in(text)) == 3
        assert "over the limit of 2" in (await call(client, "exec", code=WRITE_OFF, dry_run=True))[1]
        assert "max_changes" in (await call(client, "exec", code=WRITE_OFF, max_changes=-1))[1]
    assert invoices.sent == []


async def test_a_clients_start_page_is_not_trusted_as_a_users_is(browser, tmp_path):
    (private := tmp_path / "private.html").write_text("<p>for my eyes</p>")
    async with connected(browser) as client:
        failed, text = await call(client, "exec", code="view()", url=private.as_uri())
    assert failed and "not on the web" in text and "for my eyes" not in text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_user_is_shown_the_plan_and_may_strike_from_it(browser, site, mode):
    invoices, asked, struck = Invoices(site, 4), [], ["2-9", "1, 3-4"]

    async def user(_, params):
        asked.append(params.message)
        assert set(params.requested_schema["properties"]) == {"approve", "strike"}
        return types.ElicitResult(action="accept", content={"approve": True, "strike": struck.pop(0)})

    async with connected(browser, {"confirm": True}, mode=mode, elicitation_callback=user) as client:
        failed, text = await call(client, "exec", code=WRITE_OFF, url=invoices.url)
    assert (failed, invoices.sent) == (False, ["INV-101"]) and "3 struck" in text
    assert "4. Write off INV-103" in asked[0] and asked[1].startswith("'2-9' is not")
