"""`surefoot run` and `surefoot exec`, as whole processes."""

import os
import subprocess
import sys

FORM = "<form method=post action=/save><label>Nick <input name=nick></label><button>Save</button></form>"


def python(*arguments, given="", **environment):
    return subprocess.run(
        [sys.executable, "-W", "error", *arguments],
        input=given,
        capture_output=True,
        encoding="cp1252",
        env=os.environ | {"PYTHONIOENCODING": "cp1252"} | environment,
    )


def test_a_program_from_standard_input_prints_to_any_pipe_and_loads_no_model(site):
    code = (
        f'navigate("{site.page("/", FORM)}")\nfill_form({{"Nick": inputs["who"]}}, submit="Save")\nprint(inputs["who"])'
    )
    ended = python("-X", "importtime", "-m", "surefoot", "exec", "-", "--var", "who=Łukasz", given=code)
    assert ended.returncode == 0 and site.posts() == [{"nick": "Łukasz"}]
    assert ended.stdout.startswith("\\u0141ukasz\ndone:") and "Warning" not in ended.stderr
    imported = [line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()]
    assert not {"pydantic_ai", "onnxruntime", "dbos", "mcp", "rich", "jinja2"} & set(imported)
    assert imported.index("playwright.async_api") < imported.index("cyclopts")  # it has a head start


def test_a_prelaunch_that_is_not_used_launches_no_browser_and_leaves_no_trace(tmp_path):
    (browser := tmp_path / "browser").write_text(f"#!/bin/sh\ntouch {tmp_path}/started")
    browser.chmod(0o700)
    ended = python("-m", "surefoot", "run", "click Save", SUREFOOT_BROWSER=str(browser))
    assert (ended.returncode, len(ended.stderr.splitlines())) == (2, 1) and not (tmp_path / "started").exists()


def test_a_browser_can_start_before_most_of_surefoot_is_imported():
    loaded = python("-c", "import sys; from surefoot import Browser; print(*sys.modules)").stdout.split()
    assert "surefoot.browser.engine" in loaded and not {"surefoot.actions", "surefoot.agent"} & set(loaded)


def test_prints_come_between_the_steps_and_files_go_where_they_are_told(site, tmp_path):
    code = "print('one')\nfill('Nick', 'a')\nprint('two')\nprint(download())\ndone(typed_only=True)"
    arguments = ["exec", "-", "--url", site.page("/", FORM), "--downloads", str(tmp_path / "files")]
    command = [sys.executable, "-m", "surefoot", *arguments]
    said = subprocess.run(command, input=code, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
    firsts = [line.split()[0] for line in said.splitlines() if not line.startswith(" ")]
    assert firsts[firsts.index("one") :] == ["one", "program:", "two", "program:", "page.pdf", "done:", "run"], said
    assert (tmp_path / "files/page.pdf").read_bytes().startswith(b"%PDF")
