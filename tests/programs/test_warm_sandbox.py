"""Sandboxes share warm processes and an image of the prelude, and nothing else."""

import asyncio

import psutil
from sites import until

from surefoot.programs.sandbox import Runnable, Sandbox


async def printed_by(code, serve=None):
    sandbox, printed = Sandbox(), []
    raised = await sandbox.run(Runnable(code, {(1, 0): 1}), {}, (), serve, printed.append)
    await sandbox.close()
    return raised.message if raised else "".join(printed).strip()


async def test_a_program_finds_nothing_of_the_one_before():
    assert await printed_by("left = 1\n_prelude.strings_used.add('left')\nprint('left')") == "left"
    assert "NameError" in await printed_by("print(left)")
    assert await printed_by("print('left' in _prelude.strings_used)") == "False"


async def test_each_program_draws_its_own_random_numbers():
    drawn = {float(await printed_by("import random\nprint(random.random())")) for _ in range(4)}
    assert len(drawn) == 4


async def test_a_program_that_runs_out_of_memory_does_not_harm_the_next():
    for _ in range(2):
        assert "MB of memory" in await printed_by("kept = 'x' * 10**9")
        assert await printed_by("print(len('x' * 10**7))") == "10000000"


async def test_a_worker_that_dies_while_idle_is_replaced():
    await printed_by("pass")
    idle = [each for each in psutil.Process().children() if each.name() == "monty"]
    assert idle
    for each in idle:
        each.kill()
    await until(lambda: all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in idle))
    assert await printed_by("print(1)") == "1"


async def test_more_programs_than_cores_run_at_once():
    count = psutil.cpu_count() + 2
    barrier = asyncio.Barrier(count)
    async with asyncio.timeout(60):
        places = await asyncio.gather(*(printed_by("print(meet())", lambda _: barrier.wait()) for _ in range(count)))
    assert sorted(map(int, places)) == list(range(count))
