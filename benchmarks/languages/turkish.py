"""Four chores in Turkish."""

import json
import time
from datetime import date, timedelta
from typing import ClassVar

from chore import Chore, amount, cells, digits, json_response, lines, options, part, redirect, table


class Turkish(Chore):
    lang = "tr"
    menu = ("Ana Sayfa", "Muhasebe", "Raporlar", "Ayarlar")


class Stock(Turkish):
    """List the articles that cost over 10,000 lira. Pages are fetched by POST and take 1.8 s. Prices read `12.400 ₺`."""

    title = "Stok Kartları"
    program = """
done(data=[row["Stok Kodu"] for row in rows() if number(row["Birim Fiyat"]) > 10000])
"""

    def seed(self):
        kinds = ["Çelik Dolap", "Yazıcı", "Güç Kaynağı", "Işık Paneli", "Öğütücü"]
        return {f"STK-{n:03}": (f"{kinds[n % 5]} {n + 20}", 1000 + n * 3700 % 17_000) for n in range(1, 34)}

    def answer(self):
        return [key for key, (_, price) in self.before.items() if price > 10_000]

    def serve(self, request):
        if request.path == "/stok/veri":
            time.sleep(1.8)
            rows = [(key, name, amount(price, ".", 0) + " ₺") for key, (name, price) in self.records.items()]
            return lines(rows[int(request.get("start")) :][:10])
        return self.page(
            table(["Stok Kodu", "Ürün Adı", "Birim Fiyat"], [])
            + """<div id="busy">İşleniyor...</div><div id="info" role="status"></div>
<div><button id="b1" disabled>Önceki</button> <button id="b2" disabled>Sonraki</button></div><script>
let start = 0, draw = 0;
async function load(by) {
  busy.hidden = false; start += by;
  const body = new URLSearchParams({draw: ++draw, start, length: 10});
  document.querySelector("tbody").innerHTML = await (await fetch("/stok/veri", {method: "POST", body})).text();
  info.textContent = `33 kayıttan ${start + 1} - ${Math.min(start + 10, 33)} arasındaki kayıtlar gösteriliyor`;
  busy.hidden = true; b1.disabled = !start; b2.disabled = start >= 30;
}
b1.onclick = () => load(-10); b2.onclick = () => load(10); load(0);
</script>"""
        )

    def reference(self, page):
        rows = []
        for first in (1, 11, 21, 31):
            if rows:
                page.get_by_text("Sonraki").click()
            page.get_by_text(f"kayıttan {first} -").wait_for()
            rows += cells(page)
        return [key for key, _, price in rows if digits(price) > 10_000]


class Staff(Turkish):
    """Deactivate ILGIN KIR and not İLGİN KIR. The question is a page of its own, with a warning."""

    title = "Personel Listesi"
    program = """
name = "ILGIN KIR"
found = [row for row in rows() if row["Adı Soyadı"] == name]
if not found:
    fail(f"{name} is not listed")
if found[0]["Durum"] == "Aktif":
    with change(f"Deactivate {name}"):
        click("Pasife Al", row=name, confirm=True)
"""

    def seed(self):
        names = ["AYŞE ÇELİK", "İLGİN KIR", "ÖMER ŞAHİN", "ILGIN KIRCA", "ILGIN KIR", "GÜL DOĞAN"]
        units = ["Satış", "Depo", "İnsan Kaynakları"]
        return {str(1040 + n): (name, units[n % 3], "Aktif") for n, name in enumerate(names)}

    def wanted(self):
        return {"1044": ("ILGIN KIR", "Depo", "Pasif")}

    def serve(self, request):
        key = request.get("sicil")
        if request.method == "POST":
            self.records[key] = (*self.records[key][:2], "Pasif")
            self.notice = "Kullanıcının erişimi engellendi."
            return redirect("/")
        if request.path == "/personel/pasif":
            return self.page(
                f"<p><b>{self.records[key][0]}</b> adlı personeli pasife almak istediğinize emin misiniz?</p>"
                '<div class="alert alert-warning" role="alert">Dikkat: Açık oturumları kapatılır. Bu işlem geri alınamaz.</div>'
                '<form method="post"><button class="btn-danger">Evet, eminim</button> <a href="/">Vazgeç</a></form>',
                "İşlem Onayı",
            )
        tools = '<a href="/personel/duzenle?sicil={0}">Düzenle</a> <a href="/personel/pasif?sicil={0}">Pasife Al</a>'
        rows = [(key, *record, tools.format(key) * (record[2] == "Aktif")) for key, record in self.records.items()]
        return self.page(
            table(["Sicil No", "Adı Soyadı", "Birim", "Durum", "İşlemler"], rows) + "<p>Toplam 6 kayıt</p>"
        )

    def reference(self, page):
        page.locator("tr", has=page.get_by_text("ILGIN KIR", exact=True)).get_by_text("Pasife Al").click()
        page.get_by_text("Evet, eminim").click()
        page.get_by_text("engellendi").wait_for()


class Branch(Turkish):
    """Move a branch. The districts are fetched once a province is chosen, and the options are in Turkish capitals."""

    title = "Şubeler"
    program = """
branch = next(row for row in rows() if row["Şube"] == "Ege Bölge")
if (branch["İl"], branch["İlçe"]) != ("İZMİR", "ÇİĞLİ"):
    with change("Move Ege Bölge to İzmir, Çiğli"):
        click("Düzenle", row=branch)
        fill_form({"İl": "İzmir", "İlçe": "Çiğli"}, submit="Kaydet")
"""
    districts: ClassVar = {
        "AYDIN": ["EFELER", "SÖKE", "ÇİNE"],
        "ISPARTA": ["EĞİRDİR", "YALVAÇ"],
        "İSTANBUL": ["KADIKÖY", "ŞİŞLİ"],
        "İZMİR": ["BORNOVA", "ÇEŞME", "ÇİĞLİ"],
    }

    def seed(self):
        return {
            "1": ("Genel Merkez", "İSTANBUL", "ŞİŞLİ"),
            "2": ("Ege Bölge", "AYDIN", "SÖKE"),
            "3": ("Ege Bölge Deposu", "İZMİR", "BORNOVA"),
            "4": ("Göller Yöresi", "ISPARTA", "YALVAÇ"),
        }

    def wanted(self):
        return {"2": ("Ege Bölge", "İZMİR", "ÇİĞLİ")}

    def serve(self, request):
        if request.path == "/ilceler":
            time.sleep(0.4)
            return json_response(json.dumps(self.districts[request.get("il")]))
        if not request.path.startswith("/sube/"):
            rows = [(*record, f'<a href="/sube/{key}">Düzenle</a>') for key, record in self.records.items()]
            return self.page(table(["Şube", "İl", "İlçe", ""], rows) + '<a href="/yeni">Yeni Şube Ekle</a>')
        key = request.path.split("/")[2]
        if request.method == "POST":
            self.records[key] = (request.get("ad"), request.get("il"), request.get("ilce"))
            self.notice = "Değişiklikler kaydedildi."
            return redirect("/")
        name, province, district = self.records[key]
        return self.page(
            f"""<form method="post"><div class="field"><label for="ad">Şube Adı *</label>
<input id="ad" name="ad" value="{name}" required></div>
<div class="field"><label for="il">İl *</label><select id="il" name="il">{options(self.districts, province)}</select></div>
<div class="field"><label for="ilce">İlçe *</label>
<select id="ilce" name="ilce" required>{options(self.districts[province], district)}</select></div>
<button>Kaydet</button> <a href="/">İptal</a></form><script>il.onchange = async () => {{
  ilce.innerHTML = '<option value="">Seçiniz</option>'; ilce.disabled = true;
  for (const name of await (await fetch("/ilceler?il=" + il.value)).json()) ilce.add(new Option(name));
  ilce.disabled = false;
}}</script>""",
            "Şube Düzenle",
        )

    def reference(self, page):
        page.click("[href='/sube/2']")
        page.select_option("#il", "İZMİR")
        page.select_option("#ilce", "ÇİĞLİ")
        page.get_by_text("Kaydet").click()
        page.get_by_text("kaydedildi").wait_for()


class Statement(Turkish):
    """Add up February on a statement. Minus signs trail, months are cut short, and each page has a line of totals."""

    title = "Cari Hesap Ekstresi"
    program = """
february = [row for row in rows() if date(row["Tarih"]).month == 2]
done(data=round(sum(number(row["Tutar"]) for row in february), 2))
"""

    def seed(self):
        return {
            f"DK{5200 + n}": (date(2031, 1, 20) + timedelta(n * 2), (n * 91_733 % 900_000 - 400_000) / 100)
            for n in range(27)
        }

    def answer(self):
        return round(sum(value for day, value in self.before.values() if day.month == 2), 2)

    def serve(self, request):
        def lira(value):
            return amount(abs(value), ".") + "-" * (value < 0) + " TL"

        page = int(request.get("sayfa", "1"))
        shown = part(self.records.items(), page)
        rows = [
            (
                f"{day.day} {['Oca', 'Şub', 'Mar'][day.month - 1]} 2031",
                key,
                "Ödeme" if value < 0 else "Tahsilat",
                lira(value),
            )
            for key, (day, value) in shown
        ]
        foot = f'<tfoot><tr><th colspan="3">Sayfa Toplamı</th><th>{lira(sum(each[1][1] for each in shown))}</th></tr></tfoot>'
        numbers = " ".join(f"<b>{n}</b>" if n == page else f'<a href="?sayfa={n}">{n}</a>' for n in (1, 2, 3))
        return self.page(table(["Tarih", "Dekont No", "Açıklama", "Tutar"], rows, foot) + f"<p>Sayfa: {numbers}</p>")

    def reference(self, page):
        rows = cells(page)
        for number in "23":
            with page.expect_navigation():
                page.get_by_role("link", name=number).click()
            rows += cells(page)
        return sum(digits(row[3]) * (-1 if "-" in row[3] else 1) for row in rows if "Şub" in row[0]) / 100


CHORES = [Stock, Staff, Branch, Statement]
