from django.db import models
from django.http import HttpResponse
from django.utils.html import format_html
from wagtail.fields import RichTextField
from wagtail.models import Page


class Venue(models.Model):
    name = models.CharField(max_length=80, unique=True)
    capacity = models.PositiveIntegerField()
    step_free = models.BooleanField("step-free access", default=False)

    def __str__(self):
        return self.name


class Tutor(models.Model):
    SUBJECTS = ("Ceramics", "Dance", "Drawing", "Music", "Printmaking")

    name = models.CharField(max_length=80)
    email = models.EmailField(unique=True)
    subject = models.CharField(max_length=20, choices=[(name, name) for name in SUBJECTS])
    hourly_rate = models.PositiveIntegerField(default=30)
    available = models.BooleanField(default=True)

    def __str__(self):
        return self.name


class TitleOnly:
    """The chores are all in the admin, so the public site is bare."""

    preview_modes = ()

    def serve(self, request):
        return HttpResponse(format_html("<h1>{}</h1>", self.title))


class Section(TitleOnly, Page):
    is_creatable = False
    subpage_types = ("cms.Event",)


class Event(TitleOnly, Page):
    date = models.DateField()
    price = models.PositiveIntegerField("ticket price", default=0)
    venue = models.ForeignKey(Venue, null=True, blank=True, on_delete=models.PROTECT)
    description = RichTextField(blank=True)

    content_panels = (*Page.content_panels, "date", "price", "venue", "description")
    subpage_types = ()
