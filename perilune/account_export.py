"""Everything that is stored about one person, as a file for them."""

from typing import Any

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.http import HttpResponse, JsonResponse

from accounts.models import User
from accounts.selectors import mailed_events
from competition.models import Membership
from perilune import outputs
from perilune.outputs import time


def account_export(user: User) -> HttpResponse:
    addresses = EmailAddress.objects.filter(user=user).exclude(email__endswith=".invalid")
    memberships = user.memberships.select_related("team__round")
    everything = {
        "username": user.username,
        "name": user.get_full_name(),
        "created": time(user.date_joined),
        "last_login": time(user.last_login),
        "addresses": list(addresses.values("email", "verified", "primary")),
        "connections": list(
            SocialAccount.objects.filter(user=user).values("provider", "uid", "extra_data")
        ),
        "tokens": [outputs.token(token) for token in user.tokens.all()],
        "mailed_events": mailed_events(user),
        "webhooks": [outputs.webhook(webhook) for webhook in user.webhooks.all()],
        "notices": list(user.notices.order_by("created").values("created", "subject", "body")),
        "teams": [_membership(user, membership) for membership in memberships],
        "invitations": [outputs.invitation(one) for one in user.invitations.select_related("team")],
        "questions": [outputs.question(question) for question in user.questions.all()],
        "playground": [outputs.trial(trial) for trial in user.trials.all()],
        "organizes": list(user.roles.values_list("round__slug", flat=True)),
        "invited_to": list(user.guest_of.values_list("round__slug", flat=True)),
        "appeals": list(user.appeals.values("round__slug", "text", "made", "answer")),
        "exploit_reports": list(user.exploits.values("round__slug", "title", "text", "answer")),
        "proposals": list(user.proposals.values("title", "description", "made", "answer")),
        "follows": list(user.follows.values_list("benchmark__slug", flat=True)),
        "forecasts": list(
            user.forecasts.values(
                "threshold__benchmark__slug", "threshold__title", "day", "probability", "made"
            )
        ),
        "shares": list(user.shares.values("award", "amount")),
        "actions": list(user.actions.values("round__slug", "action", "at")),
    }
    attachment = {"Content-Disposition": 'attachment; filename="perilune-account.json"'}
    return JsonResponse(everything, headers=attachment, json_dumps_params={"indent": 2})


def _membership(user: User, membership: Membership) -> dict[str, Any]:
    team = membership.team
    entries = list(team.submissions.filter(author=user).select_related("author"))
    shown = outputs.submissions(user, team.round, entries)
    return {
        "round": team.round.slug,
        "team": team.name,
        "terms_accepted": [
            {"version": one.terms.version, "at": time(one.accepted)}
            for one in membership.acceptances.select_related("terms")
        ],
        "submissions": [
            {**one, "answers": team.round.scorer.records(entry.answers)}
            for one, entry in zip(shown, entries, strict=True)
        ],
        "awards": [outputs.award(award) for award in team.awards.all()],
    }
