import pytest

from judging.judges.environment import BadSetting
from perilune.proxies import believe_scheme, client_address, client_network
from perilune.site_settings import read_host, read_hsts, read_proxies, read_url


@pytest.fixture(autouse=True)
def _named_proxies(settings):
    settings.TRUSTED_PROXIES = read_proxies({"PERILUNE_TRUSTED_PROXIES": "10.0.0.0/24, ::1"})


@pytest.mark.parametrize(
    ("peer", "forwarded", "client"),
    [
        ("192.0.2.1", "198.51.100.7", "192.0.2.1"),
        ("127.0.0.1", "198.51.100.7", "127.0.0.1"),
        ("10.0.0.2", "198.51.100.7", "198.51.100.7"),
        ("10.0.0.2", "203.0.113.9, 198.51.100.7", "198.51.100.7"),
        ("10.0.0.2", "203.0.113.9,198.51.100.7, 10.0.0.3", "198.51.100.7"),
        ("::ffff:10.0.0.2", "::ffff:198.51.100.7", "198.51.100.7"),
        ("::1", "2001:DB8:0::1", "2001:db8::1"),
        ("10.0.0.2", "203.0.113.9, nonsense", "10.0.0.2"),
        ("10.0.0.2", "", "10.0.0.2"),
        ("10.0.0.2", "10.0.0.3", "10.0.0.3"),
    ],
)
def test_the_client_is_the_nearest_address_that_is_no_named_proxy(peer, forwarded, client):
    assert client_address({"REMOTE_ADDR": peer, "HTTP_X_FORWARDED_FOR": forwarded}) == client


def test_limits_count_an_ipv6_subscriber_once():
    assert client_network({"REMOTE_ADDR": "2001:db8::5:6"}) == "2001:db8::/64"
    assert client_network({"REMOTE_ADDR": "::ffff:192.0.2.1"}) == "192.0.2.1"


@pytest.mark.parametrize(("peer", "scheme"), [("10.0.0.2", "https"), ("192.0.2.1", "http")])
def test_only_a_named_proxy_can_vouch_for_tls(peer, scheme):
    environ = {"REMOTE_ADDR": peer, "HTTP_X_FORWARDED_PROTO": "https", "wsgi.url_scheme": "http"}
    believe_scheme(environ)
    assert environ["wsgi.url_scheme"] == scheme


@pytest.mark.parametrize(
    ("read", "variable", "value"),
    [
        *((read_proxies, "PERILUNE_TRUSTED_PROXIES", one) for one in ("*", "0.0.0.0/0", "proxy")),
        (read_host, "PERILUNE_HOST", "example.org"),
        (read_hsts, "PERILUNE_HSTS_DAYS", "-1"),
        *(
            (read_url, "PERILUNE_URL", one)
            for one in ("example.org", "https://a/b", "https://a?b", "https://a:b", "https://u@a")
        ),
    ],
)
def test_a_bad_setting_is_named(read, variable, value):
    with pytest.raises(BadSetting, match=variable):
        read({variable: value})
