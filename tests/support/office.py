"""A small application with a login, a list and a form, which a test can redesign between two runs."""

from dataclasses import dataclass, field

from sites import Site, html, redirect

PASSWORD = "plum-tree-41"
SECRETS = {"PASSWORD": PASSWORD}
LOG_IN = "Log in as mara with {PASSWORD}"


def people():
    names = ("Alice Moor", "Bob Lind", "Bob Lindqvist", "Cara Voss")
    return {name: f"{name.lower().replace(' ', '.')}@example.com" for name in names}


@dataclass
class Office:
    site: Site
    people: dict = field(default_factory=people)
    wants_login: bool = False
    edits: list = field(default_factory=list)
    """Pairs of old and new markup, applied to every page."""
    extra: str = ""
    page_size: int = 50
    writes: list = field(default_factory=list)

    def __post_init__(self):
        self.url = self.site.page("/", self.listing)
        self.site.page("/new", self.form)
        self.site.route("POST", "/login", self.log_in)
        for path in ("/add", "/v2/add", "/remove", "/publish"):
            self.site.route("POST", path, self.write)

    def page(self, seen, markup):
        if self.wants_login and "session=1" not in seen.headers.get("Cookie", ""):
            markup = """<title>Log in</title><form method="post" action="/login"><label>Username <input name="user"></label>
            <label>Password <input type="password" name="password"></label><button>Log in</button></form>"""
        else:
            said = f'<p role="status">{seen.fields["said"]}</p>' if "said" in seen.fields else ""
            markup = f"{'<a href=/out>Log out</a>' * self.wants_login}{said}{markup}"
        for old, new in self.edits:
            markup = markup.replace(old, new)
        return html(markup + self.extra)

    def listing(self, seen):
        start = int(seen.fields.get("from", 0))
        rows = "".join(
            f'<tr><td>{name}</td><td>{email}</td><td><form method="post" action="/remove">'
            f'<input type="hidden" name="who" value="{name}"><button>Delete</button></form></td></tr>'
            for name, email in list(self.people.items())[start : start + self.page_size]
        )
        more = f'<a href="/?from={start + self.page_size}">Next</a>' * (start + self.page_size < len(self.people))
        return self.page(
            seen,
            f'<title>Customers</title><h1>Customers</h1><a href="/new">Add customer</a>'
            f"<table><thead><tr><th>Name</th><th>Email</th><th></th></tr></thead><tbody>{rows}</tbody></table>{more}",
        )

    def form(self, seen):
        return self.page(
            seen,
            """<title>New customer</title><h1>New customer</h1><form method="post" action="/add">
            <p><label>Name <input name="name"></label></p><p><label>Phone <input name="phone"></label></p>
            <p><label>Country <select name="country"><option>Spain<option>Sweden<option>Norway</select></label></p>
            <p><label><input type="checkbox" name="news"> Newsletter</label></p><button id="go">Save</button></form>""",
        )

    def log_in(self, seen):
        if seen.fields["password"] != PASSWORD:
            return html(self.page(seen, "").body + '<p role="alert">Wrong password.</p>')
        reply = redirect("/")
        reply.headers["Set-Cookie"] = "session=1"
        return reply

    def write(self, seen):
        if seen.fields.get("name") in self.people:
            return html(self.form(seen).body + '<p role="alert">That customer already exists.</p>')
        self.writes.append((seen.path.removeprefix("/v2"), seen.fields))
        if seen.path == "/remove":
            del self.people[seen.fields["who"]]
        else:
            self.people[seen.fields["name"]] = seen.fields["phone"]
        return redirect("/?said=Saved.")

    def reset(self):
        self.people, self.writes = people(), []


ADD = 'click "Add customer", type Dan Reyes in Name, type 555-0101 in Phone, choose Sweden, tick Newsletter and click Save'
ADDED = ("/add", {"name": "Dan Reyes", "phone": "555-0101", "country": "Sweden", "news": "on"})
DELETE = "click Delete in the row of Bob Lind"
DELETED = ("/remove", {"who": "Bob Lind"})
