"""Schedules and alerts."""

from datetime import datetime
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from accounts_site import PAY, WRITE_OFF
from serving import wait_for
from sites import html

import surefoot
from surefoot.core.errors import UsageError
from surefoot.recipes.files import read_recipe, write_settings
from surefoot.recipes.format import Schedule
from surefoot.service.intake import Intake
from surefoot.service.library import Library
from surefoot.service.records import Records
from surefoot.service.schedules import Scheduler
from surefoot.store.opening import open_store


def at(text, fold=0):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo("Europe/Berlin"), fold=fold).timestamp()


@pytest.mark.parametrize(
    ("cron", "after", "times"),
    [
        ("0 7 * * *", at("2027-03-27 06:00"), ["03-27 07:00+0100", "03-28 07:00+0200"]),
        ("30 2 * * *", at("2027-03-27 23:00"), ["03-28 03:00+0200", "03-29 02:30+0200"]),
        ("30 2 * * *", at("2027-10-30 23:00"), ["10-31 02:30+0200", "11-01 02:30+0100"]),
        ("30 2 * * *", at("2027-10-31 02:10", fold=1), ["11-01 02:30+0100"]),
        ("0 * * * *", at("2027-10-31 01:30"), ["10-31 02:00+0200", "10-31 02:00+0100", "10-31 03:00+0100"]),
    ],
)
def test_times_are_right_across_daylight_saving(cron, after, times):
    found = islice(Schedule(cron=cron, timezone="Europe/Berlin").times_after(after), len(times))
    assert [each.strftime("%m-%d %H:%M%z") for each in found] == times


def test_after_downtime_a_missed_run_is_made_once_and_never_beside_the_last(chore, folder):
    schedules = [{"cron": "0 7 * * *", "timezone": "Europe/Berlin", "variables": {"payee": "Acme"}}]
    path = chore("pay", PAY, variables={"payee": None}, schedules=schedules)
    records = Records(open_store())
    library = Library(folder, ["PASSWORD"], records.typed_secrets)

    def runs_after_a_start_at(time):
        Scheduler(records, Intake(records, library, {})).start_what_is_due(library.chores(), at(time))
        return records.jobs.newest(10)

    assert runs_after_a_start_at("2027-05-01 08:00") == runs_after_a_start_at("2027-05-02 06:59") == []
    [missed] = runs_after_a_start_at("2027-05-09 12:00")
    assert missed.inputs == {"payee": "Acme"} and len(runs_after_a_start_at("2027-05-10 07:01")) == 1
    records.jobs.change(missed, status="done")
    [late, _] = runs_after_a_start_at("2027-05-10 07:02")
    records.jobs.change(late, status="done")
    assert len(runs_after_a_start_at("2027-05-10 07:03")) == 2
    whole = path.read_text()
    path.write_text("[")
    assert len(runs_after_a_start_at("2027-05-11 07:30")) == 2
    path.write_text(whole)
    assert len(runs_after_a_start_at("2027-05-11 09:00")) == 3


def test_a_broken_chore_alerts_once_and_again_when_it_recovers(api, chore, office, inbox):
    office.is_down, office.needs_a_login = True, False
    chore("tidy", WRITE_OFF, schedules=[{"cron": "* * * * * *"}])
    wait_for(lambda: len(api.runs(status="failed")) >= 3)
    office.is_down = False
    inbox.wait_for("tidy works again")
    assert (inbox.titles, len(office.written_off)) == (["tidy has failed", "tidy works again"], 3)


def test_an_alert_outlasts_a_service_that_is_down_and_keeps_page_text_inert(api, chore, inbox):
    inbox.route("POST", "/", html("", 500))
    chore("shout", 'fail("@everyone <!channel>\\nsecond line")')
    api.run("shout")
    wait_for(api.service.alerts.undelivered)
    del inbox.routes["POST", "/"]
    wait_for(lambda: not api.service.alerts.undelivered())
    text, link = inbox.posts()[-1]["message"].split("\n")
    assert "everyone" in text and "@everyone" not in text and "<!" not in text and link.startswith(api.url)


def test_new_data_alerts_if_asked(api, chore, office, inbox):
    program = 'done(data=[row["Invoice"] for row in rows()])'
    chore("watched", program, alert_on_new_data=True)
    chore("unwatched", program)
    for more in (0, 0, 1):
        office.add_overdue(more)
        last = [api.run(each) for each in ("unwatched", "watched")][-1]
    assert last["run_id"] in inbox.wait_for("watched has new data")["message"]
    assert inbox.titles == ["watched has new data"]


@pytest.mark.parametrize("comment", ["", "# ours\n"], ids=["as saved", "with a comment"])
def test_a_repair_is_kept_and_reported_once(api, office, folder, inbox, comment):
    office.needs_a_login = False
    path = folder / "tidy.yaml"
    assert surefoot.run("click Payments", url=office.url, save=path).status == "done"
    write_settings(path, {"schedules": [{"cron": "0 7 1 1 *"}]})
    path.write_text(before := path.read_text() + comment)
    office.menu = office.menu.replace("Payments", "Outgoing payments")
    first = api.run("tidy")
    assert ("left as it is" in inbox.wait_for("tidy was repaired")["message"]) == bool(comment)
    assert (path.read_text() == before) == bool(comment) and read_recipe(path).schedules
    assert "The recipe was repaired" in api.get(f"/runs/{first['run_id']}").text
    second = api.run("tidy")
    assert second["status"] == "done" and "The recipe was repaired" not in api.get(f"/runs/{second['run_id']}").text


def test_settings_are_changed_without_touching_the_rest_of_a_file(tmp_path):
    path = tmp_path / "chore.yaml"
    head, tail = (
        "# Ask Finance first.\nsurefoot: 3\nurl: https://a.example/\n",
        "\n# The chore\nprogram: |\n  done()  # all\n",
    )
    path.write_text(head + "schedules:\n  - cron: 0 7 * * *\n\n  - cron: 0 8 * * *\n" + tail)
    write_settings(path, {"schedules": [{"cron": "0 9 * * *"}]})
    assert path.read_text() == head + tail + "schedules:\n- cron: 0 9 * * *\n"
    path.chmod(0o600)
    write_settings(path, {"schedules": []})
    assert (path.read_text(), path.stat().st_mode & 0o777) == (head + tail, 0o600)
    path.write_text(flow := "{surefoot: 3, url: 'https://a.example/', program: done()}")
    with pytest.raises(UsageError, match="edit the file itself"):
        write_settings(path, {"alert_on_new_data": True})
    assert path.read_text() == flow


def test_learning_a_chore_again_keeps_its_settings_and_a_replay_obeys_them(office, folder):
    office.needs_a_login, path = False, folder / "tidy.yaml"
    surefoot.run("click Write off in the row INV-100", url=office.url, save=path)
    write_settings(path, {"confirm": True, "schedules": [{"cron": "0 7 * * *"}]})
    surefoot.run("open Payments, open Invoices and click Write off in the row INV-101", url=office.url, save=path)
    assert "Payments" in path.read_text() and read_recipe(path).schedules
    assert (surefoot.run(path).status, office.written_off) == ("needs_human", ["INV-100", "INV-101"])
