"""What the sites store at the start, and which changes they refuse."""

from itertools import product

CLAIMS = [
    ("Priya Nair", "Train to Leeds", "Travel", "2027-05-03", 84.2),
    ("Tom Okafor", "Client lunch", "Meals", "2027-05-04", 46.5),
    ("Priya Nayar", "Airport taxi", "Travel", "2027-05-04", 38),
    ("Lena Fischer", "Monitor arm", "Equipment", "2027-05-05", 129),
    ("Priya Nair", "Airport taxi", "Travel", "2027-05-06", 41),
    ("Tom Okafor", "Hotel in York", "Lodging", "2027-05-07", 212),
    ("Priya Nair", "Airport taxi", "Travel", "2027-05-10", 38),
    ("Marco Bellini", "Trade fair stand", "Marketing", "2027-05-11", 1850),
    ("Lena Fischer", "Team breakfast", "Meals", "2027-05-12", 63.4),
    ("Marco Bellini", "Flyers", "Marketing", "2027-05-13", 97),
    ("Tom Okafor", "Client lunch", "Meals", "2027-05-18", 52.75),
    ("Lena Fischer", "Label printer", "Equipment", "2027-05-19", 74.99),
]
ADDRESSES = [
    "4 Mill Lane, Otley",
    "14 Mill Lane, Otley",
    "14 Mill Lane, Olney",
    "14 Mill Road, Otley",
    "7 Quay St, Ayr",
]
ALERTS = [
    ("Email", "Door opened", False),
    ("Email", "Low battery", True),
    ("Email", "Water leak", True),
    ("Email", "Smoke alarm", True),
    ("Push", "Door opened", True),
    ("Push", "Low battery", False),
    ("Push", "Water leak", False),
    ("Push", "Smoke alarm", True),
]
ORDERS = [
    ("Ana Duarte", "Oak shelf", "Processing", "Parcelo", ""),
    ("Ben Whitlock", "Desk lamp", "Shipped", "Northpost", "NP48213377"),
    ("Ana Duarte", "Wool rug", "Processing", "Northpost", ""),
    ("Ben Whitlow", "Desk lamp", "Shipped", "Northpost", "NP48219054"),
    ("Chloe Marsh", "Stool", "Processing", "Parcelo", ""),
]
LESSONS = [
    ("Piano: Isla", "2027-06-08", "16:00", "Room 1"),
    ("Cello: Noah", "2027-06-10", "15:30", "Room 2"),
    ("Piano: Isla", "2027-06-15", "16:00", "Room 1"),
    ("Piano: Isaac", "2027-06-15", "17:00", "Room 1"),
    ("Piano: Isla", "2027-06-22", "16:00", "Room 1"),
    ("Flute: Mei", "2027-06-24", "14:00", "Room 3"),
    ("Harp: Odile", "2027-08-12", "10:45", "Garden studio"),
]
ROLES = [
    ("Cashier", ["View orders", "View products"]),
    ("Shift lead", ["View orders", "Issue refunds", "View products", "Edit prices"]),
    ("Shift lead (trainee)", ["View orders", "Issue refunds"]),
]
CONFIG = "workers: {}\ntimeout: 30\nretries: 2\nlog_level: info\n"
DEPOTS = ["Bristol", "Derby", "Exeter", "Hull", "Luton"]
DRIVERS = ["Asha Rao", "Bill Tanner", "Cy Okoro", "Dee Walsh", "Eli Stone", "Flo Byrne", "Gil Mendes"]


def table(kind, columns, rows):
    return {f"{kind}/{i}": dict(zip(columns.split(), row, strict=True)) for i, row in enumerate(rows, 1)}


def parts():
    sizes = product(["Hex bolt", "Coach screw", "Wing nut", "Washer", "Rivet"], [4, 5, 6, 8, 10, 12], range(10, 60, 5))
    for i, (name, width, length) in enumerate(sizes):
        yield f"P-{1000 + i}", f"{name} M{width}x{length}", 20 + i * 137 % 480, f"Aisle {'ABCD'[i % 4]}"


def vans():
    for i in range(28):
        state = "In workshop" if i in (3, 16, 24) else "On the road"
        yield (
            f"KV{21 + i % 4} {'TRLM'[i % 4]}{'ABCDEFG'[i // 4]}X",
            DRIVERS[i % 7],
            DEPOTS[i % 5],
            18000 + i * 2731,
            state,
        )


def starting_records():
    return {
        **table("claims", "employee purpose category date amount state", [(*row, "Pending") for row in CLAIMS]),
        **table("addresses", "line", [(line,) for line in ADDRESSES]),
        **table("alerts", "channel event enabled", ALERTS),
        **table("hubs", "siren", [("Chime",)]),
        **table("orders", "customer item state carrier tracking", ORDERS),
        **table("lessons", "title date time room", LESSONS),
        **table("roles", "name permissions", [(name, list(granted)) for name, granted in ROLES]),
        **table("configs", "name text", [("production", CONFIG.format(8)), ("staging", CONFIG.format(6))]),
        **table(
            "notices", "title text bold audience", [("Lift repairs", "The lift is off on Monday.", "", "Everyone")]
        ),
        **table("parts", "code name stock location", parts()),
        **table("vans", "plate driver depot mileage state", vans()),
    }


def refusal(kind, record):
    if kind == "claims" and record["state"] == "Approved" and record["amount"] > 1000:
        return "Claims over £1,000 need a director's approval."
    if kind == "alerts" and record["event"] == "Smoke alarm" and not record["enabled"]:
        return "Smoke alarm alerts have to stay on."
    if kind == "orders" and record["state"] == "Cancelled" and record["tracking"]:
        return "This order has left the warehouse and cannot be cancelled."
    if kind == "parts" and not (isinstance(record["stock"], int) and record["stock"] >= 0):
        return "Stock must be a whole number, zero or more."
    return None
