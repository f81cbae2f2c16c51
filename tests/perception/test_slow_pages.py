"""A page that is slow to start is waited for. One whose script never ends is stopped, and said to be broken."""

from surefoot.browser import watchdog


async def test_a_slow_start_is_not_taken_for_an_endless_one(browser, site, monkeypatch):
    monkeypatch.setenv("SUREFOOT_SCRIPT_SECONDS", "0.8")
    measured, charge = [], watchdog._Stall.charge
    monkeypatch.setattr(watchdog._Stall, "charge", lambda *given: (measured.append(given[1]), charge(*given)))
    start = "<body><script>for (const end = Date.now() + {}; Date.now() < end; ); document.write('<button>Go</button>')</script>"
    async with await browser.open() as page:
        slow = await page.do("navigate", url=site.page("/slow", start.format(1200)))
        assert slow.ok and not slow.remarks and '"Go"' in str(slow), slow
        endless = await page.do("navigate", url=site.page("/endless", start.format("Infinity")))
    assert "SUREFOOT_SCRIPT_SECONDS" in endless.problem and "left blank" in endless.problem
    assert any(measured), "the page told its processor time while its script ran"


def test_a_script_is_charged_with_the_time_that_it_was_given():
    starved, untold = watchdog._Stall(thread_time=5.0), watchdog._Stall()
    starved.charge(5.25, passed=1.0)
    untold.charge(None, passed=1.0)
    assert (starved.seconds, untold.seconds) == (0.25, 1.0)
