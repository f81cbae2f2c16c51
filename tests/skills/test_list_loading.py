"""`rows` reads the list as it is now: loaded, filtered and searched."""

import pytest
from sites import as_json, html

from surefoot.skills.lists import rows

PEOPLE = {"Anke": "offen", "Bernd": "zu", "Berta": "offen", "Carl": "zu"}
EMPTY = "<h1>Kunden</h1><table><thead><tr><th>Name<th>Stand</thead><tbody id=body></tbody></table>"


def lines(text=""):
    return "".join(f"<tr><td>{name}<td>{state}" for name, state in PEOPLE.items() if text in f"{name} {state}")


def names(outcome):
    assert outcome.ok, outcome.problem or outcome.summary
    return [row["cells"]["Name"] for row in outcome.data]


def app(controls="", fetching="fetch('/people?q=' + q)"):
    return f"""{controls}{EMPTY}<script>async function load(q) {{
      const answer = await {fetching};
      if (answer.ok) body.innerHTML = await answer.json();
    }} load("")</script>"""


@pytest.fixture(autouse=True)
def people(site):
    for method in ("GET", "POST"):
        site.route(method, "/people", lambda seen: as_json(lines(seen.fields["q"])))


FILTER = "<label>Stand <select onchange='{}'><option value=''>alle<option>offen<option>zu</select></label>".format


@pytest.mark.parametrize("notice", ["", "<p>Keine Einträge</p>"])
async def test_a_list_whose_request_failed_is_not_empty(show, site, driver, notice):
    site.page("/people", as_json({}, 500))
    await show(app() + notice)
    outcome = await driver.do(rows)
    assert outcome.data is None and "500" in outcome.summary + outcome.problem


@pytest.mark.parametrize("notice", ["", "<p>Keine Einträge</p>", "<p>Ei tuloksia</p>"])
async def test_a_list_that_loaded_with_no_rows_is_empty(show, site, driver, notice):
    site.page("/people", as_json(""))
    await show(app() + notice)
    outcome = await driver.do(rows)
    assert names(outcome) == [] and outcome.listing == {"columns": ["Name", "Stand"], "filters": {}}


FAILED_POSTS = {
    "sent and forgotten": ("fetch('/x', {method: 'POST', body: 'seen'}).catch(() => {})", True),
    "awaited and not read": ("await fetch(new Request('/x', {method: 'POST'}))", True),
    "sent to outlive the page": ("(await fetch('/x', {method: 'POST', keepalive: true})).status", True),
    "a beacon": ("navigator.sendBeacon('/x')", True),
    "the list's own": (
        "const r = await fetch('/x', {method: 'POST'}); if (r.ok) body.innerHTML = await r.text()",
        False,
    ),
    "both at one address": ("(await fetch('/x', {method: 'POST'})).ok; await fetch('/x', {method: 'POST'})", False),
    "the list's own, by XHR": ("const r = new XMLHttpRequest(); r.open('POST', '/x'); r.send()", False),
}


@pytest.mark.parametrize("case", FAILED_POSTS)
async def test_a_failed_post_spoils_an_empty_list_unless_it_was_only_a_report(show, site, driver, case):
    script, is_empty = FAILED_POSTS[case]
    site.route("POST", "/x", as_json({}, 500))
    await show(f"{EMPTY}<p>Keine Einträge</p><script type=module>{script}</script>")
    outcome = await driver.do(rows)
    assert outcome.data == ([] if is_empty else None), outcome
    assert is_empty or "POST /x answered 500" in outcome.problem


async def test_a_page_reads_a_failed_response_as_it_would_without_us(show, site, driver):
    site.route("POST", "/x", as_json({"why": "full"}, 507))
    await show(EMPTY)
    read = "fetch('/x', {method: 'POST'}).then(async (r) => [r instanceof Response, r.status, await r.clone().json()])"
    assert await driver.window.tab.evaluate(read) == [True, 507, {"why": "full"}]


HEADINGS = {
    "<h1>Orders (57)</h1>": False,
    "<h1>注文（57）</h1>": False,
    "<h1>Tilaukset [57] <a href=/new>Uusi</a></h1>": False,
    "<h1>Tilaukset · 57</h1>": False,
    "<h1>Tilaukset <small style='display:inline-block;padding:4px'>57</small></h1>": False,
    "<div style='display:flex;gap:9px;align-items:center'><h1>Tilaukset</h1><span>57</span></div>": False,
    "<h1>Tilaukset (57)</h1><h3>Suodatin</h3>": False,
    "<h1>Tilaukset · 25</h1>": True,
    "<h1>Sprint 42</h1>": True,
    "<h1>Tilaukset (2031)</h1>": True,
    "<h1>Tilaus: 4711</h1>": True,
    "<h1>Tilaus: #857</h1>": True,
    "<h1>Kappaletta: 50</h1>": True,
}


@pytest.mark.parametrize("heading", HEADINGS)
async def test_a_larger_count_that_is_set_apart_in_the_heading_is_a_sign_of_more(site, driver, heading):
    body = "".join(f"<tr><td>Nimi {n}<td>2" for n in range(25))
    await driver.do("navigate", url=site.page("/4711", f"{heading}<table><tr><th>Name<th>Kpl{body}</table>"))
    outcome = await driver.do(rows)
    assert outcome.ok == HEADINGS[heading] and (outcome.ok or "57" in outcome.problem), outcome.problem


async def test_a_program_fails_when_the_site_does_not_give_its_list(page, site):
    site.page("/people", as_json({}, 500))
    result = await page.exec("done(data=len(rows()))", url=site.page("/", app()))
    assert result.status == "failed" and "500" in result.reason


async def test_an_alert_in_place_of_the_rows_is_doubt(show, driver):
    await show(EMPTY + "<p role=alert>Lataus epäonnistui</p>")
    assert not (await driver.do(rows)).ok


async def test_a_failure_elsewhere_does_not_spoil_a_list_that_loaded(show, driver):
    await show(app() + "<script>fetch('/avatar')</script>")
    assert names(await driver.do(rows)) == [*PEOPLE]


async def test_a_filter_that_answers_late_is_waited_for(show, driver):
    await show(app(FILTER("setTimeout(() => load(this.value), 2500)")))
    await driver.do("select", target="Stand", option="zu")
    outcome = await driver.do(rows)
    assert names(outcome) == ["Bernd", "Carl"]
    assert outcome.listing == {"columns": ["Name", "Stand"], "filters": {"Stand": "zu"}}


async def test_a_slow_response_is_waited_for(show, site, driver):
    await show(app(FILTER("load(this.value)")))
    site.page("/people", lambda seen: site.closing.wait(6) or as_json(lines("zu")))
    await driver.do("select", target="Stand", option="zu")
    assert names(await driver.do(rows)) == ["Bernd", "Carl"]


async def test_a_filter_that_failed_does_not_give_the_old_rows(show, site, driver):
    await show(app(FILTER("load(this.value)")))
    site.page("/people", as_json({}, 502))
    await driver.do("select", target="Stand", option="zu")
    assert not (await driver.do(rows)).ok
    assert not (await driver.do(rows)).ok


async def test_the_listing_has_what_narrows_the_list_and_not_its_pager(show, driver):
    await show(f"""<div role=tablist><button role=tab aria-selected=true>Aktiv (4)</button><button role=tab>Alle</button></div>
        <label><input type=checkbox checked>Nur meine</label><input type=search aria-label=Suche value=e>
        <label>Zeilen <select><option>10<option>25</select></label>{app()}""")
    assert (await driver.do(rows)).listing["filters"] == {"tab": "Aktiv", "Nur meine": "true", "Suche": "e"}


def served(form):
    def answer(seen):
        text = seen.fields.get("q", "")
        return form.format(text) + (EMPTY.replace("</tbody>", lines(text)) if lines(text) else "<p>Ei tuloksia</p>")

    return answer


SEARCHES = {
    "a form": served("<form><input name=q value='{}'><button>Hae</button></form>"),
    "a form that posts": served("<form method=post><input name=q placeholder=Suchen value='{}'></form>"),
    "as it is typed": app("<input type=search oninput='clearTimeout(this.t); this.t = setTimeout(load, 1500, value)'>"),
    "a button": app("<input id=box placeholder=検索><button onclick=load(box.value)>検索</button>"),
    "a query": app("<input type=search onchange=load(value)>", "post('/people', {q, page: 1})"),
    "beside the site's own": app(
        "<header><form action=/all><input type=search name=q></form></header><input placeholder=Filtrar oninput=load(value)>"
    ),
}


@pytest.mark.parametrize("case", SEARCHES)
async def test_search_uses_the_sites_search_until_the_list_is_read_without_it(show, site, driver, case):
    site.route("POST", "/", SEARCHES[case])
    await show(SEARCHES[case])
    assert names(await driver.do(rows, search="Ber")) == ["Bernd", "Berta"]
    assert names(await driver.do(rows, search="Zora")) == []
    assert names(await driver.do(rows, search="Carl")) == ["Carl"]
    assert names(await driver.do(rows)) == [*PEOPLE] and not driver.ledger.writes


UNSEARCHABLE = {
    "no box": app(),
    "a box that does nothing": app("<input type=search>"),
    "a box that adds": app("<input placeholder=Uusi onchange=\"post('/add', {name: value})\">"),
    "a box that leads away": app("<form action=/all><input type=search name=q></form>"),
    "a search that fails": app("<input type=search onchange=load(value)>", "fetch(q ? '/down' : '/people?q=')"),
}


@pytest.mark.parametrize("case", UNSEARCHABLE)
async def test_a_search_that_was_not_made_gives_no_rows(show, site, driver, case):
    site.page("/all", html("<h1>Hilfe</h1><p>Keine Treffer</p>"))
    await show(UNSEARCHABLE[case])
    outcome = await driver.do(rows, search="Ber")
    assert not outcome.ok and outcome.data is None and not site.posts()
