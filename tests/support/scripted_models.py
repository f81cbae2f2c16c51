"""A local server that speaks the OpenAI, Anthropic and Gemini formats, and answers from a script.

    async def test_it(page, site, model):
        model.script(program(change('click("Save")')))
        result = await page.run("save it", url=..., model=model.name, crew="model")
        assert "Save" in model.requests[0].text

A turn of a script is one `call`, a list of calls and text, text alone, a dict (a structured answer), a `Fault`, or a
function from the `Asked` request to any of these. The last turn is repeated for ever. Any function can be called by its
name, which is a look of one line. The `model` fixture sets the environment, which subprocesses inherit.
"""

import itertools
import json
import re
from dataclasses import dataclass, field

from sites import Reply, Site, as_json

NAMES = {
    "openai-chat": "openai-chat:gpt-4.1",
    "openai": "openai:gpt-6.1-terra",
    "anthropic": "anthropic:claude-sonnet-5-5",
    "google": "google:gemini-3.8-flash",
}
REFUSAL = object()
"""The provider's way of saying that the model will not answer."""


@dataclass
class Call:
    name: str
    args: dict | str


@dataclass
class Fault:
    status: int
    message: str = "Something went wrong."
    code: str = "error"
    headers: dict = field(default_factory=dict)


@dataclass
class CutOff:
    """A turn that ends because the cap on output was reached."""

    turn: object = ""


def call(name, /, **args):
    return Call(name, args)


def program(*lines):
    return call("exec", code="\n".join(lines))


def change(*lines, label="Do it"):
    """The lines in a block that needs no guard."""
    return "\n    ".join([f"with change({label!r}, prove=False):", *lines])


def look(*lines):
    return call("look", code="\n".join(lines))


def verdict(approve=True, reusable=True, reason=""):
    return {"approve": approve, "reusable": reusable, "reason": reason}


def finish(status="done", reason="It is done.", **more):
    return call("finish", status=status, reason=reason, **more)


@dataclass
class Asked:
    body: dict

    @property
    def messages(self):
        return self.body.get("messages") or self.body.get("input") or self.body["contents"]

    @property
    def text(self):
        """Every string in the request but the tools."""
        return "\n".join(_strings({key: value for key, value in self.body.items() if key != "tools"}))

    @property
    def last(self):
        """All that has been added since the model last spoke."""
        theirs = lambda each: each.get("role") in ("assistant", "model") or each.get("type") == "function_call"  # noqa: E731
        return "\n".join(_strings([*itertools.takewhile(lambda each: not theirs(each), self.messages[::-1])][::-1]))

    @property
    def tools(self):
        listed = self.body.get("tools") or []
        declared = (one for each in listed for one in each.get("functionDeclarations") or [each.get("function", each)])
        return {each["name"]: each for each in declared}

    @property
    def pictures(self):
        """Each as base64."""
        return re.findall(r"(?:iVBORw0KGgo|[/_]9j[/_])[\w+/=-]{50,}", json.dumps(self.messages))

    def ref(self, words):
        """The latest ref that stands before these words on a line."""
        return re.findall(rf"(@e\d+)[^@\n]*{re.escape(words)}", self.text)[-1]


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


class ScriptedModel(Site):
    name = NAMES["openai-chat"]
    tokens = (1000, 50, 200)
    """What each answer says it used: input, output, and the cached part of the input."""

    def __init__(self):
        super().__init__()
        self.requests = []
        self.reviews, self.reviewer = [], lambda _: verdict()
        self.rulings, self.referee = [], lambda _: {"does": "write"}
        """The small calls, about a program and about a kind of request, are answered apart from the script."""
        self._ids = itertools.count(1)
        self.script(finish("stuck", "There is no script."))
        self.route("POST", "/v1/chat/completions", self._answering(self._chat))
        self.route("POST", "/v1/responses", self._answering(self._responses))
        self.route("POST", "/v1/messages", self._answering(self._anthropic))
        self.route("POST", "/v1beta/models/gemini-3.8-flash:generateContent", self._answering(self._gemini))

    @property
    def environment(self):
        keys = dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY"), "scripted")
        with_version = dict.fromkeys(("OPENAI_BASE_URL", "OLLAMA_BASE_URL"), f"{self.url}/v1")
        return keys | with_version | dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), self.url)

    def script(self, *turns):
        self._turns = itertools.chain(turns, itertools.repeat(turns[-1]))

    def _answering(self, speak):
        def answer(seen):
            if "Give your verdict." in (asked := Asked(seen.fields)).text:
                kept, turn = self.reviews, self.reviewer
            elif "is about to send this request" in asked.text:
                kept, turn = self.rulings, self.referee
            else:
                kept, turn = self.requests, next(self._turns)
            kept.append(asked)
            turn = turn(asked) if callable(turn) else turn
            if isinstance(turn, Reply):
                return turn
            if isinstance(turn, Fault):
                code = turn.status if speak == self._gemini else turn.code
                error = {"message": turn.message, "type": turn.code, "code": code, "status": turn.code}
                reply = as_json({"type": "error", "error": error}, turn.status)
                reply.headers |= turn.headers
                return reply
            is_cut_off, turn = (True, turn.turn) if isinstance(turn, CutOff) else (False, turn)
            if isinstance(turn, dict):
                tool = next((each for each in ("answer", "verdict") if each in asked.tools), None)
                turn = Call(tool, turn) if tool else json.dumps(turn)
            parts = turn if isinstance(turn, list) else [turn]
            calls = [(f"call_{next(self._ids)}", each) for each in parts if isinstance(each, Call)]
            text = " ".join(each for each in parts if isinstance(each, str))
            reply = speak(asked.body.get("model"), text, calls, turn is REFUSAL)
            reply = _cut_off(reply) if is_cut_off else reply
            return _streamed(reply) if asked.body.get("stream") else as_json(reply)

        return answer

    def _chat(self, model, text, calls, refuses):
        going_in, coming_out, cached = self.tokens
        tool_calls = [
            {"id": id, "type": "function", "function": {"name": each.name, "arguments": _written(each.args)}}
            for id, each in calls
        ]
        message = {"role": "assistant", "content": text or None, "tool_calls": tool_calls or None}
        message |= {"refusal": "I cannot help with that."} if refuses else {}
        usage = {"prompt_tokens": going_in, "completion_tokens": coming_out, "total_tokens": going_in + coming_out}
        return {
            "id": "chat",
            "object": "chat.completion",
            "created": 1_790_000_000,
            "model": model,
            "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}],
            "usage": usage | {"prompt_tokens_details": {"cached_tokens": cached}},
        }

    def _responses(self, model, text, calls, refuses):
        going_in, coming_out, cached = self.tokens
        said = (
            {"type": "refusal", "refusal": "No."}
            if refuses
            else {"type": "output_text", "text": text, "annotations": []}
        )
        message = {"type": "message", "id": "msg", "role": "assistant", "status": "completed", "content": [said]}
        output = [message] * bool(text or refuses) + [
            {
                "type": "function_call",
                "id": f"fc_{id}",
                "call_id": id,
                "name": each.name,
                "arguments": _written(each.args),
            }
            for id, each in calls
        ]
        usage = {"input_tokens": going_in, "output_tokens": coming_out, "total_tokens": going_in + coming_out}
        details = {"input_tokens_details": {"cached_tokens": cached}, "output_tokens_details": {"reasoning_tokens": 0}}
        envelope = {"id": "resp", "object": "response", "created_at": 1_790_000_000, "status": "completed"}
        return envelope | {"model": model, "output": output, "usage": usage | details}

    def _anthropic(self, model, text, calls, refuses):
        going_in, coming_out, cached = self.tokens
        content = [{"type": "text", "text": text}] * bool(text)
        content += ({"type": "tool_use", "id": id, "name": each.name, "input": each.args} for id, each in calls)
        return {
            "id": "msg",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": content,
            "stop_reason": "refusal" if refuses else "tool_use" if calls else "end_turn",
            "usage": {
                "input_tokens": going_in - cached,
                "output_tokens": coming_out,
                "cache_read_input_tokens": cached,
            },
        }

    def _gemini(self, _, text, calls, refuses):
        going_in, coming_out, cached = self.tokens
        parts = [{"text": text}] * bool(text) + [
            {"functionCall": {"name": each.name, "args": each.args}} for _, each in calls
        ]
        usage = {"promptTokenCount": going_in, "candidatesTokenCount": coming_out, "cachedContentTokenCount": cached}
        return {
            "candidates": [
                {"content": {"role": "model", "parts": parts}, "finishReason": "SAFETY" if refuses else "STOP"}
            ],
            "modelVersion": "gemini-3.8-flash",
            "usageMetadata": usage,
        }


def _cut_off(reply):
    for each in reply.get("choices", ()):
        each["finish_reason"] = "length"
    for each in reply.get("candidates", ()):
        each["finishReason"] = "MAX_TOKENS"
    if "output" in reply:
        return reply | {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    return reply | {"stop_reason": "max_tokens"} if "stop_reason" in reply else reply


def _streamed(reply):
    """The Responses format as events, with each item whole."""
    items = [{"output_index": at, "item": each} for at, each in enumerate(reply["output"])]
    events = [
        {"type": "response.created", "response": reply | {"status": "in_progress", "output": []}},
        *({"type": f"response.output_item.{stage}", **each} for each in items for stage in ("added", "done")),
        {"type": "response.completed", "response": reply},
    ]
    lines = (f"data: {json.dumps(each | {'sequence_number': at})}\n\n" for at, each in enumerate(events))
    return Reply("".join(lines), headers={"Content-Type": "text/event-stream"})


def _written(args):
    return args if isinstance(args, str) else json.dumps(args)
