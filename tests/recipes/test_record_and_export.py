"""A person's clicks become a recipe, and a recipe becomes a script."""

import asyncio
import json
import os
import sys
from pathlib import Path

import pytest
from office import ADD, ADDED, DELETE, DELETED, LOG_IN, PASSWORD, SECRETS, Office
from sites import Reply, Site, until

from surefoot.agent.recipe_files import save_steps
from surefoot.agent.recording import Recording
from surefoot.api.internal import steps_of, window_of
from surefoot.browser.executable import find_browser
from surefoot.cli.app import main

SAMPLE = Path(__file__).parents[1] / "samples" / "recipe-2.yaml"


async def test_a_recording_replays_with_other_values_and_holds_no_password(browser, site, tmp_path):
    office, path = Office(site, wants_login=True), tmp_path / "recipe.yaml"
    office.edits = [("<button>Delete", "<button onclick=\"return confirm('Sure?')\">Delete")]
    async with await browser.open(office.url) as page:
        recording = Recording(page._window)
        await recording.start()
        person = page._window.tab.page
        await person.get_by_label("Username").click()
        await person.keyboard.type("mara")
        await person.keyboard.press("Tab")
        await person.keyboard.type(PASSWORD)
        await person.keyboard.press("Enter")
        await person.get_by_role("heading", name="Customers").click()
        await person.get_by_text("Add customer").click()
        await person.get_by_label("Name").press_sequentially("Dan Reyes")
        await person.get_by_label("Phone").fill("555-0101")
        await person.get_by_label("Country").select_option("Sweden")
        await person.get_by_text("Newsletter").click()
        await person.get_by_role("button", name="Save").click()
        person.once("dialog", lambda dialog: dialog.accept())
        async with person.expect_navigation():
            await person.get_by_role("row", name="bob.lind@").get_by_role("button").click()
        recipe = save_steps([*steps_of(page), *recording.steps], path)

    assert office.writes == [ADDED, DELETED]
    assert (
        " ".join(each.partition("(")[0] for each in recipe.program.splitlines())
        == "fill fill press click fill fill select check click click dialog"
    )
    assert (recipe.secrets, PASSWORD in path.read_text()) == (("PASSWORD",), False)
    office.reset()
    office.people = dict(reversed(office.people.items()))
    async with await browser.open() as page:
        result = await page.run(path, secrets=SECRETS, variables={"name": "Eva Holm"}, strict=True)
    assert (result.status, office.writes) == ("done", [("/add", ADDED[1] | {"name": "Eva Holm"}), DELETED])


BOARD = """<style>.menu a {display: none} .menu:hover a {display: inline} .lane {height: 60px}</style>
<div class=menu><span>More tools</span><a href=# onclick="post('/archive')">Archive all</a></div>
<div class=lane><button draggable=true>Card one</button></div>
<div class=lane ondragover="event.preventDefault()" ondrop="post('/moved')">Finished</div>
<iframe src="ELSEWHERE/inner"></iframe>
<script>onkeydown = (event) => event.ctrlKey && event.key == "k" && post("/shortcut")</script>"""


async def test_hovering_dragging_keys_and_another_sites_frame_are_recorded(browser, site, tmp_path):
    site.page("/inner", "<button onclick=\"post('/inside')\">Agree inside</button>")
    url, path = site.page("/", BOARD.replace("ELSEWHERE", site.elsewhere)), tmp_path / "recipe.yaml"
    async with await browser.open(url) as page:
        recording = Recording(window_of(page))
        await recording.start()
        person = window_of(page).tab.page
        await person.keyboard.press("Control+k")
        await until(lambda: site.posts("/shortcut"))
        await person.get_by_text("More tools").hover()
        await person.get_by_text("Archive all").click()
        await until(lambda: site.posts("/archive"))
        await person.get_by_text("Card one").drag_to(person.get_by_text("Finished"), steps=5)
        await until(lambda: site.posts("/moved"))
        await person.frame_locator("iframe").get_by_text("Agree inside").click()
        await until(lambda: site.posts("/inside"))
        recipe = save_steps([*steps_of(page), *recording.steps], path)
    assert recipe.program.splitlines() == [
        'press("Control+k")',
        'hover("More tools")',
        'click("Archive all")',
        'drag("Card one", "Finished")',
        'click("Agree inside")',
    ]
    async with await browser.open() as page:
        result = await page.run(path, strict=True)
    assert (result.status, len(site.posts())) == ("done", 8), result.reason


async def test_steps_taken_by_hand_are_saved_without_those_that_failed(browser, site, tmp_path):
    office = Office(site)
    async with await browser.open(office.url) as page:
        await page.act('click "Add customer"')
        await page.do("back")
        await page.do("click", target="Nothing like this")
        await page.act(DELETE)
        recipe = save_steps(steps_of(page), tmp_path / "recipe.yaml")
    assert recipe.program == 'click("Add customer")\nback()\nclick("Delete", row="Bob Lind")\n'
    assert recipe.seen[-1].target.record == ("Bob Lind", "bob.lind@example.com")


WIDGETS = {
    'click Rename and type "Night drive"': "<button onclick=\"post('/name', {name: prompt('Name?')})\">Rename</button>",
    "search for kettle, then click Buy": """<form action="/found"><input type="search" name="q"></form>""",
    "attach notes.txt and click Send": "<form method=post action=/sent><input type=file name=f><button>Send</button>",
    "download the report": '<a href="/report.csv">Report</a>',
    "type B214 in Room and click Submit": '<iframe src="/inner"></iframe>',
    "untick Offers and click Save": """<label><input id="o" type="checkbox" checked> Offers</label>
        <button onclick="post('/prefs', {offers: o.checked}).then(() => say('Saved 2 settings.'))">Save</button>""",
    "click Archive in the row of Tea towels": "".join(
        f"""<div class="card"><h3>{each}</h3><button onclick="post('/archive', {{what: '{each}'}})">Archive</button></div>"""
        for each in ("Mugs", "Tea towels", "Trays")
    ),
}
RUN_THEM_ALL = """
import runpy, sys
sys.modules["surefoot"] = None
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=sys.argv[1] or None)
    page = browser.new_context().new_page()
    for path in sys.argv[2:]:
        script = runpy.run_path(path)
        try:
            script["run"](page, script["VARIABLES"])
            print("passed")
        except AssertionError:
            print("failed")
"""


async def test_ten_exported_scripts_do_the_same_without_surefoot(page, site, tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("notes")
    site.page("/found", "<button onclick=\"post('/buy', {what: location.search})\">Buy</button>")
    site.page("/report.csv", Reply("a,b", headers={"Content-Disposition": "attachment; filename=report.csv"}))
    site.page(
        "/inner",
        '<form method="post" action="/room"><label>Room <input name="room"></label><button>Submit</button></form>',
    )
    with Site() as guarded:
        offices = Office(site), Office(guarded, wants_login=True)
        chores = [(ADD, site.url), (DELETE, site.url), (f"{LOG_IN} and {DELETE}", guarded.url)]
        chores += [(goal, site.page(f"/widget/{'w' * n}", markup)) for n, (goal, markup) in enumerate(WIDGETS.items())]
        scripts = []
        for number, (goal, url) in enumerate(chores):
            recipe, script = tmp_path / f"{number}.yaml", tmp_path / f"chore{number}.py"
            result = await page.run(goal, url=url, save=recipe, secrets=SECRETS, files=[tmp_path / "notes.txt"])
            assert result.status == "done", (goal, result.reason)
            assert main(["export", str(recipe), "--out", str(script)]) == 0, capsys.readouterr().err
            scripts.append(script)
        learned = site.posts(), guarded.posts()
        for each in offices:
            each.reset()
            each.site.seen.clear()

        # The first comes again at the end, when the site refuses it as a double.
        scripts[0].with_name("again.py").write_text(scripts[0].read_text().replace("seconds=15", "seconds=0.3"))
        arguments = ("-c", RUN_THEM_ALL, find_browser() or "", *scripts, "again.py")
        process = await asyncio.create_subprocess_exec(
            sys.executable, *arguments, cwd=tmp_path, env=os.environ | SECRETS, stdout=-1
        )
        assert (await process.communicate())[0].decode().split() == ["passed"] * 10 + ["failed"]
        assert (site.posts()[:-1], guarded.posts()) == learned
    assert (tmp_path / "report.csv").read_text() == "a,b"


async def test_an_exported_script_keeps_loops_conditions_and_reads(site, tmp_path):
    office, script = Office(site, wants_login=True, page_size=2), tmp_path / "chore.py"
    (recipe := tmp_path / "r.yaml").write_text(SAMPLE.read_text().replace("https://office.example/", office.url))
    assert main(["export", str(recipe), "--out", str(script)]) == 0
    arguments = (sys.executable, script, "first_name=Bob")
    process = await asyncio.create_subprocess_exec(*arguments, env=os.environ | SECRETS, stdout=-1)
    assert (await process.communicate())[0].split() == [b"2", b"done"]
    assert list(office.people) == ["Alice Moor", "Cara Voss"]


async def test_an_exported_script_presses_the_button_of_the_form_that_it_filled(page, site, tmp_path):
    form = "<form method=post action=/{0}><label>{0} <input name=x></label><button>Send</button></form>"
    url, recipe, script = (
        site.page("/", form.format("News") + form.format("Order")),
        tmp_path / "r.yaml",
        tmp_path / "s.py",
    )
    assert (await page.exec('fill_form({"Order": "R-9"}, submit="Send")', url=url, save=recipe)).status == "done"
    assert main(["export", str(recipe), "--out", str(script)]) == 0
    assert await (await asyncio.create_subprocess_exec(sys.executable, script)).wait() == 0
    assert (site.posts("/Order"), site.posts("/News")) == ([{"x": "R-9"}] * 2, [])


@pytest.mark.parametrize(
    "program",
    [
        "import os",
        "print(open('x'))",
        "print(rows.__globals__)",
        "import statistics; print(statistics.sys.version)",
        "from statistics import sys",
        "import statistics as s; m = s; print(m.sys)",
        "import json; print(json.codecs)",
        "import functools; functools.singledispatch(print)",
        "class A:\n  import statistics\nprint(A.statistics.sys)",
        "def f(_os): pass\nprint(_os.name)",
        "def f(Path): pass\nprint(Path.home())",
        "print((n for n in [1]).gi_frame.f_globals)",
    ],
)
def test_a_program_that_only_the_sandbox_makes_safe_is_not_exported(tmp_path, capsys, program):
    (tmp_path / "recipe.yaml").write_text(f"surefoot: 2\nurl: https://example.com\nprogram: {json.dumps(program)}")
    assert main(["export", str(tmp_path / "recipe.yaml")]) == 2
    assert "reach outside the page" in capsys.readouterr().err


def test_what_the_sandbox_offers_of_a_module_is_exported(tmp_path):
    program = """import itertools, re, statistics, time, datetime as dt
from collections import Counter
run = statistics.mean(itertools.chain([1], [2]))
print(run, Counter("a"), dt.date.today(), re.sub("a", "b", "a"), time.sleep(0))"""
    (tmp_path / "recipe.yaml").write_text(f"surefoot: 2\nurl: https://example.com\nprogram: {json.dumps(program)}")
    assert main(["export", str(tmp_path / "recipe.yaml")]) == 0


def test_a_step_in_words_cannot_be_exported(tmp_path, capsys):
    (tmp_path / "recipe.yaml").write_text("surefoot: 1\nurl: https://example.com\nsteps: [open the cheapest]")
    assert main(["export", str(tmp_path / "recipe.yaml")]) == 2
    assert "'open the cheapest' is a step in words" in capsys.readouterr().err


async def test_typing_that_begins_with_a_brace_is_recorded_whole(browser, site):
    async with await browser.open(site.page("/", "<label>Settings <input></label>")) as page:
        recording = Recording(page._window)
        await recording.start()
        await page._window.tab.page.get_by_label("Settings").press_sequentially('{"a": 1}')
        await until(lambda: [each.params.get("text") for each in recording.steps] == ['{"a": 1}'])
