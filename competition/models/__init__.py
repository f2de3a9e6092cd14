from competition.models.benchmarks import Benchmark, Proposal, Repute
from competition.models.news import Announcement, Question
from competition.models.record import AuditEvent
from competition.models.rounds import Guest, Level, Role, Round, State, Terms
from competition.models.teams import (
    Acceptance,
    Final,
    Invitation,
    MadeBy,
    Membership,
    Merge,
    Submission,
    Team,
)
from competition.models.test_sets import (
    Access,
    Copy,
    Example,
    Exposed,
    Exposure,
    Fingerprint,
    Split,
    TestSet,
)

__all__ = [
    "Acceptance",
    "Access",
    "Announcement",
    "AuditEvent",
    "Benchmark",
    "Copy",
    "Example",
    "Exposed",
    "Exposure",
    "Final",
    "Fingerprint",
    "Guest",
    "Invitation",
    "Level",
    "MadeBy",
    "Membership",
    "Merge",
    "Proposal",
    "Question",
    "Repute",
    "Role",
    "Round",
    "Split",
    "State",
    "Submission",
    "Team",
    "Terms",
    "TestSet",
]
