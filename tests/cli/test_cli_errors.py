"""Whatever is wrong gets one clear line and the contract's exit code, with no traceback."""

import json
import socket

import pytest

from surefoot.api.chain import read_steps
from surefoot.cli.app import main
from surefoot.core.errors import UsageError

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
        (["click Save", *URL, "--model-mode", "choice"], "vision"),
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


@pytest.mark.parametrize(
    ("text", "said"),
    [("[" * 100_000, "too deeply"), ("[" * 900 + "]" * 900, "too deeply"), ('{"maximum": 1e999999999}', "1e999999999")],
    ids=["deeper than Python", "deeper than the limit", "infinite"],
)
def test_json_that_cannot_be_worked_with(capsys, tmp_path, text, said):
    (tmp_path / "schema.json").write_text(text)
    code, result, _ = run(capsys, "read it", *URL, "--schema", str(tmp_path / "schema.json"))
    assert code == 2 and said in result["reason"]
    with pytest.raises(UsageError, match=said):
        read_steps(text)


@pytest.mark.parametrize(
    ("code", "said"),
    [('click("Save"', "line 1"), ('x = 1\nclik("Save")', "line 2: clik is not defined"), (None, "cannot be read")],
)
def test_a_bad_program_is_refused_before_a_browser_starts(capsys, monkeypatch, tmp_path, code, said):
    monkeypatch.setenv("SUREFOOT_BROWSER", "/no/such/browser")
    if code:
        (tmp_path / "chore.py").write_text(code)
    assert main(["exec", str(tmp_path / "chore.py"), *URL, "--json"]) == 2
    assert said in json.loads(capsys.readouterr().out)["reason"]
