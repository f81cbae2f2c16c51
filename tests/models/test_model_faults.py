"""What each provider answers when things go wrong, and what is done about it."""

import logging

import pytest
from scripted_models import NAMES, REFUSAL, Fault, call, finish
from sites import Reply, as_json

pytestmark = pytest.mark.shares_a_window

PAGE = "<h1>Prices</h1>" + "".join(f"<p>Kettle {n} costs {n} pounds" for n in range(200))
ANSWER = finish(answer="7 pounds", quote="Kettle 7 costs 7 pounds")
SPARE = "openai-chat:gpt-4.1-mini"
CHAT, RESPONSES, ANTHROPIC, GOOGLE = NAMES.values()


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("surefoot.models.client.SECONDS_BETWEEN_TRIES", (0, 0, 0))


@pytest.mark.parametrize(
    ("name", "faults"),
    [
        (CHAT, [Fault(429, code="rate_limit_exceeded"), Fault(500), as_json({"choices": []})]),
        (CHAT, [Reply("<html>Bad gateway</html>"), Reply("{", headers={"Content-Type": "application/json"})]),
        (RESPONSES, [Fault(408), Fault(503, code="server_is_overloaded")]),
        (ANTHROPIC, [Fault(429, code="rate_limit_error"), Fault(529, code="overloaded_error"), Fault(504)]),
        (GOOGLE, [Fault(429, code="RESOURCE_EXHAUSTED"), Fault(503, code="UNAVAILABLE"), Fault(500, code="INTERNAL")]),
    ],
)
async def test_passing_faults_are_retried(steer, model, name, faults):
    result = await steer(PAGE, *faults, ANSWER, model=name)
    assert (result.status, len(model.requests), result.usage.model_calls) == ("done", len(faults) + 1, 1), result.reason


async def test_a_call_that_times_out_is_retried(steer, model, monkeypatch):
    monkeypatch.setattr("surefoot.models.client.SECONDS_FOR_A_CALL", 1)
    assert (await steer(PAGE, lambda _: model.closing.wait() and "", ANSWER)).status == "done"


@pytest.mark.parametrize(
    ("name", "fault", "calls"),
    [
        (CHAT, Fault(429, "You exceeded your current quota.", "insufficient_quota"), 1),
        (CHAT, Fault(429, "Come back later.", "rate_limit_exceeded", {"Retry-After": "3600"}), 1),
        (RESPONSES, Fault(401, "Incorrect API key provided.", "invalid_api_key"), 1),
        (ANTHROPIC, Fault(400, "Your credit balance is too low to access the API.", "invalid_request_error"), 1),
        (ANTHROPIC, Fault(529, "Overloaded", "overloaded_error"), 4),
        (GOOGLE, Fault(404, "That model is not found.", "NOT_FOUND"), 1),
    ],
)
async def test_a_lasting_fault_is_an_error_in_the_providers_words(steer, model, name, fault, calls):
    result = await steer(PAGE, fault, model=name)
    assert (result.status, len(model.requests)) == ("error", calls) and fault.message in result.reason


async def test_a_broken_service_hands_on(steer):
    assert (await steer(PAGE, Fault(401), ANSWER, model=[ANTHROPIC, SPARE])).status == "done"


@pytest.mark.parametrize("name", NAMES.values())
async def test_a_refusal_is_handed_on_and_not_retried(steer, model, name):
    result = await steer(PAGE, REFUSAL, ANSWER, model=[name, SPARE])
    assert result.status == "done" and f"{name} refused" in model.requests[1].text


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        (CHAT, Fault(400, "Please reduce the length of the messages.", "context_length_exceeded")),
        (ANTHROPIC, Fault(400, "prompt is too long: 210000 tokens > 200000 maximum", "invalid_request_error")),
        (ANTHROPIC, Fault(413, "Request exceeds the maximum allowed number of bytes.", "request_too_large")),
        (
            GOOGLE,
            Fault(
                400, "The input token count (9) exceeds the maximum number of tokens allowed (8).", "INVALID_ARGUMENT"
            ),
        ),
    ],
)
async def test_an_overlong_history_is_shortened(steer, model, name, fault):
    result = await steer(PAGE, call("look", layer="text"), fault, ANSWER, model=name, goal="price kettle 7")
    refused, shortened = (each.text for each in model.requests[1:])
    assert result.status == "done" and len(shortened) < 0.7 * len(refused) and "price kettle 7" in shortened


@pytest.mark.parametrize("name", NAMES.values())
async def test_an_empty_or_idle_reply_gets_a_reminder(steer, model, name):
    result = await steer(PAGE, "", call("look", layer="metadata"), "It is 7 pounds.", ANSWER, model=name)
    assert result.status == "done" and "call finish" in model.requests[3].last


async def test_each_call_is_logged_with_its_figures(steer, model, caplog):
    with caplog.at_level(logging.INFO, "surefoot.models"):
        await steer(PAGE, ANSWER)
    (record,) = (each for each in caplog.records if each.name == "surefoot.models.client")
    assert (record.model, record.input_tokens, record.cached_tokens) == (model.name, 1000, 200)


async def test_spans_are_made_only_when_asked_for(steer, monkeypatch):
    from opentelemetry.trace import NoOpTracerProvider

    tracers = []

    class Provider(NoOpTracerProvider):
        def get_tracer(self, name, *args, **more):
            tracers.append(name)
            return super().get_tracer(name)

    monkeypatch.setattr("pydantic_ai.models.instrumented.get_tracer_provider", Provider)
    await steer(PAGE, ANSWER)
    assert tracers == []
    monkeypatch.setenv("SUREFOOT_OTEL", "1")
    assert (await steer(PAGE, ANSWER)).status == "done" and tracers
