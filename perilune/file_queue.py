"""Adjusts kombu's SQLAlchemy transport, which is the queue when there is no broker."""

from typing import Any

from kombu.transport import sqlalchemy as transport
from sqlalchemy.exc import IntegrityError, SQLAlchemyError


class _Channel(transport.Channel):
    def _get_or_create(self, queue: str) -> Any:
        inherited: Any = super()
        try:
            return inherited._get_or_create(queue)
        except IntegrityError:
            # Another process made it first. Without the rollback, every later call fails too.
            self.session.rollback()
            return inherited._get_or_create(queue)


def tune_transport() -> None:
    # On the class, because transport options all go to SQLAlchemy's create_engine.
    transport.Transport.polling_interval = 0.05
    transport.Transport.Channel = _Channel
    # A worker reconnects after these. Any other error ends it.
    transport.Transport.connection_errors = (SQLAlchemyError,)  # type: ignore[assignment]
