"""A heartbeat that falls due during a step is not that step's write."""

import pytest

BEATS = {
    "a chain of timeouts": """const next = () => setTimeout(() => {
          const request = new XMLHttpRequest();
          request.open("POST", "beat");
          request.onloadend = () => { beats++; next() };
          request.send("at=" + Date.now());
        }, 3000); next()""",
    "an interval": """setInterval(async () => {
          await null;
          post("/beat", {at: Date.now()}).catch(Boolean).then(() => beats++);
        }, 3000)""",
}
# A press keeps the page fetching, and so keeps its step under way, until the next heartbeat has ended.
PAGE = """<button onclick="untilABeat()">Details</button> <button onclick="untilABeat(); post('/pin')">Pin</button>
    <script>let beats = 0; {beat};
    async function untilABeat() {{
      for (const was = beats; beats == was; ) await fetch("/slow");
      say("Beats: " + beats);
    }}</script>"""
TWICE = 'click("Details")\nclick("Details")\nexpect("Beats: 2")\n'
A_BLOCK = 'if False:\n    with change("A"):\n        pass'


@pytest.fixture(params=BEATS)
def url(site, request):
    site.page("/slow", "")
    return site.page("/", PAGE.format(beat=BEATS[request.param]))


async def test_outside_a_block_it_is_held_back_and_the_step_goes_on(page, site, url):
    result = await page.exec(TWICE + A_BLOCK, url=url)
    assert (result.status, site.posts("/beat")) == ("done", []), result.reason
    assert "by a timer" in result.steps[1].outcome.blocked[0]


async def test_with_no_blocks_it_is_no_change_though_the_steps_own_request_is(page, site, url):
    result = await page.exec('click("Pin")', url=url)
    assert [write.url for each in result.changes for write in each.writes] == [f"{site.url}/pin"]
    assert len(site.posts("/beat")) == 1
