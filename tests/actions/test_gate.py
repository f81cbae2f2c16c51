"""Which writes may leave: none twice, none unasked, and no refusal of one that is neither."""

import pytest
from sites import as_json, redirect, until

WHOLE_STATE = """<button onclick="menu.hidden = !menu.hidden; state.menus += {counts}; push()">Menu</button>
    <p id=menu hidden>Settings</p>
    <button onclick="state.starred = !state.starred; push()">Star</button>
    <button onclick="state.mails.pop(); push()">Delete</button>
    <button onclick="push()">Save</button>
    <script>const state = {{menus: 0, starred: false, mails: ["a", "b"]}};
    const push = () => fetch("/state", {{method: "{method}", body: JSON.stringify(state)}}); push()</script>"""


def states(site):
    return [each.fields for each in site.seen if each.path == "/state"]


@pytest.mark.parametrize("method", ["PUT", "POST"])
async def test_a_page_that_sends_its_whole_state_after_every_click(show, driver, site, method):
    site.route(method, "/state", as_json({}))
    await show(WHOLE_STATE.format(method=method, counts=0))
    outcomes = [
        await driver.do("click", target=each) for each in ("Menu", "Menu", "Star", "Star", "Star", "Save", "Save")
    ]
    assert all(each.ok for each in outcomes), list(map(str, outcomes))
    sent = [[write.fields for write in each.writes] for each in outcomes[:5]]
    assert sent == [[], [], [{"starred": "true"}], [{"starred": "false"}], [{"starred": "true"}]]


async def test_a_step_that_only_looks_cannot_write(show, driver, site):
    site.route("PUT", "/state", as_json({}))
    await show(
        WHOLE_STATE.format(method="PUT", counts=1)
        + """<button onclick="post('/wipe')">Details</button> <button onclick="post('/list', {page: 2})">Next</button>
        <div style="position:fixed;bottom:0"><p>We use cookies.</p><button onclick="post('/consent')">Accept</button></div>"""
    )
    with driver.only_looking():
        done = {each: await driver.do("click", target=each) for each in ("Menu", "Delete", "Details", "Next", "Accept")}
    assert [each.refusal for each in done.values()] == [None, "invalid", "invalid", "invalid", None]
    assert "Settings" in str(done["Menu"])
    assert len(states(site)) == 1 and [each.path for each in site.seen if each.method == "POST"] == ["/consent"]


async def test_other_records_toggles_and_corrections_are_no_repeats(show, driver, site):
    rows = "".join(f"<tr><td>{name}<td><button onclick=ask.showModal()>Delete</button>" for name in ("Ada", "Bob"))
    await show(f"""<table>{rows}</table>
        <dialog id=ask><button onclick="post('/delete'); ask.close()">Yes</button></dialog>
        <button onclick="this.classList.toggle('on'); post('/pin')">Pin</button>
        <button onclick="post('/' + this.textContent); flip(this)">Follow</button>
        <script>const flip = (it) => it.textContent = it.textContent == 'Follow' ? 'Unfollow' : 'Follow'</script>
        <button onclick="post('/restart')">Restart</button>
        <input aria-label=City id=city value=York><button onclick="post('/city', {{city: city.value}})">Save</button>""")
    for name, refusal in (("Ada", None), ("Bob", None), ("Bob", "repeat")):
        await driver.do("click", target=f"Delete for {name}")
        assert (await driver.do("click", target="Yes")).refusal == refusal
    for target in ("Pin", "Pin", "Pin", "Follow", "Unfollow", "Restart"):
        assert (await driver.do("click", target=target)).ok, target
    assert (await driver.do("click", target="Restart")).refusal == "repeat"
    for city in ("Hull", "Leeds", "Hull"):
        await driver.do("fill", target="City", text=city)
        assert (await driver.do("click", target="Save")).ok
    assert (await driver.do("click", target="Save")).refusal == "repeat"


@pytest.mark.parametrize(
    ("first", "between"),
    [("Submit order", "Unsubmit review"), ("Save payment", "Delete draft"), ("Pay billing", "Save shipping")],
)
async def test_a_control_that_sounds_like_the_opposite_lets_no_write_leave_twice(show, driver, site, first, between):
    await show(
        f"""<button onclick="post('/pay')">{first}</button><button onclick="post('/other')">{between}</button>"""
    )
    refusals = [(await driver.do("click", target=each)).refusal for each in (first, between, first)]
    assert (refusals, len(site.posts("/pay"))) == ([None, None, "repeat"], 1)


async def test_a_long_poll_and_a_draft_that_is_cut_off_do_not_spoil_a_save(show, driver, site):
    def long_poll(seen):
        while len(site.posts("/note")) <= seen.fields["seen"] and not site.closing.wait(0.01):
            pass
        return as_json({})

    site.route("POST", "/bus", long_poll)
    site.route("POST", "/draft", lambda _: site.closing.wait() and "")
    site.route("POST", "/save", redirect(site.page("/saved", "<p>Saved.</p>")))
    await show("""<button onclick="post('/note')">Send</button>
        <form method=post action=/save onsubmit="post('/draft')"><button>Save</button></form>
        <script>setTimeout(async () => { for (let seen = 0; ; seen++) await post("/bus", {seen}) }, 1100)</script>""")
    await until(lambda: site.posts("/bus"))
    for target, sent in (("Send", "POST /note -> 200"), ("Save", "POST /save -> 303")):
        outcome = await driver.do("click", target=target)
        assert outcome.ok and list(map(str, outcome.writes)) == [sent]


async def test_a_change_of_class_or_a_canvas_is_an_effect(show, driver):
    await show("""<button onclick="this.classList.toggle('picked')">Red</button> <button>Dead</button>
        <canvas style="position:fixed;left:0;top:100px"></canvas>""")
    idle = [(await driver.do("click", target=each)).no_effect for each in ("Red", "50,150", "Dead")]
    assert idle == [False, False, True]


async def test_a_choice_that_has_moved_to_another_list_is_not_undone(show, driver):
    await show("""<form onsubmit="return false"><select multiple id=left aria-label=Available><option>Red<option>Tall</select>
        <button type=button onclick="right.append(...left.selectedOptions)">Choose</button>
        <select multiple id=right aria-label=Chosen></select><button>Save</button></form>""")
    await driver.do("select", target="Available", option="Red")
    await driver.do("click", target="Choose")
    assert not (await driver.do("click", target="Save")).refusal
