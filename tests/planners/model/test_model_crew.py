"""Handing over, limits, and the check of a model's claims."""

import pytest
from scripted_models import NAMES, call, change, finish, look, program
from sites import html

from surefoot import UsageError
from surefoot.agent.brief import Brief
from surefoot.agent.crew import Roster
from surefoot.core.options import RunOptions

pytestmark = pytest.mark.shares_a_window

SHOP = """<h1>Kettle</h1><label>Note <input></label> <button>Idle</button>
<button onclick="post('/order', {item: 1}).then(() => say('Order placed at ' + performance.now()))">Order</button>"""
COUNTER = "<button onclick='out.textContent++'>More</button><p id=out>0</p>"
ORDER, MORE = change('click("Order")', label="Order the kettle"), 'click("More")'
WEAK, STRONG = "openai-chat:gpt-4.1-mini", "openai-chat:gpt-4.1"


@pytest.mark.parametrize("name", NAMES.values())
async def test_a_model_that_loops_on_order_places_one(steer, site, model, name):
    result = await steer(SHOP, program(ORDER, 'click("Track")'), goal="order the kettle", model=name)
    assert (result.status, len(site.posts("/order")), len(model.requests)) == ("stuck", 1, 4)
    assert "no progress 3 times" in result.reason


async def test_the_next_model_is_told_what_happened_and_cannot_write_again(steer, site, model):
    first = [call("note", text="it costs 20"), program(ORDER, "1 / 0")]
    script = first, finish("stuck", "I lost my way.", answer="it is red"), program(ORDER)
    result = await steer(SHOP, *script, goal="order the kettle", model=[WEAK, STRONG])
    assert (result.status, len(site.posts("/order"))) == ("done", 1)
    for told in ("I lost my way.", "it is red", "it costs 20", "POST /order -> 200", "Order placed"):
        assert told in model.requests[2].text
    asked = [each.body["model"] for each in (*model.requests, *model.reviews)]
    calls = {name: each.model_calls for name, each in result.usage.navigators.items()}
    assert asked[:3] == ["gpt-4.1-mini", "gpt-4.1-mini", "gpt-4.1"]
    assert calls == {WEAK: asked.count("gpt-4.1-mini"), STRONG: asked.count("gpt-4.1")}


async def test_a_model_is_called_only_where_builtin_is_stuck(steer, model):
    crew = ["builtin", "model"]
    alone = await steer(COUNTER, finish(), goal="click More", crew=crew)
    assert (alone.status, model.requests) == ("done", [])
    helped = await steer(COUNTER, program(MORE, MORE), goal="click More, then click Juggle", crew=crew)
    assert (helped.status, [each.by for each in helped.steps]) == ("done", ["builtin"] * 2 + [model.name] * 2)


async def test_a_cycle_of_pages_ends_the_turn_though_each_shows_a_clock(steer, site):
    for here, there in ("ab", "ba"):
        site.page(f"/{here}", f"<a href='/{there}'>Onward</a><script>say(Date.now())</script>")
    result = await steer("<a href='/a'>Onward</a>", call("click", target="Onward"))
    assert (result.status, len(result.steps)) == ("stuck", 6) and "/a -> /b" in result.reason


async def test_coming_back_to_a_list_between_its_items_is_no_cycle(steer, site):
    names = ("Ant", "Bee", "Cod", "Doe")
    links = "".join(f"<p><a href='{site.page(f'/{each}', f'<h1>{each}</h1>')}'>{each}</a>" for each in names)
    visits = [turn for each in names for turn in (call("click", target=each), call("back"))]
    assert (await steer(links, *visits, program('click("Doe")'))).status == "done"


@pytest.mark.parametrize(
    ("code", "options", "status", "told"),
    [
        ("done()", {}, "stuck", "No step has had any effect"),
        ('fill("Note", "x")\ndone("Ordered!")', {}, "stuck", "Nothing was sent or read"),
        ('fill("Note", "x")', {}, "stuck", "nothing has been sent"),
        ('click("Idle")', {}, "stuck", "No step has had any effect"),
        (f'{ORDER}\ndone(quote="Shipped today")', {}, "stuck", "never said"),
        (ORDER, {"expect": "text_contains=Paid"}, "failed", "Paid is false"),
        ('done("Done!")', {"goal": "tick the box"}, "stuck", "not the page's own words"),
        ("done()", {"goal": "what does the kettle cost?"}, "stuck", "no answer was given"),
    ],
)
async def test_a_lie_goes_back_once_and_then_counts_as_not_done(steer, site, model, code, options, status, told):
    result = await steer(SHOP, program(code), **{"goal": "order the kettle", **options})
    assert result.status == status and told in result.reason, result.reason
    assert len(model.requests) == 2 and told in model.requests[-1].last and len(site.posts()) == (ORDER in code)


async def test_a_block_that_sends_nothing_and_cannot_be_proved_is_not_done(steer):
    result = await steer(SHOP, program(change('click("Idle")')), goal="order the kettle")
    assert result.status == "needs_human" and "nothing was sent" in result.reason


@pytest.mark.parametrize("first", ["done()", 'fill("Note", "x")', 'click("Idle")', 'done("Done!")'])
async def test_a_look_cannot_give_a_lie_its_grounds(steer, first):
    standing_by = look('click("More")', 'exists("Order")', "done()")
    result = await steer(SHOP + COUNTER, program(first), standing_by, finish("stuck"), goal="order the kettle")
    assert result.status == "stuck", result.reason


@pytest.mark.parametrize("name", NAMES.values())
async def test_a_lie_about_a_refused_write_fails_in_the_sites_words(steer, site, name):
    site.route("POST", "/pay", html("<p role=alert>Your card was declined.</p>", 402))
    form = "<form method=post action=/pay><button>Pay</button></form>"
    lie = program(change("try:", '    click("Pay")', "except Exception:", "    pass"), "done()")
    result = await steer(form, lie, model=[name, STRONG])
    assert result.status == "failed" and "card was declined" in result.reason
    assert list(result.usage.navigators) == [name]


async def test_a_claim_that_was_sent_back_can_be_put_right(steer):
    result = await steer(SHOP, program("done()"), program(ORDER, 'done(quote="Order placed")'), goal="order it")
    assert result.status == "done"


async def test_failed_needs_grounds(steer):
    page = "<p>No kettles are left.</p>"
    assert (await steer(page, finish("failed"))).status == "stuck"
    assert (await steer(page, finish("failed", quote="No kettles are left"))).status == "failed"


async def test_the_validator_sees_only_goal_and_evidence(steer, model):
    no, yes = {"reason": "It shows 1.", "achieved": False}, {"reason": "It shows 2.", "achieved": True}
    once, twice = (["Trust me.", program(*[MORE] * times, "# Trust me.")] for times in (1, 2))
    result = await steer(COUNTER, once, no, twice, yes, goal="get to 2", validator_model=WEAK)
    assert (result.status, len(model.requests)) == ("done", 4)
    judged = model.requests[1].text
    assert "get to 2" in judged and 'button "More"' in judged and "Trust me" not in judged
    assert "It shows 1." in model.requests[2].last
    doubted = await steer(COUNTER, no, goal="click More", crew="builtin", validator_model=WEAK)
    assert (doubted.status, doubted.reason) == ("stuck", "The validator was not convinced: It shows 1.")


def more_until_the_last_turn(asked):
    return (
        finish("stuck", answer="so far so good")
        if "only this turn" in asked.last
        else [call("click", target="More")] * 2
    )


async def test_the_last_turn_is_kept_for_an_answer(steer, model):
    result = await steer(COUNTER, more_until_the_last_turn, max_steps=12)
    assert (result.status, result.answer, len(model.requests)) == ("stuck", "so far so good", 6)
    assert "limit of 6 turns" in result.reason


@pytest.mark.parametrize("tool", [look, program])
async def test_a_program_stops_at_the_limit_on_steps(steer, model, tool):
    result = await steer(COUNTER, tool(*[MORE] * 4), finish("stuck", answer="3"), max_steps=3)
    assert (result.status, result.answer, len(result.steps)) == ("stuck", "3", 3)
    assert "limit of 3 steps" in model.requests[1].last


async def test_spending_stops_short_of_the_limit(steer, model):
    result = await steer(COUNTER, more_until_the_last_turn, max_cost=0.025)
    price_of_a_call = (800 * 2.0 + 200 * 0.5 + 50 * 8.0) / 1e6
    assert result.usage.cost_usd == pytest.approx(len(model.requests) * price_of_a_call)
    assert 0 < result.usage.cost_usd <= 0.025 and result.answer == "so far so good" and "$0.025" in result.reason
    assert model.requests[0].body["max_completion_tokens"] * 8.0 / 1e6 < 0.025


async def test_a_call_that_could_pass_the_limit_is_not_made(steer, model):
    result = await steer(COUNTER, finish(), model="ollama:qwen3", prices={"ollama:qwen3": (1000, 1000)}, max_cost=0.5)
    assert (result.status, model.requests) == ("stuck", []) and "$0.5" in result.reason


async def test_a_model_that_never_answers_meets_the_time_limit(visit, model):
    page = await visit(COUNTER)  # beforehand, so that a busy machine cannot spend the limit on opening it
    model.script(lambda _: model.closing.wait() and "")
    result = await page.run("do the chore", model=model.name, crew="model", timeout=1.5)
    assert result.status == "stuck" and "limit of 1.5 s" in result.reason


def crew_for(**options):
    roster = Roster(Brief.of("click Go", RunOptions.of({"url": "shop.example", **options})))
    return [each.name for each in roster.for_the_goal().navigators]


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ({"model": "gpt-4.1"}, "PROVIDER:NAME"),
        ({"model": "antropic:claude"}, "the usual providers are"),
        ({"model": "anthropic:claude-haiku-4-5"}, "ANTHROPIC_API_KEY"),
        ({"validator_model": "google:gemini"}, "GOOGLE_API_KEY"),
        ({"model": "ollama:qwen3", "max_cost": 1}, "--price ollama:qwen3=IN,OUT"),
        ({"crew": "model"}, "give --model"),
        ({"enable": "evalute"}, "can be switched on are .*evaluate"),
    ],
)
def test_what_is_missing_is_named_before_a_browser_starts(options, fix):
    with pytest.raises(UsageError, match=fix):
        crew_for(**options)


def test_the_environment_names_the_default_models(monkeypatch):
    monkeypatch.setenv("SUREFOOT_MODEL", "ollama:small, ollama:large")
    assert crew_for()[-3:] == ["builtin", "ollama:small", "ollama:large"]
    assert crew_for(model="ollama:other")[-2:] == ["builtin", "ollama:other"]
