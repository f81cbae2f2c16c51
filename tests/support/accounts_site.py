"""A back office behind a login, with invoices to write off, payments to send and a report to download."""

import secrets
from html import escape

from sites import Reply, html, redirect

PASSWORD = "correct-horse-9"
CODE = "481516"
LOG_IN = 'log_in("mara", secret("PASSWORD"))\n'
WRITE_OFF = """for row in rows():
    if row["Status"] == "Overdue":
        with change(f"Write off {row['Invoice']}"):
            click("Write off", row=row)
"""
PAY = """click("Payments")
with change(f"Pay {inputs['payee']}", prove=False):
    fill_form({"Payee": inputs["payee"]}, submit="Pay")
"""

_LOGIN = """<h1>Sign in</h1>{}<form method=post action=/login><label>User <input name=user></label>
<label>Password <input type=password name=password></label><button>Sign in</button></form>"""
_WALLS = {
    "code": """<h1>Two-factor authentication</h1><form method=post action=/wall>
<label>Code <input name=answer autocomplete=one-time-code></label><button>Verify</button></form>""",
    "captcha": f"""<form method=post action=/wall><input type=hidden name=answer value={CODE}>
<button style="position: fixed; inset: 0; width: 100%; height: 100%">I'm not a robot</button></form>""",
}
_MENU = "<nav><a href=/>Invoices</a> <a href=/payments>Payments</a> <a href=/report.csv>Report</a> <a href=/out>Log out</a></nav>"


class AccountsSite:
    """`wall` is what follows the password: "code" or "captcha". `on_write` is called before each write is answered."""

    def __init__(self, site, overdue=3, needs_a_login=True):
        self.site, self.url, self.needs_a_login = site, site.url + "/", needs_a_login
        self.invoices, self.written_off, self.paid, self.sessions = {}, [], [], {}
        self.password, self.wall, self.menu, self.is_down = PASSWORD, None, _MENU, False
        self.on_write = lambda: None
        self.add_overdue(overdue)
        site.route("POST", "/login", self._log_in)
        site.route("POST", "/wall", self._pass_the_wall)
        site.page("/login", _LOGIN.format(""))
        report = Reply("invoice\nINV-100\n", headers={"Content-Disposition": 'attachment; filename="report 1.csv"'})
        for method, path, answer in (
            ("GET", "/", self._listing),
            ("GET", "/payments", self._payments),
            ("GET", "/report.csv", lambda _: report),
            ("POST", "/write-off", self._write_off),
            ("POST", "/pay", self._pay),
        ):
            site.route(method, path, lambda seen, answer=answer: self._barred(seen) or answer(seen))

    def add_overdue(self, count):
        self.invoices |= {f"INV-{100 + len(self.invoices) + n}": "Overdue" for n in range(count)}

    @property
    def logins(self):
        return len(self.site.posts("/login"))

    def _session(self, seen):
        return seen.headers.get("Cookie", "").partition("session=")[2].partition(";")[0]

    def _barred(self, seen):
        state = self.sessions.get(self._session(seen)) if self.needs_a_login else "in"
        if self.is_down:
            return html("<h1>Down for maintenance</h1>", 500)
        return None if state == "in" else html(_WALLS[state]) if state else redirect("/login")

    def _log_in(self, seen):
        if (seen.fields["user"], seen.fields["password"]) != ("mara", self.password):
            return html(_LOGIN.format("<p role=alert>Wrong password.</p>"))
        self.sessions[session := f"s{secrets.token_hex(12)}"] = self.wall or "in"
        return Reply("", 303, {"Location": "/", "Set-Cookie": f"session={session}; HttpOnly"})

    def _pass_the_wall(self, seen):
        if seen.fields["answer"] == CODE:
            self.sessions[self._session(seen)] = "in"
        return redirect("/")

    def _listing(self, _):
        form = "<form method=post action=/write-off><input type=hidden name=id value='{}'><button>Write off</button></form>"
        rows = (
            f"<tr><td>{escape(key)}<td>{status}<td>{form.format(escape(key))}" for key, status in self.invoices.items()
        )
        return html(f"{self.menu}<h1>Invoices</h1><table><tr><th>Invoice<th>Status<th>Action{''.join(rows)}</table>")

    def _payments(self, _):
        form = "<form method=post action=/pay><label>Payee <input name=payee></label><button>Pay</button></form>"
        return html(f"{self.menu}<h1>Payments</h1>{form}")

    def _write_off(self, seen):
        self.written_off.append(seen.fields["id"])
        self.invoices[seen.fields["id"]] = "Written off"
        self.on_write()
        return redirect("/")

    def _pay(self, seen):
        self.paid.append(seen.fields["payee"])
        self.on_write()
        return redirect("/payments")
