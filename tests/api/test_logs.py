"""The console and the requests of a page."""

import json

from sites import Reply, as_json

SHOP = """<label>Key <input id=key></label><img src=/logo.png><button onclick="order()">Order</button>
<button onclick="nothing.here()">Broken</button><script>
console.log("ready"); console.warn("stock is low");
const order = () => post("/order?access_token=t0k3n-in-url", {key: key.value, password: "typed-plainly"})
    .then(() => console.error("no order with " + key.value));
</script>"""


async def test_errors_and_requests_are_told_with_nothing_secret(visit, site):
    site.page("/logo.png", Reply("", 200, {"Content-Type": "image/png"}))
    site.route("POST", "/order", lambda seen: as_json({"no stock": seen.fields["key"], "token": "t0k3n-in-body"}, 409))
    page = await visit(SHOP)
    await page.act("fill Key with {KEY}, then click Order", secrets={"KEY": "s3cr3t-value"})
    await page.do("click", target="Broken")
    logs = await page.logs()
    order = next(each for each in logs.network if each.method == "POST")
    assert order.status == 409 and '"no stock": "{KEY}"' in order.body and '"key":"{KEY}"' in order.sent
    for line in ("warning: stock is low", "error: no order with {KEY}", "uncaught: ReferenceError: nothing"):
        assert line in str(logs)
    everything = json.dumps((await page.logs(all=True)).to_json())
    assert all(each in everything and each not in str(logs) for each in ("ready", "logo.png"))
    assert not any(each in everything for each in ("s3cr3t", "t0k3n", "typed-plainly"))
    assert not (await page.logs(console=True)).network and not (await page.logs(network=True)).console


async def test_an_outcome_mentions_the_script_error_that_it_caused(visit):
    page = await visit(SHOP)
    broken = await page.do("click", target="Broken")
    assert broken.no_effect and "script error: ReferenceError: nothing is not defined" in str(broken)
    assert "script error" not in str(await page.do("fill", target="Key", text="a"))
