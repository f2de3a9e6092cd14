"""A server for prize competitions on moonshot benchmarks, and its client."""

from typing import TYPE_CHECKING

__all__ = ["Client", "PeriluneError"]

if TYPE_CHECKING:
    from perilune.client import Client, PeriluneError
else:
    # On first use, so that the server and --help do not pay for an HTTP library.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from perilune import client

        return getattr(client, name)
