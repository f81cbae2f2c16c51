"""A fault in Surefoot's own code ends the run with a whole result."""

import pytest
from scripted_models import change, program

from surefoot.perception.snapshotter import _Capture

FORM = "<form method=post action=/save><button>Save</button></form>"


def broken(*_):
    raise IndexError("list index out of range")


async def test_the_result_keeps_its_id_steps_writes_and_cost(steer, site, monkeypatch):
    monkeypatch.setattr("surefoot.skills.lists.lists_of", broken)
    result = await steer(FORM, program(change("click('Save')", label="Save it"), "rows()"))
    assert result.status == "error" and result.run_id and "IndexError" in result.reason
    assert [(each.action, each.outcome.ok) for each in result.steps] == [("click", True), ("rows", False)]
    assert len(site.posts()) == len(result.steps[0].outcome.writes) == 1 and "Save it" in result.reason
    assert result.usage.model_calls == 2 and result.usage.cost_usd > 0


@pytest.mark.parametrize("screenshots", [False, True])
async def test_a_write_is_reported_when_the_page_after_it_cannot_be_seen(page, site, monkeypatch, screenshots):
    see = _Capture.run
    monkeypatch.setattr(_Capture, "run", lambda self: broken() if site.posts() else see(self))
    result = await page.exec("click('Save')", url=site.page("/", FORM), screenshots=screenshots)
    assert result.status == "error" and "IndexError" in result.reason and "/save" in result.reason
    assert [(each.action, each.outcome.ok, len(each.outcome.writes)) for each in result.steps] == [("click", False, 1)]
