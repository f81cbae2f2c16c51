"""Words to ranked candidates, on a real page."""

from surefoot.grounding.rank import ground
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
        best = ground(words, page, meaning=False)[0]
        assert described(best.element).endswith(meant) and best.confidence >= 0.6 and best.why, (words, best)


async def test_a_near_tie_is_reported_and_ten_candidates_are_the_most(show, driver, site):
    page = await show("<ul>" + "".join(f"<li>Item {n} <button onclick=post('/')>Remove</button>" for n in range(15)))
    assert len(ground("Remove", page)) == 10
    tie = await driver.do("click", target="Remove")
    assert tie.refusal == "ambiguous" and '"Item 0"' in tie.summary and '"Item 1"' in tie.summary
    assert not (await driver.do("click", target="Remove in Carol's row")).ok and not site.posts()
