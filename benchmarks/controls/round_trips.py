"""Count the calls to the browser that one `fill` and one `click` make on a bare form.

Key events that are sent together count once. Playwright's `keyboard.type` waits for two events a character.
"""

import asyncio
import tempfile
from collections import Counter
from pathlib import Path

from playwright.async_api import CDPSession, Keyboard, Mouse

import surefoot

FORM = """<p><label>Name <input value=old></label><p><label>City <input></label>
<p><button onclick="this.after('!')">Ping</button>"""
calls: Counter[str] = Counter()


def count(owner: type, method: str) -> None:
    original = getattr(owner, method)

    def counted(self, *args, **options):
        name = args[0] if owner is CDPSession else f"{owner.__name__}.{method}"
        name = args[1]["arguments"][0]["value"] if name == "Runtime.callFunctionOn" else name
        calls[name] += 2 * len(args[0]) if name == "Keyboard.type" else 1
        return original(self, *args, **options)

    setattr(owner, method, counted)


async def main() -> None:
    for owner, methods in ((CDPSession, "send"), (Mouse, "click move down up"), (Keyboard, "press type insert_text")):
        for method in methods.split():
            count(owner, method)
    with tempfile.TemporaryDirectory() as folder:
        (form := Path(folder) / "form.html").write_text(FORM)
        async with surefoot.Browser() as browser, await browser.open(form.as_uri()) as page:
            await page.do("fill", target="City", text="Hull")
            for action, params in (("fill", {"target": "Name", "text": "Ada Lovelace"}), ("click", {"target": "Ping"})):
                calls.clear()
                outcome = await page.do(action, **params)
                if calls["Input.dispatchKeyEvent"]:
                    calls["Input.dispatchKeyEvent"] = 1
                print(f"{outcome.summary}: {calls.total()} round trips, {dict(calls)}")


if __name__ == "__main__":
    asyncio.run(main())
