"""A password, a token or a card number reaches its site, and no output, store, report, recipe or model."""

import base64
import json

import pytest
import yaml
from pydantic import BaseModel
from scripted_models import change, look, program
from sites import Reply, html, redirect

from surefoot import UsageError
from surefoot.agent.resume import Resumed
from surefoot.cli.app import main

PASSWORD, TOKEN, CARD = 'pl"um-Tree\\7', "9f2c41aa07be53d8", "5555 5555 5555 4444"
FORM = """<form method=post action=/save><label>Name <input name=name></label>
<label>Kartennummer <input name=k></label><label>CVC <input name=c></label><button>Save</button></form>"""
LOGIN = """<form method=post action=/login><label>User <input name=user></label>
<label>Password <input name=password type=password></label><button>Log in</button></form>"""
SAVE = 'fill_form({"Name": "Oak"}, submit="Save")'


@pytest.fixture
def recipe(tmp_path):
    return tmp_path / "recipe.yaml"


@pytest.fixture
def traces(page, tmp_path, capsys):
    """Gives the places that hold any of the values, as they are or as JSON has them."""
    told = []
    page.subscribe(
        lambda event: told.append(json.dumps(event.step.to_json(), default=str) if event.step else event.text)
    )

    def traces(result, *values):
        assert main(["report", result.run_id, "--out", str(tmp_path / "report.html")]) == 0
        places = {each.name: each.read_bytes() for each in tmp_path.rglob("*") if each.is_file()}
        places |= {"result": json.dumps(result.to_json()).encode(), "events": str(told).encode()}
        forms = {each for value in values for each in (value, value.replace(" ", ""), value[-6:].strip("\\"))}
        return [name for name, content in places.items() if any(each.encode() in content for each in forms)]

    return traces


@pytest.fixture
def office(site):
    site.route("POST", "/login", Reply("", 303, {"Location": "/", "Set-Cookie": "in=1"}))
    return site.page("/", lambda seen: FORM if "Cookie" in seen.headers else LOGIN)


@pytest.mark.parametrize("written", [repr(PASSWORD), json.dumps(PASSWORD), 'inputs["word"]'])
async def test_a_password_in_a_program_becomes_a_secret(page, browser, site, office, recipe, traces, written):
    variables = {"word": PASSWORD} if "inputs" in written else {}
    result = await page.exec(f'log_in("mara", {written})\n{SAVE}', url=office, save=recipe, variables=variables)
    assert (result.status, traces(result, PASSWORD, "um-Tree")) == ("done", [])
    async with await browser.open() as other:
        assert (await other.run(recipe, secrets={"PASSWORD": "another-1"})).status == "done"
    assert [each["password"] for each in site.posts("/login")] == [PASSWORD, "another-1"]


async def test_a_password_that_was_never_typed_is_not_stored(page, site, traces):
    result = await page.exec('click("Nothing")\nlog_in("mara", "um-Tree7")', url=site.page("/", "<h1>Shut</h1>"))
    assert (result.status, traces(result, "um-Tree7")) == ("stuck", [])


async def test_a_preview_and_the_logs_show_no_card(page, site, traces):
    code = f'fill_form({{"Kartennummer": "{CARD}"}}, submit="Save")'
    assert traces(await page.exec(code, url=site.page("/", FORM), dry_run=True), CARD) == []
    await page.do("navigate", url=site.url)
    await page.do("fill", target="Kartennummer", text="4012888888881881")
    await page.do("click", target="Save")
    logged = str(await page.logs(all=True))
    assert "POST" in logged and "8888" not in logged


async def test_a_plain_password_is_not_taken_for_the_secret_of_that_name(page, site, office, recipe):
    site.page(
        "/new", "<form method=post action=/save><label>New password <input name=new></label><button>Save</button>"
    )
    code = (
        'log_in("mara", secret("PASSWORD"))\nnavigate("/new")\nfill_form({"New password": "um-Tree7"}, submit="Save")'
    )
    assert (await page.exec(code, url=office, save=recipe, secrets={"PASSWORD": "old-one-1"})).status == "done"
    assert yaml.safe_load(recipe.read_text())["secrets"] == ["PASSWORD", "PASSWORD_2"]


async def test_a_choice_about_a_password_is_no_password(page, site, recipe):
    choices = """<label><input type=checkbox name=send> Send password</label>
    <label>CSC <input name=csc autocomplete=new-password></label>
    <label>Change password <select name=when><option>Soon<option>Never</select></label><button>"""
    code = 'fill_form({"Send password": "yes", "Change password": "Never", "CSC": "Leeds"}, submit="Save")'
    result = await page.exec(code, url=site.page("/", FORM.replace("<button>", choices)), save=recipe)
    assert (result.status, yaml.safe_load(recipe.read_text())["program"].strip()) == ("done", code)


async def test_a_card_is_typed_and_shown_nowhere(page, site, recipe, traces):
    site.route("POST", "/save", lambda seen: f"<p role=status>Saved card {seen.fields['k'].replace(' ', '')}</p>")
    code = f'fill_form({{"Name": "Oak", "Kartennummer": "{CARD}", "CVC": "737"}}, submit="Save")'
    result = await page.exec(code, url=site.page("/", FORM), save=recipe, screenshots=True)
    assert (result.status, site.posts(), traces(result, CARD)) == ("done", [{"name": "Oak", "k": CARD, "c": "737"}], [])
    assert '"737' not in json.dumps(result.to_json()).replace("\\", "") + recipe.read_text()
    secrets = {"CARD": "4012888888881881", "CARD_CODE": "215"}
    assert (await page.run(recipe, secrets=secrets)).status == "done"
    assert site.posts()[1] == {"name": "Oak", "k": "4012888888881881", "c": "215"}


@pytest.mark.parametrize(
    "goal", ["fill Kartennummer with {card} and click Save", f'fill Kartennummer with "{CARD}" and click Save']
)
async def test_a_goals_card_is_not_kept_for_the_next_run(page, site, recipe, traces, goal):
    url, variables = site.page("/", FORM), {"card": CARD} if "{" in goal else {}
    result = await page.run(goal, url=url, variables=variables, save=recipe)
    assert (result.status, traces(result, CARD)) == ("done", [])
    with pytest.raises(UsageError, match=r"give --var card=|give --secret CARD"):
        await page.run(recipe)
    other = "4012 8888 8888 1881"
    again = await page.run(goal.replace(CARD, other), url=url, variables=variables and {"card": other})
    assert ({each.by for each in again.steps}, site.posts()[1]["k"]) == ({"recipe"}, other)


@pytest.mark.parametrize("number", ["4012888888881882", "4006381333932", "490154203237518"])
async def test_a_long_number_that_is_no_cards_is_left_alone(page, site, number):
    result = await page.exec(f'fill_form({{"Name": "{number}"}}, submit="Save")', url=site.page("/", FORM))
    assert number in json.dumps(result.to_json())


@pytest.mark.parametrize("password", ["um-Tree7%40x", "admin"])
async def test_a_login_in_the_address_is_given_to_the_site_alone(page, browser, site, recipe, traces, password):
    wanted = "Basic " + base64.b64encode(f"mara:{password.replace('%40', '@')}".encode()).decode()
    asks = html("Who are you?", 401, WWW_Authenticate='Basic realm="office"')
    button = "<button onclick=\"post('/save', {}).then(() => say('Saved'))\">Save</button>"
    site.page("/", lambda seen: button if seen.headers.get("Authorization") == wanted else asks)
    url = site.url.replace("//", f"//mara:{password}@") + "/"
    result = await page.exec(f'navigate("{url}")\nclick("Save")', save=recipe)
    assert (result.status, len(site.posts()), traces(result, f":{password}@")) == ("done", 1, [])
    async with await browser.open() as other:
        with pytest.raises(UsageError, match="give --secret URL_PASSWORD"):
            await other.run(recipe)
        assert (await other.run(recipe, secrets={"URL_PASSWORD": password})).status == "done"


async def test_a_token_in_the_address_still_goes_with_the_sites_links(page, browser, site, recipe, traces):
    row = f'<tr><td><a href="/one?access_token={TOKEN}">Oak</a></td><td>7</td></tr>'
    site.page("/", f"<table><tr><th>Name</th><th>Size</th></tr>{row}</table>")
    site.page("/one", FORM)
    url = f"{site.url}/?view=all&access_token={TOKEN}"
    result = await page.exec(f"navigate(rows()[0].url)\n{SAVE}", url=url, save=recipe)
    assert (result.status, traces(result, TOKEN)) == ("done", [])
    assert site.gets("/one") == [{"access_token": TOKEN}]
    async with await browser.open() as other:
        assert (await other.run(recipe, url=url)).status == "done"
    assert site.gets("/") == [{"view": "all", "access_token": TOKEN}] * 2


async def test_a_token_goes_into_no_other_parameter_field_or_site(browser, site):
    site.page("/", FORM)
    async with await browser.open(f"{site.url}/?token={TOKEN}") as page:
        assert TOKEN not in page.url + str(await page.observe())
        assert (await page.do("fill", target="Name", text="{URL_TOKEN}")).refusal == "blocked"
        await page.do("navigate", url="/?comment={URL_TOKEN}")
        await page.do("navigate", url=site.elsewhere + "/?token={URL_TOKEN}")
    assert [each for each in site.gets("/") if TOKEN in each.values()] == [{"token": TOKEN}]


async def test_a_run_that_spelled_out_a_value_is_resumed_only_with_it(page, browser, site, monkeypatch):
    site.route("POST", "/save", redirect("/"))
    code = f'{SAVE}\nfill_form({{"Name": {PASSWORD!r}, "Kartennummer": "{CARD}"}}, submit="Save")'
    code += f'\nif False:\n    log_in("a", {PASSWORD!r})'
    stopped = await page.exec(code, url=site.page("/", FORM), max_steps=1)
    with pytest.raises(UsageError, match="give it as --secret PASSWORD"):
        Resumed(stopped.run_id)
    monkeypatch.setenv("PASSWORD", PASSWORD)
    monkeypatch.setenv("CARD", CARD)
    async with await browser.open() as other:
        assert (await other._carry_out(Resumed(stopped.run_id, {"secrets": ["PASSWORD", "CARD"]}))).status == "done"
    assert [(each["name"], each["k"]) for each in site.posts()] == [("Oak", ""), (PASSWORD, CARD)]


MADE = "vQ7#kd92Lmx!"
SHOWS = {
    "field": f'<label>Passwort <input value="{MADE}"></label>',
    "sentence": f"<p role=status>The user was added. Temporary password: {MADE}</p>",
    "fact": f"<dl><dt>API key</dt><dd><code>{MADE}</code></dd></dl>",
    "column": f"<table><tr><th>User<th>Password<th>Role<tr><td>bob<td>{MADE}<td>Clerk</table>",
    "japanese": f"<p>仮パスワードは{MADE}です</p>",
}


@pytest.mark.parametrize("how", SHOWS)
async def test_a_password_that_the_site_makes_is_not_sent_to_the_model(steer, model, site, traces, how):
    site.route("POST", "/save", SHOWS[how])
    result = await steer(FORM, program(change(SAVE), 'print(view(layer="text"))', "done()"), look("print(view())"))
    assert not any(MADE in each.text for each in (*model.requests, *model.reviews))
    assert traces(result, MADE) == []


async def test_a_program_can_give_the_user_the_password_that_the_site_has_made(steer, model, home):
    result = await steer(SHOWS["field"], look('print(read("Passwort"))'), program('done(read("Passwort"))'))
    assert (result.status, result.answer) == ("done", MADE)
    assert not any(MADE in each.text for each in model.requests)
    assert not any(MADE.encode() in each.read_bytes() for each in home.glob("store.db*"))


async def test_a_models_extraction_gives_the_password_that_it_was_not_shown(browser, model, site):
    class Account(BaseModel):
        phrase: str

    model.script({"found": True, "data": {"phrase": "{SHOWN_PASSWORD}"}})
    url = site.page("/", f"<p>Bob can now get in, and his password {MADE} lasts for a week.</p>")
    async with await browser.open(url, extraction_model=model.name) as page:
        assert await page.extract("what Bob must type", Account) == Account(phrase=MADE)
    assert "{SHOWN_PASSWORD}" in model.requests[0].text and MADE not in model.requests[0].text


async def test_a_resumed_program_does_not_type_the_name_of_a_password_that_it_had_read(page, browser, site):
    site.route("POST", "/save", redirect("/"))
    code = f'made = read("Passwort")\n{SAVE}\nfill_form({{"Name": made}}, submit="Save")'
    stopped = await page.exec(code, url=site.page("/", SHOWS["field"] + FORM), max_steps=2)
    async with await browser.open() as other:
        resumed = await other._carry_out(Resumed(stopped.run_id))
    assert (resumed.status, [each["name"] for each in site.posts()]) == ("needs_human", ["Oak"])
    assert "is not stored" in resumed.reason


async def test_what_stands_beside_the_word_password_is_not_all_hidden(visit):
    shown = ("ann@example.com", "2031-05-14T10:00", "two-factor", "Administrator", "required")
    page = await visit("".join(f"<p>Password reset: {each}</p>" for each in shown))
    view = str(await page.observe())
    assert [each for each in shown if each not in view] == []


async def test_a_password_that_appears_in_place_is_masked_in_the_report_of_several_steps(visit):
    page = await visit(f"""<h1>Keys</h1><label>Label <input></label><div id=made></div>
        <button onclick="made.innerHTML = '<dl><dt>API key<dd>{MADE}</dl>'">Generate</button>""")
    outcome = await page.act('fill Label with "CI", click Generate')
    assert "API key" in str(outcome.change) and MADE not in str(outcome.to_json())
