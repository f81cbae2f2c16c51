"""Times one chore through `surefoot serve` against a Playwright script that is run as a command.

    WORDPRESS_PASSWORD=... python benchmarks/service/speed.py URL ADMIN LOGIN

The chore changes the role of the user LOGIN in the WordPress at URL, if it needs changing, and checks that on a fresh
page. Both tools start with a saved login. It really changes that user, so use a WordPress that is only for tests.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from surefoot.browser.executable import find_browser

sys.path.append(str(Path(__file__).parents[2] / "tests" / "support"))

from serving import served

PROGRAM = """log_in(inputs["admin"], secret("WORDPRESS_PASSWORD"))
[user] = [row for row in rows("users") if row["Username"].split()[0] == inputs["login"]]
if user["Role"] != inputs["role"]:
    with change(f"Make {inputs['login']} {inputs['role']}"):
        check(f"Select {inputs['login']}")
        select("css=#new_role", inputs["role"])
        click("css=#changeit")
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("url", "admin", "login"):
        parser.add_argument(name)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument(
        "--pause", type=float, default=5, help="seconds between runs, in which the service parks its page"
    )
    options = parser.parse_args()
    start = f"{options.url.rstrip('/')}/wp-admin/users.php"
    with tempfile.TemporaryDirectory() as scratch:
        variables = {"admin": options.admin, "login": options.login, "role": None}
        recipe = {
            "surefoot": 3,
            "url": start,
            "variables": variables,
            "secrets": ["WORDPRESS_PASSWORD"],
            "program": PROGRAM,
        }
        Path(scratch, "role.yaml").write_text(yaml.safe_dump(recipe))
        script = [sys.executable, Path(__file__).with_name("script.py"), find_browser(), f"{scratch}/login.json", start]
        os.environ["SUREFOOT_HOME"] = f"{scratch}/home"
        with served("serve", "--recipes", scratch, "--secret", "WORDPRESS_PASSWORD") as api:

            def by_the_service():
                run = api.post("/api/recipes/role/runs?wait=60", json={"variables": {"role": "Editor"}}).json()
                assert [each["status"] for each in run["changes"]] == ["proved"], run["reason"]

            def by_the_script():
                subprocess.run([*script, options.admin, options.login, "Author"], check=True)

            # The first round logs in, and is left out.
            _, *times = (
                [_seconds(each, options.pause) for each in (by_the_script, by_the_service)]
                for _ in range(options.rounds + 1)
            )
    plain, ours = map(statistics.median, zip(*times, strict=True))
    print(f"script {plain:.2f} s, service {ours:.2f} s, ratio {ours / plain:.2f}")


def _seconds(work, pause):
    time.sleep(pause)
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


if __name__ == "__main__":
    main()
