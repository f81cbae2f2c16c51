"""Controls that are built of plain boxes, with no ARIA, are shown as what a person takes them for."""

from surefoot.perception.context import described
from surefoot.perception.refs import REF
from surefoot.perception.view import view

SETTINGS = """<style>
.a {display: flex; justify-content: space-between; width: 900px; padding: 8px}
.b {width: 40px; height: 20px; border-radius: 10px; background: grey; position: relative; cursor: pointer}
.b i, .b.p::after {content: ""; position: absolute; left: 2px; top: 2px; width: 16px; height: 16px; border-radius: 50%}
.b.q i, .b.q::after {transform: translateX(20px)}
.c {position: relative} .d, .e > div, .f {cursor: pointer} .e {display: none; position: absolute; background: white; z-index: 1}
.open .e {display: block} .checkbox {display: inline-block; width: 14px; height: 14px; border: 1px solid}
</style><nav><a href=#>Dark</a></nav>
<div class=a><div><div>Digest</div><div>Once a week.</div></div><div class="b q"><i></i></div></div>
<div class=a><div><div>Sounds</div><div>At each message.</div></div><div class="b p"></div></div>
<div class=a><div><div>Theme</div><div>How it looks.</div></div>
  <div class=c><div class=d>Light ▾</div><div class=e><div>✓ Light</div><div>Dark</div></div></div></div>
<div class=f><span class=checkbox>✓</span> Remote</div><div class=f><span class=checkbox></span> On site</div>
<div class=c><button class=d>More</button><div class=e><div>Rename</div><div>Export</div></div></div>
<script>addEventListener("click", ({target}) => {
  target.closest(".b")?.classList.toggle("q");
  if (target.matches(".e > div")) target.closest(".c").firstElementChild.textContent = target.textContent;
  target.closest(".c")?.classList.toggle("open");
})</script>"""


def shown(page):
    return [" ".join(REF.sub("", line).split()) for line in view(page).splitlines()[1:]]


async def test_switches_dropdowns_tick_boxes_and_closed_menus(show, driver):
    assert shown(await show(SETTINGS))[1:] == [
        "[x] Digest | Once a week.",
        "[ ] Sounds | At each message.",
        'combobox "Theme" = "Light" [Dark] | How it looks.',
        "[x] Remote",
        "[ ] On site",
        'button "More" [menu: Rename, Export]',
    ]
    assert (await driver.do("check", target="Sounds")).value == "on"
    assert (await driver.do("click", target="Theme")).ok
    assert 'option "Dark"' in (await driver.do("click", target="Dark")).summary
    assert [each.value or each.has("checked") for each in (await driver.look()).fields[:3]] == [True, True, "Dark"]


async def test_tools_that_a_hover_shows_are_told_once_and_can_be_clicked(show, driver, site):
    rows = "".join(
        f"""<div class=r style="font-weight:{700 if name == "Bob" else 400}"><input type=checkbox><span>{name}</span><a>Note {n}</a>
        <span>May {n}</span><span class=t><button title=Archive onclick="post('/', {{who: '{name}'}})"></button>
        <button>Pin</button><input name=trap></span></div>"""
        for n, name in enumerate(["Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gus"])
    )
    page = await show(f"""<style>.r {{display: flex; gap: 20px; height: 30px; cursor: pointer}}
        button {{min-width: 20px; height: 20px}}
        .t {{display: none}} .r:hover .t {{display: flex}}</style><h1 style="height:60px">Notes</h1>{rows}""")
    assert shown(page)[1:3] == [
        'clickable: [ ] | Ann | link "Note 0" | May 0 (on hover, here and in like rows: Archive, Pin)',
        'clickable: [ ] | Bob | link "Note 1" | May 1 (bold)',
    ]
    assert all(each.is_toggle for each in page.fields)
    assert (await driver.do("click", target="Archive")).refusal == "ambiguous"
    assert (await driver.do("click", target="Archive in Di's row")).ok and site.posts() == [{"who": "Di"}]


async def test_names_and_states_say_only_what_is_known(show):
    icon = "<svg width=16 height=16 class='{}'></svg>"
    page = await show(f"""
        <header>Acme <input placeholder="Search mail"></header>
        <div><button class="ButtonBase-root">{icon.format("SvgIcon-root SvgIcon-fontSizeSmall")}</button></div>
        <div><button class="css-1x close-thing">{icon.format("")}</button></div>
        <div><button data-action=likePost>12</button></div>
        <ul><li class=active><a href=/a>Open</a><li><a href=/b>Closed</a></ul>
        <main><section><p><button class="go active">Send</button></p></section></main>
        <div role=listbox><div role=option class=active>Red</div><div role=option aria-selected=true>Blue</div></div>
        <div style="cursor:not-allowed">31</div>
        <table><tr><th aria-sort=descending>Due<th>Who<tr><td>May<td><span title="Nina Kay">NK</span></table>
        <textarea aria-label=Code>if a:\n  b()</textarea>
        <canvas width=80 height=40 style="position:fixed;left:500px;top:0"></canvas>""")
    assert shown(page) == [
        'Acme textbox "Search mail"',
        "button (no name)",
        'button "close"',
        'button "12" (like post)',
        'link "Open" selected',
        'link "Closed"',
        'button "Send"',
        'option "Red"',
        'option "Blue" selected',
        'clickable "31" disabled',
        "table , 1 rows:",
        "Due (sorted descending) | Who",
        "May | NK (Nina Kay)",
        'textbox "Code" = "if a:\\n b()"',
        "canvas 80 by 40 px at 500,0",
    ]
    assert '"if a:\\n  b()"' in view(page)


async def test_a_virtual_list_is_read_as_it_is_shown_and_only_rows_are_rows(show):
    rows = "".join(
        f"<div role=row style='position:absolute;top:{top}px'><span role=cell>{name}</span> <button>Open</button></div>"
        for name, top in (("Cy", 60), ("Ann", 0), ("Bob", 30))
    )
    page = await show(f"""<div><a href=/>Home</a> › <a href=/p>People</a> › <a href=/n>New</a></div>
        <div><h2>Add</h2><label>Name <input></label><label>Town <input></label><button>Add</button></div>
        <div role=grid style="position:relative;height:90px">{rows}</div>""")
    assert [described(each).partition(" in row ")[2] for each in page.controls] == [*[""] * 6, '"Ann"', '"Bob"', '"Cy"']


async def test_a_row_with_wordless_tools_can_be_opened_and_an_icon_is_no_part_of_a_caption(show):
    tool = "<span class=trash onclick='' style='display:inline-block;width:12px;height:12px'></span>"
    page = await show(f"""<div style="cursor:pointer"><div><p>Ann<p>Budget</div>{tool}</div>
        <button>Europe <svg role=img aria-label=down width=12 height=12></svg></button>""")
    assert [each.name for each in page.controls] == ["Ann Budget", "trash", "Europe"]
    assert page.controls[-1].attributes["endIcon"] == "down"
