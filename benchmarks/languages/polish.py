"""Four chores in Polish."""

from datetime import date, timedelta

from chore import Chore, amount, attachment, cells, digits, lines, options, part, redirect, table

FIRMS = ["Młyn Górny", "Stalbud", "Żuraw Logistyka", "Piekarnia Kłos", "Drukarnia Sowa", "Meble Dąb", "Elektro-Łódź"]
MONTHS = [
    *["stycznia", "lutego", "marca", "kwietnia", "maja", "czerwca"],
    *["lipca", "sierpnia", "września", "października", "listopada", "grudnia"],
]


class Polish(Chore):
    lang = "pl"
    menu = ("Pulpit", "Sprzedaż", "Raporty", "Ustawienia")


class Invoices(Polish):
    """Add up the overdue invoices. The pager is two links, the total is stated, and thousands are set off by spaces."""

    title = "Faktury sprzedaży"
    program = """
overdue = [row for row in rows() if row["Status"] == "Po terminie"]
done(data=round(sum(number(row["Kwota brutto"]) for row in overdue), 2))
"""

    def seed(self):
        states = ["Opłacona", "Po terminie", "Wystawiona"]
        return {f"FV/{n}/2031": (FIRMS[n % 7], (n * 73_391 % 1_900_000) / 100, states[n % 3]) for n in range(1, 38)}

    def answer(self):
        return round(sum(gross for _, gross, state in self.before.values() if state == "Po terminie"), 2)

    def serve(self, request):
        page = int(request.get("strona", "1"))
        rows = [
            (key, firm, amount(gross, "\xa0") + " zł", state)
            for key, (firm, gross, state) in part(self.records.items(), page)
        ]
        back = f'<a href="?strona={page - 1}">Poprzednia</a>' if page > 1 else "<span>Poprzednia</span>"
        on = f'<a href="?strona={page + 1}">Następna</a>' if page < 4 else "<span>Następna</span>"
        return self.page(
            table(["Numer", "Nabywca", "Kwota brutto", "Status"], rows)
            + f"<p>Pozycje od {page * 10 - 9} do {min(page * 10, 37)} z 37 łącznie</p><div>{back} | {on}</div>"
        )

    def reference(self, page):
        rows = cells(page)
        while (on := page.get_by_role("link", name="Następna")).count():
            with page.expect_navigation():
                on.click()
            rows += cells(page)
        return sum(digits(row[2]) for row in rows if row[3] == "Po terminie") / 100


class Contacts(Polish):
    """Delete one of four contacts whose names differ by accents. It is on page 2, and a dialog warns first."""

    title = "Kontakty"
    program = """
name = "Łukasz Żak"
for row in rows():
    if row["Imię i nazwisko"] == name:
        with change(f"Delete {name}"):
            click("Usuń", row=name, confirm=True)
"""

    def seed(self):
        names = ["Anna Bąk", "Lukasz Zak", "Ewa Król", "Łukasz Zak", "Jan Wróbel", "Zofia Sęk", "Piotr Gajda"]
        names += ["Marta Kuś", "Łukasz Żakowski", "Olga Lis", "Łukasz Żak", "Igor Mróz", "Beata Żak"]
        return {str(n): (name, FIRMS[n % 7], f"601 2{n:02} 4{n * 7 % 100:02}") for n, name in enumerate(names, 1)}

    def wanted(self):
        return {"11": None}

    def serve(self, request):
        if request.method == "POST":
            self.notice = f"Kontakt {self.records.pop(request.path.split('/')[2])[0]} został usunięty."
            return redirect("/")
        page = int(request.get("p", "1"))
        tools = '<a href="/kontakty/{0}/edycja">Edytuj</a> <button onclick="ask({0}, this)">Usuń</button>'
        rows = [(*record, tools.format(key)) for key, record in part(self.records.items(), page, 8)]
        numbers = "".join(f'<li class="{"active" * (n == page)}"><a href="?p={n}">{n}</a></li>' for n in (1, 2))
        return self.page(
            table(["Imię i nazwisko", "Firma", "Telefon", "Akcje"], rows)
            + f'<ul class="pagination">{numbers}</ul>'
            + """<div class="backdrop" id="modal" hidden><form class="box" method="post" role="dialog" aria-modal="true">
<h2>Potwierdzenie</h2><p>Czy na pewno chcesz usunąć kontakt <b id="who"></b>?</p>
<div class="alert alert-warning" role="alert">Uwaga! Tej operacji nie można cofnąć.</div>
<button type="button" onclick="modal.hidden = true">Anuluj</button> <button class="btn-danger">Tak, usuń</button></form></div>
<script>function ask(id, button) {
  who.textContent = button.closest("tr").cells[0].textContent;
  modal.firstChild.action = `/kontakty/${id}/usun`; modal.hidden = false;
}</script>"""
        )

    def reference(self, page):
        page.get_by_role("link", name="2").click()
        page.locator("tr", has=page.get_by_text("Łukasz Żak", exact=True)).get_by_role("button").click()
        page.get_by_text("Tak, usuń").click()
        page.get_by_text("został usunięty").wait_for()


class Contracts(Polish):
    """List the contracts that end before November. A button loads more, no total is stated, and months are declined."""

    title = "Umowy serwisowe"
    program = """
limit = date("2031-11-01")
done(data=[row["Numer umowy"] for row in rows() if date(row["Ważna do"]) < limit])
"""

    def seed(self):
        return {f"US-{400 + n}": (FIRMS[n % 7], date(2031, 2, 3) + timedelta(n * 97 % 420)) for n in range(29)}

    def answer(self):
        return [key for key, (_, end) in self.before.items() if end < date(2031, 11, 1)]

    def serve(self, request):
        rows = [
            (key, firm, f"{end.day} {MONTHS[end.month - 1]} {end.year} r.") for key, (firm, end) in self.records.items()
        ]
        if request.path == "/umowy":
            return lines(rows[int(request.get("od")) :][:12])
        return self.page(
            table(["Numer umowy", "Klient", "Ważna do"], rows[:12])
            + """<button id="b" class="btn">Pokaż więcej</button><script>b.onclick = async () => {
  const body = document.querySelector("tbody"); b.disabled = true;
  body.insertAdjacentHTML("beforeend", await (await fetch("/umowy?od=" + body.rows.length)).text());
  b.disabled = false; if (body.rows.length % 12) b.remove();
}</script>"""
        )

    def reference(self, page):
        for count in (24, 29):
            page.get_by_text("Pokaż więcej").click()
            page.locator("tbody tr").nth(count - 1).wait_for()
        ends = {key: text.split() for key, _, text in cells(page)}
        return [key for key, end in ends.items() if (end[2], MONTHS.index(end[1])) < ("2031", 10)]


class Register(Polish):
    """Filter a register by month, and download it as a CSV file with semicolons, in Windows-1250."""

    title = "Rejestr VAT"
    program = """
fill_form({"Miesiąc": "październik 2031"}, submit="Filtruj")
download("Eksportuj do CSV")
"""
    months = ("listopad 2031", "październik 2031", "październik 2030")

    def seed(self):
        return {f"FZ/{n}": (self.months[n % 3], FIRMS[n % 7], amount(n * 211.37, " ")) for n in range(1, 16)}

    def rows(self, month):
        return [(key, firm, net) for key, (when, firm, net) in self.before.items() if when == month]

    def export(self, month):
        return "\r\n".join(map(";".join, [("Dokument", "Sprzedawca", "Netto"), *self.rows(month)])).encode("cp1250")

    def file(self):
        return self.export("październik 2031")

    def serve(self, request):
        month = request.get("m", self.months[0])
        if request.path == "/eksport":
            return attachment("rejestr_vat.csv", "application/vnd.ms-excel", self.export(month))
        return self.page(
            f'<form><label for="m">Miesiąc</label><select id="m" name="m">{options(self.months, month)}</select> '
            f"<button>Filtruj</button></form>{table(['Dokument', 'Sprzedawca', 'Netto'], self.rows(month))}"
            f'<a href="/eksport?m={month}">Eksportuj do CSV</a>'
        )

    def reference(self, page):
        page.select_option("#m", "październik 2031")
        with page.expect_navigation():
            page.get_by_text("Filtruj").click()
        with page.expect_download():
            page.get_by_text("Eksportuj do CSV").click()


CHORES = [Invoices, Contacts, Contracts, Register]
