"""The records of a music school."""

from flask_sqlalchemy import SQLAlchemy

db = SQLAlchemy()
enrolment = db.Table(
    "enrolment", db.Column("pupil_id", db.ForeignKey("pupil.id")), db.Column("course_id", db.ForeignKey("course.id"))
)


class Named(db.Model):
    __abstract__ = True
    id = db.Column(db.Integer, primary_key=True)
    name = db.Column(db.String(80), nullable=False, unique=True)

    def __str__(self):
        return self.name


class Teacher(Named):
    email = db.Column(db.String(80))
    hourly_rate = db.Column(db.Integer)


class Course(Named):
    teacher_id = db.Column(db.ForeignKey("teacher.id"))
    teacher = db.relationship(Teacher)
    room = db.Column(db.String(20))
    starts = db.Column(db.Date)
    places = db.Column(db.Integer)


class Pupil(Named):
    town = db.Column(db.String(40))
    phone = db.Column(db.String(20))
    level = db.Column(db.Enum("Beginner", "Intermediate", "Advanced"))
    bursary = db.Column(db.Boolean, default=False)
    courses = db.relationship(Course, secondary=enrolment)
    notes = db.Column(db.Text)


class Instrument(Named):
    serial = db.Column(db.String(20), unique=True)
    condition = db.Column(db.Enum("Good", "Worn", "In repair"))
    borrower_id = db.Column(db.ForeignKey("pupil.id"))
    borrower = db.relationship(Pupil)
