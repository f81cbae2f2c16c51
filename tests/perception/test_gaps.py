"""What a container cuts off can be reached, and what a dialog covers is left out."""

import pytest

from surefoot.perception.folding import Seen
from surefoot.perception.view import view
from surefoot.programs.layers import find, read

pytestmark = pytest.mark.shares_a_window

ITEMS = "".join(f"<li onclick=\"post('/pick', {{n: {n}}})\">Lager {n}" for n in range(1, 301))
ROWS = "".join(f"<tr><td>Lager {n}<td><input aria-label=Menge>" for n in range(1, 41))


async def test_a_list_cut_off_by_its_container_is_shown_found_scrolled_and_clicked(show, driver, site):
    shown = view(await show(f"<div id=box style='height:120px;overflow:hidden'><ul>{ITEMS}</ul></div>"), budget=300)
    assert "scrolled 0 of" in shown and "lines left out" in shown
    assert "Lager 250" in await find(driver, "Lager 250")
    assert "200 px" in (await driver.do("scroll", target="Lager 2", direction="down", pixels=200)).summary
    assert await driver.window.tab.evaluate("box.scrollTop") == 200
    assert (await driver.do("click", target="Lager 250")).ok
    assert site.posts() == [{"n": 250}]


async def test_a_table_is_cut_off_with_its_fields_but_a_form_hides_a_trap(show):
    fields = "".join(
        f"<div style=height:30px>{name} <input aria-label={name}></div>" for name in ("Name", "Ort", "Falle")
    )
    page = await show(f"""<div style='height:120px;overflow:hidden'><table>{ROWS}</table></div>
        <div style='height:60px;overflow:hidden'>{fields}</div>""")
    assert [each.name for each in page.fields] == ["Menge"] * 40 + ["Name", "Ort"]


SHELL = f"""<div style="position:fixed;inset:0;overflow:auto"><h1>Ledger</h1><p id=total>Total 7</p>
    <button onclick="ask.hidden = false; total.innerText = 'Total 8'">Rename</button>
    <div>{"".join(f"<p>Entry {n}</p>" for n in range(8))}</div></div>
    <div id=ask hidden style="position:fixed;inset:0;background:#0008"><div role=dialog style="margin:200px;background:#fff">
    <p>New title</p><button onclick="ask.hidden = true">Back</button></div>
    <div style="position:fixed;top:0;right:0;background:#fff">Draft kept</div></div>"""


async def test_the_page_behind_a_dialog_is_not_printed_again(show, driver):
    seen = Seen()
    assert "Entry 3" in view(await show(SHELL), seen=seen)
    opened = await driver.do("click", target="Rename")
    told = [str(opened), (await read(driver, "view", seen=seen)).text, (await read(driver, "text")).text]
    for each in told:
        assert "New title" in each and "Entry" not in each and "Total" not in each, each
    assert "Draft kept" in told[1]
    assert await find(driver, "Entry") == '"Entry" is only on the page behind the open dialog'
    await driver.do("click", target="Back")
    again = (await read(driver, "view", seen=seen)).text
    assert "Total 8" in again and "Entry 3" not in again
