from django.db import transaction

from accounts.models import User
from competition.models import Invitation, Merge, Round, Team
from competition.services import teaming_up
from competition.services.rounds import lock_round
from leaderboard.services.standings import merge_standings
from perilune.flows import notices


@transaction.atomic
def invite(round: Round, member: User, username: str) -> Invitation:
    invitation = teaming_up.invite(round, member, username)
    notices.invited(invitation, member)
    return invitation


@transaction.atomic
def propose_merge(round: Round, member: User, other_name: str) -> Merge:
    merge = teaming_up.propose_merge(round, member, other_name)
    notices.merge_proposed(merge, member)
    return merge


@transaction.atomic
def accept_merge(round: Round, member: User, merge_id: int) -> Team:
    kept, emptied = teaming_up.accept_merge(lock_round(round), member, merge_id)
    merge_standings(kept, emptied)
    for theirs in (emptied.exploits, emptied.awards):
        theirs.update(team=kept)
    notices.merged(kept, emptied)
    emptied.delete()
    return kept
