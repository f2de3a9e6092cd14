"""What winners and organizers are told about prizes. Nobody can mute a mail that has a deadline."""

from datetime import timedelta

from django.utils import timezone

from accounts.models import Event
from accounts.services.outbox import Mail, send
from competition.models import Round
from competition.selectors.rounds import organizers
from competition.selectors.teams import members
from competition.times import written
from leaderboard.models import Appeal, Award, AwardState, Carry
from leaderboard.selectors.prizes import carried_in_words
from perilune.flows.notices import publish_event, round_mail

REMIND_BEFORE = timedelta(days=2)
_NEXT = {
    AwardState.OFFERED: "Accept it",
    AwardState.ACCEPTED: "Send the write-up of your method",
}


def changed(award: Award, *, by_its_team: bool = False) -> None:
    round, step = award.round, award.steps.latest("pk")
    occasion = f"award:{award.pk}:{step.pk}"
    prize = f"{award.purpose} ({award.amount:,} {award.currency})"
    if award.conflict is not None:
        text = f"The award for {prize} has been paid, and the ranking has changed. You must decide."
        send(organizers(round), _mail(occasion, "A paid award is in conflict", text, award))
        return
    if by_its_team:
        text = f"The award for {prize} is {award.state}. Its latest step: {step.what}."
        send(organizers(round), _mail(occasion, "A winner has acted", text, award))
    fresh = award.steps.count() == 1
    subject = "You have won a prize" if fresh else f"Your award: {step.what}"
    text = " ".join(
        filter(None, [f"Your team's award for {prize} is {award.state}.", step.note, _next(award)])
    )
    mail = _mail(occasion, subject, text, award)
    if award.due:
        send(members(award.team), mail)
    shown = {
        "id": award.pk,
        "place": award.place,
        "amount": str(award.amount),
        "currency": award.currency,
        "state": award.state,
    }
    publish_event(members(award.team), Event.AWARD, mail, round, team=award.team.name, award=shown)


def earned_but_carried(carry: Carry) -> None:
    text = carried_in_words(carry)
    mail = round_mail(
        f"carried:{carry.pk}", "A carried prize is in conflict", text, carry.round, "console-prizes"
    )
    send(organizers(carry.round), mail)


def appealed(appeal: Appeal) -> None:
    text = "No prize can be offered or paid until it is answered."
    mail = round_mail(
        f"appeal:{appeal.pk}", "A team has appealed", text, appeal.round, "console-prizes"
    )
    send(organizers(appeal.round), mail)


def answered(appeal: Appeal) -> None:
    subject = f"Your appeal is {'upheld' if appeal.upheld else 'rejected'}"
    mail = round_mail(f"appeal-answer:{appeal.pk}", subject, appeal.answer, appeal.round, "winners")
    send(members(appeal.team), mail)


def mail_reminders() -> None:
    now = timezone.now()
    for award in Award.objects.filter(due__lte=now + REMIND_BEFORE).select_related("round", "team"):
        occasion = f"due:{award.pk}:{award.due}:{award.overdue}"
        subject = "A deadline for your prize " + ("has passed" if award.overdue else "is near")
        send(members(award.team), _mail(occasion, subject, _next(award), award))
        if award.overdue:
            text = "You can give the team more time, or pass the prize on."
            send(
                organizers(award.round),
                _mail(occasion, "A winner has missed a deadline", text, award),
            )
    waiting = Round.objects.filter(
        appeals_end__lte=now, awards__state=AwardState.PROVISIONAL, awards__place__isnull=False
    )
    for round in waiting.distinct():
        occasion, text = f"offer:{round.pk}:{round.appeals_end}", "The days for appeals are over."
        send(
            organizers(round),
            round_mail(occasion, "Offer the prizes", text, round, "console-prizes"),
        )


def _next(award: Award) -> str:
    if award.due is None:
        return ""
    return f"{_NEXT[AwardState(award.state)]} by {written(award.due)}, or it can be forfeited."


def _mail(occasion: str, subject: str, text: str, award: Award) -> Mail:
    return round_mail(occasion, subject, text, award.round, "award", award.pk)
