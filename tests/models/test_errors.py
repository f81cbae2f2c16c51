"""What each provider answers when things go wrong, and what is done about it."""

import pytest
from pydantic_ai.messages import ModelRequest
from pydantic_ai.tools import ToolDefinition
from scripted_models import NAMES, REFUSAL, Fault, call
from sites import Reply, as_json

from surefoot.core.errors import ModelError
from surefoot.models.client import NoAnswer, NoTools, Rejected, TooLong

CHAT, RESPONSES, ANTHROPIC, GOOGLE = NAMES.values()
ASKED = [ModelRequest.user_text_prompt("Go on.")], [ToolDefinition(name="exec")]
ANSWER = call("exec", code="done()")


@pytest.mark.parametrize(
    ("name", "faults"),
    [
        (CHAT, [Fault(429, code="rate_limit_exceeded"), Fault(500), as_json({"choices": []})]),
        (CHAT, [Fault(429, "Too many tokens, please wait before trying again.")]),
        (CHAT, [Reply("<html>Bad gateway</html>"), Reply("{", headers={"Content-Type": "application/json"})]),
        (RESPONSES, [Fault(408), Fault(503, code="server_is_overloaded")]),
        (ANTHROPIC, [Fault(429, code="rate_limit_error"), Fault(529, code="overloaded_error"), Fault(504)]),
        (GOOGLE, [Fault(429, code="RESOURCE_EXHAUSTED"), Fault(503, code="UNAVAILABLE"), Fault(500, code="INTERNAL")]),
    ],
)
async def test_passing_faults_are_retried(client, model, name, faults):
    asked = client(name, *faults, ANSWER)
    assert (await asked.converse(*ASKED)).tool_calls
    assert (len(model.requests), asked.usage.model_calls) == (len(faults) + 1, 1)


async def test_a_call_that_times_out_is_retried(client, model, monkeypatch):
    monkeypatch.setattr("surefoot.models.client.CALL_TIMEOUT", 2)
    assert (await client(CHAT, lambda _: model.closing.wait() and "", ANSWER).converse(*ASKED)).tool_calls


@pytest.mark.parametrize(
    ("name", "fault", "meaning", "calls"),
    [
        (CHAT, Fault(429, "You exceeded your current quota.", "insufficient_quota"), ModelError, 1),
        (CHAT, Fault(429, "Come back later.", "rate_limit_exceeded", {"Retry-After": "3600"}), ModelError, 1),
        (RESPONSES, Fault(401, "Incorrect API key provided.", "invalid_api_key"), ModelError, 1),
        (ANTHROPIC, Fault(400, "Your credit balance is too low.", "invalid_request_error"), ModelError, 1),
        (ANTHROPIC, Fault(529, "Overloaded", "overloaded_error"), ModelError, 4),
        (GOOGLE, Fault(404, "That model is not found.", "NOT_FOUND"), ModelError, 1),
        (RESPONSES, Fault(400, "Unknown parameter.", "unknown_parameter"), Rejected, 1),
        (CHAT, Fault(404, "No endpoints found that support tool use."), NoTools, 1),
        ("ollama:tiny", Fault(400, "tiny does not support tools"), NoTools, 1),
        (CHAT, Fault(400, "Please reduce the length of the messages.", "context_length_exceeded"), TooLong, 2),
        (CHAT, Fault(400, "The request exceeds the available context size."), TooLong, 2),
        (ANTHROPIC, Fault(400, "prompt is too long: 210000 tokens > 200000", "invalid_request_error"), TooLong, 1),
        (ANTHROPIC, Fault(413, "Request exceeds the maximum size.", "request_too_large"), TooLong, 1),
        (
            GOOGLE,
            Fault(
                400, "The input token count (9) exceeds the maximum number of tokens allowed (8).", "INVALID_ARGUMENT"
            ),
            TooLong,
            1,
        ),
    ],
)
async def test_a_lasting_fault_is_told_in_the_providers_words(client, model, name, fault, meaning, calls):
    asked = client(name, fault)
    asked.budget.timeout = 300
    with pytest.raises(ModelError) as raised:
        await asked.converse(*ASKED)
    assert (raised.type, len(model.requests)) == (meaning, calls) and fault.message in str(raised.value)


@pytest.mark.parametrize("name", NAMES.values())
async def test_a_refusal_is_not_retried(client, model, name):
    with pytest.raises(NoAnswer, match="refused"):
        await client(name, REFUSAL).converse(*ASKED)
    assert len(model.requests) == 1


def test_a_request_that_the_library_itself_rejects_is_not_retried():
    from pydantic_ai.exceptions import ModelRequestRejectedError

    from surefoot.models.errors import permanent_error

    assert type(permanent_error("m", ModelRequestRejectedError("m", "Over the limit of 24."))) is Rejected


async def test_in_a_run_a_broken_service_hands_on_and_the_last_one_is_an_error(steer, model):
    result = await steer("<h1>Prices</h1>", Fault(401, "Wrong key."), model=[ANTHROPIC, RESPONSES])
    assert (result.status, len(model.requests)) == ("error", 2) and "Wrong key." in result.reason
