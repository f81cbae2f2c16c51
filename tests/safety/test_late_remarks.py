"""What is learned of a write after its step has ended is redacted like the rest."""

from sites import as_json

from surefoot.agent.brief import Brief
from surefoot.agent.run import Run
from surefoot.core.options import RunOptions
from surefoot.programs.source import Program


async def test_a_secret_that_a_response_quotes_stays_hidden_when_the_write_is_judged_again(page, site):
    site.route("POST", "/save", as_json({"error": "the key tiger-77x is taken"}, 422))
    url = site.page(
        "/", "<label>Key <input id=k></label><button onclick=\"post('/save', {key: k.value})\">Save</button>"
    )
    code = 'fill("Key", secret("KEY"))\nclick("Save")'
    run = Run(Brief.of(Program(code), RunOptions.of({"url": url, "secrets": {"KEY": "tiger-77x"}})))
    await page._carry_out(run)
    [write] = run.driver.ledger.writes
    run.driver.ledger.note(write, "doubt")
    assert "the key {KEY} is taken" in write.remark
