from pathlib import Path

from protocol import serve

import surefoot

IN_WORDS = {
    "fill": 'type "{value}" into {ref}',
    "select": 'choose "{value}" in {ref}',
    "check": "tick {ref}",
    "click": "click {ref}",
}


class Surefoot:
    async def start(self):
        self.browser = surefoot.Browser()
        self.page = await self.browser.open()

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

    async def form(self, steps):
        for action, _, label, value in steps:
            given = {"fill": {"text": value}, "select": {"option": value}}.get(action, {})
            await self.act(action, label, given)

    async def form_by_refs(self, steps):
        """As an agent would, from the last view."""
        refs = {each.name: each.ref for each in self.page._snapshotter.latest.controls}
        for action, _, label, value in steps:
            outcome = await self.page.act(IN_WORDS[action].format(ref=refs[label], value=value))
            assert outcome.ok and str(outcome), outcome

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

    async def census(self):
        """The page's size, and the controls in the viewport that the default view lacks."""
        shown = set((await self.view()).split())
        controls = (await self.driver.look(fresh=True)).controls
        missing = [str(each) for each in controls if not each.has("offscreen") and each.ref not in shown]
        return await self.driver.window.tab.page.locator("css=*").count(), missing

    async def close(self):
        await self.browser.close()


serve(Surefoot())
