"""How a peer's process is asked for work: a line of JSON in, and a line out with the result and the time it took."""

import asyncio
import json
import os
import sys
import time

BROWSER = os.environ["SUREFOOT_BROWSER"]
VIEWPORT = {"width": 1280, "height": 800}
IS_ROOT = os.geteuid() == 0


def serve(peer):
    asyncio.run(_serve(peer))


async def _serve(peer):
    answers, sys.stdout = sys.stdout, sys.stderr
    await peer.start()
    try:
        while line := await asyncio.to_thread(sys.stdin.readline):
            method, *arguments = json.loads(line)
            started = time.perf_counter()
            result = await getattr(peer, method)(*arguments)
            print(json.dumps([time.perf_counter() - started, result]), file=answers, flush=True)
    finally:
        await peer.close()
