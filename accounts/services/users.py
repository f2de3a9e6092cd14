import secrets
from collections.abc import Collection

from allauth.account.adapter import get_adapter
from allauth.account.models import EmailAddress
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from accounts.models import Event, User
from accounts.selectors import token_digest


@transaction.atomic
def add_user(
    name: str,
    *,
    password: str | None,
    organizer: bool = False,
    admin: bool = False,
    email: str = "",
) -> User:
    """A verified account, under the same rules as sign-up. Raises `ValidationError`."""
    name = get_adapter().clean_username(User.normalize_username(name))
    User._meta.get_field("username").clean(name, None)
    email = email.lower()
    if email:
        validate_email(email)
        if EmailAddress.objects.filter(email=email).exists():
            raise ValidationError("Another account has that e-mail address.")
    user = User.objects.create_user(name, email, password, is_organizer=organizer, is_admin=admin)
    # Login asks for a verified address once mail is set up. Nothing is ever sent to .invalid.
    address = email or f"user-{user.pk}@perilune.invalid"
    EmailAddress.objects.create(user=user, email=address, verified=True, primary=True)
    return user


def new_password() -> str:
    return secrets.token_urlsafe(12)


def create_token(user: User, name: str, round_slug: str = "") -> str:
    secret = f"prl_{secrets.token_urlsafe(32)}"
    user.tokens.create(
        name=name, digest=token_digest(secret), ending=secret[-4:], round_slug=round_slug
    )
    return secret


def choose_mail(user: User, events: Collection[str]) -> None:
    user.muted_events = [event for event in Event.values if event not in events]
    user.save(update_fields=["muted_events"])
