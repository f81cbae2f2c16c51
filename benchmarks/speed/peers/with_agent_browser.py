import os
import subprocess
import sys

from protocol import BROWSER, IS_ROOT, VIEWPORT, serve

os.environ |= {
    "AGENT_BROWSER_SESSION": f"speed-{os.getpid()}",
    "AGENT_BROWSER_EXECUTABLE_PATH": BROWSER,
    "AGENT_BROWSER_ARGS": "--disable-background-networking" + ",--no-sandbox" * IS_ROOT,
}


def command(*words):
    return subprocess.run(
        [sys.argv[1], *words], check=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    ).stdout


class AgentBrowser:
    async def start(self):
        command("set", "viewport", *map(str, VIEWPORT.values()))

    async def open(self, url):
        command("open", url)

    async def view(self):
        return command("snapshot")

    async def form(self, steps):
        for action, name, _, value in steps:
            command(action, f"[name={name}]", *([value] if action in ("fill", "select") else []))
            await self.view()

    async def close(self):
        command("close")


serve(AgentBrowser())
