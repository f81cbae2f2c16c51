"""A cell gives its whole value, under a name that the view shows."""

import pytest

pytestmark = pytest.mark.shares_a_window


def table(head, *rows):
    cells = "".join("<tr>" + "".join(f"<td>{each}" for each in row) for row in rows)
    return "<table><thead><tr>" + "".join(f"<th>{each}" for each in head) + f"<tbody>{cells}</table>"


@pytest.fixture
def read(page, site):
    async def read(markup, before=""):
        result = await page.exec(
            f"{before}\nview()\ndone(data=[row.cells for row in rows()])", url=site.page("/", markup)
        )
        assert result.status == "done", result.reason
        return result

    return read


STYLES = """<style>.cut {width: 60px; overflow: hidden; white-space: nowrap; text-overflow: ellipsis}
.old {text-decoration: line-through} .symbol {font-family: "Material Symbols Outlined"}
.sr {position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0, 0, 0, 0)}</style>"""
CELLS = {
    '<span title="maximiliane@beispiel.example">maximiliane@be…</span>': "maximiliane@beispiel.example",
    '<a href=/a title="Relatório anual de contas">Relatório an...</a>': "Relatório anual de contas",
    '<div data-bs-original-title="0x12ab34cd56ef"><span>0x12…56ef</span></div>': "0x12ab34cd56ef",
    '<span title="東京都千代田区丸の内一丁目">東京都千代<span>…</span></span>': "東京都千代田区丸の内一丁目",
    '<span title="Un long résumé du texte">Un long […]</span>': "Un long résumé du texte",
    "<div class=cut><span>Zahlungserinnerung</span> <a href=/b>vom Dezember</a></div>": "Zahlungserinnerung vom Dezember",
    '<span title="Click to see more">Wait…</span>': "Wait…",
    '<span title="Bob Smith (admin)">Bob</span>': "Bob",
    "<del><span><bdi>24,90&nbsp;<span>€</span></bdi></span></del> <ins>19,90 €</ins>": "19,90 €",
    "<span class=old>1 299 Kč</span><br><b>999 Kč</b>": "999 Kč",
    "$8.00 <s>$10.00</s>": "$8.00",
    "<s>Buy milk</s>": "Buy milk",
    "<span class=symbol>check_circle</span> Pagado": "Pagado",
    '<i class="material-icons">mail</i>ana@correo.example': "ana@correo.example",
    "<i>\uf00c</i> Betald": "Betald",
    "<svg width=12 height=12><title>warning</title><circle r=5 /></svg> Scaduto": "Scaduto",
    "A-17 <button aria-label=Kopieren><span class=symbol>content_copy</span></button>": "A-17",
    "<span class=sr>Montant :</span> 12 €": "12 €",
}


async def test_a_cell_gives_its_value_and_nothing_else(read):
    result = await read(STYLES + table(["Nr", "Wert"], *((f"N-{n}", each) for n, each in enumerate(CELLS))))
    assert [row["Wert"] for row in result.data] == list(CELLS.values())


HOVER_STYLES = {
    "visibility": ".tools {visibility: hidden} tr:hover .tools {visibility: visible}",
    "opacity": ".tools {opacity: 0} tr:hover .tools {opacity: 1}",
    "off the page": ".tools {position: relative; left: -9999em} tr:hover .tools {position: static}",
}


@pytest.mark.parametrize("style", HOVER_STYLES)
async def test_hover_tools_are_no_part_of_a_cell_wherever_the_pointer_is(read, style):
    tools = "<div class=tools><span><a href=/{0}/e>Modifier</a> | </span><button>Voir</button></div>"
    rows = [(f"<a href=/{name}>{name}</a>{tools.format(name)}", "Léa") for name in ("Bonjour", "Tarifs")]
    markup = f"<style>{HOVER_STYLES[style]}</style>" + table(["Titre", "Auteur"], *rows)
    for before in ("", "hover('Tarifs')"):
        assert (await read(markup, before)).data == [{"Titre": each, "Auteur": "Léa"} for each in ("Bonjour", "Tarifs")]


async def test_what_a_hover_only_brightens_stays_and_its_hint_does_not(read):
    style = """<style>a {opacity: .6} tr:hover a {opacity: 1} @media print {a {display: none}}
        .tip {display: none; position: absolute} td:hover .tip {display: inline}</style>"""
    rows = [(f"<a href=/{name}>{name}</a>", f"{n}0 € <span class=tip>IVA 22%</span>") for n, name in enumerate("AB", 1)]
    result = await read(style + table(["Nome", "Importo"], *rows), "hover('10 €')")
    assert "IVA" in result.printed
    assert result.data == [{"Nome": "A", "Importo": "10 €"}, {"Nome": "B", "Importo": "20 €"}]


async def test_a_cell_that_is_only_an_icon_gives_its_name(read):
    icon = "<a href=/{0} style='display: block; width: 16px; height: 16px' data-tooltip={0}></a>".format
    result = await read(table(["Titel", "Status"], ("A", icon("Veröffentlicht")), ("B", icon("Versteckt"))))
    assert [row["Status"] for row in result.data] == ["Veröffentlicht", "Versteckt"]


async def test_a_row_of_whole_values_can_be_acted_on(page, site):
    def row(name):
        cut = f"<span title='Vertrag mit {name}'>Vertrag…</span>"
        return cut, "<s>20 €</s> 15 €", f"<button onclick=\"post('/{name}')\">Freigeben</button>"

    url = site.page("/", table(["Titel", "Preis", "Aktion"], row("Adler"), row("Falke")))
    result = await page.exec("click('Freigeben', row=rows()[1])", url=url)
    assert (result.status, site.posts("/Adler"), site.posts("/Falke")) == ("done", [], [{}])


async def test_a_card_gives_the_price_that_holds(read):
    card = "<li class=product><h2><a href=/{0}>{0}</a></h2><span class=price>{1}</span></li>".format
    result = await read(f"<ul>{card('Théière', '<del>30,00 €</del> <ins>24,00 €</ins>')}{card('Tasse', '8,00 €')}</ul>")
    assert [row["price"] for row in result.data] == ["24,00 €", "8,00 €"]
    assert '["name", "old price", "price"]' in result.printed


@pytest.mark.parametrize("unit", [":-", ",–", " lei", " грн"])
async def test_cards_have_one_column_of_prices_in_any_currency(read, unit):
    card = "<article><h2><a href=/{0}>{0}</a></h2><p>3100</p><p class=pris>{1}</p></article>".format
    reduced = f"<del>1 699{unit}</del> <b>1 299{unit}</b>"
    result = await read(card("Stol", f"<b>499{unit}</b>") + card("Bord", reduced) + card("Hylla", f"<b>899{unit}</b>"))
    assert [row["price"] for row in result.data] == [f"499{unit}", f"1 299{unit}", f"899{unit}"]
    assert [row["old price"] for row in result.data] == ["", f"1 699{unit}", ""]


ITEMS = "<tr><td>A<td>Ek<td>1.200,50 TL<tr><td>B<td>Su<td>300,00- TL"
TOTALS = {
    "in the foot": (f"{ITEMS}<tfoot><tr><td>Genel<td>hepsi<td>77.000,00 TL", "AB"),
    "spanning": (f"{ITEMS}<tr><td colspan=2>Toplam<td>900,50 TL", "AB"),
    "bold": (f"{ITEMS}<tr style=font-weight:bold><td>Razem<td><td>900,50 TL", "AB"),
    "with no label": (f"{ITEMS}<tr><td><td><td>900,50 TL", "AB"),
    "with tax": (
        f"{ITEMS}<tr><td colspan=2>Netto<td>900,50<tr><td colspan=2>Moms<td>99,50<tr><td colspan=2>Summa<td>1.000,00",
        "AB",
    ),
    "of each group": (f"<tr><td colspan=3>Kuzey{ITEMS}<tr><td colspan=2>소계<td>900,50 TL" * 3, "ABABAB"),
    "in plain type": (f"{ITEMS}<tr><td>C<td>Un<td>17,25 TL<tr><td>Yhteensä<td><td>917,75 TL", "ABC"),
    "a last record that is a round sum": (
        "".join(f"<tr><td>{k}<td><td>{n}0,00" for k, n in ("A1", "B2", "C3", "D6")),
        "ABCD",
    ),
    "a record that happens to be the sum": (f"{ITEMS}<tr><td>C<td><td>900,50 TL", "ABC"),
    "a bold record that is the sum": (f"{ITEMS}<tr style=font-weight:bold><td>C<td>Un<td>900,50 TL", "ABC"),
    "a spanning record that is not": (f"{ITEMS}<tr><td colspan=2>C<td>45,00 TL", "ABC"),
}


@pytest.mark.parametrize("case", TOTALS)
async def test_totals_are_left_out_in_any_language_and_records_are_not(read, case):
    body, keys = TOTALS[case]
    result = await read(f"<table><thead><tr><th>Kod<th>Ad<th>Tutar<tbody>{body}</table>")
    assert [row["Kod"] for row in result.data] == [*keys]


async def test_no_column_is_dropped(read):
    def row(name, icon):
        picture = f"<svg width=14 height=14 role=img aria-label={icon}><circle r=7 /></svg>"
        return (
            "<input type=checkbox>",
            name,
            "<button>Attivo</button>",
            f"<a href=/{name}>PDF</a>",
            "",
            picture,
            name * 2,
        )

    head = ["<input type=checkbox>", "Nome", "Stato", "File", "Note", "", "Nome"]
    result = await read(table(head, row("A", "pagato"), row("B", "scaduto")))
    cells = {"Nome": "A", "Stato": "Attivo", "File": "PDF", "Note": "", "column 6": "pagato", "Nome 2": "AA"}
    assert result.data[0] == cells | {"checked": "false"}
    assert all(f'"{name}"' in result.printed for name in cells)


async def test_a_title_over_two_cells_keeps_both(read):
    rows = "<tr><td>A<td>12<td>kg<tr><td>B<td>3<td>t"
    result = await read(f"<table><tr><th>Towar<th colspan=2>Ilość{rows}</table>")
    assert result.data[0] == {"Towar": "A", "Ilość": "12", "Ilość 2": "kg"}


async def test_the_view_names_the_columns_only_where_its_titles_differ(read, page):
    rows = [("A", "1"), ("B", "2")]
    assert "columns of" not in (await read(table(["Naam", "<a href=/s>Bedrag</a>"], *rows))).printed
    sorts = "<a href=/s>Bedrag <span class=sr>oplopend sorteren</span></a> ▲"
    result = await read(STYLES + table(["Naam", sorts], *rows))
    assert list(result.data[0]) == ["Naam", "Bedrag"]
    assert '["Naam", "Bedrag"]' in result.printed and '["Naam", "Bedrag"]' in str(await page.observe())


async def test_groups_of_cards_may_be_nested(read):
    def cards(*names):
        return "".join(f"<div class=task><h4><a href=/{each}>{each}</a></h4><p>Offen</p></div>" for each in names)

    result = await read(
        f"<section><h2>Haus</h2>{cards('A', 'B')}<section><h3>Dach</h3>{cards('C', 'D')}</section></section>"
    )
    groups = {row["name"]: row["Group"] for row in result.data}
    assert groups == {"A": "Haus", "B": "Haus", "C": "Dach", "D": "Dach"}


async def test_the_range_of_rows_beside_a_title_is_no_part_of_it(show, driver):
    head = "<tr><th><a href=/?by=title>Title</a> <span style='margin:2em'>1-2 of 2 pages</span><th>Status"
    await show(f"<table><thead>{head}<tbody><tr><td>Fair<td>live<tr><td>Slam<td>draft</table>")
    assert (await driver.do("rows")).data[0]["cells"] == {"Title": "Fair", "Status": "live"}


async def test_an_icon_that_spills_out_of_a_flat_box_is_read(read):
    style = "<style>i {display: inline-block; line-height: .05em; font-size: 20px} i::before {content: 'O'}</style>"
    rows = [[name, f"<i class=icon-{icon}></i>"] for name, icon in (("Atlas", "check"), ("Bestiary", "cross"))]
    result = await read(style + table(["Book", "Returned"], *rows))
    assert [each["Returned"] for each in result.data] == ["check", "cross"]


async def test_cards_that_are_laid_out_with_a_table_of_one_row_are_a_list(read):
    card = """<div class=topic style="display: flex"><table><tr><td><a href=/t/{0}>{0}</a><td>by {1}</table>
        <div class=replies>{2} replies</div></div>"""
    topics = [("Rotavator", "priya", 1), ("Potatoes", "aled", 4), ("Compost", "tom", 2)]
    result = await read("<h1>Swaps</h1><div>" + "".join(card.format(*each) for each in topics) + "</div>")
    assert [each["name"] for each in result.data] == ["Rotavator", "Potatoes", "Compost"]


@pytest.mark.parametrize("typed", ["", "Rivet"])
async def test_a_grids_line_of_filters_is_no_row(read, typed):
    def row(role, *cells):
        return (
            "<div role=row style='display: flex'>"
            + "".join(f"<div role={role} style='width: 200px'>{each}</div>" for each in cells)
            + "</div>"
        )

    filters = row("gridcell", "<input aria-label=Code>", f"<input aria-label=Name value='{typed}'>")
    head, body = row("columnheader", "Code", "Name") + filters, row("gridcell", "P-1", "Rivet")
    result = await read(f"<div role=grid><div role=rowgroup>{head}</div><div role=rowgroup>{body}</div></div>")
    assert result.data == [{"Code": "P-1", "Name": "Rivet"}]


async def test_a_number_that_was_searched_for_is_not_the_lists_length(page, site):
    markup = '<h1>Products matching "6000 grit"</h1>' + table(["Product", "Price"], ["Waterstone", "£40"])
    result = await page.exec("done(data=len(rows()))", url=site.page("/", markup) + "?q=6000+grit")
    assert result.data == 1, result.reason


async def test_the_view_names_the_columns_of_cards_but_not_of_a_forms_lines(page, site):
    line = "<div class=line><span>{}</span> <input aria-label={}> <small>in stock</small></div>"
    for fields, is_a_list in ((("Quantity",) * 3, True), (("Name", "Town", "Phone"), False)):
        markup = "".join(line.format(*each) for each in zip(("Tea", "Mug", "Pot"), fields, strict=True))
        printed = (await page.exec("view()", url=site.page("/", f"<h1>Order</h1><div>{markup}</div>"))).printed
        assert ("columns of" in printed) == is_a_list, printed


@pytest.mark.parametrize("addresses", [1, 2, 3])
async def test_a_cards_columns_do_not_depend_on_how_many_names_are_email_addresses(read, addresses):
    names = [f"alex{n}@example.org" if n < addresses else f"alex {'abcd'[n]}" for n in range(4)]
    card = "<div class=account><div class=account-provider>{}</div><div class=account-name>{}</div></div>"
    providers = ["Figma", "GitHub", "GitLab", "Slack"]
    result = await read("<div>" + "".join(card.format(*each) for each in zip(providers, names, strict=True)) + "</div>")
    assert result.data == [{"name": name, "provider": each} for each, name in zip(providers, names, strict=True)]


async def test_prose_that_begins_with_a_colon_stays_in_its_column(read):
    answers = [
        "Key steps: read the brief twice, then ask about whatever is still unclear to you",
        "I would start with a small project and show it to as many people as I could",
        "Most teams care more about how you think than about what you already know",
    ]
    cards = "".join(f"<article><h3>Answer {n}</h3><p>{each}</p></article>" for n, each in enumerate(answers))
    assert [each["description"] for each in (await read(f"<div>{cards}</div>")).data] == answers


async def test_a_date_in_a_subtitle_is_not_a_cards_name(read):
    card = "<div class=card><a href=/{0}>{0} fair</a><div class=card-subtitle>{1} May 2031</div></div>"
    result = await read("<div>" + card.format("Spring", 12) + card.format("Summer", 30) + "</div>")
    assert [each["name"] for each in result.data] == ["Spring fair", "Summer fair"]
