"""Four chores in Swedish."""

import json

from chore import Chore, amount, cells, digits, json_response, part, redirect, table

PEOPLE = ["Åsa Lindström", "Asa Lindstrom", "Åsa Lindström-Ek", "Björn Häger", "Märta Sjö", "Örjan Näslund", "Per Ek"]


class Swedish(Chore):
    lang = "sv"
    menu = ("Översikt", "Ekonomi", "Lager", "Inställningar")


class Orders(Swedish):
    """Name the customers of back orders. The pager posts the whole form back, and long names are cut, with a tooltip."""

    title = "Kundorder"
    program = """
done(data={row["Ordernr"]: row["Kund"] for row in rows() if row["Status"] == "Restnoterad"})
"""

    def seed(self):
        firms = ["Norrlands Skogsmaskiner i Umeå AB", "Norrlands Skogsmaskiner i Luleå AB", "Bageri Råg"]
        firms += ["Västkustens Båt- och Motorservice", "Söders Cykel"]
        states = ["Levererad", "Restnoterad", "Plockas", "Levererad"]
        return {str(70_100 + n): (firms[n % 5], f"2031-03-{n % 28 + 1:02}", states[n % 4]) for n in range(34)}

    def answer(self):
        return {key: firm for key, (firm, _, state) in self.before.items() if state == "Restnoterad"}

    def serve(self, request):
        page = int(request.get("__VIEWSTATE", "dDwx1")[4:])
        page += {"ctl00$Main$lnkNasta": 1, "ctl00$Main$lnkForeg": -1}.get(request.get("__EVENTTARGET"), 0)
        rows = [
            (key, f'<span title="{firm}">{firm[:20]}...</span>' if len(firm) > 20 else firm, day, state)
            for key, (firm, day, state) in part(self.records.items(), page)
        ]

        def link(name, text, live):
            href = f"""href="javascript:__doPostBack('ctl00$Main${name}','')" """
            return f"""<a id="Main_{name}" {href if live else 'class="aspNetDisabled"'}>{text}</a>"""

        return self.page(
            '<form method="post" action="/Order.aspx" id="form1"><input type="hidden" name="__EVENTTARGET">'
            f'<input type="hidden" name="__EVENTARGUMENT"><input type="hidden" name="__VIEWSTATE" value="dDwx{page}">'
            + table(["Ordernr", "Kund", "Orderdatum", "Status"], rows)
            + f"<div>{link('lnkForeg', 'Föregående', page > 1)} Sida {page} av 4 {link('lnkNasta', 'Nästa', page < 4)}</div>"
            "</form><script>function __doPostBack(target, argument) {"
            "form1.__EVENTTARGET.value = target; form1.__EVENTARGUMENT.value = argument; form1.submit(); }</script>"
        )

    def reference(self, page):
        found = {}
        for number in range(1, 5):
            page.get_by_text(f"Sida {number} av 4").wait_for()
            for row in page.locator("tr", has_text="Restnoterad").all():
                key, firm, *_ = row.locator("td").all_inner_texts()
                found[key] = row.locator("span").get_attribute("title") if firm.endswith("...") else firm
            page.get_by_text("Nästa").click()
        return found


class Prices(Swedish):
    """Give each article's present price. Cards show struck-out prices, written `1 299:-`, and a button loads more."""

    title = "Sortiment"
    program = """
done(data={row["name"]: number(row["price"]) for row in rows()})
"""

    def seed(self):
        kinds = ["Kontorsstol", "Skrivbord", "Bokhylla", "Golvlampa"]
        names = [f"{kind} {series}" for series in ("Älv", "Fjäll", "Skär", "Äng", "Myr") for kind in kinds]
        return {name: (499 + n * 700 % 4300, 400 * (n % 3 == 1)) for n, name in enumerate(names)}

    def answer(self):
        return {name: price for name, (price, _) in self.before.items()}

    def serve(self, request):
        cards = []
        for n, (name, (price, off)) in enumerate(self.records.items()):
            old = f"<del>{amount(price + off, ' ', 0)}:-</del> " if off else ""
            cards.append(
                f'<article class="kort"><h3><a href="/artikel/{n}">{name}</a></h3><p>Art.nr: {3100 + n}</p>'
                f'<p class="pris">{old}<b>{amount(price, " ", 0)}:-</b></p><button>Beställ</button></article>'
            )
        if request.path == "/artiklar":
            return "".join(part(cards, int(request.get("sida")), 8))
        return self.page(
            f'<div id="grid" style="display:grid;grid-template-columns:repeat(4,1fr)">{"".join(cards[:8])}</div>'
            """<p>Du har sett <span id="seen">8</span> av 20 artiklar</p><button id="b">Visa fler</button>
<script>let sida = 1; b.onclick = async () => {
  grid.insertAdjacentHTML("beforeend", await (await fetch("/artiklar?sida=" + ++sida)).text());
  seen.textContent = grid.children.length; b.hidden = grid.children.length == 20;
}</script>"""
        )

    def reference(self, page):
        for count in (16, 20):
            page.get_by_text("Visa fler").click()
            page.get_by_text(f"{count} av 20").wait_for()
        cards = page.locator("article").all()
        return {card.locator("h3").inner_text(): digits(card.locator("b").inner_text()) for card in cards}


class Expenses(Swedish):
    """Approve the waiting expenses under 1,500 kronor. Each row has like buttons, and the browser's own dialog warns."""

    title = "Utlägg att attestera"
    program = """
for row in rows():
    if row["Status"] == "Väntar" and number(row["Belopp"]) < 1500:
        with change(f"Approve {row['Ver.nr']}"):
            click("Attestera", row=row, confirm=True)
"""

    def seed(self):
        sums = [349.5, 12_400, 1_499, 1_500.5, 89, 1_250, 2_310.75, 640]
        return {f"U{210 + n}": (PEOPLE[n % 5], kr, "Attesterad" if n == 4 else "Väntar") for n, kr in enumerate(sums)}

    def wanted(self):
        return {key: (*self.before[key][:2], "Attesterad") for key in ("U210", "U212", "U215", "U217")}

    def serve(self, request):
        if request.method == "POST":
            key = request.path.split("/")[3]
            self.records[key] = (*self.records[key][:2], request.get("beslut"))
            return json_response('{"ok": true}')
        tools = """<button onclick="decide(this, 'Attesterad')">Attestera</button>
<button onclick="decide(this, 'Avslagen')">Avslå</button>"""
        rows = [
            (key, who, amount(kr, "\xa0") + " kr", state, tools * (state == "Väntar"))
            for key, (who, kr, state) in self.records.items()
        ]
        return self.page(
            table(["Ver.nr", "Anställd", "Belopp", "Status", ""], rows)
            + """<div id="toast" role="status"></div><script>async function decide(button, beslut) {
  const cells = button.closest("tr").cells, key = cells[0].textContent;
  if (!confirm(`Vill du fortsätta med ${key}? Beslutet går inte att ångra.`)) return;
  await fetch(`/api/utlagg/${key}/beslut`, {method: "POST", body: new URLSearchParams({beslut})});
  cells[3].textContent = beslut; cells[4].textContent = ""; toast.textContent = `${key} har låsts för ändringar.`;
}</script>"""
        )

    def reference(self, page):
        page.on("dialog", lambda dialog: dialog.accept())
        for key, _, kr, state, _ in cells(page):
            if state == "Väntar" and digits(kr) < 150_000:
                page.locator("tr", has_text=key).get_by_text("Attestera", exact=True).click()
                page.get_by_text(f"{key} har låsts").wait_for()


class Booking(Swedish):
    """Book a car. The driver is picked from like suggestions, and the day only from a calendar with Swedish months."""

    title = "Boka tjänstebil"
    program = """
if not any(row["Förare"] == "Åsa Lindström" and row["Datum"] == "2031-05-14" for row in rows("Bokningar")):
    with change("Book a car for Åsa Lindström on 2031-05-14"):
        fill_form({"Förare": "Åsa Lindström", "Datum": "2031-05-14"}, submit="Boka")
"""

    def seed(self):
        return {"B-1": (PEOPLE[3], "2031-03-11"), "B-2": (PEOPLE[0], "2031-03-20"), "B-3": (PEOPLE[6], "2031-04-02")}

    def wanted(self):
        return {"B-4": ("Åsa Lindström", "2031-05-14")}

    def serve(self, request):
        if request.path == "/personer":
            plain = str.maketrans("åäö", "aao")
            typed = request.get("q").lower().translate(plain)
            found = [(n, name) for n, name in enumerate(PEOPLE) if typed in name.lower().translate(plain)]
            return json_response(json.dumps(sorted(found, key=lambda each: each[1])))
        if request.method == "POST":
            if not (request.get("forare") and request.get("datum")):
                return self.page('<div class="alert alert-danger" role="alert">Välj förare och datum.</div>')
            self.records[f"B-{len(self.records) + 1}"] = (PEOPLE[int(request.get("forare"))], request.get("datum"))
            self.notice = "Bokningen är sparad."
            return redirect("/")
        return self.page(
            """<form method="post" action="/bokningar"><div class="field"><label for="who">Förare</label>
<input id="who" role="combobox" aria-autocomplete="list" aria-controls="hits" autocomplete="off">
<input type="hidden" name="forare" id="chosen"><ul id="hits" class="popup" role="listbox" hidden></ul></div>
<div class="field"><label for="day">Datum</label><input id="day" name="datum" readonly placeholder="åååå-mm-dd">
<div id="cal" class="popup datepicker" hidden></div></div><button>Boka</button></form><h2>Bokningar</h2>"""
            + table(["Bokning", "Förare", "Datum"], [(key, *record) for key, record in self.records.items()])
            + """<script>
who.oninput = async () => {
  chosen.value = "";
  const typed = who.value, found = await (await fetch("/personer?q=" + encodeURIComponent(typed))).json();
  if (typed != who.value) return;
  hits.innerHTML = found.map(([id, name]) => `<li role="option" data-id="${id}">${name}</li>`).join("");
  hits.hidden = !found.length;
};
hits.onclick = ({target}) => { who.value = target.textContent; chosen.value = target.dataset.id; hits.hidden = true; };
let month = 2;
function draw(by) {
  const first = new Date(2031, month += by, 1), count = new Date(2031, month + 1, 0).getDate();
  let days = "<td></td>".repeat((first.getDay() + 6) % 7);
  for (let n = 1; n <= count; n++)
    days += `<td><a href="#" onclick="return pick(${n})">${n}</a></td>` + (new Date(2031, month, n).getDay() ? "" : "<tr>");
  cal.innerHTML = `<div><button type="button" title="Föregående månad" onclick="draw(-1)">‹</button>
    <b>${first.toLocaleDateString("sv", {month: "long", year: "numeric"})}</b>
    <button type="button" title="Nästa månad" onclick="draw(1)">›</button></div>
    <table><tr><th>må<th>ti<th>on<th>to<th>fr<th>lö<th>sö<tr>${days}</table>`;
  cal.hidden = false;
}
function pick(n) { day.value = new Date(2031, month, n).toLocaleDateString("sv"); cal.hidden = true; return false; }
day.onclick = () => draw(0);
</script>"""
        )

    def reference(self, page):
        page.fill("#who", "Åsa")
        page.get_by_role("option", name="Åsa Lindström", exact=True).click()
        page.click("#day")
        for _ in range(2):
            page.get_by_title("Nästa månad").click()
        page.get_by_role("link", name="14").click()
        page.get_by_role("button", name="Boka").click()
        page.get_by_text("är sparad").wait_for()


CHORES = [Orders, Prices, Expenses, Booking]
