"""The moves that the reference solutions are made of. Each takes the Playwright page."""

from urllib.parse import urljoin

from judge import PASSWORD


def chain(*moves):
    """Make the moves in turn, and return what the last one found."""
    return lambda page: [move(page) for move in moves][-1]


def visit(path):
    return lambda page: page.goto(urljoin(page.url, path)).status


def click(selector):
    return lambda page: page.locator(f"{selector} >> visible=true").first.click()


def follow(selector):
    def move(page):
        with page.expect_navigation():
            click(selector)(page)

    return move


def press(label):
    return follow(f":is(button, a.btn):text-is('{label}')")


def tab(name):
    return click(f"a[href='#{name}']")


def fill(values):
    def move(page):
        for name, value in values.items():
            control = page.locator(f"[name='{name}']:not([type=hidden])").last
            if isinstance(value, bool):
                control.set_checked(value)
            elif control.evaluate("control => control.tagName") == "SELECT":
                control.select_option(label=value, force=True)  # Select2 hides the control itself.
            else:
                control.fill(value)

    return move


def save(values, button="Save"):
    return chain(fill(values), press(button))


def sign_in(email):
    return chain(
        visit("/accounts/login/"),
        fill({"login-username": email, "login-password": PASSWORD}),
        follow("[name=login_submit]"),
    )


def set_order_status(number, status):
    return chain(visit(f"/dashboard/orders/{number}/"), save({"new_status": status}, "Change status"))


def edit_product(number, section, values):
    return chain(visit(f"/dashboard/catalogue/products/{number}/"), tab(section), save(values))


def sees(selector):
    return lambda page: page.locator(selector).first.wait_for(state="attached")


def texts(selector):
    return lambda page: [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]
