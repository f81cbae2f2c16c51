"""Starting, following and stopping runs, and what the API refuses."""

import json
import subprocess
import sys
import threading
from pathlib import Path

import httpx2
from accounts_site import PASSWORD, PAY, WRITE_OFF
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from serving import TOKEN, wait_for


def test_a_run_gives_the_result_of_the_command_and_its_data_and_downloads(api, chore, office):
    chore("tidy", WRITE_OFF + 'click("Report")\ndone(data=[{"name": "=1+1"}])')
    preview = api.run("tidy", dry_run=True)
    assert ([each["status"] for each in preview["changes"]], office.written_off) == (["planned"] * 3, [])
    run = api.run("tidy")
    assert (run["status"], [each["status"] for each in run["changes"]]) == ("done", ["proved"] * 3)
    here = f"/api/runs/{run['run_id']}"
    assert api.get(f"{here}/data").json() == run["data"] == [{"name": "=1+1"}]
    assert "'=1+1" in api.get(f"{here}/data", params={"format": "csv"}).text
    assert api.get(f"{here}/downloads").json() == ["report 1.csv"]
    download = api.get(f"{here}/downloads/report 1.csv")
    assert (download.text, download.headers["Content-Disposition"][:11]) == ("invoice\nINV-100\n", "attachment;")
    assert api.get(f"{here}/downloads/..%2F..%2Fstore.db").status_code == 404
    assert [each["run_id"] for each in api.runs(recipe="tidy")] == [run["run_id"], preview["run_id"]]


def test_an_idempotency_key_starts_one_run(api, chore, office):
    chore("pay", PAY, variables={"payee": None})

    def send(payee):
        return api.post("/api/recipes/pay/runs", json={"variables": {"payee": payee}}, headers={"Idempotency-Key": "k"})

    first = send("Acme").json()["run_id"]
    assert api.at_rest(first)["status"] == "done"
    assert (send("Acme").json()["run_id"], send("Other").status_code) == (first, 409)
    assert (office.paid, len(api.runs())) == (["Acme"], 1)


def test_an_input_is_only_text_and_a_password_in_a_file_is_not_shown(api, chore, office):
    chore("pay", PAY, variables={"payee": None}, goal="Pay {payee}")
    assert (api.run("pay", variables={"payee": "{PASSWORD}"})["status"], office.paid) == ("done", ["{PASSWORD}"])
    chore("careless", 'log_in("ada", "hunter2-x")\nlog_in("bob", inputs["word"])', variables={"word": "tiger-77x"})
    for path in ("/chores/careless", "/api/recipes"):
        text = api.get(path).text
        assert "careless" in text and "hunter2-x" not in text and "tiger-77x" not in text


def test_bad_requests_are_refused_before_they_are_queued(api, chore, office, folder, monkeypatch):
    chore("pay", PAY, variables={"payee": None})
    chore("anywhere", PAY, variables={"payee": "x", "host": "a"}, url="https://{host}.example/")
    chore("greedy", PAY, variables={"payee": "x"}, secrets=["PASSWORD", "HOME@evil.example"])
    for name, body, status, words in (
        ("pay", {}, 422, "needs a value for the input payee"),
        ("pay", {"variables": {"paye": "x"}}, 422, "did you mean payee"),
        ("pay", {"variables": {"payee": ["x"]}}, 422, "payee"),
        ("pay", {"variables": {"payee": "x" * 100_001}}, 422, "the limit is 100,000"),
        ("pay", {"variables": {"payee": "x" * 1_000_001}}, 413, "Too Large"),
        *(
            ("pay", {"variables": {"payee": "x"}, each: "1"}, 422, each)
            for each in ("max_changes", "secrets", "url", "files")
        ),
        ("missing", {}, 404, "no chore"),
        ("anywhere", {}, 409, "site written out"),
        ("greedy", {}, 409, "needs the secret HOME"),
    ):
        response = api.post(f"/api/recipes/{name}/runs", json=body)
        assert (response.status_code, words in response.text) == (status, True), response.text
        assert str(folder) not in response.text
    monkeypatch.setattr("surefoot.service.intake.MOST_UNFINISHED_RUNS", 0)
    assert api.post("/api/recipes/pay/runs", json={"variables": {"payee": "x"}}).status_code == 429
    assert (api.runs(), office.site.seen) == ([], [])


def test_everything_needs_the_token_and_a_cookie_works_only_from_our_pages(api, chore):
    chore("tidy", WRITE_OFF)
    with httpx2.Client(base_url=api.url, trust_env=False) as stranger:
        for path in ("/", "/api/recipes", "/openapi.json", "/docs", "/mcp", "/runs/1/live/state"):
            assert stranger.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert stranger.get("/runs", headers={"Accept": "text/html"}).headers["Location"] == "/login?next=%2Fruns"
        ours = {"Origin": api.url}
        assert stranger.post("/login", data={"token": "wrong"}, headers=ours).status_code == 401
        logged_in = stranger.post("/login", data={"token": TOKEN, "next": "//evil.example"}, headers=ours)
        assert (logged_in.headers["Location"], TOKEN in logged_in.headers["Set-Cookie"]) == ("/", False)
        assert stranger.get("/api/recipes").status_code == 200
        for headers in ({"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}, {}):
            assert stranger.post("/chores/tidy/run", data={"key": "1"}, headers=headers).status_code == 403
            assert stranger.post("/api/recipes/tidy/runs", headers=headers).status_code == 403
    assert api.runs() == []


def test_a_stop_lets_the_change_under_way_finish_and_runs_of_a_chore_never_overlap(api, chore, office):
    office.needs_a_login = False
    chore("tidy", WRITE_OFF)
    may_answer = threading.Event()
    office.on_write = may_answer.wait
    first, second, third = (api.start("tidy") for _ in range(3))
    wait_for(lambda: office.written_off)
    assert [each["status"] for each in api.runs()] == ["queued", "queued", "running"]
    for each in (third, second, first):
        assert api.post(f"/api/runs/{each}/stop").status_code == 200
    wait_for(lambda: api.service.records.jobs.get(first).is_stopping)
    may_answer.set()
    run = api.at_rest(first)
    assert (run["status"], "a person" in run["reason"], office.written_off) == ("stuck", True, ["INV-100"])
    assert [each["status"] for each in run["changes"] if each["status"] != "planned"] == ["accepted"]
    assert (api.at_rest(second)["status"], api.post(f"/api/runs/{second}/stop").status_code) == ("failed", 409)


def test_a_file_is_picked_up_and_a_broken_one_is_shown_with_its_line(api, chore, folder, inbox, office):
    chore("tidy", WRITE_OFF)
    head = f"surefoot: 3\nurl: {office.url}\n"
    for name, text, line in (
        ("yaml", head + "program: [\n", "line 4"),
        ("zone", head + "program: done()\nschedules:\n- cron: 0 7 * * *\n  timezone: Mars/Base\n", "line 6"),
        ("cron", head + "program: done()\nschedules:\n- cron: 0 25 * * *\n", "line 5"),
        ("input", head + "program: done()\nschedules:\n- cron: 0 7 * * *\n  variables: {a: b}\n", "line 5"),
        ("code", head + "program: |\n  click('a')\n  clack('b')\n", "line 5 of the file"),
    ):
        (folder / f"{name}.yaml").write_text(text)
        problems = {each["name"]: each.get("problem") for each in api.get("/api/recipes").json()}
        assert line in problems[name] and not problems["tidy"], problems
    assert "line 5" in inbox.wait_for("code cannot be run")["message"]
    assert api.run("tidy")["status"] == "done"
    chore("code", 'done("mended")')
    assert api.run("code")["answer"] == "mended"
    assert inbox.titles.count("code cannot be run") == 1


def test_no_password_or_login_is_stored_in_the_clear(api, chore, office, home):
    program = 'log_in("mara", inputs["word"])\n' + WRITE_OFF
    office.needs_a_login = False
    chore("tidy", program, variables={"word": None}, confirm=True)
    office.needs_a_login = True
    run = api.answer(api.run("tidy", variables={"word": PASSWORD}))
    assert (run["status"], PASSWORD in json.dumps(run)) == ("done", False)
    assert api.run("tidy", variables={"word": "not-the-password"})["status"] == "failed"  # it gets no kept login
    api.service.records.store.truncate_log()
    for path in (each for each in home.rglob("*") if each.is_file()):
        assert PASSWORD.encode() not in path.read_bytes(), path
    assert (home / "settings" / "key").stat().st_mode & 0o077 == 0
    kept = str(api.service.records.accounts._logins.all())
    assert len(kept) > 100 and not any(each in kept for each in office.sessions)


async def test_each_recipe_is_a_typed_mcp_tool(api, chore, office):
    chore("pay", PAY, variables={"payee": None}, goal="Pay {payee}")
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, timeout=90, trust_env=False)
    async with http, Client(streamable_http_client(f"{api.url}/mcp", http_client=http)) as client:
        tools = {each.name: each for each in (await client.list_tools()).tools}
        assert (list(tools), tools["pay"].input_schema["required"]) == (["pay", "get_run"], ["payee"])
        assert (await client.call_tool("pay", {})).is_error
        run = json.loads((await client.call_tool("pay", {"payee": "Acme"})).content[0].text)
        again = await client.call_tool("get_run", {"run_id": run["run_id"]})
    assert (json.loads(again.content[0].text)["status"], office.paid) == ("done", ["Acme"])


def test_schemathesis_finds_no_server_error(api, chore, tmp_path):
    chore("tidy", WRITE_OFF, confirm=True, variables={"note": ""})
    waiting = api.run("tidy")["run_id"]
    (tmp_path / "schemathesis.toml").write_text(
        f'[dictionaries.names]\nvalues = ["tidy", "{waiting}"]\n[generation.dictionaries]\n'
        'string = { dictionary = "names", probability = 0.5 }\n[parameters]\n"query.wait" = 0\n'
    )
    line = [Path(sys.executable).with_name("schemathesis"), "run", f"{api.url}/openapi.json", "--max-examples", "20"]
    line += [
        "--checks",
        "not_a_server_error",
        "--phases",
        "coverage,fuzzing",
        "--header",
        f"Authorization: Bearer {TOKEN}",
    ]
    checked = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout[-3000:] + checked.stderr
