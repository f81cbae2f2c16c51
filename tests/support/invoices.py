"""A small site that keeps invoices, for programs with `change` blocks."""

from sites import html, redirect

WRITE_OFF = """
for row in rows():
    if row["Status"] == "Overdue":
        with change(f"Write off {row['Invoice']}"):
            click("Write off", row=row)
"""


class Invoices(dict):
    """Each invoice's status by its number. `on_write` answers a write, and keeps it by default."""

    def __init__(self, site, count=3):
        super().__init__({f"INV-{100 + n}": "Overdue" for n in range(count)})
        self.site, self.on_write = site, self.keep
        self.url = site.page("/", lambda _: self.listing())
        site.route("POST", "/act", lambda seen: self.on_write(seen.fields["id"]))

    def listing(self, news=""):
        form = "<form method=post action=/act><input type=hidden name=id value={}><button>Write off</button></form>"
        rows = "".join(f"<tr><td>{key}<td>{status}<td>{form.format(key)}" for key, status in self.items())
        return html(f"<h1>Invoices</h1>{news}<table><tr><th>Invoice<th>Status<th>Action{rows}</table>")

    def keep(self, key):
        self[key] = "Written off"
        return redirect("/")

    @property
    def sent(self):
        return [each["id"] for each in self.site.posts("/act")]


def statuses(result):
    return [each.status for each in result.changes]
