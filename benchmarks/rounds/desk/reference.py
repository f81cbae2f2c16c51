"""Moves in plain Playwright, from which the reference solutions are put together."""

from urllib.parse import urljoin

from judge import PASSWORD


def signed_in(*moves):
    """A reference that signs in, makes the moves, and returns what the last one found."""

    def solve(page):
        page.get_by_label("Username").fill("marta")
        page.get_by_label("Password").fill(PASSWORD)
        follow(page, page.get_by_role("button", name="Sign in"))
        return [move(page) for move in moves][-1]

    return solve


def follow(page, control):
    with page.expect_navigation():
        control.first.click()


def visit(path):
    return lambda page: page.goto(urljoin(page.url, path))


def go(text):
    return lambda page: follow(page, page.get_by_role("link", name=text))


def forum(name):
    def move(page):
        visit("/")(page)
        follow(page, page.get_by_role("link", name=name, exact=True))

    return move


def topic(forum_name, subject):
    def move(page):
        forum(forum_name)(page)
        link = page.get_by_role("link", name=subject, exact=True)
        if not link.count():
            follow(page, page.get_by_role("link", name="2", exact=True))
        follow(page, link)

    return move


def confirm(page):
    follow(page, page.get_by_text("Yes, I'm sure"))


def moderate(action):
    def move(page):
        page.locator(".topic-actions-block .dropdown-toggle").first.click()
        go(action)(page)

    return move


def choose_forum(name):
    def move(page):
        page.locator("select[name=forum]").select_option(page.locator("option", has_text=name).get_attribute("value"))

    return move


def on_post(text, action):
    return lambda page: follow(page, page.locator(".post", has_text=text).get_by_title(action))


def submit(text="", subject=""):
    def move(page):
        if subject:
            page.locator("#id_subject").fill(subject)
        if text:
            page.locator(".CodeMirror").click()
            page.keyboard.press("ControlOrMeta+a")
            page.keyboard.type(text)
        follow(page, page.locator("input[value=Submit]"))

    return move


def vote(option):
    def move(page):
        page.get_by_label(option).check()
        follow(page, page.locator("form:has([name=options]) [type=submit]"))

    return move


def search(words):
    def move(page):
        page.get_by_placeholder("Search").first.fill(words)
        follow(page, page.get_by_role("button", name="Search"))

    return move


def post_part(text, selector):
    return lambda page: page.locator(".post", has_text=text).locator(selector).first.inner_text()


def listed_topics(page):
    return page.locator(".topic-name-link").all_inner_texts()


def sees(text):
    return lambda page: page.get_by_text(text).first.wait_for()


def lacks(text):
    return lambda page: page.get_by_role("link", name=text).first.wait_for(state="detached")
