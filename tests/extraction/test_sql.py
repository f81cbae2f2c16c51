"""SQL over rows, and reading files as people save them."""

from datetime import datetime

import pytest
from openpyxl import Workbook

from surefoot.core.errors import Refused
from surefoot.extraction.documents import read_document
from surefoot.extraction.sql import query_rows


def ask(query, seconds=60, **columns):
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    return query_rows(query, {"rows": rows}, seconds)


@pytest.mark.parametrize(
    ("cells", "total"),
    [
        (["£1,250.50", "-£0.50", "", "n/a"], 1250),
        (["0.1", "0.2"], 0.3),
        (["1.250,50 €", "2,25 €"], 1252.75),
        (["(30.00)", "100"], 70),
        ([1.5, 2, None], 3.5),
    ],
)
def test_figures_are_summed_as_they_are_written(cells, total):
    assert ask("SELECT sum(Amount) AS total FROM rows", Amount=cells) == [{"total": total}]


def test_figures_rank_as_numbers_and_codes_stay_text():
    rows = ask("""SELECT * FROM rows WHERE "Unit price" > '9' ORDER BY 1 DESC""", **{
        "Unit price": ["$9", "$100", "$25"], "Code": ["1", "007", "12"], "Name": ["Gadget 1", "Gadget 2", "Gadget 3"]
    })  # fmt: skip
    assert [list(row.values()) for row in rows] == [[100, "007", "Gadget 2"], [25, "12", "Gadget 3"]]


def test_running_totals_and_averages():
    rows = ask("SELECT sum(n) OVER (ORDER BY n ROWS 1 PRECEDING) AS pair, avg(n) OVER () AS mean FROM rows", n="124")
    assert [row["pair"] for row in rows] == [1, 3, 6]
    assert rows[0]["mean"] == pytest.approx(7 / 3)


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("SELECT sum(Amount) FROM rows", "'about ten' is not a number"),
        ('SELECT "Amout" FROM rows', "no such column: Amout; the tables are rows(Amount)"),
        ("DELETE FROM rows", "only reads"),
        ("PRAGMA table_info(rows)", "only reads"),
        ("SELECT 1; SELECT 2", "one statement"),
        ("", "write one SELECT"),
    ],
)
def test_a_query_that_would_mislead_or_change_something_is_refused(query, said):
    with pytest.raises(Refused) as refusal:
        ask(query, Amount=["5", "20", "about ten"])
    assert said in str(refusal.value)


def test_a_stray_word_among_figures_does_not_make_them_rank_as_text():
    assert ask("SELECT n FROM rows WHERE typeof(n) != 'text' ORDER BY n DESC LIMIT 1", n=["9", "100", "ask"]) == [
        {"n": 100}
    ]
    assert ask("SELECT max(n) AS top FROM rows", n=["9", "100", "ask"]) == [{"top": "ask"}]


@pytest.mark.parametrize(
    "query", ["ATTACH '{path}' AS other", "VACUUM INTO '{path}'", "SELECT load_extension('{path}')"]
)
def test_no_file_can_be_reached(query, tmp_path):
    with pytest.raises(Refused):
        ask(query.format(path=tmp_path / "other.db"), n=[1])
    assert not (tmp_path / "other.db").exists()


def test_an_endless_query_is_stopped():
    with pytest.raises(Refused, match="took more than"):
        ask("WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up) SELECT count(*) FROM up", 0.05, n=[1])


@pytest.mark.parametrize(
    "content",
    [
        'Name,Price\nCafé,"1,5"\n'.encode(),
        "\ufeffName;Price\r\nCafé;1,5\r\n;\r\n".encode(),
        "Price list\n\nName;Price\nCafé;1,5\n".encode(),
        "Name;Price;\nCafé;1,5;\n".encode(),
        "sep=;\nName;Price\nCafé;1,5".encode("cp1252"),
        "Name\tPrice\r\nCafé\t1,5\r\n".encode("utf-16"),
    ],
)
def test_a_csv_is_read_however_it_was_saved(content, tmp_path):
    (tmp_path / "a.csv").write_bytes(content)
    assert read_document(tmp_path / "a.csv").data == [{"Name": "Café", "Price": "1,5"}]


def test_a_total_under_the_rows_is_pointed_out(tmp_path):
    (tmp_path / "a.csv").write_text("Name,Price\nAnn,2\nTotal,2\n")
    assert "leave it out of sums" in read_document(tmp_path / "a.csv").notices[0]


def test_a_workbook_is_read_by_sheet(tmp_path):
    book = Workbook()
    sheet = book.create_sheet("March")
    sheet.append(["Day", "Sum", "sum"])
    sheet.append([datetime(2026, 3, 4), 1.5, None])
    book.save(tmp_path / "a.xlsx")
    assert read_document(tmp_path / "a.xlsx", "March").data == [{"Day": "2026-03-04", "Sum": 1.5, "sum 3": ""}]
    with pytest.raises(Refused, match="no sheet 'May', only Sheet, March"):
        read_document(tmp_path / "a.xlsx", "May")


@pytest.mark.parametrize(
    ("name", "content"), [("a.xlsx", b"no"), ("a.pdf", b"no"), ("a.txt", b"\0\1"), ("a.csv", b"a,b\n1,2\n1,2,3")]
)
def test_a_damaged_file_is_named(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Refused, match=f"{name} cannot be read"):
        read_document(tmp_path / name)


def test_amounts_in_several_currencies_are_not_added_up():
    with pytest.raises(Refused, match="mixes currencies"):
        ask("SELECT sum(Amount) FROM rows", Amount=["£5.00", "€20.00", "£1.00"])
    assert ask("SELECT count(*) AS n FROM rows WHERE Amount LIKE '£%'", Amount=["£5.00", "€20.00"]) == [{"n": 1}]


def test_a_last_row_that_sums_the_others_is_left_out_in_any_language(tmp_path):
    (tmp_path / "a.csv").write_text("Name;Betrag\nAnn;2,15\nBob;10,00\nCy;7,20\nGesamt;19,35\n")
    rows, notices = read_document(tmp_path / "a.csv")
    assert [row["Name"] for row in rows] == ["Ann", "Bob", "Cy"] and "Gesamt" in notices[0]


def test_a_formula_that_was_never_worked_out_is_not_read_as_empty(tmp_path):
    book = Workbook()
    for line in (["Name", "Due"], ["Ann", "=2*3"]):
        book.active.append(line)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(Refused, match="B2 has no saved value"):
        read_document(tmp_path / "a.xlsx")
