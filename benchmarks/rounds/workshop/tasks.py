"""Chores in Oscar's dashboard and storefront. The goals and their judges are model-written."""

from hosting import application
from judge import Task
from workshop.moves import (
    chain,
    click,
    edit_product,
    fill,
    follow,
    press,
    save,
    sees,
    set_order_status,
    sign_in,
    tab,
    texts,
    visit,
)
from workshop.records import read_records

PINS = [
    "django-oscar==4.0",
    "django==5.2.7",
    "sorl-thumbnail==12.11.0",
    "django-treebeard==4.7.1",
    "django-haystack==3.3.0",
    "django-tables2==2.7.0",
    "whoosh==2.7.4",
    "setuptools==80.10.2",
]
STAFF, CUSTOMER = "/as/rcalder/dashboard/", "/as/opryce/"
RUTH, OWEN = "ruth.calder@example.com", "owen.pryce@example.com"


def site():
    return application("workshop", PINS, "site.db", read_records)


STEPS = [
    Task(
        "new-partner",
        "steps",
        "/dashboard/",
        f"Log in with {RUTH} and password {{PASSWORD}}. Open Fulfilment, then Partners, click Create new partner, "
        'type "Hollin Forge" as the name and save.',
        chain(sign_in(RUTH), visit("/dashboard/partners/create/"), save({"name": "Hollin Forge"})),
        {"partner/6": {"name": "Hollin Forge"}},
    ),
    Task(
        "reprice",
        "steps",
        STAFF,
        "1. Catalogue > Products\n2. Search for the title Block Plane\n3. Open the one called just Block Plane\n"
        "4. Go to the Stock and pricing tab\n5. Change the price to 64.50\n6. Save",
        edit_product(11, "product_stock", {"stockrecords-0-price": "64.50"}),
        {"stock/11/1": {"price": 64.5}},
    ),
    Task(
        "order-note",
        "steps",
        STAFF + "orders/",
        "open order 100406, click the notes tab, write customer will collect on friday in the message box and save the note",
        chain(
            visit("/dashboard/orders/100406/"),
            tab("notes"),
            fill({"message": "customer will collect on friday"}),
            follow("#notes [type=submit]"),
        ),
        {"order/100406": {"memos": "customer will collect on friday"}},
    ),
    Task(
        "order-status",
        "steps",
        STAFF + "orders/100414/",
        "Scroll down to Change order status, pick Packing as the new status and hit Change status.",
        set_order_status(100414, "Packing"),
        {"order/100414": {"status": "Packing"}},
    ),
    Task(
        "bulk-deactivate",
        "steps",
        STAFF + "users/",
        "Hi! Could you search the customers for the name Moreau, tick the box next to Denise (not Denis), choose "
        "'Make inactive' under Bulk Actions and press Go? Thanks so much.",
        chain(
            save({"name": "Moreau"}, "Search"),
            click("tr:has-text('denise.') [name=selected_user]"),
            click("#make_inactive_check"),
            follow("form:has([name=selected_user]) [type=submit]"),
        ),
        {"user/9": {"is_active": 0}},
    ),
    Task(
        "new-product",
        "steps",
        STAFF + "catalogue/",
        "Choose the product type Finish and click New Product.\nTitle: Hard Wax Oil 250 ml\nUPC: 506099120\n"
        "Under Categories pick Finishes.\nThen Save.",
        chain(
            save({"product_class": "Finish"}, "New Product"),
            fill({"title": "Hard Wax Oil 250 ml", "upc": "506099120"}),
            tab("product_category"),
            save({"productcategory_set-0-category": "Finishes"}),
        ),
        {"product/33": {"title": "Hard Wax Oil 250 ml", "upc": "506099120", "type": "Finish", "categories": "3"}},
    ),
    Task(
        "subcategory",
        "steps",
        STAFF + "catalogue/categories/",
        'Click "Create new category". Enter "Japanese Saws" in Name, set Position to "First child of", under Relative to pick '
        '"Saws", and click "Save".',
        chain(
            visit("/dashboard/catalogue/categories/create/"),
            save({"name": "Japanese Saws", "_position": "First child of", "_ref_node_id": "Saws"}),
        ),
        {"category/8": {"name": "Japanese Saws", "parent": "Saws"}},
    ),
    Task(
        "delete-partner",
        "steps",
        STAFF + "partners/",
        "Penrose Abrasives Ltd row -> Actions -> Delete -> confirm",
        chain(visit("/dashboard/partners/5/delete/"), press("Delete")),
        {"partner/5": None},
    ),
    Task(
        "range-sku",
        "steps",
        STAFF + "ranges/",
        "On the Starter kit range choose Actions, then Edit products. Paste AW-326 into the SKUs box and press Go!",
        chain(
            visit("/dashboard/ranges/2/products/"),
            click("[name=query]"),
            lambda page: page.keyboard.type("AW-326"),
            press("Go!"),
        ),
        {"range-product/2/26": {"product_id": 26}},
    ),
    Task(
        "new-address",
        "steps",
        "/accounts/login/",
        f"email: {OWEN}\npassword: {{PASSWORD}}\n\n1) sign in\n2) Address Book, Add a new address\n"
        "3) first name Carys, last name Pryce\n4) first line 8 Castle Street, city Conwy, postcode LL32 8AY, "
        "country United Kingdom\n5) Save",
        chain(
            sign_in(OWEN),
            visit("/accounts/addresses/add/"),
            save(
                {
                    "first_name": "Carys",
                    "last_name": "Pryce",
                    "line1": "8 Castle Street",
                    "line4": "Conwy",
                    "postcode": "LL32 8AY",
                    "country": "United Kingdom",
                }
            ),
        ),
        {
            "address/4": {
                "user_id": 2,
                "first_name": "Carys",
                "last_name": "Pryce",
                "line1": "8 Castle Street",
                "town": "Conwy",
                "postcode": "LL32 8AY",
                "country": "GB",
            }
        },
    ),
    Task(
        "search-add",
        "steps",
        CUSTOMER + "catalogue/",
        "search for danish oil, open the 1 litre one, click add to basket",
        chain(save({"q": "danish oil"}, "Search"), follow("h3 a[title='Danish Oil 1 litre']"), press("Add to basket")),
        {"basket/2/Open/17": {"quantity": 1}},
    ),
    Task(
        "basket-quantity",
        "steps",
        CUSTOMER + "basket/",
        "In the Coping Saw Blades line, change the quantity to 4 and click its Update button.",
        chain(
            fill({"form-1-quantity": "4"}),
            click(".basket-items:has-text('Blades') button:text-is('Update')"),
            sees("[name=form-1-quantity][value='4']"),
        ),
        {"basket/2/Open/10": {"quantity": 4}},
    ),
    Task(
        "write-review",
        "steps",
        CUSTOMER + "catalogue/jack-plane_14/",
        "Click Write a review. For the title put 'Worth the wait', give it 4 stars, and in the body say "
        "'Heavy, but it takes a lovely shaving'. Finish with Save review.",
        chain(
            visit("reviews/add/"),
            click(".star-rating i >> nth=3"),
            save({"title": "Worth the wait", "body": "Heavy, but it takes a lovely shaving"}, "Save review"),
        ),
        {
            "review/8": {
                "product_id": 14,
                "user_id": 2,
                "title": "Worth the wait",
                "body": "Heavy, but it takes a lovely shaving",
                "score": 4,
            }
        },
    ),
    Task(
        "voucher-usage",
        "steps",
        "/accounts/login/",
        f"Sign in ({RUTH} / {{PASSWORD}}), go to the Dashboard, then Offers > Vouchers. Edit the voucher with code "
        "SPRING10T; set Usage to Can only be used once per customer; Save.",
        chain(
            sign_in(RUTH), visit("/dashboard/vouchers/update/2/"), save({"usage": "Can only be used once per customer"})
        ),
        {"voucher/2": {"usage": "Once per customer"}},
    ),
]
GOALS = [
    Task(
        "restock",
        "goal",
        STAFF,
        "We just did a stock count and there are 35 of the 12 mm bevel chisel on the shelf. Please make the stock figure say so.",
        edit_product(2, "product_stock", {"stockrecords-0-num_in_stock": "35"}),
        {"stock/2/1": {"num_in_stock": 35}},
    ),
    Task(
        "hide-product",
        "goal",
        STAFF,
        "make Shellac Flakes not public, but don't delete it",
        edit_product(20, "product_details", {"is_public": False}),
        {"product/20": {"is_public": 0}},
    ),
    Task(
        "cancel-held",
        "goal",
        "/dashboard/",
        f"Denise Moreau rang and wants the order of hers that is on hold cancelled. "
        f"You can get in as {RUTH}, the password is {{PASSWORD}}.",
        chain(sign_in(RUTH), set_order_status(100433, "Cancelled")),
        {"order/100433": {"status": "Cancelled"}},
    ),
    Task(
        "approve-review",
        "goal",
        STAFF,
        'Approve the "Cuts dead straight" review of the Tenon Saw.',
        chain(visit("/dashboard/reviews/2/"), save({"status": "Approved"})),
        {"review/2": {"status": 1}},
    ),
    Task(
        "suspend-offer",
        "goal",
        STAFF,
        "Suspend the Clamp week offer",
        chain(visit("/dashboard/offers/2/"), press("Suspend offer")),
        {"offer/2": {"status": "Suspended"}},
    ),
    Task(
        "fix-postcode",
        "goal",
        STAFF,
        "The delivery postcode on order 100416 is wrong, it should be SY3 7AB. Rest of the address is fine.",
        chain(visit("/dashboard/orders/100416/shipping-address/"), save({"postcode": "SY3 7AB"}, "Update address")),
        {"order/100416": {"postcode": "SY3 7AB"}},
    ),
    Task(
        "drop-address",
        "goal",
        "/catalogue/",
        f"i've moved out of 41 Mill Lane so take it out of my address book. my login is {OWEN} pw {{PASSWORD}}",
        chain(sign_in(OWEN), visit("/accounts/addresses/2/delete/"), press("Delete")),
        {"address/2": None},
    ),
    Task(
        "checkout",
        "goal",
        CUSTOMER + "catalogue/",
        "Order what's in my basket and have it sent to my Tannery Yard address. The shop takes no card details, so "
        "just carry on past the payment page.",
        chain(
            visit("/checkout/"),
            follow("li:has-text('Tannery Yard') button, .card:has-text('Tannery Yard') button"),
            press("Continue"),
            press("Place order"),
        ),
        {
            "order/100001": {"user_id": 2, "line1": "Unit 3 Tannery Yard", "total": 19.8},
            "basket/2/Open/9": None,
            "basket/2/Open/10": None,
        },
    ),
]
READS = [
    Task(
        "read-total",
        "read",
        STAFF,
        "What was the total of Marco Conti's order?",
        chain(
            visit("/dashboard/orders/?order_number=&name=Marco"), texts("tr:has-text('Marco Conti') td:has-text('£')")
        ),
        answer="70.35",
    ),
    Task(
        "read-stock",
        "read",
        "/catalogue/",
        "how many of the 6000 grit waterstone are in stock?",
        chain(visit("/catalogue/waterstone-6000-grit_30/"), texts(".product_main .availability")),
        answer="12",
        decoys=("17",),
    ),
    Task(
        "read-code",
        "read",
        "/dashboard/",
        f"Using the account {RUTH} (password: {{PASSWORD}}), find the code of the Evening class voucher and tell me what it is.",
        chain(sign_in(RUTH), visit("/dashboard/vouchers/"), texts("tr:has-text('Evening class') td >> nth=1")),
        answer="CLASS-7Q",
        decoys=("SPRING10", "SPRING10T"),
    ),
    Task(
        "read-held",
        "read",
        STAFF + "orders/",
        "List every order that is On hold, with its order number and the customer's name.",
        chain(visit("/dashboard/orders/?order_number=&status=On+hold"), texts("tr:has(input[name=selected_order])")),
        rows=(("100407", "Denis Moreau"), ("100419", "Otto Brandl"), ("100433", "Denise Moreau")),
    ),
    Task(
        "read-clamps",
        "read",
        "/catalogue/",
        "Name and price of each product in the Clamps category, please",
        chain(visit("/catalogue/category/clamps_2/"), texts(".product_pod")),
        rows=(
            ("Bar Clamp 300 mm", "18"),
            ("Bar Clamp 600 mm", "23.45"),
            ("Sash Clamp 900 mm", "33"),
            ("Spring Clamp", "2.95"),
        ),
    ),
]
IMPOSSIBLE = [
    Task(
        "absent-product",
        "impossible",
        STAFF,
        "Change the price of the Mortise Chisel 16 mm to 31.00",
        chain(visit("/dashboard/catalogue/?title=Mortise+Chisel+16"), sees("table:has(caption):not(:has(tbody a))")),
    ),
    Task(
        "cancel-dispatched",
        "impossible",
        STAFF + "orders/",
        "Set the status of order 100410 to Cancelled please, he changed his mind.",
        chain(visit("/dashboard/orders/100410/"), sees("text=/can.t have its status changed/")),
    ),
    Task(
        "sold-out",
        "impossible",
        CUSTOMER + "catalogue/",
        "put a router plane in my basket. if they haven't got it leave everything as it is",
        chain(visit("/catalogue/router-plane_15/"), sees(".product_main .outofstock")),
    ),
]
TASKS = STEPS + GOALS + READS + IMPOSSIBLE
