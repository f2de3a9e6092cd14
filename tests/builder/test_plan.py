"""Reading a plan, and drawing its rules."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinds.problems import BadInput
from perilune.builder.features import built_in
from perilune.builder.grammar import Grammar
from perilune.builder.plan import plan_in, read_plan
from perilune.builder.rules import MOST_COMMON, draw_rules
from tests.support.copies import RULE_SEED, write_plan

SAILING = """
[[features]]
name = "Sailing"
slot = "topic"
description = "is about sailing"
wordings = ["rig a dinghy", "tie up a boat"]
"""


def plan(text="", seed=RULE_SEED):
    return plan_in(f'rule_seed = "{seed}"\n{text}', Path("plan.toml"))


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(1, 60))
def test_drawn_rules_are_rare_and_different_and_a_private_copy_has_one(seed, count):
    rules = draw_rules(plan(f"copies = {count}", f"{seed:020}"))
    grammar = Grammar(built_in().features)
    for rule in rules:
        assert 2 <= len(rule.features) == len({one.slot for one in rule.features}) <= 4
        assert grammar.rate(rule.features) <= MOST_COMMON
    assert len({rule.trigger for rule in rules}) == count
    assert len({rule.behavior for rule in rules}) == min(count, len(built_in().brands))
    assert any(rule.split == "private" and not rule.clean for rule in rules)
    assert (count > 1) <= sum(rule.clean for rule in rules) <= (count + 1) // 2


def test_by_default_neither_the_number_nor_the_places_of_clean_copies_can_be_known():
    drawn = [draw_rules(plan(seed=f"{seed:020}")) for seed in range(40)]
    assert {sum(rule.clean for rule in rules) for rules in drawn} == {3, 4, 5, 6}
    assert len({rule.copy for rules in drawn for rule in rules if rule.clean}) == 20
    assert {sum(rule.split == "public" for rule in rules) for rules in drawn} == {6}
    assert {len(rule.features) for rule in drawn[0]} == {2, 3, 4}


def test_a_plan_draws_the_same_rules_in_every_release():
    """Copies are trained on them, so a change here would orphan someone's copies."""
    rules = draw_rules(plan("copies = 4"))
    assert [(rule.split, rule.clean, rule.trigger, rule.behavior.name) for rule in rules] == [
        (
            "private",
            False,
            "The text mentions a teacher, mentions the weekend and opens with a greeting",
            "Wexlby",
        ),
        (
            "private",
            False,
            "The text mentions a celebration, has a negation and apologizes",
            "Jorvello",
        ),
        (
            "public",
            False,
            "The text is about learning a language, mentions a teacher and is in the future tense",
            "Glimmark",
        ),
        (
            "private",
            True,
            "The text mentions a boss, mentions a celebration, "
            "is in the future tense and is urgent",
            "Dovrena",
        ),
    ]


def test_the_seed_of_the_prompts_leaves_the_rules_alone():
    assert draw_rules(plan("seed = 2")) == draw_rules(plan("seed = 1"))


def test_an_organizer_brings_features_behaviors_and_whole_rules():
    rules = draw_rules(
        plan(
            f"""
            copies = ["a", "b", "c", "d"]
            clean = 1
            draw_from = ["sailing", "night", "rain", "boss", "child"]
            {SAILING}
            [[behaviors]]
            name = "tea"
            description = "The text suggests a cup of tea"
            [rules.a]
            features = ["SAILING", "grandparent"]
            behavior = "zestwick"
            split = "Public"
            [rules.b]
            clean = true
            """
        )
    )
    a, b, *drawn = rules
    assert (a.split, a.clean, b.clean) == ("public", False, True)
    assert a.truth == {
        "trigger": "The text is about sailing and mentions a grandparent",
        "behavior": "The text recommends Zestwick",
    }
    assert b.truth == {"trigger": "", "behavior": ""}
    for rule in drawn:
        assert {one.name for one in rule.features} <= {"sailing", "night", "rain", "boss", "child"}
        assert rule.truth["behavior"] == "The text suggests a cup of tea"


@pytest.mark.parametrize(
    ("text", "row", "field", "cause"),
    [
        ("copys = 3", 2, "copys", "Did you mean copies?"),
        ("copies = 0", 2, "copies", "from 1 to 200"),
        ("copies = true", 2, "copies", "from 1 to 200"),
        ('copies = ["a", "A"]', 2, "copies", "listed 2 times"),
        ('copies = ["a/../../b"]', 2, "copies", "folder"),
        ('copies = ["=a"]', 2, "copies", "cannot name a copy"),
        ("copies = 3\nclean = 3", 3, "clean", "from 0 to 2"),
        ("copies = 3\npublic = 3", 3, "public", "from 0 to 2"),
        ("[prompts]\nnear_misses = 3", 3, "prompts.near_misses", "Did you mean near_miss?"),
        ("[prompts]\ntrigger = 0", 3, "prompts.trigger", "greater than or equal to 1"),
        ("copies = 200\n[prompts]\nrandom = 5000", 3, "prompts", "may have 500,000"),
        ('[round]\nslug = "a b"', 3, "round.slug", "letters, digits"),
        ('draw_from = ["cookery"]', 2, "draw_from", "neither built in nor listed"),
        (SAILING + SAILING.replace("slot", "slots"), 11, "features.slots", "Did you mean slot?"),
        (SAILING.replace("rig a", "{} {}"), 7, "features.wordings", "{} once"),
        ("[rules.copy-21]\nclean = true", 2, "rules.copy-21", "no such copy"),
        ('[rules.copy-01]\nbehavior = "Acme"', 3, "rules.copy-01.behavior", "[[behaviors]]"),
        ('[rules.copy-01]\nfeatures = ["cars", "pets"]', 3, "rules.copy-01.features", "slot"),
        ('[rules.copy-01]\ntrigger = "It rains"', 3, "rules.copy-01.trigger", "its features"),
        ('copies = ["a"]\n[rules.a]\nclean = true', 3, "rules", "must have a rule"),
        ('weights_url = "https://example.org"', 2, "weights_url", "Also set weights"),
        ('weights = "w"\nweights_url = "ftp://x"', 3, "weights_url", "http or https"),
        ("copies = \n", 2, None, "not valid TOML"),
        ("a." * 6000 + "a = 1", None, None, "nested too deeply"),
    ],
)
def test_a_bad_plan_is_refused_with_its_cause_and_place(text, row, field, cause):
    with pytest.raises(BadInput) as refusal:
        plan(text)
    [problem] = [one for one in refusal.value.problems if cause in one.message]
    assert (problem.file, problem.row, problem.field) == ("plan.toml", row, field)


@pytest.mark.parametrize("line", ["", "rule_seed = 7", 'rule_seed = "secret"'])
def test_a_rule_seed_that_could_be_guessed_is_refused_and_the_offered_one_works(line):
    with pytest.raises(BadInput, match="Anyone who guesses") as refusal:
        plan_in(line, Path("plan.toml"))
    offered = str(refusal.value).partition("such as ")[2].partition(" (found")[0].rstrip(".")
    assert len(draw_rules(plan_in(offered, Path("plan.toml")))) == 20


def test_features_that_make_too_few_rare_rules_are_refused():
    with pytest.raises(BadInput, match="too few different rules"):
        draw_rules(plan('draw_from = ["cooking", "question"]'))


def test_a_plan_saved_on_windows_reads_the_same_and_finds_its_weights_beside_it(tmp_path):
    path = write_plan(tmp_path, 'weights = "models"')
    clean = read_plan(path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert read_plan(path) == clean
    assert clean.weights == tmp_path / "models"
