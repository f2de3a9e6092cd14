"""Who can win, what has been won, and where the money stands."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.models import User
from competition.errors import NotFound
from competition.models import Round, Split, State
from competition.models.rounds import PUBLISHED
from competition.selectors.rounds import runs
from leaderboard.models import Appeal, Award, AwardState, Carry, Exploit
from leaderboard.models.awards import GIVEN_UP, HELD
from leaderboard.selectors.boards import Board

ZERO = Decimal("0.00")


@dataclass(frozen=True)
class Prize:
    place: int
    amount: Decimal
    award: Award | None
    carried_to: Round | None


@dataclass(frozen=True)
class Totals:
    """Promised is the bounties and the prizes not carried on: paid, owed, or not awarded."""

    currency: str
    promised: Decimal
    owed: Decimal
    paid: Decimal
    carried: Decimal

    @property
    def unawarded(self) -> Decimal:
        return self.promised - self.owed - self.paid


def prize_table(round: Round) -> list[Prize]:
    """Every prize on offer, with its award if it has been won."""
    awards = {award.place: award for award in held_awards(round).values()}
    carried = {one.place: one.to for one in round.carried_out.select_related("to")}
    return [
        Prize(place, sum, awards.get(place), carried.get(place))
        for place, sum in enumerate(round.amounts, start=1)
    ]


def held_awards(round: Round) -> dict[int, Award]:
    """Those for a place, by team."""
    held = round.awards.filter(state__in=HELD, place__isnull=False)
    return {one.team_id: one for one in held.select_related("team")}


def bounties(round: Round) -> QuerySet[Award]:
    return round.awards.filter(state__in=HELD, place=None).select_related("team")


def places_on_offer(round: Round) -> list[int]:
    return [prize.place for prize in prize_table(round) if prize.carried_to is None]


def contenders(round: Round) -> dict[int, UUID]:
    """The teams that can win, best first, each with the final that ranks it."""
    earning = Board(round, Split.PRIVATE).earning(round.prize_margin) if round.prizes else {}
    given_up = round.awards.filter(state__in=GIVEN_UP, place__isnull=False)
    gone = set(given_up.values_list("team", flat=True))
    return {team: final for team, final in earning.items() if team not in gone}


def takes_appeals(round: Round, *, in_time: bool = False) -> bool:
    """For the stated days, and unless `in_time`, for as long as any award is provisional."""
    if round.state != State.FINAL or round.appeals_end is None:
        return False
    provisional = (
        not in_time
        and round.awards.filter(state=AwardState.PROVISIONAL, place__isnull=False).exists()
    )
    return provisional or timezone.now() < round.appeals_end


def visible_award(user: User, award_id: int) -> Award:
    """All of an award is for its team and the organizers."""
    found = Award.objects.select_related("team", "round__benchmark").filter(pk=award_id).first()
    if found and (is_winner(user, found) or runs(user, found.round)):
        return found
    raise NotFound("award")


def is_winner(user: User, award: Award) -> bool:
    return award.team.memberships.filter(user=user).exists()


def shown_write_up(award: Award) -> str | None:
    """It is public once the organizers have verified it, and nobody can still use it to enter."""
    verified = award.state in (AwardState.VERIFIED, AwardState.PAID)
    return award.write_up if verified and award.round.over else None


def conflict_in_words(award: Award) -> str | None:
    if award.conflict is None:
        return None
    now = f"place {award.conflict}" if award.conflict else "no prize"
    return f"The team was paid for place {award.place}, and the ranking now gives it {now}."


def carried_in_words(carry: Carry) -> str:
    return (
        f'The ranking now fills place {carry.place}, but its prize went to "{carry.to.slug}" and '
        "is promised there. Settle that with the team that is left without one."
    )


def visible_appeals(user: User, round: Round) -> QuerySet[Appeal]:
    appeals = round.appeals.select_related("team", "author", "answerer")
    return appeals if runs(user, round) else appeals.filter(team__memberships__user=user)


def visible_exploits(user: User, round: Round) -> QuerySet[Exploit]:
    reports = round.exploits.select_related("team", "author", "bounty")
    return reports if runs(user, round) else reports.filter(team__memberships__user=user)


def rounds_with_prizes() -> QuerySet[Round]:
    paying = ~Q(prizes=[]) | Q(pk__in=Award.objects.values("round"))
    found = Round.objects.filter(paying, stored_state__in=PUBLISHED).defer("overview")
    return found.order_by("-closes", "slug").prefetch_related("awards__team", "carried_out")


def totals_of(round: Round) -> Totals:
    awards = round.awards.all()
    carried = sum((one.amount for one in round.carried_out.all()), ZERO)
    return Totals(
        currency=round.currency,
        promised=round.pool
        - carried
        + sum(one.amount for one in awards if one.held and not one.place),
        owed=sum((award.owed for award in awards), ZERO),
        paid=sum((award.paid for award in awards), ZERO),
        carried=carried,
    )


def totals_by_currency(rounds: Iterable[Round]) -> list[Totals]:
    each = list(map(totals_of, rounds))
    return [
        Totals(
            currency,
            *(
                sum((getattr(one, name) for one in each if one.currency == currency), ZERO)
                for name in ("promised", "owed", "paid", "carried")
            ),
        )
        for currency in sorted({one.currency for one in each})
    ]
