"""Pages where a reading that nearly fits would change the wrong thing."""

import pytest

from surefoot.grounding.profile import aliases

SEND = "event.preventDefault(); post('/save', Object.fromEntries(new FormData(this)))"


def table(*names):
    rows = "".join(
        f"""<tr><td><input type=checkbox aria-label=select value="{name}"><td>{name}
        <td><button onclick="post('/', ['{name}'])">Delete</button>"""
        for name in names
    )
    return f"<table><thead><tr><th><th>Name<th></thead>{rows}</table>"


async def test_a_name_that_ends_in_s_is_no_plural(chore):
    goal = "click Delete on Ida Rowes"
    status, posted = await chore(table("Ida Rowe", "Max Orr"), goal)
    assert status != "done" and not posted
    assert await chore(table("Ida Rowe", "Ida Rowes", "Max Orr"), goal) == ("done", [["Ida Rowes"]])


async def test_one_rows_button_does_not_stand_for_several_ticked_rows(chore):
    assert await chore(table("Elm", "Oak", "Ash"), 'tick "Elm" and "Oak", then click Delete') == ("stuck", [])


async def test_a_count_is_no_part_of_a_name(chore):
    menu = """<button onclick="bulk.hidden = false">With selected (2)</button><div id=bulk role=menu hidden>
    <button role=menuitem
    onclick="post('/', [...document.querySelectorAll(':checked')].map((box) => box.value))">Delete</button></div>"""
    goal = 'tick "Elm" and "Oak", open With selected and choose Delete'
    assert await chore(menu + table("Elm", "Oak", "Ash"), goal) == ("done", [["Elm", "Oak"]])


async def test_a_word_that_the_form_uses_is_no_synonym_for_another_field(chore):
    form = f"""<form onsubmit="{SEND}"><p><label>Title <input name=title value=Mills></label>
    <p>Subjects</p><p>Local history</p><button>Save</button></form>"""
    assert await chore(form, "type 'Travel' under Subjects and click Save") == ("stuck", [])


async def test_adding_to_a_field_keeps_what_it_holds(chore):
    form = f'<form onsubmit="{SEND}"><label>Tags <input name=tags value="old,worn"></label><button>Save</button></form>'
    assert await chore(form, "add 'rare' to Tags and click Save") == ("done", [{"tags": "old,worn,rare"}])


async def test_a_search_box_in_a_list_takes_the_label_of_the_hidden_select(page, site):
    form = """<label for=topics>Topics</label><div><select id=topics multiple hidden><option>Maps</select>
    <div role=combobox><input type=search aria-label=Search></div></div>"""
    await page.do("navigate", url=site.page("/", form))
    assert 'combobox "Topics"' in str(await page.observe())


async def test_a_verb_after_to_is_no_value(chore):
    form = f"""<h1>Member</h1><form onsubmit="{SEND}"><p><label>Card <input name=card value=AC-7></label>
    <p><label><input type=checkbox name=news> Newsletter</label></p><button>Save</button></form>"""
    _, posted = await chore(form, "The member with card AC-7 would like to get the newsletter")
    assert posted == [{"card": "AC-7", "news": "on"}]


@pytest.mark.parametrize(("held", "said"), [("May 7, 2031", "2031-05-12"), ("", "May 12, 2031")])
async def test_a_date_field_that_reads_only_words(chore, held, said):
    form = f"""<form onsubmit="{SEND}"><label>Due <input name=due value="{held}"
    onchange="if (!/^[A-Z][a-z]+ /.test(value)) value = ''"></label><button>Save</button></form>"""
    assert await chore(form, f"set Due to {said} and click Save") == ("done", [{"due": "May 12, 2031"}])


async def test_a_record_is_not_opened_by_the_link_to_its_owner(page, site):
    rows = "".join(
        f"<tr><td><a href=/{title} title=View style=padding:9px></a><td>{title}<td><a href=/owner>Ida Rowe</a>"
        for title in ("Elm", "Oak")
    )
    site.page("/Oak", "<h1>Oak</h1>")
    url = site.page("/", f"<table><thead><tr><th><th>Title<th>Owner</thead>{rows}</table>")
    await page.run("open the second result", url=url)
    assert site.gets("/Oak") and not site.gets("/owner")


async def test_a_grid_with_one_listener_is_clicked_on_the_cell_that_is_named(chore):
    rows = "".join("<tr>" + "".join(f"<td>{row}{seat}" for seat in range(1, 6)) for row in "ABCDE")
    grid = f"""<div onclick="post('/', event.target.textContent)" style="width: 200px"><table role=grid>{rows}</table></div>"""
    assert await chore(grid, "click A2") == ("done", ["A2"])


@pytest.mark.parametrize(("colour", "shown"), [("silver", 'combobox "Team"'), ("inherit", 'combobox "Team" = "Sales"')])
async def test_a_choice_drawn_in_the_place_of_a_hint(page, site, colour, shown):
    listing = f"""<div style="width: 200px"><input role=combobox aria-label=Team style="opacity: 0; position: absolute">
    <span class=placeholder style="color: {colour}">Sales</span></div>"""
    await page.do("navigate", url=site.page("/", listing))
    assert str(await page.observe()).endswith(shown)


@pytest.mark.parametrize(
    ("asks", "ending"), [("Are you sure? <button onclick=\"post('/'); ask.close()\">Yes</button>", ("done", [{}])),
                         ("Pick a reason. <button>Moved</button> <button>Other</button>", ("stuck", []))],
)  # fmt: skip
async def test_an_outcome_is_not_done_by_opening_its_dialog(chore, asks, ending):
    page = f'<p>Calendar <button onclick="ask.showModal()">Disconnect</button></p><dialog id=ask>{asks}</dialog>'
    assert await chore(page, "Disconnect the calendar") == ending


async def test_a_quoted_name_is_not_taken_for_a_part_of_a_label(chore):
    form = f"""<h1>New board</h1><p>Priority: high<form onsubmit="{SEND}"><label>Board name <input name=name></label>
    <button>Create board</button></form>"""
    assert await chore(form, "Create a board called 'Priority Board' with a list for urgent work") == ("stuck", [])


async def test_a_name_that_is_a_value_is_not_said_to_be_missing(chore):
    rows = "".join(f"<tr><td><a href=/1>{each}</a><td>open" for each in ("Retry failed calls", "Slow export"))
    issues = f"<h1>Issues</h1><table><tr><th>Title<th>State{rows}</table>"
    assert await chore(issues, "Assign Luca Rossi to the retry mechanism for failed calls issue") == ("stuck", [])
    assert await chore(issues, 'Delete the issue "Fast export"') == ("failed", [])


async def test_words_put_into_a_search_box_change_nothing(chore):
    issues = '<h1>Issues</h1><input placeholder="Search issues..."><p>Slow export'
    assert await chore(issues, "Move all open issues in the Storage epic to Sprint 27") == ("stuck", [])
    assert await chore(issues, "Set issues to Sprint 27") == ("stuck", [])
    mail = '<h1>Inbox</h1><input placeholder="Search mail"><p>Slow export'
    assert await chore(mail, "Set a filter for mail to Work") == ("stuck", [])
    for goal in ("set the search box to export", "set the issue search to export", "Search: export"):
        assert await chore(issues, goal) == ("done", []), goal


async def test_an_id_that_is_shown_for_a_missing_label_does_not_count_as_one(page, site):
    await page.do("navigate", url=site.page("/", "<textarea id=forward-text>Hello</textarea>"))
    [field] = (await page._snapshotter.look()).fields
    assert field.name == "forward text"
    assert [each.source for each in aliases(field)] == ["id attribute"]
