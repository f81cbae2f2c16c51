"""Times ten steps from another process, as an agent sends them: by commands to a session, and by MCP over stdio.

.venv/bin/python benchmarks/session/steps.py [--rounds 5]

The form and Playwright's turn are those of benchmarks/speed, which times the same steps inside one process.
"""

import argparse
import asyncio
import os
import re
import sys
import tempfile
import time
from asyncio.subprocess import PIPE
from collections import defaultdict
from pathlib import Path
from statistics import median

from mcp import Client, StdioServerParameters

sys.path.insert(0, str(Path(__file__).parents[1] / "speed"))
sys.path.insert(0, str(Path(__file__).parents[1] / "speed" / "peers"))

import measure
import pages
from interfaces import as_actions, as_program, in_words
from peer import PLAYWRIGHT, Peer, command_of

COMMAND = [sys.executable, "-m", "surefoot"]


def refs_in(view):
    """Returns the ref of each control that the steps work, as an agent would read it."""
    lines = {label: rf'(@e\d+) (?:\w+ "{label}"|\[ \] {label}\b)' for _, _, label, _ in pages.STEPS}
    return {label: re.search(pattern, view)[1] for label, pattern in lines.items()}


async def command(*arguments):
    process = await asyncio.create_subprocess_exec(*COMMAND, *arguments, stdout=PIPE, stderr=PIPE)
    printed, aside = await process.communicate()
    assert not process.returncode, (printed, aside)
    return printed.decode()


def ways(client, url, home):
    """Returns, for each interface, how to open the form and how to fill it."""

    async def tool(name, **arguments):
        result = await client.call_tool(name, arguments)
        assert not result.is_error, result.content
        return result.content[0].text

    async def open_by_command():
        await command("open", url)
        return await command("observe", "--all")

    async def open_by_mcp():
        await tool("open", url=url)
        return await tool("observe", all=True)

    async def act_commands(refs):
        for words in in_words(pages.STEPS, refs):
            await command("act", words)

    async def exec_command(refs):
        (program := home / "steps.py").write_text(as_program(pages.STEPS, refs))
        await command("exec", program, "--session", "default")

    async def mcp_words(refs):
        for words in in_words(pages.STEPS, refs):
            await tool("act", words=words, again=True)

    async def mcp_exact(refs):
        for action, given in as_actions(pages.STEPS, refs):
            await tool("act", exact={"action": action, **given}, again=True)

    return {
        "ten `act` commands": (open_by_command, act_commands),
        "one `exec` command": (open_by_command, exec_command),
        "MCP `act`, in words": (open_by_mcp, mcp_words),
        "MCP `act`, exact": (open_by_mcp, mcp_exact),
        "MCP `exec`": (open_by_mcp, lambda refs: tool("exec", code=as_program(pages.STEPS, refs), again=True)),
    }


async def compare(server, playwright, home, rounds):
    url, times = server.url + pages.FORM.path, defaultdict(list)
    async with Client(StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=os.environ)) as client:
        for _ in range(rounds):
            for name, (open_form, fill) in ways(client, url, home).items():
                refs = refs_in(await open_form())
                server.posted.clear()
                started = time.perf_counter()
                await fill(refs)
                ours = time.perf_counter() - started
                measure.check_posted(name, server)
                measure.load(playwright, server, pages.FORM)
                playwright.ask("view")
                times[name].append((ours, playwright.ask("form", pages.STEPS)[0]))
    print("| ten steps, ms | Surefoot | Playwright, in its own process | ratio |\n| --- | --- | --- | --- |")
    for name, pairs in times.items():
        ours, theirs = map(median, zip(*pairs, strict=True))
        print(f"| {name} | {ours * 1000:,.0f} | {theirs * 1000:,.0f} | {ours / theirs:.2f} |")
    print(f"\nload average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    with (
        tempfile.TemporaryDirectory() as home,
        pages.served() as server,
        Peer(PLAYWRIGHT, command_of(PLAYWRIGHT), home) as playwright,
    ):
        os.environ.update(playwright.environment)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        try:
            asyncio.run(compare(server, playwright, Path(home), rounds))
        finally:
            asyncio.run(command("close"))


if __name__ == "__main__":
    main()
