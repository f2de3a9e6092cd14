import json
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx2
import pytest

from tests.operating.proxy import Proxy
from tests.support.api import Api, expect
from tests.support.identity_provider import totp
from tests.support.machine import eventually

PUBLIC = {"PERILUNE_URL": "https://prizes.test", "PERILUNE_TRUSTED_PROXIES": "127.0.0.1"}


def test_djangos_deployment_checks_find_nothing(bare_site):
    checked = subprocess.run(
        [sys.executable, Path(__file__).parents[2] / "manage.py", "check", "--deploy"],
        env=bare_site.environment | {"PERILUNE_URL": "https://prizes.test"},
        capture_output=True,
        text=True,
    )
    assert checked.stdout + checked.stderr == "System check identified no issues (0 silenced).\n"


@pytest.mark.parametrize(
    ("command", "environment", "advice"),
    [
        ("serve --host 192.0.2.1", {}, "Set PERILUNE_URL"),
        ("web --host 192.0.2.1", {}, "Set PERILUNE_URL"),
        ("web", {"PERILUNE_HOST": "2001:db8::1"}, "Set PERILUNE_URL"),
        ("serve", {"PERILUNE_URL": "https://prizes.test"}, "Set PERILUNE_TRUSTED_PROXIES"),
        ("web", PUBLIC | {"PERILUNE_SECRET_KEY": "short"}, "Set PERILUNE_SECRET_KEY"),
        ("web", PUBLIC, "Run perilune doctor"),
        ("demo", PUBLIC, "not for a public site"),
        ("demo", {"PERILUNE_HOST": "192.0.2.1"}, "not for a public site"),
    ],
)
def test_an_unsafe_site_does_not_start(bare_site, command, environment, advice):
    bare_site.environment |= environment
    refused = bare_site.run(*command.split(), "--port", str(bare_site.port))
    assert (refused.returncode, advice in refused.stderr) == (1, True), refused.stderr


def test_the_demos_accounts_are_not_served_to_the_public(bare_site):
    bare_site.adduser("demo-organizer", "--organizer")
    bare_site.environment |= PUBLIC
    for command in ("serve", "web"):
        assert "demo's accounts" in bare_site.run(command, "--port", str(bare_site.port)).stderr


def test_an_organizers_first_day_behind_the_proxy(bare_site):
    site = bare_site
    with closing(Proxy(site.folder, site.port)) as proxy:
        site.environment |= PUBLIC | {"PERILUNE_URL": proxy.url}
        made = site.run("adduser", "olga", "--organizer").stdout
        assert f"{proxy.url}/accounts/2fa/totp/activate/" in made
        password, token = re.search(r"Password: (\S+)", made)[1], made.splitlines()[-1]
        web = site.start("web")
        api = Api(proxy.url, token, transport=proxy.transport())
        assert expect(403, api.get("rounds/"))["code"] == "two_factor_required"

        browser = httpx2.Client(
            base_url=proxy.url,
            transport=proxy.transport(),
            headers={"Origin": proxy.url, "X-Forwarded-For": "198.51.100.7"},
            follow_redirects=True,
            timeout=60,
        )

        def send(path, **form):
            form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
            return browser.post(path, data=form)

        headers = browser.get("/accounts/login/").headers
        assert headers["Strict-Transport-Security"].startswith("max-age=15552000")
        policy = set(headers["Content-Security-Policy"].split("; "))
        assert policy >= {"default-src 'none'", "object-src 'none'", "form-action 'self'"}
        page = send("/accounts/login/", login="olga", password=password)
        code = totp(re.search(r'id="key">(\w+)', page.text)[1])
        assert "Two-factor sign-in is on" in send(page.url, code=code).text
        secure = {cookie.name for cookie in browser.cookies.jar if cookie.secure}
        assert secure == set(browser.cookies) >= {"sessionid", "csrftoken", "known_browser"}
        expect(200, api.get("rounds/"))
        assert "198.51.100.7" not in site.log

        plain = httpx2.get(f"{site.address}/winners/")
        assert (plain.status_code, plain.headers["Location"]) == (301, f"{proxy.url}/winners/")

        assert site.run("reset-two-factor", "olga").returncode == 0
        expect(401, api.get("rounds/"))
        assert "/2fa/totp/activate/" in str(browser.get("/new-round/").url)
        fresh = site.run("reset-password", "olga").stdout.split()[-1]
        assert "/accounts/login/" in str(browser.get("/new-round/").url)
        assert 'id="key"' in send("/accounts/login/", login="olga", password=fresh).text

        site.kill(web)
        assert browser.get("/accounts/password/reset/key/1-SECRET/").status_code == 502
        eventually(lambda: '"status":502' in proxy.log.read_text())
        assert "SECRET" not in proxy.log.read_text()
    assert {json.loads(line)["level"] for line in site.log.splitlines()} == {"INFO"}
