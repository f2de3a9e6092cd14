"""The register: proposing a benchmark, deciding on a proposal, and stating a standing."""

from django.db import transaction
from django.utils import timezone
from django.utils.text import slugify

from accounts.models import User
from competition.errors import Conflict, NotAllowed, NotFound
from competition.models import Benchmark, Proposal
from competition.selectors.benchmarks import keeps
from competition.services.record import MAX_REASON, record, stated
from kinds.problems import BadInput, Problem, Problems
from kinds.text import checked

MAX_TITLE = 200
MAX_DESCRIPTION = 10_000
MOST_UNDECIDED = 3


@transaction.atomic
def propose(author: User, title: str, description: str) -> Proposal:
    title, description = _checked(title, description, required=True)
    User.objects.select_for_update(no_key=True).get(pk=author.pk)
    if author.proposals.filter(decided=None).count() >= MOST_UNDECIDED:
        message = f"You have {MOST_UNDECIDED} open proposals. Wait for an answer to one."
        raise Conflict("too_many_proposals", message)
    return author.proposals.create(title=title, description=description)


@transaction.atomic
def decide(
    admin: User, proposal_id: int, *, approve: bool, answer: str, slug: str, organizer: bool
) -> Proposal:
    if not admin.is_admin:
        raise NotAllowed("not_admin", "Only a site admin may decide on a proposal.")
    if (proposal := Proposal.objects.select_for_update().filter(pk=proposal_id).first()) is None:
        raise NotFound("proposal")
    if proposal.decided:
        if bool(proposal.benchmark) == approve:
            return proposal
        raise Conflict("decided", f"This proposal is already {proposal.state}.")
    proposal.answer = stated(answer, "answer") if answer or not approve else ""
    proposal.decided = timezone.now()
    if approve:
        proposal.benchmark = _listed(proposal, slug or slugify(proposal.title)[:50])
        if organizer:
            User.objects.filter(pk=proposal.author_id).update(is_organizer=True)
    proposal.save()
    return proposal


@transaction.atomic
def edit_benchmark(actor: User, benchmark: Benchmark, **changes: str) -> Benchmark:
    if not keeps(actor, benchmark):
        raise NotAllowed("not_keeper", "Only its keeper or a site admin may change a benchmark.")
    benchmark = Benchmark.objects.select_for_update(no_key=True).get(pk=benchmark.pk)
    benchmark.title, benchmark.description = _checked(
        changes.get("title", benchmark.title), changes.get("description", benchmark.description)
    )
    benchmark.save()
    standing = changes.get("standing", benchmark.standing)
    reason = changes.get("reason", benchmark.reason if standing == benchmark.standing else "")
    set_standing(actor, benchmark, standing, reason)
    return benchmark


def set_standing(actor: User, benchmark: Benchmark, standing: str, reason: str) -> None:
    """An empty standing follows from the rounds again."""
    reason = stated(reason, most=MAX_REASON) if standing else ""
    if (standing, reason) != (benchmark.standing, benchmark.reason):
        benchmark.standing, benchmark.reason = standing, reason
        benchmark.save(update_fields=["standing", "reason"])
        action = f"Set the benchmark's standing to {standing or 'follow its rounds'}"
        for round in benchmark.rounds.all():
            record(round, actor, action, reason)


def _listed(proposal: Proposal, slug: str) -> Benchmark:
    if not slug:
        raise BadInput(Problem(field="slug", message="Give a slug: none follows from the title."))
    listed = {"title": proposal.title, "description": proposal.description, "approved": True}
    benchmark, new = Benchmark.objects.get_or_create(
        slug=slug, defaults=listed | {"keeper": proposal.author}
    )
    if not new:
        raise Conflict("slug_taken", f'A benchmark has the slug "{slug}". Give another.')
    return benchmark


def _checked(title: str, description: str, *, required: bool = False) -> tuple[str, str]:
    problems = Problems()
    title = checked(title, "title", MAX_TITLE, problems, required=True, one_line=True)
    description = checked(description, "description", MAX_DESCRIPTION, problems, required=required)
    problems.raise_any()
    return title, description
