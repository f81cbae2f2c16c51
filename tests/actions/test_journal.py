from surefoot.store.opening import open_store

FORM = '<form method="post" action="/save"><label>Name <input name="name"></label><button>Save</button></form>'


async def test_a_write_is_on_disk_before_it_leaves_and_gets_its_fate_after(page, site):
    at_arrival = []

    def save(_):
        runs = open_store().runs
        run = runs.latest(1)[0]
        at_arrival.append((run.status, [each.fate for each in runs.writes(run.id)], runs.step_entries(run.id)))
        return "<p>Saved.</p>"

    site.route("POST", "/save", save)
    result = await page.run('type Ada in Name and click "Save"', url=site.page("/", FORM))

    [(status, fates, steps)] = at_arrival
    assert (status, fates) == ("running", ["unknown"])
    assert [(each["action"], each["ended"]) for each in steps.values()] == [("fill", True), ("click", False)]
    runs = open_store().runs
    assert [(each.fields, each.fate) for each in runs.writes(result.run_id)] == [({"name": "Ada"}, "accepted")]
    assert runs.get(result.run_id).result == result.to_json()
