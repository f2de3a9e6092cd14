"""Drives the product inside the test's process, with the test in the broker's place."""

from datetime import timedelta
from unittest import mock

import httpx2
from django.core import mail
from django.core.wsgi import get_wsgi_application
from django.db.models import F
from django.test import Client

from accounts.services import outbox
from accounts.services.users import add_user, create_token
from competition.models import Round, Submission, Team
from judging.models import JudgeVersion
from judging.selectors.queue import judges_with_work
from judging.selectors.versions import unclaimed_versions
from leaderboard.selectors.second_opinions import rounds_to_advise
from perilune.flows import tasks
from perilune.flows.checking import check_and_open, prepare_version
from perilune.flows.closing import GRACE
from perilune.flows.sweep import sweep
from tests.support.api import Api, expect

PASSWORD = "a long passphrase"


class Person(Api):
    def __init__(self, name=None, *, organizer=False, admin=False):
        self.user = name and add_user(
            name, password=PASSWORD, organizer=organizer, admin=admin, email=f"{name}@example.org"
        )
        token = name and create_token(self.user, "test")
        super().__init__(
            "http://testserver", token, transport=httpx2.WSGITransport(get_wsgi_application())
        )
        self.browser = Client()
        if name:
            self.browser.force_login(self.user)

    def publish(self, world):
        """Without the judge's checks, which have tests of their own."""
        expect(201, self.upload(world.zip()))
        assert self.check(world, defer=True)["state"] == "open"
        return world

    def check(self, world, defer=False, **body):
        expect(202, self.post(f"rounds/{world.slug}/open/", json=body))
        check_and_open(Round.objects.get(slug=world.slug).pk, defer=defer)
        return self.read(f"rounds/{world.slug}/")

    def rescore(self, world, new=None, **fields):
        """Starts a version and has it rescored. Gives it as the API then shows it."""
        path = f"rounds/{world.slug}/test-sets/"
        started = expect(201, self.rotate(new, **fields) if new else self.post(path, json=fields))
        return self.rescored(world, started["version"])

    def rescored(self, world, version):
        prepare_all()
        judge_all()
        return self.version(world, version)

    def edit(self, world, **changes):
        return self.patch(f"rounds/{world.slug}/settings/", json=changes)

    def rule(self, world, team, verb="disqualify"):
        at = f"rounds/{world.slug}/teams/"
        [found] = self.read(f"{at}?search={team}")["results"]
        return expect(200, self.post(f"{at}{found['id']}/{verb}/", json={"reason": "A reason"}))

    def actions(self, world):
        return [one["action"] for one in self.read(f"rounds/{world.slug}/record/")["results"]]

    def end(self, world):
        """Closes the round, lets the grace pass, and has the finals judged."""
        expect(200, self.post(f"rounds/{world.slug}/close/"))
        pass_grace(world)
        judge_all()
        sweep()
        judge_all()

    def finish(self, world):
        self.end(world)
        expect(200, self.post(f"rounds/{world.slug}/finalize/"))

    def page(self, path):
        response = self.browser.get(path, follow=True)
        assert response.status_code == 200
        return response.getvalue().decode()


def entrant(world, name):
    person = Person(name)
    expect(201, person.join(world, name))
    return person


def pass_grace(world):
    earlier = GRACE + timedelta(seconds=1)
    Round.objects.filter(slug=world.slug).update(closes=F("closes") - earlier)
    Submission.objects.update(stored=F("stored") - earlier)


def judge_all():
    """What a worker does when it is woken, without waiting for a paused judge's next probe."""
    JudgeVersion.objects.update(probe_at=None)
    for judge_id in judges_with_work():
        tasks.judge(judge_id)


def prepare_all():
    for grading in unclaimed_versions():
        prepare_version(grading.pk)
    for round_id in list(rounds_to_advise()):
        tasks.advise(round_id)


def deliver_all():
    tasks.deliver()


def teammate(of, name):
    person, team = Person(name), Team.objects.get(memberships__user=of.user)
    at = f"rounds/{team.round.slug}"
    expect(201, of.post(f"{at}/invitations/", json={"username": name}))
    expect(201, person.post(f"{at}/join/", json={"team": team.name, "accept_terms": True}))
    return person


def mailed(person):
    """In the order written. Several senders would race."""
    with mock.patch.object(outbox, "AT_ONCE", 1):
        deliver_all()
    return [message for message in mail.outbox if message.to == [person.user.email]]
