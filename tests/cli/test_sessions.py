"""The session commands, each passed to a real session's process."""

import io
import json
import os
import re
import shlex
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from invoices import WRITE_OFF, Invoices
from mcp_client import call, connected
from scripted_models import program

from surefoot.__main__ import main
from surefoot.cli.app import SESSION_COMMANDS as COMMANDS
from surefoot.cli.session.client import SessionFiles
from surefoot.demo import serve
from surefoot.mcp.tools import TOOLS

SHOP = """<title>Shop</title><form method=post action=/save><label>Note <input name=note></label><button>Save</button></form>
<table><tr><th>Name</th><th>Price</th></tr><tr><td>Kettle</td><td>30</td></tr><tr><td>Mug, large</td><td>8</td></tr></table>
<button>Dead</button>"""


@dataclass
class Said:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="module")
def lasting_home(tmp_path_factory):
    """Too long for the path of a socket. One session serves most of the tests."""
    folder = tmp_path_factory.mktemp("sessions") / ("long" * 30)
    yield folder
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUREFOOT_HOME", str(folder))
        for each in folder.glob("sessions/*.sock"):
            main(["close", "--session", each.stem])


@pytest.fixture
def surefoot(home, lasting_home, monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("SUREFOOT_HOME", str(lasting_home))
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: Said(main(arguments), *capsys.readouterr())


@pytest.fixture
def shop(surefoot, site):
    opened = surefoot("open", site.page("/", SHOP))
    assert opened.code == 0, opened
    return opened


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_session_is_seen_worked_and_read(surefoot, shop, site):
    assert "Kettle | 30" in shop.out
    note = next(each["ref"] for each in surefoot("observe", "--json").json["elements"] if each["name"] == "Note")
    assert "Mug, large | 8" in surefoot("find", "Mug").out
    assert surefoot("extract", "the table").out == 'Name,Price\nKettle,30\n"Mug, large",8\n'
    assert surefoot("think", "--json").json["page_type"] == "content"
    assert surefoot("act", "fill", f"target={note}", "text=[1], and then click Dead").code == 0
    saved = surefoot("act", "click Save")
    assert saved.code == 0 and "POST /save -> 200" in saved.out and "Thank you." in saved.out
    assert site.posts() == [{"note": "[1], and then click Dead"}]


def test_files_secrets_and_input_are_the_callers(surefoot, shop, site, tmp_path, monkeypatch):
    assert (
        surefoot("extract", "--out", "rows.json").code == surefoot("screenshot", "--marks", "--out", "a.png").code == 0
    )
    assert json.loads((tmp_path / "rows.json").read_text())[0] == {"Name": "Kettle", "Price": "30"}
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    monkeypatch.setenv("CODE", "s3cr3t-value")
    monkeypatch.setattr("sys.stdin", io.StringIO("fill Note with {CODE}\njs: document.forms[0].note.value\nclick Save"))
    ran = surefoot("chain", "-", "--secret", "CODE", "--json")
    assert ran.json["status"] == "all_success" and "s3cr3t" not in ran.out
    assert site.posts() == [{"note": "s3cr3t-value"}]


def test_context_outlives_navigation_and_a_run_carries_on(surefoot, shop, site):
    surefoot("context", "set", "note", "-5 degrees")
    surefoot("open", site.elsewhere)
    assert surefoot("context", "get", "note").out == "-5 degrees\n"
    ran = surefoot("run", 'fill Note with "{note}" and click Save', "--session", "default", "--json")
    assert ran.json["status"] == "done" and site.posts() == [{"note": "-5 degrees"}]
    assert surefoot("context", "get-all", "--json").json == {"context": {"note": "-5 degrees"}}
    assert surefoot("context", "clear").code == 0 and surefoot("context", "get", "note").code == 1


def test_a_program_runs_in_the_page_and_leaves_its_variables(surefoot, shop, site, tmp_path, monkeypatch):
    (tmp_path / "total.py").write_text('total = sum(number(row["Price"]) for row in rows())\nprint("total", total)')
    assert surefoot("exec", "total.py", "--session", "default").out.startswith("total 38")
    monkeypatch.setattr(
        "sys.stdin", io.StringIO('fill_form({"Note": f"{total:.0f} {inputs[\'unit\']}"}, submit="Save")')
    )
    ran = surefoot("exec", "-", "--session", "default", "--var", "unit=<b>EUR</b>", "--json")
    assert (ran.code, ran.json["status"], site.posts()) == (0, "done", [{"note": "38 <b>EUR</b>"}])


def test_each_run_has_its_callers_model_and_folder(surefoot, shop, model, tmp_path, monkeypatch):
    model.script(program('done(data=[{"Name": row["Name"]} for row in rows()])'))
    monkeypatch.setenv("SUREFOOT_MODEL", model.name)
    arguments = ["run", "what is for sale?", "--crew", "model", "--session", "default", "--out", "names.csv"]
    assert surefoot(*arguments).code == 0 and "Kettle" in (tmp_path / "names.csv").read_text()
    monkeypatch.delenv("SUREFOOT_MODEL")
    assert "none is named" in surefoot(*arguments).err


def test_what_changed_between_two_commands_is_told_once(surefoot, site):
    due, shown = threading.Event(), threading.Event()
    site.page("/news", lambda _: due.wait(30) and "")
    site.page("/shown", lambda _: shown.set() or "")
    news = "<script>const image = new Image(); image.onerror = () => { say('Parcel dispatched'); fetch('/shown') }</script>"
    surefoot("open", site.page("/", SHOP + news))
    assert not surefoot("act", "evaluate", "js=image.src = '/news'").err
    due.set()
    assert shown.wait(30)
    told = surefoot("find", "Mug", "--json")
    assert told.json["meanwhile"] == ["+ Parcel dispatched"] and "since the last command" in told.err
    assert not surefoot("find", "Mug").err


def test_a_letter_that_the_pipe_cannot_carry_loses_nothing(surefoot, site):
    surefoot("open", site.page("/", "<p>Łódź for Zoë</p>"))
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    ended = subprocess.run([sys.executable, "-m", "surefoot", "observe"], capture_output=True, env=environment)
    assert ended.returncode == 0 and "\\u0141ód\\u017a for Zoë" in ended.stdout.decode("cp1252")


async def test_each_rows_page_is_followed_from_the_shell_and_over_mcp(surefoot, browser, site, tmp_path):
    teas = {"Assam": "India", "Sencha": "Japan", "Keemun": "China"}
    for name, origin in teas.items():
        site.page(f"/{name}", f"<h1>{name}</h1><dl><dt>Origin<dd>{origin}</dl>")
    rows = "".join(f"<tr><td><a href=/{name}>{name}</a><td>4" for name in teas)
    surefoot("open", site.page("/", f"<table><tr><th>Name<th>Price{rows}</table>"))
    expected = "name,origin\nAssam,India\nSencha,Japan\nKeemun,China"
    ended = surefoot("extract", "teas: name, origin", "--follow", "--out", "teas.csv")
    assert ended.code == 0 and "3/3" in ended.err and (tmp_path / "teas.csv").read_text("utf-8-sig").strip() == expected
    async with connected(browser) as client:
        await call(client, "open", url=site.url)
        assert (await call(client, "extract", what="teas: name, origin", follow=True))[1].endswith(expected)


def test_a_list_that_may_go_on_leaves_the_old_file_until_its_pager_is_named(surefoot, site, tmp_path):
    def page(seen):
        pager = "" if seen.fields else "<a href=?oldal=2>Tovább</a>"
        return f"<table><tr><th>Név<th>Ár<tr><td>Tea {seen.fields.get('oldal', 1)}<td>4</table>{pager}"

    (tmp_path / "teas.json").write_text("[]")
    surefoot("open", site.page("/", page))
    assert surefoot("extract", "--all-pages", "--out", "teas.json").code != 0
    assert (tmp_path / "teas.json").read_text() == "[]"
    assert surefoot("extract", "--next", "Tovább", "--out", "teas.json").code == 0
    assert [each["Név"] for each in json.loads((tmp_path / "teas.json").read_text())] == ["Tea 1", "Tea 2"]


def test_what_did_not_happen_exits_non_zero_with_one_object(surefoot, shop):
    for arguments, code, said in [
        (["act", "click Dead"], 1, "no effect"),
        (["act", "click @e99999"], 1, "@e99999"),
        (["act", "fill", "target=Note"], 2, "text"),
        (["find", "98765"], 1, "matches"),
        (["open", "/missing"], 1, "404"),
        (["open", "/", "--device", "Pixel 7"], 2, "close it first"),
        (["loop", "--expect", "text_contains=Ready", "--max-steps", "1"], 1, "max_steps_reached"),
        (["chain", "missing.txt"], 2, "cannot be read"),
        (["context", "set", "alone"], 2, "KEY VALUE"),
        (["observe", "--nonsense"], 2, "nonsense"),
        (["observe", "--session", "nobody"], 2, "no session 'nobody'"),
        (["observe", "--session", "../up"], 2, "takes a name"),
    ]:
        ended = surefoot(*arguments, "--json")
        assert ended.code == code and said in json.dumps(ended.json), (arguments, ended)


def test_only_the_owner_can_reach_the_socket(shop):
    place = SessionFiles("default")
    assert place.folder.stat().st_mode & 0o077 == place.socket.stat().st_mode & 0o077 == 0


def test_hanging_up_stops_the_command_and_keeps_the_session(surefoot, shop, site):
    looked = threading.Event()
    site.page("/look", lambda _: looked.set() or "")
    waiting = ["loop", "--expect", "js=fetch('/look') && false", "--max-steps", "9999", "--interval", "0.1"]
    with subprocess.Popen([sys.executable, "-m", "surefoot", *waiting], stderr=subprocess.DEVNULL) as caller:
        assert looked.wait(30)
        caller.kill()
    assert "Kettle" in surefoot("observe").out


def test_a_command_is_passed_on_without_the_slow_imports(shop):
    code = "import sys; from surefoot.__main__ import main; main(); print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code, "observe"], capture_output=True, text=True).stdout.split()
    assert "Kettle" in printed and not {"cyclopts", "pydantic", "playwright", "asyncio", "rich"} & set(printed)


def test_every_command_is_in_the_help(capsys):
    for command in COMMANDS:
        assert main([command, "--help"]) == 0 and "--session" in capsys.readouterr().out


async def test_the_three_surfaces_say_the_same(surefoot, browser, page, site):
    offered = {name for name in dir(page) if not name.startswith("_")} | {"open"}
    assert set(COMMANDS) <= offered and set(TOOLS) == {*COMMANDS, "run", "exec", "wait", "stop"} - {"context"}

    def plain(said):
        """A session that has seen other pages gives other numbers."""
        return re.sub(r"@e\d+", "@e", str(said)).strip()

    url = site.page("/", SHOP)
    await page.do("navigate", url=url)
    surefoot("open", url)
    async with connected(browser) as client:
        await call(client, "open", url=url)
        for command, *words in [
            ["observe"],
            ["think"],
            ["find", "Kettle"],
            ["act", "click Dead"],
            ["act", "click 98765"],
            ["act", "fill Note with hello, then click Save"],
        ]:
            in_python, in_the_shell = await getattr(page, command)(*words), surefoot(command, *words)
            failed, over_mcp = await call(client, command, **dict(zip(["words"], words, strict=False)))
            assert plain(in_python) == plain(in_the_shell.out) == plain(over_mcp)
            assert failed == bool(in_the_shell.code)
    assert site.posts() == [{"note": "hello"}] * 3


# These end the session, so they come last.


def test_an_approval_is_asked_at_the_callers_terminal(surefoot, shop, site, monkeypatch):
    assert surefoot("act", "click Save", "--confirm").code == 4
    typed = io.StringIO("n\ny\n")
    typed.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", typed)
    declined = surefoot("act", "click Save")
    assert declined.code and "Go ahead?" in declined.err and not site.posts()
    assert surefoot("act", "click Save").code == 0 and len(site.posts()) == 1
    assert surefoot("close").code == 0


@pytest.mark.parametrize("page", ["docs/sessions.md", "skills/surefoot/SKILL.md"])
def test_the_commands_in_the_docs_run(surefoot, page, monkeypatch):
    blocks = re.findall(r"^```sh\n(.*?)^```", (Path(__file__).parents[2] / page).read_text("utf-8"), re.S | re.M)
    with serve() as demo:
        script = "".join(blocks).replace("https://shop.example", demo.url)
        commands = re.findall(r"^(surefoot .*?)(?: <<'EOF'\n((?s:.*?))^EOF)?$", script, re.M)
        assert len(commands) > 5
        for line, given in (each for each in commands if each[0] != "surefoot close"):  # the next test has a use for it
            monkeypatch.setattr("sys.stdin", io.StringIO(given))
            ended = surefoot(*shlex.split(line, comments=True)[1:])
            assert ended.code == 0, (line, ended)


@pytest.mark.skipif(sys.platform != "linux", reason="asks the socket for its process")
def test_a_session_that_died_or_idled_is_reported(surefoot, shop, site):
    place = SessionFiles("default")
    with place.connect() as line:
        line.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, True)
        request = {"command": "think", "words": [], "options": {}, "json": False, "model_settings": {}}
        line.sendall(json.dumps(request).encode() + b"\n")
        host = struct.unpack("3i", line.recvmsg(1, 64)[1][0][2])[0]
    assert host > 1  # a kernel that cannot tell says 0, which would mean our whole group
    os.kill(host, signal.SIGKILL)
    os.waitpid(host, 0)
    dead = surefoot("observe")
    assert dead.code == 5 and "has died" in dead.err
    again = surefoot("open", site.url, "--idle", "0.1")
    assert again.code == 0 and "has died" in again.err and "a new one" in again.err
    until(lambda: not place.socket.exists())
    assert "with no command" in surefoot("observe").err
    surefoot("close")
    assert surefoot("observe").code == 2


def test_a_session_gives_changes_and_holds_its_limit(surefoot, site, tmp_path):
    invoices, here = Invoices(site), ("--session", "limited")
    (tmp_path / "chore.py").write_text(WRITE_OFF)
    assert surefoot("open", invoices.url, "--max-changes", "0", *here).code == 0
    assert surefoot("act", "click Write off in the row INV-100", "--deny", "ads.example", *here).code == 4
    held = surefoot("exec", "chore.py", *here)
    assert (held.code, held.out.count(" planned  Write off INV-"), invoices.sent) == (4, 3, [])
    made = surefoot("exec", "chore.py", "--max-changes", "3", "--json", *here).json
    assert [each["status"] for each in made["changes"]] == ["accepted"] * 3
    assert len(surefoot("changes", "--recipe", "chore.py", "--site", site.url, "--json").json["changes"]) == 3
    assert surefoot("close", *here).code == 0


def test_text_that_xlsx_cannot_hold_is_printed_instead(surefoot, site, tmp_path):
    surefoot("open", site.page("/long", f"<p>{'word ' * 100}</p>" * 80))
    read = surefoot("extract", "--format", "text", "--out", "a.xlsx")
    assert read.code == 5 and "row 2, column 'value'" in read.err and not (tmp_path / "a.xlsx").exists()
    assert read.out.count("word") == 8000
