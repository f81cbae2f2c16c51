"""Opens the socket on which one of Surefoot's web servers listens."""

import socket


def listen(host: str, port: int) -> socket.socket:
    """Without TCP_NODELAY, which asyncio does not set on such a socket, many a response waits 40 ms for an acknowledgement."""
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
