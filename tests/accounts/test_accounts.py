import re

import pytest
from django.core import mail
from django.core.exceptions import ValidationError
from django.test import Client

from accounts.models import Token, User
from accounts.services.users import add_user
from tests.support.api import expect
from tests.support.in_process import PASSWORD, Person

SIGN_UP = {"username": "newcomer", "email": "new@example.org", "password1": PASSWORD}


def rounds_with(person, token):
    return person.get("rounds/", headers={"Authorization": f"Bearer {token}"})


def test_a_token_is_shown_once_stored_hashed_and_revocable(organizer):
    page = organizer.browser.post("/accounts/tokens/", {"name": "laptop"}).content.decode()
    [secret] = re.findall(r"prl_[\w-]+", page)
    expect(200, rounds_with(organizer, secret))
    assert secret not in organizer.page("/accounts/tokens/") + str(list(Token.objects.values()))

    revoke = {"id": Token.objects.get(name="laptop").pk}
    Person("ann").browser.post("/accounts/tokens/", revoke)
    expect(200, rounds_with(organizer, secret))
    organizer.browser.post("/accounts/tokens/", revoke)
    refused = rounds_with(organizer, secret)
    assert (expect(401, refused)["code"], refused.headers["WWW-Authenticate"]) == (
        "bad_token",
        "Bearer",
    )


def test_a_login_cookie_does_not_open_the_api(organizer):
    assert organizer.browser.post("/api/v1/rounds/").status_code == 401


def test_a_form_from_another_site_is_refused(organizer):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(organizer.user)
    assert browser.post("/accounts/tokens/", {"name": "stolen"}).status_code == 403


def test_sign_up_needs_no_mail_server_and_grants_no_rights(organizer):
    visitor = Person()
    visitor.browser.post("/accounts/signup/", SIGN_UP | {"is_organizer": "on"})
    assert "newcomer" in visitor.page("/")
    assert not User.objects.get(username="newcomer").is_organizer


def test_with_mail_set_up_an_address_must_be_verified(organizer, settings):
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
    visitor = Person()
    visitor.browser.post("/accounts/signup/", SIGN_UP)
    assert "Sign out" not in visitor.page("/")
    visitor.browser.post(re.search(r"/accounts/confirm-email/\S+", mail.outbox[0].body)[0])
    for login in ("newcomer", "olga"):
        person = Person()
        person.browser.post("/accounts/login/", {"login": login, "password": PASSWORD})
        assert "Sign out" in person.page("/")


@pytest.mark.parametrize("name", ["OLGA", "", "two words", "x" * 151])
def test_an_added_account_follows_the_rules_of_sign_up(organizer, name):
    with pytest.raises(ValidationError):
        add_user(name, password=None)
