from cms.models import Tutor, Venue
from wagtail.snippets.models import register_snippet
from wagtail.snippets.views.snippets import SnippetViewSet


@register_snippet
class Tutors(SnippetViewSet):
    model = Tutor
    icon = "user"
    add_to_admin_menu = True
    ordering = "name"
    list_display = ("name", "email", "subject", "hourly_rate")
    list_filter = ("subject",)
    search_fields = ("name", "email")
    search_backend_name = None


@register_snippet
class Venues(SnippetViewSet):
    model = Venue
    icon = "home"
    add_to_admin_menu = True
    ordering = "name"
    list_display = ("name", "capacity")
