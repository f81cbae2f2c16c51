"""A call that follows a pick is held to today's pick, and not to the record that was picked when it was learned."""

import pytest
from sites import redirect

from surefoot.demo import serve
from surefoot.recipes.export import as_script
from surefoot.recipes.files import read_recipe

pytestmark = pytest.mark.usefixtures("brisk_replay")

STOCK = """click("Basket")
if not exists(inputs["item"]):
    with change(f"Put {inputs['item']} in the basket"):
        navigate("/")
        click(inputs["item"])
        click("Add to basket")
"""


async def test_an_input_that_opened_a_record_is_not_kept_as_a_literal(page, tmp_path):
    path = tmp_path / "r.yaml"
    with serve() as shop:
        await page.exec(STOCK, url=shop.url, variables={"item": "Round Teapot"}, save=path)
        added = read_recipe(path).seen[-1]
        assert (added.target.record, added.effect.writes) == (("{item}",), ("POST /products/*",))
        result = await page.run(path, variables={"item": "Stoneware Mug"})
    assert [(each.status, each.writes[0].url.rpartition("/")[2]) for each in result.changes] == [
        ("proved", "stoneware-mug")
    ], result.reason


CODES = {"Sea Otter": "kq", "Blue Heron": "zx", "Grey Seal": "wv"}


class Boats:
    """Serves a list of boats and a page for each, at an address that does not spell its name."""

    def __init__(self, site, due):
        self.site, self.due, self.button = site, due, "Save"
        site.page("/", self._list)
        for name, code in CODES.items():
            site.page(f"/boats/{code}", lambda _, name=name: self.page(name, self.card(name)))
            site.route("POST", f"/boats/{code}/book", redirect("/"))

    def _list(self, _):
        line = '<tr><td><a href="/boats/{1}">{0}</a><td>{2}<td><a href="/boats/{1}">Open</a>'.format
        lines = (line(name, code, "due" if name in self.due else "fine") for name, code in CODES.items())
        return f"<table><tr><th>Name<th>Service<th>{''.join(lines)}</table>"

    def page(self, name, body):
        return f"<script>document.title = '{name} | Marina'</script>{body}"

    def card(self, name):
        form = f"<form method=post action=/boats/{CODES[name]}/book><button>{self.button}</button></form>"
        return f"<article><h2>{name}</h2><p>Berth</p>{form}</article>"

    @property
    def booked(self):
        return [name for name, code in CODES.items() if self.site.posts(f"/boats/{code}/book")]


FOR_EACH = """for row in rows():
    if row["Service"] == "due":
        with change("Book " + row["Name"], prove=False):
            navigate("/")
            {}
            click("Save")
""".format
BY_INPUT = 'with change("Book", prove=False):\n    {}\n    click("Save")\n'.format
PROGRAMS = {
    "a cell": FOR_EACH('click(row["Name"])'),
    "a row": FOR_EACH('click("Open", row=row)'),
    "a row's address": FOR_EACH("navigate(row.url)"),
    "an input's row": BY_INPUT('click("Open", row=inputs["name"])'),
    "an input in a variable": 'name = inputs["name"]\n' + BY_INPUT("click(name)"),
    "an input in an address": BY_INPUT("navigate(f\"/boats/{inputs['code']}\")"),
}


def inputs_for(name, program):
    given = {"name": name, "code": CODES[name]}
    return {key: each for key, each in given.items() if f'["{key}"]' in program or f"['{key}']" in program}


@pytest.fixture
def learn(page, site, tmp_path):
    """Learns a program with the Sea Otter, and returns the site and a function that replays it with another boat."""

    async def learn(program, due=("Sea Otter",)):
        boats, path = Boats(site, due), tmp_path / "r.yaml"
        result = await page.exec(program, url=site.url, variables=inputs_for("Sea Otter", program), save=path)
        assert (result.status, boats.booked) == ("done", list(due)), result.reason

        async def replay(name):
            site.seen.clear()
            boats.due = [name]
            return await page.run(path, variables=inputs_for(name, program))

        return boats, replay

    return learn


@pytest.mark.parametrize("name", PROGRAMS)
async def test_a_replay_writes_to_todays_pick_and_to_no_other_record(learn, site, tmp_path, name):
    boats, replay = await learn(PROGRAMS[name])
    seen = read_recipe(tmp_path / "r.yaml").seen
    assert "Otter" not in str(seen) and ("page title" in str(seen)) == (name == "an input in an address")
    result = await replay("Blue Heron")
    assert (result.status, boats.booked) == ("done", ["Blue Heron"]), result.reason
    site.page("/boats/wv", boats.page("Grey Seal", f"<h1>Grey Seal</h1><p>Try instead:</p>{boats.card('Sea Otter')}"))
    result = await replay("Grey Seal")
    assert result.status != "done" and boats.booked == []


async def test_a_loop_over_several_records_keeps_the_check_and_so_does_a_repair(learn, tmp_path):
    boats, replay = await learn(PROGRAMS["a cell"], due=("Sea Otter", "Blue Heron"))
    boats.button = "Update"
    for name in ("Grey Seal", "Blue Heron"):
        result = await replay(name)
        assert (result.status, boats.booked) == ("done", [name]), result.reason
    recipe = read_recipe(tmp_path / "r.yaml")
    saved = recipe.seen[-1]
    assert (saved.call, saved.target.record) == ('click("Update")', ("{picked row.Name}",))
    assert saved.effect.writes == ("POST /boats/*/book",)
    assert "picked" not in as_script(recipe)


async def test_a_record_that_the_program_names_does_not_follow_an_input_that_happens_to_match(learn):
    boats, replay = await learn(BY_INPUT('click(inputs["name"])\n    back()\n    click("Sea Otter")'))
    result = await replay("Blue Heron")
    assert (result.status, boats.booked) == ("done", ["Sea Otter"]), result.reason


async def test_a_button_that_is_named_like_a_cell_of_the_pick_stays_that_button(page, site, tmp_path):
    program = 'row = rows()[0]\nclick("Open", row=row)\nclick("Hold")'
    line = "<tr><td>{}<td>{}<td><a href=/order>Open</a>".format
    listing = "<table><tr><th>Order<th>Next step<th>{}{}</table>".format
    site.page("/order", "".join(f"<button onclick=\"post('/{each}')\">{each}</button>" for each in ("Hold", "Ship")))
    await page.exec(
        program, url=site.page("/", listing(line("A-1", "Hold"), line("A-2", "Ship"))), save=tmp_path / "r.yaml"
    )
    site.page("/", listing(line("A-2", "Ship"), line("A-3", "Hold")))
    result = await page.run(tmp_path / "r.yaml")
    assert (result.status, len(site.posts("/Hold")), site.posts("/Ship")) == ("done", 2, []), result.reason


async def test_a_record_that_is_named_by_what_was_typed_follows_the_input(page, site, tmp_path):
    path, program = tmp_path / "r.yaml", 'fill_form({"Title": inputs["title"]}, submit="Next")\nclick("Publish")'
    card = """<article><h2>{0}</h2><p>Draft</p><button onclick="post('/publish', {{title: '{0}'}})">Publish</button>"""
    site.page("/", "<form action=/draft><label>Title <input name=title></label><button>Next</button></form>")
    site.page("/draft", card.format("Spring"))
    await page.exec(program, url=site.url, variables={"title": "Spring"}, save=path)
    assert (await page.run(path, variables={"title": "Autumn"})).status != "done"
    site.page("/draft", card.format("Autumn"))
    result = await page.run(path, variables={"title": "Autumn"})
    assert (result.status, site.posts()) == ("done", [{"title": "Spring"}, {"title": "Autumn"}]), result.reason
