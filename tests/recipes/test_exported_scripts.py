"""An exported script previews, makes and proves changes, and reads a page as Surefoot does or not at all."""

import asyncio
import json
import os
import sys

import pytest
from invoices import WRITE_OFF, Invoices
from sites import Reply, as_json, html, redirect

from surefoot.cli.app import main

ALL = ["INV-100", "INV-101", "INV-102"]


@pytest.fixture
def invoices(site):
    return Invoices(site)


@pytest.fixture
def recipe(tmp_path):
    def write(program, url="https://example.com", **more):
        (path := tmp_path / "chore.yaml").write_text(json.dumps({"surefoot": 3, "url": url, "program": program} | more))
        return path

    return write


async def exported(recipe, *arguments):
    """Runs the recipe's script with its waits cut short. Returns the exit code, the lines printed and the errors."""
    script = recipe.with_suffix(".py")
    assert main(["export", str(recipe), "--out", str(script)]) == 0
    script.write_text(script.read_text().replace("UP = (1, 3)", "UP = (0.05,)").replace("else 15)", "else 3)"))
    process = await asyncio.create_subprocess_exec(
        sys.executable, script, *arguments, stdout=-1, stderr=-1, env=os.environ | {"PW": "plum-Tree-4471"}
    )
    printed, errors = await process.communicate()
    return process.returncode, [" ".join(each.split()) for each in printed.decode().splitlines()], errors.decode()


def statuses(lines):
    return [each.split()[0] for each in lines if "INV-" in each]


async def test_a_learned_recipe_is_previewed_made_and_proved(page, invoices, tmp_path):
    path = tmp_path / "chore.yaml"
    assert (await page.exec(WRITE_OFF + "print('once')", url=invoices.url, save=path)).status == "done"
    invoices.update(dict.fromkeys(ALL[1:], "Overdue"))
    invoices.site.seen.clear()
    planned = [f"planned Write off {each}" for each in ALL[1:]]
    assert (await exported(path, "--dry-run"), invoices.sent) == ((0, [*planned, "done"], ""), [])
    proved = [f"proved Write off {each}" for each in ALL[1:]]
    assert (await exported(path), invoices.sent) == ((0, ["once", *proved, "done"], ""), ALL[1:])
    assert len(invoices.site.gets("/")) == 1 + (1 + 2 + 1)  # the preview; the start, two redirects and one proof
    assert await exported(path) == (0, ["once", "Nothing to do: no change was needed.", "done"], "")


@pytest.mark.parametrize(
    ("answer", "code", "told"),
    [
        (redirect("/"), 1, ["proved", "lost", "proved"]),
        (Reply("No.", 403), 1, ["proved", "refused"]),
        (Reply("Oops.", 500), 4, ["proved", "unknown"]),
    ],
)
async def test_a_save_that_the_site_does_not_keep_fails_the_script(recipe, invoices, answer, code, told):
    invoices.on_write = lambda key: answer if key == "INV-101" else invoices.keep(key)
    ended, lines, _ = await exported(recipe(WRITE_OFF, invoices.url))
    assert (ended, statuses(lines), invoices.sent, "done" in lines) == (code, told, ALL[: len(told)], False)


GUARDED = 'if exists("Overdue"):\n    with change("Write off INV-100"):\n        click("Write off", row="INV-100")'
LOGIN = "<form method=post action=/in><input name=user><input type=password name=pw><button>Log in</button></form>"


@pytest.mark.parametrize("instead", [html("Oops", 500), html("Forbidden", 403), html(LOGIN)], ids=[500, 403, "login"])
async def test_a_page_that_is_not_the_list_proves_nothing(recipe, site, instead):
    invoices = Invoices(site, 1)
    invoices.on_write = lambda _: site.page("/", instead) and "<p>Saved.</p>"
    code, lines, _ = await exported(recipe(GUARDED, invoices.url))
    assert (code, statuses(lines)) == (4, ["unknown"]) and "the proof broke off" in lines[0]


async def test_a_proof_waits_for_a_list_that_a_script_loads(recipe, site):
    invoices = Invoices(site, 1)
    site.page("/rows", lambda _: site.closing.wait(0.5) or invoices.listing())
    load = "fetch('/rows').then(got => got.text()).then(text => document.body.innerHTML = text)"
    site.page("/", f"<table><tr><th>Invoice<th>Status</table><script>{load}</script>")
    invoices.on_write = lambda _: redirect("/")
    code, lines, _ = await exported(recipe(WRITE_OFF, invoices.url))
    assert (code, statuses(lines)) == (1, ["lost"])


async def test_a_site_is_given_time_to_catch_up(recipe, site):
    invoices = Invoices(site, 1)
    invoices.on_write = lambda _: redirect("/")
    site.page("/", lambda _: (len(site.gets("/")) == 4 and invoices.keep("INV-100"), invoices.listing())[1])
    code, lines, _ = await exported(recipe(WRITE_OFF, invoices.url))
    assert (code, statuses(lines), invoices.sent) == (0, ["proved"], ALL[:1])


async def test_records_are_proved_singly_after_one_login_and_a_message_is_sent_once(recipe, site, invoices):
    tools = """<button onclick="post('/all').then(() => location.reload())">Write off all</button>
        <button onclick="post('/tell')">Tell Accounts</button>"""
    site.page("/", lambda seen: invoices.listing(tools) if "Cookie" in seen.headers else LOGIN)
    site.route("POST", "/in", Reply("", 303, {"Location": "/", "Set-Cookie": "in=1"}))
    site.route("POST", "/all", lambda _: invoices.update(dict.fromkeys(ALL[:2], "Written off")) or as_json({}))
    program = """log_in("mara", secret("PW"))
with change("Write off", records=[row["Invoice"] for row in rows() if row["Status"] == "Overdue"]):
    click("Write off all")
with change("Tell Accounts", prove=False):
    click("Tell Accounts")
    done("Told.")"""
    code, lines, _ = await exported(recipe(program, invoices.url, secrets=["PW"]))
    assert (code, statuses(lines)) == (1, ["proved", "proved", "lost"])
    assert (lines[:2], lines[-1]) == (["Told.", "proved Write off: INV-100"], "accepted Tell Accounts")
    assert [len(site.posts(each)) for each in ("/in", "/all", "/tell")] == [1, 1, 1]


async def test_a_proof_that_catches_an_error_proves_nothing(recipe, site):
    invoices = Invoices(site, 1)
    program = "try:\n    int('x')\nexcept ValueError:\n    pass" + WRITE_OFF
    assert statuses((await exported(recipe(program, invoices.url)))[1]) == ["accepted"]


async def test_outside_a_block_only_known_reads_are_sent(recipe, site, invoices):
    site.page("/", lambda _: invoices.listing("""<button onclick="post('/filter/7')">Filter</button>"""))
    program = 'click("Filter")\nclick("Write off", row="INV-100")\n' + WRITE_OFF
    path = recipe(program, invoices.url, requests={'POST 127.0.0.1/filter/* by "Filter"': "read"})
    for arguments in ([], ["--dry-run"]):
        code, _, errors = await exported(path, *arguments)
        assert (code, invoices.sent) == (1, []) and "POST /act was held back" in errors
    assert len(site.posts("/filter/7")) == 2


async def test_a_script_with_no_blocks_has_no_dry_run(recipe, invoices):
    code, _, errors = await exported(recipe('click("Write off", row="INV-100")', invoices.url), "--dry-run")
    assert (code, invoices.site.seen) == (1, []) and "no change blocks" in errors


async def test_a_label_that_comes_twice_stops_the_script(recipe, invoices):
    code, _, errors = await exported(recipe(WRITE_OFF.replace(" {row['Invoice']}", ""), invoices.url))
    assert (code, invoices.sent) == (1, ALL[:1]) and "comes twice" in errors


@pytest.mark.parametrize(
    ("program", "said"),
    [
        ('rows(search="INV-1")', "search= in `rows(search='INV-1')` has no plain"),
        ('rows(next="Weiter")', "next= in"),
        ('rows(more="Mehr")', "more= in"),
        ("rows(None, True, 5)", "max_pages= in"),
        ('read("Status", row="INV-1")', "row= in"),
        ('exists("Paid", row="INV-1")', "row= in"),
        ('fill_form({"Note": "x"}, row="INV-1")', "row= in"),
        ("rows = rows()", "the variable rows would hide the function"),
        ('from datetime import date\ndate("today")', "the variable date would hide the function"),
    ],
)
def test_what_a_script_cannot_do_is_refused_at_export(recipe, capsys, program, said):
    assert main(["export", str(recipe(program))]) == 2
    assert said in capsys.readouterr().err


def test_blocks_after_a_recorded_login_are_refused_at_export(recipe, capsys):
    seen = [{"call": 'click("Log in")', "login": True}]
    assert main(["export", str(recipe('click("Log in")' + WRITE_OFF, seen=seen))]) == 2
    assert "write it as log_in" in capsys.readouterr().err


def test_a_script_holds_only_the_functions_that_its_chore_needs(recipe, capsys):
    assert main(["export", str(recipe('check("Offers")'))]) == 0
    script = capsys.readouterr().out
    assert [f"def {each}(" in script for each in ("check", "fill", "drag", "change")] == [True, True, False, False]


async def test_a_column_that_is_named_is_the_only_one_that_counts(recipe, site):
    line = """<tr><td>{0}<td>{1}<td><button onclick="post('/drop', {{key: '{0}'}})">Drop</button>"""
    lines = "".join(line.format(*each) for each in (("weekly", "nightly"), ("nightly", "daily")))
    url = site.page("/", f"<table><tr><th>Key<th>Value<th>{lines}</table>")
    program = 'click("Drop", row={"Key": "Nightly"})\nclick("Drop", row={"Key": "daily"})'
    code, _, errors = await exported(recipe(program, url))
    assert (code, site.posts("/drop")) == (1, [{"key": "nightly"}]) and "in the record {'Key': 'daily'}" in errors


def table(*cells, title="Value"):
    return f"<table><tr><th>Key<th>{title}" + "".join(f"<tr><td>K-{n}<td>{each}" for n, each in enumerate(cells))


async def test_a_list_is_the_one_that_was_named_and_is_whole_or_raises(recipe, site):
    totals = "<tfoot><tr><td>Total<td>3</table>"
    url = site.page("/", f"<h2>Paid</h2>{table(7, 8, 9)}</table><h2>Unpaid</h2>{table(1, 2)}{totals}")
    site.page("/1", f"{table(1)}</table><a rel=next href=/2>Weiter</a>")
    site.page("/2", f"{table(2)}</table><button disabled>Weiter</button>")
    site.page("/cut", f"{table(1)}</table><button>Weiter »</button><p>Unpaid</p>")
    values = "print([row['Value'] for row in rows({})])\n"
    program = values.format(repr("unpaid"))
    program += f"navigate('/1')\n{values.format('')}navigate('/cut')\nprint(exists('Paid'), exists('unpaid'))\nrows()"
    code, lines, errors = await exported(recipe(program, url))
    assert (code, lines) == (1, ["['1', '2']", "['1', '2']", "False True"]) and "may go on by 'Weiter »'" in errors


GROWS = """<script>onscroll = () => { onscroll = null; document.querySelector("table").insertRow().insertCell().append(4) }
</script><style>td{height:600px}</style>"""


@pytest.mark.parametrize(
    ("after", "said"), [("<p>Rivit 1–3 / 57", "1–3 / 57"), (GROWS, "scrolled"), ("<p>Rivit 1–3 / 3<p>1.3 May 2031", "")]
)
async def test_a_list_that_states_a_larger_total_or_grows_is_not_taken_as_whole(recipe, site, after, said):
    code, lines, errors = await exported(
        recipe("print(len(rows()))", site.page("/", f"{table(1, 2, 3)}</table>{after}"))
    )
    assert (code, lines[:1]) == ((1, []) if said else (0, ["3"])) and said in errors


FIGURES = [
    *("12.400 €", "12,400", "£1,250.50", "$1,250", "1.234,50 €", "1 234,5", "1'234.50", "1.234.567", "0.125", "-4,5"),
    *("5.00-", "(30.00)", "1.2k", "1,2 Mio. €", "3 million", "3.5万円", "1.234,- €", "50.00 CR", "SKU-12", "1.2.3"),
    *("Only 3 left", "Total: 45 %", "4.5 out of 5", "€-5", "12 kg", "2 mil"),
]
DAYS = [
    *("2026/12/28", "28.12.2026", "03.04.2031", "03/04/2031", "04/04/2031", "2026年12月28日", "2026-12-28T10:00:00Z"),
    *("28. März 2026", "28 décembre 2026", "3 de mayo de 2031", "May 3, 2031", "3 Sep 2031", "03/04/31", "31/02/2031"),
]
READ_THEM = """import json
found = []
for path in json.loads(inputs["paths"]):
    navigate(path)
    for row in rows():
        for read_it in (lambda x: number(x), lambda x: number(x, decimal=","), lambda x: date(x), lambda x: date(x, False)):
            try:
                found.append([path, row["Value"], str(read_it(row["Value"]))])
            except Exception:
                found.append([path, row["Value"], None])
print(json.dumps(found))
"""


async def test_numbers_and_dates_are_surefoots_or_raise(page, recipe, site):
    columns = {"all": FIGURES + DAYS, "de": ["12.400 €", "03/04/2031"], "en": ["$1,250", "03/04/2031", "12/28/2031"]}
    tags = ("", "en", "de", "fr", "es", "ja")
    paths = {f"/{tag or 'none'}/{name}": (tag, each) for tag in tags for name, each in columns.items()}
    for path, (tag, cells) in paths.items():
        site.page(path, Reply(f"<!doctype html><html lang='{tag}'>{table(*cells)}</table>"))
    variables, url = {"paths": json.dumps(list(paths))}, site.page("/", "Start")
    ours = json.loads((await page.exec(READ_THEM, url=url, variables=variables)).printed)
    code, lines, errors = await exported(recipe(READ_THEM, url, variables=variables))
    assert code == 0, errors
    theirs = json.loads(lines[0])
    assert [(one, other) for one, other in zip(ours, theirs, strict=True) if other[2] not in (None, one[2])] == []
    for each in (
        ["/de/de", "12.400 €", "12400"],
        ["/de/de", "03/04/2031", "2031-04-03"],
        ["/en/en", "$1,250", "1250"],
        ["/en/en", "03/04/2031", "2031-03-04"],
        ["/de/all", "1.234,50 €", "1234.5"],
        ["/de/all", "28. März 2026", "2026-03-28"],
        ["/fr/all", "28 décembre 2026", "2026-12-28"],
        ["/en/all", "Only 3 left", "3"],
    ):
        assert each in theirs
