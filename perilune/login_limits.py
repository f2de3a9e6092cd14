"""Limits on signing in, signing up and resetting a password.

Thousands of people can share an address, so its limits are wide and those on an account are tight.
A browser that has been inside an account is counted apart, so strangers cannot lock its owner out.
"""

# mypy: allow-subclassing-any

import hashlib
import math
import unicodedata
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from allauth.account.utils import filter_users_by_email, filter_users_by_username
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare, salted_hmac

from accounts.adapters import AccountAdapter
from accounts.models import User
from competition.errors import OverLimit
from perilune import rates
from perilune.errors import error_response
from perilune.proxies import client_address, client_network

COOKIE = "known_browser"
KNOWN_FOR = timedelta(days=365)
# On one account, from all unknown browsers together.
TRIES_AN_HOUR = 100
# For each of the people behind one address.
_SHARES_AN_HOUR = {"sign-in": 2, "sign-up": 1, "reset": 0.2}
_FORMS = {
    "account_signup": "sign-up",
    "socialaccount_signup": "sign-up",
    "account_reset_password": "reset",
}
_NEW_MARK = "perilune.known_browser"


class LimitedAdapter(AccountAdapter):
    def get_client_ip(self, request: HttpRequest) -> str:
        return client_address(request.META)

    def pre_authenticate(self, request: HttpRequest, **credentials: Any) -> None:
        """allauth counts wrong passwords by `username`, so that is given as who is guessing."""
        login = credentials.get("username") or credentials.get("email") or ""
        if mark := _known_mark(request, login):
            super().pre_authenticate(request, username=mark)
            return
        _count_address(request, "sign-in")
        account = _one_spelling(login)
        super().pre_authenticate(request, username=f"{account} {client_network(request.META)}")
        if rates.take(f"account:{account}", TRIES_AN_HOUR / 3600, TRIES_AN_HOUR):
            raise self.validation_error("too_many_login_attempts")

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        request.META[_NEW_MARK] = _mark(user)

    def set_password(self, user: User, password: str) -> None:
        super().set_password(user, password)
        self.request.META[_NEW_MARK] = _mark(user)


class LoginLimits:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self._get_response(request)
        if mark := request.META.get(_NEW_MARK):
            response.set_cookie(
                COOKIE,
                mark,
                max_age=KNOWN_FOR,
                path="/accounts/",
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )
        return response

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        action = request.resolver_match and _FORMS.get(request.resolver_match.view_name)
        # Django's form views take a PUT as they take a POST.
        if action and request.method not in ("GET", "HEAD"):
            try:
                _count_address(request, action)
            except OverLimit as error:
                return error_response(request, error)
        return None


def _count_address(request: HttpRequest, action: str) -> None:
    an_hour = math.ceil(settings.PEOPLE_PER_ADDRESS * _SHARES_AN_HOUR[action])
    if wait := rates.take(f"{action}:{client_network(request.META)}", an_hour / 3600, an_hour):
        seconds = math.ceil(wait)
        message = f"Too many tries have come from your network. Try again in {seconds} s."
        raise OverLimit("too_many_tries", message, seconds)


def _one_spelling(login: str) -> str:
    """The database takes several spellings for one name, and they must share their tries."""
    letters = unicodedata.normalize("NFKD", login).upper().casefold()
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return hashlib.sha256(plain.encode(errors="replace")).hexdigest()


def _mark(user: User) -> str:
    """It changes with the password, so someone who once knew that loses it."""
    return salted_hmac(COOKIE, f"{user.pk} {user.password}", algorithm="sha256").hexdigest()


def _known_mark(request: HttpRequest, login: str) -> str | None:
    if mark := request.COOKIES.get(COOKIE):
        users = [*filter_users_by_username(login), *filter_users_by_email(login)]
        # Otherwise an account that claims another's address would earn tries at that one.
        if len(set(users)) == 1 and constant_time_compare(mark, _mark(users[0])):
            return mark
    return None
