"""How often the API may be called."""

import math
from collections.abc import Mapping
from typing import Any

from django.conf import settings

from competition.errors import OverLimit
from perilune import rates
from perilune.proxies import client_network

TOKEN_BURST_SECONDS, ADDRESS_BURST_SECONDS = 5, 10
# The operator's own programs, and every reader of a site that is served on loopback alone.
_THIS_MACHINE = ("127.0.0.1", "::/64")


def count_for_token(token_id: int) -> None:
    _count(f"token:{token_id}", settings.TOKEN_RATE, TOKEN_BURST_SECONDS, "A token")


def count_for_address(environ: Mapping[str, Any]) -> None:
    """For calls without a good token. Those with one never share a limit with their neighbours."""
    if (network := client_network(environ)) not in _THIS_MACHINE:
        who = "Without a token, an address"
        _count(f"address:{network}", settings.ADDRESS_RATE, ADDRESS_BURST_SECONDS, who)


def _count(key: str, rate: int, burst_seconds: int, who: str) -> None:
    if wait := rates.take(key, rate, burst := rate * burst_seconds):
        message = f"{who} may make {rate:,} requests a second, in bursts of {burst:,}."
        raise OverLimit("too_many_requests", message, math.ceil(wait))
