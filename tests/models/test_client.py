"""What is sent to each provider, under its current models' names."""

import io
import json
import logging

import pytest
from PIL import Image
from pydantic_ai.messages import BinaryContent, ModelRequest, ModelResponse, TextPart, UserPromptPart
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.usage import RequestUsage
from scripted_models import NAMES, CutOff, Fault, call
from sites import as_json

from surefoot.core.errors import LimitReached, ModelError
from surefoot.models import tokens
from surefoot.models.client import TooLong
from surefoot.models.schemas import portable, tool_name

CHAT, RESPONSES, ANTHROPIC, GOOGLE = NAMES.values()
MESSAGES = [ModelRequest.user_text_prompt("Go on.")]
TOOLS = [ToolDefinition(name="exec"), ToolDefinition(name="finish")]
ANSWER = call("exec", code="done()")


def an_object(**properties):
    return {"type": "object", "properties": properties}


async def test_over_chat_completions_gpt_acts_with_its_reasoning_off(client, model):
    assert (await client("openai-chat:gpt-6-luna", ANSWER).converse(MESSAGES, TOOLS)).tool_calls
    assert model.requests[0].body["reasoning_effort"] == "none"


@pytest.mark.parametrize(("name", "effort"), [("gpt-6.2-sol", None), ("gpt-6-luna", "high")])
async def test_a_gpt_that_must_reason_is_pointed_to_the_other_api(client, model, name, effort):
    with pytest.raises(ModelError, match=f"use openai:{name}"):
        await client(f"openai-chat:{name}", ANSWER, effort=effort).converse(MESSAGES, TOOLS)
    assert not model.requests


@pytest.mark.parametrize(
    ("name", "sent"),
    [(RESPONSES, '"effort": "low"'), (ANTHROPIC, '"effort": "low"'), (GOOGLE, 'evel": "LOW"')],
)
async def test_effort_reaches_the_provider(client, model, name, sent):
    await client(name, ANSWER, effort="low").converse(MESSAGES, TOOLS)
    assert sent in json.dumps(model.requests[0].body)


@pytest.mark.parametrize(
    ("name", "sent"), [(RESPONSES, None), ("openai-chat:gpt-6.2-sol", None), (ANTHROPIC, None), (CHAT, 0)]
)
async def test_temperature_goes_only_to_models_that_take_it(client, model, name, sent):
    assert await client(name, {"n": 1}).answer("Count.", "?", an_object(n={"type": "integer"})) == {"n": 1}
    assert model.requests[0].body.get("temperature") == sent


async def test_a_server_without_response_formats_is_constrained_by_a_named_tool(client, model):
    asked = client(CHAT, Fault(500, "response_format: bad type"), {"n": 1})
    assert await asked.answer("Count.", "?", an_object(n={"type": "integer"})) == {"n": 1}
    assert model.requests[1].body["tool_choice"]["function"]["name"] == "answer"


@pytest.mark.parametrize(
    "data",
    [
        {"type": "object", "additionalProperties": {"type": "number"}},
        {"type": "array", "items": {"type": "object"}},
        an_object(anything={"description": "no type"}),
        an_object(**{f"field{n}": {"type": "string"} for n in range(30)}),
    ],
)
@pytest.mark.parametrize("name", NAMES.values())
async def test_a_schema_that_no_grammar_holds_is_sent_whole_and_not_enforced(client, model, name, data):
    assert await client(name, {"data": {"tea": 2.5}}).answer("Read.", "?", an_object(data=data)) == {
        "data": {"tea": 2.5}
    }
    (asked,) = model.requests
    assert '"strict": true' not in json.dumps(asked.body)
    if name == ANTHROPIC:
        assert asked.tools["answer"]["input_schema"]["properties"]["data"] == data


async def test_anthropic_enforces_a_schema_that_it_can(client, model):
    await client(ANTHROPIC, {"n": 1}).answer("Count.", "?", an_object(n={"type": "integer"}))
    assert model.requests[0].body["output_config"]["format"]["schema"]["properties"] == {"n": {"type": "integer"}}


def test_a_tools_mapping_keeps_the_type_of_its_values():
    schema = {"type": "object", "additionalProperties": {"type": "number"}}
    assert portable(schema, schema) == schema


def test_tool_names_suit_every_provider():
    names = ["1password_get", "-x", "crm.find ü", "x" * 70]
    assert list(map(tool_name, names)) == ["_1password_get", "_-x", "crm_find__", "x" * 64]


@pytest.mark.parametrize("name", [RESPONSES, ANTHROPIC, GOOGLE])
async def test_a_reply_spent_on_thinking_is_asked_for_again_with_less(client, model, name):
    asked = client(name, CutOff("Let me see"), ANSWER)
    assert (await asked.converse(MESSAGES, TOOLS)).tool_calls and asked.usage.model_calls == 2
    first, second = (json.dumps(each.body) for each in model.requests)
    assert "20000" in first and first != second


@pytest.mark.parametrize("name", NAMES.values())
async def test_a_call_that_was_cut_off_is_never_handed_over(client, name):
    with pytest.raises(TooLong, match="cut off"):
        await client(name, CutOff(call("exec", code="click('Delete"))).converse(MESSAGES, TOOLS)


async def test_all_the_money_left_is_room_and_little_room_means_little_thinking(client, model):
    prices = {RESPONSES: (0, 40)}
    await client(RESPONSES, ANSWER, max_cost=0.10, prices=prices).converse(MESSAGES, TOOLS)
    sent = model.requests[0].body
    assert (sent["max_output_tokens"], sent["reasoning"]["effort"]) == (2500, "none")
    with pytest.raises(LimitReached):
        await client(RESPONSES, ANSWER, max_cost=0.01, prices=prices).converse(MESSAGES, TOOLS)


def test_the_estimate_counts_sealed_reasoning_and_large_pictures():
    assert tokens.estimate([ModelResponse([TextPart("Yes.")], usage=RequestUsage(output_tokens=9000))], ()) == 9000
    Image.new("1", (1400, 7000)).save(png := io.BytesIO(), "PNG")
    picture = BinaryContent(png.getvalue(), media_type="image/png")
    assert tokens.estimate([ModelRequest([UserPromptPart([picture])])], ()) == 50 * 250


@pytest.mark.parametrize(("loaded", "window"), [([], 4096), ([{"name": "tiny:latest", "context_length": 8192}], 8192)])
async def test_ollama_is_never_sent_more_than_its_real_window(client, model, loaded, window):
    model.route("GET", "/api/ps", as_json({"models": loaded}))
    asked = client("ollama:tiny", ANSWER)
    assert await asked.context_window() == window
    assert (await asked.converse([ModelRequest.user_text_prompt("word " * (window // 2))], TOOLS)).tool_calls
    with pytest.raises(TooLong, match="OLLAMA_CONTEXT_LENGTH"):
        await asked.converse([ModelRequest.user_text_prompt("word " * window)], TOOLS)
    assert (len(model.requests), model.posts("/api/generate")) == (1, [{"model": "tiny"}])


async def test_each_call_is_logged_with_its_figures(client, caplog):
    with caplog.at_level(logging.INFO, "surefoot.models"):
        await client(CHAT, ANSWER).converse(MESSAGES, TOOLS)
    (record,) = (each for each in caplog.records if each.name == "surefoot.models.client")
    assert (record.model, record.input_tokens, record.cached_tokens) == (CHAT, 1000, 200)


async def test_spans_are_made_only_when_asked_for(client, monkeypatch):
    from opentelemetry.trace import NoOpTracerProvider

    tracers = []

    class Provider(NoOpTracerProvider):
        def get_tracer(self, name, *args, **more):
            tracers.append(name)
            return super().get_tracer(name)

    monkeypatch.setattr("pydantic_ai.models.instrumented.get_tracer_provider", Provider)
    await client(CHAT, ANSWER).converse(MESSAGES, TOOLS)
    assert tracers == []
    monkeypatch.setenv("SUREFOOT_OTEL", "1")
    await client(CHAT, ANSWER).converse(MESSAGES, TOOLS)
    assert tracers


def cap_of(asked):
    return asked.body.get("max_completion_tokens") or asked.body.get("max_tokens")


@pytest.mark.parametrize(
    "refusal",
    [
        "This model's maximum context length is 4096 tokens. However, you requested 8200 tokens.",
        "'max_tokens' or 'max_completion_tokens' is too large: 8192.",
        "max_completion_tokens=8192 cannot be greater than max_model_len=4096. Please request fewer output tokens.",
    ],
)
@pytest.mark.parametrize(("max_cost", "caps"), [(None, [8192, None, None]), (5, [8192, None, 8192, None])])
async def test_a_server_whose_window_is_less_than_the_cap_gives_what_is_left(client, model, refusal, max_cost, caps):
    asked = client(CHAT, lambda each: Fault(400, refusal) if cap_of(each) else ANSWER, max_cost=max_cost)
    for _ in range(2):
        assert (await asked.converse(MESSAGES, TOOLS)).tool_calls
    assert (list(map(cap_of, model.requests)), asked.usage.model_calls) == (caps, 2)


THINKER = {"capabilities": ["completion", "tools", "thinking"]}


@pytest.mark.parametrize(
    ("name", "shown", "effort", "sent"),
    [
        ("qwen3:8b", THINKER, "none", "none"),
        ("qwen3:8b", THINKER, "high", "high"),
        ("qwen3:8b", THINKER, None, None),
        ("qwen3:8b", {}, "low", "low"),
        ("gpt-oss:20b", THINKER, "medium", "medium"),
        ("my-copy", THINKER | {"details": {"family": "gptoss"}}, "none", "low"),
        ("qwen3-coder", {"capabilities": ["completion", "tools"]}, "high", None),
    ],
)
async def test_effort_reaches_those_of_ollamas_models_that_think(client, model, name, shown, effort, sent):
    model.route("POST", "/api/show", as_json(shown))
    await client(f"ollama:{name}", ANSWER, effort=effort).converse(MESSAGES, TOOLS)
    assert model.requests[0].body.get("reasoning_effort") == sent


async def test_a_local_reply_spent_on_thinking_is_asked_for_again_with_none(client, model):
    model.route("POST", "/api/show", as_json(THINKER))
    assert (await client("ollama:qwen3", CutOff("Let me see"), ANSWER).converse(MESSAGES, TOOLS)).tool_calls
    assert [each.body.get("reasoning_effort") for each in model.requests] == [None, "none"]


@pytest.mark.parametrize("effort", [None, "none"])
@pytest.mark.parametrize("name", [GOOGLE, "openai-chat:google/gemini-3.8-flash"])
async def test_gemini_3_keeps_its_own_temperature_unless_the_user_gives_one(client, model, name, effort):
    await client(name, {"n": 1}, effort=effort).answer("Count.", "?", an_object(n={"type": "integer"}))
    await client(name, ANSWER, effort=effort, temperature=0.5).converse(MESSAGES, TOOLS)
    assert [each.body.get("generationConfig", each.body).get("temperature") for each in model.requests] == [None, 0.5]
