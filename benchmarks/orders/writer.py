"""A Chat Completions server that answers from a script: the writer, and the reviewer that approves everything."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_GIVING_UP = ("look", 'fail("It was sent back twice.")')
_SMALL_ANSWERS = {"approve": True, "reusable": True, "reason": "", "achieved": True, "does": "write"}
"""A verdict, a second opinion, and the ruling on a request, which is true: each of the office's forms writes."""


class Writer(ThreadingHTTPServer):
    def __init__(self, ways):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self._ways = iter(ways)
        self.told = []
        """What the writer heard back after each of its calls."""

    def reply(self, asked):
        tools = [each["function"]["name"] for each in asked.get("tools", ())]
        if "exec" in tools:
            self.told = [each["content"] for each in asked["messages"] if each["role"] == "tool"]
            tool, code = next(self._ways, _GIVING_UP)
            return self._call(tool, {"code": code})
        return self._call(tools[0], _SMALL_ANSWERS) if tools else {"content": json.dumps(_SMALL_ANSWERS)}

    def _call(self, tool, arguments):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        return {"tool_calls": [{"id": f"call_{len(self.told)}", "type": "function", "function": function}]}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        """Ollama's list of loaded models."""
        self._send({"models": [{"name": each, "context_length": 128_000} for each in ("writer", "yes")]})

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "messages" not in asked:
            return self._send({})
        message = {"role": "assistant", **self.server.reply(asked)}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        return self._send(
            {"id": "1", "object": "chat.completion", "created": 1, "model": "writer", "choices": [choice]}
        )

    def _send(self, reply):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass
