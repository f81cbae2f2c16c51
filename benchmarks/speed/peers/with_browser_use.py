from browser_use import BrowserSession, Tools
from protocol import BROWSER, IS_ROOT, VIEWPORT, serve

LONGEST_VIEW = 40_000
"""Its agent cuts the view to this many characters."""


class BrowserUse:
    async def start(self):
        self.session = BrowserSession(
            executable_path=BROWSER,
            headless=True,
            viewport=VIEWPORT,
            chromium_sandbox=not IS_ROOT,
            enable_default_extensions=False,
            highlight_elements=False,
        )
        await self.session.start()
        self.tools = Tools()

    async def open(self, url):
        await self.session.navigate_to(url)

    async def view(self):
        self.state = (await self.session.get_browser_state_summary(include_screenshot=False)).dom_state
        return self.state.llm_representation()[:LONGEST_VIEW]

    async def form(self, steps):
        for action, name, _, value in steps:
            index = next(
                index for index, node in self.state.selector_map.items() if node.attributes.get("name") == name
            )
            tool = {"fill": "input", "select": "select_dropdown"}.get(action, "click")
            given = {} if tool == "click" else {"text": value}
            result = await getattr(self.tools, tool)(index=index, browser_session=self.session, **given)
            assert not result.error, result.error
            await self.view()

    async def close(self):
        await self.session.kill()


serve(BrowserUse())
