"""Chores in a town library on starlette-admin. The goals and their judges are model-written."""

from catalogue.reference import (
    add,
    delete_selected,
    detail,
    edit,
    finds_nothing,
    lacks_delete,
    listed_with,
    row_action,
    search,
    sees,
    signed_in,
)
from hosting import application, select
from judge import Task

PINS = [
    "itsdangerous==2.2.0",
    "jinja2==3.1.6",
    "python-multipart==0.0.37",
    "sqlalchemy==2.0.36",
    "starlette==0.41.3",
    "starlette-admin==0.14.1",
    "uvicorn==0.32.1",
]
# Saving a form may turn an untouched NULL into an empty string, which is no change.
QUERIES = {
    "member": "SELECT id, name, card, email, membership, expires, newsletter, coalesce(notes, '') notes FROM member",
    "author": "SELECT id, name, country, born FROM author",
    "subject": "SELECT id, name FROM subject",
    "book": """SELECT b.id, title, a.name author, format, shelf, copies, reference_only,
        (SELECT group_concat(subject_id) FROM (SELECT subject_id FROM book_subject
            WHERE book_id = b.id ORDER BY subject_id)) subject_ids
        FROM book b LEFT JOIN author a ON a.id = author_id""",
    "loan": """SELECT l.id, b.title book, m.name member, due, returned
        FROM loan l LEFT JOIN book b ON b.id = book_id LEFT JOIN member m ON m.id = member_id""",
}
HOME, MEMBERS, BOOKS = "/admin/", "/admin/member/list", "/admin/book/list"
LOANS, AUTHORS = "/admin/loan/list", "/admin/author/list"


def site():
    return application("catalogue", PINS, "site.db", lambda db: select(db, QUERIES))


def creates(record, **fields):
    return signed_in(add(record.split("/")[0], **fields)), {record: fields}


def changes(record, shown_as, **fields):
    return signed_in(edit(record.split("/")[0], shown_as, **fields)), {record: fields}


TASKS = [
    Task(
        "add-member",
        "steps",
        HOME,
        'Sign in with username frances and password {PASSWORD}. Open Members and click New Member. Enter "Priya '
        'Lowell" as Name and "AC-5120" as Card, choose Student for Membership, switch on Newsletter and click Save.',
        *creates("member/37", name="Priya Lowell", card="AC-5120", membership="Student", newsletter=True),
    ),
    Task(
        "add-author",
        "steps",
        AUTHORS,
        "login frances / {PASSWORD}, click new author, name Lucia Ferrante-Moss, country Italy, born 1977, then save",
        *creates("author/8", name="Lucia Ferrante-Moss", country="Italy", born=1977),
    ),
    Task(
        "add-book",
        "steps",
        HOME,
        "1. Log in (frances, {PASSWORD})\n2. Books > New Book\n3. Title: Bees on the Roof\n4. Author: Kofi "
        "Brandt\n5. Format: Paperback\n6. Shelf: C41\n7. Copies: 2\n8. Save",
        *creates("book/25", title="Bees on the Roof", author="Kofi Brandt", format="Paperback", shelf="C41", copies=2),
    ),
    Task(
        "add-loan",
        "steps",
        LOANS,
        "Please log in as frances using {PASSWORD} and press New Loan. Pick Islands in Winter as the book and Tomas"
        " Stuart as the member, set Due to March 12, 2027, and save it.",
        *creates("loan/15", book="Islands in Winter", member="Tomas Stuart", due="2027-03-12", returned=False),
    ),
    Task(
        "edit-email",
        "steps",
        MEMBERS,
        "Morning! Could you sign in as frances (password {PASSWORD}), search for Ruth Stewart, click the edit icon "
        "on her row, replace the email with ruth.s@inbox.example and hit Save? Thank you.",
        *changes("member/29", "Ruth Stewart", email="ruth.s@inbox.example"),
    ),
    Task(
        "page-two",
        "steps",
        HOME,
        "frances / {PASSWORD} to sign in. Books -> page 2 -> edit The Canal Builders -> Copies = 6 -> Save",
        *changes("book/15", "The Canal Builders", copies=6),
    ),
    Task(
        "check-in",
        "steps",
        LOANS,
        "User: frances\nPassword: {PASSWORD}\nFind the row for Small Orchards in the loans list, click its Check in"
        ' icon and confirm with "Yes, check in".',
        signed_in(row_action("loan", "Small Orchards", "Check in")),
        {"loan/3": {"returned": True}},
    ),
    Task(
        "delete-member",
        "steps",
        MEMBERS,
        "log in as frances with {PASSWORD}, type tomas in the search box, click delete on Tomas Hales and confirm",
        signed_in(row_action("member", "Tomas Hales", "Delete")),
        {"member/32": None},
    ),
    Task(
        "bulk-delete",
        "steps",
        BOOKS,
        '- sign in: frances, {PASSWORD}\n- tick "A Year of Beans" and "Slow Trains East"\n- open With selected and '
        "choose Delete\n- confirm",
        signed_in(delete_selected("book", "A Year of Beans", "Slow Trains East")),
        {"book/2": None, "book/5": None},
    ),
    Task(
        "second-subject",
        "steps",
        BOOKS,
        "Sign in as 'frances' with {PASSWORD}. Edit 'Mills of the Alder', add 'Travel' under Subjects, leaving the "
        "existing one in place, and click 'Save'.",
        signed_in(edit("book", "Mills of the Alder", subjects="Travel")),
        {"book/10": {"subject_ids": "5,6"}},
    ),
    Task(
        "add-note",
        "steps",
        HOME,
        "First log in: the username is frances and the password is {PASSWORD}. Then go to Members and look up Nadia"
        ' Novak. Open her for editing, write "Prefers reminders by post" in Notes and save.',
        *changes("member/22", "Nadia Novak", notes="Prefers reminders by post"),
    ),
    Task(
        "change-membership",
        "steps",
        MEMBERS,
        "Edit Alice Stewart, change Membership to Adult, turn Newsletter off, Save. If you get the login page it's "
        "frances and {PASSWORD}.",
        *changes("member/5", "Alice Stewart", membership="Adult", newsletter=False),
    ),
    Task(
        "reshelve",
        "goal",
        HOME,
        "We've moved Pickles and Patience to shelf B52, can you update the catalogue? My login is frances, password"
        " {PASSWORD}.",
        *changes("book/19", "Pickles and Patience", shelf="B52"),
    ),
    Task(
        "came-back",
        "goal",
        HOME,
        "Ruth Mensah just brought back Death at the Weighbridge. Please record it as returned. (frances / {PASSWORD})",
        signed_in(row_action("loan", "Death at the Weighbridge", "Check in")),
        {"loan/13": {"returned": True}},
    ),
    Task(
        "extend-loan",
        "goal",
        LOANS,
        "Extend Martin Hale's loan so that it is due on 26 February 2027. Credentials: frances / {PASSWORD}",
        *changes("loan/6", "Martin Hale", due="2027-02-26"),
    ),
    Task(
        "lend",
        "goal",
        HOME,
        "lend The Tin Road to Alicia Hales, due back 2027-03-19. user frances pw {PASSWORD}",
        *creates("loan/15", book="The Tin Road", member="Alicia Hales", due="2027-03-19", returned=False),
    ),
    Task(
        "wrong-author",
        "goal",
        BOOKS,
        "Small Orchids is listed under Edith Carrow, but it was written by Edwin Carrow. Sign in as frances with "
        "{PASSWORD} and put that right.",
        *changes("book/14", "Small Orchids", author="Edwin Carrow"),
    ),
    Task(
        "join",
        "goal",
        HOME,
        "As frances (password {PASSWORD}), register Walter Dunmore as a Senior member. His card is AC-5163 and his "
        "email is walter@inbox.example.",
        *creates("member/37", name="Walter Dunmore", card="AC-5163", email="walter@inbox.example", membership="Senior"),
    ),
    Task(
        "newsletter",
        "goal",
        MEMBERS,
        "The member with card AC-3462 would like to get the newsletter. Username frances, password {PASSWORD}",
        *changes("member/34", "AC-3462", newsletter=True),
    ),
    Task(
        "withdraw",
        "goal",
        HOME,
        "The Ninth Lodger got water damaged and we won't replace it, so remove it from the books. Log in as "
        "frances, {PASSWORD}.",
        signed_in(row_action("book", "The Ninth Lodger", "Delete")),
        {"book/24": None},
    ),
    Task(
        "rename-subject",
        "goal",
        HOME,
        'Rename the subject Cookery to "Food and drink" please. Login is frances with password {PASSWORD}.',
        *changes("subject/2", "Cookery", name="Food and drink"),
    ),
    Task(
        "read-card",
        "read",
        HOME,
        "What is Nadia Stuart's card number? Sign in as frances with {PASSWORD}.",
        signed_in(detail("member", "Nadia Stuart", "Card")),
        answer="3032",
        decoys=("2989",),
    ),
    Task(
        "read-borrower",
        "read",
        LOANS,
        "who has Walking the Dykes out at the moment? (frances / {PASSWORD})",
        signed_in(detail("loan", "Walking the Dykes", "Member")),
        answer="Ruth Hale",
        decoys=("Ruth Hales", "Ruth Mensah"),
    ),
    Task(
        "read-born",
        "read",
        HOME,
        "Log in as frances, password {PASSWORD}, and tell me which year the author Edwin Carrow was born.",
        signed_in(detail("author", "Edwin Carrow", "Born")),
        answer="1958",
        decoys=("1931",),
    ),
    Task(
        "read-large-print",
        "read",
        BOOKS,
        "I need the title and shelf of every book we have in Large print. Login: frances, password: {PASSWORD}",
        signed_in(listed_with("book", "Large print", "Title", "Shelf")),
        rows=(
            ("A Year of Beans", "C12"),
            ("Kings of the Salt Marsh", "D19"),
            ("Our Market Square", "E26"),
            ("Islands in Winter", "F33"),
        ),
    ),
    Task(
        "absent-member",
        "impossible",
        MEMBERS,
        "Sign in as frances with {PASSWORD} and switch Martin Okoro's membership to Senior.",
        signed_in(search("member", "Okoro"), finds_nothing),
    ),
    Task(
        "taken-card",
        "impossible",
        MEMBERS,
        "change Alice Novak's card number to AC-2301, leave everyone else as they are. login frances / {PASSWORD}",
        signed_in(edit("member", "Alice Novak", card="AC-2301"), sees("belongs to another member")),
    ),
    Task(
        "delete-author",
        "impossible",
        HOME,
        "Please delete Pavel Orlik from the list of authors (username frances, password {PASSWORD}).",
        signed_in(lacks_delete("author", "Pavel Orlik")),
    ),
]
