import unicodedata

from django.db import IntegrityError, transaction
from django.utils import timezone

from accounts.models import User
from competition.errors import Conflict, NotAllowed
from competition.models import Membership, Round, State, Team
from competition.selectors.rounds import current_terms
from competition.selectors.teams import knows_hidden_data, team_of
from competition.services.rounds import hold_round
from kinds.problems import Problems, quoted
from kinds.text import tidy

MAX_TEAM_NAME = 50
# Persian needs the first, and many emoji the second.
_JOINERS = "\u200c\u200d"
_BLANKS = "\u115f\u1160\u2800\u3164\uffa0\u034f\ufe0e\ufe0f"


@transaction.atomic
def join_round(
    *, round: Round, user: User, name: str, accept_terms: bool, terms_version: int | None = None
) -> tuple[Team, bool]:
    """The person's team, and whether it is new."""
    round = hold_round(round)
    User.objects.select_for_update(no_key=True).get(pk=user.pk)  # A double click joins once.
    name = tidy(name)
    _check_request(name, accept_terms)
    if team := team_of(user, round):
        if team.name == name:
            return team, False
        raise Conflict("already_joined", f"You are already in the team {quoted(team.name)}.")
    if round.state != State.OPEN:
        raise Conflict("not_open", "This round is not taking new teams.")
    if knows_hidden_data(user, round):
        raise NotAllowed(
            "insider", "You have had access to this round's hidden data, so you cannot enter."
        )
    terms = current_terms(round)
    if terms_version not in (None, terms.version):
        message = f"The current terms are version {terms.version}. Read and accept those."
        raise Conflict("terms_changed", message)
    try:
        team = Team.objects.create(round=round, name=name, folded_name=_folded(name))
    except IntegrityError:
        raise Conflict("name_taken", f"Another team is called {quoted(name)}.") from None
    Membership.objects.create(
        round=round, team=team, user=user, terms=terms, accepted=timezone.now()
    )
    return team, True


def _check_request(name: str, accept_terms: bool) -> None:
    problems = Problems()
    if len(name) > MAX_TEAM_NAME or not _folded(name):
        problems.add(f"A team's name has 1 to {MAX_TEAM_NAME} characters.", field="team")
    elif not all(_printable(mark) for mark in name):
        problems.add("A team's name is one line of printable text.", field="team")
    if not accept_terms:
        problems.add("You must accept the terms to join.", field="accept_terms")
    problems.raise_any()


def _printable(mark: str) -> bool:
    # Unassigned here may be an emoji that is newer than this Python.
    return mark.isprintable() or mark in _JOINERS or unicodedata.category(mark) in ("Zs", "Cn")


def _folded(name: str) -> str:
    visible = "".join(mark for mark in name if mark not in _JOINERS + _BLANKS)
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().split())
