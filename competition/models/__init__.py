from competition.models.rounds import AuditEvent, Benchmark, Role, Round, State, Terms
from competition.models.teams import Final, Membership, Submission, Team
from competition.models.test_sets import Copy, Example, Split, TestSet

__all__ = [
    "AuditEvent",
    "Benchmark",
    "Copy",
    "Example",
    "Final",
    "Membership",
    "Role",
    "Round",
    "Split",
    "State",
    "Submission",
    "Team",
    "Terms",
    "TestSet",
]
