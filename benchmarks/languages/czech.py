"""Czech: a sum over numbered pages, a contact among like names, a statement to download, and a calendar."""

from chore import Chore, amount, attachment, cells, digits, part, redirect, table


class Overdue(Chore):
    lang, title, menu = "cs", "Vydané faktury", ("Faktury", "Odběratelé", "Nastavení")
    program = """
late = [row for row in rows() if row["Stav"] == "Po splatnosti"]
done(data=round(sum(number(row["Částka"]) for row in late) * 100))
"""

    def seed(self):
        firms = ("Pekárna Šťastný s.r.o.", "Kovo Třebíč a.s.", "Lesy Vysočina", "Ateliér Růže")
        states = ("Uhrazeno", "Po splatnosti", "Vystaveno")
        return {f"FV-31{n:03}": (firms[n % 4], 84050 + n * 731725 % 4100000, states[n % 3]) for n in range(1, 35)}

    def serve(self, request):
        page = int(request.get("strana", 1))
        rows = [
            (f'<a href="/faktura/{key}">{key}</a>', firm, amount(due / 100, "\xa0") + "\xa0Kč", state)
            for key, (firm, due, state) in part(self.records.items(), page)
        ]
        steps = [("‹ Předchozí", page - 1), *((n, n) for n in range(1, 5)), ("Další ›", page + 1)]
        pager = "".join(
            f'<li><a href="?strana={to}">{name}</a></li>'
            if 1 <= to <= 4 and to != page
            else f'<li class="{"active" if to == page else "disabled"}"><span>{name}</span></li>'
            for name, to in steps
        )
        return self.page(
            table(("Číslo", "Odběratel", "Částka", "Stav"), rows)
            + f"<p>Zobrazeno {page * 10 - 9}–{min(page * 10, 34)} z 34 záznamů</p><ul class=pagination>{pager}</ul>"
        )

    def answer(self):
        return sum(due for _, due, state in self.records.values() if state == "Po splatnosti")

    def reference(self, page):
        rows = cells(page)
        for number in (2, 3, 4):
            page.get_by_role("link", name="Další").click()
            page.wait_for_url(f"**strana={number}")
            rows += cells(page)
        return sum(digits(row[2]) for row in rows if row[3] == "Po splatnosti")


class Contact(Chore):
    lang, title, menu = "cs", "Kontakty", ("Kontakty", "Firmy", "Úkoly")
    program = """
for row in rows():
    if row["Jméno"] == "Jiří Kříž":
        with change("Delete the contact Jiří Kříž"):
            click("Smazat", row=row, confirm=True)
"""

    def seed(self):
        names = ("Jana Křížová", "Jiri Kriz", "Jiří Kříž", "Jiří Křížek", "Petr Malý", "Věra Černá")
        towns = ("Brno", "Plzeň", "Brno", "Zlín", "Praha", "Praha")
        return {str(n + 1): (name, towns[n], f"+420 602 41{n} 88{n}") for n, name in enumerate(names)}

    def serve(self, request):
        if request.method == "POST":
            del self.records[request.get("id")]
            self.notice = "Kontakt byl odstraněn."
            return redirect("/")
        rows = [
            (*row, f'<a href="/kontakt/{key}">Upravit</a> <button onclick="ask({key}, this)">Smazat</button>')
            for key, row in self.records.items()
        ]
        return self.page(
            table(("Jméno", "Město", "Telefon", "Akce"), rows)
            + """<div class=backdrop id=modal hidden><form class=box role=dialog aria-modal=true method=post
action=/kontakt/odstranit><h2>Odstranit kontakt</h2><p>Opravdu chcete odstranit kontakt <b id=who></b>?</p>
<p class="alert alert-warning" role=alert>Pozor: tuto akci nelze vrátit zpět.</p><input type=hidden name=id id=key>
<button type=button class="btn btn-secondary" onclick="modal.hidden=true">Zrušit</button>
<button class="btn btn-danger">Ano, odstranit</button></form></div><script>
function ask(id, button){key.value=id; who.textContent=button.closest('tr').cells[0].textContent; modal.hidden=false}
</script>"""
        )

    def wanted(self):
        return {"3": None}

    def reference(self, page):
        page.locator("tbody tr").nth(2).get_by_text("Smazat").click()
        page.get_by_text("Ano, odstranit").click()
        page.get_by_text("byl odstraněn").wait_for()


class Statement(Chore):
    lang, title, menu = "cs", "Výpisy z účtu", ("Výpisy", "Platby", "Karty")
    program = """
download("CSV", row="červen 2031")
"""

    def seed(self):
        return dict(enumerate(("březen", "duben", "květen", "červen", "červenec", "srpen"), 3))

    def content(self, month):
        return f"\ufeffDatum;Protiúčet;Částka\r\n02.{month:02}.2031;2400118/2010;-1 2{month}0,00\r\n".encode()

    def serve(self, request):
        if month := int(request.get("mesic", 0)):
            if request.get("format") == "csv":
                return attachment(f"vypis-2031-{month:02}.csv", "text/csv", self.content(month))
            return attachment(f"vypis-2031-{month:02}.gpc", "text/plain", b"0740000002400118")
        link = '<a href="/vypis?mesic={0}&format=gpc">GPC</a> | <a href="/vypis?mesic={0}&format=csv">CSV</a>'
        rows = [
            (f"{n}/2031", f"{name} 2031", amount(n * 20417.35, "\xa0") + " Kč", link.format(n))
            for n, name in reversed(self.records.items())
        ]
        return self.page(table(("Číslo výpisu", "Období", "Konečný zůstatek", "Stáhnout"), rows))

    def file(self):
        return self.content(6)

    def reference(self, page):
        with page.expect_download():
            page.locator("tr", has_text="červen 2031").get_by_text("CSV").click()


class Delivery(Chore):
    lang, title, menu = "cs", "Objednávka OB-2207", ("Objednávky", "Sklad")
    program = """
if date(read("Datum dodání")).isoformat() != "2031-07-14":
    with change("Deliver OB-2207 on 14 July 2031"):
        fill_form({"Datum dodání": "2031-07-14"}, submit="Uložit změny")
"""

    def seed(self):
        return {"OB-2207": "22. 5. 2031"}

    def serve(self, request):
        if request.method == "POST":
            self.records["OB-2207"] = request.get("dodani")
            self.notice = "Změny byly uloženy."
            return redirect("/")
        return self.page(
            f"""<form method=post><div class=field><label for=note>Poznámka</label><input id=note name=poznamka></div>
<div class=field><label for=day>Datum dodání</label><input id=day name=dodani readonly value="{self.records["OB-2207"]}">
<div class="popup datepicker" id=calendar hidden></div></div><button>Uložit změny</button></form>"""
            """<script>
const months='leden únor březen duben květen červen červenec srpen září říjen listopad prosinec'.split(' ');
let shown;
function draw(step){
  shown=new Date(shown.getFullYear(), shown.getMonth()+step, 1);
  const year=shown.getFullYear(), month=shown.getMonth(), gap=(shown.getDay()+6)%7;
  let days='<tr>'+'<td></td>'.repeat(gap);
  for(let n=1;n<=new Date(year,month+1,0).getDate();n++)
    days+=`<td><a href="#" onclick="return pick(${n})">${n}</a></td>`+((n+gap)%7?'':'<tr>');
  calendar.innerHTML=`<div><button type=button title="Předchozí měsíc" onclick="draw(-1)">‹</button>
    <b>${months[month]} ${year}</b> <button type=button title="Následující měsíc" onclick="draw(1)">›</button></div>
    <table><thead><tr><th>Po<th>Út<th>St<th>Čt<th>Pá<th>So<th>Ne</thead><tbody>${days}</table>`;
}
function pick(n){day.value=`${n}. ${shown.getMonth()+1}. ${shown.getFullYear()}`; calendar.hidden=true; return false}
day.onclick=()=>{const [,m,y]=day.value.split('. '); shown=new Date(y,m-1,1); draw(0); calendar.hidden=false};
</script>"""
        )

    def wanted(self):
        return {"OB-2207": "14. 7. 2031"}

    def reference(self, page):
        page.get_by_label("Datum dodání").click()
        page.get_by_title("Následující měsíc").click()
        page.get_by_title("Následující měsíc").click()
        page.get_by_role("link", name="14").click()
        page.get_by_text("Uložit změny").click()
        page.get_by_text("byly uloženy").wait_for()


CHORES = (Overdue, Contact, Statement, Delivery)
