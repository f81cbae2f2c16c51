"""The records of a made-up wholesaler that supplies cafes."""

from flask_appbuilder import Model
from sqlalchemy import Boolean, Column, Date, Enum, Float, ForeignKey, Integer, String, Table, Text
from sqlalchemy.orm import relationship

product_label = Table(
    "product_label",
    Model.metadata,
    Column("product_id", ForeignKey("product.id"), primary_key=True),
    Column("label_id", ForeignKey("label.id"), primary_key=True),
)


class Named:
    id = Column(Integer, primary_key=True)
    name = Column(String(80), unique=True, nullable=False)

    def __repr__(self):
        return self.name


class Label(Named, Model):
    __tablename__ = "label"


class Supplier(Named, Model):
    __tablename__ = "supplier"
    country = Column(String(40))
    email = Column(String(80))
    lead_days = Column(Integer)
    approved = Column(Boolean, default=False)


class Product(Named, Model):
    __tablename__ = "product"
    sku = Column(String(12), unique=True, nullable=False)
    category = Column(Enum("Coffee", "Tea", "Syrup", "Packaging", "Equipment"), nullable=False)
    supplier_id = Column(ForeignKey("supplier.id"), nullable=False)
    supplier = relationship(Supplier, backref="products")
    price = Column(Float, nullable=False)
    stock = Column(Integer, default=0)
    discontinued = Column(Boolean, default=False)
    labels = relationship(Label, secondary=product_label, backref="products")


class Customer(Named, Model):
    __tablename__ = "customer"
    contact = Column(String(80))
    city = Column(String(40))
    email = Column(String(80))
    phone = Column(String(20))
    terms = Column(Enum("Prepaid", "Net 14", "Net 30", "Net 60"), nullable=False, default="Prepaid")
    credit_limit = Column(Integer)
    on_hold = Column(Boolean, default=False)
    notes = Column(Text)


class Order(Model):
    __tablename__ = "sales_order"
    id = Column(Integer, primary_key=True)
    reference = Column(String(12), unique=True, nullable=False)
    customer_id = Column(ForeignKey("customer.id"), nullable=False)
    customer = relationship(Customer, backref="orders")
    product_id = Column(ForeignKey("product.id"), nullable=False)
    product = relationship(Product, backref="orders")
    quantity = Column(Integer, nullable=False)
    status = Column(Enum("Draft", "Confirmed", "Shipped", "Delivered", "Cancelled"), nullable=False, default="Draft")
    delivery_date = Column(Date)
    paid = Column(Boolean, default=False)
    instructions = Column(Text)

    def __repr__(self):
        return self.reference
