"""News is told from content, and a refusal from a remark."""

import pytest

from surefoot.perception.messages import tone_of_words


@pytest.mark.parametrize(
    ("said", "tone"),
    [
        ("Order cancelled. This cannot be undone.", "success"),
        ("Saved. The customer does not get an email.", "success"),
        ("Import completed: 0 errors", "success"),
        ('Issue "Login is not working" created', "success"),
        ("3 failed jobs deleted", "neutral"),
        ("Thank you. Your card was declined.", "error"),
        ("Saved, but the email could not be sent", "error"),
        ("The order was not saved", "error"),
        ("Error: the row was updated by someone else", "error"),
        ("That address has already been added", "error"),
    ],
)
def test_tone(said, tone):
    assert tone_of_words(said) == tone


CONTENT = """<h2>Failed payments</h2><p>Rows are kept for a month.</p>
    <table><caption>Errors that were not fixed</caption><tr><th>Id<th>State<tr><td>7<td style="color:red">Payment has failed</table>
    <ul><li><b>Ada</b> <span class=badge-danger>Failed</span><li><b>Bob</b> <span class=badge-danger>Expired</span></ul>
    <pre><code>raise Error("cannot be empty")</code></pre><footer>Sorry, we cannot take calls.</footer>"""


async def test_content_is_no_message(show, driver):
    await show(f"""<template id=more>{CONTENT}</template><div id=main></div>
        <button onclick="main.replaceChildren(more.content.cloneNode(true))">Open</button>
        <button onclick="say('Opening hours vary')">More</button>
        <button onclick="post('/save'); main.innerHTML = '<div class=toast>Changes stored</div>'
            + more.innerHTML.repeat(2)">Save</button>
        <button onclick="post('/pay'); say('Sorry, that card has expired.')">Pay</button>""")
    said = [
        list(map(str, (await driver.do("click", target=each)).messages)) for each in ("Open", "More", "Save", "Pay")
    ]
    assert said == [[], [], ["message: Changes stored"], ["alert: Sorry, that card has expired."]]


@pytest.mark.parametrize(
    ("pressed", "said", "tone"),
    [
        ("Deny", "Refund request denied", "success"),
        ("Deny", "The request has been denied.", "success"),
        ("Deny", "Access denied", "error"),
        ("Deny", "The request could not be denied", "error"),
        ("Approve", "Refund request denied", "error"),
    ],
)
async def test_a_report_of_what_was_pressed_for_is_no_refusal(show, driver, pressed, said, tone):
    await show(f"""<h1>Refund request</h1><button onclick="post('/'); say('{said}')">{pressed}</button>""")
    outcome = await driver.do("click", target=pressed)
    assert ([each.tone for each in outcome.messages], outcome.ok) == ([tone], tone == "success")


@pytest.mark.parametrize(
    ("said", "is_ok"),
    [
        ("<div class=toast>budget.xlsx locked</div>", True),
        ("<div role=alert>Locked budget.xlsx. Others cannot edit it.</div>", True),
        ("<div role=status>Document locked for editing</div>", True),
        ("<div role=status>budget.xlsx is locked by Ada</div>", False),
        ("<div class=toast>budget.xlsx is already locked</div>", False),
        ("<div class=toast>budget.xlsx locked, but the others could not be</div>", False),
        ("<div class=alert-danger>Account locked</div>", False),
    ],
)
async def test_the_report_may_name_what_was_selected_elsewhere_on_the_page(show, driver, said, is_ok):
    await show(f"""<button onclick="post('/'); news.innerHTML = '{said}'">Lock</button><div id=news></div>
        <ul><li><label><input type=checkbox checked> budget.xlsx</label><li><label><input type=checkbox> plan.docx</label></ul>""")
    assert (await driver.do("click", target="Lock")).ok == is_ok
