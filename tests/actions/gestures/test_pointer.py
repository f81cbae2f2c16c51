"""Clicks, hovering, dragging and scrolling, by the browser's own mouse."""

LOG = """<script>
const log = [];
const record = (...types) => types.forEach((type) => addEventListener(type, (event) => {
  if (event.isTrusted) log.push(`${type} ${event.target.id}`);
}, true));
</script>"""


async def test_clicks_are_the_browsers_own_and_take_any_kind_of_target(show, driver):
    page = await show(f"""{LOG}<button id=b style="position:absolute;left:100px;top:100px;width:80px;height:40px">Ping</button>
        <script>record("click", "dblclick", "contextmenu")</script>""")
    for target in (
        page.controls[0].ref,
        "the Ping button",
        "css=button",
        "#b",
        "//button",
        "xpath=//*[@id='b']",
        "140,120",
    ):
        assert (await driver.do("click", target=target)).ok, target
    assert await driver.window.tab.evaluate("log.splice(0)") == ["click b"] * 7
    await driver.do("click", target="Ping", double=True)
    last = await driver.do("click", target="Ping", button="right")
    assert await driver.window.tab.evaluate("log") == ["click b", "click b", "dblclick b", "contextmenu b"]
    assert last.no_effect and "no effect" in str(last)
    for target, refusal in (
        ("css=a", "not_found"),
        ("css=[[", "invalid"),
        ("9000,9", "invalid"),
        ("1.2.3, 4", "not_found"),
    ):
        assert (await driver.do("click", target=target)).refusal == refusal, target


async def test_a_target_is_found_under_sticky_bars_and_among_its_own_buttons(show, driver):
    await show(f"""{LOG}<style>html {{scroll-behavior: smooth}}
        .bar {{position: fixed; left: 0; right: 0; background: #eee}}</style>
        <div class=bar style="top:0;height:120px">Header</div><div class=bar style="bottom:0;height:420px">Offer</div>
        <div style="height:600px"></div><button id=low>Low</button>
        <div style="height:2000px"></div>
        <div id=row onclick="" style="cursor:pointer;display:flex;width:300px">
          <span style="pointer-events:none;width:110px">Invoice</span><button id=bin style="width:80px">Delete</button></div>
        <p style="width:90px">Some words <a id=wrapped href="#">wrap over lines</a></p>
        <div style="height:2000px"></div><script>record("click")</script>""")
    for target in ("Low", "Invoice", "wrap over lines", "Low"):
        outcome = await driver.do("click", target=target)
        assert outcome.ok and not any("script" in each for each in outcome.remarks), outcome
    assert await driver.window.tab.evaluate("log") == ["click low", "click row", "click wrapped", "click low"]


async def test_a_script_is_the_last_resort_and_says_so(show, driver, site):
    await show("""<div style="position:relative"><button onclick="post('/go')">Go</button>
        <div style="position:absolute;inset:0"></div></div>""")
    outcome = await driver.do("click", target="Go")
    assert outcome.ok and "by script" in str(outcome) and site.posts("/go")


async def test_nothing_goes_round_a_modal(show, driver, site):
    sheet = "<div style='position:fixed;inset:0;background:#0008'>{}</div>"
    for modal in (
        "<dialog id=d><button>Fine</button></dialog><script>d.showModal()</script>",
        sheet.format("<div style='margin:200px;background:#fff'>Sign up! <button>Fine</button></div>"),
        sheet.format("Please wait"),
    ):
        await show(f"""<form action=/sent method=post onchange="post('/changed')"><input aria-label=Name>
            <select aria-label=Size><option>S<option>L</select><input type=date aria-label=Day>
            <button style="margin-top:1500px">Send</button></form>{modal}""")
        for action, params in (
            ("click", {"target": "Send"}),
            ("fill", {"target": "Name", "text": "x"}),
            ("fill", {"target": "Day", "text": "2031-02-03"}),
            ("select", {"target": "Size", "option": "L"}),
            ("press", {"target": "Send", "key": "Enter"}),
        ):
            outcome = await driver.do(action, **params)
            assert not outcome.ok and "covered" in (outcome.refusal, *outcome.problem.split()), (modal, outcome)
    assert not site.posts()


async def test_what_hides_or_is_replaced_as_the_pointer_arrives_is_not_clicked(show, driver, site):
    await show("""<body onclick="post('/clicked')">
        <p><button onpointerenter="this.hidden = true">Shy</button><button>Next in line</button>
        <p><button onpointerenter="this.style.opacity = 0">Fading</button>
        <p><button onpointerenter="this.textContent = 'Pay now'">Preview</button>
        <p><button disabled>Off</button>""")
    refusals = [(await driver.do("click", target=each)).refusal for each in ("Shy", "Fading", "Preview", "Off")]
    assert refusals == ["stale", "stale", "stale", "disabled"] and not site.posts()


async def test_hover_opens_a_menu_that_stays_for_the_click(show, driver, site):
    await show("""<style>.menu a {display: none} .menu:hover a {display: block}</style>
        <div class=menu><span>Account</span><a href="/orders">Orders</a></div>""")
    site.page("/orders", "<h1>Orders</h1>")
    assert "Orders" in str(await driver.do("hover", target="Account"))
    assert (await driver.do("click", target="Orders")).url.endswith("/orders")


async def test_drag_hold_and_sliders(show, driver, site):
    await show("""<style>div {width: 200px; height: 60px; margin: 9px; border: 1px solid}</style>
        <div draggable=true ondragstart="event.dataTransfer.setData('text', 'x')">Card</div>
        <div ondragover="event.preventDefault()" ondrop="post('/dropped')">Bin</div>
        <div style="cursor:grab" onpointerdown="window.carried = true">Tile</div>
        <div onpointerup="window.carried && post('/placed')">Shelf</div>
        <button onpointerdown="this.timer = setTimeout(post, 300, '/held')" onpointerup="clearTimeout(this.timer)">Arm</button>
        <input type=range aria-label=Volume max=50 step=5 value=10>""")
    await driver.do("drag", target="Card", to="Bin")
    await driver.do("drag", target="Tile", to="Shelf")
    await driver.do("hold", target="Arm")
    assert [each.path for each in site.seen if each.method == "POST"] == ["/dropped", "/placed", "/held"]
    assert (await driver.do("slide", target="Volume", value=35)).value == "35"
    assert "stops at 50" in (await driver.do("slide", target="Volume", value=80)).problem


async def test_a_press_lasts_until_it_is_released_or_its_page_is_left(show, driver, site):
    site.page("/next", "<p>Next</p>")
    await show(f"""{LOG}<p id=a>From</p><p id=b>To</p><p onpointerdown="location = '/next'">Leave</p>
        <script>record("pointerdown", "pointerup")</script>""")
    await driver.do("pointer", do="down", target="From")
    await driver.do("pointer", do="move", target="To")
    assert driver.window.input.pressing
    await driver.do("pointer", do="up")
    assert await driver.window.tab.evaluate("log") == ["pointerdown a", "pointerup b"]
    assert (await driver.do("pointer", do="down", target="Leave")).navigated
    assert not driver.window.input.pressing


async def test_scrolling_a_page_and_a_panel(show, driver):
    await show("""<div id=p style="width:300px;height:200px;overflow:auto"><div style="width:900px;height:700px">Map</div></div>
        <div style="width:3000px;height:3000px"></div><button>End</button>""")

    async def scroll(**params):
        outcome = await driver.do("scroll", **params)
        return outcome, await driver.window.tab.evaluate("[scrollX, scrollY, p.scrollLeft, p.scrollTop]")

    assert "nothing moved" in (await scroll(direction="up"))[0].summary
    assert (await scroll(target="Map", direction="right", pixels=120))[1] == [0, 0, 120, 0]
    assert (await scroll(target="Map", direction="down", pixels=9000))[1] == [0, 0, 120, 500]
    assert "nothing moved" in (await scroll(target="Map", direction="down"))[0].summary
    assert (await scroll(direction="down", pixels=300))[1] == [0, 300, 120, 500]
    assert (await scroll(direction="right", pixels=70))[1][:2] == [70, 300]
    assert (await scroll(direction="left", pixels=30))[1][:2] == [40, 300]
    await scroll(target="End")
    assert not (await driver.look()).controls[-1].has("offscreen")
