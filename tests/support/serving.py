"""A client of `surefoot serve`, and the service in a process of its own."""

import contextlib
import os
import re
import subprocess
import sys
import time

import httpx2
import yaml
from accounts_site import LOG_IN

TOKEN = "a-token-for-the-tests"


def wait_for(condition, seconds=60):
    """Returns the first true value that the function gives."""
    deadline = time.monotonic() + seconds
    while not (met := condition()):
        assert time.monotonic() < deadline, "it did not come about"
        time.sleep(0.05)
    return met


def write_chore(folder, name, site, program, **fields):
    """Writes a recipe whole, as an editor or git would."""
    login = {"program": LOG_IN + program, "secrets": ["PASSWORD"]} if site.needs_a_login else {"program": program}
    folder.mkdir(exist_ok=True)
    (draft := folder / "draft.txt").write_text(yaml.safe_dump({"surefoot": 3, "url": site.url, **login, **fields}))
    return draft.replace(folder / f"{name}.yaml")


class Client(httpx2.Client):
    def __init__(self, url):
        super().__init__(base_url=url, headers={"Authorization": f"Bearer {TOKEN}"}, timeout=90, trust_env=False)
        self.url = url

    def start(self, name, **body):
        response = self.post(f"/api/recipes/{name}/runs", json=body)
        assert response.status_code == 202, response.text
        return response.json()["run_id"]

    def at_rest(self, run_id):
        """Returns the run once it has ended or is waiting."""

        def rested():
            run = self.get(f"/api/runs/{run_id}", params={"wait": 20}).json()
            return run["status"] not in ("queued", "running") and run

        run = wait_for(rested)
        print("RUN", run["recipe"], run["status"], run["reason"])  # pytest shows this when a test fails
        return run

    def ended(self, run_id):
        wait_for(lambda: self.get(f"/api/runs/{run_id}").json()["status"] not in ("queued", "running", "waiting"))
        return self.at_rest(run_id)

    def run(self, name, **body):
        return self.at_rest(self.start(name, **body))

    def answer(self, run, action="approve", **body):
        response = self.post(f"/api/runs/{run['run_id']}/{action}", json=body)
        assert response.status_code == 200, response.text
        return self.at_rest(run["run_id"])

    def runs(self, **params):
        return self.get("/api/runs", params={"limit": 1000, **params}).json()


@contextlib.contextmanager
def command(*arguments, **environment):
    """Gives the running process of a `surefoot` command."""
    line, environment = (
        [sys.executable, "-m", "surefoot", *map(str, arguments)],
        {"SUREFOOT_TOKEN": TOKEN, **environment},
    )
    with subprocess.Popen(line, env=os.environ | environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def served(*arguments, **environment):
    """Gives a client of the service that a command starts, with the `process`."""
    with command(*arguments, "--port", "0", **environment) as process:
        said = process.stdout.readline()
        url = re.search(r"http://\S+", said)
        assert url, said
        with Client(url[0]) as client:
            client.process = process
            yield client
