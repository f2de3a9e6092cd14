"""On a public site, whoever can see hidden data or move prizes must have a second factor."""

# mypy: allow-subclassing-any, no-warn-return-any

import time
from collections.abc import Callable

from allauth.account.authentication import get_authentication_records
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.forms import ActivateTOTPForm
from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from accounts.models import User
from competition.errors import NotAllowed
from competition.models.rounds import WITH_HIDDEN_DATA
from perilune import stored_keys
from perilune.errors import Unavailable

_FIRST_CODE_AT = "first_code_at"
_SAVING_SECONDS = 120  # From checking the first code to storing its key, on any machine's clock.
_ON_THE_WAY = (
    *("mfa_activate_totp", "mfa_reauthenticate", "account_reauthenticate", "account_logout"),
    "account_confirm_email",
    # Someone with no password proves who they are through their provider.
    *("github_login", "github_callback", "openid_connect_login", "openid_connect_callback"),
)


def is_required(user: User) -> bool:
    return bool(settings.IS_PUBLIC) and (
        user.is_organizer or user.is_admin or user.roles.filter(level__in=WITH_HIDDEN_DATA).exists()
    )


def how_to_set_up() -> str:
    return f"Sign in and set it up at {settings.SITE_ADDRESS}{reverse('mfa_activate_totp')}"


def require_for_token(user: User) -> None:
    if is_required(user) and not _app_of(user):
        raise NotAllowed(
            "two_factor_required",
            f"An organizer's tokens work once two-factor sign-in is on. {how_to_set_up()}",
        )


def _app_of(user: User) -> Authenticator | None:
    return Authenticator.objects.filter(user=user, type=Authenticator.Type.TOTP).first()


class RequireSecondFactor:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self._get_response(request)

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        route = request.resolver_match
        if not settings.IS_PUBLIC or not route or route.namespace == "api":  # It has no sessions.
            return None
        user = request.user
        if route.view_name in _ON_THE_WAY or not isinstance(user, User) or not is_required(user):
            return None
        if (app := _app_of(user)) is None:
            onward: HttpResponse = redirect("mfa_activate_totp")
        elif _gave_a_code(request, since=app.created_at.timestamp() - _SAVING_SECONDS):
            return None
        else:  # A session from before the second factor has shown only a password.
            goal = "/" if "HX-Request" in request.headers else request.get_full_path()
            onward = redirect_to_login(goal, "mfa_reauthenticate")
        if "HX-Request" in request.headers:
            return HttpResponseClientRedirect(onward["Location"])
        return onward


def _gave_a_code(request: HttpRequest, since: float) -> bool:
    records = get_authentication_records(request, request.user)
    moments = [record["at"] for record in records if record["method"] == "mfa"]
    return max([request.session.get(_FIRST_CODE_AT, 0), *moments]) >= since


class SetUpForm(ActivateTOTPForm):
    def is_required(self) -> bool:
        return is_required(self.user)

    def clean_code(self) -> str:
        code = super().clean_code()
        SecondFactorAdapter().request.session[_FIRST_CODE_AT] = time.time()
        return code


class SecondFactorAdapter(DefaultMFAAdapter):
    error_messages = DefaultMFAAdapter.error_messages | {
        "cannot_delete_authenticator": (
            "Organizers must keep two-factor sign-in on. To move it to another phone, "
            "ask the site's operator to reset it."
        ),
    }

    def can_delete_authenticator(self, authenticator: Authenticator) -> bool:
        return not is_required(authenticator.user)

    def encrypt(self, text: str) -> str:
        return stored_keys.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        if (text := stored_keys.decrypt(encrypted_text)) is None:
            raise Unavailable(
                "unreadable_key",
                "The server cannot read your two-factor key. Ask its operator to run "
                "perilune doctor.",
            )
        return text
