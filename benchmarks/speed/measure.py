"""The measurements. In each round every peer takes one turn, so that a change in the machine's load falls on all."""

import json
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import replace
from functools import partial
from statistics import median

import install
from pages import CHORE, FORM, GOAL, STEPS, TABLE, TENFOLD_TABLE
from peer import PLAYWRIGHT, SUREFOOT

SECONDS_A_PEER = 3
"""A peer sits out a measure's later rounds once it has spent this long on it."""
SECONDS_TO_DRAW = 0.25
INTERFACES = ("act", "do", "exec", "MCP")


def in_turns(peers, rounds, turn, seconds=SECONDS_A_PEER):
    """`turn(peer)` gives seconds by name. Returns the medians, as {name: {peer: seconds}}."""
    samples, spent = defaultdict(lambda: defaultdict(list)), defaultdict(float)
    for number in range(rounds):
        for peer in peers[number % len(peers) :] + peers[: number % len(peers)]:
            if spent[peer.name] < seconds:
                started = time.monotonic()
                for name, taken in turn(peer).items():
                    samples[name][peer.name].append(taken)
                spent[peer.name] += time.monotonic() - started
    return {name: {peer: median(taken) for peer, taken in each.items()} for name, each in samples.items()}


def load(peer, server, page):
    seconds, _ = peer.ask("open", server.url + page.path)
    time.sleep(SECONDS_TO_DRAW + seconds / 4)


def tokens(texts):
    command = ["node", install.HERE / "tokens.cjs", install.npm_package(install.TIKTOKEN)]
    return json.loads(
        subprocess.run(command, input=json.dumps(texts), text=True, stdout=subprocess.PIPE, check=True).stdout
    )


def seeing(peers, server, page, rounds):
    """The first view of a page just loaded, a second view, and Surefoot's snapshot of the whole. Also each view's text."""
    print(f"reading {page.name}", file=sys.stderr)
    texts = {}

    def turn(peer):
        load(peer, server, page)
        first, texts[peer.name] = peer.ask("view")
        assert page.phrase in texts[peer.name], f"{peer.name} did not see {page.phrase!r} in {page.name}"
        taken = {"first": first, "again": median(peer.ask("view")[0] for _ in range(3 if first < 0.3 else 1))}
        if peer.name == SUREFOOT:
            whole = [(peer.ask("whole")[0], peer.ask("write_out")[0]) for _ in range(3)]
            taken |= {"whole": median(each[0] for each in whole), "written": median(map(sum, whole))}
        return taken

    return in_turns(peers, rounds, turn), texts


def costs(task, peer, server, *request):
    """Returns what a request that saves the form costs. The server, not the peer, says whether it was filled."""
    counts = partial(peer.ask, "counts") if peer.name == SUREFOOT else lambda: (0, {})
    counts()
    server.posted.clear()
    cpu = peer.cpu_seconds
    seconds, _ = peer.ask(*request)
    spent = {"seconds": seconds, "CPU": peer.cpu_seconds - cpu, **counts()[1]}
    check_posted(peer.name, server)
    return {(task, name): figure for name, figure in spent.items()}


def form_steps(peers, server, rounds, page):
    """Times Surefoot through each of its interfaces. The others have one, and take a turn beside each of those."""
    print("filling the form", file=sys.stderr)

    def turn(interface, peer):
        load(peer, server, page)
        peer.ask("view")
        method = f"form_by_{interface.lower()}" if peer.name == SUREFOOT else "form"
        return costs(interface, peer, server, method, STEPS)

    return {
        key: figures
        for interface in INTERFACES
        for key, figures in in_turns(peers, rounds, partial(turn, interface), seconds=15).items()
    }


def check_posted(who, server):
    wanted = {name: value for _, name, _, value in STEPS}
    assert len(server.posted) == 1 and wanted.items() <= server.posted[0].items(), f"{who} sent {server.posted}"


def cold_start(peers, server, rounds):
    """From starting the process to holding the first view."""
    print("starting cold", file=sys.stderr)

    def turn(peer):
        started = time.perf_counter()
        with replace(peer) as new:
            new.ask("open", server.url + FORM.path)
            assert FORM.phrase in new.ask("view")[1]
            return {("cold", "seconds"): time.perf_counter() - started, ("cold", "CPU"): new.cpu_seconds}

    return in_turns(peers, rounds, turn, seconds=25)


def replay(peers, server, rounds):
    """The ten steps from a recipe and from a plain script: in an open browser, and as a command from start to exit."""
    print("replaying", file=sys.stderr)
    url, recipe = server.url + FORM.path, f"{peers[0].home}/product.yaml"
    peers[0].ask("learn", url, GOAL, recipe)

    def as_a_command(peer):
        if peer.name == SUREFOOT:
            command = [sys.executable, "-m", "surefoot", "replay", recipe, "--url", url]
            subprocess.run(command, env=peer.environment, capture_output=True, check=True)
            return
        with replace(peer) as new:
            new.ask("replay", url, STEPS, recipe)

    def turn(peer):
        taken = costs("open", peer, server, "replay", url, STEPS, recipe)
        return taken | timed("command", peer, server, partial(as_a_command, peer))

    return in_turns([each for each in peers if each.name in (SUREFOOT, PLAYWRIGHT)], rounds, turn, seconds=40)


def timed(task, peer, server, work):
    server.posted.clear()
    started = time.perf_counter()
    work()
    seconds = time.perf_counter() - started
    check_posted(peer.name, server)
    return {(task, "seconds"): seconds}


def warm_run(peers, server, rounds):
    """Times a whole run with its proof in a warm browser, and a plain script as a command from start to exit."""
    print("running in a warm browser", file=sys.stderr)
    url, recipe = server.url + CHORE.path, f"{peers[0].home}/chore.yaml"
    server.posted.clear()
    peers[0].ask("learn_chore", url, STEPS, recipe)

    def as_a_command(peer):
        with replace(peer) as new:
            new.ask("chore", url, STEPS, recipe)

    def turn(peer):
        if peer.name == SUREFOOT:
            return costs("warm", peer, server, "chore", url, STEPS, recipe)
        return timed("warm", peer, server, partial(as_a_command, peer))

    return in_turns([each for each in peers if each.name in (SUREFOOT, PLAYWRIGHT)], rounds, turn, seconds=40)


def growth(surefoot, server, rounds):
    """How many times longer each thing takes on the table of 1,000 rows than on that of 100."""
    print("growing the table", file=sys.stderr)

    def turn(peer):
        taken = []
        for page in (TABLE, TENFOLD_TABLE):
            load(peer, server, page)
            first, again, whole = (peer.ask(each)[0] for each in ("view", "view", "whole"))
            taken.append(
                {"first view": first, "second view": again, "whole page": whole, "ticking a box": tick(peer)[0]}
            )
        return {name: taken[1][name] / taken[0][name] for name in taken[0]}

    return {name: each[SUREFOOT] for name, each in in_turns([surefoot], rounds, turn, seconds=7).items()}


def tick(surefoot):
    return surefoot.ask("act", "check", "the checkbox of Gadget 95", {})
