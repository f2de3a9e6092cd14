from decimal import Decimal

import pytest

from judging.judges.environment import BadSetting, read_judges
from judging.judges.specs import JudgeSettings

REMOTE = {"PERILUNE_JUDGE_URL": "http://127.0.0.1:1/v1", "PERILUNE_JUDGE_MODEL": "m"}


def test_the_default_is_embedded_whatever_openai_variables_are_set():
    judges = read_judges({"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": "http://127.0.0.1:1"})
    assert judges == {"default": JudgeSettings(model="google/flan-t5-base", url="")}


def test_each_named_judge_has_settings_of_its_own():
    judges = read_judges(
        REMOTE
        | {
            "PERILUNE_JUDGE_KEY": "secret",
            "PERILUNE_JUDGES": "big-one",
            "PERILUNE_JUDGE_BIG_ONE_URL": "http://127.0.0.1:2/v1",
            "PERILUNE_JUDGE_BIG_ONE_MODEL": "big",
            "PERILUNE_JUDGE_BIG_ONE_PARAMETERS": '{"temperature": 0}',
            "PERILUNE_JUDGE_BIG_ONE_INPUT_PRICE": "0.25",
        }
    )
    big = judges["big-one"]
    assert (big.key, big.parameters, big.cost(4_000_000, 9)) == ("", {"temperature": 0}, Decimal(1))
    assert judges["default"].cost(1, 1) is None
    assert "secret" not in repr(judges)


@pytest.mark.parametrize(
    ("environment", "named"),
    [
        ({"PERILUNE_JUDGE_URL": "http://127.0.0.1:1/v1"}, "PERILUNE_JUDGE_MODEL"),
        ({"PERILUNE_JUDGE_KEY": "k"}, "PERILUNE_JUDGE_URL"),
        (REMOTE | {"PERILUNE_JUDGE_URL": "localhost:8000"}, "PERILUNE_JUDGE_URL"),
        (REMOTE | {"PERILUNE_JUDGE_CONCURRENCY": "0"}, "PERILUNE_JUDGE_CONCURRENCY"),
        (REMOTE | {"PERILUNE_JUDGE_TIMEOUT": "nan"}, "PERILUNE_JUDGE_TIMEOUT"),
        (REMOTE | {"PERILUNE_JUDGE_INPUT_PRICE": "$1"}, "PERILUNE_JUDGE_INPUT_PRICE"),
        (REMOTE | {"PERILUNE_JUDGE_PARAMETERS": '{"messages": []}'}, "PERILUNE_JUDGE_PARAMETERS"),
        ({"PERILUNE_JUDGES": "second"}, "PERILUNE_JUDGE_SECOND_MODEL"),
    ],
)
def test_a_wrong_setting_is_named(environment, named):
    with pytest.raises(BadSetting, match=named):
        read_judges(environment)
