from django.db import transaction

from competition.models import State
from competition.services import rounds
from judging.services.checks import check_round
from judging.services.gradings import pin_judge


def check_and_open(round_id: int) -> None:
    """Takes a round from `checking` to `open`, or back to `draft` with its problems."""
    if (round := rounds.claim_check(round_id)) is None:
        return
    findings = check_round(round)
    with transaction.atomic():
        round = rounds.lock_round(round)
        if round.state != State.CHECKING:
            return
        overridden = round.override_reason and not findings.blocking
        problems = [] if overridden else findings.blocking + findings.overridable
        if problems or findings.recipe is None:
            rounds.fail_check(round, problems)
        else:
            pin_judge(round, findings.recipe)
            rounds.pass_check(round)
