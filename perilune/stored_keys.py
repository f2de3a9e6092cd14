"""Two-factor keys are stored encrypted under the secret key, which the database does not hold."""

from base64 import urlsafe_b64encode

from allauth.mfa.models import Authenticator
from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.db import transaction
from django.utils.crypto import salted_hmac

# Where allauth keeps the secret part of each type.
_FIELDS = {Authenticator.Type.TOTP: "secret", Authenticator.Type.RECOVERY_CODES: "seed"}


def encrypt(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def decrypt(stored: str) -> str | None:
    """None if it was encrypted under a secret key that the settings no longer hold."""
    try:
        return _cipher().decrypt(stored).decode()
    except InvalidToken:
        return None


def unreadable() -> list[str]:
    """The names of the people whose keys cannot be read."""
    rows = Authenticator.objects.values_list("user__username", "type", "data").iterator()
    return sorted({name for name, type, data in rows if decrypt(data[_FIELDS[type]]) is None})


@transaction.atomic
def rekey() -> int:
    """Encrypts again under the current secret key. Gives the number of people it did that for."""
    people = set()
    for one in Authenticator.objects.select_for_update():
        if (text := decrypt(one.data[_FIELDS[one.type]])) is not None:
            one.data[_FIELDS[one.type]] = encrypt(text)
            one.save(update_fields=["data"])
            people.add(one.user_id)
    return len(people)


def _cipher() -> MultiFernet:
    keys = (
        salted_hmac("perilune.stored_keys", "", secret, algorithm="sha256").digest()
        for secret in (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)
    )
    return MultiFernet([Fernet(urlsafe_b64encode(key)) for key in keys])
