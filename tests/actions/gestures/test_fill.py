"""Filling, choosing and pressing keys: real input, read back afterwards."""

import json
import sys

import pytest

from surefoot.browser.keys import key_name
from surefoot.policy.rules import Rules
from surefoot.policy.secrets import Secrets


async def test_a_fill_clicks_types_and_leaves(show, driver):
    await show("""<input aria-label=Name value=old><script>const log = [];
        for (const type of ["click", "keydown", "change", "focusout"])
          addEventListener(type, (event) => event.isTrusted && log.push(event.key ?? type));
        </script>""")
    assert (await driver.do("fill", target="Name", text="Zoë 李🙂")).value == "Zoë 李🙂"
    log = await driver.window.tab.evaluate("log")
    assert log[0] == "click" and log[-5:] == ["Z", "o", " ", "change", "focusout"]


async def test_the_value_is_read_back(show, driver):
    await show("""<input aria-label=Code maxlength=3> <input aria-label=Fixed readonly value=1> <input aria-label=Count type=number>
        <input aria-label=Phone oninput="value = value.replace(/\\D/g, '').replace(/^(\\d{3})(\\d)/, '($1) $2')">
        <input type=email aria-label=Mail> <input aria-label=Reverts onchange="setTimeout(() => (this.value = 'no'), 50)">""")
    assert (await driver.do("fill", target="Code", text="ABCDE")).problem == 'the field holds "ABC" instead'
    assert (await driver.do("fill", target="Reverts", text="yes")).problem == 'the field holds "no" instead'
    assert '"Mail" = "ada"' in (await driver.do("fill", target="Mail", text="ada")).invalid[0]
    assert not (await driver.do("fill", target="Count", text="many")).ok
    assert (await driver.do("fill", target="Fixed", text="2")).refusal == "disabled"
    dressed = await driver.do("fill", target="Phone", text="4155550134")
    assert dressed.ok and dressed.value == "(415) 5550134"


async def test_a_whole_form_at_once(show, driver, site):
    await show("""<form method=post><label>Name <input name=name></label> <label>Notes <textarea name=notes>x</textarea></label>
        <label>Size <select name=size><option>S<option>L<option disabled>XL</select></label>
        <label><input type=checkbox name=gift> Gift</label> <label><input type=checkbox name=news checked> News</label>
        <label><input type=radio name=by value=air> Air</label> <label>Day <input type=date name=day></label>
        <label>Hour <input type=time name=hour></label> <div contenteditable aria-label=Story>old</div>
        <div><input maxlength=1 name=a aria-label=Pin><input maxlength=1 name=b></div> <button>Save</button></form>""")
    fields = {"Name": "Ada", "Notes": "one\ntwo\tthree", "Size": "L", "Gift": True, "News": False, "Air": True}
    fields |= {"Day": "3 February 2031", "Hour": "14:05", "Story": "new", "Pin": "42"}
    outcome = await driver.do("fill_form", fields=fields)
    assert outcome.ok and not site.posts(), outcome
    assert "has no option" in (await driver.do("select", target="Size", option="M")).summary
    assert "disabled" in (await driver.do("select", target="Size", option="XL")).summary
    stopped = await driver.do("fill_form", fields={"Gift": True, "Shoe width": "wide", "Name": "Eve"})
    assert stopped.summary.startswith("filled 1 of 3") and stopped.problem.startswith("Shoe width:")
    await driver.do("click", target="Save")
    assert site.posts() == [
        {"name": "Ada", "notes": "one\r\ntwo\tthree", "size": "L", "gift": "on", "by": "air", "day": "2031-02-03"}
        | {"hour": "14:05", "a": "4", "b": "2"}
    ]


async def test_a_native_list_is_worked_by_script_and_says_so(show, driver, site):
    await show("""<select aria-label=Size onchange="post('/size', {value})"><option>S<option>L</select>""")
    outcome = await driver.do("select", target="Size", option="L")
    assert "by script" in str(outcome) and site.posts() == [{"value": "L"}]


async def test_filling_never_presses_a_button_or_follows_a_link(show, driver, site):
    page = await show("""<button onclick="post('/delete')">Delete</button> <a href="/away">Away</a>""")
    for control in page.controls:
        assert (await driver.do("fill", target=control.ref, text="x")).refusal == "invalid"
        assert (await driver.do("select", target=control.ref, option="x")).refusal == "invalid"
    assert not site.posts() and not site.gets("/away")


WIDGET = """<div role=combobox aria-label=Country tabindex=0 id=shown onclick="sheet.hidden = false; box.focus()">Choose</div>
    <div id=sheet hidden style="position:absolute"><input id=box aria-label=Filter><div role=listbox id=found></div></div>
    <script>box.oninput = () => { clearTimeout(box.timer); box.timer = setTimeout(() => {
      found.innerHTML = ["Equatorial Guinea", "Guinea", "Peru"].filter((each) => each.includes(box.value))
        .map((each) => `<div role=option onclick="shown.innerText = innerText; sheet.hidden = true">${each}</div>`).join("");
    }, 150) }</script>"""


async def test_a_widgets_own_search_box_takes_the_text(show, driver):
    await show(WIDGET)
    typed = await driver.do("fill", target="Country", text="Per", pick=False)
    assert "the box that the click opened" in str(typed) and 'option "Peru"' in str(typed), typed
    await show(WIDGET)
    assert (await driver.do("select", target="Country", option="Guinea")).ok
    assert (await driver.look()).fields[0].value == "Guinea"


async def test_a_field_that_shows_suggestions_is_not_left(show, driver):
    await show("""<input aria-label=City onblur="hints.innerHTML = ''" oninput="hints.innerHTML = '<li role=option>Oslo'">
        <ul id=hints role=listbox></ul>""")
    assert "showing suggestions" in str(await driver.do("fill", target="City", text="Os"))
    assert (await driver.look()).controls[-1].name == "Oslo"


async def test_a_password_is_typed_and_never_shown(show, driver):
    page = await show("<input aria-label=User> <input id=p type=password aria-label=Phrase>")
    told, ref = [], page.fields[1].ref
    driver.events.subscribe(lambda event: told.append(json.dumps(event.step.to_json()) + str(event.step.outcome)))
    driver.rules = Rules(secrets=Secrets({"KEY": "hunter2-secret"}, page.url))
    fill = {"action": "fill", "target": "Phrase", "text": "hunter2-d"}
    for action, params, typed in (
        ("fill", {"target": ref, "text": "hunter2-a"}, "hunter2-a"),
        ("fill_form", {"fields": {"User": "mara", "Phrase": "hunter2-b"}}, "hunter2-b"),
        ("fill_form", {"fields": {"#p": "hunter2-c"}}, "hunter2-c"),
        ("if", {"check": "js=true", "then": [fill]}, "hunter2-d"),
        ("fill", {"target": "Phrase", "text": "{KEY}"}, "hunter2-secret"),
        ("fill", {"target": "the old password", "text": "hunter2-e", "wrong": 1}, "hunter2-secret"),
    ):
        await driver.do(action, **params)
        assert await driver.window.tab.evaluate("p.value") == typed
    assert "hunter2" not in "".join(told) and "mara" in "".join(told) and "{KEY}" in "".join(told)


async def test_keys_and_combinations(show, driver, site):
    await show(
        """<form action=/find><input name=a aria-label=First><input name=b aria-label=Second value=old><button>Go</button></form>"""
    )
    assert (await driver.do("press", key="Control+Nonsense")).refusal == "invalid"
    for params in ({"key": "ctrl+a", "target": "Second"}, {"key": "x", "times": 2}, {"key": "Shift+Tab"}, {"key": "+"}):
        assert (await driver.do("press", **params)).ok
    await driver.do("press", key="ENTER")
    assert site.gets("/find") == [{"a": "+", "b": "xx"}]
    await driver.do("press", key="F5")
    assert len(site.gets("/find")) == 2


@pytest.mark.parametrize(
    ("platform", "written", "name"),
    [
        ("darwin", "Control+A", "Meta+a"),
        ("darwin", "cmd+shift+z", "Meta+Shift+z"),
        ("linux", "Command+C", "Control+c"),
        ("linux", "Shift+A", "Shift+A"),
        ("linux", "Control++", "Control++"),
        ("linux", "page down", "PageDown"),
        ("linux", " ", "Space"),
    ],
)
def test_key_names(monkeypatch, platform, written, name):
    monkeypatch.setattr(sys, "platform", platform)
    assert key_name(written) == name
