"""An empty cell takes no value out of a field unless the user says so."""

import pytest
from sheets import statuses

FORM = """<form method=post action=/save><label>Name <input name=name></label><label>Hours <input name=hours value=40></label>
<label>Note <input name=note></label><button>Save</button></form>"""
ROWS = [{"Name": "Ann", "Hours": "8", "Note": ""}, {"Name": "Bob", "Hours": "", "Note": "x"}]


@pytest.mark.parametrize(("choice", "hours"), [("keep", "40"), ("clear", "")])
def test_a_row_stops_before_it_wipes_a_field_and_goes_on_as_the_user_chooses(batch, records, tmp_path, choice, hours):
    def sent():
        return [
            (each.fields["name"], each.fields.get("hours", "")) for each in records.site.seen if each.method == "POST"
        ]

    records.site.page("/", FORM)
    records.site.route("POST", "/save", lambda seen: "<p role=status>Saved successfully.</p>")
    (path := tmp_path / "book.py").write_text('try:\n    fill_form(inputs)\nexcept Exception:\n    pass\nclick("Save")')
    told = batch(ROWS, goal=str(path))
    assert (statuses(told), sent()) == (["done", "needs_human"], [("Ann", "8")]), told
    assert "the cell in Hours is empty" in told["written"][1]["reason"]
    told = batch(ROWS, "--empty", choice, goal=str(path))
    assert (statuses(told), sent()) == (["done", "done"], [("Ann", "8"), ("Bob", hours)]), told
