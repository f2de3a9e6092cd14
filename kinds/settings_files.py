"""Reads a TOML file into a pydantic model, and words what is wrong with it."""

import difflib
import re
import tomllib
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from kinds.problems import Problems, quoted

Settings = TypeVar("Settings", bound=BaseModel)
Place = tuple[str | int, ...]

# A dotted key costs tomllib time and memory by the square of its depth.
_CHARACTERS_FOR_EACH_DOT = 50


def read_toml(
    model_for: Callable[[dict[str, Any]], type[Settings]],
    text: str,
    file: str,
    problems: Problems,
    *,
    most_characters: int,
    context: object = None,
) -> Settings | None:
    if max(len(text), text.count(".") * _CHARACTERS_FOR_EACH_DOT) > most_characters:
        message = f"The file is nested too deeply or has over {most_characters:,} characters."
        problems.add(message, file=file)
        return None
    try:
        model = model_for(values := tomllib.loads(text, parse_float=_decimal))
        return model.model_validate(values, context=context)
    except ValidationError as error:
        for place, message in faults(model, error):
            problems.add(message, file=file, row=line_of(place, text), field=field_name(place))
    except (RecursionError, ArithmeticError):
        problems.add("The file is nested too deeply or holds an endless number.", file=file)
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        problems.add(
            f"This is not valid TOML: {error}.", file=file, row=int(line[1]) if line else None
        )
    return None


def faults(model: type[BaseModel], error: ValidationError) -> Iterator[tuple[Place, str]]:
    for fault in error.errors():
        whole = isinstance(fault["input"], dict) and not fault["loc"]
        place = fault["loc"] or (() if whole else (str(fault["input"]),))
        if fault["type"] == "missing":
            yield place, "This setting is required."
        elif fault["type"] == "extra_forbidden":
            close = difflib.get_close_matches(str(place[-1])[:100], _beside(model, place), n=1)
            hint = f" Did you mean {close[0]}?" if close else ""
            yield place, f"There is no such setting.{hint}"
        else:
            cause = fault["msg"].removeprefix("Value error, ").replace("Input should", "It should")
            found = fault["input"]
            shown = f" (found {quoted(found)})" if isinstance(found, str) else ""
            yield place, f"{cause}{shown}."


def field_name(place: Place) -> str | None:
    return ".".join(quoted(key).strip('"') for key in place if isinstance(key, str)) or None


def line_of(place: Place, text: str) -> int | None:
    """Of the setting, or else of the nearest table around it that can be found."""
    at, repeated = None, None
    for key in place:
        if isinstance(key, str):
            name = rf"""(?:[\w-]+\.)?["']?{re.escape(key)}["']?"""
            start = re.compile(rf"(?m)^[ \t]*(?:{name}[ \t]*[=.]|(\[+)[ \t]*{name}[ \t]*[].])")
            if not (found := start.search(text, at or 0)):
                break
            at, repeated = found.start(), start if found[1] == "[[" else None
        elif repeated:
            at = [one.start() for one in repeated.finditer(text)][: key + 1][-1]
    return None if at is None else text.count("\n", 0, at) + 1


def _beside(model: Any, place: Place) -> list[str]:
    """The settings of the table that `place` is in."""
    for key in place[:-1]:
        if field := model.model_fields.get(key):
            inner = (field.annotation, *get_args(field.annotation))
            model = next(one for one in inner if hasattr(one, "model_fields"))
    return list(model.model_fields)


def _decimal(text: str) -> Decimal:
    if abs((number := Decimal(text)).adjusted()) > 100:
        raise OverflowError  # pydantic would write out its digits to see whether it is whole.
    return number
