"""The stock Flask-AppBuilder screens for each model, with one bulk action."""

# The framework takes its settings as lists on the class.
# ruff: noqa: RUF012

from backoffice.models import Customer, Label, Order, Product, Supplier
from flask import flash, redirect
from flask_appbuilder import ModelView, action
from flask_appbuilder.models.sqla.interface import SQLAInterface


class PagedView(ModelView):
    page_size = 10
    base_order = ("name", "asc")

    def pre_delete(self, item):
        # The database refuses these too, but the framework then shows an empty message.
        if getattr(item, "orders", None) or (isinstance(item, Supplier) and item.products):
            raise ValueError(f"{item} cannot be deleted while other records refer to it.")


class Orders(PagedView):
    datamodel = SQLAInterface(Order)
    base_order = ("reference", "desc")
    list_columns = ["reference", "customer", "product", "quantity", "status", "delivery_date", "paid"]
    add_columns = edit_columns = show_columns = [*list_columns, "instructions"]
    search_columns = ["reference", "customer", "product", "quantity", "status", "paid"]

    @action("mark_paid", "Mark as paid", "Record payment for the chosen orders?", "fa-check")
    def mark_paid(self, chosen):
        for order in chosen if isinstance(chosen, list) else [chosen]:
            order.paid = True
            self.datamodel.edit(order)
        flash("Payment recorded.", "success")
        self.update_redirect()
        return redirect(self.get_redirect())


class Customers(PagedView):
    datamodel = SQLAInterface(Customer)
    list_columns = ["name", "contact", "city", "terms", "credit_limit", "on_hold"]
    add_columns = ["name", "contact", "city", "email", "phone", "terms", "credit_limit", "on_hold", "notes"]
    edit_columns = show_columns = search_columns = add_columns
    related_views = [Orders]


class Products(PagedView):
    datamodel = SQLAInterface(Product)
    list_columns = ["sku", "name", "category", "supplier", "price", "stock", "discontinued"]
    add_columns = edit_columns = show_columns = search_columns = [*list_columns, "labels"]


class Suppliers(PagedView):
    datamodel = SQLAInterface(Supplier)
    list_columns = ["name", "country", "lead_days", "approved"]
    add_columns = edit_columns = show_columns = search_columns = ["name", "country", "email", "lead_days", "approved"]
    related_views = [Products]


class Labels(PagedView):
    datamodel = SQLAInterface(Label)
    list_columns = add_columns = edit_columns = show_columns = search_columns = ["name"]


MENUS = {"Sales": (Customers, Orders), "Catalogue": (Products, Suppliers, Labels)}
