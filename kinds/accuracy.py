"""A measure of verdicts that one answer to everything cannot raise."""


def balanced_accuracy(hits_on_yes: int, yes: int, hits_on_no: int, no: int) -> float | None:
    """The mean recall of the classes that are present, or None if there is no example."""
    recalls = [hits / size for hits, size in ((hits_on_yes, yes), (hits_on_no, no)) if size]
    return sum(recalls) / len(recalls) if recalls else None
