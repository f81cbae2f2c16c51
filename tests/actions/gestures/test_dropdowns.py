"""Lists, suggestions and tags that a page has made itself, judged by the page's own state."""

import pytest

pytestmark = pytest.mark.shares_a_window

SETTINGS = """<style>.row {display: flex; justify-content: space-between; width: 600px; margin: 14px}
    .box {position: relative; width: 170px} .shown {border: 1px solid; padding: 4px; cursor: pointer}
    .sheet {position: absolute; z-index: 1; background: #fff; width: 170px} .sheet div {padding: 4px; cursor: pointer}
    .switch {width: 36px; height: 20px; border-radius: 10px; background: #ccc; cursor: pointer; position: relative}
    .switch div {position: absolute; width: 16px; height: 16px; border-radius: 8px; background: #fff; top: 2px; left: 2px}
    .switch.active div {left: 18px}</style><div id=app></div><script>
    const state = {view: "Archive", week: "Inbox", mail: false, frozen: "Red"}; let open = null;
    const lists = {view: ["Archive", "Inbox", "Inbox zero"], week: ["Inbox", "Monday"], frozen: ["Red", "Red wine"]};
    const list = (key) => `<div class=box><div class=shown data-open=${key}>${state[key]} ▾</div>${open === key ?
      `<div class=sheet>${lists[key].map((each) => `<div data-pick="${each}">${each}</div>`).join("")}</div>` : ""}</div>`;
    const row = (label, control) => `<div class=row><div><div>${label}</div>
      <small>What you would like to have here.</small></div>${control}</div>`;
    const draw = () => app.innerHTML = row("Default home view", list("view")) + row("First day", list("week")) +
      row("Colour", list("frozen"))
      + row("Enable mail", `<div class="switch ${state.mail ? "active" : ""}" data-flip=1><div></div></div>`)
      + row("Account", `<button onclick="post('/leave')">Abandon</button>`);
    addEventListener("click", ({target}) => {
      if (target.dataset.pick && open !== "frozen") state[open] = target.dataset.pick;
      if (target.closest("[data-flip]")) state.mail = !state.mail;
      open = open === target.dataset.open ? null : target.dataset.open;
      draw();
    }); draw()</script>"""


async def test_controls_with_no_roles_on_a_page_that_is_drawn_anew_at_each_click(show, driver, site):
    await show(SETTINGS)
    assert (await driver.do("fill", target="Default home view", text="Inbox")).ok
    assert (await driver.do("fill", target="Enable mail", text=True)).ok
    await driver.do("click", target="css=[data-open=week]")
    assert (await driver.do("select", target="First day", option="Monday")).ok
    absent = await driver.do("fill", target="Default home view", text="Cycles")
    assert absent.refusal == "absent" and "Archive, Inbox, Inbox zero" in absent.summary
    ignored = await driver.do("fill", target="Colour", text="Red wine")
    assert ignored.problem and not ignored.summary.startswith("filled")
    assert not (await driver.do("fill", target="Account", text="Ada")).ok and not site.posts()
    assert await driver.window.tab.evaluate("[state, open ?? null]") == [
        {"view": "Inbox", "week": "Monday", "mail": True, "frozen": "Red"},
        None,
    ]


async def test_a_picker_that_bears_the_name_beats_a_text_box_that_is_like_it(show, driver):
    await show("""<p><button id=pick onclick="sheet.hidden = false">Assignee</button>
        <input id=note aria-label="Assignee note"></p>
        <ul id=sheet hidden style="position:absolute;margin:-10px 0" onclick="who.innerText = event.target.innerText;
          hidden = true">
        <li>Ada<li>Bob</ul><p style="margin-top:90px" id=who>Nobody</p>
        <p><input id=words aria-label="Write a comment"> <button onclick="who.innerText = 'sent'">Comment</button>""")
    assert (await driver.do("fill", target="Assignee", text="Bob")).ok
    assert (await driver.do("fill", target="Comment", text="Fine")).ok
    assert await driver.window.tab.evaluate("[who.innerText, note.value, words.value]") == ["Bob", "", "Fine"]


SUGGESTING = """<input id=box role=combobox aria-label=Owner><ul id=hints role=listbox style="position:absolute;margin:0"></ul>
    <input type=search aria-label=Search list=none style="margin-left:300px">
    <script>let chosen = ""; const people = ["Ada Lovelace", "Grace Hopper", "Grace Kelly", "Bobby Tables"];
    box.onfocus = box.oninput = () => hints.innerHTML = people.filter((each) => each.includes(box.value)).map((each) =>
      `<li role=option>${each}`).join("");
    hints.onmousedown = (event) => { event.preventDefault(); box.value = chosen = event.target.innerText;
      hints.innerHTML = "" };
    box.onblur = () => { box.value = chosen; hints.innerHTML = "" }</script>"""


async def test_the_exact_or_only_suggestion_is_picked(show, driver):
    await show(SUGGESTING)
    for text, chosen in (("Lovelace", "Ada Lovelace"), ("Hopper, Grace", "Grace Hopper")):
        assert (await driver.do("fill", target="Owner", text=text)).value == chosen
    for text, refusal in (("Grace", "ambiguous"), ("Bob", "absent"), ("Linus", "absent")):
        assert (await driver.do("fill", target="Owner", text=text)).refusal == refusal
        assert await driver.window.tab.evaluate("[box.value, hints.innerText]") == ["Grace Hopper", ""]
    assert "showing suggestions" in str(await driver.do("fill", target="Owner", text="Grace Kelly", pick=False))
    assert await driver.window.tab.evaluate("chosen") == "Grace Hopper"


async def test_a_long_list_is_scrolled_and_a_cascade_is_followed(show, driver):
    await show("""<style>[role=option] {height: 20px}</style>
        <div id=depot role=combobox aria-label=Depot style="width:200px" onclick="sheet.hidden = false;
          sheet.scrollTop = 400; draw()">Depot 21</div>
        <div id=sheet role=listbox hidden style="position:absolute;width:200px;height:200px;overflow:auto;background:#fff"
          onscroll="draw()"
          onclick="depot.innerText = event.target.innerText;
            hidden = true"><div id=rows style="height:1200px;box-sizing:border-box"></div></div>
        <p><button id=place aria-haspopup=menu aria-label=Office onclick="path = []; columns()">None</button>
        <div id=menus style="position:absolute;display:flex;gap:20px;margin-top:-12px"></div>
        <script>const draw = () => { const first = Math.floor(sheet.scrollTop / 20); rows.style.paddingTop = `${first * 20}px`;
          rows.innerHTML = Array.from({length: Math.min(11, 60 - first)}, (_, at) => `<div role=option>Depot ${first + at +
            1}</div>`).join("") };
        const tree = {Europe: {Georgia: 0, Spain: 0}, America: {Georgia: 0, Ohio: 0}}; let path = [];
        const column = (of, depth) => `<div role=menu>${Object.keys(of).map((each) => `<div role=menuitem
          onclick="step(${depth}, '${each}')">${each}</div>`).join("")}</div>`;
        const columns = () => menus.innerHTML = path[1] ? "" : column(tree, 0) + (path[0] ? column(tree[path[0]], 1) : "");
        const step = (depth, name) => { path[depth] = name; if (depth) place.innerText = path.join(" / ");
          columns() }</script>""")
    for depot in ("Depot 4", "Depot 44"):
        assert (await driver.do("fill", target="Depot", text=depot)).ok
        assert await driver.window.tab.evaluate("depot.innerText") == depot
    assert (await driver.do("fill", target="Office", text="America / Georgia")).ok
    assert await driver.window.tab.evaluate("place.innerText") == "America / Georgia"


async def test_a_list_of_values_is_all_that_the_control_then_holds(show, driver, site):
    await show("""<form method=post><label>Tags <div
        style="border:1px solid;width:400px"><span id=chips></span><input id=entry style="border:0"></div></label>
        <label>Sizes <select id=sizes multiple><option selected>S<option>M<option>L</select></label>
        <label>Plain <input id=plain></label>
        <fieldset><legend>Extras</legend><label><input type=checkbox checked> Wrap</label>
          <label><input type=checkbox> Card</label></fieldset>
        <button>Save</button></form><script>let tags = ["old", "kept"];
        const draw = () => chips.innerHTML = tags.map((each, at) => `<span style="background:#ddd;margin:2px">${each} <b
          onclick="tags.splice(${at}, 1); draw()">×</b></span>`).join("");
        entry.onkeydown = ({key}) => { if (key === "Enter") { tags.push(entry.value); entry.value = ""; draw() } };
          draw()</script>""")
    for target, values in (
        ("#entry", ["kept", "new"]),
        ("Sizes", ["M", "L"]),
        ("Plain", ["a", "b"]),
        ("Extras", ["Card"]),
    ):
        assert (outcome := await driver.do("fill", target=target, text=values)).ok, outcome
    assert (await driver.do("fill", target="#entry", text=["more"], append=True)).ok
    held = """[tags, [...sizes.selectedOptions].map((each) => each.text), plain.value,
        [...document.querySelectorAll('[type=checkbox]')].map((each) => each.checked)]"""
    assert await driver.window.tab.evaluate(held) == [["kept", "new", "more"], ["M", "L"], "a, b", [False, True]]
    assert not site.posts()


async def test_a_question_that_a_choice_brings_up_is_left_open_and_an_offer_to_invite_is_not_taken(show, driver, site):
    await show("""<div role=combobox aria-label=Role aria-expanded=false onclick="roles.hidden = false">Member</div>
        <ul id=roles role=listbox hidden onclick="hidden = true; sure.showModal()"><li role=option>Member<li role=option>Admin</ul>
        <dialog id=sure>Make them an admin? <button onclick="post('/role')">OK</button></dialog>
        <p><input role=combobox aria-label=Guest oninput="guests.innerHTML = `<li role=option>Invite ${value}`">
        <ul id=guests role=listbox onclick="post('/invite')"></ul>""")
    assert (await driver.do("fill", target="Guest", text="Bob")).summary.endswith("chose nothing")
    await driver.do("reload")
    assert (await driver.do("fill", target="Role", text="Admin")).ok
    assert await driver.window.tab.evaluate("sure.open") and not site.posts()


async def test_a_click_on_the_suggestion_that_was_just_taken_is_already_done(visit):
    page = await visit(SUGGESTING)
    assert (await page.do("fill", target="Owner", text="Grace Kelly")).ok
    assert (await page.do("click", target="Grace Kelly")).summary == '"Grace Kelly" was already chosen'
    assert (await page.do("click", target="Linus")).refusal == "not_found"


async def test_the_keys_that_would_take_that_suggestion_are_not_pressed_either(visit):
    page = await visit(SUGGESTING + "<script>onkeydown = ({key}) => key.length > 1 && post('/key', {key})</script>")
    assert (await page.do("fill", target="Owner", text="Grace Kelly")).ok
    pressed = [(await page.do("press", key=key)).summary for key in ("ArrowDown", "Enter", "Enter")]
    assert pressed == ['"Grace Kelly" was already chosen'] * 2 + ["pressed Enter"]


async def test_a_choice_that_only_the_list_shows_has_been_made(show, driver):
    await show("""<div role=combobox aria-label=Unit aria-expanded=false onclick="units.hidden = !units.hidden">Boxes</div>
        <ul id=units role=listbox hidden style="position: absolute; margin: 0"
          onclick="hidden = true; for (const each of children) each.ariaSelected = each === event.target && !each.id">
        <li role=option aria-selected=true>Boxes<li role=option>Crates<li role=option id=never>Pallets</ul>""")
    chosen = await driver.do("fill", target="Unit", text="Crates")
    assert chosen.ok and "marks that as chosen" in chosen.remarks[0]
    assert await driver.window.tab.evaluate("units.hidden")
    assert not (await driver.do("fill", target="Unit", text="Pallets")).ok
