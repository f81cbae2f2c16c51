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
