"""Four chores in Portuguese."""

import json
from datetime import date, timedelta

from chore import Chore, amount, cells, digits, json_response, part, redirect, table

FIRMS = ["Padaria São João", "Ótica Visão", "Açougue Irmãos Sá", "Grãos do Sul", "Móveis Conceição", "Café Três Rios"]


class Portuguese(Chore):
    lang = "pt-BR"
    menu = ("Início", "Financeiro", "Relatórios", "Configurações")


class Deliveries(Portuguese):
    """Add up the weight of late deliveries. A panel draws only the rows in sight, and weights have three decimals."""

    title = "Entregas"
    program = """
late = [row for row in rows() if row["Situação"] == "Atrasada"]
done(data=round(sum(number(row["Peso (kg)"]) for row in late), 3))
"""

    def seed(self):
        states = ["Entregue", "Em trânsito", "Atrasada", "Entregue", "Entregue"]
        return {f"BR{8000 + n}": (FIRMS[n % 6], (350 + n * 1375 % 42_000) / 1000, states[n % 5]) for n in range(140)}

    def answer(self):
        return round(sum(kg for _, kg, state in self.before.values() if state == "Atrasada"), 3)

    def serve(self, request):
        rows = [(key, firm, amount(kg, ".", 3), state) for key, (firm, kg, state) in self.records.items()]
        head = "".join(
            f'<div role="columnheader">{title}</div>' for title in ("Código", "Cliente", "Peso (kg)", "Situação")
        )
        return self.page(
            "<style>[role=row]{display:grid;grid-template-columns:repeat(4,1fr);height:32px;width:100%}</style>"
            f'<p>140 entregas encontradas</p><div role="grid"><div role="row">{head}</div>'
            '<div id="port" style="height:384px;overflow:auto"><div id="sheet" style="height:4480px;position:relative">'
            f"</div></div></div><script>const data = {json.dumps(rows)};"
            """(port.onscroll = () => {
  const first = Math.floor(port.scrollTop / 32);
  sheet.innerHTML = data.slice(first, first + 14).map((row, n) => `<div role="row"
    style="position:absolute;top:${(first + n) * 32}px">${row.map((cell) => `<div role="gridcell">${cell}</div>`).join("")}</div>`
  ).join("");
})()</script>"""
        )

    def reference(self, page):
        rows = {}
        for first in range(0, 140, 10):
            page.locator("#port").evaluate("(port, top) => port.scrollTop = top", first * 32)
            page.get_by_text(f"BR{8009 + first}").wait_for()
            rows |= {text.split("\n")[0]: text.split("\n") for text in page.locator("#sheet > div").all_inner_texts()}
        return sum(digits(row[2]) for row in rows.values() if row[3] == "Atrasada") / 1000


class Bills(Portuguese):
    """Cancel the open bills due before 5 March, over two pages. Both buttons of the question hold the word "cancelar"."""

    title = "Boletos"
    program = """
for row in rows():
    if row["Situação"] == "Em aberto" and date(row["Vencimento"]) < date("2031-03-05"):
        with change(f"Cancel {row['Nosso número']}"):
            click("Cancelar", row=row, confirm=True)
"""

    def seed(self):
        days = [(2, 3), (3, 2), (4, 1), (1, 12), (5, 2), (3, 5), (12, 1), (6, 3), (2, 11), (7, 2), (3, 4), (10, 1)]
        return {
            f"000{731 + n}": (FIRMS[n % 6], date(2031, *day), "Pago" if n in (1, 3) else "Em aberto")
            for n, day in enumerate(days)
        }

    def wanted(self):
        return {key: (*self.before[key][:2], "Cancelado") for key in ("000731", "000739", "000741")}

    def serve(self, request):
        if request.method == "POST":
            key = request.path.split("/")[2]
            self.records[key] = (*self.records[key][:2], "Cancelado")
            self.notice = "Boleto cancelado com sucesso."
            return json_response('{"sucesso": true}')
        page = int(request.get("pagina", "1"))
        rows = [
            (
                key,
                firm,
                f"{due:%d/%m/%Y}",
                state,
                f"""<button onclick="ask('{key}')">Cancelar</button>""" * (state == "Em aberto"),
            )
            for key, (firm, due, state) in part(self.records.items(), page, 7)
        ]
        other = '<a href="?pagina=2">Próxima ›</a>' if page == 1 else '<a href="?pagina=1">‹ Anterior</a>'
        return self.page(
            table(["Nosso número", "Pagador", "Vencimento", "Situação", "Ações"], rows)
            + f"<div>Página {page} de 2 {other}</div>"
            + """<div class="backdrop" id="modal" hidden><div class="box" role="dialog" aria-modal="true"><h2>Tem certeza?</h2>
<p>O boleto não poderá mais ser pago. Esta ação não pode ser desfeita!</p>
<button id="yes">Sim, cancelar boleto</button> <button onclick="modal.hidden = true">Cancelar</button></div></div>
<script>function ask(key) {
  modal.hidden = false;
  yes.onclick = async () => { await fetch(`/boletos/${key}/cancelar`, {method: "POST"}); location.reload(); };
}</script>"""
        )

    def reference(self, page):
        for number in (1, 2):
            page.goto(f"{page.url.split('?')[0]}?pagina={number}")
            for key, _, due, state, _ in cells(page):
                if state == "Em aberto" and due.split("/")[::-1] < ["2031", "03", "05"]:
                    page.locator("tr", has_text=key).get_by_role("button").click()
                    with page.expect_navigation():
                        page.click("#yes")


class Supplier(Portuguese):
    """Change a supplier's city and limit. The row's tool is an icon, the city a searchable picker, and the limit masked."""

    title = "Fornecedores"
    program = """
supplier = next(row for row in rows() if row["Nome"] == "Móveis Conceição")
if supplier["Cidade"] != "Paraná - RN" or number(supplier["Limite"]) != 12500:
    with change("Set Móveis Conceição to Paraná - RN, with a limit of 12500"):
        click("Editar", row=supplier)
        fill_form({"Cidade": "Paraná - RN", "Limite de crédito": "12.500,00"}, submit="Salvar")
"""
    cities = ("Belém - PA", "Ji-Paraná - RO", "Paranã - TO", "Paraná - RN", "Paranaguá - PR", "São Luís - MA")

    def seed(self):
        names = ["Grãos do Sul", "Moveis Conceicao", "Móveis Conceição", "Móveis Conceição Filial", "Ótica Visão"]
        return {str(n): (name, self.cities[n % 2], 1500.0 * n) for n, name in enumerate(names, 1)}

    def wanted(self):
        return {"3": ("Móveis Conceição", "Paraná - RN", 12_500)}

    def serve(self, request):
        if not request.path.startswith("/fornecedores/"):
            icon = '<svg width="16" height="16"><path d="M0 16 12 0l4 4z"/></svg>'
            tool = '<a href="/fornecedores/{}/editar" title="Editar">' + icon + "</a>"
            rows = [
                (name, city, "R$ " + amount(limit, "."), tool.format(key))
                for key, (name, city, limit) in self.records.items()
            ]
            return self.page(table(["Nome", "Cidade", "Limite", "Ações"], rows) + "<p>Exibindo 5 de 5 registros</p>")
        key = request.path.split("/")[2]
        name, city, limit = self.records[key]
        if request.method == "POST":
            self.records[key] = (name, request.get("cidade"), digits(request.get("limite")) / 100)
            self.notice = "Fornecedor atualizado."
            return redirect("/")
        return self.page(
            f"""<form method="post"><div class="field"><label id="label">Cidade</label>
<input type="hidden" name="cidade" id="city" value="{city}">
<span id="shown" role="combobox" tabindex="0" aria-labelledby="label" aria-haspopup="listbox" aria-expanded="false"
style="border:1px solid #999;padding:4px 30px 4px 4px;cursor:pointer">{city}</span><div id="drop" class="popup" hidden>
<input id="seek" type="search" placeholder="Buscar…"><ul id="hits" role="listbox" style="padding:0"></ul></div></div>
<div class="field"><label for="limit">Limite de crédito</label>R$ <input id="limit" name="limite" value="{amount(limit, ".")}">
</div><button>Salvar</button> <a href="/">Voltar</a></form><script>const cities = {json.dumps(self.cities)};"""
            """const plain = (text) => text.normalize("NFD").replace(/\\p{M}/gu, "").toLowerCase();
function show(open) { drop.hidden = !open; shown.ariaExpanded = open; }
seek.oninput = () => hits.innerHTML = cities.filter((name) => plain(name).includes(plain(seek.value)))
  .map((name) => `<li role="option">${name}</li>`).join("");
shown.onclick = () => { show(drop.hidden); seek.value = ""; seek.oninput(); seek.focus(); };
hits.onclick = ({target}) => { shown.textContent = city.value = target.textContent; show(false); };
limit.oninput = () => limit.value = (limit.value.replace(/\\D/g, "") / 100).toLocaleString("pt-BR", {minimumFractionDigits: 2});
</script>""",
            f"Editar fornecedor: {name}",
        )

    def reference(self, page):
        page.click("[href='/fornecedores/3/editar']")
        page.click("#shown")
        page.get_by_role("option", name="Paraná - RN").click()
        page.fill("#limit", "12.500,00")
        page.get_by_text("Salvar").click()
        page.get_by_text("atualizado").wait_for()


class Quotes(Portuguese):
    """Add up the quotes from March on. The only pager is a link to older ones, by cursor, and a class strikes prices out."""

    title = "Orçamentos"
    program = """
recent = [row for row in rows() if date(row["Emissão"]) >= date("2031-03-01")]
done(data=round(sum(number(row["Valor"]) for row in recent), 2))
"""

    def seed(self):
        return {
            f"ORC-{260 - n}": (date(2031, 4, 28) - timedelta(n * 3), (45_000 + n * 61_730 % 800_000) / 100, n % 4 == 1)
            for n in range(26)
        }

    def answer(self):
        return round(sum(value for day, value, _ in self.before.values() if day >= date(2031, 3, 1)), 2)

    def serve(self, request):
        rows = []
        for n, (key, (day, value, reduced)) in enumerate(self.records.items()):
            old = f'<span class="de">R$ {amount(value + 300, ".")}</span> ' * reduced
            issued = f"{day.day} de {['fev', 'mar', 'abr'][day.month - 2]}. de 2031"
            rows.append((key, FIRMS[n % 6], issued, f"{old}<span>R$ {amount(value, '.')}</span>"))
        rows = [row for row in rows if row[0] < request.get("antes", "ORC-999")]
        older = f'<p><a href="?antes={rows[9][0]}">Mais antigos</a></p>' if len(rows) > 10 else ""
        return self.page(
            "<style>.de{text-decoration:line-through;color:#888}</style>"
            + table(["Número", "Cliente", "Emissão", "Valor"], rows[:10])
            + older
        )

    def reference(self, page):
        rows = cells(page)
        while (older := page.get_by_text("Mais antigos")).count():
            with page.expect_navigation():
                older.click()
            rows += cells(page)
        return sum(digits(row[3].split("R$")[-1]) for row in rows if "fev" not in row[2]) / 100


CHORES = [Deliveries, Bills, Supplier, Quotes]
