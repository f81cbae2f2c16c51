"""`rows`, `find_record`, and `row=` and `confirm=` on other actions."""

import pytest

from surefoot.skills.lists import rows
from surefoot.skills.perform import perform
from surefoot.skills.records import find_record

# A single-page tracker: divs, three rows a page, tools on hover, and all of it drawn anew after each click.
TRACKER = """<style>.issue-row{display:flex;gap:20px;height:40px} .tools{display:none} .issue-row:hover .tools{display:block}
#menu{position:fixed;right:0;top:0;background:#fff}</style>
<nav><a href=#a>Board</a> <a href=#b>Bob</a></nav><h1>Issues</h1><div id=app></div><div id=menu></div><script>
let issues = ["Bobby", "Bob", "churn-old", "Leak in the roof of the shed", "Draught", "Damp", "Mice"]
  .map((title, n) => ({title, n, owner: n % 2 ? "Ann" : "Cy", starred: n == 1})), at = 0;
function draw() {
  at = Math.min(at, Math.max(0, Math.ceil(issues.length / 3) - 1));
  app.innerHTML = "<div>" + issues.slice(at * 3, at * 3 + 3).map((each) => `<div class=issue-row>
    <button aria-label=Star aria-pressed=${each.starred} onclick="star(${each.n})">*</button>
    <span class=issue-title onclick="post('/open', {n: ${each.n}})">${each.title}</span>
    <span class=issue-owner>${each.owner}</span><span class=issue-age>${Date.now() % 50} minutes ago</span>
    <span class=tools><button onclick="shut(${each.n})">Close</button><button onclick="more(${each.n})">⋮</button></span>
    </div>`).join("") + `</div><button ${at ? "" : "disabled"} onclick="at--;draw()">Previous</button>
    <button ${at * 3 + 3 < issues.length ? "" : "disabled"} onclick="at++;draw()">Next</button>`;
}
const star = (n) => { issues.find((each) => each.n == n).starred ^= true; issues.forEach((e) => e.starred = !!e.starred); draw(); };
const shut = (n) => { if (confirm("Sure?")) { post("/close", {n}); issues = issues.filter((each) => each.n != n); draw(); } };
const more = (n) => menu.innerHTML = `<button onclick="post('/pin', {n: ${n}}); menu.innerHTML = ''">Pin</button>`;
onkeydown = () => menu.innerHTML = "";
draw()</script>"""


@pytest.fixture
def do(driver):
    async def do(action, target, **params):
        return await perform(driver, action, {"target": target, **params})

    return do


def numbers(site, path):
    return [each["n"] for each in site.posts(path)]


async def test_a_loop_follows_its_rows_across_pages_while_the_list_shrinks(show, driver, site, do):
    await show(TRACKER)
    read = (await driver.do(rows, what="issues")).data
    assert [row["cells"]["name"] for row in read][::3] == ["Bobby", "Leak in the roof of the shed", "Mice"]
    assert "Bobby" in (await driver.look()).root.text
    for row in [read[3], read[6], *read[:3], read[5], read[4]]:
        assert (outcome := await do("click", "Star", row=row["cells"])).ok, outcome
        assert (outcome := await do("click", "Close", row=row["cells"], confirm=True)).ok, outcome
    assert numbers(site, "/close") == [3, 6, 0, 1, 2, 5, 4]


async def test_a_row_is_known_by_a_whole_cell(show, driver, site, do):
    await show(TRACKER)
    assert (await do("click", "Bob", row="Bob")).ok and (await do("click", "Pin", row="Damp")).ok
    assert (await do("click", "open", row="roof of the shed")).ok
    assert (numbers(site, "/open"), numbers(site, "/pin")) == ([1, 3], [5])
    missing = await do("click", "Close", row="churn")
    assert missing.refusal == "absent" and '"churn-old"' in missing.summary
    other = await driver.do(find_record, record={"name": "Damp", "owner": "Cy"})
    assert other.refusal == "absent", other.summary
    assert (await do("click", "Close", row="Cy")).refusal == "ambiguous"
    unknown = await do("click", "Transmogrify", row="Mice")
    assert unknown.refusal == "not_found" and '"Pin"' in unknown.summary
    assert (await do("read", "owner", row="Damp")).data == "Ann"
    assert [(await do("exists", "Close", row=each)).data for each in ("Bob", "Rob")] == [True, False]
    assert site.posts("/close") == []
