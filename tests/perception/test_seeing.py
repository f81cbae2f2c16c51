"""What a snapshot holds: all that a person can see, wherever it is drawn, and nothing else."""

from sites import Reply

from surefoot.perception.context import described, identity
from surefoot.policy.rules import Rules


def names(snapshot):
    return [each.name for each in snapshot.controls]


def control(snapshot, name):
    [found] = (each for each in snapshot.controls if each.name == name)
    return found


def field(name, style="", more=""):
    return f'<input name="{name}" aria-label="{name}" style="{style}" {more}>'


HIDING_STYLES = [
    "display:none",
    "visibility:hidden",
    "visibility:collapse",
    "opacity:0",
    "opacity:.01",
    "filter:opacity(0)",
    "transform:scale(0)",
    "transform:translateX(-200vw)",
    "margin-left:-9999px",
    "clip-path:inset(50%)",
    "clip-path:inset(0 100% 0 0)",
    "clip-path:circle(0)",
    "clip-path:polygon(0 0,0 0,0 0)",
    "position:absolute;clip:rect(0,0,0,0)",
    "position:absolute;clip:rect(1px,1px,1px,1px)",
    "position:absolute;left:-9999px",
    "position:absolute;top:-9999px",
    "position:absolute;left:9999px",
    "position:absolute;top:9999px",
    "position:fixed;top:110vh",
    "position:fixed;left:100%",
    "width:0;height:0;overflow:hidden",
    "width:1px;height:1px;overflow:hidden",
    "max-height:0;overflow:hidden",
    "height:0;contain:paint",
]
TRAPS = [
    *(field(f"own {style}", style) for style in HIDING_STYLES),
    *(f'<div style="{style}"><div>{field(f"inherited {style}")}</div></div>' for style in HIDING_STYLES),
    field("hidden", more="hidden"),
    field("type", more="type=hidden"),
    field("behind", "position:absolute;z-index:-1", "tabindex=-1"),
    field("inkless", "color:transparent;background:none;border:0", "tabindex=-1"),
    f'<div style="opacity:.1"><div style="opacity:.1">{field("faint twice")}</div></div>',
    f'<div style="content-visibility:hidden">{field("skipped")}</div>',
    f'<div style="height:30px;overflow:hidden"><div style="height:60px"></div>{field("cut off")}</div>',
    f'<div style="text-indent:-9999px">{field("indented")}</div>',
    f"<details><summary>More</summary>{field('folded')}</details>",
    f"<dialog>{field('in a closed dialog')}</dialog>",
    '<textarea name="comment" style="opacity:0"></textarea>',
    '<label style="display:none"><input type=checkbox name=agree> Trap</label>',
    "<iframe style='width:0;height:0;border:0' srcdoc='<input name=framed>'></iframe>",
]


async def test_no_trap_is_offered_or_reached_by_a_selector(show, driver):
    page = await show(f"<form>{field('Email')}{''.join(f'<div>{each}</div>' for each in TRAPS)}</form>")
    assert names(page) == ["Email", "More"]
    assert names(await driver.look(whole=False)) == ["Email", "More"]
    filled = await driver.do("fill", target="css=input, textarea", text="a@b.c")
    assert filled.ok and '"Email"' in filled.summary, filled


async def test_what_only_looks_hidden_is_offered(show):
    page = await show(f"""
        <div style="visibility:hidden">{field("Shown again", "visibility:visible")}</div>
        <div style="height:0">{field("Spills out")}</div><br><br>
        <div style="height:10px;overflow:hidden">{field("Escapes", "position:absolute;top:200px")}</div>
        <div style="display:contents">{field("Boxless parent")}</div>
        <div style="height:40px;overflow:auto"><div style="height:300px"></div>{field("Down a panel")}</div>
        {field("Rounded", "clip-path:inset(0 round 8px)")} {field("Untabbed", more="tabindex=-1")}
        {field("Borderless", "border:0;background:none")} {field("Narrow", "width:14px")}
        <div style="height:6000px"></div>{field("Far down", "position:relative")}
        <div style="position:relative;height:9000px">{field("Virtual row", "position:absolute;top:8000px")}</div>""")
    assert names(page) == [
        *("Shown again", "Spills out", "Escapes", "Boxless parent", "Down a panel", "Rounded", "Untabbed"),
        *("Borderless", "Narrow", "Far down", "Virtual row"),
    ]


async def test_a_visible_label_stands_for_its_hidden_control(show, driver, tmp_path):
    driver.rules = Rules(files=(tmp_path / "cv.txt",))
    driver.files[0].write_text("me")
    page = await show("""
        <label><input type=checkbox hidden> Gift wrap</label>
        <input id=b type=radio style="position:absolute;opacity:0;width:1px;height:1px"><label for=b>Express</label>
        <label>Attach<input type=file style="display:none"></label>""")
    assert [(each.role, each.name) for each in page.controls] == [
        ("checkbox", "Gift wrap"),
        ("radio", "Express"),
        ("button", "Attach"),
    ]
    for action, target in (("check", "Gift wrap"), ("check", "Express"), ("upload", "Attach")):
        assert (await driver.do(action, target=target)).ok
    after = await driver.look(fresh=True)
    assert [each.has("checked") or each.value for each in after.controls] == [True, True, "cv.txt"]


async def test_every_kind_of_control_is_found_and_named(show):
    page = await show("""
        <p><a href="/a">Link</a> <button>Button</button> <span role=switch aria-checked=true>Role</span>
        <p><span tabindex=0>Focusable</span> <span onclick="">Inline</span> <span id=heard>Listener</span>
        <p><span style="cursor:pointer"><b>Pointer</b></span> <span tabindex=-1>plain text</span>
        <div contenteditable aria-label="Editor">draft</div>
        <p><button><svg width=16 height=16><use href="#icon-trash"/></svg></button>
           <button><i class="fa fa-pencil" style="display:inline-block;width:16px;height:16px"></i></button>
           <button title="Zoom in" style="width:24px;height:24px"></button>
        <div><div>Postcode</div><input></div> <div><input type=checkbox> Remember me</div> <p><input placeholder=Coupon>
        <div style="cursor:pointer"><label for=town>Town *</label><input id=town><small>As on your bill</small></div>
        <div style="cursor:pointer"><span>Street:</span><input aria-label="Street"></div>
        <div style="cursor:pointer"><span>Kettle</span> <button>Buy</button></div>
        <img alt="A kettle" width=90 height=90 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
        <script>heard.addEventListener("click", () => {})</script>""")
    assert names(page) == [
        *("Link", "Button", "Role", "Focusable", "Inline", "Listener", "Pointer", "Editor", "trash", "pencil"),
        *("Zoom in", "Postcode", "Remember me", "Coupon", "Town", "Street", "Kettle", "Buy"),
    ]
    assert control(page, "Role").has("checked") and control(page, "Editor").value == "draft"
    assert {("text", "plain text"), ("img", "A kettle")} <= {(each.role, each.name) for each in page.elements}


async def test_an_element_has_its_state_place_locator_and_context(show, driver):
    page = await show("""<h1>Team</h1>
        <form aria-label=Invite><input id=mail aria-label=Mail value=a@b.c required
          style="position:absolute;left:400px;top:20px;width:100px;height:30px;box-sizing:border-box">
          <input type=password aria-label=Key value=hunter2><button disabled>Send</button></form>
        <table><tr><th>Name<th>Do<tr><td>Bob<td><button>Edit</button></table>
        <div style="position:relative"><button>Under</button><div style="position:absolute;inset:0"></div></div>
        <dialog open style="top:300px"><h2>Tip</h2><button>Fine</button></dialog>
        <p style="margin-top:2000px"><button>Below</button>""")
    mail = control(page, "Mail")
    assert (mail.role, mail.value, mail.box, mail.box.centre) == ("textbox", "a@b.c", (400, 20, 100, 30), (450, 35))
    assert (
        mail.has("required") and control(page, "Send").has("disabled") and "hunter2" not in control(page, "Key").value
    )
    assert [each.name for each in page.controls if each.has("covered")] == ["Under"]
    assert [each.name for each in page.controls if each.has("offscreen")] == ["Below"]
    assert (identity(mail).form, identity(mail).heading, identity(control(page, "Fine")).dialog) == (
        "Invite",
        "Team",
        "Tip",
    )
    assert described(control(page, "Edit")).endswith('button "Edit" in row "Bob"')
    for element in page.controls:
        locator = await driver.window.tab.call(element.node, "selector")
        assert element.ref in (await driver.do("hover", target=f"css={locator}")).summary or element.name == "Under"


async def test_shadow_roots_open_closed_nested_and_late(show, driver, site):
    page = await show("""
        <x-a id=a></x-a> <div id=b><span>Slotted</span></div> <x-c id=c></x-c>
        <x-d><template shadowrootmode=closed><button onclick="post('/', {n: 'Declared'})">Declared</button></template></x-d>
        <script>
        const button = (name, inner = name) => `<button onclick="post('/', {n: '${name}'})">${inner}</button>`;
        const fill = (host, mode, markup) => Object.assign(host.attachShadow({mode}), {innerHTML: markup});
        const outer = fill(a, "open", button("Open") + "<div></div>");
        const middle = fill(outer.lastChild, "closed", button("Closed") + "<x-e></x-e>");
        fill(middle.lastChild, "closed", button("Deepest") + "<label>Inner <input></label>");
        fill(b, "closed", button("Slotted", "<slot></slot>"));
        </script>""")
    assert names(page) == ["Open", "Closed", "Deepest", "Inner", "Slotted", "Declared"]
    await driver.window.tab.evaluate("void fill(c, 'closed', button('Late'))")
    await driver.look(fresh=True)
    clicked = ["Open", "Closed", "Deepest", "Slotted", "Declared", "Late"]
    for name in clicked:
        outcome = await driver.do("click", target=name)
        assert outcome.ok and not outcome.remarks, outcome
    assert [each["n"] for each in site.posts()] == clicked
    assert (await driver.do("fill", target="Inner", text="deep")).value == "deep"


async def test_a_closed_root_in_indented_html(show):
    page = await show("<div>\n  <template shadowrootmode=closed><button>Declared</button></template>\n</div>")
    assert names(page) == ["Declared"]


async def test_frames_nested_cross_site_scaled_and_below_the_fold(show, driver, site):
    site.page("/inner", """<input aria-label=Card id=card><button onclick="post('/pay', {n: card.value})">Pay</button>
        <a href="/next">Onwards</a>""")  # fmt: skip
    site.page("/next", "<button>Arrived</button>")
    site.page(
        "/outer", f"<div style='height:500px'></div><iframe src='{site.url}/inner' style='border:9px solid'></iframe>"
    )
    page = await show(f"""
        <iframe srcdoc="<button style='margin:60px 0 0 160px' onclick='this.innerText=`Hit`'>Small</button>"
          style="transform:scale(.5)"></iframe>
        <div style="height:1500px"></div><iframe src="{site.elsewhere}/outer" width=500 height=300></iframe>""")
    assert names(page) == ["Small", "Card", "Pay", "Onwards"]
    assert control(page, "Pay").has("offscreen") and control(page, "Pay").box.y > 2000
    filled = await driver.do("fill", target="Card", text="4242")
    assert filled.value == "4242", filled
    assert [str(each) for each in (await driver.do("click", target="Pay")).writes] == ["POST /pay -> 200"]
    assert site.posts() == [{"n": "4242"}]
    await driver.do("click", target="Onwards")
    await driver.do("click", target="Small")
    assert names(await driver.look()) == ["Hit", "Arrived"]


async def test_strict_policies_broken_markup_and_overwritten_built_ins(driver, site):
    site.page("/wreck.js", Reply(
        """document.querySelector("button").addEventListener("click", (event) => event.target.append("ed"));
        for (const kind of [Element, Document, Node, Array, String, Map, EventTarget])
          for (const name of ["getBoundingClientRect", "querySelectorAll", "map", "push", "trim", "addEventListener"])
            kind.prototype[name] = () => { throw new Error("no") };
        JSON = Promise = getComputedStyle = MutationObserver = null;""",
        headers={"Content-Type": "text/javascript"},
    ))  # fmt: skip
    policy = "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'"
    markup = """<table><form><tr><td><b><label>Name<input name=getAttribute></b><p></table></div></span>
        <form><input name=localName aria-label=One><input name=firstChild aria-label=Two>
        <input name=parentNode aria-label=Three></form>
        <img name=documentElement><a href=x><i>Go</a></i><button>Click</button><script src=/wreck.js></script><div <"""
    await driver.do("navigate", url=site.page("/", Reply(markup, headers={"Content-Security-Policy": policy})))
    assert names(await driver.look()) == ["Name", "One", "Two", "Three", "Go", "Click"]
    assert (await driver.do("fill", target="Two", text="2")).ok
    await driver.do("click", target="Click")
    assert names(await driver.look())[-1] == "Clicked"


async def test_a_form_whose_fields_are_named_like_its_own_properties(show, driver, site):
    clobbering = ["id", "method", "name", "style", "children", "title", "localName", "parentNode"]
    page = await show(f"<form method=post>{''.join(map(field, clobbering))}<button>Save</button></form>")
    assert names(page) == [*clobbering, "Save"]
    assert (await driver.do("fill", target="parentNode", text="x")).ok
    assert (await driver.do("click", target="Save")).ok and site.posts()[0]["parentNode"] == "x"
