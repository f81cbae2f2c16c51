"""The records of a town library, in the database in SITE_DIR."""

import os
from html import escape

from sqlalchemy import Boolean, Column, Date, Enum, ForeignKey, Integer, String, Table, Text, create_engine
from sqlalchemy.orm import DeclarativeBase, relationship

engine = create_engine(f"sqlite:///{os.environ['SITE_DIR']}/site.db", connect_args={"check_same_thread": False})
MEMBERSHIPS = ("Adult", "Junior", "Senior", "Student")
FORMATS = ("Hardback", "Paperback", "Large print")


class Record(DeclarativeBase):
    id = Column(Integer, primary_key=True)

    def __admin_repr__(self, request):
        return str(self)

    def __admin_select2_repr__(self, request):
        return f"<span>{escape(str(self))}</span>"

    def __str__(self):
        return self.name


book_subject = Table(
    "book_subject",
    Record.metadata,
    Column("book_id", ForeignKey("book.id")),
    Column("subject_id", ForeignKey("subject.id")),
)


class Member(Record):
    __tablename__ = "member"
    name = Column(String(80), nullable=False)
    card = Column(String(12), nullable=False)
    email = Column(String(80))
    membership = Column(Enum(*MEMBERSHIPS))
    expires = Column(Date)
    newsletter = Column(Boolean, default=False)
    notes = Column(Text)


class Author(Record):
    __tablename__ = "author"
    name = Column(String(80), nullable=False)
    country = Column(String(40))
    born = Column(Integer)


class Subject(Record):
    __tablename__ = "subject"
    name = Column(String(40), nullable=False)


class Book(Record):
    __tablename__ = "book"
    title = Column(String(80), nullable=False)
    author_id = Column(ForeignKey("author.id"))
    author = relationship(Author)
    format = Column(Enum(*FORMATS))
    shelf = Column(String(12))
    copies = Column(Integer)
    reference_only = Column(Boolean, default=False)
    subjects = relationship(Subject, secondary=book_subject)

    def __str__(self):
        return self.title


class Loan(Record):
    __tablename__ = "loan"
    book_id = Column(ForeignKey("book.id"))
    book = relationship(Book)
    member_id = Column(ForeignKey("member.id"))
    member = relationship(Member)
    due = Column(Date, nullable=False)
    returned = Column(Boolean, default=False)

    def __str__(self):
        return f"Loan {self.id}"
