"""What people are told, by mail and by webhook. The sweep has it delivered."""

from django.conf import settings
from django.db.models import Q, QuerySet
from django.urls import reverse

from accounts.models import Event, User
from accounts.services.outbox import Mail, publish, send
from competition.models import (
    Announcement,
    Invitation,
    Membership,
    Merge,
    Question,
    Round,
    Submission,
    Team,
)
from competition.selectors.teams import members
from competition.times import written
from judging.selectors.alerts import Alert
from kinds.results import Result, percentage


def scored(team: Team, submission: Submission, result: Result | None) -> None:
    subject, text = "is accepted", "This round has no public score."
    if result:
        subject = f"scored {percentage(result.points, result.possible)}"
        text = f"It has {result.points:,} of {result.possible:,} points on the public copies."
    mail = _mail(
        f"scored:{submission.pk}",
        f"Entry #{submission.number} {subject}",
        text,
        team.round,
        "submissions",
    )
    data = {
        "team": team.name,
        "submission": str(submission.pk),
        "public": result and result.shown(),
    }
    _publish(members(team), Event.SCORED, mail, team.round, **data)


def closed(round: Round) -> None:
    text = f"Entries ended on {written(round.closes)}. The finals are judged next."
    mail = _mail(f"closed:{round.pk}", "The round has closed", text, round, "submissions")
    _publish(_everyone_in(round), Event.CLOSED, mail, round)


def final(round: Round) -> None:
    text = "The private leaderboard is published."
    mail = _mail(f"final:{round.pk}", "The results are out", text, round, "leaderboard")
    _publish(_everyone_in(round), Event.FINAL, mail, round)
    for award in round.awards.select_related("team"):
        text = f"Your team takes place {award.place} and {award.amount:,} {award.currency}."
        mail = _mail(f"award:{award.pk}", "You have won a prize", text, round, "leaderboard")
        won = {
            "id": award.pk,
            "place": award.place,
            "amount": str(award.amount),
            "currency": award.currency,
        }
        _publish(members(award.team), Event.AWARD, mail, round, team=award.team.name, award=won)


def announced(news: Announcement) -> None:
    mail = _mail(f"announcement:{news.pk}", news.title, news.body, news.round, "news")
    _publish(
        _everyone_in(news.round),
        Event.ANNOUNCEMENT,
        mail,
        news.round,
        title=news.title,
        body=news.body,
    )


def asked(question: Question) -> None:
    # One mail a day, however many questions come.
    occasion = f"questions:{question.round_id}:{question.asked.date()}"
    text = "A question waits for an answer."
    send(
        _organizers(question.round),
        _mail(occasion, "There are new questions", text, question.round, "news"),
    )


def answered(question: Question) -> None:
    mail = _mail(
        f"answer:{question.pk}",
        "Your question is answered",
        question.answer,
        question.round,
        "news",
    )
    send([question.author] if question.author else [], mail)


def invited(invitation: Invitation, by: User) -> None:
    round = invitation.team.round
    text = f'{by.username} invites you to the team "{invitation.team.name}".'
    send(
        [invitation.user],
        _mail(f"invited:{round.pk}:{by.pk}", "An invitation", text, round, "join"),
        by,
    )


def merge_proposed(merge: Merge, by: User) -> None:
    occasion = f"proposed:{merge.proposer_id}:{merge.target_id}"
    text = f'The team "{merge.proposer.name}" proposes that yours merges into it.'
    send(
        members(merge.target),
        _mail(occasion, "A proposal to merge", text, merge.proposer.round, "team"),
        by,
    )


def merged(kept: Team, emptied: Team) -> None:
    text = "You now share your entries and your daily limit. Check your final picks."
    send(
        members(kept),
        _mail(f"merged:{emptied.pk}", "Your teams have merged", text, kept.round, "submissions"),
    )


def alerted(round: Round, alert: Alert) -> None:
    occasion = f"alert:{round.pk}:{alert.code}:{alert.occasion}"
    send(
        _organizers(round),
        _mail(occasion, "Judging needs your attention", alert.message, round, "manage"),
    )


def _mail(occasion: str, subject: str, text: str, round: Round, page: str) -> Mail:
    link = settings.SITE_ADDRESS + reverse(page, args=[round.slug])
    return Mail(occasion, f"{round.title}: {subject}", f"{text}\n\n{link}\n")


def _publish(users: QuerySet[User], event: Event, mail: Mail, round: Round, **data: object) -> None:
    footer = f"\nChoose what is mailed to you: {settings.SITE_ADDRESS}{reverse('notices')}\n"
    publish(
        users,
        event,
        Mail(mail.occasion, mail.subject, mail.body + footer),
        {"round": round.slug} | data,
    )


def _organizers(round: Round) -> QuerySet[User]:
    return User.objects.filter(roles__round=round)


def _everyone_in(round: Round) -> QuerySet[User]:
    entrants = Membership.objects.filter(round=round).values("user")
    return User.objects.filter(Q(pk__in=entrants) | Q(pk__in=round.roles.values("user")))
