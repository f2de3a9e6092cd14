from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet

from accounts.models import User
from accounts.prepared import first, prepared
from competition.batches import BATCH, FEW
from competition.errors import Conflict, NotAllowed, NotFound
from competition.models import Copy, Example, Level, Role, Round, Terms
from competition.models.rounds import PUBLISHED, WITH_HIDDEN_DATA
from competition.round_file import RoundFile, round_file_for

Viewer = User | AnonymousUser

# Those that a round stores under the same name, as they are.
PLAIN_SETTINGS = set(RoundFile.model_fields) - {
    "benchmark",
    "prizes",
    "judge",
    "budget",
}


def visible_rounds(viewer: Viewer) -> QuerySet[Round]:
    visible = Q(stored_state__in=PUBLISHED)
    if isinstance(viewer, User):
        visible |= Q(pk__in=viewer.roles.values("round"))
    return Round.objects.filter(visible).select_related("benchmark").order_by("-closes", "slug")


def visible_round(viewer: Viewer, slug: str) -> Round:
    round = first(_round(slug))
    if round is None or not (round.published or role_of(viewer, round)):
        raise NotFound("round")
    return round


def role_of(viewer: Viewer, round: Round) -> str | None:
    if not isinstance(viewer, User):
        return None
    return first(_level(round.pk, viewer.pk))


def runs(viewer: Viewer, round: Round) -> bool:
    """Whether they may change the round and see its hidden data. An observer may not."""
    return role_of(viewer, round) in WITH_HIDDEN_DATA


def organizers(round: Round) -> QuerySet[User]:
    return User.objects.filter(roles__round=round, roles__level__in=WITH_HIDDEN_DATA)


def require_role(viewer: Viewer, round: Round) -> None:
    if not role_of(viewer, round):
        raise NotAllowed(
            "not_organizer", "Only this round's organizers and observers may see that."
        )


def require_organizer(viewer: Viewer, round: Round) -> None:
    if not runs(viewer, round):
        raise NotAllowed("not_organizer", "Only this round's organizers may do that.")


def require_owner(viewer: Viewer, round: Round) -> None:
    if role_of(viewer, round) != Level.OWNER:
        raise NotAllowed("not_owner", "Only an owner of this round may do that.")


def require_round_maker(user: User) -> None:
    if not user.is_organizer:
        raise NotAllowed("not_organizer", "Only organizers may create rounds.")


def require_judge(round: Round) -> None:
    if not round.scorer.judged:
        raise Conflict(
            "no_judge", f'A round of the kind "{round.kind}" has no judge and no examples.'
        )


def entries_at_once(round: Round) -> int:
    """How many entries' answers to hold in memory together."""
    return BATCH if round.scorer.judged else FEW


def may_join(viewer: Viewer, round: Round) -> bool:
    return not round.invite_only or round.guests.filter(user=viewer.pk or 0).exists()


def settings_of(round: Round, budget: int) -> RoundFile:
    return round_file_for({"kind": round.kind}).model_construct(
        benchmark=round.benchmark.slug,
        prizes=round.amounts,
        judge=round.judge_name,
        budget=budget,
        **dict(round.scorer),
        **{name: getattr(round, name) for name in PLAIN_SETTINGS},
    )


def live_copies(round: Round | int) -> QuerySet[Copy]:
    return Copy.objects.filter(test_set__round=round, test_set__live=True)


def copy_names(round: Round) -> list[str]:
    return list(live_copies(round).values_list("name", flat=True))


def example_contents(copy_id: int) -> list[dict[str, str]]:
    return list(Example.objects.filter(copy=copy_id).values_list("content", flat=True))


def current_terms(round: Round) -> Terms:
    return round.terms.latest("version")


@prepared
def _round(slug: str) -> QuerySet[Round]:
    return Round.objects.select_related("benchmark").filter(slug=slug)


@prepared
def _level(round_id: int, user_id: int) -> QuerySet[Role, str]:
    return Role.objects.filter(round=round_id, user=user_id).values_list("level", flat=True)
