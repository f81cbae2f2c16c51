"""A replay works the control that was learned: no look-alike in its place, and no stop for words that merely stood near it."""

import pytest
from sites import redirect

from surefoot.recipes.files import read_recipe

pytestmark = pytest.mark.usefixtures("brisk_replay")


@pytest.fixture
def rerun(page, site, tmp_path):
    """Learns a program on one page, and replays it on another."""

    async def rerun(program, before, after, **options):
        path = tmp_path / "recipe.yaml"
        learned = await page.exec(program, url=site.page("/", before), save=path)
        assert learned.status == "done", learned.reason
        site.seen.clear()
        site.page("/", after)
        return await page.run(path, **options)

    return rerun


def form(button, action="/order", field="Referenz"):
    return f"<form method=post action={action}><label>{field} <input name=ref></label>{button}</form>"


NEWSLETTER = form("<button>Senden</button>", "/news", "E-Mail")
SEND = 'fill_form({"Referenz": "R-9"}, submit="Senden")'


@pytest.mark.parametrize(
    "markup",
    [
        NEWSLETTER + form("<button>Senden</button>"),
        form("<button>Senden</button>") + NEWSLETTER,
        form("<button>Senden</button><p>Oder hier:</p><button>Senden</button>") + NEWSLETTER,
        f"{NEWSLETTER}<div>{form('').replace('<form', '<form id=f')}<button form=f>Senden</button></div>",
        f"""{NEWSLETTER}<div><label>Referenz <input id=r></label>
        <button onclick="post('/order', {{ref: r.value}})">Senden</button></div>""",
    ],
    ids=["second form", "first form", "two of its own", "button outside its form", "no form element"],
)
async def test_submit_is_the_button_of_the_form_that_was_filled(page, site, markup):
    result = await page.exec(SEND, url=site.page("/", markup))
    assert (result.status, site.posts("/order"), site.posts("/news")) == ("done", [{"ref": "R-9"}], []), result.reason


async def test_another_forms_button_is_not_pressed(page, site):
    result = await page.exec(SEND, url=site.page("/", form("<button>Weiter</button>") + NEWSLETTER))
    assert (result.status, site.posts()) == ("stuck", [])
    assert "another form" in result.reason


ORDER = form("<button id=go>Place order</button>")
OTHER_BUTTONS = {
    "it does more": form("<button id=go>Place order and subscribe</button>"),
    "it is a link": form("<a href=/offer>Place order</a>"),
    "it is another form's": form("") + form("<button>Place order</button>", "/news", "E-Mail"),
}


@pytest.mark.parametrize("name", OTHER_BUTTONS)
@pytest.mark.parametrize(
    "program",
    ['fill_form({"Referenz": "R-9"}, submit="Place order")', 'fill("Referenz", "R-9")\nsubmit_form()'],
    ids=["fill_form", "submit_form"],
)
async def test_a_replay_sends_a_form_only_by_the_button_that_was_seen(rerun, site, program, name):
    result = await rerun(program, ORDER, OTHER_BUTTONS[name])
    assert (result.status, site.posts(), site.gets("/offer")) == ("stuck", [], []), result.reason


async def test_a_renamed_submit_button_is_healed_and_held_to_its_request(rerun, site, tmp_path):
    program, before = 'fill_form({"Referenz": "R-9"}, submit="Save")', form("<button>Save</button>")
    result = await rerun(program, before, form("<button>Update</button>", "/publish"))
    assert (result.status, site.posts()) == ("stuck", [])
    result = await rerun(program, before, form("<button>Update</button>"), strict=True)
    assert (result.status, site.posts()) == ("stuck", [])
    result = await rerun(program, before, form("<button>Update</button>"))
    assert (result.status, site.posts()) == ("done", [{"ref": "R-9"}]), result.reason
    assert 'submit="Update"' in read_recipe(tmp_path / "recipe.yaml").program


SPAN = "<span style='cursor:pointer' onclick=\"location='/next'\">Continuar</span>"
LINK = "<a id=on href=/next>Continuar</a>"
ELSEWHERE = {
    "a link for a span": (SPAN, "<a href=/offer>Continuar</a>"),
    "a namesake in a sidebar": (LINK, "<aside><a href=/offer>Continuar</a></aside>"),
    "a namesake under another heading": (LINK, "<h2>Premium</h2><a href=/offer>Continuar</a>"),
    "the same id with another name and address": (LINK, "<a id=on href=/offer>Probar Premium</a>"),
    "a longer name with another address": (LINK, "<a href=/offer>Continuar con Premium</a>"),
}


@pytest.mark.parametrize("name", ELSEWHERE)
async def test_healing_never_crosses_to_another_role_or_address(rerun, site, name):
    site.page("/next", "<h1>Pago</h1>")
    before, after = (f"<main><h1>Pedido</h1>{each}</main>" for each in ELSEWHERE[name])
    result = await rerun('click("Continuar")', before, after)
    assert (result.status, site.gets("/offer")) == ("stuck", []), result.reason


ACT = "<button onclick=\"post('/act')\">{}</button>"
PATIENT = f"<article><p>Rui Paz</p>{ACT.format('Nova nota')}<h2>Notas</h2>{{}}</article>"
SECTIONS = f"<div><div><p>{{}}</p>{ACT.format('Nova nota')}</div><div><p>Ajuda</p><a href=/help>Ler</a></div></div>"
DIALOG = f"<dialog open><div><h2>Nota</h2><p>Rui</p></div><div><p>{{}}</p>{ACT.format('Nova nota')}</div></dialog>"
ROWS = f"""<table><tr><th>Nome<th>Estado<th>Visto<th><tr><td>Rui<td>{{}}<td>{ACT.format("Nova nota")}
    <tr><td>Ana<td>Ativo<td>há 9 min<td><tr><td>Eva<td>Ativo<td>há 7 min<td></table>"""
NEAR_WORDS = {
    "an empty list fills": (PATIENT, "<p>Sem notas</p>", "<ul><li>Consulta</ul>"),
    "prose is rewritten": (SECTIONS, "Escreva aqui o que viu.", "Conte como foi a visita."),
    "a dialog's hint changes": (DIALOG, "Rascunho", "Por guardar"),
    "a status and an age change": (ROWS, "Novo<td>há 2 min", "Ativo<td>há 5 min"),
}


@pytest.mark.parametrize("name", NEAR_WORDS)
async def test_words_that_only_stood_near_the_target_may_change(rerun, site, name):
    markup, before, after = NEAR_WORDS[name]
    result = await rerun('click("Nova nota")', markup.format(before), markup.format(after))
    assert (result.status, site.posts()) == ("done", [{}]), result.reason


@pytest.mark.parametrize("markup", [PATIENT.format(""), ROWS.format("Novo<td>há 2 min")], ids=["a card", "a row"])
async def test_the_record_itself_may_not_change(rerun, site, markup):
    result = await rerun('click("Nova nota")', markup, markup.replace("Rui", "Rita"))
    assert result.status != "done" and not site.posts()


@pytest.mark.parametrize(
    "markup",
    [
        "<div><div><h2>Plan</h2><a href=/act>{}</a></div><div><h2>Profile</h2><a href=/me>Show</a></div></div>",
        "<ul><li><b>Ann</b> <a href=/act>{}</a></ul>",
    ],
    ids=["sections", "a lone item"],
)
async def test_a_targets_own_label_is_no_part_of_its_record(rerun, site, markup):
    site.page("/act", redirect("/done"))
    site.page("/done", "<h1>Here</h1>")
    result = await rerun('click("Details")', markup.format("Details"), markup.format("Overview"))
    assert (result.status, len(site.gets("/act"))) == ("done", 1), result.reason


async def test_a_fold_that_is_opened_on_the_way_is_not_taken_for_the_submit_button(rerun, site):
    folded = form(
        "<details><summary>Mehr</summary><label>Ort <input name=ort></label></details><button>Senden</button>"
    )
    result = await rerun('fill_form({"Referenz": "R-9", "Ort": "Ulm"}, submit="Senden")', folded, folded, strict=True)
    assert (result.status, site.posts()) == ("done", [{"ref": "R-9", "ort": "Ulm"}]), result.reason


async def test_a_healed_step_still_answers_its_own_question(rerun, site):
    asks = """<button onclick="d.showModal()">{}</button>
        <dialog id=d>Are you sure? <button onclick="post('/act'); d.close()">Yes</button><button>No</button></dialog>"""
    result = await rerun('click("Delete", confirm=True)', asks.format("Delete"), asks.format("Remove"))
    assert (result.status, site.posts()) == ("done", [{}]), result.reason


def settings(*pairs, verb="Löschen"):
    button = "<button onclick=\"post('/delete', {{key: '{}'}})\">{}</button>".format
    lines = "".join(f"<tr><td>{key}<td>{value}<td>{button(key, verb)}" for key, value in pairs)
    return f"<table><tr><th>Key<th>Value<th>{lines}</table>"


@pytest.mark.parametrize(
    ("today", "deleted"),
    [
        (settings(("schedule", "nächtlich"), ("nächtlich", "an")), ["nächtlich"]),
        (settings(("schedule", "nächtlich"), ("weekly", "an")), []),
        (settings(("schedule", "nächtlich"), ("weekly", "an"), verb="Löschen …"), []),
        (settings(("nachtlich", "an"), ("weekly", "an")), []),
    ],
    ids=["also another row's value", "only another row's value", "and renamed", "without its accent"],
)
async def test_a_record_is_sought_in_the_column_that_the_program_names(rerun, site, today, deleted):
    before = settings(("nächtlich", "an"), ("weekly", "an"))
    result = await rerun('click("Löschen", row={"Key": "nächtlich"})', before, today)
    assert [each["key"] for each in site.posts("/delete")] == deleted
    assert (result.status == "done") == bool(deleted), result.reason
