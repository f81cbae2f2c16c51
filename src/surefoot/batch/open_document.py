"""Reads the sheets of an ods workbook for a batch.

The file stores each cell's shown text beside its value, so no number format has to be applied. It stores a run of equal
rows or cells once, with a count, so `make_room` checks the size limit before a run is expanded. `Lost` marks a cell
whose value the file does not hold, such as a formula that failed or was never calculated.
"""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import IO
from xml.etree.ElementTree import Element, parse

from pydantic import TypeAdapter

from surefoot.batch.grids import Lost
from surefoot.batch.workbook_cells import cell_text, number_text
from surefoot.batch.worksheet import Worksheet

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{each}:1.0}}" for each in ("office", "style", "table", "text")
)
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_BLANKS = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
_MOST_BLANKS = 1000
_DURATION = TypeAdapter(timedelta)


def ods_sheets(content: IO[bytes]) -> Iterator[Worksheet]:
    with content:
        document = parse(content).getroot()
    hiding = f"{_STYLE}table-properties[@{_TABLE}display='false']"
    unseen = {each.get(f"{_STYLE}name") for each in document.iter(f"{_STYLE}style") if each.find(hiding) is not None}
    for table in document.iterfind(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table"):
        if table.get(f"{_TABLE}style-name") not in unseen:
            yield _sheet(table)


def _sheet(table: Element) -> Worksheet:
    sheet, number = Worksheet(table.get(f"{_TABLE}name", "")), 1
    for row in table.iter(f"{_TABLE}table-row"):
        cells, column, end = list[str](), 0, number + _count(row, "rows-repeated")
        for cell in row:
            width = _count(cell, "columns-repeated")
            if text := _cell(cell):
                sheet.make_room(end - 1, column + width)
                cells += [""] * (column - len(cells)) + [text] * width
                if (height := _count(cell, "rows-spanned")) > 1:
                    sheet.merged.append((number, number + height - 1, column))
            column += width
        for each in range(number, end) if cells else ():
            sheet.add(each, list(cells))
            if row.get(f"{_TABLE}visibility", "visible") != "visible":
                sheet.hidden.add(each)
        number = end
    return sheet


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _cell(cell: Element) -> str:
    shown, kind = "\n".join(map(_text, cell.iterfind(f"{_TEXT}p"))), cell.get(f"{_OFFICE}value-type")
    if cell.get(_CALC_TYPE) == "error":
        return Lost(shown)
    match kind:
        case "float" | "percentage" | "currency":
            value = float(cell.attrib[f"{_OFFICE}value"])
            return number_text(
                value, shown.strip(), is_a_percentage=kind == "percentage", is_an_amount=kind == "currency"
            )
        case "date":
            return cell_text(datetime.fromisoformat(cell.attrib[f"{_OFFICE}date-value"]))
        case "time":
            span = _DURATION.validate_python(cell.attrib[f"{_OFFICE}time-value"])
            return cell_text((datetime.min + span).time() if not span.days else span, "[h]:mm")
        case "boolean":
            return cell.attrib[f"{_OFFICE}boolean-value"]
    formula = cell.get(f"{_TABLE}formula")
    return Lost(formula) if formula and not len(cell) and not kind else shown or cell.get(f"{_OFFICE}string-value", "")


def _text(element: Element) -> str:
    if element.tag in _BLANKS:
        return _BLANKS[element.tag] * min(int(element.get(f"{_TEXT}c", 1)), _MOST_BLANKS)
    return (element.text or "") + "".join(_text(each) + (each.tail or "") for each in element)
