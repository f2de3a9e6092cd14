"""Where the site is reached, and what follows from that for cookies, TLS and proxies."""

import os
from collections.abc import Mapping
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit

from csp.constants import NONE, SELF

from judging.judges.environment import BadSetting


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def read_url(environment: Mapping[str, str]) -> str:
    text = environment.get("PERILUNE_URL", "").strip().rstrip("/").lower()
    try:
        url = urlsplit(text)
        bare = text == f"{url.scheme}://{url.netloc}" and url.username is None and url.port != 0
        if not text or (bare and url.scheme in ("http", "https") and url.hostname):
            return text
    except ValueError:
        pass
    raise BadSetting("PERILUNE_URL must be the site's address, such as https://example.org.")


def read_host(environment: Mapping[str, str]) -> str:
    text = environment.get("PERILUNE_HOST", "").strip()
    try:
        return "127.0.0.1" if text in ("", "localhost") else str(ip_address(text))
    except ValueError:
        raise BadSetting(
            "--host and PERILUNE_HOST must be an IP address, such as 0.0.0.0."
        ) from None


def read_proxies(environment: Mapping[str, str]) -> tuple[str, ...]:
    proxies = tuple(environment.get("PERILUNE_TRUSTED_PROXIES", "").replace(",", " ").split())
    for proxy in proxies:
        try:
            everyone = ip_network(proxy).prefixlen == 0
        except ValueError:
            everyone = True
        if everyone:
            raise BadSetting(
                f'PERILUNE_TRUSTED_PROXIES cannot hold "{proxy}". List your own proxies\' '
                "addresses or networks, such as 127.0.0.1 or 10.0.0.0/24."
            )
    return proxies


def read_hsts(environment: Mapping[str, str]) -> int:
    # Browsers' preload list asks for a year, so the default cannot get a domain listed.
    text = environment.get("PERILUNE_HSTS_DAYS", "").strip() or "180"
    if not text.isdecimal():
        raise BadSetting("PERILUNE_HSTS_DAYS must be a whole number of days.")
    return int(text) * 24 * 60 * 60


PUBLIC_URL = read_url(os.environ)
LISTEN_HOST = read_host(os.environ)
TRUSTED_PROXIES = read_proxies(os.environ)

_url = urlsplit(PUBLIC_URL)
SITE_HOST = _url.hostname or "localhost"
IS_PUBLIC = not (is_loopback(LISTEN_HOST) and is_loopback(SITE_HOST))
# For links in mail. `perilune serve` tells its processes which port it took.
SITE_ADDRESS = (
    PUBLIC_URL or f"http://{bracketed(LISTEN_HOST)}:{os.environ.get('PERILUNE_PORT', '8000')}"
)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", bracketed(_url.hostname or LISTEN_HOST)]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []

SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _url.scheme == "https"
SECURE_SSL_HOST = _url.netloc
# A browser would hold every other server on localhost to it too.
SECURE_HSTS_SECONDS = 0 if is_loopback(SITE_HOST) else read_hsts(os.environ)
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF],
        "style-src": [SELF],
        "connect-src": [SELF],
        "font-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}
