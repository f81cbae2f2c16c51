"""Create the arts centre's database."""

import os
import sys
from datetime import date, timedelta

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from judge import PASSWORD

TUTORS = """Aiko Mori,Alan Reid,Alana Reid,Bea Novak,Carl Jensen,Carla Jensen,Dev Patel,Edith Crane,Femi Ade,Gita Rao,
Hugo Blanc,Ida Berg,Jon Marsh,Jon Marshall,Kira Wolf,Leo Costa,Mina Park,Nils Holm,Olga Petrov,Paul Keane,Quinn Shaw,
Rosa Diaz,Sam Okoye,Tess Ward,Tess Warden,Uma Nair,Viktor Lang,Wren Ellis,Yara Haddad,Zoe Frost"""
VENUES = {"Main Hall": 320, "Studio": 40, "Studio 2": 25, "Boat Shed": 85, "Boat Shed Loft": 18}
EVENTS = ["Jazz Night", "Jazz Night Extra", "Life Drawing", "Poetry Slam", "Winter Fair", "Winter Fair 2024"]
USERS = ["noor Noor Aziz", "dlowe Dan Lowe", "dlowell Dana Lowell", "mbrandt Mia Brandt"]

os.environ["DJANGO_SETTINGS_MODULE"] = "cms.settings"
django.setup()
# The site's own migrations are made on the spot, beside the database.
sys.path.append(str(settings.SITE_DIR))
(settings.SITE_DIR / "cms_migrations").mkdir()
(settings.SITE_DIR / "cms_migrations" / "__init__.py").touch()
settings.MIGRATION_MODULES = {"cms": "cms_migrations"}
call_command("makemigrations", "cms", verbosity=0)
call_command("migrate", verbosity=0)
model = apps.get_model
Section, Event, Tutor, Venue = (model("cms", name) for name in ("Section", "Event", "Tutor", "Venue"))

for row in USERS:
    username, first, last = row.split()
    user = model("auth.User").objects.create_user(
        username, f"{username}@quayside.example", PASSWORD, first_name=first, last_name=last
    )
    user.is_superuser = username == "noor"
    user.save()
    user.groups.add(model("auth.Group").objects.get(name="Editors"))
for i, name in enumerate(map(str.strip, TUTORS.split(","))):
    email = f"{name.lower().replace(' ', '.')}@quayside.example"
    Tutor.objects.create(name=name, email=email, subject=Tutor.SUBJECTS[i % 5], hourly_rate=28 + i)
for name, capacity in VENUES.items():
    Venue.objects.create(name=name, capacity=capacity)
for old in ("/tickets", "/tickets-old", "/whats-on"):
    model("wagtailredirects.Redirect").objects.create(old_path=old, redirect_link="https://quayside.example/events")

home = model("wagtailcore.Page").objects.get(depth=2)
home.title = home.draft_title = "Quayside Arts"
home.save()
events = home.add_child(instance=Section(title="Events"))
for i, title in enumerate(EVENTS):
    event = Event(title=title, date=date(2027, 2, 5) + timedelta(weeks=i), price=8 + 3 * i, venue_id=1, live=False)
    revision = events.add_child(instance=event).save_revision()
    if title != "Poetry Slam":
        revision.publish()
call_command("update_index", verbosity=0)
call_command("rebuild_references_index", verbosity=0)
