"""The Python client. It imports neither Django nor Celery."""

from perilune.client.calls import Client
from perilune.client.errors import (
    DownloadFailed,
    NotScoredYet,
    PeriluneError,
    Refused,
    Unavailable,
)

__all__ = ["Client", "DownloadFailed", "NotScoredYet", "PeriluneError", "Refused", "Unavailable"]
