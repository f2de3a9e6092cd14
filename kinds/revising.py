"""Ways to get a new version of a test set from the last one."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from kinds.names import Names
from kinds.problems import BadInput, Problem, Problems, quoted
from kinds.test_sets import TestSet


def require_same_copies(new: TestSet, needed: Collection[str], known: Collection[str]) -> None:
    """Also gives each copy its name as the round spells it."""
    problems, names = Problems(), Names(known)
    for copy in new.copies:
        if name := names.find(copy.name):
            copy.name = name
        else:
            message = f"This round has no copy {quoted(copy.name)}. New copies need a new round."
            problems.add(message, field="copy")
    sent = [copy.name for copy in new.copies]
    for name in sorted(name for name in known if sent.count(name) > 1):
        problems.add(f"Copy {quoted(name)} is listed under two spellings.", field="copy")
    for name in sorted(set(needed).difference(sent)):
        message = f"Copy {quoted(name)} is missing. Only a copy that has leaked can be left out."
        problems.add(message, field="copy")
    problems.raise_any()


def relabel(test_set: TestSet, labels: Collection[Mapping[str, Any]]) -> TestSet:
    """Each names a `copy`, an `example` counted from 1, and its right `shows_behavior`."""
    if labels and not test_set.labelled:
        raise BadInput(Problem(message="It has no labels yet. Run the checks, which give them."))
    problems, by_name = Problems(), {copy.name: copy for copy in test_set.copies}
    for name in by_name.keys() & {label["copy"] for label in labels}:
        by_name[name].examples = list(by_name[name].examples)  # A spooled one would not change.
    for row, label in enumerate(labels, start=1):
        examples = by_name[label["copy"]].examples if label["copy"] in by_name else ()
        if 1 <= label["example"] <= len(examples):
            example = examples[label["example"] - 1]
            example.label, example.by_model = label["shows_behavior"], False
        else:
            message = f"Copy {quoted(label['copy'])} has no example {label['example']}."
            problems.add(message, row=row, field="labels")
    problems.raise_any()
    return test_set


def without(test_set: TestSet, names: Collection[str], deciding: str) -> TestSet:
    kept = [copy for copy in test_set.copies if copy.name not in names]
    if all(copy.split != deciding for copy in kept):
        message = f"No {deciding} copy would be left. Void the round instead."
        raise BadInput(Problem(field="copies", message=message))
    return replace(test_set, copies=kept)
