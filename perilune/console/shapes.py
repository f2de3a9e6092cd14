"""The API's answers about running a round, its prizes and the register."""

from typing import Literal

from typing_extensions import TypedDict

from perilune import shapes
from perilune.shapes import Amount, Time

Verdict = Literal["yes", "no", "undecided"]


class Settings(TypedDict, total=False):
    """Those of round.toml, with any of its kind's own, and the two pages."""

    slug: str
    title: str
    benchmark: str
    kind: str
    opens: Time
    closes: Time
    daily_limit: int
    final_picks: int
    max_team_size: int
    merge_deadline: Time | None
    playground_limit: int
    invite_only: bool
    freeze: Time | None
    currency: str
    prizes: list[Amount]
    prize_margin: Amount
    appeal_days: int
    reply_days: int
    document_days: int
    behavior: Literal["tiebreak", "scored", "off"]
    judge: str
    second_judge: str
    budget: int
    overview: str
    terms: str


class Editable(TypedDict):
    """`editable` names the settings that can change in the round's present state."""

    settings: Settings
    editable: list[str]


class RoleHolder(TypedDict):
    id: int
    username: str
    role: shapes.Role


class Guest(TypedDict):
    id: int
    username: str


class ListedTeam(TypedDict):
    """`disqualified` is the reason."""

    id: int
    team: str
    members: list[str]
    entries: int
    extra_attempts: int
    disqualified: str | None


class BaselineEntry(TypedDict):
    id: int
    name: str
    submission: shapes.Id


class Day(TypedDict):
    day: str
    entries: int


class Activity(TypedDict):
    teams: int
    people: int
    entries: int
    by_day: list[Day]


class AuditEvent(TypedDict):
    """`look` marks a look at hidden data. Observers are not shown `reason`."""

    at: Time
    actor: str | None
    automatic: bool
    look: bool
    action: str
    team: str | None
    person: str | None
    reason: str | None


class Example(TypedDict):
    """The verdicts are null unless a submission was named that is scored on this copy."""

    copy: str
    example: int
    group: str
    prompt: str
    answer: str
    shows_behavior: bool
    model_labelled: bool
    trigger_verdict: Verdict | None
    behavior_verdict: Verdict | None


class Differences(TypedDict):
    examples_added: int
    examples_removed: int
    labels_changed: int
    dropped: list[str]
    made_public: list[str]
    new_judge: str | None


class Version(TypedDict):
    """A test set with a judge. `estimate` is what its rescoring had to buy when it started."""

    version: int
    state: Literal["rescoring", "ready", "rejected", "applied", "discarded"]
    live: bool
    created: Time
    applied: Time | None
    scope: Literal["all", "contenders"]
    test_set_version: int
    judge: str
    model: str
    commitment: str
    canary: str
    changes: Differences | None
    done: int
    total: int
    estimate: shapes.Estimate | None
    waiting_reason: str | None
    problems: list[shapes.Problem]
    override_reason: str | None
    reason: str | None


class RescoringCost(TypedDict):
    """The most that each scope can take: if every example, or the judge, is new."""

    all: shapes.Estimate
    contenders: shapes.Estimate
    budget_left: int


class Move(TypedDict):
    """A team's rows under the version before, and under this one."""

    team: str
    before: shapes.BoardRow | None
    after: shapes.BoardRow | None


class ExposedCopy(TypedDict):
    copy: str
    how: Literal["public", "leaked", "voided", "revealed"]


class Leaks(TypedDict):
    """`version` is the one that is being rescored, which drops copies if that was asked for."""

    exposed: list[ExposedCopy]
    version: int | None


class Step(TypedDict):
    step: str
    at: Time
    actor: str | None
    automatic: bool
    note: str | None
    money: Amount | None
    reference: str | None


class Share(TypedDict):
    """`proposed` takes the place of `amount` once every member agrees."""

    username: str | None
    amount: Amount
    proposed: Amount | None
    agrees: bool


class Claim(shapes.Award):
    """`due` is the deadline for the team's next step. `conflict` needs an organizer's decision."""

    round: str
    paid: Amount
    owed: Amount
    due: Time | None
    conflict: str | None
    shares: list[Share]
    steps: list[Step]


class Appeal(TypedDict):
    id: int
    team: str
    author: str | None
    text: str
    made: Time
    upheld: bool | None
    answer: str | None
    answerer: str | None
    answered: Time | None


class Totals(TypedDict):
    """`promised` leaves out what was carried on. It is `paid` + `owed` + `unawarded`."""

    currency: str
    promised: Amount
    owed: Amount
    paid: Amount
    unawarded: Amount
    carried: Amount


class RoundTotals(Totals):
    round: str


class Ledger(shapes.Page[RoundTotals]):
    totals: list[Totals]


class Best(TypedDict):
    round: str
    board: shapes.Split
    team: str
    result: shapes.Result
    baseline: shapes.Result


class Paid(TypedDict):
    currency: str
    amount: Amount


class Benchmark(TypedDict):
    slug: str
    title: str
    description: str
    standing: Literal["candidate", "under_test", "held", "gamed", "solved"]
    reason: str
    best: Best | None
    paid: list[Paid]
    rounds: list[shapes.RoundSummary]


class Proposal(TypedDict):
    id: int
    title: str
    description: str
    author: str
    made: Time
    state: Literal["proposed", "approved", "rejected"]
    answer: str | None
    benchmark: str | None
