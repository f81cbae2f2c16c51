"""Fill the library's database. Ids follow the order of the lists."""

from datetime import date, timedelta
from itertools import product

from catalogue.models import FORMATS, MEMBERSHIPS, Author, Book, Loan, Member, Record, Subject, engine
from sqlalchemy.orm import Session

FIRST_NAMES = ("Alice", "Alicia", "Martin", "Nadia", "Ruth", "Tomas")
SURNAMES = ("Hale", "Hales", "Mensah", "Novak", "Stewart", "Stuart")
AUTHORS = (
    ("Edith Carrow", "England", 1931),
    ("Edwin Carrow", "England", 1958),
    ("Ines Valdoro", "Portugal", 1974),
    ("Kofi Brandt", "Ghana", 1966),
    ("Mairead Tolan", "Ireland", 1982),
    ("Pavel Orlik", "Slovakia", 1949),
    ("Sana Whitlock", "Canada", 1990),
)
SUBJECTS = ("Crime", "Cookery", "Gardening", "History", "Local history", "Travel")
TITLES = (
    "Soup for Wet Weeks",
    "A Year of Beans",
    "The Wool Tax",
    "Alder Cross in Pictures",
    "Slow Trains East",
    "The Ferry Ledger",
    "Bread Before Dawn",
    "Small Orchards",
    "Kings of the Salt Marsh",
    "Mills of the Alder",
    "North by Postbus",
    "The Ferry Ledger Returns",
    "One Pan Suppers",
    "Small Orchids",
    "The Canal Builders",
    "Our Market Square",
    "Walking the Dykes",
    "Death at the Weighbridge",
    "Pickles and Patience",
    "Hedges for Beginners",
    "The Tin Road",
    "Chapel Lane Remembered",
    "Islands in Winter",
    "The Ninth Lodger",
)

members = [
    Member(
        id=n,
        name=f"{first} {last}",
        card=f"AC-{2000 + 43 * n}",
        email=f"{first}.{last}@post.example".lower(),
        membership=MEMBERSHIPS[n % 4],
        expires=date(2027, 3, 1) + timedelta(9 * n),
        newsletter=n % 5 == 0,
    )
    for n, (first, last) in enumerate(product(FIRST_NAMES, SURNAMES), 1)
]
authors = [Author(id=n, name=name, country=country, born=born) for n, (name, country, born) in enumerate(AUTHORS, 1)]
subjects = [Subject(id=n, name=name) for n, name in enumerate(SUBJECTS, 1)]
books = [
    Book(
        id=n,
        title=title,
        author=authors[n % 7],
        format=FORMATS[2] if n % 7 == 2 else FORMATS[n % 2],
        shelf=f"{'ABCDEF'[n % 6]}{10 + n}",
        copies=1 + n % 4,
        reference_only=n in (4, 22),
        subjects=[subjects[n % 6]],
    )
    for n, title in enumerate(TITLES, 1)
]
loans = [
    Loan(id=n, book=books[n + 4], member=members[2 * n], due=date(2027, 2, 1) + timedelta(n), returned=n % 5 == 0)
    for n in range(1, 15)
]

Record.metadata.create_all(engine)
with Session(engine) as session:
    session.add_all([*members, *authors, *subjects, *books, *loans])
    session.commit()
