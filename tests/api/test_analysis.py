"""`think`, `chain` and `loop`."""

import pytest
from sites import Reply

from surefoot import UsageError
from surefoot.api.chain import read_steps

FORM = """<form method=post action=/save><label>Email <input name=email required></label>
<label>Note <input name=note></label><button>Save</button></form>"""


@pytest.mark.parametrize(
    ("html", "kind", "flags", "advice"),
    [
        ("<h1>News</h1><p style='height: 3000px'>Long.</p>", "content", [], ["scroll"]),
        ("<header><input type=search aria-label=Search></header><p>News</p>", "content", ["search"], []),
        ("<input type=search aria-label=Search><button>Go</button>", "search", ["search"], ["click"]),
        (
            "<form><label>User <input required></label><input type=password><button>Log in</button></form>",
            "login",
            ["login"],
            ["fill", "log_in", "click"],
        ),
        (
            "<button>Buy</button><dialog id=ad>Offer!<button>Close</button></dialog><script>ad.showModal()</script>",
            "modal",
            ["modal"],
            ["dismiss", "click"],
        ),
        ("<p>Loading…</p>", "content", ["loading"], ["wait"]),
        ("<iframe title=reCAPTCHA srcdoc='<input type=checkbox>'></iframe>", "content", ["captcha"], ["get_human"]),
    ],
)
async def test_think_tells_the_kind_of_page_and_what_to_do(visit, html, kind, flags, advice):
    analysis = await (await visit(html)).think()
    assert analysis.page_type == kind
    assert [name for name, raised in analysis.flags.items() if raised] == flags
    assert [each.action for each in analysis.recommendations] == advice


async def test_think_lists_at_most_ten_of_each_and_does_nothing(visit, site):
    fields = "".join(f"<label>Field {n} <input required value='{'x' * (n < 2)}'></label>" for n in range(14))
    links = "".join(f"<a href=/{n}>Link {n}</a> " for n in range(14))
    size = "<label>Size <select required><option value=''>Choose one<option>Large</select></label>"
    page = await visit(f"<nav>{links}</nav><form method=post>{size}{fields}<button>Send</button></form>")
    told = (await page.think()).to_json()
    assert [each["name"] for each in told["empty_required_fields"]] == ["Size", *(f"Field {n}" for n in range(2, 11))]
    assert len(told["calls_to_action"]) == 10 and told["calls_to_action"][0]["name"] == "Send"
    assert told["counts"] == {"links": 14, "buttons": 1, "fields": 15, "forms": 1, "tables": 0, "frames": 0}
    assert not site.posts()


async def test_a_chain_runs_words_actions_and_scripts(visit, site):
    page = await visit(FORM)
    page.context["who"] = "a@b.example"
    steps = read_steps("""# sign up
        fill Email with {who}
        {"action": "fill", "target": "Note", "text": "salt, and then click Save"}
        js: document.forms.length
        click Save""")
    ran = await page.chain(steps)
    assert ran.status == "all_success" and ran.steps[2].outcome.data == 1
    assert site.posts() == [{"email": "a@b.example", "note": "salt, and then click Save"}]


@pytest.mark.parametrize(
    ("on_error", "status", "steps"),
    [
        ("abort", "aborted", [("failed", 1), ("not_run", 0)]),
        ("skip", "partial", [("failed", 1), ("success", 1)]),
        ("retry", "aborted", [("failed", 2), ("not_run", 0)]),
    ],
)
async def test_a_chain_meets_an_error_as_it_was_told_to(visit, on_error, status, steps):
    page = await visit(FORM)
    ran = await page.chain([{"js": "throw new Error('no')"}, "fill Note with hello"], on_error=on_error, retries=1)
    assert (ran.status, [(each.status, each.attempts) for each in ran.steps]) == (status, steps)


async def test_a_retry_can_succeed_but_never_sends_a_write_twice(visit, site):
    site.route("POST", "/pay", Reply("", 500))
    page = await visit("<button onclick=\"post('/pay')\">Pay</button>")
    ran = await page.chain(
        [{"js": "if (window.first ??= true) { first = false; throw 1 }"}, "click Pay"], on_error="retry"
    )
    assert [(each.status, each.attempts) for each in ran.steps] == [("success", 2), ("failed", 1)]
    assert len(site.posts("/pay")) == 1


async def test_a_click_that_does_nothing_is_no_success(visit):
    page = await visit("<button>Dead</button>" + FORM)
    ran = await page.chain(
        ["click Note", "press Tab", "click Dead", "fill Note with x, then click Dead"], on_error="skip"
    )
    assert [each.status for each in ran.steps] == ["success", "success", "failed", "failed"]


async def test_what_needs_a_person_is_not_retried(browser, site):
    async with await browser.open(site.page("/", FORM), confirm=True) as page:
        ran = await page.chain(["fill Email with a@b.example, then click Save"], on_error="retry")
    assert (ran.status, ran.steps[0].attempts) == ("aborted", 1) and not site.posts()


@pytest.mark.parametrize(
    "bad", [{"action": "clik"}, {"action": "fill", "target": "Note"}, 7, "", "fill Note with {what}"]
)
async def test_a_bad_step_is_refused_before_any_is_run(visit, site, bad):
    page = await visit("<button onclick=\"post('/pay')\">Pay</button>")
    with pytest.raises(UsageError, match="step 2"):
        await page.chain(["click Pay", bad])
    assert not site.posts()


async def test_loop_looks_until_a_check_is_strictly_true(visit):
    page = await visit("<p>Waiting</p>")
    watch = await page.loop("js=(window.looks = (window.looks ?? 0) + 1) == 3 || 'truthy'", interval=0)
    assert (watch.status, len(watch.trace)) == ("goal_achieved", 3)
    watch = await page.loop(["text_contains=Waiting", "text_contains=Ready"], interval=0, max_steps=2)
    assert watch.status == "max_steps_reached"
    assert [list(look.checks.values()) for look in watch.trace] == [[True, False]] * 2


@pytest.mark.parametrize(
    "text",
    [
        '# the steps\n["click Save", {"js": "1"}]',
        '```json\r\n[\r\n  // first\r\n  "click Save",\r\n  {"js": "1"}\r\n]\r\n```\r\n',
        "```\nclick Save\n\njs: 1\n```",
    ],
)
def test_comments_and_code_fences_are_not_steps(text):
    assert read_steps(text) == ["click Save", {"js": "1"}]
