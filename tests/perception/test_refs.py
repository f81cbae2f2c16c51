"""A ref means a record: "delete Bob" never deletes Alice, however and whenever the list reuses its nodes."""

import pytest

from surefoot.actions.guards.base import Guard
from surefoot.perception.records import told_by

LAYOUTS = {
    "table": "<table id=list><tr><td><span>?</span><td class=age>1s<td><button>Delete</button></table>",
    "cards": "<div id=list><div><h3><span>?</span></h3><p>Member</p><button>Delete</button></div></div>",
    "joined text": "<ul id=list><li>User <b><span>?</span></b> <button>Delete</button></ul>",
    "to-do list": "<ul id=list><li><input type=checkbox> <span>?</span> <button>Delete</button></ul>",
    "long posts": f"<div id=list><div><p><span>?</span></p><p>{'Words. ' * 120}</p><button>Delete</button></div></div>",
}
# Like a list keyed by position: the rows stay, and the names move through them.
REUSING = """<script>
const holder = list.tBodies?.[0] ?? list, pattern = holder.firstElementChild.cloneNode(true);
let people;
function draw(...names) {
  people = names;
  while (holder.children.length > names.length) holder.lastElementChild.remove();
  while (holder.children.length < names.length) holder.append(pattern.cloneNode(true));
  [...holder.children].forEach((row, n) => {
    const name = row.querySelector("span") ?? row.querySelector("input");
    if (name.localName === "input") name.value = names[n];
    else name.firstChild.data = names[n];
    row.querySelector("button").onclick = () => post("/delete", {who: people[n]});
  });
}
draw("Bob", "Alice");
</script>"""


def delete_button(page, who="Bob"):
    buttons = (each for each in page.controls if each.name == "Delete")
    return next(each for each in buttons if any(who in (part.value or part.name).split() for part in told_by(each)))


def deleted(site):
    return [each["who"] for each in site.posts("/delete")]


@pytest.mark.parametrize("layout", LAYOUTS)
async def test_the_record_is_checked_again_at_every_moment(show, driver, site, layout):
    change = driver.window.tab.evaluate
    bob = delete_button(await show(LAYOUTS[layout] + REUSING)).ref

    async def delete_after(script):
        await change("draw('Bob', 'Alice')")
        ref = delete_button(await driver.look()).ref
        await change(script)
        return await driver.do("click", target=ref)

    await change("draw('Alice', 'Bob')")
    assert (await driver.do("click", target=bob)).ok and deleted(site) == ["Bob"]
    driver.ledger.writes.clear()

    gone = await delete_after("draw('Alice', 'Bobby')")
    assert gone.refusal == "stale" and "Bob" in gone.summary, gone
    on_arrival = await delete_after("addEventListener('pointermove', () => draw('Alice'), {once: true})")
    assert on_arrival.refusal == "stale", on_arrival
    while_down = await delete_after("addEventListener('pointerdown', () => draw('Alice'), {once: true})")
    assert "held back" in while_down.problem, while_down
    assert deleted(site) == ["Bob"]


@pytest.mark.parametrize(
    ("layout", "people"),
    [
        (LAYOUTS["cards"], "'Bob'"),
        ("<table id=list><tr><td><input><td><button>Delete</button></table>", "'Bob', 'Carol'"),
    ],
    ids=["a lone card", "rows of inputs"],
)
async def test_a_button_with_no_key_is_known_by_what_it_stands_beside(show, driver, site, layout, people):
    bob = delete_button(await show(f"{layout}{REUSING}<script>draw({people})</script>")).ref
    await driver.window.tab.evaluate(f"draw({people.replace('Bob', 'Alice')})")
    assert (await driver.do("click", target=bob)).refusal == "stale"
    assert not deleted(site)


@pytest.mark.parametrize(
    ("action", "params"), [("click", {}), ("press", {"key": "Enter"}), ("select", {"option": "Banned"})]
)
async def test_a_list_that_changes_while_a_guard_deliberates(show, driver, site, action, params):
    class Slow(Guard):
        async def check_step(self, ctx):
            await driver.window.tab.evaluate("draw('Alice')")
            await driver.look(fresh=True)  # as someone watching the run would

    page = await show(f"""<table id=list><tr><td><span>?</span><td><button>Delete</button>
        <td><select onchange="post('/delete', {{who: people[0]}})"><option>Member<option>Banned</select></table>{REUSING}""")
    target = page.fields[0] if action == "select" else delete_button(page)
    with driver.watched_by(Slow()):
        assert (await driver.do(action, target=target.ref, **params)).refusal == "stale"
    assert not deleted(site)


async def test_a_redrawn_record_keeps_its_ref_while_its_age_ticks(show, driver, site):
    page = await show("""<table id=list></table><script>
        let age = 0;
        const row = (who) => `<tr><td>${who}<td>${age++} s ago
          <td><button onclick="post('/delete', {who: '${who}'})">Delete</button>`;
        const draw = (...people) => (list.innerHTML = people.map(row).join(""));
        draw("Bob", "Alice");
        addEventListener("pointermove", () => draw("Carol", "Alice", "Bob"), {once: true});
        </script>""")
    bob = delete_button(page).ref
    assert (await driver.do("click", target=bob)).ok and deleted(site) == ["Bob"]
    assert delete_button(await driver.look()).ref == bob


async def test_no_number_is_given_twice(show, driver):
    first = await show("<button>Save</button>")
    second = await show("<button>Save</button>")
    assert first.controls[0].ref != second.controls[0].ref
    old = await driver.do("click", target=first.controls[0].ref)
    assert (old.refusal, "another page" in old.summary) == ("stale", True)
    assert (await driver.do("click", target="@e9999")).refusal == "not_found"


@pytest.mark.parametrize(
    "ticking", ["", "<p id=clock></p><script>setInterval(() => (clock.innerText = Date.now()), 5)</script>"]
)
async def test_a_ref_from_the_viewport_holds_when_the_whole_page_is_read(driver, site, ticking):
    cards = "".join(
        f"""<div style="height:900px"><p>{who}</p><p><button onclick="post('/delete', {{who: '{who}'}})">Delete</button>
        <p style="margin-top:800px">{more}</div>"""
        for who, more in (("Bob", "Words. " * 120), ("Alice", "Few words."))
    )
    await driver.window.tab.page.goto(site.page("/", f"{ticking}<h1>People</h1><main>{cards}</main>"))
    [bob] = (await driver.look(whole=False)).controls
    assert (await driver.do("click", target=bob.ref)).ok and deleted(site) == ["Bob"]
    assert (await driver.look(whole=False)).controls[0].ref == bob.ref


async def test_a_ref_outlives_a_count_but_not_an_amount(show, driver):
    page = await show("""<p><a href=/b>Basket (<span>1</span>)</a><p><button>Unread <span>1</span></button>
        <div><div><button>Less</button><span>1</span><button>More</button></div>
        <div><button>Fewer</button><span>1</span><button>Extra</button></div></div>
        <p><button>Pay <span>1</span> euros</button>""")
    await driver.window.tab.evaluate("document.querySelectorAll('span').forEach((each) => (each.textContent = 2))")
    after = await driver.look()
    assert [old.name for old, new in zip(page.controls, after.controls, strict=True) if old.ref != new.ref] == [
        "Pay 1 euros"
    ]
