"""A value is text, and goes only into its field."""

import pytest

from surefoot.actions.gestures.values import as_text, holds_same
from surefoot.policy.rules import Rules
from surefoot.policy.secrets import Secrets

pytestmark = pytest.mark.shares_a_window


async def test_a_line_break_is_never_enter(show, driver, site):
    await show("<form method=post><input id=street aria-label=Street><button>Save</button></form>")
    for text, held in (("12 High St\nLeeds", "12 High St Leeds"), ("Hull\r\n", "Hull"), ("x" * 500 + "\n", "x" * 500)):
        outcome = await driver.do("fill", target="Street", text=text)
        assert outcome.ok and outcome.value == held
    await driver.do("fill", target="Street", text="")
    await driver.do("click", target="Street")
    await driver.window.input.type("one\ntwo\n")  # as the live page does
    assert await driver.window.tab.evaluate("street.value") == "one two" and not site.posts()


async def test_a_field_that_is_redrawn_at_each_key_gets_all_the_text_and_the_page_no_shortcuts(show, driver):
    await show("""<div id=app></div><script>let title = "", shortcuts = "";
        const draw = () => app.innerHTML = `<label>Title <input value="${title}" oninput="window.keep(value)"></label>`;
        window.keep = (value) => { title = value; draw() }; draw();
        document.addEventListener("keydown", ({target, key}) => { if (target === document.body) shortcuts += key })</script>""")
    assert (await driver.do("fill", target="Title", text="Delete #3")).value == "Delete #3"
    assert await driver.window.tab.evaluate("[title, shortcuts]") == ["Delete #3", ""]


async def test_braces_and_secrets(show, driver):
    boxes = '<input style="width:24px;height:30px" oninput="nextSibling?.focus()">' * 4
    page = await show(f"<input id=note aria-label=Note><div><p>Code</p><div id=code>{boxes}</div></div>")
    driver.rules = Rules(secrets=Secrets({"KEY": "hunter2-secret", "PIN": "4938"}, page.url))
    literal = await driver.do("fill", target="Note", text="use {{KEY}} here")
    assert literal.ok and literal.value == (await driver.look()).fields[0].value == "use {KEY} here"
    assert (await driver.do("fill", target="Note", text="!", append=True)).ok
    assert await driver.window.tab.evaluate("note.value") == "use {KEY} here!"
    assert (await driver.do("fill", target="Code", text="{PIN}")).ok
    assert await driver.window.tab.evaluate("[...code.children].map((each) => each.value).join('')") == "4938"
    assert {each.value for each in (await driver.look()).fields[1:]} == {"{PIN}"}


async def test_text_is_selected_by_its_words_and_goes_through_the_clipboard(show, driver):
    await show("""<p>Your token is <b>tok-</b>4711, keep it.</p><input id=token aria-label=Token>
        <button onclick="navigator.clipboard.writeText('from the page')">Copy</button><p>keep out</p>""")
    assert (await driver.do("select_text", text="keep")).refusal == "ambiguous"
    assert (await driver.do("select_text", text="tok-4711")).ok
    await driver.do("press", key="Control+C")
    await driver.do("press", key="Control+V", target="Token")
    await driver.do("click", target="Copy")
    await driver.do("press", key="Control+V", target="Token")
    assert await driver.window.tab.evaluate("token.value") == "tok-4711from the page"


@pytest.mark.parametrize(
    ("value", "held", "is_same"),
    [
        (180.5, "$180.50", True),
        (84.5, "8450", False),
        (5.0, "5", True),
        ("2031-05-14", "May 14, 2031", True),
        ("2031-05-14 15:30", "05/14/2031 03:30 PM", True),
        ("2031-05-14 15:30", "2031-05-14 00:00", False),
        ("3 May 2031: call Bob", "3 May 2031", False),
    ],
)
def test_a_value_may_be_dressed_up_and_not_changed(value, held, is_same):
    assert holds_same(as_text(value), held) == is_same
