"""The API's answers about a benchmark's thresholds and their forecasts."""

from typing_extensions import TypedDict

from perilune.shapes import Day, Time


class BestSoFar(TypedDict):
    published: Time
    value: float
    round: str


class Outlook(TypedDict):
    """The chance of a crossing by the end of `date` in UTC. `happened` is null until known."""

    date: Day
    forecasters: int
    pooled: float | None
    own: float | None
    happened: bool | None
    brier: float | None


class Forecaster(TypedDict):
    """The mean Brier score over the `dates` that are known. Lower is better."""

    username: str
    brier: float
    dates: int


class Threshold(TypedDict):
    """`value` is a number of the `tasks` or, if there are none, a value of the `measure`."""

    id: int
    title: str
    goal: str
    measure: str | None
    value: float
    tasks: list[str]
    crossed: Time | None
    history: list[BestSoFar]
    forecasts: list[Outlook]
    forecasters: list[Forecaster]
    own_brier: float | None


class Following(TypedDict):
    following: bool


class GivenForecast(TypedDict):
    date: Day
    probability: float
