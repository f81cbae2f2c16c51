"""The starlette-admin pages, and the login that guards them."""

from catalogue.models import FORMATS, MEMBERSHIPS, Author, Book, Loan, Member, Subject
from judge import PASSWORD
from sqlalchemy import select
from starlette_admin import EnumField, row_action
from starlette_admin.auth import AdminUser, AuthProvider
from starlette_admin.contrib.sqla import ModelView
from starlette_admin.exceptions import ActionFailed, FormValidationError, LoginFailed


class StaffLogin(AuthProvider):
    async def login(self, username, password, remember_me, request, response):
        if (username, password) != ("frances", PASSWORD):
            raise LoginFailed("Wrong username or password.")
        request.session["user"] = username
        return response

    async def is_authenticated(self, request):
        return "user" in request.session

    def get_admin_user(self, request):
        return AdminUser(username=request.session["user"])

    async def logout(self, request, response):
        request.session.clear()
        return response


class Members(ModelView):
    fields = (
        "id",
        "name",
        "card",
        "email",
        EnumField("membership", choices=MEMBERSHIPS),
        "expires",
        "newsletter",
        "notes",
    )
    exclude_fields_from_list = ("email", "notes")

    async def validate(self, request, data):
        holder = request.state.session.scalar(select(Member).where(Member.card == data["card"]))
        if holder and str(holder.id) != request.path_params.get("pk"):
            raise FormValidationError({"card": "This card belongs to another member."})
        await super().validate(request, data)


class Books(ModelView):
    fields = (
        "id",
        "title",
        "author",
        EnumField("format", choices=FORMATS),
        "shelf",
        "copies",
        "reference_only",
        "subjects",
    )
    exclude_fields_from_list = ("subjects",)


class Authors(ModelView):
    fields = ("id", "name", "country", "born")

    def can_delete(self, request):
        return False


class Subjects(ModelView):
    fields = ("id", "name")


class Loans(ModelView):
    fields = ("id", "book", "member", "due", "returned")
    row_actions = ("view", "edit", "check_in", "delete")

    def get_search_query(self, request, term):
        # A loan has no text of its own for the stock search to look in.
        return Loan.book.has(Book.title.icontains(term)) | Loan.member.has(Member.name.icontains(term))

    @row_action(
        name="check_in",
        text="Check in",
        confirmation="Mark this loan as returned?",
        icon_class="fa-solid fa-circle-check",
        submit_btn_text="Yes, check in",
    )
    async def check_in(self, request, pk):
        loan = await self.find_by_pk(request, pk)
        if loan.returned:
            raise ActionFailed("This loan has already been returned.")
        loan.returned = True
        request.state.session.commit()
        return "The book was checked in."


VIEWS = (
    Members(Member, label="Members"),
    Books(Book, label="Books"),
    Loans(Loan, label="Loans"),
    Authors(Author, label="Authors"),
    Subjects(Subject, label="Subjects"),
)
