"""A real local WebSocket server. It keeps each message, and answers it with whatever `answer` gives for it."""

import contextlib
import json
import threading

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve


class Sockets:
    def __init__(self):
        self.seen = []
        self.answer = lambda message: {"ok": True}
        self._server = serve(self._converse, "127.0.0.1", 0)
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}/live"
        self.script = f"""<script>const socket = new WebSocket("{self.url}");
            const opened = new Promise((done) => (socket.onopen = done));
            const tell = (data) => opened.then(() => socket.send(JSON.stringify(data)))</script>"""
        """Gives a page `socket` and `tell(data)`."""

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    def _converse(self, connection):
        with contextlib.suppress(ConnectionClosed):
            for message in map(json.loads, connection):
                self.seen.append(message)
                if (answer := self.answer(message)) is not None:
                    connection.send(json.dumps(answer))
