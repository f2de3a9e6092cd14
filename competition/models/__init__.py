from competition.models.news import Announcement, Question
from competition.models.rounds import AuditEvent, Benchmark, Role, Round, State, Terms
from competition.models.teams import Final, Invitation, MadeBy, Membership, Merge, Submission, Team
from competition.models.test_sets import Access, Copy, Example, Fingerprint, Split, TestSet

__all__ = [
    "Access",
    "Announcement",
    "AuditEvent",
    "Benchmark",
    "Copy",
    "Example",
    "Final",
    "Fingerprint",
    "Invitation",
    "MadeBy",
    "Membership",
    "Merge",
    "Question",
    "Role",
    "Round",
    "Split",
    "State",
    "Submission",
    "Team",
    "Terms",
    "TestSet",
]
