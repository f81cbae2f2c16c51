"""Reading sheets, and putting their cells into a goal."""

import datetime
import json

import pytest
from openpyxl import load_workbook
from sheets import values, workbook

from surefoot.batch.cell_formats import Spelling
from surefoot.batch.job import Ending
from surefoot.batch.report import write_report
from surefoot.batch.sheet import read_sheet
from surefoot.core.errors import UsageError
from surefoot.extraction.documents import read_document
from surefoot.recipes.files import parsed
from surefoot.store.data_files import write_data

CLEAN = 'Name,Zip,Price,Born\n"Zoë, Jr",01234,1234.50,1990-12-31\nAl,90210,7.25,2001-02-03\n'
VALUES = [
    {"Name": "Zoë, Jr", "Zip": "01234", "Price": "1234.50", "Born": "1990-12-31"},
    {"Name": "Al", "Zip": "90210", "Price": "7.25", "Born": "2001-02-03"},
]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.encode(each) for each in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")),
        CLEAN.replace("\n", "\r"),
        "Customers, December\n\n" + CLEAN.replace("\nAl", "\n,,,\n\nAl"),
        CLEAN.replace("Name,Zip", " NAME , zip").replace('Jr",', 'Jr" , '),
        CLEAN.replace("\nAl", "\nName,Zip,Price,Born\nAl"),
        CLEAN.replace("01234", '"=""01234"""'),
        "Name;Zip;Price;Born\nZoë, Jr;01234;1.234,50;31.12.1990\nAl;90210;7,25;3.2.2001\n",
        "sep=|\nName|Zip|Price|Born\nZoë, Jr|01234|1,234.50|12/31/1990\nAl|90210|7.25|2/3/2001\n",
        "Born\tName\tZip\tPrice\n31 Dec 1990\tZoë, Jr\t01234\t1 234,50\nFeb 3, 2001\tAl\t90210\t7,25\n",
        json.dumps({"customers": VALUES}).replace('"1234.50"', "1234.50"),
        "\n".join(map(json.dumps, VALUES)),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(plan, content):
    assert values(plan(content)) == VALUES


def test_a_workbook_keeps_the_zeros_it_shows_and_its_numbers_stay_numbers(plan, tmp_path):
    book = workbook(
        ["Customers"],
        list(VALUES[0]),
        ["Zoë, Jr", 1234, 1234.5, datetime.datetime(1990, 12, 31)],
        ["Al", "90210", 7.25, datetime.date(2001, 2, 3)],
    )
    book.active["B3"].number_format, book.active["C3"].number_format = "00000", "#,##0.00"
    book.create_sheet("Notes", 0).append(["Nothing", "here"])
    read = plan(book, name="rows.xlsx")
    assert values(read) == VALUES
    write_report(read.sheet, [Ending("done", "")] * 2, tmp_path / "out.xlsx")
    assert [row[1:3] for row in load_workbook(tmp_path / "out.xlsx").active.values][1:] == [
        ("01234", "1234.50"),
        ("90210", 7.25),
    ]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("A,B\n01/02/2031,x\n", "line 2, column A: '01/02/2031' could be 2031-02-01 or 2031-01-02: give --dates"),
        ("A,B\n13/02/2031,x\n02/13/2031,y\n", "line 3, column A: '02/13/2031' is not written in the same way"),
        ("A,B\n31/12/55,x\n", "has no century"),
        ("A;B\n1.234;x\n", "could be 1.234 or 1234: give --decimal"),
        ("A,B\n4.11111E+15,x\n", "last digits are lost"),
        ("A,B\n1,50,x\n", "line 2 has 3 cells, and the header 2"),
        ('A,B\n"x,y\nz,w\n', "line 2 has a quotation mark"),
        ("A,B\nx,1\nTotal,1\n", "line 3 looks like totals"),
        ("A,B\n(kg),$\n1,2\n", "line 2 looks like units"),
        ("A,B\nx,y\nExported today\n", "line 3 has one cell"),
        ("A,A\nx,y\n", "two columns are named 'A'"),
        ("A,B\n#DIV/0!,x\n", "line 2, column A: '#DIV/0!' has no value"),
        ('[{"A": "x"},\n]', "line 2, at ']'.: a comma too many"),
        ("A,B\n", "no rows"),
        ("", "empty"),
        ('[{"A": ' + "[" * 100_000, "nested too deeply"),
        ('[{"A": 1e999999999}]', "1e999999999 would have more than 400 digits"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "not text"),
        ("A,B\nZoë,".encode() + "é\n".encode("cp1252"), "line 2 is not valid utf-8"),
        (b"\xd0\xcf\x11\xe0", "not a readable"),
        (workbook(["A"], [4111111111111111.0]), "last digits are lost"),
        (workbook(["A", "B"], ["=1+1", "x"]), "has no value"),
    ],
    ids=lambda each: each[:30] if isinstance(each, str) else None,
)
def test_what_could_be_misread_is_refused_with_its_cause(plan, content, said):
    with pytest.raises(UsageError, match=said):
        plan(content, "add {A}")


@pytest.mark.parametrize(
    ("content", "source", "value"),
    [
        ("A\n01/02/2031\n", {"spelling": Spelling(dates="dmy")}, "2031-02-01"),
        ("A\n01/02/2031\n", {"spelling": Spelling(dates="as-written")}, "01/02/2031"),
        ("A;B\n1.234;x\n", {"spelling": Spelling(decimal="comma")}, "1234"),
        ("A\nИван\n".encode("cp1251"), {"encoding": "cp1251"}, "Иван"),
        ("A\nИван\n".encode("utf-8-sig"), {"encoding": "cp1251"}, "Иван"),
        ("A\n020 794 600\n", {}, "020 794 600"),
        ("A\n12345678901234567890\n", {}, "12345678901234567890"),
        ("A,B\nx,01/02/2031\n", {}, "x"),
    ],
)
def test_an_option_settles_a_doubt_and_other_cells_are_left_alone(plan, content, source, value):
    assert values(plan(content, "add {A}", **source)) == [{"A": value}]


@pytest.mark.parametrize(
    ("goal", "as_run"),
    [
        ("add {First}, then save.", 'add "Ann, and Bo", then save.'),
        ("name {first} {Last}. Save", 'name “Ann, and Bo O"Neil”. Save'),
        ("type 'Dear {First}' and {Unit price (€)}.", 'type "Dear Ann, and Bo" and "2.50".'),
        ("add {N} of SKU-{First}", 'add 3 of "SKU-Ann, and Bo"'),
        ("go to https://shop.example/{First}/edit", "go to https://shop.example/Ann%2C%20and%20Bo/edit"),
        ("""type '{"a": 1}' for {N}""", """type '{"a": 1}' for 3"""),
    ],
)
def test_cells_go_into_a_goal_as_data(plan, goal, as_run):
    (job,) = plan('First,Last,N,Unit price (€)\n"Ann, and Bo","O""Neil",3,2.50\n', goal).jobs.values()
    assert job.brief().goal == as_run


def test_cells_go_into_the_address_and_the_checks_and_never_choose_the_site(plan):
    options = {"url": "https://shop.example/?q={A}", "expect": ["text_contains={A}"]}
    (job,) = plan("A\nx&y=other.com\n", "open it", options=options).jobs.values()
    assert job.options["url"] == "https://shop.example/?q=x%26y%3Dother.com"
    assert job.options["expect"] == ["text_contains=x&y=other.com"]
    (job,) = plan("A\nother.com\n", "add {A} on shop.example", options={"url": None}).jobs.values()
    assert job.site == "shop.example"


def test_results_can_be_given_as_rows_and_a_column_named_status_is_kept(plan, tmp_path):
    first, out = plan("Name,status\nAl,new\nAl,new\n", "add {Name}"), tmp_path / "out.csv"
    write_report(first.sheet, [Ending("failed", "No.")] * 2, out)
    assert out.read_text().startswith("Name,status,surefoot_status,surefoot_reason,")
    assert list(plan(out.read_bytes(), "add {Name}").jobs) == list(first.jobs)
    assert len(first.jobs) == 2


def test_a_number_under_a_dates_header_is_not_sent_unasked(plan):
    content = "Zip,Start_Date\n45657,45657\n"
    with pytest.raises(UsageError, match="column Start_Date: '45657' may be a date's serial number"):
        plan(content, "add {Start_Date}")
    assert values(plan(content, "add {Zip}")) == [{"Zip": "45657"}]
    assert values(plan(content, "add {Start_Date}", spelling=Spelling("as-written"))) == [{"Start_Date": "45657"}]


def names_in(encoding, names):
    return ("Name,City\n" + "".join(f"{each},Leeds\n" for each in names)).encode(encoding)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["Łukasz Wałęsa", *["Ann Lee"] * 50]),
        ("cp1251", ["Иван"]),
        ("mac-roman", ["Jürgen Müller", "François Léger"]),
        ("cp932", ["山田太郎"]),
        *(("cp1252", [each]) for each in ("Zoë", "Søren Kjær", "O’Neil", "£20", "João Gonçalves")),
        ("cp1252", [*["Ann Lee"] * 20_000, "Renée"]),
    ],
)
def test_an_encoding_is_detected_and_named(plan, encoding, names):
    read = plan(names_in(encoding, names), "add {Name}")
    assert [each["Name"] for each in values(read)] == names
    assert f"read as {encoding}" in read.notices[0]


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1254", "Çağla"), ("cp1254", "Şahin"), ("cp1250", "Győr"), ("mac-roman", "José")]
)
def test_an_encoding_that_is_in_doubt_is_refused_only_if_a_used_cell_depends_on_it(plan, encoding, name):
    content = names_in(encoding, [name])
    with pytest.raises(UsageError, match=r"line 2, column Name is .* --encoding"):
        plan(content, "add {Name}")
    assert values(plan(content, "add {Name}", encoding=encoding)) == [{"Name": name}]
    assert values(plan(content, "add {City}")) == [{"City": "Leeds"}]


@pytest.mark.parametrize(
    ("amounts", "typed"),
    [
        (["+50,00", "-337,49"], ["+50.00", "-337.49"]),
        (["1.050,00 €", "(7,10)", "8,20-", "-337,49"], ["1050.00 €", "-7.10", "-8.20", "-337.49"]),
        (["１２．５０", "7.25"], ["12.50", "7.25"]),
        (["+4915112345678", "+49 151 1234"], ["+4915112345678", "+49 151 1234"]),
    ],
)
def test_a_columns_amounts_are_typed_alike(plan, amounts, typed):
    assert [
        each["A"] for each in values(plan("A;B\n" + "".join(f"{each};x\n" for each in amounts), "add {A}"))
    ] == typed


def test_between_tabs_a_cell_may_begin_with_a_quoted_word(plan):
    assert values(plan('A\tB\nx\t"Best" kettle\n', "add {B}", "rows.tsv")) == [{"B": '"Best" kettle'}]
    assert values(plan('A\tB\nx\t"""Best"" kettle"\n', "add {B}", "rows.tsv")) == [{"B": '"Best" kettle'}]


def test_the_apostrophe_that_guards_a_formula_is_not_read_back(tmp_path):
    cells = [{"A": each, "B": "x"} for each in ("@ann", "- first", "=1+1", "'@quoted", "'t Hooft", "-5")]
    write_data(cells, path := tmp_path / "out.csv")
    assert "'@ann" in path.read_text()
    assert [row.cells for row in read_sheet(path, ["A"]).rows] == read_document(path).data == cells


def test_a_serial_number_among_dates_is_refused_under_any_header(plan):
    with pytest.raises(UsageError, match="line 3, column Frist: '45657' may be a date's serial number"):
        plan("Frist\n2031-12-31\n45657\n", "add {Frist}")


def test_cells_that_are_only_formatted_cost_nothing_and_a_merged_cell_speaks_for_its_rows(plan):
    book = workbook(["A", "B"], ["North", "x"], [None, "y"])
    book.active.merge_cells("A2:A3")
    book.active["J1048576"].number_format = "0.00"
    assert values(plan(book, "add {A} {B}", "rows.xlsx")) == [{"A": "North", "B": "x"}, {"A": "North", "B": "y"}]
    book.active["XFD5000"] = "a stray value"
    with pytest.raises(UsageError, match=r"row 5,000 and column 16,384.* the limit is 10,000,000"):
        plan(book, "add {A}", "rows.xlsx")


def test_an_input_that_only_the_address_names_is_the_rows_own_in_a_replay(plan):
    given = {"surefoot": 2, "goal": "close the ticket", "url": "https://shop.example/", "variables": {"Id": "A1"}}
    recipe = parsed(given | {"program": 'click(inputs["Id"])'}, "the recipe")
    _, second = plan("Id\nA1\nB2\n", "close the ticket", options={"url": "https://shop.example/?q={Id}"}).jobs.values()
    assert second.following(recipe).recipe_values == {"Id": "B2"}


def test_rows_that_share_a_goal_are_each_checked_and_get_their_own_site(plan):
    rows = "Site,Note\n" + "".join(f"shop{n}.example,fine\n" for n in range(20))
    jobs = plan(rows, "add {Note}", options={"url": "{Site}"}).jobs.values()
    assert [job.site for job in jobs] == [f"shop{n}.example" for n in range(20)]
    with pytest.raises(UsageError, match="line 22: a cell holds every kind of quotation mark"):
        plan(rows + 'shop.example,"a"" b” c` d»"\n', "add {Note}", options={"url": "{Site}"})
