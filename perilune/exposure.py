"""What must not be served to the public. Each answer says what is wrong and how to mend it."""

from django.conf import settings

SHORTEST_SECRET_KEY = 50


def unsafe_settings() -> list[tuple[str, str]]:
    found = []
    if settings.IS_PUBLIC and not settings.PUBLIC_URL:
        found.append(
            (
                f"Serving on {settings.LISTEN_HOST} reaches beyond this machine.",
                "Set PERILUNE_URL to the site's public address, such as https://example.org.",
            )
        )
    if settings.SECURE_SSL_REDIRECT and not settings.TRUSTED_PROXIES:
        found.append(
            (
                "PERILUNE_URL is https, which takes a proxy with TLS, and none is named.",
                "Set PERILUNE_TRUSTED_PROXIES to its address: 127.0.0.1 if it is on this machine.",
            )
        )
    if settings.IS_PUBLIC and len(settings.SECRET_KEY) < SHORTEST_SECRET_KEY:
        found.append(
            (
                "The secret key is too short for a public site.",
                f"Set PERILUNE_SECRET_KEY to {SHORTEST_SECRET_KEY} random characters or more.",
            )
        )
    return found


def unsafe_accounts() -> list[tuple[str, str]]:
    from perilune.demo.accounts import holds_demo

    if settings.IS_PUBLIC and holds_demo():
        return [
            (
                "This database holds the demo's accounts, and the site is public.",
                "Give the site a PERILUNE_DATA folder and a DATABASE_URL of its own.",
            )
        ]
    return []
