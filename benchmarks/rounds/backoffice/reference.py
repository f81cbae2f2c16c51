"""Moves in plain Playwright, from which the reference solutions are put together."""

from urllib.parse import urljoin

from judge import PASSWORD

LISTED_ROWS = "table.table-bordered tbody tr:visible"


def signed_in(*moves):
    """A reference that signs in, makes the moves, and returns what the last one found."""

    def solve(page):
        if "/login" not in page.url:
            follow(page, page.get_by_role("link", name="Login"))
        page.get_by_label("Username").fill("nadia")
        page.get_by_label("Password").fill(PASSWORD)
        follow(page, page.get_by_role("button", name="Sign In"))
        return [move(page) for move in moves][-1]

    return solve


def follow(page, control):
    with page.expect_navigation():
        control.click()


def visit(path):
    return lambda page: page.goto(urljoin(page.url, path))


def click(text):
    return lambda page: page.locator("a:visible, button:visible").filter(has_text=text).first.click()


def go(text):
    return lambda page: follow(page, page.locator("a:visible").filter(has_text=text).first)


def row_of(page, name):
    return page.locator(LISTED_ROWS).filter(has=page.get_by_role("cell", name=name, exact=True))


def turn_to(page, view, name):
    visit(f"/{view}/list/")(page)
    number = 1
    while not row_of(page, name).count():
        number += 1
        follow(page, page.get_by_role("link", name=str(number), exact=True))
    return row_of(page, name)


def show(view, name):
    return lambda page: follow(page, turn_to(page, view, name).get_by_role("link", name="Show"))


def save(**fields):
    def move(page):
        for name, value in fields.items():
            control = page.locator(f"#model_form [name={name}]")
            if isinstance(value, bool):
                control.set_checked(value)
            elif control.evaluate("control => control.tagName") == "SELECT":
                control.select_option(label=value, force=True)  # Select2 hides the real control.
            else:
                control.press("ControlOrMeta+a")
                control.press_sequentially(str(value))  # The date picker reads its field on key presses only.
                page.get_by_role("heading").first.click()  # Closes the picker, which may cover Save.
        follow(page, page.get_by_role("button", name="Save"))

    return move


def add(view, **fields):
    def move(page):
        visit(f"/{view}/add")(page)
        save(**fields)(page)

    return move


def edit_row(record, **fields):
    def move(page):
        follow(page, row_of(page, record).get_by_role("link", name="Edit"))
        save(**fields)(page)

    return move


def edit(view, record, **fields):
    def move(page):
        turn_to(page, view, record)
        edit_row(record, **fields)(page)

    return move


def confirm(page):
    follow(page, page.locator("#modal-confirm-ok"))


def delete(view, name):
    def move(page):
        turn_to(page, view, name).get_by_role("link", name="Delete").click()
        confirm(page)

    return move


def tick(*names):
    def move(page):
        for name in names:
            row_of(page, name).get_by_role("checkbox").check()

    return move


def search(view, field, text):
    def move(page):
        visit(f"/{view}/list/")(page)
        page.get_by_role("link", name="Search").click()
        click("Add Filter")(page)
        page.locator("#filter_form").get_by_role("link", name=field, exact=True).click()
        page.locator("input.filter_val").fill(text)
        follow(page, page.get_by_role("button", name="Search"))

    return move


def sees(text):
    return lambda page: page.get_by_text(text).first.wait_for()


def detail(label):
    return lambda page: page.locator(f"th:text-is('{label}') + td").inner_text()


def listed(*columns):
    """The named columns of the list on show."""

    def move(page):
        page.locator(LISTED_ROWS).first.wait_for()
        heads = [head.strip() for head in page.locator("thead th:visible").all_inner_texts()]
        rows = [row.locator("td").all_inner_texts() for row in page.locator(LISTED_ROWS).all()]
        return [{column: cells[heads.index(column)] for column in columns} for cells in rows]

    return move


def record_count(page):
    return page.locator(".well").inner_text().split("Record Count:")[1].split()[0]
