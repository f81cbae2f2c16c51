"""A drawn "are you sure?": its warning is no failure, and its yes is found in any language or not at all."""

import pytest
from sites import redirect

from surefoot.skills.dialogs import confirm
from surefoot.skills.perform import perform

pytestmark = pytest.mark.shares_a_window

YES = "onclick=\"post('/yes'); ask.close()\""
NO = "onclick=ask.close()"
CROSS = f"<button aria-label=Close {NO}>×</button>"


def asking(pressed, inside):
    return f"<h1>Q3</h1><button onclick=ask.showModal()>{pressed}</button><dialog id=ask>{inside}</dialog>"


def red(text):
    return f"<p role=alert style=color:#c00>{text}</p>"


async def click(driver, target, **extras):
    return await perform(driver, "click", {"target": target, **extras})


@pytest.mark.parametrize(
    ("pressed", "warning", "no", "yes"),
    [
        ("Delete", "This cannot be undone.", "Cancel", "Delete"),
        ("Remove", "Members are not told, and must join again.", "Keep", "Yes, remove"),
        ("Publish", "Readers cannot be left out later.", "Cancel", "OK"),
        ("Entfernen", "Alle Einträge gehen verloren.", "Nicht löschen", "Endgültig löschen"),
        ("削除", "この操作は取り消せません。", "削除しない", "削除する"),
        ("归档", "之后无法编辑", "取 消", "确 定"),
        ("Anular pedido", "¿Anular el pedido 7?", "No, volver", "Sí, anularlo"),
        ("Отозвать", "Ключ перестанет работать.", "Отмена", "Отозвать ключ"),
        ("أرشفة", "هل تريد المتابعة؟", "لا", "نعم"),
        ("Poista", "Tiedosto katoaa pysyvästi heti.", "Älä poista", "Poista"),
        ("Résilier", "Mettre fin au contrat ?", "Annuler", "Mettre fin"),
    ],
)
async def test_a_warning_is_no_failure_and_the_yes_is_found(show, driver, site, pressed, warning, no, yes):
    await show(asking(pressed, f"{CROSS}{red(warning)}<button {NO}>{no}</button><button {YES}>{yes}</button>"))
    asked = await click(driver, pressed)
    assert asked.ok and "error" not in [each.tone for each in asked.messages], asked
    assert (await driver.do(confirm, accept=False)).ok and not site.posts()
    assert (outcome := await click(driver, pressed, confirm=True)).ok, outcome
    assert len(site.posts("/yes")) == 1


async def test_markup_tells_the_yes_where_words_do_not_and_otherwise_nothing_is_pressed(show, driver, site):
    buttons = f"<p>Perutaanko tilaus?</p><button {NO}>Peruuta</button><button class='{{}}' {YES}>Vahvista</button>"
    await show(asking("Peruuta tilaus", buttons.format("btn")))
    unsure = await click(driver, "Peruuta tilaus", confirm=True)
    assert unsure.refusal == "ambiguous" and "Vahvista" in unsure.summary and (await driver.look()).modal
    await show(asking("Peruuta tilaus", buttons.format("btn btn-danger")))
    assert (await click(driver, "Peruuta tilaus", confirm=True)).ok
    assert len(site.posts("/yes")) == 1


@pytest.mark.parametrize(
    "buttons",
    [
        f"{CROSS}<button {YES}>OK</button>",
        f"<button {YES}>See invoices</button><button {NO}>Close</button>",
        f"Archive it instead? <button {YES}>Archive</button><button {NO}>Cancel</button>",
    ],
)
async def test_a_refusal_in_a_dialog_is_still_a_failure(show, driver, site, buttons):
    await show(asking("Delete", red("This customer cannot be deleted.") + buttons))
    assert "cannot be deleted" in (await click(driver, "Delete", confirm=True)).problem
    assert not site.posts()


async def test_what_follows_a_write_is_not_answered_by_structure(show, driver, site):
    page = asking(
        "Archivieren", f"Archiviert. Ein Versehen? <button {YES}>Zurückholen</button><button {NO}>Schließen</button>"
    )
    await show(page.replace("onclick=ask.showModal()", "onclick=\"post('/archive'); ask.showModal()\""))
    assert (await click(driver, "Archivieren", confirm=True)).ok
    assert not site.posts("/yes")


async def test_a_question_on_a_page_of_its_own_or_in_line(show, driver, site):
    site.page(
        "/ask",
        f"<h1>Usunąć fakturę 7?</h1>{red('Tego nie da się cofnąć.')}<form method=post><button>Usuń</button></form>",
    )
    for path in ("/ask", "/all"):
        site.route("POST", path, redirect("/"))
    site.route(
        "POST",
        "/bulk",
        f"{red('This cannot be undone.')}<form method=post action=/all><button>Delete 3</button></form>",
    )
    await show("""<a href=/ask>Usuń</a><form method=post action=/bulk><button>Delete</button></form>
        <p><button onclick="inline.hidden = false">Sperren</button>
        <p id=inline hidden>Konto sperren? <button onclick="post('/yes')">Ja</button> <button>Nein</button>
        <p>Hilfreich? <button onclick="post('/vote')">Ja</button>""")
    for target in ("Usuń", "Delete", "Sperren"):
        assert (outcome := await click(driver, target, confirm=True)).ok, outcome
    assert [each.path for each in site.seen if each.method == "POST"] == ["/ask", "/bulk", "/all", "/yes"]


async def test_a_question_with_a_name_to_type_is_no_failure_and_is_left_open(show, driver, site):
    await show(
        asking(
            "Delete",
            f"{red('The files cannot be restored.')}<input aria-label=Name required><button {YES}>Delete</button>",
        )
    )
    assert (await click(driver, "Delete", confirm=True)).ok
    assert (await driver.look()).modal and not site.posts()
