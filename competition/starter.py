"""The bundle that `perilune init` writes. Its data is made up, and its texts model-written."""

import json
from datetime import UTC, datetime, timedelta

from competition.bundle import default_terms
from competition.round_file import read_round_file
from kinds import registry
from kinds.base import Kind
from kinds.problems import BadInput, Problems

_ROUND = """\
slug = {slug}
title = "{title}: a new round"
benchmark = "{benchmark}"  # Made on first use.
kind = "{kind}"
opens = {opens:%Y-%m-%d}T00:00:00Z
closes = {closes:%Y-%m-%d}T00:00:00Z

# prizes = ["4000", "2000", "1000"]
# currency = "USD"
# prize_margin = 0.05  # How far from the baseline to a perfect score a winner must get.
# daily_limit = 5
# final_picks = 2
# max_team_size = 5
# invite_only = false
"""


def starter_settings(slug: str, kind: str = registry.DEFAULT) -> str:
    today, title = datetime.now(UTC), registry.installed().get(kind, Kind).benchmark_title
    names = {"title": title, "benchmark": title.lower().replace(" ", "-"), "kind": kind}
    dates = {"opens": today, "closes": today + timedelta(days=90)}
    return _ROUND.format(slug=json.dumps(slug), **names, **dates)


def starter_files(slug: str, kind: str = registry.DEFAULT) -> dict[str, str]:
    text, problems = starter_settings(slug, kind), Problems()
    if (settings := read_round_file(text, None, problems)) is None:
        raise BadInput(*problems.found)
    own = {"judge": settings.judge} if settings.scorer.judged else {}
    for name, value in (own | settings.options).items():
        text += f"# {name} = {json.dumps(value)}\n"
    return {
        "round.toml": text,
        "overview.md": f"## The task\n\n{settings.scorer.explained()}\n",
        "terms.md": f"{default_terms()}\n",
        **settings.scorer.starter,
    }
