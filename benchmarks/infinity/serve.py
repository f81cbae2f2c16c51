"""Runs the `server.py` of the current folder on a free loopback port, and prints the port.

Left alone, an application's server listens on every interface.
"""

import os
import runpy
import socketserver
import sys
from contextlib import redirect_stdout
from pathlib import Path

bind = socketserver.TCPServer.server_bind


def bind_to_loopback(server: socketserver.TCPServer) -> None:
    server.server_address = ("127.0.0.1", 0)
    bind(server)
    print(server.server_address[1], file=sys.__stdout__, flush=True)


if __name__ == "__main__":
    socketserver.TCPServer.server_bind = bind_to_loopback
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
        runpy.run_path("server.py", run_name="__main__")
