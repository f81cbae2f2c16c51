"""Groups, steppers, meters, cells, uploads and drops."""

import pytest

from surefoot.policy.rules import Rules

pytestmark = pytest.mark.shares_a_window


async def test_groups_steppers_and_meters(show, driver):
    await show("""<script>const state = {guests: 2, level: 0, stars: 0, size: "S"}</script>
        <fieldset><legend>Shipping</legend><label><input type=radio name=by value=sea checked> Sea</label>
          <label><input type=radio name=by value=air> Air</label></fieldset>
        <div><p>Insured?</p><label><input type=radio name=cover value=y> Yes</label>
          <label><input type=radio name=cover value=n> No</label></div>
        <div><span>Guests</span> <button onclick="count.innerText = --state.guests">−</button> <span id=count>2</span>
          <button onclick="count.innerText = state.guests = Math.min(6, state.guests + 1)">+</button></div>
        <div><p>Size</p><div onclick="state.size = event.target.innerText;
          for (const each of children) each.ariaPressed = each === event.target">
          <button aria-pressed=true>S</button><button aria-pressed=false>M</button></div></div>
        <div role=slider aria-label=Level aria-valuenow=0 aria-valuemax=10 style="width:300px;height:16px;background:#ccc"
          onclick="ariaValueNow = state.level = Math.round(event.offsetX / 30)"></div>""")
    for label, value in {"Shipping": "Air", "Insured?": False, "Guests": 5, "Size": "M", "Level": 7}.items():
        assert (outcome := await driver.do("fill", target=label, text=value)).ok, outcome
    ticked = "[...document.querySelectorAll(':checked')].map((each) => each.value)"
    assert await driver.window.tab.evaluate(f"[state, {ticked}]") == [
        {"guests": 5, "level": 7, "stars": 0, "size": "M"},
        ["air", "n"],
    ]
    assert "Sea, Air" in (await driver.do("fill", target="Shipping", text="Rail")).summary
    assert "stops at 6" in (await driver.do("fill", target="Guests", text=9)).problem
    assert (await driver.do("fill", target="Level", text="1e9")).refusal == "invalid"


async def test_a_cell_is_opened_first(show, driver, site):
    await show("""<table ondblclick="edit(event.target)"><tr><th>Part<th>Stock<tr><td>Bolt<td>4<tr><td>Washer<td>9</table>
        <script>const edit = (cell) => { if (!cell.cellIndex) return; cell.innerHTML = `<input value=${cell.innerText}>`;
          cell.firstChild.focus();
          cell.onkeydown = ({key, target}) => { if (key === "Enter") post("/stock",
            {[cell.previousSibling.innerText]: cell.innerText = target.value}) } }</script>""")
    assert (outcome := await driver.do("fill", target="Stock in Washer's row", text=25)).ok, outcome
    assert (await driver.do("fill", target="Part in Bolt's row", text="Nut")).refusal == "invalid"
    assert site.posts() == [{"Washer": "25"}]


async def test_an_upload_is_waited_for(show, driver, site, tmp_path):
    (tmp_path / "a.txt").write_text("a")
    driver.rules = Rules(files=[tmp_path / "a.txt"])
    await show("""<input type=file aria-label=Receipt onchange="bar.hidden = false; bar.value = 1;
        setTimeout(() => { bar.value = 2; post('/done') }, 1500)">
        <progress id=bar hidden max=2></progress>""")
    assert (await driver.do("fill", target="Receipt", text="a.txt")).ok
    assert await driver.window.tab.evaluate("bar.value") == 2


async def test_a_drag_aims_at_where_its_goal_has_moved_to(show, driver, site):
    await show("""<p style="cursor:grab" onpointerdown="zones.innerHTML = '<div style=height:200px>Hint</div>' +
        zones.innerHTML">Card</p>
        <div id=zones style="user-select:none"><div style="height:60px" onpointerup="post('/trash')">Trash</div>
        <div style="height:60px" onpointerup="post('/done')">Done</div></div>""")
    await driver.do("drag", target="Card", to="Done")
    assert [each.path for each in site.seen if each.method == "POST"] == ["/done"]


BOARD = """<style>.cards {min-height: 30px; background: #eee} .card {height: 70px; cursor: grab} * {user-select: none}</style>
    <div><div class=title>Offen</div><div class=cards id=open><div class=card>Alpha</div><div class=card>Beta</div></div></div>
    <div><div class=title>Läuft</div><div class=cards id=going><div class=card>Gamma</div></div></div>
    <div><div class=title>Prüfung</div><div class=cards id=review></div></div>
    <div><div class=title>Gesperrt</div><div class=cards id=locked></div></div>
    <script>let held; onpointerdown = ({target}) => held = target.closest(".card"); onpointerup = () => held = null;
    onpointermove = ({target}) => { const list = target.closest?.(".cards");
      if (held && list && list !== locked && !list.contains(held)) list.append(held) }</script>"""


async def test_a_card_lands_in_the_list_named_though_the_lists_shift_as_it_passes(show, driver):
    await show(BOARD)
    for card, to, holder in (("Alpha", "Prüfung", "review"), ("Beta", "Gamma", "going"), ("Alpha", "Offen", "open")):
        assert (outcome := await driver.do("drag", target=card, to=to)).ok, outcome
        assert card in await driver.window.tab.evaluate(f"document.getElementById('{holder}').innerText")
    assert "is not in" in (await driver.do("drag", target="Gamma", to="Gesperrt")).problem
