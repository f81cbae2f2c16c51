"""Changes in a terminal: the table, the question about a plan, and `surefoot changes`."""

import csv
import json
import time
from datetime import datetime

import pytest
from invoices import WRITE_OFF, Invoices
from sites import html

from surefoot import Approval, Change, Result
from surefoot.cli.app import main
from surefoot.cli.changes import parse_since
from surefoot.cli.progress import show_result
from surefoot.cli.prompts import Person
from surefoot.store.opening import open_store


@pytest.fixture
def surefoot(capsys):
    """Gives the exit code, the lines of standard output with single spaces, and standard error."""

    def surefoot(*arguments):
        code, (out, err) = main(list(map(str, arguments))), capsys.readouterr()
        return code, [" ".join(line.split()) for line in out.splitlines()], err

    return surefoot


def test_a_chore_is_previewed_held_made_and_then_not_needed(surefoot, site, tmp_path):
    invoices, chore, recipe = Invoices(site, 2), tmp_path / "chore.py", tmp_path / "write-off.yaml"
    chore.write_text(WRITE_OFF.replace('"Overdue"', 'inputs["state"]'))
    command = ("exec", chore, "--url", invoices.url, "--var", "state=Overdue")
    plan = ["# status change", "1 planned Write off INV-100", "2 planned Write off INV-101"]

    code, out, _ = surefoot(*command, "--confirm")
    assert (code, out[1:], invoices.sent) == (4, plan, []) and "INV" not in out[0]
    code, out, err = surefoot(*command, "--save", recipe)
    assert out == ["done: Changed 2: 2 proved.", *(each.replace("planned", "proved") for each in plan)]
    told = [line.partition(":")[0] for line in err.splitlines() if line.startswith(("change", "proof", "preview"))]
    assert told == ["change", "change", "proof"]
    assert surefoot("replay", recipe)[:2] == (0, ["done: Nothing to do: no change was needed."])

    invoices.update(dict.fromkeys(invoices, "Overdue"))
    left = "Left at the values that the recipe was learned with: state=Overdue."
    assert surefoot("replay", recipe, "--dry-run")[:2] == (0, ["done: Would make 2 changes.", *plan, left])
    assert (
        len(invoices.sent)
        == 2
        == len(open_store().changes.since(recipes=["chore"]))
        == len(open_store().changes.since())
    )


def test_a_label_stays_one_line_of_text(capsys):
    show_result(
        Result("r", "failed", "No.", changes=[Change("[b]A\x1b[2J\n2  proved\u202e B", "lost", reason="x\ry\x9b")])
    )
    assert capsys.readouterr().out.splitlines()[2:] == ["1  lost    [b]A[2J 2 proved B  x y"]


def test_a_long_plan_is_shown_whole_and_a_long_result_shows_what_went_wrong(capsys):
    show_result(Result("r", "done", "Would.", changes=[Change(f"N-{at}", "planned") for at in range(1, 446)]))
    lines = capsys.readouterr().out.splitlines()
    assert (len(lines), lines[-2:]) == (448, ["445  planned  N-445", "In all: 445 planned."])
    show_result(
        Result(
            "r", "failed", "No.", changes=[Change(f"N-{at}", "lost" if at == 300 else "proved") for at in range(1, 446)]
        )
    )
    lines = capsys.readouterr().out.splitlines()
    assert (len(lines), lines[-2].split()) == (24, ["300", "lost", "N-300"])
    assert lines[-1].startswith("In all: 444 proved, 1 lost. Not shown: 424")


@pytest.mark.parametrize(
    ("typed", "decision"),
    [
        (["y"], True),
        ([""], False),
        (["all"], False),
        ([None], None),
        (["2", "y"], list("acde")),
        (["1,3 - 4", "5", "YES"], ["b"]),
        (["2", ""], False),
        (["2", None], None),
        (["1-5"], False),
        (["6", "0", "4-2", "-1", "2 x", "²", "9" * 5000, "y 2", "3", "y"], list("abde")),
    ],
)
async def test_a_person_strikes_entries_by_number_and_must_then_say_yes(typed, decision):
    lines, asked = list(typed), []

    async def ask(question):
        asked.append(question)
        return lines.pop(0)

    assert await Person(print, ask).confirm(Approval("make 5 changes", "/", changes=tuple("abcde"))) == decision
    assert not lines and "  5. e\n" in asked[0] and not any("  1. a\n  2. b" in each for each in asked[1:])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Monday", "2031-12-29"),
        ("wed", "2031-12-31"),
        ("thursday", "2031-12-25"),
        ("today", "2031-12-31"),
        ("yesterday", "2031-12-30"),
        ("3d", "2031-12-28 14:30"),
        ("90m", "2031-12-31 13:00"),
        ("2w", "2031-12-17 14:30"),
        ("2031-02-01", "2031-02-01"),
        ("2031-02-01T09:15", "2031-02-01 09:15"),
    ],
)
def test_since(typed, meant):
    assert parse_since(typed, datetime(2031, 12, 31, 14, 30)) == datetime.fromisoformat(meant).timestamp()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        *(
            (["--since", each], "a weekday")
            for each in ("", "3", "01/02/2031", "2031-13-01", "0001-01-01", "9" * 30 + "d")
        ),
        (["--status", "done"], "proved"),
        (["--site", "not a site"], "not a URL"),
        (["--out", "changes.pdf"], ".csv"),
        (["--out", "no/such/folder.csv"], "no folder"),
    ],
)
def test_bad_arguments_are_explained(surefoot, arguments, said):
    code, out, err = surefoot("changes", *arguments)
    assert (code, out) == (2, []) and said in err


def test_the_record_is_filtered(surefoot):
    assert surefoot("changes")[:2] == (0, ["no changes were found"])
    runs = open_store().runs
    for label, days, site, recipe, status in [
        ("A", 9, "shop.example", "restock", "proved"),
        ("B", 2, "api.shop.example:8443", "restock-all", "lost"),
        ("C", 0, "myshop.example", "restock", "unknown"),
    ]:
        row = {"at": time.time() - days * 86_400, "site": site, "recipe": recipe, "status": status}
        runs.record(f"run-{days}", change_rows={1: row | {"label": label, "reason": "", "writes": []}})
    for arguments, labels in [
        ([], "ABC"),
        (["--since", "3d"], "BC"),
        (["--recipe", "chores/restock.yaml"], "AC"),
        (["--site", "https://www.shop.example/a"], "AB"),
        (["--site", "shop.example:8443"], "B"),
        (["--site", "sho_.example"], ""),
        (["--status", "lost", "--status", "unknown", "--recipe", "restock"], "C"),
    ]:
        [printed] = surefoot("changes", "--json", *arguments)[1]
        assert "".join(each["label"] for each in json.loads(printed)["changes"]) == labels, arguments


async def test_the_record_has_the_values_sent_and_no_secret_and_outlasts_its_run(surefoot, page, site, tmp_path):
    site.route("POST", "/save", html("Thank you."))
    fields = """<label>Note <input name=note></label><label>Pin <input name=code></label><input type=hidden name=api_key value=k-77>
        <input type=hidden name=csrf_token value=t-88><button>Save</button>"""
    program = """
with change("=SUM(A1) \\x1b[2J\\x00 " + secret("PIN"), prove=False):
    fill_form({"Note": "Zoë, twice", "Pin": secret("PIN")}, submit="Save")"""
    url = site.page("/", f"<form method=post action=/save>{fields}</form>")
    result = await page.exec(program, url=url, secrets={"PIN": "s3cr3t-99"})
    assert site.posts()[0]["code"] == "s3cr3t-99", result.reason
    assert surefoot("runs", "--prune", "0")[1] == ["deleted 1 runs"]

    _, printed, _ = surefoot("changes", "--since", "1h")
    out = tmp_path / "changes.csv"
    assert surefoot("changes", "--out", out)[:2] == (0, [])
    [row] = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert (row["status"], row["run_id"], row["site"]) == ("accepted", result.run_id, url.split("/")[2])
    assert row["label"].startswith("'=SUM(A1) [2J") and row["writes"].startswith(
        "POST /save -> 200: note=Zoë, twice, code={PIN}"
    )
    assert printed[2:] == [row["writes"], "1 accepted"] and result.run_id in printed[1]
    everything = str([printed, row, surefoot("changes", "--json")])
    assert not any(each in everything for each in ("s3cr3t", "k-77", "t-88"))


async def test_one_request_for_many_records_is_not_kept_over_and_over(page, site):
    url = site.page("/", """<button onclick="post('/close', {ids: [...Array(300).keys()]})">Close all</button>""")
    await page.exec('with change("Close", prove=False, records=list(range(300))):\n    click("Close all")', url=url)
    assert [len(each["writes"][0]["fields"]) for each in open_store().changes.since()] == [300] + [0] * 299
