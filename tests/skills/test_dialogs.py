"""The `confirm` and `clear_way` skills."""

from surefoot.skills.dialogs import clear_way, confirm

ASKS = """<button onclick="ask.showModal()">Cancel booking</button>
<dialog id=ask>Cancel this booking?
  <button onclick="post('/cancel'); ask.close()">Cancel booking</button><button onclick="ask.close()">Keep it</button>
</dialog>"""


async def test_a_drawn_question_is_closed_declined_and_accepted(site, show, driver):
    await show(ASKS)
    assert (await driver.do(confirm)).refusal == "not_found"
    for answer, params, sent in ((clear_way, {}, 0), (confirm, {"accept": False}, 0), (confirm, {}, 1)):
        await driver.do("click", target="Cancel booking")
        assert (await driver.do(answer, **params)).ok
        assert not (await driver.look()).modal
        assert len(site.posts()) == sent


async def test_a_form_or_the_next_record_is_no_question(site, show, driver):
    row = "<tr><td>{}<td><button onclick=\"post('/delete'); this.closest('tr').remove()\">Delete</button>"
    await show(f"""<p>Orders to confirm</p><table><tr><th>Name<th>{row.format("Ada")}{row.format("Bob")}</table>
        <button onclick="edit.showModal()">Edit</button>
        <dialog id=edit><input aria-label=Title value=Old><button onclick="post('/save')">OK</button></dialog>""")
    for target in ("Delete in the row of Ada", "Edit"):
        assert (await driver.do("click", target=target)).ok
        assert (await driver.do(confirm)).refusal == "not_found"
    assert len(site.posts()) == 1


async def test_clearing_the_way_declines_cookies_and_never_writes(site, show, driver):
    await show("""<h1>Shop</h1>
        <div style="position: fixed; bottom: 0">We use cookies. <button>Accept all</button>
          <button onclick="this.parentNode.remove(); offer.showModal()">Reject all</button></div>
        <dialog id=offer>Join our club <button onclick="post('/join'); offer.close()">Later</button></dialog>""")
    assert [(await driver.do(clear_way)).data for _ in range(3)] == [True, True, False]
    assert not site.posts()
