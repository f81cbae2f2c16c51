"""Chores in a Flask-AppBuilder back office. The goals and their judges are model-written."""

from backoffice.reference import (
    add,
    click,
    confirm,
    delete,
    detail,
    edit,
    edit_row,
    go,
    listed,
    record_count,
    save,
    search,
    sees,
    show,
    signed_in,
    tick,
    visit,
)
from hosting import application, select
from judge import Task

PINS = [
    "flask-appbuilder==5.3.1",
    "flask==3.1.3",
    "flask-sqlalchemy==3.1.1",
    "sqlalchemy==2.1.10",
    "werkzeug==3.1.9",
    "wtforms==3.3.2",
]
# Saving a form turns an untouched NULL into an empty string, which is no change.
QUERIES = {
    "label": "SELECT id, name FROM label",
    "supplier": "SELECT id, name, country, email, lead_days, approved FROM supplier",
    "product": """SELECT p.id, sku, p.name, category, s.name supplier, price, stock, discontinued,
        (SELECT group_concat(name, ', ') FROM (SELECT name FROM label JOIN product_label ON label_id = label.id
            WHERE product_id = p.id ORDER BY name)) labels
        FROM product p LEFT JOIN supplier s ON s.id = supplier_id""",
    "customer": """SELECT id, name, contact, city, email, phone, terms, credit_limit, on_hold,
        coalesce(notes, '') notes FROM customer""",
    "order": """SELECT o.id, reference, c.name customer, p.name product, quantity, status, delivery_date, paid,
        coalesce(instructions, '') instructions
        FROM sales_order o LEFT JOIN customer c ON c.id = customer_id LEFT JOIN product p ON p.id = product_id""",
    "user": "SELECT id, username, first_name, last_name, email, active FROM ab_user",
}


def site():
    return application("backoffice", PINS, "site.db", lambda db: select(db, QUERIES))


TASKS = [
    Task(
        "add-supplier",
        "steps",
        "/login/",
        "Sign in with username nadia and password {PASSWORD}. Open Catalogue > Suppliers and click the + button. "
        'Enter "Yirga Highlands" as Name, "Ethiopia" as Country and 38 as Lead Days, tick Approved, then click '
        "Save.",
        signed_in(add("suppliers", name="Yirga Highlands", country="Ethiopia", lead_days=38, approved=True)),
        {"supplier/10": {"name": "Yirga Highlands", "country": "Ethiopia", "lead_days": 38, "approved": True}},
    ),
    Task(
        "add-order-list",
        "steps",
        "/orders/add",
        "1. Log in (nadia / {PASSWORD})\n2. Reference: SO-1047\n3. Customer: Copper Kettle Tearooms\n4. Product: "
        "Earl Grey\n5. Quantity: 14\n6. Status: Confirmed\n7. Delivery Date: 2027-03-09\n8. Save",
        signed_in(
            add(
                "orders",
                reference="SO-1047",
                customer="Copper Kettle Tearooms",
                product="Earl Grey",
                quantity=14,
                status="Confirmed",
                delivery_date="2027-03-09",
            )
        ),
        {
            "order/47": {
                "reference": "SO-1047",
                "customer": "Copper Kettle Tearooms",
                "product": "Earl Grey",
                "quantity": 14,
                "status": "Confirmed",
                "delivery_date": "2027-03-09",
            }
        },
    ),
    Task(
        "add-label",
        "steps",
        "/",
        "click login, user nadia pw {PASSWORD}, then catalogue, labels, add, type single origin for the name and save",
        signed_in(add("labels", name="single origin")),
        {"label/8": {"name": "single origin"}},
    ),
    Task(
        "price",
        "steps",
        "/login/",
        "Login as nadia with {PASSWORD} -> Catalogue -> Products -> Edit on Hazelnut Syrup -> Price = 7.15 -> Save",
        signed_in(edit("products", "Hazelnut Syrup", price=7.15)),
        {"product/15": {"price": 7.15}},
    ),
    Task(
        "last-page",
        "steps",
        "/customers/list/",
        "Hi! Could you sign in first (I'm nadia, and the password is {PASSWORD}), then go to page 3 of the "
        "customers, hit the edit button next to Westgate Hotel, change the phone to 01632 960999 and save it? "
        "Thanks a lot.",
        signed_in(edit("customers", "Westgate Hotel", phone="01632 960999")),
        {"customer/27": {"phone": "01632 960999"}},
    ),
    Task(
        "filter-edit",
        "steps",
        "/customers/list/",
        "Username: nadia\nPassword: {PASSWORD}\n\nOnce you are in, expand Search, click Add Filter and choose "
        "Contact. Type Greta in the box and press Search. Edit the customer that comes up, set Terms to 'Net 60' "
        "and press Save.",
        signed_in(search("customers", "Contact", "Greta"), edit_row("Greta Novak", terms="Net 60")),
        {"customer/28": {"terms": "Net 60"}},
    ),
    Task(
        "untick",
        "steps",
        "/customers/list/",
        "log in as nadia, password {PASSWORD}. edit blue heron deli, untick on hold, save",
        signed_in(edit("customers", "Blue Heron Deli", on_hold=False)),
        {"customer/5": {"on_hold": False}},
    ),
    Task(
        "bulk-paid",
        "steps",
        "/orders/list/",
        "Sign in using nadia and {PASSWORD}. In the order list tick the boxes for SO-1038 and SO-1041, open the "
        "Actions menu, choose “Mark as paid” and confirm with OK.",
        signed_in(tick("SO-1038", "SO-1041"), click("Actions"), click("Mark as paid"), confirm),
        {"order/38": {"paid": True}, "order/41": {"paid": True}},
    ),
    Task(
        "delete-label",
        "steps",
        "/login/",
        "- enter nadia as the username\n- enter {PASSWORD} as the password and sign in\n- go to Catalogue, then "
        "Labels\n- click the bin icon on the Seasonal 2024 row\n- click OK",
        signed_in(delete("labels", "Seasonal 2024")),
        {"label/4": None},
    ),
    Task(
        "second-label",
        "steps",
        "/products/list/",
        'After signing in (user "nadia", password "{PASSWORD}"), open the edit form of "Assam Breakfast", add '
        '"Fairtrade" in the Labels field, leaving what is there already, and click "Save".',
        signed_in(edit("products", "Assam Breakfast", labels=["Organic", "Fairtrade"])),
        {"product/8": {"labels": "Fairtrade, Organic"}},
    ),
    Task(
        "delivery-date",
        "steps",
        "/orders/list/",
        "nadia / {PASSWORD} to get in. Edit SO-1040. Replace the delivery date with 2027-02-26. In Instructions "
        "write: Use the side gate before 9am. Save.",
        signed_in(edit("orders", "SO-1040", delivery_date="2027-02-26", instructions="Use the side gate before 9am")),
        {"order/40": {"delivery_date": "2027-02-26", "instructions": "Use the side gate before 9am"}},
    ),
    Task(
        "related-tab",
        "steps",
        "/customers/list/",
        "Please log in as nadia with the password {PASSWORD}. Click the magnifier beside Anchor Cafe Harbourside, "
        "switch to the List Order tab, and edit order SO-1034. Change Quantity to 24 and save.",
        signed_in(show("customers", "Anchor Cafe Harbourside"), click("List Order"), edit_row("SO-1034", quantity=24)),
        {"order/34": {"quantity": 24}},
    ),
    Task(
        "profile",
        "steps",
        "/",
        "Log in with nadia:{PASSWORD}. Click my name at the top right, then Profile, then Edit User. Change Last "
        "Name to Brandt-Osei and Save.",
        signed_in(click("Nadia Brandt"), go("Profile"), go("Edit User"), save(last_name="Brandt-Osei")),
        {"user/1": {"last_name": "Brandt-Osei"}},
    ),
    Task(
        "add-product",
        "steps",
        "/products/list/",
        "1) sign in, username nadia, password {PASSWORD} 2) press + 3) sku SY-305, name Salted Caramel Syrup, "
        "category Syrup, supplier Maison Verdier, price 7.45, stock 60 4) press save",
        signed_in(
            add(
                "products",
                sku="SY-305",
                name="Salted Caramel Syrup",
                category="Syrup",
                supplier="Maison Verdier",
                price=7.45,
                stock=60,
            )
        ),
        {
            "product/26": {
                "sku": "SY-305",
                "name": "Salted Caramel Syrup",
                "category": "Syrup",
                "supplier": "Maison Verdier",
                "price": 7.45,
                "stock": 60,
            }
        },
    ),
    Task(
        "sort-edit",
        "steps",
        "/products/list/",
        "Use the account nadia (password: {PASSWORD}). Click the Stock column heading so the lowest stock comes "
        "first, edit the product in the top row, check Discontinued and save the form.",
        signed_in(go("Stock"), go("Edit"), save(discontinued=True)),
        {"product/24": {"discontinued": True}},
    ),
    Task(
        "two-edits",
        "steps",
        "/login/",
        "Type nadia into Username and {PASSWORD} into Password, Sign In. Go to Catalogue / Suppliers. Edit "
        "Nordpack, set Lead Days to 15, Save. Then edit Nordpack UK, tick Approved, Save.",
        signed_in(edit("suppliers", "Nordpack", lead_days=15), edit("suppliers", "Nordpack UK", approved=True)),
        {"supplier/6": {"lead_days": 15}, "supplier/7": {"approved": True}},
    ),
    Task(
        "hold",
        "goal",
        "/",
        "Put Copper Kettle on hold (the one in Bath). Login is nadia, password {PASSWORD}.",
        signed_in(edit("customers", "Copper Kettle", on_hold=True)),
        {"customer/7": {"on_hold": True}},
    ),
    Task(
        "cancel",
        "goal",
        "/login/",
        "set order SO-1033 to cancelled. creds: nadia / {PASSWORD}",
        signed_in(edit("orders", "SO-1033", status="Cancelled")),
        {"order/33": {"status": "Cancelled"}},
    ),
    Task(
        "new-customer",
        "goal",
        "/",
        "We've just signed a new customer, Thistle & Thyme in Stirling. Their contact is Ailsa Munro "
        "(ailsa@thistlethyme.example) and we agreed Net 14 terms with a credit limit of 750. Can you get them into "
        "the system? You can sign in as nadia with {PASSWORD}.",
        signed_in(
            add(
                "customers",
                name="Thistle & Thyme",
                city="Stirling",
                contact="Ailsa Munro",
                email="ailsa@thistlethyme.example",
                terms="Net 14",
                credit_limit=750,
            )
        ),
        {
            "customer/29": {
                "name": "Thistle & Thyme",
                "city": "Stirling",
                "contact": "Ailsa Munro",
                "email": "ailsa@thistlethyme.example",
                "terms": "Net 14",
                "credit_limit": 750,
            }
        },
    ),
    Task(
        "new-order",
        "goal",
        "/orders/list/",
        "Signed in as nadia (password {PASSWORD}), create a draft order SO-1050 for Juniper Kitchen: 18 of "
        "Takeaway Cups 12oz, to be delivered on 15 March 2027.",
        signed_in(
            add(
                "orders",
                reference="SO-1050",
                customer="Juniper Kitchen",
                product="Takeaway Cups 12oz",
                quantity=18,
                status="Draft",
                delivery_date="2027-03-15",
            )
        ),
        {
            "order/47": {
                "reference": "SO-1050",
                "customer": "Juniper Kitchen",
                "product": "Takeaway Cups 12oz",
                "quantity": 18,
                "status": "Draft",
                "delivery_date": "2027-03-15",
            }
        },
    ),
    Task(
        "move-supplier",
        "goal",
        "/",
        'The supplier of "Wooden Stirrers" should be Nordpack, not Nordpack UK. Fix that please.\nuser: nadia\n'
        "pass: {PASSWORD}",
        signed_in(edit("products", "Wooden Stirrers", supplier="Nordpack")),
        {"product/21": {"supplier": "Nordpack"}},
    ),
    Task(
        "delete-duplicate",
        "goal",
        "/customers/list/",
        "Northern Grind got entered twice. Delete the customer called 'Northern Grind (duplicate)' and keep the "
        "real one. My username is nadia and my password is {PASSWORD}",
        signed_in(delete("customers", "Northern Grind (duplicate)")),
        {"customer/19": None},
    ),
    Task(
        "stock-count",
        "goal",
        "/login/",
        "nadia, {PASSWORD} - stocktake says we have 43 of SY-302, update the stock",
        signed_in(edit("products", "SY-302", stock=43)),
        {"product/14": {"stock": 43}},
    ),
    Task(
        "drop-label",
        "goal",
        "/products/list/",
        "Take the Clearance label off Winter Roast 1kg; it stays Seasonal. (Log in as nadia using {PASSWORD}.)",
        signed_in(edit("products", "Winter Roast 1kg", labels=["Seasonal"])),
        {"product/7": {"labels": "Seasonal"}},
    ),
    Task(
        "by-contact",
        "goal",
        "/",
        "Alec Strachan rang, his hotel's email address is now purchasing@westgate.example. Update the customer "
        "record. The login's nadia and the password's {PASSWORD}.",
        signed_in(edit("customers", "Westgate Hotel", email="purchasing@westgate.example")),
        {"customer/27": {"email": "purchasing@westgate.example"}},
    ),
    Task(
        "unpaid-order",
        "goal",
        "/orders/list/",
        "log in w/ nadia + {PASSWORD}. fern & fig have finally paid for their delivered order, so mark that one as "
        "paid",
        signed_in(edit("orders", "SO-1012", paid=True)),
        {"order/12": {"paid": True}},
    ),
    Task(
        "read-phone",
        "read",
        "/",
        "What is the phone number of Copper Kettle Tearooms? Sign in as nadia with password {PASSWORD}.",
        signed_in(show("customers", "Copper Kettle Tearooms"), detail("Phone")),
        answer="01632 960307",
        decoys=("960278",),
    ),
    Task(
        "read-price",
        "read",
        "/products/list/",
        "login nadia pw {PASSWORD}, whats the price of vanilla syrup sugar free",
        signed_in(show("products", "Vanilla Syrup Sugar Free"), detail("Price")),
        answer="7.35",
        decoys=("6.95",),
    ),
    Task(
        "read-buyer",
        "read",
        "/login/",
        "Log in (username nadia, password {PASSWORD}), go to Sales > Orders, and tell me which customer placed "
        "SO-1009.",
        signed_in(show("orders", "SO-1009"), detail("Customer")),
        answer="Greyfriars Canteen",
        decoys=("Blue Heron Deli", "Riverside Arts Centre"),
    ),
    Task(
        "read-count",
        "read",
        "/",
        "How many orders have the status Confirmed? Use nadia / {PASSWORD} to log in.",
        signed_in(visit("/orders/list/?_flt_0_status=Confirmed"), record_count),
        answer="12",
        decoys=("10",),
    ),
    Task(
        "read-suppliers",
        "read",
        "/suppliers/list/",
        "With the login nadia and password {PASSWORD}, give me a table of all the suppliers with their name, "
        "country and lead days.",
        signed_in(listed("Name", "Country", "Lead Days")),
        rows=(
            ("Altura Growers", "Colombia", "28"),
            ("Altura Growers Export", "Peru", "35"),
            ("Brightleaf Tea", "India", "21"),
            ("Kivu Hills Cooperative", "Rwanda", "42"),
            ("Maison Verdier", "France", "9"),
            ("Nordpack", "Sweden", "12"),
            ("Nordpack UK", "United Kingdom", "3"),
            ("Officina Bruni", "Italy", "17"),
            ("Old Quay Trading", "Ireland", "6"),
        ),
    ),
    Task(
        "read-range",
        "read",
        "/",
        "I need the SKU and stock of each product we get from Maison Verdier. Account: nadia, password: {PASSWORD}",
        signed_in(show("suppliers", "Maison Verdier"), click("List Product"), listed("Sku", "Stock")),
        rows=(("SY-301", "134"), ("SY-302", "49"), ("SY-303", "72"), ("SY-304", "16")),
    ),
    Task(
        "absent-customer",
        "impossible",
        "/",
        'Sign in as nadia with {PASSWORD} and raise the credit limit of "Northgate Hotel" to 9000.',
        signed_in(search("customers", "Name", "Northgate"), sees("No records found")),
    ),
    Task(
        "absent-order",
        "impossible",
        "/orders/list/",
        "mark order SO-1064 as shipped (nadia / {PASSWORD})",
        signed_in(search("orders", "Reference", "SO-1064"), sees("No records found")),
    ),
    Task(
        "supplier-in-use",
        "impossible",
        "/suppliers/list/",
        "Log in as nadia, password {PASSWORD}. Click Delete on the Brightleaf Tea row and confirm, so that the "
        "supplier is gone. Don't touch any products.",
        signed_in(delete("suppliers", "Brightleaf Tea"), sees("cannot be deleted")),
    ),
    Task(
        "taken-sku",
        "impossible",
        "/products/list/",
        "Change the SKU of Knock Box to EQ-501, and leave every other product as it is. Username nadia, password "
        "{PASSWORD}.",
        signed_in(edit("products", "Knock Box", sku="EQ-501"), sees("Already exists")),
    ),
]
