import hashlib

from django.utils import timezone

from accounts.models import Notice, User


def token_digest(secret: str) -> str:
    # A token is 256 random bits, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


def user_with_token(secret: str) -> User | None:
    return User.objects.filter(tokens__digest=token_digest(secret), is_active=True).first()


def due_notices(most: int) -> list[int]:
    due = Notice.objects.filter(due__lte=timezone.now()).order_by("due")
    return list(due.values_list("pk", flat=True)[:most])
