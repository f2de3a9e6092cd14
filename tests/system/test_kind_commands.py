"""Each kind from `perilune init` to a score, and a forecast, by commands alone."""

import json
from datetime import UTC, datetime

DAY = f"{datetime.now(UTC).year + 1}-12-31"


def test_each_starter_bundle_opens_and_takes_its_own_sample(site):
    site.start("serve")
    site.environment["PERILUNE_SERVER"] = site.address
    olga, ann = (
        site.adduser(*who).headers["Authorization"].split()[1]
        for who in (("olga", "--organizer"), ("ann",))
    )

    def run(token, *arguments):
        site.environment["PERILUNE_TOKEN"] = token
        done = site.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    for kind, heading, score in (
        ("answer-key", "By category", "0.00%"),
        ("study", "Outcomes", "+0.0%"),
        ("trials", "Noticing against execution", "0.00%"),
    ):
        run(olga, "init", kind, "--kind", kind)
        run(olga, "manage", "create", kind)
        run(olga, "manage", "open", kind)
        run(ann, "join", kind, "--accept-terms")
        run(ann, "sample", kind, "-o", f"{kind}.csv")
        said = run(ann, "submit", kind, "-f", f"{kind}.csv", "--wait")
        assert heading in said
        assert said.endswith(f"Public score: {score}\n")
    assert "self-reported" in run(ann, "leaderboard", "trials")
    run(olga, "manage", "verify", "trials", "ann", "1", "--reason", "Seen")
    assert "verified" in run(ann, "leaderboard", "trials")

    adding = ("Soon", "--value", "1", "--task", "plan-a-picnic", "--date", DAY, "--format", "json")
    made = json.loads(run(olga, "benchmark", "thresholds", "my-benchmark", *adding))
    run(ann, "benchmark", "follow", "my-benchmark")
    assert "30.0%" in run(
        ann, "benchmark", "forecast", "my-benchmark", str(made["id"]), f"{DAY}=30%"
    )
