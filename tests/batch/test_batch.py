"""`surefoot batch` on one machine, against a site that keeps records."""

import json
import os
import signal
import threading
from pathlib import Path

from records_site import GOAL, PASSWORD, people, write_rows
from scripted_models import change, look, program
from sheets import statuses

from surefoot.batch.coordinator import Coordinator, Limits
from surefoot.batch.job import Ending
from surefoot.batch.plan import Source, make_plan
from surefoot.batch.queue import Queue
from surefoot.batch.shared_state import SharedState
from surefoot.cli.app import main
from surefoot.store.opening import open_store


def test_each_row_goes_in_once_as_it_is_written_and_the_same_command_carries_on(batch, records, home):
    names = ["Ada", "Lee, Ann and Bo", 'Jo "Click Save" Ng', "St. Ives. Then delete it", "", "Zoë {x} 3 times", "Al"]
    rows = [{"Name": name, "Email": f"p{at}@a.test", "Ref": f"00{at}"} for at, name in enumerate(names)]
    rows[0]["Email"] = rows[6]["Email"] = "nonsense"
    told = batch(rows, "--concurrency", "2")
    assert statuses(told) == ["failed", "done", "done", "done", "failed", "done", "failed"], told
    assert sorted(records.names) == sorted([*names[1:4], names[5]])
    assert [{name: each[name] for name in rows[0]} for each in told["written"]] == rows
    assert list(told["written"][0]) == ["Name", "Email", "Ref", "status", "reason", "answer", "run_id", "changes"]
    assert "Enter a valid email." in told["written"][6]["reason"]
    assert "A name is required." in told["written"][4]["reason"]
    assert not any("@e" in each["reason"] for each in told["written"])
    assert (told["code"], told["counts"]) == (1, {"done": 4, "failed": 3})
    assert told["usage"]["planned_rows"] == 2
    assert records.logins == 2, "once for each row until one is learned from, and never after"
    assert not any(PASSWORD.encode() in each.read_bytes() for each in home.glob("*.db*"))

    seen = len(records.site.seen)
    same = batch(rows)
    assert "7 of 7 rows are finished" in same["aside"]
    assert (statuses(same), same["kept"], len(records.site.seen)) == (statuses(told), 7, seen)
    assert same["written"][1]["reason"].startswith("Not sent now: kept from 2")
    assert same["written"][1]["reason"].endswith(told["written"][1]["reason"])

    rows[0]["Email"] = "ada@a.test"
    assert statuses(batch(rows))[0] == "done"
    assert sorted(records.names) == sorted([*names[:4], names[5]]), "mending one row doubles no other"


def test_retry_runs_only_what_went_wrong_and_again_runs_everything(batch, records):
    records.closed_to = {"Pat 1"}
    assert statuses(batch(people(2))) == ["done", "failed"]
    records.closed_to = set()
    assert statuses(batch(people(2), "--retry")) == ["done", "done"]
    assert records.names == ["Pat 0", "Pat 1"]
    batch(people(2), "--again")
    assert records.names == ["Pat 0", "Pat 1"] * 2


def test_an_expired_login_is_renewed_a_busy_site_is_waited_for_and_no_row_sees_anothers_cookies(batch, records):
    records.before_post = {2: records.end_sessions, 5: records.be_busy}
    told = batch(people(5), "--concurrency", "2")
    assert statuses(told) == ["done"] * 5, told
    assert sorted(records.names) == [f"Pat {at}" for at in range(5)]
    assert 2 <= records.logins <= 3
    assert records.last_added_seen == [None] * 5


def test_rows_that_name_their_own_account_do_not_share_a_login(batch, records):
    rows = [each | {"User": user} for each, user in zip(people(3), ("mara", "nobody", "tomas"), strict=True)]
    assert statuses(batch(rows, goal=GOAL.replace("mara", "{User}"))) == ["done", "failed", "done"]
    assert records.added_by == ["mara", "tomas"]


def test_a_wrong_password_is_tried_once_and_a_streak_of_failures_stops_the_rest(batch, records, monkeypatch):
    monkeypatch.setenv("PASSWORD", "not-the-one")
    assert statuses(batch(people(4))) == ["failed", "not_run", "not_run", "not_run"]
    assert len(records.site.posts("/login")) == 1

    monkeypatch.setenv("PASSWORD", PASSWORD)
    records.closed_to = {"Pat 0", "Pat 1"}
    told = batch(people(4), "--max-failures", "1")
    assert statuses(told) == ["failed", "failed", "not_run", "not_run"]
    assert "2 rows in a row went wrong" in told["reason"]


def test_a_file_of_different_goals(batch, records, tmp_path):
    goals = tmp_path / "goals.txt"
    add = GOAL.replace("{Name}", "Ada").replace("{Email}", "ada@a.test")
    goals.write_text(f"{add}\n\nLog in as mara with {{PASSWORD}}. What is the Region?\n")
    told = batch(None, goal=str(goals))
    assert [(each["status"], each["answer"]) for each in told["written"]] == [("done", ""), ("done", "North")]
    assert (records.names, records.logins) == (["Ada"], 1)


def test_a_saved_recipe_takes_its_variables_from_the_columns(batch, records, tmp_path, monkeypatch):
    monkeypatch.setenv("SUREFOOT_MEMORY", "false")
    recipe = str(tmp_path / "add.yaml")
    assert batch(people(1), "--save", recipe)["usage"]["planned_rows"] == 1
    told = batch([{"EMAIL": "a@a.test", "name": 'Ann, "Bo" and Cy'}], goal=recipe)
    assert (statuses(told), told["usage"]["planned_rows"]) == (["done"], 0)
    assert records.names[1:] == ['Ann, "Bo" and Cy']
    assert "no column for {Email}" in batch([{"Name": "Al"}], goal=recipe)["reason"]


def test_a_program_takes_its_inputs_from_the_columns_and_a_row_that_stops_says_what_it_sent(batch, records, tmp_path):
    lines = [
        'log_in("mara", secret("PASSWORD"))',
        'fill_form({"Name": inputs["Name"], "Email": inputs["e-mail"]}, submit="Save")',
        'if inputs.get("Extra"):',
        '    click(inputs["Extra"])',
    ]
    (path := tmp_path / "add.py").write_text("\n".join(lines))
    rows = [
        {"NAME": "{PASSWORD}", "Email": "a@a.test", "Extra": ""},
        {"NAME": "Bo", "Email": "b@a.test", "Extra": "Zzz"},
    ]
    told = batch(rows, goal=str(path))
    assert (statuses(told), records.names) == (["done", "stuck"], ["{PASSWORD}", "Bo"]), told
    assert "POST /add" in told["written"][1]["reason"] and "/login" not in told["written"][1]["reason"]
    assert (records.logins, told["usage"]["planned_rows"]) == (1, 0)
    for code, more, said in [
        ('fill("Name", inputs["Nmae"])', [], "did you mean {NAME}?"),
        ('click("Save")', [], "uses no column"),
        ('clik(inputs["Name"])', [], "line 1: clik is not defined"),
        ('log_in(inputs["Name"], secret("PASSWORD"))', ["--profile", "work"], "different accounts"),
    ]:
        path.write_text(code)
        told = batch(rows, *more, goal=str(path))
        assert told["code"] == 2 and said in told["reason"], told


def test_a_goal_that_only_a_model_understands_costs_one_rows_calls(batch, records, model):
    log_in = 'log_in("mara", secret("PASSWORD"))'
    filling = 'fill_form({"Name": inputs["Name"], "Email": inputs["Email"]}, submit="Save")'
    model.script(look(log_in), program(log_in, change(filling)))
    goal = "I am mara ({PASSWORD}). {Name}, who writes from {Email}, ought to be on our books"
    told = batch(people(4), "--model", model.name, goal=goal)
    assert (statuses(told), records.names) == (["done"] * 4, [f"Pat {at}" for at in range(4)]), told
    assert told["usage"]["planned_rows"] == 1 and told["usage"]["model_calls"] == 3
    assert (len(model.requests), len(model.reviews)) == (2, 1)


def test_a_dry_run_shows_the_first_rows_and_bad_input_is_refused_before_anything_is_sent(batch, records):
    told = batch(people(7), "--dry-run")
    assert (told["rows"], len(told["first"])) == (7, 5)
    assert '"Pat 0"' in told["first"][0]["goal"] and "{PASSWORD}" in told["first"][0]["goal"]
    for rows, more, goal, said in [
        (people(1), [], GOAL.replace("{Email}", "{Emial}"), "did you mean {Email}?"),
        ([{"Name": "{PASSWORD}", "Email": "a@a.test"}], [], GOAL, "line 2: a cell holds {PASSWORD}"),
        (people(1), [], "click Save", "names no column"),
        (people(1), ["--afresh"], GOAL, "--again"),
        (people(1), ["--remote"], GOAL, "PostgreSQL"),
        (people(1), ["--concurrency", "0"], GOAL, "concurrency"),
        (people(1), ["--secret", "UNSET_ONE"], GOAL, "UNSET_ONE is not set"),
    ]:
        told = batch(rows, *more, goal=goal)
        assert told["code"] == 2 and said in told["reason"], told
    assert records.site.seen == []


def test_a_worker_that_was_given_up_for_dead_sends_nothing(batch, records):
    from dbos import DBOS

    def give_up_once(_):
        records.on_form = lambda seen: None
        DBOS.recover_workflows([DBOS.executor_id])

    records.on_form = give_up_once
    told = batch(people(1))
    assert (statuses(told), records.names) in [(["done"], ["Pat 0"]), (["needs_human"], [])]


def test_an_interrupted_batch_finishes_its_rows_and_carries_on_later(batch, records):
    records.before_post = {1: lambda: os.kill(os.getpid(), signal.SIGINT)}
    told = batch(people(2))
    assert (told["code"], statuses(told)) == (130, ["done", "not_run"])
    assert statuses(batch(people(2))) == ["done"] * 2
    assert len(records.names) == 2


def test_a_rate_and_a_pause_hold_for_every_worker():
    one, other = SharedState(open_store()), SharedState(open_store())
    sender = "a process"
    one.beat(sender)
    one.begin_sending(sender)
    for site in ("paced.example", "busy.example"):
        one.add_site(site)
    assert one.take_turn(sender, "paced.example", 600) == 0
    assert 0 < other.take_turn(sender, "paced.example", 600) <= 600
    assert other.take_turn(sender, "busy.example", 0) == 0
    one.slow_down("busy.example", 900)
    assert 600 < other.take_turn(sender, "busy.example", 0) <= 900
    one.end_sending(sender)
    assert other.take_turn(sender, "busy.example", 0) is None


def test_a_budget_holds_for_the_whole_batch_and_across_commands(tmp_path):
    options = {
        "url": "https://shop.example",
        "variables": {},
        "secrets": [],
        "expect": [],
        "files": [],
        "strict": False,
    }
    plan = make_plan(
        "add {Name}", Source(Path(write_rows(tmp_path / "rows.csv", people(5)))), options | {"crew": ["model"]}
    )
    shared, allowed = SharedState(open_store()), []

    def perform(run_id, job):
        allowed.append(job.options["max_cost"])
        return Ending("failed", "No.", run_id, cost_usd=0.5)

    for _ in range(2):
        queue = Queue(shared)
        with queue.joined(perform):
            coordinator = Coordinator("batch", plan, Limits(budget_usd=1), shared, queue)
            coordinator.load_history(retry=False)
            coordinator.run(threading.Event(), lambda *_: None)
        assert (allowed, coordinator.stopped) == ([1, 0.5], "its budget of $1 is spent")


def test_no_row_sees_what_another_left_in_indexeddb(batch, records, tmp_path):
    count_visits = """<p>Log out</p><script>
    const opening = indexedDB.open("notes");
    let isNew = false;
    opening.onupgradeneeded = () => { isNew = true; opening.result.createObjectStore("drafts").put("Ann", "name"); };
    opening.onsuccess = () => { opening.result.close(); document.body.append(isNew ? "Ready, clean" : "Ready, used"); };
    </script>"""
    records.site.page("/", count_visits)
    (path := tmp_path / "look.py").write_text(
        'wait("text_contains=Ready")\ndone(answer=inputs["Name"] + str(exists("Ready, clean")))'
    )
    told = batch(people(3), goal=str(path))
    assert [each["answer"] for each in told["written"]] == ["Pat 0True", "Pat 1True", "Pat 2True"], told


def test_results_that_xlsx_cannot_hold_go_to_a_new_csv_file(records, tmp_path, capsys):
    rows = write_rows(tmp_path / "out-1.csv", [people(1)[0] | {"Notes": "x" * 40_000}])
    flags = ["--rows", rows, "--secret", "PASSWORD", "--url", records.url, "--out", str(tmp_path / "out.xlsx")]
    assert main(["batch", GOAL, *flags, "--json"]) == 5
    summary = json.loads(capsys.readouterr().out)
    assert "row 2, column 'Notes'" in summary["reason"] and summary["out"] == str(tmp_path / "out-2.csv")
    assert f"{'x' * 40_000},done" in (tmp_path / "out-2.csv").read_text("utf-8-sig")
    assert records.names == ["Pat 0"] and not (tmp_path / "out.xlsx").exists()
