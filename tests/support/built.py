"""Reading what a build wrote."""

from competition.bundle import read_bundle
from kinds.archives import files_at


def bundle_in(folder):
    with files_at(folder / "bundle") as files:
        return read_bundle(files, judges=None)


def examples(copy, group):
    return [one for one in copy.examples if one.content["group"] == group]


def prompts_in(folder):
    return [text for copy in bundle_in(folder).test_set.copies for text in copy.texts("trigger")]


def outcomes(report):
    return {one["check"]: (one["outcome"], one["copies"]) for one in report["findings"]}
