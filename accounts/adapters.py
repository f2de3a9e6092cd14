"""Where signing in differs from allauth's defaults.

An unverified address is only a claim, and an install with no mail server collects many. Once mail
is set, a claim keeps nobody from the address, and the address gives nobody the account.
"""

# allauth ships no types, so its classes and what they return are Any.
# mypy: allow-subclassing-any, no-warn-return-any

import logging
import time
from contextlib import suppress
from typing import Any

import requests
from allauth.account import app_settings, forms, stages
from allauth.account.adapter import DefaultAccountAdapter, get_adapter
from allauth.account.authentication import get_authentication_records
from allauth.account.models import EmailAddress
from allauth.account.utils import filter_users_by_email, get_next_redirect_url, has_verified_email
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount import forms as provider_forms
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.helpers import render_authentication_error
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ValidationError
from django.core.mail.message import sanitize_address
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import urlencode

log = logging.getLogger(__name__)


def has_mail() -> bool:
    return settings.ACCOUNT_EMAIL_VERIFICATION == "mandatory"


def _in_use(user: Any) -> bool:
    """An account that nobody has been inside holds nothing to take over."""
    return user is not None and user.last_login is not None


def _is_taken(email: str) -> bool:
    # With no mail, nobody can prove an address, so the first to claim it keeps it.
    if has_mail():
        return bool(EmailAddress.objects.is_verified(email))
    return bool(filter_users_by_email(email))


class VerifyNewAccounts(stages.EmailVerificationStage):
    """Lets in an account from before there was mail, whose address may need correcting."""

    def handle(self) -> Any:
        return (None, True) if _in_use(self.login.user) else super().handle()


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "duplicate_email": "You have already given this address.",
        "email_password_mismatch": "The address or the password is wrong.",
        "email_taken": "Another account has this address.",
        "enter_current_password": "This is not your current password.",
        "username_password_mismatch": "The username or the password is wrong.",
        "username_taken": "Another account has this username.",
    }

    def clean_email(self, email: str) -> str:
        """Django's validator lets through some domains that its mailer then refuses."""
        try:
            if email:
                sanitize_address(email, "utf-8")
        except ValueError:
            raise ValidationError("Enter a valid email address.") from None
        return email

    def get_login_stages(self) -> list[str]:
        return [f"{__name__}.VerifyNewAccounts", "allauth.mfa.stages.AuthenticateStage"]

    def post_login(self, request: HttpRequest, user: Any, **details: Any) -> HttpResponse:
        if has_mail() and not has_verified_email(user):
            messages.warning(
                request, "Confirm your e-mail address, or you cannot reset a password."
            )
            details["redirect_url"] = details["redirect_url"] or reverse("account_email")
        return super().post_login(request, user, **details)

    def get_email_confirmation_url(self, request: HttpRequest, emailconfirmation: Any) -> str:
        if request.user.is_authenticated:
            onward = reverse("account_email")
        else:  # For a link opened in another browser, which has to sign in.
            goal = get_next_redirect_url(request)
            onward = reverse("account_login", query={"next": goal} if goal else None)
        link = super().get_email_confirmation_url(request, emailconfirmation)
        return f"{link}?{urlencode({'next': onward})}"

    def confirm_email(self, request: HttpRequest, email_address: EmailAddress) -> bool:
        # Otherwise a mistyped address would hand the account to whoever reads that mailbox.
        if _in_use(email_address.user) and request.user != email_address.user:
            messages.info(request, "Sign in to confirm the address.")
            raise ImmediateHttpResponse(redirect_to_login(request.get_full_path()))
        return super().confirm_email(request, email_address)

    def can_delete_email(self, email_address: EmailAddress) -> bool:
        return not (email_address.primary or email_address.verified)

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        if has_mail() and email.endswith(".invalid"):
            return
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:
            log.warning("A mail could not be sent (%s).", type(error).__name__)
            page = TemplateResponse(self.request, "account/mail_failed.html", status=503)
            raise ImmediateHttpResponse(page) from error

    def send_notification_mail(
        self,
        template_prefix: str,
        user: Any,
        context: dict[str, Any] | None = None,
        email: str | None = None,
    ) -> None:
        if has_mail() and has_verified_email(user):
            with suppress(ImmediateHttpResponse):  # The change is made, with or without the mail.
                super().send_notification_mail(template_prefix, user, context, email)

    def is_reauthentication_required(self, *, app: str, **kwargs: Any) -> bool:
        """Having just signed in is proof enough."""
        since = time.time() - app_settings.REAUTHENTICATION_TIMEOUT
        records = get_authentication_records(self.request, self.request.user)
        return all(record["at"] < since for record in records)

    def get_reauthentication_methods(self, user: Any) -> list[dict[str, Any]]:
        """Someone with no password and no second factor signs in with their provider again."""
        if (methods := super().get_reauthentication_methods(user)) or not user.is_authenticated:
            return methods
        return [
            {"id": each.sub_id, "description": each.name, "url": each.get_login_url(self.request)}
            for each in ProviderAdapter().list_providers(self.request)
            if user.socialaccount_set.filter(provider=each.sub_id).exists()
        ]


class ProviderAdapter(DefaultSocialAccountAdapter):
    error_messages = DefaultSocialAccountAdapter.error_messages | {
        "no_password": "Set a password first. With no password, this is your only way in.",
    }

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: Any,
        error: Any = None,
        exception: Exception | None = None,
        extra_context: Any = None,
    ) -> None:
        if exception:
            log.warning("A provider's sign-in failed: %.300r", exception)

    def get_requests_session(self) -> requests.Session:
        """allauth handles a provider's failure everywhere but in OIDC discovery."""
        session: requests.Session = super().get_requests_session()
        get = session.get

        def checked(url: str, **options: Any) -> requests.Response:
            if "/.well-known/" not in url:
                return get(url, **options)
            try:
                response = get(url, **options)
                response.json()["authorization_endpoint"]
            except (requests.RequestException, KeyError, TypeError) as error:
                page = render_authentication_error(self.request, None, exception=error)
                raise ImmediateHttpResponse(page) from error
            return response

        session.get = checked  # type: ignore[method-assign, assignment]
        return session


class SignupForm(forms.SignupForm):
    def validate_unique_email(self, value: str) -> str:
        # With mail, only the address's owner is told that it is taken.
        self.account_already_exists = _is_taken(value)
        if self.account_already_exists and not has_mail():
            raise get_adapter().validation_error("email_taken")
        return value


class ProviderSignupForm(provider_forms.SignupForm):
    def validate_unique_email(self, value: str) -> str:
        offered = [each for each in self.sociallogin.email_addresses if each.email == value]
        self.sociallogin.email_addresses = offered  # An account has one address.
        self.account_already_exists = _is_taken(value)
        vouched_for = any(each.verified for each in offered)
        if self.account_already_exists and (vouched_for or not has_mail()):
            raise ProviderAdapter().validation_error("email_taken", self.sociallogin.provider.name)
        return value


class ChangeAddressForm(forms.AddEmailForm):
    has_mail = staticmethod(has_mail)

    def clean_email(self) -> str:
        email = super().clean_email()
        if not has_mail() and _is_taken(email):
            raise get_adapter().validation_error("email_taken")
        return email

    def save(self, request: HttpRequest) -> Any:
        if has_mail():
            return super().save(request)
        with transaction.atomic():
            EmailAddress.objects.filter(user=self.user).delete()
            address = EmailAddress(user=self.user, email=self.cleaned_data["email"])
            address.set_as_primary()
        messages.success(request, "Your address is changed.")
        return address


class ResetForm(forms.ResetPasswordForm):
    users: list[Any]
    has_mail = staticmethod(has_mail)

    def clean_email(self) -> str:
        email = super().clean_email()
        if has_mail():
            self.users = [u for u in self.users if not _in_use(u) or has_verified_email(u, email)]
        return email

    def save(self, request: HttpRequest, **kwargs: Any) -> str:
        email = super().save(request, **kwargs)
        told = {"email": email, "has_mail": has_mail()}
        get_adapter().add_message(request, messages.INFO, "account/messages/reset_sent.txt", told)
        return email
