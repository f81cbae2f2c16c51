"""`rows` gives every page of a list in any language, or says what it saw and what to pass."""

import pytest
from sites import as_json, html

from surefoot.actions.driver import Driver
from surefoot.policy.rules import Rules
from surefoot.skills.lists import rows
from surefoot.skills.records import find_record

KEYS = [f"K-{n:02}" for n in range(1, 11)]
HEAD = "<thead><tr><th>Nr<th>Ort</thead>"


def lines(keys):
    return "".join(f"<tr><td>{key}<td>Ort {key[::-1]}" for key in keys)


def table(keys, foot=""):
    return f"<h1>Liste</h1><table width=600>{HEAD}<tbody>{lines(keys)}{foot}</table>"


def part(at, keys=KEYS):
    return keys[4 * at - 4 : 4 * at]


def keys_of(outcome):
    assert outcome.ok, outcome.problem or outcome.summary
    return [row["cells"]["Nr"] for row in outcome.data]


def numbered(at, link, here="<b>{}</b>"):
    return " ".join(here.format(n) if n == at else link.format(n) for n in (1, 2, 3))


def post_form(label, at, more=""):
    fields = f"<input type=hidden name=page value={at + 1}><input type=hidden name=csrf_token value=t{at}x9f3>{more}"
    return f"<form method=post action=/>{fields}<button>{label}</button></form>".replace("/>", "'/'>") * (at < 3)


POSTBACK = """<form method=post id=f><input type=hidden name=__VIEWSTATE value=dDwtMTA4{at}MzE0MjEwNTs7Pg>
<input type=hidden name=__EVENTTARGET><input type=hidden name=__EVENTARGUMENT>{table}</form><script>
function go(n) {{ f.__EVENTTARGET.value = "ctl00$grid"; f.__EVENTARGUMENT.value = "Page$" + n; f.submit() }}</script>"""


def postback(at):
    cells = numbered(at, "<td><a href='javascript:go({0})'>{0}</a>", "<td><span>{}</span>")
    return POSTBACK.format(at=at, table=table(part(at), f"<tr><td colspan=2><table><tr>{cells}</table>"))


def named_postback(at):
    """The request says only which link was pressed, and the page's number is in its opaque state."""
    links = "<a href=\"javascript:press('ctl00$Main$lnkVidare')\">Nästa</a>" * (at < 3)
    script = "<script>function press(name) { f.__EVENTTARGET.value = name; f.submit() }</script>"
    state = f"<input type=hidden name=__VIEWSTATE value=dDwt{at}><input type=hidden name=__EVENTTARGET>"
    return f"<form method=post id=f>{state}{table(part(at))}<p>Sida {at} av 3 {links}</form>{script}"


def posted(pager, inside="", script="", count="<p>총 10건</p>"):
    """A search form that its pager posts, with the list's other terms, to another address."""
    return lambda at: (
        f"""<form method=post id=f action=/liste.do><input type=hidden name=pageIndex value={at}>
        <input type=hidden name=menuNo value=2010><select name=art aria-label=Art><option>alle<option>neu</select>
        {count}{table(part(at), inside)}</form><p>{pager(at)}
        <script>function go(n) {{ f.pageIndex.value = n; {script}; f.submit() }}</script>"""
    )


def go(to, text):
    return f"<a href='javascript:go({to})'>{text}</a> "


def pages(at):
    return numbered(at, go("{0}", "{0}"))


def below(pager):
    return lambda at: table(part(at)) + pager(at)


SERVED = {
    "german": below(lambda at: f"<a href=?s={at + 1}>Weiter</a>" * (at < 3)),
    "japanese": below(
        lambda at: f"<a href=?s={at - 1}>前へ</a> " * (at > 1) + f"<a href=?s={at + 1}>次へ</a>" * (at < 3)
    ),
    "finnish, by rel": below(lambda at: f"<a rel=next href=?s={at + 1}>Seuraava</a>" * (at < 3)),
    "thai, by address": below(lambda at: f"<a href=?page={at + 1}>ถัดไป</a>" * (at < 3)),
    "numbers": below(lambda at: "<p>Oldal: " + numbered(at, "<a href=?s={0}>{0}</a>")),
    "numbers in brackets": below(lambda at: "<p>" + numbered(at, "<a href=?s={0}>[{0}]</a>", "[{}]")),
    "numbers between bars": below(lambda at: "<p>" + numbered(at, "| <a href=?s={0}>{0}</a>", "| {}")),
    "far below": below(lambda at: "<div style=height:500px></div>" + f"<a href=?page={at + 1}>Weiter</a>" * (at < 3)),
    "only above": lambda at: f"<p>{numbered(at, '<a href=?s={0}>{0}</a>')}</p>{table(part(at))}",
    "in the foot": lambda at: table(
        part(at), f"<tfoot><tr><td colspan=2>Sida {at} av 3 " + f"<a href=?s={at + 1}>Nästa</a>" * (at < 3)
    ),
    "in the last row": lambda at: table(part(at), f"<tr><td colspan=2><a href=?s={at + 1}>Suivant</a>" * (at < 3)),
    "a picture": below(lambda at: f"<a href=?page={at + 1}><img src=r.gif width=16 height=16></a>" * (at < 3)),
    "a box and arrows": below(
        lambda at: (
            f"<p>10 elementer <input size=2 value={at}> af 3 "
            + f"<a href=?paged={at + 1}>›</a> <a href=?paged=3>»</a>" * (at < 3)
        )
    ),
    "a form": below(lambda at: post_form("Siguiente", at)),
    "a postback": postback,
    "a postback that names its link": named_postback,
    "a postback to a page that is called Order": lambda at: named_postback(at).replace("id=f", "id=f action=/Order"),
    "a form with terms of its own": posted(pages, count=""),
    "a form that offers the last page again": posted(lambda at: go(min(at + 1, 3), "다음")),
    "a next that leads to the next numbers": below(
        lambda at: "<p>" + numbered(at, "<a href=?s={0}>{0}</a>") + " <a href=?s=3>次へ</a>" * (at < 3)
    ),
    "two numbers at a time": below(
        lambda at: (
            ["<b>1</b> <a href=?s=2>2</a>", "<a href=?s=1>1</a> <b>2</b>", "<a href=?s=2>...</a> <b>3</b>"][at - 1]
            + " <a href=?s=3>...</a>" * (at < 3)
        )
    ),
    "past the end, nothing": below(lambda at: f"<a href=?page={at + 1}>Volgende</a>"),
    "past the end, the last page": lambda at: table(part(min(at, 3))) + f"<a href=?page={at + 1}>Volgende</a>",
}


def serve(site, draw):
    def answer(seen):
        if seen.fields.get("__EVENTTARGET", "").endswith("Vidare"):
            return draw(int(seen.fields["__VIEWSTATE"][-1]) + 1)
        names = ("s", "page", "paged", "pageIndex", "__EVENTARGUMENT")
        at = [value for name, value in seen.fields.items() if name in names]
        return draw(int(at[0][-1]) if at else 1)

    for path in ("/", "/liste.do", "/Order"):
        site.route("POST", path, answer)
    return answer


@pytest.mark.parametrize("case", SERVED)
async def test_a_pager_is_followed_and_the_first_page_is_left_open(show, site, driver, case):
    await show(serve(site, SERVED[case]))
    outcome = await driver.do(rows)
    assert keys_of(outcome) == KEYS and not driver.ledger.writes
    assert "K-01" in (await driver.look()).root.text


@pytest.mark.parametrize("case", ["a form", "a postback", "a form with terms of its own"])
async def test_a_pager_that_posts_works_when_nothing_may_be_written(page, show, site, case):
    await show(serve(site, SERVED[case]))
    assert keys_of(await Driver(page._window, page._snapshotter, rules=Rules(read_only=True)).do(rows)) == KEYS


def app(controls, fetching="fetch('/part?page=' + to)", grows=False):
    """`controls` is a JavaScript template, which may use `at`, `off(to)` and `go(to)`."""
    return f"""{table([])}<div id=pager></div><script>let at = 0;
    const off = (to) => to < 1 || to > 3 ? "disabled" : "";
    async function go(to) {{
      const answer = await {fetching};
      if (!answer.ok) return;
      document.querySelector("tbody").innerHTML {"+=" if grows else "="} await answer.json();
      at = to; pager.innerHTML = `{controls}`;
    }} go(1)</script>"""


def pair(back, on):
    button = "<button {1} ${{off(at {0} 1)}} onclick='go(at {0} 1)'>{2}</button>".format
    return button("-", *back) + button("+", *on)


ICON = "<svg width=20 height=20><path d='M0 0L9 9'/></svg>"
WORDED = pair(("", "Précédent"), ("", "Suivant"))
RANGE = "<span>${at * 4 - 3}–${Math.min(10, at * 4)} / 10</span>"
LATE = "new Promise((on) => setTimeout(on, to == 2 ? 2200 : 0)).then(() => fetch('/part?page=' + to))"
WORKER = """<script>
const worker = new Worker(URL.createObjectURL(new Blob(["onmessage = (e) => setTimeout(postMessage, e.data, 0)"])));
const pushed = (to) => to != 3 || new Promise((on) => { worker.onmessage = on; worker.postMessage(1500) });
</script>"""
DRAWN = {
    "words": app(WORDED),
    "icons and a range": app(RANGE + pair(("aria-label=Edellinen", ICON), ("aria-label=Seuraava", ICON))),
    "nameless icons and a range": app(RANGE.replace("/", "מתוך", 1) + f"<div>{pair(('', ICON), ('', ICON))}</div>"),
    "classes": app(f"<div class=paginator>{pair(('class=btn-prev', ICON), ('class=btn-next', ICON))}</div>"),
    "numbers": app(
        "<ul style=display:flex;gap:9px;list-style:none>${[1, 2, 3].map((n) => `<li class=${n == at ? 'active' : 'x'}>"
        "<a href=# onclick='go(${n}); return false'>${n}</a>`).join('')}</ul>"
    ),
    "a menu of pages": app(
        "<label>Seite <select onchange=go(+this.value)>"
        "${[1, 2, 3].map((n) => `<option ${n == at ? 'selected' : ''}>${n}`).join('')}</select></label>"
    ),
    "more": app("${at < 3 ? '<button onclick=go(at+1)>さらに表示</button>' : ''}", grows=True),
    "late": app(WORDED, LATE),
    "late, with no request to wait on": WORKER
    + app(WORDED, "Promise.resolve(pushed(to)).then(() => fetch('/part?page=' + to))"),
    "a query": app(WORDED, "post('/part', {page: to, size: 4, sort: 'nr', filter: {}})"),
    "a query with terms of its own": app(WORDED, "post('/part', {page: to, size: 4, mandant: 'nord', offen: true})"),
}


@pytest.fixture
def parts(site):
    for method in ("GET", "POST"):
        site.route(method, "/part", lambda seen: as_json(lines(part(int(seen.fields["page"])))))


@pytest.mark.parametrize("case", DRAWN)
async def test_a_pager_that_works_by_script_is_followed(show, parts, driver, case):
    await show(DRAWN[case])
    assert keys_of(await driver.do(rows)) == KEYS
    assert keys_of(await driver.do(rows)) == KEYS


UNKNOWN = {
    "next": (app(pair(("", "Vissza"), ("", "Tovább"))), "Tovább"),
    "more": (app("${at < 3 ? '<button onclick=go(at+1)>Näytä lisää</button>' : ''}", grows=True), "Näytä lisää"),
}


@pytest.mark.parametrize("way", UNKNOWN)
async def test_an_unknown_control_is_pressed_only_when_it_is_named(show, site, parts, driver, way):
    markup, name = UNKNOWN[way]
    await show(markup)
    problem = (await driver.do(rows)).problem
    assert f'"{name}"' in problem and f"{way}=" in problem and len(site.gets("/part")) == 1
    assert keys_of(await driver.do(rows, **{way: name})) == KEYS
    assert keys_of(await driver.do(rows, **{way: name})) == KEYS


async def test_a_pager_that_was_named_finds_rows_again_and_the_way_back(show, parts, driver):
    await show("<label><input type=checkbox>Csak aktív</label>" + UNKNOWN["next"][0])
    await driver.do("check", target="Csak aktív")
    assert keys_of(await driver.do(rows, next="Tovább")) == KEYS
    for key in ("K-10", "K-01"):
        assert (await driver.do(find_record, record=key)).ok and key in (await driver.look()).root.text
    assert (await driver.look()).fields[0].has("checked")


async def test_a_list_that_the_caller_has_turned_is_not_read_from_the_middle(show, site, parts, driver):
    await show(UNKNOWN["next"][0])
    await driver.do("click", target="Tovább")
    assert "later page" in (await driver.do(rows, next="Tovább")).problem
    site.page("/", table(part(2)) + "<a href=?sivu=3>Seuraava</a>")
    await driver.do("navigate", url=site.url + "/?sivu=2")
    assert "first page" in (await driver.do(rows, next="Seuraava")).problem


SIGNS = {
    "<p>Showing 1 to 4 of 57</p>": "57",
    "<p>Näytetään 1–4, yhteensä 57</p>": "57",
    "<p>全57件</p>": "57",
    "<p>Seite 1 von 9</p>": "1 of 9",
    "<p>Seite 1 von 9 <button>Weiter</button>": "1 of 9",
    "<a href=?c=eyJpZCIsIksgIn_AbCdE>Következő</a>": "Következő",
    "<a href=/sivu/2>Seuraava</a>": "Seuraava",
    "<form method=post action=/selaa><input type=hidden name=sivu value=2><button>Seuraava</button>": "Seuraava",
    "<div onclick=void(0) style=cursor:pointer>Φόρτωση περισσότερων</div>": "Φόρτωση",
    "<button>Lisää</button> <button>Vie</button> <button>Tulosta</button><p>4 / 57</p>": "57",
    "<script>document.querySelector('table').ariaRowCount = 58</script>": "57",
}


@pytest.mark.parametrize("sign", SIGNS, ids=range(len(SIGNS)))
async def test_a_sign_of_more_that_cannot_be_followed_is_a_problem(show, driver, sign):
    await show(table(part(1)) + sign)
    outcome = await driver.do(rows)
    assert not outcome.ok and SIGNS[sign] in outcome.problem
    assert keys_of(await driver.do(rows, all_pages=False)) == part(1)


@pytest.mark.parametrize(
    ("above", "after", "seen"),
    [
        ("", "<p>Yhteensä 23 tilausta</p>", "23 tilausta"),
        ("", "<button>Uusi</button> <button>Vie</button> <button>Vanhemmat</button>", "Vanhemmat"),
        ("", "<button>Add 10 more rows</button>", "10 more"),
        ("<a href=?oldal=2>Tovább</a>", "", "Tovább"),
        ("<button disabled>Vissza</button><button>Tovább</button>", "", "Tovább"),
    ],
)
async def test_a_list_of_a_usual_page_size_is_doubted_sooner(show, driver, above, after, seen):
    await show(above + table(KEYS) + after)
    assert seen in (await driver.do(rows)).problem


ORDINARY = [
    "<p><a href=?jahr=2025>2025</a> <b>2026</b> <a href=?jahr=2027>2027</a>",
    "<p><a href=?m=2026-11>‹</a> Dezember 2026 <a href=?m=2027-01>›</a>",
    "<p><button onclick=post('/x')>Previous</button> 3 May 2027 <button onclick=post('/x')>Next</button>",
    "<button onclick=post('/x')>Add</button> <button onclick=post('/x')>Export</button>",
    "<button onclick=post('/x')>Neuen Kunden anlegen</button>",
    "<button onclick=post('/x')>Mark all as read</button>",
    "<a href=/uusi>Uusi tilaus</a> <a href=/vie.csv>Vie</a>",
    "<a href=?format=csv>CSV</a> <a href=?sort=ort>Ort</a>",
    "<form method=post action=/x><button>Hyväksy kaikki</button></form>",
    "<footer><a href=/impressum>Impressum</a> <a href=#>Datenschutz</a> <p>© 2019-2026 · 24/7 · Version 3 / 12</footer>",
    "<p>4 Einträge</p><button onclick=post('/x')>Abgleichen</button>",
    "<p>1–4 / 4 <button disabled>‹</button> <button>1</button> <button disabled>›</button>",
    "<p>Rows per page <select><option>10<option>25</select> Page 1 of 1 <a href=#>Previous</a> <a href=#>Next</a>",
    "<p>Step 1 of 3</p><p>Storage: 4 of 15 GB used</p>",
    "<h2>Notiz</h2><textarea></textarea><button onclick=post('/x')>Ablegen</button>",
    "<a href=/start>Zurück zur Übersicht</a> <a href=#top>Nach oben</a>",
]


@pytest.mark.parametrize("after", ORDINARY)
async def test_a_whole_list_reads_whatever_else_stands_after_it(show, site, driver, after):
    await show(table(part(1)) + after)
    assert keys_of(await driver.do(rows)) == part(1)
    assert not site.posts() and len(site.gets("/")) == 1


WRITING = [
    "<form method=post action=/kasse><input type=hidden name=korb value=7><button>Weiter</button></form>",
    "<form method=post><input type=hidden name=page value=2><input type=hidden name=ok value=K-01><button>Weiter</button>",
    "<button onclick=\"post('/erledigt', {page: 2, ids: [1, 2]})\">次へ</button>",
    "<a href='?page=2&action=delete'>Next</a>",
]


@pytest.mark.parametrize("control", WRITING)
async def test_a_control_that_would_write_is_no_pager(show, site, driver, control):
    await show(table(part(1)) + control)
    assert not (await driver.do(rows)).ok
    assert not site.posts() and site.gets("/") == [{}]


SAYING_MORE = {
    "the press sets another field": posted(pages, script="f.menuNo.value = 7"),
    "the address names a change": lambda at: posted(pages)(at).replace("/liste.do", "/Order"),
    "the press sets no place": posted(lambda at: go(at, "다음")),
    "the rows hold entries": posted(pages, inside="<tr><td>K-99<td><input name=menge value=3>"),
    "nothing says that the list has pages": posted(lambda at: go(at + 1, "다음"), count=""),
    "the link is called a deletion": lambda at: named_postback(at).replace("lnkVidare", "lnkDeleteRows"),
}


@pytest.mark.parametrize("case", SAYING_MORE)
async def test_a_posted_form_that_may_say_more_than_a_page_is_held_back(show, site, driver, case):
    await show(serve(site, SAYING_MORE[case]))
    assert "held back" in (await driver.do(rows)).problem
    assert not any(map(site.posts, ("/", "/liste.do", "/Order")))


async def test_a_pager_does_not_post_what_was_set_and_not_yet_sent(show, site, driver):
    await show(serve(site, posted(pages)))
    await driver.do("select", target="Art", option="neu")
    assert "held back" in (await driver.do(rows)).problem and not site.posts("/liste.do")


async def test_a_control_that_passes_over_a_page_is_a_problem(show, site, driver):
    await show(serve(site, SERVED["a next that leads to the next numbers"]))
    assert "past page 2" in (await driver.do(rows, next="次へ")).problem


@pytest.mark.parametrize("status", [500, 403])
async def test_a_later_page_that_fails_is_a_problem(show, site, driver, status):
    site.page("/part", lambda seen: as_json(lines(part(1)), 200 if seen.fields["page"] == "1" else status))
    await show(app(WORDED))
    assert str(status) in (await driver.do(rows)).problem
    await show(serve(site, lambda at: SERVED["german"](at) if at == 1 else html("Fehler", status)))
    assert str(status) in (await driver.do(rows)).problem


@pytest.mark.parametrize("change", [lambda keys: keys.insert(0, "K-00"), lambda keys: keys.pop(0)], ids=["in", "out"])
async def test_a_list_that_shifts_is_read_again(show, site, driver, change):
    keys, due = [*KEYS], [change]

    def draw(at):
        if at == 2 and due:
            due.pop()(keys)
        return table(part(at, keys)) + f"<a href=?s={at + 1}>Weiter</a>" * (at < 3)

    await show(serve(site, draw))
    assert keys_of(await driver.do(rows)) == keys != KEYS


async def test_a_list_that_never_rests_is_a_problem(show, site, driver):
    keys = [*KEYS]

    def draw(at):
        keys.insert(0, f"N-{len(keys)}")
        return table(part(at, keys)) + f"<a href=?s={at + 1}>Weiter</a>" * (at < 3)

    await show(serve(site, draw))
    assert "kept changing" in (await driver.do(rows)).problem


async def test_rows_that_are_alike_stay_and_pages_that_are_alike_are_not_the_end(show, site, driver):
    def draw(keys):
        return serve(site, lambda at: table(part(at, keys)) + f"<a href=?page={at + 1}>Weiter</a>" * (at < 3))

    await show(draw("AABBBCDDDD"))
    assert keys_of(await driver.do(rows)) == [*"AABBBCDDDD"]
    await show(draw("AAAAAAAAAB"))
    assert not (await driver.do(rows)).ok


async def test_a_table_of_ten_thousand_rows_is_read_whole(show, driver):
    keys = [f"K-{n}" for n in range(10_000)]
    body = "".join(f"<tr><td>{key}<td>a<td>b<td>c" for key in keys)
    await show(f"<table><tr><th>Nr<th>A<th>B<th>C{body}</table>")
    assert keys_of(await driver.do(rows)) == keys


async def test_a_pager_may_carry_the_token_that_the_lists_own_address_has(site, driver):
    def listing(seen):
        number = int(seen.fields.get("page", 1))
        return table(part(number)) + "<a href='?_nonce=a1b2&page=2'>Next</a>" * (number == 1)

    await driver.do("navigate", url=site.page("/", listing) + "?_nonce=a1b2")
    assert keys_of(await driver.do(rows)) == part(1) + part(2)


async def test_a_class_for_how_a_disabled_pager_would_look_does_not_end_the_list(site, driver):
    def page(seen):
        at = int(seen.fields.get("at", 1))
        onward = f"<a rel=next href='/list?at={at + 1}'>Weiter</a>" * (at < 3)
        return html(table(part(at)) + f"<div class='pager *:disabled:opacity-50'><span>Liste</span> {onward}</div>")

    await driver.do("navigate", url=site.page("/list", page))
    assert keys_of(await driver.do(rows)) == KEYS
