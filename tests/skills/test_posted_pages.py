"""A list that is turned by a script's POST, while its address stays that of the first page."""

import pytest
from sites import html

NAMES = ["Albers", "Brandt", "Conrad", "Dietz", "Engel"]
SCRIPT = """<script>addEventListener("submit", async (event) => {
  event.preventDefault();
  const answer = await fetch("/list", {method: "POST", body: new URLSearchParams(new FormData(event.target))});
  if (answer.ok) list.innerHTML = await answer.text();
  else news.innerHTML = "<p role=alert class=error>Error: the request failed.</p>";
})</script>"""


def part(at):
    fields = "<input type=hidden name=view value=all><input type=hidden name=pos value={}>"
    to, sign, title = (0, "&lt;", "Vorherige") if at else (3, "&gt;", "Nächste")
    form = f"<form method=post>{fields.format(to)}<button title={title}>{sign}</button></form>"
    rows = "".join(f"<tr><td>{name}<td>aktiv<td><a href=/open?name={name}>Zeigen</a>" for name in NAMES[at : at + 3])
    return f"<table><tr><th>Name<th>Stand<th>{rows}</table>" + (
        form.format(0, "&lt;") if at else form.format(3, "&gt;")
    )


@pytest.fixture
def url(site):
    site.page("/open", "<h1>Kunde</h1>")
    show = "<button onclick=\"history.pushState(0, '', '/list?pos=0'); list.hidden = false\">Kunden</button>"
    return site.page("/", f"{show}<div id=list hidden>{part(0)}</div><div id=news></div>{SCRIPT}")


async def test_it_is_turned_back_to_the_place_that_its_address_names(page, site, url):
    site.route("POST", "/list", lambda seen: html(part(int(seen.fields["pos"]))))
    result = await page.exec('click("Kunden")\nclick("Zeigen", row=rows(next=">")[0])', url=url, read_only=True)
    assert (result.status, site.gets("/open")) == ("done", [{"name": "Albers"}]), result.reason


async def test_a_failure_to_turn_back_is_not_a_failed_commit(page, site, url):
    site.route("POST", "/list", lambda seen: html(part(3)) if seen.fields["pos"] == "3" else html("", 400))
    result = await page.exec('click("Kunden")\ndone(len(rows(next=">")))', url=url)
    assert (result.status, result.answer) == ("done", "5"), result.reason


def counted_from_zero(at, names=NAMES):
    """Its pager has two forms with the same fields, and a panel beside it is folded by an arrow."""
    shown = names[at : at + 3]
    turns = [(0, "&lt;")] if at else [(3, "&gt;"), (99, "&gt;&gt;")] * (len(names) > 3)
    forms = "".join(
        f"<form method=post style='display:inline'><input type=hidden name=pos value={to}>"
        f"<input type=hidden name=query value='all {to}'><button>{sign}</button></form>"
        for to, sign in turns
    )
    rows = "".join(f"<tr><td>{name}<td>aktiv" for name in shown)
    return f"""<div><button onclick="post('/fold')">←</button> Server 7</div>
        <p>Datensätze {at} - {at + len(shown) - 1} ({len(names)} insgesamt)</p><div>{forms} 1</div>
        <table><tr><th>Name<th>Stand{rows}</table>"""


@pytest.mark.parametrize("names", [NAMES, NAMES[:3]], ids=["two pages", "one page"])
async def test_a_script_may_add_fields_to_the_form_that_holds_the_place(page, site, names):
    script = SCRIPT.replace("new FormData(event.target)", '[...new FormData(event.target), ["ajax", "true"]]')
    url = site.page("/list", f"<div id=list>{counted_from_zero(0, names)}</div><div id=news></div>{script}")
    site.route("POST", "/list", lambda seen: html(counted_from_zero(int(seen.fields["pos"]), names)))
    result = await page.exec("done(len(rows()))", url=url, reads=["/fold"])
    assert (result.answer, site.posts("/fold")) == (str(len(names)), []), result.reason
