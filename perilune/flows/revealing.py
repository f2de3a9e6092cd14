"""Publishes a round's test set, salt and verdicts, so that anyone can check the results."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from filelock import FileLock, Timeout

from accounts.models import User
from competition.errors import Conflict, NotFound
from competition.models import Exposed, Round, Split, State
from competition.selectors.rounds import copy_names, require_owner
from competition.selectors.teams import why_uncounted
from competition.selectors.test_sets import live_test_set, loaded, running_relatives, telling_prints
from competition.services.record import record
from competition.services.rounds import lock_round, locked_by, require_state
from competition.services.test_sets import expose
from judging.models import Grading
from judging.selectors.gradings import required_grading
from judging.selectors.queue import pending
from judging.selectors.spelled import every_verdict
from kinds import revealed
from kinds.sealing import json_line, salt_line, sealed_lines
from leaderboard.models import Archive
from leaderboard.selectors.boards import Board
from perilune.errors import Unavailable
from perilune.flows import notices
from perilune.storage import names_in

_WAIT_SECONDS = 2


@transaction.atomic
def reveal(actor: User, round: Round) -> Round:
    round = locked_by(actor, round)
    require_owner(actor, round)
    require_state(round, State.FINAL)
    if round.revealed:
        return round
    test_set, names = live_test_set(round), copy_names(round)
    if other := running_relatives(round, telling_prints(test_set, names)).first():
        raise Conflict("still_private", f'"{other.slug}" is still running with these copies.')
    expose(round, test_set, names, Exposed.REVEALED)
    round.revealed = timezone.now()
    round.save()
    record(round, actor, "Revealed the test set")
    news = "Its archive is on the Scoring tab. `perilune verify` checks every score and rank in it."
    notices.tell_everyone(round, "The test set is revealed", news)
    return round


def archive_of(round: Round) -> str:
    """Its name in the file storage. A machine that shares no storage makes a copy of its own."""
    if not round.revealed:
        raise NotFound("archive")
    while not default_storage.exists(name := _current_name(round)):
        try:
            # One at a time, since anyone may ask and a large round's takes minutes.
            with FileLock(settings.DATA / "archive.lock", timeout=_WAIT_SECONDS):
                if not default_storage.exists(name):
                    _make(round, name)
        except Timeout:
            message = "The archive is being made. Try again in a minute."
            raise Unavailable("unavailable", message) from None
    return name


def rounds_to_pack() -> QuerySet[Round]:
    return Round.objects.filter(revealed__isnull=False).exclude(pk__in=Archive.objects.values("pk"))


def pack_ahead() -> None:
    """For a worker, so that the first to ask need not wait."""
    for round in rounds_to_pack():
        with suppress(Unavailable):
            archive_of(round)


def forget_archive(round: Round) -> None:
    """The caller has locked the round, and is changing something that the archive shows."""
    if round.revealed:
        Archive.objects.filter(round=round).delete()
        transaction.on_commit(lambda: _delete_outdated(round), robust=True)


def _current_name(round: Round) -> str:
    return _name(round, Archive.objects.get_or_create(round=round)[0])


def _name(round: Round, archive: Archive) -> str:
    return f"archives/{round.slug}/{archive.edition}.zip"


def _delete_outdated(round: Round) -> None:
    names = set(names_in(default_storage, f"archives/{round.slug}/"))
    for name in names - {_name(round, one) for one in Archive.objects.filter(round=round)}:
        default_storage.delete(name)


def _make(round: Round, name: str) -> None:
    """It is slow, so the round is not locked, and the file is kept only if nothing has changed."""
    before = _stamp(round)
    with tempfile.TemporaryFile(dir=settings.DATA) as file:
        revealed.pack(file, _contents(Round.objects.get(pk=round.pk)))
        with transaction.atomic():
            unchanged = _stamp(lock_round(round)) == before
        if unchanged:
            default_storage.save(name, File(file))
    _delete_outdated(round)


def _stamp(round: Round) -> tuple[object, ...]:
    return (
        round.events.filter(look=False).count(),
        pending(round).count(),
        list(round.teams.order_by("pk").values_list("name", flat=True)),
    )


def _contents(round: Round) -> dict[str, Iterable[str]]:
    grading = required_grading(round)
    test_set, judge = grading.test_set, grading.judge
    about = {
        "slug": round.slug,
        "title": round.title,
        "version": grading.version,
        "commitment": test_set.commitment,
        "canary": test_set.canary,
        "kind": round.kind,
        "options": round.options,
        "judge": {"model": judge.model, "prompt": judge.prompt, "digest": judge.digest},
    }
    boards = {
        split: [
            {"rank": row.rank, "team": row.team} | row.result.shown() for row in Board(round, split)
        ]
        for split in Split.values
    }
    return {
        revealed.ROUND: [json.dumps(about, indent=2)],
        revealed.SALT: [salt_line(test_set.salt)],
        revealed.TEST_SET: sealed_lines(loaded(test_set), test_set.canary),
        revealed.ENTRIES: _entry_lines(grading),
        revealed.BOARDS: [json.dumps(boards, indent=2)],
    }


def _entry_lines(grading: Grading) -> Iterator[str]:
    """What each score rests on. With a judge that is verdicts, and descriptions stay private."""
    judged = grading.round.scorer.judged
    for evaluation, verdicts in every_verdict(grading):
        entry, result = evaluation.submission, evaluation.result
        yield json_line(
            {
                "team": entry.team.name,
                "team_number": entry.team_id,
                "number": entry.number,
                "arrived": entry.arrived.isoformat(),
                "counts": not why_uncounted(entry, grading.round)
                and (evaluation.split == Split.PUBLIC or bool(entry.final)),
                "split": evaluation.split,
                "result": result and result.shown(),
                "verified": bool(entry.verified),
            }
            | ({"verdicts": verdicts} if judged else {"answers": entry.answers})
        )
