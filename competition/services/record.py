"""Adds to a round's record. An action's words never hold hidden data, since observers read them."""

from datetime import timedelta

from django.utils import timezone

from accounts.models import User
from competition.models import AuditEvent, Round, Team
from kinds.problems import Problems
from kinds.text import checked

MAX_REASON = 1000
# A page that refreshes itself is one look.
SAME_LOOK = timedelta(minutes=5)


def record(
    round: Round,
    actor: User | None,
    action: str,
    reason: str = "",
    *,
    team: Team | None = None,
    person: User | None = None,
) -> None:
    round.events.create(
        actor=actor, automatic=actor is None, action=action, reason=reason, team=team, person=person
    )


def record_look(round: Round, actor: User, action: str, team: Team | None = None) -> None:
    look = {"round": round, "actor": actor, "look": True, "action": action, "team": team}
    if not AuditEvent.objects.filter(at__gt=timezone.now() - SAME_LOOK, **look).exists():
        AuditEvent.objects.create(automatic=False, **look)


def stated(text: str, field: str = "reason", most: int = MAX_REASON) -> str:
    """Text that must be given, or a refusal."""
    problems = Problems()
    text = checked(text, field, most, problems, required=True)
    problems.raise_any()
    return text
