"""The ways in which real applications build their forms and lists, and people speak of them. What was posted is the judge."""

import pytest

SEND = "event.preventDefault(); post('/save', Object.fromEntries(new FormData(this)))"

LEVELS = """<div><span>Level</span> <div><div style="width:200px"><a href="javascript:void(0)" id="shown"
  style="display:block;height:24px;border:1px solid" onclick="menu.hidden = false"></a></div><select name="level" hidden>
  <option value=""><option>Beginner<option>Advanced</select></div></div>
<ul id="menu" hidden onclick="this.hidden = true; shown.innerText = document.forms[0].level.value = event.target.innerText">
  <li role="option">Beginner<li role="option">Advanced</ul>"""
PUPIL = f"""<h1>New pupil</h1><form onsubmit="{SEND}"><label>Name <input name="name"></label>
<label>Town <input name="town"></label>{LEVELS}
<label>Notes <textarea name="notes"></textarea></label><button>Save</button></form>"""


@pytest.mark.parametrize(
    "goal",
    [
        "Name: Idris Bell; Town: Ludlow; Level: Advanced. Save",
        'register a new pupil called "Idris Bell" from Ludlow, Advanced level',
    ],
)
async def test_a_link_beside_a_hidden_list_is_a_dropdown(chore, goal):
    saved = {"name": "Idris Bell", "town": "Ludlow", "level": "Advanced", "notes": ""}
    assert await chore(PUPIL, goal) == ("done", [saved])


async def test_a_value_with_no_field_is_not_typed_over_another(chore):
    assert await chore(PUPIL, "Name: Brass Ensemble\nTeacher: Owen Pryce\nSave") == ("stuck", [])


COURSE = f"""<title>Choir</title><form onsubmit="{SEND}"><label>Name <input name="name" value="Choir"></label>
<label>Town <input name="town" value="Clun"></label><label>Starts <input name="starts" value="2027-01-16"></label>
<button>Save</button></form>"""


@pytest.mark.parametrize(
    ("goal", "changed"),
    [
        ('rename Choir to "Chamber Choir"', {"name": "Chamber Choir"}),
        ("Postpone the start of Choir to 6 March 2027", {"starts": "2027-03-06"}),
        ("The group Choir has moved to Ludlow, please update its town", {"town": "Ludlow"}),
    ],
)
async def test_ways_to_give_a_new_value(chore, goal, changed):
    assert await chore(COURSE, goal) == ("done", [{"name": "Choir", "town": "Clun", "starts": "2027-01-16"} | changed])


THREAD = """<h1>Rotavator</h1><a href="#" onclick="post('/', 'new')">Post reply</a>""" + "".join(
    f"""<article><p>By: {who}<p>{text}</p><button onclick="post('/', '{who}')">Edit</button></article>"""
    for who, text in (("priya", "Ask at plot 27"), ("marta", "On Friday?"))
)


async def test_the_control_that_is_named_and_not_one_that_shares_a_later_word(chore):
    assert await chore(THREAD, "click Edit on the reply by marta") == ("done", ["marta"])


TABLE = '<table><thead><tr><th><th>Name<th>Places</thead>{}</table><button onclick="{}">Archive</button>'.format(
    "".join(
        f"""<tr><td><input type="checkbox" value="{name}"><td>{name}<td><a href="#" onclick="post('/', '{name}')">{places}</a>"""
        for name, places in (("Cello 4", 12), ("Flute 4", 7), ("Flute 5", 4))
    ),
    "post('/', [...document.querySelectorAll(':checked')].map((each) => each.value))",
)


@pytest.mark.parametrize(
    ("goal", "posted"),
    [
        ("In the Flute 5 row click the number under Places", "Flute 5"),
        ("check the boxes for Cello 4 and Flute 4, then click Archive", ["Cello 4", "Flute 4"]),
    ],
)
async def test_rows_whose_names_end_in_a_number(chore, goal, posted):
    assert await chore(TABLE, goal) == ("done", [posted])


@pytest.mark.parametrize(
    "goal",
    [
        "open Skip hire in the Swaps forum, click Lock and say yes",
        "lock the skip hire thread in swaps",
    ],
)
async def test_a_section_by_its_title_and_a_page_that_asks(chore, site, goal):
    yes = """<p>Shall we lock it?<form onsubmit="event.preventDefault(); post('/', 'locked')">
        <input type="submit" role="submit" value="Yes, do"></form>"""
    topic = f"""<h1>Skip hire</h1><a href="{site.page("/lock", yes)}">Lock</a>"""
    rows = (("Skip hire", site.page("/skip", topic)), ("Seed potatoes", "/seed"), ("Slugs", "/slugs"))
    topics = "".join(f'<tr><td><a href="{href}">{title}</a><td>marta' for title, href in rows)
    swaps = site.page("/swaps", f"<title>Swaps</title><table><tr><th>Topic<th>By{topics}</table>")
    assert await chore(f'<a href="/growing">Growing</a> <a href="{swaps}">Swaps</a>', goal) == ("done", ["locked"])


async def test_an_editors_placeholder_is_not_its_text(show):
    page = await show("<div contenteditable aria-label=Message><p class=editor-placeholder>Say something</p></div>")
    assert [each.value for each in page.fields] == [""]


PARTNERS = "<table><thead><tr><th>Name<th></thead>{}</table>".format(
    "".join(
        f"""<tr><td><a href="/{name}">{name}</a><td><a href=# title="Delete record" onclick="post('/', '{name}')">
        <span style="position:absolute;clip:rect(0 0 0 0)">Delete</span><i class="icon-trash" style="padding:8px"></i></a>"""
        for name in ("Elm", "Oak", "Ash")
    )
)
STAR = """<i class="icon-star" style="padding:8px;cursor:pointer" onclick="score.value = {}"></i>"""
REVIEW = f"""<form onsubmit="{SEND}"><input type=hidden name=score id=score><p>{"".join(map(STAR.format, "12345"))}</p>
<label><input type=checkbox name=gift> Gift</label><label><input type=checkbox name=news checked> News</label>
<label>Limits <textarea name=limits>wait: 30&#10;tries: 2</textarea></label><button>Save</button></form>"""
UNTOUCHED = {"score": "", "news": "on", "limits": "wait: 30\ntries: 2"}


@pytest.mark.parametrize(
    ("html", "goal", "posted"),
    [
        (PARTNERS, "Oak row -> Delete", "Oak"),
        (PARTNERS, "click the bin icon on the Oak row", "Oak"),
        (PARTNERS, "On the Oak row could you click Delete?", "Oak"),
        (REVIEW, "give it 4 stars and click Save", UNTOUCHED | {"score": "4"}),
        (REVIEW, "tick Gift, not News, then click Save", {"score": "", "gift": "on", "limits": UNTOUCHED["limits"]}),
        (REVIEW, "tick Gift, then save it by clicking Save", UNTOUCHED | {"gift": "on"}),
        (
            REVIEW,
            "change `wait: 30` to `wait: 90` (leave the other lines alone), click Save",
            UNTOUCHED | {"limits": "wait: 90\ntries: 2"},
        ),
    ],
    ids=lambda each: each if isinstance(each, str) and "<" not in each else "",
)
async def test_wordings_that_a_release_has_carried_out_go_on_working(chore, html, goal, posted):
    assert await chore(html, goal) == ("done", [posted])
