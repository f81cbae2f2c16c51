"""Plain Playwright solutions. Each returns a function of the opened page."""

from controls.references import button, option, row, see
from playwright.sync_api import expect


def text(scope, words):
    return scope.get_by_text(words, exact=True)


def type_and_enter(field, value):
    field.click()
    field.fill(value)
    field.press("Enter")


def choose_in_ant_select(page, label, *names):
    page.locator(".ant-select").filter(has=page.get_by_label(label, exact=True)).click()
    for name in names:
        page.locator(".ant-select-dropdown:visible").get_by_title(name, exact=True).click()


def submit_claim(employee, purpose, category, date, amount):
    def solve(page):
        button(page, "New claim").click()
        choose_in_ant_select(page, "Employee", employee)
        page.get_by_label("Purpose").fill(purpose)
        choose_in_ant_select(page, "Category", category)
        page.get_by_label("Date").click()
        page.get_by_title(date).last.click()
        page.get_by_label("Amount").fill(str(amount))
        button(page, "Submit claim").click()
        see(page, "Claim submitted")

    return solve


def decide_claim(action, *cells, says, sheet=1):
    def solve(page):
        page.get_by_title(str(sheet), exact=True).click()
        button(row(page, *cells), action).click()
        button(page, "Yes").click()
        see(page, says)

    return solve


def amount_of(purpose, sheet):
    def solve(page):
        page.get_by_title(str(sheet), exact=True).click()
        return row(page, purpose).get_by_text("£").inner_text()

    return solve


def reserve(shelves, item, first, last, pickup, extras):
    def solve(page):
        page.get_by_label("Equipment").click()
        for name in (*shelves, item):
            page.get_by_role("menuitemcheckbox").filter(has_text=name).click()
        page.get_by_placeholder("Start date").click()
        for day in (first, last):
            page.locator(f".ant-picker-cell-in-view[title='{day}']").click()
        page.get_by_label("Pick-up time").click()
        page.get_by_label("Pick-up time").fill(pickup)
        button(page, "OK").click()
        choose_in_ant_select(page, "Extras", *extras)
        page.get_by_role("heading").click()
        button(page, "Reserve").click()
        see(page, "Equipment reserved")

    return solve


def order_broadband(name, address, plan, term, offers):
    def solve(page):
        page.get_by_label("Account holder").fill(name)
        page.get_by_role("combobox").press_sequentially(address[:6])
        option(page, address)
        button(page, "Next").click()
        page.get_by_role("combobox").click()
        option(page, plan)
        page.get_by_label(term).check()
        button(page, "Next").click()
        page.get_by_label("Email me offers").set_checked(offers)
        button(page, "Place order").click()
        see(page, "Order placed")

    return solve


def flip_alerts(channel, *events, says="Preference saved"):
    def solve(page):
        see(page, "Door opened")
        page.locator("ion-segment-button", has_text=channel).click()
        for event in events:
            with page.expect_response("**/api/alerts/*"):
                page.locator("ion-toggle", has_text=event).click()
        see(page, says)

    return solve


def set_siren(sound):
    def solve(page):
        see(page, "Door opened")
        page.locator("ion-select").click()
        page.get_by_role("radio", name=sound).click()
        button(page, "OK").click()
        see(page, "Siren changed")

    return solve


def search_vans(page, words):
    see(page, "1-10 of 28")
    page.get_by_label("Search").fill(words)
    page.get_by_text("1-10 of 28").wait_for(state="hidden")


def open_van_action(page, plate, action):
    search_vans(page, plate)
    button(row(page, plate), "More").click()
    text(page, action).click()


def transfer_van(plate, depot):
    def solve(page):
        open_van_action(page, plate, "Transfer")
        page.locator(".q-dialog .q-select").click()
        option(page, depot)
        button(page, "Save").click()
        see(page, f"{plate} updated")

    return solve


def record_mileage(plate, miles):
    def solve(page):
        open_van_action(page, plate, "Record mileage")
        page.get_by_label("Odometer reading").fill(str(miles))
        button(page, "OK").click()
        see(page, f"{plate} updated")

    return solve


def list_vans(words):
    def solve(page):
        search_vans(page, words)
        return [found.get_by_role("cell").all_inner_texts()[:2] for found in row(page, words).all()]

    return solve


def miss_van(plate):
    def solve(page):
        search_vans(page, plate)
        see(page, "No matching records")

    return solve


def flip_permission(role, *path):
    def solve(page):
        page.get_by_role("combobox").click()
        option(page, role)
        *branches, last = (page.locator(".p-tree-node-content").filter(has=text(page, name)) for name in path)
        for branch in branches:
            branch.locator("button").click()
        last.locator(".p-checkbox").click()
        button(page, "Save permissions").click()
        see(page, "Permissions saved")

    return solve


def part_cell(page, column, words, field):
    page.get_by_label(f"{column} Filter Input").fill(words)
    rows = page.locator(".ag-center-cols-container .ag-row")
    expect(rows).to_have_count(1)
    return rows.filter(has=text(page, words)).locator(f"[col-id={field}]")


def set_stock(code, count):
    def solve(page):
        cell = part_cell(page, "Code", code, "stock")
        cell.dblclick()
        type_and_enter(cell.locator("input"), str(count))
        see(page, f"Saved {code}")

    return solve


def move_part(name, aisle):
    def solve(page):
        cell = part_cell(page, "Name", name, "location")
        cell.dblclick()
        cell.get_by_role("combobox").click()
        option(page, aisle)
        page.get_by_role("heading").click()
        see(page, "Saved P-")

    return solve


def open_order_action(page, action, *cells):
    button(row(page, *cells), "Actions").click()
    text(page.locator(".uk-dropdown.uk-open"), action).click()


def hold_order(number, reason):
    def solve(page):
        open_order_action(page, "Put on hold", number)
        type_and_enter(page.locator(".uk-modal input"), reason)
        see(page, "Order updated")

    return solve


def cancel_order(*cells, says="Order updated"):
    def solve(page):
        open_order_action(page, "Cancel order", *cells)
        button(page.locator(".uk-modal"), "Cancel order").click()
        see(page, says)

    return solve


def delivery_of(customer):
    def solve(page):
        open_order_action(page, "View details", customer)
        text(page, "Delivery").click()
        return page.locator("#delivery:visible").inner_text()

    return solve


def calendar_day(page, date):
    for _ in range(int(date[5:7]) - 6):
        page.get_by_title("Next month").click()
    return page.locator(f"td[data-date='{date}']")


def add_lesson(title, date, time, room):
    def solve(page):
        calendar_day(page, date).click()
        page.get_by_label("Title").fill(title)
        page.get_by_label("Start time").fill(time)
        page.get_by_label("Room").select_option(room)
        button(page, "Save").click()
        see(page, "Lesson saved")

    return solve


def delete_lesson(title, date):
    def solve(page):
        text(calendar_day(page, date), title).click()
        button(page, "Delete lesson").click()
        see(page, "Lesson deleted")

    return solve


def room_of(title, date):
    def solve(page):
        text(calendar_day(page, date), title).click()
        return page.get_by_label("Room").input_value()

    return solve


def settings_line(page, environment, key):
    page.get_by_label("Environment").select_option(environment)
    return page.locator(".CodeMirror-line", has_text=key)


def change_setting(environment, key, value):
    def solve(page):
        settings_line(page, environment, key).click()
        page.keyboard.press("End")
        page.keyboard.press("Shift+Home")
        page.keyboard.type(f"{key}: {value}")
        see(page, f"{key}: {value}")
        button(page, "Save settings").click()
        see(page, f"Saved {environment}")

    return solve


def publish(title, audience, message, bold):
    def solve(page):
        body = page.frame_locator("iframe").locator("body[contenteditable=true]")
        body.click()
        page.keyboard.type(message)
        if bold:
            page.keyboard.press("ControlOrMeta+a")
            button(page, "Bold").click()
        page.get_by_label("Title").fill(title)
        page.get_by_label("Audience").select_option(audience)
        button(page, "Publish").click()
        see(page, "Notice published")

    return solve


def apply_for_permit(name, phone, born, plate, starts):
    def solve(page):
        for label, value in {"Full name": name, "Phone": phone, "Date of birth": born, "Licence plate": plate}.items():
            page.get_by_label(label).fill(value)
        page.get_by_label("Permit starts").click()
        month, day = map(int, starts.split("-")[1:])
        for _ in range(month - 10):
            page.locator("[data-action=next]").click()
        page.locator(f".-day-[data-month='{month - 1}'][data-date='{day}']").click()
        button(page, "Apply").click()
        see(page, "Application received")

    return solve
