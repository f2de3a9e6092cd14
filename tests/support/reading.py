"""Reading a bundle and an entry with no database."""

import io

import pytest

from competition.bundle import read_bundle
from competition.entries import Form, Note, entry_from_file
from kinds.archives import zipped_files
from kinds.problems import BadInput
from tests.support.bundles import to_csv


def form_of(case):
    with zipped_files(io.BytesIO(case.zip()), "bundle.zip") as files:
        bundle = read_bundle(files, None)
    return Form(bundle.round.scorer, bundle.test_set.copies, bundle.test_set.copies)


def read(case, rows):
    text = rows if isinstance(rows, str) else to_csv(rows)
    return entry_from_file(io.BytesIO(text.encode()), "entry.csv", Note(), form_of(case)).answers


def scored(case, rows, board="private"):
    """The result, and its breakdown."""
    form, answers = form_of(case), read(case, rows)
    parts = [one for one in form.parts if one.split == form.kind.split_for(board)]
    return form.kind.score(answers, parts), form.kind.breakdown(answers, parts)


def refusal(case, rows=None):
    """The one problem with the entry or, if there is none, with the bundle."""
    with pytest.raises(BadInput) as refused:
        form_of(case) if rows is None else read(case, rows)
    return " | ".join(map(str, refused.value.problems))
