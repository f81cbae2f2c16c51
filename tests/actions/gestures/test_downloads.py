"""A download is the file that was meant, however the site hands it over."""

import io
from pathlib import Path

import pypdf
import pytest
from sites import Reply, redirect

import surefoot
from surefoot.core.file_kinds import mismatch

LOGIN = "<h1>Anmelden</h1><form method=post><input name=u><input type=password name=p><button>Weiter</button></form>"
RECEIPT = "<title>Quittung 7</title><h1>Quittung 7</h1><p>Summe 48,00"
TABLE = b"<html><body><table><tr><td>1</table></body></html>"


def blank_pdf():
    writer, file = pypdf.PdfWriter(), io.BytesIO()
    writer.add_blank_page(100, 100)
    writer.write(file)
    return file.getvalue()


PDF = Reply(blank_pdf(), headers={"Content-Type": "application/pdf"})


def text_of(result):
    (path,) = result.downloads
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(path).pages).split())


@pytest.fixture
def execute(page, site):
    async def execute(html, code="download('Holen')", **options):
        return await page.exec(code, url=site.page("/", html), **options)

    return execute


@pytest.mark.parametrize(
    ("name", "content", "instead"),
    [
        ("a.pdf", PDF.body, ""),
        ("a.PDF", b"\xef\xbb\xbf\r\n" + PDF.body, ""),
        ("a.pdf", b"", "an empty file"),
        ("a.pdf", b"PK\x03\x04", "another kind of file"),
        ("a.pdf", "セッションが切れました".encode(), 'text that says "セッションが切れました"'),
        ("a.xlsx", b"PK\x03\x04", ""),
        ("a.xlsx", b'{"error": "quota"}', "text"),
        ("a.jpg", b"\x89PNG\r\n\x1a\n\x00", ""),
        ("a.zip", b"<?xml version='1.0'?><Error>AccessDenied</Error>", 'text that says "AccessDenied"'),
        ("a.xls", TABLE, ""),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00", ""),
        ("a.xls", b"<html><p>Wartung", "a web page"),
        ("a.csv", "名前\n太郎".encode("shift_jis"), ""),
        ("a.csv", "a\tb".encode("utf-16"), ""),
        ("a.csv", b"Name;Ort\r\n", ""),
        ("a.csv", b"", ""),
        ("a.csv", b"<!-- x -->\n<!DOCTYPE html><title>x</title><p>Erreur", 'a web page that says "Erreur"'),
        ("a.csv", b"<br />\n<b>Fatal error</b>", "a web page"),
        ("a.csv", b'{"error": "quota", "retry": 3}', "a notice"),
        ("a.csv", b"Sesion caducada", "a notice"),
        ("a.json", b"Forbidden", "a notice"),
        ("a.xml", b"<?xml version='1.0'?><body><a/></body>", ""),
        ("a.html", TABLE, ""),
        ("a.html", LOGIN.encode(), "a login page"),
        ("a.txt", b"Hello", ""),
    ],
    ids=lambda each: ascii(each)[:20],
)
def test_a_file_is_held_to_its_name(tmp_path, name, content, instead):
    (tmp_path / name).write_bytes(content)
    found = mismatch(tmp_path / name)
    assert found.startswith(instead) and bool(found) == bool(instead)


@pytest.mark.parametrize("link", ["href=/bill download=April.pdf", "href=/bill download"])
@pytest.mark.parametrize(("page_sent", "said"), [(LOGIN, "a login page"), ("<p>Wartung bis 12 Uhr", "Wartung bis")])
async def test_a_page_that_comes_in_place_of_the_file_is_not_kept(execute, site, home, link, page_sent, said):
    site.page("/bill", redirect(site.page("/other", page_sent)))
    result = await execute(f"<a {link}>Holen</a>")
    assert result.status != "done" and said in result.reason
    assert result.downloads == list((home / "downloads").iterdir()) == []


async def test_a_program_reads_the_file_by_the_name_that_it_is_given(execute, site):
    versions = iter(["Preis,Ort\n1,Kiel", "Preis,Ort\n2,Kiel"])
    site.page("/file", lambda _: Reply(next(versions), headers={"Content-Disposition": "attachment; filename=a.csv"}))
    code = "names = [download('Holen') for _ in 'ab']\ndone(data={name: read_file(name)[0]['Preis'] for name in names})"
    result = await execute("<a href=/file>Holen</a>", code, enable=["read_file"])
    assert {name: str(price) for name, price in result.data.items()} == {"a.csv": "1", "a (2).csv": "2"}


PRINTS = {
    "itself": "print()",
    "after a while": "setTimeout(print, 1500)",
    "a part, and puts itself back": "const old = document.body.innerHTML; document.body.innerHTML = receipt; window.print();"
    "document.body.innerHTML = old",
    "the next page": "location = '/prints'",
    "a popup": "window.open('/prints')",
    "a tab with no opener": "window.open('/prints', '', 'noopener')",
    "a popup that closes": "window.open('/prints-and-closes')",
    "a popup that it writes": "const w = window.open(''); w.document.write(receipt); w.document.close(); w.print(); w.close()",
    "a popup, a little later": "const w = window.open(''); w.document.write(receipt); w.document.close();"
    "setTimeout(() => { w.print(); w.close() }, 400)",
    "a hidden frame": "const f = Object.assign(document.createElement('iframe'), {hidden: true, srcdoc: receipt});"
    "f.onload = () => { f.contentWindow.print(); f.remove() }; document.body.append(f)",
    "a frame that it writes": "const f = document.body.appendChild(document.createElement('iframe'));"
    "f.contentDocument.write(receipt); f.contentDocument.close(); f.contentWindow.print()",
}


@pytest.mark.parametrize("way", PRINTS)
async def test_what_a_page_prints_is_kept_as_a_pdf(execute, site, page, way):
    site.page("/prints", f"{RECEIPT}<script>onload = () => print()</script>")
    site.page("/prints-and-closes", f"{RECEIPT}<script>onload = () => {{ print(); close() }}</script>")
    own = RECEIPT if way in ("itself", "after a while") else "<h1>Konto</h1>"
    script = f"<script>const receipt = {RECEIPT!r}; function go() {{ {PRINTS[way]} }}</script>"
    result = await execute(
        f"{own}<style>@media print {{ button {{ display: none }} }}</style><button onclick=go()>Holen</button>{script}"
    )
    assert result.status == "done" and text_of(result) == "Quittung 7 Summe 48,00", result.reason
    assert result.url == f"{site.url}/" and len(page._window.tabs) == 1
    assert await page._window.tab.evaluate("`${print}`.includes('[native code]')")


async def test_the_copy_that_is_printed_holds_what_was_on_show_and_runs_no_script(execute, site):
    html = """<style id=rules></style><p class=secret>Intern</p><input id=who aria-label=Name><span id=host></span>
        <button onclick="window.print(); this.remove()">Holen</button>
        <script>rules.sheet.insertRule('.secret { display: none }'); who.value = 'Ada';
        host.attachShadow({mode: 'open'}).innerHTML = '<b>Schatten</b>'; fetch('/ran')</script>"""
    text = text_of(await execute(html))
    assert "Ada" in text and "Schatten" in text and "Intern" not in text
    assert len(site.gets("/ran")) == 1


FRAMES = {
    "iframe": "<iframe src=/bill></iframe>",
    "embed": "<embed src=/bill type=application/pdf>",
    "object": "<object data=/bill type=application/pdf></object>",
    "another site": "<iframe src=ELSEWHERE/bill></iframe>",
    "blob": "<iframe id=f></iframe><script>fetch('/bill').then(r => r.blob()).then(b => f.src = URL.createObjectURL(b))</script>",
}


@pytest.mark.parametrize("way", FRAMES)
async def test_a_pdf_in_a_frame_is_kept(execute, site, way):
    site.page("/bill", PDF)
    site.page("/viewer", "<h1>Rechnung</h1>" + FRAMES[way].replace("ELSEWHERE", site.elsewhere))
    result = await execute("<a href=/viewer>Holen</a>", "download('Holen')\nclick('Holen')\ndownload()")
    assert [Path(each).read_bytes() for each in result.downloads] == [PDF.body] * 2, result.reason


async def test_with_no_target_the_page_is_printed_unless_it_is_not_the_document(execute, site):
    result = await execute(RECEIPT, "done(download())")
    assert (result.answer, text_of(result)) == ("Quittung 7.pdf", "Quittung 7 Summe 48,00")
    site.page("/bill.pdf", LOGIN)
    for html in (
        LOGIN,
        "<h1>Rechnung</h1><iframe src=/bill.pdf></iframe>",
        "<iframe src=/gone width=900 height=600></iframe>",
    ):
        result = await execute(html, "download()")
        assert result.status != "done" and not result.downloads


async def test_a_question_before_the_file_ends_the_step(execute, site, page):
    site.page("/bill", PDF)
    result = await execute("""<a href=/bill download=a.pdf onclick="return confirm('Sicher?')">Holen</a>""")
    assert result.status == "stuck" and "Sicher?" in str(result.steps[-1].outcome)
    assert (await page.do("dialog")).downloads


async def test_the_user_says_where_files_go(site, tmp_path):
    site.page("/bill", PDF)
    async with surefoot.Browser(downloads=tmp_path / "new/bills") as browser:
        page = await browser.open(site.page("/", "<title>Konto</title><a href=/bill download=April.pdf>Holen</a>"))
        await page.exec("download('Holen')\ndownload()")
    assert sorted(each.name for each in (tmp_path / "new/bills").iterdir()) == ["April.pdf", "Konto.pdf"]
    with pytest.raises(surefoot.UsageError, match=r"April\.pdf is not a folder"):
        surefoot.Browser(downloads=tmp_path / "new/bills/April.pdf/more")
