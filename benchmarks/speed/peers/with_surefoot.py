import contextlib
from pathlib import Path

from interfaces import as_actions, as_program, in_words
from messages import Messages
from protocol import serve

import surefoot


class Surefoot:
    async def start(self):
        self.messages = Messages()
        self.browser = surefoot.Browser()
        self.page = await self.browser.open()
        self.closing = contextlib.AsyncExitStack()

    async def counts(self):
        return self.messages.take()

    async def open(self, url):
        """Not by the `navigate` action, which reads the page and so would do the first view's work unseen."""
        self.driver = self.page._driver()
        await self.driver.window.tab.page.goto(url)

    async def view(self):
        return str(surefoot.Observation(await self.driver.look(whole=False, fresh=True)))

    async def whole(self):
        self.snapshot = await self.driver.look(fresh=True)

    async def write_out(self):
        from surefoot.perception.view import view  # not at the top, where it would count against the cold start

        view(self.snapshot, budget=None)

    @property
    def refs(self):
        return {each.name: each.ref for each in self.page._snapshotter.latest.controls}

    async def form_by_act(self, steps):
        for words in in_words(steps, self.refs):
            outcome = await self.page.act(words)
            assert outcome.ok and str(outcome), outcome

    async def form_by_do(self, steps):
        for action, given in as_actions(steps, self.refs):
            outcome = await self.page.do(action, **given)
            assert outcome.ok and str(outcome), outcome

    async def form_by_exec(self, steps):
        result = await self.page.exec(as_program(steps, self.refs))
        assert result.status == "done" and await self.view(), result.reason

    async def connect(self):
        """Connects the official MCP client to a server in this process, which works the same page."""
        from mcp import Client

        from surefoot.mcp.server import Tools

        tools = Tools(self.browser)
        tools._session._page = self.page
        self.client = await self.closing.enter_async_context(Client(tools.server))
        await self.client.list_tools()

    async def form_by_mcp(self, steps):
        for words in in_words(steps, self.refs):
            result = await self.client.call_tool("act", {"words": words})
            assert not result.is_error, result.content

    async def act(self, action, target, given):
        outcome = await self.driver.do(action, target=target, **given)
        assert outcome.ok, outcome
        return str(outcome)

    async def learn(self, url, goal, recipe):
        result = await self.page.run(goal, url=url, save=recipe)
        assert result.status == "done", result.reason

    async def replay(self, url, _, recipe):
        result = await self.page.run(Path(recipe), url=url)
        assert result.status == "done" and {each.by for each in result.steps} == {"recipe"}, result.reason

    async def learn_chore(self, url, steps, recipe):
        """Keeps the steps as one change, under a guard that reads the page."""
        calls = as_program(steps, {label: label for _, _, label, _ in steps}).replace("\n", "; ")
        async with await self.browser.open() as page:
            code = f'if "{steps[0][3]}" not in read("Last added"):\n    with change("Add it"):\n        {calls}'
            result = await page.exec(code, url=url, save=recipe)
        assert result.learned, (result.reason, result.not_learned_because)

    async def chore(self, url, _, recipe):
        """Makes a whole run in a context of its own, as a service does."""
        async with await self.browser.open() as page:
            result = await page.run(Path(recipe), url=url)
        assert [each.status for each in result.changes] == ["proved"], result.reason

    async def census(self):
        """The page's size, and the controls in the viewport that the default view lacks."""
        shown = set((await self.view()).split())
        controls = (await self.driver.look(fresh=True)).controls
        missing = [str(each) for each in controls if not each.has("offscreen") and each.ref not in shown]
        return await self.driver.window.tab.page.locator("css=*").count(), missing

    async def close(self):
        await self.closing.aclose()
        await self.browser.close()


serve(Surefoot())
