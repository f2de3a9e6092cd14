"""A Django project with the default middleware and two views, which do the least that one can."""

import os

import django
import environ
from django.conf import settings

settings.configure(
    SECRET_KEY="floor",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    DATABASES={"default": environ.Env().db() | {"CONN_MAX_AGE": None}},
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes"],
    MIDDLEWARE=[
        "django.middleware.security.SecurityMiddleware",
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "django.middleware.clickjacking.XFrameOptionsMiddleware",
    ],
)
django.setup()

from django.core.cache import cache  # noqa: E402
from django.core.wsgi import get_wsgi_application  # noqa: E402
from django.db import models  # noqa: E402
from django.http import HttpResponse  # noqa: E402
from django.urls import path  # noqa: E402
from rest_framework import decorators, response, serializers  # noqa: E402


class Team(models.Model):
    name = models.TextField()
    entries = models.IntegerField()
    baseline = models.BooleanField()

    class Meta:
        app_label = "competition"


class TeamSerializer(serializers.ModelSerializer):
    class Meta:
        model = Team
        fields = ["id", "name", "entries", "baseline"]


def cached(request, size):
    return HttpResponse(cache.get_or_set(str(size), lambda: os.urandom(size)))


@decorators.api_view()
def listed(request):
    return response.Response(TeamSerializer(Team.objects.order_by("id")[:50], many=True).data)


urlpatterns = [path("cached/<int:size>", cached), path("listed", listed)]
application = get_wsgi_application()
