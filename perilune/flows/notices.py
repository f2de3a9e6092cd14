"""What people are told, by mail and by webhook. The sweep has it delivered."""

import uuid
from collections.abc import Iterable, Mapping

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
from competition.selectors.rounds import organizers
from competition.selectors.teams import members
from competition.times import written
from judging.models import Grading
from judging.selectors.alerts import Alert
from judging.selectors.versions import told
from kinds.results import Result


def scored(team: Team, submission: Submission, result: Result | None) -> None:
    subject, text = "is accepted", "This round has no public score."
    if result:
        subject = f"scored {result.text}"
        text = f"It has {result.points:,} of {result.possible:,} points on the public copies."
        if result.measured:
            text = f"{result.measure}: {result.text}."
    mail = round_mail(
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
    publish_event(members(team), Event.SCORED, mail, team.round, **data)


def closed(round: Round) -> None:
    text = f"Entries ended on {written(round.closes)}. The finals are judged next."
    mail = round_mail(f"closed:{round.pk}", "The round has closed", text, round, "submissions")
    publish_event(_everyone_in(round), Event.CLOSED, mail, round)


def final(round: Round) -> None:
    text = "The private leaderboard is published."
    mail = round_mail(f"final:{round.pk}", "The results are out", text, round, "leaderboard")
    publish_event(_everyone_in(round), Event.FINAL, mail, round)


def announced(news: Announcement) -> None:
    mail = round_mail(f"announcement:{news.pk}", news.title, news.body, news.round, "news")
    publish_event(
        _everyone_in(news.round),
        Event.ANNOUNCEMENT,
        mail,
        news.round,
        title=news.title,
        body=news.body,
    )


def tell_everyone(round: Round, title: str, *paragraphs: str) -> None:
    """Announces a change to the round itself. It is mailed even to those who muted news."""
    news = round.announcements.create(title=title, body="\n\n".join(filter(None, paragraphs)))
    send(
        _everyone_in(round), round_mail(f"announcement:{news.pk}", title, news.body, round, "news")
    )
    announced(news)


def version_applied(grading: Grading) -> None:
    scope = "Every entry is" if grading.scope == "all" else "Each team's picks, best and latest are"
    tell_everyone(
        grading.round,
        f"The boards now show version {grading.version}",
        " ".join([*told(grading), f"{scope} scored again."]),
        grading.reason and f"The organizers' reason: {grading.reason}",
        f"The test set's commitment is `{grading.test_set.commitment}`.",
    )


def invited_to_the_round(round: Round, guests: Iterable[User]) -> None:
    text = "The organizers invite you to this round."
    send(guests, round_mail(f"guest:{round.pk}", "An invitation", text, round, "join"))


def opened(round: Round) -> None:
    invited_to_the_round(
        round, User.objects.filter(guest_of__round=round).exclude(memberships__round=round)
    )
    text = f"Your team has been carried over to this round. It opens on {written(round.opens)}."
    carried = User.objects.filter(memberships__round=round)
    send(carried, round_mail(f"opened:{round.pk}", "A new round", text, round, "round"))


def attempts_granted(team: Team, attempts: int) -> None:
    text = f"The organizers have granted your team {attempts:,} more, for when a day's are used."
    occasion = f"attempts:{team.pk}:{team.extra_granted}"
    send(members(team), round_mail(occasion, "Extra attempts", text, team.round, "submit"))


def ruled(team: Team, subject: Team | Submission, reason: str) -> None:
    what = "Your team" if isinstance(subject, Team) else f"Entry #{subject.number}"
    title = f"{what} is {'disqualified' if subject.disqualified else 'reinstated'}"
    text = f"The organizers' reason: {reason}"
    send(
        members(team), round_mail(f"ruling:{uuid.uuid4()}", title, text, team.round, "submissions")
    )


def verified(entry: Submission, reason: str) -> None:
    title = f"Entry #{entry.number} is {'' if entry.verified else 'no longer '}verified"
    text, round = f"The organizers' note: {reason}", entry.team.round
    send(
        members(entry.team), round_mail(f"ruling:{uuid.uuid4()}", title, text, round, "submissions")
    )


def asked(question: Question) -> None:
    # One mail a day, however many questions come.
    occasion = f"questions:{question.round_id}:{question.asked.date()}"
    text = "A question waits for an answer."
    send(
        organizers(question.round),
        round_mail(occasion, "There are new questions", text, question.round, "news"),
    )


def answered(question: Question) -> None:
    mail = round_mail(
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
        round_mail(f"invited:{round.pk}:{by.pk}", "An invitation", text, round, "join"),
        by,
    )


def merge_proposed(merge: Merge, by: User) -> None:
    occasion = f"proposed:{merge.proposer_id}:{merge.target_id}"
    text = f'The team "{merge.proposer.name}" proposes that yours merges into it.'
    send(
        members(merge.target),
        round_mail(occasion, "A proposal to merge", text, merge.proposer.round, "team"),
        by,
    )


def merged(kept: Team, emptied: Team) -> None:
    text = "You now share your entries and your daily limit. Check your final picks."
    send(
        members(kept),
        round_mail(
            f"merged:{emptied.pk}", "Your teams have merged", text, kept.round, "submissions"
        ),
    )


def alerted(round: Round, alert: Alert) -> None:
    occasion = f"alert:{round.pk}:{alert.code}:{alert.occasion}"
    send(
        organizers(round),
        round_mail(occasion, "Judging needs your attention", alert.message, round, "manage"),
    )


def round_mail(
    occasion: str, subject: str, text: str, round: Round, page: str, page_of: object = None
) -> Mail:
    link = settings.SITE_ADDRESS + reverse(page, args=[page_of or round.slug])
    return Mail(occasion, f"{round.title}: {subject}", f"{text}\n\n{link}\n")


def publish_event(
    users: QuerySet[User], event: Event, mail: Mail, round: Round, **data: object
) -> None:
    publish_notice(users, event, mail, {"round": round.slug} | data)


def publish_notice(
    users: QuerySet[User], event: Event, mail: Mail, data: Mapping[str, object]
) -> None:
    footer = f"\nChoose what is mailed to you: {settings.SITE_ADDRESS}{reverse('notices')}\n"
    publish(
        users,
        event,
        Mail(mail.occasion, mail.subject, mail.body + footer),
        dict(data),
    )


def _everyone_in(round: Round) -> QuerySet[User]:
    entrants = Membership.objects.filter(round=round).values("user")
    return User.objects.filter(Q(pk__in=entrants) | Q(pk__in=round.roles.values("user")))
