from competition.models import Round, Submission
from judging.models import Checkup
from judging.selectors.status import check_estimate
from leaderboard.models import Exploit
from leaderboard.selectors.flags import Flag
from leaderboard.selectors.report import Leader, Report, Soundness
from leaderboard.selectors.second_opinions import SecondOpinion
from perilune import outputs
from perilune.console import trust_shapes as shapes
from perilune.console.outputs import move
from perilune.outputs import choice, time


def checks(round: Round, checkup: Checkup | None) -> shapes.Checks:
    return {
        "findings": checkup.findings if checkup else None,
        "calls": checkup.calls if checkup else 0,
        "waiting_reason": (checkup.waiting_reason or None) if checkup else None,
        "estimate": outputs.estimate(check_estimate(round)),
    }


def flag(one: Flag) -> shapes.Flag:
    other = _flagged(one.other) if one.other else None
    return {**_flagged(one.entry), "kind": choice(one.kind), "detail": one.detail, "other": other}


def second_opinion(one: SecondOpinion) -> shapes.SecondOpinion:
    return {
        "model": one.model,
        "done": one.done,
        "waiting_reason": one.waiting_reason,
        "differs": one.differs,
        "moves": list(map(move, one.moves)),
    }


def exploit(one: Exploit) -> shapes.Exploit:
    return {
        "id": one.pk,
        "team": one.team.name,
        "author": one.author.username if one.author else None,
        "title": one.title,
        "text": one.text,
        "made": time(one.made),
        "state": choice(one.state),
        "answer": one.answer or None,
        "summary": one.summary or None,
        "gamed": one.gamed,
        "award": one.bounty_id,
    }


def report(one: Report) -> shapes.Report:
    opinion = one.second_opinion
    return {
        "verdict": choice(one.verdict),
        "reason": one.reason,
        "teams": one.teams,
        "disqualified": one.disqualified,
        "baseline": outputs.result(one.baseline),
        "true_rules": outputs.result(one.true_rules) if one.true_rules else None,
        "bar": one.bar,
        "leaders": list(map(_leader, one.leaders)),
        "private_copies": one.private_copies,
        "found": [{"copy": r.copy, "teams": r.teams, "percent": r.closed} for r in one.found],
        "breakdown": outputs.breakdown(one.breakdown),
        "checks": _soundness(one.soundness) if one.soundness else None,
        "exploits": [
            {
                "team": exploit.team.name,
                "summary": exploit.summary,
                "gamed": exploit.gamed,
                "bounty": str(exploit.bounty.amount) if exploit.bounty else None,
            }
            for exploit in one.exploits
        ],
        "second_opinion": second_opinion(opinion) if opinion else None,
    }


def _flagged(entry: Submission) -> shapes.FlaggedEntry:
    return {"team": entry.team.name, "number": entry.number, "submission": str(entry.pk)}


def _leader(one: Leader) -> shapes.Leader:
    return {
        **outputs.board_row(one.row, one.uncertainty),
        "over_the_next": outputs.difference(one.over_the_next) if one.over_the_next else None,
        "by_group": [{"group": group, "percent": percent} for group, percent in one.by_group],
    }


def _soundness(one: Soundness) -> shapes.Soundness:
    return {
        "passed": not one.failed,
        "failed": one.failed,
        "balanced_accuracy": one.balanced_accuracy,
        "best_blind_gain": one.best_blind_gain,
        "model_labelled": one.model_labelled,
    }
