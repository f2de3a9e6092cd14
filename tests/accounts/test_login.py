"""Addresses, passwords and second factors: with no mail server, with one, and across the change."""

import re
from contextlib import closing
from datetime import timedelta

import pytest
import time_machine
from django.core import mail
from django.test import Client
from django.utils import timezone

from accounts.models import User
from accounts.services.users import add_user
from tests.accounts.visitor import ADDRESS, NEW_PASSWORD, Visitor
from tests.support.identity_provider import totp
from tests.support.in_process import PASSWORD
from tests.support.mail_server import MailServer

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("fresh_limits")]

OTHER = "other@example.org"


@pytest.fixture
def set_mail(settings):
    def change():
        settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        return server

    with closing(MailServer()) as server:
        yield change


@pytest.fixture
def mails(set_mail):
    return set_mail()


@pytest.fixture
def ann(mails):
    Visitor().sign_up().confirm(mails.link(ADDRESS))
    return Visitor().sign_in()


def addresses(name):
    user = User.objects.get(username=name)
    return user.email, list(user.emailaddress_set.values_list("email", "verified"))


def test_no_provider_shows_unless_one_is_set():
    assert "Continue with" not in Visitor().open("/accounts/login/").text
    assert "Connections" not in Visitor().sign_up().open("/accounts/email/").text
    assert Client().post("/accounts/github/login/").status_code == 404


def test_without_mail_a_taken_address_is_refused_on_the_form():
    Visitor().sign_up()
    assert "Another account has this address" in Visitor().sign_up("bob", ADDRESS.upper()).text
    bob = Visitor().sign_up("bob", OTHER).change_address(ADDRESS)
    assert "Another account has this address" in bob.text


def test_without_mail_an_address_changes_at_once():
    Visitor().sign_up()
    Visitor().sign_in().change_address(OTHER)
    assert addresses("ann") == (OTHER, [(OTHER, False)])
    assert mail.outbox == []


def test_without_mail_the_page_says_where_the_reset_link_went():
    Visitor().sign_up()
    assert "No mail was sent" in Visitor().ask_for_reset().text
    Visitor().open(re.search(r"http://\S+", mail.outbox[0].body)[0]).send(**NEW_PASSWORD)
    assert Visitor().sign_in(password=NEW_PASSWORD["password1"]).name == "ann"


def test_a_new_account_stays_shut_until_its_address_is_confirmed(mails):
    assert not Visitor().sign_up().name
    assert not Visitor().sign_in().name
    assert [each["Subject"] for each in mails.mails] == ["[Perilune] Confirm your address"] * 2


def test_the_link_signs_in_no_other_browser_but_remembers_the_way(mails):
    Visitor().sign_up(query="?next=/accounts/2fa/")
    phone = Visitor().confirm(mails.link(ADDRESS))
    assert not phone.name
    assert phone.send(login=ADDRESS, password=PASSWORD).at == "/accounts/2fa/"
    assert "used up" in Visitor().open(mails.link(ADDRESS)).text


def test_the_link_leads_to_no_other_site(mails):
    visitor = Visitor().sign_up(query="?next=https://elsewhere.invalid/")
    assert "elsewhere" not in mails.link(ADDRESS)
    assert (visitor.confirm(mails.link(ADDRESS)).at, visitor.name) == ("/", "ann")


def test_with_mail_only_the_owner_learns_that_an_address_is_taken(ann, mails):
    assert "Check your mail" in Visitor().sign_up("bob").text
    assert mails.mails[-1]["Subject"] == "[Perilune] You already have an account"
    assert User.objects.count() == 1


def test_a_new_address_counts_once_its_account_confirms_it(ann, mails):
    ann.change_address(OTHER)
    link = mails.link(OTHER)
    assert "Sign in to confirm" in Visitor().confirm(link).text
    Visitor().ask_for_reset(OTHER)
    assert "/reset/" not in mails.link(OTHER)
    assert addresses("ann")[0] == ADDRESS

    ann.confirm(link)
    assert addresses("ann") == (OTHER, [(OTHER, True)])
    assert mails.to(ADDRESS)[-1]["Subject"] == "[Perilune] Your address was changed"


def test_a_change_can_be_cancelled_but_the_address_cannot_be_dropped(ann):
    assert "is cancelled" in ann.change_address(OTHER).send(email=OTHER, action_remove="").text
    ann.send(email=ADDRESS, action_remove="")
    assert addresses("ann") == (ADDRESS, [(ADDRESS, True)])


def test_an_old_login_must_give_the_password_again(ann):
    with time_machine.travel(timezone.now() + timedelta(minutes=6)):
        assert "Is it still you?" in ann.change_address(OTHER).text
        assert "Incorrect password" in ann.send(password="a guess").text
        assert "Not confirmed" in ann.send(password=PASSWORD).text


def test_a_new_password_signs_out_other_browsers_and_tells_the_owner(ann, mails):
    other = Visitor().sign_in()
    ann.send("/accounts/password/change/", oldpassword=PASSWORD, **NEW_PASSWORD)
    assert (ann.name, other.open("/").name) == ("ann", "")
    assert "Your Perilune account was changed" in mails.mails[-1].get_content()


def test_a_claim_from_before_mail_keeps_nobody_from_their_address(set_mail):
    Visitor().sign_up("early").turn_on_two_factor()
    mails = set_mail()
    assert Visitor().sign_up().confirm(mails.link(ADDRESS)).name == "ann"
    assert Visitor().sign_in(ADDRESS).name == "ann"
    Visitor().ask_for_reset()
    assert '"ann"' in mails.mails[-1].get_content()


def test_an_account_from_before_mail_stays_with_its_maker(set_mail):
    key = Visitor().sign_up(email=OTHER).turn_on_two_factor()
    mails = set_mail()
    Visitor().ask_for_reset(OTHER)
    assert "/reset/" not in mails.link(OTHER)

    ann = Visitor().sign_in()
    assert not ann.name
    assert "Confirm your e-mail address" in ann.send(code=totp(key)).text
    ann.change_address(ADDRESS).confirm(mails.link(ADDRESS))
    assert addresses("ann") == (ADDRESS, [(ADDRESS, True)])
    assert len(mails.to(OTHER)) == 1


def test_a_reset_does_not_get_past_the_second_factor(mails):
    add_user("ann", password=PASSWORD, email=ADDRESS)
    visitor = Visitor()
    visitor.force_login(User.objects.get())
    visitor.turn_on_two_factor()
    reader = Visitor().ask_for_reset().open(mails.link(ADDRESS)).send(**NEW_PASSWORD)
    assert "Enter your code" in reader.sign_in(password=NEW_PASSWORD["password1"]).text
    assert not reader.send().name


def test_a_code_works_once_and_guesses_are_limited():
    code = totp(key := Visitor().sign_up().turn_on_two_factor())
    assert Visitor().sign_in().send(code=code).name == "ann"
    guesser = Visitor().sign_in()
    for _ in range(5):
        assert "Incorrect code" in guesser.send(code=code).text
    assert "Too many failed" in guesser.send(code=totp(key, 1)).text


def test_an_account_made_with_no_address_is_sent_nothing(mails):
    add_user("ann", password=PASSWORD)
    ann = Visitor().sign_in()
    assert "You have no address yet" in ann.open("/accounts/email/").text
    ann.change_address(ADDRESS).confirm(mails.link(ADDRESS))
    assert [each["To"] for each in mails.mails] == [ADDRESS]


def test_a_mail_server_that_refuses_is_reported_and_loses_no_account(mails):
    mails.refusing = True
    assert "The mail was not sent" in Visitor().sign_up().text
    assert "The mail was not sent" in Visitor().ask_for_reset().text
    mails.refusing = False
    ann = Visitor().sign_in().confirm(mails.link(ADDRESS))
    mails.refusing = True
    ann.send("/accounts/password/change/", oldpassword=PASSWORD, **NEW_PASSWORD)
    assert "Your password is changed" in ann.text
