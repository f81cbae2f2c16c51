"""The view keeps to its budget and says what it left out; after an action only the change is shown."""

import re

from surefoot.perception.folding import Seen
from surefoot.perception.view import DEFAULT_BUDGET, tokens_in, view

ROWS = "".join(
    f"<tr><td><input type=checkbox aria-label='Select this object for an action - Gadget {n}'>"
    f"<td><a href='/{n}'>Gadget {n}</a><td>SKU-{n:04}<td>{n * 1.25:.2f}"
    for n in range(100)
)
TABLE = f"<h1>Products</h1><table><thead><tr><th><th>Name<th>Sku<th>Price</thead>{ROWS}</table><a href=/2>Next</a>"


async def test_a_long_table_keeps_to_the_budget_with_a_row_on_a_line(show, driver):
    whole = await show(TABLE)
    in_sight = [each.ref for each in whole.controls if not each.has("offscreen")]
    for page in (whole, await driver.look(whole=False)):
        shown = view(page)
        assert tokens_in(shown) <= DEFAULT_BUDGET
        assert "100 rows" in shown and "find TEXT" in shown.splitlines()[-1]
        assert any(line.endswith("Gadget 3 | SKU-0003 | 3.75") and "[ ]" in line for line in shown.splitlines())
        assert set(in_sight) <= set(shown.split())
    assert tokens_in(view(whole, budget=300)) <= 300
    assert "Gadget 99" in view(whole, budget=None)


async def test_after_an_action_only_the_change_is_shown(show, driver):
    await show(TABLE)
    ticked = await driver.do("check", target="the checkbox in the row Gadget 3")
    [line] = ticked.change
    assert line.startswith("~ ") and "[x]" in line and "Gadget 3 |" in line
    assert tokens_in(str(ticked)) <= 80


async def test_a_panel_has_a_ref_and_says_how_far_it_is_scrolled(show, driver):
    page = await show("<div style='height:114px;overflow:auto'><div style='height:1000px'>Terms</div></div>")
    [panel] = (each for each in page.elements if each.scroll)
    assert f"panel {panel.ref}, scrolled 0 of 886 px" in view(page)
    await driver.do("scroll", target=panel.ref, direction="down", pixels=200)
    assert f"panel {panel.ref}, scrolled 200 of 886 px" in view(await driver.look())


async def test_dialogs_and_messages_come_first(show):
    page = await show(f"""{TABLE}<p role=alert>The export failed.</p>
        <dialog id=d><h2>Leave?</h2><button>Stay</button></dialog><script>d.showModal()</script>""")
    lines = view(page).splitlines()
    assert lines[1] == "alert: The export failed." and lines[2].startswith("dialog @e")
    assert "Gadget" not in view(page) and "behind this dialog" in lines[-1]


async def test_the_viewport_holds_what_floats_in_from_far_down_the_page(show, driver):
    await show(f"""<style>.chat {{position: fixed; right: 0; bottom: 0}}</style>{TABLE}
        <footer><p>Small print</p><div><button class=chat>Chat</button></div></footer>""")
    shown = view(await driver.look(whole=False))
    assert '"Chat"' in shown and "Small print" not in shown


async def test_a_paragraph_and_a_piece_of_code_each_read_as_one_line(show):
    page = await show("""<p>See <a href=/a>the guide</a> first.</p><p><a href=/>Home</a> › <a href=/b>Docs</a></p>
        <pre><span>print</span><span>(</span><span>1</span><span>,</span> <span>2</span><span>)</span></pre>""")
    guide, home, docs = (each.ref for each in page.controls)
    assert view(page).splitlines()[1:] == [
        f'See {guide} link "the guide" first.',
        f'{home} link "Home" {docs} link "Docs"',
        "print(1, 2)",
    ]


def test_the_estimate_of_tokens_errs_on_the_high_side():
    counted_with_o200k_base = {
        "  @e193 [ ] | @e194 Gadget 100 | SKU-0100 | Tools | 125.00 | 15": 28,
        "Die Donaudampfschifffahrtsgesellschaft übernimmt keine Haftung für verspätete Lieferungen.": 21,
        "Ваш заказ принят и скоро будет отправлен по указанному адресу.": 13,
        "您的订单已收到，我们将尽快发货到指定地址。": 14,
        "🛒🎉👍🏽 ★★★★☆ ✓ ⚠️ 🫖": 19,
        "3f2b8c1e-9a4d-4e7f-b6c2-d81a5e0f7c39": 32,
        "okonkwo.j@brightwavelabs.io | dmitri_v@qmail.example": 19,
        "SPRING10 XJQK ZKW-VIP EUR": 12,
    }
    for text, tokens in counted_with_o200k_base.items():
        assert tokens <= tokens_in(text) <= 2 * tokens, text


async def test_the_content_and_its_save_outlast_runs_and_navigation_and_each_gap_is_marked(show):
    squares = "".join(f"<a href=/d/{n} title='{n} visits' style='width:90px;height:9px'></a>" for n in range(120))
    languages = "".join(f"<li><a href=/l/{n}>Language {n}</a>" for n in range(60))
    page = await show(f"""<nav style="float:right"><ul>{languages}</ul></nav>
        <div style="display:flex;flex-wrap:wrap">{squares}</div><form>{TABLE}<button>Save</button></form>
        <footer><a href=/terms>Terms</a></footer>""")
    shown = view(page)
    assert tokens_in(shown) <= DEFAULT_BUDGET
    assert "Gadget 12 |" in shown and not any(each in shown for each in ("100 visits", "Language 50", "Terms"))
    assert re.search(r"^@e\d+ Language 0 \| @e\d+ Language 1 \|", shown, re.M)
    gap, save = shown.splitlines()[-4:-2]
    assert re.fullmatch(r" *\.\.\. \d+ more", gap) and save.endswith('button "Save"')


async def test_what_a_reader_has_seen_is_folded_unless_it_has_changed(show, driver):
    def markup(current, people):
        links = (f"<li><a href=/{each} {'aria-current=page' * (each == current)}>Part {each}</a>" for each in "ABCDE")
        items = "".join(f"<li>Person {n}" for n in people)
        return f"<nav><ul>{''.join(links)}</ul></nav><h1>{current}</h1><ol id=list>{items}</ol>"

    seen = Seen()
    first = view(await show(markup("A", range(8))), seen=seen)
    assert first.startswith("http://") and "as shown before" not in first
    second = view(await show(markup("B", range(8))), seen=seen)
    assert second.startswith("/ ") and '"Part B" current' in second and '"Part D"' not in second
    assert '... unchanged, as shown before: 8 lines, "Person 0" to "Person 7"' in second
    await driver.window.tab.evaluate("list.lastChild.remove()")
    assert "Person 3" in view(await driver.look(), seen=seen)


async def test_a_change_tells_what_a_filter_left_what_a_dialog_asks_and_a_new_host(show, driver, site):
    site.page("/away", "<p>Elsewhere")
    await show(f"""<button onclick="[...list.rows].slice(3).forEach((row) => row.remove())">Filter</button>
        <button onclick="d.showModal()">Empty</button><table id=list>{ROWS}</table>
        <dialog id=d><p>Empty the shelf?</p><a href="{site.elsewhere}/away">Help</a></dialog>""")
    went, *left = (await driver.do("click", target="Filter")).change
    assert went.startswith("- 97 lines went") and [line.split(" | ")[2] for line in left] == [
        "SKU-0000",
        "SKU-0001",
        "SKU-0002",
    ]
    assert "+ Empty the shelf?" in (await driver.do("click", target="Empty")).change
    assert (await driver.do("click", target="Help")).change[0].startswith(f"{site.elsewhere}/away")


async def test_buttons_of_one_name_are_printed_as_they_can_be_targeted(visit):
    page = await visit("""<button onclick="say('top')">OK</button><p><label>Name <input></label></p>
        <button onclick="say('bottom')">OK</button> <button>Cancel</button>""")
    view = str(await page.observe())
    assert 'button "OK" (1 of 2)' in view and 'button "OK" (2 of 2)' in view and '"Cancel" (' not in view
    assert "bottom" in str(await page.do("click", target='button "OK" (2 of 2)'))
