"""The Flask-Admin pages, behind a login."""

from admin.models import Course, Instrument, Pupil, Teacher
from flask import redirect, request, session, url_for
from flask_admin import AdminIndexView, expose
from flask_admin.actions import action
from flask_admin.contrib.sqla import ModelView
from judge import PASSWORD


class Home(AdminIndexView):
    @expose("/", methods=["GET", "POST"])
    def index(self):
        if (request.form.get("username"), request.form.get("password")) == ("imogen", PASSWORD):
            session["user"] = "imogen"
            return redirect(session.pop("wanted", self.url))
        return self.render("home.html")


class Guarded(ModelView):
    can_view_details = True
    column_default_sort = "name"
    column_searchable_list = ("name",)

    def is_accessible(self):
        return "user" in session

    def inaccessible_callback(self, name, **kwargs):
        session["wanted"] = request.full_path
        return redirect(url_for("admin.index"))


class Teachers(Guarded):
    can_delete = False
    create_modal = edit_modal = True


class Courses(Guarded):
    column_list = form_columns = ("name", "teacher", "room", "starts", "places")
    column_editable_list = ("places",)


class Pupils(Guarded):
    column_list = ("name", "town", "level", "bursary")
    column_details_list = form_columns = ("name", "town", "phone", "level", "bursary", "courses", "notes")
    column_filters = ("town", "level", "bursary")

    @action("bursary", "Award bursary", "Award a bursary to the selected pupils?")
    def award_bursary(self, ids):
        Pupil.query.filter(Pupil.id.in_(ids)).update({"bursary": True})
        self.session.commit()


class Instruments(Guarded):
    column_list = form_columns = ("name", "serial", "condition", "borrower")
    column_searchable_list = ("name", "serial")
    column_filters = ("condition",)


VIEWS = (
    (Pupils, Pupil, "Pupils", "People"),
    (Teachers, Teacher, "Teachers", "People"),
    (Courses, Course, "Courses", None),
    (Instruments, Instrument, "Instruments", None),
)
