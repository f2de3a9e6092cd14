"""Appeals against a round's results. The caller has locked the round."""

from django.utils import timezone

from accounts.models import User
from competition.errors import Conflict, NotFound
from competition.models import Round, Team
from competition.services.record import record, stated
from leaderboard.models import Appeal
from leaderboard.selectors.prizes import takes_appeals

MAX_APPEAL = 10_000
MOST_APPEALS = 3


def appeal(round: Round, team: Team, author: User, text: str) -> Appeal:
    text = stated(text, "text", MAX_APPEAL)
    if not takes_appeals(round):
        raise Conflict("no_appeals", "A team can appeal only while the awards are provisional.")
    if team.appeals.filter(answered=None).exists():
        raise Conflict("appeal_unanswered", "Your team's last appeal is waiting for its answer.")
    if team.appeals.count() >= MOST_APPEALS:
        raise Conflict("too_many_appeals", f"A team can appeal {MOST_APPEALS} times in a round.")
    record(round, author, "Appealed", team=team)
    return round.appeals.create(team=team, author=author, text=text)


def answer_appeal(round: Round, actor: User, appeal_id: int, answer: str, upheld: bool) -> Appeal:
    if (found := round.appeals.filter(pk=appeal_id).first()) is None:
        raise NotFound("appeal")
    answer = stated(answer, "answer", MAX_APPEAL)
    if not found.answered:
        found.answer, found.upheld = answer, upheld
        found.answerer, found.answered = actor, timezone.now()
        found.save()
        record(
            round, actor, "Upheld an appeal" if upheld else "Rejected an appeal", team=found.team
        )
    elif (found.answer, found.upheld) != (answer, upheld):
        raise Conflict("answered", "This appeal has its answer, which cannot be changed.")
    return found
