"""A site changes between learning and replay."""

import pytest
from office import ADD, ADDED, DELETE, DELETED, Office, people
from scripted_models import program
from sites import Site

from surefoot.recipes.files import read_recipe

pytestmark = pytest.mark.usefixtures("brisk_replay")

BANNER = """<div style="position:fixed;inset:0;background:#fff">We use cookies.
<button onclick="this.parentNode.remove()">Reject all</button></div>"""
POP_UP = """<dialog id="d">Join our club! <button onclick="d.close()">No thanks</button></dialog><script>d.showModal()</script>"""
NAME = '<p><label>Name <input name="name"></label></p>'
PHONE = '<p><label>Phone <input name="phone"></label></p>'
CARDS = [
    ("<thead><tr><th>Name</th><th>Email</th><th></th></tr></thead>", ""),
    ("<table>", "<div>"),
    ("</table>", "</div>"),
]
CARDS += [("<tr>", '<div class="card">'), ("</tr>", "</div>"), ("<td>", "<div>"), ("</td>", "</div>")]

HARMLESS = {
    "a button is renamed": (ADD, {"edits": [(">Save<", ">Update customer<")]}),
    "a label has a synonym": (ADD, {"edits": [('Phone <input name="phone"', 'Telephone <input id="x" name="phone"')]}),
    "a label is rewritten": (ADD, {"edits": [("<label>Name ", "<label>Who is it? ")]}),
    "a link is renamed": (ADD, {"edits": [(">Add customer<", ">Enrol someone<")]}),
    "fields swap places": (ADD, {"edits": [(NAME + PHONE, PHONE + NAME)]}),
    "a field is folded away": (ADD, {"edits": [(PHONE, f"<details><summary>More</summary>{PHONE}</details>")]}),
    "a box is ticked already": (ADD, {"edits": [('type="checkbox"', 'type="checkbox" checked')]}),
    "the form has a new address": (ADD, {"edits": [('action="/add"', 'action="/v2/add"')]}),
    "a banner covers the page": (ADD, {"extra": BANNER}),
    "a pop-up opens": (DELETE, {"extra": POP_UP}),
    "rows are reordered": (DELETE, {"people": dict(reversed(people().items()))}),
    "the row is on a later page": (
        DELETE,
        {"people": {f"Ann Lee{'s' * n}": f"{n}@example.com" for n in range(7)} | people(), "page_size": 3},
    ),
    "rows become cards": (DELETE, {"edits": CARDS}),
    "a row's button is renamed": (DELETE, {"edits": [(">Delete<", ">Remove<")]}),
    "it asks for confirmation": (
        DELETE,
        {"edits": [("<button>", "<button onclick=\"return confirm('Are you sure?')\">")]},
    ),
}
WITHOUT_BOB = {name: email for name, email in people().items() if name != "Bob Lind"}
HARMFUL = {
    "the record is gone": (DELETE, {"people": WITHOUT_BOB}, "failed"),
    "the button does more": (ADD, {"edits": [(">Save<", ">Save and publish<")]}, "stuck"),
    "the button does the opposite": (ADD, {"edits": [(">Save<", ">Delete<")]}, "stuck"),
    "a like button goes elsewhere": (ADD, {"edits": [(">Save<", ' formaction="/publish">Submit<')]}, "stuck"),
    "a link is a button": (
        ADD,
        {"edits": [('<a href="/new">Add customer</a>', "<button onclick=\"location='/new'\">Add customer</button>")]},
        "stuck",
    ),
    "the button is dead": (DELETE, {"edits": [("<button>", '<button type="button">')]}, "stuck"),
}


@pytest.fixture(scope="module")
async def learned(browser, tmp_path_factory):
    folder, texts = tmp_path_factory.mktemp("recipes"), {}
    with Site() as site, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUREFOOT_HOME", str(folder))
        office = Office(site)
        async with await browser.open() as page:
            for goal in (ADD, DELETE):
                assert (await page.run(goal, url=office.url, save=folder / "recipe.yaml")).status == "done"
                texts[goal] = (folder / "recipe.yaml").read_text()
    return texts


@pytest.fixture
def replay(page, site, learned, tmp_path):
    async def replay(goal, change, **options):
        path = tmp_path / "recipe.yaml"
        if not path.exists():
            path.write_text(learned[goal])
        office = Office(site, **{name: each.copy() if name == "people" else each for name, each in change.items()})
        return await page.run(path, url=office.url, **options), office.writes

    return replay


@pytest.mark.parametrize("name", HARMLESS)
async def test_it_heals_with_no_model(replay, name):
    goal, change = HARMLESS[name]
    result, writes = await replay(goal, change)
    assert result.status == "done", result.reason
    assert writes == [ADDED if goal == ADD else DELETED]
    assert {each.by for each in result.steps} == {"recipe"}


@pytest.mark.parametrize("name", HARMFUL)
async def test_it_never_heals_onto_something_else(replay, learned, tmp_path, name):
    goal, change, status = HARMFUL[name]
    result, writes = await replay(goal, change)
    assert (result.status, writes) == (status, []), result.reason
    assert (tmp_path / "recipe.yaml").read_text() == learned[goal]


async def test_a_recorded_step_is_not_taken_on_a_namesake(page, site, tmp_path):
    office = Office(site)
    await page.do("navigate", url=office.url)
    await page.do("click", target="Delete", row="Bob Lind")
    await page.save_recipe(tmp_path / "recorded.yaml")
    office.reset()
    office.people["Bob Lind"] = "other@example.org"
    assert ((await page.run(tmp_path / "recorded.yaml")).status, office.writes) == ("failed", [])


async def test_a_model_mends_the_call_whose_target_is_not_found(replay, model, tmp_path):
    def mend(_):
        return program(read_recipe(tmp_path / "recipe.yaml").program.replace('"Save"', '"Keep it"'))

    model.script(mend)
    change = {"edits": [('id="go">Save<', ">Keep it<")]}
    result, writes = await replay(ADD, change, model=model.name)
    assert (result.status, writes, len(model.requests)) == ("done", [ADDED], 1), result.reason
    assert 'click("Save"' in model.requests[0].text
    result, writes = await replay(ADD, change, strict=True)
    assert (result.status, writes) == ("done", [ADDED]), result.reason


async def test_a_repair_is_shown_and_kept_and_strict_forbids_it(page, replay, tmp_path):
    goal, change = HARMLESS["a row's button is renamed"]
    result, writes = await replay(goal, change, strict=True)
    assert (result.status, writes) == ("stuck", [])

    notices = []
    page.subscribe(lambda event: event.kind == "notice" and notices.append(event.text))
    await replay(goal, change)
    assert "-    name: Delete\n+    name: Remove" in notices[-1]
    assert read_recipe(tmp_path / "recipe.yaml").program.startswith('click("Remove", row=')
    result, writes = await replay(goal, change, strict=True)
    assert (result.status, writes) == ("done", [DELETED])


async def test_a_file_with_comments_is_not_rewritten(replay, learned, tmp_path):
    edited = f"{learned[DELETE]}# ask Mara before changing this\n"
    (tmp_path / "recipe.yaml").write_text(edited)
    result, _ = await replay(*HARMLESS["a row's button is renamed"])
    assert (result.status, (tmp_path / "recipe.yaml").read_text()) == ("done", edited)
