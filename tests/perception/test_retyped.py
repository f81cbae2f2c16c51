"""After typing, the page sends only what has changed. The snapshot must be the one that a walk would give."""

import pytest

from surefoot.browser.document import Document

FORM = """<form><label>Name <input id=field placeholder=" " {}></label><p id=note>A note</p>
<label>Code <input id=other type=password></label><label><input id=box type=checkbox> Agree</label><button>Save</button></form>"""
FILLED = "form:has(#field:not(:placeholder-shown))"


def contents(page):
    return [
        (each.node, each.role, each.name, each.value, each.states, each.box, each.attributes) for each in page.elements
    ], page.title


@pytest.fixture
def walks(monkeypatch):
    made, call = [], Document.call

    async def noted(self, function, *args):
        made.extend([function] * (function == "walk"))
        return await call(self, function, *args)

    monkeypatch.setattr(Document, "call", noted)
    monkeypatch.setattr("surefoot.browser.document.SECONDS_STILL_QUIET", 60)
    return made


@pytest.mark.parametrize(
    ("attributes", "style"),
    [
        ("", ""),
        ("onchange=\"other.value = 'hunter2'\"", ""),
        ('onchange="box.checked = true"', ""),
        ("onchange=\"note.textContent = 'Changed'\"", ""),
        ("onchange=\"other.setCustomValidity('No'); this.form.requestSubmit()\"", ""),
        ('onchange="other.focus()"', ""),
        ("onchange=\"document.styleSheets[0].insertRule('#note { visibility: hidden }')\"", ""),
        ("type=email", ""),
        ("", f"#note {{ display: none }} {FILLED} #note {{ display: block }}"),
        ("", f"#note {{ opacity: 0 }} {FILLED} #note {{ opacity: 1 }}"),
        ("", f"#note {{ clip-path: inset(50%) }} {FILLED} #note {{ clip-path: none }}"),
        ("", f"{FILLED} #note {{ visibility: hidden }}"),
        ("", f"{FILLED} #note {{ color: red }}"),
        ("", f"{FILLED} #note {{ margin-left: 40px }}"),
    ],
)
async def test_the_page_after_typing_is_what_a_walk_finds(show, driver, walks, attributes, style):
    await show(f"<style>{style}</style>{FORM.format(attributes)}")
    await driver.do("fill", target="Name", text="Ada")
    told = driver.snapshotter.latest
    assert contents(told) == contents(await driver.look(fresh=True))
    assert told.fields[0].value == "Ada"


async def test_a_plain_field_is_filled_without_a_walk(show, driver, walks):
    await show(FORM.format(""))
    for attempt in range(20):  # a walk is reused for only a second, which a busy machine may take
        await driver.look(fresh=True)
        walks.clear()
        outcome = await driver.do("fill", target="Name", text=f"Ada {attempt}")
        if not walks:
            break
    assert not walks
    assert len(outcome.change) == 1 and f'"Name" = "Ada {attempt}"' in outcome.change[0]


async def test_a_delete_button_is_stale_once_a_script_has_put_another_value_beside_it(show, driver):
    page = await show("<div><input aria-label=Item value=Apples><button>Delete</button></div><p>Basket</p>")
    await driver.window.tab.evaluate("document.querySelector('input').value = 'Pears'")
    assert (await driver.do("click", target=page.controls[1].ref)).refusal == "stale"
