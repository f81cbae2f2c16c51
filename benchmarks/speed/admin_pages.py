"""Has Django draw its admin once, into the folder given: a form, and tables of 100 and 1,000 rows."""

import sys
from pathlib import Path

import django
from django.conf import settings

OUT = Path(sys.argv[1])
APPS = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]
PROCESSORS = ["template.context_processors.request", "contrib.auth.context_processors.auth"]
MIDDLEWARE = ["sessions.middleware.Session", "auth.middleware.Authentication", "messages.middleware.Message"]

settings.configure(
    SECRET_KEY="only for drawing pages",
    ALLOWED_HOSTS=["testserver"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=[f"django.contrib.{each}" for each in APPS],
    MIDDLEWARE=[f"django.contrib.{each}Middleware" for each in MIDDLEWARE],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": [f"django.{each}" for each in PROCESSORS]},
        }
    ],
    STATIC_URL="/static/",
    STATIC_ROOT=OUT / "static",
)
django.setup()
urlpatterns = []


def main():
    from django.contrib import admin
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.db import connection, models
    from django.test import Client
    from django.urls import path

    class Product(models.Model):
        name = models.CharField(max_length=60)
        sku = models.CharField(max_length=20)
        maker = models.CharField(max_length=40)
        contact = models.EmailField()
        price = models.DecimalField(max_digits=8, decimal_places=2)
        stock = models.IntegerField()
        category = models.CharField(max_length=9, choices=[(each, each) for each in ("Tools", "Toys", "Garden")])
        featured = models.BooleanField(default=False)
        fragile = models.BooleanField(default=False)

        class Meta:
            app_label = "auth"

        def __str__(self):
            return self.name

    columns = ["name", "sku", "category", "price", "stock"]
    admin.site.register(
        Product, list_display=columns, list_filter=["category"], search_fields=["name"], list_per_page=1000
    )
    urlpatterns.append(path("admin/", admin.site.urls))
    call_command("migrate", verbosity=0)
    call_command("collectstatic", verbosity=0, interactive=False)
    with connection.schema_editor() as editor:
        editor.create_model(Product)
    client = Client()
    client.force_login(User.objects.create_superuser("mara"))
    (OUT / "form.html").write_bytes(client.get("/admin/auth/product/add/").content)
    for rows in (100, 1000):
        Product.objects.bulk_create(
            Product(name=f"Gadget {n}", sku=f"SKU-{n:04}", category="Tools", price=n * 1.25, stock=n % 17)
            for n in range(Product.objects.count() + 1, rows + 1)
        )
        (OUT / f"table-{rows}.html").write_bytes(client.get("/admin/auth/product/").content)


main()
