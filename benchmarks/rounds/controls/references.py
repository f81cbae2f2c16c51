"""Plain Playwright solutions, one for each page. Each returns a function of the opened page."""

from judge import PASSWORD


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def option(page, name):
    page.get_by_role("option", name=name, exact=True).click()


def row(page, *cells):
    found = page.get_by_role("row")
    for cell in cells:
        found = found.filter(has=page.get_by_role("cell", name=cell, exact=True))
    return found


def see(page, text):
    page.get_by_text(text).first.wait_for()


def book(patient, clinician, date, minutes=15, interpreter=False, says="Booked"):
    def solve(page):
        page.get_by_label("Patient").press_sequentially(patient[:3])
        page.locator(".ui-autocomplete").get_by_text(patient, exact=True).click()
        page.locator("#clinician-button").click()
        option(page, clinician)
        page.get_by_label("Date").click()
        for _ in range(int(date[5:7]) - 3):
            page.get_by_title("Next").click()
        page.get_by_role("link", name=str(int(date[8:])), exact=True).click()
        page.get_by_label("Length").fill(str(minutes))
        if interpreter:
            page.get_by_text("Interpreter needed").click()
        button(page, "Book appointment").click()
        see(page, says)

    return solve


def cancel(*cells):
    def solve(page):
        page.get_by_role("tab", name="Diary").click()
        button(row(page, *cells), "Cancel").click()
        button(page, "Yes, cancel it").click()
        see(page, "Appointment cancelled")

    return solve


def search(words):
    def solve(page):
        see(page, "42 entries")
        page.get_by_label("Search:").fill(words)
        see(page, "filtered from")
        return page.locator("tbody tr").all_inner_texts()

    return solve


def settle(number, reason="", says="Invoice updated"):
    def solve(page):
        search(number)(page)
        button(row(page, number), "Void" if reason else "Mark paid").click()
        if reason:
            page.get_by_label("Reason").fill(reason)
        page.locator(".swal2-confirm").click()
        see(page, says)

    return solve


def find_person(page, name):
    page.get_by_placeholder("Filter by name").fill(name)
    return row(page, name)


def miss_person(name):
    def solve(page):
        see(page, "Total 14")
        find_person(page, name)
        see(page, "No Data")

    return solve


def save_person(existing="", name="", team="", start="", remote=False):
    def solve(page):
        (button(find_person(page, existing), "Edit") if existing else button(page, "New employee")).click()
        if name:
            page.get_by_label("Full name").fill(name)
        if start:
            page.get_by_label("Start date").fill(start)
            page.get_by_label("Full name").click()
        if team:
            page.locator(".el-select").click()
            option(page, team)
        if remote:
            page.locator(".el-switch").click()
        button(page, "Confirm").click()
        see(page, "Employee saved")

    return solve


def remove_person(name):
    def solve(page):
        button(find_person(page, name), "Remove").click()
        button(page, "Yes").click()
        see(page, "Employee removed")

    return solve


def save_settings(name="", country="", toggles=(), topics=()):
    def solve(page):
        if "login" in page.url:
            page.get_by_placeholder("E-mail").fill("robin@post.example")
            page.get_by_placeholder("Password").fill(PASSWORD)
            button(page, "Log in").click()
        if name:
            page.locator("[name=name]").fill(name)
        if country:
            page.locator("input.search").click()
            page.locator(f".item[data-value='{country}']").click()
        page.get_by_text("Notifications").click()
        for label in toggles:
            page.get_by_text(label).click()
        if topics:
            page.locator(".multiple > .dropdown.icon").click()
            for topic in topics:
                page.locator(f".item[data-value='{topic}']").click()
            page.locator("h1:visible").click()
        page.get_by_text("Save changes").click()
        see(page, "were saved")

    return solve


def post_job(state, title, office="", skills=(), closes="", about=""):
    def solve(page):
        page.get_by_label("Job title").fill(title)
        for index, choices in enumerate([[office] if office else [], skills]):
            for choice in choices:
                widget = page.locator(".choices").nth(index)
                widget.click()
                widget.locator(f".choices__item--choice[data-value='{choice}']").click()
                page.locator("h1").click()
        if closes:
            page.get_by_label("Closing date").click()
            button(page, str(int(closes[8:]))).click()
        page.locator("trix-editor").press_sequentially(about)
        page.locator(f"button[value={state}]").click()
        see(page, "Job 1")

    return solve


def send_parcel(recipient, city, size, service, insured):
    def solve(page):
        page.get_by_role("textbox", name="Recipient name").fill(recipient)
        page.locator(".v-autocomplete .v-field").click()
        page.locator(".v-list").get_by_text(city, exact=True).click()
        button(page, "Continue").click()
        page.locator(".v-select .v-field").click()
        page.locator(".v-list").get_by_text(size, exact=True).click()
        page.get_by_label(service, exact=True).check()
        page.get_by_label("Insure this parcel").set_checked(insured)
        button(page, "Continue").click()
        button(page, "Place order").click()
        see(page, "Order placed")

    return solve


def insurance(page):
    button(page, "Insurance").click()
    return page.get_by_text("covered up to").inner_text()
