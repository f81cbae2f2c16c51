"""Gives one goal to browser-use, taking the arguments of `surefoot run` and printing a result of the same shape.

With no --model, it replays the history that a run with one has left in the current folder.
Start it with the Python that `install.py` makes for browser-use.
"""

import argparse
import asyncio
import json
import os
import shlex
import shutil
import sys
from pathlib import Path

os.environ |= {"ANONYMIZED_TELEMETRY": "false", "BROWSER_USE_CLOUD_SYNC": "false", "DO_NOT_TRACK": "1"}
os.environ |= {"BROWSER_USE_VERSION_CHECK": "false", "BROWSER_USE_LOGGING_LEVEL": "result"}
os.environ |= {"BROWSER_USE_CONFIG_DIR": str(Path.cwd()), "SKIP_LLM_API_KEY_VERIFICATION": "true"}

from browser_use import Agent, BrowserSession, ChatOpenAI

HISTORY = "history.json"
SECONDS_FOR_A_CALL = 180
SECONDS_BETWEEN_REPLAYED_STEPS = 0.5
"""By default it waits as long as the model had taken."""
LEFT_OUT = ("Skipped", "No action to replay")
"""How it tells of a step that had failed in the first run too."""


async def carry_out(asked):
    usage = {"model_calls": 0, "input_tokens": 0}

    class Counted(ChatOpenAI):
        async def ainvoke(self, *args, **named):
            usage["model_calls"] += 1
            if not asked.model:
                raise RuntimeError("a replay has no model")
            answer = await super().ainvoke(*args, **named)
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
    # Both tools are given text only. The judge is a further call that changes nothing on the page.
    agent = Agent(
        asked.goal,
        llm=Counted(asked.model.partition(":")[2] or "none"),
        browser_session=browser,
        initial_actions=[{"navigate": {"url": asked.url}}],
        use_vision=False,
        use_judge=False,
        llm_timeout=SECONDS_FOR_A_CALL,
        step_timeout=2 * SECONDS_FOR_A_CALL,
    )
    return await (first_run(agent) if asked.model else replay(agent)) | {"usage": usage}


async def first_run(agent):
    history = await agent.run(max_steps=50)
    agent.save_history(HISTORY)
    return {"status": "done" if history.is_successful() else "stuck", "answer": history.final_result()}


async def replay(agent):
    pause = SECONDS_BETWEEN_REPLAYED_STEPS
    results = await agent.load_and_rerun(
        HISTORY, skip_failures=True, delay_between_actions=pause, max_step_interval=pause
    )
    errors = [each.error for each in results if each.error and not each.error.startswith(LEFT_OUT)]
    return {"status": "stuck" if errors else "done", "reason": "; ".join(errors), "steps": [{"by": "recipe"}]}


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("goal")
parser.add_argument("--url", required=True)
parser.add_argument("--model", default="")
results, sys.stdout = sys.stdout, sys.stderr
print(json.dumps(asyncio.run(carry_out(parser.parse_known_args()[0]))), file=results)
