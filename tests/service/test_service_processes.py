"""The commands, in processes of their own that are killed."""

import contextlib
import subprocess
import sys
import threading

import pytest
from accounts_site import PAY, WRITE_OFF
from postgres import postgres
from serving import command, served, wait_for


def kill_at_the_next_write(office, victims):
    """The site keeps the write, and its answer never arrives."""
    killed = threading.Event()

    def kill():
        office.on_write = lambda: None
        for each in victims():
            each.kill()
            each.wait()
        killed.set()

    office.on_write = kill
    return killed


def test_a_run_that_is_killed_goes_on_after_a_restart_and_makes_no_change_twice(chore, folder, office):
    chore("tidy", WRITE_OFF)
    chore("pay", PAY, variables={"payee": "Acme"})
    serve = ("serve", "--recipes", folder, "--secret", "PASSWORD")
    with served(*serve) as api:
        killed = kill_at_the_next_write(office, lambda: [api.process])
        tidy = api.start("tidy")
        assert killed.wait(90)
    with served(*serve) as api:
        run = api.at_rest(tidy)
        assert (run["status"], [each["status"] for each in run["changes"]]) == ("done", ["proved"] * 3)
        killed = kill_at_the_next_write(office, lambda: [api.process])
        pay = api.start("pay")
        assert killed.wait(90)
    with served(*serve) as api:
        run = api.at_rest(pay)
        assert (run["status"], run["changes"][0]["status"]) == ("needs_human", "unknown")
        assert "It went through" in api.get(f"/runs/{pay}").text
        assert api.answer(run, "settle", fate="accepted")["status"] == "done"
    assert (office.written_off, office.paid) == (["INV-100", "INV-101", "INV-102"], ["Acme"])


def test_a_worker_takes_over_from_one_that_died_and_its_downloads_reach_the_server(chore, folder, office, tmp_path):
    chore("tidy", WRITE_OFF + 'click("Report")', confirm=True)
    with postgres() as url, contextlib.ExitStack() as running:

        def worker(name):
            return running.enter_context(command("worker", SUREFOOT_STORE=url, SUREFOOT_HOME=str(tmp_path / name)))

        serve = ("serve", "--recipes", folder, "--secret", "PASSWORD", "--remote")
        api, first = running.enter_context(served(*serve, SUREFOOT_STORE=url, PASSWORD="")), worker("first")
        run = api.run("tidy")
        killed = kill_at_the_next_write(office, lambda: [first])
        api.post(f"/api/runs/{run['run_id']}/approve", json={"changes": run["question"]["changes"][:2]})
        assert killed.wait(90)
        worker("second")
        assert (api.at_rest(run["run_id"])["status"], office.written_off) == ("done", ["INV-100", "INV-101"])
        assert api.get(f"/api/runs/{run['run_id']}/downloads/report 1.csv").text == "invoice\nINV-100\n"
        for path in ("/", "/chores/tidy", f"/runs/{run['run_id']}", "/changes?q=inv-100"):
            assert "tidy" in api.get(path).text


@pytest.mark.parametrize(
    ("more", "words"),
    [
        (["--alert", "nonsense://token"], "not a URL that Apprise knows"),
        (["--secret", "NOT_SET"], "NOT_SET is not set"),
        (["--remote"], "PostgreSQL"),
        (["--public-url", "example.com/path"], "--public-url"),
    ],
)
def test_a_wrong_option_is_said_at_the_start(folder, more, words):
    line = [sys.executable, "-m", "surefoot", "serve", "--recipes", folder, "--port", "0", *more]
    ended = subprocess.run(line, capture_output=True, text=True)
    assert (ended.returncode, words in ended.stderr, "nonsense" in ended.stderr) == (2, True, False)


def test_a_store_has_one_service_and_a_printed_token_outlasts_it(folder):
    printed = []
    for _ in range(2):
        with served("serve", "--recipes", folder, SUREFOOT_TOKEN="") as api:
            printed.append(api.process.stdout.readline().split()[-1])
            assert api.get("/api/recipes", headers={"Authorization": f"Bearer {printed[0]}"}).json() == []
            with command("serve", "--recipes", folder, "--port", "0") as second:
                assert second.wait() == 2
    assert printed[0] == printed[1]


def test_the_demo_has_three_chores_that_work(home):
    with served("demo", "--serve") as api:
        runs = {each["name"]: api.run(each["name"]) for each in api.get("/api/recipes").json()}
        runs["stock-the-basket"] = api.answer(runs["stock-the-basket"])
        assert [each["status"] for each in runs.values()] == ["done"] * 3
        assert [each["status"] for each in runs["stock-the-basket"]["changes"]] == ["proved"] * 3
    wait_for(lambda: api.process.poll() == 0)
    assert not (home / "store.db").exists()
