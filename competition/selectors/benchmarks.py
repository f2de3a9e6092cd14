from django.db.models import Q, QuerySet

from accounts.models import User
from competition.errors import NotFound
from competition.models import Benchmark, Proposal, Round
from competition.models.rounds import PUBLISHED
from competition.selectors.rounds import Viewer


def listed_benchmarks() -> QuerySet[Benchmark]:
    with_a_round = Round.objects.filter(stored_state__in=PUBLISHED).values("benchmark")
    return Benchmark.objects.filter(Q(approved=True) | Q(pk__in=with_a_round)).order_by(
        "title", "pk"
    )


def listed_benchmark(slug: str) -> Benchmark:
    if benchmark := listed_benchmarks().filter(slug=slug).first():
        return benchmark
    raise NotFound("benchmark")


def keeps(viewer: Viewer, benchmark: Benchmark) -> bool:
    return isinstance(viewer, User) and (viewer.is_admin or benchmark.keeper_id == viewer.pk)


def visible_proposals(user: User) -> QuerySet[Proposal]:
    found = Proposal.objects.all() if user.is_admin else user.proposals.all()
    return found.select_related("author", "benchmark")
