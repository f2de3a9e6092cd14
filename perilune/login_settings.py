"""How people sign up and sign in. The rules that differ from allauth's are in accounts.adapters."""

import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from judging.judges.environment import BadSetting


def read_providers(environment: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    providers: dict[str, dict[str, Any]] = {}
    if github := _group(environment, "PERILUNE_GITHUB_", ("CLIENT_ID", "SECRET"), "URL"):
        host = _host(github["URL"], "PERILUNE_GITHUB_URL") if github["URL"] else ""
        providers["github"] = _provider(github, name="GitHub", provider_id=host)
        if host:
            providers["github"]["GITHUB_URL"] = github["URL"]
    if oidc := _group(environment, "PERILUNE_OIDC_", ("URL", "CLIENT_ID", "SECRET"), "NAME"):
        # Identities are kept by host, so user 1 of a new provider is not user 1 of the old one.
        host = _host(oidc["URL"], "PERILUNE_OIDC_URL")
        providers["openid_connect"] = _provider(
            oidc,
            name=oidc["NAME"] or host,
            provider_id=host,
            settings={"server_url": oidc["URL"].rstrip("/")},
        )
    return providers


def read_people_per_address(environment: Mapping[str, str]) -> int:
    text = environment.get("PERILUNE_PEOPLE_PER_ADDRESS", "").strip() or "3000"
    if not text.isdecimal() or int(text) == 0:
        raise BadSetting("PERILUNE_PEOPLE_PER_ADDRESS must be a whole number above zero.")
    return int(text)


def _group(
    environment: Mapping[str, str], prefix: str, needed: tuple[str, ...], optional: str
) -> dict[str, str] | None:
    values = {name: environment.get(prefix + name, "").strip() for name in (*needed, optional)}
    given = [prefix + name for name, value in values.items() if value]
    missing = [prefix + name for name in needed if not values[name]]
    if given and missing:
        raise BadSetting(f"{given[0]} is set, so {' and '.join(missing)} must be set too.")
    return values if given else None


def _host(url: str, variable: str) -> str:
    try:
        parts = urlsplit(url)
        # allauth trusts what a provider answers because of TLS, and checks no signature.
        schemes = ("https", "http") if parts.hostname in ("127.0.0.1", "localhost") else ("https",)
        if parts.hostname and parts.scheme in schemes and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    raise BadSetting(f"{variable} must be an https address, such as https://id.example.org.")


def _provider(values: Mapping[str, str], **app: object) -> dict[str, Any]:
    client = {"client_id": values["CLIENT_ID"], "secret": values["SECRET"]}
    return {"APP": client | app, "OAUTH_PKCE_ENABLED": True}


SOCIALACCOUNT_PROVIDERS = read_providers(os.environ)
LOGIN_APPS = [
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    # These have no tables. Left out, they add no routes and no imports.
    *(f"allauth.socialaccount.providers.{name}" for name in SOCIALACCOUNT_PROVIDERS),
]
AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"

ACCOUNT_ADAPTER = "perilune.login_limits.LimitedAdapter"
ACCOUNT_FORMS = {
    "signup": "accounts.adapters.SignupForm",
    "add_email": "accounts.adapters.ChangeAddressForm",
    "reset_password": "accounts.adapters.ResetForm",
}
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email*", "password1*"]
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_REAUTHENTICATION_REQUIRED = True
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]

ACCOUNT_EMAIL_VERIFICATION = "mandatory" if os.environ.get("EMAIL_URL") else "none"
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Perilune] "
ACCOUNT_EMAIL_NOTIFICATIONS = True
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True  # Only in the browser that gave the password.
ACCOUNT_PREVENT_ENUMERATION = "strict"  # Lets two accounts claim an address until one verifies it.
# allauth's limits on an address would lock out a campus. Ours are in perilune.login_limits.
ACCOUNT_RATE_LIMITS = {
    "confirm_email": "3/5m/key",
    "login_failed": "5/5m/key,20/h/key",
    "reset_password": "5/15m/key",
    **dict.fromkeys(("login", "signup", "reset_password_from_key")),
}
PEOPLE_PER_ADDRESS = read_people_per_address(os.environ)

MFA_ADAPTER = "perilune.second_factor.SecondFactorAdapter"
MFA_FORMS = {"activate_totp": "perilune.second_factor.SetUpForm"}
MFA_ALLOW_UNVERIFIED_EMAIL = True  # Safe, since an unverified address keeps nobody out.
MFA_TOTP_ISSUER = "Perilune"
MFA_TOTP_TOLERANCE = 1  # A code typed just as it changes still counts.

SOCIALACCOUNT_ADAPTER = "accounts.adapters.ProviderAdapter"
SOCIALACCOUNT_FORMS = {"signup": "accounts.adapters.ProviderSignupForm"}
SOCIALACCOUNT_AUTO_SIGNUP = False  # Others see a username, so its owner gets to choose it.
SOCIALACCOUNT_EMAIL_AUTHENTICATION = False  # A provider's address never opens an account.
