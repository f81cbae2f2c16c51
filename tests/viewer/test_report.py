"""A run afterwards, as a page and an animation; and in a terminal."""

import base64
import io
import re
import sys

import pytest
from invoices import WRITE_OFF, Invoices
from PIL import Image
from playwright.async_api import expect
from scripted_models import change, program
from sites import html

from surefoot.cli.app import main
from surefoot.cli.progress import show_event, show_result
from surefoot.core.events import Event
from surefoot.core.outcome import Message, Outcome, Step
from surefoot.core.result import Result
from surefoot.store.opening import open_store

FORM = """<form method=post action=/save style="margin-top: 2000px">
<input name=key aria-label=Key style="width: 300px; height: 60px"> <button>Save</button></form>"""
SAVED = "<p role=status>Saved &lt;img src=x onerror=alert(1)&gt;</p>"


def pixels(encoded, colour):
    image = Image.open(io.BytesIO(base64.b64decode(encoded))).convert("RGB")
    near = lambda found: max(abs(a - b) for a, b in zip(found, colour, strict=True)) < 40  # noqa: E731
    return sum(count for count, found in image.getcolors(1 << 24) if near(found))


async def test_the_report_stands_alone_marks_targets_and_holds_no_secret(page, site, tmp_path):
    site.route("POST", "/save", SAVED)
    result = await page.run(
        "set Key to {KEY} and click Save", url=site.page("/", FORM), secrets={"KEY": "k-1234-abcd"}, screenshots=True
    )
    for name in ("run.html", "run.gif"):
        assert main(["report", result.run_id, "--out", str(tmp_path / name)]) == 0
    written = (tmp_path / "run.html").read_text()
    assert "k-1234-abcd" not in written
    before_typing, after_typing, _ = re.findall(r"webp;base64,([^\"]+)", written)
    assert pixels(before_typing, (240, 68, 56)) > 1_000, "the target, far down the page, is ringed"
    assert pixels(before_typing, (0, 0, 0)) < 1_000 < 300 * 50 < pixels(after_typing, (0, 0, 0))
    with Image.open(tmp_path / "run.gif") as animation:
        assert animation.n_frames == 3

    shown, asked = page._window.tab.page, len(site.seen)
    await shown.set_viewport_size({"width": 360, "height": 700})
    await shown.set_content(written)
    await expect(shown.get_by_label("Verdict")).to_contain_text("POST /save -> 200")
    await expect(shown.get_by_label("Verdict")).to_contain_text("Saved <img src=x onerror=alert(1)>")
    await expect(shown.locator("img")).to_have_count(3)
    assert await shown.evaluate("document.documentElement.scrollWidth") <= 360
    assert len(site.seen) == asked


async def test_the_report_tells_of_hand_overs_cost_and_an_interruption(page, site, model, tmp_path, capsys):
    model.script(program(change('click("Save")')))
    result = await page.run("click Keep", url=site.page("/", FORM), model=model.name)
    assert result.steps[-1].cost_usd > 0
    assert main(["report", "last", "--out", str(out := tmp_path / "run.html")]) == 0
    assert f"builtin hands over to {model.name}" in out.read_text()
    assert f"<td>{model.name}</td>" in out.read_text()
    assert "<img" not in out.read_text()

    open_store().runs.record(result.run_id, status="interrupted", state={"spent": {"seconds": 41.0}})
    assert main(["report", "last", "--out", str(out)]) == 0
    assert "The run has not ended" in out.read_text()
    assert "<dd>41" in out.read_text()

    for run_id, name, said in [
        ("last", "a.gif", "--screenshots"),
        ("last", "a.pdf", ".html"),
        ("x", "a.html", "no run"),
    ]:
        assert main(["report", run_id, "--out", str(tmp_path / name)]) == 2
        assert said in capsys.readouterr().err
        assert not (tmp_path / name).exists()


async def test_the_report_lists_the_changes_as_text_even_of_a_run_that_was_cut_off(page, site, tmp_path):
    invoices = Invoices(site, 2)
    invoices["&lt;i&gt;INV-7"] = "Overdue"
    invoices.on_write = lambda key: invoices.keep(key) if key in invoices else html("No", 403)
    result = await page.exec(WRITE_OFF, url=invoices.url)
    shown, out = page._window.tab.page, tmp_path / "run.html"
    for status in (result.status, "interrupted"):
        open_store().runs.record(result.run_id, status=status)
        assert main(["report", "last", "--out", str(out)]) == 0
        await shown.set_content(out.read_text())
        await expect(shown.get_by_label("Changes").locator("tr")).to_have_text(
            ["Proved Write off INV-100", "Proved Write off INV-101", re.compile(r"Refused\s+Write off <i>INV-7.*403")]
        )


@pytest.mark.parametrize(
    ("terminal", "no_color", "coloured"), [(True, "", True), (True, "1", False), (False, "", False)]
)
def test_a_terminal_shows_steps_and_a_table(monkeypatch, terminal, no_color, coloured):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, stream)
    monkeypatch.setenv("NO_COLOR", no_color)
    monkeypatch.setenv("TERM", "xterm")
    outcome = Outcome("click", 'clicked "Save"', messages=[Message("[red]Saved\x1b[2J")])
    show_event(Event("success", step=Step("builtin", "click", {}, outcome, seconds=0.42, cost_usd=0.0021)), False)
    show_result(
        Result("r1", "done", "Read.", data=[{"Name": "[b]Tea", "Price": 4}, {"Name": "Cake\x07", "Price": None}])
    )
    assert ("\x1b" in stream.getvalue()) == coloured
    lines = [line.split() for line in re.sub(r"\x1b\[[\d;]*m", "", stream.getvalue()).splitlines() if "──" not in line]
    assert list(map(" ".join, lines))[:6] == [
        'builtin: clicked "Save" (0.4 s, $0.0021)',
        "message: [red]Saved[2J",
        "done: Read.",
        "Name Price",
        "[b]Tea 4",
        "Cake",
    ]
