"""The tool loop, through each provider's real client and a real browser. The answers are scripted."""

import pytest
from scripted_models import NAMES, call, finish

FORM = """<form method="post" action="/join"><label>Name <input name="name"></label>
<label>Plan <select name="plan"><option>Free<option>Pro</select></label><button>Join</button></form>"""


@pytest.mark.parametrize("name", [*NAMES.values(), "ollama:qwen3"])
async def test_a_form_is_filled_in_one_turn_through_every_provider(page, site, model, name):
    model.script(
        lambda asked: [
            "The form is here.",
            call("fill", target=asked.ref('"Name"'), text="Ada"),
            call("fill", target="the plan", text="Pro"),
            call("click", target="Join"),
        ],
        finish(quote="thank you"),
    )
    result = await page.run("join as Ada on the Pro plan", url=site.page("/", FORM), model=name, crew="model")
    assert (result.status, site.posts()) == ("done", [{"name": "Ada", "plan": "Pro"}]), result.reason
    assert [(each.by, each.action) for each in result.steps] == [(name, "fill"), (name, "fill"), (name, "click")]
    assert "POST /join -> 200" in model.requests[1].last
    usage = result.usage.navigators[name]
    assert (usage.model_calls, usage.input_tokens, usage.output_tokens, usage.cached_tokens) == (2, 2000, 100, 400)
    assert result.usage.cost_usd == usage.cost_usd and (usage.cost_usd > 0) == (name in NAMES.values())
