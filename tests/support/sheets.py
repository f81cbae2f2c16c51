"""Making sheets, and reading what a batch made of them."""

from openpyxl import Workbook


def workbook(*rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


def values(plan):
    return [{name.title(): value for name, value in job.options["variables"].items()} for job in plan.jobs.values()]


def statuses(told):
    return [each["status"] for each in told["written"]]
