from dataclasses import dataclass
from decimal import Decimal

from competition.models import Round
from leaderboard.models import Award


@dataclass(frozen=True)
class Prize:
    place: int
    amount: Decimal
    award: Award | None


def prize_table(round: Round) -> list[Prize]:
    """Every prize on offer, with its award if it has been won."""
    awards = {award.place: award for award in round.awards.select_related("team")}
    return [
        Prize(place, sum, awards.get(place)) for place, sum in enumerate(round.amounts, start=1)
    ]
