from typing import TYPE_CHECKING, Any

from django.db import models

if TYPE_CHECKING:
    _Base = models.Field[int, int]
else:
    _Base = models.Field


class BitsField(_Base):
    """A bit vector of any length: an integer in Python, and as few bytes as it needs in storage."""

    def get_internal_type(self) -> str:
        return "BinaryField"

    def from_db_value(self, value: bytes, *_: Any) -> int:
        return int.from_bytes(value, "little")

    def get_prep_value(self, value: Any) -> bytes:
        return int.to_bytes(value, (value.bit_length() + 7) // 8, "little")
