import pytest
from allauth.mfa.models import Authenticator

from competition.models import Level, Role, Round
from perilune import stored_keys
from tests.accounts.visitor import Visitor
from tests.support.api import expect
from tests.support.identity_provider import totp
from tests.support.in_process import Person

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("fresh_limits")]

SET_UP = "/accounts/2fa/totp/activate/"


@pytest.mark.parametrize("power", ["organizer", "admin", Level.OWNER, Level.ORGANIZER])
def test_on_a_public_site_power_waits_for_a_second_factor(world, settings, power):
    ann = Person("ann", organizer=power == "organizer", admin=power == "admin")
    if isinstance(power, Level):
        Role.objects.create(round=Round.objects.get(), user=ann.user, level=power)
    expect(200, ann.get("rounds/"))
    settings.IS_PUBLIC = True

    refusal = expect(403, ann.get("rounds/"))
    assert (refusal["code"], SET_UP in refusal["message"]) == ("two_factor_required", True)
    browser = Visitor().sign_in()
    assert (browser.at, "Organizers need a second factor" in browser.text) == (SET_UP, True)
    assert browser.get("/", headers={"HX-Request": "true"})["HX-Redirect"] == SET_UP
    assert browser.send("/accounts/tokens/", name="another").at == SET_UP
    assert ann.user.tokens.count() == 1

    browser.give_first_code()
    assert browser.open("/accounts/tokens/").at == "/accounts/tokens/"
    expect(200, ann.get("rounds/"))
    assert "must keep two-factor" in browser.send("/accounts/2fa/totp/deactivate/").text
    assert Authenticator.objects.filter(user=ann.user).count() == 2


def test_entrants_and_observers_may_do_without(world, settings):
    ann = Person("ann")
    Role.objects.create(round=Round.objects.get(), user=ann.user, level=Level.OBSERVER)
    settings.IS_PUBLIC = True
    expect(200, ann.get("rounds/"))
    browser = Visitor().sign_in()
    assert browser.at == "/"
    browser.open(SET_UP).give_first_code()
    browser.send("/accounts/2fa/totp/deactivate/")
    assert not Authenticator.objects.exists()


def test_a_session_that_gave_only_a_password_is_asked_for_a_code(settings):
    settings.IS_PUBLIC = True
    Person("ann", organizer=True)
    earlier = Visitor().sign_in()
    key = Visitor().sign_in().give_first_code()
    for page in ("/accounts/2fa/recovery-codes/", "/new-round/"):
        assert earlier.open(page).at.startswith("/accounts/2fa/reauthenticate/")
    assert earlier.send(code=totp(key)).at == "/new-round/"
    assert Visitor().sign_in().send(code=totp(key, 1)).at == "/"


def test_keys_are_stored_encrypted_and_outlive_a_new_secret_key(settings):
    key = Visitor().sign_up().turn_on_two_factor()
    assert key not in str(list(Authenticator.objects.values()))

    old, settings.SECRET_KEY = settings.SECRET_KEY, "a new key"
    assert stored_keys.unreadable() == ["ann"]
    waiting = Visitor().sign_in()
    refused = waiting.post(waiting.at, {"code": totp(key)})
    assert (refused.status_code, b"perilune doctor" in refused.content) == (503, True)
    assert stored_keys.rekey() == 0

    settings.SECRET_KEY_FALLBACKS = [old]
    assert stored_keys.rekey() == 1
    settings.SECRET_KEY_FALLBACKS = []
    ann = Visitor().sign_in().send(code=totp(key))
    assert "10 left" in ann.open("/accounts/2fa/").text
