"""Create the woodworking shop's database."""

import os
import shutil
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import django
from django.apps import apps
from django.conf import settings
from django.contrib.staticfiles import finders
from django.core.management import call_command
from judge import PASSWORD
from workshop.stock import ADDRESSES, PEOPLE, PRODUCTS, REVIEWS, SUPPLIERS, VOUCHERS

START = datetime(2025, 3, 3, 9, tzinfo=UTC)
STATUSES = ["Dispatched", "Pending", "Packing", "Dispatched", "Pending"]
ON_HOLD = (7, 19, 33)

os.environ["DJANGO_SETTINGS_MODULE"] = "workshop.settings"
django.setup()
# Replaying Oscar's migrations takes far longer than making its tables directly.
settings.MIGRATION_MODULES = {app.label: None for app in apps.get_app_configs()}
call_command("migrate", run_syncdb=True, verbosity=0)
model = apps.get_model


def create(label, **fields):
    return model(label).objects.create(**fields)


settings.MEDIA_ROOT.mkdir()
shutil.copy(finders.find("oscar/img/image_not_found.jpg"), settings.MEDIA_ROOT)
britain = create("address.Country", iso_3166_1_a2="GB", printable_name="United Kingdom", is_shipping_country=True)
create("address.Country", iso_3166_1_a2="IE", printable_name="Ireland", is_shipping_country=True)
users = [
    model("auth.User").objects.create_user(
        f"{first[0]}{last}{number if number > 2 else ''}".lower(),
        f"{first}.{last}@example.com".lower(),
        PASSWORD,
        first_name=first,
        last_name=last,
        is_staff=number == 1,
        is_superuser=number == 1,
        date_joined=START - timedelta(days=number),
    )
    for number, (first, last) in enumerate(PEOPLE, 1)
]
owen = users[1]
for street, town, postcode in ADDRESSES:
    place = {"line1": street, "line4": town, "postcode": postcode, "country": britain}
    create("address.UserAddress", user=owen, first_name="Owen", last_name="Pryce", **place)
warehouse, *_ = [create("partner.Partner", name=name) for name in SUPPLIERS]
tool, finish = (create("catalogue.ProductClass", name=name) for name in ("Tool", "Finish"))
categories = {name: model("catalogue.Category").add_root(name=name) for name in sorted({row[1] for row in PRODUCTS})}
products = []
for number, (title, category, price, count) in enumerate(PRODUCTS, 1):
    kind = finish if category == "Finishes" else tool
    product = create("catalogue.Product", title=title, upc=f"5060{number * 271:05}", product_class=kind)
    product.categories.add(categories[category])
    stock = {"partner_sku": f"AW-{300 + number}", "price": Decimal(price), "num_in_stock": int(count)}
    create("partner.StockRecord", product=product, partner=warehouse, **stock)
    products.append(product)
for product, author, score, title, status in REVIEWS:
    about = {"product": products[int(product) - 1], "user": users[int(author) - 1]}
    create("reviews.ProductReview", **about, score=int(score), title=title, body=f"{title}.", status=int(status))

for number in range(1, 37):
    buyer, product, quantity = users[1 + (number - 1) % 25], products[number * 5 % 32], 1 + number % 3
    stock = product.stockrecords.get()
    total = stock.price * quantity
    place = {"line1": f"{number + 2} Orchard Row", "line4": "Shrewsbury", "postcode": "SY1 1DP", "country": britain}
    order = create(
        "order.Order",
        number=str(100400 + number),
        site_id=1,
        user=buyer,
        total_incl_tax=total,
        total_excl_tax=total,
        shipping_address=create(
            "order.ShippingAddress", first_name=buyer.first_name, last_name=buyer.last_name, **place
        ),
        shipping_method="Free shipping",
        status="On hold" if number in ON_HOLD else STATUSES[number % 5],
        date_placed=START + timedelta(days=number),
    )
    prices = {}
    for tax in ("incl_tax", "excl_tax"):
        prices |= {
            f"line_price_{tax}": total,
            f"line_price_before_discounts_{tax}": total,
            f"unit_price_{tax}": stock.price,
        }
    source = {
        "partner": warehouse,
        "partner_name": warehouse.name,
        "partner_sku": stock.partner_sku,
        "stockrecord": stock,
    }
    order.lines.create(
        product=product, title=product.title, upc=product.upc, quantity=quantity, num_allocated=0, **source, **prices
    )

everything = create("offer.Range", name="Whole shop", includes_all_products=True)
for name in ("Starter kit", "Starter kit 2024"):
    create("offer.Range", name=name).add_product(products[1])


def offer(name, kind, scope):
    condition = create("offer.Condition", range=scope, type="Count", value=1)
    benefit = create("offer.Benefit", range=scope, type="Percentage", value=10)
    return create("offer.ConditionalOffer", name=name, offer_type=kind, condition=condition, benefit=benefit)


discount = offer("Ten percent by voucher", "Voucher", everything)
for name, code in VOUCHERS:
    voucher = create(
        "voucher.Voucher", name=name, code=code, start_datetime=START, end_datetime=START.replace(year=2045)
    )
    voucher.offers.add(discount)
for name in ("Clamp week", "Clamp weekend"):
    clamps = create("offer.Range", name=f"{name} picks")
    clamps.add_product(products[23])
    offer(name, "Site", clamps)

basket = create("basket.Basket", owner=owen)
for product in (products[8], products[9]):
    stock = product.stockrecords.get()
    prices = {"price_excl_tax": stock.price, "price_incl_tax": stock.price}
    basket.lines.create(line_reference=f"{product.id}_{stock.id}", product=product, stockrecord=stock, **prices)
for name in ("Birthday", "Birthday for Dad"):
    create("wishlists.WishList", owner=owen, name=name).add(products[24])
call_command("rebuild_index", interactive=False, verbosity=0)
