"""Dates in text fields, in a box for each part, and in calendars."""

import pytest

pytestmark = pytest.mark.shares_a_window


async def test_a_date_is_typed_as_its_field_writes_it(show, driver, site):
    months = "".join(
        f"<option>{each}"
        for each in ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
    )
    await show(f"""<form method=post><p><input name=hint aria-label=Due placeholder=DD/MM/YYYY>
        <p><input name=like aria-label=Paid value="March 3, 2030"> <p><input name=words aria-label=Title>
        <fieldset><legend>Date of birth</legend><input name=d aria-label=Day> <select name=m aria-label=Month>{months}</select>
        <input name=y aria-label=Year></fieldset>
        <p>Stay <input name=from type=date> – <input name=to type=date></p><button>Save</button></form>""")
    values = {"Due": "2031-05-04", "Paid": "2031-05-04", "Title": "4 May 2031", "Date of birth": "3 February 1984"}
    for label, value in (*values.items(), ("Stay", ["2031-05-14", "2031-06-02"])):
        assert (outcome := await driver.do("fill", target=label, text=value)).ok, outcome
    await driver.do("click", target="Save")
    assert site.posts() == [
        {"hint": "04/05/2031", "like": "May 4, 2031", "words": "4 May 2031", "d": "03", "m": "Feb", "y": "1984"}
        | {"from": "2031-05-14", "to": "2031-06-02"}
    ]


async def test_a_calendar_behind_a_button_is_turned_to_a_distant_month_and_given_a_time(show, driver):
    await show("""<label for=starts>Starts</label> <button id=starts aria-haspopup=dialog
        onclick="sheet.hidden = false">Pick</button>
        <div id=sheet hidden style="position:absolute;width:280px;background:#fff">
        <div style="display:flex;justify-content:space-between"><button onclick="turn(-1)">‹</button><b id=title></b><button
          onclick="turn(1)">›</button></div>
        <div id=days style="display:grid;grid-template-columns:repeat(7,1fr)"></div>
        <input id=hour type=time aria-label=Time><button onclick="starts.innerText = `${day} ${hour.value}`;
          sheet.hidden = true">OK</button></div>
        <script>let month = new Date(2030, 0, 1), day = "";
        const turn = (by) => { month.setMonth(month.getMonth() + by);
          title.innerText = month.toLocaleString("en", {month: "long", year: "numeric"});
          days.innerHTML = Array.from({length: 30}, (_, at) => `<button ${at === 12 ? "disabled" : ""}
            onclick="day = '${at + 1} ' + window.title.innerText">${at + 1}</button>`).join("") };
        turn(0)</script>""")
    assert (outcome := await driver.do("fill", target="Starts", text="2031-05-14 15:30")).ok, outcome
    assert (await driver.do("fill", target="Starts", text="2031-05-13 15:30")).refusal == "absent"
    assert await driver.window.tab.evaluate("starts.innerText") == "14 May 2031 15:30"


def calendar(lang, title="{month: 'long', year: 'numeric'}", slip=0):
    """A read-only field, and a calendar that the browser words in the language. `slip` makes it pick a wrong day."""
    return f"""<script>document.documentElement.lang = "{lang}"</script>
        <input id=field aria-label=Datum readonly onclick="sheet.hidden = false">
        <div id=sheet hidden style="position:absolute;width:280px;background:#fff">
        <div style="display:flex;justify-content:space-between"><button onclick="turn(-1)">‹</button><b id=shown></b><button
          onclick="turn(1)">›</button></div><div id=days style="display:grid;grid-template-columns:repeat(7,1fr)"></div></div>
        <script>var month = 9, picked;
        var said = (day, how) => new Date(2030, month, day).toLocaleDateString("{lang}", how);
        function pick(day) {{ picked = [month, day]; field.value = said(day + {slip}, {{dateStyle: "long"}}); sheet.hidden = true }}
        function turn(by) {{ month += by; shown.innerText = said(1, {title});
          days.innerHTML = [1, 2, 3, 4, 5, 6, 7].map((day) => `<i>${{said(day, {{weekday: "short"}})}}</i>`).join("")
            + Array.from({{length: 28}}, (_, at) => `<button onclick=pick(${{at + 1}})>${{at + 1}}</button>`).join("") }}
        turn(0)</script>"""


@pytest.mark.parametrize(
    "markup",
    [
        *(pytest.param(calendar(lang), id=lang) for lang in ("sv", "es", "fr", "fi", "uk", "ko", "ja", "vi")),
        pytest.param(calendar("de", "{month: '2-digit', year: 'numeric'}"), id="in figures"),
        pytest.param(calendar("pt").replace("space-between", "start"), id="arrows on one side"),
        pytest.param(
            calendar("sv").replace('onclick="turn', 'title="Byt månad" onclick="turn'), id="arrows with tooltips"
        ),
    ],
)
async def test_a_calendar_is_read_in_the_language_of_its_page(show, driver, markup):
    await show(markup)
    assert (outcome := await driver.do("fill", target="Datum", text="2031-01-14")).ok, outcome
    assert await driver.window.tab.evaluate("picked") == [12, 14]


async def test_a_wrong_day_is_noticed_in_the_language_of_its_page(show, driver):
    await show(calendar("pl", slip=1))
    assert "15 stycznia 2031" in (await driver.do("fill", target="Datum", text="2031-01-14")).problem


async def test_a_list_of_months_is_read_in_the_language_of_its_page(show, driver):
    await show("""<fieldset><legend>Doğum</legend><select id=d></select><select id=m></select><select id=y></select></fieldset>
        <script>document.documentElement.lang = "tr";
        for (let n = 1; n <= 31; n++) { d.add(new Option(n)); y.add(new Option(1970 + n)) }
        for (let n = 0; n < 12; n++) m.add(new Option(new Date(2030, n).toLocaleString("tr", {month: "long"})))</script>""")
    assert (outcome := await driver.do("fill", target="Doğum", text="1984-02-03")).ok, outcome
    assert await driver.window.tab.evaluate("[d.value, m.value, y.value]") == ["3", "Şubat", "1984"]


async def test_a_time_keeps_its_seconds(show, driver):
    await show("<input type=time step=1 aria-label=Start>")
    outcome = await driver.do("fill", target="Start", text="14:30:45")
    assert (outcome.problem, outcome.value) == ("", "14:30:45")
