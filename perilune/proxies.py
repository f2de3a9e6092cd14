"""Who is asking, and whether over TLS. Only a proxy that the operator named is believed."""

from collections.abc import Mapping
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any
from wsgiref.types import WSGIEnvironment

from django.conf import settings


def client_address(environ: Mapping[str, Any]) -> str:
    """The nearest address that is not a named proxy's. A client can forge those before it."""
    address: str = environ.get("REMOTE_ADDR", "")
    hops = environ.get("HTTP_X_FORWARDED_FOR", "").split(",")
    while hops and _is_proxy(address, settings.TRUSTED_PROXIES):
        if not _parsed(hop := hops.pop().strip()):
            break
        address = hop
    return _plain(address)


def client_network(environ: Mapping[str, Any]) -> str:
    """What a rate limit counts by. One IPv6 subscriber has a whole /64 to choose from."""
    address = client_address(environ)
    return _subnet(address) if ":" in address else address


def believe_scheme(environ: WSGIEnvironment) -> None:
    if environ.get("HTTP_X_FORWARDED_PROTO") == "https" and _is_proxy(
        environ.get("REMOTE_ADDR", ""), settings.TRUSTED_PROXIES
    ):
        environ["wsgi.url_scheme"] = "https"


@lru_cache(4096)
def _parsed(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


@lru_cache(4096)
def _plain(text: str) -> str:
    return str(_parsed(text) or "")


@lru_cache(4096)
def _subnet(address: str) -> str:
    return str(ip_network((address.partition("%")[0], 64), strict=False))


@lru_cache(4096)
def _is_proxy(text: str, proxies: tuple[str, ...]) -> bool:
    address = _parsed(text)
    return address is not None and any(address in ip_network(proxy) for proxy in proxies)
