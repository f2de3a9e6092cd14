import re

import pytest
from django.core import mail
from django.test import Client

from accounts.services.users import add_user
from perilune import login_limits
from tests.accounts.visitor import ADDRESS, NEW_PASSWORD, Visitor
from tests.support.in_process import PASSWORD

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("fresh_limits")]

WRONG, PAUSED = "password is wrong", "Too many failed"


@pytest.fixture(autouse=True)
def _ann(fresh_limits):
    add_user("ann", password=PASSWORD, email=ADDRESS)


def at(number):
    return Visitor(REMOTE_ADDR=f"192.0.2.{number}")


def guess(visitor, times, login="ann"):
    for _ in range(times):
        assert WRONG in visitor.sign_in(login, "a guess").text


def test_a_guesser_is_paused_and_the_owner_elsewhere_is_not():
    guess(at(1), 5)
    for spelling in ("ann", "ANN", "\uff41nn"):
        assert PAUSED in at(1).sign_in(spelling).text
    forger = Visitor(REMOTE_ADDR="192.0.2.1", HTTP_X_FORWARDED_FOR="198.51.100.7")
    assert PAUSED in forger.sign_in().text
    assert at(2).sign_in().name == "ann"


def test_guesses_from_many_addresses_pause_only_unknown_browsers(monkeypatch):
    monkeypatch.setattr(login_limits, "TRIES_AN_HOUR", 11)
    owner = at(1).sign_in()
    owner.send("/accounts/logout/")
    guess(at(1), 5)
    guess(at(2), 5)
    assert PAUSED in at(3).sign_in().text
    assert owner.sign_in().name == "ann"

    newcomer = at(3).ask_for_reset()
    newcomer.open(re.search(r"http://\S+", mail.outbox[-1].body)[0]).send(**NEW_PASSWORD)
    assert newcomer.sign_in(password=NEW_PASSWORD["password1"]).name == "ann"
    assert PAUSED in owner.sign_in(password=NEW_PASSWORD["password1"]).text


def test_a_known_browser_has_few_tries_too_and_none_extra_at_other_accounts():
    add_user("bob", password=PASSWORD)
    browser = at(1).sign_in().send("/accounts/logout/")
    guess(at(1), 5, "bob")
    assert PAUSED in browser.sign_in("bob").text
    guess(browser, 5)
    assert PAUSED in browser.sign_in().text


def test_a_campus_signs_up_mistypes_and_signs_in_from_one_address():
    for number in range(40):
        name, email = f"student-{number}", f"student-{number}@example.org"
        assert at(1).sign_up(name, email).name == name
        guess(at(1), 1, name)
        assert at(1).sign_in(name).name == name
        at(1).ask_for_reset(email)
    assert len(mail.outbox) == 40


@pytest.mark.parametrize(
    ("page", "allowed"), [("login", 20), ("signup", 10), ("password/reset", 2)]
)
def test_one_address_cannot_go_on_for_ever(settings, page, allowed):
    settings.PEOPLE_PER_ADDRESS = 10

    def send(number, address):
        form = {"login": f"nobody-{number}", "password": "a guess"}
        return Client(REMOTE_ADDR=address).post(f"/accounts/{page}/", form)

    answers = [send(number, f"2001:db8::{number + 1}") for number in range(allowed + 1)]
    assert [answer.status_code for answer in answers] == [200] * allowed + [429]
    assert int(answers[-1]["Retry-After"]) > 0
    assert send(0, "2001:db8:1::1").status_code == 200
