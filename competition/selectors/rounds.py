from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet

from accounts.models import User
from competition.errors import NotAllowed, NotFound
from competition.models import Copy, Example, Role, Round, Terms
from competition.models.rounds import PUBLISHED

Viewer = User | AnonymousUser


def visible_rounds(viewer: Viewer) -> QuerySet[Round]:
    visible = Q(stored_state__in=PUBLISHED)
    if isinstance(viewer, User):
        visible |= Q(pk__in=viewer.roles.values("round"))
    return Round.objects.filter(visible).select_related("benchmark").order_by("-closes", "slug")


def visible_round(viewer: Viewer, slug: str) -> Round:
    round = Round.objects.select_related("benchmark").filter(slug=slug).first()
    if round is None or not (round.published or runs(viewer, round)):
        raise NotFound("round")
    return round


def runs(viewer: Viewer, round: Round) -> bool:
    return isinstance(viewer, User) and Role.objects.filter(round=round, user=viewer).exists()


def require_organizer(viewer: Viewer, round: Round) -> None:
    if not runs(viewer, round):
        raise NotAllowed("not_organizer", "Only this round's organizers may do that.")


def require_round_maker(user: User) -> None:
    if not user.is_organizer:
        raise NotAllowed("not_organizer", "Only organizers may create rounds.")


def live_copies(round: Round) -> QuerySet[Copy]:
    return Copy.objects.filter(test_set__round=round, test_set__live=True)


def copy_names(round: Round) -> list[str]:
    return list(live_copies(round).values_list("name", flat=True))


def example_contents(copy_id: int) -> list[dict[str, str]]:
    return list(Example.objects.filter(copy=copy_id).values_list("content", flat=True))


def current_terms(round: Round) -> Terms:
    return round.terms.latest("version")
