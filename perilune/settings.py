"""Settings, from the environment. With none set, Perilune needs no outside service."""

import os
import sys
from pathlib import Path

import environ

from judging.judges.environment import read_judges
from perilune.data_folder import secret_key
from perilune.file_settings import *  # noqa: F403
from perilune.login_settings import *  # noqa: F403
from perilune.login_settings import LOGIN_APPS
from perilune.logs import read_logging
from perilune.site_settings import *  # noqa: F403
from perilune.site_settings import SITE_HOST
from perilune.store_settings import *  # noqa: F403
from perilune.store_settings import DATA

DEMO_LOGINS = DATA / "demo-logins.json"
JUDGES = read_judges(os.environ)

PRIVATE_WEBHOOKS = environ.Env().bool("PERILUNE_ALLOW_PRIVATE_WEBHOOKS", False)

DEBUG = False
SECRET_KEY = os.environ.get("PERILUNE_SECRET_KEY") or secret_key(DATA)
# Keys that were replaced. What they signed or encrypted can still be read.
SECRET_KEY_FALLBACKS = os.environ.get("PERILUNE_OLD_SECRET_KEYS", "").split()
METRICS_TOKEN = os.environ.get("PERILUNE_METRICS_TOKEN", "").strip()

INSTALLED_APPS = [
    "perilune.web",  # First, so that its templates replace allauth's.
    "leaderboard",
    "judging",
    "competition",
    "accounts",
    *LOGIN_APPS,
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "perilune.probes.Probes",
    "perilune.observing.RouteNames",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "perilune.revalidating.Revalidation",
    "csp.middleware.CSPMiddleware",
    "perilune.provider_forms.ProviderForms",
    "perilune.middleware.RequestBodies",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "perilune.login_limits.LoginLimits",
    "perilune.second_factor.RequireSecondFactor",
    "perilune.middleware.Refusals",
]
ROOT_URLCONF = "perilune.urls"
CSRF_FAILURE_VIEW = "perilune.errors.stale_form"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "perilune.web.templatetags.actions",
                "perilune.web.templatetags.display",
            ],
        },
    }
]
DATA_UPLOAD_MAX_MEMORY_SIZE = 11 * 2**20  # Above any entry. `perilune.bodies` has the real limits.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
TIME_ZONE = "UTC"
USE_I18N = False
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

_email_url = os.environ.get("EMAIL_URL")
vars().update(environ.Env.email_url_config(_email_url or "consolemail://"))
EMAIL_SUBJECT_PREFIX = "[Perilune] "
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = os.environ.get("PERILUNE_FROM_EMAIL") or f"perilune@{SITE_HOST}"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["perilune.api.auth.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "perilune.api.parsing.AlwaysJSON",
    "DEFAULT_PARSER_CLASSES": [
        "perilune.api.parsing.JSONBody",
        "rest_framework.parsers.MultiPartParser",
        "rest_framework.parsers.FormParser",
    ],
    "EXCEPTION_HANDLER": "perilune.api.errors.handle",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Perilune",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "DESCRIPTION": (Path(__file__).parent / "api/introduction.md").read_text("utf-8"),
    "TAGS": [
        {"name": name}
        for name in (
            *("rounds", "teams", "entering", "results", "news", "prizes", "register", "account"),
            *("organizing", "people", "watching", "rotating", "trust"),
        )
    ],
    "POSTPROCESSING_HOOKS": ["perilune.api.schema.add_shapes"],
    "COMPONENT_SPLIT_REQUEST": True,
    "COMPONENT_SPLIT_PATCH": False,
    "SORT_OPERATIONS": False,
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "/static/perilune/mark.svg",
}

LOGGING = read_logging(os.environ, on_terminal=sys.stderr.isatty())
