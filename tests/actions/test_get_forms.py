"""A form that writes by a GET is a write, whatever its button says."""

import pytest
from sites import html, redirect

TICKED = 'check("Nota 1")\n'
WAYS = {
    "a bulk action": TICKED + 'select("Akcja", "Do kosza")\nclick("Zastosuj")',
    "the search button of the same form": TICKED + 'select("Akcja", "Do kosza")\nclick("Szukaj")',
    "the Enter key": TICKED + 'select("Akcja", "Do kosza")\npress("Enter", target="Fraza")',
    "a button that names no action": TICKED + 'select("Rola", "Redaktor")\nclick("Zamień")',
    "a row's own form": 'click("Przypnij", row="Nota 2")',
    "a script": 'click("Wyrzuć")',
}


@pytest.fixture
def notes(site):
    """Returns its address, and the requests that have changed something."""
    changed = []
    token = "<input type=hidden name=_nonce value=a81f>"
    tick = "<tr><td><input type=checkbox name=id value={0} aria-label='Nota {0}'><td>Pismo {0}<td>Szkic"
    pin = "<tr><td>Nota {0}<td>Ola<td><form>{1}<input type=hidden name=pin value={0}><button>Przypnij</button></form>"
    ticks, pins = "".join(map(tick.format, (1, 2, 3))), "".join(pin.format(n, token) for n in (2, 3))

    def answer(seen):
        if any(each in seen.fields for each in ("id", "pin")):
            changed.append(seen.fields)
            return redirect("/")
        return html(f"""<form>{token}<p><input name=s aria-label=Fraza> <button>Szukaj</button></p>
            <p><select name=action aria-label=Akcja><option value=-1>Wybierz<option value=trash>Do kosza</select>
            <button>Zastosuj</button></p><h2>Pisma</h2>
            <p><select name=role aria-label=Rola><option>Autor<option>Redaktor</select> <button>Zamień</button></p>
            <table><tr><th><th>Tytuł<th>Stan{ticks}</table></form>
            <table><tr><th>Notatka<th>Kto<th>{pins}</table>
            <button onclick="fetch('/?action=delete&id=3')">Wyrzuć</button>""")

    return site.page("/", answer), changed


@pytest.mark.parametrize("program", WAYS.values(), ids=WAYS)
async def test_it_is_held_back_where_nothing_may_be_written_and_is_a_change_elsewhere(page, notes, program):
    url, changed = notes
    outside_a_block = program + '\nwith change("Other"):\n    pass'
    for code, options in (
        (program, {"read_only": True}),
        (program, {"confirm": lambda _: None}),
        (outside_a_block, {}),
    ):
        result = await page.exec(code, url=url, **options)
        assert result.status != "done" and not changed, options
    result = await page.exec(program, url=url)
    assert ([each.status for each in result.changes], len(changed)) == (["accepted"], 1), result.reason


async def test_a_search_by_the_same_form_only_reads(page, notes):
    result = await page.exec('fill("Fraza", "Pismo")\nclick("Szukaj")', url=notes[0], read_only=True)
    assert (result.status, result.changes) == ("done", []) and "s=Pismo" in result.url


async def test_the_user_may_say_that_it_only_reads(page, notes):
    result = await page.exec(WAYS["a script"], url=notes[0], read_only=True, reads="/?action=delete")
    assert (result.status, result.changes, len(notes[1])) == ("done", [], 1)
