"""What a person does with their own account: tokens, webhooks and deleting it."""

from collections.abc import Collection

from django.conf import settings
from django.db import transaction

from accounts import webhook_calls
from accounts.models import Event, Token, User, Webhook
from accounts.selectors import token_digest
from accounts.services.users import create_token
from competition.errors import Conflict, NotFound
from competition.models import Level, Role, Round, Team
from competition.selectors.rounds import role_of, visible_rounds
from competition.services.rounds import lock_round
from competition.services.teams import forget_member
from kinds.problems import BadInput, Problem, Problems
from kinds.text import checked
from perilune.flows.revealing import forget_archive

MAX_TOKENS = 50
MAX_TOKEN_NAME = 50
MAX_WEBHOOKS = 5


def make_token(user: User, name: str, round_slug: str = "") -> tuple[Token, str]:
    if user.tokens.count() >= MAX_TOKENS:
        raise Conflict(
            "too_many_tokens", f"An account has {MAX_TOKENS} tokens at most. Revoke one."
        )
    problems = Problems()
    name = checked(name, "name", MAX_TOKEN_NAME, problems, required=True, one_line=True)
    if round_slug:
        round = visible_rounds(user).filter(slug=round_slug).first()
        if round is None or role_of(user, round):
            problems.add("Name a round that you can enter.", field="round")
    problems.raise_any()
    secret = create_token(user, name, round_slug)
    return user.tokens.get(digest=token_digest(secret)), secret


def revoke_token(user: User, token_id: int) -> None:
    if not user.tokens.filter(pk=token_id).delete()[0]:
        raise NotFound("token")


def add_webhook(user: User, url: str, events: Collection[str]) -> Webhook:
    if user.webhooks.count() >= MAX_WEBHOOKS:
        raise Conflict("too_many_webhooks", f"An account has {MAX_WEBHOOKS} webhooks at most.")
    try:
        webhook_calls.vetted(url, allow_private=settings.PRIVATE_WEBHOOKS)
    except webhook_calls.WebhookFailed as error:
        raise BadInput(Problem(field="url", message=str(error))) from None
    chosen = [event for event in Event.values if event in events]
    return user.webhooks.create(url=url, secret=webhook_calls.new_secret(), events=chosen)


def remove_webhook(user: User, webhook_id: int) -> None:
    if not user.webhooks.filter(pk=webhook_id).delete()[0]:
        raise NotFound("webhook")


@transaction.atomic
def delete_account(user: User, confirm: str) -> None:
    """The person's data goes. Their teams' entries and ranks stay, without their name."""
    if confirm != user.username:
        raise BadInput(Problem(field="confirm", message="Give your username to confirm."))
    run = user.roles.values("round")
    entered = user.memberships.values("round")
    involved = Round.objects.filter(pk__in=run) | Round.objects.filter(pk__in=entered)
    for round in involved.order_by("pk"):
        lock_round(round)
    owners = Role.objects.filter(level=Level.OWNER)
    if (
        alone := owners.filter(user=user)
        .exclude(round__in=owners.exclude(user=user).values("round"))
        .first()
    ):
        raise Conflict(
            "sole_organizer",
            f'You are the only owner of "{alone.round.slug}". Add one on its Manage tab first.',
        )
    for round in Round.objects.filter(pk__in=entered):
        forget_archive(round)  # It may hold a team named after them.
    # With its teams locked, no worker is in the middle of writing this person a notice.
    for team in Team.objects.select_for_update(no_key=True, of=["self"]).filter(
        memberships__user=user
    ):
        forget_member(team, user)
    user.questions.filter(answered=None).delete()
    user.delete()
