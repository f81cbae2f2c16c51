"""Files, HTTP and commands, under the guards and the journal that the page has; and the examples."""

import runpy
import shlex
import sys
from pathlib import Path

import pytest
from scripted_models import change, finish, look, program
from sites import Reply, as_json, html, redirect

import surefoot
from surefoot.store.opening import open_store

EXAMPLES = Path(__file__).parents[2] / "examples"
PYTHON = [sys.executable, "-c"]
TABLE = "<table><tr><th>Item<th>Price<tr><td>Tea<td>$4.10<tr><td>=Cake<td>$12.20</table>"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
async def opened(browser, site):
    pages = []

    async def opened(markup=TABLE, **options):
        pages.append(await browser.open(site.page("/", markup), **options))
        return pages[-1]

    yield opened
    for page in pages:
        await page.close()


async def test_the_example_totals_a_download_and_enters_it_in_another_tab(browser, site):
    for path, name in {"/": "index.html", "/claim.html": "claim.html", "/statement.csv": "statement.csv"}.items():
        site.page(path, Reply((EXAMPLES / "expenses" / name).read_bytes()))
    result = await runpy.run_path(str(EXAMPLES / "total_in_another_tab.py"))["claim_expenses"](browser, site.url)
    assert (result.status, site.posts()) == ("done", [{"total": "1107.30"}])


async def test_the_example_drives_an_extension_and_init_scripts_come_first(site, capsys, tmp_path):
    example = runpy.run_path(str(EXAMPLES / "drive_an_extension.py"))
    (tmp_path / "first.js").write_text("window.drink = 'tea'")
    url = site.page("/", "<p>Tea, more tea and <script>document.write(window.drink)</script></p>")
    async with surefoot.Browser(extensions=example["EXTENSION"], init_scripts=tmp_path / "first.js") as browser:
        await example["count_word"](browser, url, "tea")
    assert capsys.readouterr().out.splitlines() == [
        "the popup: Found tea 3 times.",
        "the worker: {'word': 'tea'}",
        "the content script: {'found': 3}",
    ]


async def test_a_folder_that_is_no_extension_is_refused_before_a_browser_starts(folder):
    with pytest.raises(surefoot.UsageError, match="is not an unpacked extension"):
        await surefoot.run_async("click Save", url="http://127.0.0.1/", extensions=[folder])


async def test_a_message_to_a_frame_of_another_site_is_answered(opened, site):
    site.page("/inner", "<p>Adder</p><script>onmessage = (e) => e.source.postMessage(e.data.n + 1, '*')</script>")
    page = await opened(f"<iframe src='{site.elsewhere}/inner'></iframe>")
    assert (await page.do("message", to="frame", data={"n": 41})).data == 42
    assert (await page.do("message", data="anyone?", seconds=0.05)).remarks == ["no reply came"]


async def test_rows_go_from_the_page_through_sql_to_a_file_and_back(opened, folder):
    page = await opened(folder=folder)
    await page.extract("the items")
    assert (await page.do("sql", query="SELECT sum(Price) AS total FROM rows")).data == [{"total": 16.3}]
    await page.do("sql", query="SELECT * FROM rows1 ORDER BY Price DESC")
    for name in ("dear.csv", "dear.xlsx"):
        assert (await page.do("write_file", name=name)).ok
    assert (folder / "dear.csv").read_text().splitlines() == ["Item,Price", "'=Cake,12.2", "Tea,4.1"]
    assert (await page.do("read_file", name="dear.xlsx")).data[0] == {"Item": "=Cake", "Price": 12.2}
    too_long = await page.do("write_file", name="long.xlsx", content=[{"Notes": "x" * 40_000}])
    assert [each.fate for each in too_long.writes] == ["refused"] and "column 'Notes'" in str(too_long)
    assert (await page.do("read_file")).data == "dear.csv\ndear.xlsx"


async def test_no_file_outside_the_folder_is_touched_and_none_in_it_lost(opened, folder):
    (outside := folder.parent / "private.txt").write_text("private")
    (folder / "link.txt").symlink_to(outside)
    (folder / "kept.txt").write_text("kept")
    page = await opened(folder=folder)
    for name in ("../private.txt", str(outside), "link.txt"):
        assert (await page.do("read_file", name=name)).refusal == "blocked"
        assert (await page.do("write_file", name=name, content="x", overwrite=True)).refusal == "blocked"
    assert "exists already" in (await page.do("write_file", name="kept.txt", content="x")).summary
    assert (await page.do("write_file", name="run.sh", content="x")).refusal == "invalid"
    assert (outside.read_text(), (folder / "kept.txt").read_text()) == ("private", "kept")


@pytest.mark.parametrize("how", ["download", "", "target=_blank"])
async def test_a_pdf_is_downloaded_also_where_the_browser_would_show_it_and_read_with_no_folder(opened, site, how):
    page = await opened(f"<h1>Invoice 77</h1><a href=/invoice.pdf {how}>Get it</a>")
    site.page("/invoice.pdf", Reply(await page._window.tab.page.pdf(), headers={"Content-Type": "application/pdf"}))
    outcome = await page.do("download", target="Get it")
    assert (outcome.ok, page.url) == (True, site.url + "/"), outcome
    assert "Invoice 77" in " ".join((await page.do("read_file", name="invoice.pdf")).data.split())
    assert "--folder" in (await page.do("read_file", name="other.pdf")).summary


async def test_http_has_the_cookies_and_stays_in_scope(opened, site):
    site.page("/me", lambda seen: as_json({"cookie": seen.headers["cookie"], "key": seen.headers.get("x-key")}))
    site.page("/away", redirect(f"{site.elsewhere}/taken"))
    page = await opened(html("Hello", Set_Cookie="who=ada"), secrets={"KEY": "k-1234-abcd"})
    assert (await page.do("http", url="/me", headers={"X-Key": "{KEY}"})).data == {"cookie": "who=ada", "key": "{KEY}"}
    assert site.seen[-1].headers["x-key"] == "k-1234-abcd"
    for url in ("/away", f"{site.elsewhere}/taken"):
        assert (await page.do("http", url=url)).refusal == "blocked"
    assert not site.gets("/taken")
    assert (await page.do("http", url="/missing")).problem == "the site answered 404"


async def test_a_command_must_be_on_the_list_and_gets_no_shell_and_no_keys(opened, folder, monkeypatch):
    monkeypatch.setenv("SOME_KEY", "k")
    page = await opened(commands=[shlex.join(PYTHON)], folder=folder)
    told = "import os, sys; print(sys.argv[1], os.getenv('SOME_KEY'), os.path.basename(os.getcwd()))"
    assert (await page.do("command", arguments=[*PYTHON, told, "$HOME; *"])).data.strip() == "$HOME; * None work"
    assert (await page.do("command", arguments=[sys.executable, "-V"])).refusal == "blocked"
    assert "exit code 1: no good" in (await page.do("command", arguments=[*PYTHON, "exit('no good')"])).problem
    with pytest.raises(surefoot.UsageError, match="not a program's name"):
        await opened(commands=[" "])


async def test_output_that_is_cut_short_is_not_passed_off_as_whole(opened):
    page = await opened(commands=[shlex.join(PYTHON)])
    outcome = await page.do("command", arguments=[*PYTHON, "print('line\\n' * 300_000)"])
    assert "only the first" in outcome.problem and outcome.writes[0].fate == "accepted"


async def test_a_command_that_outlasts_the_time_is_ended_with_its_fate_unknown(opened):
    page = await opened(commands=[shlex.join(PYTHON)])
    page._hold_options({"timeout": 1})
    outcome = await page.do("command", arguments=[*PYTHON, "import time; time.sleep(600)"])
    assert (outcome.ok, outcome.writes[0].fate) == (False, "unknown")


@pytest.mark.parametrize("rule", [{"read_only": True}, {"confirm": lambda approval: False}])
async def test_every_way_out_meets_the_guards(opened, site, folder, rule):
    page = await opened(folder=folder, commands=[shlex.join(PYTHON)], **rule)
    outcomes = [
        await page.do("write_file", name="a.txt", content="x"),
        await page.do("command", arguments=[*PYTHON, "open('b.txt', 'w')"]),
        await page.do("http", url="/orders", method="POST", body={"n": 1}),
    ]
    assert [each.refusal for each in outcomes] == ["blocked"] * 3
    assert (list(folder.iterdir()), site.posts()) == ([], [])


async def test_a_model_gets_only_what_is_opened_and_its_writes_are_journalled_once(steer, model, site, folder):
    write, order = 'write_file("a.txt", "x")', 'http("/orders", method="PUT", body={"n": 1})'
    site.route("PUT", "/orders", as_json({"id": 7}))
    script = (
        look(write),
        look(order),
        program(write),
        program(order),
        program(change(write, order, order)),
        finish("stuck"),
    )
    result = await steer(TABLE, *script, folder=folder, enable="http")
    offered = {line.partition("(")[0] for line in model.requests[0].text.splitlines()}
    assert {"read_file", "write_file", "http"} <= offered and not {"command", "sql", "message", "extension"} & offered
    assert [each.outcome.refusal for each in result.steps] == ["invalid"] * 4 + [None, None, "repeat"]
    journalled = [(each.method, each.fate) for each in open_store().runs.writes(result.run_id)]
    assert journalled == [("WRITE", "accepted"), ("PUT", "accepted")]
    assert sum(each.method == "PUT" for each in site.seen) == 1
