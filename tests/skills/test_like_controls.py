"""Naming one of several like controls, and not taking a cell for a field that is not there."""

import pytest

BAR = """<div class=bar><select aria-label="Change role to" onchange="post('/{}')"><option>-<option>Editor</select>
<button>Change</button> <span>2 items</span></div>"""
USERS = "<table><tr><th>Name<th>Role<th>Posts<tr><td>Ann<td>Author<td>1<tr><td>Bob<td>Editor<td>3</table>"


@pytest.mark.parametrize(("which", "posted"), [("1 of 2", ["/above"]), ("2 of 2", ["/below"]), ("1 of 3", [])])
async def test_the_same_tools_above_and_below_a_list_are_counted(show, driver, site, which, posted):
    await show(BAR.format("above") + USERS + BAR.format("below"))
    outcome = await driver.do("fill", target=f'combobox "Change role to" ({which})', text="Editor")
    assert [each.path for each in site.seen if each.method == "POST"] == posted
    assert "2 items" not in outcome.summary and outcome.refusal == (None if posted else "not_found")


async def test_one_that_is_printed_with_its_heading_can_be_counted_too(show, driver, site):
    await show("""<a href=/all>Export</a><h2>Results</h2><a href=/found>Export</a>""")
    await driver.do("click", target='link "Export" (2 of 2)')
    assert (len(site.gets("/found")), site.gets("/all")) == (1, [])


async def test_a_count_never_chooses_between_records(show, driver):
    rows = "".join(f"<tr><td>{name}<td><button>Delete</button>" for name in ("Ann", "Bob"))
    await show(f"<table><tr><th>Name<th>Action{rows}</table>")
    assert (await driver.do("click", target='button "Delete" (2 of 2)')).refusal == "not_found"


async def test_words_that_only_mention_a_column_and_a_cell_name_no_cell(show, driver):
    await show(USERS)
    assert (await driver.do("fill", target="Give Ann a new role", text="Editor")).refusal == "not_found"


async def test_a_recipe_finds_the_tools_of_a_list_whose_count_has_changed(page, site, tmp_path):
    users = BAR.format("above") + USERS + BAR.format("below")
    program = """fill('combobox "Change role to" (2 of 2)', "Editor")"""
    await page.exec(program, url=site.page("/", users), save=tmp_path / "role.yaml")
    site.page("/", users.replace("2 items", "9 items"))
    result = await page.run(tmp_path / "role.yaml")
    assert (result.status, len(site.posts("/below")), site.posts("/above")) == ("done", 2, []), result.reason


async def test_a_name_that_is_also_a_tag_means_the_control_of_that_name(page, site):
    rows = "".join(f"<tr><td><input type=checkbox aria-label=select><td>{name}<td>Open" for name in ("Ann", "Bob"))
    url = site.page("/", f"<select><option>All</select><table><tr><th><th>Name<th>Status{rows}</table>")
    result = await page.exec("""fill("select", True, row="Bob")""", url=url)
    assert 'checkbox "select" in row "Bob' in result.steps[-1].outcome.summary, result.reason


async def test_a_whole_name_in_a_closed_menu_outweighs_two_that_only_hold_it(page, site):
    menu = "<details><summary>Catalogue</summary><a href=/products>Products</a></details>"
    site.page("/products", "<h1>Products</h1>")
    result = await page.exec('click("Products")', url=site.page("/", menu + "<p>Total Products</p><p>New products</p>"))
    assert (result.status, len(site.gets("/products"))) == ("done", 1), result.reason


async def test_a_button_that_opens_a_list_is_filled_as_the_view_prints_it(show, driver):
    items = "".join(
        f"<li role=option onclick=\"b.textContent = '{each}'; l.hidden = true\">{each}" for each in ("Ann", "Bob")
    )
    await show(f'<button id=b onclick="l.hidden = false">Assignee</button><ul id=l role=listbox hidden>{items}</ul>')
    outcome = await driver.do("fill", target='button "Assignee"', text="Bob")
    assert outcome.ok and (await driver.do("exists", target='button "Bob"')).data, outcome
