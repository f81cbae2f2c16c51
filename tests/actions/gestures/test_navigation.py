"""History, tabs and popups, native dialogs, and files going up and down."""

from pathlib import Path

from sites import Reply

from surefoot.policy.rules import Rules


async def test_history_and_web_search(show, driver, site, monkeypatch):
    monkeypatch.setenv("SUREFOOT_SEARCH_URL", site.page("/web", "<h1>Results</h1>") + "?q={query}")
    await show("<h1>Home</h1>")
    assert (await driver.do("back")).refusal == "not_found"
    await driver.do("web_search", query="tea & cake")
    assert site.gets("/web") == [{"q": "tea & cake"}]
    assert "# Home" in str(await driver.do("back"))
    assert "# Results" in str(await driver.do("forward"))
    asked = len(site.gets("/web"))
    assert (await driver.do("reload")).ok and len(site.gets("/web")) == asked + 1
    assert "# Home" in str(await driver.do("navigate", url="/"))
    assert (await driver.do("navigate", url="javascript:alert(1)")).refusal == "invalid"


async def test_a_popup_is_followed_and_left_when_it_closes(show, driver, site):
    site.page("/help", "<title>Help</title><h1>Manual</h1>")
    site.page(
        "/allow",
        """<button onclick="post('/allowed').then(() => { opener.postMessage('Linked', '*'); self.close() })">Allow</button>""",
    )
    await show(f"""<title>Shop</title><a href=/help target=_blank>Help</a> <script>onmessage = (event) => say(event.data)</script>
        <button onclick="open('{site.elsewhere}/allow', '', 'width=400,height=300')">Connect</button>""")
    opened = await driver.do("click", target="Help")
    assert "a new tab opened" in str(opened) and "# Manual" in str(opened) and opened.http_status == 200, opened
    assert [each.split()[:2] for each in (await driver.do("tab", do="list")).data] == [["1:", "Shop"], ["2:", "Help"]]
    await driver.do("tab", do="switch", which="Shop")
    await driver.do("click", target="Connect")
    allowed = await driver.do("click", target="Allow")
    assert allowed.ok and "the tab closed" in str(allowed) and "Linked" in str(allowed), allowed
    assert (await driver.do("tab", do="new", url="/help")).url.endswith("/help")
    for which in ("3", "Help"):
        assert (await driver.do("tab", do="close", which=which)).ok
    assert (await driver.do("tab", do="close")).refusal == "invalid"


async def test_native_dialogs(show, driver, site):
    await show("""<button onclick="alert('That did not work')">Try</button>
        <button onclick="confirm('Really?') && post('/delete')">Delete</button>
        <button onclick="say('Hello ' + prompt('Name?', 'you'))">Greet</button>
        <script>onbeforeunload = (event) => event.preventDefault()</script>""")
    assert "alert: That did not work" in str(await driver.do("click", target="Try"))
    assert 'a dialog is open: confirm "Really?"' in str(await driver.do("click", target="Delete"))
    assert (await driver.do("click", target="Greet")).refusal == "covered"
    assert (await driver.do("dialog", accept=False)).ok and not site.posts()
    await driver.do("click", target="Delete")
    assert [str(each) for each in (await driver.do("dialog")).writes] == ["POST /delete -> 200"]
    await driver.do("click", target="Greet")
    assert "Hello Ada" in str(await driver.do("dialog", text="Ada"))
    assert (await driver.do("dialog")).refusal == "not_found"
    asks_at_once = await driver.do(
        "navigate", url=site.page("/age", "<script>confirm('Adult?')</script><p>Welcome in</p>")
    )
    assert asks_at_once.dialog.message == "Adult?"
    assert "Welcome in" in str(await driver.do("dialog"))


async def test_downloads_are_kept_under_safe_names(show, driver, site, home):
    site.page("/file", Reply("a,b", headers={"Content-Disposition": 'attachment; filename="../../report.csv"'}))
    await show("""<a href=/file>Report</a> <a href=/file target=_blank>In a tab</a> <button>Dud</button>
        <button onclick="setTimeout(() => Object.assign(document.createElement('a'),
          {href: self.URL.createObjectURL(new Blob(['a,b'])), download: 'made.csv'}).click(), 100)">Make</button>""")
    outcomes = [await driver.do("download", target=each) for each in ("Report", "In a tab", "Make")]
    outcomes += [await driver.do("click", target="Report"), await driver.do("navigate", url="/file")]
    assert [len(each.downloads) for each in outcomes] == [1] * 5, list(map(str, outcomes))
    paths = {Path(each.downloads[0]) for each in outcomes}
    assert len(paths) == 5 and all(each.parent == home / "downloads" and each.read_text() == "a,b" for each in paths)
    assert (await driver.do("download", target="Dud")).problem == "no file came"


async def test_only_a_given_file_is_uploaded(show, driver, site, tmp_path):
    for name in ("given.txt", "private.txt"):
        (tmp_path / name).write_text(f"inside {name}")
    driver.rules = Rules(files=(tmp_path / "given.txt",))
    await show("""<form method=post enctype=multipart/form-data><input type=file name=a aria-label=Receipt>
        <input type=file name=b id=b hidden><button type=button onclick="b.click()">Add photo</button>
        <button>Send</button></form>""")
    assert (await driver.do("upload", target="Receipt", file=str(tmp_path / "private.txt"))).refusal == "blocked"
    assert "use upload" in str(await driver.do("click", target="Add photo"))
    for target in ("Receipt", "Add photo"):
        assert (await driver.do("upload", target=target, file="given.txt")).ok
    await driver.do("click", target="Send")
    assert [each.body.count(b"inside given.txt") for each in site.seen if each.method == "POST"] == [2]


async def test_a_tabs_number_is_not_looked_for_in_titles(show, site, driver):
    await show("<title>Shop</title>")
    await driver.do("tab", do="new", url=site.page("/order", "<title>Order 3 of 1098</title>"))
    assert (await driver.do("tab", do="close", which="3")).refusal == "not_found" and len(driver.window.tabs) == 2
    assert (await driver.do("tab", do="close", which="of 1098")).ok
