"""A recipe keeps the columns and filters of the lists that it reads."""

from dataclasses import dataclass

import pytest

from surefoot.recipes.files import read_recipe

INVOICES = [("RE-101", "Erle", "Offen"), ("RE-102", "Birke", "Bezahlt"), ("RE-103", "Birke", "Offen")]
CODES = {"Alle": "all", "Offen": "open", "Bezahlt": "paid"}
COUNT = "done(len(rows()))"


@dataclass
class Ledger:
    """Its settings are those that a site keeps for a user."""

    status: str = "Alle"
    search: str = ""
    is_mine: bool = False
    columns: tuple = ("Nummer", "Kunde", "Status")
    label: str = "Status"
    extra: str = ""

    def __call__(self, seen):
        status = next((name for name, code in CODES.items() if code == seen.fields.get("status")), self.status)
        search, is_mine = seen.fields.get("q", self.search), "mine" in seen.fields or self.is_mine
        records = [dict(zip(("Nummer", "Kunde", "Status"), each, strict=True)) for each in INVOICES]
        records = [each for each in records if status in ("Alle", each["Status"]) and search in each["Kunde"]]
        rows = "".join("<tr>" + "".join(f"<td>{each.get(name, '-')}" for name in self.columns) for each in records)
        options = "".join(
            f"<option value={code}{' selected' * (name == status)}>{name}" for name, code in CODES.items()
        )
        head = "".join(f"<th>{each}" for each in self.columns)
        return f"""<main><h1>Rechnungen</h1><form><label>{self.label} <select name=status>{options}</select></label>
            <input type=search name=q aria-label=Suche value="{search}">{self.extra}
            <label><input type=checkbox name=mine {"checked" * is_mine}> Nur meine</label><button>Filtern</button></form>
            {f"<table><thead><tr>{head}<tbody>{rows}</table>" if rows else "<p>No results found.</p>"}</main>"""


@pytest.fixture
def rerun(page, site, tmp_path):
    async def rerun(program, after, before=None, learned_with=None, **options):
        path = tmp_path / "recipe.yaml"
        url = site.page("/", before or Ledger())
        learned = await page.exec(program, url=url, save=path, variables=learned_with or {})
        assert learned.status == "done", learned.reason
        site.page("/", after)
        return await page.run(path, **options)

    return rerun


SINCE = "<label>Zeitraum <select name=since><option>30 Tage<option>Immer</select></label>"
CHANGES = {
    "a dropdown": (Ledger(status="Offen"), '"Status" is "Offen", and was "Alle"'),
    "a search": (Ledger(search="Erle"), '"Suche" is "Erle", and was ""'),
    "a search that leaves no rows": (Ledger(search="Eiche"), '"Suche" is "Eiche", and was ""'),
    "a tick": (Ledger(is_mine=True), '"Nur meine" is "true", and was "false"'),
    "a new filter": (Ledger(extra=SINCE), '"Zeitraum" is a new filter, set to "30 Tage"'),
    "a hidden column": (Ledger(columns=("Nummer", "Kunde")), 'the column "Status" is gone'),
    "a new column": (Ledger(columns=("Nummer", "Kunde", "Status", "Netto")), 'the column "Netto" is new'),
}


@pytest.mark.parametrize("name", CHANGES)
async def test_a_replay_stops_at_a_list_that_is_set_otherwise(rerun, name):
    ledger, difference = CHANGES[name]
    result = await rerun(f"try:\n    {COUNT}\nexcept Exception:\n    done(0)", ledger)
    assert (result.status, result.answer) == ("stuck", None)
    assert difference in result.reason


@pytest.mark.parametrize(
    "ledger",
    [
        Ledger(),
        Ledger(columns=("Kunde", "Nummer", "Status")),
        Ledger(label="Zustand"),
        Ledger(extra="<label><input type=checkbox name=old> Archiv</label>"),
    ],
    ids=["the same", "columns reordered", "a filter renamed", "a new filter that is off"],
)
async def test_the_same_list_in_another_layout_is_read(rerun, ledger):
    result = await rerun(COUNT, ledger)
    assert (result.status, result.answer) == ("done", "3"), result.reason


SETTERS = {
    "select": ('select("Status", inputs["x"])\nclick("Filtern")', "Offen", "Bezahlt"),
    "fill_form": ('fill_form({"Suche": inputs["x"]}, submit="Filtern")', "Birke", "Erle"),
    "worked out": ('select("Status", {"1": "Offen", "2": "Bezahlt"}[inputs["x"]])\nclick("Filtern")', "1", "2"),
    "the address": ('navigate("/?status=" + inputs["x"])', "open", "paid"),
}


@pytest.mark.parametrize("name", SETTERS)
async def test_a_filter_that_the_program_sets_follows_its_inputs_and_excuses_no_other(rerun, name):
    setter, old, new = SETTERS[name]
    given = {"learned_with": {"x": old}, "variables": {"x": new}}
    result = await rerun(f"{setter}\n{COUNT}", Ledger(), **given)
    assert (result.status, result.answer) == ("done", "1"), result.reason
    result = await rerun(f"{setter}\n{COUNT}", Ledger(is_mine=True), **given)
    assert result.status == "stuck" and "Nur meine" in result.reason


async def test_a_loop_over_one_filter_keeps_one_list(rerun, tmp_path):
    program = 'for who in ["Erle", "Birke"]:\n    fill_form({"Suche": who}, submit="Filtern")\n    print(rows())'
    assert (await rerun(program, Ledger())).status == "done"
    [kept] = read_recipe(tmp_path / "recipe.yaml").lists
    assert (kept.columns, kept.filters["Status"]) == (("Nummer", "Kunde", "Status"), "Alle")


async def test_cards_may_gain_a_part(rerun):
    def cards(badge):
        return "".join(f"<div class=card><h3>{name}</h3><p>{name}hof</p>{badge}</div>" for name in ("Erle", "Birke"))

    result = await rerun(COUNT, cards("<span class=badge>Neu</span>"), cards(""))
    assert (result.status, result.answer) == ("done", "2"), result.reason


async def test_the_programs_own_search_may_find_nothing(rerun):
    program = f"{SETTERS['fill_form'][0]}\n{COUNT}"
    result = await rerun(program, Ledger(), learned_with={"x": "Erle"}, variables={"x": "Eiche"})
    assert (result.status, result.answer) == ("done", "0"), result.reason


async def test_the_box_for_the_page_number_of_a_list_that_has_grown_is_no_filter(rerun):
    def paged(seen):
        at = int(seen.fields.get("paged", 1))
        onward = "<a href='/?paged=2'>Weiter</a>" * (at == 1)
        pager = f"<p>Seite <input name=paged aria-label='Aktuelle Seite' value={at}> von 2 {onward}</p>"
        return Ledger(extra=pager)(seen).replace("RE-1", f"RE-{at}").replace("<form>", "<form role=search>")

    result = await rerun(COUNT, paged)
    assert (result.status, result.answer) == ("done", "6"), result.reason


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        (("18 Offen", "3 Zu"), ("1.057 Offen", "4 Zu"), "done"),
        (("18 Offen", "3 Zu"), ("3 Zu", "18 Offen"), "stuck"),
        (("30 Tage", "90 Tage"), ("90 Tage", "30 Tage"), "stuck"),
    ],
)
async def test_a_tabs_count_may_change_unless_it_is_what_tells_the_tabs_apart(rerun, before, after, status):
    tabs = "<p role=tablist><a href=# role=tab aria-selected=true>{}</a> <a href=# role=tab>{}</a></p>"
    assert (await rerun(COUNT, Ledger(extra=tabs.format(*after)), Ledger(extra=tabs.format(*before)))).status == status
