"""Limits on signing in."""

# mypy: allow-subclassing-any

from django.http import HttpRequest

from accounts.adapters import AccountAdapter
from perilune.proxies import client_address


class LimitedAdapter(AccountAdapter):
    def get_client_ip(self, request: HttpRequest) -> str:
        return client_address(request.META)
