"""Reads a whole bundle, or refuses it with all of its problems, and writes one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from competition import round_file
from competition.round_file import Judges, RoundFile
from kinds import registry
from kinds.archives import Files
from kinds.base import Kind
from kinds.bundles import MAX_PAGE_BYTES, BundleFiles
from kinds.problems import BadInput, Problems
from kinds.tables import csv_lines, with_canary
from kinds.test_sets import PRIVATE, TestSet
from kinds.text import checked, tidy

PAGES = ("overview", "terms")
MAX_PAGE = MAX_PAGE_BYTES


@dataclass
class Bundle:
    round: RoundFile
    test_set: TestSet
    overview: str
    terms: str


def read_bundle(files: Files, judges: Judges, typed: Mapping[str, object] | None = None) -> Bundle:
    """With `typed`, the settings and pages are a form's, and only the tables are the files'."""
    problems = Problems()
    bundle = BundleFiles(files, problems)
    if typed is None:
        text = bundle.text(round_file.FILE, required=True)
        settings = None if text is None else round_file.read_round_file(text, judges, problems)
        overview, terms = (tidy(bundle.text(f"{page}.md") or "") for page in PAGES)
    else:
        settings, overview, terms = read_typed(typed, judges, problems)
    # With bad settings the kind is unknown, but the usual kind's tables can be told by their names.
    kind = settings.scorer if settings else registry.scorer(registry.DEFAULT, {})
    if not (settings or bundle.has_table(kind.tables[0])):
        problems.raise_any()
    test_set = _test_set(bundle, kind)
    if problems.found or settings is None:
        raise BadInput(*problems.found)
    return Bundle(settings, test_set, overview, terms or default_terms())


def read_typed(
    typed: Mapping[str, object], judges: Judges, problems: Problems
) -> tuple[RoundFile | None, str, str]:
    """The settings, the overview and the terms."""
    values = {name: value for name, value in typed.items() if name not in PAGES}
    for page in PAGES:
        if not isinstance(typed.get(page, ""), str):
            problems.add("Give the page as text.", field=page)
    overview, terms = (
        checked(str(typed.get(page, "")), page, MAX_PAGE, problems) for page in PAGES
    )
    return round_file.read_settings(values, judges, problems), overview, terms


def read_tables(files: Files, kind: Kind) -> TestSet:
    bundle = BundleFiles(files, Problems())
    test_set = _test_set(bundle, kind)
    bundle.problems.raise_any()
    return test_set


def _test_set(bundle: BundleFiles, kind: Kind) -> TestSet:
    test_set, deciding = kind.read_test_set(bundle), kind.split_for(PRIVATE)
    if not bundle.problems.found and all(copy.split != deciding for copy in test_set.copies):
        which = "" if kind.self_reported else " private"
        message = f"It needs at least one{which} {kind.noun[0]}, to decide the prizes."
        bundle.problems.add(message, file=test_set.examples_file or None)
    return test_set


def written_bundle(bundle: Bundle, canary: str) -> dict[str, Iterable[str]]:
    tables = bundle.round.scorer.written_tables(bundle.test_set)
    return {
        round_file.FILE: [f"# {canary}\n", round_file.written_round_file(bundle.round)],
        "overview.md": [bundle.overview, "\n"],
        "terms.md": [bundle.terms, "\n"],
    } | {name: csv_lines(with_canary(rows, canary)) for name, rows in tables.items()}


def default_terms() -> str:
    return tidy(Path(__file__).with_name("default_terms.md").read_text(encoding="utf-8"))
