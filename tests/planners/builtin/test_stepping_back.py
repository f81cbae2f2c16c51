"""With a model in the crew, builtin takes only what it understands whole. With none, it says how to add one."""

from surefoot.core.options import RunOptions
from surefoot.planners.builtin import Builtin
from surefoot.programs.navigator import Task

PAGE = """<nav><a href="/orders">Orders</a> <button aria-expanded=false>More</button> <a href="/out">Log out</a></nav>
<form onsubmit="event.preventDefault(); post('/save', Object.fromEntries(new FormData(this)))">
  <label>Home city <input name=city></label> <label>Tier <select name=tier><option>Gold<option>Silver plus</select></label>
  <label><input type=checkbox name=news> Newsletter</label> <button>Save</button></form>
<table><tr><th>Name<th><tr><td>churn<td><button onclick="post('/', 'churn')">Delete</button>
  <tr><td>Bob Ray<td><button onclick="post('/', 'Bob')">Delete</button></table>"""


async def pursue(driver, goal, model_follows=True):
    return await Builtin().pursue(Task(goal, driver, RunOptions(), None, None, model_follows=model_follows))


async def test_it_hands_over_before_acting(show, driver):
    await show(PAGE)
    for goal in (
        "type Leeds into Town and click Save",
        "type Leeds into Home city, choose Silver and click Save",
        "type Leeds into Home city and click Publish",
        "click Reports",
        "delete Bob",
        "open Orders and cancel the late ones",
        "open Orders and tick all of them",
        "I have moved to Leeds. Please update my details.",
        "how many orders are late?",
    ):
        assert ((await pursue(driver, goal)).status, driver.steps) == ("stuck", []), goal


async def test_it_takes_exact_steps(site, show, driver):
    await show(PAGE)
    for goal in (
        "set Home city to Leeds, choose Silver plus, tick Newsletter and save",
        "click Delete in Bob Ray's row",
    ):
        assert (await pursue(driver, goal)).status == "done"
    assert site.posts() == [{"city": "Leeds", "tier": "Silver plus", "news": "on"}, "Bob"]


async def test_it_logs_in_before_it_hands_over(site, show, driver):
    site.route("POST", "/login", PAGE)
    await show("""<form method=post action=/login><label>User <input name=user></label>
        <label>Password <input name=password type=password></label><button>Log in</button></form>""")
    conclusion = await pursue(driver, "Log in as mara with password hunter22. If Bob has left, delete him.")
    assert (conclusion.status, site.posts()) == ("stuck", [{"user": "mara", "password": "hunter22"}])
    assert conclusion.reason.startswith("Did: log in as mara.")


async def test_with_no_model_it_names_the_way_to_add_one(show, driver):
    await show(PAGE)
    conclusion = await pursue(driver, "delete whoever has left, unless he has paid", model_follows=False)
    assert (conclusion.status, driver.steps) == ("stuck", [])
    assert "`surefoot model`" in conclusion.reason
