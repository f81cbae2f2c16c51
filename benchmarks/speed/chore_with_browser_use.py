"""Gives one goal to browser-use, taking the arguments of `surefoot run` and printing a result of the same shape.

It is the `--command` for a comparison on whole chores. Start it with the Python that `install.py` makes for browser-use.
"""

import argparse
import asyncio
import json
import os
import shlex
import shutil
import sys
import time

os.environ |= {"ANONYMIZED_TELEMETRY": "false", "BROWSER_USE_CLOUD_SYNC": "false", "DO_NOT_TRACK": "1"}
os.environ |= {"BROWSER_USE_VERSION_CHECK": "false", "BROWSER_USE_LOGGING_LEVEL": "result"}

from browser_use import Agent, BrowserSession, ChatOpenAI

SECONDS_FOR_A_CALL = 180


async def carry_out(asked):
    usage = {"model_calls": 0, "input_tokens": 0}

    class Counted(ChatOpenAI):
        async def ainvoke(self, *args, **named):
            answer = await super().ainvoke(*args, **named)
            usage["model_calls"] += 1
            usage["input_tokens"] += answer.usage.prompt_tokens
            return answer

    browser = BrowserSession(
        executable_path=shutil.which("chromium"),
        args=shlex.split(os.environ.get("SUREFOOT_BROWSER_ARGS", "")),
        headless=True,
        viewport={"width": 1280, "height": 800},
        chromium_sandbox=os.geteuid() != 0,
        enable_default_extensions=False,
    )
    # The relay carries text only. The judge is a further call that changes nothing on the page.
    agent = Agent(
        asked.goal,
        llm=Counted(asked.model.partition(":")[2]),
        browser_session=browser,
        initial_actions=[{"navigate": {"url": asked.url}}],
        use_vision=False,
        use_judge=False,
        llm_timeout=SECONDS_FOR_A_CALL,
        step_timeout=2 * SECONDS_FOR_A_CALL,
    )
    await browser.start()
    started = time.monotonic()
    history = await agent.run(max_steps=50)
    usage["seconds"] = time.monotonic() - started
    return {"status": "done" if history.is_successful() else "stuck", "answer": history.final_result(), "usage": usage}


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("goal")
parser.add_argument("--url", required=True)
parser.add_argument("--model", required=True)
results, sys.stdout = sys.stdout, sys.stderr
print(json.dumps(asyncio.run(carry_out(parser.parse_known_args()[0]))), file=results)
