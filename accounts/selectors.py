import hashlib

from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Event, Notice, Token, User, Webhook
from accounts.prepared import first, prepared


def token_digest(secret: str) -> str:
    # A token is 256 random bits, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


def good_tokens() -> QuerySet[Token]:
    return Token.objects.filter(user__is_active=True).order_by()


def token_with(secret: str) -> Token | None:
    return first(_token(token_digest(secret)))


@prepared
def _token(digest: str) -> QuerySet[Token]:
    return good_tokens().filter(digest=digest).select_related("user")


def user_named(name: str) -> User | None:
    return User.objects.filter(username__iexact=name.strip(), is_active=True).first()


def mailed_events(user: User) -> list[str]:
    return [event for event in Event.values if event not in user.muted_events]


def last_delivery(webhook: Webhook) -> Notice | None:
    return webhook.notices.order_by("created").last()


def due_notices() -> QuerySet[Notice]:
    return Notice.objects.filter(due__lte=timezone.now()).order_by("due")
