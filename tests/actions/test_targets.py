"""Words to ranked candidates, on a real page."""

from surefoot.actions.targets import resolve
from surefoot.grounding.names import is_called
from surefoot.grounding.rank import ground
from surefoot.grounding.terms import agreement, terms
from surefoot.perception.context import described

PAGE = """<nav><a href=/s>Settings</a> <a href=/o>Sign out</a></nav>
    <input name=billing_email> <input placeholder="Search the shop"> <button data-testid=open-basket>🛒</button>
    <table><tr><th>Name<th>Do<tr><td><a href=/1>Bobby</a><td><button>Delete</button>
      <tr><td><a href=/2>Bob</a><td><button>Delete</button><tr><td><a href=/3>Alice</a><td><button>Delete</button></table>"""


async def test_words_find_an_element_by_text_attribute_role_spelling_and_context(show):
    page = await show(PAGE)
    for words, meant in {
        "Settings": 'link "Settings"',
        "Setings": 'link "Settings"',
        "preferences": 'link "Settings"',
        "billing email": 'textbox "billing email"',
        "the search box": 'textbox "Search the shop"',
        "open basket": 'button "🛒"',
        "Delete in Bob's row": 'button "Delete" in row "Bob"',
        "the second result": 'link "Bob"',
    }.items():
        best = ground(words, page)[0]
        assert described(best.element).endswith(meant) and best.confidence >= 0.6 and best.why, (words, best)


async def test_ranking_ignores_the_same_counts_and_shortcuts_as_exact_matching(show):
    names = ("Inbox (1,204)", "Drafts (99+)", "Print Ctrl+P", "Upload (optional)")
    page = await show("".join(f"<button>{each}</button>" for each in names))
    for name in names:
        best = ground(name.split()[0], page)[0]
        assert is_called(name, name.split()[0]) and best.element.name == name
        assert "without its count or shortcut" in str(best.why)


async def test_a_near_tie_is_reported_and_ten_candidates_are_the_most(show, driver, site):
    page = await show("<ul>" + "".join(f"<li>Item {n} <button onclick=post('/')>Remove</button>" for n in range(15)))
    assert len(ground("Remove", page)) == 10
    tie = await driver.do("click", target="Remove")
    assert tie.refusal == "ambiguous" and '"Item 0"' in tie.summary and '"Item 1"' in tie.summary
    assert not (await driver.do("click", target="Remove in Carol's row")).ok and not site.posts()


async def test_what_is_printed_for_a_control_finds_it(show, driver):
    page = await show(f"""{PAGE}<h2>Home</h2><button>Edit</button><h2>Work</h2><button>Edit</button>
        <h2>Other</h2><button>Edit</button><button>Edit</button><button style="width:20px;height:20px"></button>
        <p><a href=/l>{"A very long title " * 9}</a><p><label><input type=checkbox checked> Gift "wrap"</label>
        <select aria-label=Size><option>S<option>M</select>""")
    for control in page.controls:
        for words in (described(control), described(control).removeprefix(f"{control.ref} ")):
            assert await resolve(driver, words, page, "clickable") is control, words
    long, box, size = page.controls[-3:]
    for words, meant in {
        f'link "{long.name[:99]}…"': long,
        long.name[:70]: long,
        '[x] Gift "wrap"': box,
        'combobox "Size" = "S" [M]': size,
    }.items():
        assert await resolve(driver, words, page, "clickable") is meant, words
    assert not (await driver.do("click", target='button "Delete" in row "Bo"')).ok


async def test_which_of_several_like_things_is_meant(show, driver):
    page = await show("""<h1>Reports</h1><a href=/r>Reports and charts</a> <a href=/h>History [alt-shift-h]</a>
        <a href=/f>Full history</a> <a href=/e>Export data</a> <a href=/b>Bulk export</a>
        <h2>Delete</h2><button>Delete everything</button><div id=plain><span>Just words</span></div>""")
    for words, meant in {
        "Reports": "Reports and charts",
        "History": "History [alt-shift-h]",
        "Bulk": "Bulk export",
    }.items():
        assert (await resolve(driver, words, page, "clickable")).name == meant
    assert (await driver.do("click", target="#plain")).ok
    assert "whole name" in (await driver.do("click", target="Delete")).summary
    assert (await driver.do("click", target="Export")).refusal == "ambiguous"


def test_forms_of_a_word_agree_and_other_words_do_not():
    assert agreement(*terms("reply replies")) > 0.9 and agreement(*terms("apply app")) == 0
