"""Elements that only a listener makes clickable."""

LISTENING = """<div id=go>Go</div><a href=/b>On</a><script>go.addEventListener("click", () => {});
for (const type of ["click", "keydown", "DOMContentLoaded"]) document.addEventListener(type, () => {});
</script>"""


async def test_listeners_are_found_on_page_after_page(site, driver):
    for path in "abcd":
        await driver.do("navigate", url=site.page(f"/{path}", LISTENING))
        assert [each.name for each in (await driver.look()).controls] == ["Go", "On"]
