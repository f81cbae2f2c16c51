"""Moves in plain Playwright, from which the reference solutions are put together."""

from datetime import date
from urllib.parse import urljoin

from judge import PASSWORD

ROWS = "#dt tbody tr"
RELATIONS = ("author", "book", "member", "subjects")
DATES = ("due", "expires")


def signed_in(*moves):
    """A reference that signs in, makes the moves, and returns what the last one found."""

    def solve(page):
        page.get_by_placeholder("Username").fill("frances")
        page.get_by_placeholder("Password").fill(PASSWORD)
        follow(page, page.get_by_role("button", name="Sign in"))
        return [move(page) for move in moves][-1]

    return solve


def follow(page, control):
    with page.expect_navigation():
        control.click()


def open_list(page, view):
    if not page.url.endswith(f"/{view}/list"):
        page.goto(urljoin(page.url, f"/admin/{view}/list"))
    page.locator(f"{ROWS} .row-actions-container").first.wait_for()


def search(view, term):
    def move(page):
        open_list(page, view)
        page.locator("#searchInput").fill(term)
        with page.expect_response(lambda response: "where=" in response.url):
            page.locator("#searchInput").press("End")  # The list searches on key-up only.
        page.wait_for_function("jQuery.active === 0")

    return move


def row_of(page, name):
    return page.locator(ROWS).filter(has=page.get_by_role("cell", name=name, exact=True))


def find(page, view, name):
    search(view, name)(page)
    return row_of(page, name)


def choose(page, name, label):
    page.locator(f"select[name={name}] + .select2 .select2-selection").click()
    page.locator(".select2-container--open .select2-search__field").last.fill(label)
    page.locator(".loading-results").wait_for(state="detached")
    page.get_by_role("option", name=label, exact=True).and_(page.locator("li")).click()


def save(page, fields):
    page.wait_for_function("jQuery.isReady && jQuery.active === 0")  # Related records load after the page.
    for name, value in fields.items():
        control = page.locator(f"form [name={name}]")
        if isinstance(value, bool):
            control.set_checked(value)
        elif name in RELATIONS:
            choose(page, name, value)
        elif name in DATES:
            shown = page.locator(f"[name={name}] + input")
            shown.fill(date.fromisoformat(value).strftime("%B %d, %Y"))
            page.locator(".card-header").first.click()  # Leaving the field takes the date and closes the picker.
        elif control.evaluate("control => control.tagName") == "SELECT":
            control.select_option(value, force=True)  # Select2 hides the real control.
        else:
            control.fill(str(value))
    follow(page, page.get_by_role("button", name="Save", exact=True))


def add(view, **fields):
    def move(page):
        open_list(page, view)
        follow(page, page.locator("a[href$='/create']"))
        save(page, fields)

    return move


def edit(view, record, **fields):
    def move(page):
        follow(page, find(page, view, record).get_by_title("Edit", exact=True))
        save(page, fields)

    return move


def confirm(page):
    with page.expect_response(lambda response: "action?" in response.url):
        page.locator("#actionSubmit").click()


def row_action(view, name, action):
    def move(page):
        find(page, view, name).get_by_title(action, exact=True).click()
        confirm(page)

    return move


def delete_selected(view, *names):
    def move(page):
        open_list(page, view)
        for name in names:
            row_of(page, name).get_by_role("checkbox").check()
        page.get_by_role("button", name="With selected").click()
        page.locator(".action-item[data-name=delete]").click()
        confirm(page)

    return move


def detail(view, name, label):
    def move(page):
        follow(page, find(page, view, name).get_by_title("View", exact=True))
        return page.locator(f"td:has(strong:text-is('{label}')) + td").inner_text()

    return move


def listed_with(view, cell, *columns):
    """The given columns of every row, on any page, that has this cell."""

    def move(page):
        open_list(page, view)
        headings = [text.strip() for text in page.locator("#dt thead th").all_text_contents()]
        found = []
        while True:
            for row in row_of(page, cell).all():
                cells = dict(zip(headings, row.locator("td").all_inner_texts(), strict=True))
                found.append({column: cells[column] for column in columns})
            if page.locator("#dt_next.disabled").count():
                return found
            with page.expect_response("**/api/**"):
                page.locator("#dt_next a").click()
            page.wait_for_function("jQuery.active === 0")

    return move


def sees(text):
    return lambda page: page.get_by_text(text).first.wait_for()


def finds_nothing(page):
    page.locator("#dt .dataTables_empty").wait_for()


def lacks_delete(view, name):
    def move(page):
        row = find(page, view, name)
        row.get_by_title("Edit", exact=True).wait_for()
        row.get_by_title("Delete", exact=True).wait_for(state="detached")

    return move
