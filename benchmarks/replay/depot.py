"""A small back office whose data is different on its second day. It keeps a list of the writes that it is sent."""

import threading
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

PAGE_SIZE = 4
COLUMNS = {
    "invoices": ("Invoice", "Customer", "Issued", "Due", "Status"),
    "stock": ("Item", "Supplier", "On hand", "Minimum", "Price"),
    "tickets": ("Ticket", "Subject", "Owner", "Priority", "Age in days"),
}
BUTTONS = {"invoices": ("Remind", "Write off"), "stock": ("Reorder", "Discontinue"), "tickets": ("Close", "Escalate")}
DAYS = (
    {
        "invoices": [
            ("INV-101", "Alder Ltd", "3 March 2031", "£120.00", "Paid"),
            ("INV-102", "Birch & Co", "11 January 2031", "£38.50", "Overdue"),
            ("INV-103", "Cedar plc", "20 February 2031", "£2,400.00", "Overdue"),
            ("INV-104", "Alder Ltd", "2 April 2031", "£760.00", "Open"),
            ("INV-105", "Damson Foods", "15 February 2031", "£19.99", "Overdue"),
            ("INV-106", "Birch & Co", "9 April 2031", "£310.00", "Open"),
        ],
        "stock": [
            ("Hinge", "Marlow", "40", "25", "£1.20"),
            ("Bracket", "Norris", "3", "10", "£2.75"),
            ("Dowel", "Marlow", "0", "50", "£0.05"),
            ("Castor", "Oakes", "18", "12", "£6.40"),
            ("Latch", "Norris", "22", "20", "£3.10"),
        ],
        "tickets": [
            ("T-31", "Printer jams", "Ines", "Low", "12"),
            ("T-32", "Cannot log in", "Omar", "High", "2"),
            ("T-33", "Wrong total on quote", "Ines", "High", "9"),
            ("T-34", "New starter", "Petra", "Low", "41"),
            ("T-35", "Slow search", "Ines", "Medium", "33"),
        ],
        "status": {"Carrier": "Delayed", "Collection code": "4471", "Duty manager": "Petra", "Free bays": "2"},
    },
    {
        "invoices": [
            ("INV-102", "Birch & Co", "11 January 2031", "£38.50", "Paid"),
            ("INV-103", "Cedar plc", "20 February 2031", "£400.00", "Open"),
            ("INV-104", "Alder Ltd", "2 April 2031", "£760.00", "Overdue"),
            ("INV-105", "Damson Foods", "15 February 2031", "£19.99", "Paid"),
            ("INV-106", "Birch & Co", "9 April 2031", "£3,310.00", "Overdue"),
            ("INV-107", "Alder Ltd", "30 April 2031", "£12.00", "Overdue"),
            ("INV-108", "Elm House", "1 March 2031", "£95.00", "Overdue"),
        ],
        "stock": [
            ("Hinge", "Marlow", "0", "25", "£7.20"),
            ("Bracket", "Norris", "30", "10", "£2.75"),
            ("Dowel", "Marlow", "90", "50", "£0.05"),
            ("Castor", "Oakes", "5", "12", "£6.40"),
            ("Latch", "Norris", "22", "20", "£1.10"),
            ("Rivet", "Oakes", "0", "100", "£0.02"),
        ],
        "tickets": [
            ("T-31", "Printer jams", "Omar", "High", "44"),
            ("T-33", "Wrong total on quote", "Omar", "Low", "10"),
            ("T-35", "Slow search", "Ines", "Medium", "4"),
            ("T-36", "Broken chair", "Omar", "Low", "31"),
            ("T-37", "Refund twice", "Petra", "High", "1"),
        ],
        "status": {"Carrier": "On time", "Collection code": "9023", "Duty manager": "Omar", "Free bays": "7"},
    },
)


class Depot(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.day, self.writes = DAYS[0], []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query, name = dict(parse_qsl(address.query)), address.path.strip("/")
        if name in COLUMNS:
            body = self.listing(name, int(query.get("page", 1)))
        elif name == "status":
            body = f"<dl>{''.join(f'<dt>{key}<dd>{value}' for key, value in self.server.day['status'].items())}</dl>"
        elif name == "log":
            body = "<form method=post><label>Entry <input name=entry></label> <button name=do value=Log>Save</button></form>"
        else:
            body = "<p>Good morning.</p>"
        links = " ".join(f"<a href=/{each}>{each.title()}</a>" for each in (*COLUMNS, "status", "log"))
        said = "<p role=status>That has been recorded.</p>" * ("said" in query)
        title = name.title() or "Depot"
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(
            f"<!doctype html><title>{title}</title><nav>{links}</nav>{said}<h1>{title}</h1>{body}".encode()
        )

    def listing(self, name, page):
        records = self.server.day[name]
        buttons = " ".join(f"<button name=do value='{each}'>{each}</button>" for each in BUTTONS[name])
        lines = "".join(
            f"<tr>{''.join(f'<td>{escape(cell)}' for cell in each)}"
            f"<td><form method=post><input type=hidden name=entry value='{each[0]}'>{buttons}</form>"
            for each in records[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
        )
        pager = f"<a href='?page={page - 1}'>Previous</a> " * (page > 1)
        pager += f"<a href='?page={page + 1}'>Next</a>" * (page * PAGE_SIZE < len(records))
        return f"<table><tr>{''.join(f'<th>{each}' for each in COLUMNS[name])}<th>{lines}</table><p>{pager}"

    def do_POST(self):
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.server.writes.append((sent["do"], sent.get("entry", "")))
        self.send_response(303)
        self.send_header("Location", f"{urlsplit(self.path).path}?said=1")
        self.end_headers()

    def log_message(self, *_):
        pass
