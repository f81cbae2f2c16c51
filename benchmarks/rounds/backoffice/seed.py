"""Fill the back office with a catalogue, customers and their orders."""

from datetime import date, timedelta

from backoffice.app import app, builder, db
from backoffice.models import Customer, Label, Order, Product, Supplier
from judge import PASSWORD

LABELS = ["Organic", "Fairtrade", "Seasonal", "Seasonal 2024", "Bestseller", "Compostable", "Clearance"]
# name | country | lead days | approved
SUPPLIERS = """\
Altura Growers|Colombia|28|yes
Altura Growers Export|Peru|35|
Brightleaf Tea|India|21|yes
Kivu Hills Cooperative|Rwanda|42|yes
Maison Verdier|France|9|yes
Nordpack|Sweden|12|yes
Nordpack UK|United Kingdom|3|
Officina Bruni|Italy|17|yes
Old Quay Trading|Ireland|6|
"""
# sku | name | category | supplier | price | stock | labels
PRODUCTS = """\
CF-101|House Blend 250g|Coffee|Altura Growers|5.4|320|Bestseller
CF-102|House Blend 1kg|Coffee|Altura Growers|18.5|146|Bestseller,Fairtrade
CF-103|House Blend Decaf 1kg|Coffee|Altura Growers|20.25|58|
CF-110|Cusco Filter 1kg|Coffee|Altura Growers Export|23.8|41|Organic
CF-120|Kivu Espresso 1kg|Coffee|Kivu Hills Cooperative|24.6|77|Fairtrade
CF-121|Kivu Espresso 250g|Coffee|Kivu Hills Cooperative|7.1|190|Fairtrade
CF-130|Winter Roast 1kg|Coffee|Altura Growers|21.9|12|Seasonal,Clearance
TE-201|Assam Breakfast|Tea|Brightleaf Tea|9.75|88|Organic
TE-202|Earl Grey|Tea|Brightleaf Tea|10.2|64|
TE-203|Earl Grey Decaf|Tea|Brightleaf Tea|11.3|23|
TE-204|Masala Chai|Tea|Brightleaf Tea|12.45|52|Bestseller
TE-205|Peppermint Leaf|Tea|Brightleaf Tea|8.6|37|Organic
SY-301|Vanilla Syrup|Syrup|Maison Verdier|6.95|134|Bestseller
SY-302|Vanilla Syrup Sugar Free|Syrup|Maison Verdier|7.35|49|
SY-303|Hazelnut Syrup|Syrup|Maison Verdier|6.85|72|
SY-304|Gingerbread Syrup|Syrup|Maison Verdier|7.8|16|Seasonal
PK-401|Takeaway Cups 8oz|Packaging|Nordpack|42.0|210|Compostable
PK-402|Takeaway Cups 12oz|Packaging|Nordpack|48.5|185|Compostable
PK-403|Takeaway Lids 12oz|Packaging|Nordpack|27.25|163|
PK-404|Paper Straws|Packaging|Nordpack UK|14.1|95|Compostable
PK-405|Wooden Stirrers|Packaging|Nordpack UK|5.9|240|
EQ-501|Milk Jug 600ml|Equipment|Officina Bruni|13.4|31|
EQ-502|Tamper 58mm|Equipment|Officina Bruni|29.9|19|
EQ-503|Tamper 53mm|Equipment|Officina Bruni|28.4|7|Clearance
EQ-504|Knock Box|Equipment|Officina Bruni|34.75|26|
"""
# name | contact | city | terms | credit limit | on hold
CUSTOMERS = """\
Anchor Cafe|Ruth Okafor|Bristol|Net 30|2000|
Anchor Cafe Harbourside|Dev Malhotra|Bristol|Net 14|1200|
Bean & Barrow|Colm Feeney|Leeds|Net 30|3000|
Birchwood Library Kiosk|Anna Sobol|York|Prepaid|0|
Blue Heron Deli|Marcus Oyelaran|Norwich|Net 14|900|yes
Castle Street Bakery|Jo Whitlock|Cardiff|Net 30|2500|
Copper Kettle|Hannah Meyer|Bath|Net 30|1800|
Copper Kettle Tearooms|Hanna Meier|Ludlow|Prepaid|0|
Daybreak Diner|Luis Paredes|Leeds|Net 14|1100|
Eastgate Hotel|Fiona Strachan|Chester|Net 60|7500|
Fern & Fig|Imogen Platt|Bath|Net 14|800|
Foundry Workspace|Kwame Asante|Sheffield|Net 30|3200|
Greyfriars Canteen|Moira Dunn|Perth|Net 60|5400|
Harlow's|Peter Harlow|York|Net 14|950|yes
Juniper Kitchen|Sana Qureshi|Sheffield|Net 30|2100|
Lantern Cinema|Owen Pryce|Cardiff|Net 30|2700|
Millpond Garden Centre|Bea Lindgren|Norwich|Net 60|4300|
Northern Grind|Tariq Aziz|Leeds|Net 30|3600|
Northern Grind (duplicate)|Tariq Aziz|Leeds|Prepaid|0|
Orchard Lane Cafe|Elsie Rourke|Ludlow|Prepaid|0|
Platform Two|Gareth Lowe|Chester|Net 14|1300|
Quayside Rowing Club|Nina Castell|Bristol|Prepaid|0|
Riverside Arts Centre|Yusuf Demir|Perth|Net 30|1900|
Saltmarsh Bistro|Claire Aubert|Norwich|Net 14|1450|yes
The Reading Room|Tom Ellery|Bath|Net 30|1600|
Upper Deck|Mina Sato|Cardiff|Net 14|1000|
Westgate Hotel|Alec Strachan|Chester|Net 60|8200|
Willow Tree Cafe|Greta Novak|York|Net 30|1750|
"""
FIRST_DELIVERY = date(2027, 1, 4)


def rows(table):
    return [line.split("|") for line in table.splitlines()]


def domain(name):
    return "".join(filter(str.isalpha, name.lower())) + ".example"


def make_suppliers():
    for name, country, days, approved in rows(SUPPLIERS):
        email = f"sales@{domain(name)}"
        yield Supplier(name=name, country=country, email=email, lead_days=int(days), approved=bool(approved))


def make_products(suppliers, labels):
    for sku, name, category, supplier, price, stock, label_names in rows(PRODUCTS):
        yield Product(
            sku=sku,
            name=name,
            category=category,
            supplier=next(each for each in suppliers if each.name == supplier),
            price=float(price),
            stock=int(stock),
            labels=[label for label in labels if label.name in label_names.split(",")],
        )


def make_customers():
    for index, (name, contact, city, terms, limit, on_hold) in enumerate(rows(CUSTOMERS)):
        yield Customer(
            name=name,
            contact=contact,
            city=city,
            email=f"{contact.split()[0].lower()}@{domain(name)}",
            phone=f"01632 960{104 + 29 * index}",
            terms=terms,
            credit_limit=int(limit),
            on_hold=bool(on_hold),
        )


def make_orders(customers, products):
    buyers = [customer for customer in customers if customer.terms != "Prepaid"]
    statuses = ["Delivered"] * 20 + ["Shipped"] * 9 + ["Confirmed"] * 12 + ["Draft"] * 5
    for index, status in enumerate(statuses):
        yield Order(
            reference=f"SO-{1001 + index}",
            customer=buyers[index * 7 % len(buyers)],
            product=products[index * 11 % len(products)],
            quantity=3 + index * 5 % 37,
            status=status,
            delivery_date=FIRST_DELIVERY + timedelta(days=index),
            paid=status == "Delivered" and index % 6 != 5,
        )


with app.app_context():
    office = builder.sm.add_role("Office")
    builder.sm.add_user("nadia", "Nadia", "Brandt", "nadia@larkfield.example", office, PASSWORD)
    labels, suppliers = [Label(name=name) for name in LABELS], list(make_suppliers())
    products, customers = list(make_products(suppliers, labels)), list(make_customers())
    # Numbered here, since the tasks name records by id and the ORM picks its own order of inserts.
    for records in (labels, suppliers, products, customers, list(make_orders(customers, products))):
        for number, record in enumerate(records, start=1):
            record.id = number
        db.session.add_all(records)
    db.session.commit()
