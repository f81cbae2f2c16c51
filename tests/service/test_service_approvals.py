"""Runs that wait for a person."""

from accounts_site import PAY, WRITE_OFF


def statuses(run):
    return {each["label"][-7:]: each["status"] for each in run["changes"]}


def test_a_run_over_its_limit_waits_with_no_browser_and_outlasts_a_restart(start, chore, office, inbox):
    office.add_overdue(8)
    chore("tidy", WRITE_OFF)
    with start() as api:
        run = api.run("tidy")
        assert (run["status"], len(run["question"]["changes"]), office.written_off) == ("waiting", 11, [])
        assert api.service.records.jobs.get(run["run_id"]).worker is None
        assert f"{api.url}/runs/{run['run_id']}" in inbox.wait_for("tidy is waiting for you")["message"]
    with start() as api:
        assert api.at_rest(run["run_id"])["question"] == run["question"]
        assert (api.answer(run)["status"], len(office.written_off)) == ("done", 11)
    assert inbox.titles == ["tidy is waiting for you"]


def test_only_what_was_listed_and_approved_is_made(api, chore, office):
    chore("tidy", WRITE_OFF, confirm=True)
    run = api.run("tidy")
    office.add_overdue(1)
    here = f"/api/runs/{run['run_id']}/approve"
    assert api.post(here, json={"changes": ["Write off INV-103"]}).status_code == 422
    assert api.post(here, json={"changes": []}).status_code == 422
    assert api.post(here, json={"question": "another"}).status_code == 409
    run = api.answer(run, changes=["Write off INV-100", "Write off INV-102"])
    assert (run["status"], office.written_off) == ("done", ["INV-100", "INV-102"])
    assert statuses(run) == {"INV-100": "proved", "INV-101": "planned", "INV-102": "proved", "INV-103": "planned"}
    assert api.post(here).status_code == 409


def test_a_plan_of_which_nothing_is_left_is_asked_for_anew(api, chore, office):
    chore("tidy", WRITE_OFF, confirm=True)
    run = api.run("tidy")
    office.invoices = dict.fromkeys(office.invoices, "Paid") | {"INV-900": "Overdue"}
    run = api.answer(run)
    assert (run["status"], run["question"]["changes"], office.written_off) == ("waiting", ["Write off INV-900"], [])


def test_a_refusal_changes_nothing_and_raises_no_alarm(api, chore, office, inbox):
    chore("pay", PAY, variables={"payee": "Acme"}, confirm=True)
    run = api.answer(api.run("pay"), "refuse")
    assert (run["status"], run["reason"], office.paid) == ("failed", "A person refused it. Nothing was changed.", [])
    api.post("/alerts/test")
    inbox.wait_for("Surefoot can reach you")
    assert "pay has failed" not in inbox.titles


def test_a_program_with_no_blocks_asks_for_each_write_and_makes_each_once(api, chore, office):
    steps = 'click("Payments")\nfill_form({"Payee": "Acme"}, submit="Pay")\nfill_form({"Payee": "Birch"}, submit="Pay")'
    chore("pay", steps, confirm=True)
    run = api.run("pay")
    assert (run["question"]["kind"], run["question"]["fields"], office.paid) == ("step", {"Payee": "Acme"}, [])
    run = api.answer(run)
    assert (run["question"]["fields"], office.paid) == ({"Payee": "Birch"}, ["Acme"])
    assert (api.answer(run)["status"], office.paid) == ("done", ["Acme", "Birch"])


def test_the_servers_own_limit_holds_until_a_person_approves(start, chore, office):
    chore("tidy", WRITE_OFF)
    with start(options={"max_changes": 2}) as api:
        run = api.run("tidy")
        assert (run["status"], office.written_off) == ("waiting", [])
        assert (api.answer(run)["status"], len(office.written_off)) == ("done", 3)
