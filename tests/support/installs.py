"""Installs side by side, and ways to look into one that hold for any release."""

import json
import re
import subprocess
import sys

import httpx2

from tests.support.identity_provider import totp
from tests.support.site import Site

_START = "from perilune.cli.startup import start_django\nstart_django()\n"
_CONTENTS = """
import json
from django.apps import apps
print(json.dumps(
    {
        model._meta.db_table: list(model.objects.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
    },
    default=repr,
))
"""


class Install(Site):
    def __init__(self, folder, provider, postgres=None, **environment):
        folder.mkdir()
        environment |= {"PERILUNE_JUDGE_URL": provider.url, "PERILUNE_JUDGE_MODEL": "test-model"}
        environment["PERILUNE_TOKEN_RATE"] = "1000000"
        if postgres:
            environment["DATABASE_URL"] = postgres.new_database()
        super().__init__(folder, **environment)
        self.data = folder / "data"

    def says(self, *arguments):
        done = self.run(*map(str, arguments))
        assert done.returncode == 0, done.stderr
        return done.stdout

    def complains(self, *arguments):
        done = self.run(*map(str, arguments))
        assert (done.returncode, done.stdout) == (1, ""), done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done.stderr

    def python(self, code):
        command = [sys.executable, "-c", _START + code]
        return subprocess.check_output(command, text=True, **self._where())

    def contents(self):
        """Every row of every table, as the models read it."""
        return json.loads(self.python(_CONTENTS))

    def sign_in(self, name, password, key=None):
        """The cookies of a browser that has been through the login forms."""
        with httpx2.Client(base_url=self.address, follow_redirects=True, timeout=90) as browser:
            page = browser.get("/accounts/login/")
            page = _send(browser, page, login=name, password=password)
            if key:
                assert "/2fa/authenticate/" in page.url.path
                _send(browser, page, code=totp(key))
            return dict(browser.cookies)

    def is_signed_in(self, cookies):
        return httpx2.get(f"{self.address}/accounts/tokens/", cookies=cookies).status_code == 200


def _send(browser, page, **fields):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text)[1]
    return browser.post(page.url, data={"csrfmiddlewaretoken": token} | fields)
