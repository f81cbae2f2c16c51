import json
import os
import subprocess
import sys

import pytest

from surefoot.cli.doctor import doctor


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("SUREFOOT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))


@pytest.fixture
def no_browser(monkeypatch):
    monkeypatch.setenv("SUREFOOT_BROWSER", "no-such-browser")


@pytest.fixture
def examine(capsys):
    def examine():
        code = doctor(json=True)
        report = json.loads(capsys.readouterr().out)
        assert report["ok"] is (code == 0)
        return code, report["checks"]

    return examine


def test_a_browser_is_all_that_is_needed(examine):
    code, checks = examine()
    assert code == 0
    assert checks["browser"]["found"].endswith("starts")
    assert "not cached" in checks["recall"]["found"]


def test_a_missing_recall_extra_is_a_note_that_says_how_to_get_it(examine, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    code, checks = examine()
    assert (code, checks["recall"]["status"]) == (0, "note")
    assert "pip install '.[recall]'" in checks["recall"]["fix"]


def test_a_missing_browser_is_an_error_with_a_fix(examine, no_browser):
    code, checks = examine()
    assert (code, checks["browser"]["status"]) == (5, "error")
    assert "SUREFOOT_BROWSER" in checks["browser"]["fix"]


def test_a_program_that_is_no_browser_does_not_start(examine, monkeypatch):
    monkeypatch.setenv("SUREFOOT_BROWSER", sys.executable)
    code, checks = examine()
    assert code == 5
    assert "does not start" in checks["browser"]["found"]
    assert "SUREFOOT_BROWSER" in checks["browser"]["fix"]


def test_a_sandbox_that_cannot_start_gets_its_own_fix(examine, monkeypatch, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text("#!/bin/sh\necho 'No usable sandbox!' >&2\nexit 1\n")
    browser.chmod(0o755)
    monkeypatch.setenv("SUREFOOT_BROWSER", str(browser))
    assert "user namespaces" in examine()[1]["browser"]["fix"]


def test_a_home_that_is_a_file_is_an_error(examine, no_browser, tmp_path):
    (tmp_path / "home").touch()
    home = examine()[1]["home"]
    assert home["status"] == "error"
    assert "SUREFOOT_HOME" in home["fix"]


@pytest.mark.parametrize(("user", "flags", "state"), [(0, "", "off"), (1000, "--no-sandbox", "off"), (1000, "", "on")])
def test_the_sandbox_is_reported(examine, no_browser, monkeypatch, user, flags, state):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    monkeypatch.setenv("SUREFOOT_BROWSER_ARGS", flags)
    assert examine()[1]["sandbox"]["found"].startswith(state)


@pytest.mark.parametrize("as_json", [False, True])
def test_keys_are_named_and_never_shown(no_browser, monkeypatch, capsys, as_json):
    monkeypatch.setenv("GROQ_API_KEY", "not-a-real-key")
    doctor(json=as_json)
    printed = "".join(capsys.readouterr())
    assert "GROQ_API_KEY" in printed
    assert "not-a-real-key" not in printed


def test_a_default_model_that_lacks_its_key_is_a_warning(examine, no_browser, monkeypatch):
    assert "surefoot model" in examine()[1]["model"]["fix"]
    monkeypatch.setenv("SUREFOOT_MODEL", "anthropic:claude-haiku-5-5")
    assert "ANTHROPIC_API_KEY" in examine()[1]["model"]["fix"]


def test_importing_it_loads_nothing_heavy():
    script = "import sys, surefoot.cli.doctor; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"playwright", "pydantic", "rich", "onnxruntime"}.isdisjoint(loaded)
