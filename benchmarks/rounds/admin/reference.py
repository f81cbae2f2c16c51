"""Moves in plain Playwright, from which the reference solutions are put together."""

from urllib.parse import urlencode, urljoin

from judge import PASSWORD

ROWS = "table.model-list tbody tr"


def signed_in(*moves):
    """A reference that signs in, makes the moves, and returns what the last one found."""

    def solve(page):
        page.on("dialog", lambda dialog: dialog.accept())
        page.get_by_label("Username").fill("imogen")
        page.get_by_label("Password").fill(PASSWORD)
        follow(page, page.get_by_role("button", name="Log in"))
        return [move(page) for move in moves][-1]

    return solve


def follow(page, control):
    with page.expect_navigation():
        control.click()


def listing(view, **query):
    return lambda page: page.goto(urljoin(page.url, f"/admin/{view}/?{urlencode(query)}"))


def row_of(page, name):
    return page.locator(ROWS).filter(has=page.get_by_role("cell", name=name, exact=True))


def find(page, view, name):
    listing(view, search=name)(page)
    return row_of(page, name)


def save(page, fields):
    button = page.locator("input[value=Save]")
    button.wait_for()
    page.wait_for_load_state()
    for name, value in fields.items():
        control = page.locator(f"form.admin-form [name={name}]")
        if isinstance(value, bool):
            control.set_checked(value)
        elif control.evaluate("control => control.tagName") == "SELECT":
            control.select_option(label=value, force=True)  # Select2 hides the real control.
        else:
            control.fill(str(value))
            control.press("Tab")  # Closes the date picker, which may cover Save.
    follow(page, button)


def add(view, **fields):
    def move(page):
        listing(view)(page)
        page.get_by_role("link", name="Create").click()
        save(page, fields)

    return move


def edit(view, record, **fields):
    def move(page):
        find(page, view, record).get_by_title("Edit Record").click()
        save(page, fields)

    return move


def edit_in_list(name, column, value):
    def move(page):
        row_of(page, name).locator(f".col-{column} a").click()
        page.locator(".editable-input input").fill(str(value))
        with page.expect_response("**/ajax/update/"):
            page.locator(".editable-submit").click()

    return move


def delete(view, name):
    return lambda page: follow(page, find(page, view, name).locator("form button"))


def with_selected(action, *names):
    def move(page):
        for name in names:
            row_of(page, name).get_by_role("checkbox").check()
        page.get_by_text("With selected").click()
        follow(page, page.get_by_role("link", name=action, exact=True))

    return move


def detail(view, name, label):
    def move(page):
        follow(page, find(page, view, name).get_by_title("View Record"))
        return page.locator(f"td:has(b:text-is('{label}')) + td").inner_text()

    return move


def listed(*columns):
    return lambda page: [
        {column: row.locator(f".col-{column}").inner_text() for column in columns} for row in page.locator(ROWS).all()
    ]


def sees(text):
    return lambda page: page.get_by_text(text).first.wait_for()


def lacks_delete(view, name):
    def move(page):
        row = find(page, view, name)
        row.wait_for()
        row.locator("form button").wait_for(state="detached")

    return move
