"""The API keeps to its schema, and the schema is enough to enter by."""

import subprocess

import httpx2

from tests.support.api import expect
from tests.support.bundles import World
from tests.support.site import COMMAND

CHECKS = (
    "not_a_server_error,response_schema_conformance,"
    "status_code_conformance,content_type_conformance"
)


def test_schemathesis_finds_no_500_and_no_answer_outside_the_schema(site):
    world = World(settings={"playground_limit": 50})
    site.start("serve")
    organizer = site.adduser("olga", "--organizer")
    organizer.publish(world)
    team, _ = site.teams(world, 2)
    sent = team.once(team.submit(world, world.perfect(), made_by="ai", ai_name="Owl"), "scored")[
        "id"
    ]
    trial = expect(
        202, team.post(f"rounds/{world.slug}/playground/", json={"description": "a", "text": "b"})
    )
    known = {"slug": world.slug, "submission_id": sent, "trial_id": trial["id"]}
    known |= {"benchmark": "sleepers", "version": 1, "award_id": 1, "team_id": 1}
    settings = "[parameters]\n" + "".join(f'{name} = "{value}"\n' for name, value in known.items())
    (site.folder / "schemathesis.toml").write_text(settings)

    def fuzz(person, *selection):
        run = subprocess.run(
            [
                *(COMMAND.with_name("schemathesis"), "run", f"{site.address}/api/v1/schema/"),
                *(
                    "--header",
                    f"Authorization: {person.headers['Authorization']}",
                    "--checks",
                    CHECKS,
                ),
                *(
                    "--phases",
                    "coverage,fuzzing",
                    "--max-examples",
                    "15",
                    "--seed",
                    "1",
                    *selection,
                ),
                *("--suppress-health-check", "all", "--request-timeout", "60", "--no-color"),
            ],
            cwd=site.folder,
            capture_output=True,
            text=True,
        )
        assert run.returncode == 0, run.stdout + run.stderr

    # Revoking would end the run's own token, and a made-up webhook would be looked up for real.
    fuzz(team, "--exclude-operation-id-regex", "^(revoke_token|add_webhook)$")
    # These would end the round, or the organizer's part in it, before the rest is tried.
    endings = "void_round|remove_role|set_role|record_leak|disqualify_.*|set_cutoff|edit_round"
    tags = "^(organizing|news|people|watching|rotating|register|trust)$"
    fuzz(organizer, "--include-tag-regex", tags, "--exclude-operation-id-regex", f"^({endings})$")
    expect(200, organizer.put(f"rounds/{world.slug}/budget/", json={"calls": 10_000}))
    organizer.finalize(world)
    fuzz(organizer, "--include-tag", "prizes", "--include-tag", "results")
    fuzz(team, "--include-operation-id-regex", "^(read|list|compare)_")
    fuzz(organizer, "--include-operation-id-regex", f"^({endings})$")
    assert "Traceback" not in site.log


def test_the_schema_is_found_from_the_apis_root_and_says_how_to_enter(local_site):
    local_site.start("serve")
    schema = httpx2.get(local_site.api().read("")["schema"]).json()
    assert "POST /api/v1/rounds/{slug}/submissions/" in schema["info"]["description"]
    operations = [one for path in schema["paths"].values() for one in path.values()]
    assert all(one.get("summary") and "4XX" in one["responses"] for one in operations)
    answers = schema["components"]["schemas"]["EnteringRequest"]["properties"]["answers"]
    assert answers["items"]["anyOf"][0] == {"$ref": "#/components/schemas/Answer"}
