import os
from pathlib import Path

SITE_DIR = Path(os.environ["SITE_DIR"])
SECRET_KEY = "throwaway"
ALLOWED_HOSTS = ["127.0.0.1"]
ROOT_URLCONF = "cms.urls"
WAGTAIL_APPS = ("contrib.redirects", "sites", "users", "snippets", "documents", "images", "search", "admin")
DJANGO_APPS = ("auth", "contenttypes", "sessions", "messages", "staticfiles")
INSTALLED_APPS = [
    "cms",
    *(f"wagtail.{name}" for name in WAGTAIL_APPS),
    "wagtail",
    "taggit",
    "django_filters",
    *(f"django.contrib.{name}" for name in DJANGO_APPS),
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": PROCESSORS},
    }
]
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": SITE_DIR / "site.db",
        "OPTIONS": {"transaction_mode": "IMMEDIATE"},
    }
}
CACHES = {"default": {"BACKEND": "django.core.cache.backends.dummy.DummyCache"}}  # Nothing outlives a reset.
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
TIME_ZONE = "UTC"
STATIC_URL = "/static/"
MEDIA_URL = "/media/"
MEDIA_ROOT = SITE_DIR / "files"
WAGTAIL_SITE_NAME = "Quayside Arts"
WAGTAILADMIN_BASE_URL = "http://127.0.0.1"
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
WAGTAIL_AUTOSAVE_INTERVAL = 0
