"""Hungarian: a pager that posts its form, a change to many rows at once, an invoice to download, and a price to edit."""

from datetime import date, timedelta

from chore import Chore, amount, attachment, cells, digits, options, part, redirect, table

MONTHS = ("jan.", "febr.", "márc.", "ápr.", "máj.", "jún.", "júl.", "aug.", "szept.")
FIRMS = ("Kőrösi Bútor Kft.", "Tűzép Győr Zrt.", "Szőlőskert Bt.", "Örs Nyomda Kft.")


class Payables(Chore):
    lang, title, menu = "hu", "Bejövő számlák", ("Számlák", "Partnerek", "Beállítások")
    program = """
due = [row for row in rows() if date(row["Fizetési határidő"]).isoformat() <= "2031-06-30"]
done(data=round(sum(number(row["Bruttó összeg"]) for row in due)))
"""

    def seed(self):
        return {
            f"BSZ-{n:04}": (date(2031, 3, 3) + timedelta(n * 53 % 200), 8900 + n * 317450 % 1900000)
            for n in range(1, 27)
        }

    def serve(self, request):
        page = int(request.get("oldal", 1))
        rows = [
            (key, FIRMS[due % 4], f"{day.year}. {MONTHS[day.month - 1]} {day.day}.", amount(due, " ", 0) + " Ft")
            for key, (day, due) in part(self.records.items(), page)
        ]
        return self.page(
            table(("Sorszám", "Szállító", "Fizetési határidő", "Bruttó összeg"), rows)
            + f"""<form method=post class=lapozo><input type=hidden name=_token value=f81c2b7e90ad44c1>
<button name=oldal value={page - 1} {"disabled" * (page == 1)}>Előző</button> {page}. oldal, összesen 3
<button name=oldal value={page + 1} {"disabled" * (page == 3)}>Következő</button></form>"""
        )

    def answer(self):
        return sum(due for day, due in self.records.values() if day <= date(2031, 6, 30))

    def reference(self, page):
        rows = cells(page)
        for number in (2, 3):
            page.get_by_text("Következő").click()
            page.get_by_text(f"{number}. oldal").wait_for()
            rows += cells(page)
        return sum(digits(row[3]) for row in rows if row[2].split()[1] in MONTHS[:6])


class Archive(Chore):
    lang, title, menu = "hu", "Munkalapok (8)", ("Munkalapok", "Archívum")
    program = """
closed = [row for row in rows() if row["Állapot"] == "Lezárva"]
if closed:
    with change("Archive", records=[row["Azonosító"] for row in closed]):
        for row in closed:
            check("Kijelölés", row=row)
        fill("Tömeges művelet", "Archiválás")
        click("Végrehajtás", confirm=True)
"""

    def seed(self):
        return {f"ML-{n}": (FIRMS[n % 4], ("Lezárva", "Folyamatban", "Lezárásra vár")[n % 3]) for n in range(210, 218)}

    def serve(self, request):
        if request.method == "POST":
            for key in request.fields.get("ids", ()):
                state = "Archiválva" if request.get("muvelet") == "Archiválás" else "Törölve"
                self.records[key] = (self.records[key][0], state)
            self.notice = "A művelet sikeresen befejeződött."
            return redirect("/")
        rows = [
            (f'<input type=checkbox name=ids value={key} aria-label="Kijelölés">', key, *row)
            for key, row in self.records.items()
            if row[1] not in ("Archiválva", "Törölve")
        ]
        return self.page(
            """<form method=post onsubmit="return confirm('Biztosan folytatja? A művelet nem vonható vissza!')">"""
            + table(("", "Azonosító", "Ügyfél", "Állapot"), rows)
            + "<label for=action>Tömeges művelet</label><select id=action name=muvelet>"
            + options(("Válasszon…", "Archiválás", "Törlés"))
            + "</select> <button>Végrehajtás</button></form>",
            f"Munkalapok ({len(rows)})",
        )

    def wanted(self):
        return {key: (firm, "Archiválva") for key, (firm, state) in self.before.items() if state == "Lezárva"}

    def reference(self, page):
        page.on("dialog", lambda dialog: dialog.accept())
        for row in page.locator("tr", has_text="Lezárva").all():
            row.get_by_role("checkbox").check()
        page.select_option("#action", "Archiválás")
        page.get_by_text("Végrehajtás").click()
        page.get_by_text("sikeresen").wait_for()


class Invoice(Chore):
    lang, title, menu = "hu", "Kimenő számlák", ("Számlák", "Díjbekérők")
    program = """
click("open", row="SZ-2031/12")
download("Számlakép letöltése")
"""

    def seed(self):
        return {n: FIRMS[n % 4] for n in range(25, 0, -1)}

    def content(self, number):
        return f"%PDF-1.4\n% SZ-2031/{number}\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n".encode()

    def serve(self, request):
        match request.path.split("/")[1:]:
            case ["szamla", number, "pdf"]:
                return attachment(f"SZ-2031-{number}.pdf", "application/pdf", self.content(number))
            case ["szamla", number]:
                return self.page(
                    f"<dl><dt>Vevő<dd>{self.records[int(number)]}<dt>Fizetési mód<dd>Átutalás</dl>"
                    f'<a href="/szamla/{number}/pdf">Számlakép letöltése</a> <a href="/">Vissza a listához</a>',
                    f"SZ-2031/{number}",
                )
        page = int(request.get("oldal", 1))
        rows = [
            (f'<a href="/szamla/{n}">SZ-2031/{n}</a>', firm, f"2031. 05. {n:02}.")
            for n, firm in part(self.records.items(), page)
        ]
        pager = " ".join(f"<b>{n}</b>" if n == page else f'<a href="/?oldal={n}">{n}</a>' for n in (1, 2, 3))
        return self.page(
            table(("Számlaszám", "Vevő", "Kelt"), rows) + f"<p>Találatok száma: 25 db | Oldal: {pager}</p>"
        )

    def file(self):
        return self.content(12)

    def reference(self, page):
        page.get_by_role("link", name="2", exact=True).click()
        page.get_by_text("SZ-2031/12").click()
        with page.expect_download():
            page.get_by_text("Számlakép letöltése").click()


class Price(Chore):
    lang, title, menu = "hu", "Árlista", ("Termékek", "Készlet")
    program = """
found = [row for row in rows() if row["Megnevezés"] == "Őrölt kömény"]
if not found:
    fail("There is no such product.")
if number(found[0]["Nettó ár"]) != 1290.5:
    with change("Price Őrölt kömény at 1290.50"):
        click("Szerkesztés", row=found[0])
        fill_form({"Nettó ár": "1290,50"}, submit="Mentés")
"""

    def seed(self):
        names = ("Egész kömény", "Őrölt kömény (bio)", "Örölt kömény", "Őrölt kömény", "Őrölt bors")
        return {str(n): (name, 940 + n * 55.5) for n, name in enumerate(names, 1)}

    def serve(self, request):
        key = request.get("id")
        if request.method == "POST":
            self.records[key] = (request.get("nev"), float(request.get("ar").replace(",", ".").replace(" ", "")))
            self.notice = "A termék adatai módosultak."
            return redirect("/")
        if key:
            name, price = self.records[key]
            return self.page(
                f"""<form method=post><div class=field><label for=nev>Megnevezés:</label>
<input id=nev name=nev value="{name}"></div><div class=field><label for=ar>Nettó ár:</label>
<input id=ar name=ar inputmode=decimal value="{amount(price, "")}"> Ft</div>
<button>Mentés</button> <button name=uj value=1>Mentés és új</button> <a href="/">Mégse</a></form>""",
                "Termék szerkesztése",
            )
        rows = [
            (name, amount(price, "\xa0") + " Ft", f'<a href="/termek?id={key}">Szerkesztés</a>')
            for key, (name, price) in self.records.items()
        ]
        return self.page(table(("Megnevezés", "Nettó ár", ""), rows))

    def wanted(self):
        return {"4": ("Őrölt kömény", 1290.5)}

    def reference(self, page):
        page.get_by_text("Szerkesztés").nth(3).click()
        page.fill("#ar", "1290,50")
        page.get_by_role("button", name="Mentés", exact=True).click()
        page.get_by_text("módosultak").wait_for()


CHORES = (Payables, Archive, Invoice, Price)
