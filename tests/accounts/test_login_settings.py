import httpx2
import pytest

from judging.judges.environment import BadSetting
from perilune.login_settings import read_providers
from tests.support.machine import eventually

GITHUB = {"PERILUNE_GITHUB_CLIENT_ID": "id", "PERILUNE_GITHUB_SECRET": "hush"}
OIDC = {
    "PERILUNE_OIDC_URL": "https://id.example.org/realm/",
    "PERILUNE_OIDC_CLIENT_ID": "id",
    "PERILUNE_OIDC_SECRET": "hush",
}


def test_blank_values_set_no_provider():
    assert read_providers(dict.fromkeys(GITHUB | OIDC, " ")) == {}


@pytest.mark.parametrize("missing", GITHUB | OIDC)
def test_a_half_set_provider_names_what_is_missing(missing):
    with pytest.raises(BadSetting, match=f"so {missing} must be set"):
        read_providers(GITHUB | OIDC | {missing: ""})


@pytest.mark.parametrize("variable", ["PERILUNE_OIDC_URL", "PERILUNE_GITHUB_URL"])
@pytest.mark.parametrize("url", ["example.org", "http://example.org", "https://[", "https://a:b"])
def test_a_providers_address_must_be_https(variable, url):
    with pytest.raises(BadSetting, match=f"{variable} must be an https address"):
        read_providers(GITHUB | OIDC | {variable: url})


def test_identities_are_kept_by_the_providers_host():
    providers = read_providers(GITHUB | OIDC)
    app = providers["openid_connect"]["APP"]
    assert (app["provider_id"], app["name"]) == ("id.example.org", "id.example.org")
    assert "GITHUB_URL" not in providers["github"]


def test_an_install_with_github_and_no_mail_server(bare_site):
    bare_site.environment |= GITHUB
    bare_site.adduser("ann", "--email", "ann@example.org")
    bare_site.start("web")
    with httpx2.Client(base_url=bare_site.address, follow_redirects=False) as browser:
        assert "Continue with GitHub" in browser.get("/accounts/login/").text
        form = {"csrfmiddlewaretoken": browser.cookies["csrftoken"], "email": "ann@example.org"}
        onward = httpx2.URL(browser.post("/accounts/github/login/", data=form).headers["Location"])
        browser.post("/accounts/password/reset/", data=form)
    assert (onward.host, onward.params["scope"]) == ("github.com", "user:email")
    assert onward.params["redirect_uri"] == f"{bare_site.address}/accounts/github/login/callback/"
    eventually(lambda: f"{bare_site.address}/accounts/password/reset/key/" in bare_site.log, 10)
