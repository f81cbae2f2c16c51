"""Whatever is wrong gets one clear line and the contract's exit code, with no traceback."""

import json
import socket

import pytest

from surefoot.cli.app import main

URL = ["--url", "about:blank"]


def run(capsys, *arguments):
    code = main(["run", *arguments, "--json"])
    out, err = capsys.readouterr()
    assert "Traceback" not in err
    result = json.loads(out)
    assert "\n" not in result["reason"]
    return code, result, err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["click Save", "--url", "http://"], "not a URL"),
        (["click Save", "--url", "not a url"], "not a URL"),
        (["click Save", "--url", "ftp://localhost"], "not a URL"),
        (["click Save", "--url", "http://localhost:port"], "not a URL"),
        (["click Save"], "--url"),
        (["  ", *URL], "the goal is empty"),
        (["type {UNSET_KEY}", *URL, "--secret", "UNSET_KEY"], "UNSET_KEY is not set"),
        (["type {NAME}", *URL], "--var NAME"),
        (["click Save", *URL, "--file", "absent.pdf"], "absent.pdf"),
        (["click Save", *URL, "--expect", "colour=red"], "KIND=VALUE"),
        (["click Save", *URL, "--max-steps", "0"], "steps"),
        (["click Save", *URL, "--pace", "slow"], "--pace"),
        (["click Save", *URL, "--nonsense"], "--nonsense"),
    ],
)
def test_bad_arguments_are_said_before_a_browser_starts(capsys, monkeypatch, arguments, said):
    monkeypatch.setenv("SUREFOOT_BROWSER", "/no/such/browser")
    code, result, err = run(capsys, *arguments)
    assert (code, result["status"]) == (2, "error")
    assert said in result["reason"] and len(err.splitlines()) == 1


def test_a_missing_browser(capsys, monkeypatch):
    monkeypatch.setenv("SUREFOOT_BROWSER", "/no/such/browser")
    code, result, _ = run(capsys, "click Save", *URL)
    assert (code, result["status"]) == (5, "error") and "/no/such/browser" in result["reason"]


def test_an_unreachable_host(capsys):
    with socket.socket() as deaf:  # ours, and not listening
        deaf.bind(("127.0.0.1", 0))
        code, result, _ = run(capsys, "click Save", "--url", f"127.0.0.1:{deaf.getsockname()[1]}")
    assert (code, result["status"]) == (1, "failed") and "could not be reached" in result["reason"]
