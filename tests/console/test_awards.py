"""An award from provisional to paid, and what happens when winners drop out."""

import random
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db.models import Sum
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from competition.errors import Refused
from competition.models import Round, Team
from kinds.problems import BadInput
from leaderboard.models import Award, Step
from leaderboard.references import checked_reference
from leaderboard.rules import places_won, split_to_the_cent
from perilune.flows import awards, people
from perilune.flows.sweep import sweep
from tests.support.api import expect
from tests.support.bundles import World
from tests.support.in_process import Person, entrant, mailed, teammate

AT = "rounds/round-1"
TEAMS = ("ann", "bob", "cy", "di", "ed")


def finish_with_teams(organizer, **settings):
    """They rank in the order of `TEAMS`. All but the last beat the margin."""
    world = organizer.publish(World(settings=settings))
    teams = {name: entrant(world, name) for name in TEAMS}
    teams["abe"], teams["al"] = teammate(teams["ann"], "abe"), teammate(teams["ann"], "al")
    for number, name in enumerate(TEAMS):
        right = " ".join(("c-0", "c-1", "d-0", "d-1")[number:])
        teams[name].submit(world, world.answers(c=right, d=right))
    organizer.finish(world)
    return teams


@pytest.fixture
def teams(organizer):
    return finish_with_teams(organizer, appeal_days=0)


def held():
    return [(one.place, one.team.name, one.state) for one in Award.objects.all() if one.held]


def step(person, team, name, status=200, **body):
    award = Award.objects.filter(team__name=team).latest("pk")
    return expect(status, person.post(f"awards/{award.pk}/{name}/", json=body))


def pay_out(organizer, teams, team):
    step(organizer, team, "offer")
    step(teams[team], team, "accept")
    step(teams[team], team, "write-up", write_up="We read the weights.")
    step(organizer, team, "verify")
    return step(organizer, team, "pay", reference=f"TR-{team}")


def ledger():
    [totals] = Person().read("ledger/")["totals"]
    return tuple(int(Decimal(totals[name])) for name in ("promised", "owed", "paid", "unawarded"))


def test_an_award_goes_step_by_step_each_with_its_actor(organizer, teams):
    ann, visitor = teams["ann"], Person()
    step(ann, "ann", "accept", 409)
    step(ann, "ann", "offer", 403)
    assert step(organizer, "ann", "offer")["due"]
    step(organizer, "ann", "accept", 403)
    step(teams["bob"], "ann", "decline", 403)
    step(teams["abe"], "ann", "accept")
    assert step(organizer, "ann", "verify", 409)["code"] == "no_write_up"
    step(ann, "ann", "write-up", write_up="We *read* the weights.")
    assert "the weights" not in visitor.page(f"/{AT}/winners/")
    step(organizer, "ann", "pay", 409, reference="TR-1")
    step(organizer, "ann", "verify")
    assert ledger() == (7000, 7000, 0, 0)
    step(organizer, "ann", "pay", reference="TR-1")
    paid = step(organizer, "ann", "pay", reference="TR-2")
    assert [(one["step"], one["actor"]) for one in paid["steps"]] == [
        ("Awarded place 1", "olga"),
        ("Offered", "olga"),
        ("Accepted", "abe"),
        ("Sent the write-up", "ann"),
        ("Verified", "olga"),
        ("Paid", "olga"),
    ]
    assert ledger() == (7000, 3000, 4000, 0)
    public = visitor.page(f"/{AT}/winners/") + visitor.page("/winners/")
    assert ("We <em>read</em>" in public, "TR-1" in public) == (True, False)
    assert visitor.read("benchmarks/sleepers/")["paid"] == [
        {"currency": "USD", "amount": "4000.00"}
    ]
    step(ann, "ann", "decline", 409)


def test_when_a_winner_declines_those_below_move_up_in_order(organizer, teams):
    step(teams["bob"], "bob", "decline")
    step(teams["bob"], "bob", "decline")
    listed = Person().read(f"{AT}/awards/")["results"]
    assert [(one["place"], one["team"], one["amount"], one["state"]) for one in listed] == [
        (1, "ann", "4000.00", "provisional"),
        (2, "cy", "2000.00", "provisional"),
        (2, "bob", "2000.00", "declined"),
        (3, "di", "1000.00", "provisional"),
        (3, "cy", "1000.00", "superseded"),
    ]
    step(organizer, "ann", "decline")
    assert [team for _, team, _ in held()] == ["cy", "di"]
    assert ledger() == (7000, 6000, 0, 1000)


def test_awards_follow_a_disqualification_and_its_undoing(organizer, teams):
    organizer.rule(World(), "ann")
    assert [team for _, team, _ in held()] == ["bob", "cy", "di"]
    assert Award.objects.get(team__name="ann").state == "disqualified"
    organizer.rule(World(), "ann", "reinstate")
    assert [team for _, team, _ in held()] == ["ann", "bob", "cy"]


def test_an_appeal_holds_every_offer_until_its_answer_is_recorded(organizer, time_machine):
    teams = finish_with_teams(organizer)
    assert step(organizer, "ann", "offer", 409)["code"] == "appeals_open"
    appeal = expect(201, teams["ed"].post(f"{AT}/appeals/", json={"text": "A label is wrong"}))
    assert teams["ann"].read(f"{AT}/appeals/")["count"] == 0
    time_machine.move_to(timezone.now() + timedelta(days=7, seconds=1))
    assert step(organizer, "ann", "offer", 409)["code"] == "appeal_unanswered"
    path = f"{AT}/appeals/{appeal['id']}/"
    assert (
        expect(200, organizer.put(path, json={"answer": "It is right", "upheld": False}))[
            "answerer"
        ]
        == "olga"
    )
    expect(409, organizer.put(path, json={"answer": "Or not", "upheld": True}))
    assert "It is right" in mailed(teams["ed"])[-1].body
    for team in TEAMS[:3]:
        step(organizer, team, "offer")
    expect(409, teams["ed"].post(f"{AT}/appeals/", json={"text": "Again"}))


def test_a_deadline_is_announced_reminded_of_and_only_then_forfeits(organizer, teams, time_machine):
    bob, start = teams["bob"], timezone.now()
    expect(200, bob.put("me/mail/", json={"events": []}))
    step(organizer, "bob", "offer")
    subjects = []
    for days in (4, 5.1, 6, 7.1, 8):
        if days < 7:
            step(organizer, "bob", "forfeit", 409, reason="No reply")
        time_machine.move_to(start + timedelta(days=days))
        sweep()
        subjects.append(len([mail for mail in mailed(bob) if "deadline" in mail.subject]))
    assert subjects == [0, 1, 1, 2, 2]
    assert any("missed a deadline" in mail.subject for mail in mailed(organizer))
    step(organizer, "bob", "extend", days=1, reason="Try again")
    step(organizer, "bob", "forfeit", 409, reason="No reply")
    time_machine.move_to(start + timedelta(days=10))
    step(organizer, "bob", "forfeit", reason="No reply")
    assert [team for _, team, _ in held()] == ["ann", "cy", "di"]


def test_a_paid_award_never_changes_without_the_organizer(organizer, teams):
    pay_out(organizer, teams, "ann")
    organizer.rule(World(), "ann")
    assert held() == [(1, "ann", "paid"), (2, "bob", "provisional"), (3, "cy", "provisional")]
    assert "in conflict" in mailed(organizer)[-1].subject
    assert step(organizer, "bob", "offer", 409)["code"] == "conflict"
    decision = {"decision": "follow", "reason": "Cheating"}
    assert (
        "4,000.00 USD must come back"
        in expect(400, organizer.post(f"{AT}/conflict/", json=decision))["message"]
    )
    expect(200, organizer.post(f"{AT}/conflict/", json=decision | {"reference": "REFUND-1"}))
    assert [team for _, team, _ in held()] == ["bob", "cy", "di"]
    assert ledger() == (7000, 7000, 0, 0)


@pytest.mark.parametrize(
    ("decision", "after", "totals"),
    [
        ("keep", [(2, "bob", "paid"), (3, "cy", "provisional")], (7000, 1000, 2000, 4000)),
        (
            "follow",
            [(1, "bob", "verified"), (2, "cy", "provisional"), (3, "di", "provisional")],
            (7000, 5000, 2000, 0),
        ),
    ],
)
def test_nobody_moves_up_past_a_paid_team(organizer, teams, decision, after, totals):
    pay_out(organizer, teams, "bob")
    step(teams["ann"], "ann", "decline")
    assert held() == [(2, "bob", "paid"), (3, "cy", "provisional")]
    expect(200, organizer.post(f"{AT}/conflict/", json={"decision": decision, "reason": "Fair"}))
    assert (held(), ledger()) == (after, totals)
    step(organizer, "cy", "offer")


def test_shares_are_equal_until_every_member_agrees(organizer, teams):
    def shares(claim):
        return {one["username"]: one["amount"] for one in claim["shares"]}

    split = {"ann": "3000", "abe": "999.99", "al": "0.01"}
    equal = {"abe": "1333.34", "al": "1333.33", "ann": "1333.33"}
    step(teams["ann"], "ann", "shares", 400, amounts=split | {"al": "0.02"})
    step(teams["ann"], "ann", "shares", 400, amounts={"ann": "4000"})
    step(teams["ann"], "ann", "shares", amounts=split)
    step(teams["abe"], "ann", "shares", amounts=split)
    assert (
        shares(step(teams["al"], "ann", "shares", amounts=split | {"ann": "2000", "al": "1000.01"}))
        == equal
    )
    assert shares(step(teams["al"], "ann", "shares", amounts=split)) == equal
    step(teams["ann"], "ann", "shares", amounts=split)
    assert shares(step(teams["abe"], "ann", "shares", amounts=split)) == split | {"ann": "3000.00"}


def test_a_prize_that_nobody_earned_is_carried_once(organizer, teams):
    expect(201, organizer.upload(World("round-2", settings={"prizes": ["100", "50"]}).zip()))
    carry = {"place": 3, "to": "round-2"}
    expect(409, organizer.post(f"{AT}/carry/", json=carry))
    for team in ("ann", "bob"):
        step(organizer, team, "decline")
    for _ in range(2):
        assert expect(200, organizer.post(f"{AT}/carry/", json=carry))["carried"] == "1000.00"
    assert organizer.read("rounds/round-2/")["prizes"] == ["1100.00", "50.00"]
    assert organizer.delete("rounds/round-2/").status_code == 204
    assert ledger() == (7000, 6000, 0, 1000)


@pytest.mark.parametrize("seed", range(6))
def test_no_events_give_a_team_two_places_or_exceed_the_pool(organizer, teams, seed):
    draw, round, boss = random.Random(seed), Round.objects.get(), organizer.user
    expect(201, organizer.upload(World("round-2").zip()))
    ids = list(Team.objects.values_list("pk", flat=True))

    def take(name, by_winner=False, **given):
        def run():
            award = draw.choice(list(Award.objects.order_by("-pk")[:4]))
            awards.take_step(
                teams[award.team.name].user if by_winner else boss, award.pk, name, **given
            )

        return run

    def pay():
        award = draw.choice(
            [one for one in Award.objects.all() if one.held] or [Award.objects.first()]
        )
        winner = teams[award.team.name].user
        for actor, name, fields in [
            (boss, "offer", {}),
            (winner, "accept", {}),
            (winner, "write-up", {"write_up": "x"}),
            (boss, "verify", {}),
            (boss, "pay", {"reference": "R"}),
        ]:
            awards.take_step(actor, award.pk, name, **fields)

    def lapse():
        Award.objects.exclude(due=None).update(due=timezone.now())
        take("forfeit", reason="Late")()

    events = {
        pay: 5, take("offer"): 2, take("accept", True): 2, take("decline"): 0.4, lapse: 0.4,
        lambda: people.rule_on_team(boss, round, draw.choice(ids), "x", draw.random() < 0.4): 8,
        lambda: awards.resolve_conflict(boss, round, draw.choice(["keep", "follow"]), "x", "R"): 4,
        lambda: awards.carry_prize(boss, round, draw.randint(1, 3), "round-2"): 0.5,
    }  # fmt: skip
    for event in draw.choices(list(events), list(events.values()), k=70):
        paid = set(Award.objects.filter(paid__gt=0).values_list("pk", "place", "amount"))
        decisions = round.events.filter(action__startswith="Moved paid").count()
        with suppress(Refused):
            event()
        holding = [one for one in Award.objects.all() if one.held]
        assert (
            len({one.team_id for one in holding})
            == len({one.place for one in holding})
            == len(holding)
        )
        carried = round.carried_out.aggregate(sum=Sum("amount", default=0))["sum"]
        moved = Step.objects.aggregate(sum=Sum("money", default=0))["sum"]
        assert moved == sum(one.paid for one in holding)
        assert moved + sum(one.owed for one in holding) + carried <= round.pool
        assert all(sum(share.amount for share in one.shares.all()) == one.amount for one in holding)
        unpaid = [one.team.name for one in holding if not one.paid]
        assert unpaid == sorted(unpaid)
        if decisions == round.events.filter(action__startswith="Moved paid").count():
            assert paid <= {(one.pk, one.place, one.amount) for one in holding}
    assert Step.objects.filter(money__gt=0).exists()


@given(st.permutations(range(8)), st.sets(st.integers(1, 5)), st.data())
def test_places_go_down_the_ranking(ranking, places, data):
    taken = data.draw(st.lists(st.sampled_from(sorted(places)), unique=True)) if places else []
    fixed = dict(zip(data.draw(st.permutations(range(10))), taken, strict=False))
    won = places_won(ranking, sorted(places), fixed, {})
    assert fixed.items() <= won.items()
    assert len(set(won.values())) == len(won)
    assert set(won.values()) <= places
    order = [team for team in ranking if team in won]
    assert all(
        won[a] < won[b] for n, a in enumerate(order) for b in order[n + 1 :] if b not in fixed
    )


@given(
    st.integers(1, 10**14 - 1), st.lists(st.integers(0, 10**8), min_size=1, max_size=9).filter(any)
)
def test_shares_add_up_to_the_cent(cents, weights):
    amount = Decimal(cents) / 100
    parts = split_to_the_cent(amount, list(map(Decimal, weights)))
    assert sum(parts) == amount
    assert all(
        abs(part - amount * w / sum(weights)) < Decimal("0.01")
        for part, w in zip(parts, weights, strict=True)
    )


@pytest.mark.parametrize(
    "text",
    ["GB82 WEST 1234 5698 7654 32", "to de89370400440532013000 today", "4111-1111-1111-1111"],
)
def test_bank_details_are_no_reference(text):
    with pytest.raises(BadInput, match="account or a card"):
        checked_reference(text)


@pytest.mark.parametrize("text", ["INV-2027-0042", "TR20270104123456789", "4111111111111112"])
def test_ordinary_references_pass(text):
    assert checked_reference(text) == text


def winners():
    return [(place, team) for place, team, _ in held()]


def test_teams_in_the_top_three_keep_a_prize_when_a_paid_team_rises(organizer):
    world = organizer.publish(World(settings={"appeal_days": 0}))
    teams = {name: entrant(world, name) for name in ("ann", "bob", "cy")}
    teams["ann"].submit(world, world.answers(c="c-0 c-1", d="d-0 d-1"))
    teams["bob"].submit(world, world.answers(c="c-0 c-1", d="d-0"))
    teams["cy"].submit(world, world.answers(c="c-1", d="d-0 d-1"))
    organizer.finish(world)
    assert winners() == [(1, "ann"), (2, "bob"), (3, "cy")]
    pay_out(organizer, teams, "cy")
    organizer.rescore(world, labels=[{"copy": "c", "example": 1, "shows_behavior": False}])
    expect(200, organizer.apply(world, 2, reason="Why"))
    ranking = organizer.ranking(world, "private")
    assert ranking == ["cy", "ann", "bob"]
    assert winners() == [(1, "ann"), (2, "bob"), (3, "cy")]
    expect(200, organizer.post(f"{AT}/conflict/", json={"decision": "keep"} | {"reason": "Why"}))
    assert {team for _, team in winners()} == set(ranking)


def carried_third_prize(organizer):
    """With three teams out, place 3 is carried."""
    finish_with_teams(organizer, appeal_days=0)
    world = World()
    for name in ("ann", "di"):
        organizer.rule(world, name)
    expect(201, organizer.upload(World("next").zip()))
    expect(200, organizer.post(f"{AT}/carry/", json={"place": 3, "to": "next"}))
    return world


def test_deleting_a_draft_that_holds_carried_money_is_on_the_sources_record(organizer):
    world = carried_third_prize(organizer)
    assert organizer.delete("rounds/next/").status_code == 204
    assert "came back" in organizer.actions(world)[0]


def test_a_decision_to_keep_is_not_asked_again_for_the_same_ranking(organizer):
    teams = finish_with_teams(organizer, appeal_days=0)
    pay_out(organizer, teams, "ann")
    organizer.rule(World(), "ann")
    expect(200, organizer.post(f"{AT}/conflict/", json={"decision": "keep"} | {"reason": "Why"}))
    pay_out(organizer, teams, "bob")
    step(teams["cy"], "cy", "decline")
    step(organizer, "di", "offer")


def test_a_carry_cannot_make_a_prize_too_large_to_award(organizer):
    big = {"prizes": ["999999999999"], "appeal_days": 0}
    organizer.finish(organizer.publish(World(settings=big)))
    organizer.publish(World("next", settings=big))
    refused = organizer.post(f"{AT}/carry/", json={"place": 1, "to": "next"})
    assert expect(409, refused)["code"] == "too_large"


def test_a_step_on_a_huge_award_id_is_a_404(organizer):
    expect(404, organizer.post(f"awards/{10**30}/decline/"))


def test_a_carried_prize_comes_back_from_a_draft_when_a_team_earns_it_after_all(organizer):
    organizer.rule(carried_third_prize(organizer), "ann", "reinstate")
    assert winners() == [(1, "ann"), (2, "bob"), (3, "cy")]
    assert organizer.read("rounds/next/")["prizes"][0] == "4000.00"


def test_one_that_is_promised_in_another_round_goes_to_the_organizer(organizer):
    world = carried_third_prize(organizer)
    organizer.check(World("next"))
    organizer.rule(world, "ann", "reinstate")
    assert any("carried prize is in conflict" in mail.subject for mail in mailed(organizer))
    assert "is promised there" in organizer.page(f"/{AT}/manage/prizes/")
