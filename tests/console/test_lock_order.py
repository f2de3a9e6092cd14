"""An organizer's step beside a worker or another organizer. Only PostgreSQL can deadlock."""

import threading
import time

from django.db import connections, transaction
from django.utils import timezone

from competition.models import Round, Team
from judging.models import Evaluation
from judging.selectors.gradings import plan
from perilune.flows import leaks, people, rounds
from perilune.flows.scoring import publish_score
from perilune.flows.sweep import sweep
from tests.support.api import expect
from tests.support.in_process import entrant, judge_all, pass_grace, prepare_all

AT = "rounds/round-1"


def beside_a_worker(evaluation, organizers_step):
    """The worker's two statements in `claims.advance`, with the organizer arriving between."""
    errors, saved = [], threading.Event()

    def work():
        try:
            with transaction.atomic():
                evaluation.save()
                saved.set()
                time.sleep(0.7)
                publish_score(evaluation)
        except Exception as error:
            errors.append(("worker", str(error)[:300]))
        finally:
            connections.close_all()

    evaluation.set_result(plan(evaluation.grading, evaluation.split, []).result({}))
    worker = threading.Thread(target=work)
    worker.start()
    saved.wait(5)
    try:
        organizers_step()
    except Exception as error:
        errors.append(("organizer", str(error)[:300]))
    worker.join()
    assert errors == []


def test_disqualifying_during_a_rescoring_does_not_deadlock(organizer, world):
    entrant(world, "ann").submit(world, world.perfect())
    judge_all()
    expect(201, organizer.rotate(world.rotated()))
    prepare_all()
    round, team = Round.objects.get(), Team.objects.get()
    beside_a_worker(
        Evaluation.objects.get(scored=None),
        lambda: people.rule_on_team(organizer.user, round, team.pk, "Cheating", True),
    )


def test_a_cutoff_while_finals_are_judged_does_not_deadlock(organizer, world):
    entrant(world, "ann").submit(world, world.perfect())
    judge_all()
    expect(200, organizer.post(f"{AT}/close/"))
    pass_grace(world)
    sweep()
    round = Round.objects.get()
    beside_a_worker(
        Evaluation.objects.get(scored=None),
        lambda: leaks.set_cutoff(organizer.user, round, timezone.now(), "A leak"),
    )


def test_two_budget_changes_do_not_deadlock(organizer, world, monkeypatch):
    round, errors, set_ = Round.objects.get(), [], threading.Event()
    record = rounds.record
    monkeypatch.setattr(rounds, "record", lambda *a: (set_.set(), time.sleep(0.7), record(*a)))

    def run(step):
        try:
            step()
        except Exception as error:
            errors.append(str(error)[:100])
        finally:
            connections.close_all()

    other = threading.Thread(
        target=run, args=[lambda: rounds.change_budget(organizer.user, round, 5)]
    )
    other.start()
    set_.wait(5)
    run(lambda: rounds.edit_round(organizer.user, round, {"budget": 7}))
    other.join()
    assert errors == []
