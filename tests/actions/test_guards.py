"""No guard displaces another, and those of a run go with it into its passes."""

import contextlib
import json
from itertools import permutations

from scripted_models import program

from surefoot.actions.guards.base import Guard


class Counting(Guard):
    asked = 0

    async def check_step(self, ctx):
        self.asked += 1


async def test_guards_hold_in_whatever_order_they_are_made_entered_and_left(driver, show):
    await show("<p>Hello</p>")
    standard = driver.guards
    for order in permutations(range(3)):
        guards = [Counting(), Counting(), Counting()]
        made = [driver.watched_by(guards[0]), driver.guarded_by(guards[1]), driver.watched_by(guards[2])]
        stacks = [contextlib.ExitStack() for _ in made]
        for at in order:
            stacks[at].enter_context(made[at])
        for at in order:
            await driver.do("scroll")
            stacks[at].close()
        assert [guards[at].asked for at in order] == [1, 2, 3]
        assert driver.guards == standard


async def test_a_model_that_takes_a_recipes_step_in_a_preview_keeps_to_the_named_sites(page, site, model, tmp_path):
    elsewhere = site.page("/elsewhere", "<p>Hello</p>").replace("127.0.0.1", "localhost")
    url = site.page("/", "<button onclick=\"post('/save')\">Save</button>")
    code = 'do("find the right page")\nwith change("Save"):\n    click("Save")\n'
    (recipe := tmp_path / "chore.yaml").write_text(
        json.dumps({"surefoot": 3, "goal": "save", "url": url, "program": code})
    )
    model.script(program(f'navigate("{elsewhere}")'))
    result = await page.run(recipe, model=model.name, dry_run=True)
    assert "the user has not named" in result.reason and not site.gets("/elsewhere")
