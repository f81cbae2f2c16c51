"""Values, schemas and files. No browser is needed."""

import csv
import json
from decimal import Decimal

import openpyxl
import pytest

from surefoot.cli.app import main
from surefoot.cli.run import finish
from surefoot.core.errors import UsageError
from surefoot.core.result import Result
from surefoot.extraction.choose import Unfit
from surefoot.extraction.schema import Shape, json_schema
from surefoot.extraction.values import Notation
from surefoot.store.data_files import unescaped, write_data


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("£1,250.50", "1250.50"), ("1.250,50 €", "1250.50"), ("12,5", "12.5"), ("1 250 kr", "1250"), ("1,250 W", "1250"),
        ("-$3", "-3"), ("(30.00)", "-30"), ("1.2k", "1200"), ("4.5 out of 5", "4.5"), ("Free", "0"), ("0.125", "0.125"),
        ("SKU-12", None), ("£3 to £5", None), ("1.2.3", None), ("soon", None), ("5 kg", "5"),
    ],
)  # fmt: skip
def test_numbers(text, number):
    assert Notation(language="en").number(text) == (number and Decimal(number))


def column(texts, **kind):
    return Shape({"type": "array", "items": kind}).fit([{"x": each} for each in texts], {})


def test_a_column_settles_what_one_value_leaves_open():
    assert column(["1.250", "12,50"], type="number") == [1250, 12.5]
    assert column(["03/04/2031", "25/04/2031"], type="string", format="date") == ["2031-04-03", "2031-04-25"]
    with pytest.raises(Unfit, match="03/04/2031"):
        column(["03/04/2031"], type="string", format="date")
    with pytest.raises(Unfit, match="integer"):
        column(["2.5"], type="integer")


@pytest.mark.parametrize(
    "schema", [{"type": "text"}, {"name": "string"}, [1], "list", {"$ref": "https://x.example/s"}, {"$ref": "#"}, Unfit]
)
def test_a_bad_schema_is_a_usage_error(schema):
    with pytest.raises(UsageError, match="schema"):
        json_schema(schema)


ROWS = [{"name": "=1+1", "n": -2}, {"name": "Zoë\x07", "n": "-2.50", "tags": ["a"]}]


def test_no_cell_is_a_formula(tmp_path):
    write_data(ROWS, tmp_path / "a.csv")
    lines = list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert lines == [["name", "n", "tags"], ["'=1+1", "-2", ""], ["Zoë\x07", "-2.50", '["a"]']]
    write_data(ROWS, tmp_path / "a.XLSX")
    sheet = openpyxl.load_workbook(tmp_path / "a.XLSX").active
    assert (sheet["A2"].value, sheet["A2"].data_type, sheet["B2"].value) == ("=1+1", "s", -2)
    assert unescaped(sheet["A3"].value) == "Zoë\x07"


def test_json_lines_and_no_draft_left(tmp_path):
    write_data(ROWS, tmp_path / "a.jsonl")
    assert [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()] == ROWS
    assert [each.name for each in tmp_path.iterdir()] == ["a.jsonl"]


@pytest.mark.parametrize("name", ["a.pdf", "nowhere/a.csv"])
def test_a_bad_out_is_refused_before_the_run(tmp_path, site, name):
    assert main(["run", "list the rows", "--url", site.url, "--out", str(tmp_path / name)]) == 2
    assert site.seen == []


def test_data_is_printed_when_it_cannot_be_written(tmp_path, capsys):
    assert finish(Result("1", "done", "Read.", data=ROWS), True, tmp_path / "gone" / "a.csv") == 5
    printed = json.loads(capsys.readouterr().out)
    assert printed["data"] == ROWS and printed["status"] == "error" and "a.csv" in printed["reason"]


def test_a_run_that_did_not_finish_leaves_the_file_alone(tmp_path):
    (tmp_path / "a.csv").write_text("kept")
    assert finish(Result("1", "stuck", "Stopped.", data=ROWS), True, tmp_path / "a.csv") == 3
    assert (tmp_path / "a.csv").read_text() == "kept"
