"""Calls a user's webhook, signed as the Standard Webhooks specification describes."""

import asyncio
import base64
import hmac
import ipaddress
import secrets
import socket
import time

import httpx2

TIMEOUT_SECONDS = 10
MAX_URL = 500
_SECRET_PREFIX = "whsec_"
# Only these IPv6 addresses are hosts in their own right. Others can wrap a private IPv4 one.
_UNICAST_V6 = ipaddress.ip_network("2000::/3")


class WebhookFailed(Exception):
    """Its message is for the webhook's owner."""


def new_secret() -> str:
    return _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def vetted(url: str, *, allow_private: bool) -> tuple[httpx2.URL, list[str]]:
    """The URL and the addresses that its host has right now, if all of them may be called."""
    try:
        parsed = httpx2.URL(url)
        usable = parsed.scheme in ("http", "https") and parsed.host and not parsed.userinfo
        if not usable or len(url) > MAX_URL or not 0 < (parsed.port or 1) < 2**16:
            raise ValueError
        found = socket.getaddrinfo(parsed.raw_host.decode(), None, type=socket.SOCK_STREAM)
    except (httpx2.InvalidURL, ValueError):
        raise WebhookFailed(
            f"Give an http or https address of up to {MAX_URL} characters, with no password in it."
        ) from None
    except OSError:
        raise WebhookFailed("The address's host cannot be found.") from None
    addresses = [str(entry[4][0]) for entry in found]
    if not (allow_private or all(map(_is_public, addresses))):
        raise WebhookFailed("A webhook's address must be public.")
    return parsed, addresses


def call(url: str, secret: str, message_id: str, body: str, *, allow_private: bool) -> None:
    parsed, addresses = vetted(url, allow_private=allow_private)
    sent_at = str(int(time.time()))
    key = base64.b64decode(secret.removeprefix(_SECRET_PREFIX))
    signature = hmac.digest(key, f"{message_id}.{sent_at}.{body}".encode(), "sha256")
    headers = {
        "Host": parsed.netloc.decode(),
        "Content-Type": "application/json",
        "User-Agent": "Perilune",
        "Webhook-Id": message_id,
        "Webhook-Timestamp": sent_at,
        "Webhook-Signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        status = asyncio.run(_post(parsed, addresses, headers, body))
    except TimeoutError:
        raise WebhookFailed(f"It did not answer within {TIMEOUT_SECONDS} seconds.") from None
    except httpx2.HTTPError:
        raise WebhookFailed("The connection failed.") from None
    if not 200 <= status < 300:
        raise WebhookFailed(f"It answered with status {status}.")


async def _post(url: httpx2.URL, addresses: list[str], headers: dict[str, str], body: str) -> int:
    async with (
        asyncio.timeout(TIMEOUT_SECONDS),
        httpx2.AsyncClient(trust_env=False, timeout=None) as client,
    ):
        for address in addresses:
            # To the vetted address and not the name, which could resolve otherwise a second time.
            request = client.build_request(
                "POST",
                url.copy_with(host=address),
                headers=headers,
                content=body,
                extensions={"sni_hostname": url.raw_host.decode()},
            )
            try:
                response = await client.send(request, stream=True)  # Its body is never read.
            except httpx2.ConnectError:
                continue
            await response.aclose()
            return response.status_code
    raise WebhookFailed("It cannot be reached, or its certificate is not valid.")


def _is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address) and (
        address not in _UNICAST_V6 or address.sixtofour
    ):
        return False
    return address.is_global and not address.is_multicast
