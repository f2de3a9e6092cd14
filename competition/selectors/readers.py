"""The tokens that see a round's public board just as a visitor does, but for their own row."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.models import Token
from accounts.prepared import first, prepared
from accounts.selectors import good_tokens, token_digest
from competition.models import Membership, Role, Round

Reader = tuple[int, int | None]  # The ids of a token and of its team.


class Readers:
    def __init__(self, round: Round) -> None:
        """Reads those of the round's members at once, since they are the ones that keep asking."""
        self._round = round
        self._members = {row[0]: row[1:] for row in _of_members(round.pk, round.slug)}

    def member(self, secret: str) -> Reader | None:
        """As things stood when this was made."""
        return self._members.get(token_digest(secret))

    def onlooker(self, secret: str) -> Reader | None:
        """For a token whose owner is in no team. It takes a query."""
        token_id = first(_of_an_onlooker(token_digest(secret), self._round.pk, self._round.slug))
        return (token_id, None) if token_id else None


def _plain_tokens(slug: str) -> QuerySet[Token]:
    return good_tokens().filter(
        Q(round_slug="") | Q(round_slug=slug),
        ~Exists(Role.objects.filter(user=OuterRef("user"))),
        user__is_organizer=False,
        user__is_admin=False,
    )


@prepared
def _of_members(round_id: int, slug: str) -> QuerySet[Token, tuple[str, int, int]]:
    tokens = _plain_tokens(slug).filter(user__memberships__round=round_id)
    return tokens.values_list("digest", "pk", "user__memberships__team")


@prepared
def _of_an_onlooker(digest: str, round_id: int, slug: str) -> QuerySet[Token, int]:
    joined = Exists(Membership.objects.filter(round=round_id, user=OuterRef("user")))
    return _plain_tokens(slug).filter(~joined, digest=digest).values_list("pk", flat=True)
