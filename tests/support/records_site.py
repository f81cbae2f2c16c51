"""A site with a login and a form that adds a customer. It keeps what it is sent, and can be made to misbehave."""

import csv
import secrets
from http.cookies import SimpleCookie

from sites import Reply, html, redirect

PASSWORD = "Tide-471"
GOAL = "Log in as mara with {PASSWORD}, type {Name} into Name, type {Email} into Email and click Save"

_LOGIN = """<title>Log in</title><form method=post action=/login><label>Username <input name=user></label>
<label>Password <input name=password type=password></label><button>Log in</button></form>"""
_FORM = """<h1>New customer</h1><form method=post action=/add><label>Name <input name=name></label>
<label>Email <input name=email></label><button>Save</button></form>"""
_HOME = "<dl><dt>Region<dd>North</dl><a href=/>Add customer</a> <a href=/out>Log out</a>"


def people(count):
    return [{"Name": f"Pat {at}", "Email": f"p{at}@a.test"} for at in range(count)]


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return str(path)


class Records:
    def __init__(self, site):
        self.site = site
        self.names, self.added_by, self.last_added_seen = [], [], []
        self.logins = 0
        self.closed_to = set()
        self.before_post = {}
        """What to do as the form is posted for the nth time. If that gives a reply, it is the answer."""
        self.on_form = self.on_added = lambda seen: None
        self._sessions = {}
        self._posts = 0
        self.url = site.page("/", self._private(lambda seen: self.on_form(seen) or _FORM + _HOME))
        site.page("/login", _LOGIN)
        site.page(
            "/added", self._private(lambda seen: "<p role=status>The customer was added successfully.</p>" + _HOME)
        )
        site.route("POST", "/login", self._log_in)
        site.route("POST", "/add", lambda seen: self._interfere() or self._private(self._add)(seen))

    def end_sessions(self):
        self._sessions.clear()

    def be_busy(self):
        return html("<h1>Too many requests</h1>", 429, Retry_After="1")

    def _interfere(self):
        self._posts += 1
        return self.before_post.get(self._posts, lambda: None)()

    def _private(self, answer):
        return lambda seen: answer(seen) if _cookie(seen, "session") in self._sessions else redirect("/login")

    def _log_in(self, seen):
        if seen.fields["user"] not in ("mara", "tomas") or seen.fields["password"] != PASSWORD:
            return "<p role=alert>Wrong username or password.</p>" + _LOGIN
        self.logins += 1
        session = secrets.token_hex()
        self._sessions[session] = seen.fields["user"]
        return Reply("", 303, {"Location": "/", "Set-Cookie": f"session={session}"})

    def _add(self, seen):
        name, user = seen.fields["name"], self._sessions.get(_cookie(seen, "session"))
        faults = {
            "A name is required.": not name,
            "Enter a valid email.": "@" not in seen.fields["email"],
            "This name is not allowed.": name in self.closed_to,
        }
        if fault := next((said for said, holds in faults.items() if holds), None):
            return f"<p role=alert class=error>{fault}</p>" + _FORM
        self.names.append(name)
        self.added_by.append(user)
        self.last_added_seen.append(_cookie(seen, "last_added"))
        self.on_added(seen)
        return Reply("", 303, {"Location": "/added", "Set-Cookie": f"last_added={len(self.names)}"})


def _cookie(seen, name):
    found = SimpleCookie(seen.headers.get("Cookie", "")).get(name)
    return found and found.value
