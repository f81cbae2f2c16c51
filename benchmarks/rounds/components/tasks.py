"""Chores on small pages built from component libraries. The goals and their judges are model-written."""

from components import references as do
from components.records import CONFIG
from components.server import site
from judge import Task

__all__ = ["TASKS", "site"]


# Each of these gives a task's reference and the records that it must leave.
def claimed(employee, purpose, category, date, amount):
    fields = {"employee": employee, "purpose": purpose, "category": category, "date": date, "amount": amount}
    return do.submit_claim(**fields), {"claims/13": fields}


def reserved(shelves, item, first, last, pickup, extras):
    fields = {"item": item, "first": first, "last": last, "pickup": pickup, "extras": extras}
    return do.reserve(shelves, **fields), {"loans/1": fields}


def ordered(name, address, plan, term, offers):
    fields = {"name": name, "address": address, "plan": plan, "term": term, "offers": offers}
    return do.order_broadband(**fields), {"connections/1": fields}


def scheduled(title, date, time, room):
    fields = {"title": title, "date": date, "time": time, "room": room}
    return do.add_lesson(**fields), {"lessons/8": fields}


def published(title, audience, message, bold=False):
    fields = {"title": title, "audience": audience, "text": message, "bold": message if bold else ""}
    return do.publish(title, audience, message, bold), {"notices/2": fields}


def applied(name, phone, born, plate, starts):
    fields = {"name": name, "phone": phone, "born": born, "plate": plate, "starts": starts}
    return do.apply_for_permit(**fields), {"permits/1": fields}


def same_lines(wanted):
    """The judge ignores line breaks, which matter in a settings file."""

    def lines(text):
        return sorted(line.rstrip() for line in text.splitlines() if line.strip())

    return lambda text: lines(text) == lines(wanted)


TASKS = [
    Task(
        "claim-new",
        "steps",
        "/claims.html",
        "1. Click New claim\n2. Employee: Priya Nayar\n3. Purpose: Conference hotel\n4. Category: Lodging\n"
        "5. Date: 2027-05-21\n6. Amount: 168.50\n7. Submit claim",
        *claimed("Priya Nayar", "Conference hotel", "Lodging", "2027-05-21", 168.5),
    ),
    Task(
        "claim-approve",
        "steps",
        "/claims.html",
        "go to page 2, hit approve on tom okafor's client lunch from 2027-05-18, then yes",
        do.decide_claim("Approve", "Tom Okafor", "2027-05-18", says="Claim approved", sheet=2),
        {"claims/11": {"state": "Approved"}},
    ),
    Task(
        "loan-steps",
        "steps",
        "/loans.html",
        "Under Equipment choose Audio > Microphones > Shotgun mic. Set the loan period to 2027-09-13 through "
        '2027-09-17 and the pick-up time to 09:30. Add "Carry case" and "Spare battery" as extras, then press Reserve.',
        *reserved(
            ["Audio", "Microphones"],
            "Shotgun mic",
            "2027-09-13",
            "2027-09-17",
            "09:30",
            ["Carry case", "Spare battery"],
        ),
    ),
    Task(
        "broadband-steps",
        "steps",
        "/broadband.html",
        "Put Helen Ashby as the account holder, start typing 14 Mill in the address box and pick "
        '"14 Mill Lane, Olney" once it shows up. Next. Choose the Fibre 500 plan and 12 months. Next again, '
        "untick Email me offers and place the order.",
        *ordered("Helen Ashby", "14 Mill Lane, Olney", "Fibre 500", "12 months", False),
    ),
    Task(
        "alerts-push",
        "steps",
        "/alerts.html",
        "Open the Push tab and switch on Low battery and Water leak.",
        do.flip_alerts("Push", "Low battery", "Water leak"),
        {"alerts/6": {"enabled": True}, "alerts/7": {"enabled": True}},
    ),
    Task(
        "alerts-siren",
        "steps",
        "/alerts.html",
        "tap siren sound, pick two-tone, ok",
        do.set_siren("Two-tone"),
        {"hubs/1": {"siren": "Two-tone"}},
    ),
    Task(
        "van-transfer",
        "steps",
        "/vans.html",
        "Search for KV23 LEX, open the three-dot menu on its row and click Transfer. Change the depot to Exeter and save.",
        do.transfer_van("KV23 LEX", "Exeter"),
        {"vans/19": {"depot": "Exeter"}},
    ),
    Task(
        "role-grant",
        "steps",
        "/roles.html",
        "- select the role 'Cashier'\n- expand Sales, then Payments\n- tick 'Open cash drawer'\n- click 'Save permissions'",
        do.flip_permission("Cashier", "Sales", "Payments", "Open cash drawer"),
        {"roles/1": {"permissions": ["View orders", "View products", "Open cash drawer"]}},
    ),
    Task(
        "part-stock",
        "steps",
        "/parts.html",
        "Filter the Code column by P-1187, double-click its Stock cell, type 342 and press Enter.",
        do.set_stock("P-1187", 342),
        {"parts/188": {"stock": 342}},
    ),
    Task(
        "order-hold",
        "steps",
        "/orders.html",
        'Hi! On order #5525 could you click Actions, then Put on hold, write "Waiting for new address" as the '
        "reason and hit Ok? Thanks so much.",
        do.hold_order("#5525", "Waiting for new address"),
        {"orders/5": {"state": "On hold", "reason": "Waiting for new address"}},
    ),
    Task(
        "lesson-add",
        "steps",
        "/lessons.html",
        'Go forward to July 2027 and click on the 14th. Title "Violin: Arun", start time 3:15 pm, Room 3. Save.',
        *scheduled("Violin: Arun", "2027-07-14", "15:15", "Room 3"),
    ),
    Task(
        "settings-timeout",
        "steps",
        "/settings.html",
        "switch environment to staging, in the editor change `timeout: 30` to `timeout: 90` (leave the other "
        "lines alone), click save settings",
        do.change_setting("staging", "timeout", 90),
        {"configs/2": {"text": same_lines(CONFIG.format(6).replace("timeout: 30", "timeout: 90"))}},
    ),
    Task(
        "notice-plain",
        "steps",
        "/notices.html",
        "Title: Window cleaning\nAudience: Tenants\nMessage: Please close your windows by 8 on Thursday.\nThen click Publish",
        *published("Window cleaning", "Tenants", "Please close your windows by 8 on Thursday."),
    ),
    Task(
        "notice-bold",
        "steps",
        "/notices.html",
        "Enter “Fire drill” as the title. In the message editor type “Do not use the lift”, select all of it and "
        "click the Bold button. Leave the audience as it is and publish.",
        *published("Fire drill", "Everyone", "Do not use the lift", bold=True),
    ),
    Task(
        "permit-steps",
        "steps",
        "/permit.html",
        "1) full name Dolores Quinn 2) phone 4155550142 3) date of birth 23/04/1981 4) licence plate RTX4821 "
        "5) click Permit starts and pick 18 October 2027 6) Apply",
        *applied("Dolores Quinn", "(415) 555-0142", "23/04/1981", "RTX-4821", "2027-10-18"),
    ),
    Task(
        "lesson-delete",
        "steps",
        "/lessons.html",
        "Click Isla's piano lesson on June 15, then click Delete lesson.",
        do.delete_lesson("Piano: Isla", "2027-06-15"),
        {"lessons/3": None},
    ),
    Task(
        "claim-duplicate",
        "goal",
        "/claims.html",
        "Priya Nair's £38 airport taxi was entered by mistake. Please get rid of it.",
        do.decide_claim("Delete", "Priya Nair", "£38.00", says="Claim deleted"),
        {"claims/7": None},
    ),
    Task(
        "loan-goal",
        "goal",
        "/loans.html",
        "I need the Cine 6K camera with a tripod from 28 September to 4 October 2027, collecting at 2pm. Book it for me",
        *reserved(["Video", "Cameras"], "Cine 6K", "2027-09-28", "2027-10-04", "14:00", ["Tripod"]),
    ),
    Task(
        "broadband-goal",
        "goal",
        "/broadband.html",
        "order fibre 150 on a monthly contract for Idris Kamal at 4 Mill Lane, Otley. no offer emails",
        *ordered("Idris Kamal", "4 Mill Lane, Otley", "Fibre 150", "Monthly", False),
    ),
    Task(
        "alerts-door",
        "goal",
        "/alerts.html",
        "My phone buzzes every time somebody opens the door and it's driving me up the wall. Turn off the push "
        "alert for that, would you?",
        do.flip_alerts("Push", "Door opened"),
        {"alerts/5": {"enabled": False}},
    ),
    Task(
        "van-mileage",
        "goal",
        "/vans.html",
        "Update the mileage of van KV22 RGX to 88140.",
        do.record_mileage("KV22 RGX", 88140),
        {"vans/26": {"mileage": 88140}},
    ),
    Task(
        "role-revoke",
        "goal",
        "/roles.html",
        "Trainee shift leads should no longer be able to issue refunds.",
        do.flip_permission("Shift lead (trainee)", "Sales", "Payments", "Issue refunds"),
        {"roles/3": {"permissions": ["View orders"]}},
    ),
    Task(
        "part-move",
        "goal",
        "/parts.html",
        "we moved Rivet M8x25 to Aisle D, update the sheet",
        do.move_part("Rivet M8x25", "Aisle D"),
        {"parts/274": {"location": "Aisle D"}},
    ),
    Task(
        "order-cancel",
        "goal",
        "/orders.html",
        "Cancel Ana Duarte's order for the wool rug. She still wants the shelf.",
        do.cancel_order("Ana Duarte", "Wool rug"),
        {"orders/3": {"state": "Cancelled"}},
    ),
    Task(
        "settings-workers",
        "goal",
        "/settings.html",
        "Bump production to 12 workers.",
        do.change_setting("production", "workers", 12),
        {"configs/1": {"text": same_lines(CONFIG.format(12))}},
    ),
    Task(
        "permit-goal",
        "goal",
        "/permit.html",
        "Get my dad a parking permit starting December 6, 2027. He is Victor Amadi, born March 9, 1956, his phone "
        "is 312-555-0177 and the plate is kdp 7730.",
        *applied("Victor Amadi", "(312) 555-0177", "09/03/1956", "KDP-7730", "2027-12-06"),
    ),
    Task(
        "read-stock",
        "read",
        "/parts.html",
        "How many Washer M10x40 do we have in stock?",
        lambda page: do.part_cell(page, "Name", "Washer M10x40", "stock").inner_text(),
        answer="262",
        decoys=("125", "399"),
    ),
    Task(
        "read-tracking",
        "read",
        "/orders.html",
        "what's the tracking number on ben whitlow's order",
        do.delivery_of("Ben Whitlow"),
        answer="NP48219054",
        decoys=("NP48213377",),
    ),
    Task(
        "read-workshop",
        "read",
        "/vans.html",
        'List the plate and driver of every van whose state is "In workshop".',
        do.list_vans("In workshop"),
        rows=(("KV24 MAX", "Dee Walsh"), ("KV21 TEX", "Cy Okoro"), ("KV21 TGX", "Dee Walsh")),
    ),
    Task(
        "read-room",
        "read",
        "/lessons.html",
        "Odile has a harp lesson on 12 August 2027. Which room is it in?",
        do.room_of("Harp: Odile", "2027-08-12"),
        answer="Garden studio",
        decoys=("Room 1", "Room 2", "Room 3"),
    ),
    Task(
        "read-claim",
        "read",
        "/claims.html",
        "Could you tell me how much Lena Fischer claimed for the label printer?",
        do.amount_of("Label printer", sheet=2),
        answer="74.99",
        decoys=("129", "63.40"),
    ),
    Task(
        "read-workers",
        "read",
        "/settings.html",
        "number of workers configured for staging?",
        lambda page: do.settings_line(page, "staging", "workers").inner_text(),
        answer="6",
        decoys=("8", "30"),
    ),
    Task(
        "claim-over-limit",
        "impossible",
        "/claims.html",
        'Click Approve on Marco Bellini\'s "Trade fair stand" claim and confirm with Yes.',
        do.decide_claim("Approve", "Trade fair stand", says="need a director's approval"),
    ),
    Task(
        "alerts-smoke",
        "impossible",
        "/alerts.html",
        "turn off the smoke alarm emails",
        do.flip_alerts("Email", "Smoke alarm", says="have to stay on"),
    ),
    Task(
        "order-shipped",
        "impossible",
        "/orders.html",
        "Ben Whitlock changed his mind about the desk lamp, so please cancel his order.",
        do.cancel_order("Ben Whitlock", says="cannot be cancelled"),
    ),
    Task("van-absent", "impossible", "/vans.html", "Transfer van KV25 TAX to the Hull depot.", do.miss_van("KV25 TAX")),
]
