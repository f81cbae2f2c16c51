"""What `fill` reports is what the page then holds, and a failure leaves nothing open."""

import pytest

from surefoot.actions.gestures.values import holds_same
from surefoot.grounding.choices import likeliest_options
from surefoot.skills.perform import perform

pytestmark = pytest.mark.shares_a_window

BAYS = ["Bay E1", "Bay E14", "Bay E140", "Lovelace, Ada (Finance)", "Rack 2 shelf 1", "Nicht aktiv", "24"]


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("E14", ["Bay E14"]),
        ("Ada Lovelace", ["Lovelace, Ada (Finance)"]),
        ("24px", ["24"]),
        ("Bay", BAYS[:3]),
        ("Rack 1 shelf 2", []),
        ("aktiv", []),
        ("Love", []),
    ],
)
def test_an_option_may_hold_the_words_among_others(wanted, found):
    assert [BAYS[at] for at in likeliest_options(wanted, BAYS)] == found


@pytest.mark.parametrize(
    ("typed", "held", "is_same"),
    [
        ("24px", "24", True),
        ("1.5", "1.5rem", True),
        ("1234,5", "1.234,50 €", True),
        ("180.5", "$180.50", True),
        ("5 kg", "5 lb", False),
        ("12,5", "125", False),
        ("-5", "5", False),
    ],
)
def test_a_field_may_dress_a_number_but_not_change_it(typed, held, is_same):
    assert holds_same(typed, held) == is_same


async def test_the_only_option_that_holds_the_words_is_set(show, driver):
    await show(f"""<select id=native aria-label=Dock>{"".join(f"<option>{each}" for each in BAYS)}</select>
        <div id=drawn role=combobox aria-label=Bay onclick="bays.hidden = !bays.hidden">None</div>
        <ul id=bays role=listbox hidden onclick="hidden = true; drawn.innerText = event.target.innerText.replace('px', '')">
        {"".join(f"<li role=option>{each}" for each in [*BAYS[:3], "24px"])}</ul>""")
    for target in ("Dock", "Bay"):
        assert (await driver.do("fill", target=target, text="E14")).value == "Bay E14"
        assert (await driver.do("fill", target=target, text="Bay")).refusal == "ambiguous"
        assert (await driver.do("select", target=target, option="E140")).refusal == "absent"
    assert await driver.window.tab.evaluate("[native.value, drawn.innerText, bays.hidden]") == ["Bay E14"] * 2 + [True]
    assert (await driver.do("fill", target="Bay", text="24px")).ok
    assert await driver.window.tab.evaluate("drawn.innerText") == "24"


CASCADE = """<input id=place aria-label=Ort {} onclick="path = []; draw()" onblur="value = chosen"
      onkeydown="if (event.key === 'Escape') menus.innerHTML = ''">
    <div id=menus style="position:absolute;display:flex" onmousedown="event.preventDefault()"></div>
    <script>const tree = {{Nord: ["Halle 1", "Halle 2"], Süd: ["Halle 1"]}}; let path = [], chosen = "";
    const column = (names, depth) => `<div role=menu style=width:100px>${{names.map((each) => `<div role=menuitem
      aria-haspopup=${{!depth}} onclick="step(${{depth}}, '${{each}}')">${{each}}</div>`).join("")}}</div>`;
    const draw = () => menus.innerHTML = path[1] ? "" : column(Object.keys(tree), 0) + (path[0] ? column(tree[path[0]], 1) : "");
    const step = (depth, name) => {{ path[depth] = name; if (depth) place.value = chosen = path.join(" / "); draw() }}</script>"""


@pytest.mark.parametrize("kind", ["readonly", "role=combobox"])
async def test_a_cascade_takes_a_path_however_it_is_written(show, driver, kind):
    await show(CASCADE.format(kind))
    for path, chosen in (("Nord > Halle 2", "Nord / Halle 2"), (["Süd", "Halle 1"], "Süd / Halle 1")):
        assert (outcome := await driver.do("fill", target="Ort", text=path)).ok, outcome
        assert await driver.window.tab.evaluate("chosen") == chosen
    for path in ("Süd / Halle 2", "Nord"):
        assert not (await driver.do("fill", target="Ort", text=path)).ok
        assert await driver.window.tab.evaluate("[place.value, menus.innerText]") == ["Süd / Halle 1", ""]


async def test_a_field_that_is_only_read_only_says_so(show, driver):
    await show("<input aria-label=Number readonly value=7>")
    assert (await driver.do("fill", target="Number", text="8")).refusal == "disabled"


async def test_text_that_became_a_tag_was_taken_once(show, driver):
    await show("""<div style="border:1px solid;width:400px"><span id=chips></span><input id=entry aria-label=Themen></div>
        <script>const tags = []; const take = () => { if (entry.value) tags.push(entry.value.trim()); entry.value = "";
          chips.innerHTML = tags.map((each) => `<span style="background:#ddd;margin:2px">${each} <b>×</b></span>`).join("") };
        entry.onblur = take; entry.onkeydown = (event) => { if (event.key === ",") { event.preventDefault(); take() } }</script>""")
    assert (await driver.do("fill", target="Themen", text="neu")).ok
    assert (outcome := await driver.do("fill", target="Themen", text="rot, blau")).ok, outcome
    assert (outcome.value, await driver.window.tab.evaluate("tags")) == ("neu, rot, blau", ["neu", "rot", "blau"])


@pytest.mark.parametrize("after", ["&nbsp;", "\ufeff"])
async def test_text_is_appended_after_a_mention(show, driver, after):
    await show(f"<div id=note contenteditable aria-label=Note>Hi <span contenteditable=false>@Ada</span>{after}</div>")
    assert (outcome := await driver.do("fill", target="Note", text="please look", append=True)).ok, outcome
    assert (await driver.window.tab.evaluate("note.innerText")).count("please look") == 1


async def test_an_editor_that_drops_a_line_break_is_not_taken_to_hold_the_text(show, driver):
    joins = "this.innerText.includes('Second') && (this.textContent = 'FirstSecond')"
    await show(f'<div contenteditable aria-label=Note oninput="{joins}">Old</div>')
    assert "FirstSecond" in (await driver.do("fill", target="Note", text="First\nSecond")).problem


CUSTOMERS = """<div><input id=box aria-label=Kunde value="Berg AG" {role}><input id=key type=hidden value=1></div>
    <ul id=hints role=listbox style="position:absolute;margin:0"></ul>
    <script>const names = ["Berg AG", "Tal GmbH", "Tal KG"];
    box.oninput = () => hints.innerHTML = names.filter((each) => each.includes(box.value)).map((each) =>
      `<li role=option>${{each}}`).join("") || `<li role=option>„${{box.value}}“ anlegen`;
    box.onblur = () => {{ hints.innerHTML = ""; {left} }};
    hints.onmousedown = (event) => {{ event.preventDefault(); hints.innerHTML = ""; {picked} }}</script>"""
PICKS = "key.value = names.indexOf(box.value = event.target.innerText) + 1"


@pytest.mark.parametrize("role", ["role=combobox", ""])
async def test_typed_text_is_no_choice_while_a_hidden_key_is_stale(show, driver, role):
    await show(CUSTOMERS.format(role=role, left="", picked=PICKS))
    for text, refusal in (("Tal", "ambiguous"), ("Fluss", "absent")):
        assert (await driver.do("fill", target="Kunde", text=text)).refusal == refusal
        assert await driver.window.tab.evaluate("[box.value, key.value, hints.innerText]") == ["Berg AG", "1", ""]
    assert (await driver.do("fill", target="Kunde", text="Tal GmbH")).ok
    assert await driver.window.tab.evaluate("key.value") == "2"


async def test_a_pick_that_the_page_ignored_is_not_hidden_by_the_typed_text(show, driver):
    await show(CUSTOMERS.format(role="role=combobox", left="box.value = names[key.value - 1]", picked=""))
    assert "Berg AG" in (await driver.do("fill", target="Kunde", text="Tal KG")).problem


GRID = """<table onclick="edit(event.target)"><tr><th>Part<th>Code<th>Stock<th>Bay<tr><td>Bolt<td>ab<td>4<td>Bay E1
    <tr><td>Nut<td>cd<td>5<td>Bay E1</table><button>Elsewhere</button>
    <script>const editors = [, "<input maxlength=4>", "<input>", "<select><option>Bay E1<option>Bay E14</select>"];
    const edit = (cell) => { if (!cell.cellIndex) return;
      const was = cell.innerText; cell.innerHTML = editors[cell.cellIndex];
      const box = cell.firstChild, end = (text) => { box.onblur = null; cell.innerText = text };
      const save = () => { if (box.value !== was) post("/cell", {value: box.value}); end(box.value) };
      box.value = was; box.focus(); box.onblur = save; if (box.options) box.onchange = save;
      box.onkeydown = ({key}) => key === "Escape" ? end(was) : key === "Enter" && (box.value > 9 ? box.ariaInvalid = true : save());
    }</script>"""


async def test_a_cell_whose_editor_takes_lines_and_outlasts_its_focus_is_saved_by_enter(show, driver, site):
    await show("""<table><tr><th>Name<th>Status<tr><td>Ann<td id=cell>active<tr><td>Bob<td>new</table>
        <textarea id=editor hidden style="position:absolute;height:20px"></textarea><script>
        cell.ondblclick = () => {
          const {x, y} = cell.getBoundingClientRect();
          Object.assign(editor, {hidden: false, value: cell.textContent}).style.inset = `${y}px auto auto ${x}px`;
          editor.focus();
        };
        editor.onkeydown = (event) => {
          if (event.key != "Enter") return;
          event.preventDefault();
          post("/save", {status: editor.value}).then(() => { cell.textContent = editor.value; editor.hidden = true });
        }</script>""")
    outcome = await driver.do("fill", target="css=#cell", text="blocked")
    assert outcome.ok and site.posts("/save") == [{"status": "blocked"}], str(outcome)


async def test_a_cell_that_fails_is_closed_unsaved(show, driver, site):
    await show(GRID)
    for column, text in (("Code", "too long"), ("Stock", 70), ("Bay", "F9")):
        assert not (await perform(driver, "fill", {"target": column, "text": text, "row": "Nut"})).ok
        assert not (await driver.look()).fields
    await driver.do("click", target="Elsewhere")
    assert not site.posts()
    assert (await perform(driver, "fill", {"target": "Bay", "text": "E14", "row": "Nut"})).ok
    assert site.posts() == [{"value": "Bay E14"}]


async def test_a_list_that_is_drawn_some_time_after_it_opens_is_waited_for(show, driver):
    await show("""<div id=box role=combobox aria-label=Lager aria-expanded=false tabindex=0>Bitte wählen</div>
        <ul id=list role=listbox hidden style="position:absolute"><li role=option>Kiel<li role=option>Ulm</ul>
        <script>box.onclick = () => { box.ariaExpanded = true; setTimeout(() => list.hidden = false, 1500) };
        list.onclick = (event) => { box.textContent = event.target.textContent; box.ariaExpanded = false; list.hidden = true }
        </script>""")
    assert (outcome := await driver.do("select", target="Lager", option="Ulm")).ok, outcome
    assert await driver.window.tab.evaluate("box.textContent") == "Ulm"


async def test_tags_that_stand_in_a_list_box_of_their_own_are_read_as_chosen(show, driver):
    await show("""<label for=box>Skills</label><div style="border: 1px solid; width: 400px; position: relative">
        <div id=chosen role=listbox style="display: inline"></div><input id=box role=combobox style="border: 0">
        <div id=offers role=listbox hidden style="position: absolute; top: 100%; background: white">
        <div role=option>Excel</div><div role=option>Figma</div><div role=option>Python</div></div></div><script>
        box.onclick = box.oninput = () => (offers.hidden = false);
        box.onblur = () => (offers.hidden = true);
        box.onkeydown = (event) => event.key === "Escape" && (offers.hidden = true);
        offers.onmousedown = (event) => {
            event.preventDefault();
            chosen.innerHTML += `<span role=option aria-selected=true style="border: 1px solid">${event.target.innerText}
                <button style="width: 20px" aria-label=Remove>×</button></span>`;
            event.target.remove();
            offers.firstElementChild.setAttribute("aria-selected", "true");
            box.value = "";
        }</script>""")
    outcome = await driver.do("fill", target="Skills", text=["Python", "Excel"])
    assert (outcome.problem, outcome.value) == ("", "Python, Excel")
