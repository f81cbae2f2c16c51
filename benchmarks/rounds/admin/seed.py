"""Fill the school's database. Ids follow the order of the lists."""

from datetime import date, timedelta
from itertools import product

from admin.app import app
from admin.models import Course, Instrument, Pupil, Teacher, db

TEACHERS = ("Helen Marsh", "Helena Marchetti", "Owen Pryce", "Sunil Rao", "Greta Lindqvist")
COURSES = ("Jazz Band", "Junior Jazz Band", "Theory I", "Theory II", "Chamber Choir", "String Quartet", "Folk Fiddle")
FIRST_NAMES = ("Anna", "Annabel", "Dev", "Joan", "Jon", "Maya", "Theo", "Zara")
SURNAMES = ("Clark", "Clarke", "Okafor", "Reid", "Reed", "Tanaka")
TOWNS = ("Ludlow", "Leominster", "Tenbury", "Knighton", "Bewdley")
LEVELS = ("Beginner", "Intermediate", "Advanced")

with app.app_context():
    db.create_all()
    teachers = [
        Teacher(id=n, name=name, email=f"{name.split()[0].lower()}@wrenfield.example", hourly_rate=31 + 3 * n)
        for n, name in enumerate(TEACHERS, 1)
    ]
    courses = [
        Course(
            id=n,
            name=name,
            teacher=teachers[n % 5],
            room=f"Studio {n % 3 + 1}",
            starts=date(2027, 1, 11) + timedelta(n),
            places=6 + 2 * n,
        )
        for n, name in enumerate(COURSES, 1)
    ]
    pupils = [
        Pupil(
            id=n,
            name=" ".join(names),
            town=TOWNS[n % 5],
            phone=f"07700 900{100 + 17 * n}",
            level=LEVELS[n % 3],
            bursary=n % 11 == 0,
            courses=[courses[n % 7]],
        )
        for n, names in enumerate(product(FIRST_NAMES, SURNAMES), 1)
    ]
    instruments = [
        Instrument(
            id=n,
            name=f"{kind} {number}",
            serial=f"WR-{4000 + 37 * n}",
            condition="In repair" if n % 8 == 0 else "Worn" if n % 5 == 0 else "Good",
            borrower=pupils[n + 9] if n % 4 == 1 else None,
        )
        for n, (kind, number) in enumerate(product(("Cello", "Flute", "Trumpet", "Viola", "Violin"), range(1, 7)), 1)
    ]
    db.session.add_all([*teachers, *courses, *pupils, *instruments])
    db.session.commit()
