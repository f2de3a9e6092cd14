from competition.models.rounds import OVER
from judging.models import Grading
from judging.selectors.alerts import current_alerts
from perilune.flows import notices


def mail_alerts() -> None:
    """Tells each round's organizers, once, of anything that holds up its judging or soon will."""
    running = Grading.objects.filter(live=True).exclude(round__stored_state__in=OVER)
    for grading in running.select_related("judge", "round__spend"):
        for alert in current_alerts(grading, grading.round.spend):
            if alert.occasion:
                notices.alerted(grading.round, alert)
