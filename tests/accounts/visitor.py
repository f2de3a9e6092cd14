import re

from django.test import Client

from tests.support.identity_provider import totp
from tests.support.in_process import PASSWORD

ADDRESS = "ann@example.org"
NEW_PASSWORD = {"password1": "another passphrase", "password2": "another passphrase"}


class Visitor(Client):
    def open(self, path):
        return self._land(self.get(path, follow=True))

    def send(self, path=None, **fields):
        return self._land(self.post(path or self.at, fields, follow=True))

    def _land(self, response):
        self.at = response.wsgi_request.get_full_path()
        self.name = response.wsgi_request.user.username
        self.text = response.content.decode()
        return self

    def sign_up(self, name="ann", email=ADDRESS, query=""):
        return self.send(
            f"/accounts/signup/{query}", username=name, email=email, password1=PASSWORD
        )

    def sign_in(self, login="ann", password=PASSWORD):
        return self.send("/accounts/login/", login=login, password=password)

    def confirm(self, link):
        return self.open(link).send()

    def change_address(self, email):
        return self.send("/accounts/email/", email=email, action_add="")

    def ask_for_reset(self, email=ADDRESS):
        return self.send("/accounts/password/reset/", email=email)

    def turn_on_two_factor(self):
        self.open("/accounts/2fa/totp/activate/").send(password=PASSWORD)
        return self.give_first_code()

    def give_first_code(self):
        key = re.search(r'id="key">(\w+)', self.text)[1]
        assert "Two-factor sign-in is on" in self.send(code=totp(key)).text
        return key
