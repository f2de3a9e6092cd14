"""Lets the sign-in pages' forms lead to a provider, which the content security policy forbids."""

from collections.abc import Callable
from urllib.parse import urlsplit

from csp.decorators import csp_update
from django.conf import settings
from django.http import HttpRequest
from django.http.response import HttpResponseBase


class ProviderForms:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if settings.SOCIALACCOUNT_PROVIDERS and request.path.startswith("/accounts/"):
            return csp_update({"form-action": _targets()})(self._get_response)(request)
        return self._get_response(request)


def _targets() -> list[str]:
    # Browsers check every redirect after a form, and a provider may hand over to any other host.
    targets = ["https:"]
    for provider in settings.SOCIALACCOUNT_PROVIDERS.values():
        address = provider["APP"].get("settings", {}).get("server_url")
        url = urlsplit(address or provider.get("GITHUB_URL", ""))
        if url.scheme == "http":  # Only on loopback.
            targets.append(f"http://{url.netloc}")
    return targets
