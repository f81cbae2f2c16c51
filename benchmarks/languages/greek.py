"""Greek: dates in words, small debts to write off, cut cells, and a filtered export."""

from datetime import date, timedelta

from chore import Chore, amount, attachment, cells, options, part, redirect, table

MONTHS = ("Ιανουαρίου", "Φεβρουαρίου", "Μαρτίου", "Απριλίου", "Μαΐου", "Ιουνίου", "Ιουλίου", "Αυγούστου")
FIRMS = ("Αφοί Παππά Ο.Ε.", "Ελαιουργία Κρήτης", "Ναυτιλιακή Σύρου", "Φούρνος Δήμου", "Τεχνική Ηπείρου")


class Contracts(Chore):
    lang, title, menu = "el", "Συμβάσεις", ("Συμβάσεις", "Προμηθευτές", "Ρυθμίσεις")
    program = """
done(data=[row["Κωδικός"] for row in rows() if date(row["Λήξη"]).isoformat() < "2031-07-01"])
"""

    def seed(self):
        return {f"ΣΥΜ-{100 + n}": date(2031, 3, 2) + timedelta(n * 47 % 180) for n in range(23)}

    def serve(self, request):
        page = int(request.get("p", 1))
        rows = [
            (key, FIRMS[day.day % 5], f"{day.day} {MONTHS[day.month - 1]} {day.year}")
            for key, day in part(self.records.items(), page)
        ]
        back = f'<a href="?p={page - 1}">« Προηγούμενη</a>' * (page > 1)
        on = f'<a href="?p={page + 1}">Επόμενη »</a>' * (page < 3)
        return self.page(table(("Κωδικός", "Προμηθευτής", "Λήξη"), rows) + f"<div class=nav-links>{back} {on}</div>")

    def answer(self):
        return [key for key, day in self.records.items() if day < date(2031, 7, 1)]

    def reference(self, page):
        rows = cells(page)
        for number in (2, 3):
            page.get_by_text("Επόμενη").click()
            page.wait_for_url(f"**p={number}")
            rows += cells(page)
        return [row[0] for row in rows if row[2].split()[1] in MONTHS[:6]]


class Debts(Chore):
    lang, title, menu = "el", "Ανεξόφλητα υπόλοιπα", ("Υπόλοιπα", "Πελάτες")
    program = """
for row in rows():
    if 0 < number(row["Υπόλοιπο"]) < 50:
        with change(f"Write off {row['Παραστατικό']}"):
            click("Διαγραφή υπολοίπου", row=row, confirm=True)
"""

    def seed(self):
        return {f"ΤΙΜ-{n}": due for n, due in enumerate((12400, 38, 1050, -20, 640, 7, 45000), 701)}

    def serve(self, request):
        key = f"ΤΙΜ-{request.get('id')}"
        if request.method == "POST":
            del self.records[key]
            self.notice = "Το υπόλοιπο διαγράφηκε."
            return redirect("/")
        if request.path == "/writeoff":
            return self.page(
                f"<p>Θέλετε σίγουρα να διαγράψετε το υπόλοιπο του παραστατικού {key};</p>"
                '<div class="alert alert-warning">Προσοχή: η ενέργεια δεν μπορεί να αναιρεθεί.</div>'
                '<form method=post><button class="btn btn-danger">Ναι, διαγραφή</button> <a href="/">Άκυρο</a></form>',
                "Επιβεβαίωση διαγραφής",
            )
        link = '<a href="/writeoff?id={}">Διαγραφή υπολοίπου</a>'
        rows = [
            (key, FIRMS[int(key[4:]) % 5], amount(due, ".", 0) + " €", link.format(key[4:]))
            for key, due in self.records.items()
        ]
        total = amount(sum(self.records.values()), ".", 0)
        foot = f"<tfoot><tr><th colspan=2>Σύνολο</th><th>{total} €</th><th></th></tr></tfoot>"
        return self.page(table(("Παραστατικό", "Πελάτης", "Υπόλοιπο", "Ενέργειες"), rows, foot))

    def wanted(self):
        return {"ΤΙΜ-702": None, "ΤΙΜ-706": None}

    def reference(self, page):
        for key in self.wanted():
            page.locator("tr", has_text=key).get_by_role("link").click()
            page.get_by_text("Ναι, διαγραφή").click()
            page.get_by_text("διαγράφηκε").wait_for()


class Subjects(Chore):
    lang, title, menu = "el", "Εισερχόμενα έγγραφα", ("Πρωτόκολλο", "Αρχείο")
    program = """
done(data={row["Αρ. πρωτ."]: row["Θέμα"] for row in rows()})
"""

    def seed(self):
        subjects = (
            "Αίτηση χορήγησης άδειας λειτουργίας καταστήματος",
            "Αίτηση χορήγησης άδειας λειτουργίας εργαστηρίου",
            "Ένσταση",
            "Προσφορά για τη συντήρηση των ανελκυστήρων του κτιρίου",
        )
        return {f"{3310 + n}/2031": subjects[n % 4] for n in range(16)}

    def serve(self, request):
        page = int(request.get("page", 1))
        rows = [
            (key, f'<span title="{text}">{text[:27]}...</span>' if len(text) > 30 else text, FIRMS[int(key[:4]) % 5])
            for key, text in part(self.records.items(), page)
        ]
        pager = "".join(
            f'<li class="page-item{" active" * (n == page)}"><a href="?page={n}">{n}</a></li>' for n in (1, 2)
        )
        return self.page(
            "<p>Βρέθηκαν 16 εγγραφές</p>"
            + table(("Αρ. πρωτ.", "Θέμα", "Αποστολέας"), rows)
            + f"<ul class=pagination>{pager}</ul>"
        )

    def answer(self):
        return self.records

    def reference(self, page):
        script = "rows => rows.map(({cells: [a, b]}) => [a.innerText, b.firstChild.title || b.innerText])"
        found = page.locator("tbody tr").evaluate_all(script)
        page.get_by_role("link", name="2").click()
        page.wait_for_url("**page=2")
        return dict(found + page.locator("tbody tr").evaluate_all(script))


class Export(Chore):
    lang, title, menu = "el", "Πωλήσεις", ("Πωλήσεις", "Αποθήκη")
    shops = ("Όλα", "Αθήνα", "Ηράκλειο Αττικής", "Ηράκλειο", "Πάτρα")
    program = """
fill_form({"Κατάστημα": "Ηράκλειο"}, submit="Εφαρμογή")
download("Εξαγωγή σε CSV")
"""

    def seed(self):
        return {f"ΑΠ-{n}": (self.shops[1 + n % 4], amount(n * 13.7, ".")) for n in range(80, 92)}

    def sales(self, shop):
        return [(key, *row) for key, row in self.records.items() if shop in ("Όλα", row[0])]

    def content(self, shop):
        return "\r\n".join(map(";".join, [("Απόδειξη", "Κατάστημα", "Αξία"), *self.sales(shop)])).encode("cp1253")

    def serve(self, request):
        shop = request.get("shop", "Όλα")
        if request.path == "/export":
            return attachment("poliseis.csv", "text/csv; charset=windows-1253", self.content(shop))
        return self.page(
            f"<form><label for=shop>Κατάστημα</label><select id=shop name=shop>{options(self.shops, shop)}</select> "
            "<button>Εφαρμογή</button></form>"
            + table(("Απόδειξη", "Κατάστημα", "Αξία (€)"), self.sales(shop))
            + f'<a class=btn href="/export?shop={shop}">Εξαγωγή σε CSV</a>'
        )

    def file(self):
        return self.content("Ηράκλειο")

    def reference(self, page):
        page.get_by_label("Κατάστημα").select_option("Ηράκλειο")
        page.get_by_text("Εφαρμογή").click()
        page.wait_for_url("**shop=*")
        with page.expect_download():
            page.get_by_text("Εξαγωγή").click()


CHORES = (Contracts, Debts, Subjects, Export)
