"""A batch of programs with blocks: each row's changes, its preview, its limit, and what its proof costs."""

from collections import Counter
from pathlib import Path

import pytest
from records_site import GOAL, people
from scripted_models import change, program
from sheets import statuses
from sites import html, redirect

from surefoot.store.opening import open_store

CHORE = """
log_in("mara", secret("PASSWORD"))
for row in rows(search=inputs["Invoice"]):
    if row["Invoice"] == inputs["Invoice"] and row["Status"] == "Overdue":
        with change(f"Write off {row['Invoice']}"):
            click("Write off", row=row)
"""


class Books(dict):
    """Invoices behind the login, ten to a page, with a search."""

    def __init__(self, records, count):
        super().__init__({f"INV-{1000 + at}": "Overdue" for at in range(count)})
        self.site, self.drops = records.site, set()
        self.site.page("/", records._private(self.listing))
        self.site.route("POST", "/act", records._private(self.write_off))

    def listing(self, seen):
        wanted, start = seen.fields.get("q", ""), int(seen.fields.get("from", 0))
        found = [each for each in self if wanted in each]
        form = "<form method=post action=/act><input type=hidden name=id value={}><button>Write off</button></form>"
        rows = "".join(f"<tr><td>{key}<td>{self[key]}<td>{form.format(key)}" for key in found[start : start + 10])
        more = f"<a rel=next href='/?q={wanted}&from={start + 10}'>Next</a>" * (start + 10 < len(found))
        search = f"<form role=search><input type=search name=q aria-label=Search value='{wanted}'></form>"
        return html(f"<a href=/out>Log out</a>{search}<table><tr><th>Invoice<th>Status<th>Action{rows}</table>{more}")

    def write_off(self, seen):
        if seen.fields["id"] not in self.drops:
            self[seen.fields["id"]] = "Written off"
        return redirect("/")


@pytest.fixture
def chore(tmp_path):
    (path := tmp_path / "write-off.py").write_text(CHORE)
    return str(path)


def invoices(*numbers):
    return [{"Invoice": f"INV-{1000 + each}"} for each in numbers]


def changes(told, column="changes"):
    return [each[column] for each in told["written"]]


def test_a_preview_changes_nothing_and_leaves_the_batch_as_it_was(batch, records, chore, monkeypatch):
    monkeypatch.setattr("surefoot.agent.passes._SECONDS_TO_CATCH_UP", ())
    books, rows = Books(records, 5), invoices(0, 1, 2)
    books["INV-1001"], books.drops = "Written off", {"INV-1002"}
    told = batch(rows, "--preview", goal=chore)
    assert (told["code"], statuses(told), told["changes"]) == (0, ["previewed"] * 3, {"planned": 2}), told
    assert changes(told) == ["planned: Write off INV-1000", "", "planned: Write off INV-1002"]
    assert (records.site.posts("/act"), records.logins, open_store().changes.since()) == ([], 1, [])

    told = batch(rows, goal=chore)
    assert (statuses(told), told["changes"]) == (["done", "done", "failed"], {"proved": 1, "lost": 1}), told
    assert (
        changes(told) == ["proved: Write off INV-1000", "", "lost: Write off INV-1002"]
        and "Carrying" not in told["aside"]
    )

    assert statuses(batch(rows + invoices(3), "--preview", goal=chore)) == ["done", "previewed", "failed", "previewed"]
    assert statuses(batch(rows, "--preview", "--again", goal=chore)) == ["previewed"] * 3
    assert changes(batch(rows, goal=chore)) == changes(told) and len(records.site.posts("/act")) == 2
    assert batch(rows, "--preview", "--dry-run", goal=chore)["code"] == 2


def test_a_program_that_checks_the_site_first_is_simply_run_on_rows_that_were_sent_before(batch, records, chore):
    books = Books(records, 3)
    batch(invoices(0, 1), goal=chore, name="week1.csv")
    books["INV-1001"] = "Overdue"
    told = batch(invoices(0, 1), goal=chore, name="week2.csv")
    assert (statuses(told), changes(told), told["kept"]) == (["done"] * 2, ["", "proved: Write off INV-1001"], 0), told
    Path(chore).write_text(CHORE.replace("""}"):""", """}", prove=False):"""))
    assert "--sent-before" in batch(invoices(0, 1), goal=chore, name="week3.csv")["reason"]


def test_a_preview_tries_a_wrong_password_once(batch, records, chore, monkeypatch):
    Books(records, 3)
    monkeypatch.setenv("PASSWORD", "not-the-one")
    assert statuses(batch(invoices(0, 1, 2), "--preview", goal=chore)) == ["failed", "not_run", "not_run"]
    assert len(records.site.posts("/login")) == 1


def test_a_preview_does_not_pay_a_model_for_each_row(batch, records, model):
    model.script(program('log_in("mara", secret("PASSWORD"))', change('fill_form(inputs, submit="Save")')))
    told = batch(people(20), "--preview", "--model", model.name, goal="{Name} ought to be on our books")
    assert statuses(told)[0] == "stuck" and "no program to preview" in told["reason"] and len(model.requests) == 1


def test_a_rows_requests_grow_neither_with_the_list_nor_with_the_rows_before_it(batch, records, chore):
    def requests_for(count, numbers):
        Books(records, count)
        records.site.seen.clear()
        told = batch(invoices(*numbers), "--again", goal=chore)
        assert told["changes"] == {"proved": len(numbers)}, told
        seen = (each for each in records.site.seen if each.path != "/favicon.ico")
        return Counter((each.method, each.path, "q" in each.fields) for each in seen)

    def expected(rows):
        """Apply and proof each load the start page and search it, and the write redirects. One login serves all."""
        login = {("GET", "/login", False): 1, ("POST", "/login", False): 1}
        return login | {("GET", "/", False): 3 * rows + 1, ("GET", "/", True): 2 * rows, ("POST", "/act", False): rows}

    assert requests_for(30, [28, 29]) == requests_for(3000, [2998, 2999]) == expected(2)
    assert requests_for(3000, range(2994, 3000)) == expected(6)


def test_a_recipes_limit_is_for_each_row_and_its_previews_share_one_login(batch, records, chore, tmp_path):
    books, recipe = Books(records, 20), tmp_path / "monthly.yaml"
    assert statuses(batch(invoices(0), "--save", str(recipe), goal=chore)) == ["done"]
    told = batch(invoices(*range(1, 13)), "--concurrency", "2", goal=str(recipe))
    assert (told["code"], told["changes"], records.logins) == (0, {"proved": 12}, 2), told
    assert len(open_store().changes.since(recipes=["monthly"])) == 12
    told = batch(invoices(13, 14), "--max-changes", "0", goal=str(recipe))
    assert (statuses(told), books["INV-1013"]) == (["needs_human"] * 2, "Overdue")
    assert changes(told) == ["planned: Write off INV-1013", "planned: Write off INV-1014"]


def test_a_sheets_own_column_of_changes_is_kept_and_results_can_be_given_back(batch, records, tmp_path):
    rows = [each | {"changes": "mine"} for each in people(2)]
    told = batch(rows, goal=GOAL)
    assert (statuses(told), changes(told)) == (["done"] * 2, ["mine"] * 2)
    assert all(each.startswith("accepted: ") for each in changes(told, "surefoot_changes"))
    assert (
        changes(batch(told["written"]), "surefoot_changes") == changes(told, "surefoot_changes")
        and len(records.names) == 2
    )
    plain = batch(people(1), "--again")
    assert changes(batch(plain["written"])) == changes(plain) and len(records.names) == 3
