from django.conf import settings
from django.urls import reverse

from accounts.models import User
from accounts.services.outbox import notify
from competition.models import State
from judging.models import Grading
from judging.selectors.alerts import current_alerts


def mail_alerts() -> None:
    """Tells each round's organizers, once, of anything that holds up its judging or soon will."""
    running = Grading.objects.filter(live=True).exclude(round__stored_state=State.FINAL)
    for grading in running.select_related("judge", "round__spend"):
        round = grading.round
        link = settings.PUBLIC_URL + reverse("manage", args=[round.slug])
        for alert in current_alerts(grading, round.spend):
            if alert.occasion:
                notify(
                    User.objects.filter(roles__round=round),
                    f"alert:{round.pk}:{alert.code}:{alert.occasion}",
                    f"{round.title} needs your attention",
                    f"{alert.message}\n\n{link}\n",
                )
