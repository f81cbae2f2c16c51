#!/usr/bin/env python3
"""Count the o200k_base tokens that a five-action form costs when it is forced through a scripted model.

What is counted is each request's messages and tools, as compact JSON in the Chat Completions format.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
sys.path[:0] = [str(ROOT / "tests" / "support"), str(ROOT / "benchmarks" / "speed")]

from measure import tokens  # noqa: E402
from scripted_models import ScriptedModel, change, look, program  # noqa: E402
from sites import Site  # noqa: E402

import surefoot  # noqa: E402

GOAL = 'Sign up as "Ada Lovelace" with the email ada@example.com, on the Pro plan, accepting the terms.'
FORM = """<title>Sign up</title><nav><a href="/">Home</a> <a href="/pricing">Pricing</a></nav><h1>Sign up</h1>
<form method="post" action="/join">
<p><label>Name <input name="name"></label><p><label>Email <input name="email" type="email"></label>
<p><label>Plan <select name="plan"><option>Free<option>Pro<option>Team</select></label>
<p><label><input type="checkbox" name="terms"> I accept the terms</label><p><button>Sign up</button></form>"""
LINES = [
    'fill("Name", "Ada Lovelace")',
    'fill("Email", "ada@example.com")',
    'fill("Plan", "Pro")',
    'click("I accept the terms")',
    change('click("Sign up")', label="Sign up Ada Lovelace"),
]
SENT = {"name": "Ada Lovelace", "email": "ada@example.com", "plan": "Pro", "terms": "on"}


def count(*parts):
    return sum(tokens([json.dumps(each, separators=(",", ":"), ensure_ascii=False) for each in parts]))


def requests_for(turns):
    with ScriptedModel() as model, Site() as site, tempfile.TemporaryDirectory() as home:
        os.environ.update(model.environment, SUREFOOT_HOME=home, SUREFOOT_MEMORY="false")
        model.script(*turns)
        result = surefoot.run(GOAL, url=site.page("/", FORM), model=model.name, crew="model")
        assert (result.status, site.posts()) == ("done", [SENT]), result.reason
        return [each.body for each in model.requests], [each.body for each in model.reviews]


def main():
    for name, looks in (("as one program", []), ("after a look at each field", LINES[:-1])):
        requests, reviews = requests_for([*map(look, looks), program(*LINES)])
        for who, asked in (("writer", requests), ("reviewer", reviews)):
            total = count(*(each[part] for each in asked for part in ("messages", "tools")))
            print(f"{name}, the {who}: {total:,} input tokens in {len(asked)} calls")
    prompt, tools = count(requests[0]["messages"][0]), count(requests[0]["tools"])
    print(f"prompt and tools: {prompt + tools:,} ({prompt:,} + {tools:,})")


if __name__ == "__main__":
    main()
