"""The tools that are compared. Each runs in a process of its own, with its own browser and no telemetry."""

import contextlib
import json
import os
import subprocess
import sys
from dataclasses import dataclass

import install
import psutil

from surefoot.browser.executable import find_browser

SUREFOOT, PLAYWRIGHT, BROWSER_USE, AGENT_BROWSER = NAMES = ("Surefoot", "Playwright", "browser-use", "agent-browser")
QUIET = {
    "ANONYMIZED_TELEMETRY": "false",
    "BROWSER_USE_CLOUD_SYNC": "false",
    "BROWSER_USE_VERSION_CHECK": "false",
    "BROWSER_USE_LOGGING_LEVEL": "result",
    "DO_NOT_TRACK": "1",
}


def command_of(name):
    """Installs the peer if need be. None if it does not install here."""
    script = install.HERE / "peers" / f"with_{name.lower().replace('-', '_')}.py"
    if name == AGENT_BROWSER:
        program = install.agent_browser()
        return program and [sys.executable, script, program]
    requirement = {PLAYWRIGHT: install.PLAYWRIGHT, BROWSER_USE: install.BROWSER_USE}.get(name)
    return [install.python_with(requirement) if requirement else sys.executable, script]


@dataclass
class Peer:
    name: str
    command: list
    home: str
    """A scratch folder for whatever it stores."""

    @property
    def environment(self):
        homes = dict.fromkeys(("SUREFOOT_HOME", "BROWSER_USE_CONFIG_DIR", "AGENT_BROWSER_SOCKET_DIR"), self.home)
        environment = os.environ | QUIET | homes | {"SUREFOOT_BROWSER": str(find_browser())}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # the other peers were compiled as they were installed
        return environment

    def __enter__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen(self.command, env=self.environment, text=True, **pipes)
        return self

    def __exit__(self, *_):
        self._process.communicate()

    @property
    def cpu_seconds(self):
        """The processor time of the tool, its driver and its browser so far."""
        process, seconds = psutil.Process(self._process.pid), 0
        for each in (process, *process.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                seconds += sum(each.cpu_times()[:4])
        return seconds

    def ask(self, method, *arguments):
        """The seconds that it took, by the peer's own clock, and the result."""
        print(json.dumps([method, *arguments]), file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            raise SystemExit(f"{self.name} failed at {method}")
        return json.loads(answer)
