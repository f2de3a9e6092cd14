"""A round's settings, as round.toml, a form or the API gives them."""

import re
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from typing import Annotated, Any, Self

import tomli_w
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from kinds import registry
from kinds.base import Kind
from kinds.problems import MAX_PROBLEMS, Problems, quoted
from kinds.settings_files import faults, field_name, read_toml
from kinds.text import printable_line

FILE = "round.toml"
DEFAULT_BUDGET = 1_000_000
MAX_BUDGET = MAX_AMOUNT = 10**12
MAX_CHARACTERS = 50_000
OF_THE_JUDGE = {"judge": "", "second_judge": "", "playground_limit": 0}
CENT = Decimal("0.01")


def _slug(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}", value):
        raise ValueError("Use 1 to 50 letters, digits, - and _, starting with a letter or digit")
    return value


def _currency(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{3}", value):
        raise ValueError('Use a three-letter code such as "USD"')
    return value.upper()


def _instant(value: object) -> datetime:
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        moment = None
    # fromisoformat stops reading at a NUL.
    if not (moment and moment.tzinfo and 2000 <= moment.year <= 2200) or "\0" in str(value):
        raise ValueError("Give a date, a time and a zone, such as 2027-02-01T00:00:00Z")
    return moment.astimezone(UTC)


Slug = Annotated[str, AfterValidator(_slug)]
Instant = Annotated[datetime, BeforeValidator(_instant)]
Amount = Annotated[
    Decimal,
    Field(gt=0, lt=MAX_AMOUNT, decimal_places=2),
    AfterValidator(lambda sum: sum.quantize(CENT)),
]
Margin = Annotated[Decimal, Field(ge=0, le=1, decimal_places=6), AfterValidator(Decimal.normalize)]


class RoundFile(BaseModel):
    """The settings that every round has. `round_file_for` adds those of its kind."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    slug: Slug
    title: Annotated[str, Field(min_length=1, max_length=200), AfterValidator(printable_line)]
    benchmark: Slug
    kind: str
    opens: Instant
    closes: Instant
    daily_limit: int = Field(default=5, ge=1, le=1_000_000)
    final_picks: int = Field(default=2, ge=1, le=100)
    max_team_size: int = Field(default=5, ge=1, le=1000)
    merge_deadline: Instant | None = None
    playground_limit: int = Field(default=0, ge=0, le=10_000)
    invite_only: bool = False
    freeze: Instant | None = None
    currency: Annotated[str, AfterValidator(_currency)] = "USD"
    prizes: list[Amount] = Field(default=[], max_length=100)
    prize_margin: Margin = Decimal("0.05")
    appeal_days: int = Field(default=7, ge=0, le=365)
    reply_days: int = Field(default=7, ge=1, le=365)
    document_days: int = Field(default=14, ge=1, le=365)
    judge: str = "default"
    second_judge: Annotated[str, BeforeValidator(lambda name: name or "")] = ""
    budget: int = Field(default=DEFAULT_BUDGET, ge=0, le=MAX_BUDGET)

    @property
    def options(self) -> dict[str, Any]:
        return self.model_dump(
            mode="json", include=set(registry.installed()[self.kind].model_fields)
        )

    @property
    def scorer(self) -> Kind:
        return registry.scorer(self.kind, self.options)

    @field_validator("kind")
    @classmethod
    def _installed(cls, name: str) -> str:
        if name not in registry.installed():
            raise ValueError(f"Choose one of: {', '.join(registry.installed())}")
        return name

    @model_validator(mode="after")
    def _suiting_the_kind(self) -> Self:
        try:
            judged = self.scorer.judged
        except ValidationError as error:
            raise ValueError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
        if judged and not self.judge:
            raise ValueError("This kind needs a judge")
        for name, none in () if judged else OF_THE_JUDGE.items():
            if name in self.model_fields_set and getattr(self, name) != none:
                raise ValueError(f"This kind has no judge, so leave out {name}")
            setattr(self, name, none)
        return self

    @field_validator("closes")
    @classmethod
    def _after_opening(cls, closes: datetime, info: ValidationInfo) -> datetime:
        if "opens" in info.data and closes <= info.data["opens"]:
            raise ValueError("A round must close after it opens")
        return closes

    @field_validator("merge_deadline", "freeze")
    @classmethod
    def _by_the_close(cls, moment: datetime | None, info: ValidationInfo) -> datetime | None:
        if moment and "closes" in info.data and moment > info.data["closes"]:
            what = "The board must freeze" if info.field_name == "freeze" else "Merges must end"
            raise ValueError(f"{what} by the close")
        return moment

    @field_validator("judge", "second_judge")
    @classmethod
    def _defined_by_the_operator(cls, name: str, info: ValidationInfo) -> str:
        judges = info.context
        if name and judges is not None and name not in judges:
            raise ValueError(
                f"This server has no judge {quoted(name)}. It has: {', '.join(judges)}"
            )
        return name


Judges = Collection[str] | None  # None away from a server, where any name will do.


def round_file_for(values: Mapping[str, object]) -> type[RoundFile]:
    """With a kind that is not installed, the default one's, which will say so."""
    known = [name for name in registry.installed() if name == values.get("kind")]
    return _with_options(*known or [registry.DEFAULT])


@cache
def _with_options(kind: str) -> type[RoundFile]:
    fields = registry.installed()[kind].model_fields
    options: dict[str, Any] = {name: (one.annotation, one) for name, one in fields.items()}
    return create_model("RoundFile", __base__=RoundFile, **options)


def read_settings(
    values: Mapping[str, object], judges: Judges, problems: Problems
) -> RoundFile | None:
    if len(values) > MAX_PROBLEMS:  # pydantic would make an error of each.
        problems.add(f"A round has {len(RoundFile.model_fields)} settings, not {len(values):,}.")
        return None
    model = round_file_for(values)
    try:
        return model.model_validate(values, context=judges)
    except ValidationError as error:
        for place, message in faults(model, error):
            problems.add(message, field=field_name(place))
    return None


def written_round_file(settings: RoundFile) -> str:
    amounts = {"prizes": list(map(str, settings.prizes))}
    margin = {"prize_margin": float(settings.prize_margin)}
    return tomli_w.dumps(
        settings.model_dump(exclude_none=True) | settings.options | amounts | margin
    )


def read_round_file(text: str, judges: Judges, problems: Problems) -> RoundFile | None:
    return read_toml(
        round_file_for, text, FILE, problems, most_characters=MAX_CHARACTERS, context=judges
    )
