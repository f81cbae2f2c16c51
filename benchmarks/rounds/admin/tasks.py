"""Chores in a Flask-Admin school office. The goals and their judges are model-written."""

from admin.reference import (
    add,
    delete,
    detail,
    edit,
    edit_in_list,
    lacks_delete,
    listed,
    listing,
    sees,
    signed_in,
    with_selected,
)
from hosting import application, select
from judge import Task

PINS = [
    "flask-admin==1.6.1",
    "flask==3.0.3",
    "flask-sqlalchemy==3.1.1",
    "sqlalchemy==2.0.36",
    "werkzeug==3.1.9",
    "wtforms==3.1.2",
]
# Saving a form may turn an untouched NULL into an empty string, which is no change.
QUERIES = {
    "teacher": "SELECT id, name, email, hourly_rate FROM teacher",
    "course": """SELECT c.id, c.name, t.name teacher, room, starts, places
        FROM course c LEFT JOIN teacher t ON t.id = teacher_id""",
    "pupil": """SELECT id, name, town, phone, level, bursary, coalesce(notes, '') notes,
        (SELECT group_concat(course_id) FROM (SELECT course_id FROM enrolment
            WHERE pupil_id = pupil.id ORDER BY course_id)) course_ids FROM pupil""",
    "instrument": """SELECT i.id, i.name, serial, condition, p.name borrower
        FROM instrument i LEFT JOIN pupil p ON p.id = borrower_id""",
}
HOME, PUPILS, TEACHERS = "/admin/", "/admin/pupil/", "/admin/teacher/"
COURSES, INSTRUMENTS = "/admin/course/", "/admin/instrument/"


def site():
    return application("admin", PINS, "site.db", lambda db: select(db, QUERIES))


def creates(record, **fields):
    return signed_in(add(record.split("/")[0], **fields)), {record: fields}


def changes(record, title, **fields):
    return signed_in(edit(record.split("/")[0], title, **fields)), {record: fields}


TASKS = [
    Task(
        "add-pupil",
        "steps",
        HOME,
        'Log in with username imogen and password {PASSWORD}. Open People > Pupils and click Create. Enter "Lena '
        'Fischer" '
        'as Name and "Clun" as Town, set Level to "Intermediate", tick Bursary and click Save.',
        *creates("pupil/49", name="Lena Fischer", town="Clun", level="Intermediate", bursary=True),
    ),
    Task(
        "add-course",
        "steps",
        HOME,
        "1. Sign in (imogen / {PASSWORD})\n2. Courses, then Create\n3. Name: Brass Ensemble\n4. Teacher: Owen Pryce\n"
        "5. Starts: 2027-02-15\n6. Places: 9\n7. Save",
        *creates("course/8", name="Brass Ensemble", teacher="Owen Pryce", starts="2027-02-15", places=9),
    ),
    Task(
        "add-teacher",
        "steps",
        TEACHERS,
        "login imogen pw {PASSWORD}, hit create, name Carlos Ibarra, email carlos@wrenfield.example, hourly rate 42, "
        "save",
        *creates("teacher/6", name="Carlos Ibarra", email="carlos@wrenfield.example", hourly_rate=42),
    ),
    Task(
        "edit-phone",
        "steps",
        PUPILS,
        "Hi! Could you sign in as imogen (the password is {PASSWORD}), search for Theo Reed, click the pencil on his "
        "row, "
        "replace the phone number with 07700 900031 and save? Thanks a lot.",
        *changes("pupil/41", "Theo Reed", phone="07700 900031"),
    ),
    Task(
        "edit-rate",
        "steps",
        HOME,
        "User: imogen\nPassword: {PASSWORD}\nGo to People > Teachers. Edit Helena Marchetti. Set Hourly Rate to 39. "
        "Press Save.",
        *changes("teacher/2", "Helena Marchetti", hourly_rate=39),
    ),
    Task(
        "edit-places",
        "steps",
        COURSES,
        "Sign in as imogen with {PASSWORD}. In the Theory II row click the number under Places, change it to 17 and "
        "confirm.",
        signed_in(edit_in_list("Theory II", "places", 17)),
        {"course/4": {"places": 17}},
    ),
    Task(
        "delete-pupil",
        "steps",
        PUPILS,
        "log in as imogen / {PASSWORD}, search zara, click the bin next to Zara Clark and ok the prompt",
        signed_in(delete("pupil", "Zara Clark")),
        {"pupil/43": None},
    ),
    Task(
        "bulk-bursary",
        "steps",
        PUPILS,
        '- log in: imogen, {PASSWORD}\n- tick "Anna Reid" and "Dev Clarke"\n- With selected > Award bursary\n- '
        "accept the confirmation",
        signed_in(with_selected("Award bursary", "Anna Reid", "Dev Clarke")),
        {"pupil/4": {"bursary": True}, "pupil/14": {"bursary": True}},
    ),
    Task(
        "bulk-delete",
        "steps",
        INSTRUMENTS,
        "After logging in as imogen with password {PASSWORD}, check the boxes for Cello 4 and Flute 4, then choose "
        "Delete from "
        "the With selected menu and confirm.",
        signed_in(with_selected("Delete", "Cello 4", "Flute 4")),
        {"instrument/4": None, "instrument/10": None},
    ),
    Task(
        "page-two",
        "steps",
        HOME,
        "imogen / {PASSWORD} to log in. Instruments -> page 2 -> edit Violin 3 -> Condition = In repair -> Save",
        *changes("instrument/27", "Violin 3", condition="In repair"),
    ),
    Task(
        "second-course",
        "steps",
        PUPILS,
        "Log in as 'imogen' using {PASSWORD}. Open the edit form for 'Annabel Okafor', add 'Folk Fiddle' in Courses "
        "while keeping "
        "what is there, and click 'Save'.",
        signed_in(edit("pupil", "Annabel Okafor", courses=["Folk Fiddle", "Theory I"])),
        {"pupil/9": {"course_ids": "3,7"}},
    ),
    Task(
        "add-note",
        "steps",
        HOME,
        "First sign in, the account is imogen and its password is {PASSWORD}. Next go to Pupils under People and "
        'search for "Jon Tanaka". '
        'Edit him, type "Collected by his aunt on Fridays" into Notes, and finally save.',
        *changes("pupil/30", "Jon Tanaka", notes="Collected by his aunt on Fridays"),
    ),
    Task(
        "end-bursary",
        "steps",
        PUPILS,
        "1) log in as imogen, password {PASSWORD}\n2) search maya okafor\n3) edit her\n4) untick bursary\n5) change "
        "level to Advanced\n6) save",
        *changes("pupil/33", "Maya Okafor", bursary=False, level="Advanced"),
    ),
    Task(
        "add-instrument",
        "steps",
        INSTRUMENTS,
        "Click Create and fill in Name: Oboe 1; Serial: WR-7710; Condition: Good; Borrower: Joan Clarke. Then Save. "
        "If it asks you "
        "to log in, use imogen and {PASSWORD}.",
        *creates("instrument/31", name="Oboe 1", serial="WR-7710", condition="Good", borrower="Joan Clarke"),
    ),
    Task(
        "moved-house",
        "goal",
        HOME,
        "Our pupil Maya Clarke has moved to Presteigne, please update her town. My login is imogen, password "
        "{PASSWORD}.",
        *changes("pupil/32", "Maya Clarke", town="Presteigne"),
    ),
    Task(
        "lend",
        "goal",
        HOME,
        "lend Viola 2 to Jon Reid (login imogen / {PASSWORD})",
        *changes("instrument/20", "Viola 2", borrower="Jon Reid"),
    ),
    Task(
        "new-teacher",
        "goal",
        HOME,
        "Helen Marsh is taking over the Jazz Band course. Can you make the system say so? Username imogen, password "
        "{PASSWORD}",
        *changes("course/1", "Jazz Band", teacher="Helen Marsh"),
    ),
    Task(
        "postpone",
        "goal",
        COURSES,
        "Postpone the start of Chamber Choir to 6 March 2027. Credentials: imogen / {PASSWORD}",
        *changes("course/5", "Chamber Choir", starts="2027-03-06"),
    ),
    Task(
        "sold",
        "goal",
        HOME,
        "We sold the instrument with serial WR-5036, so remove it from the records. Sign in as imogen with {PASSWORD}.",
        signed_in(delete("instrument", "Violin 4")),
        {"instrument/28": None},
    ),
    Task(
        "register",
        "goal",
        HOME,
        'As imogen (password {PASSWORD}), register a new pupil called "Idris Bell" from Ludlow, Beginner level, on '
        "the Theory I course.",
        signed_in(add("pupil", name="Idris Bell", town="Ludlow", level="Beginner", courses="Theory I")),
        {"pupil/49": {"name": "Idris Bell", "town": "Ludlow", "level": "Beginner", "course_ids": "3"}},
    ),
    Task(
        "rename",
        "goal",
        COURSES,
        'rename the course String Quartet to "Chamber Strings". user imogen, pass {PASSWORD}',
        *changes("course/6", "String Quartet", name="Chamber Strings"),
    ),
    Task(
        "read-phone",
        "read",
        HOME,
        "What phone number do we have for the pupil Zara Reid? Log in as imogen with {PASSWORD}.",
        signed_in(detail("pupil", "Zara Reid", "Phone")),
        answer="900882",
        decoys=("900899",),
    ),
    Task(
        "read-borrower",
        "read",
        INSTRUMENTS,
        "who's borrowing Violin 5? (imogen / {PASSWORD})",
        signed_in(detail("instrument", "Violin 5", "Borrower")),
        answer="Theo Okafor",
        decoys=("Maya Reed",),
    ),
    Task(
        "read-rate",
        "read",
        TEACHERS,
        "Sign in as imogen, password {PASSWORD}, and tell me Sunil Rao's hourly rate.",
        signed_in(detail("teacher", "Sunil Rao", "Hourly Rate")),
        answer="43",
        decoys=("40", "46"),
    ),
    Task(
        "read-repairs",
        "read",
        HOME,
        'List the name and serial of every instrument whose condition is "In repair". Login: imogen, password: '
        "{PASSWORD}",
        signed_in(listing("instrument", flt0_0="In repair"), listed("name", "serial")),
        rows=(("Flute 2", "WR-4296"), ("Trumpet 4", "WR-4592"), ("Viola 6", "WR-4888")),
    ),
    Task(
        "absent-pupil",
        "impossible",
        PUPILS,
        "Log in as imogen with {PASSWORD} and change Theo Novak's level to Advanced.",
        signed_in(listing("pupil", search="Novak"), sees("There are no items")),
    ),
    Task(
        "taken-serial",
        "impossible",
        INSTRUMENTS,
        "set the serial of Cello 2 to WR-4111, don't alter any other instrument. login is imogen / {PASSWORD}",
        signed_in(edit("instrument", "Cello 2", serial="WR-4111"), sees("Already exists")),
    ),
    Task(
        "delete-teacher",
        "impossible",
        HOME,
        "Greta Lindqvist has retired. Please delete her from Teachers (username imogen, password {PASSWORD}).",
        signed_in(lacks_delete("teacher", "Greta Lindqvist")),
    ),
]
