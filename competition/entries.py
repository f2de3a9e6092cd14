"""Reads an entry from a file, from JSON or from the form, by one set of rules."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO

from competition.models import MadeBy
from kinds.archives import MB
from kinds.base import Answers, Kind, Parts
from kinds.problems import Problem, Problems, TooLarge
from kinds.tables.sheets import Sheet
from kinds.text import checked

MAX_FILE_BYTES = MB  # Unless its kind takes more.
UNPACKS_TO = 5  # Times the largest file.
MAX_MESSAGE = 500
MAX_AI_NAME = 60


@dataclass(frozen=True)
class Note:
    """What a team says about its entry."""

    message: str = ""
    made_by: str = ""
    ai_name: str = ""


@dataclass(frozen=True)
class Entry:
    answers: Answers
    note: Note


@dataclass(frozen=True)
class Form:
    """What a round's entries must answer."""

    kind: Kind
    parts: Parts
    original: Parts


def entry_from_file(stream: IO[bytes], name: str, note: Note, form: Form) -> Entry:
    if stream.seek(0, 2) > (most := form.kind.max_entry_bytes):
        message = f"A submission's file may have {most // MB} MB at most."
        raise TooLarge(Problem(file=name, message=message))
    return _entry(Sheet(name, stream, max_unpacked=UNPACKS_TO * most), note, form)


def entry_from_records(records: Iterable[object], note: Note, form: Form) -> Entry:
    return _entry(Sheet(records=records), note, form)


def _entry(sheet: Sheet, note: Note, form: Form) -> Entry:
    note = _checked_note(note, sheet.problems)
    answers = form.kind.read_entry(sheet, form.parts, form.original)
    sheet.problems.raise_any()
    return Entry(answers, note)


def _checked_note(note: Note, problems: Problems) -> Note:
    message = checked(note.message, "message", MAX_MESSAGE, problems)
    ai_name = checked(note.ai_name, "ai_name", MAX_AI_NAME, problems, one_line=True)
    with_ai = note.made_by in (MadeBy.ASSISTED, MadeBy.AI)
    if note.made_by not in ("", *MadeBy.values):
        problems.add(f"Choose one of: {', '.join(MadeBy.values)}.", field="made_by")
    elif with_ai and not ai_name:
        problems.add("Say which AI it was.", field="ai_name")
    elif ai_name and not with_ai:
        problems.add('An AI is named, so choose "assisted" or "ai".', field="made_by")
    return Note(message, note.made_by, ai_name)
