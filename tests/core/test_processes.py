import socket
import subprocess
import sys
import time

import psutil
import pytest

from surefoot.browser.engine import _extra_arguments
from surefoot.store.runs import StoredRun


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r"--disk-cache-dir=C:\Temp\cache --mute-audio", [r"--disk-cache-dir=C:\Temp\cache", "--mute-audio"]),
        (r'--log-file="\\files\My Logs\a.txt"', [r"--log-file=\\files\My Logs\a.txt"]),
        (r"--log-file=/My\ Logs/#1 '--lang=de'", ["--log-file=/My Logs/#1", "--lang=de"]),
    ],
)
def test_browser_arguments_keep_the_backslashes_of_windows_paths(monkeypatch, line, words):
    monkeypatch.setenv("SUREFOOT_BROWSER_ARGS", line)
    assert _extra_arguments() == words


def is_alive(pid, updated, host=None):
    return StoredRun("r", "", "", "running", "", f"{host or socket.gethostname()}:{pid}", 0, updated, {}, {}).is_alive


def test_a_run_is_alive_only_while_its_own_process_is():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        assert is_alive(process.pid, time.time()) is True
        assert is_alive(process.pid, time.time() - 60) is False, "the id has gone to a later process"
        assert is_alive(process.pid, time.time(), "elsewhere") is None
        process.kill()
        while psutil.Process(process.pid).status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.01)
        assert is_alive(process.pid, time.time()) is False
    assert is_alive(process.pid, time.time()) is False
