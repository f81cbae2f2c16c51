"""The site's HTML, and the shapes of its API's responses."""

import json
from html import escape

from desk import CARRIERS
from words import MONEY, NEWS, WORDS

COLUMNS = {
    "orders": ("order", "customer", "status", "carrier", "note"),
    "credits": ("credit", "order", "amount", "reason"),
}
STYLE = "body{font:15px sans-serif;margin:2em}td,th{padding:.3em .8em;text-align:left}.error,.fehler{color:#b00020}"


def page(language, title, body, is_in=True):
    words = WORDS[language]
    links = "".join(f'<a href="/{each}">{words[each]}</a> ' for each in ("orders", "credits", "log_out")) * is_in
    return (
        f'<!doctype html><html lang="{language}"><meta charset="utf-8"><link rel="icon" href="data:,">'
        f"<title>{title} | {words['site']}</title><style>{STYLE}</style><nav>{links}</nav><main><h1>{title}</h1>{body}</main>"
    )


def news(language, outcome, key=""):
    tone = "good" if outcome in ("saved", "queued") else "bad"
    return NEWS[language][tone].format(WORDS[language][outcome].format(key))


def login(language, said=""):
    words = WORDS[language]
    form = f"""{said}<form method="post" action="/login"><p><label>{words["user"]} <input name="user"></label>
        <p><label>{words["password"]} <input name="password" type="password"></label><p><button>{words["log_in"]}</button></form>"""
    return page(language, words["log_in"], form, is_in=False)


def listing(language, name, records, said=""):
    words, lines = WORDS[language], []
    for record in records["orders"].values() if name == "orders" else records["credits"]:
        cells = [MONEY[language].format(record[each]) if each == "amount" else record[each] for each in COLUMNS[name]]
        links = " ".join(f'<a href="/orders/{record["order"]}/{kind}">{words[kind]}</a>' for kind in ("edit", "give"))
        lines.append("<tr>" + "".join(f"<td>{escape(each)}" for each in cells) + f"<td>{links}" * (name == "orders"))
    heads = "".join(f"<th>{words[each]}" for each in COLUMNS[name]) + "<th>" * (name == "orders")
    return page(language, words[name], f"{said}<table><thead><tr>{heads}<tbody>{''.join(lines)}</table>")


def fields(language, kind, values):
    words = WORDS[language]

    def box(name):
        value = escape(values.get(name, ""))
        return f'<p><label for="{name}">{words[name]}</label> <input id="{name}" name="{name}" value="{value}">'

    options = "".join(f"<option{' selected' * (each == values.get('carrier'))}>{each}" for each in CARRIERS)
    choice = (
        f'<p><label for="carrier">{words["carrier"]}</label> <select id="carrier" name="carrier">{options}</select>'
    )
    hidden = "".join(
        f'<input type="hidden" name="{name}" value="{values.get(name, "")}">' for name in ("order", "version")
    )
    shown = choice + box("note") if kind == "edit" else box("amount") + box("reason")
    return f"{hidden}{shown}<p><button>{words[f'submit_{kind}']}</button>"


def form(language, kind, values, said="", *, sends_twice=False):
    """The second handler is a script that posts the form, and forgets to stop the browser from posting it too."""
    words = WORDS[language]
    script = "fetch(location.href, {method: 'POST', body: new URLSearchParams(new FormData(this)), keepalive: true})"
    handler = f' onsubmit="{script}"' * sends_twice
    body = f'{said}<form method="post"{handler}>{fields(language, kind, values)} <a href="/orders">{words["cancel"]}</a></form>'
    return page(language, f"{words[kind]}: {values['order']}", body)


def application(language, name, settings):
    """The page that `app.js` fills."""
    settings |= {"list": name, "columns": COLUMNS[name], "words": WORDS[language], "news": NEWS[language]}
    settings |= {"money": MONEY[language], "fields": {kind: fields(language, kind, {}) for kind in ("edit", "give")}}
    script = f'<script>const settings = {json.dumps(settings)}</script><script src="/app.js"></script>'
    return page(language, WORDS[language][name], f'<div id="news"></div><div id="list"></div><dialog></dialog>{script}')


def envelope(language, outcome, records):
    """Each language's API has its own way to say yes or no."""
    is_good = outcome in ("saved", "queued")
    said = "" if is_good else WORDS[language].get(outcome, "")
    flag = {
        "en": {"success": is_good, "message": said},
        "de": {"erfolg": is_good, "meldung": said},
        "ja": {"result": "OK" if is_good else "NG", "msg": said},
    }
    return flag[language] | {"code": outcome.upper(), "records": records}


def graphql(language, name, outcome, records):
    """A refusal is a list of user errors, an error of the request, or a member of a union."""
    said, code = WORDS[language].get(outcome, ""), outcome.upper()
    if outcome in ("saved", "queued"):
        return {"data": {name: {"__typename": "Receipt", "code": code, "records": records, "userErrors": []}}}
    if language == "de" or outcome in ("expired", "stale"):
        return {"data": {name: None}, "errors": [{"message": said or code, "extensions": {"code": code}}]}
    if language == "en":
        return {"data": {name: {"records": None, "userErrors": [{"message": said, "code": code}]}}}
    return {"data": {name: {"__typename": "Rejection", "code": code, "text": said}}}
