"""A secret stays with the kind of field that it was first typed into, and with the hosts that it was given."""

import pytest
import yaml

from surefoot import UsageError
from surefoot.cli.app import main

FIELDS = """<label>Password <input type=password></label><label>Repeat password <input></label>
<label>API key <input name=key></label><label>Repeat the key <input></label><label>Title <input></label>
<label>Comment <textarea></textarea></label><input type=search aria-label=Search>"""
SECRETS = {"WORD": "plum-Tree-71"}


def typing(*labels):
    return "\n".join(f'fill("{each}", secret("WORD"))' for each in labels)


@pytest.mark.parametrize(
    ("first", "then", "may"),
    [
        ("Password", "Repeat password", True),
        ("Password", "Title", False),
        ("Password", "Comment", False),
        ("Password", "Search", False),
        ("API key", "Repeat the key", True),
        ("API key", "Password", True),
        ("API key", "Title", False),
        ("Comment", "Title", False),
    ],
)
async def test_a_secret_keeps_to_its_kind_of_field(visit, first, then, may):
    page = await visit(FIELDS)
    assert (await page.exec(typing(first), secrets=SECRETS)).status == "done"
    result = await page.exec(typing(then), secrets=SECRETS)
    held = await page._window.tab.page.get_by_label(then, exact=True).input_value()
    assert (result.status == "done", held == SECRETS["WORD"], "is bound to" in result.reason) == (may, may, not may)


async def test_a_password_is_still_bound_in_a_later_run_until_it_is_forgotten(browser, site):
    async def types_into(label):
        async with await browser.open() as page:
            return (await page.exec(typing(label), url=site.page("/", FIELDS), secrets=SECRETS)).status == "done"

    assert await types_into("Password") and not await types_into("Comment")
    assert main(["memory", "forget", "--kind", "secret"]) == 0
    assert await types_into("Comment")


async def test_a_user_name_is_not_bound_by_logging_in(page, site):
    site.route("POST", "/in", FIELDS.replace("type=password", "hidden"))
    login = "<form method=post action=/in><input name=user aria-label=User><input type=password name=p><button>Log in</button>"
    code = f'log_in(secret("WORD"), "x-y-z-1")\n{typing("Title")}'
    assert (await page.exec(code, url=site.page("/", login), secrets=SECRETS)).status == "done"


async def test_a_recipe_keeps_the_hosts_of_its_secrets(browser, site, tmp_path):
    site.page("/in", FIELDS)
    url, recipe = site.page("/", f'<a href="{site.elsewhere}/in">Enter</a>'), tmp_path / "recipe.yaml"
    async with await browser.open() as page:
        await page.exec(
            f'click("Enter")\n{typing("Password")}', url=url, secrets={"WORD@localhost": "a-b-c-1"}, save=recipe
        )
    assert yaml.safe_load(recipe.read_text())["secrets"] == ["WORD@localhost"]
    async with await browser.open() as page:
        with pytest.raises(UsageError, match="give --secret WORD@localhost"):
            await page.run(recipe)
        assert (await page.run(recipe, secrets=SECRETS)).status == "done"
