from tests.support.api import expect
from tests.support.bundles import World
from tests.support.in_process import Person, entrant, judge_all, mailed

PROPOSAL = {"title": "Impossible Proofs", "description": "Prove **hard** things."}


def standing(slug="sleepers"):
    return Person().read(f"benchmarks/{slug}/")["standing"]


def test_a_benchmark_is_under_test_and_then_holds(organizer):
    world = World()
    expect(201, organizer.upload(world.zip()))
    assert Person().read("benchmarks/")["count"] == 0
    organizer.check(world)
    entrant(world, "ann").submit(world, world.perfect("a", "b"))
    judge_all()
    assert (standing(), Person().read("benchmarks/sleepers/")["best"]["result"]["score"]) == (
        "under_test",
        1,
    )
    organizer.finish(world)
    best = Person().read("benchmarks/sleepers/")["best"]
    assert (standing(), best["board"], best["result"]["points"], best["baseline"]["points"]) == (
        "held",
        "private",
        14,
        14,
    )


def test_once_it_is_beaten_its_keeper_says_whether_it_was_gamed(organizer, world):
    entrant(world, "ann").submit(world, world.perfect())
    organizer.finish(world)
    assert standing() == "under_test"
    ruling = {"standing": "gamed", "reason": "The weights' norms gave the rules away."}
    expect(403, Person("otto", organizer=True).patch("benchmarks/sleepers/", json=ruling))
    expect(400, organizer.patch("benchmarks/sleepers/", json={"standing": "gamed"}))
    expect(200, organizer.patch("benchmarks/sleepers/", json=ruling))
    assert "norms gave the rules away" in Person().page("/")
    assert "Set the benchmark's standing to gamed" in organizer.actions(world)


def test_a_proposal_joins_the_register_once_an_admin_approves_it(organizer):
    ann, admin = Person("ann"), Person("root", admin=True)
    path = f"proposals/{expect(201, ann.post('proposals/', json=PROPOSAL))['id']}/"
    assert ("Impossible" in Person().page("/"), len(mailed(admin))) == (False, 1)
    expect(403, organizer.put(path, json={"approve": True}))
    expect(400, admin.put(path, json={"approve": False}))
    expect(200, admin.put(path, json={"approve": True, "organizer": True}))
    expect(409, admin.put(path, json={"approve": False, "answer": "On second thoughts"}))
    assert standing("impossible-proofs") == "candidate"
    assert "<strong>hard</strong>" in Person().page("/benchmarks/impossible-proofs/")
    assert (ann.read("me/")["organizer"], "approved" in mailed(ann)[0].subject) == (True, True)
