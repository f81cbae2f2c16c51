"""A workbook's cell is read as its maker saw it."""

import datetime
from pathlib import Path

import pytest
from sheets import values, workbook

from surefoot.core.errors import UsageError

SAMPLES = Path(__file__).with_name("samples")
TELEPHONE = r"[<=9999999]###\-####;\(###\)\ ###\-####"
ACCOUNTING = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("value", "number_format", "typed"),
    [
        (15, r"0\%", "15%"),
        (15, '0"%"', "15%"),
        (0.15, "0%", "15%"),
        (0.155, "0%", "15.5%"),
        (0.07, "0.00%", "7.00%"),
        (datetime.timedelta(hours=37.5), "[h]:mm", "37:30"),
        (datetime.timedelta(hours=37.5, seconds=9), "[h]:mm", "37:30:09"),
        (42, '"INV-"0000', "INV-0042"),
        (42, '"A"General', "A42"),
        (123456789, r"000\-00\-0000", "123-45-6789"),
        (5551234567, TELEPHONE, "(555) 123-4567"),
        (1234567, TELEPHONE, "123-4567"),
        (1, '"Yes";;"No"', "Yes"),
        (-1234.5, ACCOUNTING, "-1234.50"),
        (0, ACCOUNTING, "0"),
        (1234.5, "[$USD] #,##0.00", "1234.50"),
        (1234.5, r'#,##0.00\ "kr"', "1234.50"),
        (5, '0 "kg"', "5"),
        (2.345, "0.00", "2.345"),
        (1234567, '#,##0,"K"', "1234567"),
        (1.5, "# ?/?", "1.5"),
        (12000, "0.00E+00", "12000"),
        ("1 High St_x000D_\nLeeds", "General", "1 High St\nLeeds"),
        ("First_x0020_Name", "General", "First_x0020_Name"),
    ],
)
def test_a_cell_is_typed_as_it_is_shown_and_an_amount_is_plain_and_unrounded(plan, value, number_format, typed):
    book = workbook(["A"], [value])
    book.active["A2"].number_format = number_format
    assert values(plan(book, "add {A}", "rows.xlsx")) == [{"A": typed}]


def test_hidden_rows_are_left_out_unless_they_are_asked_for(plan):
    book = workbook(["A"], ["Ann"], ["Bob"], ["Cy"])
    book.active.row_dimensions[3].hidden = True
    read = plan(book, "add {A}", "rows.xlsx")
    assert values(read) == [{"A": "Ann"}, {"A": "Cy"}] and "Hidden rows are left out (line 3)" in read.notices[0]
    assert len(plan(book, "add {A}", "rows.xlsx", hidden_rows=True).jobs) == 3
    book.active.row_dimensions[2].hidden = book.active.row_dimensions[4].hidden = True
    with pytest.raises(UsageError, match="every row below the header is hidden"):
        plan(book, "add {A}", "rows.xlsx")


@pytest.mark.parametrize("name", ["formats.xls", "formats.ods"])
def test_xls_and_ods_are_read_as_xlsx_is(plan, name):
    """LibreOffice saved both from one workbook. It has a hidden sheet with the same columns, and line 10 is hidden."""
    content = (SAMPLES / name).read_bytes()
    read = plan(content, "add {Region} {Value}", name)
    typed = ["01234", "15%", "15%", "INV-0042", "37:30", "1234.50", "2031-12-31", "Zoë  Lee"]
    assert values(read) == [{"Region": "North", "Value": each} for each in typed]
    assert read.sheet.hidden == [10]
    with pytest.raises(UsageError, match="line 2, column Ratio: '#DIV/0!' has no value"):
        plan(content, "add {Ratio}", name)
