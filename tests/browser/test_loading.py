"""Surefoot's scripts are left with the browser, and a new tab's blank page is not read."""

from sites import Reply


async def test_each_page_is_read_and_cannot_see_or_shadow_the_scripts(visit, site):
    elsewhere = site.page("/other", "<button>There</button>").replace(site.url, site.elsewhere)
    page = await visit(
        f"<a id=surefoot href={elsewhere}>Go</a><p id=loadSurefoot>Here</p><iframe srcdoc='<p>Inside'></iframe>"
    )
    assert "Inside" in str(await page.observe())
    assert await page._window.tab.evaluate("[surefoot.tagName, loadSurefoot.tagName]") == ["A", "P"]
    assert 'button "There"' in str(await page.do("click", target="Go"))
    assert "Inside" in str(await page.do("back"))


async def test_the_first_page_of_a_tab_is_told_as_if_the_blank_one_had_been_read(browser, site):
    url, told = site.page("/", "<p role=alert class=error>Closed today</p><button>Leave</button>"), []
    for reads_first in (False, True):
        async with await browser.open() as page:
            if reads_first:
                await page.observe()
            told.append(await page.do("navigate", url=url))
    assert told[0].to_json() == told[1].to_json()
    assert 'button "Leave"' in str(told[0])


async def test_a_new_tab_that_stays_blank_has_not_changed(page, site):
    outcome = await page.do("navigate", url=site.page("/", Reply("", 204)))
    assert not outcome.navigated and not outcome.change


async def test_storage_is_read_whatever_its_items_are_called(visit):
    page = await visit(
        "<script>for (const name of ['key', 'length', 'getItem']) localStorage.setItem(name, 'é')</script>"
    )
    items = await page._window.tab.stored("localStorage")
    assert {each["name"]: each["value"] for each in items} == {"key": "é", "length": "é", "getItem": "é"}
    assert await page._window.tab.stored("sessionStorage") == []
