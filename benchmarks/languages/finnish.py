"""Finnish: a list that loads more, sale prices, claims to approve, and a box with suggestions."""

import json

from chore import Chore, amount, cells, digits, json_response, lines, part, redirect, table


class Orders(Chore):
    lang, title, menu = "fi", "Tilaukset", ("Tilaukset", "Asiakkaat", "Raportit")
    program = """
done(data=[row["Tilaus"] for row in rows() if row["Tila"] == "Odottaa maksua"])
"""

    def seed(self):
        towns = ("Jyväskylä", "Oulu", "Hämeenlinna", "Espoo", "Seinäjoki")
        return {f"T-{5200 - n}": (towns[n % 5], "Toimitettu" if n % 4 else "Odottaa maksua") for n in range(27)}

    def serve(self, request):
        rows = [(key, *row) for key, row in part(self.records.items(), int(request.get("sivu", 1)))]
        if request.path == "/api/tilaukset":
            return json_response(json.dumps({"html": lines(rows), "more": len(rows) == 10}))
        return self.page(
            "<p>Yhteensä 27 tilausta</p>"
            + table(("Tilaus", "Toimipiste", "Tila"), rows)
            + """<button class="btn btn-outline" id=button>Näytä lisää</button><script>let page=1;
button.onclick=async()=>{button.disabled=true; const got=await (await fetch('/api/tilaukset?sivu='+ ++page)).json();
document.querySelector('tbody').insertAdjacentHTML('beforeend',got.html); button.disabled=false; button.hidden=!got.more}
</script>"""
        )

    def answer(self):
        return [key for key, (_, state) in self.records.items() if state == "Odottaa maksua"]

    def reference(self, page):
        for last in (19, 26):
            page.get_by_text("Näytä lisää").click()
            page.locator("tbody tr").nth(last).wait_for()
        return [row[0] for row in cells(page) if row[2] == "Odottaa maksua"]


class Prices(Chore):
    lang, title, menu = "fi", "Toimistokalusteet", ("Tuotteet", "Ostoskori")
    program = """
done(data={row["name"]: round(number(row["price"]) * 100) for row in rows()})
"""

    def seed(self):
        return {
            "Sähköpöytä Näre": (104900, 129900),
            "Työtuoli Kuura": (38950, None),
            "Neuvottelupöytä Häme": (219000, None),
            "Säilytyskaappi Yö": (27990, 34990),
            "Pöytävalaisin Säde": (5995, None),
            "Akustiikkaseinä Tyyni": (18900, 24900),
        }

    def serve(self, request):
        def euros(cents):
            return amount(cents / 100, "\xa0") + "\xa0€"

        cards = "".join(
            f'<div class=tuote><h3><a href="/tuote/{n}">{name}</a></h3><p class=hinta>'
            + (f"<span class=ennen>{euros(old)}</span> " if old else "")
            + f"<strong>{euros(price)}</strong></p><small>sis. alv 25,5 %</small><p><button>Lisää koriin</button></div>"
            for n, (name, (price, old)) in enumerate(self.records.items())
        )
        return self.page(
            "<style>.lista{display:grid;grid-template-columns:repeat(3,1fr);gap:16px}"
            ".tuote{border:1px solid #ccc;padding:12px} .ennen{text-decoration:line-through;color:#888}</style>"
            f"<p>6 tuotetta</p><div class=lista>{cards}</div>"
        )

    def answer(self):
        return {name: price for name, (price, _) in self.records.items()}

    def reference(self, page):
        cards = page.locator(".tuote").all()
        return {card.locator("h3").inner_text(): digits(card.locator("strong").inner_text()) for card in cards}


class Claims(Chore):
    lang, title, menu = "fi", "Kululaskut", ("Kululaskut", "Matkat", "Asetukset")
    program = """
for row in rows():
    if row["Tila"] == "Odottaa" and number(row["Summa"]) < 100:
        with change(f"Approve {row['Numero']}"):
            click("Hyväksy", row=row, confirm=True)
"""

    def seed(self):
        people = ("Päivi Väisänen", "Jörn Åberg", "Tuomas Kärki")
        sums = (1042.5, 64.9, 310, 18.2, 100, 2015, 540.75, 129, 1008, 233.4, 455, 99.95, 1099.9, 12)
        return {f"KL-{401 + n}": (people[n % 3], due, "Hylätty" if n == 3 else "Odottaa") for n, due in enumerate(sums)}

    def serve(self, request):
        page = int(request.get("sivu", 1))
        if request.method == "POST":
            key = request.get("lasku")
            self.records[key] = (*self.records[key][:2], request.get("tila"))
            self.notice = f"Kululasku {key} käsitelty."
            return redirect(f"/?sivu={page}")
        tools = """<form method=post action="/kasittele?sivu={}"><input type=hidden name=lasku value={}>
<button name=tila value=Hyväksytty onclick="return confirm('Hyväksytäänkö lasku? Toimintoa ei voi perua.')">Hyväksy</button>
<button name=tila value=Hylätty onclick="return confirm('Hylätäänkö lasku?')">Hylkää</button></form>"""
        rows = [
            (key, who, amount(due, "\xa0") + " €", state, tools.format(page, key) * (state == "Odottaa"))
            for key, (who, due, state) in part(self.records.items(), page)
        ]
        turn = '<a href="/?sivu=2">Seuraava</a>' if page == 1 else '<a href="/?sivu=1">Edellinen</a>'
        return self.page(table(("Numero", "Hakija", "Summa", "Tila", ""), rows) + f"<div>Sivu {page} / 2 {turn}</div>")

    def wanted(self):
        return {key: (*self.before[key][:2], "Hyväksytty") for key in ("KL-402", "KL-412", "KL-414")}

    def reference(self, page):
        page.on("dialog", lambda dialog: dialog.accept())
        for key in self.wanted():
            if key == "KL-412":
                page.get_by_text("Seuraava").click()
            page.locator("tr", has_text=key).get_by_role("button", name="Hyväksy").click()
            page.get_by_text(f"{key} käsitelty").wait_for()


class Assignee(Chore):
    lang, title, menu = "fi", "Tukipyyntö 8841", ("Tukipyynnöt", "Käyttäjät")
    people = ("Sanna Mäkelä-Aho", "Sanna Makela", "Sanna Mäkelä", "Sami Mäkinen", "Olli Räty")
    program = """
if read("Käsittelijä") != "Sanna Mäkelä":
    with change("Assign 8841 to Sanna Mäkelä"):
        fill_form({"Käsittelijä": "Sanna Mäkelä"}, submit="Tallenna")
"""

    def seed(self):
        return {"8841": 4}

    def serve(self, request):
        if request.path == "/api/kayttajat":

            def plain(text):
                return text.lower().replace("ä", "a")

            found = [(n, name) for n, name in enumerate(self.people) if plain(request.get("q")) in plain(name)]
            return json_response(json.dumps(found))
        if request.method == "POST":
            self.records["8841"] = int(request.get("kasittelija", -1))
            self.notice = "Muutokset tallennettu."
            return redirect("/")
        now = self.records["8841"]
        return self.page(
            f"""<p>Toisen kerroksen tulostin ei toimi.</p><form method=post><div class=field>
<label for=who>Käsittelijä</label><input id=who autocomplete=off value="{self.people[now]}">
<input type=hidden name=kasittelija id=chosen value={now}><ul class=popup id=found hidden></ul></div>
<button>Tallenna</button> <a href="/">Peruuta</a></form>"""
            """<script>let timer; who.oninput=()=>{chosen.value=''; clearTimeout(timer); timer=setTimeout(async()=>{
const people=await (await fetch('/api/kayttajat?q='+encodeURIComponent(who.value))).json();
found.innerHTML=people.map(([id,name])=>`<li data-id=${id}>${name}</li>`).join(''); found.hidden=!people.length},250)};
found.onclick=({target})=>{who.value=target.textContent; chosen.value=target.dataset.id; found.hidden=true}</script>"""
        )

    def wanted(self):
        return {"8841": 2}

    def reference(self, page):
        page.get_by_label("Käsittelijä").fill("Sanna")
        page.get_by_text("Sanna Mäkelä", exact=True).click()
        page.get_by_role("button", name="Tallenna").click()
        page.get_by_text("Muutokset tallennettu").wait_for()


CHORES = (Orders, Prices, Claims, Assignee)
