"""Signing in, in Chromium, on one site with a mail server and both providers."""

import subprocess
import sys
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.steps import audit, follow, press, see, type_in
from tests.support.identity_provider import IdentityProvider, totp
from tests.support.mail_server import MailServer
from tests.support.site import Site

PASSWORD = "a long passphrase"
_FORGET_LOGINS = """
from django.contrib.sessions.models import Session
for row in Session.objects.all():
    kept = row.get_decoded() | {"account_authentication_methods": []}
    Session.objects.save(row.pk, kept, row.expire_date)
"""


@pytest.fixture(scope="module")
def mails():
    with closing(MailServer()) as server:
        yield server


@pytest.fixture(scope="module")
def identities():
    with closing(IdentityProvider()) as server:
        yield server


@pytest.fixture(scope="module")
def install(tmp_path_factory, mails, identities):
    folder = tmp_path_factory.mktemp("accounts")
    with closing(Site(folder, EMAIL_URL=mails.url, **identities.environment)) as site:
        assert site.run("migrate").returncode == 0
        site.start("web")
        yield site
        assert "Traceback" not in site.log


def signed_in_as(page, name):
    expect(page.get_by_role("banner")).to_contain_text(name)


def sign_out(page):
    page.context.clear_cookies()
    page.goto("/accounts/login/")


def sign_up(page, mails, name):
    page.goto("/accounts/signup/")
    type_in(page, "Username", name, f"{name}@example.org", PASSWORD)
    page.goto(mails.link(f"{name}@example.org"))
    press(page, "Confirm")
    signed_in_as(page, name)


def sign_up_through(page, provider):
    page.goto("/accounts/signup/")
    press(page, f"Continue with {provider}")
    press(page, "Sign up")


def test_sign_up_leads_through_the_mail_to_where_one_was_going(page, mails):
    page.goto("/accounts/email/")
    audit(page, "New here?")
    follow(page, "Make an account")
    type_in(page, "Username", "ann", "ann@example.org", "password")
    audit(page, "too common")
    type_in(page, "Password", PASSWORD)
    audit(page, "Check your mail")
    page.goto(mails.link("ann@example.org"))
    audit(page, "Confirm your address")
    press(page, "Confirm")
    signed_in_as(page, "ann")

    type_in(page, "New address", "ann.with.a.rather.long.address@mail.example.org")
    type_in(page, "Password", PASSWORD)
    audit(page, "Not confirmed")
    follow(page, "Password")
    audit(page, "Current password")
    expect(page.locator(".sections [aria-current]")).to_have_text("Password")


def test_a_forgotten_password_is_reset_once_by_mail(page, mails):
    sign_up(page, mails, "bea")
    sign_out(page)
    follow(page, "Forgot your password?")
    audit(page, "We will mail you")
    type_in(page, "E-mail", "bea@example.org")
    audit(page, "We have written to bea")
    page.goto(link := mails.link("bea@example.org"))
    audit(page, "Choose a new password")
    type_in(page, "New password", "another passphrase", "another passphrase")
    audit(page, "Your new password is ready")
    page.goto(link)
    see(page, "used up")
    sign_out(page)
    type_in(page, "Username or e-mail", "bea", PASSWORD)
    see(page, "password is wrong")
    type_in(page, "Password", "another passphrase")
    signed_in_as(page, "bea")


def test_two_factor_takes_a_right_code_or_an_unused_recovery_code(page, mails):
    def give_password():
        sign_out(page)
        type_in(page, "Username or e-mail", "cy@example.org", PASSWORD)

    sign_up(page, mails, "cy")
    page.goto("/accounts/2fa/")
    follow(page, "Set up")
    audit(page, "Is it still you?")
    type_in(page, "Password", PASSWORD)
    audit(page, "Scan this")
    key = page.locator("#key").inner_text()
    type_in(page, "Code that the app shows", totp(key))
    audit(page, "Keep these")
    spare = page.locator(".account-codes code").first.inner_text()
    with page.expect_download() as download:
        follow(page, "Download")
    assert spare in download.value.path().read_text()

    give_password()
    type_in(page, "Code", totp(key, 10))
    audit(page, "Incorrect code")
    type_in(page, "Code", spare)
    signed_in_as(page, "cy")
    give_password()
    type_in(page, "Code", spare)
    see(page, "Incorrect code")
    type_in(page, "Code", totp(key))
    page.goto("/accounts/2fa/")
    audit(page, "9 left")
    follow(page, "Turn off")
    audit(page, "will no longer take a code")
    press(page, "Turn off")
    give_password()
    signed_in_as(page, "cy")


def test_oidc_signs_up_and_then_still_asks_for_the_second_factor(page, identities, install):
    identities.become("dee")
    page.goto("/accounts/2fa/")
    press(page, "Continue with Moon U")
    audit(page, "Finish signing up")
    press(page, "Sign up")
    see(page, "Authenticator app")

    # As if minutes had passed. With no password, only the provider can say that it is still her.
    shell = [sys.executable, "-m", "django", "shell", "--settings=perilune.settings"]
    subprocess.run([*shell, "-c", _FORGET_LOGINS], check=True, **install._where())
    follow(page, "Set up")
    audit(page, "will confirm who you are")
    press(page, "Continue")
    key = page.locator("#key").inner_text()
    type_in(page, "Code that the app shows", totp(key))

    sign_out(page)
    press(page, "Continue with Moon U")
    see(page, "Enter your code")
    type_in(page, "Code", totp(key))
    page.goto("/accounts/3rdparty/")
    page.get_by_role("button", name="Disconnect Moon U").click()
    audit(page, "Set a password first")


@pytest.mark.parametrize(("provider", "name"), [("Moon U", "eve"), ("GitHub", "fay")])
def test_a_providers_address_opens_no_account_until_connected(
    page, mails, identities, provider, name
):
    sign_up(page, mails, name)
    sign_out(page)
    identities.become(f"{name}-elsewhere", f"{name}@example.org")
    sign_up_through(page, provider)
    see(page, "An account already exists")
    follow(page, "sign in and connect it")
    type_in(page, "Username or e-mail", name, PASSWORD)
    press(page, f"Connect {provider}")
    see(page, f"{provider} is connected")
    sign_out(page)
    press(page, f"Continue with {provider}")
    see(page, f"signed in as {name}.")


def test_an_address_that_github_has_not_verified_is_checked_by_mail(page, mails, identities):
    identities.become("gus", verified=False)
    sign_up_through(page, "GitHub")
    see(page, "Check your mail")
    page.goto(mails.link("gus@example.org"))
    press(page, "Confirm")
    signed_in_as(page, "gus")
    page.goto("/accounts/email/")
    expect(page.locator(".account-rows li")).to_have_count(1)


def test_a_provider_that_fails_or_is_refused_gives_a_page(page, identities, install):
    identities.become("hal")
    for path in ("/.well-known/openid-configuration", "/token", "/userinfo"):
        identities.failing = {path}
        sign_out(page)
        press(page, "Continue with Moon U")
        see(page, "Signing in did not work")
    identities.failing, identities.person = set(), None
    audit(page, "Signing in did not work")
    assert install.log.count("A provider's sign-in failed") == 3
    follow(page, "Try again")
    press(page, "Continue with Moon U")
    see(page, "You cancelled")
